"""`compare` and its gate, on imported numbers."""
import pytest


def store(benchvet, repeats=3, **benchmarks):
    """Imports one run: for each benchmark, a process that repeats each value. Gives its id."""
    rows = [f"{name},{value},{process}\n" for name, values in benchmarks.items()
            for process, value in enumerate(values) for _ in range(repeats)]
    benchvet.write("run.csv", "name,value,process\n" + "".join(rows))
    return benchvet.json("import", "run.csv")["id"]


def near(level, count=8):
    return [level + i for i in range(count)]


@pytest.mark.parametrize("candidate, options, status", [
    (near(1001), [], 0),
    (near(700), [], 0),
    (near(1030), [], 1),
    (near(1030), ["--threshold", "5"], 0),
    (near(1150), ["--threshold", "20"], 0),
    (near(1150), ["--threshold", "20", "--tolerance", "10"], 3),
    ([700, 1500, 900, 1200], [], 3),
    ([1001], [], 3),
])
def test_gate_gives_the_exit_status(benchvet, candidate, options, status):
    runs = store(benchvet, parse=near(1000)), store(benchvet, parse=candidate)
    outcome = {0: "pass", 1: "fail", 3: "undecided"}[status]
    gated = benchvet("compare", "--gate", *options, *runs, status=status)
    assert f"gate: {outcome}" in gated.stdout
    assert "gate" not in benchvet("compare", *options, *runs).stdout


def test_a_few_plain_timings_prove_only_a_large_change(benchvet):
    def timings(name, values):
        return benchvet.json("import", benchvet.write(name, "\n".join(map(str, values))))["id"]

    base = timings("base", near(1000, 5))
    benchvet("compare", "--gate", base, timings("slower", near(1100, 5)), status=3)
    benchvet("compare", "--gate", base, timings("twice", near(2000, 5)), status=1)


def test_one_round_decides_nothing(benchvet):
    run = benchvet.json("run", "-r", 1, "--gate", "--metric", "time:ms=([0-9]+)",
                        "echo 10", "echo 30", status=3)
    assert run["comparisons"][0]["verdict"] == "inconclusive"


def test_a_suite_lists_one_sided_benchmarks_and_fails_on_a_regression(benchvet):
    base = store(benchvet, parse=near(1000), emit=near(5000), dropped=near(10))
    candidate = store(benchvet, parse=near(2000), emit=near(5001), added=near(10))
    document = benchvet.json("compare", "--gate", base, candidate, status=1)
    assert [(c["benchmark"], c["verdict"], c["evidence"]) for c in document["comparisons"]] == [
        ("parse", "worse", "processes"), ("emit", "same", "processes")]
    assert document["comparable"] is None
    text = benchvet("compare", base, candidate).stdout
    assert "dropped" in text and "added" in text and "geometric mean of 2: +41.3%" in text
    benchvet("compare", "--gate", f"{base}:emit", f"{candidate}:emit")


def test_several_runs_a_side_show_the_noise_that_one_hides(benchvet):
    base = [store(benchvet, parse=near(level)) for level in (1000, 950, 1040)]
    candidate = [store(benchvet, parse=near(level)) for level in (964, 1020, 980)]
    found, = benchvet.json("compare", ",".join(base), ",".join(candidate))["comparisons"]
    assert (found["verdict"], found["evidence"]) == ("inconclusive", "runs")
    assert "settle it" in found["reason"] or "interleave" in found["reason"]


def test_two_variants_of_one_run_keep_their_rounds(benchvet):
    benchvet("run", "-w", 0, "-r", 5, "-n", "a", "-n", "b", "true", "true")
    found = benchvet.json("compare", "last:a", "last:b")["comparisons"][0]
    assert (found["base"], found["candidate"], found["evidence"]) == ("a", "b", "rounds")


def test_a_caution_names_the_side_that_it_is_about(benchvet):
    base = store(benchvet, 1, old=[5000] * 4 + [1000 + i % 3 for i in range(20)])
    candidate = store(benchvet, 1, new=near(1000))
    assert "old had too little warmup in the base" in benchvet("compare", base, candidate).stdout


def test_by_chooses_a_percentile(benchvet):
    base = store(benchvet, serve=[1000 + i % 7 for i in range(400)])
    candidate = store(benchvet, serve=[1000 + i % 7 if i % 20 else 5000 for i in range(400)])
    found, = benchvet.json("compare", "--by", "p99", base, candidate)["comparisons"]
    assert found["verdict"] == "worse" and found["ratio"] == pytest.approx(5000 / 1006)


def test_markdown_has_the_verdict_before_the_table(benchvet):
    runs = store(benchvet, parse=near(1000)), store(benchvet, parse=near(2000))
    result = benchvet("compare", "--markdown", "--gate", *runs, status=1)
    assert result.stdout.index("is worse") < result.stdout.index("\n|")
    assert "gate: fail" in result.stderr


def test_the_policy_file_gives_the_default_threshold(benchvet):
    runs = store(benchvet, parse=near(1000)), store(benchvet, parse=near(1030))
    benchvet.write(".benchvet.ini", "[benchvet]\nthreshold = 5\n")
    benchvet("compare", "--gate", *runs)
    benchvet("compare", "--gate", "--threshold", 1, *runs, status=1)


@pytest.mark.parametrize("options, words", [
    (["--by", "joules"], "no benchmark has the metric 'joules'"),
    (["--allow", "cpu.trubo"], "did you mean 'cpu.turbo'"),
    (["--json", "--markdown"], "choose one"),
])
def test_wrong_options_are_refused_with_a_remedy(benchvet, options, words):
    runs = store(benchvet, parse=near(1000)), store(benchvet, parse=near(2000))
    assert words in benchvet("compare", *options, *runs, status=2).stderr


@pytest.mark.parametrize("values", [[0] * 12, [0, 5] * 6, [1e-300, 1e300] * 6, [1.7e308, 0] * 6])
def test_extreme_values_give_valid_json_and_no_verdict_against_themselves(benchvet, values):
    runs = store(benchvet, a=values), store(benchvet, b=values)
    found, = benchvet.json("compare", *runs)["comparisons"]
    assert found["verdict"] in ("same", "inconclusive")
