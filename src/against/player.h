/* Runs one side of the stages in order, and can take the last one again from its inputs. */
#ifndef RP_AGAINST_PLAYER_H
#define RP_AGAINST_PLAYER_H

#include "against/dense.h"
#include "against/golden_check.h"
#include "align/stages.h"
#include "exec/page_hasher.h"

typedef struct {
    const rp_build *build;
    const rp_stages *stages;
    size_t side;
    rp_run *run;
    rp_golden_check *golden_check; /* of the baseline; else NULL */
    const rp_stage *stage;         /* the last that was played */
    rp_saved *before;              /* its tensors as it found them, if it can be taken again */
    /* One for each of its inputs, and then for each output. Equal ones mean equal values. */
    uint64_t *hashes;
    rp_page_hasher *hasher;
    uint64_t next_step;
} rp_player;

/* The most hashes that a stage has. */
size_t rp_most_hashes(const rp_stages *stages);

/* A pair of calls can; and the baseline's other stages, if operators compute in them. */
bool rp_stage_can_repeat(const rp_stages *stages, const rp_stage *stage, size_t side);

rp_error *rp_player_begin(rp_arena *arena, const rp_build *build, const rp_stages *stages,
                          size_t side, rp_player *out_player);

/* Takes all steps up to the end of a later stage, and waits for them. With NULL, all that are left.
 */
rp_error *rp_player_play(rp_player *player, const rp_stage *stage);

/* Puts the stage's tensors back as it found them; and takes its steps again. */
rp_error *rp_player_rewind(const rp_player *player);
rp_error *rp_player_repeat(const rp_player *player);

typedef enum { RP_INPUTS, RP_OUTPUTS } rp_which_tensors;

/* An input as the stage found it; an output as it is now. */
rp_error *rp_player_read(const rp_player *player, rp_which_tensors which, size_t index,
                         void *out_elements);

#endif
