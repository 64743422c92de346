"""--max-slowdown, with a kernel that takes thousands of times as long. The margins are in
test_slowdown.c."""

import pytest

from programs import fault, record_scale, write_scale


@pytest.fixture(autouse=True)
def steady_times(clock):
    clock.count_processor_time()


@pytest.mark.once
def test_a_slow_kernel_fails_only_where_times_are_asked_for(reprise):
    record_scale(reprise)
    run = reprise.on_target("replay", "scale.reprise", "--max-slowdown", 2, env=fault("SLOW"))
    assert run.outcome() == (1, "slower")
    result = run.on()
    assert (result["step"], result["kernel"]) == (1, "scale")
    assert result["slowdown"]["seconds"] > 2 * result["slowdown"]["golden"] > 0
    assert result["outputs"][0]["verdict"] == "identical"
    assert reprise.on_target("replay", "scale.reprise", env=fault("SLOW")).outcome() == (
        0, "identical")

    write_scale(reprise, options=["-DSLOW"])
    run = reprise.on_target(
        "check", "scale.yaml", "--against", "scale.reprise", "--max-slowdown", 2
    )
    assert run.outcome() == (1, "slower")


def test_the_same_kernel_is_not_slower_and_a_wrong_one_is_wrong(reprise):
    record_scale(reprise)
    run = reprise.on_target("replay", "scale.reprise", "--max-slowdown", 100)
    assert run.outcome() == (0, "identical") and run.on()["seconds"]["golden"] > 0
    run = reprise.on_target("replay", "scale.reprise", "--max-slowdown", 1, env=fault("ONE_WRONG"))
    assert run.outcome() == (1, "mismatch")


@pytest.mark.parametrize("ratio", ["0.2", "fast", "nan"])
def test_a_ratio_is_one_or_more(reprise, ratio):
    run = reprise.plain("replay", "a.reprise", "--max-slowdown", ratio)
    assert run.status == 2 and "a ratio of 1 or more" in run.err
