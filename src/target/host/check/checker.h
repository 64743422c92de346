/* What `ref` keeps in order to check a launch. docs/checks.md describes the rules. */
#ifndef RP_TARGET_HOST_CHECK_CHECKER_H
#define RP_TARGET_HOST_CHECK_CHECKER_H

#include "target/host/check/ordering.h"
#include "target/host/check/owners.h"
#include "target/host/check/windows.h"
#include "target/host/state.h"

enum { RP_OBSERVED_WRITES = 4, RP_KNOWN_FILLS = 32, RP_AGREEMENT_BITS = 6 };

typedef enum { RP_IN_BUFFER, RP_IN_SHARED, RP_IN_VARIABLE } rp_memory_kind;

/* A buffer or a variable, during one launch. */
typedef struct {
    const rp_named_region *it;
    rp_memory_kind kind;
    _Atomic bool may_be_unwritten; /* and no such read has been noted yet */
    /* Reads are left out until the first write, since most buffers get none. */
    _Atomic bool records_reads;
    bool left_out_accesses;
    rp_ownership owners;
    rp_shadow_page **pages;
} rp_watched;

/* A place in the code at which threads touch their own elements. */
typedef struct {
    uintptr_t *slot;
    const rp_watched *memory;
} rp_own_site;

typedef struct {
    rp_named_region memory;
    rp_memory_kind kind;
    uintptr_t address;
    rp_record earlier, later;
    bool lacks_accesses;
} rp_conflict;

/* A conflict that is none if the write leaves these bytes as they are. */
typedef struct {
    rp_conflict conflict;
    uint8_t size, bytes[RP_WIDEST_CELL];
} rp_repeated_store;

typedef struct {
    int waits; /* how many expressions it is in that decide when a loop ends */
    unsigned observed_count;
    struct {
        rp_record write, read; /* an atomic or a flag, and how this thread saw it */
        rp_host_region bytes;  /* one statement leaves the same record wherever it writes */
    } observed[RP_OBSERVED_WRITES];
    uint64_t stored_in; /* the round of its last volatile write */
} rp_thread_history;

typedef struct {
    uintptr_t code;
    unsigned fill;
} rp_known_fill;

/* The threads of a block that have stored the same value at an address. */
typedef struct {
    uintptr_t address;
    rp_record first;
    uint64_t ranks[RP_MAX_THREADS / 64];
} rp_agreement;

/* Of a launch. The lock covers what is not said to be otherwise safe. */
typedef struct {
    pthread_mutex_t lock;
    rp_arena *arena;
    rp_record_layout layout;
    bool finds_races;
    rp_watched *buffers, *variables; /* as the host and the image list them */
    void *signals;
    /* Plain reads that met a compare-and-swap; and the places in the code that go on to make one,
     * for which that is no race. */
    RP_LIST(rp_conflict) first_guesses;
    RP_LIST(rp_record) guessing_sites;
} rp_grid_checks;

/* Of a core. */
typedef struct {
    rp_ordering ordering;
    rp_thread_history history[RP_MAX_THREADS];

    /* These begin each launch as zeros. */
    rp_arena *arena; /* of the launch */
    rp_windows windows;
    rp_watched *shared;
    rp_shadow_page *shared_pages; /* a list */
    RP_LIST(rp_repeated_store) repeated;
    bool has_history, heard_atomic; /* the block has read, by an atomic, another thread's atomic */
    uint64_t round;
    rp_agreement agreements[1 << RP_AGREEMENT_BITS];
    _Atomic bool lost_agreements; /* the block has stores that those do not show */
    size_t own_site_count;
    rp_own_site own_sites[RP_MOST_OWN_SITES];
    rp_known_fill known_fills[RP_KNOWN_FILLS];
    rp_record last_guessing_site;
    struct {
        uintptr_t address;
        rp_record read;
    } last_guess; /* the last plain read that met a compare-and-swap */
} rp_checker;

typedef struct rp_grid rp_grid;

/* checker.c. None of these is called for a library that is not checked. */
rp_error *rp_checks_begin_launch(rp_grid *grid);
/* Gives the launch's error, or else a race that only its end can show. */
rp_error *rp_checks_end_launch(rp_grid *grid, rp_error *error);
void rp_checks_enter_grid(rp_core *core);
void rp_checks_begin_block(rp_core *core, uint64_t block);
rp_error *rp_checks_end_block(rp_core *core);

/* regions.c */
/* The memory that holds these bytes, which is NULL if it is the thread's or the library's own, and
 * its extent. False if a kernel may not touch them. */
bool rp_find_memory(rp_core *core, uintptr_t address, size_t size, rp_watched **out_memory,
                    rp_host_region *out_region);
rp_error *rp_outside_memory(const rp_core *core, uintptr_t address, size_t size, bool writes);
/* "shared variable tile" */
const char *rp_memory_name(rp_arena *arena, const rp_named_region *region, rp_memory_kind kind);
/* "kernel.cu:12", for the call that returns to `code`. */
const char *rp_code_place(rp_arena *arena, const rp_grid *grid, uintptr_t code);
/* Takes the error, and gives one that ends with that place. */
rp_error *rp_add_place(rp_core *core, uintptr_t code, rp_error *error);

/* owners.c */
void rp_owners_begin_launch(rp_grid *grid);
void rp_owners_begin_block(rp_core *core);
void rp_owners_leave_grid(rp_core *core);
/* Whether all accesses to the memory so far, and this one, are each to the thread's own element. */
bool rp_is_own_element(rp_core *core, rp_watched *memory, uintptr_t address, size_t size,
                       unsigned flags, uintptr_t code);

/* windows.c */
/* With the lock held. Whether an earlier run left out accesses that it turned out to need. */
bool rp_is_known_update(const rp_grid *grid, const rp_watched *memory);
void rp_begin_recording(rp_core *core, rp_watched *memory);
/* Makes the window of `address` hold it. Gives its page, with cells that suit this
 * access, or NULL if it needs no record. `size` must not reach into the next page. */
rp_error *rp_open_window(rp_core *core, rp_watched *memory, rp_host_region region,
                         uintptr_t address, size_t size, unsigned flags, rp_shadow_page **out_page);
/* Brings the window up to date with a page that has gained its other records. */
void rp_show_others(rp_core *core, const rp_shadow_page *page, uintptr_t address);

/* races.c */
/* Checks and records an access of the running thread, which lies in the page. */
rp_error *rp_check_cells(rp_core *core, rp_watched *memory, rp_shadow_page *page, uintptr_t address,
                         size_t size, rp_record access);
/* Whether the access writes what another block may be writing at this moment. */
bool rp_meets_other_block(rp_core *core, const rp_shadow_page *page, uintptr_t address,
                          size_t size);
/* Once the last write has been made. */
rp_error *rp_settle_repeated_stores(rp_core *core);
rp_error *rp_settle_guesses(rp_grid *grid);

/* agreements.c */
void rp_note_agreement(rp_core *core, uintptr_t address, rp_record earlier, rp_record later);
/* False if none of the threads that stored the same value precedes the running one. */
bool rp_may_follow_agreed_store(rp_checker *checker, uintptr_t address);

/* fills.c */
/* The byte that stands in for unwritten memory in this run. A buffer may keep its poison: -1. */
int rp_fill_of_memory(rp_host *host, const rp_named_region *region, rp_memory_kind kind);
void rp_note_unwritten_read(rp_core *core, rp_watched *memory, uintptr_t address, uintptr_t code);
/* Notes a value that is not defined, and gives which of the other fills it has; else 0. */
unsigned rp_fill_of_value(rp_core *core, uintptr_t code, const char *format, ...) RP_PRINTF(3);
int rp_fill_byte(unsigned fill);

/* accesses.c */
void rp_checks_connect(rp_host_checks *checks);
/* Takes RP_ACCESS flags, and halts the block at a fault. */
void rp_check_access(rp_core *core, uintptr_t address, size_t size, unsigned how, uintptr_t code);

/* Keeps a read among a cell's others. Of two that follow the same accesses, a plain one shows more.
 */
__attribute__((always_inline)) static inline void
rp_keep_read(const rp_ordering *order, rp_other_records *others, rp_record read)
{
    rp_record first = rp_record_load(&others->reads[0]), second = rp_record_load(&others->reads[1]);
    unsigned weaker = read & RP_RECORD_STRONG;
    if (rp_happened_before(order, first) && (!weaker || !first || first & RP_RECORD_STRONG)) {
        rp_record_store(&others->reads[0], read);
        return;
    }
    bool is_further = rp_is_further(order, first, second, read);
    if ((is_further || rp_happened_before(order, second)) &&
        (!weaker || !second || second & RP_RECORD_STRONG))
        rp_record_store(&others->reads[1], read);
}

#endif
