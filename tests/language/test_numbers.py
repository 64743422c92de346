"""Math, casts and 16-bit floats, against NumPy and exact fractions."""

from fractions import Fraction

import numpy as np

INDEX = "const int i = blockIdx.x * blockDim.x + threadIdx.x, n = gridDim.x * blockDim.x;"


def test_every_spelling_is_correctly_rounded_on_ref(expect):
    x = np.random.default_rng(2).uniform(0.01, 9, 4096).astype(np.float32)
    spellings = {"sinf(x)": np.sin, "sin(x)": np.sin, "std::sin(x)": np.sin, "__sinf(x)": np.sin,
                 "tanhf(x)": np.tanh, "std::sinh(x)": np.sinh, "log10(x)": np.log10,
                 "cbrtf(x)": np.cbrt, "std::pow(x, x)": lambda v: v**v,
                 "rsqrtf(x)": lambda v: 1 / np.sqrt(v)}
    body = "".join(f"out[{row} * n + i] = {text};" for row, text in enumerate(spellings))
    source = f"""#include <cmath>
    __global__ void k(const float *in, float *out) {{ {INDEX} float x = in[i]; {body} }}"""
    out = np.array([f(x.astype(np.longdouble)) for f in spellings.values()], np.float32)
    expect(source, {"in": x}, {"out": out}, block=256, grid=16, targets="ref")


def test_what_only_looks_like_a_cast_is_left_alone(expect):
    source = """
    #define WHOLE(x) ((int)(x))
    using Function = int(float);
    enum class Colour { red = 3 };
    struct Odd {
        int field : 4;
        __device__ explicit operator int() { return 5; }
        __device__ int operator()(int) const { return 6; }
        __device__ Odd operator++(int) noexcept { return *this; }
    };
    __device__ int first(int (*row)[2], int) { return (*row)[0]; }
    template <int N> __device__ int constant() { return N; }
    __global__ void k(const float *in, int *out) {
        Odd odd = {-2};
        int pair[2] = {7, 8};
        const volatile float &huge = in[0];
        int results[] = {WHOLE(huge), (int)-*in / 2, (int)odd.field, (int)odd,
                         odd++(0), first(&pair, 0), int(Colour::red), constant<(int)2.5>(),
                         (int)sizeof(int) * 2, [](int) mutable { return 9; }(0),
                         (int)((unsigned long long)(pair + 1) - (unsigned long long)pair),
                         in[0] < 0 ? 0 :(int)(unsigned)-in[0], min(int(in[0]), 11),
                         1 << unsigned(-in[0])};
        memcpy(out, results, sizeof results);
    }"""
    out = np.array([2**31 - 1, -2**30, -2, 5, 6, 7, 3, 2, 8, 9, 4, 0, 11, 1], np.int32)
    expect(source, {"in": np.float32([1e20])}, {"out": out}, block=1)


def test_a_fraction_cut_to_a_whole_number_loses_its_sign(expect):
    source = """__global__ void k(const float *in, unsigned *out) {
        int narrow = in[0];
        long long wide = (double)in[0];
        out[0] = __float_as_uint(narrow);
        out[1] = __double_as_longlong(wide) >> 32;
        out[2] = __float_as_uint((int)in[0]);
    }"""
    expect(source, {"in": np.float32([-0.5])}, {"out": np.uint32([0, 0, 0])}, block=1)


def test_every_half_and_every_tie_between_two(expect):
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
    with np.errstate(all="ignore"):
        ties = (halves.astype(np.float64) + np.nextafter(halves, np.float16(np.inf))) / 2
        x = np.array([np.nextafter(ties, -np.inf), ties, np.nextafter(ties, np.inf)])
        outputs = {"wide": halves.astype(np.float32), "narrow": x.astype(np.float16)}
    source = f"""#include <cuda_fp16.h>
    __global__ void k(const double *x, float *wide, half *narrow) {{
        {INDEX}
        wide[i] = __ushort_as_half(i);
        for (int row = 0; row < 3; row++) narrow[row * n + i] = x[row * n + i];
    }}"""
    expect(source, {"x": x}, outputs, block=256, grid=256)


def nearest_bfloat16(exact):
    unit = Fraction(2)**(int(np.frexp(float(exact))[1]) - 8)
    return float(round(exact / unit) * unit)


def test_bfloat16_rounds_once(expect):
    """17 * 17 is a tie, which an addend far beyond a double's precision must break."""
    triples = [(17, sign * 17, c) for sign in (1, -1) for c in (0, 2.0**-100, -2.0**-100, 3)]
    source = """#include <cuda_bf16.h>
    __global__ void k(const float3 *in, float *fused, float *older) {
        const float3 t = in[threadIdx.x];
        fused[threadIdx.x] = __hfma(__nv_bfloat16(t.x), __nv_bfloat16(t.y), __nv_bfloat16(t.z));
        older[threadIdx.x] = hip_bfloat16(t.x) * hip_bfloat16(t.y) * 1.5f;
    }"""
    fused = np.float32([nearest_bfloat16(a * b + Fraction(c)) for a, b, c in triples])
    older = np.float32([nearest_bfloat16(Fraction(a * b)) * 1.5 for a, b, _ in triples])
    expect(source, {"in": np.float32(triples)}, {"fused": fused, "older": older}, block=8)
