"""What could not be told, and what failed before, never exits with 0; and nothing is lost."""

import subprocess

import numpy as np
import pytest

from harness import FLAGS, REPRISE, TARGET
from programs import fault, one_kernel, record_scale, write_scale

BUFFERS = {"x": {"type": "f32", "shape": [64], "init": {"fill": 1.5}},
           "y": {"type": "f32", "shape": [64]}}
KERNEL = "__global__ void k(const float *x, float *y) { int t = threadIdx.x; %s }"
SOUND = "y[t] = 2 * x[t];"
OVERRUN = "y[t] = 2 * x[t] + (x[t + 1] == 12345.0f);"
NO_BARRIER = "__shared__ float s[64]; s[t] = x[t]; y[t] = s[63 - t];"


def program(reprise, body=SOUND, **changes):
    return one_kernel(reprise, KERNEL % body, BUFFERS, ["x", "y"], **changes)


def expecting(reprise, value, body=SOUND):
    np.save(reprise / "want.npy", np.full(64, value, "f4"))
    return program(reprise, body, outputs={"y": {"expect": "want.npy"}})


def record(reprise, path, *options, **keywords):
    return reprise.on_target("record", path, "-o", "k.reprise", *options, **keywords)


def archives():
    """It needs modules that a machine with a GPU may lack."""
    return pytest.importorskip("archives")


def edit(path, change):
    archive = archives().opened(path)
    change(archive.recording)
    path.write_bytes(archives().resealed(archive))


def test_one_unchecked_case_among_passes_exits_125(reprise):
    passing = write_scale(reprise)
    blind = program(reprise, skip={"ref": "to have no reference"})
    run = reprise.on_target("check", passing, blind)
    assert run.status == 125 and "1 could not be judged" in run.err


def test_a_skip_counts_only_where_this_model_has_a_golden(reprise):
    record_scale(reprise, "corpus/a.reprise")
    path = record_scale(reprise, "corpus/b.reprise")
    edit(path, lambda it: it["goldens"][-1].pop("binaries"))
    run = reprise.on_target("replay", "corpus", "--stored-binary")
    assert (run.status, run.column("verdict")) == (125, ["identical", "skipped"])
    assert run.column("has_golden") == [None, True]
    edit(path, lambda it: it["goldens"][-1].update(model="another"))
    assert reprise.on_target("replay", "corpus", "--stored-binary").status == 0


@pytest.mark.parametrize("target", [TARGET, "ref"])
def test_no_times_to_compare_is_unchecked(reprise, target):
    reprise.run("record", program(reprise), "-o", "k.reprise", "--target", "ref")
    run = reprise.run("replay", "k.reprise", "--target", target, "--max-slowdown", 1e5)
    assert run.outcome(target) == (125, "unchecked") and "times were not compared" in run.err


@pytest.mark.skipif(TARGET != "cpu", reason="it needs a machine with no GPU")
def test_a_gpu_that_is_gone_does_not_pass_on_cpu(reprise):
    path = record_scale(reprise)
    edit(path, lambda it: it["goldens"][-1].update(target="cuda", kind="cuda/sm_90"))
    assert reprise.run("replay", path).outcome() == (125, "unchecked")
    assert reprise.on_target("replay", path).outcome() == (0, "close")


@pytest.mark.parametrize("body, reason", [
    (NO_BARRIER, "a race on shared variable s"),
    ("__shared__ float s[64]; y[t] = x[t] + s[t];", "which nothing has written"),
    ("y[t] = 0; __syncthreads(); y[0] += 1 / (t + x[t]);", "a race on buffer y")])
def test_what_ref_finds_fails_and_keeps_failing(reprise, body, reason):
    run = record(reprise, program(reprise, body))
    assert run.outcome("ref") == (1, "mismatch") and reason in run.on("ref")["reason"]
    assert reprise.goldens("k.reprise") == []
    assert reprise.on_target("replay", "k.reprise").outcome("ref") == (1, "mismatch")


def test_an_expectation_does_not_hide_a_failed_record(reprise):
    assert record(reprise, expecting(reprise, 3, OVERRUN)).outcome("ref") == (1, "mismatch")
    assert reprise.on_target("replay", "k.reprise").outcome("ref") == (1, "mismatch")
    assert reprise.on_target("accept", "k.reprise").status == 0
    assert reprise.on_target("replay", "k.reprise").outcome("ref") == (1, "mismatch")
    # As the first release left it: a device's golden, and no word of the failure.
    edit(reprise / "k.reprise", lambda it: it.pop("!failures"))
    assert reprise.on_target("replay", "k.reprise").outcome("ref") == (1, "mismatch")


def test_diff_does_not_take_an_old_golden_for_a_run_that_failed(reprise):
    path = record_scale(reprise)
    reprise.write("before.reprise", path.read_bytes())
    assert reprise.on_target("record", "scale.yaml", "-o", path, env=fault("ZEROS")).status == 1
    assert reprise.run("diff", "before.reprise", path).outcome() == (1, "mismatch")
    assert reprise.on_target("accept", path).status == 0
    assert reprise.run("diff", "before.reprise", path).outcome() == (0, "identical")


def test_nothing_but_nan_is_stored_only_if_expected_or_forced(reprise):
    body = "y[t] = sqrtf(-x[t]);"
    run = record(reprise, program(reprise, body))
    assert run.outcome() == (125, "unchecked") and reprise.goldens("k.reprise") == []
    assert reprise.on_target("replay", "k.reprise").status == 125
    assert reprise.on_target("accept", "k.reprise").status == 125
    assert record(reprise, "k.yaml", "--force").status == 0
    assert reprise.on_target("replay", "k.reprise").outcome() == (0, "identical")
    reprise.record(expecting(reprise, np.nan, body), "expected.reprise")


def test_check_against_runs_ref_and_honours_expect(reprise):
    reprise.record(program(reprise), "k.reprise")
    check = ("check", "k.yaml", "--against", "k.reprise")
    expecting(reprise, 3)
    assert reprise.on_target(*check).column("verdict") == ["identical"]
    expecting(reprise, 7)
    assert reprise.on_target(*check).outcome() == (1, "mismatch")
    program(reprise, OVERRUN)
    assert reprise.on_target(*check).outcome("ref") == (1, "mismatch")


@pytest.mark.parametrize("body", [OVERRUN, "y[t] = undeclared;"])
def test_a_failed_forced_record_leaves_the_old_archive(reprise, body):
    reprise.record(program(reprise), "k.reprise")
    before = (reprise / "k.reprise").read_bytes()
    run = record(reprise, program(reprise, body), "--force")
    assert run.status == 1 and not any(run.column("stored")) and "left as it was" in run.err
    assert (reprise / "k.reprise").read_bytes() == before


def rule_of(reprise):
    recording = archives().opened(reprise / "k.reprise").recording
    return recording["program"]["outputs"][0].get("rule")


@pytest.mark.parametrize("given", [{}, {"ulp": 50}])
def test_a_stored_rule_lasts_until_the_program_gives_another(reprise, given):
    reprise.record(program(reprise, outputs={"y": given}), "k.reprise")
    assert reprise.on_target("accept", "k.reprise", "--rule", "y={ulp: 1}").status == 0
    assert "own rule still holds for y" in record(reprise, "k.yaml").err
    assert rule_of(reprise) == {"kind": "ulp", "ulp": 1}

    program(reprise, "y[t] = 2.0000005f * x[t];", outputs={"y": given})
    assert reprise.on_target("check", "k.yaml", "--against", "k.reprise").status == 1
    assert record(reprise, "k.yaml", "--force").status == 0
    assert rule_of(reprise) == {"kind": "ulp", "ulp": 1}

    reprise.record(program(reprise, outputs={"y": {"ulp": 9}}), "k.reprise", "--force")
    assert rule_of(reprise) == {"kind": "ulp", "ulp": 9}
    reprise.record(program(reprise), "k.reprise")
    assert rule_of(reprise) is None


@pytest.mark.skipif(TARGET != "cpu", reason="it holds the host's compiler")
def test_a_rule_that_is_stored_during_a_record_survives_it(reprise):
    reprise.record(program(reprise), "k.reprise")
    compiler = reprise.write("accepting-c++", f"""#!/bin/sh
        if grep -qs threadIdx unit.cpp && mkdir '{reprise / "once"}' 2>/dev/null; then
            env -u REPRISE_CXX '{REPRISE}' accept '{reprise / "k.reprise"}' --target cpu \\
                --rule 'y={{ulp: 1}}' >&2
        fi
        exec c++ "$@"
        """)
    compiler.chmod(0o755)
    assert record(reprise, "k.yaml", env={"REPRISE_CXX": str(compiler)}).status == 0
    assert rule_of(reprise) == {"kind": "ulp", "ulp": 1}
    assert [golden["target"] for golden in reprise.goldens("k.reprise")].count("cpu") == 3


def test_accepted_drifts_do_not_add_up(reprise):
    body = "\n#ifndef MORE\n#define MORE 0\n#endif\ny[t] = x[t] + MORE * 2e-5f;"
    reprise.record(program(reprise, body, skip={"ref": "to have no reference"}), "k.reprise")
    accept = ("accept", "k.reprise")
    assert reprise.on_target(*accept, env={FLAGS: "-DMORE=1"}).outcome() == (0, "drift")
    assert reprise.on_target(*accept, env={FLAGS: "-DMORE=2"}).outcome() == (1, "mismatch")
    assert reprise.on_target(*accept, "--force", env={FLAGS: "-DMORE=2"}).status == 0
    assert reprise.on_target(*accept, env={FLAGS: "-DMORE=3"}).outcome() == (0, "drift")


@pytest.mark.skipif(TARGET != "cpu", reason="a double stands in for FFTW")
def test_a_library_that_now_declines_is_an_error(reprise):
    token = "complex_forward_len_8_double_op_batch_1"
    reprise.record(token, "k.reprise")
    reprise.run("record", token, "-o", "new.reprise", "--target", "ref")
    double = reprise.write("fftw_double.c", """void *fftw_plan_guru64_dft(void) { return 0; }
        void *fftw_plan_guru64_split_dft(void) { return 0; }""")
    (reprise / "lib").mkdir()
    real = subprocess.check_output(["cc", "-print-file-name=libfftw3.so.3"], text=True).strip()
    renamed = reprise.write("lib/libfftw3.so.9", open(real, "rb").read().replace(
        b"libfftw3.so.3\0", b"libfftw3.so.9\0"))
    subprocess.run(["cc", "-shared", "-fPIC", double, "-Wl,--no-as-needed", renamed, "-o",
                    reprise / "lib/libfftw3.so.3"], check=True)
    env = {"LD_LIBRARY_PATH": str(reprise / "lib")}
    assert reprise.on_target("replay", "new.reprise", env=env).outcome() == (125, "skipped")
    run = reprise.on_target("replay", "k.reprise", env=env)
    assert run.outcome() == (1, "error") and "it ran for the golden" in run.err
