"""Atomics, copies and the PTX that touches memory, in kernels that check their own results."""

import pytest

pytestmark = pytest.mark.once


@pytest.mark.parametrize("name, kernels", [
    ("atomics.cu", "values ordering"),
    ("memory.cu", "accesses matrices numbered_barriers"),
    ("lockstep.cu", "volatile_accesses"),
    ("copies.cu", "fill primitives pipelines barriers mbarriers"),
])
def test_sound_kernels_pass(self_checks, name, kernels):
    self_checks(name, kernels.split())
