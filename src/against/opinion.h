/* What an oracle says of a call that changed by more than its noise. */
#ifndef RP_AGAINST_OPINION_H
#define RP_AGAINST_OPINION_H

#include "against/comparison.h"

typedef struct {
    const char *text; /* which side is nearer; NULL if no oracle saw all that changed */
    bool is_right[RP_SIDES];
} rp_opinion;

/* Both results are held to the answer for the baseline's arguments, with what those allow. */
rp_error *rp_ask_oracle(rp_comparison *self, rp_distances outputs, rp_opinion *out_opinion);

#endif
