/* Pairing the items of two lists, as a text diff pairs lines. */
#ifndef RP_ALIGN_KEYS_H
#define RP_ALIGN_KEYS_H

#include "program/program.h"

/* For each item of A its partner in B, and the reverse; RP_NONE for none. Pairs never cross. */
typedef struct {
    uint64_t *in_b, *in_a;
} rp_alignment;

/* With no pairs, for lists of these lengths. */
rp_alignment rp_alignment_new(rp_arena *arena, size_t a, size_t b);

/* As many pairs of equal keys as there can be, unless the lists differ in thousands of places. */
rp_alignment rp_align_keys(rp_arena *arena, rp_indices a, rp_indices b);

#endif
