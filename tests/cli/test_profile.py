"""--count-instructions and --profile, with the real Valgrind and perf."""
import os
import shutil
import subprocess
import tempfile
from xml.etree import ElementTree

import pytest

from conftest import ONCE, needs

# Two functions with equal steps: `lex` makes 10 units of them, and `parse` as many as it is told.
PARTS = r"""
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#define PART(name, shift) __attribute__((noinline)) unsigned long name(long steps) { \
    unsigned long x = 1; \
    while (steps--) x = (x ^ x >> shift) * 0x9e3779b97f4a7c15ul; \
    return x; }
PART(lex, 7) PART(parse, 9)
volatile unsigned long sink;
int main(int argc, char **argv) {
    sink = lex(10 * 300000);
    if (argc > 2 && fork() == 0) _exit(0);
    if (argc > 2) wait(NULL);
    sink = parse(atof(argv[1]) * 300000);
    if (argc > 2) execl("/bin/true", "true", NULL);
}
"""
NAMES = ("-n", "a", "-n", "b")
QUICK = ("--profile", "--max-time", "1ms")
BY = ("--by", "instructions")


def perf_records():
    with tempfile.TemporaryDirectory() as folder:
        return shutil.which("perf") and subprocess.run(
            ["perf", "record", "-q", "-N", "--no-bpf-event", "-e", "cpu-clock", "-o", f"{folder}/d",
             "true"], capture_output=True).returncode == 0


needs_perf = pytest.mark.skipif(not perf_records(), reason="perf is missing, or may not record")
needs_valgrind = needs("valgrind")


def instructions(run, index=0):
    return next(m for m in run["benchmarks"][index]["metrics"] if m["name"] == "instructions")


def only_tools(benchvet, *names):
    """An environment whose PATH has nothing else."""
    for name in names:
        benchvet.script(f"tools/{name}", f'exec {shutil.which(name)} "$@"')
    return {"PATH": str(benchvet.folder / "tools")}


@needs_valgrind
@pytest.mark.parametrize("without", ["execl(", "fork() == 0"])
@pytest.mark.parametrize("command", ["./parts 1 fork", "./parts 1 fork; :"])
def test_a_fork_or_exec_that_valgrind_cannot_see_gets_a_reason_and_no_count(benchvet, without,
                                                                            command):
    benchvet.compile("parts", PARTS.replace(without, f"0 && {without}"), "-static", "-s")
    counted = instructions(benchvet.json("run", *ONCE, "--count-instructions", command))
    assert counted["n"] == 0 and "do not strip" in counted["note"]


@needs_valgrind
def test_instructions_settle_half_a_percent_in_few_rounds(benchvet):
    benchvet.compile("parts", PARTS)
    run = benchvet.json("run", *BY, "--threshold", 0.1, "--gate", "./parts 10", "./parts 10.1",
                        "--export-json-v2", "hyperfine.json", status=1)
    verdict = run["comparisons"][0]
    assert verdict["verdict"] == "worse" and verdict["ratio"] == pytest.approx(1.005, abs=2e-4)
    assert run["benchmarks"][0]["metrics"][0]["n"] == 3
    assert instructions(run)["unit"] == "simulated" and instructions(run)["note"] is None
    exported = benchvet.read("hyperfine.json")
    assert "time_wall_clock" in exported and "instructions" not in exported


@needs_valgrind
def test_fork_doubles_no_count_and_exec_loses_none(benchvet):
    benchvet.compile("parts", PARTS)
    run = benchvet.json("run", *BY, *ONCE, "./parts 10", "./parts 10 fork")
    assert 1 < run["comparisons"][0]["ratio"] < 1.02


@needs_valgrind
def test_work_before_an_exec_counts_though_the_next_program_forks(benchvet):
    benchvet.compile("parts", PARTS.replace('"/bin/true", "true"', 'argv[2], argv[2]'))
    benchvet.script("next", "/bin/true; /bin/true")
    run = benchvet.json("run", *BY, *ONCE, "./parts 10", "./parts 10 ./next")
    assert 1 < run["comparisons"][0]["ratio"] < 1.1


GO_PARENT = """package main
import ("os"; "os/exec"; "syscall")
var sink int
func main() {
    for i := 0; i < 10000000; i++ { sink += i }
    if len(os.Args) > 1 {
        exec.Command("/bin/true").Run()
        syscall.Exec("/bin/true", []string{"true"}, nil)
    }
}
"""


@needs_valgrind
@needs("go")
def test_a_go_program_that_starts_others_is_counted_once(benchvet):
    benchvet.write("main.go", GO_PARENT)
    run = benchvet.json("run", *BY, *ONCE, "--threshold", 20, "--build", "go build main.go",
                        "./main", "./main others")
    assert 1 < instructions(run, 1)["median"] / instructions(run, 0)["median"] < 1.1


@needs_valgrind
def test_counts_hold_across_environments_and_never_meet_other_counts(benchvet):
    # A few instructions differ from round to round, which is no drift of the machine's.
    steps = '3000000 + atoi(getenv("HYPERFINE_ITERATION"))'
    benchvet.compile("parts", PARTS.replace("10 * 300000", steps))
    first = benchvet.json("run", *BY, "-n", "x", "./parts 0")
    second = benchvet.json("run", *BY, "-n", "x", "./parts 0",
                           env={f"SOME_VARIABLE_{i}": "value" for i in range(40)})
    assert abs(instructions(first)["median"] - instructions(second)["median"]) < 3000
    printed = benchvet.json("run", *BY, "-r", 3, "-n", "x", "--metric", r"instructions=(\d+)",
                            "echo 80000000")
    assert instructions(printed)["samples"] == [80000000] * 3

    def compared(other):
        return benchvet.json("compare", *BY, first["id"], other["id"])["comparisons"][0]

    assert compared(second)["verdict"] == "same"
    assert compared(printed)["verdict"] == "inconclusive" and "unit" in compared(printed)["reason"]


@needs_valgrind
def test_a_slower_time_with_the_same_instructions_is_told(benchvet):
    out = benchvet("run", "-r", 3, "--count-instructions", "--metric", r"took:ms=(\d+)",
                   "echo 10", "echo 20").stdout
    assert "slower, with the same instructions" in " ".join(out.split())
    assert "`--profile`" in out


@needs_valgrind
def test_a_count_that_cannot_be_had_says_why_and_passes_no_gate(benchvet):
    fussy = benchvet.script("fussy", 'case $LD_PRELOAD in *vgpreload*) exit 7;; esac')
    result = benchvet("run", *BY, "--gate", "true", fussy, status=3)
    assert "under Valgrind it exited with status 7" in " ".join(result.stdout.split())


@needs_valgrind
def test_an_unsteady_count_is_repeated_and_noted(benchvet):
    job = benchvet.script("job", "[ $HYPERFINE_ITERATION = 1 ] || set -- /usr/bin/*")
    counted = instructions(benchvet.json("run", *BY, *ONCE, job))
    assert counted["n"] >= 3 and counted["note"].startswith("not steady")


def test_missing_tools_get_a_remedy(benchvet):
    bare = only_tools(benchvet)
    assert "`valgrind`" in benchvet("run", *BY, "/bin/true", env=bare, status=2).stderr
    refusal = benchvet("run", "--profile", "/bin/true", "/bin/true", env=bare, status=2).stderr
    assert "`linux-perf`" in refusal and "`valgrind`" in refusal
    run = benchvet.json("run", *ONCE, "--count-instructions", "/bin/true", env=bare)
    assert instructions(run)["n"] == 0 and "not installed" in instructions(run)["note"]
    assert "second command" in benchvet("run", "--profile", "true", status=2).stderr


@needs_valgrind
def test_a_profile_is_stored_shown_merged_and_pruned(benchvet):
    benchvet.compile("parts", PARTS)
    scratch = benchvet.folder / "100% temporary"
    scratch.mkdir()
    run = benchvet.json("run", *BY, "--profile", *NAMES, "./parts 10", "./parts 12",
                        env={"TMPDIR": str(scratch)})
    top = run["profile"][0]
    assert (top["function"], top["file"], top["verdict"]) == ("parse", "parts", "worse")
    assert top["change"] == pytest.approx(0.1, abs=0.004) and top["ci"][0] < top["change"]
    assert run["profile_summaries"][0]["unexplained"] == pytest.approx(0, abs=1e-4)
    assert not os.listdir(scratch)

    cause = run["causes"][0]
    assert (cause["stack"], cause["verdict"]) == (["main", "parse"], "worse")
    assert "allocations" not in [m["name"] for m in run["benchmarks"][0]["metrics"]]
    assert "functions of b against a" in benchvet("show").stdout
    assert "| `parse` |" in benchvet("compare", "--markdown", "last").stdout
    for name in ("page.html", "page.md"):
        benchvet("report", "-o", name)
        assert "parse" in benchvet.read(name)
    benchvet("merge", "--db", "other.db", benchvet.db)
    merged = benchvet.json("show", "--db", "other.db")
    assert (merged["profile"], merged["causes"]) == (run["profile"], run["causes"])
    listed = benchvet("query", "SELECT function FROM profiles WHERE change > 0.05").stdout
    assert listed.count("parse") == 1
    benchvet("prune", run["id"])
    assert "parse" not in benchvet("query", "SELECT name FROM stored_function").stdout


@needs_valgrind
def test_valgrind_stands_in_for_perf_and_a_stripped_program_counts_by_file(benchvet):
    benchvet.compile("old", PARTS, "-s")
    benchvet.compile("new", PARTS, "-s")
    run = benchvet.json("run", "-r", 3, "--profile", "./old 10", "./new 12",
                        env=only_tools(benchvet, "valgrind"))
    assert (run["profile"][0]["function"], run["profile"][0]["verdict"]) == ("[new]", "worse")
    assert "perf is not installed" in run["profile_summaries"][0]["note"]
    assert "no symbols" in benchvet("show").stdout and not run["causes"]


@needs_perf
def test_perf_finds_the_function_in_a_child(benchvet):
    benchvet.compile("parts", PARTS)
    job = benchvet.script("job", "./parts $1; :")
    run = benchvet.json("run", "-w", 0, "-r", 3, *QUICK, "--by", "cpu", f"{job} 0", f"{job} 150")
    top = run["profile"][0]
    assert (top["function"], top["base_share"]) == ("parse", 0) and top["change"] > 1
    assert run["profile_summaries"][0]["tool"] == "perf"


NODES = """#include <stdlib.h>
static inline __attribute__((always_inline)) void add_node(int n) {
    while (n--) { void *volatile p = malloc(2000); free(p); }
}
__attribute__((noinline)) void parse(int n) { add_node(n); }
__attribute__((noinline)) void render(void) { for (volatile int i = 0; i < 3000000; i++); }
int main(int argc, char **argv) { parse(atoi(argv[1])); render(); return argc - 2; }
"""


@needs_valgrind
def test_a_cost_in_the_allocator_is_its_callers_and_is_counted(benchvet):
    benchvet.compile("nodes", NODES, "-g")
    run = benchvet.json("run", *BY, "--profile", "--gate", "-n", "a", "-n", "<b>&", "./nodes 50000",
                        "./nodes 100000", status=1)
    cause = run["causes"][0]
    assert (cause["stack"], cause["file"], cause["line"]) == (["main", "parse"], "nodes.c", 3)
    assert cause["change"] == pytest.approx(run["comparisons"][0]["ratio"] - 1, abs=0.001)
    counts = [m["median"] for b in run["benchmarks"] for m in b["metrics"]
              if m["name"] == "allocations"]
    assert counts[1] - counts[0] == 50000
    comment = benchvet("report").stdout.split("<details>")[0]
    assert "`parse` at `nodes.c:3` adds" in comment and "allocations" in comment

    drawn = benchvet("report", "--flame").stdout
    colors = {frame[0].text.split()[0]: frame[1].get("class")
              for frame in ElementTree.fromstring(drawn).iter() if frame.get("class") == "frame"}
    assert (colors["parse"], colors["malloc"], colors["render"]) == ("bad", "bad", "dim")
    benchvet("report", "-o", "page.html")
    assert 'class="frame"' in benchvet.read("page.html")
    assert str(benchvet.folder) not in drawn + benchvet.read("page.html")


@needs_perf
def test_perf_names_an_inlined_function(benchvet):
    benchvet.compile("nodes", NODES, "-g")
    run = benchvet.json("run", "-w", 0, "-r", 3, *QUICK, "--by", "cpu", "./nodes 0",
                        "./nodes 5000000")
    cause = run["causes"][0]
    assert (cause["stack"], cause["line"]) == (["main", "parse", "add_node"], 3)
    assert "add_node" not in [row["function"] for row in run["profile"]]


@needs_perf
def test_without_stacks_there_is_a_table_and_a_remedy(benchvet):
    benchvet.compile("parts", PARTS)
    # A perf that prints no stacks.
    benchvet.script("tools/perf", f"""[ "$1" = script ] && set -- "$@" --max-stack=0
exec {shutil.which("perf")} "$@\"""")
    run = benchvet.json("run", "-w", 0, "-r", 3, *QUICK, "--by", "cpu", "./parts 50", "./parts 150",
                        env=only_tools(benchvet))
    assert run["profile"][0]["function"] == "parse" and not run["causes"]
    assert "unwind tables" in run["profile_summaries"][0]["note"]
    assert "no stacks" in benchvet("report", "--flame", status=2).stderr


GO = """package main
import ("os"; "strconv")
var sink []int
//go:noinline
func grow(n int) { for ; n > 0; n-- { sink = make([]int, 4) } }
func main() { n, _ := strconv.Atoi(os.Args[1]); grow(n) }
"""


@needs_perf
@needs("go")
def test_perf_follows_gos_frame_pointers(benchvet):
    (benchvet.folder / "grow.go").write_text(GO)
    subprocess.run(["go", "build", "grow.go"], cwd=benchvet.folder, check=True)
    run = benchvet.json("run", "-w", 0, "-r", 3, *QUICK, "--by", "cpu", "./grow 500000",
                        "./grow 3000000")
    assert run["causes"][0]["stack"] == ["main.main", "main.grow"]


def test_a_flame_graph_needs_a_profile_and_svg(benchvet):
    benchvet("run", *ONCE, "true")
    assert "--profile" in benchvet("report", "--flame", status=2).stderr
    assert ".svg" in benchvet("report", "--flame", "-o", "flame.md", status=2).stderr


@pytest.mark.parametrize("said, remedy", [
    ("WARNING: perf not found for kernel 6.8.0-9\n\n  You may need to install:\n"
     "    linux-tools-6.8.0-9-azure\n", "install `linux-tools-6.8.0-9-azure`"),
    ("Error:\nNo permission to enable cpu-clock event.\n", "perf_event_paranoid")])
def test_a_perf_that_refuses_is_quoted(benchvet, said, remedy):
    benchvet.script("tools/perf", f"echo '{said}' >&2; exit 2")
    refusal = benchvet("run", "--profile", "/bin/true", "/bin/true", env=only_tools(benchvet),
                       status=2).stderr
    refusal = " ".join(refusal.split())
    assert said.removeprefix("Error:\n").splitlines()[0] in refusal and remedy in refusal
    assert ("paranoid" in refusal) == ("permission" in said)


# Prints as Go does. A filter that selects the idle benchmark alone is a failure.
HARNESS = """
case BenchmarkRead in *$(echo "$2" | tr -d '^$.')*)
    ./parts $1; echo "BenchmarkRead 1 $((10 + $1))00 ns/op";; esac
case BenchmarkIdle in *$(echo "$2" | tr -d '^$.')*)
    [ "$2" = . ] || exit 9; echo "BenchmarkIdle 1 500 ns/op";; esac
"""


@needs_perf
def test_a_harness_is_profiled_one_benchmark_at_a_time_and_scaled_by_its_ratio(benchvet):
    benchvet.compile("parts", PARTS)
    harness = benchvet.script("harness", HARNESS)
    run = benchvet.json("wrap", "-r", 3, *QUICK, *NAMES, f"{harness} 10 {{filter}}",
                        f"{harness} 90 {{filter}}")
    assert [(s["candidate"], s["change"]) for s in run["profile_summaries"]] == [
        ("BenchmarkRead [b]", pytest.approx(4))]
    assert run["profile"][0]["function"] == "parse"
    assert sum(row["change"] for row in run["profile"]) == pytest.approx(4, abs=0.1)

    run = benchvet.json("wrap", "--profile", f"{harness} 0 .", f"{harness} 1 .")
    assert not run["profile"] and "{filter}" in run["profile_summaries"][0]["note"]
