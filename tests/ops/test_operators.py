"""Operator steps, their bounds, tokens and sweeps, through the commands."""

import struct
import subprocess

import pytest

from harness import FLAGS, ROOT, TARGET
from programs import FAULTS, fault

SWEEP = "math_cosh_f32_random_65536"


def floats(name, init=None, count=1000, kind="f32"):
    return {name: {"type": kind, "shape": [count], **({"init": init} if init else {})}}


def math(function, inputs, output):
    return {"op": "Math", "in": inputs, "out": [output], "with": {"function": function}}


def write(reprise, steps, outputs, low=0, high=1, count=1000, **more):
    buffers = floats("x", {"uniform": [low, high]}, count)
    buffers |= floats("y", count=count) | floats("z", count=count) | more
    return reprise.write("p.yaml", {"buffers": buffers, "steps": steps, "outputs": outputs})


def rules(reprise, archive):
    return {o["name"]: o["rule"] for o in reprise.run("inspect", archive).document["outputs"]}


@pytest.fixture(scope="session")
def cosh_double(tmp_path_factory):
    """The environment in which cpu's coshf is a test double, `steps` off between two inputs."""
    if TARGET != "cpu":
        pytest.skip("it replaces a function of the C library")
    library = tmp_path_factory.mktemp("double") / "cosh.so"
    source = ROOT / "tests/ops/cosh_double.c"
    subprocess.run(["cc", "-shared", "-fPIC", "-O2", source, "-o", library, "-lm"], check=True)
    return lambda steps, low=0, high=9, noisy=False: {
        "LD_PRELOAD": str(library), "COSH_DOUBLE": f"{steps} {low} {high} {int(noisy)}"}


@pytest.mark.parametrize("step, message", [
    ({**math("sin", ["x"], "y"), "op": "Maths"}, "unknown operator 'Maths'; did you mean 'Math'?"),
    (math("sine", ["x"], "y"), "unknown function 'sine'; did you mean 'sin'?"),
    (math("pow", ["x"], "y"), "pow takes 2 inputs, not 1"),
    (math("sin", [], "y"), "Math has 1 to 3 inputs, not 0"),
    (math("sin", ["w"], "y"), "unknown buffer 'w'"),
    (math("sin", ["x"], "short"), "short is f32[3], but must be f32[1000]"),
    (math("sin", ["whole"], "y"), "whole holds i32, but must hold one of f16, f32, f64"),
    (math(["sin"], ["x"], "y"), "'function' must be a single value"),
    ({**math("sin", ["x"], "y"), "with": {}}, "Math needs the attribute 'function'"),
    ({**math("sin", ["x"], "y"), "with": {"axis": 1}}, "does not support the attribute 'axis'"),
])
def test_a_step_that_makes_no_sense_is_invalid_at_its_place(reprise, step, message):
    path = write(reprise, [step], {"y": {}}, **floats("short", count=3),
                 **floats("whole", kind="i32"))
    run = reprise.on_target("check", path.name)
    assert run.outcome() == (2, "invalid")
    assert run.on()["reason"].startswith("p.yaml:") and message in run.on()["reason"]


def test_operators_are_recorded_with_their_bounds_and_extracted(reprise):
    steps = [math("sin", ["x"], "y"), math("pow", ["y", "x"], "z"), {"copy": "z", "to": "x"}]
    reprise.record(write(reprise, steps, {"x": {}, "y": {}, "z": {"rtol": 0.5}}), "a.reprise")
    assert rules(reprise, "a.reprise") == {
        "x": "the operator's error bound", "y": "4 ULP", "z": "atol 0, rtol 0.5"}
    assert reprise.on_target("replay", "a.reprise").outcome() == (0, "identical")
    assert reprise.plain("extract", "a.reprise", "-o", "out").status == 0
    again = reprise.on_target("check", "out/program.yaml", "--against", "a.reprise")
    assert again.outcome() == (0, "identical")


def test_an_empty_operand_is_no_error(reprise):
    path = write(reprise, [math("sin", ["x"], "y"), math("exp", ["y"], "z")], {"z": {}}, count=0)
    assert reprise.on_target("check", path).status == 0


@pytest.mark.once
@pytest.mark.parametrize("steps, verdict", [(4, "drift"), (5, "mismatch")])
def test_the_bound_is_the_default_rule_at_replay(reprise, cosh_double, steps, verdict):
    reprise.record(write(reprise, [math("cosh", ["x"], "y")], {"y": {}}), "a.reprise")
    result = reprise.on_target("replay", "a.reprise", env=cosh_double(steps)).on()
    assert (result["verdict"], result["outputs"][0]["max_ulp"]) == (verdict, steps)


@pytest.mark.once
@pytest.mark.parametrize("steps, verdict", [(4, "drift"), (40, "mismatch")])
def test_bounds_are_carried_through_a_network(reprise, cosh_double, steps, verdict):
    """Near 1, log turns each last place of its input into thousands. The output has two chunks."""
    network = [math("cosh", ["x"], "y"), math("log", ["y"], "z")]
    path = write(reprise, network, {"z": {}}, low=0.01, high=0.1, count=(1 << 20) + 1000)
    reprise.record(path, "a.reprise", "--repeat", 1)
    result = reprise.on_target("replay", "a.reprise", env=cosh_double(steps)).on()
    assert result["verdict"] == verdict and result["outputs"][0]["max_ulp"] > 10000
    assert result["outputs"][0]["bad"] == (0 if verdict == "drift" else (1 << 20) + 1000)


def scale_step(factor):
    return {"kernel": "scale", "source": str(FAULTS), "block": [256], "threads": [1000],
            "args": ["x", "y", {"f32": factor}, {"i32": 1000}]}


def test_a_kernel_is_held_to_the_bound_of_the_operator_that_it_expects(reprise):
    """fma must be exact, so one last bit fails; the default tolerance would let it pass."""
    steps = [scale_step(3), math("fma", ["x", "three", "zero"], "z")]
    path = write(reprise, steps, {"y": {"expect": {"buffer": "z"}}},
                 **floats("three", {"fill": 3}), **floats("zero", {"fill": 0}))
    reprise.record(path, "a.reprise")
    result = reprise.on_target("replay", "a.reprise", env=fault("LAST_BIT")).on()
    assert (result["verdict"], result["reason"]) == ("mismatch", "y: 1 of 1000 beyond 0 ULP")


def test_an_operator_allows_for_the_kernel_that_wrote_its_input(reprise):
    path = write(reprise, [scale_step(3), math("fmod", ["y", "big"], "z")], {"z": {}},
                 **floats("big", {"fill": 100}))
    reprise.record(path, "a.reprise")
    assert reprise.on_target("replay", "a.reprise", env=fault("LAST_BIT")).outcome() == (0, "drift")
    wrong = reprise.on_target("replay", "a.reprise", env=fault("ONE_WRONG"))
    assert wrong.outcome() == (1, "mismatch")


def test_an_operator_that_reads_what_nobody_wrote_is_found(reprise):
    run = reprise.on_target("check", write(reprise, [math("atan", ["y"], "z")], {"z": {}}))
    assert run.status == 1 and "never written" in run.on("ref")["reason"]


@pytest.mark.parametrize("token, message", [
    ("math_sine_f32_exhaustive", "word 2 is 'sine', where one of acos,"),
    ("math_sin_f32", "it ends where one of exhaustive, random should be"),
    ("math_sin_f64_exhaustive", "2^64 inputs, too many"),
    ("math_sin_f32_random_010", "no leading zero"),
    ("math_sin_f32_random_99999999999999999999", "below 2^63"),
    ("math_sin_f32_random_1_seed_0", "write it as math_sin_f32_random_1"),
    ("math_sin_f16_exhaustive_", "word 5 is '', where the end should be"),
    ("math_sin_f32_random_1}", "character 22 is not"),
])
def test_a_malformed_token_is_invalid(reprise, token, message):
    run = reprise.on_target("check", token)
    assert run.outcome() == (2, "invalid") and message in run.on()["reason"]


@pytest.mark.parametrize("word, token", [
    ("gemm", "gemm_f32_nn_m_256_n_256_k_256"),
    ("sgemm-64x64", "gemm_f32_nn_m_64_n_64_k_64"),
    ("fft_1024", "complex_forward_len_1024_single_op_batch_1"),
    ("FFT", "complex_forward_len_256_single_op_batch_1"),
    ("spmv", "spmv_f32_csr_alg1_random_m_256_n_256_nnz_256"),
    ("math", "math_sin_f32_random_256")])
def test_a_guess_at_a_token_is_given_one_that_runs(reprise, word, token):
    run = reprise.run("check", word)
    assert run.status == 2
    assert run.results[0]["reason"].endswith(f"the nearest token is {token}")
    assert reprise.on_target("check", token).status == 0


def test_a_missing_file_is_not_taken_for_a_token(reprise):
    assert "No such file" in reprise.run("check", "gemm.yaml").results[0]["reason"]


def test_a_list_of_tokens_as_an_editor_saves_it(reprise):
    lines = ["\ufeff# sweeps", "", "  math_exp_f32_random_10_seed_7  # one", "nonsense",
             "suite/test.case/math_log_f32_random_10", "math_tan_f32_random_10"]
    reprise.write("my list.tokens", "\r\n".join(lines))
    run = reprise.on_target("record", "my list.tokens", "-o", "out", "--exclude", "*_tan_*")
    assert run.status == 2 and "my list.tokens:4: token nonsense: unknown first word" in run.err
    assert sorted(path.stem for path in (reprise / "out").iterdir()) == [
        "math_exp_f32_random_10_seed_7", "math_log_f32_random_10"]


def slices_checked(run):
    return [int(line.split("checks ")[1].split()[0])
            for line in run.err.splitlines() if "the oracle checks" in line]


def test_a_sweep_is_small_and_replays_without_the_oracle(reprise):
    output = reprise.record(SWEEP, "a.reprise").on()["outputs"][0]
    assert (output["cases"], output["bad"], output["allowed_ulp"]) == (65536 + 32, 0, 4)
    assert (reprise / "a.reprise").stat().st_size < 8000
    run = reprise.on_target("replay", "a.reprise", "--trace")
    assert run.outcome() == (0, "identical") and slices_checked(run) == [0]
    assert run.on()["outputs"][0]["worst"] == output["worst"]
    assert reprise.plain("extract", "a.reprise", "-o", "out").status == 0
    assert reprise.on_target("check", "out/program.yaml").on()["outputs"][0]["sha256"] == (
        output["sha256"])


@pytest.mark.once
def test_a_sweep_finds_one_wrong_result_and_checks_only_its_slice(reprise, cosh_double):
    reprise.record(SWEEP, "a.reprise", env=cosh_double(0))
    run = reprise.on_target("replay", "a.reprise", "--trace", env=cosh_double(5, 1.5, 1.5))
    assert run.outcome() == (1, "mismatch") and slices_checked(run) == [1]
    output = run.on()["outputs"][0]
    assert (output["bad"], output["first_bad"], output["max_ulp"]) == (1, 16, 5)
    assert (output["worst"]["inputs"], output["worst"]["input_bits"]) == (["1.5"], ["0x3fc00000"])
    (bits,) = struct.unpack("<I", struct.pack("<f", 2.352409615243247))
    assert (output["worst"]["expected_bits"], output["worst"]["actual_bits"]) == (
        hex(bits), hex(bits + 5))

    moved = cosh_double(4, 1.5, 1.5)
    drift = reprise.on_target("replay", "a.reprise", env=moved).on()
    assert (drift["verdict"], drift["outputs"][0]["drift"]) == ("drift", "further")
    reprise.record(SWEEP, "b.reprise", env=moved)
    assert reprise.run("diff", "a.reprise", "b.reprise").outcome() == (0, "drift")
    tighter = reprise.on_target("accept", "b.reprise", "--rule", "sweep={ulp: 3}", env=moved)
    assert tighter.outcome() == (1, "mismatch")


@pytest.mark.once
def test_fast_math_fails_a_sweep(reprise):
    reprise.record("math_sin_f32_random_65536", "a.reprise")
    flags = "-DRP_FAST_MATH=1" if TARGET == "cpu" else "-ffast-math"
    run = reprise.on_target("replay", "a.reprise", env={FLAGS: flags})
    assert run.outcome() == (1, "mismatch")
    # The reason gives the worst input; an index among the cases would say nothing.
    assert "the worst is" in run.err and "worst [" not in run.err


@pytest.mark.parametrize("changes, message", [
    ({"outputs": {"x": {}}}, "must be an output"),
    ({"outputs": {"t": {"rtol": 1}}}, "takes only `ulp` or `exact`"),
    ({"after": [{"fill": "t", "value": 0}]}, "no other step may write it"),
])
def test_a_sweep_cannot_go_unjudged(reprise, changes, message):
    step = {"op": "MathSweep", "out": ["t"], "with": {"function": "sin", "type": "f16"}}
    path = write(reprise, [step, *changes.get("after", [])], changes.get("outputs", {"t": {}}),
                 t={"type": "u64", "shape": [4, 8]})
    run = reprise.on_target("check", path)
    assert run.outcome() == (2, "invalid") and message in run.on()["reason"]


@pytest.mark.once
def test_repeats_blame_the_operator_that_varies(reprise, cosh_double):
    steps = [math("sin", ["x"], "x"), math("cosh", ["x"], "y"), math("sqrt", ["y"], "z")]
    run = reprise.on_target("check", write(reprise, steps, {"z": {}}), "--repeat", 6,
                            env=cosh_double(2, noisy=True))
    assert run.outcome() == (0, "close")
    steady, varying, after = run.on()["reproducibility"]
    assert (steady["algorithm"], steady["reproducible"], steady["compared"]) == ("sin f32", True, 5)
    assert (varying["reproducible"], varying["differing"], varying["max_ulp"]) == (False, 5, 2)
    assert varying["max_difference"] == pytest.approx(2**-22, rel=1e-5)
    assert 400 < varying["elements"] < 600 and after["reproducible"] is None
    gathered = [g["reproducible"] for g in run.document["reproducibility"] if g["target"] == "cpu"]
    assert gathered == [True, False, None]
    assert "varies in 5 of 5 repeats" in run.err and "unknown: its inputs varied" in run.err


@pytest.mark.once
def test_a_sweep_whose_two_passes_differ_fails(reprise, cosh_double):
    run = reprise.on_target("check", SWEEP, env=cosh_double(1, noisy=True))
    assert run.outcome() == (1, "mismatch") and "the second time" in run.on()["reason"]


@pytest.mark.once
@pytest.mark.parametrize("name", ["math-network-v1", "math-sweep-v1"])
def test_frozen_archives_still_replay(reprise, name):
    run = reprise.run("replay", ROOT / f"tests/frozen/{name}.reprise", "--target", f"ref,{TARGET}")
    assert run.outcome("ref") == (0, "identical")


def test_an_archive_takes_its_own_token_from_a_list(reprise):
    reprise.write("two.tokens", f"math_sinh_f32_random_65536\n{SWEEP}\n")
    reprise.record(SWEEP, "a.reprise")
    run = reprise.on_target("check", "two.tokens", "--against", "a.reprise")
    assert (run.status, run.column("name")) == (0, [SWEEP])
