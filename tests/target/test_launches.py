"""The launches that a GPU would refuse, and arguments that are empty or left out."""

import re
from pathlib import Path

import numpy as np
import pytest

from harness import TARGET

pytestmark = pytest.mark.once
on_gpu = pytest.mark.skipif(TARGET == "cpu", reason="needs a GPU: set REPRISE_TEST_TARGET")

SOURCE = Path(__file__).with_name("launches.cu").read_text()
BOUNDS = {
    "plain": 128, "declared": 96, "declared_twice": 160, "space::templated<int>": 96,
    "space::templated<int, 512>": 256, "BY_MACRO": 64, "brought_in": 224, "specialised<float>": 64,
    "specialised<double>": 128, "specialised<char>": 320, "chosen<1>": 192, "chosen<0>": 1024,
}
PASSES = [{"close"}, {"identical", "close"}]
TAG = {"struct": []}
OPTIONS = {"struct": [{"i16": 4}, TAG, {"f64": 2.5}]}
# The arguments of a kernel after y, and what it must write.
DEFAULTS = [
    ("defaults", [TAG], [-7, 11, 3, 0.5, 1.5]),
    ("defaults", [TAG, {"i32": 5}, "x"], [5, 13, 3, 0.5, 1.5]),
    ("defaults", [TAG, {"i32": 5}, None, OPTIONS, {"f16": 9}, TAG], [5, 11, 4, 2.5, 9]),
    ("dependent_defaults<double, 5>", [], [2.5, 1, 320]),
    ("dependent_defaults<int, 3>", [], [1, 0, 96]),
]
EMPTY = "__global__ void k(int *y) { if (!(blockIdx.x | blockIdx.y | blockIdx.z)) *y = 1; }"


def launch(kernel, **changes):
    return {"kernel": kernel, "source": "launches.cu", "block": 1, "grid": 1, "args": ["y"],
            **changes}


def write_launches(reprise, name, *steps):
    """After one launch of every kernel, so that all such programs are compiled as one."""
    reprise.write("launches.cu", SOURCE)
    buffers = {"y": {"type": "i32", "shape": []}, "x": {"type": "f32", "shape": [],
                                                        "init": {"fill": 13}}}
    first = [launch(kernel) for kernel in [*BOUNDS, "with_variable"]]
    outputs = {"y": {}}
    for i, (kernel, arguments, expected) in enumerate(DEFAULTS):
        np.save(reprise / f"z{i}.npy", np.float32(expected))
        buffers[f"z{i}"] = {"type": "f32", "shape": len(expected)}
        outputs[f"z{i}"] = {"exact": True, "expect": f"z{i}.npy"}
        first.append(launch(kernel, args=[f"z{i}", *arguments]))
    return reprise.write(f"{name}.yaml",
                         {"buffers": buffers, "steps": [*first, *steps], "outputs": outputs})


def write_one(reprise, name, source="k.cu", text=EMPTY, skip=None, wave=32, **changes):
    reprise.write(source, text)
    return reprise.write(f"{name}.yaml", {
        "buffers": {"y": {"type": "i32", "shape": []}}, "outputs": {"y": {}}, "skip": skip or {},
        "wave": wave, "steps": [launch("k", source=source, **changes)]})


def refusals(reprise, programs):
    """For each program, why ref refuses it, or None. The tested device must do the same."""
    run = reprise.run("check", "--target", f"ref,{TARGET}", "--jobs", 1, "--repeat", 1, *programs)
    verdicts = {(result["name"], result["target"]): result for result in run.results}
    reasons = []
    for program in programs:
        ref, device = verdicts[program.stem, "ref"], verdicts[program.stem, TARGET]
        assert {ref["verdict"], device["verdict"]} in ({"error"}, *PASSES), (ref, device)
        reasons.append(ref["reason"] if ref["verdict"] == "error" else None)
    return reasons


def test_launch_bounds_hold_to_the_thread(reprise):
    at_limits = [launch(kernel, block=[most // 2, 2]) for kernel, most in BOUNDS.items()]
    bounded = {kernel: most for kernel, most in BOUNDS.items() if most < 1024}
    beyond = [write_launches(reprise, f"beyond{i}", launch(kernel, block=[1, most + 1]))
              for i, (kernel, most) in enumerate(bounded.items())]
    first, *reasons = refusals(reprise, [write_launches(reprise, "at", *at_limits), *beyond])
    assert first is None
    for reason, most in zip(reasons, bounded.values()):
        assert re.search(f"{most + 1} threads, .* __launch_bounds__ allow at most {most}$", reason)


def test_defaults_and_empty_structs_survive_an_archive(reprise):
    reprise.record(write_launches(reprise, "all"), "all.reprise", "--repeat", 1)
    assert reprise.on_target("replay", "all.reprise").outcome() == (0, "identical")
    assert reprise.plain("extract", "all.reprise", "-o", "out").status == 0
    again = reprise.on_target("check", "out/program.yaml", "--against", "all.reprise")
    assert again.outcome() == (0, "identical")


def test_arguments_without_a_default_are_needed(reprise):
    few, many = refusals(reprise, [
        write_launches(reprise, "few", launch("defaults", args=["z0"])),
        write_launches(reprise, "many", launch("plain", args=["y", TAG]))])
    assert "the kernel takes 2 to 7 arguments, but the step gives 1" in few
    assert "the kernel takes 1 arguments, but the step gives 2" in many


def test_shared_memory_holds_to_the_byte(reprise):
    def program(name, size):
        return write_launches(reprise, name, launch("with_variable", shared=size))

    (reason,) = refusals(reprise, [program("far", 250_000)])
    most = int(re.search(r"has 251024 bytes of shared memory, .* at most (\d+)", reason)[1])
    assert TARGET != "cpu" or most == 227 << 10
    at, beyond = refusals(reprise, [program("at", most - 1024), program("beyond", most - 1023)])
    assert at is None and f"{most + 1} bytes" in beyond


@pytest.mark.skipif(TARGET == "hip", reason="these are CUDA's limits")
def test_cudas_grid_and_block(reprise):
    cases = [
        ({"grid": [1, 65535]}, None), ({"grid": [1, 1, 65535]}, None),
        ({"grid": [65536]}, None), ({"block": [1, 1, 64]}, None),
        ({"grid": [1, 65536]}, "the grid has 65536 blocks along y, but .* at most 65535"),
        ({"grid": [1, 1, 65536]}, "the grid has 65536 blocks along z"),
        ({"block": [1, 1, 65]}, "the block has 65 threads along z, but .* at most 64"),
    ]
    programs = [write_one(reprise, f"p{i}", **changes) for i, (changes, _) in enumerate(cases)]
    for reason, (_, wanted) in zip(refusals(reprise, programs), cases):
        assert re.search(wanted, reason) if wanted else reason is None


@pytest.mark.skipif(TARGET == "hip", reason="this is CUDA's limit")
def test_cudas_static_shared_memory(reprise):
    text = """__device__ char *tile() { __shared__ char bytes[49153]; return bytes; }
        __global__ void k(int *y)
        { tile()[*y = threadIdx.x] = 1; __syncthreads(); *y = *tile(); }"""
    (reason,) = refusals(reprise, [write_one(reprise, "large", text=text)])
    assert "49153 bytes of static shared memory" in reason


@pytest.mark.skipif(TARGET != "cpu", reason="a GPU has its own limits")
def test_hips_limits_are_for_hip_source_and_for_what_skips_cuda(reprise):
    tall = {"grid": [1, 65537], "block": [1, 1, 65]}
    programs = [
        write_one(reprise, "tall", "k.hip", grid=[1, 65537]),
        write_one(reprise, "deep", "k.hip", block=[1, 1, 65], shared=160 << 10),
        write_one(reprise, "for_amd", skip={"cuda": "too tall"}, grid=[1, 65537]),
        write_one(reprise, "wide_waves", wave=64, grid=[1, 65537]),
        write_one(reprise, "for_nvidia", "k.hip", skip={"hip": "never built"}, **tall),
        write_one(reprise, "long", "k.hip", block=1024, grid=1 << 22),
        write_one(reprise, "large", "k.hip", shared=(160 << 10) + 1),
    ]
    *taken, for_nvidia, long, large = refusals(reprise, programs)
    assert taken == [None] * 4 and "CUDA takes" in for_nvidia
    assert "4294967296 threads along x, but HIP takes at most 4294967295" in long
    assert "HIP takes at most 163840" in large


@pytest.mark.skipif(TARGET != "cpu", reason="for the host")
def test_an_archive_replays_unless_it_was_refused(reprise):
    """One that another vendor's GPU took is stood in for by a skip, which is then taken out."""
    from archives import opened, resealed  # a machine with a GPU may lack what it imports

    tall = {"grid": [1, 65536]}
    reprise.record(write_one(reprise, "taken", skip={"cuda": "-"}, **tall), "taken.reprise")
    archive = opened(reprise / "taken.reprise")
    del archive.recording["program"]["skips"]
    reprise.write("taken.reprise", resealed(archive))
    assert reprise.run("replay", "--target", "ref,cpu", "taken.reprise").status == 0

    reprise.on_target("record", write_one(reprise, "refused", **tall), "-o", "refused.reprise")
    assert reprise.on_target("replay", "refused.reprise").outcome() == (1, "error")


def write_grid_sync(reprise, name, kernels, blocks, turns=2, **changes):
    reprise.write("grid_sync.cu", Path(__file__).with_name("grid_sync.cu").read_text())
    x = np.arange(blocks * 64, dtype=np.int32)
    np.save(reprise / f"{name}-x.npy", x)
    for _ in range(turns * len(kernels)):
        x = x + 2 * np.roll(x, -70)
    np.save(reprise / f"{name}-after.npy", x)
    return reprise.write(f"{name}.yaml", {
        "buffers": {"x": {"init": {"file": f"{name}-x.npy"}},
                    "spare": {"type": "i32", "shape": x.size}},
        "steps": [launch(kernel, source="grid_sync.cu", block=64, grid=blocks,
                         args=["x", "spare", {"i32": turns}]) for kernel in kernels],
        "outputs": {"x": {"expect": f"{name}-after.npy"}}, **changes})


def test_a_kernel_that_synchronises_its_grid_is_launched_so(reprise):
    program = write_grid_sync(reprise, "p", ["by_member", "by_function", "by_halves"], 10)
    assert reprise.record(program, "p.reprise").on("ref")["verdict"] == "close"
    assert reprise.on_target("replay", "p.reprise", "--stored-binary").outcome() == (0, "identical")


@on_gpu
def test_too_many_blocks_matter_only_if_the_grid_is_synchronised(reprise):
    def check(turns):
        program = write_grid_sync(reprise, "p", ["by_member"], 50_000, turns, skip={"ref": "slow"})
        return reprise.on_target("check", program).on()

    assert check(turns=0)["verdict"] == "close"
    assert "its 50000 blocks are more than this GPU runs at once" in check(turns=1)["reason"]
