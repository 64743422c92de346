/* Fingerprints of pages of a run's buffers, taken in the order of its steps. A GPU takes them
 * between its other work, and they are handed over later, many at a time. */
#ifndef RP_EXEC_PAGE_HASHER_H
#define RP_EXEC_PAGE_HASHER_H

#include "exec/run.h"

/* Pages [first, end) of a buffer. */
typedef struct {
    uint64_t buffer, first, end;
} rp_pages;
typedef RP_LIST(rp_pages) rp_page_list;

/* Pages, and what the caller wants to be told with their hashes. */
typedef struct {
    rp_pages pages;
    uint64_t step, launches;
    bool guessed;
    const rp_range *within; /* if not NULL, the pages count from its start and stop at its end */
} rp_look;

typedef void rp_look_visitor(void *context, const rp_look *look, const uint64_t *hashes);

/* A visitor whose context is an array of sums. It adds the hashes to the one that `step` numbers.
 */
rp_look_visitor rp_look_add_up;

typedef struct rp_page_hasher rp_page_hasher;

rp_error *rp_page_hasher_new(rp_arena *arena, const rp_build *build, const rp_run *run,
                             rp_look_visitor *visit, void *context, rp_page_hasher **out_hasher);

/* Looks are visited in the order in which they were added, a long one perhaps in parts. */
rp_error *rp_page_hasher_add(rp_page_hasher *hasher, rp_look look);
/* Gives the device the looks so far. This must come before the next step. */
rp_error *rp_page_hasher_start(rp_page_hasher *hasher);
/* Waits, and visits them all. */
rp_error *rp_page_hasher_finish(rp_page_hasher *hasher);

#endif
