/* Fourier transforms as rocFFT's test tokens describe them. The operands of a step are dense; the
 * token's strides, offsets and placement are those of the memory that the library is given. */
#ifndef RP_OPS_FFT_FFT_H
#define RP_OPS_FFT_FFT_H

#include "ops/op.h"

enum { RP_FFT_MOST_RANK = 3, RP_FFT_MOST_AXES = RP_FFT_MOST_RANK + 1, RP_FFT_MOST_BRICKS = 4096 };
#define RP_FFT_MOST_ELEMENTS 0x1p56
#define RP_FFT_TOO_WIDE "too little memory: its layout spans over 2^56 elements"
enum { RP_FFT_POISON = 0xff }; /* NaN in every type */

#define RP_FFT_SCALE 0.1239 /* what the word "scale" stands for */
/* With "CB", the library multiplies each input by the first, and adds the second to the real part
 * of each output. */
#define RP_FFT_LOAD_FACTOR 0.457813941
#define RP_FFT_STORE_ADDEND 0.391504938

/* The input or the output, in the library's memory. Axis 0 is the batch. */
typedef struct {
    rp_view view;   /* of the real parts if it is planar; a pair of halves stands as a u32 */
    uint64_t count; /* of elements */
    unsigned parts; /* 1 for real, 2 for complex */
    bool planar;
    uint64_t second_offset; /* of the imaginary parts, if it is planar */
} rp_fft_side;

/* In elements: where the first lies, and how far it is from there to just past the last. */
static inline uint64_t rp_fft_offset(const rp_fft_side *side)
{
    return side->view.range.offset / rp_type_size(side->view.type);
}

static inline uint64_t rp_fft_reach(const rp_fft_side *side)
{
    return side->view.range.size / rp_type_size(side->view.type);
}

/* The reals that a row takes in place. */
static inline uint64_t rp_fft_padded_row(uint64_t length)
{
    return length / 2 * 2 + 2;
}

/* The part of a side that lies on one device of one rank. */
typedef struct {
    rp_fft_side side; /* with its extents as the shape */
    uint64_t lower[RP_FFT_MOST_AXES];
    uint64_t rank, device;
    size_t number; /* among its side's */
} rp_fft_brick;
typedef RP_LIST(rp_fft_brick) rp_fft_bricks;

typedef struct {
    rp_type type; /* of a real number */
    bool real, inverse, in_place, callbacks;
    bool own_workspace; /* the library allocates it */
    double scale;
    size_t rank;
    uint64_t lengths[RP_FFT_MOST_AXES]; /* the batch, and then the transform's */
    uint64_t points;                    /* of one transform */
    rp_fft_side in, out;
    /* Of the input and the output. A side with no field is one brick, on rank 0 and device 0. */
    rp_fft_bricks bricks[2];
    bool has_field[2];
    uint64_t gpus;           /* over which the library is to choose the bricks; or 0 */
    const char *unsupported; /* if it is, only the members above `in` hold */
} rp_fft;

rp_error *rp_fft_parse(rp_arena *arena, const char *token, rp_fft *out_fft);

static inline const rp_fft_side *rp_fft_side_of(const rp_fft *fft, bool is_output)
{
    return is_output ? &fft->out : &fft->in;
}

/* The bytes of a side's or a brick's elements, without gaps. */
static inline uint64_t rp_fft_dense_size(const rp_fft *fft, const rp_fft_side *side)
{
    return side->count * side->parts * rp_type_size(fft->type);
}

static inline const char *rp_fft_side_name(bool is_output)
{
    return is_output ? "output" : "input";
}

static inline bool rp_fft_is_distributed(const rp_fft *fft)
{
    return fft->has_field[0] || fft->has_field[1] || fft->gpus;
}

static inline bool rp_fft_has_round_trip(const rp_fft *fft)
{
    return !fft->inverse && !fft->callbacks && !rp_fft_is_distributed(fft);
}

rp_fft_side rp_fft_dense_side(rp_arena *arena, const rp_fft *fft, bool is_output, bool planar);
/* The buffer that a token's program gives a side. */
rp_view rp_fft_operand(rp_arena *arena, const rp_fft *fft, bool is_output);

/* Sets the size of a side's range from its shape and strides. */
void rp_fft_measure(rp_fft_side *side);
/* The same for a token's own strides. RP_INVALID if elements overlap. A layout that is too large
 * makes the transform unsupported. That limit is divided among a side's `sharers` bricks. `name` is
 * "its input", say. */
rp_error *rp_fft_check_layout(rp_fft *fft, rp_fft_side *side, size_t sharers, const char *name);

/* A side's place in an array of reals: part p of an element is at start[p] + step * position. */
typedef struct {
    uint64_t start[2], step, end;
} rp_fft_planes;
rp_fft_planes rp_fft_planes_of(const rp_fft_side *side);

/* Calls `visit` for elements [first, end) of the dense array, a piece of a row at a time. */
typedef void rp_fft_visitor(void *context, uint64_t index, uint64_t position, uint64_t count);
void rp_fft_walk(const rp_view *view, uint64_t first, uint64_t end, rp_fft_visitor *visit,
                 void *context);

rp_error *rp_fft_oracle(rp_op_call *call, const rp_fft *fft);
/* The part of that which follows from the right values. `back` is a round trip's, or NULL. */
void rp_fft_set_rules(const rp_fft *fft, const rp_operand *x, rp_operand *y, rp_operand *back);

#endif
