__global__ void k(unsigned *x, float *y)
{
    __shared__ uint4 tile[8];
    unsigned at = __cvta_generic_to_shared(tile), a, b;
    asm volatile("{ .reg .pred p, q; .reg .b32 r<3>; .reg.b16 h;\n\t"
                 "mov.u32 r0, %%laneid; setp.lt.and.s32 p|q, r0, (3 << 2) + %4, 1; /* c */\n"
                 "AGAIN%=: @!p ld.global.nc.v2.u32 {%0, _}, [%2+-8]; shfl.sync.up.b32 %1|p, r0, 1, 0, -1;"
                 "cp.async.cg.shared::cta.global.L2::128B [%3], [%2], 16, r0; @q bra AGAIN%=; // d\n"
                 "add.cc.u32 r1, r0, 0b1; addc.u32 r2, r1, 017U; cvt.rn.f16.f32 h, -1.5e-3; }"
                 : "=r"(a), "=&r"(b) : "l"(x), "r"(at), "n"(4) : "memory");
    asm(R"(fma.rn.ftz.f32 %0, %0, 0f3F800000, 0d3FF0000000000000;)" : "+f"(*y));
    cuda::std::atomic_ref<unsigned>(*x).fetch_add(a, cuda::std::memory_order_relaxed);
    __hip_atomic_store(x, b, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT);
}
