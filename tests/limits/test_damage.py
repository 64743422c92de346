"""Damaged archives, through the command."""

import json
import random

import pytest

from archives import blob, opened, resealed
from harness import TARGET
from read_archive import CHUNK_SIZE


@pytest.fixture
def copies(reprise):
    """With no kernel, to be small: `y` is a stored input, and `z` is stored only as an output."""
    reprise.record(reprise.write("p.yaml", {
        "buffers": {"x": {"type": "u8", "shape": [4], "init": {"values": [1, 2, 3, 4]}},
                    "y": {"type": "u8", "shape": [4]}, "z": {"type": "u8", "shape": [5]}},
        "steps": [{"copy": "x", "to": "y"}, {"fill": "z", "value": 7}],
        "outputs": {"y": {}, "z": {}}}), "a.reprise")
    return reprise / "a.reprise"


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 1 << at % 8]) + data[at + 1:]


def verdicts(reprise, *arguments):
    """Without checking thousands of results against their schema."""
    run = reprise.plain(*arguments, "--json", "-")
    return run.status, {result["archive"]: result["verdict"]
                        for result in json.loads(run.out)["results"]}


@pytest.mark.once
def test_every_truncation_and_every_flipped_byte_is_invalid(reprise, copies):
    data = copies.read_bytes()
    damaged = {"bad/longer.reprise": data + b"\0", "bad/twice.reprise": data + data}
    for at in range(len(data)):
        damaged[f"bad/cut{at}.reprise"] = data[:at]
        damaged[f"bad/flip{at}.reprise"] = flipped(data, at)
    for name, content in damaged.items():
        reprise.write(name, content)
    expected = 2, dict.fromkeys(damaged, "invalid")
    assert verdicts(reprise, "verify", "bad") == expected
    assert verdicts(reprise, "replay", "--target", TARGET, "bad") == expected


@pytest.mark.once
def test_replay_of_a_large_archive_uses_no_damaged_byte(reprise, copies):
    """Past 32 MiB, replay checks only what it reads."""
    archive = opened(copies)
    noise = [random.Random(i).randbytes(CHUNK_SIZE) for i in range(9)]
    copies.write_bytes(resealed(archive, noise))
    frames = opened(copies).chunks
    x, z, unused = (frames[blob(data)["chunks"][0]] for data in (b"\1\2\3\4", b"\7" * 5, noise[0]))

    def replay_with_flip(at):
        with copies.open("r+b") as file:
            file.seek(at)
            byte = file.read(1)
            file.seek(at)
            file.write(flipped(byte, 0))
            file.flush()
            status, verdict = verdicts(reprise, "replay", "--target", TARGET, "a.reprise")
            assert verdicts(reprise, "verify", "a.reprise") == (2, {"a.reprise": "invalid"})
            file.seek(at)
            file.write(byte)
        return status, verdict["a.reprise"]

    for at in range(x["offset"], x["offset"] + x["size"], 16):
        assert replay_with_flip(at) == (2, "invalid")
    assert replay_with_flip(unused["offset"] + 99) == (0, "identical")
    # Equal digests decide, and the golden's bytes are read only once the result differs.
    in_golden = z["offset"] + z["size"] // 2
    assert replay_with_flip(in_golden) == (0, "identical")
    archive.recording["program"]["steps"][1]["pattern"] = b"\6"
    copies.write_bytes(resealed(archive, noise))
    assert verdicts(reprise, "replay", "--target", TARGET, "a.reprise")[0] == 1
    assert replay_with_flip(in_golden) == (2, "invalid")
