"""The reproducer as one source file. Only a machine with a GPU can run it."""

import shutil
import subprocess

import pytest

from chains import BAD, ODD, SOUND, chain, record
from harness import ROOT, TARGET
from programs import one_kernel

pytestmark = pytest.mark.once
COMPILERS = {"hip": ["hipcc"], "cuda": ["nvcc", "-arch=native"],
             "cpu": ["hipcc", "--offload-arch=gfx90a"]}


def extract(reprise, archive):
    run = reprise.run("extract", archive, "-o", "out")
    assert run.document["standalone"] == "out/standalone/main.cu"
    return reprise / "out/standalone"


def build(folder, *flags):
    subprocess.run([*COMPILERS[TARGET], "-std=c++17", *flags, "main.cu", "-o", "reproducer"],
                   cwd=folder, check=True)


def run(folder):
    done = subprocess.run(["./reproducer"], cwd=folder, capture_output=True, text=True)
    return done.returncode, done.stdout


@pytest.mark.skipif(TARGET == "cpu", reason="it needs a GPU")
def test_it_fails_as_the_reproducer_does_and_passes_when_mended(reprise):
    archive = record(reprise, chain(SOUND, ODD, SOUND))
    reprise.on_target("bisect", archive, "-o", "s.reprise", env=BAD)
    folder = extract(reprise, "s.reprise")
    build(folder)
    assert run(folder) == (0, "PASSED\n")
    build(folder, "-DPLANTED")
    status, text = run(folder)
    assert status == 1 and text.startswith("q: 48 of 96 are wrong; [1] is")


def test_headers_macros_and_variables_come_along(reprise):
    reprise.write("lib/twice.h", "\ufeff#pragma once\r\n#include <cuda_fp16.h>\r\n"
                  "template <class T> __device__ T twice(T x) { return x * FACTOR; }\r\n")
    reprise.write("k.cu", """#include "lib/twice.h"
#include <twice.h>
struct Pair { int add; float *to; };
struct Tag {};
__constant__ float offset;
template <class T> __global__ void k(const T *x, Pair p, Tag, T more = 5)
{
    p.to[threadIdx.x] = twice(x[threadIdx.x]) + p.add + offset + more;
}
int main() { return 3; }
""")
    reprise.write("p.yaml", {
        "buffers": {"x \"é\"": {"type": "f32", "shape": [8], "init": {"uniform": [0, 1]}},
                    "c": {"type": "f32", "shape": [], "init": {"fill": 4}},
                    "y": {"type": "f32", "shape": [8]}},
        "steps": [{"kernel": "k<float>", "source": "k.cu", "options": ["-DFACTOR=2", "-Ilib"],
                   "block": [8], "grid": [1], "symbols": {"offset": "c"},
                   "args": ["x \"é\"", {"struct": [{"i32": 1}, "y"]}, {"struct": []}]}],
        "outputs": {"y": {}}})
    reprise.record("p.yaml", "a.reprise")
    folder = extract(reprise, "a.reprise")
    build(folder)
    if TARGET != "cpu":
        assert run(folder) == (0, "PASSED\n")
    elif shutil.which("nvcc"):
        subprocess.run(["nvcc", "-arch=sm_90", "-c", "main.cu"], cwd=folder, check=True)


@pytest.mark.skipif(TARGET == "cpu", reason="it needs a GPU")
def test_a_grid_is_synchronised(reprise):
    reprise.record(one_kernel(reprise, """#include <cooperative_groups.h>
        __global__ void k(int *y) { auto grid = cooperative_groups::this_grid();
        y[grid.thread_rank()] = 1; grid.sync(); if (!grid.thread_rank()) y[0] += y[127]; }""",
                              {"y": {"type": "i32", "shape": [128]}}, ["y"], grid=2), "a.reprise")
    folder = extract(reprise, "a.reprise")
    build(folder)
    assert run(folder) == (0, "PASSED\n")


@pytest.mark.skipif(TARGET != "cpu", reason="it needs no GPU")
def test_its_comparison(reprise):
    """The harness alone, on the host."""
    reprise.write("test.cpp", """
#define __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>
#include "kernels/standalone/harness.h"
#undef __cplusplus // for the host's half of this
#include "kernels/fingerprint.h"
template <class T> repro::bytes of(std::vector<T> v) { return {(char *)&v[0], (char *)&*v.end()}; }
int main()
{
    repro::format f32 = {1, 4, true, 23, 127, 0x7f7fffff, 0x7f800000}, i8 = {1, 1, true};
    auto passes = [&](repro::rule rule, float expected, float actual) {
        return repro::check("y", f32, rule, of<float>({2, expected}), of<float>({2, actual}));
    };
    repro::rule exact = {0}, ulp = {1}, near = {0, 0.1, 0.01, 0, true}, rms = {0, 1, 0, 1, true};
    bool passed[] = {
        passes(exact, NAN, -NAN), passes(ulp, 1, std::nextafterf(1, 0)), passes(near, -10, -10.19f),
        passes(near, INFINITY, INFINITY), passes(rms, 0, 1.4f), passes(near, 0, -0.0f),
        repro::check("y", i8, ulp, of<char>({-1}), of<char>({0})),
        repro::check_fingerprint("y", rp_fingerprint_term(7, 0), of<char>({7})),
        !passes(exact, 0, -0.0f), !passes(ulp, 1, 1 + 0x1p-22f), !passes(near, -10, -10.21f),
        !passes(near, 1, NAN), !passes(near, INFINITY, 1e38f), !passes(rms, 0, 1.5f),
        !repro::check("y", i8, ulp, of<char>({127}), of<char>({-128})),
        !repro::check_fingerprint("y", rp_fingerprint_term(7, 0), of<char>({6}))};
    for (bool &each : passed)
        if (!each) return 1 + (&each - passed);
}
""")
    subprocess.run(["c++", "-w", f"-I{ROOT}", "test.cpp", "-o", "reproducer"], cwd=reprise.folder,
                   check=True)
    assert run(reprise.folder)[0] == 0
