"""The recipes of docs/ci.md, the GitHub Action's script, and benchvet's own suite."""
import re
import shutil
import subprocess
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


def test_the_action_without_a_base_measures_the_checkout(checkout):
    status, summary, _ = step(checkout, base="")
    assert status == 0 and "| `parse` | 150" in summary and "gate:" not in summary


def test_the_action_judges_shards_as_one(checkout, benchvet):
    def run_shard(number):
        status, summary, outputs = step(checkout, shard=f"{number}/3")
        assert (status, summary) == (1 if number == 1 else 0, "")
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


def test_benchvets_own_suite_runs(benchvet):
    benchvet.write("bin/make", f"#!/bin/sh\nmkdir build && ln -s '{PROGRAM}' build\n", 0o755)
    benchvet.write("benchmarks.ini", (ROOT / "benchmarks.ini").read_text().replace("100000", "500"))
    suite = benchvet.json("suite", "-r", 1,
                          env={"PATH": f"{benchvet.folder}/bin:{benchvet.env['PATH']}"})
    assert [run["section"] for run in suite["runs"]] == ["audit", "launch", "import", "report"]
