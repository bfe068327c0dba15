"""report --site."""
import html
import re
import signal
import sqlite3
from contextlib import closing
from datetime import date, timedelta

import pytest

from conftest import needs, wait_until
from test_history_team import git, import_days, make_commits


def store(benchvet, series, *options):
    """A run a day, of the commit whose hash is the day's number, from {name: values}."""
    rows = "".join(f"{name},{value + day % 3},{date(2020, 1, 1) + timedelta(day)},{day:08x}\n"
                   for name, values in series.items() for day, value in enumerate(values))
    benchvet("import", *options, benchvet.write("in.csv", "name,value,time,commit\n" + rows))


def set_hosts(benchvet, count):
    with closing(sqlite3.connect(benchvet.db)) as db, db:
        db.execute("UPDATE stored_run SET host = 'box' || (started_ns / 86400000000000 % ?)",
                   [count])


def pages(benchvet):
    """{name: text}, in the order of the index's list."""
    listed = benchvet.read("site/index.html").split("all benchmarks")[1]
    return {html.unescape(name): (benchvet.folder / "site" / link).read_text()
            for link, name in re.findall(r'href="(benchmarks/[^"]+)">([^<]+)', listed)}


def test_the_latest_change_comes_first_and_names_stay_text(benchvet):
    names = ["../up", "<b>x</b>", "LATE", "x" * 300, "é"]
    store(benchvet, {"early": [1000] * 10 + [700] * 30, "late": [1000] * 30 + [1500] * 10,
                     **{name: [1000] * 40 for name in names}})
    assert benchvet.json("report", "--site", "site")["change_count"] == 2
    found = pages(benchvet)
    assert list(found) == ["late", "early", *names]
    assert "1.50× slower" in found["late"]
    assert "the commit changed (0000001d → 0000001e)" in found["late"]
    files = {path.name.lower() for path in (benchvet.folder / "site/benchmarks").iterdir()}
    assert len(files) == len(found)
    for text in [benchvet.read("site/index.html"), *found.values()]:
        assert not re.search("<b>x|<script|https?:| src=", text)


def test_each_machine_has_its_own_line_and_steps(benchvet):
    store(benchvet, {"job": [1000 if day % 2 else 5000 + 1000 * (day > 39) for day in range(80)]})
    set_hosts(benchvet, 2)
    assert benchvet.json("report", "--site", "site")["change_count"] == 1
    page = pages(benchvet)["job"]
    assert page.count('class="curve"') == 2 and "machine 2: no lasting change" in page
    assert not re.search("box[01]", page + benchvet.read("site/index.html"))
    benchvet("report", "--site", "site", "--name-hosts")
    assert "on box1" in pages(benchvet)["job"]


def test_the_many_hosts_of_a_ci_service_are_one_machine(benchvet):
    store(benchvet, {"job": [1000] * 20 + [1500] * 20})
    set_hosts(benchvet, 40)
    assert benchvet.json("report", "--site", "site")["change_count"] == 1
    assert pages(benchvet)["job"].count('class="curve"') == 1


def test_filters_apply_and_old_pages_go_but_no_other_file(benchvet):
    store(benchvet, {"old": [1000] * 3, "job": [1000] * 10 + [1500] * 10})
    benchvet("report", "--site", "site")
    mine = benchvet.write("site/benchmarks/notes.html", "mine")
    assert benchvet.json("report", "--site", "site", "--since", "2020-01-12")["change_count"] == 0
    assert list(pages(benchvet)) == ["job"]
    assert len(list(mine.parent.iterdir())) == 2 and mine.exists()
    assert len(benchvet.json("report", "--history", "job", "--since", "2020-01-12")["runs"]) == 9


@pytest.mark.parametrize("sign", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interruption_leaves_only_whole_pages(benchvet, sign):
    store(benchvet, {f"job{number}": [1000] for number in range(300)})
    site = benchvet.folder / "site"
    writer = benchvet.start("report", "--site", site)
    wait_until(lambda: list(site.glob("benchmarks/*.html")), "a page is written")
    writer.send_signal(sign)
    writer.communicate()
    assert all(path.suffix == ".html" and "</html>" in path.read_text()
               for path in site.rglob("*") if path.is_file())


def test_the_drafts_of_a_killed_writer_are_removed(benchvet):
    store(benchvet, {"job": [1000]})
    drafts = [benchvet.write(f"{folder}/.benchvet-0123456789abcdef", "<html")
              for folder in ("site", "site/benchmarks")]
    mine = benchvet.write("site/.benchvet-notes", "mine")
    benchvet("report", "--site", "site")
    assert mine.exists() and not any(draft.exists() for draft in drafts)


def test_projects_are_kept_apart(benchvet):
    store(benchvet, {"job": [1000] * 3}, "--project", "a")
    store(benchvet, {"job": [5000] * 3}, "--project", "b")
    benchvet("report", "--site", "site", "--all-projects")
    assert list(pages(benchvet)) == ["a: job", "b: job"]


def test_another_metric_is_followed(benchvet):
    for _ in range(2):
        benchvet("run", "-w", 0, "-r", 1, "true")
    benchvet("report", "--site", "site", "--by", "max_rss")
    assert "median peak memory" in pages(benchvet)["true"]
    assert benchvet.json("report", "--history", "true", "--by", "max_rss")["metric"] == "max_rss"


@needs("git")
@pytest.mark.parametrize("remote, link", [
    ("git@example.org:team/app.git", "https://example.org/team/app/commit/"),
    ("ssh://git@example.org:2222/team/app", "https://example.org/team/app/commit/"),
    ("https://name:secret@example.org:8443/team/app.git/",
     "https://example.org:8443/team/app/commit/"),
    ("https://example.org/team/app.git?token=secret", "https://example.org/team/app/commit/"),
    ("https://example.org/team/app#secret", "https://example.org/team/app/commit/"),
    ("https://name:sec/ret@example.org/team/app", None),
    ("https://example.org?token=sec/ret", None),
    ("/srv/app.git", None),
    ("file:///srv/app.git", None),
])
def test_commits_link_to_the_remote_without_its_password(benchvet, remote, link):
    [commit] = make_commits(benchvet, 1)
    git(benchvet, "remote", "add", "origin", remote)
    import_days(benchvet, [("job", 1000, commit), ("job", 1000, "not/a/hash")])
    benchvet("report", "--site", "site")
    links = re.findall('href="(http[^"]+)', pages(benchvet)["job"])
    assert links == ([link + commit] if link else [])
    benchvet("report", "--site", "site", "--commit-url", "none")
    assert "http" not in re.sub("http-equiv", "", pages(benchvet)["job"])


@pytest.mark.parametrize("words, cause", [
    (["--site", "taken"], "not written by benchvet"),
    (["--site", "site", "--by", "nothing"], "metric 'nothing'"),
    (["--site", "site", "--host", "nowhere"], "nothing was written"),
    (["--site", "site", "--commit-url", "https://example.org"], "{commit}"),
    (["--site", "site", "last"], "no RUN"),
    (["--since", "1d"], "--history or --site"),
])
def test_a_refusal_names_its_cause_and_writes_nothing(benchvet, words, cause):
    store(benchvet, {"job": [1000]})
    benchvet.write("taken/index.html", "precious")
    assert cause in benchvet("report", *words, status=2).stderr
    assert benchvet.read("taken/index.html") == "precious"
    assert not (benchvet.folder / "site").exists()


def test_every_view_of_a_trend_names_the_statistic_that_it_follows(benchvet):
    job = benchvet.script("job", 'echo "took $((HYPERFINE_ITERATION == 2 ? $1 : 100))"')
    for tail in [400] * 8 + [1000] * 8:
        benchvet("run", "-w", 0, "-r", 3, "-n", "job", "--metric", "took:us=took ([0-9]+)",
                 "--by", "took:mean", f"{job} {tail}")
    document = benchvet.json("history", "job", "--changes")
    assert document["statistic"] == document["changes"][0]["statistic"] == "mean"
    assert document["runs"][-1]["value"] == 400e3
    assert document["runs"][-1]["benchmarks"][0]["median"] == 100e3
    assert "job: mean took is 2.00× slower" in benchvet("history", "job", "--changes").stdout
    benchvet("report", "--site", "site")
    for text in (benchvet("history", "job").stdout, benchvet("report", "--history", "job").stdout,
                 pages(benchvet)["job"].split("<body>")[1]):
        assert "mean took of 16 runs" in text and "400.0 µs" in text
        assert "median" not in text and "100.0 µs" not in text
    assert "400.0 µs" in benchvet.read("site/index.html")
