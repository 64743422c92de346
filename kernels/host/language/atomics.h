/* Atomic operations and fences. */
#pragma once

#include <reprise/host/hooks.h>
#include <reprise/host/language/vectors.h>

namespace reprise
{

/* Among which threads an atomic operation or a fence holds, and what it orders. */
enum scope { block_scope, device_scope };
/* A relaxed one hands on what a fence has released. An unordered one does not. */
enum order { relaxed = 0, acquire = 1, release = 2, acquire_release = 3, unordered = 4 };

constexpr unsigned access_of(scope among, order how)
{
    return RP_ACCESS_ATOMIC | (among == block_scope ? RP_ACCESS_BLOCK_SCOPE : 0) |
           (how & acquire ? RP_ACCESS_ACQUIRES : 0) | (how & release ? RP_ACCESS_RELEASES : 0) |
           (how & unordered ? RP_ACCESS_UNORDERED : 0);
}

/* Replaces *address by change(*address), and gives the old value. */
template <class T, class Change> RP_INLINE T update_as(unsigned access, T *address, Change change)
{
    using Word = word_of<T>;
#if RP_STRICT
    /* No other block gets past its own beginning until this one has ended. */
    const T old = same_bits<T>(Word(begin_atomic(address, sizeof(T), access | RP_ACCESS_WRITE)));
    end_atomic(address, sizeof(T), access | RP_ACCESS_WRITE, same_bits<Word>(T(change(old))));
    return old;
#else
    before_atomic(address);
    Word *word = reinterpret_cast<Word *>(address);
    __asm__ __volatile__("" : : : "memory");
    Word old = __atomic_load_n(word, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(word, &old, same_bits<Word>(T(change(same_bits<T>(old)))),
                                        true, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)) {
    }
    return same_bits<T>(old);
#endif
}

template <class T, class Change>
RP_INLINE T update(T *address, Change change, scope among = device_scope, order how = relaxed)
{
    return update_as(access_of(among, how), address, change);
}

/* Compares bits, so that a NaN can be replaced. */
template <class T>
RP_INLINE T compare_and_swap(T *address, exactly<T> expected, exactly<T> value,
                             scope among = device_scope, order how = relaxed)
{
    return update_as(access_of(among, how) | RP_ACCESS_COMPARES, address,
                     [=](T old) { return bits_of(old) == bits_of(expected) ? value : old; });
}

template <class T>
RP_INLINE void atomic_store(T *address, exactly<T> value, scope among = device_scope,
                            order how = relaxed)
{
    update(
        address, [value](T) { return value; }, among, how);
}

template <class T>
RP_INLINE T atomic_load(const T *address, scope among = device_scope, order how = relaxed)
{
    if constexpr (RP_STRICT &&
                  (sizeof(T) == 1 || sizeof(T) == 2 || sizeof(T) == 4 || sizeof(T) == 8) &&
                  alignof(T) == sizeof(T)) {
        const u64 bits = begin_atomic(address, sizeof(T), access_of(among, how));
        end_atomic(address, sizeof(T), access_of(among, how), bits);
        return same_bits<T>(word_of<T>(bits));
    } else {
        before_atomic(address);
        __asm__ __volatile__("" : : : "memory");
        return *address;
    }
}

/* Counts as a write, after which the bytes hold nothing that may be used. */
RP_SCHEDULING void mark_unwritten(void *address, size_t size)
{
    RP_REPORT(mark_unwritten, uintptr_t(address), size, RP_CALLER);
}

RP_INLINE void fence(scope among = device_scope)
{
    if (!RP_STRICT && among == device_scope) __atomic_thread_fence(__ATOMIC_SEQ_CST);
    yield();
    report_fence(access_of(among, acquire_release));
}

} // namespace reprise

// clang-format off
#define RP_ATOMIC_IN(among, name, result) \
    template <class T, reprise::only_if<sizeof(T) <= 8> = 0> \
    RP_INLINE T name(T *address, reprise::exactly<T> value) \
    { return reprise::update(address, [value](T old) { return T(result); }, reprise::among); }
#define RP_ATOMIC_AS(name, result) RP_ATOMIC_IN(device_scope, name, result)
#define RP_ATOMIC(name, result) \
    RP_ATOMIC_AS(name, result) RP_ATOMIC_IN(block_scope, name##_block, result) RP_ATOMIC_AS(name##_system, result)

#define RP_SUM reprise::wrapping<T>(old) + reprise::wrapping<T>(value)
RP_ATOMIC(atomicAdd, RP_SUM)
RP_ATOMIC(atomicSub, reprise::wrapping<T>(old) - reprise::wrapping<T>(value))
RP_ATOMIC(atomicExch, ((void)old, value))
RP_ATOMIC(atomicMin, reprise::minimum(old, value))
RP_ATOMIC(atomicMax, reprise::maximum(old, value))
RP_ATOMIC(atomicAnd, old & value)
RP_ATOMIC(atomicOr, old | value)
RP_ATOMIC(atomicXor, old ^ value)
RP_ATOMIC(atomicInc, old >= value ? 0 : old + 1)
RP_ATOMIC(atomicDec, old == 0 || old > value ? value : old - 1)
RP_ATOMIC_AS(safeAtomicAdd, RP_SUM)
RP_ATOMIC_AS(unsafeAtomicAdd, RP_SUM)
RP_ATOMIC_AS(atomicAddNoRet, RP_SUM)
RP_ATOMIC_AS(safeAtomicMin, reprise::minimum(old, value))
RP_ATOMIC_AS(safeAtomicMax, reprise::maximum(old, value))
RP_ATOMIC_AS(unsafeAtomicMin, reprise::minimum(old, value))
RP_ATOMIC_AS(unsafeAtomicMax, reprise::maximum(old, value))

/* Atomic for each element, as on a GPU. */
RP_OVERRIDABLE float4 atomicAdd(float4 *address, float4 value)
{
    return {atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y),
            atomicAdd(&address->z, value.z), atomicAdd(&address->w, value.w)};
}

#define RP_COMPARE_AND_SWAP(among, name) \
    template <class T> \
    RP_INLINE T name(T *address, reprise::exactly<T> expected, reprise::exactly<T> value) \
    { return reprise::compare_and_swap(address, expected, value, reprise::among); }
RP_COMPARE_AND_SWAP(device_scope, atomicCAS)
RP_COMPARE_AND_SWAP(block_scope, atomicCAS_block)
RP_COMPARE_AND_SWAP(device_scope, atomicCAS_system)

RP_INLINE void __threadfence_block() { reprise::fence(reprise::block_scope); }
RP_INLINE void __threadfence() { reprise::fence(); }
RP_INLINE void __threadfence_system() { reprise::fence(); }
RP_INLINE void __nanosleep(unsigned) { reprise::yield(); }
// clang-format on
