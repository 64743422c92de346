/* What a few ordinary runs show of the memory that a program writes. */
#ifndef RP_SOAK_SURVEY_H
#define RP_SOAK_SURVEY_H

#include "exec/page_hasher.h"

typedef struct {
    /* The first that is a launch or an operator. Those before it only set memory up, so a loop
     * takes them once. 0 if there is none. */
    uint64_t first_step;
    rp_page_list *written; /* by each step from then on */
    rp_page_list changed;  /* what the loop must put back, of the buffers that exist by then */
    /* Of each buffer, from the first byte that a run writes to the last. NULL where that is unsure,
     * or where one buffer may take the place of another. */
    rp_range *touched;
} rp_write_survey;

rp_error *rp_survey_writes(rp_arena *arena, const rp_build *build, rp_resident *resident,
                           rp_write_survey *out_survey);

#endif
