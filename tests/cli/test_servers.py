"""wrap --server: every server here is the test's own, on the loopback interface."""
import os
import signal
import socket
import sys

import pytest

from conftest import Project, alive, needs, wait_until

# Answers each connection with the number of those before it. Words: port, then NAME=VALUE.
SERVER = """
import os, signal, socket, sys, time
options = dict(word.split("=") for word in sys.argv[2:])
held = b"x" * (int(options.get("mib", 0)) << 20)
def note(name, text):
    with open(os.path.join(os.path.dirname(sys.argv[0]), name), "a") as file:
        print(text, file=file)
note("cpus", sorted(os.sched_getaffinity(0)))
note("pids", os.getpid())
if "stubborn" in options:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
if "careless" in options:
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
for _ in range(int(options.get("workers", 0))):
    if os.fork() == 0:
        os.setsid()
        own = b"y" * (20 << 20)
        note("pids", os.getpid())
        os.kill(os.getpid(), signal.SIGSTOP)
        signal.pause()
    os.kill(os.waitpid(-1, os.WUNTRACED)[0], signal.SIGCONT)
host = options.get("host", "127.0.0.1")
server = socket.create_server((host, int(sys.argv[1])),
                              family=socket.AF_INET6 if ":" in host else socket.AF_INET)
for served in range(1000):
    client = server.accept()[0]
    if served == int(options.get("dies", -1)):
        print("out of luck", flush=True)
        os._exit(3)
    end = time.process_time() + float(options.get("spin", 0))
    while time.process_time() < end:
        pass
    client.send(b"%d" % served)
    client.close()
"""
LOAD = """
import os, socket, sys
served = socket.create_connection((sys.argv[2], int(sys.argv[1]))).recv(9).decode()
with open(os.path.join(os.path.dirname(sys.argv[0]), "served"), "a") as file:
    print(served, file=file)
print(f'''Running 1s test @ http://127.0.0.1/
  1 threads and 1 connections
  Thread Stats   Avg      Stdev     Max   +/- Stdev
    Latency   250.00us  100.00us   1.50ms   90.00%
  Latency Distribution
     50%  200.00us
     99%    4.00ms
  3000 requests in 1.00s, 2.00MB read
Requests/sec:  3000.00
Transfer/sec:      2.00MB''')
"""


class Lab:
    def __init__(self, benchvet):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.benchvet = benchvet
        self.server = f"{sys.executable} -S {benchvet.write('server.py', SERVER)} {self.port}"
        self.client = f"{sys.executable} -S {benchvet.write('load.py', LOAD)} {self.port}"
        self.load = f"{self.client} 127.0.0.1"

    def options(self, *servers):
        words = [word for text in servers for word in ("--server", f"{self.server} {text}")]
        return ["--port", self.port, *words]

    def survivors(self):
        return [pid for pid in self.benchvet.read("pids").split() if alive(pid)]


@pytest.fixture
def lab(benchvet):
    return Lab(benchvet)


def median(benchmark, name):
    return next(one["median"] for one in benchmark["metrics"] if one["name"] == name)


def test_each_server_is_a_variant_with_its_own_memory(benchvet, lab):
    run = benchvet.json("wrap", "-r", 2, *lab.options("mib=20", "mib=90"), "-n", "small", "-n",
                        "large", "--", *lab.load.split())
    small, large = (median(one, "server_max_rss") / 2**20 for one in run["benchmarks"])
    assert 20 < small < 50 and 90 < large < 120
    assert [one["parameters"] for one in run["variants"]] == [{"server": "small"},
                                                              {"server": "large"}]
    assert [ranking["across"] for ranking in run["rankings"]] == ["server"]
    assert len(benchvet.read("pids").split()) == 4 and not lab.survivors()

    benchvet("report", "-o", "page.html")
    benchvet("report", "-o", "page.md")
    for text in benchvet("show").stdout, benchvet.read("page.html"), benchvet.read("page.md"):
        table = text[text.lower().index("servers"):]
        for words in "p50", "p99", "errors", "peak memory", "CPU time", "allocator", "4.000":
            assert words in table


def test_a_server_whose_workers_times_are_lost_has_no_cpu_time(benchvet, lab):
    run = benchvet.json("wrap", "-r", 2, *lab.options("careless=1", "mib=1"), lab.load)
    assert [median(one, "server_cpu") is None for one in run["benchmarks"]] == [True, False]
    assert "ignores SIGCHLD" in benchvet("show").stdout


def test_warmups_reach_each_started_server_and_are_not_in_its_cpu_time(benchvet, lab):
    run = benchvet.json("wrap", "-r", 2, "-w", 2, *lab.options("spin=0.1"), lab.load)
    assert benchvet.read("served").split() == ["0", "1", "2"] * 2
    assert 0.1e9 <= median(run["benchmarks"][0], "server_cpu") < 0.2e9


def test_workers_count_once_each_and_all_end(benchvet, lab):
    run = benchvet.json("wrap", *lab.options("mib=80 workers=2 stubborn=1"), lab.load)
    assert 120 < median(run["benchmarks"][0], "server_max_rss") / 2**20 < 160
    assert len(benchvet.read("pids").split()) == 3 and not lab.survivors()


def test_once_a_command_with_parameters(benchvet, lab):
    run = benchvet.json("wrap", "-L", "n", "1,2", *lab.options("mib={n}", "mib=3{n}"), lab.load,
                        f"{lab.load} again")
    assert [one["facts"]["program.server"].split()[-1] for one in run["variants"]] == [
        "mib=1", "mib=31", "mib=2", "mib=32"]
    assert len(benchvet.read("pids").split()) == 4


def test_verify_starts_the_server_again_and_judges_the_load(benchvet, lab):
    run = benchvet.json("wrap", "-r", 6, *lab.options(""), lab.load)
    assert benchvet.json("verify", run["id"])["reproduction"]["answer"] == "reproduced"
    assert len(benchvet.read("pids").split()) == 12 and not lab.survivors()
    benchvet.write("load.py", LOAD.replace("3000", "2000"))
    assert "not reproduced" in benchvet("verify", run["id"], status=1).stdout


@needs("git")
def test_a_server_from_each_revision(benchvet, lab):
    project = Project(benchvet)
    for mib in 10, 70:
        project.commit({"source": f"#!/bin/sh\nexec {lab.server} mib={mib}\n"})
    run = benchvet.json("wrap", "--revisions", "HEAD~,HEAD", "--build", "cp source app", "--port",
                        lab.port, "--server", "{tree}/app", lab.load, cwd=project.folder)
    before, after = (median(one, "server_max_rss") / 2**20 for one in run["benchmarks"])
    assert 55 < after - before < 65


def test_the_allocator_and_the_program_are_the_servers(benchvet, lab):
    load = benchvet.script("load", f'echo "[$LD_PRELOAD]" > preload; {lab.load}')
    result = benchvet("wrap", "--allocator", "jemalloc", *lab.options(""), load, status=(0, 125))
    if result.returncode and "jemalloc" in result.stderr:
        pytest.skip("jemalloc is not installed")
    facts = benchvet.json("show")["variants"][0]["facts"]
    assert facts["program.allocator"] == "jemalloc" and "python" in facts["program.path"]
    assert benchvet.read("preload") == "[]\n"


def test_server_cpus_keep_the_two_apart(benchvet, lab):
    cpus = sorted(os.sched_getaffinity(0))
    if len(cpus) < 2:
        pytest.skip("there is only one CPU")
    load = f"{sys.executable} -c 'import os; print(sorted(os.sched_getaffinity(0)))'"
    result = benchvet("wrap", "--server-cpus", cpus[0], *lab.options(""), load)
    assert (benchvet.read("cpus"), result.stdout) == (f"{cpus[:1]}\n", f"{cpus[1:]}\n")


def test_ipv6(benchvet, lab):
    try:
        socket.create_server(("::1", lab.port), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("there is no IPv6 loopback")
    benchvet("wrap", *lab.options("host=::1"), f"{lab.client} ::1")
    assert benchvet.read("served") == "0\n"


@pytest.mark.parametrize("warmups, when", [(0, "under the load"), (1, "during the warmup")])
def test_a_server_that_dies_fails_only_its_variant(benchvet, lab, warmups, when):
    run = benchvet.json("wrap", "-r", 2, "-w", warmups, *lab.options("dies=0", ""), lab.load,
                        status=125)
    assert f"its server exited with status 3 {when}\nout of luck" in [
        one["failure"] for one in run["benchmarks"]]
    assert [one["name"].endswith("dies=0]") or one["name"].endswith("dies=0")
            for one in run["benchmarks"]] == [bool(one["failed"]) for one in run["benchmarks"]]


@pytest.mark.parametrize("server, words", [
    ("echo starting; sleep 60", "within 300 ms; --timeout sets that limit"),
    ("echo starting; exit 4", "exited with status 4 before it listened"),
    ("echo starting; sleep 60 &", "it must stay in the foreground"),
])
def test_a_server_that_never_listens(benchvet, lab, server, words):
    timeout = ("--timeout", "300ms") if "timeout" in words else ()
    result = benchvet("wrap", *timeout, "--port", lab.port, "--server", server, "touch loaded",
                      status=125)
    assert words in " ".join(result.stderr.split())
    assert not (benchvet.folder / "loaded").exists()


def test_another_programs_listener_is_never_measured(benchvet, lab):
    with socket.create_server(("127.0.0.1", lab.port)):
        result = benchvet("wrap", *lab.options(""), "touch loaded", status=125)
    assert "is in use" in result.stderr and not benchvet.read("pids")

    process = benchvet.start("wrap", "--port", lab.port, "--server", "echo $$ > pids; sleep 60",
                             "touch loaded")
    wait_until(lambda: benchvet.read("pids"), "the server")
    with socket.create_server(("127.0.0.1", lab.port)):
        assert "a process that it did not start" in process.communicate()[1]
    assert process.returncode == 125 and not (benchvet.folder / "loaded").exists()


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_the_tree_ends_with_benchvet(benchvet, lab, ending):
    process = benchvet.start("wrap", *lab.options("workers=1"), "echo > loading; sleep 60")
    wait_until(lambda: benchvet.read("loading"), "the load")
    assert len(lab.survivors()) == 2
    process.send_signal(ending)
    wait_until(lambda: not lab.survivors(), "the server to end")


@pytest.mark.parametrize("options, words", [
    ("--server a", "needs --port"),
    ("--server a --port 65536", "needs --port"),
    ("--port 1", "needs --server"),
    ("--server-cpus 0", "needs --server"),
    ("--server a --port 1 --order together", "one port at once"),
    ("--server a --port 1 --count-allocations", "would measure the load generator"),
    ("--server a --server b --server c --port 1 false", "once a command"),
    ("--server a --server b --port 1 -L server 1,2", "rename the parameter"),
    ("--server A=1 --port 1", "names no program"),
])
def test_refusals(benchvet, options, words):
    assert words in benchvet("wrap", *options.split(), "true", status=125).stderr
