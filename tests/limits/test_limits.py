"""Past each limit of docs/limits.md, the command refuses quickly and in little memory."""

import os
import struct

import pytest
import zstandard

from archives import HEADER, blob, closing_frame, frame, sealed
from limits import GIB, MIB, TIB, assert_refused, capped, of_buffer, program
from read_archive import CHUNK_SIZE, sha256

pytestmark = pytest.mark.once  # sanitizers reserve terabytes of address space


def declaring(size, padding=0):
    """A zstd frame that says it holds `size` bytes, and holds `padding` blocks of 128 KiB."""
    block = (1 << 20).to_bytes(3, "little") + bytes(1 << 17)
    return struct.pack("<IBBQ", 0xFD2FB528, 0xC0, 0x38, size) + block * padding + b"\1\0\0"


def of_goldens(fields, count=1):
    return sealed({"program": {"name": "p"},
                   "goldens": [{"kind": "cpu", "target": "cpu", **fields}] * count})


def repeated_chunk():
    return sealed(of_buffer({"blob": blob(bytes(CHUNK_SIZE), 1 << 18)}, TIB), [bytes(CHUNK_SIZE)])


def repeated_recipe():
    recipe = {"kind": "uniform", "type": "u8"}
    return sealed(of_buffer({"blob": blob(bytes(CHUNK_SIZE), 1 << 18), "recipe": recipe}, TIB))


def nested(depth):
    return [nested(depth - 1)] if depth else 0


ARCHIVES = {
    "a bomb": (lambda: sealed(declaring(GIB)), "expands to 1073741824 bytes, past its limit"),
    "the recording": (lambda: sealed(declaring(4 * GIB + 1, 130)), "past its limit of 4294967296"),
    "the model": (lambda: sealed({"goldens": [{}] * MIB}), "more memory than the limit"),
    "a count": (lambda: sealed(zstandard.compress(b"\x81\xa7goldens\xdd\xff\xff\xff\xff")),
                "longer than the data that holds it"),
    "nesting": (lambda: sealed({"z": nested(33)}), "nested deeper than the limit of 32"),
    "a blob": (lambda: sealed(of_buffer({"blob": {"size": TIB + 1}}, TIB + 1)),
               "past the limit of 1099511627776"),
    "goldens": (lambda: of_goldens({}, 16385), "16385 goldens are past the limit"),
    "components": (lambda: of_goldens({"stack": {"components": [{}] * 1025}}), "1025 components"),
    "variables": (lambda: of_goldens({"stack": {"environment": [{}] * 1025}}), "1025 variables"),
    "a repeated chunk": (repeated_chunk, "its data expands to 1099511627776 bytes"),
    "a recipe": (repeated_recipe, "its data expands to 1099511627776 bytes"),
    "the index": (lambda: sealed({})[:-44] + struct.pack("<I8s32x", GIB + 1, b"reprise"),
                  "an index of 1073741825 bytes is past the limit"),
    "an index that is not there": (
        lambda: sealed({})[:-44] + struct.pack("<I8s32x", GIB, b"reprise"), "the index: damaged"),
    "a frame": (lambda: frame(HEADER)
                + closing_frame([{"size": 4 * GIB + 1}, {"size": 1}]),
                "frames[0]: a size is outside its limits"),
}


@pytest.mark.parametrize("name", ARCHIVES)
def test_archives(reprise, name):
    make, message = ARCHIVES[name]
    reprise.write("a.reprise", make())
    for command in ["verify"], ["inspect"], ["extract", "-o", "out"], ["replay", "--target=ref"]:
        assert_refused(reprise, message, *command, "a.reprise")
    assert os.listdir(reprise.folder) == ["a.reprise"]


def test_a_chunk_that_expands_past_its_size(reprise):
    frames = [frame(HEADER), declaring(GIB),
              frame(of_buffer({"blob": blob(b"x")}, 1))]
    entries = [{"sha256": sha256(data), "size": len(data)} for data in frames]
    entries[1].update(chunk=sha256(b"x"), chunk_size=1)
    reprise.write("a.reprise", b"".join(frames) + closing_frame(entries))
    assert_refused(reprise, "past its limit of 65537", "verify", "a.reprise")


def test_a_long_program_is_within_the_limits(reprise):
    launch = {"kernel": "k", "block": [256, 1, 1], "grid": [4, 1, 1], "arguments": [
        {"bytes": bytes(8), "relocations": [{}]}, {"bytes": bytes(4)}]}
    recording = of_buffer({"blob": blob(b"x")}, 1)
    recording["program"].update(
        modules=[{"kind": "hip", "files": [{"name": "a", "blob": blob(b"x")}]}],
        steps=[{"kind": "launch", "launch": launch}] * 30_000)
    reprise.write("a.reprise", sealed(recording, [b"x"]))
    assert capped(reprise, "verify", "a.reprise").returncode == 0


def loops(body, *counts):
    for i, count in enumerate(counts):
        body = [{"for": {f"k{i}": count}, "steps": body}]
    return program(steps=body)


def launch(**changes):
    return program(steps=[{"kernel": "k", "source": "k.hip", "block": [1], "grid": [1], **changes}])


def struct_in_struct(depth):
    return {"struct": [struct_in_struct(depth - 1)]} if depth else {"u8": 1}


def laughs(first, later, count):
    return first + "".join(later.format(i, i - 1) for i in range(1, count))


PROGRAMS = {
    "the file": (lambda: "#" * (16 * MIB + 1), "larger than 16 MiB"),
    "nesting": (lambda: "[" * MIB, "nest more than 100 deep"),
    "aliases": (lambda: laughs("a0: &a0 [0]\n", "a{0}: &a{0} [*a{1}, *a{1}]\n", 60),
                "more than 4194304 values"),
    "values": (lambda: "[" + "0," * (5 * MIB) + "]", "more than 4194304 values"),
    "sizes": (lambda: program(sizes={f"n{i}": 1 for i in range(257)}), "more than 256 sizes"),
    "cases": (lambda: program(sizes={f"n{i}": [1, 2] for i in range(64)}), "more than 4096 cases"),
    "an expression": (lambda: program(seed="(" * MIB + "1" + ")" * MIB), "more than 64 deep"),
    "steps": (lambda: loops([{"fill": "x", "value": 1}], 1 << 20, 1 << 20), "than 1048576 steps"),
    "empty loops": (lambda: loops([], *[1 << 20] * 3), "the loops expand to more than"),
    "dimensions": (lambda: program(buffers={"x": {"type": "u8", "shape": [1] * 33}}),
                   "more than 32 dimensions"),
    "buffers": (lambda: program(buffers={"x": {"type": "u8", "shape": [TIB + 1],
                                               "init": {"uniform": [0, 9]}}}), "more than 1 TiB"),
    "a name": (lambda: program(name="n" * MIB), "longer than 240 bytes"),
    "arguments": (lambda: launch(args=[{"f64": 1}] * 8193), "more than 65536 bytes"),
    "structs": (lambda: launch(args=[struct_in_struct(33)]), "nests over 32 structs"),
    "a grid": (lambda: launch(grid=[1 << 32]), "does not fit in 32 bits"),
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_program_files(reprise, name):
    make, message = PROGRAMS[name]
    reprise.write("k.hip", "__global__ void k() {}")
    reprise.write("p.yaml", make())
    assert_refused(reprise, message, "check", "--target=ref", "p.yaml")


SOURCES = {
    "size": (lambda: " " * (32 * MIB + 1), 2, "32 MiB"),
    "macros": (lambda: laughs("#define A0 1\n", "#define A{0} A{1} A{1}\n", 60) + "A59", 1,
               "come to more than 8388608 tokens"),
    "includes": (lambda: '#include "k.hip"\n', 1, "includes nest more than 200 deep"),
    "conditions": (lambda: "#if " + "(" * 100_000 + "\n#endif\n", 1, "condition nests too deep"),
}


@pytest.mark.parametrize("name", SOURCES)
def test_sources(reprise, name):
    make, status, message = SOURCES[name]
    reprise.write("k.hip", make() + "\n__global__ void k() {}\n")
    reprise.write("p.yaml", launch())
    assert_refused(reprise, message, "check", "--target=ref", "p.yaml", status=status)


def test_a_length_in_an_input_file_is_not_trusted(reprise):
    header = b"{'descr': '<f8', 'fortran_order': True, 'shape': (1000000, 100000), }"
    reprise.write("a.npy", b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header)
    reprise.write("p.yaml", program(buffers={"x": {"init": {"file": "a.npy"}}}))
    assert_refused(reprise, "800000000000", "check", "--target=ref", "p.yaml")

    reprise.write("a.mtx", f"%%MatrixMarket matrix coordinate real general\n1 1 {TIB}\n1 1 1\n")
    vector = {"type": "f32", "shape": [1]}
    reprise.write("p.yaml", program(buffers={"x": vector, "v": vector}, steps=[
        {"op": "SpMV", "in": ["v"], "out": ["x"], "with": {"matrix": "a.mtx"}}]))
    assert_refused(reprise, "ends after 1 of its", "check", "--target=ref", "p.yaml")


@pytest.mark.parametrize("token", [
    "gemm_f32_nn_m_4000000_n_4000000_k_4000000",
    "spmv_f32_csr_alg1_random_m_2000000_n_2000000_nnz_2000000000000",
    "complex_forward_len_100000_100000_1000_single_ip_batch_1"])
def test_a_token_that_is_too_large_is_skipped(reprise, token):
    assert_refused(reprise, "too little memory", "check", "--target=ref", token, status=125)


def test_results_nested_too_deep(reprise):
    reprise.write("r.json", "[" * MIB)
    assert_refused(reprise, "depth", "report", "r.json")
