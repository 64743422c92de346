"""What `make install` and `make deb` give, used from outside the checkout."""

import os
import re
import shlex
import shutil
import subprocess
import tarfile

import pytest

from harness import REPRISE, ROOT, TARGET, Workspace
from programs import fault, record_scale, write_scale

pytestmark = [pytest.mark.once, pytest.mark.skipif(TARGET != "cpu", reason="needs the build")]


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def make(*arguments):
    """`-o all` takes the build as it is, which other tests are running."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    build = os.path.relpath(REPRISE.parent, ROOT)
    call("make", "-C", ROOT, f"BUILD={build}", "-o", "all", *arguments, env=env)


def compile_against(prefix, source, program, *options):
    env = {**os.environ, "PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig")}
    flags = shlex.split(call("pkg-config", "--cflags", "--libs", "reprise", env=env))
    call("cc", "-Wall", "-Wextra", "-Werror", *options, source, *flags, "-o", program)
    return program


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*")
            if path.is_symlink() or path.is_file()}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install") / "a prefix"
    make("install", f"PREFIX={folder}")
    return folder


def test_the_example_records_replays_and_fails(prefix, reprise):
    source = prefix / "share/doc/reprise/docs/examples/regression_test.c"
    example = compile_against(prefix, source, reprise / "example")
    write_scale(reprise)
    moved = shutil.copytree(prefix, reprise / "moved", symlinks=True)

    def run(**env):
        return subprocess.run(
            [example, "scale.yaml", "scale.reprise", "--target", "cpu"], cwd=reprise.folder,
            env={**reprise.env, "LD_LIBRARY_PATH": str(moved / "lib"), **env},
            capture_output=True, text=True)

    for done, status, line in [(run(), 0, "cpu: close"), (run(), 0, "cpu: identical"),
                               (run(**fault("ONE_WRONG")), 1, "cpu: mismatch")]:
        assert (done.returncode, done.stdout.splitlines()[-1]) == (status, line), done.stderr
    (moved / "bin/reprise").unlink()
    done = run()
    assert done.returncode == 1 and f"cannot run {moved}/lib/reprise/reprise" in done.stderr


def test_the_edges_of_the_library(prefix, reprise):
    probe = compile_against(prefix, ROOT / "tests/api/probe.c", reprise / "probe",
                            "-fsanitize=address,undefined")
    call(probe, record_scale(reprise), cwd=prefix, env={**reprise.env, "LD_LIBRARY_PATH": "lib"})


def test_the_library_exports_its_header_and_nothing_else(prefix):
    library, header = prefix / "lib/libreprise.so", prefix / "include/reprise/reprise.h"
    declared = re.findall(r"^\w.*\b(reprise_\w+)\(", header.read_text(), re.MULTILINE)
    exported = call("nm", "-Dj", "--defined-only", library).split()
    assert set(exported) == {"REPRISE_1", *(f"{name}@@REPRISE_1" for name in declared)}
    assert "[libreprise.so.1]" in call("readelf", "-d", library)
    for language in ["c", "c++"]:
        call("cc", "-x", language, "-ansi", "-pedantic-errors", "-fsyntax-only", header,
             "-I", prefix / "include")


def test_the_manual_and_the_completion_have_every_option(prefix, reprise):
    page = prefix / "share/man/man1/reprise.1"
    done = subprocess.run(["groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=500n", page],
                          capture_output=True, text=True)
    assert done.stderr == ""
    sections = dict(re.findall(r"^   reprise (\w+) (.*?)Example:", done.stdout, re.M | re.S))

    def complete(*words):
        script = '. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _reprise; echo ${COMPREPLY[*]}'
        source = prefix / "share/bash-completion/completions/reprise"
        return set(call("bash", "-c", script, source, "reprise", *words).split())

    commands = set(re.findall(r"^  (\w+) ", reprise.plain("--help").out, re.M))
    assert "replay" in commands
    assert set(sections) == commands == complete("") - {"--help", "--version"}
    for command in commands:
        options, in_page = (set(re.findall(r"^ +(?:-\w, )?(--[\w-]+)", text, re.M))
                            for text in (reprise.plain(command, "--help").out, sections[command]))
        assert options == in_page == complete(command, "--")
    assert complete("replay", "--target", "ref,c") == {"ref,cpu", "ref,cuda"}
    assert complete("replay", "--target", "=", "h") == {"hip"}
    assert complete("record", "--", "app", "--") == set()


def test_uninstall_leaves_only_what_was_added(tmp_path):
    folders = [f"DESTDIR={tmp_path}/stage d", "PREFIX=/opt/r", "LIBDIR=/opt/r/lib64"]
    make("install", *folders)
    root = tmp_path / "stage d/opt/r"
    assert "libdir=/opt/r/lib64\n" in (root / "lib64/pkgconfig/reprise.pc").read_text()
    assert os.readlink(root / "lib64/reprise/reprise") == "../../bin/reprise"
    (root / "share/reprise/corpus/mine.reprise").touch()
    make("uninstall", *folders)
    assert files_under(root) == {"share/reprise/corpus/mine.reprise"}


def test_the_package_replays_its_corpus(tmp_path, code_cache):
    make("deb")
    (package,) = REPRISE.parent.glob("reprise_*.deb")
    assert {"g++,", "libzstd1"} <= set(call("dpkg-deb", "-f", package, "Depends").split())
    call("dpkg-deb", "-x", package, tmp_path)
    corpus = tmp_path / "usr/share/reprise/corpus"
    for folder in ("corpus", "known-faults"):
        assert files_under(corpus.with_name(folder)) == files_under(ROOT / folder)
    done = call(tmp_path / "usr/bin/reprise", "replay", corpus, "--filter", "saxpy", "--filter",
                "matmul", "--target", "cpu", "--strict", cwd="/",
                env=Workspace(tmp_path, code_cache).env)
    assert "saxpy.reprise" in done and "matmul.reprise" in done


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="made from a commit")
def test_the_tarball_has_the_sources_in_one_folder(reprise):
    make("dist")
    name = "reprise-" + reprise.plain("--version").out.split()[1]
    with tarfile.open(REPRISE.parent / f"{name}.tar.gz") as archive:
        assert {path.split("/")[0] for path in archive.getnames()} == {name}
        assert archive.getmember(f"{name}/tools/install.sh").mode & 0o100
