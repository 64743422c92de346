/* What a compiled host library and reprise agree on. Compiled both as C and as C++.
 * Archives keep libraries for years: any change of layout or meaning needs a new RP_HOST_ABI. */
#ifndef RP_KERNELS_HOST_ABI_H
#define RP_KERNELS_HOST_ABI_H

#include <stddef.h>
#include <stdint.h>

#if defined(__x86_64__) && !defined(RP_PORTABLE_SWITCH)
#define RP_INLINE_SWITCH 1
#else
#define RP_INLINE_SWITCH 0
#endif

enum {
    RP_HOST_ABI = 1,
    RP_HOST_MAX_SHARED = 256 << 10,
    /* The linker sorts thread-local variables by alignment. That puts the dynamic shared memory
     * first, then the static, then rp_host_core, and all that is not shared memory after it. */
    RP_HOST_POOL_ALIGNMENT = 4096,
    RP_HOST_SHARED_ALIGNMENT = 256,
    RP_HOST_CORE_ALIGNMENT = 128,
};

typedef struct {
    uint32_t x, y, z;
} rp_host_index;

/* Why a thread is not running. */
enum {
    RP_WAIT_BARRIER,
    RP_WAIT_COUNTING_BARRIER, /* value: the predicate; gives the count, and in mask the arrivals */
    RP_WAIT_TILE,             /* offers value; mask: the first thread << 32 | how many */
    RP_WAIT_MASK,             /* offers value to the lanes of mask; gives in mask those present */
    RP_WAIT_CONVERGED,        /* the same, for the lanes that are at this site */
    RP_WAIT_YIELD,
    RP_WAIT_LOCKSTEP, /* before a volatile access */
    RP_WAIT_FINISHED,
};
/* As the site of RP_WAIT_MASK: the lanes also order their accesses to memory. */
enum { RP_SITE_ORDERS = 1 };

/* A thread's place on its own stack. */
typedef struct {
    void *stack_pointer, *resume_at, *frame_pointer;
    uint32_t wait, site;
    uint64_t value, mask;
    rp_host_index thread; /* the one it begins each block with */
} rp_host_fiber;

/* One for each core, in the library's thread-local storage. */
typedef struct {
    /* The running fiber, in a queue that begins and ends with the scheduler. */
    rp_host_fiber **cursor;
    uint32_t eventful; /* some fiber waits for something other than a plain barrier */
    uint32_t run_on; /* how many more blocks along x the first fiber may run without being asked */
    uint32_t finished;      /* how many have in this round */
    uint32_t barrier_site;  /* where those at a barrier are, if that is checked; else 0 */
    const uint64_t *offers; /* by thread: the values of the last exchange */
    void **arguments;
} rp_host_core;

enum { RP_STOP_VIOLATION, RP_STOP_TRAP, RP_STOP_DECLINE, RP_STOP_DEADLOCK };
enum {
    RP_ACCESS_WRITE = 1,
    RP_ACCESS_VOLATILE = 2,
    /* The rest are for rp_host_checks. */
    RP_ACCESS_ATOMIC = 4,
    RP_ACCESS_BLOCK_SCOPE = 8,
    RP_ACCESS_COMPARES = 16,
    RP_ACCESS_ACQUIRES = 32,
    RP_ACCESS_RELEASES = 64,
    RP_ACCESS_UNORDERED = 128,
};

/* The library's section ".reprise". The loader reads the numbers and writes the functions before
 * any code runs, so that constructors can use them. */
typedef struct {
    uint32_t abi, inline_switch, wave, flush_to_zero, checked, tracked;
    void *(*look_up)(const char *name);
    void (*stop)(int why, const char *format, ...);
    void (*switch_fiber)(rp_host_fiber *from, rp_host_fiber *to);
    void (*poll)(const volatile void *address);
    void (*access)(uintptr_t address, size_t size, unsigned how, uintptr_t code);
    void (*pass)(uintptr_t code, uintptr_t frame);
} rp_host_link;

typedef struct {
    uintptr_t start, size;
} rp_host_region;

struct rp_host_checks; /* see checks.h */

typedef struct {
    const char *name;
    const void *signature;
    /* A fiber's whole life. In each block it runs threads in turn, from its own to the last or
     * until the block is interrupted, and then waits as finished. The inline switch passes `at`. */
    void (*run)(rp_host_fiber **at);
} rp_host_kernel;

typedef struct {
    const char *name;
    const volatile void *address;
    size_t size;
} rp_host_variable;

/* Exported as "rp_host_exports". The lists end with a null name. */
typedef struct {
    const rp_host_kernel *kernels;
    const rp_host_variable *variables;
    rp_host_core *(*enter_grid)(const rp_host_index *grid, const rp_host_index *block);
    void (*enter_block)(const rp_host_index *block);
    /* Gives the running thread, and makes every fiber stop after the one it has. */
    void (*interrupt)(rp_host_index *out_thread);
    struct rp_host_checks *checks; /* null unless accesses are checked */
    const rp_host_link *link;      /* keeps the linker from dropping it */
} rp_host_library;

#if RP_INLINE_SWITCH
/* Goes from the fiber at this place in the queue to the next, and gives the place it is resumed at.
 * That stays in a register throughout, so the processor need not wait for one fiber's stack before
 * it starts on the next. No other register is saved: the compiler spills the few that are live.
 * It fetches the stack of the fiber four places on in memory, so 256 bytes must follow the last. */
__attribute__((always_inline)) static inline rp_host_fiber **rp_host_switch(rp_host_fiber **at)
{
    __asm__ volatile("movq (%0), %%rsi\n\t"
                     "addq $8, %0\n\t"
                     "movq (%0), %%rdx\n\t"
                     "movq 256(%%rdx), %%rax\n\t"
                     "prefetcht0 (%%rax)\n\t"
                     "prefetcht0 64(%%rax)\n\t"
                     "leaq 1f(%%rip), %%rax\n\t"
                     "movq %%rsp, (%%rsi)\n\t"
                     "movq %%rax, 8(%%rsi)\n\t"
                     "movq %%rbp, 16(%%rsi)\n\t"
                     "movq (%%rdx), %%rsp\n\t"
                     "movq 16(%%rdx), %%rbp\n\t"
                     "jmpq *8(%%rdx)\n"
                     "1:"
                     : "+D"(at)
                     :
                     : "rax", "rbx", "rcx", "rdx", "rsi", "r8", "r9", "r10", "r11", "r12", "r13",
                       "r14", "r15", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7",
                       "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15",
#ifdef __AVX512F__
                       "xmm16", "xmm17", "xmm18", "xmm19", "xmm20", "xmm21", "xmm22", "xmm23",
                       "xmm24", "xmm25", "xmm26", "xmm27", "xmm28", "xmm29", "xmm30", "xmm31", "k0",
                       "k1", "k2", "k3", "k4", "k5", "k6", "k7",
#endif
#ifdef __APX_F__
                       "r16", "r17", "r18", "r19", "r20", "r21", "r22", "r23", "r24", "r25", "r26",
                       "r27", "r28", "r29", "r30", "r31",
#endif
                       "st", "st(1)", "st(2)", "st(3)", "st(4)", "st(5)", "st(6)", "st(7)", "cc",
                       "memory");
    return at;
}
#endif

#endif
