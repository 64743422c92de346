"""What an AMD GPU lets an application do that no call shows, and launches that only HIP takes."""

import pytest

from harness import TARGET

pytestmark = pytest.mark.skipif(TARGET == "cuda", reason="these are HIP's")
on_the_double = pytest.mark.skipif(TARGET != "cpu", reason="it tells the test double what to do")
XNACK = {"DOUBLE_XNACK": "1"}


def test_a_scalar_is_read_back_by_a_call_even_through_a_large_bar(reprise, capture):
    run = capture("scalar", env={"ROC_ENABLE_LARGE_BAR": "1"})
    assert run.outcome("hip") == (0, "identical") and len(run.on("hip")["outputs"]) == 1


@on_the_double
def test_device_memory_that_the_host_can_read_is_not_taken_for_the_hosts(capture):
    run = capture("chain unseen_memory")
    assert run.outcome("hip") == (1, "error")
    assert "hipMemcpy: it uses device memory whose allocation was not seen" in run.err


@on_the_double
def test_a_kernel_that_is_given_mallocs_memory_is_refused(capture):
    run = capture("heap_pointer", env=XNACK)
    assert run.outcome("hip") == (1, "error")
    assert "hipLaunchKernel: its kernel is given a pointer to the host" in run.on("hip")["reason"]


@on_the_double
def test_such_a_pointer_in_a_struct_is_named_when_the_replay_fails(capture):
    run = capture("heap_pointer_in_struct", env=XNACK)
    assert run.status == 1
    assert "kernel gather seems to hold a pointer to the host" in run.on("hip")["reason"]


@on_the_double
def test_pinned_and_managed_memory_are_still_captured_on_such_a_device(capture):
    run = capture("pointers mapped managed graph", env=XNACK)
    assert run.outcome("hip") == (0, "identical") and "warning" not in run.err


def test_a_grid_that_a_modules_kernel_is_refused_replays(reprise, capture):
    assert capture("tall", "--repeat", 1).outcome("hip") == (0, "identical")
    if TARGET == "cpu":
        assert reprise.run("replay", "a.reprise", env={"DOUBLE_WRONG": "1"}).status == 1


@on_the_double
def test_the_queue_is_made_before_addresses_are_reserved(reprise, capture):
    capture("chain")
    run = reprise.run("replay", "a.reprise", env={"DOUBLE_ADDRESSES": "queue"})
    assert run.outcome("hip") == (0, "identical") and "warning" not in run.err
