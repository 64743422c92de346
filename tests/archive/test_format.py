"""The specification, the Python reader and ordinary tools, against what the C writer wrote."""

import hashlib
import io
import json
import re
import subprocess
from pathlib import Path

import msgpack
import numpy as np
import pytest

from harness import REPRISE
from read_archive import Archive, Invalid, maps_in, understood
from reprise_recipes import generate

ROOT = Path(__file__).parents[2]
SAMPLE = Path(__file__).with_name("sample-v1.reprise")


def read_archive(*arguments):
    return subprocess.run([ROOT / "tools/read_archive.py", *arguments], capture_output=True)


def normal(seed):
    return generate({"kind": "normal", "type": "f32", "seed": seed, "b": 1.0}, 0, 100)


def test_zstd_gives_a_plain_stream_of_canonical_values():
    subprocess.run(["zstd", "-tq", SAMPLE], check=True)
    stream = subprocess.run(["zstd", "-dc", SAMPLE], check=True, capture_output=True).stdout
    values = list(msgpack.Unpacker(io.BytesIO(stream)))
    assert values[0] == {"format": "reprise", "version": 1}
    assert len(values) == 9 and "program" in values[-1]
    assert b"".join(map(msgpack.packb, values)) == stream
    assert all(list(fields) == sorted(fields) for fields in maps_in(values))


def test_fields_have_the_values_that_the_writer_was_given():
    archive = Archive(io.BytesIO(SAMPLE.read_bytes()))
    archive.verify()
    program, golden = archive.recording["program"], archive.recording["goldens"][0]
    assert (program["seed"], program["origin"]) == (2**64 - 1, "captured")
    assert program["skips"] == [{"name": "hip", "value": "déjà vu"}]
    assert [step.get("kind") for step in program["steps"]] == [
        None, "upload", "copy", "fill", "read", "launch", "operator", "free"]
    assert program["steps"][5]["launch"] == {
        "module": 1, "kernel": "scale", "grid": [4, 3, 2], "block": [32, 1, 1], "shared": 1024,
        "arguments": [{"layout": "{u64,ptr}", "bytes": b"\7" + bytes(15),
                       "relocations": [{"at": 8, "buffer": 1, "offset": 4}]}],
        "symbols": [{"name": "table", "buffer": 1}], "attributes": [{"name": "mode", "text": ""}]}
    assert program["steps"][6]["op"]["attributes"][0] == {"name": "axis", "integers": [-1]}
    assert program["outputs"][0] == {
        "name": "y", "range": {"buffer": 1, "size": 400}, "type": "f32", "shape": [100],
        "rule": {"kind": "near", "atol": 0.25, "rtol": 0.125}, "expect_buffer": 0}
    assert golden["stack"]["components"][0]["path"] == b"/opt/caf\xe9/lib.so"
    assert golden["outputs"][0]["sha256"] == hashlib.sha256(normal(2)).digest()
    assert golden["changes"][0] == {"step": 1, "buffer": 2, "hash": 0xFEDCBA9876543210}


def test_the_command_line():
    assert json.loads(read_archive(SAMPLE).stdout)["program"]["name"] == "sample"
    assert read_archive(SAMPLE, "--verify").returncode == 0
    assert len(read_archive(SAMPLE, "--input", "x").stdout) == 400
    assert read_archive(SAMPLE, "--input", "y").stdout == normal(1)
    assert read_archive(SAMPLE, "--output", "y").stdout == normal(2)
    assert read_archive(SAMPLE, "--output", "y", "--golden", "0").stdout == normal(2)
    omitted = read_archive(SAMPLE, "--output", "x", "--golden", "0")
    assert omitted.returncode == 2 and b"not stored" in omitted.stderr


def test_damage_is_invalid():
    data = SAMPLE.read_bytes()
    for at, byte in enumerate(data):
        for damaged in data[:at], data[:at] + bytes([byte ^ 1 << at % 8]) + data[at + 1:]:
            with pytest.raises(Invalid):
                Archive(io.BytesIO(damaged)).verify()


def test_a_required_field_is_refused():
    with pytest.raises(Invalid, match="!streams"):
        understood({"steps": [{"!streams": 1}]})


def test_the_specification_lists_every_row_of_the_tables():
    sources = "".join(path.read_text() for path in (ROOT / "src/archive").rglob("*.c"))
    page = (ROOT / "format/archive.md").read_text()
    written = {
        name.replace("_", ""): [
            named or member
            for named, member in re.findall(r'RP_FIELD\w*\((?:"(.+?)", )?\w+, (\w+)', rows)]
        for name, rows in re.findall(r"RP_SCHEMA\(rp_(\w+),(.*?)\);", sources, re.S)}
    specified = {
        name.lower(): re.findall(r"^\| `(.+?)` \|", text, re.M)
        for name, text in re.findall(r"^### (\w+)\n(.*?)(?=^#|\Z)", page, re.S | re.M)}
    assert len(written) > 30
    assert written == specified
    lists = re.findall(r"const \w+\[\] = \{(.*?)NULL\}", sources, re.S)
    choices = re.findall(r'"(\w+)"', "".join(lists))
    assert "captured" in choices
    assert [name for name in choices if f"`{name}`" not in page] == []


def test_what_record_writes_today(tmp_path):
    x = np.random.default_rng(1).normal(size=(1 << 20) + 3).astype("<f4")
    np.save(tmp_path / "x.npy", x)
    (tmp_path / "copy.yaml").write_text("""\
name: copy
buffers:
  x: {init: {file: x.npy}}
  y: {type: f32, shape: [1048579], init: {uniform: [-1, 1]}}
steps:
  - {copy: x, to: y}
outputs:
  y: {exact: true}
""")
    path = tmp_path / "copy.reprise"
    subprocess.run([REPRISE, "record", tmp_path / "copy.yaml", "-o", path,
                    "--target", "cpu"], check=True)
    archive = Archive(io.BytesIO(path.read_bytes()))
    archive.verify()
    assert len(archive.chunks) == 2
    for chunks in archive.input("x"), archive.output("y"), archive.output("y", golden=-1):
        assert b"".join(chunks) == x.tobytes()
