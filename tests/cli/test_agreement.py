"""On the same samples, every verb and view gives the same verdict. Costs are printed, not timed."""
import csv
import io
import random
import re

import pytest

from conftest import Project

TOOK = "took:us=took ([0-9.]+)"
STATUS = {"pass": 0, "fail": 1, "undecided": 3}
FIGURES = ("ratio", "ci", "verdict", "confidence", "loss_bound", "evidence", "reason")
VERDICTS = ("better", "worse", "same", "inconclusive")
ROUNDS = 12


def costs(values):
    return "".join(f"took {value:.3f}\n" for value in values)


def draw(seed):
    """Two sides' costs, and a threshold. The seeds between them give every verdict and outcome."""
    rng = random.Random(seed)
    ratio, noise = rng.choice((0.7, 0.97, 1, 1.03, 1.3)), rng.choice((0.002, 0.02, 0.2))
    sides = [[1000 * level * rng.lognormvariate(0, noise) for _ in range(ROUNDS)]
             for level in (1, ratio)]
    return sides, rng.choice((1, 2, 5))


def figures(document):
    return [{key: row[key] for key in FIGURES} for row in document["comparisons"]
            if row["primary"]]


def verdict_in(text):
    """That of the first table row which has an interval."""
    plain = re.sub(r"<svg.*?</svg>|</?[a-z][^>]*>|\*", " ", text.replace("</tr>", "\n"), flags=re.S)
    return re.search(rf"% to [-+].*?\b({'|'.join(VERDICTS)})\b", plain)[1]


def answers(project, seed):
    (base, candidate), threshold = draw(seed)
    project.commit({"costs": costs(base), "job": 'sed -n "$((HYPERFINE_ITERATION + 1))p" costs',
                    "benchmarks.ini": f"[run job]\ncommand = sh job\nmetric = {TOOK}\n"
                                      f"runs = {ROUNDS}\nwarmup = 0\nthreshold = {threshold}\n"})
    project.commit({"costs": costs(candidate)})
    race, any_status = ("--revisions", "HEAD~1,HEAD", "--gate"), tuple(STATUS.values())

    said = project.json("suite", *race, status=any_status)
    outcome, (row,) = said["gate"]["outcome"], figures(said)
    status = STATUS[outcome]
    documents = {"report of a suite": project.json("report", "suite"),
                 "compare of a suite": project.json("compare", "--gate", "suite", status=status)}
    options = (*race, "--metric", TOOK, "-r", ROUNDS, "-w", 0, "--threshold", threshold, "sh job")
    texts = {"run": project("run", *options, status=status).stdout}
    documents |= {"run": project.json("run", *options, status=status),
                  "show": project.json("show"), "report": project.json("report")["runs"][0],
                  "compare": project.json("compare", "--gate", "last", status=status)}
    texts |= {"show": project("show").stdout, "markdown": project("report").stdout,
              "html": project("report", "--format", "html").stdout,
              "compare": project("compare", "--gate", "last", status=status).stdout}

    for name, document in documents.items():
        assert (figures(document), document["gate"]["outcome"]) == ([row], outcome), name
    for name, text in texts.items():
        assert verdict_in(text) == row["verdict"], name
    query = ("SELECT c.* FROM comparisons c JOIN runs r USING (run) "
             f"WHERE is_primary AND project = '{project.folder.name}'")
    stored = csv.DictReader(io.StringIO(project("query", "--csv", query).stdout))
    assert [(one["verdict"], float(one["ratio"])) for one in stored] == \
        [(row["verdict"], pytest.approx(row["ratio"]))] * 3
    return row["verdict"], outcome


def test_every_verb_and_view_gives_the_same_verdict(benchvet):
    seen = [answers(Project(benchvet, f"project{seed}"), seed) for seed in range(12)]
    assert {verdict for verdict, _ in seen} == set(VERDICTS)
    assert {outcome for _, outcome in seen} == set(STATUS)


@pytest.mark.parametrize("cost, changed", [(78, False), (74, True), (124, False), (126, True)])
def test_a_race_a_bisection_and_a_trend_share_the_threshold(project, cost, changed):
    first, last = (project.commit({"costs": costs([level])}) for level in (100, cost))
    options = ("--threshold", 25, "--metric", TOOK, "-w", 0, "-m", 3)

    race = project.json("run", *options, "-M", 10, "--revisions", "HEAD~1,HEAD", "cat costs")
    assert (race["comparisons"][0]["verdict"] != "same") == changed
    search = project.json("bisect", *options, first, last, "cat costs", status=int(not changed))
    assert bool(search["culprits"]) == changed
    for level in [100] * 6 + [cost] * 6:
        project("run", *options, "-M", 3, "-n", "step", f"echo took {level}.00")
    trend = project.json("history", "step", "--changes", "--threshold", 25)
    assert bool(trend["changes"]) == changed


def test_the_rows_against_a_baseline_are_kept_with_the_run(project):
    project.commit({"benchmarks.ini": f"[run job]\ncommand = cat costs\nmetric = {TOOK}\n"
                                      "runs = 5\n", "costs": costs([100])})
    project("suite")
    project("baseline", "main", "suite")
    project.write({"costs": costs([200])})
    said = project.json("suite", "--gate", "--baseline", "main", status=1)
    assert figures(said)[0]["ratio"] == pytest.approx(2)
    assert figures(project.json("report", "suite")) == figures(said)
    assert re.search(r"`job`.*\+100.*worse", project("report", "suite").stdout)


def test_a_trend_follows_what_its_runs_were_judged_by(benchvet):
    for size in [100] * 6 + [150] * 6:
        benchvet("run", "-w", 0, "-r", 2, "-n", "job", "--metric", TOOK, "--metric",
                 "size:byte=size ([0-9]+)", "--by", "size", f"echo took 5.00 size {size}")
    trend = benchvet.json("history", "job", "--changes")
    assert (trend["metric"], [change["index"] for change in trend["changes"]]) == ("size", [6])


def test_what_the_sides_share_is_said_once_and_json_keeps_the_names(benchvet):
    commands = [f"echo --input a/long/path/to/the/corpus.tar took {cost} --output /dev/null"
                for cost in ("100.00", "150.00")]
    text = benchvet("run", "-w", 0, "-r", 10, "--metric", TOOK, *commands).stdout
    assert text.count("corpus.tar") == 1 and "took 150.00 is 1.50× slower than took 100.00" in text
    assert [one["name"] for one in benchvet.json("show")["benchmarks"]] == commands
