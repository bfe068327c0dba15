"""`tune --dry-run` on fixture trees. Real tuning is tested only in tests/lab, never here."""
import pytest

CPU = "sys/devices/system/cpu"


@pytest.fixture
def machine(benchvet):
    """Four CPUs under intel_pstate; the last two are slower."""
    files = {f"{CPU}/online": "0-3", f"{CPU}/intel_pstate/no_turbo": "0",
             f"{CPU}/smt/control": "notsupported", "proc/irq/7/smp_affinity_list": "0-3"}
    for cpu in range(4):
        policy = {"scaling_driver": "intel_pstate", "scaling_governor": "powersave",
                  "related_cpus": cpu, "scaling_min_freq": 400000, "scaling_max_freq": 4000000,
                  "cpuinfo_max_freq": 4000000, "base_frequency": 2100000 if cpu < 2 else 1500000}
        files.update({f"{CPU}/cpufreq/policy{cpu}/{name}": text for name, text in policy.items()})
    for name, text in files.items():
        benchvet.write(f"machine/{name}", f"{text}\n")
    return ("--dry-run", "--sysroot", benchvet.folder / "machine")


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def rows(result):
    return [" ".join(line.split()) for line in result.stdout.splitlines()]


def test_a_dry_run_folds_alike_cpus_and_writes_nothing(benchvet, machine):
    before = contents(benchvet.folder)
    shown = rows(benchvet("tune", *machine))
    assert "turbo machine on → off would change" in shown
    assert "governor CPUs 0-3 powersave → performance would change" in shown
    assert "highest frequency CPUs 2-3 4 GHz → 1.5 GHz would change" in shown
    assert contents(benchvet.folder) == before


def test_json_has_a_row_for_each_file(benchvet, machine):
    document = benchvet.json("tune", *machine, "--cpus", "3", "--without", "turbo")
    assert [(row["knob"], row["from"], row["to"]) for row in document["settings"]] == [
        ("governor", "powersave", "performance"), ("irq", "0-3", "0-2")]
    assert document["boot_arguments"] == "isolcpus=managed_irq,domain,3 nohz_full=3 rcu_nocbs=3"


def test_isolated_cpus_lose_their_irqs_and_need_no_reboot(benchvet, machine):
    benchvet.write(f"machine/{CPU}/isolated", "2-3\n")
    benchvet.write(f"machine/{CPU}/nohz_full", "2-3\n")
    document = benchvet.json("tune", *machine)
    assert [row["to"] for row in document["settings"] if row["knob"] == "irq"] == ["0-1"]
    assert document["boot_arguments"] is None


def test_a_kernel_without_nohz_full_is_not_told_to_use_it(benchvet, machine):
    benchvet.write(f"machine/{CPU}/isolated", "\n")
    assert benchvet.json("tune", *machine)["boot_arguments"] == "isolcpus=managed_irq,domain,3"


def test_offline_cpus_are_left_out_where_no_list_names_them(benchvet, machine):
    (benchvet.folder / f"machine/{CPU}/online").unlink()
    for cpu in range(4):
        benchvet.write(f"machine/{CPU}/cpu{cpu}/online", f"{int(cpu < 3)}\n")
    assert "choose from 0-2" in benchvet("tune", *machine, "--cpus", "3", status=2).stderr


def test_what_cannot_be_tuned_is_explained(benchvet, machine):
    benchvet.write("machine/proc/41/comm", "irqbalance\n")
    benchvet.write("machine/proc/42/comm", "thermald\n")
    notes = "\n".join(benchvet.json("tune", *machine, "--cpus", "3", "--with", "smt")["notes"])
    assert "irqbalance is running" in notes and "no switch for 'smt'" in notes
    assert "systemctl stop thermald" in notes


def test_check_and_tune_advise_the_same_core(benchvet, machine):
    benchvet.write("machine/proc/cmdline", "quiet\n")
    benchvet.write("machine/sys/devices/cpu_core/cpus", "0-1\n")
    benchvet.write("machine/sys/devices/cpu_atom/cpus", "2-3\n")
    assert "nohz_full=1 " in benchvet.json("tune", *machine)["boot_arguments"]
    assert "nohz_full=1`" in benchvet("check", "--json", *machine[1:]).stdout


def test_a_dry_restore_shows_the_journal(benchvet, machine):
    assert "nothing to restore" in benchvet("tune", *machine, "--restore").stdout
    benchvet.write("machine/run/benchvet/tune.journal", f"{CPU}/intel_pstate/no_turbo 1\n")
    assert "turbo machine on → off would change" in rows(benchvet("tune", *machine, "--restore"))


@pytest.mark.parametrize("options, complaint", [
    (("--cpus", "3-5"), "names 4-5"),
    (("--with", "turbot"), "choose from turbo,"),
    (("--restore", "--cpus", "1"), "leave out --cpus"),
    (("--db", "history.db"), "--db"),
])
def test_wrong_usage_is_refused(benchvet, machine, options, complaint):
    assert complaint in benchvet("tune", *machine, *options, status=2).stderr
