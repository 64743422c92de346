"""A kernel can reach what its process hands back. The double stands in for one that rewrites it."""

import copy
import json

import pytest

from programs import fault, record_scale

pytestmark = pytest.mark.once


def forge(reprise, double, what, content, *command):
    env = {"LD_PRELOAD": double, f"DOUBLE_{what}": str(reprise.write("forged", content))}
    return reprise.plain(*command, "--target", "cpu", env=env)


@pytest.mark.parametrize("text", ["[", "[]", "{}", '{"verdict": "fine"}', "[" * 9999])
def test_what_is_no_result_is_an_error(reprise, copying, system_double, text):
    run = forge(reprise, system_double, "RESULT", text, "replay", *[copying] * 5)
    assert run.status == 1 and "the run left no verdict" in run.out


def test_a_result_cannot_speak_for_the_command(reprise, copying, system_double):
    old = copying.read_bytes()
    result = reprise.on_target("replay", copying).on()
    result.update(stored=True, name="other", target="cuda", rank=7, command="echo", sealed=False)
    run = forge(reprise, system_double, "RESULT", result, "accept", copying, "--json", "out.json")
    assert run.status == 0
    (seen,) = json.loads((reprise / "out.json").read_text())["results"]
    assert (seen["name"], seen["target"], seen["stored"]) == ("a", "cpu", False)
    assert "rank" not in seen and seen.get("command") != "echo" and copying.read_bytes() == old


def reports(command):
    """No command replaces another's."""
    return ["--json", f"{command}.json", "--junit", f"{command}.xml", "--html", f"{command}.html"]


def spoilt(value, replace):
    """Copies of a JSON value, each with one part replaced."""
    if not value or not isinstance(value, (dict, list)):
        return
    for key in value if isinstance(value, dict) else [0]:
        for part in [replace(value[key]), *spoilt(value[key], replace)]:
            changed = copy.copy(value)
            changed[key] = part
            yield changed


@pytest.mark.parametrize("replace", [
    lambda part: None,
    lambda part: {str: "", int: -1, float: -1e300, list: [[]], dict: {}}.get(type(part), 2**62),
], ids=["null", "odd"])
def test_no_result_crashes_the_command(reprise, copying, system_double, replace):
    del reprise.env["REPRISE_CXX"]
    record_scale(reprise)
    document = reprise.on_target("replay", "scale.reprise", env=fault("ONE_WRONG")).document
    result = document["results"][0]
    result.update(
        step=0, kernel="k", details="d", warnings=["w"], libraries=[{"what": "a", "value": "b"}],
        reproducibility=[{"step": 0, "operator": "Gemm", "algorithm": "a", "reproducible": False,
                          "compared": 1, "differing": 1, "elements": 1, "max_ulp": 1}],
        slowdown={"step": 0, "all_steps": False, "seconds": 2.0, "golden": 1.0, "spread": 0.1})
    reprise.env["REPRISE_CXX"] = "no-compiler"
    for forged in spoilt(result, replace):
        run = forge(reprise, system_double, "RESULT", forged, "replay", copying, *reports("replay"))
        assert run.status == 1, forged
        reprise.write("all.json", {**document, "results": [forged]})
        run = reprise.plain("report", "all.json", *reports("report"))
        is_whole = forged["name"] is not None and forged["verdict"] is not None
        assert run.status == (1 if is_whole else 2), (forged, run.err)
        assert is_whole or "result 0 lacks a name or a verdict" in run.err


def test_a_product_is_one_golden_of_its_own_device(reprise, copying, system_double):
    def recorded(name, **changes):
        program = {**json.loads((reprise / "a.yaml").read_text()), **changes}
        reprise.record(reprise.write("other.yaml", program), name, "--force")
        return (reprise / name).read_bytes()

    old = copying.read_bytes()
    reprise.plain("record", "a.yaml", "-o", "ref.reprise", "--target", "ref")
    for product, reason in [
        (b"nonsense", "what the run handed back"),
        (old, "not one golden of this device"),
        ((reprise / "ref.reprise").read_bytes(), "not one golden of this device"),
        (recorded("cpu.reprise", skip={"ref": "none"}), "not the one asked for"),
    ]:
        run = forge(reprise, system_double, "PRODUCT", product, "accept", copying)
        assert run.status == 1 and reason in run.out
        assert copying.read_bytes() == old


@pytest.mark.parametrize("claim", [
    {"verdict": "error", "step": 2**40}, {"verdict": "crash", "step": 2**40},
    {"verdict": "slower", "step": 2**40}, {"verdict": "slower"}], ids=str)
def test_bisect_takes_no_step_that_the_program_lacks(reprise, copying, system_double, claim):
    run = forge(reprise, system_double, "RESULT", claim, "bisect", copying, "--json", "out.json")
    assert run.status == 1, run.err
    (seen,) = json.loads((reprise / "out.json").read_text())["results"]
    assert seen["verdict"] == claim["verdict"] and "step" not in seen
