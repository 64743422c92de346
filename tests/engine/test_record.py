"""What `record` and `check` store, keep and refuse."""

import hashlib

import numpy as np
import pytest

from harness import TARGET
from programs import fault, one_kernel, record_scale, scale_program, write_scale


def stored_goldens(path):
    pytest.importorskip("zstandard")
    from read_archive import Archive

    with open(path, "rb") as file:
        return Archive(file).recording["goldens"]


def kinds(reprise, archive="scale.reprise"):
    return [golden["target"] for golden in reprise.goldens(archive)]


def test_inputs_from_numpy_give_the_digest_that_numpy_gives(reprise):
    x = np.arange(1000, dtype=">f4")
    np.save(reprise / "x.npy", x)
    buffers = scale_program()["buffers"] | {"x": {"init": {"file": "x.npy"}}}
    run = reprise.record(write_scale(reprise, buffers=buffers), "scale.reprise")
    expected = hashlib.sha256(((x + 1) * 3).astype("<f4").tobytes()).hexdigest()
    assert [result["outputs"][0]["sha256"] for result in run.results] == [expected, expected]
    assert [(result["verdict"], result["stored"]) for result in run.results] == [
        ("identical", True),
        ("close", True),
    ]


def test_a_golden_has_its_stack_timings_binary_and_fingerprints(reprise):
    ref, device = stored_goldens(record_scale(reprise))
    assert device["repeats"] == 5 and len(device["timings"]) == 2 and len(device["binaries"]) == 1
    assert "compiler" in [component["role"] for component in device["stack"]["components"]]
    places = [(change.get("step", 0), change.get("buffer", 0)) for change in device["changes"]]
    assert places == [(0, 0), (1, 1)] and device["changes"] == ref["changes"]


def test_a_fingerprint_says_which_step_varies(reprise):
    reprise.record(write_scale(reprise), "scale.reprise", "--repeat", 8, env=fault("UNSTEADY"))
    changes = stored_goldens(reprise / "scale.reprise")[1]["changes"]
    assert [change.get("varies", False) for change in changes] == [False, True]


def test_only_listed_variables_are_recorded(reprise):
    env = {"NVIDIA_TF32_OVERRIDE": "0", "MY_SECRET": "hunter2"}
    reprise.record(write_scale(reprise), "scale.reprise", env=env)
    text = reprise.plain("inspect", "scale.reprise").out
    assert "NVIDIA_TF32_OVERRIDE: 0" in text and "hunter2" not in text


@pytest.mark.parametrize("n", [0, 1, (4 << 20) // 4 + 3])
def test_sizes_from_nothing_to_several_chunks(reprise, n):
    reprise.record(write_scale(reprise, sizes={"n": n}), "scale.reprise", "--repeat", 2)
    assert reprise.on_target("replay", "scale.reprise").outcome() == (0, "identical")
    drifted = reprise.on_target("replay", "scale.reprise", env=fault("LAST_BIT"))
    assert drifted.outcome() == (0, "drift" if n > 42 else "identical")


def test_a_failing_run_is_a_reproducer_and_no_golden(reprise):
    run = reprise.on_target(
        "record", write_scale(reprise), "-o", "scale.reprise", env=fault("ONE_WRONG")
    )
    assert run.outcome() == (1, "mismatch") and not run.on()["stored"]
    assert kinds(reprise) == ["ref"]
    assert reprise.on_target("replay", "scale.reprise", env=fault("ONE_WRONG")).status == 1
    assert reprise.on_target("replay", "scale.reprise").outcome() == (0, "close")


@pytest.mark.parametrize("kind", ["f32", "u8", "i64", "f16", "c64"])
def test_a_tail_that_no_target_writes_is_found(reprise, kind):
    source = "__global__ void k(char *y) { y[threadIdx.x] = threadIdx.x == 3 ? 0xa5 : 1; }"
    size = {"f32": 4, "u8": 1, "i64": 8, "f16": 2, "c64": 8}[kind]
    program = one_kernel(reprise, source, {"y": {"type": kind, "shape": [64 // size + 5]}}, ["y"])
    run = reprise.on_target("record", program, "-o", "k.reprise")
    assert run.outcome() == run.outcome("ref") == (1, "mismatch")
    for result in run.results:
        assert f"5 of {64 // size + 5} never written, from element {64 // size}" in result["reason"]
    assert kinds(reprise, "k.reprise") == []
    assert reprise.on_target("replay", "k.reprise").outcome() == (1, "mismatch")


def test_a_sum_onto_memory_that_nobody_set_is_found(reprise):
    program = one_kernel(
        reprise,
        "__global__ void k(int *y) { y[threadIdx.x] += 1; }",
        {"y": {"type": "i32", "shape": [64]}},
        ["y"],
    )
    run = reprise.on_target("record", program, "-o", "k.reprise")
    assert run.outcome() == run.outcome("ref") == (1, "mismatch")
    assert "has no init" in run.on()["reason"]
    assert reprise.on_target("replay", "k.reprise").outcome() == (1, "mismatch")


def test_a_kernel_that_ref_faults_gets_no_golden(reprise):
    source = "__global__ void k(const int *x, int *y) { y[threadIdx.x] = x[threadIdx.x + 1] > 0; }"
    buffers = {
        "x": {"type": "i32", "shape": [64], "init": {"fill": 1}},
        "y": {"type": "i32", "shape": [64]},
    }
    run = reprise.on_target(
        "record", one_kernel(reprise, source, buffers, ["x", "y"]), "-o", "k.reprise"
    )
    assert run.outcome("ref") == (1, "mismatch") and "thread (63, 0, 0)" in run.on("ref")["reason"]
    assert run.on("ref")["step"] == 0 and run.on()["verdict"] == "unchecked"
    assert kinds(reprise, "k.reprise") == []


@pytest.mark.parametrize(
    "body, doubt",
    [
        ("y[t] = t; __syncthreads(); atomicExch(&y[0], t);", "order of threads"),
        ("if (t == 0) atomicExch(&y[0], blockIdx.x);", "order of blocks"),
    ],
)
def test_a_result_that_ref_doubts_is_never_the_truth(reprise, body, doubt):
    source = "__global__ void k(int *y) { int t = threadIdx.x; %s }" % body
    buffers = {"y": {"type": "i32", "shape": [64], "init": {"fill": 0}}}
    program = one_kernel(reprise, source, buffers, ["y"], grid=2 if "blocks" in doubt else 1)
    run = reprise.run("record", program, "-o", "k.reprise", "--target", "ref")
    assert run.on("ref")["verdict"] == "unchecked" and doubt in run.on("ref")["reason"]
    (output,) = reprise.run("inspect", "k.reprise").document["outputs"]
    assert output["reference"] is None and doubt in output["no_reference"]
    replay = reprise.run("replay", "k.reprise", "--target", f"ref,{TARGET}")
    assert replay.outcome() == replay.outcome("ref") == (125, "unchecked")


def test_an_order_that_moves_only_last_bits_leaves_the_truth(reprise):
    source = "__global__ void k(const float *x, float *y) { atomicAdd(y, x[threadIdx.x]); }"
    buffers = {
        "x": {"type": "f32", "shape": [64], "init": {"uniform": [0, 1]}},
        "y": {"type": "f32", "shape": [], "init": {"fill": 0}},
    }
    run = reprise.on_target("check", one_kernel(reprise, source, buffers, ["x", "y"]))
    assert run.outcome("ref") == (0, "identical") and run.outcome() == (0, "close")


@pytest.mark.skipif(TARGET != "cuda", reason="the assembly is NVIDIA's")
def test_what_ref_refuses_by_name_still_gets_a_golden(reprise):
    source = '__global__ void k(int *y) { asm("slct.s32.s32 %0,7,7,0;" : "=r"(y[threadIdx.x])); }'
    program = one_kernel(reprise, source, {"y": {"type": "i32", "shape": [64]}}, ["y"])
    run = reprise.record(program, "k.reprise")
    assert run.on("ref")["verdict"] == "skipped" and "inline assembly" in run.on("ref")["reason"]
    assert (run.on()["verdict"], run.on()["stored"]) == ("unchecked", True)
    assert reprise.on_target("replay", "k.reprise").outcome() == (0, "identical")


def test_an_outside_truth_replaces_the_references(reprise):
    buffers = scale_program()["buffers"] | {
        "x": {"type": "f32", "shape": ["n"], "init": {"fill": 1}}
    }
    program = write_scale(reprise, buffers=buffers, outputs={"y": {"expect": "y.npy"}})
    np.save(reprise / "y.npy", np.full(1000, 6, "f4"))
    assert reprise.on_target("check", program).outcome("ref") == (0, "close")
    np.save(reprise / "y.npy", np.full(1000, 7, "f4"))
    run = reprise.on_target("check", program)
    assert run.outcome() == run.outcome("ref") == (1, "mismatch")


@pytest.mark.parametrize("factor, outcome", [(1, (0, "close")), (3, (1, "mismatch"))])
def test_another_buffers_value_on_ref_is_a_truth(reprise, factor, outcome):
    program = write_scale(reprise, factor=factor, outputs={"y": {"expect": {"buffer": "x"}}})
    run = reprise.on_target("record", program, "-o", "scale.reprise")
    assert run.outcome() == run.outcome("ref") == outcome
    assert reprise.on_target("replay", "scale.reprise").status == outcome[0]


@pytest.mark.parametrize(
    "factor, rule, warned",
    [(3, {}, False), (1e-6, {"atol": 1e-3}, True), (0, {}, True), (3, {"rms": 1}, True)],
)
def test_a_warning_where_zeros_would_pass(reprise, factor, rule, warned):
    run = reprise.record(write_scale(reprise, factor=factor, outputs={"y": rule}), "scale.reprise")
    assert ("y: all zeros would pass" in run.err) == warned


@pytest.mark.parametrize("values, rule, warning", [
    ([-1e9] * 10 + [0.5] * 990, {}, None),
    ([-1e9] * 10 + [0.5] * 990, {"atol": 10}, "most could be zero"),
    ([-1e9] * 900 + [0.5] * 100, {"atol": 10}, "most could be zero"),
    ([-1e9] * 10 + [0.5] * 990, {"ulp": 2}, None),
    ([-np.inf] * 900 + [0.5] * 100, {}, None),
    ([-1] * 990 + [0.5] * 10, {}, None),
    ([np.nan] * 990 + [0.5] * 10, {}, "most of the expected values are NaN"),
])
def test_a_warning_where_most_elements_go_unchecked(reprise, values, rule, warning):
    np.save(reprise / "x.npy", np.float32(values))
    buffers = scale_program()["buffers"] | {"x": {"init": {"file": "x.npy"}}}
    program = write_scale(reprise, buffers=buffers, outputs={"y": rule})
    run = reprise.run("check", program, "--target", "ref")
    assert run.outcome("ref") == (0, "identical")
    warnings = run.on("ref").get("warnings", [])
    assert [warning in text for text in warnings] == [True] * bool(warning)


def test_what_strict_fails_is_not_stored(reprise):
    program = write_scale(reprise, skip={"ref": "too slow"})
    run = reprise.on_target("record", program, "-o", "scale.reprise", "--strict")
    assert run.outcome() == (1, "unchecked") and "ref failed" not in run.err
    assert kinds(reprise) == []


def test_an_unwritten_element_is_found_where_the_golden_equals_the_poison(reprise):
    source = """__global__ void k(unsigned char *y) {
        #ifdef ONE_WRONG
        if (threadIdx.x == 0xa5) return;
        #endif
        y[threadIdx.x] = threadIdx.x; }"""
    buffers = {"y": {"type": "u8", "shape": [256]}}
    reprise.record(one_kernel(reprise, source, buffers, ["y"], block=256), "k.reprise")
    assert reprise.on_target("replay", "k.reprise").outcome() == (0, "identical")
    run = reprise.on_target("replay", "k.reprise", env=fault("ONE_WRONG"))
    assert run.outcome() == (1, "mismatch") and "never written, from element 165" in run.err


def test_a_new_rule_keeps_the_goldens_that_meet_it(reprise):
    reprise.record(write_scale(reprise), "scale.reprise", env=fault("LAST_BIT"))
    reprise.record(write_scale(reprise, outputs={"y": {"ulp": 1}}), "scale.reprise",
                   env=fault("LAST_BIT"))
    assert kinds(reprise) == ["ref", TARGET] * 2
    assert "1 ULP" in reprise.plain("inspect", "scale.reprise").out
    program = write_scale(reprise, outputs={"y": {"exact": True}})
    run = reprise.on_target("record", program, "-o", "scale.reprise")
    assert run.outcome() == (2, "invalid") and "breaks that rule" in run.err
    reprise.record(program, "scale.reprise", "--force")
    assert kinds(reprise) == ["ref", TARGET]


def test_recording_again_keeps_the_goldens(reprise):
    record_scale(reprise)
    run = reprise.record(write_scale(reprise, name="renamed"), "scale.reprise")
    assert run.outcome() == (0, "identical") and kinds(reprise) == ["ref", TARGET] * 2


@pytest.mark.parametrize("spoil", ["program", "archive"])
def test_dropping_goldens_takes_force(reprise, spoil):
    archive = record_scale(reprise)
    if spoil == "program":
        write_scale(reprise, factor=4)
    else:
        archive.write_bytes(archive.read_bytes()[:-1])
    before = archive.read_bytes()
    run = reprise.on_target("record", "scale.yaml", "-o", archive)
    assert run.outcome() == (2, "invalid") and "--force" in run.err
    assert archive.read_bytes() == before
    reprise.record("scale.yaml", archive, "--force")
    assert kinds(reprise) == ["ref", TARGET]


@pytest.mark.parametrize("length, grid, outputs, warned", [
    (64, 1, "y", False), (64, 1, "xy", False), (64, 0, "y", True), (64, 1, "x", True),
    (0, 0, "y", True)])
def test_warns_where_doing_nothing_would_pass(reprise, length, grid, outputs, warned):
    source = "__global__ void k(const float *x, float *y) { y[threadIdx.x] += x[threadIdx.x]; }"
    vector = {"type": "f32", "shape": [length], "init": {"uniform": [1, 2]}}
    program = one_kernel(reprise, source, {"x": vector, "y": vector}, ["x", "y"], grid=grid,
                         outputs={name: {} for name in outputs})
    run = reprise.run("check", program, "--target", "ref")
    assert (run.status, "doing nothing would pass" in run.err) == (0, warned)


def test_several_cases_go_into_a_folder(reprise):
    program = write_scale(reprise, sizes={"n": [1, 300]})
    assert reprise.on_target("record", program, "-o", "one.reprise").status == 2
    assert reprise.on_target("record", program, program, "-o", "both").status == 2
    reprise.record(program, "both")
    names = sorted(path.name for path in (reprise / "both").iterdir())
    assert names == ["scale-n1.reprise", "scale-n300.reprise"]
    run = reprise.on_target("check", program, "--against", "both")
    assert [result["verdict"] for result in run.results] == ["identical"] * 2
    run = reprise.on_target("check", program, "--against", "both/scale-n300.reprise")
    assert (run.on()["name"], run.status) == ("scale-n300", 0)


def test_arguments_that_do_not_fit_are_an_error(reprise):
    program = scale_program()
    program["steps"][1]["args"][2] = {"f64": 3}
    run = reprise.on_target("check", write_scale(reprise, steps=program["steps"]))
    assert run.outcome() == (1, "error") and run.on()["step"] == 1
    assert "argument 3 of 4 is f64 (8 bytes), but the kernel takes f32" in run.on()["reason"]


def test_a_misspelt_kernel_is_shown_the_files_own(reprise):
    steps = scale_program()["steps"]
    steps[1]["kernel"] = "scael"
    run = reprise.on_target("check", write_scale(reprise, steps=steps))
    assert run.outcome() == (1, "error")
    assert "faults.hip has no kernel scael; it has prepare, scale" in run.on()["reason"]


def test_every_repeat_starts_from_the_same_device_variables(reprise):
    reprise.write(
        "k.hip",
        """__device__ int calls = 10; __device__ int table[4];
        __global__ void k(int *y) { *y = ++calls + table[1]++; }""",
    )
    step = {
        "kernel": "k",
        "source": "k.hip",
        "block": [1],
        "grid": [1],
        "args": ["y"],
        "symbols": {"table": "t"},
    }
    buffers = {
        "y": {"type": "i32", "shape": []},
        "t": {"type": "i32", "shape": [2], "init": {"values": [0, 100]}},
    }
    program = {
        "name": "k",
        "buffers": buffers,
        "steps": [step, step],
        "outputs": {"y": {}, "t": {}},
    }
    run = reprise.record(reprise.write("k.yaml", program), "k.reprise")
    assert [(output["sha256"], output["varies"]) for output in run.on()["outputs"]] == [
        (hashlib.sha256(np.array(values, "<i4").tobytes()).hexdigest(), False)
        for values in ([12 + 101], [0, 102])
    ]


class TestAgainst:
    def check(self, reprise, **changes):
        reprise.record(write_scale(reprise), "scale.reprise", "--size", "n=500")
        write_scale(reprise, **changes)
        return reprise.on_target("check", "scale.yaml", "--against", "scale.reprise")

    def test_uses_the_archives_inputs_and_sizes(self, reprise):
        assert self.check(reprise, seed=99).outcome() == (0, "identical")

    def test_leaves_out_no_program_of_another_name(self, reprise):
        record_scale(reprise)
        write_scale(reprise, "fast.yaml", name="fast", factor=4)
        run = reprise.on_target("check", "scale.yaml", "fast.yaml", "--against", "scale.reprise")
        assert (run.status, run.column("verdict")) == (1, ["identical", "mismatch"])
        assert run.column("name") == ["scale", "fast"]

    def test_refuses_another_shape(self, reprise):
        run = self.check(reprise, sizes={"n": 7})
        assert run.status == 2 and "x is f32[500] in the archive, but f32[7]" in run.err

    def test_a_new_output_is_unchecked(self, reprise):
        assert self.check(reprise, outputs={"y": {}, "x": {}}).outcome() == (125, "unchecked")

    def test_a_new_output_hides_no_drift_from_exact(self, reprise):
        record_scale(reprise)
        program = write_scale(reprise, outputs={"y": {}, "x": {}})
        run = reprise.on_target("check", program, "--against", "scale.reprise", "--exact",
                                env=fault("LAST_BIT"))
        assert run.outcome() == (1, "unchecked")

    def test_a_renamed_input_is_pointed_out(self, reprise):
        record_scale(reprise)
        reprise.write("scale.yaml", (reprise / "scale.yaml").read_text().replace('"x"', '"in"'))
        run = reprise.on_target("check", "scale.yaml", "--against", "scale.reprise")
        assert run.outcome() == (1, "mismatch") and "the archive has no input in" in run.err

    def test_ref_finds_a_barrier_that_an_edit_lost(self, reprise):
        source = """__global__ void k(int *y) { __shared__ int s[64]; int t = threadIdx.x;
            s[t] = t + 1; %s y[t] = s[t / 2]; }"""
        buffers = {"y": {"type": "i32", "shape": [64]}}
        program = one_kernel(reprise, source % "__syncthreads();", buffers, ["y"])
        reprise.run("record", program, "-o", "k.reprise", "--target", "ref")
        check = ("check", program, "--against", "k.reprise", "--target", "ref")
        assert reprise.run(*check).outcome("ref") == (0, "identical")
        reprise.write("k.hip", source % "")
        run = reprise.run(*check)
        assert run.outcome("ref") == (1, "mismatch") and "a race on shared variable s" in run.err

    def test_a_lost_output_is_refused(self, reprise):
        assert self.check(reprise, outputs={"x": {}}).outcome() == (2, "invalid")

    def test_todays_rule_applies_even_to_the_goldens_bits(self, reprise):
        reprise.record(write_scale(reprise), "scale.reprise", env=fault("LAST_BIT"))
        write_scale(reprise, outputs={"y": {"exact": True}})
        run = reprise.on_target(
            "check", "scale.yaml", "--against", "scale.reprise", env=fault("LAST_BIT")
        )
        assert run.outcome() == (1, "mismatch")
