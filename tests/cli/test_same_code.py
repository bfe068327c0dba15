"""Revisions that used identical files. The costs come from outside them, and stand for noise."""
import pytest


@pytest.mark.parametrize("later, verdict, status", [
    ([100, 400, 30, 250, 60, 170], "same", 0),
    ([104, 105, 106, 104, 105, 106], "same", 0),
    ([200, 201, 202, 200, 201, 202], "worse", 1),
    ([103] * 6, "worse", 1)])
def test_identical_code_passes_unless_a_change_is_exact_or_large(project, later, verdict, status):
    app = 'sed -n "$((HYPERFINE_ITERATION + 1))p" ~/"$(test -e NOTES && echo later || echo first)"'
    project.benchvet.write("first", "100.000\n" * 6)
    project.benchvet.write("later", "".join(f"{cost}\n" for cost in later))
    project.commit({"app": app})
    project.commit({"NOTES": "Only words."})
    run = project.json("run", "--revisions", "HEAD~1,HEAD", "--gate", "--threshold", 1, "-w", 0,
                       "-r", 6, "--metric", "cost=([0-9.]+)", "sh app", status=status)
    again = project.json("compare", "--gate", "last", status=status)
    for row in (run["comparisons"][0], again["comparisons"][0]):
        assert (row["verdict"], "the code is identical" in row["reason"]) == (verdict, not status)


def test_a_bisection_needs_one_race_for_identical_code(project):
    app = "echo $((%d + HYPERFINE_ITERATION * $(ls | wc -l) %% 7 * 3)).000"
    commits = [project.commit({"app": app % (100 if i < 5 else 200), f"note{i}": ""})
               for i in range(8)]
    found = project.json("bisect", "-w", 0, "--metric", "cost=([0-9.]+)", commits[0], commits[-1],
                         "sh app")
    assert [one["commit"] for one in found["culprits"]] == [commits[5]] and found["unseen"] == 0
