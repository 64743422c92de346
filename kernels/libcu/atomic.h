/* <cuda/atomic> and <cuda/semaphore>, for the host and hiprtc. The names of cuda::std are respelt
 * as these, whose scope is the system's unless another is given. */
#pragma once

// clang-format off
namespace cuda
{

enum thread_scope {
    thread_scope_thread = reprise::scoped::thread, thread_scope_block = reprise::scoped::block,
    thread_scope_device = reprise::scoped::device, thread_scope_system = reprise::scoped::system,
};

enum memory_order {
    memory_order_relaxed, memory_order_consume, memory_order_acquire, memory_order_release,
    memory_order_acq_rel, memory_order_seq_cst,
};

RP_OVERRIDABLE void atomic_thread_fence(memory_order how, thread_scope among = thread_scope_system)
{ reprise::scoped::thread_fence(how, among); }
RP_OVERRIDABLE void atomic_signal_fence(memory_order) { __atomic_signal_fence(memory_order_seq_cst); }

} // namespace cuda

namespace reprise
{

/* What is added to a T, and how many bytes that makes for each unit. */
template <class T> struct atomic_steps { using word = T; using difference = T; static constexpr int unit = 1; };
template <class T> struct atomic_steps<T *> { using word = long; using difference = long; static constexpr int unit = sizeof(T); };
template <> struct atomic_steps<void *> : atomic_steps<char *> {};

#define RP_ORDER cuda::memory_order how = cuda::memory_order_seq_cst
#define RP_ATOMIC_MEMBER(name) \
    RP_INLINE T name(T value, RP_ORDER) const { return scoped::name(at(), value, how, Scope); }
#define RP_ATOMIC_STEP(name, op) \
    RP_INLINE T name(difference count, RP_ORDER) const \
    { return T(scoped::name((word *)at(), word(count * atomic_steps<T>::unit), how, Scope)); } \
    RP_INLINE T operator op##=(difference count) const { return T(name(count) op count); } \
    RP_INLINE T operator op##op() const { return *this op##= 1; } \
    RP_INLINE T operator op##op(int) const { return name(1); }
#define RP_ATOMIC_BITS(name, op) \
    RP_ATOMIC_MEMBER(name) RP_INLINE T operator op##=(T value) const { return name(value) op value; }
#define RP_ATOMIC_COMPARISON(name) \
    RP_INLINE bool name(T &expected, T value, cuda::memory_order how, cuda::memory_order failing) const \
    { return scoped::compare_exchange(at(), &expected, value, how, failing, Scope); } \
    RP_INLINE bool name(T &expected, T value, RP_ORDER) const \
    { return name(expected, value, how, cuda::memory_order(scoped::without_release(how))); }

/* `Self` says where the value is. */
template <class Self, class T, int Scope> struct atomic_operations {
    static_assert(sizeof(T) <= 8 && !(sizeof(T) & (sizeof(T) - 1)),
                  "reprise declines: the kernel uses a cuda::atomic that is not of 1, 2, 4 or 8 bytes");
    using value_type = T;
    using word = typename atomic_steps<T>::word;
    using difference = typename atomic_steps<T>::difference;
    static constexpr bool is_always_lock_free = true;

    RP_INLINE T *at() const { return static_cast<const Self *>(this)->address(); }
    RP_INLINE bool is_lock_free() const { return true; }
    RP_INLINE T load(RP_ORDER) const { return scoped::load(at(), how, Scope); }
    RP_INLINE void store(T value, RP_ORDER) const { scoped::store(at(), value, how, Scope); }
    RP_INLINE operator T() const { return load(); }
    RP_INLINE void wait(T old, RP_ORDER) const { while (bits_of(load(how)) == bits_of(old)) {} }
    RP_INLINE void notify_one() const {}
    RP_INLINE void notify_all() const {}
    RP_ATOMIC_MEMBER(exchange) RP_ATOMIC_MEMBER(fetch_min) RP_ATOMIC_MEMBER(fetch_max)
    RP_ATOMIC_STEP(fetch_add, +) RP_ATOMIC_STEP(fetch_sub, -)
    RP_ATOMIC_BITS(fetch_and, &) RP_ATOMIC_BITS(fetch_or, |) RP_ATOMIC_BITS(fetch_xor, ^)
    RP_ATOMIC_COMPARISON(compare_exchange_strong) RP_ATOMIC_COMPARISON(compare_exchange_weak)
};

} // namespace reprise

namespace cuda
{

template <class T, thread_scope Scope = thread_scope_system>
struct atomic : reprise::atomic_operations<atomic<T, Scope>, T, Scope> {
    alignas(sizeof(T)) mutable T held;

    atomic() = default;
    constexpr atomic(T value) : held(value) {}
    atomic(const atomic &) = delete;
    atomic &operator=(const atomic &) = delete;
    RP_INLINE T operator=(T value) { return this->store(value), value; }
    RP_INLINE T *address() const { return &held; }
};

template <class T, thread_scope Scope = thread_scope_system>
struct atomic_ref : reprise::atomic_operations<atomic_ref<T, Scope>, reprise::scoped::plain<T>, Scope> {
    using plain = reprise::scoped::plain<T>;
    static constexpr size_t required_alignment = sizeof(T);
    plain *const target;

    RP_INLINE explicit atomic_ref(T &value) : target((plain *)&value) {}
    atomic_ref(const atomic_ref &) = default;
    RP_INLINE plain operator=(plain value) const { return this->store(value), value; }
    RP_INLINE plain *address() const { return target; }
};

using atomic_bool = atomic<bool>;
using atomic_int = atomic<int>;
using atomic_uint = atomic<unsigned>;

template <thread_scope Scope, long Most = 0x7fffffff> struct counting_semaphore {
    atomic<int, Scope> count;

    constexpr counting_semaphore(long initial = 0) : count(int(initial)) {}
    static constexpr long max() { return Most; }
    RP_INLINE void release(long more = 1) { count.fetch_add(int(more), memory_order_release); }
    RP_INLINE void acquire() { while (!try_acquire()) {} }
    RP_INLINE bool try_acquire()
    {
        for (int seen = count.load(memory_order_relaxed); seen > 0;)
            if (count.compare_exchange_strong(seen, seen - 1, memory_order_acquire, memory_order_relaxed)) return true;
        return false;
    }
};
template <thread_scope Scope> using binary_semaphore = counting_semaphore<Scope, 1>;

} // namespace cuda
// clang-format on
