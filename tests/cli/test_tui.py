"""The dashboard: the real program in a tmux of its own, on a made-up machine and history."""
import os
import random
import re
import signal
import subprocess
from pathlib import Path

import pytest

from conftest import PROGRAM, alive, needs, wait_until
from test_history import race, suite

pytestmark = needs("tmux")

CPU = "sys/devices/system/cpu"
GOVERNOR = f"{CPU}/cpufreq/policy0/scaling_governor"
QUICK = ("-w", 0, "-r", 5)
# The shell outlives the dashboard, to tell its status and whether the terminal's modes are back.
SCRIPT = """modes=$(stty -g)
trap : INT QUIT
ulimit -c 0
sh -c 'echo $$ > pid; exec "$@"' - "$@"
echo "exit $? $([ "$(stty -g)" = "$modes" ] && echo restored)."
read -r _
"""


class Dashboard:
    def __init__(self, benchvet):
        self.benchvet = benchvet
        self.sessions = 0
        self.machine(4)

    def set(self, path, value):
        target = self.benchvet.folder / "machine" / path
        target.parent.mkdir(parents=True, exist_ok=True)
        self.benchvet.write("draft", f"{value}\n").rename(target)

    def machine(self, cpus):
        for path, value in {f"{CPU}/online": f"0-{cpus - 1}", f"{CPU}/isolated": "3",
                            f"{CPU}/cpufreq/policy0/affected_cpus": " ".join(map(str, range(cpus))),
                            f"{CPU}/cpufreq/policy0/scaling_driver": "intel_pstate",
                            f"{CPU}/cpufreq/policy0/scaling_cur_freq": 2400000,
                            f"{CPU}/intel_pstate/no_turbo": 1, GOVERNOR: "powersave",
                            f"{CPU}/vulnerabilities/meltdown": "Mitigation: PTI"}.items():
            self.set(path, value)

    def tmux(self, *args, check=True):
        return subprocess.run(["tmux", "-u", "-f", os.devnull, "-S", "tmux.socket",
                               *map(str, args)],
                              env={**self.benchvet.env, "SHELL": "/bin/sh"}, check=check,
                              cwd=self.benchvet.folder, capture_output=True,
                              encoding="utf-8").stdout

    def session(self, *command):
        self.sessions += 1
        self.tmux("new-session", "-d", "-s", self.sessions, "-x", 80, "-y", 24, *command, ";",
                  "set", "-g", "status", "off", ";", "set", "-g", "escape-time", 0)
        self.resize(80, 24)

    def pane(self, command, *args):
        return self.tmux(command, "-t", f"{self.sessions}:", *args)

    def start(self, *options, env=(), sysroot=True):
        self.session("sh", self.benchvet.write("script", SCRIPT), "env", *env, PROGRAM, "tui",
                     *(("--sysroot", "machine") if sysroot else ()), *options)

    def open(self, *options, **more):
        self.start(*options, **more)
        return self.sees("1 Audit", "q quit")

    def resize(self, width, height):
        self.pane("resize-window", "-x", width, "-y", height)

    def press(self, *keys):
        self.pane("send-keys", *keys)

    def sees(self, *patterns, without=None):
        """Waits until the screen matches every pattern, and gives it."""
        screen = ""

        def matches():
            nonlocal screen
            screen = self.pane("capture-pane", "-p")
            return all(re.search(pattern, screen, re.M) for pattern in patterns) and \
                not (without and re.search(without, screen, re.M))

        try:
            wait_until(matches, patterns, seconds=30)
        except AssertionError as error:
            raise AssertionError(f"{error} on:\n{screen}") from None
        return screen

    def modes(self):
        """Whether the alternate screen is on, and whether the cursor shows."""
        return self.pane("display", "-p", "#{alternate_on} #{cursor_flag}").split()

    def pid(self):
        return int((self.benchvet.folder / "pid").read_text())

    def quit(self):
        """Under the sanitizers, the status also tells of leaks."""
        self.press("q")
        self.sees("exit 0 restored")


@pytest.fixture
def tui(benchvet):
    dashboard = Dashboard(benchvet)
    yield dashboard
    dashboard.tmux("kill-server", check=False)


def import_steps(benchvet, runs=40):
    """A run a minute of `parse`, which doubles half-way, and of `lex`, which stays."""
    rng = random.Random(7)
    rows = ["name,value,time,commit"]
    for run in range(runs):
        late = run >= runs // 2
        for name, level in (("parse", 2e6 if late else 1e6), ("lex", 5e5)):
            rows += [f"{name},{level * rng.gauss(1, 0.01):.0f},"
                     f"2026-03-01T{run // 60:02}:{run % 60:02}:00Z,{'bbbb' if late else 'aaaa'}"
                     for _ in range(6)]
    benchvet("import", benchvet.write("steps.csv", "\n".join(rows) + "\n"))


def test_the_audit_explains_a_finding_and_follows_the_machine(tui):
    tui.open()
    tui.sees("governor powersave! +turbo off +isolation 3 +mitigations on",
             "^▸warn +cpu.governor", "fix +`sudo benchvet tune`", "why +A governor")
    tui.press("Enter")
    tui.sees("evidence +scaling_governor", without="▸")
    tui.press("Enter", "j", "k")
    tui.set(GOVERNOR, "performance")
    tui.press("r")
    tui.sees("governor performance ", "^▸pass +cpu.governor")
    tui.quit()


def test_every_screen_works_without_a_history_or_a_daemon(tui):
    tui.open(sysroot=False)
    for shown in (r"jitter +\d", "no runs yet", "mark two runs", "benchvet daemon start", "▸"):
        tui.press("Tab")
        tui.sees(shown, "governor .*turbo .*isolation .*mitigations")
    tui.press("3", "Enter", "Space", "b", "t", "G", "?")
    tui.sees("─ keys ─.*\n History", "open the run")
    tui.press("?", "BTab")
    tui.sees("busiest processes")
    tui.quit()
    assert not tui.benchvet.db.exists()


def test_live_shows_each_cpu_and_folds_many(tui):
    tui.set("sys/devices/cpu_core/cpus", "0-1")
    tui.set("sys/devices/cpu_atom/cpus", "2-3")
    tui.open()
    tui.press("2")
    tui.sees("0 .*2.40 powersave +no +performance", "3 .*powersave +yes +efficiency", "lock free")
    tui.quit()
    for kind in ("core", "atom"):
        (tui.benchvet.folder / f"machine/sys/devices/cpu_{kind}/cpus").unlink()
    tui.machine(512)
    tui.open()
    tui.press("2")
    tui.sees("512 CPUs", "CPU 3 +powersave, isolated", "^ +449 ", "I/O pressure")
    tui.press("f", "End")
    tui.sees(" 511 +n/a")
    tui.quit()


def test_unknown_isolation_is_not_a_no(tui):
    (tui.benchvet.folder / f"machine/{CPU}/isolated").unlink()
    tui.open()
    tui.press("2")
    tui.sees("isolation unknown", "3 .*powersave +n/a")


def test_it_names_the_locks_holder_and_slows_down(tui, benchvet):
    holder = benchvet.start("lock", "--", "cat", stdin=subprocess.PIPE)
    tui.open()
    tui.press("2")
    tui.sees("slow refresh", f"held by .*pid {holder.pid}")
    holder.communicate("")
    tui.press("r")
    tui.sees("lock free", without="slow refresh")
    tui.quit()


def test_the_history_pages_searches_and_marks_changes(tui, benchvet):
    import_steps(benchvet, runs=200)
    tui.open()
    tui.press("3")
    tui.sees(r"▸.*03:19 +imported +parse, \+1 more", "parse: 200 runs, 1 change", "▲ change")
    tui.press("l")
    tui.sees("lex: 200 runs, 0 changes", without="▲")
    tui.press(*["NPage"] * 16)
    tui.sees("run 161 of", "▸.*00:39")
    tui.press("g")
    tui.sees(r"run 1 of \d+\+", "▸.*03:19")
    tui.press("G")
    tui.sees("run 200 of 200", "▸.*00:00")
    tui.press("h", "t")
    tui.sees(r"parse is [\d.]+(%|×) slower", "the commit changed")
    tui.press("BSpace", "/", "aaaax")
    tui.sees("no run matches")
    tui.press("y")
    tui.sees("matching 'aaaaxy'", "no run matches")
    tui.press("BSpace", "BSpace", "Enter")
    tui.sees("matching 'aaaa': run 1 of 100", "▸.*01:39")
    tui.press("Escape")
    tui.sees("▸.*03:19", without="matching")
    tui.press("/", "aaaa", "Enter", "j", "Space")  # typed ahead, they act on the matches
    tui.sees("▸base .*01:38")
    tui.quit()


def test_a_new_run_appears_and_the_cursor_keeps_its_own(tui, benchvet):
    tui.open()
    tui.press("3")
    tui.sees("no runs yet")
    import_steps(benchvet, runs=3)
    tui.sees("run 1 of 3")
    tui.press("j")
    tui.sees("▸.*00:01")
    benchvet("import", benchvet.write("new.csv", "name,value,time\nfresh,1,2026-04-01\n"))
    benchvet("import", "--project", "other", benchvet.write("far.csv", "name,value\nfar,1\n"))
    tui.press("r")
    tui.sees("fresh", "run 3 of 4", "▸.*00:01", without="far")
    tui.press("p")
    tui.sees("all projects", "other +imported +far")
    tui.quit()


def test_a_run_opens_and_becomes_a_baseline(tui, benchvet):
    run = benchvet.json("run", "-w", 3, "-r", 8, "-n", "one", "-n", "two", "true", "true")
    tui.open()
    tui.press("3", "Enter")
    tui.sees(f"run {run['id'][:10]}", r"two +\(8 runs", "no change")
    tui.press("Right")
    tui.sees(r"one +\(8 runs")
    tui.press("Right")
    tui.resize(100, 300)
    tui.sees("└w", "w warmup", "max_rss", "samples in order",
             "measured on", "facts of two", "cpu.online_count")
    tui.resize(80, 24)
    tui.press("b", "last", "Enter")
    tui.sees("'last'")
    tui.press("b", "q1", "Enter", "BSpace")
    tui.sees(r"\[q1\]")
    tui.quit()
    assert benchvet.json("show", "q1")["id"] == run["id"]


def test_a_failed_gate_shows_its_benchmark_and_opens_there(tui, benchvet):
    race(benchvet, 1500, "--gate", status=1)
    race(benchvet, 500)
    tui.open()
    tui.press("3")
    tui.sees(r"▸.*better +BenchmarkDecode-2 +-\d", r"gate: fail +BenchmarkDecode-2 +\+\d")
    tui.press("v")
    tui.sees("only 'worse': run 1 of 1", "▸.*gate: fail")
    tui.press("Enter")
    tui.sees("gate: fail; BenchmarkDecode-2", r"^ BenchmarkDecode-2 .*\(10 runs")
    tui.press("BSpace", "v", "v")
    tui.sees("no run has that verdict")
    tui.press("BSpace")
    tui.sees("run 1 of 2")
    tui.quit()


def test_a_suite_unfolds_and_is_reported_whole(tui, benchvet):
    suite(benchvet)
    tui.open()
    tui.press("3")
    tui.sees(r"▸\+ 3 runs .*gate: fail +suite: ", "run 1 of 1")
    tui.press("o", "C-u", "all.md", "Enter")
    tui.sees("wrote all.md")
    assert "9 compared: 1 worse" in (benchvet.folder / "all.md").read_text()
    tui.press("Enter")
    tui.sees("^ - 3 runs.*\n.*gate: pass.*\n▸.*gate: fail.*\n.*gate: pass")
    tui.press("a")
    tui.sees("benchvet wrap ", "benchvet suite ")
    tui.press("BSpace", "BSpace")
    tui.sees(r"▸\+ 3 runs", without="gate: pass")
    tui.quit()


def test_two_suites_are_compared_whole(tui, benchvet):
    for cost in (1000, 2000):
        benchvet.write("benchmarks.ini", "".join(
            f"[run part{i}]\ncommand = echo {cost}\nmetric = cost=(\\d+)\nruns = 5\n"
            for i in range(2)))
        benchvet("suite")
    tui.open()
    tui.press("3", "j", "m", "k", "m")
    tui.sees(r"^▸cand +\+ 2 runs", r"^ base +\+ 2 runs")
    tui.press("4")
    tui.sees(r"'s suite → \w+'s suite", "part0", "part1")
    tui.quit()


def test_a_run_gets_a_note_a_report_and_the_line_that_repeats_it(tui, benchvet):
    name = "it's a name with spaces"
    run = benchvet.json("run", *QUICK, "-n", name, "-n", name + " too", "--tag", "k=a b",
                        "--tag", "list=" + ",".join(["0123456789" * 4] * 2),
                        "true" + " it\\'s wide" * 8, "true")
    tui.open()
    tui.press("3", "Enter", "n", "noisy fan", "Enter")
    tui.sees("^ note +noisy fan")
    tui.press("n", "s", "Enter", "o", "Enter")
    report = benchvet.folder / f"benchvet-{run['id'][:10]}.html"
    tui.sees(f"wrote {report.name}")
    assert "noisy fans" in report.read_text()
    report.write_text("mine")
    tui.press("o", "Enter")
    tui.sees("exists; name another")
    assert report.read_text() == "mine"
    tui.press("w")
    tui.sees("no profile", "benchvet run --profile")
    tui.press("BSpace", "a")
    screen = tui.sees("to repeat run", "benchvet verify")
    line = re.search(r"benchvet run (.*[\\(]\n)+.*", screen)[0]
    pasted = subprocess.check_output(["sh", "-c", "printf '%s\\n' " + line], text=True)
    assert pasted.splitlines()[2:] == run["arguments"]
    tui.press("BSpace", "n", "C-u", "Enter")
    tui.sees("the note is removed", without="noisy")
    tui.quit()
    assert benchvet.json("show", "last")["note"] is None


def test_live_follows_a_race_to_its_end(tui, benchvet):
    stop = benchvet.folder / "stop"
    job = benchvet.start("run", "-w", 0, "-r", 90000, "-n", "old", "-n", "new",
                         *[f"sh -c 'sleep 0.01; test ! -e {stop}'"] * 2)
    try:
        tui.open()
        tui.press("2")
        tui.sees("running: old, new", r"\d+ of 90000 rounds, about .* left",
                 r"^ new .*[-+][\d.]+% to [-+][\d.]+%", "I/O pressure")
        tui.press("3", "n", "early", "Enter")
        tui.sees("still being measured")
        tui.press("2")
    finally:
        stop.touch()
        job.communicate()
    tui.sees("ended: old, new", "failed", "lock free")
    tui.quit()


def test_a_failed_benchmark_shows_how_and_gets_no_verdict(tui, benchvet):
    for _ in range(2):
        benchvet("run", *QUICK, "false", status=4)
    tui.open()
    tui.press("3", "m", "j", "m", "Enter")
    tui.sees("exited with status 1")
    tui.press("t")
    tui.sees("failed", "no lasting change")
    tui.press("4")
    tui.sees("no verdict")
    tui.quit()


def test_two_marked_runs_are_compared(tui, benchvet):
    import_steps(benchvet, runs=2)
    tui.open()
    tui.press("3", "j", "Space", "k", "Space")
    tui.sees("^ base .*00:00", "^▸cand .*00:01")
    tui.press("4")
    tui.sees("parse +│ +─*●─* +worse", "no change")
    tui.press("s")
    tui.sees("parse +─*●─* +│ +better")
    tui.press("3", "Space", "4")
    tui.sees("mark two runs")
    tui.quit()


def test_two_benchmarks_of_one_run_are_compared(tui, benchvet):
    import_steps(benchvet, runs=1)
    tui.open()
    tui.press("3", "Enter", "c", "l", "c")
    tui.sees("two benchmarks are marked")
    tui.press("4")
    tui.sees(r":parse → \w+:lex", "better")
    tui.press("3")
    tui.sees("^▸both")
    tui.quit()


def test_a_comparison_lists_the_facts_that_differ(tui, benchvet):
    for arenas in "23":
        benchvet("run", *QUICK, "true", env={"MALLOC_ARENA_MAX": arenas})
    tui.open()
    tui.press("3", "j", "m", "k", "m", "4", "G")
    tui.sees("the workload differs", "MALLOC_ARENA_MAX +2 → 3")
    tui.quit()


def test_the_daemons_events_come_newest_first(tui, benchvet):
    daemon = benchvet.start("daemon", "run", "--sysroot", "machine", "--interval", "10ms")
    wait_until(lambda: benchvet.json("events")["events"], "the daemon")
    tui.set(GOVERNOR, "performance")
    tui.open()
    tui.press("5")
    tui.sees("the daemon is running", "powersave → performance.*\n.*the daemon started")
    benchvet("daemon", "stop")
    daemon.communicate()
    tui.press("r")
    tui.sees("no daemon is running", "the daemon stopped")
    tui.quit()


def test_an_unusable_history_spoils_only_its_screens(tui, benchvet):
    benchvet.db.write_text("something else entirely\n" * 100)
    tui.open()
    for key in "35":
        tui.press("1")
        tui.sees("cpu.governor")
        tui.press(key)
        tui.sees("is not a benchvet history")
    tui.quit()
    assert benchvet.db.read_text() == "something else entirely\n" * 100


def test_names_stay_text(tui, benchvet):
    benchvet("run", *QUICK, "-n", b"\x1b[2J\xff\xe6\xbc\xa2%n", "true")
    tui.open()
    tui.press("3")
    tui.sees(r"▸.*\\x1b\[2J\\xff漢%n")
    tui.press("/", "漢", "Enter", "Enter")
    tui.sees(r"^ \\x1b\[2J\\xff漢%n +\(5 runs")
    tui.quit()


def test_it_follows_any_resize_on_every_screen(tui, benchvet):
    import_steps(benchvet)
    tui.open(env=("COLUMNS=80", "LINES=24"))
    tui.press("3", "m", "j", "m")
    rng = random.Random(3)
    sizes = [(1, 1), (200, 2), (2, 60), (20, 5), (250, 70)]
    sizes += [(rng.randint(1, 160), rng.randint(1, 50)) for _ in range(10)]
    for width, height in sizes:
        tui.resize(width, height)
        tui.press("1", "Enter", "2", "f", "3", "Enter", "G", "w", "BSpace", "a", "BSpace", "t",
                  "4", "5", "?", "3")
    tui.resize(131, 31)
    tui.sees(r"^─ project(?=.{122}$).*─$", r"\A(.*\n){30}.*q quit")
    tui.quit()


@pytest.mark.parametrize("options, env", [((), ("LANG=C", "NO_COLOR=1")),
                                          (("--ascii", "--color", "never"), ())])
def test_ascii_and_monochrome(tui, benchvet, options, env):
    import_steps(benchvet)
    tui.open(*options, env=env)
    for keys, shown in ((["1"], "^>warn"), (["2"], "I/O pressure"), (["3"], r"\^ change"),
                        (["m", "G", "m", "Enter"], "samples in order"), (["4"], "no change")):
        tui.press(*keys)
        assert tui.sees(shown).isascii()
        assert not re.search(r"\x1b\[(\d+;)*[34][0-8][;m]", tui.pane("capture-pane", "-pe"))
    tui.quit()


def test_colour_is_the_default(tui):
    tui.open()
    assert re.search(r"\x1b\[(\d+;)*33m", tui.pane("capture-pane", "-pe"))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGABRT])
def test_a_signal_gives_the_terminal_back(tui, number):
    tui.open()
    assert tui.modes() == ["1", "0"]
    os.kill(tui.pid(), number)
    tui.sees(f"exit {128 + number} restored")
    assert tui.modes() == ["0", "1"]


@needs("bash")
def test_suspending_gives_the_terminal_back_until_fg(tui):
    tui.session("bash", "--norc", "-i")
    tui.press(f"{PROGRAM} tui --sysroot machine", "Enter")
    tui.sees("q quit")
    tui.press("C-z")
    tui.sees("Stopped")
    assert tui.modes() == ["0", "1"]
    tui.resize(90, 30)
    tui.press("fg", "Enter")
    tui.sees(r"\A(.*\n){29}.*q quit")
    tui.press("3")
    tui.sees("no runs yet")
    assert tui.modes() == ["1", "0"]


def test_it_ends_with_its_terminal_even_if_hangups_are_ignored(tui):
    tui.open(env=("sh", "-c", "trap '' HUP; exec \"$@\"", "-"))
    pid = tui.pid()
    assert Path(f"/proc/{pid}/exe").resolve() == PROGRAM.resolve()
    tui.tmux("kill-server")
    wait_until(lambda: not alive(pid), "the dashboard to end")


@pytest.mark.parametrize("options, env, cause", [
    ((), ("TERM=dumb",), "cannot draw on a terminal of the type 'dumb'"),
    # ncurses does not free what it allocated before it failed.
    ((), ("TERM=unheard-of", "LSAN_OPTIONS=detect_leaks=0"), "of the type 'unheard-of'"),
    (("--cpus", "9"), (), "benchvet: .*9"),
])
def test_what_it_cannot_show_is_refused(tui, options, env, cause):
    tui.start(*options, env=env)
    tui.sees(cause, "exit 2 restored")


def test_without_a_terminal_it_says_so(benchvet):
    result = benchvet("tui", status=2)
    assert "needs a terminal" in result.stderr and not result.stdout
