/* rocFFT's test tokens. */
#include "ops/fft/bricks.h"
#include "ops/grammar.h"

#include <inttypes.h>
#include <string.h>

enum { COMPLEX, COMPLEX_PLANAR, REAL, HERMITIAN, HERMITIAN_PLANAR, UNSET };

typedef struct {
    uint64_t items[RP_FFT_MOST_AXES];
    size_t count;
} numbers;

typedef struct {
    numbers lower, upper, strides;
    uint64_t rank, device;
} written_brick;

/* A side as the token has it. */
typedef struct {
    RP_LIST(written_brick) bricks;
    numbers strides, offsets;
    uint64_t distance;
    size_t kind;
} written_side;

static rp_error *read_numbers(rp_words *words, const char *what, size_t most, numbers *out)
{
    out->count = 0;
    do {
        if (out->count == most) return rp_fail(RP_INVALID, "it has more than %zu %s", most, what);
        RP_TRY(rp_words_number(words, &out->items[out->count++]));
    } while (rp_words_at_number(words));
    return NULL;
}

static rp_error *read_head(rp_words *words, rp_fft *fft)
{
    size_t real, inverse, precision, in_place;
    numbers lengths;
    RP_TRY(rp_words_choice(words, "complex real", &real));
    RP_TRY(rp_words_choice(words, "forward inverse", &inverse));
    RP_TRY(rp_words_choice(words, "len", &(size_t){0}));
    RP_TRY(read_numbers(words, "lengths", RP_FFT_MOST_RANK, &lengths));
    RP_TRY(rp_words_choice(words, "half single double", &precision));
    RP_TRY(rp_words_choice(words, "op ip", &in_place));
    *fft = (rp_fft){.type = (const rp_type[]){RP_F16, RP_F32, RP_F64}[precision],
                    .real = real,
                    .inverse = inverse,
                    .in_place = in_place,
                    .scale = 1,
                    .rank = lengths.count,
                    .points = 1};
    RP_TRY(rp_words_named_number(words, "batch", &fft->lengths[0]));
    double elements = (double)fft->lengths[0];
    for (size_t i = 0; i < fft->rank; i++) {
        fft->points *= fft->lengths[i + 1] = lengths.items[i];
        elements *= (double)lengths.items[i];
    }
    if (elements == 0) return rp_fail(RP_INVALID, "a length, or the batch, is 0");
    if (elements > RP_FFT_MOST_ELEMENTS) fft->unsupported = "too little memory: over 2^56 elements";
    return NULL;
}

static rp_error *read_brick(rp_words *words, const rp_fft *fft, written_brick *brick)
{
    static const char *const names[] = {"lower", "upper", "stride"};
    numbers *lists[] = {&brick->lower, &brick->upper, &brick->strides};
    for (size_t i = 0; i < RP_COUNT(lists); i++) {
        RP_TRY(rp_words_choice(words, names[i], &(size_t){0}));
        RP_TRY(read_numbers(words, "axes", fft->rank + 1, lists[i]));
    }
    for (size_t i = 0; i < RP_COUNT(lists); i++)
        if (lists[i]->count <= fft->rank)
            return rp_fail(RP_INVALID,
                           "'%s' needs %zu numbers: the batch's, and one for each length", names[i],
                           fft->rank + 1);
    if (rp_words_take(words, "rank")) RP_TRY(rp_words_number(words, &brick->rank));
    return rp_words_named_number(words, "dev", &brick->device);
}

static rp_error *read_field(rp_arena *arena, rp_words *words, bool is_output, rp_fft *fft,
                            written_side *side)
{
    const char *name = rp_fft_side_name(is_output);
    if (fft->has_field[is_output]) fft->unsupported = "no library takes several fields on one side";
    fft->has_field[is_output] = true;
    RP_TRY(rp_words_choice(words, "brick", &(size_t){0}));
    do {
        size_t number = side->bricks.count;
        if (number == RP_FFT_MOST_BRICKS)
            return rp_fail(RP_INVALID, "its %s has more than %zu bricks", name, number);
        RP_TRY(rp_wrap(read_brick(words, fft, RP_PUSH(arena, side->bricks)), "brick %zu of its %s",
                       number, name));
    } while (rp_words_take(words, "brick"));
    return NULL;
}

#define GROUPS                                                                                     \
    "istride ostride idist odist ioffset ooffset ifield ofield multigpu multiGPU CB JITCB scale "  \
    "autoallocation"
enum { STRIDE, DISTANCE, OFFSET, FIELD, DEVICES, CALLBACKS, SCALE_OR_ALLOCATION };

/* The groups are listed in pairs; `second` tells which of the two it is. */
static rp_error *read_group(rp_arena *arena, rp_words *words, size_t pair, bool second, rp_fft *fft,
                            written_side *side)
{
    size_t on;
    switch (pair) {
    case STRIDE:
        RP_TRY(read_numbers(words, "strides", fft->rank, &side->strides));
        return rp_words_choice(words, "CI CP R HI HP UN", &side->kind);
    case DISTANCE: return rp_words_number(words, &side->distance);
    case OFFSET: return read_numbers(words, "offsets", 2, &side->offsets);
    case FIELD: return read_field(arena, words, second, fft, side);
    case DEVICES:
        RP_TRY(rp_words_number(words, &fft->gpus));
        if (fft->gpus == 1) fft->gpus = 0;
        if (fft->gpus <= RP_FFT_MOST_BRICKS) return NULL;
        return rp_fail(RP_INVALID, "multigpu takes at most %d devices", RP_FFT_MOST_BRICKS);
    case CALLBACKS: fft->callbacks = true; return NULL;
    default:
        if (!second) {
            fft->scale = RP_FFT_SCALE;
            return NULL;
        }
        RP_TRY(rp_words_choice(words, "off on", &on));
        fft->own_workspace = on;
        return NULL;
    }
}

static rp_error *read_groups(rp_arena *arena, rp_words *words, rp_fft *fft, written_side *sides)
{
    for (unsigned seen = 0; words->next < words->words.count;) {
        size_t group;
        RP_TRY(rp_words_choice(words, GROUPS, &group));
        if (seen >> group & 1 && group / 2 != FIELD)
            return rp_fail(RP_INVALID, "it has '%s' twice", words->words.items[words->next - 1]);
        seen |= 1U << group;
        RP_TRY(read_group(arena, words, group / 2, group % 2, fft, &sides[group % 2]));
    }
    if (fft->gpus && (fft->has_field[0] || fft->has_field[1]))
        fft->unsupported = "no library takes both multigpu and a field of bricks";
    return NULL;
}

/* What the token leaves out is as dense as it can be. */
static rp_error *settle_strides(rp_fft *fft, const written_side *written, const char *name,
                                rp_fft_side *side)
{
    size_t rank = fft->rank, first_given = rank + 1 - written->strides.count;
    uint64_t offset = written->offsets.items[0], next = 1;
    for (size_t axis = rank + 1; axis--;) {
        uint64_t length = side->view.shape.items[axis], stride = next;
        if (axis >= first_given) stride = written->strides.items[axis - first_given];
        if (!axis && written->distance) stride = written->distance;
        side->view.strides.items[axis] = stride;
        if (axis == rank && side->parts == 1 && fft->in_place) length = rp_fft_padded_row(length);
        next = RP_MAX(next, length * stride);
    }
    side->view.range.offset = offset * rp_type_size(side->view.type);
    if ((double)offset > RP_FFT_MOST_ELEMENTS) fft->unsupported = RP_FFT_TOO_WIDE;
    return rp_fft_check_layout(fft, side, 1, name);
}

static rp_error *settle_brick(rp_arena *arena, rp_fft *fft, bool is_output,
                              const written_brick *written, size_t count)
{
    RP_SCRATCH(scratch);
    size_t number = fft->bricks[is_output].count;
    const char *name =
        rp_format(scratch, "brick %zu of its %s", number, rp_fft_side_name(is_output));
    const uint64_t *lower = written->lower.items, *upper = written->upper.items;
    const uint64_t *lengths = rp_fft_side_of(fft, is_output)->view.shape.items;
    for (size_t axis = 0; axis <= fft->rank; axis++) {
        if (upper[axis] <= lower[axis] || upper[axis] > lengths[axis])
            return rp_fail(RP_INVALID,
                           "%s %s: it goes from %" PRIu64 " to %" PRIu64
                           " on axis %zu, whose length is %" PRIu64,
                           name,
                           RP_MAX(upper[axis], lower[axis]) > lengths[axis]
                               ? "lies outside the transform"
                               : "is empty",
                           lower[axis], upper[axis], axis, lengths[axis]);
    }
    rp_fft_brick *brick = RP_PUSH(arena, fft->bricks[is_output]);
    *brick = rp_fft_brick_of(arena, fft, is_output, lower, upper, false);
    brick->rank = written->rank;
    brick->device = written->device;
    brick->number = number;
    memcpy(brick->side.view.strides.items, written->strides.items,
           (fft->rank + 1) * sizeof(uint64_t));
    return rp_fft_check_layout(fft, &brick->side, count, name);
}

static rp_error *settle_side(rp_arena *arena, rp_fft *fft, const written_side *written,
                             bool is_output, rp_fft_side *side)
{
    const char *name = is_output ? "its output" : "its input";
    size_t due = !fft->real ? COMPLEX : is_output == fft->inverse ? REAL : HERMITIAN;
    *side = rp_fft_dense_side(arena, fft, is_output, due != REAL && written->kind == due + 1);
    if (written->kind != due && written->kind != UNSET && !side->planar)
        return rp_fail(RP_INVALID, "%s must be %s", name,
                       due == REAL        ? "R"
                       : due == HERMITIAN ? "HI or HP"
                                          : "CI or CP");
    side->second_offset = side->planar ? written->offsets.items[1] : 0;
    if (fft->unsupported) return NULL;
    RP_EACH (brick, written->bricks)
        RP_TRY(settle_brick(arena, fft, is_output, brick, written->bricks.count));
    if (fft->has_field[is_output]) return rp_fft_check_cover(fft, is_output);
    RP_TRY(settle_strides(fft, written, name, side));
    RP_PUSH(arena, fft->bricks[is_output])->side = *side;
    return NULL;
}

static rp_error *check_in_place(const rp_fft *fft)
{
    const rp_fft_side *in = &fft->in, *out = &fft->out;
    const uint64_t *in_strides = in->view.strides.items, *out_strides = out->view.strides.items;
    bool same = in->planar == out->planar && in->second_offset == out->second_offset &&
                rp_fft_offset(in) * in->parts == rp_fft_offset(out) * out->parts;
    for (size_t axis = 0; axis <= fft->rank; axis++)
        if (fft->real && axis == fft->rank)
            same &= in_strides[axis] == 1 && out_strides[axis] == 1;
        else if (fft->lengths[axis] > 1)
            same &= in_strides[axis] * in->parts == out_strides[axis] * out->parts;
    if (same) return NULL;
    return rp_fail(RP_INVALID, "in place, %s",
                   fft->real
                       ? "both sides must be interleaved with a last stride of 1, and the real "
                         "side's other strides, distance and offset twice the other's"
                       : "the input and the output must have one layout");
}

rp_error *rp_fft_parse(rp_arena *arena, const char *token, rp_fft *out_fft)
{
    rp_words words = rp_words_of(arena, token);
    written_side sides[] = {{.kind = UNSET}, {.kind = UNSET}};
    RP_TRY(read_head(&words, out_fft));
    RP_TRY(read_groups(arena, &words, out_fft, sides));
    RP_TRY(settle_side(arena, out_fft, &sides[0], false, &out_fft->in));
    RP_TRY(settle_side(arena, out_fft, &sides[1], true, &out_fft->out));
    bool has_one_layout = out_fft->in_place && !out_fft->has_field[0] && !out_fft->has_field[1];
    return has_one_layout && !out_fft->unsupported ? check_in_place(out_fft) : NULL;
}

static void write_buffer(FILE *out, const char *name, rp_view view, const char *rest)
{
    RP_SCRATCH(scratch);
    fprintf(out, "  %s: {type: %s, shape: %s%s}\n", name, rp_type_name(view.type),
            strchr(rp_tensor_text(scratch, view.type, view.shape), '['), rest);
}

static rp_error *expand(rp_words *words, FILE *out)
{
    RP_SCRATCH(scratch);
    rp_fft fft;
    RP_TRY(rp_fft_parse(scratch, words->token, &fft));
    words->next = words->words.count;
    if (fft.unsupported) return rp_fail(RP_DECLINED, "%s", fft.unsupported);
    bool goes_back = rp_fft_has_round_trip(&fft);
    /* On the host: the operands, and as much again in the library's layout. */
    double reals = (double)fft.in.count * fft.in.parts * (goes_back ? 3 : 2) +
                   (double)fft.out.count * fft.out.parts * 2;
    RP_TRY(rp_token_needs_memory(reals * (double)rp_type_size(fft.type)));

    rp_view x = rp_fft_operand(scratch, &fft, false), y = rp_fft_operand(scratch, &fft, true);
    fputs("buffers:\n", out);
    write_buffer(out, "x", x, ", init: {uniform: [-0.5, 0.5]}");
    write_buffer(out, "y", y, "");
    if (goes_back) write_buffer(out, "round_trip", x, "");
    fprintf(out, "steps: [{op: FFT, in: [x], out: [y%s], with: {token: %s}}]\noutputs: {y: {}%s}\n",
            goes_back ? ", round_trip" : "", words->token, goes_back ? ", round_trip: {}" : "");
    return NULL;
}

static const char *print(rp_arena *arena, const rp_program *program)
{
    (void)arena;
    return program->steps.items->op->attributes.items->text;
}

const rp_grammar rp_grammar_fft = {"complex real", "*fft dft",
                                   "complex_forward_len_%1$s_single_op_batch_1", expand, print};
