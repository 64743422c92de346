/* PTX's addresses, loads, stores, atomics and fences. */
#pragma once

#include <reprise/ptx/floats.h>

namespace reprise::ptx
{

RP_INLINE char *in_any_memory(u64 address)
{
    return (char *)address;
}

RP_INLINE char *in_global_memory(u64 address)
{
#if RP_STRICT
    if (is_shared((char *)address))
        violation("uses a pointer to shared memory as a .global address");
#endif
    return (char *)address;
}

RP_INLINE char *in_shared_memory(u64 address)
{
#ifdef RP_WAVE
    if (!is_shared(shared_pointer(address)))
        violation("uses a .shared address that is outside shared memory; "
                  "__cvta_generic_to_shared makes one of a pointer");
#endif
    return shared_pointer(address);
}

// clang-format off
RP_PTX u64 cvta_shared(u64 a) { return M::has(dot_to) ? shared_offset((char *)a) : u64(shared_pointer(a)); }
template <class M> RP_INLINE bool isspacep_shared(u64 address) { return is_shared((char *)address); }
template <class..., class... A> RP_INLINE void ignore(A...) {}
RP_PTX u64 any_policy(f32 = 1) { return 0; }
RP_PTX void nanosleep(u32 time) { __nanosleep(time); }
template <class M> RP_INLINE void trap() { __trap(); }

/* One access, which must be aligned to its whole size. */
template <class T, int Count> struct __attribute__((aligned(sizeof(T) * Count), may_alias)) packet {
    word_of<T> parts[Count];
};

template <class M> constexpr int scope_in =
    M::has(dot_cta, dot_cluster) ? scoped::block : M::has(dot_sys) ? scoped::system : scoped::device;
template <class M> constexpr int order_in =
    M::has(dot_acq_rel) ? scoped::both_ways : M::has(dot_acquire) ? scoped::acquiring
    : M::has(dot_release) ? scoped::releasing : scoped::in_any_order;
// clang-format on

/* The list of what `part` gives for each part of the packet at `address`. */
template <class M, class T, class Part>
RP_INLINE list<M::length> each_part(const volatile char *address, Part part)
{
    auto *parts = ((packet<T, M::length> *)address)->parts;
    list<M::length> results;
    for (int i = 0; i < M::length; i++)
        results.items[i] = raw(as<T>(part(parts + i, i)));
    return results;
}

RP_PTX list<M::length> ld_atomic(const char *address)
{
    return each_part<M, T>(
        address, [](auto *at, int) { return scoped::load(at, order_in<M>, scope_in<M>); });
}

/* Programs use the loads that skip the nearest cache to see another block's writes. */
RP_PTX list<M::length> ld(const char *address)
{
    if constexpr (M::has(dot_cg, dot_cv) && !M::has(dot_nc)) {
        return ld_atomic<M, T>(address);
    } else {
        const auto whole = *(const packet<T, M::length> *)address;
        return each_part<M, T>((const char *)&whole, [](auto *at, int) { return *at; });
    }
}

RP_PTX list<M::length> ld(const volatile char *address)
{
    return each_part<M, T>(address, [](volatile auto *at, int) { return word_of<T>(*at); });
}

RP_PTX void st(char *address, list<M::length> values)
{
    packet<T, M::length> whole;
    for (int i = 0; i < M::length; i++)
        whole.parts[i] = word_of<T>(values.items[i]);
    *(packet<T, M::length> *)address = whole;
}

RP_PTX void st(volatile char *address, list<M::length> values)
{
    each_part<M, T>(address, [&](word_of<T> *at, int i) {
        *(volatile word_of<T> *)at = word_of<T>(values.items[i]);
        return 0;
    });
}

RP_PTX void st_atomic(char *address, list<M::length> values)
{
    each_part<M, T>(address, [&](auto *at, int i) {
        scoped::store(at, word_of<T>(values.items[i]), order_in<M>, scope_in<M>);
        return 0;
    });
}

/* A sum of floats in global memory flushes subnormals. */
RP_PTX T updated(T old, T value, bool is_global = false)
{
    if constexpr (M::has(dot_add))
        return is<T, f32> && is_global ? add<with<dot_ftz>>(old, value) : add<with<>>(old, value);
    else if constexpr (M::has(dot_min, dot_max))
        return M::has(dot_min) ? min<M>(old, value) : max<M>(old, value);
    else if constexpr (M::has(dot_inc))
        return old >= value ? 0 : old + 1;
    else if constexpr (M::has(dot_dec))
        return old == 0 || old > value ? value : old - 1;
    else
        return M::has(dot_and)   ? old & value
               : M::has(dot_or)  ? old | value
               : M::has(dot_xor) ? old ^ value
                                 : value;
}

RP_PTX list<M::length> atom(char *address, list<M::length> values)
{
    return each_part<M, T>(address, [&](auto *at, int i) {
        const T value = as<T>(values.items[i]);
        return scoped::change(
            at,
            [=](word_of<T> old) {
                return bits_of(updated<M>(as<T>(old), value, !is_shared(address)));
            },
            order_in<M>, scope_in<M>);
    });
}

RP_PTX T atom_cas(char *address, T expected, T value)
{
    scoped::compare_exchange((T *)address, &expected, value, order_in<M>,
                             scoped::without_release(order_in<M>), scope_in<M>);
    return expected;
}

template <class M> RP_INLINE void fence()
{
    scoped::thread_fence(scoped::sequential, scope_in<M>);
}

template <class M>
RP_INLINE void bar_sync([[maybe_unused]] u32 number, [[maybe_unused]] u32 site = __builtin_LINE())
{
#if RP_STRICT
    constexpr u32 barriers = 16;
    if (number >= barriers) violation("uses barrier %u, of %u", number, barriers);
    __syncthreads(site);
#else
    __syncthreads();
#endif
}

/* Without .aligned, a warp's lanes may come from different lines, so all count as one. */
template <class M> RP_INLINE void barrier_sync(u32 number, u32 site = __builtin_LINE())
{
    bar_sync<M>(number, M::has(dot_aligned) ? site : 1);
}

template <class M> RP_INLINE void bar_warp_sync([[maybe_unused]] u32 mask)
{
#ifdef RP_WAVE
    lane();
    __syncwarp(mask);
#else
    rp_sync_wave();
#endif
}

} // namespace reprise::ptx
