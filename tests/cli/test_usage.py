import re


def test_version_is_printed(benchvet):
    assert re.match(r"benchvet \d+\.\d+\.\d+\n", benchvet("--version").stdout)


def test_an_unknown_verb_is_refused(benchvet):
    assert "no verb 'frobnicate'" in benchvet("frobnicate", status=2).stderr
