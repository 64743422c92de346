/* The execution model on the host: qualifiers, indices, shared memory, and the ways in which a
 * thread waits for others. The rest of the device language is built on this. */
#pragma once

#include <reprise/host/abi.h>
#include <reprise/host/checks.h>

/* The compiler's command line sets these. */
#ifndef RP_WAVE
#define RP_WAVE 32 /* lanes: 32 or 64 */
#endif
#ifndef RP_STRICT
#define RP_STRICT 0 /* 1 on ref */
#endif
#ifndef RP_FAST_MATH
#define RP_FAST_MATH 0
#endif
#ifndef RP_FLUSH_TO_ZERO
#define RP_FLUSH_TO_ZERO 0 /* the processor's mode is set to match while a kernel runs */
#endif
#ifndef RP_TRACKED
#define RP_TRACKED 0 /* every basic block reports, so that lanes can be brought together again */
#endif
#ifndef RP_LOCKSTEP
#define RP_LOCKSTEP 0 /* a wave's lanes make each volatile access together */
#endif
/* By AMD's GPUs, and by NVIDIA's before Volta. */
#if RP_FOR_HIP || RP_WAVE == 64 || (defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700)
#define RP_LOCKSTEP_GUARANTEED 1
#else
#define RP_LOCKSTEP_GUARANTEED 0
#endif
#if RP_STRICT && !RP_LOCKSTEP && defined(__x86_64__) && !defined(__clang__)
#define RP_SKIPS_OWN_ELEMENTS 1
#else
#define RP_SKIPS_OWN_ELEMENTS 0
#endif
#ifndef REPRISE_ALLOW_RACES
#define REPRISE_ALLOW_RACES 0 /* the user's switch */
#endif

#define __global__
#define __device__
#define __host__
#define __constant__
#define __managed__
#define __grid_constant__
#define __launch_bounds__(...)
#define __maxnreg__(...)
#define __forceinline__ inline
/* Empty, because the standard library spells the attribute this way. */
#define __noinline__
#define __align__(bytes) __attribute__((aligned(bytes)))

/* A block stays on one core from start to end. Without `used`, a variable that nothing writes
 * would become a constant. */
#define __shared__ thread_local __attribute__((used, aligned(RP_HOST_SHARED_ALIGNMENT)))

/* `extern __shared__ T name[];` is rewritten as
 * `RP_EXTERN_SHARED T RP_DYNAMIC_SHARED(name) RP_DYNAMIC_SHARED_INIT;` */
#define RP_EXTERN_SHARED static thread_local
#define RP_DYNAMIC_SHARED(name) (&name)[]
#define RP_DYNAMIC_SHARED_INIT = ::reprise::dynamic_shared()

#define RP_ALWAYS_INLINE __attribute__((always_inline)) inline

struct uint3 {
    unsigned x, y, z;
};

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x_ = 1, unsigned y_ = 1, unsigned z_ = 1) : x(x_), y(y_), z(z_) {}
    constexpr dim3(uint3 from) : x(from.x), y(from.y), z(from.z) {}
    constexpr operator uint3() const { return {x, y, z}; }
};

#if RP_STRICT
/* They are constant for as long as a thread runs, so the sanitizer need not report their reads.
 * Only the scheduler's own functions use the other name, by which they are written. See
 * src/target/host/check/exports.h. */
// clang-format off
#define RP_IN_REPRISE(name) __asm__(name) __attribute__((weak, visibility("default"), tls_model("initial-exec")))
#define RP_INDICES(name) \
    extern const __thread uint3 name RP_IN_REPRISE("rp_kernel_" #name); \
    extern __thread uint3 rp_own_##name RP_IN_REPRISE("rp_kernel_own_" #name);
RP_INDICES(threadIdx) RP_INDICES(blockIdx) RP_INDICES(blockDim) RP_INDICES(gridDim)
extern __thread rp_tracker *rp_running RP_IN_REPRISE("rp_kernel_tracker");
// clang-format on
#define RP_OWN(name) rp_own_##name
#else
/* Their addresses never leave the library, so the optimiser knows that no store changes them. */
static __thread uint3 threadIdx, blockIdx;
static __thread dim3 blockDim(0, 0, 0), gridDim(0, 0, 0);
#define RP_OWN(name) name
#endif
static constexpr int warpSize = RP_WAVE;

extern "C" {
__attribute__((used, section(".reprise"))) rp_host_link rp_link = {RP_HOST_ABI, RP_INLINE_SWITCH,
                                                                   RP_WAVE,     RP_FLUSH_TO_ZERO,
                                                                   RP_STRICT,   RP_TRACKED,
                                                                   0,           0,
                                                                   0,           0,
                                                                   0,           0};
}

namespace reprise
{

static __thread rp_host_core core __asm__("rp_core")
    __attribute__((used, aligned(RP_HOST_CORE_ALIGNMENT)));
static __thread char dynamic_pool[RP_HOST_MAX_SHARED] __asm__("rp_dynamic_shared")
    __attribute__((aligned(RP_HOST_POOL_ALIGNMENT)));

/* With blockIdx.x, it tells one block on this core from the next. */
static __thread unsigned long long blocks_entered;

struct dynamic_shared {
    template <class T> operator T &() const { return *reinterpret_cast<T *>(dynamic_pool); }
};

/* These three end the launch. The message, formatted as by printf, gets the block and thread. */
template <class... A>
[[noreturn]] RP_ALWAYS_INLINE void violation(const char *format, A... arguments)
{
    rp_link.stop(RP_STOP_VIOLATION, format, arguments...);
    __builtin_unreachable();
}

/* For __trap and a failed assert. */
template <class... A> [[noreturn]] inline void trap(const char *format, A... arguments)
{
    rp_link.stop(RP_STOP_TRAP, format, arguments...);
    __builtin_unreachable();
}

/* For what the host cannot run faithfully. `ref` adds the line, unless `format` starts with %s. */
template <class... A> [[noreturn]] RP_ALWAYS_INLINE void decline(const char *format, A... arguments)
{
    rp_link.stop(RP_STOP_DECLINE, format, arguments...);
    __builtin_unreachable();
}

/* A function of reprise itself, from rp_hook_look_up. Declines if there is none. It compares
 * names, so keep the result in a static. */
inline void *look_up(const char *name)
{
    return rp_link.look_up(name);
}

/* The thread's number in its block, x fastest. Waves are runs of RP_WAVE such numbers. */
RP_ALWAYS_INLINE unsigned thread_rank()
{
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

RP_ALWAYS_INLINE unsigned block_size()
{
    return blockDim.x * blockDim.y * blockDim.z;
}

RP_ALWAYS_INLINE unsigned lane_id()
{
    return thread_rank() % RP_WAVE;
}

/* The scheduler's own code needs no checking or tracking. */
#ifdef __clang__
#define RP_SEPARATE __attribute__((noinline))
/* Without the last, atomics are instrumented all the same, and their hooks call themselves. */
#define RP_UNWATCHED                                                                               \
    __attribute__((noinline, no_sanitize("thread", "coverage", "undefined"),                       \
                   disable_sanitizer_instrumentation))
#else
#define RP_SEPARATE __attribute__((noipa))
#define RP_UNWATCHED                                                                               \
    __attribute__((noipa, no_sanitize("thread", "undefined"), no_sanitize_coverage))
#endif
#if RP_STRICT || RP_TRACKED
#define RP_SCHEDULING RP_UNWATCHED static
#else
#define RP_SCHEDULING RP_ALWAYS_INLINE
#endif

#define RP_CALLER uintptr_t(__builtin_return_address(0))

#if RP_STRICT
static rp_host_checks checks = {RP_LOCKSTEP_GUARANTEED, REPRISE_ALLOW_RACES, RP_SKIPS_OWN_ELEMENTS};
#define RP_CHECKS &reprise::checks
/* Constructors run before there is anyone to report to. */
#define RP_REPORT(name, ...)                                                                       \
    (reprise::checks.name ? reprise::checks.name(__VA_ARGS__)                                      \
                          : decltype(reprise::checks.name(__VA_ARGS__))())
#else
#define RP_CHECKS nullptr
#define RP_REPORT(name, ...) decltype(rp_host_checks().name(__VA_ARGS__))()
#endif

RP_SCHEDULING int fill_of(unsigned kind, const char *what, unsigned lane = 0)
{
    return RP_REPORT(fill_of_value, what, kind, lane, RP_CALLER);
}

/* For a result that a library leaves undefined, which `what` names. */
RP_ALWAYS_INLINE int fill_of_undefined(const char *what)
{
    return fill_of(RP_UNDEFINED_RESULT, what);
}

/* See src/target/source/waits.c. It lasts to the end of the full expression. */
#if RP_STRICT && RP_LOCKSTEP
struct waiting {
    RP_UNWATCHED waiting() { RP_REPORT(count_waits, 1); }
    RP_UNWATCHED ~waiting() { RP_REPORT(count_waits, -1); }
};
#define RP_WAITING __builtin_is_constant_evaluated() ? void() : void(::reprise::waiting()),
#else
#define RP_WAITING
#endif

/* See src/target/source/loops.c. */
#if RP_TRACKED
RP_UNWATCHED static void loop_step()
{
    __asm__ volatile("");
}
#define RP_LOOP_STEP (__builtin_is_constant_evaluated() ? void() : ::reprise::loop_step())
#else
#define RP_LOOP_STEP void()
#endif

/* By members, because operator= would take the address. */
RP_ALWAYS_INLINE void set_thread(uint3 thread)
{
    RP_OWN(threadIdx).x = thread.x, RP_OWN(threadIdx).y = thread.y, RP_OWN(threadIdx).z = thread.z;
}

RP_ALWAYS_INLINE uint3 get_thread()
{
    return {RP_OWN(threadIdx).x, RP_OWN(threadIdx).y, RP_OWN(threadIdx).z};
}

RP_SCHEDULING void switch_portably()
{
    rp_host_fiber **at = core.cursor++;
    rp_link.switch_fiber(at[0], at[1]);
}

RP_TRACKING void switch_fiber(rp_host_core &own_core)
{
#if RP_INLINE_SWITCH
    rp_host_fiber **at = own_core.cursor;
    /* A new fiber reports its first basic block before it can store this. */
    if (RP_TRACKED) own_core.cursor++;
    own_core.cursor = rp_host_switch(at);
#else
    switch_portably();
#endif
}

/* Runs the next fiber of the queue. */
RP_TRACKING void suspend(rp_host_core &own_core = core)
{
#if RP_STRICT
    rp_tracker *const self = rp_running;
    const unsigned rank = self->rank;
#endif
    /* Stores are much of what a switch costs, so y and z go as one word. */
    typedef uint64_t two_indices __attribute__((aligned(4), may_alias));
    const unsigned x = RP_OWN(threadIdx).x;
    const uint64_t y_and_z = *(two_indices *)&RP_OWN(threadIdx).y;
    switch_fiber(own_core);
    RP_OWN(threadIdx).x = x;
    *(two_indices *)&RP_OWN(threadIdx).y = y_and_z;
#if RP_STRICT
    rp_enter_thread(self, rank);
#endif
}

struct wait_result {
    unsigned long long value, mask;
};

RP_SCHEDULING wait_result wait(unsigned reason, unsigned long long value, unsigned long long mask,
                               unsigned site)
{
    rp_host_fiber *self = *core.cursor;
    self->wait = reason;
    const bool by_address = RP_TRACKED && reason == RP_WAIT_CONVERGED;
    self->site = by_address ? unsigned(uintptr_t(__builtin_return_address(0))) : site;
    self->value = value;
    self->mask = mask;
    core.eventful = 1;
    suspend();
    return {self->value, self->mask};
}

/* A thread that has returned counts as arrived, here and in every wait below. `site` is the
 * caller's line: wrappers take it as a default argument and pass it on. */
#if RP_STRICT
/* The caller has this address at hand, and here it would take a call to find. */
RP_UNWATCHED static void wait_at_barrier(unsigned site, rp_host_core *own_core)
{
    (*own_core->cursor)->site = site;
    if (own_core->barrier_site != site) {
        own_core->eventful |= own_core->barrier_site != 0;
        own_core->barrier_site = site;
    }
    suspend(*own_core);
}

RP_ALWAYS_INLINE void block_barrier(unsigned site)
{
    wait_at_barrier(site, &core);
}
#else
RP_SCHEDULING void block_barrier(unsigned)
{
    suspend();
}
#endif

struct barrier_count {
    unsigned count;   /* threads whose predicate was true */
    unsigned arrived; /* threads that have not returned */
};

RP_ALWAYS_INLINE barrier_count block_barrier_count(bool predicate, unsigned site = __builtin_LINE())
{
    const wait_result result = wait(RP_WAIT_COUNTING_BARRIER, predicate, 0, site);
    return {unsigned(result.value), unsigned(result.mask)};
}

/* Bit i of `present` says that lane i took part, and values[i] is what it offered; the other values
 * mean nothing. They hold until this thread next waits, yields or runs an atomic. */
struct wave_values {
    unsigned long long present;
    const uint64_t *values;
};

/* Waits for the lanes of `mask` that exist and have not returned, which must give the same mask.
 * It is a violation if the caller is not in it. */
RP_ALWAYS_INLINE wave_values wave_exchange(unsigned long long mask, unsigned long long value)
{
    const wait_result result = wait(RP_WAIT_MASK, value, mask, 0);
    return {result.mask, core.offers + (thread_rank() - lane_id())};
}

/* The same wait, after which the lanes see each other's accesses to memory. */
RP_ALWAYS_INLINE void wave_barrier(unsigned long long mask)
{
    wait(RP_WAIT_MASK, 0, mask, RP_SITE_ORDERS);
}

/* For the forms without a mask, and __activemask: the lanes that reach this site together. */
RP_ALWAYS_INLINE wave_values wave_exchange_converged(unsigned long long value,
                                                     unsigned site = __builtin_LINE())
{
    const wait_result result = wait(RP_WAIT_CONVERGED, value, 0, site);
    return {result.mask, core.offers + (thread_rank() - lane_id())};
}

/* A barrier for the threads of ranks [first, first + count), which may span waves. Element i of the
 * result is what thread first + i offered, and holds as long as a wave_values does. */
RP_ALWAYS_INLINE const uint64_t *tile_exchange(unsigned first, unsigned count,
                                               unsigned long long value = 0)
{
    wait(RP_WAIT_TILE, value, (unsigned long long)first << 32 | count, 0);
    return core.offers + first;
}

RP_ALWAYS_INLINE void tile_barrier(unsigned first, unsigned count)
{
    tile_exchange(first, count);
}

/* The first of a block's threads to call it waits for the other blocks. */
RP_UNWATCHED static void await_other_blocks(bool arrives)
{
    static __thread bool has_waited;
    if (arrives && !has_waited) reinterpret_cast<void (*)()>(rp_link.look_up("grid barrier"))();
    has_waited = arrives;
}

RP_ALWAYS_INLINE void grid_barrier(unsigned site)
{
    await_other_blocks(false);
    block_barrier(site);
    await_other_blocks(true);
    block_barrier(site);
}

/* Call before every atomic. On global memory it waits for all earlier blocks, and now and then it
 * lets other threads run, so that a loop round an atomic ends. */
RP_SCHEDULING void before_atomic(const volatile void *address)
{
    const uint3 thread = get_thread();
    rp_link.poll(address);
    set_thread(thread);
}

/* Call in fences and sleeps, which a spin-wait may consist of. */
RP_ALWAYS_INLINE void yield()
{
    before_atomic(nullptr);
}

} // namespace reprise

RP_ALWAYS_INLINE void __syncthreads(unsigned site = __builtin_LINE())
{
    reprise::block_barrier(site);
}
