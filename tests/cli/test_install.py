"""What the build needs; `make install`, `uninstall` and `deb`, on what is already built."""
import json
import os
import shutil
import subprocess

import pytest

from conftest import ONCE, PROGRAM, ROOT, SANITIZED, needs
from documents import metric

BUILD = PROGRAM.parent


def make(*words, check=True):
    return subprocess.run(["make", "-s", "-C", ROOT, "-o", "all", f"BUILD={BUILD}", *words],
                          env={"PATH": os.environ["PATH"]}, capture_output=True, text=True,
                          check=check)


def files(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def assert_works(benchvet, program):
    def answer(*words):
        return json.loads(subprocess.check_output([program, *map(str, words)], env=benchvet.env,
                                                  cwd=benchvet.folder))

    assert answer("check", "--json", "--fail-on", "never")["findings"]
    run = answer("run", "--json", *ONCE, "--count-allocations", "--", BUILD / "routing", "heap", 50)
    assert metric(run["benchmarks"][0], "allocations")["median"] == 50


def test_the_version_names_the_libraries(benchvet):
    rows = dict(line.split()[:2] for line in benchvet("--version").stdout.splitlines())
    assert {"libcpuid", "libpfm4", "ncursesw", "jansson"} <= set(rows)
    assert rows["SQLite"] == benchvet("query", "--csv", "SELECT sqlite_version()").stdout.split()[1]


@pytest.mark.parametrize("minor, accepted", [(28, False), (29, True)])
def test_the_build_checks_the_version_of_glibc(benchvet, minor, accepted):
    benchvet.write("old/features.h", f"#define __GLIBC_PREREQ(major, minor) (minor <= {minor})\n")
    result = make("libraries", f"CPPFLAGS=-I{benchvet.folder}/old", check=False)
    assert (result.returncode == 0) == accepted
    assert ("glibc 2.29" in result.stderr) != accepted


@pytest.mark.parametrize("version, accepted", [("3.26.0", False), ("3.31.1", True)])
def test_the_build_checks_the_version_of_sqlite(benchvet, version, accepted):
    benchvet.write("old/sqlite3.pc", f"Name: SQLite\nDescription: old\nVersion: {version}\n")
    result = make("libraries", f"PKG_CONFIG=env PKG_CONFIG_PATH={benchvet.folder}/old pkg-config",
                  check=False)
    assert (result.returncode == 0) == accepted
    assert (f"SQLite 3.31 or newer, not {version}" in result.stderr) != accepted


def test_pacman_is_not_asked_for_a_package_of_the_aur(benchvet):
    benchvet.write("bin/pacman", '#!/bin/sh\n[ "$1" = -S ] && echo "$@" >asked\n', 0o755)
    benchvet.write("bin/id", "#!/bin/sh\necho 0\n", 0o755)
    for tool in ("awk", "dirname", "uname"):
        (benchvet.folder / "bin" / tool).symlink_to(shutil.which(tool))
    result = subprocess.run([ROOT / "scripts/install-packages", "build"], cwd=benchvet.folder,
                            env={"PATH": benchvet.folder / "bin"}, capture_output=True, text=True)
    assert "jansson" in benchvet.read("asked") and "libcsv" not in benchvet.read("asked")
    assert result.returncode == 1 and "AUR" in result.stderr and "libcsv" in result.stderr


def test_a_staged_install_works_and_is_removed_whole(benchvet):
    stage = benchvet.folder / "the stage"
    benchvet.write("the stage/opt/b/share/man/man1/other.1", "")
    make("install", f"DESTDIR={stage}", "PREFIX=/opt/b")
    assert {"bin/benchvet", "share/man/man1/benchvet.1", "share/man/man1/benchvet-run.1",
            "share/man/man5/benchvet-views.5", "share/man/man7/benchvet-rules.7",
            "share/bash-completion/completions/benchvet", "share/zsh/site-functions/_benchvet",
            "share/fish/vendor_completions.d/benchvet.fish",
            "share/doc/benchvet/docs/tutorial.md"} <= files(stage / "opt/b")
    unit = (stage / "opt/b/share/systemd/user/benchvet.service").read_text()
    assert 'ExecStart="/opt/b/bin/benchvet" daemon run\n' in unit

    (benchvet.folder / "link").symlink_to(stage / "opt/b/bin/benchvet")
    assert_works(benchvet, benchvet.folder / "link")
    make("uninstall", f"DESTDIR={stage}", "PREFIX=/opt/b")
    assert files(stage) == {"opt/b/share/man/man1/other.1"}
    assert not list(stage.rglob("benchvet*"))


def test_a_relative_prefix_is_refused(benchvet):
    result = make("install", f"DESTDIR={benchvet.folder}/", "PREFIX=here", check=False)
    assert "absolute" in result.stderr
    assert not (benchvet.folder / "here").exists()


@needs("dpkg-shlibdeps")
@pytest.mark.skipif(SANITIZED, reason="a sanitized build is not packaged")
def test_the_package_works_and_names_what_it_loads(benchvet):
    make("deb", f"DEB_FOLDER={benchvet.folder}")
    package, = benchvet.folder.glob("benchvet_*.deb")
    depends = subprocess.check_output(["dpkg-deb", "-f", package, "Depends"], text=True)
    assert {"libc6", "libsqlite3-0", "libpfm4"} <= {item.split()[0] for item in depends.split(",")}
    subprocess.run(["dpkg-deb", "-x", package, benchvet.folder / "root"], check=True)
    assert_works(benchvet, benchvet.folder / "root/usr/bin/benchvet")
