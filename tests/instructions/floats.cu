/* The floats for which statements.txt can have no checksum. */
#include "checks.h"

// clang-format off
/* PTX's manual allows at least these errors. */
#define NEAR(text, truth, error) { \
    float y; \
    asm("{ .reg .b32 t; .reg .b16 h; " text " }" : "=f"(y) : "f"(x)); \
    CHECK(fabs(y - truth) <= error * fmax(fabs(truth), 1.0)); }
#define NARROW(name, type) \
    "cvt.rn." type "x2.f32 t, %1, 0f00000000; " name "." type "x2 t, t; mov.b32 {_, h}, t; cvt.f32." type " %0, h;"

__global__ void approximations(int *out)
{
    int failed = -1;
    const float x = (THREAD + 1) / 64.0f;
    const double wide = x;
    NEAR("ex2.approx.ftz.f32 %0, %1;", exp2(wide), 0x1p-22);
    NEAR("lg2.approx.f32 %0, %1;", log2(wide), 0x1p-22);
    NEAR("sin.approx.f32 %0, %1;", sin(wide), 0x1p-20);
    NEAR("cos.approx.f32 %0, %1;", cos(wide), 0x1p-20);
    NEAR("tanh.approx.f32 %0, %1;", tanh(wide), 0x1p-11);
    NEAR("rcp.approx.ftz.f32 %0, %1;", 1 / wide, 0x1p-22);
    NEAR("sqrt.approx.f32 %0, %1;", sqrt(wide), 0x1p-22);
    NEAR("rsqrt.approx.f32 %0, %1;", 1 / sqrt(wide), 0x1p-22);
    NEAR("div.full.f32 %0, %1, 3.0;", wide / 3, 0x1p-22);
    NEAR("div.approx.f32 %0, 0f7F000000, 0f7F000000;", 0.0, 0);
    NEAR(NARROW("ex2.approx", "f16"), exp2(wide), 0x1p-9);
    NEAR(NARROW("tanh.approx", "bf16"), tanh(wide), 0x1p-7);
    out[THREAD] = failed;
}

/* Of the GPUs, only Blackwell has these. */
__global__ void pairs(int *out)
{
    int failed = -1;
    float low, high;
    asm("{ .reg .b64 a, b; mov.b64 a, {%2, %3}; mov.b64 b, {%3, %3}; fma.rn.ftz.f32x2 b, a, b, a;"
        "sub.rn.f32x2 b, b, a; mov.b64 {%0, %1}, b; }" : "=f"(low), "=f"(high) : "f"(THREAD + 1.0f), "f"(-3.0f));
    CHECK(low == -3.0f * (THREAD + 1) && high == 9);

    /* 1 + 2^-10 as a half, and 2^-7 + 2^-14 as a bfloat16. No result would fit 16 bits. */
    const unsigned short bits = 0x3c01;
    asm("add.rn.f32.f16 %0, %2, %3; sub.f32.bf16 %1, %2, %3;" : "=f"(low), "=f"(high) : "h"(bits), "f"(float(THREAD)));
    CHECK(low == THREAD + 0x1.004p0f && high == 0x1.02p-7f - THREAD);
    asm("fma.rn.f32.f16 %0, %2, %2, %3; add.sat.f32.bf16 %1, %2, %3;" : "=f"(low), "=f"(high) : "h"(bits), "f"(-1.0f));
    CHECK(low == 0x1.002p-9f && high == 0);
#ifndef __HIP_PLATFORM_AMD__
    asm("add.rp.f32.f16 %0, %2, %3; fma.rz.f32.bf16 %1, %2, %2, %4;" : "=f"(low), "=f"(high) : "h"(bits), "f"(0x1p-40f), "f"(-0x1p20f));
    CHECK(low == 0x1.004002p0f && high == -0x1.fffffep19f);
#endif
    out[THREAD] = failed;
}
// clang-format on
