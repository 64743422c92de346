/* Atomic operations and fences. */
#pragma once

#include <reprise/host/language/vectors.h>

#include <string.h>

namespace reprise
{

#if RP_STRICT
/* Only a kernel with atomics may depend on the order of its threads. */
RP_UNWATCHED static void note_atomic()
{
    static void (*note)();
    if (!note) note = reinterpret_cast<void (*)()>(rp_link.look_up("atomic"));
    note();
}
#endif

/* Among which threads an atomic operation or a fence holds, and what it orders. */
enum scope { block_scope, device_scope };
enum order { relaxed = 0, acquire = 1, release = 2, acquire_release = 3 };

template <class T> RP_INLINE T atomic_load(const T *address, scope = device_scope, order = relaxed)
{
    before_atomic(address);
    __asm__ __volatile__("" : : : "memory");
    return *address;
}

/* Replaces *address by change(*address), and gives the old value. */
template <class T, class Change>
RP_INLINE T update(T *address, Change change, scope = device_scope, order = relaxed)
{
    before_atomic(address);
#if RP_STRICT
    note_atomic();
    /* No other block gets past its own before_atomic until this one has ended. */
    const T old = *address;
    *address = change(old);
    return old;
#else
    using Word = word_of<T>;
    Word *word = reinterpret_cast<Word *>(address);
    __asm__ __volatile__("" : : : "memory");
    Word old = __atomic_load_n(word, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(word, &old, same_bits<Word>(T(change(same_bits<T>(old)))),
                                        true, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)) {
    }
    return same_bits<T>(old);
#endif
}

template <class T>
RP_INLINE void atomic_store(T *address, exactly<T> value, scope among = device_scope,
                            order how = relaxed)
{
    update(
        address, [value](T) { return value; }, among, how);
}

/* Counts as a write, after which the bytes hold nothing that may be used. */
RP_INLINE void mark_unwritten(void *address, size_t size)
{
    if (RP_STRICT) memset(address, 0xff, size);
}

RP_INLINE void fence(scope = device_scope)
{
    __atomic_thread_fence(RP_STRICT ? __ATOMIC_RELAXED : __ATOMIC_SEQ_CST);
    yield();
}

} // namespace reprise

// clang-format off
#define RP_ATOMIC_AS(name, result) \
    template <class T, reprise::only_if<sizeof(T) <= 8> = 0> \
    RP_INLINE T name(T *address, reprise::exactly<T> value) \
    { return reprise::update(address, [value](T old) { return T(result); }); }
#define RP_ATOMIC(name, result) \
    RP_ATOMIC_AS(name, result) RP_ATOMIC_AS(name##_block, result) RP_ATOMIC_AS(name##_system, result)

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

/* Compares bits, so that a NaN can be replaced. */
#define RP_COMPARE_AND_SWAP(name) \
    template <class T> \
    RP_INLINE T name(T *address, reprise::exactly<T> expected, reprise::exactly<T> value) \
    { \
        return reprise::update(address, [=](T old) { \
            return reprise::bits_of(old) == reprise::bits_of(expected) ? value : old; \
        }); \
    }
RP_COMPARE_AND_SWAP(atomicCAS)
RP_COMPARE_AND_SWAP(atomicCAS_block)
RP_COMPARE_AND_SWAP(atomicCAS_system)

RP_INLINE void __threadfence_block() { reprise::yield(); }
RP_INLINE void __threadfence() { reprise::fence(); }
RP_INLINE void __threadfence_system() { reprise::fence(); }
RP_INLINE void __nanosleep(unsigned) { reprise::yield(); }
// clang-format on
