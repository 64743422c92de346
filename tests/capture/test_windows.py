"""--launches, and diff of two windows."""

import pytest

from harness import TARGET

pytestmark = pytest.mark.skipif(TARGET != "cpu", reason="it tells the test double what to do")


def test_a_value_that_is_written_again_unchanged_is_checked(reprise, capture):
    assert capture("uneven", "--launches=1:2").outcome("hip") == (0, "identical")
    assert reprise.run("replay", "a.reprise", env={"DOUBLE_WRONG": "2"}).status == 1


def test_two_windows_diff_and_name_the_launch(reprise, capture):
    capture("weights chain", "--launches=1:6")
    capture("weights chain", "--launches=1:6", output="b.reprise")
    capture("weights chain", "--launches=1:6", output="c.reprise", env={"DOUBLE_WRONG": "3"})
    assert reprise.run("diff", "a.reprise", "b.reprise").outcome("hip") == (0, "identical")
    run = reprise.run("diff", "a.reprise", "c.reprise")
    steps = reprise.run("inspect", "a.reprise").document["steps"]
    assert run.outcome("hip") == (1, "mismatch")
    assert run.on("hip")["step"] == [step["kind"] for step in steps].index("launch")


@pytest.mark.parametrize("order", [("a", "b"), ("b", "a")])
def test_windows_that_changed_other_bytes_are_compared_by_value(reprise, capture, order):
    shapes = [len(capture("uneven", "--launches=1:", output=f"{name}.reprise", env={"FAR": far})
                  .on("hip")["outputs"]) for name, far in (("a", "0"), ("b", "1"))]
    assert shapes[0] + 1 == shapes[1]
    paths = [f"{name}.reprise" for name in order]
    run = reprise.run("diff", *paths)
    assert run.outcome("hip") == (1, "mismatch")
    assert [output["bad"] for output in run.on("hip")["outputs"] if output["verdict"] != "identical"
            ] == [4]
    tolerant = reprise.run("diff", *paths, "--rule", "read.*={type: u8, ulp: 1}")
    assert tolerant.outcome("hip") == (0, "drift")


def test_a_loop_that_writes_the_same_values_far_from_its_pointer_is_checked(reprise, capture):
    assert capture("steady", "--launches=1:3").outcome("hip") == (0, "identical")
    assert reprise.run("replay", "a.reprise", env={"DOUBLE_WRONG": "2"}).status == 1


@pytest.mark.parametrize("option", ["--launches=0:", "--kernels=step"])
def test_each_launch_can_be_checked_although_the_next_overwrites_it(reprise, capture, option):
    assert capture("overwritten quit", option).outcome("hip") == (0, "identical")
    assert reprise.run("replay", "a.reprise", env={"DOUBLE_WRONG": "3"}).status == 1


@pytest.mark.parametrize("scenes, options, reason", [
    ("chain quit", [], "its process stopped inside a window"),
    ("chain weights", ["--max-size=1M"], "it reached --max-size inside a window")])
def test_a_window_that_never_ended_is_no_pass(reprise, capture, scenes, options, reason):
    run = capture(scenes, "--launches=1:", *options)
    assert run.outcome("hip") == (1, "error") and reason in run.err
    assert reprise.run("replay", "a.reprise").status == 125


def test_a_window_is_not_compared_with_another_kind_of_capture(reprise, capture):
    capture("chain")
    capture("chain", "--launches=1:3", output="b.reprise")
    for paths in ("a.reprise", "b.reprise"), ("b.reprise", "a.reprise"):
        run = reprise.run("diff", *paths)
        assert run.outcome("hip") == (125, "unchecked") and "only one recording" in run.err


def test_a_window_lets_another_thread_join_a_collective(capture):
    run = capture("rank_threads", "--launches=1:2", "--target=hip", output="out/")
    assert (run.status, run.column("verdict")) == (0, ["identical"] * 2), run.err


def test_all_that_is_filled_or_copied_is_an_output(reprise, capture):
    assert capture("refilled", "--launches=0:2").outcome("hip") == (0, "identical")
    outputs = reprise.run("inspect", "a.reprise").document["outputs"]
    assert [output["shape"] for output in outputs].count([2 << 20]) == 2
