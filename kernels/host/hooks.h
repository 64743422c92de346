/* The functions that the compiler's instrumentation calls. No sanitizer's library is involved: the
 * thread sanitizer's calls report accesses and tell which are volatile, and the coverage calls
 * report each basic block. */
#pragma once

#include <reprise/host/runtime.h>

/* GCC is told that this is the whole program, so that it compiles only the kernels in use. */
#ifdef __clang__
#define RP_LINKED __attribute__((used))
#else
#define RP_LINKED __attribute__((used, externally_visible))
#endif
#define RP_HOOK extern "C" RP_UNWATCHED RP_LINKED

#if RP_TRACKED
RP_HOOK void __sanitizer_cov_trace_pc()
{
    rp_link.pass(RP_CALLER, uintptr_t(__builtin_frame_address(0)));
}
#endif

namespace reprise
{

RP_SCHEDULING uint64_t begin_atomic(const volatile void *address, size_t size, unsigned how,
                                    uintptr_t code = 0)
{
    const uint3 thread = reprise::get_thread();
    uint64_t old = RP_REPORT(begin_atomic, uintptr_t(address), size, how, code ? code : RP_CALLER);
    reprise::set_thread(thread);
    return old;
}

RP_SCHEDULING void end_atomic(const volatile void *address, size_t size, unsigned how,
                              uint64_t value, uintptr_t code = 0)
{
    RP_REPORT(end_atomic, uintptr_t(address), size, how, code ? code : RP_CALLER, value);
}

RP_SCHEDULING void report_fence(unsigned how)
{
    RP_REPORT(fence, how);
}

} // namespace reprise

#if RP_LOCKSTEP
#define RP_ACCESS(address, size, how)                                                              \
    const uint3 thread = reprise::get_thread();                                                    \
    rp_link.access(uintptr_t(address), size, how, RP_CALLER);                                      \
    reprise::set_thread(thread)
#elif RP_STRICT
#define RP_ACCESS(address, size, how) RP_REPORT(access, uintptr_t(address), size, how, RP_CALLER)
#endif

#if RP_LOCKSTEP || RP_STRICT

// clang-format off
#if RP_LOCKSTEP
#define RP_ACCESS_HOOKS(prefix, size, how) \
    RP_HOOK void __tsan_##prefix##read##size(void *at) { RP_ACCESS(at, size, how); } \
    RP_HOOK void __tsan_##prefix##write##size(void *at) { RP_ACCESS(at, size, how | RP_ACCESS_WRITE); } \
    extern "C" RP_LINKED void __tsan_unaligned_##prefix##read##size(void *) \
        __attribute__((alias("__tsan_" #prefix "read" #size))); \
    extern "C" RP_LINKED void __tsan_unaligned_##prefix##write##size(void *) \
        __attribute__((alias("__tsan_" #prefix "write" #size)));
#define RP_SIZED_HOOKS(size) RP_ACCESS_HOOKS(, size, 0) RP_ACCESS_HOOKS(volatile_, size, RP_ACCESS_VOLATILE)
#else
/* These go straight to src/target/host/check/plain_accesses.c. */
#define RP_OUTSIDE_HOOK(name) \
    __asm__(".weakref __tsan_" name ", rp_kernel_" name "\n.weakref __tsan_unaligned_" name ", rp_kernel_" name);
#define RP_SIZED_HOOKS(size) RP_OUTSIDE_HOOK("read" #size) RP_OUTSIDE_HOOK("write" #size)
#endif
RP_SIZED_HOOKS(1) RP_SIZED_HOOKS(2) RP_SIZED_HOOKS(4) RP_SIZED_HOOKS(8) RP_SIZED_HOOKS(16)
RP_HOOK void __tsan_read_range(void *at, long size) { RP_ACCESS(at, size, 0); }
RP_HOOK void __tsan_write_range(void *at, long size) { RP_ACCESS(at, size, RP_ACCESS_WRITE); }
RP_HOOK void __tsan_init() {}
RP_HOOK void __tsan_func_entry(void *) {}
RP_HOOK void __tsan_func_exit(void *) {}
RP_HOOK void __tsan_vptr_read(void *) {}
RP_HOOK void __tsan_vptr_update(void *, void *) {}

/* The instrumentation replaces atomic built-ins, where it only precedes other accesses. */
#if RP_STRICT
#define RP_ORDER(order) (RP_ACCESS_ATOMIC | \
    (order != __ATOMIC_RELAXED && order != __ATOMIC_RELEASE ? RP_ACCESS_ACQUIRES : 0) | \
    (order >= __ATOMIC_RELEASE ? RP_ACCESS_RELEASES : 0))
#define RP_ATOMICALLY(bits, how, result) \
    const unsigned access = RP_ORDER(order) | (how); \
    const uint##bits##_t old = reprise::begin_atomic(at, bits / 8, access, RP_CALLER); \
    reprise::end_atomic(at, bits / 8, access, uint##bits##_t(result), RP_CALLER)
#else
#define RP_ATOMICALLY(bits, how, result) \
    RP_ACCESS(at, bits / 8, (how) & RP_ACCESS_WRITE); \
    uint##bits##_t old = __atomic_load_n(at, __ATOMIC_SEQ_CST); \
    while ((how) && !__atomic_compare_exchange_n(at, &old, result, true, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {}
#endif
#define RP_ATOMIC_HOOK(Result, bits, name, ...) \
    RP_HOOK Result rp_atomic##bits##name(uint##bits##_t *at, __VA_ARGS__) __asm__("__tsan_atomic" #bits #name); \
    Result rp_atomic##bits##name(uint##bits##_t *at, __VA_ARGS__)
#define RP_UPDATE_HOOK(bits, name, result) \
    RP_ATOMIC_HOOK(uint##bits##_t, bits, name, uint##bits##_t value, int order) \
    { RP_ATOMICALLY(bits, RP_ACCESS_WRITE, result); return old; }
#define RP_COMPARE_HOOK(bits, name) \
    RP_ATOMIC_HOOK(bool, bits, name, uint##bits##_t *expected, uint##bits##_t value, int order) \
    { const uint##bits##_t wanted = *expected; \
      RP_ATOMICALLY(bits, RP_ACCESS_WRITE | RP_ACCESS_COMPARES, old == wanted ? value : old); \
      return (*expected = old) == wanted; }
#define RP_ATOMIC_HOOKS(bits) \
    RP_UPDATE_HOOK(bits, _exchange, value) RP_UPDATE_HOOK(bits, _store, value) \
    RP_UPDATE_HOOK(bits, _fetch_add, old + value) RP_UPDATE_HOOK(bits, _fetch_sub, old - value) \
    RP_UPDATE_HOOK(bits, _fetch_and, old & value) RP_UPDATE_HOOK(bits, _fetch_or, old | value) \
    RP_UPDATE_HOOK(bits, _fetch_xor, old ^ value) RP_UPDATE_HOOK(bits, _fetch_nand, ~(old & value)) \
    RP_COMPARE_HOOK(bits, _compare_exchange_strong) RP_COMPARE_HOOK(bits, _compare_exchange_weak) \
    RP_ATOMIC_HOOK(uint##bits##_t, bits, _compare_exchange_val, uint##bits##_t wanted, uint##bits##_t value, int order) \
    { RP_ATOMICALLY(bits, RP_ACCESS_WRITE | RP_ACCESS_COMPARES, old == wanted ? value : old); return old; }
#define RP_LOAD_HOOK(bits) \
    RP_ATOMIC_HOOK(uint##bits##_t, bits, _load, int order) { RP_ATOMICALLY(bits, 0, old); return old; }
#define RP_BUILT_IN_ATOMIC_HOOKS \
    RP_ATOMIC_HOOKS(8) RP_ATOMIC_HOOKS(16) RP_ATOMIC_HOOKS(32) RP_ATOMIC_HOOKS(64) \
    RP_LOAD_HOOK(16) RP_LOAD_HOOK(32) RP_LOAD_HOOK(64)
/* A static variable's guard is read by this one. */
RP_LOAD_HOOK(8)
#if !RP_STRICT
RP_BUILT_IN_ATOMIC_HOOKS
#endif
RP_HOOK void __tsan_atomic_thread_fence(int order)
{
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    if (RP_STRICT && order != __ATOMIC_RELAXED) reprise::yield(), reprise::report_fence(0);
}
RP_HOOK void __tsan_atomic_signal_fence(int) {}
// clang-format on

#endif

#if RP_STRICT
/* Called by -fsanitize=alignment,object-size. */
struct rp_type_check {
    const char *file;
    unsigned line, column;
    const void *type;
    unsigned char log_alignment, kind;
};

RP_HOOK void rp_type_mismatch(const rp_type_check *check,
                              uintptr_t address) __asm__("__ubsan_handle_type_mismatch_v1");
void rp_type_mismatch(const rp_type_check *check, uintptr_t address)
{
    const size_t alignment = size_t(1) << check->log_alignment;
    if (address % alignment) return RP_REPORT(misaligned, address, alignment, RP_CALLER);
    /* The other kinds only form a reference, which may be to the end of an array. */
    enum { LOAD, STORE, MEMBER_ACCESS = 3 };
    if (check->kind == LOAD || check->kind == STORE || check->kind == MEMBER_ACCESS)
        RP_REPORT(outside_object, address, RP_CALLER);
}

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
#define RP_COPY_HOOK(name)                                                                         \
    extern "C" RP_LINKED void *name(void *, const void *, size_t)                                  \
        __attribute__((alias("__wrap_memmove")));
RP_COPY_HOOK(__wrap_memcpy)
/* Clang calls these from release 16. */
RP_COPY_HOOK(__tsan_memmove)
RP_COPY_HOOK(__tsan_memcpy)

RP_HOOK void *__wrap_memset(void *to, int byte, size_t size)
{
    if (size) {
        RP_ACCESS(to, size, RP_ACCESS_WRITE);
    }
    return __real_memset(to, byte, size);
}
extern "C" RP_LINKED void *__tsan_memset(void *, int, size_t)
    __attribute__((alias("__wrap_memset")));
#endif
