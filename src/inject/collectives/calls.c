/* This library is preloaded, and stands between an application and NCCL or RCCL, which share their
 * interface. It tells the recorder which memory each collective reads and writes on this rank.
 * Addresses are declared as the 64-bit words that they travel as, and enums as ints. */
#include "base/arena.h"
#include "base/text.h"
#include "inject/collective_hooks.h"

#include <dlfcn.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

enum { SUCCESS = 0, INTERNAL_ERROR = 3, IN_PROGRESS = 7 };

typedef struct {
    unsigned depth; /* of groups */
    bool inside;    /* the library calls its own exported functions */
    const void *caller;
    rp_arena *arena;
    RP_LIST(rp_exchange) exchanges;
    RP_LIST(void *) communicators;
} thread_state;

static _Thread_local thread_state state;

static int missing(void)
{
    return INTERNAL_ERROR;
}

/* RTLD_NEXT misses a library that came with a Python module; the caller's own search finds it. */
static void *find_real(const char *name, void *_Atomic *cache)
{
    Dl_info caller;
    void *symbol = *cache ? *cache : dlsym(RTLD_NEXT, name);
    if (!symbol && dladdr(state.caller, &caller)) {
        void *library = dlopen(caller.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
        symbol = library ? dlsym(library, name) : NULL;
    }
    *cache = symbol;
    return symbol ? symbol : __extension__(void *) missing;
}

#define REAL(name, parameters)                                                                     \
    (__extension__({                                                                               \
        static void *_Atomic cache_;                                                               \
        (int(*) parameters) find_real(#name, &cache_); /* NOLINT(*-macro-parentheses): a type */   \
    }))

static const rp_collective_hooks *look_for_hooks(void)
{
    Dl_info library;
    if (!dladdr(__extension__(void *) REAL(ncclCommCount, (void *, int *)), &library)) return NULL;
    if (rp_starts_with(basename(library.dli_fname), "librccl"))
        return dlsym(RTLD_DEFAULT, RP_COLLECTIVE_HOOKS);
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *recorder = path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    return recorder ? dlsym(recorder, RP_COLLECTIVE_HOOKS) : NULL;
}

/* NULL until the application has started its driver. */
static const rp_collective_hooks *find_hooks(void)
{
    static const rp_collective_hooks *_Atomic found;
    const rp_collective_hooks *hooks = found;
    if (!hooks) hooks = look_for_hooks();
    if (hooks) found = hooks;
    return hooks;
}

/* One call of the application. */
typedef struct {
    const char *name;
    void *communicator, *stream;
    uint64_t width; /* of an element */
    int rank, ranks;
} collective;

static collective describe(const char *name, int type, void *communicator, void *stream)
{
    /* From ncclInt8 to the 8-bit floats. */
    static const uint8_t widths[] = {1, 1, 4, 4, 8, 8, 2, 4, 8, 2, 1, 1};
    collective it = {name, communicator, stream,
                     .width = (size_t)type < sizeof widths ? widths[type] : 0};
    if (!state.arena) state.arena = rp_arena_new();
    if (!communicator) return it;
    *RP_PUSH(state.arena, state.communicators) = communicator;
    REAL(ncclCommUserRank, (void *, int *))(communicator, &it.rank);
    REAL(ncclCommCount, (void *, int *))(communicator, &it.ranks);
    return it;
}

static void add(const collective *it, uint64_t address, uint64_t count, bool received)
{
    if (count && it->width)
        *RP_PUSH(state.arena, state.exchanges) =
            (rp_exchange){it->name, it->stream, address, count * it->width, received};
}

/* The counts are of elements, and 0 on a rank that has no such buffer. */
static void exchange(const collective *it, uint64_t from, uint64_t sent, uint64_t to,
                     uint64_t received)
{
    add(it, from, sent, false);
    add(it, to, received, true);
}

static const rp_collective_hooks *begin(void)
{
    const rp_collective_hooks *hooks = state.depth || !state.exchanges.count ? NULL : find_hooks();
    if (hooks) hooks->before(state.exchanges.items, state.exchanges.count);
    state.inside = true;
    return hooks;
}

/* A communicator that does not block gives the work to its stream from another thread. */
static int wait_until_queued(int status)
{
    if (status != IN_PROGRESS) return status;
    RP_EACH (communicator, state.communicators) {
        while (!REAL(ncclCommGetAsyncError, (void *, int *))(*communicator, &status) &&
               status == IN_PROGRESS)
            sched_yield();
        if (status) break;
    }
    return status;
}

static int end(const rp_collective_hooks *hooks, int status)
{
    if (hooks)
        hooks->after(state.exchanges.items, state.exchanges.count,
                     wait_until_queued(status) == SUCCESS);
    state.inside = false;
    if (state.depth) return status;
    rp_arena_free(state.arena);
    state = (thread_state){0};
    return status;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): declarations and statements */
#define EXPORTED(name, parameters, arguments, body)                                                \
    __attribute__((visibility("default"))) int name parameters;                                    \
    int name parameters                                                                            \
    {                                                                                              \
        if (!state.inside) state.caller = __builtin_return_address(0);                             \
        int(*real) parameters = REAL(name, parameters);                                            \
        if (state.inside) return real arguments;                                                   \
        body;                                                                                      \
    }
#define HOOKED(name, parameters, arguments, statement)                                             \
    EXPORTED(name, parameters, arguments, statement; const rp_collective_hooks *hooks = begin();   \
             return end(hooks, real arguments))
#define COLLECTIVE(name, parameters, arguments, statement)                                         \
    HOOKED(name, parameters, arguments, collective it = describe(#name, type, comm, stream);       \
           statement)
/* NOLINTEND(bugprone-macro-parentheses) */

HOOKED(ncclGroupStart, (void), (), state.depth++)
HOOKED(ncclGroupEnd, (void), (), state.depth -= state.depth > 0)

#define TYPED size_t count, int type
#define BUFFERS uint64_t from, uint64_t to, TYPED
#define QUEUE void *comm, void *stream
#define ALL (count * (size_t)it.ranks)
#define AT_ROOT(elements) (it.rank == root ? (elements) : 0)

COLLECTIVE(ncclAllReduce, (BUFFERS, int op, QUEUE), (from, to, count, type, op, comm, stream),
           exchange(&it, from, count, to, count))
COLLECTIVE(ncclReduceScatter, (BUFFERS, int op, QUEUE), (from, to, count, type, op, comm, stream),
           exchange(&it, from, ALL, to, count))
COLLECTIVE(ncclReduce, (BUFFERS, int op, int root, QUEUE),
           (from, to, count, type, op, root, comm, stream),
           exchange(&it, from, count, to, AT_ROOT(count)))
COLLECTIVE(ncclAllGather, (BUFFERS, QUEUE), (from, to, count, type, comm, stream),
           exchange(&it, from, count, to, ALL))

#define ROOTED(name, sent, received)                                                               \
    COLLECTIVE(name, (BUFFERS, int root, QUEUE), (from, to, count, type, root, comm, stream),      \
               exchange(&it, from, sent, to, received))
ROOTED(ncclBroadcast, AT_ROOT(count), it.rank == root && from == to ? 0 : count)
ROOTED(ncclGather, count, AT_ROOT(ALL))
ROOTED(ncclScatter, AT_ROOT(ALL), count)

#define ONE_BUFFER(name, received)                                                                 \
    COLLECTIVE(name, (uint64_t buffer, TYPED, int peer, QUEUE),                                    \
               (buffer, count, type, peer, comm, stream), add(&it, buffer, count, received))
ONE_BUFFER(ncclBcast, it.rank != peer)
ONE_BUFFER(ncclSend, false)
ONE_BUFFER(ncclRecv, true)

static void add_parts(const collective *it, uint64_t address, const size_t *counts,
                      const size_t *offsets, bool received)
{
    for (int rank = 0; rank < it->ranks; rank++)
        add(it, address + offsets[rank] * it->width, counts[rank], received);
}

/* The two libraries spell these differently. */
#define ALL_TO_ALL(name)                                                                           \
    COLLECTIVE(name, (BUFFERS, QUEUE), (from, to, count, type, comm, stream),                      \
               exchange(&it, from, ALL, to, ALL))                                                  \
    COLLECTIVE(name##v,                                                                            \
               (uint64_t from, const size_t *sent, const size_t *sent_at, uint64_t to,             \
                const size_t *received, const size_t *received_at, int type, QUEUE),               \
               (from, sent, sent_at, to, received, received_at, type, comm, stream),               \
               (add_parts(&it, from, sent, sent_at, false),                                        \
                add_parts(&it, to, received, received_at, true)))
ALL_TO_ALL(ncclAlltoAll)
ALL_TO_ALL(ncclAllToAll)

static int allocate(int (*real)(void **, size_t), void **out, size_t size)
{
    const rp_collective_hooks *hooks = find_hooks();
    if (hooks) hooks->allocating(true);
    int status = real(out, size);
    if (hooks) hooks->allocating(false);
    return status;
}

EXPORTED(ncclMemAlloc, (void **out, size_t size), (out, size), return allocate(real, out, size))

/* The process may then end with no exit handlers. */
static int destroy(int (*real)(void *), void *comm)
{
    const rp_collective_hooks *hooks = find_hooks();
    if (hooks) hooks->finish();
    return real(comm);
}

EXPORTED(ncclCommDestroy, (void *comm), (comm), return destroy(real, comm))
