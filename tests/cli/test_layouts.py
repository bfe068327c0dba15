"""Layouts, on programs that print a cost which follows from an address, so speed plays no part."""
import os
import shutil
import signal
from pathlib import Path

import pytest

from conftest import needs, wait_until
from documents import finding

COST = ("--metric", "cost:us=cost ([0-9.]+)", "-w", 1)
RACE = (*COST, "--revisions", "HEAD~1,HEAD", "--threshold", 2)
SIXTEEN = ("--layouts", 16, "-r", 20)

# The offset of `hot` in its cache line costs up to 30%. The mean over the four offsets is `work`.
HOT = r"""
__asm__(".text\n.p2align 4\n.skip %d\n.globl hot\n.hidden hot\nhot: .skip 16");
extern const char hot[];
double cost(void)
{
    static const double factors[] = {0.8, 1.3, 1.0, 1 / 1.04};
    return %d * factors[(unsigned long)hot / 16 %% 4];
}
"""
MAIN = """#include <stdio.h>
double cost(void);
int main(void) { return printf("cost %.4f\\n", cost()) < 0; }
"""
BUILD = ("--build", "cc -O2 main.c hot.c -o app")


def edit(project, dead_bytes=0, work=100, **files):
    return project.commit({"main.c": MAIN, "hot.c": HOT % (16 + dead_bytes, work), **files})


def verdict(run):
    row = run["comparisons"][0]
    return row["verdict"], round(row["ratio"], 3), row["evidence"]


def kept_layouts(benchvet):
    return {path: path.stat().st_ino for path in benchvet.folder.glob(".cache/**/layouts/app/*")}


@pytest.mark.parametrize("build", [
    "cc -O2 main.c hot.c -o app",
    "cc -O2 -static main.c hot.c -o app -s",
    "cc -O2 -ffunction-sections -Wl,--gc-sections,-Map=app.map main.c hot.c -o app",
    "cc -O2 -flto -c main.c && cc -O2 -c hot.c && cc -O2 -flto main.o hot.o -o app",
    "cc -O2 -c hot.c && ar rc libhot.a hot.o && cc main.c -L. -lhot -o app",
    "cc -O2 -fPIC -shared hot.c -Wl,-soname,libhot.so -o libhot.so && "
    "cc main.c -L. -lhot -Wl,-rpath,$PWD -o app",
    "mkdir 'a b=c' && TMPDIR=\"$PWD/a b=c\" cc -O2 main.c hot.c -o app",
    "cc -O2 -g main.c hot.c -o draft && strip -o app draft && rm draft",
    "cc -O2 -c main.c hot.c && echo main.o hot.o >list && touch -d @1 *.o && "
    "cc @list -o app && rm *.o",
    "cc -O2 -falign-functions=64 -c main.c && cc -O2 main.o hot.c -o app",
    pytest.param("clang -O2 main.c hot.c -o app", marks=needs("clang")),
    *(pytest.param(f"cc -O2 -fuse-ld={name} -Wl,--gc-sections main.c hot.c -o app",
                   marks=needs(f"ld.{name}")) for name in ("gold", "lld", "mold"))])
def test_code_that_only_moved_is_the_same(project, build):
    edit(project)
    edit(project, dead_bytes=16)
    run = project.json("run", *RACE, *SIXTEEN, "--gate", "--build", build, "./app")
    assert verdict(run) == ("same", 1, "layouts"), finding(run, "run.one_layout")
    assert [variant["layouts"] for variant in run["variants"]] == [16, 16]
    assert abs(run["comparisons"][0]["as_built"]["ratio"] - 1) > 0.03
    assert "that is placement, which a gate does not count" in project("show").stdout


@pytest.mark.parametrize("dead_bytes", [0, 16, 32, 48])
def test_a_lucky_place_hides_no_loss(project, dead_bytes):
    edit(project)
    edit(project, dead_bytes, work=103)
    run = project.json("run", *RACE, *SIXTEEN, "--gate", *BUILD, "./app", status=1)
    assert verdict(run) == ("worse", 1.03, "layouts")
    assert verdict(project.json("compare", "last")) == verdict(project.json("show")) == verdict(run)


@pytest.mark.parametrize("by", ["mean", "min", "p75"])
def test_other_statistics_leave_out_the_builds_as_they_are(project, by):
    edit(project)
    edit(project, dead_bytes=16)
    run = project.json("run", *RACE, *SIXTEEN, "--by", by, *BUILD, "./app")
    assert verdict(run)[1:] == (1, "layouts") and verdict(run)[0] not in ("better", "worse")


def test_one_layout_judges_the_two_files_and_says_so(project):
    edit(project)
    edit(project, dead_bytes=64, work=105)
    run = project.json("run", *RACE, "--layouts", 1, "-r", 10, *BUILD, "./app")
    assert verdict(run) == ("worse", 1.05, "rounds") and run["comparisons"][0]["as_built"] is None
    assert "it is about these two files" in run["comparisons"][0]["reason"]
    assert [variant["layouts"] for variant in run["variants"]] == [1, 1]


def test_more_rounds_on_one_set_do_not_narrow_the_interval(project):
    edit(project)
    edit(project, dead_bytes=16)
    few, many = (project.json("run", *RACE, "--layouts", 4, "-r", rounds, *BUILD,
                              "./app")["comparisons"][0] for rounds in (5, 50))
    assert few["ci"] == pytest.approx(many["ci"]) and many["verdict"] == "inconclusive"


def test_layouts_are_linked_once_and_only_as_needed(project, benchvet):
    edit(project)
    edit(project, dead_bytes=16)
    build = ("--build", f"echo >>~/builds; {BUILD[1]}; cc main.c hot.c -o unused")
    project("run", *RACE, "--layouts", 64, "-r", 10, *build, "./app")
    first = kept_layouts(benchvet)
    assert {path.name for path in first} == {"link", *map(str, range(1, 9))}
    project("run", *RACE, *SIXTEEN, *build, "./app")
    assert first.items() < kept_layouts(benchvet).items() and benchvet.read("builds") == "\n\n"
    assert not list(benchvet.folder.glob(".cache/**/layouts/unused"))


def test_a_kill_leaves_no_layout_in_place_of_the_build(project, benchvet):
    edit(project)
    edit(project, dead_bytes=16)
    # With a date in whole seconds, and a size that the pads leave as it is.
    build = ("--build", f"echo >>~/builds; {BUILD[1]} -Wl,-z,max-page-size=65536; touch -d @1 app")
    as_built = verdict(project.json("run", *RACE, "--layouts", 1, "-r", 5, *build, "./app"))
    stall = 'test "$HYPERFINE_ITERATION" != 2 || { touch ~/stalled; sleep 60; }'
    process = benchvet.start("run", *RACE, *SIXTEEN, *build, "--conclude", stall, "./app",
                             cwd=project.folder)
    wait_until((benchvet.folder / "stalled").exists, "the third round")
    process.send_signal(signal.SIGKILL)
    process.wait()
    run = project.json("run", *RACE, "--layouts", 1, "-r", 5, *build, "./app")
    assert verdict(run) == as_built and benchvet.read("builds") == "\n\n"


@pytest.mark.parametrize("build, command, cause", [
    ("cp script app", "./app", "it runs no program that --build has linked"),
    ("cp ~/ready-$(cat which) app", "./app", "the build was not seen to link it"),
    ("cp ~/ready-$(cat which) app && cc main.c hot.c -o tool", "./tool >/dev/null && ./app",
     "app cannot be moved"),
    (BUILD[1], "cksum app >/dev/null && sh script", "it runs no program that --build has linked"),
    (f"{BUILD[1]} && objcopy --add-section .payload=which app", "grep -qa .payload app && ./app",
     "its section .payload is not from its linker"),
    (f"{BUILD[1]} && cp app spare && touch -r which spare", "rm app && ln spare app && ./app",
     "replaces app")])
def test_it_says_why_nothing_was_moved(project, benchvet, build, command, cause):
    for which, work in (("old", 100), ("new", 150)):
        benchvet.compile(f"ready-{which}", MAIN + HOT % (16, work))
        edit(project, work=work, which=which, script=f"#!/bin/sh\necho cost {work}.000\n")
    run = project.json("run", *RACE, *SIXTEEN, "--build", build, command)
    assert verdict(run) == ("worse", 1.5, "rounds")
    assert [variant["layouts"] for variant in run["variants"]] == [1, 1]
    assert cause in finding(run, "run.one_layout")["summary"]


@pytest.mark.parametrize("options, cause", [(("-r", 5, "--setup", "true"), "do not take turns"),
                                            (("-r", 4), "at least five rounds")])
def test_it_says_when_the_schedule_has_no_room_for_layouts(project, options, cause):
    edit(project)
    edit(project, dead_bytes=16)
    run = project.json("run", *RACE, *options, *BUILD, "./app")
    assert cause in finding(run, "run.one_layout")["summary"]


def test_only_commands_whose_code_moved_claim_layouts(project, benchvet):
    benchvet.compile("ready", MAIN + HOT % (16, 100))
    edit(project)
    edit(project, dead_bytes=16)
    run = project.json("run", *RACE, *SIXTEEN, "--build", f"{BUILD[1]} && cp ~/ready .", "./app",
                       "./ready")
    assert [variant["layouts"] for variant in run["variants"]] == [16, 16, 1, 1]
    assert "ready cannot be moved" in finding(run, "run.one_layout")["summary"]


def test_a_size_is_that_of_the_build(project):
    edit(project, flags="-s")
    edit(project, dead_bytes=16, flags="")
    run = project.json("run", "--metric", "size:B=([0-9]+) app", "--revisions", "HEAD~1,HEAD",
                       *SIXTEEN, "--gate", "--build", f"{BUILD[1]} $(cat flags)",
                       "./app && wc -c app", status=1)
    assert [variant["layouts"] for variant in run["variants"]] == [1, 1]


def test_a_suite_a_harness_and_a_rerun_use_layouts(project):
    suite = (f"[suite]\nlayouts = 16\nthreshold = 2%\nbuild = {BUILD[1]}\n[wrap job]\nruns = 20\n"
             "command = ./app | sed 's|cost \\(.*\\)|BenchmarkJob 1 \\1 ns/op|'\n")
    edit(project, **{"benchmarks.ini": suite})
    edit(project, dead_bytes=32)
    said = project.json("suite", "--revisions", "HEAD~1,HEAD", "--gate")
    assert verdict(said) == ("same", 1, "layouts")
    assert "placement" in project("report", "suite").stdout
    project("verify", said["runs"][0]["id"])
    assert verdict(project.json("show")) == ("same", 1, "layouts")


def test_rounds_together_go_through_the_layouts(project):
    edit(project)
    edit(project, dead_bytes=16)
    project("run", "--order", "together", "--revisions", "HEAD~1,HEAD", "--layouts", 8, "-r", 15,
            *BUILD, "./app && cksum <app >>~/seen-$(git rev-parse HEAD)")
    assert [len(set(path.read_text().splitlines()))
            for path in project.benchvet.folder.glob("seen-*")] == [1 + 8] * 2


def test_bisection_names_the_work_and_not_the_placement(project):
    commits = [edit(project, 16 * (3 * i % 4), 106 if i >= 5 else 100) for i in range(8)]
    found = project.json("bisect", *COST, "--layouts", 16, *BUILD, commits[0], commits[-1], "./app")
    assert [(one["commit"], round(one["ratio"], 2)) for one in found["culprits"]] == \
        [(commits[5], 1.06)]


def addresses(project, build, command, **options):
    """The distinct outputs of the candidate, over the build as it is and eight layouts."""
    run = project.json("run", "--metric", "at=at ([0-9]+)", "-w", 1, "-r", 10, "--layouts", 8,
                       "--revisions", "HEAD~1,HEAD", "--build", build, command, **options)
    assert finding(run, "run.one_layout") is None
    return set(run["benchmarks"][1]["metrics"][0]["samples"])


@needs("cargo")
def test_cargo_builds_are_moved(project):
    for note in ("old", "new"):
        project.commit({
            "Cargo.toml": '[package]\nname = "app"\nversion = "0.1.0"\n'
                          '[profile.release]\nstrip = true\n',
            "src/main.rs": f'// {note}\n'
                           'fn main() { println!("at {}", main as usize % 4096); }'})
    home = {"RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))}
    seen = addresses(project, "cargo build --release --offline",
                     "cargo run -q --release --offline", env=home)
    assert len(seen) > 6 and {at // 16 % 4 for at in seen} == {0, 1, 2, 3}


@needs("go")
def test_go_builds_are_moved_or_say_why_not(project):
    for note in ("old", "new"):
        project.commit({"go.mod": "module app\n", "main.go": f"""package main // {note}
import "reflect"
func main() {{ print("at ", reflect.ValueOf(main).Pointer(), "\\n") }}"""})
    if "-randlayout" in os.popen(f"{shutil.which('go')} tool link -help 2>&1").read():
        assert len(addresses(project, "go build -o app", "./app 2>&1")) > 6
    else:
        run = project.json("run", "--revisions", "HEAD~1,HEAD", "-r", 5, "--build",
                           "go build -o app", "./app")
        assert "-randlayout" in finding(run, "run.one_layout")["summary"]
