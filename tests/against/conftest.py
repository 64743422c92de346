import pytest


@pytest.fixture
def compare(reprise):
    """Records two networks, and checks the second against the first."""
    def run(old, new, *options):
        done = reprise.run("check", new.record(reprise, "new.reprise"), "--against",
                           old.record(reprise, "old.reprise"), "--target", "cpu", *options)
        result = done.on("cpu")
        result["text"], result["status"] = done.err, done.status
        return result

    return run
