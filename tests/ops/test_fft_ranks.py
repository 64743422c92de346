"""Transforms over the ranks of a real Open MPI, on cpu."""

import os
import shutil
import socket
import subprocess

import numpy as np
import pytest

from bricks import ON_DEVICES, mpi, on_ranks, token
from harness import ROOT
from ranks import launcher
from running import Running, descendants, is_alive, proc_text, wait_until

pytestmark = pytest.mark.skipif(not shutil.which("mpirun"), reason="needs Open MPI")

FFTW = "libfftw3f_mpi.so.3"
HOST = socket.gethostname()
KINDS = ["complex_forward", "complex_inverse", "real_forward", "real_inverse"]
# The double spoils transforms whose first length is 12.
SPOILT = token("complex_forward", [12, 10], {1: 2}, {2: 2})
SOUND = token("complex_forward", [8, 10], {1: 2}, {2: 2})


def copy_fftw(path, *changes):
    installed = subprocess.check_output(["cc", f"-print-file-name={FFTW}"], text=True).strip()
    shutil.copy(installed, path)
    subprocess.run(["patchelf", *changes, path], check=True)


@pytest.fixture(scope="module")
def fftw_double(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fftw")
    real = folder / "libreal.so"
    copy_fftw(real, "--set-soname", real.name)
    subprocess.run(["cc", "-shared", "-fPIC", "-D_GNU_SOURCE", ROOT / "tests/ops/fftw_mpi_double.c",
                    "-o", folder / FFTW, "-Wl,--no-as-needed", real], check=True)
    return str(folder)


def planted(fftw_double, fault, rank=1):
    return {"LD_LIBRARY_PATH": fftw_double, "DOUBLE_FAULT": fault, "DOUBLE_RANK": str(rank),
            "DOUBLE_LENGTH": "12"}


def on_cpu(reprise, command, *arguments, **options):
    run = reprise.run(command, "--target", "cpu", *arguments, **options)
    run.document["results"] = [it for it in run.results if it["target"] == "cpu"]
    return run


def slabs(kind, lengths, ranks, **rest):
    """The real side is cut on its first length, and a spectrum on its second."""
    cuts = [{1: ranks}, {2: ranks}]
    return token(kind, lengths, *(cuts if "forward" in kind else cuts[::-1]), **rest)


@pytest.mark.once
@pytest.mark.parametrize("ranks", [2, 4])
def test_transforms_record_and_replay(reprise, ranks):
    tokens = [slabs(kind, [15, 14], ranks, batch=3) for kind in KINDS]
    tokens += [token(kind, [8, 6, 9], {1: ranks}, {1: ranks}, precision="double", placement="ip")
               for kind in KINDS]
    run = on_cpu(reprise, "record", *tokens, "-o", "all/", *mpi(ranks))
    assert (run.status, run.column("verdict")) == (0, ["close"] * 8), run.err
    assert run.column("warnings") == [None] * 8
    run = on_cpu(reprise, "replay", "all", *mpi(ranks))
    assert (run.status, run.column("verdict")) == (0, ["identical"] * 8), run.err
    assert all("Open MPI" in str(libraries) for libraries in run.column("libraries"))
    assert os.listdir(reprise.folder) == ["all"]


def test_the_archive_holds_the_whole_and_accept_adds_the_ranks_result(reprise):
    text = slabs("real_forward", [9, 8, 6], 3, places=on_ranks(3, 0, 2), precision="double")
    assert reprise.run("record", text, "-o", "a.reprise", "--target", "ref").status == 0
    assert on_cpu(reprise, "accept", "a.reprise", *mpi(4)).outcome("cpu") == (0, "close")
    assert reprise.plain("extract", "a.reprise", "-o", "out").status == 0
    x, y = (np.load(next(reprise.folder.glob(name))) for name in
            ["out/inputs/x.npy", "out/golden/cpu*/**/y.npy"])
    assert np.abs(y - np.fft.rfftn(x, axes=(1, 2, 3))).max() < 1e-13
    assert text in next(reprise.folder.glob("out/*.yaml")).read_text()

    run = on_cpu(reprise, "replay", "a.reprise")
    assert run.outcome("cpu") == (125, "skipped")
    assert "give --mpi-launcher 'mpirun -n 4'" in run.on("cpu")["reason"]


@pytest.mark.once
def test_other_splits_that_fftw_has(reprise):
    cases = {
        token("complex_forward", [64], {1: 2}, {1: 2}, placement="ip", batch=4): None,
        token("complex_inverse", [8, 36], None, {1: 2}, batch=5): None,
        token("real_forward", [8, 6], {1: 2}, None, precision="half"): None,
        token("complex_forward", [8, 6], {1: 2}, {2: 2}, ON_DEVICES): "a rank of its own",
        "real_inverse_len_9_8_7_single_ip_batch_2_multigpu_2": "a rank of its own",
        "complex_forward_len_2_8_single_op_batch_1_multigpu_8": "8 devices, and the transform has",
        SOUND.replace("stride_40_10_1", "stride_99_11_1"): "strides are not used"}
    run = on_cpu(reprise, "check", *cases, *mpi(2))
    assert (run.status, run.column("verdict")) == (0, ["close"] * len(cases)), run.err
    for warnings, expected in zip(run.column("warnings"), cases.values()):
        assert expected in str(warnings) if expected else warnings is None


@pytest.mark.once
@pytest.mark.parametrize("ranks, order, rank, brick", [(2, (0, 1), 1, 1), (4, (1, 3, 0, 2), 3, 1)])
def test_a_fault_in_one_brick_is_named(reprise, fftw_double, ranks, order, rank, brick):
    text = slabs("complex_forward", [12, 8, 5], ranks, places=on_ranks(*order))
    assert on_cpu(reprise, "record", text, "-o", "a.reprise", *mpi(ranks)).status == 0
    run = on_cpu(reprise, "replay", "a.reprise", *mpi(ranks),
                 env=planted(fftw_double, "output", rank))
    result = run.on("cpu")
    assert (run.status, result["verdict"]) == (1, "mismatch")
    assert result["reason"].endswith(f"only in brick {brick} (rank {rank} on {HOST})")
    assert result["outputs"][0]["bad_bricks"] == [
        {"brick": brick, "rank": rank, "host": HOST, "bad": 1}]
    assert "--mpi-launcher 'mpirun " in result["command"]
    assert [it["what"] for it in result["stack_changes"]] == ["FFT library for f32 on ranks"]


@pytest.mark.parametrize("ranks", [2, 4])
def test_a_fault_in_an_input_brick_is_named_although_it_spreads(reprise, fftw_double, ranks):
    text = slabs("complex_inverse", [12, 8, 5], ranks, batch=2)
    run = on_cpu(reprise, "check", text, *mpi(ranks), env=planted(fftw_double, "input"))
    result = run.on("cpu")
    assert result["verdict"] == "mismatch"
    assert result["reason"].endswith(f"as from an error in the input's brick 1 (rank 1 on {HOST})")
    (output,) = result["outputs"]
    assert output["source_brick"] == {"brick": 1, "rank": 1, "host": HOST}
    assert sorted(it["rank"] for it in output["bad_bricks"]) == list(range(ranks))


@pytest.mark.once
@pytest.mark.parametrize("fault, words", [
    ("both sides", f"in 2 of 2 bricks, and worst in brick 1 (rank 1 on {HOST})"),
    ("before output", f"rank 1 on {HOST}: brick 1: the library wrote to byte 4 before the start")])
def test_other_wrong_results(reprise, fftw_double, fault, words):
    result = on_cpu(reprise, "check", SPOILT, *mpi(2), env=planted(fftw_double, fault)).on("cpu")
    assert result["verdict"] == "mismatch" and words in result["reason"]


@pytest.mark.once
def test_bisect_finds_the_stack_that_spoils_a_brick(reprise, fftw_double):
    assert on_cpu(reprise, "record", SPOILT, "-o", "a.reprise", *mpi(2)).status == 0
    faulty = planted(fftw_double, "output")
    stacks = reprise.write("stacks.yaml", [
        {"name": "old", "env": {"DOUBLE_FAULT": "none"}}, {"name": "new", "env": faulty}])
    run = reprise.run("bisect", "a.reprise", "--stacks", stacks, "--target", "cpu", *mpi(2))
    assert run.status == 1 and run.results[0]["first_bad_stack"] == "new", run.err
    run = reprise.run("bisect", "a.reprise", "--target", "cpu", *mpi(2), env=faulty)
    assert (run.status, run.results[0]["step"]) == (1, 0), run.err


def ranks_in(folder):
    return [pid for pid in os.listdir("/proc") if pid.isdigit()
            and f"--internal-fft-rank\0{folder}/" in proc_text(pid, "cmdline") and is_alive(pid)]


# The second launcher lets the others wait for ever, as srun does.
@pytest.mark.once
@pytest.mark.parametrize("fault, options, verdict, words", [
    ("killed", "", "crash", "died: Killed"),
    ("killed", "--enable-recovery", "crash", "died: Killed"),
    ("exits", "", "crash", "exited with status 0"),
    ("watcher killed", "", "crash", "vanished")])
@pytest.mark.parametrize("ranks", [2, 4])
def test_a_rank_that_dies_costs_one_case_at_once(reprise, fftw_double, ranks, fault, options,
                                                 verdict, words):
    """The timeout is longer than the test waits."""
    spoilt = slabs("complex_forward", [12, 12], ranks)
    run = on_cpu(reprise, "check", spoilt, SOUND, *mpi(ranks, options), "--timeout", 9999,
                 env=planted(fftw_double, fault, ranks - 1))
    assert (run.status, run.column("verdict")) == (1, [verdict, "close"]), run.err
    assert f": rank {ranks - 1} on {HOST} {words}" in run.results[0]["reason"]
    wait_until(lambda: not ranks_in(reprise.folder))
    assert os.listdir(reprise.folder) == []


@pytest.mark.once
@pytest.mark.parametrize("fault, options, words", [
    ("hangs", "", "had not finished after 4 s"), ("frozen", "", "had not finished after 4 s"),
    ("watcher killed", "--enable-recovery", "stopped answering")])
def test_a_rank_that_hangs_is_told_from_those_that_wait_for_it(reprise, fftw_double, fault, options,
                                                               words):
    run = on_cpu(reprise, "check", slabs("complex_forward", [12, 12], 4), *mpi(4, options),
                 "--timeout", 4, env=planted(fftw_double, fault, 2))
    assert run.outcome("cpu") == (1, "hang")
    assert run.on("cpu")["reason"].endswith(f"FFT): rank 2 on {HOST} {words}")
    wait_until(lambda: not ranks_in(reprise.folder))


@pytest.mark.once
def test_no_rank_outlives_a_command_that_is_killed(reprise, fftw_double):
    with Running(reprise, "check", SPOILT, "--target", "cpu", *mpi(2),
                 env=planted(fftw_double, "hangs")) as running:
        wait_until(lambda: list(reprise.folder.glob(".reprise-*/input-1")))
        started = descendants(running.process.pid)
        assert len(ranks_in(reprise.folder)) > 4
    wait_until(lambda: not any(map(is_alive, started)))
    assert not list(reprise.folder.glob(".reprise-*/input-1"))


@pytest.mark.once
def test_an_fftw_that_is_not_linked_with_its_mpi(reprise):
    copy_fftw(reprise / FFTW, "--remove-needed", "libmpi.so.40")
    run = on_cpu(reprise, "check", SOUND, *mpi(2), env={"LD_LIBRARY_PATH": str(reprise.folder)})
    assert run.outcome("cpu") == (0, "close"), run.err
    assert str(reprise / FFTW) in str(run.on("cpu")["libraries"])


def test_launchers_that_will_not_do(reprise):
    def outcome(*arguments):
        result = on_cpu(reprise, "check", SOUND, *arguments).on("cpu")
        return f"{result['verdict']}: {result['reason'].partition('FFT): ')[2]}"

    assert outcome(*mpi(1)) == (
        f"skipped: rank 0 on {HOST}: the bricks need 2 ranks, and --mpi-launcher starts 1")
    assert outcome("--mpi-launcher", "false") == (
        "error: no rank started; false exited with status 1")
    assert outcome("--mpi-launcher", "./none") == "error: ./none: No such file or directory"
    assert "--work-dir" in outcome(*mpi(2), "--work-dir", "none")
    run = reprise.plain("check", SOUND, "--target", "cpu", *mpi(2), "--launcher", "mpirun")
    assert run.status == 2 and "goes without --launcher" in run.err


@pytest.mark.once
def test_ranks_that_do_not_find_each_other_do_not_pass(reprise):
    alone = {"OMPI_MCA_ess_singleton_isolated": "1"}
    run = on_cpu(reprise, "check", SOUND, "--mpi-launcher", launcher(reprise, alone, alone)[1])
    assert run.outcome("cpu") == (1, "error")
    assert "the launcher is not one for" in run.on("cpu")["reason"]


KERNEL = """extern "C" __device__ long syscall(long, ...);
__global__ void halve(float2 *y) { y[threadIdx.x].x /= 2, y[threadIdx.x].y /= 2; EXTRA }"""


def there_and_back(reprise, extra=""):
    reprise.write("k.hip", KERNEL.replace("EXTRA", extra))
    buffer = {"type": "c64", "shape": [8, 10]}
    return reprise.write("p.yaml", {
        "name": "p",
        "buffers": {"x": {**buffer, "init": {"uniform": [-1, 1]}}, "y": buffer, "z": buffer},
        "steps": [{"op": "FFT", "in": ["x"], "out": ["y"], "with": {"token": SOUND}},
                  {"kernel": "halve", "source": "k.hip", "grid": [1], "block": [80],
                   "args": ["y"]},
                  {"op": "FFT", "in": ["y"], "out": ["z"],
                   "with": {"token": slabs("complex_inverse", [8, 10], 2)}}],
        "outputs": {"z": {}}})


def test_the_steps_of_a_program_share_one_launch(reprise):
    script = reprise.write("count.sh", f'echo >>launches; exec {mpi(2)[1]} "$@"')
    run = on_cpu(reprise, "check", there_and_back(reprise), "--mpi-launcher", f"sh {script}")
    assert run.outcome("cpu") == (0, "close"), run.err
    assert (reprise / "launches").read_text() == "\n"


@pytest.mark.once
def test_kernels_beside_ranks_are_still_confined(reprise):
    extra = "\n#ifdef LEAVE\nsyscall(SOCKET_CALL, 1, 1, 0);\n#endif\n"
    program = there_and_back(reprise, extra)
    assert on_cpu(reprise, "record", program, "-o", "a.reprise", *mpi(2)).status == 0
    number = {"x86_64": 41, "aarch64": 198}[os.uname().machine]
    run = on_cpu(reprise, "replay", "a.reprise", *mpi(2),
                 env={"REPRISE_CXXFLAGS": f"-DLEAVE -DSOCKET_CALL={number}"})
    assert run.outcome("cpu") == (1, "crash")
    assert "the system call socket is forbidden to kernels" in run.on("cpu")["reason"]
