/* A target runs kernels: a GPU, the optimised host, or the strict reference. Only workers open
 * one. Whatever a call creates belongs to the arena it is given, and goes when that is freed. */
#ifndef RP_TARGET_TARGET_H
#define RP_TARGET_TARGET_H

#include "archive/recording.h"
#include "kernels/fingerprint.h"
#include "kernels/gather.h"
#include "kernels/page_check.h"
#include "target/launch_limits.h"
#include "target/optimisation.h"
#include "target/signature.h"

/* Gives the macros that a compiler defines by itself or from its flags, as #define lines. */
typedef struct rp_macro_source rp_macro_source;
struct rp_macro_source {
    rp_error *(*list)(const rp_macro_source *source, rp_arena *arena, const char **out_text);
};

/* A module, and what the program uses of it. All that bears on its code must go into
 * rp_unit_alias, or the cache would give the code of another. */
typedef struct {
    const rp_module *module;
    rp_store *store;
    rp_strings kernels, variables; /* C++ names */
    bool linked;                   /* or as they are linked, in a capture */
    unsigned wave;
    const rp_macro_source *predefined; /* a target sets it on its own copy; may be NULL */
    /* Also refuse code that only may differ from the user's build. That is for a program file: an
     * archive's source cannot be mended, and must go on replaying. */
    bool vetted;
    /* Its kernels are extern "C", so a GPU's compiler is spared their names and signatures. */
    bool generated;
} rp_unit;

typedef struct {
    rp_bytes image;
    rp_pairs names; /* C++ name and linked name, where the target needs them */
} rp_binary;

typedef struct rp_loaded rp_loaded;

typedef struct {
    void *handle;
    rp_signature signature;
    rp_loaded *loaded; /* on a GPU */
} rp_kernel;

/* The bytes just outside [address, address + size) belong to it too, for guard zones. */
typedef struct {
    uint64_t address, size;
    size_t guard_before, guard_after; /* at most RP_GUARD_SIZE; less where the target checks */
} rp_allocation;

enum { RP_GUARD_SIZE = 4096, RP_MARKS = 64 };

typedef enum { RP_READ, RP_WRITE } rp_access;

typedef enum { RP_AS_USUAL, RP_ON, RP_OFF } rp_switch;
typedef enum { RP_TO_NEAREST, RP_UPWARD, RP_DOWNWARD, RP_TOWARD_ZERO } rp_rounding;

enum { RP_OTHER_FILLS = 3 };

/* A value that a kernel on ref has read although it is not defined. */
typedef struct {
    const char *key, *text;
    bool in_buffer;
} rp_undefined;

/* Ways to run on the host that a correct kernel does not notice, or that imitate a GPU's
 * arithmetic. All zeros is the usual way. */
typedef struct {
    rp_switch contraction, flush_to_zero, fast_math; /* for any `build`; outrank all flags */
    rp_optimisation optimisation;                    /* likewise, but not on ref */
    unsigned fill; /* up to RP_OTHER_FILLS: which bytes stand in for values that are not defined */
    struct {
        size_t first, count; /* in the target's list of those; a count of 0 means all */
    } filled;
    bool reverse_blocks, reverse_threads;
    /* ref stops at a race or a misaligned access, and lists the undefined values that are read. */
    bool finds_faults;
    uint64_t shuffle_seed; /* if not 0, blocks and threads start in an order that this picks */
    rp_rounding rounding;
    uint64_t error_seed; /* if not 0, math functions and 16-bit floats on ref err at random */
} rp_switches;

typedef struct {
    bool trace;    /* print each driver call on standard error */
    bool no_cache; /* always compile */
} rp_target_options;

/* A short --timeout is meant for kernels; compilers, drivers and launchers get these seconds. */
enum { RP_LEAST_PATIENCE = 60 };

/* What starts the ranks of an operator that spans several. */
typedef struct {
    rp_strings words;   /* none if the user named no launcher */
    const char *folder; /* that all ranks can write to; NULL for the current one */
    double timeout;
} rp_rank_launcher;

typedef struct rp_target rp_target;

typedef struct {
    /* Compiles a source module, or passes on a binary one. RP_DECLINED names what it cannot run.
     * On the host this is called before the fork, and all below it in the child. */
    rp_error *(*build)(rp_target *target, rp_arena *arena, const rp_unit *unit,
                       rp_binary *out_binary);
    /* The programs, libraries and flags in use now, added to rp_stack_begin. Called after
     * `build`, if that was needed. */
    rp_stack (*describe)(rp_target *target, rp_arena *arena);

    /* Device variables have their initial values after every load. */
    rp_error *(*load)(rp_target *target, rp_arena *arena, const rp_unit *unit,
                      const rp_binary *binary, rp_loaded **out_loaded);
    rp_error *(*find_kernel)(rp_target *target, rp_arena *arena, rp_loaded *loaded,
                             const char *name, rp_kernel *out_kernel);
    rp_error *(*find_variable)(rp_target *target, rp_loaded *loaded, const char *name,
                               rp_allocation *out_variable);

    /* Aligned to 256 bytes; a size of 0 works. Too little memory is RP_NO_MEMORY. */
    rp_error *(*allocate)(rp_target *target, rp_arena *arena, const char *name, uint64_t size,
                          rp_allocation *out_allocation);
    /* Shows the host at most RP_CHUNK_SIZE bytes. These two are thread-safe. */
    rp_error *(*map)(rp_target *target, uint64_t address, size_t size, rp_access access,
                     void **out_mapped);
    rp_error *(*unmap)(rp_target *target, uint64_t address, size_t size, rp_access access,
                       void *mapped);
    /* A GPU does its work in order, and these two may return before it has. */
    rp_error *(*copy)(rp_target *target, uint64_t to, uint64_t from, uint64_t size);
    /* The pattern has 1, 2, 4, 8 or 16 bytes, and divides the size. */
    rp_error *(*fill)(rp_target *target, uint64_t address, uint64_t size, rp_bytes pattern);

    /* Runs the kernel to its end; with no `out_seconds`, a GPU only queues it. Uses the launch's
     * geometry; `arguments` are relocated already, aligned to 16 bytes, and fit the signature,
     * defaults included. The grid is not empty. */
    rp_error *(*launch)(rp_target *target, const rp_kernel *kernel, const rp_launch *launch,
                        void **arguments, double *out_seconds);

    /* NULL on a GPU. Says that a new buffer holds only this poison, which the switches may replace.
     */
    void (*leave_unwritten)(rp_target *target, uint64_t address, rp_bytes poison,
                            bool keeps_poison);

    /* The rest are NULL on the host. */

    /* Calls `work`, which gives the default stream its work, and waits for the end. */
    rp_error *(*time)(rp_target *target, rp_error *(*work)(void *context), void *context,
                      double *out_seconds);

    /* Waits for all work. Failure is RP_FAULT, here and in `wait_for_mark`. */
    rp_error *(*wait)(rp_target *target);
    /* Puts one of RP_MARKS marks after the work so far; and waits until the device passes it. */
    rp_error *(*mark)(rp_target *target, size_t mark);
    rp_error *(*wait_for_mark)(rp_target *target, size_t mark);

    /* Memory of the host that the device can write. */
    rp_error *(*allocate_shared)(rp_target *target, rp_arena *arena, size_t size,
                                 void **out_memory);
    /* Queues the fingerprints of each page of the spans in turn, into such memory. */
    rp_error *(*fingerprint_pages)(rp_target *target, const rp_page_span *spans, size_t count,
                                   uint64_t *out_hashes);
    /* Queues the check. */
    rp_error *(*check_pages)(rp_target *target, const rp_page_check *check);
    /* Queues the copy of some elements, into such memory. */
    rp_error *(*gather)(rp_target *target, const rp_gather *job, void *out_elements);
    /* The SHA-256 of each chunk, as the device under test works it out. It cannot arrive at an
     * expected digest by mistake, but any other that it gives proves nothing. */
    rp_error *(*digest)(rp_target *target, const rp_allocation *chunks, size_t count,
                        rp_digest *out_digests);
    /* In bytes; 0 if unknown. */
    uint64_t (*free_memory)(rp_target *target);

    /* Raises the limits that a launch asks for. It comes before all launches, since the heap's
     * cannot change once a kernel has used it. */
    rp_error *(*make_room)(rp_target *target, const rp_launch *launch);
    /* Whether a kernel has called malloc on a heap of fixed size. Only a reset empties that. */
    bool (*has_used_heap)(rp_target *target);
    /* All that other calls made must have been freed. Libraries' handles do not survive it. */
    rp_error *(*reset)(rp_target *target);
    /* Holds addresses for the target's life. RP_ABSENT if this process has other things there. */
    rp_error *(*reserve)(rp_target *target, uint64_t address, uint64_t size);
    /* Whole pages within one reserved range. */
    rp_error *(*allocate_at)(rp_target *target, rp_arena *arena, uint64_t address, uint64_t size);

    /* The driver's numbers for the GPUs of this one's model, itself among them. */
    rp_error *(*list_peers)(rp_target *target, rp_arena *arena, rp_indices *out_numbers);
    /* One of those, which is opened once and lives as long as this target. */
    rp_error *(*peer)(rp_target *target, uint64_t number, rp_target **out_peer);
    /* Has this thread's calls go to this GPU. `peer`, and a peer's `map`, may change that. */
    rp_error *(*enter)(rp_target *target);
} rp_target_calls;

/* The first member of each implementation's own struct. */
struct rp_target {
    const rp_target_calls *calls;
    const char *family; /* "ref", "cpu", "hip" or "cuda" */
    const char *kind;   /* "ref", "cpu/x86_64", "hip/gfx942", "cuda/sm_90" */
    const char *model;
    unsigned wave;           /* a GPU's; 0 on the host, where the program decides */
    unsigned devices;        /* how many GPUs its driver has; 0 on the host */
    uint64_t memory;         /* for buffers, in bytes; 0 if unknown */
    uint64_t block_memory;   /* the most shared memory that a GPU gives a block; else 0 */
    uint64_t least_digested; /* the bytes from which `digest` beats the host; 0 if it never does */
    const char *address;     /* a GPU's on the PCI bus, or NULL */
    bool is_host;            /* kernels run in this process, so each case gets a child of its own */
    double compiler_seconds; /* of processor time; `build` adds to it */
    rp_target_options options;
    rp_rank_launcher ranks;       /* the worker sets it */
    rp_launch_rules launch_rules; /* on the host; the worker sets them for each case */
    rp_switches switches;         /* the engine sets them between runs; GPUs only compile by them */
    _Atomic bool used_atomics;    /* a launch on ref sets it, and the engine clears it */
    _Atomic bool found_race;      /* likewise */
    RP_LIST(rp_undefined) undefined; /* launches on ref add to it */
};

/* Copies at most RP_CHUNK_SIZE bytes between the host and the target. Thread-safe. */
rp_error *rp_target_transfer(rp_target *target, rp_access access, uint64_t address, void *host,
                             size_t size);

static inline bool rp_target_digests_quicker(const rp_target *target, uint64_t size)
{
    return target->least_digested && size >= target->least_digested;
}

static inline bool rp_target_has_used_heap(rp_target *target)
{
    return target->calls->has_used_heap && target->calls->has_used_heap(target);
}

/* With --trace, one line on standard error. */
void rp_trace(const rp_target *target, const char *format, ...) RP_PRINTF(2);

#endif
