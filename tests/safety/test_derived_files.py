"""What commands make of an archive replaces nothing else, and is no more readable than it."""

import os
import shutil

import pytest

from chains import BAD, GOOD, ODD, SOUND, chain, record


@pytest.fixture(autouse=True)
def usual_umask():
    earlier = os.umask(0o022)
    yield
    os.umask(earlier)


def bisect(reprise, output, *options):
    return reprise.on_target("bisect", "a.reprise", "-o", output, *options, env=BAD)


def mode(path):
    return path.stat().st_mode & 0o777


def test_a_reproducer_replaces_only_an_earlier_one(reprise):
    record(reprise, chain(SOUND, ODD))
    for _ in range(2):
        assert bisect(reprise, "s.reprise").on()["reproducer"] == "s.reprise"
    reprise.write("notes.txt", "mine")
    reprise.write("folder/a-small.reprise", "mine")
    reprise.write("stacks.yaml", [{"name": "bad"}])
    record(reprise, {**chain(SOUND), "name": "chain-step1"}, "other.reprise")
    shutil.copy(reprise / "s.reprise", reprise / "accepted.reprise")
    accepted = reprise.on_target("accept", "accepted.reprise")
    assert accepted.on()["stored"], accepted.err
    for name in ["notes.txt", "other.reprise", "accepted.reprise", "folder/a-small.reprise"]:
        before = (reprise / name).read_bytes()
        for options in [(), ("--stacks", "stacks.yaml")]:
            run = bisect(reprise, name.split("/")[0], *options)
            assert (run.status, run.out) == (2, "") and name in run.err
        assert (reprise / name).read_bytes() == before


@pytest.mark.parametrize("given", [0o600, 0o640, 0o644], ids=oct)
def test_derived_files_are_as_private_as_their_archive(reprise, given):
    record(reprise, chain(ODD))
    assert bisect(reprise, "earlier.reprise").on()["reproducer"] == "earlier.reprise"
    (reprise / "a.reprise").chmod(given)
    for name in ["earlier.reprise", "s.reprise"]:
        assert bisect(reprise, name, "--html", "page.html").on()["reproducer"] == name
        assert mode(reprise / name) == mode(reprise / "page.html") == given
    assert reprise.plain("extract", "s.reprise", "-o", "out").status == 0
    made = [reprise / "out", *(reprise / "out").rglob("*")]
    assert reprise / "out/standalone/main.cu" in made
    assert {mode(path) for path in made} == {given, given | given >> 2 & 0o111}


@pytest.mark.skipif(os.geteuid() != 0, reason="it gives a file to another group")
def test_another_group_is_not_let_in(reprise):
    record(reprise, chain(SOUND))
    os.chown(reprise / "a.reprise", -1, os.getegid() + 1)
    (reprise / "a.reprise").chmod(0o640)
    assert reprise.plain("extract", "a.reprise", "-o", "out").status == 0
    assert mode(reprise / "out/program.yaml") == 0o600


def test_the_code_cache_is_private(reprise):
    (reprise / "cache/reprise").mkdir(parents=True)
    record(reprise, chain(SOUND), env={**GOOD, "XDG_CACHE_HOME": str(reprise / "cache")})
    assert mode(reprise / "cache/reprise") == 0o700 and os.listdir(reprise / "cache/reprise")


@pytest.mark.parametrize("launcher", [[], ["--launcher", "env"]], ids=["alone", "launched"])
def test_a_report_is_private_whatever_its_archive_is_called(reprise, launcher):
    record(reprise, chain(SOUND))
    (reprise / "a.reprise").rename(reprise / "caf\udce9.reprise").chmod(0o600)
    run = reprise.plain("replay", ".", "--target", "cpu", "--html", "r.html", *launcher)
    assert run.status == 0 and "caf\\xe9.reprise" in run.out
    assert mode(reprise / "r.html") == 0o600
