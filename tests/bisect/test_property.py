"""Faults planted at random steps of random programs are found at exactly that step."""

import math
import os
import random

import pytest

from chains import (BAD, CRASH, DRIFT, NOISE, ODD, OVERRUN, SOUND, TAIL, floats, mix, record)

SEEDS = int(os.environ.get("REPRISE_TEST_SEEDS", 20))
FAULTS = [ODD, ODD, TAIL, TAIL, CRASH, OVERRUN]
# Whatever the length: the ordinary run, the oracle's, isolating the step, and trying causes.
FIXED_RUNS = 36


def random_program(rng, length):
    """A spine of steps carries every error to the output, through buffers that later steps
    overwrite. Side steps feed it. Decoys are gross errors that nothing reads."""
    pool, sides = [f"s{i}" for i in range(4)], [f"t{i}" for i in range(3)]
    buffers = {name: floats(uniform=[1, 2]) for name in pool + sides}
    buffers["unread"] = floats()
    fault = rng.randrange(length)
    steps, head = [], pool[0]
    for step in range(length):
        harmless = rng.choices([SOUND, DRIFT, NOISE], [8, 1, 1])[0]
        kind = "spine" if step == fault else rng.choices(
            ["spine", "copy", "side", "decoy"], [10, 2, 6, 1])[0]
        target = rng.choice([name for name in pool if name != head])
        if kind == "side":
            steps.append(mix(*rng.sample(sides, 3), harmless))
        elif kind == "decoy":
            steps.append(mix(head, sides[0], "unread", ODD))
        else:
            role = rng.choice(FAULTS) if step == fault else harmless
            if step > fault and rng.random() < 0.01:
                role = ODD
            steps.append({"copy": head, "to": target} if kind == "copy"
                         else mix(head, rng.choice(sides), target, role))
            head = target
    return {"buffers": buffers, "steps": steps, "outputs": {head: {"rtol": 1e-3}}}, fault


@pytest.mark.once
@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_planted_step_is_found(reprise, seed):
    rng = random.Random(seed)
    length = 1000 if seed % 8 == 0 else round(1000 ** rng.random())
    program, fault = random_program(rng, length)
    run = reprise.on_target("bisect", record(reprise, program), env=BAD)
    result = run.on()
    print(f"steps {length} runs {result['runs']}")
    assert (run.status, result["found"], result["step"], result["confirmed"]) == (
        1, "fault", fault, True), run.err
    assert result["runs"] <= FIXED_RUNS + 2 * math.ceil(math.log2(length))
