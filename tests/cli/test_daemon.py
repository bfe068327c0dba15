"""The daemon, watching a small made-up machine whose settings the tests switch."""
import json
import os
import re
import resource
import shutil
import signal
import socket
import sqlite3
import stat
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from conftest import PROGRAM, ROOT, wait_until

CPU = "sys/devices/system/cpu"
GOVERNOR = f"{CPU}/cpufreq/policy0/scaling_governor"
BOOST = f"{CPU}/cpufreq/boost"
SPECTRE = f"{CPU}/vulnerabilities/spectre_v2"
BOOT_ID = "proc/sys/kernel/random/boot_id"
MACHINE = {
    f"{CPU}/online": "0-1",
    f"{CPU}/present": "0-1",
    f"{CPU}/cpufreq/policy0/related_cpus": "0 1",
    f"{CPU}/cpufreq/policy0/affected_cpus": "0 1",
    f"{CPU}/cpufreq/policy0/scaling_driver": "acpi-cpufreq",
    f"{CPU}/cpufreq/policy0/scaling_cur_freq": "2400000",
    GOVERNOR: "performance",
    BOOST: "0",
    SPECTRE: "Mitigation: Retpolines",
    BOOT_ID: "first",
    "sys/class/power_supply/AC/type": "Mains",
    "sys/class/power_supply/AC/online": "1",
    "sys/class/power_supply/BAT0/type": "Battery",
    "sys/class/power_supply/BAT0/status": "Full",
}
FLIP = ("cpu.freq.governors", "performance", "powersave")
FLIP_BACK = ("cpu.freq.governors", "powersave", "performance")


class Daemon:
    def __init__(self, benchvet):
        self.benchvet = benchvet
        self.process = None
        for path, value in MACHINE.items():
            self.set(path, value)

    def set(self, path, value):
        """Changes a file unannounced, as the kernel does: only a later look finds it."""
        draft = self.benchvet.write("draft", value + "\n")
        target = self.benchvet.folder / "machine" / path
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.rename(target)

    def run(self, *options, interval="10ms"):
        self.process = self.benchvet.start("daemon", "run", "--sysroot", "machine",
                                           "--interval", interval, *options)
        return wait_until(lambda: (status := self.status())["running"] and status, "the daemon")

    def stop(self):
        self.benchvet("daemon", "stop")
        log = self.process.communicate()[1]
        assert self.process.returncode == 0, log
        return log

    def status(self):
        return self.benchvet.json("daemon", "status", status=(0, 3))

    def events(self, *options):
        return self.benchvet.json("events", *options)["events"]

    def changes(self, *options):
        return [(e["fact"], e["before"], e["after"]) for e in self.events(*options) if e["fact"]]

    def stored_events(self):
        """Counted without asking the daemon, which would make it look and write."""
        with sqlite3.connect(f"file:{self.benchvet.db}?mode=ro", uri=True) as db:
            count = db.execute("SELECT count(*) FROM events").fetchone()[0]
        db.close()
        return count


@pytest.fixture
def daemon(benchvet):
    yield Daemon(benchvet)
    benchvet("daemon", "stop")


@contextmanager
def benchmark(benchvet, *words):
    """A benchvet that holds the lock while the block runs."""
    os.mkfifo(benchvet.folder / "hold")
    process = benchvet.start(*words, "--", "sh", "-c", "touch began; read x <hold")
    wait_until((benchvet.folder / "began").exists, "the lock")
    try:
        yield
    finally:
        (benchvet.folder / "hold").write_text("\n")
        process.communicate()
    assert process.returncode == 0


def connect(path):
    """By way of its folder, as a test's paths are longer than a socket address."""
    folder = os.open(Path(path).parent, os.O_PATH)
    client = socket.socket(socket.AF_UNIX)
    client.settimeout(60)
    try:
        client.connect(f"/proc/self/fd/{folder}/{Path(path).name}")
    finally:
        os.close(folder)
    return client


def test_starts_answers_and_stops(benchvet, daemon):
    assert "no daemon" in benchvet("daemon", "status", status=3).stdout
    assert "daemon start" in benchvet("events").stdout
    started = benchvet.json("daemon", "start")
    assert started["running"] and "cpu.governor" in {f["id"] for f in started["findings"]}
    assert f"pid {started['pid']}" in benchvet("daemon", "status").stdout
    assert stat.S_IMODE(Path(started["socket"]).parent.stat().st_mode) == 0o700
    assert benchvet.json("daemon", "stop")["running"] is False
    assert not Path(started["socket"]).exists()
    assert [e["kind"] for e in daemon.events()] == ["start", "stop"]


def test_a_backup_that_takes_the_historys_place_gets_the_later_events(benchvet, daemon):
    kept = benchvet.json("import", "--db", "backup.db", benchvet.write("in.txt", "5\n"))["id"]
    daemon.run()
    (benchvet.folder / "backup.db").replace(benchvet.db)
    daemon.set(GOVERNOR, "powersave")
    assert daemon.changes() == [FLIP]
    daemon.stop()
    assert benchvet.json("show", "last")["id"] == kept


def test_one_daemon_a_history_whatever_its_name_or_the_session(benchvet, daemon):
    pid = daemon.run()["pid"]
    (benchvet.folder / "alias.db").symlink_to(benchvet.db)
    (benchvet.folder / "elsewhere").mkdir()
    env = {"XDG_RUNTIME_DIR": str(benchvet.folder / "elsewhere")}
    assert "already" in benchvet("daemon", "run", "--db", "alias.db", env=env, status=2).stderr
    assert benchvet.json("daemon", "start", env=env)["pid"] == pid
    benchvet("daemon", "status", "--db", "other.db", status=3)


def test_recovers_from_a_kill_and_its_stale_socket(daemon):
    first = daemon.run()
    daemon.process.kill()
    daemon.process.wait()
    assert Path(first["socket"]).exists() and not daemon.status()["running"]
    assert daemon.run()["pid"] != first["pid"]


def test_makes_its_files_again_when_they_are_removed(benchvet, daemon):
    first = daemon.run()
    shutil.rmtree(Path(first["socket"]).parent)
    assert daemon.status()["pid"] == first["pid"]
    Path(f"{benchvet.db}.daemon").unlink()
    wait_until(lambda: daemon.status().get("pid") == first["pid"], "the claim")


def test_ends_when_the_historys_folder_is_removed(benchvet):
    process = benchvet.start("daemon", "run", "--interval", "10ms", "--db", "gone/h.db")
    wait_until(lambda: benchvet("daemon", "status", "--db", "gone/h.db", status=(0, 3))
               .returncode == 0, "the daemon")
    (benchvet.folder / "gone").rename(benchvet.folder / "moved")
    assert "gone/h.db.daemon" in process.communicate(timeout=60)[1]
    assert process.returncode == 2


def test_records_changes_and_filters_them(benchvet, daemon):
    daemon.run()
    daemon.set(GOVERNOR, "powersave")
    wait_until(lambda: daemon.stored_events() == 2, "the governor")
    daemon.set("sys/class/power_supply/BAT0/status", "Discharging")
    daemon.set("sys/class/power_supply/AC/online", "0")
    assert [change[0] for change in daemon.changes()] == [FLIP[0], "power.source"]
    assert daemon.changes("--fact", "cpu.freq") == [FLIP]
    assert len(daemon.events("--since", "1h", "-n", 2)) == 2
    assert daemon.events("--until", "1h") == daemon.events("--host", "no such host") == []
    assert "performance → powersave" in benchvet("events").stdout
    assert ("cpu.governor", "fail") in {(f["id"], f["status"]) for f in daemon.status()["findings"]}
    assert "performance → powersave" in daemon.stop()


def test_a_write_wakes_it_long_before_its_next_look(benchvet, daemon):
    daemon.run(interval="1h")
    with open(benchvet.folder / "machine" / BOOST, "r+") as knob:
        knob.write("1")
    wait_until(lambda: daemon.stored_events() == 2, "the write")
    assert daemon.changes() == [("cpu.turbo", "off", "on")]


def test_the_whole_audit_finds_what_the_quick_look_does_not(daemon):
    daemon.run()
    daemon.set(SPECTRE, "Vulnerable")
    assert wait_until(daemon.changes, "the audit")[0][0] == "mitigation.spectre_v2"


def test_a_reboot_with_other_mitigations_is_found_at_the_next_start(daemon):
    daemon.run()
    daemon.stop()
    daemon.set(BOOT_ID, "second")
    daemon.set(SPECTRE, "Vulnerable")
    daemon.run()
    assert [e["kind"] for e in daemon.events()] == ["start", "stop", "boot", "start", "change"]
    assert daemon.changes() == [("mitigation.spectre_v2", MACHINE[SPECTRE], "Vulnerable")]


def test_writes_nothing_during_a_run_yet_catches_an_undone_change(benchvet, daemon):
    def written():
        return [(path.name, path.stat().st_mtime_ns) for path in benchvet.folder.iterdir()
                if path.name.startswith(("history", "out.prom"))]

    daemon.run("--prometheus", "out.prom")
    with benchmark(benchvet, "lock"):
        wait_until(lambda: daemon.status()["holding_back"], "the daemon to hold back")
        before = written()
        for count, governor in enumerate(("powersave", "performance"), 1):
            daemon.set(GOVERNOR, governor)
            wait_until(lambda: daemon.status()["pending_events"] == count, governor)
        wait_until(lambda: daemon.status()["pending_samples"], "a sample")
        assert written() == before
        assert "2 newer events" in benchvet("events").stderr
        assert daemon.stored_events() == 1
    wait_until(lambda: daemon.stored_events() == 3, "the events to be stored")
    assert daemon.changes() == [FLIP, FLIP_BACK]


def test_show_tells_what_changed_during_a_run(benchvet, daemon):
    daemon.run(interval="1h")
    with benchmark(benchvet, "run", "-w", 0, "-r", 1):
        for governor in ("powersave", "performance"):
            daemon.set(GOVERNOR, governor)
            benchvet("events")  # makes it look
    shown = benchvet("show").stdout
    assert "performance → powersave" in shown and "powersave → performance" in shown


def test_shared_work_does_not_hold_it_back(benchvet, daemon):
    daemon.run()
    with benchmark(benchvet, "lock", "--shared"):
        daemon.set(GOVERNOR, "powersave")
        assert daemon.changes() == [FLIP]


def test_keeps_off_the_cpus_of_benchmarks(benchvet, daemon):
    cpus = os.sched_getaffinity(0)
    if len(cpus) < 2:
        pytest.skip("needs two CPUs")
    pid = benchvet.json("daemon", "start", "--interval", "10ms", "--cpus", max(cpus))["pid"]
    assert max(cpus) not in os.sched_getaffinity(pid)
    benchvet("daemon", "stop")
    pid = daemon.run()["pid"]
    with benchmark(benchvet, "run", "-w", 0, "-r", 1, "--cpus", min(cpus)):
        wait_until(lambda: min(cpus) not in os.sched_getaffinity(pid), "the daemon to move")
    wait_until(lambda: os.sched_getaffinity(pid) == cpus, "the daemon to return")


def test_samples_are_kept_for_a_limited_time(benchvet, daemon):
    def samples():
        return benchvet.json("events", "--samples")["samples"]

    daemon.run()
    first = wait_until(samples, "a sample")[0]
    assert first["frequency_khz"] == 2400000 and first["temperature_c"] is None
    assert "2.40 GHz" in benchvet("events", "--samples").stdout
    daemon.stop()
    daemon.run("--keep", "1ms", interval="1h")
    assert samples() == [] and daemon.events()


def test_waits_out_a_busy_history(benchvet, daemon):
    daemon.run()
    writer = sqlite3.connect(benchvet.db, isolation_level=None)
    writer.execute("BEGIN IMMEDIATE")
    daemon.set(GOVERNOR, "powersave")
    wait_until(lambda: (s := daemon.status())["problems"] and s["pending_events"], "the problem")
    writer.close()
    wait_until(lambda: not daemon.status()["problems"], "the retry")
    assert daemon.changes() == [FLIP]


def test_waits_out_a_history_that_cannot_grow(daemon):
    pid = daemon.run()["pid"]
    limits = resource.prlimit(pid, resource.RLIMIT_FSIZE)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (1, limits[1]))
    daemon.set(GOVERNOR, "powersave")
    wait_until(lambda: (s := daemon.status())["problems"] and s["pending_events"], "the problem")
    resource.prlimit(pid, resource.RLIMIT_FSIZE, limits)
    wait_until(lambda: not daemon.status()["problems"], "the retry")
    assert daemon.changes() == [FLIP]


def test_stopping_with_events_that_cannot_be_stored_says_so(benchvet, daemon):
    resource.prlimit(daemon.run()["pid"], resource.RLIMIT_FSIZE, (1, 1))
    daemon.set(GOVERNOR, "powersave")
    assert "may be lost" in benchvet("daemon", "stop").stderr
    assert daemon.process.wait() == 2
    daemon.run()
    assert daemon.changes() == [FLIP]


def test_silent_slow_and_garbled_clients_do_not_stall_it(daemon):
    path = daemon.run()["socket"]
    with ExitStack() as stack:
        silent = [stack.enter_context(connect(path)) for _ in range(40)]
        slow, garbled = (stack.enter_context(connect(path)) for _ in range(2))
        slow.sendall(b"sta")
        garbled.sendall(b"\xff\0nonsense")
        with connect(path) as hasty:
            hasty.sendall(b"status\n")
        assert daemon.status()["running"]
        assert silent[0].recv(1) == garbled.recv(1) == b""
        slow.sendall(b"tus\n")
        assert json.load(slow.makefile())["running"]


def test_stop_ends_a_suspended_daemon(daemon):
    daemon.run()
    daemon.process.send_signal(signal.SIGSTOP)
    assert "stopped" in daemon.stop()


def test_refuses_a_socket_folder_that_others_may_enter(benchvet, daemon):
    (benchvet.folder / "runtime/benchvet").mkdir()
    (benchvet.folder / "runtime/benchvet").chmod(0o755)
    assert "not a private folder" in benchvet("daemon", "start", status=2).stderr


@pytest.mark.parametrize("words, cause", [
    (["begin"], "start, stop, status or run"),
    (["start", "--interval", "0"], "--interval"),
    (["start", "--sysroot", "nowhere"], "nowhere"),
    (["start", "--prometheus", "nowhere/x.prom"], "nowhere"),
    (["start", "--ignore", "cpu.governer"], "cpu.governer"),
    (["start", "--cpus", "8000"], "8000"),
    (["start", "--db", "notes.txt"], "notes.txt"),
])
def test_a_bad_start_is_reported_to_the_starter(benchvet, daemon, words, cause):
    notes = benchvet.write("notes.txt", "not a history\n" * 100)
    assert cause in benchvet("daemon", *words, status=2).stderr
    assert notes.read_text() == "not a history\n" * 100
    assert not list(benchvet.folder.glob("*.daemon"))


def test_the_prometheus_file_follows_the_audit(benchvet, daemon):
    path = benchvet.folder / "out.prom"
    daemon.set("proc/sys/kernel/osrelease", 'a "quoted" \\ kernel')
    status = daemon.run("--prometheus", path, "--ignore", "cpu.turbo")
    assert 'rule="cpu.governor",status="pass"} 1' in path.read_text()
    assert status["fingerprint"]["settings"] in path.read_text()
    assert "cpu.turbo" not in path.read_text()
    daemon.set(GOVERNOR, "powersave")
    wait_until(lambda: 'rule="cpu.governor",status="fail"} 1' in path.read_text(), "the file")
    if not shutil.which("promtool"):
        pytest.skip("promtool is not installed")
    subprocess.run(["promtool", "check", "metrics"], input=path.read_bytes(), check=True)


def test_the_systemd_unit_names_a_command_that_works(benchvet, daemon):
    unit = (ROOT / "packaging/benchvet.service").read_text()
    program, *words = re.search(r"^ExecStart=(.*)", unit, re.MULTILINE)[1].split()
    assert program == PROGRAM.name
    process = benchvet.start(*words)
    wait_until(lambda: daemon.status().get("pid") == process.pid, "the daemon")
    process.terminate()
    assert process.wait() == 0
