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
namespace reprise
{

/* For a cell that other threads have used. It is apart, so that the rest needs no frame. */
RP_UNWATCHED static void access_used_cell(uintptr_t address, size_t size, uintptr_t code,
                                          bool writes, rp_tracker *self, const rp_window *window)
{
    rp_record *cell = rp_cell_of(window, address);
    const rp_record old = rp_record_load(cell), access = rp_record_of(self, code);
    const auto ask = writes ? checks.write : checks.read;
    if (!window->others || !old || !rp_is_plainly_past(self, old)) return ask(address, size, code);
    rp_other_records *others = rp_others_of(window, address);
    if (!(old & RP_RECORD_HAS_OTHERS)) {
        if (writes)
            return old & RP_RECORD_AGREED ? ask(address, size, code)
                                          : rp_record_store(cell, access | RP_RECORD_WRITE);
        *others = {{access, 0}, 0};
        return rp_record_store(cell, old | RP_RECORD_HAS_OTHERS);
    }
    const rp_record first = rp_record_load(&others->reads[0]),
                    second = rp_record_load(&others->reads[1]);
    if (self->knows_any || rp_record_load(&others->atomic)) return ask(address, size, code);
    if (writes)
        return !(old & RP_RECORD_AGREED) && rp_is_plainly_past(self, first) &&
                       rp_is_plainly_past(self, second)
                   ? rp_record_store(cell, access | RP_RECORD_WRITE)
                   : ask(address, size, code);
    if (rp_is_plainly_past(self, first)) return rp_record_store(&others->reads[0], access);
    if (rp_is_plainly_past(self, second) || rp_is_further(self, first, second, access))
        rp_record_store(&others->reads[1], access);
}

/* The commonest accesses are dealt with here, as src/target/host/check/races.c would. */
RP_TRACKING void access(uintptr_t address, size_t size, bool writes, uintptr_t code)
{
    const auto ask = writes ? checks.write : checks.read;
    if (!ask) return;
    rp_tracker *self = tracker();
    const rp_window *window = rp_window_for(self, address);
    if (!rp_window_holds(window, address, size) ||
        (writes && (!window->writable || self->is_unsettled)))
        return ask(address, size, code);
    if (!window->cells) return;
    if (size != size_t(1) << window->cell_shift || address % size) return ask(address, size, code);
    rp_record *cell = reinterpret_cast<rp_record *>(window->cells + address / size * sizeof *cell);
    const rp_record old = rp_record_load(cell);
    if (old ? (old ^ self->now) & (self->stamp_mask | RP_RECORD_HAS_OTHERS | RP_RECORD_AGREED)
            : !writes && window->may_be_unwritten)
        return access_used_cell(address, size, code, writes, self, window);
    if (writes || !old)
        rp_record_store(cell, rp_record_of(self, code) | (writes ? RP_RECORD_WRITE : 0));
}

} // namespace reprise

#define RP_ACCESS(address, size, how)                                                              \
    reprise::access(uintptr_t(address), size, (how)&RP_ACCESS_WRITE, RP_CALLER)
#endif

#if RP_LOCKSTEP || RP_STRICT

// clang-format off
#define RP_ACCESS_HOOKS(prefix, size, how) \
    RP_HOOK void prefix##read##size(void *at) { RP_ACCESS(at, size, how); } \
    RP_HOOK void prefix##write##size(void *at) { RP_ACCESS(at, size, how | RP_ACCESS_WRITE); }
#if RP_LOCKSTEP
#define RP_VOLATILE_HOOKS(prefix, size) RP_ACCESS_HOOKS(prefix, size, RP_ACCESS_VOLATILE)
#else
#define RP_VOLATILE_HOOKS(prefix, size) RP_SAME_HOOKS(prefix, size)
#endif
/* Each hook that is a function of its own adds to the time that compiling takes. */
#define RP_SAME_HOOKS(prefix, size) \
    extern "C" RP_LINKED void prefix##read##size(void *) __attribute__((alias("__tsan_read" #size))); \
    extern "C" RP_LINKED void prefix##write##size(void *) __attribute__((alias("__tsan_write" #size)));
#define RP_SIZED_HOOKS(size) \
    RP_ACCESS_HOOKS(__tsan_, size, 0) RP_SAME_HOOKS(__tsan_unaligned_, size) \
    RP_VOLATILE_HOOKS(__tsan_volatile_, size) RP_VOLATILE_HOOKS(__tsan_unaligned_volatile_, size)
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
    { RP_ATOMICALLY(bits, RP_ACCESS_WRITE | RP_ACCESS_COMPARES, old == wanted ? value : old); return old; } \
    RP_ATOMIC_HOOK(uint##bits##_t, bits, _load, int order) { RP_ATOMICALLY(bits, 0, old); return old; }
RP_ATOMIC_HOOKS(8) RP_ATOMIC_HOOKS(16) RP_ATOMIC_HOOKS(32) RP_ATOMIC_HOOKS(64)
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

#define RP_COPY_HOOK(name)                                                                         \
    RP_HOOK void *name(void *to, const void *from, size_t size)                                    \
    {                                                                                              \
        if (size) {                                                                                \
            RP_ACCESS(from, size, 0);                                                              \
        }                                                                                          \
        if (size) {                                                                                \
            RP_ACCESS(to, size, RP_ACCESS_WRITE);                                                  \
        }                                                                                          \
        return __real_memmove(to, from, size);                                                     \
    }
RP_COPY_HOOK(__wrap_memmove)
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
