"""Files as people save them give the clean file's result, or a message with the cause."""

import json
import shutil

import pytest
import yaml

from archives import opened
from programs import FAULTS, record_scale

FOLDER = "mes données (été)"
BOM = "\ufeff"
PROGRAM = """\
# y = (x + 1) * 0.5
seed: 1
sizes: {n: 100}
buffers:
  x:
    type: f32
    shape: [n]
    init: {uniform: [0.001, 1]}
  y: {type: f32, shape: [n]}
  w: {type: f32, shape: [2], init: {values: [0.5, 2]}}
steps:
  - kernel: scale
    source: faults.hip
    block: [256]
    threads: [n]
    args: [x, y, {f32: 0.5}, {i32: n}]
outputs:
  y: {rtol: 0.001}
"""
TOKENS = "# two\ngemm_f32_nn_m_2_n_3_k_4\ngemm_f64_nt_m_1_n_1_k_1\n"
STACKS = """\
- name: old
  env:
    LEVEL: 1
- name: new
  env:
    LEVEL: 2
"""
MATRIX = "%%MatrixMarket matrix coordinate real general\n2 2 3\n1 1 0.5\n2 1 0.001\n2 2 3\n"

ANY_TEXT = {
    "clean": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: BOM + text,
    "bom and crlf": lambda text: BOM + text.replace("\n", "\r\n"),
    "no last newline": str.rstrip,
    "blank lines": lambda text: "\n" + text.replace("\n", "\n\n"),
    "trailing blanks": lambda text: text.replace("\n", " \t\n"),
}
ANY_YAML = {
    **ANY_TEXT,
    "utf-16": lambda text: text.encode("utf-16"),
    "json": lambda text: json.dumps(yaml.safe_load(text)),
    "json with tabs and a bom": lambda text: BOM + json.dumps(yaml.safe_load(text), indent="\t"),
    "compact json": lambda text: json.dumps(yaml.safe_load(text), separators=",:"),
    "markers": lambda text: f"%YAML 1.2\n---\n{text}...\n",
    "comments": lambda text: text.replace("\n", " # é\n"),
}
NUMBERS = {
    "exponent": lambda text: text.replace("0.001", "1e-3").replace("0.5", "5E-01"),
    "bare point": lambda text: text.replace("0.001", ".001").replace("0.5", ".5"),
    "sign": lambda text: text.replace("0.5", "+0.50"),
}


def write_all(reprise, text, forms, suffix):
    return [reprise.write(f"{FOLDER}/{name}{suffix}", form(text)) for name, form in forms.items()]


def outputs(run):
    assert run.status == 0, run.err
    found = [[output["sha256"] for output in result["outputs"]] for result in run.results]
    assert found and all(found)
    return found


@pytest.mark.once
def test_program_files(reprise):
    paths = write_all(reprise, PROGRAM, {**ANY_YAML, **NUMBERS}, ".yaml")
    shutil.copy(FAULTS, reprise / FOLDER)
    run = reprise.run("record", *paths, "-o", f"{FOLDER}/sorties é/", "--target", "ref")
    assert run.status == 0, run.err
    programs = [{**opened(reprise / result["archive"]).recording["program"], "name": None}
                for result in run.results]
    assert programs == programs[:1] * len(paths)
    assert programs[0]["outputs"][0]["rule"]["rtol"] == 0.001
    assert reprise.run("verify", FOLDER).status == 0


@pytest.mark.once
def test_sources(reprise):
    source = "#define TWO \\\n  2\n// déjà\n__global__ void k(int *y)\n{\n  *y = TWO;\n}\n"
    paths = [
        reprise.write(path.with_suffix(".yaml"), {
            "buffers": {"y": {"type": "i32", "shape": [1]}}, "outputs": {"y": {}},
            "steps": [{"kernel": "k", "source": path.name, "block": 1, "grid": 1, "args": ["y"]}]})
        for path in write_all(reprise, source, {
            name: ANY_TEXT[name] for name in ("clean", "cr", "bom and crlf")}, ".hip")]
    found = outputs(reprise.run("check", "--target", "ref", *paths))
    assert found == found[:1] * len(paths)


def test_token_lists(reprise):
    paths = write_all(reprise, TOKENS, ANY_TEXT, ".tokens") + [reprise.write("A.TXT", TOKENS)]
    found = outputs(reprise.run("check", "--target", "ref", *paths))
    assert found == found[:2] * len(paths)


def test_matrices(reprise):
    forms = {**ANY_TEXT, **NUMBERS, "upper": str.upper, "lower": str.lower,
             "tabs": lambda text: text.replace(" ", "\t"),
             "comments": lambda text: text.replace("\n", "\n% é\n%\n")}
    vector = {"type": "f64", "shape": [2]}
    paths = [
        reprise.write(path.with_suffix(".yaml"), {
            "buffers": {"x": {**vector, "init": {"values": [1, 10]}}, "y": vector},
            "steps": [{"op": "SpMV", "in": ["x"], "out": ["y"], "with": {"matrix": path.name}}],
            "outputs": {"y": {}}})
        for path in write_all(reprise, MATRIX, forms, ".mtx")]
    found = outputs(reprise.run("check", "--target", "ref", *paths))
    assert found == found[:1] * len(paths)


@pytest.mark.once
def test_stacks_files(reprise):
    reprise.env["XDG_STATE_HOME"] = str(reprise / "state")
    archive = record_scale(reprise)
    found = []
    forms = {name: ANY_YAML[name] for name in ("clean", "bom and crlf", "json with tabs and a bom")}
    for path in write_all(reprise, STACKS, forms, ".yaml"):
        run = reprise.on_target("bisect", "--stacks", path, archive)
        assert run.status == 0, run.err
        found.append([(stack["name"], stack["verdict"]) for stack in run.on()["stacks"]])
    assert ("new", "identical") in found[0] and found == found[:1] * len(found)


@pytest.mark.parametrize("name, content, cause", [
    ("p.yaml", PROGRAM.replace("    type", "\ttype"), "p.yaml:6:1: found a tab"),
    ("p.yaml", ("# é\n" + PROGRAM).encode("latin-1"), "must be UTF-8"),
    ("p.yaml", PROGRAM.replace("seed: ", "seed:\xa0"), "no-break space"),
    ("p.yaml", PROGRAM.replace("{f32: 0.5}", "{f32: 0,5}"), "p.yaml:16:"),
    ("p.yaml", PROGRAM.replace("rtol: 0.001", "rtol: 0,001"), "p.yaml:18:"),
    ("p.yaml", PROGRAM.replace("type: f32\n", "type: “f32”\n"), "“f32”"),
    ("t.tokens", TOKENS.encode("utf-16"), "t.tokens: is not UTF-8 text"),
], ids=["tab", "latin-1", "no-break space", "decimal comma", "comma in a rule", "curly quotes",
        "utf-16"])
def test_what_cannot_be_read_names_its_cause(reprise, name, content, cause):
    shutil.copy(FAULTS, reprise.folder)
    reprise.write(name, content)
    run = reprise.plain("check", "--target", "ref", name)
    assert run.status == 2 and cause in run.err, run.err
