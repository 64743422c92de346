"""What no target can hold is refused before it is made, and long work stops when told to."""

import os
import signal
import struct

import pytest

from archives import blob, sealed
from limits import GIB, MIB, assert_refused, of_buffer, program
from read_archive import CHUNK_SIZE
from running import Running, status_fields, wait_until

pytestmark = pytest.mark.once
HUGE = 400 * GIB


def hole(path, size, start=b""):
    """A file that takes no room on the disk."""
    path.write_bytes(start)
    os.truncate(path, len(start) + size)


def array_of_zeros(path, shape, order=False, descr="<f4"):
    header = repr({"descr": descr, "fortran_order": order, "shape": shape}).encode()
    hole(path, 4 * shape[0] * shape[1], b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header)


def with_input(init, size, count=1):
    inputs = {f"in{i}": {"type": "f32", "shape": [size // 4], "init": init} for i in range(count)}
    return program(buffers={"x": {"type": "u8", "shape": [1]}, **inputs})


@pytest.mark.parametrize("init", [{"uniform": [0, 1]}, {"normal": [0, 1]}, {"fill": 1}])
@pytest.mark.parametrize("size, count", [(HUGE, 1), (GIB // 2, 800)])
def test_generated_inputs(reprise, init, size, count):
    reprise.write("small.yaml", program())
    reprise.record("small.yaml", "a.reprise")
    reprise.write("p.yaml", with_input(init, size, count))
    for command in (["record", "-o", "b.reprise"], ["check"], ["check", "--against", "a.reprise"],
                    ["bisect", "--against", "a.reprise"]):
        assert_refused(reprise, "too little memory: it needs 400 GiB, and the largest target has 1",
                       *command, "p.yaml", "--target=cpu", status=125)
    assert not (reprise / "b.reprise").exists()


@pytest.mark.parametrize("form", [{}, {"order": True}, {"descr": ">f4"}])
def test_input_files(reprise, form):
    array_of_zeros(reprise / "a.npy", (1 << 17, 1 << 20), **form)
    reprise.write("p.yaml", program(buffers={"x": {"init": {"file": "a.npy"}}},
                                    outputs={"x": {"expect": "a.npy"}}))
    run = reprise.run("check", "p.yaml", "--target=cpu")
    assert run.outcome("cpu") == (125, "skipped") and "needs 512 GiB" in run.err


def archive_of_recipe(size):
    recipe = {"kind": "uniform", "type": "u8"}
    data = {"blob": blob(bytes(CHUNK_SIZE), size // CHUNK_SIZE), "recipe": recipe}
    return sealed(of_buffer(data, size))


def test_an_archive_of_recipes(reprise):
    reprise.write("a.reprise", archive_of_recipe(60 * GIB))
    for command in "replay", "accept", "bisect":
        assert_refused(reprise, "too little memory: it needs 60 GiB, and cpu has 1", command,
                       "a.reprise", "--target=cpu", status=125)


def test_a_generated_matrix(reprise):
    vector = {"type": "f32", "shape": [1 << 20]}
    reprise.write("p.yaml", program(buffers={"x": vector, "v": vector}, steps=[
        {"op": "SpMV", "in": ["v"], "out": ["x"], "with": {"pattern": "random", "nnz": 1 << 36}}]))
    assert_refused(reprise, "too little memory", "check", "p.yaml", "--target=cpu", status=125)


@pytest.mark.parametrize("name, limit, command", [
    ("a.tokens", "128 MiB, the limit for a list of tokens", ["check"]),
    ("r.json", "512 MiB, the limit for a file of results", ["report"]),
    ("r.json", "512 MiB, the limit for a file of results", ["replay", "a.reprise", "--resume"]),
    ("r.json", "512 MiB, the limit for a file of results", ["check", "p.yaml", "--only-failed"]),
])
def test_files_that_are_read_whole(reprise, name, limit, command):
    hole(reprise / name, HUGE)
    assert_refused(reprise, f"{name} is larger than {limit}", *command, name)
    assert (reprise / name).stat().st_size == HUGE


@pytest.mark.parametrize("step", [
    {"kernel": "k", "binary": "big", "block": [1], "grid": [1]},
    {"op": "SpMV", "in": ["x"], "out": ["x"], "with": {"matrix": "big"}}])
def test_files_that_a_step_names(reprise, step):
    hole(reprise / "big", HUGE)
    reprise.write("p.yaml", program(steps=[step]))
    assert_refused(reprise, "big is larger than 2047 MiB", "check", "p.yaml", "--target=cpu")


def test_a_list_of_too_many_tokens(reprise):
    reprise.write("a.tokens", "\n" * MIB + "a\n")
    assert_refused(reprise, "a.tokens has more than 1048576 lines", "check", "a.tokens")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_generating_stops_at_a_signal(reprise, number):
    """A quarter of this machine's memory is let in, and is never filled."""
    size = min(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE") // 4, 4 * GIB)
    reprise.write("p.yaml", with_input({"normal": [0, 1]}, size))
    with Running(reprise, "record", "p.yaml", "-o", "a.reprise", "--target=cpu") as running:
        wait_until(lambda: int(status_fields(running.process.pid)[11]) > 20)
        running.process.send_signal(number)
        run = running.finish()
    # Had it gone on, the signal would have been noticed on the way to the reference.
    assert (run.status, run.column("target")) == (-number, ["cpu"])
    assert run.on("cpu")["unfinished"] and run.on("cpu")["reason"] == "interrupted"
    assert sorted(os.listdir(reprise.folder)) == ["out.json", "out.log", "p.yaml"]
