import pytest

from harness import TARGET


@pytest.fixture(autouse=True)
def only_without_a_gpu():
    if TARGET != "cpu":
        pytest.skip("these are about the host")
