"""Usage, exit statuses, and the commands that run no kernel."""

import hashlib
import json

import numpy as np
import pytest

from harness import TARGET
from programs import FAULTS, fault, one_kernel, record_scale, write_scale

COMMANDS = ["init", "record", "check", "replay", "accept", "verify", "inspect", "extract",
            "targets"]


@pytest.mark.parametrize("command", COMMANDS)
def test_help(reprise, command):
    assert f"  {command} " in reprise.plain("--help").out
    run = reprise.plain(command, "--help")
    assert run.status == 0 and f"example: reprise {command}" in run.out and "--json" in run.out
    assert reprise.plain("help", command).out == run.out


@pytest.mark.parametrize(
    "line, words",
    [
        ("frobnicate", "unknown command 'frobnicate'"),
        ("replay", "replay needs PATH"),
        ("replay a --frob", "unknown option --frob"),
        ("replay a --exa", "unknown option --exa"),
        ("replay a -x", "unknown option -x"),
        ("replay a --repeat", "--repeat needs a value"),
        ("replay a --repeat 0", "--repeat '0': expected a whole number"),
        ("replay a --repeat -1", "--repeat '-1': expected a whole number"),
        ("replay a --timeout nan", "--timeout 'nan': expected a number above 0"),
        ("replay a --target gpu", "unknown target 'gpu'"),
        ("replay a --size n=1", "replay does not take --size"),
        ("replay a --json missing/r.json", "cannot write missing/r.json"),
        ("replay --json a.reprise b.reprise", "--json takes the file to write"),
        ("replay .", "no .reprise file in this folder"),
        ("replay missing.reprise", "missing.reprise: No such file"),
        ("replay scale.yaml", "scale.yaml: "),
        ("inspect a b", "unexpected argument b"),
        ("inspect scale.yaml", "scale.yaml: "),
        ("extract a.reprise", "extract needs -o"),
        ("record scale.yaml", "record needs -o"),
        ("record scale.yaml -o scale.yaml", "--force replaces it"),
        ("record scale.yaml -o scale.yaml/a.reprise", "scale.yaml: not a folder"),
        ("record missing.yaml -o a.reprise", "missing.yaml: No such file"),
        ("record -o a.reprise python infer.py", "an application to capture goes after --"),
        ("replay a --exact=no", "--exact takes no value"),
        ("check faults.hip", "is a source; give a program file"),
        ("record a.reprise -o b.reprise", "is an archive, not a program file"),
        ("check scale.yaml --size m=1", "no program has a size 'm'"),
        ("check scale.yaml --size n", "expected NAME=N"),
        ("check scale.yaml --size n=1001", "scale.yaml:"),
        ("check scale.yaml --filter other", "leave no case"),
        ("check scale.yaml --against missing.reprise", "missing.reprise: No such file"),
        ("accept a --rule y", "expected GLOB={...}"),
    ],
)
def test_bad_usage_gets_one_message_and_changes_nothing(reprise, line, words):
    write_scale(reprise)
    before = {path: path.read_bytes() for path in reprise.folder.iterdir()}
    run = reprise.plain(*line.split())
    assert run.status == 2
    assert words in run.err and len(run.err.splitlines()) == 1
    assert {path: path.read_bytes() for path in reprise.folder.iterdir()} == before


def test_a_bad_program_names_its_place_and_leaves_the_archive(reprise):
    archive = record_scale(reprise)
    before = archive.read_bytes()
    reprise.write("bad.yaml", "name: bad\nbuffers:\n  x: {typ: f32}\n")
    run = reprise.plain("record", "bad.yaml", "-o", archive, "--force", "--target", f"ref,{TARGET}")
    assert run.status == 2 and archive.read_bytes() == before
    (message,) = run.err.splitlines()
    assert "bad.yaml:3:7: " in message and "'type'" in message


def test_a_failure_outranks_bad_input_which_outranks_a_pass(reprise):
    record_scale(reprise)
    both = ["scale.reprise", "missing.reprise"]
    assert reprise.on_target("replay", *both, env=fault("ONE_WRONG")).status == 1
    run = reprise.on_target("replay", *both)
    assert (run.status, run.document["planned"]) == (2, 2)
    assert [result["verdict"] for result in run.results] == ["identical", "invalid"]


def test_a_skip_is_no_pass_and_strict_honours_the_programs_own(reprise):
    record_scale(reprise, skip={"ref": "because"})
    record_scale(reprise, "plain.reprise")
    run = reprise.run("replay", "scale.reprise", "--target", f"ref,{TARGET}", "--strict")
    assert run.outcome("ref") == (125, "skipped") and run.on("ref")["reason"] == "because"
    assert "nothing passed on ref" in run.err
    assert reprise.run("replay", ".", "--target", "ref", "--strict").status == 0
    run = reprise.run("replay", "plain.reprise", "--target", "ref", "--stored-binary", "--strict")
    assert run.outcome("ref") == (1, "skipped")


def test_a_target_that_is_named_but_absent_is_an_error(reprise):
    run = reprise.run("replay", record_scale(reprise), "--target", f"cuda:99,{TARGET}")
    assert run.outcome("cuda:99") == (1, "error") and run.on()["verdict"] == "identical"


def test_the_default_target_is_the_first_gpu_else_cpu(reprise):
    targets = reprise.run("targets").document["targets"]
    assert [(it["target"], it["state"]) for it in targets[:2]] == [("ref", "ready"),
                                                                   ("cpu", "ready")]
    assert all(it["stack" if it["state"] == "ready" else "reason"] for it in targets)
    gpus = [it["target"] for it in targets if it["state"] == "ready" and ":" in it["target"]]
    (result,) = reprise.run("replay", record_scale(reprise)).results
    assert result["target"] == (gpus[0].split(":")[0] if gpus else "cpu")


def test_filters_choose_by_name_or_path(reprise):
    archive = record_scale(reprise).read_bytes()
    for name in ["all/a.reprise", "all/deep/b.reprise", "all/._a.reprise", "all/notes.txt"]:
        reprise.write(name, archive if name[4] in "ad" else b"junk")

    def chosen(*options):
        return [result["archive"] for result in reprise.run("verify", "all", *options).results]

    assert chosen() == chosen("--filter", "sca*") == ["all/a.reprise", "all/deep/b.reprise"]
    assert chosen("--filter", "b") == chosen("--exclude", "a") == ["all/deep/b.reprise"]
    assert chosen("--exclude", "*/deep/*") == ["all/a.reprise"]


def test_what_kernels_print_stays_out_of_the_json(reprise):
    source = '__global__ void k(int *y) { *y = 1; printf("hello\\n"); }'
    program = one_kernel(reprise, source, {"y": {"type": "i32", "shape": []}}, ["y"], block=1)
    run = reprise.on_target("check", program)
    assert run.status == 0 and "hello" in run.err and "hello" not in run.out


def test_json_goes_to_a_file_beside_the_text(reprise):
    run = reprise.plain("verify", record_scale(reprise).name, "--json", "result.json")
    assert run.out == "identical  scale.reprise\npassed: 1 identical\n"
    assert json.loads((reprise / "result.json").read_text())["results"][0]["name"] == "scale"


def test_odd_names_stay_text(reprise):
    name = "a \x1b[2J\n\"é' $(x).reprise"
    record_scale(reprise, name)
    run = reprise.on_target("replay", name)
    assert run.on()["archive"] == name and "a \\x1b[2J\\x0a\"é' $(x).reprise" in run.err
    (reprise / name).rename(reprise / "caf\udce9.reprise")
    assert reprise.on_target("replay", ".").outcome() == (0, "identical")


def test_trace_shows_the_launches(reprise):
    run = reprise.on_target("replay", record_scale(reprise), "--trace")
    assert any(
        line.startswith(f"trace {TARGET}: ") and "scale" in line for line in run.err.split("\n")
    )


def test_inspect_and_verify_need_no_compiler(reprise):
    archive, env = record_scale(reprise), {"PATH": "/nowhere", "XDG_CACHE_HOME": "/nowhere"}
    assert reprise.run("verify", archive, env=env).status == 0
    text = reprise.plain("inspect", archive, env=env).out
    for line in [
        "size n = 1000",
        "x: f32[1000], uniform",
        "1  scale<<<(4, 1, 1), (256, 1, 1)>>>",
        "source: faults.hip",
        "goldens (2)",
    ]:
        assert line in text


def test_extract_gives_what_record_takes_back(reprise):
    digest = reprise.goldens(record_scale(reprise))[1]["outputs"][0]["sha256"]
    (reprise / FAULTS.name).unlink()
    assert reprise.run("extract", "scale.reprise", "-o", "out").status == 0
    x = np.load(reprise / "out/inputs/x.npy")
    for target in ["ref", TARGET]:
        y = np.load(reprise / f"out/golden/{target}/y.npy")
        assert hashlib.sha256(y.tobytes()).hexdigest() == digest and (y == (x + 1) * 3).all()
    assert (
        reprise.record("out/program.yaml", "again.reprise").on()["outputs"][0]["sha256"] == digest
    )
    assert reprise.record("out/program.yaml", "scale.reprise").outcome() == (0, "identical")


def test_extract_replaces_nothing(reprise):
    mine = reprise.write("out/program.yaml", "mine")
    run = reprise.plain("extract", record_scale(reprise), "-o", "out")
    assert run.status == 2 and "out/program.yaml exists already" in run.err
    assert list((reprise / "out").iterdir()) == [mine] and mine.read_text() == "mine"


def test_a_link_to_a_folder_that_is_gone_does_not_pass(reprise):
    record_scale(reprise)
    (reprise / "unmounted").symlink_to("gone")
    run = reprise.plain("verify", ".")
    assert run.status == 2 and "unmounted: leads nowhere" in run.err
