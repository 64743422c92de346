"""The JSON Schema of program files takes what the manual and the corpus hold, and no nonsense."""
import json
import re
from pathlib import Path

import jsonschema
import pytest
import yaml

ROOT = Path(__file__).resolve().parents[2]
SCHEMA = json.loads((ROOT / "format/program.schema.json").read_text())
WHOLE = jsonschema.Draft202012Validator(SCHEMA)
PART = jsonschema.Draft202012Validator({**SCHEMA, "required": []})
PROGRAMS = sorted(ROOT.glob("corpus/**/*.yaml"))

SOUND = """
sizes: {n: 4}
buffers:
  x: {type: f32, shape: [n], init: {fill: 0}}
steps:
  - {kernel: k, source: k.hip, block: [4], grid: [1], args: [x, {u32: n}]}
outputs: {x: {ulp: 2}}
"""

SPOILED = [
    ("sizes:", "size:"),
    ("sizes:", "wave: 16\nsizes:"),
    ("sizes:", "skip: {rocm: slow}\nsizes:"),
    ("sizes:", "name: a/b\nsizes:"),
    ("{n: 4}", "{n: []}"),
    ("{n: 4}", "{n: {min: 1}}"),
    ("type: f32", "type: float"),
    ("shape: [n], ", ""),
    ("[n]", "[-1]"),
    ("{fill: 0}", "{fill: 0, values: [0]}"),
    ("{fill: 0}", "{uniform: [0]}"),
    ("kernel: k, ", ""),
    ("source: k.hip", "source: k.hip, binary: k.ptx"),
    ("[4]", "[1, 1, 1, 1]"),
    ("grid: [1]", "grid: [1], threads: [4]"),
    ("grid: [1], ", ""),
    ("{u32: n}", "4"),
    ("{u32: n}", "{u32x5: [1, 2, 3, 4, 5]}"),
    ("{u32: n}", "{struct: {}}"),
    ("steps:", "steps:\n  - {copy: x}"),
    ("steps:", "steps:\n  - {for: 3, steps: []}"),
    ("{x: {ulp: 2}}", "{}"),
    ("ulp: 2", "ulp: 2, atol: 1"),
    ("ulp: 2", "exact: false"),
    ("ulp: 2", "rtol: -1"),
]


def examples():
    """The manual's YAML blocks that are a program or a part of one."""
    for page in [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))]:
        blocks = re.findall(r"^```yaml\n(.*?)^```", page.read_text(), re.M | re.S)
        for index, block in enumerate(blocks):
            value = yaml.safe_load(block)
            if isinstance(value, dict) and value.keys() & {"sizes", "buffers", "outputs", "steps"}:
                yield pytest.param(value, id=f"{page.name}-{index}")


def test_the_schema_is_one():
    jsonschema.Draft202012Validator.check_schema(SCHEMA)
    WHOLE.validate(yaml.safe_load(SOUND))
    assert len(list(examples())) >= 6 and PROGRAMS


@pytest.mark.parametrize("example", examples())
def test_examples_validate(example):
    PART.validate(example)


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.name)
def test_the_corpus_validates(path):
    WHOLE.validate(yaml.safe_load(path.read_text()))


@pytest.mark.parametrize("old, new", SPOILED)
def test_nonsense_does_not(old, new):
    assert not WHOLE.is_valid(yaml.safe_load(SOUND.replace(old, new)))
