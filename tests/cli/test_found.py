"""`suite` without a benchmarks.ini: what it finds in each kind of project, and what it leaves."""
import configparser
import os
import signal
import subprocess
from pathlib import Path

import pytest

from conftest import needs, wait_until

BRIEF = ("-r", 2, "--layouts", 1)
RACE = ("--revisions", "HEAD~1,HEAD", *BRIEF)
SYSTEM_PYTHON = "/usr/bin/python3"
needs_pytest_benchmark = pytest.mark.skipif(
    subprocess.call(["sh", "-c", f"{SYSTEM_PYTHON} -c 'import pytest_benchmark' 2>&-"]) != 0,
    reason="pytest-benchmark is not installed")


def found(project, files, **options):
    """The sections that --init writes, and what it says."""
    project.write(files)
    said = project("suite", "--init", **options).stderr
    file = configparser.ConfigParser(interpolation=None)
    file.read(Path(options.get("cwd", project.folder)) / "benchmarks.ini")
    return {name.removeprefix("wrap "): file[name] for name in file.sections()}, said


def compared(document):
    return [one["benchmark"] for one in document["comparisons"] if one["primary"]]


def go_test(body="", name="X"):
    return ('package p\nimport "testing"\n'
            f"func Benchmark{name}(b *testing.B) {{ {body}\nfor i := 0; i < b.N; i++ {{}} }}\n")


@pytest.fixture(scope="module")
def go_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("go")


@pytest.fixture
def module(project, go_cache):
    project.benchvet.env["GOCACHE"] = str(go_cache)
    project.write({"go.mod": "module m\n"})
    return project


def test_with_nothing_it_says_what_it_looked_for_and_asks_no_tool(benchvet):
    benchvet.write("go.mod", "module m\n")
    benchvet.write("vendor/x/a_test.go", go_test())
    benchvet.write("deps/x/CMakeLists.txt", "nonsense")
    benchvet.write("deps/x/a.cc", "BENCHMARK(a);")
    benchvet.write("train.py", "raise SystemExit\nrun(\n    benchmark,\n)\ndef f(benchmark): 0\n")
    for words in (), ("--init",):
        said = benchvet("suite", *words, status=2).stderr
        assert "has none of these" in said and "[run parse]" in said and "seems" not in said
    assert not benchvet.read("benchmarks.ini")


def test_a_tool_that_fails_is_quoted(project, benchvet):
    benchvet.script("bin/go", "echo 'go.mod: unknown directive' >&2; exit 1")
    project.write({"go.mod": "", "a_test.go": go_test()})
    said = project("suite", status=2, env={"PATH": f"{benchvet.folder}/bin:/usr/bin:/bin"}).stderr
    assert "benchmarks of Go" in said and "unknown directive" in said


@needs("go")
@pytest.mark.parametrize("top", [{"go.mod": "module m\n"}, {"go.work": "go 1.18\nuse ./in\n"},
                                 {"go.mod": "module m\n", "go.work": "go 1.18\nuse .\nuse ./in\n"}])
def test_go_modules_further_down_are_found_once(project, top):
    sections, _ = found(project, {**top, "in/go.mod": "module n\n", "in/x/a_test.go": go_test()})
    assert list(sections) == ["in/x"] and sections["in/x"]["directory"] == "in/x"


@needs("go")
def test_a_broken_project_further_down_is_named_and_stops_nothing(module):
    sections, said = found(module, {"a/a_test.go": go_test(), "example/go.mod": "nonsense\n",
                                    "example/a_test.go": go_test()})
    assert list(sections) == ["a"] and "example seems to have benchmarks of Go" in said
    assert "build tag" not in said


@needs("go")
def test_benchmarks_behind_a_build_tag_are_named(module):
    _, said = found(module, {"a/a_test.go": go_test(), "deps/x/go.mod": "module x\n",
                             "deps/x/a_test.go": go_test(),
                             "b/a_test.go": "//go:build slow\n\n" + go_test()})
    assert "left out b/a_test.go: " in said
    (module.folder / "benchmarks.ini").unlink()
    sections, said = found(module, {}, env={"GOFLAGS": "-tags=slow"})
    assert list(sections) == ["a", "b"] and "left out" not in said


@needs("go")
def test_only_a_package_that_skips_on_both_sides_is_left_out(module):
    module.commit({"in/go.mod": "module n\n", "in/a/a_test.go": go_test(),
                   "db/a_test.go": go_test("b.Skip()"), "late/a_test.go": go_test(),
                   "gone/a_test.go": go_test()})
    module.commit({"late/a_test.go": go_test("b.Skip()")})
    ended = module("suite", *RACE, "--gate", "db", "in/a")
    assert "db: left out" in ended.stderr and "the code is identical" in ended.stdout
    module.git("rm", "-rq", "gone")
    module.git("commit", "-q", "--amend", "--no-edit")
    assert "gone is removed" in module("suite", *RACE, "--gate", status=2).stdout
    assert "late: left out" not in module("suite", *RACE, "--gate", "late", status=2).stderr


@needs("go")
def test_no_gate_waits_for_a_package_that_skips(module):
    module.commit({"a/a_test.go": go_test(), "db/a_test.go": go_test("b.Skip()")})
    module.commit({})
    for shard in 1, 2:
        module("suite", *RACE, "--gate", "--shard", f"{shard}/2", "--db", f"../{shard}.db")
    module("merge", "../2.db")
    module("compare", "--gate", "suite", status=3)
    module("merge", "../1.db")
    assert module.json("compare", "--gate", "suite")["only_candidate"] == []
    assert "gate: pass" in module("report").stdout


@needs("go")
def test_a_package_that_skips_only_since_the_baseline_is_not_left_out(module):
    module.commit({"a/a_test.go": go_test(), "db/a_test.go": go_test()})
    module("suite", "-r", 1, "db")
    module("baseline", "main", "suite")
    module.write({"db/a_test.go": go_test("b.Skip()")})
    said = module("suite", "-r", 1, "--gate", "--baseline", "main", status=2).stderr
    assert "db: left out" not in said


@needs("go")
def test_the_first_file_is_held_against_what_the_base_has_without_one(module):
    module.commit({"a/a_test.go": go_test(), "b/a_test.go": go_test()})
    module("suite", "--init")
    kept = (module.folder / "benchmarks.ini").read_text().partition("[wrap b]")[0]
    module.commit({"benchmarks.ini": kept})
    assert "b is removed" in module("suite", *RACE, "--gate", status=3).stdout
    said = module("suite", *RACE, "--gate", "--limit", "b=ignore", status=(0, 1, 3)).stdout
    assert "b is removed" not in said and "removed, which a limit allows" in said


def test_the_first_file_may_replace_a_search_that_fails_and_that_is_named(project, benchvet):
    benchvet.script("bin/go", "exit 1")
    project.commit({"go.mod": "", "a_test.go": go_test()})
    project.commit({"benchmarks.ini": "[run a]\ncommand = echo 1\nmetric = cost=(1)\n"})
    ended = project("suite", *RACE, env={"PATH": f"{benchvet.folder}/bin:/usr/bin:/bin"})
    assert "the base's benchmarks cannot be listed" in ended.stdout


@needs("go")
def test_the_options_of_a_go_test_command_stay(module):
    module.write({"a_test.go": go_test(), "b_test.go": go_test("b.Fatal()", "Broken"),
                  "benchmarks.ini": "[wrap a]\ndrive = go\ncommand = go test -bench=X\n"})
    [run] = module.json("suite", "-r", 1)["runs"]
    assert [one["name"].split("-")[0] for one in run["benchmarks"]] == ["m:BenchmarkX"]


def crate(name, more=""):
    return (f'[package]\nname = "{name}"\nversion = "0.1.0"\n[features]\nx = []\n'
            f'[[bench]]\nname = "b"\nharness = false\n{more}')


@needs("cargo")
def test_cargo_gives_the_criterion_targets_of_members_and_of_crates_beside_them(project):
    main = "criterion_main!(all);\n"
    sections, _ = found(project, {
        "Cargo.toml": '[workspace]\nmembers = ["one", "two"]\nexclude = ["apart"]\n',
        "one/Cargo.toml": crate("one", 'required-features = ["x"]\n'), "one/benches/b.rs": main,
        "one/benches/libtest.rs": "#[bench] fn a() {}\n", "one/examples/e.rs": main,
        "two/Cargo.toml": crate("two"), "two/benches/b/main.rs": main,
        "apart/Cargo.toml": crate("apart"), "apart/benches/b.rs": main,
    }, env={"RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))})
    assert list(sections) == ["one/b", "two/b", "apart/b"]
    assert "--features=one/x" in sections["one/b"]["build"]
    assert sections["apart/b"]["build"].startswith("cd ./apart && cargo bench")
    assert sections["apart/b"]["command"].endswith("build-benchvet/apart/benches/b")


@needs("cargo")
def test_a_crate_is_built_with_its_features_although_a_dependency_has_its_name(project):
    env = {"RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))}
    main = "fn main() {} // criterion_main!\n"
    project.write({"old/Cargo.toml": '[package]\nname = "one"\nversion = "0.0.1"\n',
                   "old/src/lib.rs": "", "src/lib.rs": "",
                   "Cargo.toml": crate("one", 'required-features = ["x"]\n[dev-dependencies]\n'
                                              'old = { path = "old", package = "one" }\n'),
                   "benches/b.rs": main, "benches/c.rs": main})
    project("suite", status=(2, 4), env=env)
    assert (project.folder / "build-benchvet/benches/b").exists()


@needs("cmake")
def test_cmake_projects_that_the_top_one_leaves_out_are_found_or_named(project):
    source, least = "#include <benchmark/benchmark.h>\n", "cmake_minimum_required(VERSION 3.16)\n"
    target = "add_executable(b b.c)\ntarget_link_libraries(b benchmark)\n"
    sections, said = found(project, {
        "CMakeLists.txt": least + "project(p NONE)\n",
        "tests/CMakeLists.txt": least + "nonsense()\n", "tests/b.c": source,
        "tests/speed/CMakeLists.txt": least + "project (s C)\n" + target, "tests/speed/b.c": source,
        "lib/CMakeLists.txt": least + "project(benchmark C)\n" + target, "lib/b.c": source,
        "lib/src/benchmark.cc": "size_t RunSpecifiedBenchmarks() {}\n"})
    assert list(sections) == ["tests/speed/b"]
    assert "left out tests/b.c: " in said and "seems" not in said


@needs("cmake")
def test_cmake_switches_benchmarks_on_in_a_subfolder_with_spaces(project):
    source = "#include <benchmark/benchmark.h>\n"
    sections, _ = found(project, {
        "c c/CMakeLists.txt": 'cmake_minimum_required(VERSION 3.16)\nproject(p C)\n'
                              'option(P_BENCHMARKS_ENABLED "" OFF)\nif(P_BENCHMARKS_ENABLED)\n'
                              'add_subdirectory("a lib")\nadd_subdirectory(bench)\nendif()\n',
        "c c/a lib/CMakeLists.txt": "project(benchmark C)\nadd_library(benchmark l.c)\n"
                                    "add_executable(own l.c)\n"
                                    "target_link_libraries(own benchmark)\n",
        "c c/bench/CMakeLists.txt": "add_executable(b b.c)\ntarget_link_libraries(b benchmark)\n",
        "c c/a lib/l.c": source, "c c/bench/b.c": source}, cwd=project.folder / "c c")
    assert list(sections) == ["b"] and "-DP_BENCHMARKS_ENABLED=ON" in sections["b"]["build"]


@pytest.fixture
def python(project):
    """A project with an environment of its own, in which `demo` is installed as a copy."""
    venv = project.folder / ".venv"
    subprocess.run([SYSTEM_PYTHON, "-m", "venv", "--without-pip", "--system-site-packages", venv],
                   check=True)
    project.write({".gitignore": ".venv\n", "lib/demo/__init__.py": "SIZE = 1\n",
                   next(venv.glob("lib/*/site-packages")) / "demo.py": "SIZE = None\n"})
    return project


@needs_pytest_benchmark
def test_pytest_benchmarks_are_found_however_they_take_the_fixture(python):
    sections, said = found(python, {
        "tests/base.py": "class Base:\n    def test_a(self, benchmark): pass\n",
        "speed/long.py": "def test_a(\n    tmp_path, benchmark\n):\n    pass\n",
        "tests/conftest.py": "import pytest\n@pytest.fixture\ndef timed(benchmark): pass\n",
        "tests/test_timed.py": "def test_a(timed): pass\n",
        "tests/test_plain.py": "def test_a(): pass\n",
        "script.py": "raise SystemExit\ndef f(benchmark): pass\n"})
    assert list(sections) == ["speed/long.py", "tests/test_timed.py"]
    assert "left out tests/base.py: " in said and not (python.folder / ".pytest_cache").exists()


@needs_pytest_benchmark
def test_each_revision_builds_its_own_extension_and_a_failure_has_its_cause(python):
    python.commit({
        "setup.py": "import shutil  # in place of ext_modules\nshutil.copy('fast.c', 'fast.py')\n",
        "fast.c": "SIZE = 1\n", "helper.py": "import pytest\n@pytest.fixture\n"
                                             "def timed(benchmark): pass\n",
        "test_a.py": "import fast\ndef test_a(benchmark): benchmark(divmod, 1, fast.SIZE)\n"})
    python.commit({"fast.c": "SIZE = 0\n"})
    ended = python("suite", *RACE, status=4)
    assert "helper.py: left out" in ended.stderr and ended.stderr.count("` failed") == 1
    assert "test_a.py::test_a: ZeroDivisionError" in ended.stdout


# In place of pip and a backend: it copies the package, and "compiles" its extension.
PIP = """import shutil, sys
site = sys.argv[sys.argv.index("--target") + 1]
shutil.copytree("pack", site + "/pack")
shutil.copy("fast.c", site + "/pack/fast.py")
"""


@needs_pytest_benchmark
@pytest.mark.parametrize("top, test", [("", "test_a.py"), ("", "pack/test_a.py"),
                                       ("in it/", "test_a.py")])
def test_a_backend_s_extension_is_measured_and_not_its_fallback(python, top, test):
    python.commit({top + name: text for name, text in {
        "pyproject.toml": "[build-system]\nrequires = [\n  'wheel[x]>=1',\n  \"meson-python\"]\n"
                          "[tool.pytest.ini_options]\npythonpath = ['.']\n",
        "pip.py": PIP, "fast.c": "SIZE = 1\n",
        "pack/__init__.py": "try: from .fast import SIZE\nexcept ImportError: SIZE = 1\n",
        test: "import pack\ndef test_a(benchmark): benchmark(divmod, 1, pack.SIZE)\n"}.items()})
    python.commit({top + "fast.c": "SIZE = 0\n"})
    ended = python("suite", *RACE, status=4)
    assert "test_a: ZeroDivisionError" in ended.stdout and ended.stderr.count("` failed") == 1


@needs_pytest_benchmark
def test_a_project_that_only_uses_a_compiler_s_package_is_not_built(python):
    sections, _ = found(python, {
        "pyproject.toml": "[build-system]\nrequires = ['flit']\n[x]\ndependencies = ['cffi']\n",
        "test_a.py": "def test_a(benchmark): pass\n"})
    assert "build" not in sections["test_a.py"]


@needs_pytest_benchmark
def test_a_suite_in_which_all_skip_is_an_error(python):
    python.write({"test_a.py": "import pytest\n@pytest.mark.skip\ndef test_a(benchmark): pass\n"})
    said = python("suite", status=2).stderr
    assert "test_a.py: left out" in said and "nothing was measured" in said


@needs_pytest_benchmark
def test_pytest_runs_the_revision_s_package_whatever_the_project_s_options(python):
    python.commit({
        "pytest.ini": "[pytest]\naddopts = --benchmark-skip --benchmark-disable --strict-markers\n"
                      "  -m 'not benchmark' -p no:benchmark\nfilterwarnings = error\n",
        "tests/test_a.py": "import demo, pytest\n@pytest.mark.parametrize('x', ['a ::[b] #2'])\n"
                           "@pytest.mark.benchmark\n"
                           "def test_a(benchmark, x): benchmark(sum, range(demo.SIZE))\n"})
    python.commit({"lib/demo/__init__.py": "SIZE = 2\n"})
    assert compared(python.json("suite", *RACE)) == ["tests/test_a.py::test_a[a ::[b] #2]"]
    assert python.git("status", "--short", "--ignored") == "!! .venv/"


@needs_pytest_benchmark
def test_options_with_which_pytest_cannot_start_are_dropped(python):
    python.commit({"pytest.ini": "[pytest]\naddopts = --of-an-absent-plugin\n",
                   "test_a.py": "def test_a(benchmark): benchmark(int)\n"})
    assert python.json("suite", "-r", 1)["runs"][0]["benchmarks"][-1]["name"].endswith("test_a")


@pytest.mark.parametrize("send, number", [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)])
def test_an_interrupted_search_leaves_nothing_behind(project, benchvet, send, number):
    benchvet.script("bin/go", f"echo > {benchvet.folder}/asked; exec sleep 600")
    project.write({"go.mod": "", "a_test.go": go_test()})
    scratch = benchvet.folder / "scratch"
    scratch.mkdir()
    process = benchvet.start("suite", cwd=project.folder, start_new_session=True, env={
        "PATH": f"{benchvet.folder}/bin:/usr/bin:/bin", "TMPDIR": str(scratch)})
    wait_until(lambda: benchvet.read("asked"), "the tool")
    send(process.pid, number)
    assert process.wait(60) == 128 + number and not list(scratch.iterdir())


@needs("go")
def test_a_tracked_file_is_found_although_a_pattern_ignores_it(project):
    project.commit({"go.mod": "module demo\n", "a_test.go": 'package demo\nimport "testing"\n'
                    "func BenchmarkA(b *testing.B) {}\n"})
    project.write({".gitignore": "*"})
    project("suite", "--init")
    assert "[wrap demo]" in (project.folder / "benchmarks.ini").read_text()
