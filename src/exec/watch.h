/* Which pages to look at round each step. A written program's step can write only the buffers that
 * it names. A captured launch can write anywhere, so what it does write is learnt from run to run:
 * see "Fingerprints" in docs/capture.md. Launches count from 0. */
#ifndef RP_EXEC_WATCH_H
#define RP_EXEC_WATCH_H

#include "exec/page_hasher.h"

typedef struct rp_watch rp_watch;

rp_watch *rp_watch_new(rp_arena *arena, const rp_program *program);

/* What the last run found becomes what the next one watches. Gives whether it is the first. */
bool rp_watch_begin_run(rp_watch *watch);

/* Appends the pages that a step is expected to write. Calls for launches come in order. */
void rp_watch_expected(rp_watch *watch, const rp_step *step, uint64_t launch, rp_arena *arena,
                       rp_page_list *pages);

/* The launch changed this page. */
void rp_watch_learn(rp_watch *watch, uint64_t launch, uint64_t buffer, uint64_t page);
/* One of the launches [first, end) did, so the next run watches it round all of them. */
void rp_watch_doubt(rp_watch *watch, uint64_t first, uint64_t end, uint64_t buffer, uint64_t page);

rp_pages rp_pages_of(rp_range range);
rp_range rp_range_of_pages(const rp_program *program, rp_pages pages);
rp_pages rp_pages_of_buffer(const rp_program *program, uint64_t buffer);
/* Sorts them, and joins those that touch. */
void rp_pages_join(rp_page_list *pages);

#endif
