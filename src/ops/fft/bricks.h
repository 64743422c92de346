/* The geometry of a transform that is split over devices and ranks. */
#ifndef RP_OPS_FFT_BRICKS_H
#define RP_OPS_FFT_BRICKS_H

#include "ops/fft/fft.h"

/* Part of a side, with no gaps, on rank 0 and device 0. With `padded`, a real side's whole rows
 * have the room that a transform in place needs. */
rp_fft_brick rp_fft_brick_of(rp_arena *arena, const rp_fft *fft, bool is_output,
                             const uint64_t *lower, const uint64_t *upper, bool padded);

/* The same for all of a side. */
rp_fft_brick rp_fft_whole_brick(rp_arena *arena, const rp_fft *fft, bool is_output, bool padded);

/* RP_INVALID, naming a brick, unless they cover the side once. Each must lie inside it. */
rp_error *rp_fft_check_cover(const rp_fft *fft, bool is_output);

/* Where an element of the brick, counted in rows, lies in the dense side. */
uint64_t rp_fft_index_in_whole(const rp_fft_side *whole, const rp_fft_brick *brick, uint64_t index);

/* Bit i is set if some brick has only part of axis i. */
unsigned rp_fft_cut_axes(const rp_fft *fft, bool is_output);
/* Of bricks that are cut on one axis at most: how many lie before this one. */
size_t rp_fft_slab_position(rp_fft_bricks slabs, const rp_fft_brick *slab);

typedef enum {
    RP_FFT_NEARLY_EQUAL, /* the first are longer by one; a batch is cut before any transform */
    RP_FFT_ALL_BUT_LAST, /* the last is shorter; a batch is never cut */
} rp_fft_slab_style;

/* Where a slab starts, of `count` on an axis of this length. */
uint64_t rp_fft_slab_start(rp_fft_slab_style style, uint64_t length, uint64_t count, uint64_t slab);
/* Gives a token with `multigpu` the fields that libraries choose by themselves. */
void rp_fft_choose_fields(rp_arena *arena, rp_fft *fft, rp_fft_slab_style style);

/* Whether the token asks for more than rows in order: for gaps, an offset or planes. */
bool rp_fft_asks_for_layout(const rp_fft *fft);

/* One more than the last that has a brick. */
uint64_t rp_fft_rank_count(const rp_fft *fft);
rp_fft_bricks rp_fft_bricks_on(rp_arena *arena, rp_fft_bricks all, uint64_t rank);

#endif
