"""Revisions that used identical files. The costs come from outside them, and stand for noise."""
import subprocess

import pytest

from conftest import needs


@pytest.mark.parametrize("later, verdict, status", [
    ([100, 400, 30, 250, 60, 170], "same", 0),
    ([104, 105, 106, 104, 105, 106], "same", 0),
    ([200, 201, 202, 200, 201, 202], "worse", 1),
    ([103] * 6, "worse", 1)])
def test_identical_code_passes_unless_a_change_is_exact_or_large(project, later, verdict, status):
    app = 'sed -n "$((HYPERFINE_ITERATION + 1))p" ~/"$(stat -c %s NOTES)"'
    project.benchvet.write("6", "100.000\n" * 6)
    project.benchvet.write("11", "".join(f"{cost}\n" for cost in later))
    project.commit({"app": app, "NOTES": "Words."})
    project.commit({"NOTES": "Only words."})
    run = project.json("run", "--revisions", "HEAD~1,HEAD", "--gate", "--threshold", 1, "-w", 0,
                       "-r", 6, "--metric", "cost=([0-9.]+)", "sh app", status=status)
    again = project.json("compare", "--gate", "last", status=status)
    for row in (run["comparisons"][0], again["comparisons"][0]):
        assert (row["verdict"], "the code is identical" in row["reason"]) == (verdict, not status)


def test_a_bisection_needs_one_race_for_identical_code(project):
    app = "echo $((%d + HYPERFINE_ITERATION * $(stat -c %%s notes) %% 7 * 3)).000"
    commits = [project.commit({"app": app % (100 if i < 5 else 200), "notes": "." * (i + 2)})
               for i in range(8)]
    found = project.json("bisect", "-w", 0, "--metric", "cost=([0-9.]+)", commits[0], commits[-1],
                         "sh app")
    assert [one["commit"] for one in found["culprits"]] == [commits[5]] and found["unseen"] == 0


@pytest.mark.parametrize("sign, change", [
    ("test -e new", "touch new"),
    ("! cat old", "rm old"),
    ("ls | grep new", "touch new"),
    ("test -s empty", "echo >empty"),
    ("! test -x old", "chmod -x old"),
    ("cat old other; grep 2 link", "ln -sf other link"),
    ("[ $HYPERFINE_ITERATION -gt 0 ] && grep 2 old", "echo 2 >old"),
    ("git grep 2 HEAD old", "echo 2 >old")])
def test_a_small_loss_is_found_however_the_sides_tell_their_revision(project, sign, change):
    (project.folder / "link").symlink_to("old")
    project.commit({"old": 1, "other": 2, "empty": "", "app": f"""cost=1000
if ({sign}) >/dev/null 2>&1; then cost=$((1040 + HYPERFINE_ITERATION % 5 * 5)); fi
echo $cost"""})
    subprocess.run(change, shell=True, cwd=project.folder, check=True)
    project.commit({})
    project("run", "--revisions", "HEAD~1,HEAD", "--gate", "--threshold", 1, "-w", 0, "-r", 10,
            "--metric", "cost=([0-9]+)", "sh app", status=1)


@needs("cc")
@pytest.mark.parametrize("order", ["interleaved", "together"])
def test_a_program_that_is_not_run_may_differ(project, order):
    project.commit({f"{name}.c": "int main(void) { return 0; }" for name in ("app", "other")})
    project.write({"other.c": "int main(void) { return 1; }"})
    run = project.json("run", "--revisions", "HEAD,.", "--build", "make app other", "-r", 12,
                       "--order", order, "./app")
    assert run["variants"][0]["layouts"] > 1
    assert "the code is identical" in run["comparisons"][0]["reason"]
