"""No secret is published or stored. Every token is made up, and no host is contacted."""
import json
import shlex
import sqlite3
from contextlib import closing

import pytest

TOKEN, ROTATED = "zq7Kx91mVb40tRw5Lp", "Hn3c8Yd62sGf0aJe4U"
AWKWARD = "zq7K x9'1m$Vb\"40;t\\Rw&5Lp<i>"
COST = ("-w", 0, "-r", 6, "--metric", "cost=cost ([0-9]+)")
SUITE = "[run job]\nwarmup = 0\nruns = 6\nmetric = cost=cost ([0-9]+)\n"
RACE = ("suite", "--revisions", "HEAD~1,HEAD", "--gate", "--markdown")


def stored(benchvet):
    return "".join(path.read_text("latin-1") for path in benchvet.folder.glob("history.db*"))


def published(benchvet, **options):
    """What each kind of report says, and the names of its files."""
    for name in ("page.md", "page.html", "page.svg", "page.json", "page.csv"):
        benchvet("report", "-o", benchvet.folder / "out" / name, status=(0, 2), **options)
    benchvet("report", "--site", benchvet.folder / "out", status=(0, 2), **options)
    assert benchvet.read("out/page.md") and benchvet.read("out/page.html")
    return "".join(f"{path.name}\n{path.read_text()}"
                   for path in (benchvet.folder / "out").rglob("*.*"))


def assert_hidden(text, secret=TOKEN):
    pieces = (secret[at:at + 6].lower() for at in range(len(secret) - 5))
    assert not [piece for piece in pieces if piece in text.lower()]


@pytest.fixture(autouse=True)
def job(benchvet):
    (benchvet.folder / "out").mkdir()
    benchvet.script("job", 'printf %s "$API_TOKEN" >seen; echo cost 100')


@pytest.mark.parametrize("secret", [TOKEN, AWKWARD])
@pytest.mark.parametrize("words", [
    lambda value: ("--env", f"API_TOKEN={shlex.quote(value)}", "./job"),
    lambda value: (f"--env=A=1 API_TOKEN={shlex.quote(value)}", "./job"),
    lambda value: (f"API_TOKEN={shlex.quote(value)} ./job",),
    lambda value: (f"export API_TOKEN={shlex.quote(value)}; ./job", "echo cost 100"),
    lambda value: ("--", "env", f"API_TOKEN={value}", "./job"),
    lambda value: ("--prepare", f"API_TOKEN={shlex.quote(value)} ./job", "echo cost 100"),
    lambda value: ("--build", f"true && API_TOKEN={shlex.quote(value)} ./job", "echo cost 100"),
])
def test_a_given_secret_is_used_and_masked_and_verify_takes_it_from_the_environment(
        benchvet, words, secret):
    said = benchvet("run", *COST, *words(secret))
    assert benchvet.read("seen") == secret
    assert_hidden(said.stdout + said.stderr + stored(benchvet) + published(benchvet), secret)
    assert "{secret:API_TOKEN}" in benchvet.read("out/page.md")

    benchvet.write("seen", "")
    assert "export API_TOKEN" in benchvet("verify", "last", status=2).stderr
    assert not benchvet.read("seen")
    for value in (secret, ROTATED, AWKWARD):
        benchvet("verify", "last", env={"API_TOKEN": value, "AN_ALIAS_TOKEN": value})
        assert benchvet.read("seen") == value
        assert_hidden(stored(benchvet), value)


@pytest.mark.parametrize("command", [
    f"sh -c 'API_TOKEN={TOKEN} ./job'",
    f"db_password=\"{TOKEN}\" ./job",
    f"./job 'https://example.invalid/a?X-Amz-Signature={TOKEN}&n=1'",
    f"./job --api-key={TOKEN}",
    f"./job --db-password {TOKEN} b",
    f"./job -H 'Authorization: Bearer {TOKEN}' b",
    f"./job '-Hauthorization:Basic {TOKEN}'",
    f"./job -H 'Cookie: theme=dark; id={TOKEN}'",
    f"./job --header='X-Api-Key: {TOKEN}'",
    f"./job -u someone:{TOKEN} https://example.invalid/a",
    f"./job -usomeone:{TOKEN} https://example.invalid/a",
    f"./job --user=someone:{TOKEN} https://example.invalid/a",
    f"./job curl -u someone:{TOKEN} example.invalid/a",
    f"./job --oauth2-bearer {TOKEN} b",
    f"./job https://someone:{TOKEN}@example.invalid/a",
    f"./job 'https://example.invalid/a?n=1&access_token={TOKEN}' b",
])
def test_a_name_and_a_workload_outlast_a_rotation(benchvet, command):
    first, second = (benchvet.json("run", *COST, command.replace(TOKEN, token))
                     for token in (TOKEN, ROTATED))
    assert "./job" in first["benchmarks"][0]["name"]
    assert first["benchmarks"][0]["name"] == second["benchmarks"][0]["name"]
    assert benchvet.json("compare", "last~1", "last")["workload_diff"] == []
    assert_hidden(str(first) + stored(benchvet))


def test_a_header_among_literal_words_keeps_its_scheme_and_can_be_repeated(benchvet):
    benchvet.script("job", 'printf %s "$2" >seen; echo cost 100')
    run = benchvet.json("run", *COST, "--", "./job", "-H", f"Authorization: Bearer {TOKEN}")
    assert "Bearer {secret:Authorization}" in run["benchmarks"][0]["name"]
    assert_hidden(stored(benchvet) + published(benchvet))
    benchvet("verify", "last", env={"Authorization": ROTATED})
    assert benchvet.read("seen") == f"Authorization: Bearer {ROTATED}"


def test_an_inherited_secret_is_masked_wherever_it_stands(benchvet):
    env = {"DEPLOY_KEY": TOKEN + "\n"}
    benchvet("run", *COST, "--note", f"with {TOKEN}", "--tag", f"by={TOKEN}", f"./job {TOKEN}",
             "--export-markdown", "out/export.md", "--export-json", "out/export.json", env=env)
    assert_hidden(stored(benchvet) + published(benchvet))
    benchvet("verify", "last", env=env)
    benchvet("wrap", "--", "printf", r"BenchmarkGet/%s 10 5 ns/op\n", TOKEN, env=env)
    assert_hidden(stored(benchvet) + published(benchvet))


def test_two_values_of_one_name_stay_apart(benchvet):
    run = benchvet.json("run", *COST, f"API_TOKEN={TOKEN} ./job", f"API_TOKEN={ROTATED} ./job")
    assert [one["name"] for one in run["benchmarks"]] == [
        "API_TOKEN={secret:API_TOKEN} ./job", "API_TOKEN={secret:API_TOKEN_2} ./job"]
    benchvet("verify", "last", env={"API_TOKEN": TOKEN, "API_TOKEN_2": ROTATED})


def test_what_is_no_secret_stays(benchvet):
    kept = ("MAX_TOKENS=100000000 API_TOKEN=short SORT_KEY=last_name TOKENIZER=sentencepiece "
            "GIT_AUTHOR_NAME=Somebody TOKEN_FILE=etc/token.txt A_TOKEN=$OTHER_TOKEN "
            "B_TOKEN={database} ./job --key=first_name --dump-tokens generated.c --no-token ./job "
            "'auth: login-flow' -H 'Accept: text/plain' -H 'Authorization: Bearer $A_LONG_NAME' "
            "-agentlib:profiler -a localhost:8080 --with-token http://localhost/")
    run = benchvet.json("run", *COST, "-L", "database", "postgres,mariadb-11", kept,
                        env={"POSTGRES_PASSWORD": "postgres"})
    assert run["benchmarks"][0]["name"] == kept.replace("{database}", "postgres")
    benchvet("verify", "last")
    assert "{secret" not in stored(benchvet) + published(benchvet, env={"A_TOKEN": "mariadb-11"})


@pytest.mark.parametrize("key", ["command", "build", "prepare"])
def test_a_failure_in_a_suite_shows_no_secret(project, benchvet, key):
    fails = f'echo "login with $DEPLOY_TOKEN, $A_SECRET, $B_SECRET, C_SECRET={ROTATED[::-1]}" >&2'
    command = "" if key == "command" else "command = echo cost 1\n"
    project.commit({"fails": fails + "; exit 1"})
    project.commit({"benchmarks.ini": f"{SUITE}env = A_SECRET={ROTATED}\n{command}"
                                      f"{key} = B_SECRET={TOKEN[::-1]} sh fails\n"})
    project.commit({})
    said = project(*RACE, status=(2, 4), env={"DEPLOY_TOKEN": TOKEN})
    assert "login with {secret:DEPLOY_TOKEN}, " in said.stdout
    for secret in (TOKEN, ROTATED, TOKEN[::-1], ROTATED[::-1]):
        assert_hidden(said.stdout + said.stderr + stored(benchvet), secret)


@pytest.mark.parametrize("shown", [3, 7, 8, 12])
def test_output_that_is_cut_within_a_secret_keeps_none_of_it(benchvet, shown):
    script = benchvet.script("fails", f'printf "%s%0{800 - shown}d" "$API_TOKEN" 0 >&2; exit 1')
    run = benchvet.json("run", script, status=4, env={"API_TOKEN": TOKEN})
    assert "0" * 700 in str(run) and TOKEN[-3:] not in str(run)


def test_a_key_of_many_lines_and_a_shortened_token_are_masked(benchvet):
    key = "\n".join(TOKEN + str(line) + ROTATED * 3 for line in range(30))
    script = benchvet.script("fails", 'printf "%s\n%.12s" "$SSH_KEY" "$API_TOKEN" >&2; exit 1')
    benchvet("run", script, status=4, env={"SSH_KEY": key, "API_TOKEN": TOKEN[::-1]})
    for secret in (key, TOKEN[::-1]):
        assert_hidden(stored(benchvet), secret)


def test_long_values_in_the_environment_are_no_obstacle(benchvet):
    env = {"BLOB": "A" * 100000 + "=", "A_KEY": "{" + "B" * 100000, "MORE": "B_KEY={" + "C" * 9999}
    benchvet("run", *COST, "./job", env=env)


def test_a_package_named_by_a_fragment_is_no_secret(benchvet):
    said = "no file:///src#tinytemplate@1.2.1 here"
    benchvet("run", benchvet.script("fails", f"echo '{said}' >&2; exit 1"), status=4)
    assert said in stored(benchvet)


def test_a_url_in_output_keeps_its_host_and_path(benchvet):
    url = f"https://bot:{TOKEN}@example.invalid/a/b?x={ROTATED}#{TOKEN[::-1]}"
    benchvet("run", benchvet.script("fails", f"echo 'no {url} here' >&2; exit 1"), status=4)
    assert "https://{secret:URL_LOGIN}@example.invalid/a/b?{secret:URL_QUERY} here" in \
        stored(benchvet)


def test_the_comments_command_takes_its_secret_from_the_environment(project):
    project.commit({"benchmarks.ini": SUITE + "command = sh job\n", "job": "echo cost 100"})
    project.commit({"job": 'printf %s "$API_TOKEN" >~/seen; echo cost 100'})
    comment = project(*RACE, "--env", f"API_TOKEN={TOKEN}").stdout
    words = shlex.split(comment.split("```")[1])[1:]
    assert "export API_TOKEN" in project(*words, status=2).stderr
    project(*words, env={"API_TOKEN": AWKWARD})
    assert project.benchvet.read("seen") == AWKWARD


def test_an_imported_command_is_masked(benchvet):
    result = {"command": f"API_TOKEN={TOKEN} ./job", "mean": 1, "times": [1, 1.1, 0.9]}
    benchvet("import", benchvet.write("hyperfine.json", json.dumps({"results": [result]})))
    assert_hidden(stored(benchvet) + published(benchvet))


def test_other_output_is_quoted_without_its_secret(project, benchvet):
    project.commit({"app": "echo 42"})
    project.commit({"app": 'printf "%055d%s" 0 "$API_TOKEN"'})
    said = project("run", "-r", 3, "--revisions", "HEAD~1,HEAD", "sh app", env={"API_TOKEN": TOKEN})
    assert "run.output_differs" in said.stdout
    assert TOKEN[:3] not in said.stdout + stored(benchvet)


def test_a_run_that_was_stored_with_its_secret_is_published_without(benchvet):
    """As released versions stored it."""
    benchvet("run", *COST, "--env", "A_TOKEN=UNMASKED", "B_TOKEN=MASKLESS ./job", "./job")
    with closing(sqlite3.connect(benchvet.db)) as db:
        script = "\n".join(db.iterdump()).replace("{secret:A_TOKEN}", TOKEN).replace(
            "{secret:B_TOKEN}", ROTATED)
        for mark in ("application_id", "user_version"):
            script += f"PRAGMA {mark} = {db.execute(f'PRAGMA {mark}').fetchone()[0]};"
    for path in benchvet.folder.glob("history.db*"):
        path.unlink()
    with closing(sqlite3.connect(benchvet.db)) as db:
        db.executescript(script)
    assert ROTATED in stored(benchvet)

    benchvet("export", "-o", "shared.db", "last")
    text = published(benchvet) + (benchvet.folder / "shared.db").read_text("latin-1")
    assert benchvet.read("out/page.svg") and benchvet.read("out/index.html")
    assert_hidden(text)
    assert_hidden(text, ROTATED)
    benchvet("show", "--db", "shared.db", "last")
    benchvet("verify", "last")
