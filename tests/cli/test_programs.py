"""Naming the allocator, racing allocators, counting allocations and events."""
import hashlib
import shutil
import subprocess

import pytest

from conftest import PROGRAM

QUICK = ("-w", 0, "-r", 2)

BLOCKS = """
#include <stdlib.h>
int main(int argc, char **argv)
{
    for (long left = argc > 1 ? atol(argv[1]) : 0; left > 0; left--) {
        void *volatile block = malloc(100);
        free(block);
    }
}
"""

OWN_MALLOC = """
#include <stddef.h>
static _Alignas(16) char heap[1 << 20];
static size_t used;
void *malloc(size_t size) { used += (size + 15) & ~15ul; return heap + sizeof heap - used; }
void free(void *block) { (void)block; }
int main(void) { return !malloc(1); }
"""

# Four threads and a child each make ROUNDS x 5 allocations of 150 bytes a round.
CROWD = """
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
void *new_array(size_t) __asm__("_Znam");
void delete_array(void *) __asm__("_ZdaPv");
static void *work(void *rounds)
{
    for (long left = atol(rounds); left > 0; left--) {
        void *block = calloc(2, 10), *aligned;
        free(realloc(block, 60));
        free(strdup("123456789"));
        delete_array(new_array(20));
        if (posix_memalign(&aligned, 64, 40) == 0)
            free(aligned);
    }
    return NULL;
}
int main(int argc, char **argv)
{
    pthread_t threads[4];
    if (fork() == 0)
        return work(argv[1]) != NULL;
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, work, argv[1]);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    return wait(NULL) < 0;
}
"""

# Starts the program of its second word, by the function that the first names.
STARTS = """
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
extern char **environ;
int main(int argc, char **argv)
{
    char line[4096];
    snprintf(line, sizeof line, "%s 1000", argv[2]);
    if (!strcmp(argv[1], "system")) return !!system(line);
    if (!strcmp(argv[1], "popen")) return !!pclose(popen(line, "r"));
    if (!strcmp(argv[1], "execl")) execl(argv[2], "it", "1000", (char *)0);
    if (!strcmp(argv[1], "execlp")) execlp(argv[2], "it", "1000", (char *)0);
    if (!strcmp(argv[1], "execle")) execle(argv[2], "it", "1000", (char *)0, environ);
    if (!strcmp(argv[1], "fexecve"))
        fexecve(open(argv[2], O_RDONLY), (char *[]){"it", "1000", 0}, environ);
    return 1;
}
"""

JEMALLOC_INSIDE = ("-s", "-l:libjemalloc_pic.a", "-lm", "-lstdc++", "-pthread")
BUILDS = {
    "plain": (BLOCKS, "-O2"),
    "starts": (STARTS, "-O2"),
    "linked": (BLOCKS, "-O2", "-ljemalloc"),
    "shadowed": (BLOCKS, "-O2", "-Wl,--no-as-needed", "-lc", "-ljemalloc"),
    "static": (BLOCKS, "-O2", "-s", "-static"),
    "embedded": (BLOCKS, "-O2", *JEMALLOC_INSIDE),
    "own": (OWN_MALLOC, "-O2", "-fno-builtin"),
    "asan": (BLOCKS, "-O2", "-fsanitize=address,undefined"),
    "debug": (BLOCKS, "-O0", "-g", "-gz"),
    "crowd": (CROWD, "-O1", "-fno-builtin", "-pthread", "-lstdc++"),
    "peak": ("#include <stdlib.h>\nint main(void) { void *a = malloc(1000), *b = malloc(5000);"
             "free(a); b = realloc(b, 5500); free(b); free(malloc(2000)); }", "-fno-builtin"),
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Gives the path of a program of BUILDS, built on first use."""
    folder = tmp_path_factory.mktemp("programs")

    def build(name):
        path = folder / name
        if not path.exists():
            source, *flags = BUILDS[name]
            result = subprocess.run(["cc", "-xc", "-", "-o", path, *flags], input=source, text=True,
                                    capture_output=True)
            if "cannot find -l" in result.stderr:
                pytest.skip(f"a library is not installed: {result.stderr.splitlines()[0]}")
            assert result.returncode == 0, result.stderr
        return path
    return build


def inspect(benchvet, *program, **options):
    """The program's findings by id, and all facts."""
    audit = benchvet.json("check", "--", *program, status=(0, 1), **options)
    findings = {f["id"]: f for f in audit["findings"] if f["id"].startswith("program.")}
    return findings, audit["facts"]


def metrics(benchmark):
    return {metric["name"]: metric for metric in benchmark["metrics"]}


def count(benchvet, *args):
    run = benchvet.json("run", *QUICK, "--count-allocations", *args)
    return [metrics(benchmark) for benchmark in run["benchmarks"]]


@pytest.mark.parametrize("name, allocator", [
    ("plain", "glibc"), ("linked", "jemalloc"), ("shadowed", "glibc"), ("static", "glibc"),
    ("embedded", "jemalloc"), ("own", "custom"), ("asan", "custom")])
def test_names_the_allocator(benchvet, built, name, allocator):
    _, facts = inspect(benchvet, built(name))
    assert facts["program.allocator"] == allocator
    assert facts["program.sha256"] == hashlib.sha256(built(name).read_bytes()).hexdigest()
    assert facts["program.size"] == built(name).stat().st_size


def test_does_not_find_its_own_search_strings(benchvet):
    _, facts = inspect(benchvet, PROGRAM)
    assert facts["program.allocator"] == ("custom" if facts["program.sanitizers"] else "glibc")


def test_looks_through_wrappers_and_scripts_without_running_them(benchvet, built):
    script = benchvet.write("script", f"#!{built('plain')}\n", 0o755)
    findings, facts = inspect(benchvet, "nice", "env", "LD_PRELOAD=libmimalloc.so.2",
                              "MIMALLOC_PAGE_RESET=0", "MALLOC_CONF=narenas:1", script)
    summary = findings["program.allocator"]["summary"]
    assert facts["program.allocator"] == "mimalloc"
    assert "MIMALLOC_PAGE_RESET=0" in summary and "MALLOC_CONF" not in summary
    inspect(benchvet, "sh", "-c", "touch ran")
    assert not (benchvet.folder / "ran").exists()


def test_never_executes_a_private_loader(benchvet):
    loader = benchvet.write("ld-private.so", "#!/bin/sh\ntouch ran\n", 0o755)
    program = benchvet.compile("app", BLOCKS, f"-Wl,--dynamic-linker={loader}")
    assert inspect(benchvet, program)[1]["program.allocator"] == "glibc"
    assert not (benchvet.folder / "ran").exists()


def test_says_what_it_inspected_behind_a_launcher(benchvet, built):
    (benchvet.folder / "bin").mkdir()
    shutil.copy(built("embedded"), benchvet.folder / "bin/cargo")
    findings, facts = inspect(benchvet, "bin/cargo", "run")
    assert facts["program.allocator"] is None
    assert "inspected bin/cargo" in findings["program.allocator"]["summary"]
    assert "--release" in findings["program.debug_build"]["summary"]


def test_a_cut_off_binary_is_unknown(benchvet, built):
    whole = built("plain").read_bytes()
    for length in (3, 64, 1000):
        program = benchvet.write("cut", whole[:length], 0o755)
        assert inspect(benchvet, program)[0]["program.allocator"]["status"] == "unknown"


def test_warns_of_sanitizer_and_debug_builds(benchvet, built):
    assert set(inspect(benchvet, built("plain"))[0]) == {"program.allocator"}
    sanitizer = inspect(benchvet, built("asan"))[0]["program.sanitizer"]
    assert sanitizer["status"] == "warn" and "address,undefined" in sanitizer["summary"]
    assert inspect(benchvet, built("debug"))[0]["program.debug_build"]["status"] == "warn"


RUST_OWN = """
use std::alloc::{GlobalAlloc, Layout};
use std::sync::atomic::{AtomicUsize, Ordering};
#[repr(align(64))]
struct Bump(std::cell::UnsafeCell<[u8; 1 << 16]>, AtomicUsize);
unsafe impl Sync for Bump {}
unsafe impl GlobalAlloc for Bump {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let offset = self.1.fetch_add((layout.size() + 63) & !63, Ordering::Relaxed);
        self.0.get().cast::<u8>().add(offset)
    }
    unsafe fn dealloc(&self, _: *mut u8, _: Layout) {}
}
#[global_allocator]
static HEAP: Bump = Bump(std::cell::UnsafeCell::new([0; 1 << 16]), AtomicUsize::new(0));
"""
RUST_MAIN = 'fn main() { std::thread::spawn(|| println!("{}", 1)).join().unwrap(); }'


@pytest.mark.parametrize("command, file, source, allocator", [
    ("musl-gcc -O2 -o app", "a.c", BLOCKS, "musl"),
    ("musl-gcc -O2 -static -o app", "a.c", BLOCKS, "musl"),
    ("musl-gcc -O2 -static -s -o app", "a.c", BLOCKS, None),
    ("go build -ldflags=-s -o app", "a.go", "package main\nfunc main() {}", "go"),
    ("rustc -O -C lto=thin -o app", "a.rs", RUST_MAIN, "glibc"),
    ("rustc -O -C link-arg=-s -o app", "a.rs", RUST_OWN + RUST_MAIN, "custom"),
], ids=["musl", "musl-static", "musl-stripped", "go", "rust-thin-lto", "rust-own-stripped"])
def test_other_toolchains(benchvet, command, file, source, allocator):
    words = command.split()
    if not shutil.which(words[0]):
        pytest.skip(f"{words[0]} is not installed")
    subprocess.run([*words, benchvet.write(file, source)], cwd=benchvet.folder, check=True)
    findings, facts = inspect(benchvet, "./app")
    assert facts["program.allocator"] == allocator
    assert set(findings) == {"program.allocator"}


def test_no_secret_reaches_the_history(benchvet):
    benchvet("run", *QUICK, "true", env={"API_TOKEN": "hunter2", "GOGC": "4711"})
    stored = b"".join(path.read_bytes() for path in benchvet.folder.glob("history.db*"))
    assert b"4711" in stored and b"hunter2" not in stored


def test_each_allocator_variant_really_loads_its_library(benchvet):
    benchvet.write("probe",
                   "#!/bin/sh\ngrep -o 'lib[a-z]*malloc' /proc/$$/maps | uniq >>seen\n", 0o755)
    run = benchvet.json("run", *QUICK, "--allocator", "glibc,jemalloc,mimalloc", "./probe")
    assert [b["allocator"] for b in run["benchmarks"]] == ["glibc", "jemalloc", "mimalloc"]
    seen = sorted((benchvet.folder / "seen").read_text().split())
    assert seen == ["libjemalloc"] * 2 + ["libmimalloc"] * 2


@pytest.mark.parametrize("allocator, prefix, name, cause", [
    ("jemalloc", "", "static", "statically linked"),
    ("mimalloc", "", "embedded", "its own allocator"),
    ("glibc", "", "linked", "uses jemalloc"),
    ("jemalloc", "env -i", "plain", "clears LD_PRELOAD"),
    ("jemaloc", "", "plain", "did you mean jemalloc"),
    ("./none.so", "", "plain", "No such file"),
    ("/bin/sh", "", "plain", "exports no malloc"),
    (None, "LD_PRELOAD=libjemaloc.so.2", "plain", "libjemaloc.so.2 cannot be preloaded"),
    (None, "env LD_PRELOAD=libjemalloc.so.2", "own", "has no effect"),
    (None, "LD_PRELOAD=libjemalloc.so.2", "static", "statically linked")])
def test_a_preload_without_effect_is_refused(benchvet, built, allocator, prefix, name, cause):
    flags = ("--allocator", allocator) if allocator else ()
    assert cause in benchvet("run", *QUICK, *flags, f"{prefix} {built(name)}", status=2).stderr


def test_counts_in_threads_and_children_under_any_allocator(benchvet, built):
    counts = count(benchvet, "--allocator", "glibc,jemalloc,mimalloc",
                   f"{built('crowd')} 0", f"{built('crowd')} 2000")
    for name, expected in (("allocations", 5 * 2000 * 5), ("allocated_bytes", 5 * 2000 * 150)):
        values = sorted(each[name]["median"] for each in counts)
        assert [many - few for few, many in zip(values[:3], values[3:])] == [expected] * 3


def test_counts_bytes_as_they_were_asked_for(benchvet, built):
    [found] = count(benchvet, built("peak"))
    names = ("allocations", "allocated_bytes", "peak_live_bytes")
    assert [found[name]["median"] for name in names] == [4, 13500, 6000]


def test_counts_across_exec(benchvet, built):
    benchvet.write("twice", f"#!/bin/sh\n{built('plain')} $1\nexec {built('plain')} $1\n", 0o755)
    few, many = count(benchvet, "./twice 100", "./twice 600")
    assert many["allocations"]["median"] - few["allocations"]["median"] == 1000


def test_a_count_that_would_be_too_low_is_not_measurable(benchvet, built):
    benchvet.write("script",
                   f"#!/bin/sh\n{built('static')}\n{built('own')}\n{built('plain')}\n", 0o755)
    static, script = (each["allocations"] for each in count(benchvet, built("static"), "./script"))
    assert static["n"] == script["n"] == 0
    assert "not measurable" in static["note"] and "statically linked" in static["note"]
    assert "2 of the 4 programs" in script["note"]


@pytest.mark.parametrize("function", ["system", "popen", "execl", "execlp", "execle", "fexecve"])
def test_no_way_of_starting_a_program_hides_an_uncountable_one(benchvet, built, function):
    plain, static = (each["allocations"] for each in count(
        benchvet, *(f"{built('starts')} {function} {built(name)}" for name in ("plain", "static"))))
    assert 1000 <= plain["median"] < 2000
    assert static["n"] == 0 and "could not be counted" in static["note"]


def test_counters_cover_each_sample_and_no_hook(benchvet):
    program = benchvet.compile("touch", """
        #include <stdlib.h>
        #include <sys/mman.h>
        int main(int argc, char **argv)
        {
            for (int left = atoi(argv[1]); left > 0; left--)
                *(char *)mmap(0, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
        }""")
    run = benchvet.json("run", "-w", 1, "-r", 5, "--counters", "page-faults,instructions",
                        "--prepare", f"{program} 3000", f"{program} 1000")
    found = metrics(run["benchmarks"][0])
    assert found["page-faults"]["n"] == 5
    assert 1000 < found["page-faults"]["min"] <= found["page-faults"]["max"] < 1500
    listed, = (event for event in benchvet.json("counters")["events"]
               if event["name"] == "instructions")
    assert found["instructions"]["n"] == (5 if listed["available"] else 0)
    assert listed["available"] or listed["reason"] in found["instructions"]["note"]


def test_every_listed_event_has_a_valid_name(benchvet):
    events = benchvet.json("counters")["events"]
    assert sum(event["default"] for event in events) == 6
    assert all(event["available"] == (event["reason"] is None) for event in events)
    benchvet("run", *QUICK, "--counters", ",".join(event["name"] for event in events), "true")


def test_counters_are_searched_by_word(benchvet):
    assert "dTLB-load-misses" in [e["name"] for e in benchvet.json("counters", "tlb")["events"]]
    assert "no event matches" in benchvet("counters", "zzzz").stdout
