/* Which bricks of a distributed transform are wrong. */
#ifndef RP_JUDGE_BRICKS_H
#define RP_JUDGE_BRICKS_H

#include "judge/output_check.h"

/* For a check that has a split, by doing its last comparison again, which failed. Gives the check
 * its bad bricks, and adds them to the failure's text: "…, only in brick 1 (rank 1 on n17, dev 3)".
 */
rp_error *rp_find_bad_bricks(rp_arena *arena, rp_store *store, rp_output_check *check,
                             const rp_contents *actual, const rp_blob *actual_blob,
                             const char **failure);

#endif
