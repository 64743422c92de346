/* rocFFT's test tokens. */
#include "ops/fft/fft.h"
#include "ops/grammar.h"

#include <string.h>

#define MOST_ELEMENTS 0x1p56

enum { COMPLEX, COMPLEX_PLANAR, REAL, HERMITIAN, HERMITIAN_PLANAR, UNSET };

typedef struct {
    uint64_t items[RP_FFT_MOST_AXES];
    size_t count;
} numbers;

/* A side as the token has it. */
typedef struct {
    const char *name;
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
    if (elements > MOST_ELEMENTS) fft->unsupported = "too little memory: over 2^56 elements";
    return NULL;
}

static rp_error *read_field(rp_words *words, rp_fft *fft)
{
    static const char *const lists[] = {"lower", "upper", "stride"};
    RP_TRY(rp_words_choice(words, "brick", &(size_t){0}));
    do {
        for (size_t i = 0; i < RP_COUNT(lists); i++) {
            RP_TRY(rp_words_choice(words, lists[i], &(size_t){0}));
            RP_TRY(read_numbers(words, "axes in a brick", fft->rank + 1, &(numbers){0}));
        }
        if (rp_words_take(words, "rank")) RP_TRY(rp_words_number(words, &(uint64_t){0}));
        RP_TRY(rp_words_named_number(words, "dev", &(uint64_t){0}));
    } while (rp_words_take(words, "brick"));
    fft->unsupported = "distributed transforms (fields of bricks) are not supported";
    return NULL;
}

#define GROUPS                                                                                     \
    "istride ostride idist odist ioffset ooffset ifield ofield multigpu multiGPU CB scale "        \
    "autoallocation"
enum { STRIDE, DISTANCE, OFFSET, FIELD, DEVICES, CALLBACK_OR_SCALE, ALLOCATION };

/* The groups are listed in pairs; `second` tells which of the two it is. */
static rp_error *read_group(rp_words *words, size_t pair, bool second, rp_fft *fft,
                            written_side *side)
{
    uint64_t devices;
    size_t on;
    switch (pair) {
    case STRIDE:
        RP_TRY(read_numbers(words, "strides", fft->rank, &side->strides));
        return rp_words_choice(words, "CI CP R HI HP UN", &side->kind);
    case DISTANCE: return rp_words_number(words, &side->distance);
    case OFFSET: return read_numbers(words, "offsets", 2, &side->offsets);
    case FIELD: return read_field(words, fft);
    case DEVICES:
        RP_TRY(rp_words_number(words, &devices));
        if (devices > 1) fft->unsupported = "distributed transforms (multigpu) are not supported";
        return NULL;
    case CALLBACK_OR_SCALE:
        if (second)
            fft->scale = RP_FFT_SCALE;
        else
            fft->unsupported = "callbacks (CB) are not supported";
        return NULL;
    default:
        RP_TRY(rp_words_choice(words, "off on", &on));
        fft->own_workspace = on;
        return NULL;
    }
}

static rp_error *read_groups(rp_words *words, rp_fft *fft, written_side *sides)
{
    for (unsigned seen = 0; words->next < words->words.count;) {
        size_t group;
        RP_TRY(rp_words_choice(words, GROUPS, &group));
        if (seen >> group & 1)
            return rp_fail(RP_INVALID, "it has '%s' twice", words->words.items[words->next - 1]);
        seen |= 1U << group;
        RP_TRY(read_group(words, group / 2, group % 2, fft, &sides[group % 2]));
    }
    return NULL;
}

/* Whether each stride clears all that the smaller ones reach. */
static bool is_nested(const rp_view *view)
{
    const uint64_t *lengths = view->shape.items, *strides = view->strides.items;
    for (size_t axis = 0; axis < view->shape.count; axis++) {
        uint64_t below = 0;
        for (size_t other = 0; other < view->shape.count; other++)
            if (other != axis && strides[other] <= strides[axis])
                below += (lengths[other] - 1) * strides[other];
        if (lengths[axis] > 1 && below >= strides[axis]) return false;
    }
    return true;
}

typedef struct {
    uint8_t *taken;
    uint64_t stride;
    bool overlaps;
} overlap_search;

static void take_places(void *context, uint64_t index, uint64_t position, uint64_t count)
{
    (void)index;
    overlap_search *self = context;
    for (; count--; position += self->stride) {
        self->overlaps |= self->taken[position / 8] >> position % 8 & 1;
        self->taken[position / 8] |= (uint8_t)(1U << position % 8);
    }
}

static rp_error *check_overlap(rp_fft *fft, const rp_fft_side *side, const char *name)
{
    RP_SCRATCH(scratch);
    if (is_nested(&side->view)) return NULL;
    uint64_t reach = rp_fft_reach(side);
    overlap_search self = {.stride = side->view.strides.items[fft->rank],
                           .overlaps = side->count > reach};
    if (!self.overlaps && reach > 1U << 28) {
        fft->unsupported = "interwoven strides over more than 2^28 elements are not supported";
    } else if (!self.overlaps) {
        self.taken = RP_NEW(scratch, uint8_t, reach / 8 + 1);
        rp_fft_walk(&side->view, 0, side->count, take_places, &self);
    }
    return self.overlaps ? rp_fail(RP_INVALID, "elements of its %s overlap", name) : NULL;
}

/* What the token leaves out is as dense as it can be. */
static rp_error *settle_strides(rp_fft *fft, const written_side *written, rp_fft_side *side)
{
    size_t rank = fft->rank, first_given = rank + 1 - written->strides.count;
    uint64_t offset = written->offsets.items[0], next = 1, last = 0;
    double room = 1, reach = (double)offset + (double)side->second_offset;
    for (size_t axis = rank + 1; axis--;) {
        uint64_t length = side->view.shape.items[axis], stride = next;
        if (axis >= first_given) stride = written->strides.items[axis - first_given];
        if (!axis && written->distance) stride = written->distance;
        side->view.strides.items[axis] = stride;
        last += (length - 1) * stride;
        reach += (double)(length - 1) * (double)stride;
        if (axis == rank && side->parts == 1 && fft->in_place) length = length / 2 * 2 + 2;
        next = RP_MAX(next, length * stride);
        room = RP_MAX(room, (double)length * (double)stride);
    }
    size_t width = rp_type_size(side->view.type);
    side->view.range = (rp_range){.offset = offset * width, .size = (last + 1) * width};
    if (reach + room <= MOST_ELEMENTS) return check_overlap(fft, side, written->name);
    fft->unsupported = "too little memory: its layout spans over 2^56 elements";
    return NULL;
}

static rp_error *settle_side(rp_arena *arena, rp_fft *fft, const written_side *written,
                             bool is_output, rp_fft_side *side)
{
    size_t due = !fft->real ? COMPLEX : is_output == fft->inverse ? REAL : HERMITIAN;
    *side = rp_fft_dense_side(arena, fft, is_output, due != REAL && written->kind == due + 1);
    if (written->kind != due && written->kind != UNSET && !side->planar)
        return rp_fail(RP_INVALID, "its %s must be %s", written->name,
                       due == REAL        ? "R"
                       : due == HERMITIAN ? "HI or HP"
                                          : "CI or CP");
    side->second_offset = side->planar ? written->offsets.items[1] : 0;
    return fft->unsupported ? NULL : settle_strides(fft, written, side);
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
    written_side sides[] = {{.name = "input", .kind = UNSET}, {.name = "output", .kind = UNSET}};
    RP_TRY(read_head(&words, out_fft));
    RP_TRY(read_groups(&words, out_fft, sides));
    RP_TRY(settle_side(arena, out_fft, &sides[0], false, &out_fft->in));
    RP_TRY(settle_side(arena, out_fft, &sides[1], true, &out_fft->out));
    return out_fft->in_place && !out_fft->unsupported ? check_in_place(out_fft) : NULL;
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
    /* On the host: the operands, and as much again in the library's layout. */
    double reals = (double)fft.in.count * fft.in.parts * (fft.inverse ? 2 : 3) +
                   (double)fft.out.count * fft.out.parts * 2;
    RP_TRY(rp_token_needs_memory(reals * (double)rp_type_size(fft.type)));

    rp_view x = rp_fft_operand(scratch, &fft, false), y = rp_fft_operand(scratch, &fft, true);
    fputs("buffers:\n", out);
    write_buffer(out, "x", x, ", init: {uniform: [-0.5, 0.5]}");
    write_buffer(out, "y", y, "");
    if (!fft.inverse) write_buffer(out, "round_trip", x, "");
    fprintf(out, "steps: [{op: FFT, in: [x], out: [y%s], with: {token: %s}}]\noutputs: {y: {}%s}\n",
            fft.inverse ? "" : ", round_trip", words->token, fft.inverse ? "" : ", round_trip: {}");
    return NULL;
}

static const char *print(rp_arena *arena, const rp_program *program)
{
    (void)arena;
    return program->steps.items->op->attributes.items->text;
}

const rp_grammar rp_grammar_fft = {"complex real", "*fft dft",
                                   "complex_forward_len_%1$s_single_op_batch_1", expand, print};
