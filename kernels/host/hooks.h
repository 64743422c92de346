/* The functions that the compiler's instrumentation calls. No sanitizer's library is involved:
 * the address sanitizer's calls report accesses, the thread sanitizer's also tell which are
 * volatile, and the coverage calls report each basic block. */
#pragma once

#include <reprise/host/runtime.h>

/* GCC is told that this is the whole program, so that it compiles only the kernels in use. */
#ifdef __clang__
#define RP_LINKED __attribute__((used))
#else
#define RP_LINKED __attribute__((used, externally_visible))
#endif
#define RP_HOOK extern "C" RP_UNWATCHED RP_LINKED
#define RP_CALLER uintptr_t(__builtin_return_address(0))
#define RP_HINTS nullptr

#if RP_TRACKED
RP_HOOK void __sanitizer_cov_trace_pc()
{
    rp_link.pass(RP_CALLER, uintptr_t(__builtin_frame_address(0)));
}
#endif

#if RP_LOCKSTEP

#define RP_ACCESS(address, size, how)                                                              \
    const uint3 thread = threadIdx;                                                                \
    rp_link.access(uintptr_t(address), size, how, RP_CALLER);                                      \
    threadIdx = thread

// clang-format off
#define RP_ACCESS_HOOKS(prefix, size, how) \
    RP_HOOK void prefix##read##size(void *at) { RP_ACCESS(at, size, how); } \
    RP_HOOK void prefix##write##size(void *at) { RP_ACCESS(at, size, how | RP_ACCESS_WRITE); }
#define RP_SIZED_HOOKS(size) \
    RP_ACCESS_HOOKS(__tsan_, size, 0) RP_ACCESS_HOOKS(__tsan_unaligned_, size, 0) \
    RP_ACCESS_HOOKS(__tsan_volatile_, size, RP_ACCESS_VOLATILE) \
    RP_ACCESS_HOOKS(__tsan_unaligned_volatile_, size, RP_ACCESS_VOLATILE)
RP_SIZED_HOOKS(1) RP_SIZED_HOOKS(2) RP_SIZED_HOOKS(4) RP_SIZED_HOOKS(8) RP_SIZED_HOOKS(16)
RP_HOOK void __tsan_read_range(void *at, long size) { RP_ACCESS(at, size, 0); }
RP_HOOK void __tsan_write_range(void *at, long size) { RP_ACCESS(at, size, RP_ACCESS_WRITE); }
RP_HOOK void __tsan_init() {}
RP_HOOK void __tsan_func_entry(void *) {}
RP_HOOK void __tsan_func_exit(void *) {}
RP_HOOK void __tsan_vptr_read(void *) {}
RP_HOOK void __tsan_vptr_update(void *, void *) {}

/* The instrumentation replaces atomic built-ins, where it only precedes other accesses. */
#define RP_ATOMIC_HOOK(Result, bits, name, ...) \
    RP_HOOK Result rp_atomic##bits##name(uint##bits##_t *at, __VA_ARGS__) __asm__("__tsan_atomic" #bits #name); \
    Result rp_atomic##bits##name(uint##bits##_t *at, __VA_ARGS__)
#define RP_UPDATE_HOOK(bits, name, built_in) \
    RP_ATOMIC_HOOK(uint##bits##_t, bits, name, uint##bits##_t value) \
    { RP_ACCESS(at, bits / 8, RP_ACCESS_WRITE); return built_in(at, value, __ATOMIC_SEQ_CST); }
#define RP_COMPARE_HOOK(bits, name) \
    RP_ATOMIC_HOOK(bool, bits, name, uint##bits##_t *expected, uint##bits##_t value) \
    { RP_ACCESS(at, bits / 8, RP_ACCESS_WRITE); \
      return __atomic_compare_exchange_n(at, expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST); }
#define RP_ATOMIC_HOOKS(bits) \
    RP_UPDATE_HOOK(bits, _exchange, __atomic_exchange_n) RP_UPDATE_HOOK(bits, _store, __atomic_exchange_n) \
    RP_UPDATE_HOOK(bits, _fetch_add, __atomic_fetch_add) RP_UPDATE_HOOK(bits, _fetch_sub, __atomic_fetch_sub) \
    RP_UPDATE_HOOK(bits, _fetch_and, __atomic_fetch_and) RP_UPDATE_HOOK(bits, _fetch_or, __atomic_fetch_or) \
    RP_UPDATE_HOOK(bits, _fetch_xor, __atomic_fetch_xor) RP_UPDATE_HOOK(bits, _fetch_nand, __atomic_fetch_nand) \
    RP_COMPARE_HOOK(bits, _compare_exchange_strong) RP_COMPARE_HOOK(bits, _compare_exchange_weak) \
    RP_ATOMIC_HOOK(uint##bits##_t, bits, _compare_exchange_val, uint##bits##_t expected, uint##bits##_t value) \
    { RP_ACCESS(at, bits / 8, RP_ACCESS_WRITE); return __sync_val_compare_and_swap(at, expected, value); } \
    RP_ATOMIC_HOOK(uint##bits##_t, bits, _load, int) \
    { RP_ACCESS(at, bits / 8, 0); return __atomic_load_n(at, __ATOMIC_SEQ_CST); }
RP_ATOMIC_HOOKS(8) RP_ATOMIC_HOOKS(16) RP_ATOMIC_HOOKS(32) RP_ATOMIC_HOOKS(64)
RP_HOOK void __tsan_atomic_thread_fence(int) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
RP_HOOK void __tsan_atomic_signal_fence(int) {}
// clang-format on

#elif RP_STRICT

namespace reprise
{
static rp_host_hints hints __asm__("rp_hints") __attribute__((used));
}
#undef RP_HINTS
#define RP_HINTS &reprise::hints

namespace reprise
{
RP_ALWAYS_INLINE bool is_hinted(uintptr_t address, size_t size)
{
    const uintptr_t page_end = (address + size - 1) | ((1 << RP_HOST_COARSE_SHIFT) - 1);
    if (__builtin_expect(hints.whole[(address >> RP_HOST_COARSE_SHIFT) % RP_HOST_HINTS] == page_end,
                         1) &&
        size <= 1 << RP_HOST_COARSE_SHIFT)
        return true;
    const rp_host_region *coarse = hints.coarse[(address >> RP_HOST_COARSE_SHIFT) % RP_HOST_HINTS];
    const rp_host_region *fine = hints.fine[(address >> RP_HOST_FINE_SHIFT) % RP_HOST_HINTS];
    /* Other cores write hints: read each once, and choose without a branch. */
    __asm__("" : "+r"(coarse), "+r"(fine));
    const rp_host_region *region = coarse ? coarse : fine;
    __asm__("" : "+r"(region));
    uintptr_t end;
    return region && !__builtin_add_overflow(address - region->start, size, &end) &&
           end <= region->size;
}
} // namespace reprise

/* GCC adds its calls too late to inline them, so the assembler does it: this puts is_hinted's
 * first test before each, in the registers that the call would overwrite anyway. */
#if defined(__x86_64__) && !defined(__clang__)
static_assert(RP_HOST_COARSE_SHIFT == 21 && RP_HOST_HINTS == 2048 &&
              offsetof(rp_host_hints, whole) == 32768);
// clang-format off
#define RP_SIZE_IF(size) \
    ".irp hook, __asan_load" #size "_noabort@PLT, __asan_store" #size "_noabort@PLT\n" \
    ".ifc \"\\target\", \"\\hook\"\n.set .Lrp_size, " #size "\n.endif\n.endr\n"
__asm__(".macro call target:vararg\n"
        ".set .Lrp_size, 0\n"
        RP_SIZE_IF(1) RP_SIZE_IF(2) RP_SIZE_IF(4) RP_SIZE_IF(8) RP_SIZE_IF(16)
        ".if .Lrp_size\n"
        "movq %rdi, %rax\n"
        "leaq .Lrp_size - 1(%rdi), %rdx\n"
        "leaq rp_hints + 32768(%rip), %rcx\n"
        "shrq $21, %rax\n"
        "orq $(1 << 21) - 1, %rdx\n"
        "andl $2047, %eax\n"
        "cmpq (%rcx, %rax, 8), %rdx\n"
        "jne .Lrp_ask\\@\n"
        ".subsection 1\n"
        ".Lrp_ask\\@: callq \\target\n"
        "jmp .Lrp_known\\@\n"
        ".subsection 0\n"
        ".Lrp_known\\@:\n"
        ".else\n"
        "callq \\target\n"
        ".endif\n"
        ".endm");
// clang-format on
#endif

#define RP_ACCESS(address, size, how)                                                              \
    if (__builtin_expect(!reprise::is_hinted(uintptr_t(address), size), 0))                        \
    rp_link.access(uintptr_t(address), size, how, 0)

// clang-format off
#define RP_SIZED_HOOKS(size) \
    RP_HOOK void __asan_load##size##_noabort(void *at) { RP_ACCESS(at, size, 0); } \
    RP_HOOK void __asan_store##size##_noabort(void *at) { RP_ACCESS(at, size, RP_ACCESS_WRITE); }
RP_SIZED_HOOKS(1) RP_SIZED_HOOKS(2) RP_SIZED_HOOKS(4) RP_SIZED_HOOKS(8) RP_SIZED_HOOKS(16)
RP_HOOK void __asan_loadN_noabort(void *at, long size) { RP_ACCESS(at, size, 0); }
RP_HOOK void __asan_storeN_noabort(void *at, long size) { RP_ACCESS(at, size, RP_ACCESS_WRITE); }
RP_HOOK void __asan_handle_no_return() {}
RP_HOOK void __asan_before_dynamic_init(const void *) {}
RP_HOOK void __asan_after_dynamic_init() {}
// clang-format on

#endif

#if RP_STRICT
/* The linker sends the library's calls of memmove, memcpy and memset here. */
extern "C" void *__real_memmove(void *, const void *, size_t), *__real_memset(void *, int, size_t);

RP_HOOK void *__wrap_memmove(void *to, const void *from, size_t size)
{
    if (size) {
        RP_ACCESS(from, size, 0);
    }
    if (size) {
        RP_ACCESS(to, size, RP_ACCESS_WRITE);
    }
    return __real_memmove(to, from, size);
}

RP_HOOK void *__wrap_memcpy(void *to, const void *from, size_t size)
{
    return __wrap_memmove(to, from, size);
}

RP_HOOK void *__wrap_memset(void *to, int byte, size_t size)
{
    if (size) {
        RP_ACCESS(to, size, RP_ACCESS_WRITE);
    }
    return __real_memset(to, byte, size);
}
#endif
