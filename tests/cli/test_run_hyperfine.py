"""Command lines that come from hyperfine."""
import pytest
from conftest import ONCE


def test_env_reaches_commands_and_hooks_with_parameters_filled_in(benchvet):
    job = benchvet.script("job", 'echo "$A/$B" >>seen')
    benchvet("run", *ONCE, "-L", "n", "1,x y", "--env", "A={n} B='b  $c'", "-s", "echo $A >>set",
             job)
    assert sorted(benchvet.read("seen").splitlines()) == ["1/b  $c", "x y/b  $c"]
    assert sorted(benchvet.read("set").splitlines()) == ["1", "x y"]


@pytest.mark.parametrize("words, seen", [
    (["--env", "A=1", "--env", "B=2", "./job"], ["1/2"]),
    (["--env", "A=1", "./job", "--env", "", "./job"], ["/", "1/"]),
    (["--env", "A=1", "--env", "A=2", "-L", "n", "x,y", "./job"], ["1/", "2/"]),
])
def test_env_is_given_once_or_once_a_command(benchvet, words, seen):
    benchvet.script("job", 'echo "$A/$B" >>seen')
    benchvet("run", *ONCE, *words)
    assert sorted(benchvet.read("seen").split()) == seen


def test_env_takes_only_assignments(benchvet):
    assert "not 'two'" in benchvet("run", "--env", "A=one two", "true", status=2).stderr


def test_several_programs_after_the_dashes_are_warned_of(benchvet):
    assert "leave out the --" in benchvet("run", *ONCE, "--", "true", "false").stderr
    assert "leave out the --" not in benchvet("run", *ONCE, "--", "true", "-x").stderr


def test_a_shared_setup_is_warned_of_and_the_remedy_works(benchvet):
    words = ["run", *ONCE, "-s", "echo >>setups", "true", "echo"]
    assert "one --setup serves" in benchvet(*words).stderr
    assert "one --setup serves" not in benchvet(*words, "--order", "sequential").stderr
    assert benchvet.read("setups") == "\n" * 3


def test_a_script_without_its_first_line_goes_to_the_shell(benchvet):
    benchvet.write("job", 'echo "$1" >>seen\n', 0o755)
    benchvet("run", *ONCE, "./job 'a b'")
    benchvet("wrap", "--", "./job", "{filter}")
    assert benchvet.read("seen") == "a b\n.\n"
    benchvet.write("binary", b"\x7fELF\0\0touch ran\n", 0o755)
    assert "Exec format error" in benchvet("run", *ONCE, "./binary", status=4).stderr


def test_a_failed_cleanup_is_told_whatever_the_style(benchvet):
    result = benchvet("run", *ONCE, "--style", "none", "-c", "exit 3", "true")
    assert "--cleanup exited with status 3" in result.stderr
