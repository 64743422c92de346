import pytest

from chains import (BAD, CRASH, DRIFT, FLAKY, GOOD, HANG, N, NOISE, ODD, OVERRUN, ROUGH, SLOW,
                    SOUND, TAIL, UNWRITTEN, chain, floats, launch, mix, record, write)
from harness import FLAGS, TARGET
from programs import one_kernel

on_cpu = pytest.mark.skipif(TARGET != "cpu", reason="it stages the fault with the host's flags")


def bisect(reprise, *arguments, env=BAD, status=1):
    run = reprise.on_target("bisect", *arguments, env=env)
    assert run.status == status, run.err
    return run.on()


def found(result):
    return result["found"], result["step"], result["confirmed"]


def test_nothing_is_found_where_nothing_changed(reprise):
    archive = record(reprise, chain(SOUND, ODD))
    result = bisect(reprise, archive, "-o", "s.reprise", env=GOOD, status=0)
    assert result["verdict"] == "identical" and "step" not in result
    assert not (reprise / "s.reprise").exists()


@pytest.mark.parametrize("role, shape", [
    (ODD, "48 of 96 elements, every second element, from 1 to 95"),
    (TAIL, "5 of 96 elements, only the tail, from 91 to 95; all zero"),
    (ROUGH, "only the low 13 mantissa bits, which are zero"),
])
def test_a_fault_is_found_past_drift_and_described(reprise, role, shape):
    result = bisect(reprise, record(reprise, chain(DRIFT, NOISE, SOUND, role, SOUND, DRIFT, SOUND)))
    assert found(result) == ("fault", 3, True)
    assert (result["kernel"], result["cause"]) == ("mix", "compiler")
    assert result["shape"].startswith("q: ") and result["shape"].endswith(shape)


@pytest.mark.once
def test_an_element_that_is_no_longer_written(reprise):
    result = bisect(reprise, record(reprise, chain(SOUND, UNWRITTEN, SOUND)))
    assert found(result) == ("fault", 1, True)
    assert result["shape"] == "q: 1 of 96 elements, only at 7; never written"


def test_of_errors_that_add_up_the_first_is_named(reprise):
    program = {**chain(DRIFT, SOUND, *[ROUGH] * 8), "outputs": {"y": {"atol": 4e-3}}}
    result = bisect(reprise, record(reprise, program))
    assert found(result) == ("fault", 2, True) and "add up" in result["evidence"][0]


@pytest.mark.once
def test_a_last_bit_that_the_rule_forbids_is_a_fault(reprise):
    program = {**chain(SOUND, SOUND, DRIFT), "outputs": {"y": {"exact": True}}}
    assert found(bisect(reprise, record(reprise, program))) == ("fault", 2, True)


def test_drift_alone_is_a_change_and_not_a_fault(reprise):
    archive = record(reprise, chain(SOUND, SOUND, DRIFT, DRIFT, DRIFT))
    result = bisect(reprise, archive, "-o", "s.reprise")
    assert (result["verdict"], *found(result)) == ("drift", "change", 2, True)
    assert result["shape"].endswith("everywhere; only the last mantissa bit")
    assert reprise.on_target("replay", "s.reprise", env=BAD).outcome() == (1, "mismatch")
    assert reprise.on_target("replay", "s.reprise", env=GOOD).outcome() == (0, "identical")


@pytest.mark.parametrize("role, verdict", [(CRASH, "crash"), (HANG, "hang"), (OVERRUN, "mismatch")])
def test_a_step_that_stops_the_run(reprise, clock, role, verdict):
    command = clock.run_with_hangs if role == HANG else reprise.on_target
    archive = record(reprise, chain(DRIFT, SOUND, role, SOUND))
    run = command("bisect", archive, "-o", "s.reprise", env=BAD)
    assert (*run.outcome(), *found(run.on())) == (1, verdict, "fault", 2, True)
    assert command("replay", "s.reprise", env=BAD).outcome() == (1, verdict)
    assert reprise.on_target("replay", "s.reprise", env=GOOD).status == 0


@pytest.mark.once
def test_a_crash_is_traced_to_the_step_that_wrote_the_bad_index(reprise):
    program = chain(SOUND, DRIFT, SOUND)
    program["buffers"]["index"] = {"type": "i64", "shape": [N]}
    program["steps"].insert(1, launch("make_index", "index", {"u32": N}, {"i32": CRASH}))
    program["steps"].append(launch("gather", "x", "index", "p", {"u32": N}))
    result = bisect(reprise, record(reprise, program))
    assert (result["verdict"], result["kernel"]) == ("crash", "make_index")
    assert found(result) == ("fault", 1, True)


def test_the_step_that_began_to_vary(reprise):
    result = bisect(reprise, record(reprise, chain(DRIFT, SOUND, FLAKY, SOUND)), "-o", "s.reprise")
    assert (result["verdict"], *found(result)) == ("unstable", "fault", 2, True)
    assert reprise.on_target("replay", "s.reprise", "--repeat", 9, env=BAD).status == 1


@pytest.mark.once
def test_the_step_that_slowed_down(reprise, clock):
    clock.count_processor_time()
    archive = record(reprise, chain(SOUND, SLOW, SOUND))
    result = bisect(reprise, archive, "--max-slowdown", 3, "-o", "s.reprise")
    assert (result["verdict"], result["step"]) == ("slower", 1)
    replayed = reprise.on_target("replay", "s.reprise", "--max-slowdown", 3, env=BAD)
    assert replayed.outcome() == (1, "slower")


def test_ref_gives_good_values_where_there_is_no_golden(reprise):
    program = write(reprise, chain(DRIFT, SOUND, ODD, SOUND))
    assert reprise.on_target("record", program, "-o", "a.reprise", env=BAD).status == 1
    result = bisect(reprise, "a.reprise", "-o", "s.reprise")
    assert (*found(result), result["cause"]) == ("fault", 2, True, "unknown")
    assert reprise.on_target("replay", "s.reprise", env=BAD).outcome() == (1, "mismatch")
    assert reprise.on_target("replay", "s.reprise", env=GOOD).outcome() == (0, "close")


def test_the_reproducer_is_one_step_that_fails_here_and_passes_when_mended(reprise):
    archive = record(reprise, chain(SOUND, DRIFT, ODD, SOUND))
    assert bisect(reprise, archive, "-o", "out/s.reprise")["reproducer"] == "out/s.reprise"
    small = "out/s.reprise"
    assert reprise.run("verify", small).status == 0
    assert reprise.on_target("replay", small, env=BAD).outcome() == (1, "mismatch")
    stored = reprise.on_target("replay", small, "--stored-binary", env=BAD)
    assert stored.outcome() == (0, "identical")
    assert reprise.run("replay", small, "--target", "ref").outcome("ref") == (0, "close")
    assert bisect(reprise, small)["step"] == 0
    assert reprise.plain("extract", small, "-o", "files").status == 0
    assert (reprise / "files/program.yaml").read_text().count("kernel:") == 1


def test_the_reproducer_never_replaces_the_archive(reprise):
    before = (reprise / record(reprise, chain(ODD))).read_bytes()
    run = reprise.on_target("bisect", "a.reprise", "-o", "./a.reprise", env=BAD)
    assert run.status == 2 and (reprise / "a.reprise").read_bytes() == before


def test_an_edit_is_traced_with_against(reprise):
    program = chain(SOUND, SOUND, SOUND, SOUND)
    record(reprise, program)
    bisect(reprise, "program.yaml", "--against", "a.reprise", env=GOOD, status=0)
    program["steps"][2] = mix("x", "x", "p")
    program["steps"].insert(0, {"fill": "y", "value": 0})
    result = bisect(reprise, write(reprise, program), "--against", "a.reprise", "-o", "s.reprise",
                    env=GOOD)
    assert found(result) == ("fault", 3, True)
    assert reprise.on_target("replay", "s.reprise", env=GOOD).outcome() == (1, "mismatch")


def test_a_step_that_an_edit_removed(reprise):
    program = chain(SOUND, SOUND, SOUND)
    program["steps"].insert(2, {"copy": "x", "to": "q"})
    record(reprise, program)
    del program["steps"][2]
    result = bisect(reprise, write(reprise, program), "--against", "a.reprise", env=GOOD)
    assert "is missing before step 2" in result["finding"]


@pytest.mark.once
def test_a_step_that_no_longer_compiles(reprise):
    archive = record(reprise, chain(SOUND))
    result = bisect(reprise, archive, "-o", "s.reprise", env={FLAGS: "-Dmix=("})
    assert (result["verdict"], result["step"], result["cause"]) == ("error", 0, "compiler")
    assert reprise.on_target("replay", "s.reprise", env=GOOD).status == 0


def around(kernel, *arguments, **more):
    """The kernel as step 1, between two copies."""
    return {
        "buffers": {"x": floats(uniform=[1, 1.001]), "p": floats(), "q": floats(), "y": floats()},
        "steps": [{"copy": "x", "to": "p"},
                  launch(kernel, "p", "q", *arguments, source="causes.hip"),
                  {"copy": "q", "to": "y"}],
        "outputs": {"y": {"atol": 1e-3}},
        **more,
    }


@pytest.mark.once
@pytest.mark.parametrize("cause, program, flags", [
    ("fma", around("multiply_add"),
     "-ffp-contract=fast -mfma" if TARGET == "cpu" else "-ffp-contract=off"),
    ("flush-to-zero", around("through_subnormals", {"f32": 2.0**-130}, {"f32": 2.0**127}),
     "-DRP_FLUSH_TO_ZERO=1" if TARGET == "cpu" else "--ftz=true"),
    pytest.param("fast-math", around("rounding_error", {"f32": 65536}), "-ffast-math",
                 marks=on_cpu),
    pytest.param("uninitialised", around("unset_shared"), "-DLUCK", marks=on_cpu),
    pytest.param("order", around("no_barrier"), "-DLUCK", marks=on_cpu),
], ids=["fma", "flush-to-zero", "fast-math", "uninitialised", "order"])
def test_causes(reprise, cause, program, flags):
    program["buffers"]["x"] = floats(uniform=[1, 1.001] if cause == "fma" else [1, 2])
    # ref finds fault with two of them, and the device's golden then takes the user's word.
    sound = flags != "-DLUCK"
    run = reprise.on_target("record", write(reprise, program), "-o", "a.reprise")
    assert run.outcome() == ((0, "close") if sound else (1, "unchecked")), run.err
    if not sound:
        assert reprise.on_target("accept", "a.reprise", "--force").outcome() == (0, "unchecked")
    result = bisect(reprise, "a.reprise", env={FLAGS: flags})
    assert (result["step"], result["cause"]) == (1, cause), result["evidence"]


FUSED, UNFUSED = (("-ffp-contract=fast -mfma", "-ffp-contract=off") if TARGET == "cpu"
                  else ("--fmad=true", "--fmad=false"))
FLUSHED, KEPT = (("-DRP_FLUSH_TO_ZERO=1", "-URP_FLUSH_TO_ZERO") if TARGET == "cpu"
                 else ("--ftz=true", "--ftz=false"))
STEPS = {"fma": ["multiply_add"], "fast-math": ["rounding_error", {"f32": 65536}],
         "flush-to-zero": ["through_subnormals", {"f32": 2.0**-130}, {"f32": 2.0**127}]}


@pytest.mark.once
@pytest.mark.parametrize("cause, recorded, today", [
    ("fma", UNFUSED, FUSED), ("fma", FUSED, UNFUSED),
    ("flush-to-zero", KEPT, FLUSHED), ("flush-to-zero", FLUSHED, KEPT),
    pytest.param("fma", "-mno-fma", FUSED, marks=on_cpu),
    pytest.param("fma", "-O0", FUSED, marks=on_cpu),
    pytest.param("fast-math", "-fno-fast-math", "-ffast-math", marks=on_cpu),
    pytest.param("fast-math", "-ffast-math", "", marks=on_cpu),
])
def test_a_cause_that_the_goldens_flags_set_in_so_many_words(reprise, cause, recorded, today):
    program = around(*STEPS[cause])
    program["buffers"]["x"] = floats(uniform=[1, 2])
    program.update(outputs={"y": {"exact": True}}, skip={"ref": "it has one arithmetic"})
    archive = record(reprise, program, env={FLAGS: recorded})
    result = bisect(reprise, archive, env={FLAGS: today})
    assert (result["step"], result["cause"]) == (1, cause), result["evidence"]


@on_cpu
@pytest.mark.once
def test_the_goldens_flags_start_no_program(reprise):
    reprise.write("wrapper", f'#!/bin/sh\n: >{reprise / "ran"}\nexec "$@"\n').chmod(0o755)
    archive = record(reprise, chain(ODD), env={FLAGS: f"-wrapper {reprise / 'wrapper'}"})
    (reprise / "ran").unlink()
    assert bisect(reprise, archive)["cause"] == "compiler" and not (reprise / "ran").exists()


@on_cpu
@pytest.mark.once
def test_the_wave_size_as_a_cause(reprise):
    program = around("by_lane")
    program["buffers"]["x"] = floats(uniform=[1, 2])
    record(reprise, program, env={})
    edited = write(reprise, {**program, "wave": 64})
    result = bisect(reprise, edited, "--against", "a.reprise", env={})
    assert (result["step"], result["cause"]) == (1, "wave-size")


@pytest.mark.once
def test_state_outside_the_buffers_does_not_mislead(reprise):
    program = chain(SOUND, SOUND, ODD, SOUND)
    program["steps"].insert(0, launch("remember", "x", source="causes.hip"))
    program["steps"].append(launch("recall", "y", "p", source="causes.hip"))
    program["outputs"] = {"p": {}}
    assert found(bisect(reprise, record(reprise, program))) == ("fault", 3, True)


@pytest.mark.once
def test_operators_give_good_values_too(reprise):
    program = chain(SOUND, ODD, SOUND)
    root = {"op": "Math", "in": ["p"], "out": ["y"], "with": {"function": "sqrt"}}
    program["steps"].insert(1, root)
    program["steps"][2] = mix("y", "x", "q", ODD)
    assert found(bisect(reprise, record(reprise, program))) == ("fault", 2, True)


@pytest.mark.parametrize("arguments, complaint", [
    (["program.yaml"], "needs --against"),
    (["a.reprise", "--all"], "does not take --all"),
    (["a.reprise", "--good-env", "=1"], "names no variable"),
    (["a.reprise", "--target", "ref,cpu"], "one target"),
    (["--series", "a.reprise"], "two archives"),
    (["--", "true"], "needs --stacks"),
])
def test_bad_usage(reprise, arguments, complaint):
    run = reprise.plain("bisect", *arguments)
    assert run.status == 2 and complaint in run.err


def test_a_step_that_the_target_declines_is_no_fault(reprise):
    source = '__global__ void k(int *y) { asm("slct.s32.s32 %0,1,1,0;" : "=r"(y[threadIdx.x])); }'
    program = one_kernel(reprise, source, {"y": {"type": "i32", "shape": [64]}}, ["y"])
    reprise.run("record", program, "-o", "k.reprise", "--target", "cpu")
    run = reprise.run("bisect", "k.reprise", "--target", "cpu")
    assert run.outcome("cpu") == (125, "skipped") and "found" not in run.on("cpu")
