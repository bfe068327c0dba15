"""A change cannot hide its own loss by editing the suite that gates it."""
import pytest

from test_suite import DEFAULTS, RACE, THREE, change, unfolded

TWO = THREE.partition("[run link]")[0]


def comment(project, *words, status=0):
    """Its open part, which a later report repeats."""
    said = project("suite", *RACE, "--markdown", *words, status=status).stdout
    assert project("report").stdout == said
    return unfolded(said)


def edit(project, ini, before=THREE, **files):
    change(project, before, **{"benchmarks.ini": ini, **files})


@pytest.mark.parametrize("ini", [TWO, THREE.replace("[run link]", "[run linker]")])
def test_a_removed_or_renamed_section_is_undecided_and_named(project, ini):
    edit(project, ini)
    assert "gate: undecided; the section link is removed" in comment(project, status=3)
    assert project.json("report")["removed"] == ["link"]
    project("compare", "--gate", "suite", status=3)
    assert "`link = ignore`" in project("suite", *RACE, status=3).stdout
    assert "link" in project("suite", *RACE[:2]).stdout
    project("suite", *RACE, "--shard", "2/2", status=3)
    project("suite", *RACE, "parse")
    project("suite", *RACE, "--limit", "l*=ignore")


def test_a_loss_fails_beside_a_removed_section(project):
    edit(project, TWO, parse=200)
    assert "**removed or renamed**: `link`" in comment(project, status=1)


@pytest.mark.parametrize("before, after", [(THREE, TWO + "[limits]\nlink = ignore\n"),
                                           (THREE + "[limits]\nlink = ignore\n", TWO)])
def test_a_limit_lets_a_section_go_and_that_is_named(project, before, after):
    edit(project, after, before)
    assert "`link`: removed, which a limit allows" in comment(project)


@pytest.mark.parametrize("left", [None, "", DEFAULTS])
def test_a_deleted_or_emptied_file_is_undecided(project, left):
    change(project)
    project.git("rm", "-q", "benchmarks.ini")
    project.commit({} if left is None else {"benchmarks.ini": left})
    said = project("suite", *RACE, "--markdown", status=3).stdout
    assert "`parse`, `emit`, `link`" in unfolded(said)
    project.commit({})
    project("suite", *RACE, status=2)


@pytest.mark.parametrize("before, after, words", [
    (THREE, THREE + "threshold = 50", "`link`: threshold loosened from 2% to 50%"),
    (THREE, THREE.replace("2%", "9%"), "`parse`, `emit`, `link`: threshold loosened from 2% to 9%"),
    (THREE, THREE + "threshold =", "`link`: tolerance loosened from 4% to 10%"),
    (THREE, THREE + "tolerance = 80", "`link`: tolerance loosened from 4% to 80%"),
    (THREE, THREE + "limit = *=30", "`link`: threshold loosened from 2% to 30%"),
    (THREE, THREE + "[limits]\nlink = 500%", "`link`: threshold loosened from 2% to 500%"),
    (THREE, THREE + "[limits]\nemit = ignore", "`emit`: no longer gated"),
    (THREE, THREE + "[limits]\nBM_*/8 = ignore", "`BM_*/8`: no longer gated"),
    (THREE + "[limits]\nBM_a = 1", THREE, "`BM_a`: threshold loosened from 1% to 2%"),
    (THREE + "[limits]\na* = 9\n*z = 1", THREE + "[limits]\n*z = 1\na* = 9", "limits reordered"),
    (THREE, THREE.replace("cat link", "cat emit"), "command changed from `cat link` to `cat emit`"),
    (THREE, THREE + "metric = cost=([0-9])", "`link`: metric changed from"),
    (THREE, THREE + "env = SIZE=1", "`link`: env changed from none to `SIZE=1`"),
    (THREE, THREE + "ignore-failure = yes", "`link`: ignore-failure changed from none to `yes`"),
    (THREE + "build = true", THREE, "`link`: build changed from `true` to none"),
    (THREE + "max-time = 2m", THREE + "max-time = 1m", "`link`: max-time changed"),
    (THREE + "prepare = : " + "a " * 200, THREE + "prepare = : " + "a " * 200 + "b", " a b`"),
    (THREE + "nonsense", THREE, "the base's copy cannot be read"),
])
def test_what_could_hide_a_loss_is_named(project, before, after, words):
    edit(project, after, before)
    assert words in comment(project)


def test_the_terminal_names_it_too_and_so_a_gate_that_is_switched_off(project):
    edit(project, THREE + "threshold = 50", THREE.replace("[suite]", "[suite]\ngate = yes"))
    said = project("suite", *RACE[:2]).stdout
    assert "threshold loosened from 2% to 50%" in said and "gate changed from `yes` to none" in said


def test_a_changed_policy_is_named(project):
    change(project, **{".benchvet.ini": "threshold = 50"})
    assert "`.benchvet.ini`: default threshold or rules changed" in comment(project)


def test_the_secret_of_the_bases_file_is_not_named(project):
    edit(project, THREE, THREE + "env = API_TOKEN=made-up-for-a-test")
    assert "env changed from `API_TOKEN={secret:API_TOKEN}` to none" in comment(project)


@pytest.mark.parametrize("after, words", [
    ("; Tidied\n" + THREE.replace("2%", "2") + "note = x\n[run more]\ncommand = cat emit", ()),
    (THREE.replace("2%", "1%") + "[limits]\nlink = 0.5", ()),
    (THREE.replace("2%", "50%"), ("--threshold", 2)),
])
def test_what_cannot_hide_a_loss_is_not_named(project, after, words):
    edit(project, after)
    assert "changed" not in comment(project, *words)


def test_a_file_behind_a_link_is_followed(project):
    (project.folder / "benchmarks.ini").symlink_to("real.ini")
    edit(project, TWO)
    assert "link is removed" in comment(project, status=3)


@pytest.mark.parametrize("known", [{}, {"parse": 100}])
def test_the_first_file_passes(project, known):
    project.commit(known)
    project.commit({"benchmarks.ini": THREE, "parse": 100, "emit": 100, "link": 100})
    assert "gate: pass" in comment(project) and "`emit`, `link`" in comment(project)


def test_the_first_file_gates_what_the_base_can_run(project):
    project.commit({"parse": 50})
    project.commit({"benchmarks.ini": THREE, "parse": 100, "emit": 100, "link": 100})
    assert "parse is worse" in comment(project, status=1)


def test_a_file_that_no_revision_has_excuses_no_failure(project):
    project.commit({})
    project.commit({"parse": 100, "emit": 100, "link": 100})
    project.write({"benchmarks.ini": THREE})
    project("suite", *RACE, status=4)


def test_the_tolerance_follows_the_files_threshold(project):
    """The rounds are 3% better and 9% worse in turn, which rules out 10% but not 4%."""
    ini = DEFAULTS + "[run job]\nruns = 10\ncommand = sh job\n"
    change(project, ini, job="echo 1000")
    project.commit({"job": "echo $((HYPERFINE_ITERATION % 2 ? 970 : 1090))"})
    assert "a loss beyond 4% cannot be ruled out" in comment(project, status=3)
    project("suite", *RACE, "--tolerance", 10)


def test_what_was_seen_of_the_code_stands_beside_the_verdict(project):
    ini = "[suite]\nruns = 3\n" + "".join(
        f"[run {name}]\ncommand = sh {path}\n"
        for name, path in (("same", "same"), ("half", "half"), ("less", "half"),
                           ("foreign", project.folder / "half")))
    project.commit({"benchmarks.ini": ini, "same": "echo 1", "half": "echo 42"})
    project.commit({"half": "echo 21"})
    for said in (project("suite", *RACE[:2]).stdout,
                 unfolded(project("report").stdout), project("compare", "suite").stdout):
        assert "the code is identical" in said and "run.foreign_code" in said
        assert "prints `21` in line 1" in said and "less" in said.partition("output differs")[2]
