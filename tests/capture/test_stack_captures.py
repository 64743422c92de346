"""What `bisect --stacks -- COMMAND` compares, and what it replaces."""

import shutil

import pytest

from harness import TARGET

pytestmark = pytest.mark.skipif(TARGET != "cpu", reason="it tells the test double what to do")
SOUND, WRONG = {}, {"DOUBLE_WRONG": "4"}


@pytest.fixture
def search(reprise, application):
    def run(environments, *options, command=(application, "chain")):
        reprise.write("stacks.yaml", [
            {"name": f"v{i}", "env": env} for i, env in enumerate(environments)])
        return reprise.run("bisect", "--stacks", "stacks.yaml", "--repeat", 2, *options, "--",
                           *command, env={"XDG_STATE_HOME": str(reprise / "state")})

    return run


@pytest.mark.parametrize("stacks", [[SOUND], [SOUND, WRONG]])
def test_a_rule_that_matches_nothing_is_bad_input(search, stacks):
    run = search(stacks, "--rule", "nothing={type: i32, ulp: 1}")
    assert run.status == 2 and "no output matches 'nothing'" in run.err


def test_an_application_that_always_fails_neither_passes_nor_blames(search, application):
    run = search([SOUND, WRONG], command=("sh", "-c", '"$0" chain; exit 3', application))
    assert (run.status, run.column("first_bad_stack")) == (125, [None])
    assert "the application exited with status 3" in run.results[0]["reason"]


def test_an_earlier_capture_is_never_judged(search, application):
    command = ("sh", "-c", '"$0" chain; exit ${STATUS:-0}', application)
    for last, status in [(SOUND, 0), (WRONG, 1), (SOUND, 0), ({"STATUS": "3"}, 1), (SOUND, 0)]:
        run = search([SOUND, last], "-o", "kept", command=command)
        assert run.status == status, run.err


def test_saved_progress_holds_only_while_its_captures_do(reprise, search, application):
    def waiting():
        reprise.write("waits.yaml", [
            {"name": "v0"}, {"name": "v1"}, {"name": "v2", "needs": {"runtime": "none"}}])
        return reprise.run("bisect", "--stacks", "waits.yaml", "--repeat", 2, "-o", "kept", "--",
                           application, "chain", env={"XDG_STATE_HOME": str(reprise / "state")})

    assert waiting().column("next_stack") == ["v2"]
    assert waiting().err.count("saved earlier") == 2
    assert search([WRONG], "-o", "kept").status == 0
    run = waiting()
    assert "saved earlier" not in run.err and run.column("first_bad_stack") == [None]


def test_only_its_own_captures_are_replaced(reprise, search, capture):
    assert search([SOUND, SOUND], "-o", "kept").status == 0
    (kept,) = (reprise / "kept/1-v1").glob("*.reprise")
    capture("copies")
    shutil.copy(reprise / "a.reprise", kept)
    run = search([SOUND, SOUND], "-o", "kept", "--force")
    assert run.status == 2 and kept.name in run.err and "under v0" not in run.err
    assert kept.read_bytes() == (reprise / "a.reprise").read_bytes()
