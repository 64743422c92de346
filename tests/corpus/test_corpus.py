"""The archives of corpus/, whose GPU goldens were recorded on real hardware."""

import pytest

from harness import ROOT, TARGET

CORPUS = ROOT / "corpus"
ARCHIVES = sorted(CORPUS.rglob("*.reprise"))

pytestmark = pytest.mark.once


def test_every_byte_verifies_and_the_corpus_stays_small(reprise):
    run = reprise.run("verify", CORPUS)
    assert (run.status, run.column("verdict")) == (0, ["identical"] * len(ARCHIVES))
    assert sum(path.stat().st_size for path in CORPUS.rglob("*")) < 20e6


@pytest.mark.parametrize("folder", ["kernels", "conformance"])
def test_ref_reproduces_the_truth_that_a_gpu_agreed_with(reprise, folder):
    run = reprise.run("replay", CORPUS / folder, "--target", "ref", "--strict")
    assert run.status == 0, run.err
    assert len(run.results) == len(list((CORPUS / folder).glob("*.reprise")))
    for result in run.results:
        # Only the payloads of NaNs may differ between compilers.
        assert {output["max_ulp"] for output in result["outputs"]} == {0}, result
        assert "cuda/sm_90" in [golden["kind"] for golden in reprise.goldens(result["archive"])]


@pytest.mark.parametrize("folder", ["kernels", "conformance"])
def test_the_programs_are_those_that_were_recorded(reprise, folder):
    programs = sorted((CORPUS / folder).glob("*.yaml"))
    run = reprise.on_target("check", *programs, "--against", CORPUS / folder, "--strict")
    assert run.status == 0, run.err
    assert len(run.results) == len(list((CORPUS / folder).glob("*.reprise")))


def test_the_corpus_replays(reprise):
    run = reprise.on_target("replay", CORPUS)
    assert (run.status, len(run.results)) == (0, len(ARCHIVES)), run.err
    # Other processors and libraries give other last bits. Only a GPU may lack something.
    skipped = [result["archive"] for result in run.results if result["verdict"] == "skipped"]
    assert TARGET != "cpu" or skipped == []


def test_every_token_has_its_archive():
    lists = sorted((CORPUS / "operators").glob("*.tokens"))
    assert lists
    for path in lists:
        tokens = [line.split("#")[0].strip() for line in path.read_text().splitlines()]
        archives = {archive.stem for archive in path.with_suffix("").glob("*.reprise")}
        assert any(tokens) and set(filter(None, tokens)) <= archives


def test_every_archive_has_goldens_of_the_host_and_of_a_gpu(reprise):
    assert ARCHIVES
    for archive in ARCHIVES:
        kinds = {golden["kind"] for golden in reprise.goldens(archive)}
        assert kinds >= {"ref", "cpu/x86_64", "cuda/sm_90"}, archive
