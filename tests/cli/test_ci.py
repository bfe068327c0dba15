"""The recipes of docs/ci.md, the GitHub Action's script, and benchvet's own suite."""
import json
import os
import re
import shutil
import subprocess
import textwrap
import zipfile
from pathlib import Path

import pytest

from conftest import PROGRAM, ROOT, Project, needs

PAGE = (ROOT / "docs/ci.md").read_text()
ACTION = (ROOT / "action.yml").read_text()
BY_COST = "[suite]\nmetric = cost=([0-9]+)\nwarmup = 0\nruns = 6\n" + "".join(
    f"[run {name}]\ncommand = cat {name}\n" for name in ("parse", "emit"))


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.M | re.S)


def shell(project, script, **env):
    own = project.benchvet.env
    path = f"{project.benchvet.folder}/bin:{PROGRAM.parent}:{own['PATH']}"
    return subprocess.run(["sh", "-ec", script], cwd=project.folder, text=True, capture_output=True,
                          env={**own, "PATH": path, **env}, stdin=subprocess.DEVNULL)


def pull_request(project, base, change, *clone_options):
    """A clone at a change to `base`. Since then main has become faster, which is not its fault."""
    project.commit(base)
    project.git("checkout", "-qb", "change")
    project.commit(change)
    project.git("checkout", "-q", "main")
    project.commit({"emit": 1})
    project.git("clone", "-qb", "change", *clone_options, f"file://{project.folder}", "../clone")
    return Project(project.benchvet, "clone")


def harness(parse_ns):
    return "#!/bin/sh\ncat <<END\nBenchmark Time CPU Iterations\n" + "".join(
        f"{name} {ns} ns {ns} ns 1000\n" for name, ns in
        (("BM_parse", parse_ns), ("BM_disk/1", 5000), ("BM_flaky", parse_ns))) + "END\n"


@needs("make")
@pytest.mark.parametrize("recipe", ["plain", "gitlab", "slurm"])
def test_the_recipe_finds_a_regression(project, benchvet, recipe):
    # The app's time is real, so it may hold the gate; a certain loss fails it all the same.
    files = {"benchmarks.ini": blocks("ini")[0].replace("[suite]", "[suite]\nmax-runs = 12"),
             "Makefile": "all:\n\tmkdir build && cp app bench build\n", "app": "#!/bin/sh\n",
             "bench": harness(1000)}
    clone = pull_request(project, files, {"bench": harness(1500)})
    benchvet.write("bin/sbatch", '#!/bin/sh\nshift $(($# - 1))\n'
                   'for i in 1 2 3 4; do SLURM_ARRAY_TASK_ID=$i sh -c "$1"; done\nexit 1\n', 0o755)
    script = {"plain": blocks("sh")[0], "slurm": blocks("sh")[1],
              "gitlab": re.search(r"- (benchvet .*)", blocks("yaml")[1])[1]}[recipe]
    result = shell(clone, script, CI_MERGE_REQUEST_DIFF_BASE_SHA=clone.git("rev-parse", "HEAD~1"))
    assert result.returncode == 1, result.stderr
    head = benchvet.read("clone/comment.md").partition("<details")[0]
    assert "gate: fail" in head and re.search(r"BM_parse.*\+50.0%", head)
    assert re.search(r"BM_flaky.*not gated", head)


def test_the_gitlab_recipe_does_not_blame_a_merged_result_for_the_targets_loss(project):
    fork = project.commit({"benchmarks.ini": BY_COST, "parse": 100, "emit": 100})
    target = project.commit({"parse": 150})
    project.git("checkout", "-qb", "change", fork)
    project.commit({"notes": 1})
    project.git("checkout", "-q", "--detach", target)
    project.git("merge", "-q", "--no-ff", "-m", "Merge", "change")
    result = shell(project, re.search(r"- (benchvet .*)", blocks("yaml")[1])[1],
                   CI_MERGE_REQUEST_DIFF_BASE_SHA=fork, CI_MERGE_REQUEST_TARGET_BRANCH_SHA=target)
    assert result.returncode == 0, result.stderr


def test_a_trailer_accepts_the_loss_that_it_names(project):
    def gate(status, *words):
        return project("suite", "--revisions", f"{base},.", "--gate", "--markdown", *words,
                       status=status).stdout.partition("<details")[0]

    base = project.commit({"benchmarks.ini": BY_COST, "parse": 100, "emit": 100},
                          "Start\n\nBenchvet-Accept: *")
    project.commit({"parse": 150, "emit": 120}, "Check\n\nBenchvet-Accept: emit\n\nis no trailer")
    assert "2 worse" in gate(1)
    project.commit({}, "Explain\n\nbenchvet-accept: parse\nBenchvet-Accept: @all <b>")
    comment = gate(1)
    assert "1 worse, 1 worse but accepted" in comment
    assert "`parse`, `@all <b>` (which names no benchmark)" in comment
    assert re.search(r"`parse`.*\+50.0%.*worse \(accepted\)", comment)
    assert "gate: pass; a commit accepts cost +50" in gate(0, "parse")
    project.commit({"emit": 100})
    assert "nothing else is worse" in gate(0)
    judged = project.json("compare", "--gate", "--threshold", 2, "suite")
    assert [row["accepted"] for row in judged["comparisons"] if row["primary"]] == [True, False]
    project.git("rm", "-q", "parse")
    assert "gate: pass" not in gate(4)


def test_a_trailer_may_name_a_section_or_a_pattern_and_covers_only_later_commits(project):
    ini = "[wrap micro]\ncommand = ./bench\nruns = 6\n"
    base = project.commit({"benchmarks.ini": ini, "bench": harness(1000)})
    loss = project.commit({"bench": harness(1500)})
    for names, status in (("micro", 0), ("BM_p*", 1), ("BM_?????", 0)):
        project.git("reset", "-q", "--hard", loss)
        project.commit({}, f"Explain\n\nBenchvet-Accept: {names}")
        project("suite", "--revisions", f"{base},HEAD", "--gate", status=status)
    project("wrap", "--revisions", f"{base},HEAD", "--gate", "-r", 6, "./bench")
    project("wrap", "--revisions", f"{base},{loss},HEAD", "--gate", "-r", 6, "./bench", status=1)


def step(project, **inputs):
    """Runs the action's main step as a runner would. Gives its status, summary and outputs."""
    temporary = project.benchvet.folder / "temporary"
    temporary.mkdir(exist_ok=True)
    summary, output = (project.benchvet.write(name, "") for name in ("summary", "output"))
    defaults = dict(re.findall(r"  ([a-z-]+):\n +description.*\n +default: '?(.*?)'?\n", ACTION))
    values = {**defaults, "base": "main", **{key.replace("_", "-"): inputs[key] for key in inputs}}
    env = {variable: values[name] for variable, name in
           re.findall(r"(INPUT_\w+): \$\{\{ inputs.([a-z-]+) }}", ACTION)}
    result = shell(project, re.search(r"run: '(.* suite)'", ACTION)[1], **env,
                   GITHUB_ACTION_PATH=str(ROOT), GITHUB_REPOSITORY="some/thing",
                   RUNNER_TEMP=str(temporary), GITHUB_STEP_SUMMARY=str(summary),
                   GITHUB_OUTPUT=str(output))
    print(result.stdout, result.stderr)
    outputs = dict(line.split("=", 1) for line in output.read_text().splitlines())
    return result.returncode, summary.read_text(), outputs


@pytest.fixture
def checkout(project):
    return pull_request(project, {"benchmarks.ini": BY_COST, "parse": 100, "emit": 100},
                        {"parse": 150}, "--depth", 1)


def test_the_action_gates_a_shallow_checkout_and_keeps_the_report(checkout):
    status, summary, outputs = step(checkout)
    assert (status, outputs["status"], outputs["artifact"]) == (1, "1", "benchvet")
    assert "gate: fail" in summary and "1 worse" in summary
    assert "gate: fail" in Path(outputs["folder"], "report.html").read_text()
    checkout("compare", "--gate", "--db", f"{outputs['folder']}/history.db", "--project", "thing",
             "suite", status=1)
    assert step(checkout, arguments="--limit 'par*=60'\n--note '$(touch ran) x'")[0] == 0
    assert not (checkout.folder / "ran").exists()


def test_the_action_passes_on_doubt_and_mistakes(checkout):
    # One printed figure a side shows a loss of 50%, and cannot rule out one of 60%.
    doubt = "-r 1 --limit 'par*=60'"
    assert step(checkout, arguments=doubt)[0] == 3
    assert step(checkout, arguments=doubt, allow_undecided="true")[0] == 0
    status, summary, _ = step(checkout, arguments="nonesuch", allow_undecided="true")
    assert status == 2 and "see the log" in summary
    assert step(checkout, base="nonesuch")[0] == 2
    assert step(checkout, arguments="'open")[0] == 2


@pytest.mark.parametrize("old, new, words", [
    ("parse]\ncommand = cat parse", "read]\ncommand = cat emit", "removed or renamed"),
    ("cat parse", "sh -c 'cat $FROM'\nenv = FROM={clone}/parse", "foreign code")])
def test_the_action_takes_no_hidden_loss_for_a_lack_of_evidence(project, old, new, words):
    ini = BY_COST.replace(old, new.format(clone=project.folder.parent / "clone"))
    clone = pull_request(project, {"benchmarks.ini": BY_COST, "parse": 100, "emit": 100},
                         {"benchmarks.ini": ini, "parse": 150})
    status, summary, _ = step(clone, allow_undecided="true")
    assert status == 3 and words in summary


def test_nor_figures_that_cannot_be_compared(project):
    files = {"benchmarks.ini": "[wrap parse]\ncommand = cat parse\nruns = 3\n",
             "parse": "name,value,unit\na,900,req/s\n"}
    clone = pull_request(project, files, {"parse": "name,value,unit\na,600,rows/s\n"})
    status, summary, _ = step(clone, allow_undecided="true")
    assert status == 3 and "another unit" in summary


@needs("go")
def test_the_action_finds_the_benchmarks_without_a_file(project):
    def source(cost):
        return ('package app\nimport "testing"\n'
                f'func BenchmarkParse(b *testing.B) {{ b.ReportMetric({cost}, "ns/op") }}\n')

    clone = pull_request(project, {"go.mod": "module app\n", "app_test.go": source(1000)},
                         {"app_test.go": source(1500)}, "--depth", 1)
    status, summary, _ = step(clone, arguments="-r 6 --layouts 1 --order interleaved")
    assert status == 1 and re.search(r"Parse.*\+50.0%", summary)


def test_the_action_without_a_base_measures_the_checkout(checkout):
    status, summary, _ = step(checkout, base="")
    assert status == 0 and "| `parse` | 150" in summary and "gate:" not in summary


def test_the_action_judges_shards_as_one(checkout, benchvet):
    def run_shard(number):
        status, summary, outputs = step(checkout, shard=f"{number}/3")
        assert (status, outputs["status"], summary) == (0, "1" if number == 1 else "0", "")
        shutil.copytree(outputs["folder"],
                        benchvet.folder / "temporary/benchvet-shards" / outputs["artifact"])

    assert step(checkout, shard="all")[0] == 2
    run_shard(2)
    run_shard(3)
    status, summary, _ = step(checkout, shard="all", allow_undecided="true")
    assert status == 3 and "no run of the section parse" in summary
    run_shard(1)
    status, summary, _ = step(checkout, shard="all")
    assert status == 1 and "2 compared" in summary


def test_a_shards_error_fails_only_the_judging_job(checkout, benchvet):
    for number, arguments in ((1, ""), (2, "'open")):
        status, _, outputs = step(checkout, base="", shard=f"{number}/2", arguments=arguments)
        assert status == 0
        shutil.copytree(outputs["folder"],
                        benchvet.folder / "temporary/benchvet-shards" / outputs["artifact"])
    status, summary, _ = step(checkout, base="", shard="all")
    assert status == 2 and "A shard ended with status 2" in summary


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder to another user")
def test_the_action_runs_in_a_container_whose_workspace_has_another_owner(checkout):
    os.chown(checkout.folder, 1001, 1001)
    assert "dubious ownership" in shell(checkout, "git status").stderr
    assert step(checkout)[0] == 1


# GitHub's API as far as it is used, with a JSON file for each list. It gives two items a page.
GH = """#!/usr/bin/env python3
import argparse, json, os, pathlib, subprocess, sys
parser = argparse.ArgumentParser()
for name in ("verb", "path", "--method", "--field", "--jq"):
    parser.add_argument(name)
for name in ("--silent", "--paginate"):
    parser.add_argument(name, action="store_true")
call = parser.parse_args()
top = pathlib.Path.home() / "github"
file = top / call.path.partition("?")[0]
if call.method and os.environ["GH_TOKEN"] != "writes":
    sys.exit("gh: Resource not accessible by integration (HTTP 403)")
if call.method:
    file = file if call.method == "POST" else top / "repos/some/thing/issues/7/comments"
    comments = json.loads(file.read_text())
    if call.method == "POST":
        comments.append({"id": len(comments), "user": {"login": "github-actions[bot]"}})
    body = pathlib.Path(call.field.removeprefix("body=@")).read_bytes().decode()
    comments[-1 if call.method == "POST" else int(call.path.split("/")[-1])]["body"] = body
    file.write_text(json.dumps(comments))
elif call.jq:
    whole = json.loads(file.read_text())
    pages = [whole[i:i + 2] for i in range(0, len(whole), 2)] if type(whole) is list else [whole]
    for page in pages if call.paginate else pages[:1]:
        subprocess.run(["jq", "-r", call.jq], input=json.dumps(page), text=True, check=True)
else:
    sys.stdout.buffer.write(file.read_bytes())
"""
API = "github/repos/some/thing"
GITHUB = {"GITHUB_REPOSITORY": "some/thing", "GITHUB_SERVER_URL": "https://github.example"}
MARK = "<!-- benchvet: benchvet -->"


@pytest.fixture
def new_comments(benchvet):
    """Pull request 7 has three that are not ours. Gives the bodies of the later ones."""
    others = [{"id": i, "user": {"login": login}, "body": body} for i, (login, body) in enumerate(
        [("someone", MARK), ("github-actions[bot]", "Coverage"),
         ("github-actions[bot]", "<!-- benchvet: arm -->")])]
    benchvet.write("bin/gh", GH, 0o755)
    file = benchvet.write(f"{API}/issues/7/comments", json.dumps(others))

    def read():
        comments = json.loads(file.read_text())
        assert comments[:3] == others
        return [comment["body"] for comment in comments[3:]]
    return read


@needs("jq")
def test_the_action_keeps_one_comment_up_to_date_if_it_may(checkout, benchvet, new_comments):
    def comment(token, folder):
        result = shell(checkout, re.search(r"run: '(.* comment)'", ACTION)[1], **GITHUB,
                       GITHUB_ACTION_PATH=str(ROOT), GITHUB_RUN_ID="5", GH_TOKEN=token,
                       RUNNER_TEMP=str(benchvet.folder), PULL_REQUEST="7", RESULT_FOLDER=folder,
                       INPUT_ARTIFACT="benchvet")
        assert result.returncode == 0, result.stderr
        return result.stdout

    _, summary, outputs = step(checkout)
    assert "pull-requests: write" in comment("reads", outputs["folder"]) and not new_comments()
    assert comment("writes", outputs["folder"]) == ""
    [body] = new_comments()
    assert summary in body and "gate: fail" in body and "some/thing/actions/runs/5" in body

    checkout.commit({}, "Explain\n\nBenchvet-Accept: parse")
    status, _, outputs = step(checkout)
    comment("writes", outputs["folder"])
    [body] = new_comments()
    assert status == 0 and "gate: pass" in body and re.search("Benchvet-Accept.* `parse`", body)

    comment("writes", step(checkout, base="nonesuch")[2]["folder"])
    [body] = new_comments()
    assert "ended with status 2" in body


@needs("jq")
@needs("unzip")
def test_a_forks_result_is_quoted_on_its_own_pull_request(project, benchvet, new_comments):
    def comment(text, commit="abc"):
        with zipfile.ZipFile(benchvet.write(f"{API}/actions/artifacts/9/zip", ""), "w") as artifact:
            artifact.writestr("comment.md", text)
        result = shell(project, "bash -eo pipefail ~/script", **GITHUB, GH_TOKEN="writes", RUN="5",
                       ARTIFACT="benchvet", HEAD_SHA=commit, HEAD_BRANCH=branch,
                       HEAD_REPOSITORY="fork/thing")
        assert result.returncode == 0, result.stderr
        return new_comments()

    branch = '"$(false)'
    script = (ROOT / "examples/comment-on-forks.yml").read_text().partition("run: |\n")[2]
    assert "${{" not in script
    benchvet.write("script", textwrap.dedent(script))
    benchvet.write(f"{API}/pulls", json.dumps([
        {"number": number, "head": {"sha": "abc", "ref": ref, "repo": {"full_name": name}}}
        for number, ref, name in ((1, branch, "other/thing"), (2, "main", "fork/thing"),
                                  (7, branch, "fork/thing"))]))
    benchvet.write(f"{API}/actions/runs/5/artifacts", json.dumps({"artifacts": [
        {"id": 8, "name": "benchvet-shard-1"}, {"id": 9, "name": "benchvet"}]}))
    assert comment("outdated", commit="old") == []
    [body] = comment("> gate: fail\n\n<details>folded")
    assert body.startswith(MARK) and "    > gate: fail" in body and "folded" not in body
    [body] = comment("```\r@all\n\n<img>\n" + "\n" * 100000)
    assert all(line.startswith("    ") for line in body.splitlines()[4:]) and len(body) < 65536


def test_benchvets_own_suite_runs(benchvet):
    benchvet.write("bin/make", f"#!/bin/sh\nmkdir build && ln -s '{PROGRAM}' build\n", 0o755)
    benchvet.write("benchmarks.ini", (ROOT / "benchmarks.ini").read_text().replace("100000", "500"))
    suite = benchvet.json("suite", "-r", 1,
                          env={"PATH": f"{benchvet.folder}/bin:{benchvet.env['PATH']}"})
    assert [run["section"] for run in suite["runs"]] == ["audit", "launch", "import", "report"]
