/* A program that is loaded once and run again and again, with no wait between the runs. */
#ifndef RP_SOAK_LOOP_H
#define RP_SOAK_LOOP_H

#include "soak/checks.h"

typedef struct rp_loop rp_loop;

/* Too little memory for its copies is RP_NO_MEMORY. */
rp_error *rp_loop_new(rp_arena *arena, const rp_build *build, rp_resident *resident,
                      const rp_write_survey *survey, rp_loop **out_loop);

typedef enum {
    RP_LOOP_LEARNING, /* later runs are held to this one */
    RP_LOOP_TRACED,   /* compares what each step writes */
    RP_LOOP_PLAIN,    /* compares only the outputs, and what is left at the end */
} rp_loop_mode;

/* Queues a run, with this number. */
rp_error *rp_loop_run(rp_loop *loop, uint64_t run, rp_loop_mode mode);
/* The same for a learning run, which is waited for. `out_digests`, if not NULL, gets the SHA-256 of
 * each output that is not empty, and that the loop comes to. */
rp_error *rp_loop_learn(rp_loop *loop, uint64_t run, rp_digest *out_digests);
rp_error *rp_loop_wait(rp_loop *loop);
/* Whether a run so far is known to be wrong. */
bool rp_loop_has_failed(const rp_loop *loop);
/* Then this waits, gives the first, and sets all memory up again: a wrong run may have written
 * anywhere. The runs that were queued after it count for nothing. */
rp_error *rp_loop_take_failure(rp_arena *arena, rp_loop *loop, rp_failed_check *out_failure);
/* Runs as far as that check to see what it should have found. If this run is wrong too, it adds
 * nothing. */
rp_error *rp_loop_find_bits(rp_arena *arena, rp_loop *loop, const rp_failed_check *failure,
                            rp_wrong_run *wrong);

/* Waits, and gives RP_VIOLATION if any run so far has written outside a buffer. */
rp_error *rp_loop_check_guards(rp_loop *loop);

/* For a step that varies: from the next learning run on, what it writes is replaced by what it
 * wrote then, so that the steps after it can be compared. */
rp_error *rp_loop_hold_steady(rp_loop *loop, uint64_t step);

#endif
