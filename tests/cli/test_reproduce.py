"""A result's command, given to a shell, gives that result again and no other."""

import json
import shlex
import subprocess

import pytest

from harness import REPRISE, TARGET
from programs import fault, record_scale, write_scale

AWKWARD = "-it's $(touch oops) \"a\" *\n é\\"


def again(reprise, result):
    done = subprocess.run(
        ["sh", "-c", result["command"] + " --json -"], cwd=reprise.folder, capture_output=True,
        env={**reprise.env, "PATH": f"{REPRISE.parent}:{reprise.env['PATH']}"})
    assert done.returncode == 1, done.stderr
    (same,) = [it for it in json.loads(done.stdout)["results"] if not it.get("implied")]
    assert [same[key] for key in ("name", "target", "verdict", "reason")] == [
        result[key] for key in ("name", "target", "verdict", "reason")]
    assert not (reprise / "oops").exists()
    words = shlex.split(result["command"])
    return words[words.index("reprise") + 1]


@pytest.mark.parametrize("command, macro, options", [
    ("replay", "LAST_BIT", ["--exact"]), ("accept", "ONE_WRONG", [])])
def test_of_an_archive(reprise, command, macro, options):
    record_scale(reprise, f"./{AWKWARD}.reprise")
    record_scale(reprise, "other.reprise")
    run = reprise.on_target(command, *options, "--", f"{AWKWARD}.reprise", "other.reprise",
                            env=fault(macro))
    assert again(reprise, run.results[0]) == "replay"


def test_of_one_case_of_a_program(reprise):
    write_scale(reprise, AWKWARD + ".yaml", sizes={"n": [100, 200], "m": {"min": 1, "max": 9}})
    write_scale(reprise, "other.yaml", name="other")
    run = reprise.on_target("record", "-o", "out", "--size", "m=2", f"./{AWKWARD}.yaml",
                            "other.yaml", env=fault("ONE_WRONG"))
    failures = [result for result in run.results if result["target"] == TARGET]
    assert [again(reprise, result) for result in failures] == ["check"] * 3


def test_of_a_diff_with_an_archive_gone(reprise):
    for path in ["a/kept.reprise", "a/[gone].reprise", "b/kept.reprise"]:
        record_scale(reprise, path, name=path[2:-8].strip("[]"))
    run = reprise.run("diff", "a", "b", "--strict")
    gone = [result for result in run.results if result["name"] == "gone"]
    assert again(reprise, gone[0]) == "diff"


@pytest.mark.once
@pytest.mark.parametrize("words", [
    ["scale.reprise", "--stacks", "stacks.yaml"],
    ["scale.yaml", "--against", "scale.reprise", "--size", "n=100"],
])
def test_of_a_bisection(reprise, words):
    reprise.record(write_scale(reprise), "scale.reprise", "--size", "n=100")
    reprise.write("stacks.yaml", [{"name": "old", "env": fault("NOTHING")},
                                  {"name": "new", "env": fault("ONE_WRONG")}])
    run = reprise.on_target("bisect", *words, "--junit", "out.xml", "--html", "out.html",
                            env=fault("ONE_WRONG"))
    assert run.on()["finding"] in (reprise / "out.xml").read_text()
    assert again(reprise, run.on()) == "bisect"
