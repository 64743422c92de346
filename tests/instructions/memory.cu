/* PTX that touches memory. */
#include "checks.h"

__device__ uint4 cells[128];

// clang-format off
#define ROUND_TRIP(store, load, ...) \
    first++; \
    asm volatile(store " [%1+4], %0;" :: "r"(first), __VA_ARGS__ : "memory"); \
    asm volatile(load " %0, [%1 + 8 + -4];" : "=r"(got.x) : __VA_ARGS__ : "memory"); \
    CHECK(got.x == first)
#define UPDATE(instruction, constraint, cell, before, operand, after) { \
    auto old = cell = before; \
    asm volatile("atom." instruction " %0, [%1], %2;" : "=" constraint(old) : "l"(&cell), constraint(operand) : "memory"); \
    CHECK(old == before && cell == after); }

__global__ void accesses(int *out)
{
    __shared__ uint4 tile[64];
    int failed = -1;
    uint4 *mine = &cells[THREAD], *near = &tile[threadIdx.x], got;
    unsigned first = THREAD;
    ROUND_TRIP("st.global.cs.u32", "ld.global.cg.u32", "l"(mine));
    ROUND_TRIP("st.global.L1::no_allocate.b32", "ld.global.L1::evict_last.L2::128B.b32", "l"(mine));
    ROUND_TRIP("st.release.gpu.global.u32", "ld.global.acquire.sys.u32", "l"(mine));
    ROUND_TRIP("st.relaxed.cta.shared::cta.u32", "ld.relaxed.cta.shared.u32", SHARED(near));
    ROUND_TRIP("st.wt.u32", "ld.cv.u32", "l"(mine));
    ROUND_TRIP("st.u32", "ld.u32", "l"(near));
    CHECK(near->y == first && mine->y == first - 1);

    asm volatile("st.shared.v4.b32 [%0], {%1, 0x80f1, 3, 0x40000000};" :: SHARED(near), "r"(first) : "memory");
    __syncthreads();
    asm volatile("ld.shared.v4.u32 {%0, %1, %2, %3}, [%4];" : "=r"(got.x), "=r"(got.y), "=r"(got.z), "=r"(got.w)
                 : SHARED(&tile[threadIdx.x ^ 1]) : "memory");
    CHECK(got.x == (THREAD ^ 1) + 6 && got.y == 0x80f1 && got.z == 3 && got.w == 0x40000000);
    asm volatile("{ .reg .u64 at; cvta.to.shared.u64 at, %3; ld.shared.s8 %0, [at+4]; cvta.shared.u64 at, at;"
                 "ld.v2.u16 {%1, _}, [at+4]; ld.s16 %2, [at+%4]; }"
                 : "=r"(got.x), "=r"(got.y), "=r"(got.z) : "l"(near), "n"(4) : "memory");
    CHECK(got.x == 0xfffffff1 && got.y == 0x80f1 && got.z == 0xffff80f1);
    CHECK(__isShared(near) && !__isShared(mine) && __cvta_shared_to_generic(__cvta_generic_to_shared(near)) == near);
    asm volatile("{ .reg .pred p; .reg .b64 hint; isspacep.shared p, %2; selp.u32 %0, 1, 0, p;"
                 "createpolicy.fractional.L2::evict_first.b64 hint, 1.0; prefetch.global.L2 [%3];"
                 "ld.global.L2::cache_hint.u32 %1, [%3+4], hint; griddepcontrol.wait; nanosleep.u32 1;"
                 "fence.acq_rel.gpu; membar.cta; bar.warp.sync -1; barrier.sync 1; }"
                 : "=r"(got.x), "=r"(got.y) : "l"(near), "l"(mine) : "memory");
    CHECK(got.x == 1 && got.y == first - 1);

    UPDATE("add.u32", "r", mine->x, 0xffffffff, 2, 1);
    UPDATE("relaxed.gpu.global.min.s32", "r", mine->x, 5, -1, 0xffffffff);
    UPDATE("acq_rel.sys.min.u32", "r", mine->x, 5, -1, 5);
    UPDATE("cta.max.u32", "r", near->x, 5, 9, 9);
    UPDATE("inc.u32", "r", mine->x, 7, 7, 0);
    UPDATE("dec.u32", "r", mine->x, 0, 7, 7);
    UPDATE("and.b32", "r", mine->x, 6, 3, 2);
    UPDATE("or.b32", "r", mine->x, 6, 3, 7);
    UPDATE("xor.b32", "r", mine->x, 6, 3, 5);
    UPDATE("exch.b64", "l", *(unsigned long long *)&mine->z, 1ull << 40, 3ull, 3);
    UPDATE("add.f32", "f", *(float *)&mine->y, 1.5f, 0.25f, 1.75f);
    UPDATE("add.f32", "f", *(float *)&mine->y, 0x1p-125f, 0x1p-130f, 0x1p-125f);
    UPDATE("add.f32", "f", *(float *)&near->y, 0x1p-125f, 0x1p-130f, 0x1.08p-125f);
    UPDATE("add.f64", "d", *(double *)&near->z, 1.5, 0.25, 1.75);
    UPDATE("add.noftz.f16x2", "r", mine->x, 0x3c000001, 0x40000001, 0x42000002);
    UPDATE("add.noftz.bf16x2", "r", mine->x, 0x3f804000, 0x40004000, 0x40404080);
    asm volatile("atom.cas.b32 %0, [%2], 1, 2; atom.acquire.gpu.cas.b32 %1, [%2], %0, 9;"
                 "red.release.gpu.global.add.s32 [%2], -2;" : "=r"(got.x), "=r"(got.y) : "l"(mine) : "memory");
    CHECK(got.x == 0x40404080 && got.y == got.x && mine->x == 7);
    *mine = {0, 0x3f800000, 0, 0};
    asm volatile("red.global.add.v2.f32 [%0], {%1, %1};" :: "l"(mine), "f"(1.0f) : "memory");
    CHECK(mine->x == 0x3f800000 && mine->y == 0x40000000);
    near->x = threadIdx.x;
    asm volatile("bar.sync 0;" ::: "memory");
    CHECK(tile[63 - threadIdx.x].x == 63 - threadIdx.x);
    out[THREAD] = failed;
}

/* Element c of row r of a warp's matrices is 8r + c. */
__global__ void matrices(int *out)
{
    __shared__ __align__(16) unsigned short rows[2][2][32][8];
    const unsigned lane = threadIdx.x % 32;
    auto *from = rows[threadIdx.x / 32][0], *to = rows[threadIdx.x / 32][1];
    int failed = -1;
    for (int c = 0; c < 8; c++) from[lane][c] = 8 * lane + c;
    __syncwarp();
    unsigned plain[4], turned[4], two[2], one;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(plain[0]), "=r"(plain[1]), "=r"(plain[2]), "=r"(plain[3]) : SHARED(from[lane]) : "memory");
    asm volatile("ldmatrix.sync.aligned.x4.trans.m8n8.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(turned[0]), "=r"(turned[1]), "=r"(turned[2]), "=r"(turned[3]) : "l"(from[lane]) : "memory");
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%3];"
                 "ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%2}, [%3];"
                 : "=r"(two[0]), "=r"(two[1]), "=r"(one) : SHARED(from[lane ^ 16]) : "memory");
    for (unsigned m = 0; m < 4; m++) {
        CHECK(plain[m] == (64 * m + 2 * lane) * 0x10001 + 0x10000);
        CHECK(turned[m] == (64 * m + lane % 4 * 16 + lane / 4) * 0x10001 + 0x80000);
    }
    CHECK(two[0] == turned[2] && two[1] == turned[3] && one == plain[2]);
    asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};"
                 :: SHARED(to[lane]), "r"(plain[0]), "r"(plain[1]), "r"(plain[2]), "r"(plain[3]) : "memory");
    __syncwarp();
    for (int c = 0; c < 8; c++) CHECK(to[31 - lane][c] == 8 * (31 - lane) + c);
    __syncwarp();
    asm volatile("stmatrix.sync.aligned.m8n8.x2.trans.shared.b16 [%0], {%1, %2};"
                 :: SHARED(to[lane]), "r"(two[0]), "r"(two[1]) : "memory");
    __syncwarp();
    for (int c = 0; c < 8; c++) CHECK(to[lane][c] == 8 * (lane | 16) + c);
    out[THREAD] = failed;
}

/* The first warp hands values to the second, in which some lanes have returned. */
__global__ void numbered_barriers(int *out)
{
    __shared__ int slots[32];
    int failed = out[THREAD] = -1;
    if (threadIdx.x % 2)
        asm volatile("barrier.sync 3;" ::: "memory");
    else
        asm volatile("barrier.sync 3; nanosleep.u32 0;" ::: "memory");
    if (threadIdx.x >= 60) return;
    for (int round = 0; round < 3; round++) {
        if (threadIdx.x < 32) {
            slots[threadIdx.x] = round + threadIdx.x;
            asm volatile("bar.arrive 1, 64; barrier.sync %0, %1;" :: "r"(2), "n"(64) : "memory");
        } else {
            asm volatile("bar.sync 1, 64;" ::: "memory");
            CHECK(slots[63 - threadIdx.x] == round + 63 - threadIdx.x);
            asm volatile("barrier.cta.arrive.aligned 2, 64;" ::: "memory");
        }
    }
    out[THREAD] = failed;
}
// clang-format on
