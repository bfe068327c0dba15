"""check, explain and snapshot."""
import fcntl
import os
import pty
import struct
import subprocess
import termios

import pytest

from conftest import PROGRAM

CPU = "sys/devices/system/cpu"
ANY = (0, 1)


def machine(benchvet, driver="intel_pstate", governor="powersave", more=()):
    """A laptop as it comes: its clock moves, and it has made the usual choices."""
    files = {f"{CPU}/online": "0-1", f"{CPU}/isolated": "", f"{CPU}/intel_pstate/no_turbo": "0",
             f"{CPU}/vulnerabilities/meltdown": "Mitigation: PTI",
             f"{CPU}/cpu0/topology/thread_siblings_list": "0-1",
             f"{CPU}/cpu0/cpuidle/state0/latency": "200", f"{CPU}/smt/control": "on",
             f"{CPU}/cpufreq/policy0/affected_cpus": "0 1",
             f"{CPU}/cpufreq/policy0/scaling_driver": driver,
             f"{CPU}/cpufreq/policy0/scaling_governor": governor,
             "sys/firmware/acpi/platform_profile": "balanced",
             "sys/kernel/mm/transparent_hugepage/enabled": "[always] never",
             "proc/sys/kernel/perf_event_paranoid": "3", **dict(more)}
    for path, content in files.items():
        benchvet.write(f"laptop/{path}", content + "\n")
    return "--sysroot", "laptop"


def statuses(audit):
    return {finding["id"]: finding["status"] for finding in audit["findings"]}


def test_the_worst_comes_first_with_its_fix_and_a_verdict_ends_it(benchvet):
    lines = benchvet("check", *machine(benchvet, "acpi-cpufreq"), status=1).stdout.splitlines()
    assert lines[3].startswith("fail") and "[cpu.governor]" in lines[3]
    assert "sudo benchvet tune" in lines[4]
    assert any("sudo benchvet tune --with idle,smt,thp" in line for line in lines)
    assert sum("not shown in /proc" in line for line in lines) == 1
    assert lines[-1].startswith("do not benchmark here")


def test_it_fits_a_small_terminal(benchvet):
    arguments = machine(benchvet)
    assert len(benchvet("check", *arguments, env={"COLUMNS": "80"}).stdout.splitlines()) > 23
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    benchvet("check", "--color", "never", *arguments, stdout=theirs)
    os.write(theirs, b"END")
    shown = b""
    while not shown.endswith(b"END"):
        shown += os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)
    assert shown.count(b"\n") < 24 and b"sudo benchvet tune" in shown and b"cpu.smt" in shown
    assert b"not shown in /proc: " in shown and b"memory.swap" not in shown


@pytest.mark.parametrize("options, status", [
    ([], 0),
    (["--fail-on", "warn"], 1),
    (["--fail-on", "warn", "--ignore", "cpu.turbo,cpu.governor"], 0),
    (["--fail-on", "unknown", "--ignore", "cpu.turbo", "--ignore", "cpu.governor"], 1),
])
def test_the_exit_status_follows_fail_on(benchvet, options, status):
    audit = benchvet.json("check", *machine(benchvet), *options, status=status)
    assert ("cpu.turbo" in statuses(audit)) == ("--ignore" not in options)


def test_a_policy_file_is_found_and_options_override_it(benchvet):
    arguments = machine(benchvet)
    benchvet.write(".benchvet.ini", "cpus = 1\n[rules]\ncpu.turbo = fail\ncpu.smt = ignore\n")
    audit = benchvet.json("check", *arguments, status=1)
    assert statuses(audit)["cpu.turbo"] == "fail" and "cpu.smt" not in statuses(audit)
    assert audit["facts"]["process.affinity"] == "1"
    text = benchvet("check", *arguments, "--ignore", "cpu.turbo", "--cpus", "0").stdout
    assert "ignored: cpu.smt, cpu.turbo" in text and ".benchvet.ini" in text and "on 0" in text
    assert "cpu.smt" in statuses(benchvet.json("check", *arguments, "--config", "/dev/null"))
    benchvet.write(".benchvet.ini", "[rules]\n\ncpu.turbo = maybe\n")
    assert ".benchvet.ini:3:" in benchvet("check", *arguments, status=2).stderr


@pytest.mark.parametrize("arguments, cause", [
    (["--sysroot", "nowhere"], "nowhere"),
    (["--sysroot", "runtime"], "neither sys/ nor proc/"),
    (["--sysroot", "laptop", "--measure"], "live machine"),
    (["--sysroot", "laptop", "--wait", "1s"], "live machine"),
    (["--sysroot", "laptop", "--cpus", "5"], "choose among 0-1"),
    (["--ignore", "turbo"], "did you mean cpu.turbo"),
    (["--config", "missing.ini"], "missing.ini"),
    (["--against", "nothing"], "nothing"),
    (["--", "./no-such-program"], "no-such-program"),
])
def test_bad_input_is_refused_with_its_cause(benchvet, arguments, cause):
    machine(benchvet)
    result = benchvet("check", *arguments, status=2)
    assert cause in result.stderr and not result.stdout


def test_a_captures_text_stays_text(benchvet):
    arguments = machine(benchvet, governor="\x1b[2J%s")
    benchvet.write("laptop/proc/cpuinfo", b"model name : \xff\x07\n")
    text = benchvet("check", "--all", *arguments).stdout
    assert "[2J%s" in text and "\x1b" not in text and "\x07" not in text
    assert benchvet.json("check", *arguments)["facts"]["cpu.model"] == "\ufffd\x07"


def test_every_unknown_fact_has_a_reason_and_no_history_is_made(benchvet):
    audit = benchvet.json("check", status=ANY)
    assert {key for key, value in audit["facts"].items() if value is None} == set(audit["unknown"])
    assert all(audit["unknown"].values())
    assert {"cpu.governor", "cpu.turbo", "cpu.isolation", "cpu.mitigations"} <= set(statuses(audit))
    assert not benchvet.db.exists()


def test_a_snapshot_has_this_machines_fingerprints(benchvet):
    assert benchvet.json("snapshot", "saved")["files"] > 10
    live = benchvet.json("check", status=ANY)
    saved = benchvet.json("check", "--sysroot", "saved", status=ANY)
    assert saved["fingerprint"] == live["fingerprint"]
    assert set(statuses(saved)) == set(statuses(live))
    assert "not empty" in benchvet("snapshot", "saved", status=2).stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
def test_the_fingerprints_do_not_depend_on_root(benchvet):
    # By descriptor, because the build folder may be closed to other users.
    with open(PROGRAM, "rb") as program:
        shown = [subprocess.run([f"/proc/self/fd/{program.fileno()}", "check"], user=user, cwd="/",
                                env=benchvet.env, pass_fds=[program.fileno()], text=True,
                                stdout=subprocess.PIPE).stdout.splitlines()[1]
                 for user in (0, 65534)]
    assert shown[0].startswith("hardware") and shown[0] == shown[1]


def test_against_lists_what_differs_from_a_run(benchvet):
    run = benchvet.json("run", "-w", 0, "-r", 2, "true")
    same = benchvet.json("check", "--against", "last", status=ANY)
    assert (same["against"], same["comparable"], same["environment_diff"]) == (run["id"], True, [])
    arguments = machine(benchvet, more={"proc/sys/kernel/osrelease": "1.0-other"})
    other = benchvet.json("check", "--against", "last", *arguments)
    assert other["comparable"] is False
    assert "kernel.release" in {change["fact"] for change in other["environment_diff"]}
    assert "→ 1.0-other" in benchvet("check", "--against", "last", *arguments).stdout


def test_a_program_is_inspected_and_not_run(benchvet):
    script = benchvet.write("marks", "#!/bin/sh\ntouch ran\n", mode=0o755)
    assert "[program.allocator]" in benchvet("check", "--", script, status=ANY).stdout
    assert not (benchvet.folder / "ran").exists()


def test_explain_gives_the_why_the_evidence_and_the_fix(benchvet):
    text = benchvet("explain", "cpu.turbo").stdout
    assert "heats up" in text and "no_turbo" in text and "sudo benchvet tune" in text
    assert "cpu.governor" in benchvet("explain", "cpu.govenor", status=2).stderr
    listed = benchvet("explain").stdout
    assert all(rule["id"] in listed for rule in benchvet.json("explain")["rules"])


def test_the_markdown_reference_has_every_rule(benchvet):
    page = benchvet("explain", "--all", "--markdown").stdout
    for rule in benchvet.json("explain")["rules"]:
        assert f"#### {rule['id']}: " in page.replace("\\", "")
