/* Convolutions of one to three dimensions, transposed or not, and their gradients.
 *
 * Three tensors are tied together: images x, filters w, and features y, where place p of y meets
 * place p * stride - padding + tap * dilation of x. Each is a sum of products of the other two. */
#include "audit/oracles/contraction.h"
#include "audit/oracles/oracles.h"
#include "audit/oracles/reductions.h"

enum { SPACE = 3, RANK = 2 + SPACE, MOST_SETTING = 1 << 20 };

typedef struct {
    rp_contraction sums; /* with a matrix for each group */
    rp_strided x, w, y, bias;
    int64_t stride[SPACE], padding[SPACE], dilation[SPACE];
    uint64_t x_channels, y_channels, taps; /* of one group */
} convolution;

typedef struct {
    uint64_t first; /* an image, or a channel */
    int64_t at[SPACE];
} position;

static position position_in(const rp_strided *it, uint64_t index)
{
    position found;
    for (size_t axis = SPACE; axis--; index /= it->shape[2 + axis])
        found.at[axis] = (int64_t)(index % it->shape[2 + axis]);
    found.first = index;
    return found;
}

/* RP_NONE outside the tensor. */
static uint64_t offset_in(const rp_strided *it, uint64_t outer, uint64_t inner, const int64_t *at)
{
    uint64_t offset = outer * it->strides[0] + inner * it->strides[1];
    for (size_t axis = 0; axis < SPACE; axis++) {
        if ((uint64_t)at[axis] >= it->shape[2 + axis]) return RP_NONE;
        offset += (uint64_t)at[axis] * it->strides[2 + axis];
    }
    return offset;
}

static uint64_t offset_in_x(const convolution *self, position in_y, uint64_t channel, position tap)
{
    int64_t at[SPACE];
    for (size_t i = 0; i < SPACE; i++)
        at[i] = in_y.at[i] * self->stride[i] - self->padding[i] + tap.at[i] * self->dilation[i];
    return offset_in(&self->x, in_y.first, channel, at);
}

static uint64_t offset_in_y(const convolution *self, position in_x, uint64_t channel, position tap)
{
    int64_t at[SPACE];
    for (size_t i = 0; i < SPACE; i++) {
        int64_t reach = in_x.at[i] + self->padding[i] - tap.at[i] * self->dilation[i];
        at[i] = reach % self->stride[i] ? -1 : reach / self->stride[i];
    }
    return offset_in(&self->y, in_x.first, channel, at);
}

/* So many channels, or images, from an offset; zeros for the padding. */
static void read_along(const rp_strided *it, uint64_t offset, size_t axis, uint64_t count,
                       double *out_values)
{
    for (uint64_t i = 0; i < count; i++)
        out_values[i] = offset == RP_NONE ? 0 : rp_strided_load(it, offset + i * it->strides[axis]);
}

static void settle_in(const convolution *self, const rp_strided *result, uint64_t row,
                      uint64_t channel, rp_contraction_sum sum, rp_exam_tally *tally)
{
    position place = position_in(result, row);
    double bias = self->bias.data ? rp_strided_at(&self->bias, channel) : 0;
    rp_expect_at(tally, result, offset_in(result, place.first, channel, place.at),
                 rp_contraction_result(&self->sums, sum, 1, bias));
}

#define SELF const convolution *self = (const convolution *)sums

/* y: rows are its places, and terms are taps and the channels of x. */

static void y_row(const rp_contraction *sums, uint64_t group, uint64_t row, double *out_values)
{
    SELF;
    position place = position_in(&self->y, row);
    for (uint64_t tap = 0; tap < self->taps; tap++)
        read_along(&self->x,
                   offset_in_x(self, place, group * self->x_channels, position_in(&self->w, tap)),
                   1, self->x_channels, out_values + tap * self->x_channels);
}

static void y_column(const rp_contraction *sums, uint64_t group, uint64_t column,
                     double *out_values)
{
    SELF;
    for (uint64_t tap = 0; tap < self->taps; tap++)
        read_along(&self->w,
                   offset_in(&self->w, group * self->y_channels + column, 0,
                             position_in(&self->w, tap).at),
                   1, self->x_channels, out_values + tap * self->x_channels);
}

static void y_settle(const rp_contraction *sums, uint64_t group, uint64_t row, uint64_t column,
                     rp_contraction_sum sum, rp_exam_tally *tally)
{
    SELF;
    settle_in(self, &self->y, row, group * self->y_channels + column, sum, tally);
}

/* x: rows are its places, and terms are taps and the channels of y. */

static void x_row(const rp_contraction *sums, uint64_t group, uint64_t row, double *out_values)
{
    SELF;
    position place = position_in(&self->x, row);
    for (uint64_t tap = 0; tap < self->taps; tap++)
        read_along(&self->y,
                   offset_in_y(self, place, group * self->y_channels, position_in(&self->w, tap)),
                   1, self->y_channels, out_values + tap * self->y_channels);
}

static void x_column(const rp_contraction *sums, uint64_t group, uint64_t column,
                     double *out_values)
{
    SELF;
    for (uint64_t tap = 0; tap < self->taps; tap++)
        read_along(
            &self->w,
            offset_in(&self->w, group * self->y_channels, column, position_in(&self->w, tap).at), 0,
            self->y_channels, out_values + tap * self->y_channels);
}

static void x_settle(const rp_contraction *sums, uint64_t group, uint64_t row, uint64_t column,
                     rp_contraction_sum sum, rp_exam_tally *tally)
{
    SELF;
    settle_in(self, &self->x, row, group * self->x_channels + column, sum, tally);
}

/* w: rows are the channels of x and taps, and terms are the places of y. */

static void w_row(const rp_contraction *sums, uint64_t group, uint64_t row, double *out_values)
{
    SELF;
    position tap = position_in(&self->w, row);
    uint64_t width = self->y.shape[RANK - 1];
    for (uint64_t line = 0; line < sums->terms; line += width) {
        position place = position_in(&self->y, line);
        for (uint64_t i = 0; i < width; i++, place.at[SPACE - 1]++)
            read_along(&self->x,
                       offset_in_x(self, place, group * self->x_channels + tap.first, tap), 0, 1,
                       out_values + line + i);
    }
}

static void w_column(const rp_contraction *sums, uint64_t group, uint64_t column,
                     double *out_values)
{
    SELF;
    for (uint64_t line = 0; line < sums->terms; line += self->y.shape[RANK - 1]) {
        position place = position_in(&self->y, line);
        rp_strided_gather(
            &self->y, offset_in(&self->y, place.first, group * self->y_channels + column, place.at),
            RANK - 1, out_values + line);
    }
}

static void w_settle(const rp_contraction *sums, uint64_t group, uint64_t row, uint64_t column,
                     rp_contraction_sum sum, rp_exam_tally *tally)
{
    SELF;
    position tap = position_in(&self->w, row);
    rp_expect_at(tally, &self->w,
                 offset_in(&self->w, group * self->y_channels + column, tap.first, tap.at),
                 rp_contraction_result(sums, sum, 1, 0));
}

/* One value stands for all the dimensions. */
static bool read_setting(const rp_exam *exam, const char *name, size_t dimensions, int64_t least,
                         int64_t *out_values)
{
    const rp_attribute *it = rp_exam_argument(exam, name);
    if (!it || (it->integers.count != 1 && it->integers.count != dimensions)) return false;
    for (size_t i = 0, unused = SPACE - dimensions; i < SPACE; i++) {
        out_values[i] = i < unused ? least : it->integers.items[(i - unused) % it->integers.count];
        if (out_values[i] < least || out_values[i] > MOST_SETTING) return false;
    }
    return true;
}

static bool read_geometry(const rp_exam *exam, convolution *self)
{
    size_t rank = self->w.rank;
    double groups = rp_exam_number(exam, "groups", 1);
    rp_strided *all[] = {&self->x, &self->w, &self->y};
    for (size_t i = 0; i < RP_COUNT(all); i++) {
        if (!rp_strided_is_real(all[i]) || all[i]->rank != rank || rank < 3 || rank > RANK ||
            all[i]->type != self->w.type || !rp_strided_count(all[i]))
            return false;
        while (all[i]->rank < RANK)
            *all[i] = rp_strided_with_axis(*all[i], 2);
    }
    if (!(groups >= 1 && groups <= (double)self->w.shape[0])) return false;
    self->sums = (rp_contraction){(uint64_t)groups, .type = self->w.type, .narrow_roundings = 2};
    self->x_channels = self->w.shape[1];
    self->y_channels = self->w.shape[0] / self->sums.matrices;
    self->taps = rp_strided_count_from(&self->w, 2);
    return self->x.shape[0] == self->y.shape[0] && self->y.shape[1] == self->w.shape[0] &&
           self->x.shape[1] == self->x_channels * self->sums.matrices &&
           read_setting(exam, "stride", rank - 2, 1, self->stride) &&
           read_setting(exam, "padding", rank - 2, 0, self->padding) &&
           read_setting(exam, "dilation", rank - 2, 1, self->dilation);
}

static uint64_t places_of(const rp_strided *it)
{
    return it->shape[0] * rp_strided_count_from(it, 2);
}

typedef enum { FOR_X, FOR_W, FOR_Y } unknown_tensor;

/* What the kernels' names and grids show of where they round. */
static void read_kernels(const rp_exam *exam, convolution *self, unknown_tensor unknown)
{
    rp_contraction *sums = &self->sums;
    uint64_t images = self->x.shape[0];
    bool is_by_blas = !rp_exam_has_kernel(exam, "cudnn implicit igemm grouped_conv");
    if (is_by_blas) sums->parts = rp_exam_launches_of(exam, "gemm").depth;
    /* These add the sum of each tap, or of each image, to the result in memory. */
    if (unknown == FOR_X && rp_exam_has_kernel(exam, "col2im vol2im convolveNd_dgrad dgrad_engine"))
        sums->narrow_roundings += (double)self->taps;
    if (unknown == FOR_W &&
        (rp_exam_has_kernel(exam, "im2col_kernel vol2col convolveNd_wgrad wgrad_alg0") ||
         (is_by_blas &&
          rp_exam_launches_of(exam, "gemm gemv dot_kernel nvjet Cijk").count >= images)))
        sums->narrow_roundings += (double)images;
    sums->has_narrow_tree = unknown == FOR_W && rp_exam_has_kernel(exam, "conv_depthwise3d");
    if (rp_exam_has_kernel(exam, "winograd fft Sp3AsmConv"))
        rp_strided_scan(unknown == FOR_X ? &self->y : &self->x, &sums->transformed_peak);
    sums->has_large_tiles = rp_exam_has_kernel(exam, "9x9_5x5");
}

static bool add_sums(rp_exam *exam, convolution self, unknown_tensor unknown)
{
    rp_contraction *sums = &self.sums;
    if (!read_geometry(exam, &self)) return false;
    read_kernels(exam, &self, unknown);
    sums->columns = unknown == FOR_X ? self.x_channels : self.y_channels;
    if (unknown != FOR_W) sums->taps = self.taps;
    if (unknown == FOR_Y) {
        sums->rows = places_of(&self.y), sums->terms = self.taps * self.x_channels;
        sums->row = y_row, sums->column = y_column, sums->settle = y_settle;
    } else if (unknown == FOR_X) {
        sums->rows = places_of(&self.x), sums->terms = self.taps * self.y_channels;
        sums->row = x_row, sums->column = x_column, sums->settle = x_settle;
    } else {
        sums->rows = self.taps * self.x_channels, sums->terms = places_of(&self.y);
        sums->row = w_row, sums->column = w_column, sums->settle = w_settle;
    }
    if (self.bias.data && (!rp_strided_is_real(&self.bias) ||
                           rp_strided_count(&self.bias) != sums->columns * sums->matrices))
        return false;
    return rp_contraction_add(exam, sums, sizeof self);
}

/* A transposed convolution takes features, and gives images. */
static convolution tied(const rp_exam *exam, rp_strided input, rp_strided weight, rp_strided output)
{
    bool transposed = rp_exam_flag(exam, "transposed", false);
    return (convolution){.x = transposed ? output : input, weight, transposed ? input : output};
}

static bool plan(rp_exam *exam)
{
    bool transposed = rp_exam_flag(exam, "transposed", false);
    rp_strided input = rp_exam_input(exam, "input"), weight = rp_exam_input(exam, "weight");
    rp_strided result = rp_exam_output(exam, "result");
    if (rp_same_text(exam->name, "convolution")) {
        convolution self = tied(exam, input, weight, result);
        self.bias = rp_exam_input(exam, "bias");
        return add_sums(exam, self, transposed ? FOR_X : FOR_Y);
    }
    rp_strided gradient = rp_exam_input(exam, "grad_output");
    rp_strided of_weight = rp_exam_output(exam, "result1"),
               of_bias = rp_exam_output(exam, "result2");
    return (!result.data ||
            add_sums(exam, tied(exam, result, weight, gradient), transposed ? FOR_Y : FOR_X)) &&
           (!of_weight.data || add_sums(exam, tied(exam, input, of_weight, gradient), FOR_W)) &&
           (!of_bias.data || rp_exam_add_channel_sums(exam, &gradient, &of_bias));
}

static bool knows(const char *name)
{
    return rp_is_listed(name, "convolution convolution_backward");
}

const rp_call_oracle rp_oracle_of_convolutions = {"convolution", knows, plan, .spreads_nan = true};
