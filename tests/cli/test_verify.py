"""`verify`, on a command that prints its own cost, so that no test depends on a time."""
import json

JOB = "echo >>calls; echo cost $(($(cat cost) + HYPERFINE_ITERATION))"
OPTIONS = ("-w", 0, "-r", 6, "--metric", "cost=cost ([0-9]+)")


def measure(benchvet, *options, **settings):
    benchvet.write("cost", "1000")
    return benchvet.json("run", *OPTIONS, *options, benchvet.script("job", JOB), **settings)["id"]


def test_it_repeats_the_run_in_its_folder_and_answers(benchvet):
    run = measure(benchvet, "--export-json", "out.json")
    benchvet.write("out.json", "kept")
    same = benchvet.json("verify", run, cwd="/")
    assert same["reproduction"]["answer"] == "reproduced" and same["reproduction"]["resolution"]
    assert len(benchvet.read("calls")) == 12 and benchvet.read("out.json") == "kept"
    assert benchvet.json("show", "last")["tags"] == {"verifies": run}

    benchvet.write("cost", "2000")
    said = benchvet("verify", run, status=1).stdout
    assert "not reproduced" in said
    assert ["stored", benchvet.json("show", "last")["id"][:10] + ";"] == \
        said.splitlines()[-1].split()[:2]


def test_a_mistyped_metric_is_refused_before_the_rerun(benchvet):
    assert "cost" in benchvet("verify", "--by", "cots", measure(benchvet), status=2).stderr
    assert len(benchvet.read("calls")) == 6


def test_a_rerun_that_fails_is_inconclusive(benchvet):
    run = measure(benchvet)
    benchvet.script("job", "exit 1")
    assert "inconclusive" in benchvet("verify", run, status=3).stdout


def test_it_says_how_to_bring_the_conditions_back(benchvet):
    run = measure(benchvet, env={"MALLOC_CONF": "a:b c"})
    benchvet.script("job", JOB + " # changed")
    remedies = benchvet.json("verify", run, env={"GOGC": "50"})["remedies"]
    assert {"export MALLOC_CONF='a:b c'", "unset GOGC"} < set(remedies)
    assert any("program" in remedy for remedy in remedies)


def test_a_merged_run_is_shown_and_not_executed_until_trusted(benchvet):
    run = measure(benchvet, "--db", "theirs.db", "--prepare", "touch prepared")
    benchvet("merge", "theirs.db")
    (benchvet.folder / "prepared").unlink()
    refusal = benchvet("verify", run, status=2).stderr
    assert "'touch prepared'" in refusal and "--trust" in refusal
    assert not (benchvet.folder / "prepared").exists()
    benchvet("verify", "--trust", run)


def test_of_imports_only_hyperfines_can_be_repeated(benchvet):
    benchvet("import", benchvet.write("numbers.txt", "1\n2\n3\n"))
    assert "--baseline" in benchvet("verify", "--trust", "last", status=2).stderr

    result = dict(command="touch ran", mean=9, stddev=0, median=9, user=0, system=0, min=9, max=9,
                  times=[9, 9.1, 9.2], exit_codes=[0, 0, 0])
    benchvet("import", benchvet.write("theirs.json", json.dumps({"results": [result]})))
    assert "touch ran" in benchvet("verify", "last", status=2).stderr
    assert not (benchvet.folder / "ran").exists()
    benchvet("verify", "--trust", "last", status=(1, 3))
    assert (benchvet.folder / "ran").exists()
