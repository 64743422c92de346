/* The tensor operators. Every sum has a fixed order, in a tree of RP_FAN_IN branches, so that it
 * repeats bit for bit and docs/tensor-operators.md can bound its error. */
#include <hip/hip_runtime.h>
#ifdef FLOATS
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>
#endif

#include "tensor_elements.h"

__global__ void arithmetic(int formula, rp_elements a, rp_tensor_layout in_a, rp_elements b,
                           rp_tensor_layout in_b, rp_elements y, rp_count count)
{
    EACH_INDEX (i, count) {
        wide left = load(a, offset_of(in_a, i)), right = load(b, offset_of(in_b, i));
        store(y, i,
              formula == RP_ADD        ? left + right
              : formula == RP_SUBTRACT ? left - right
              : formula == RP_MULTIPLY ? left * right
                                       : quotient(a, left, right));
    }
}

static __device__ wide activate(int formula, rp_elements x, wide value)
{
#ifndef INTEGERS
    if (formula == RP_SIGMOID) {
        wide small = exp(-fabs(value));
        return (value < 0 ? small : 1) / (1 + small);
    }
#endif
    return larger(x, value, 0);
}

__global__ void activation(int formula, rp_elements x, rp_elements y, rp_count count)
{
    EACH_INDEX (i, count)
        store(y, i, activate(formula, x, load(x, i)));
}

__global__ void transpose(rp_elements x, rp_tensor_layout in_x, rp_elements y, rp_count count)
{
    EACH_INDEX (i, count)
        copy_element(x, offset_of(in_x, i), y, i);
}

/* The host has checked the indices. */
__global__ void gather(rp_elements x, rp_slabs slabs, rp_elements indices, rp_count index_count,
                       rp_elements y, rp_count count)
{
    EACH_INDEX (i, count) {
        rp_count slab = i / slabs.inner, which = slab % index_count;
        long long index =
            indices.size == 4 ? at<int>(indices, which) : at<long long>(indices, which);
        rp_count picked =
            slab / index_count * slabs.length + index + (index < 0 ? slabs.length : 0);
        copy_element(x, picked * slabs.inner + i % slabs.inner, y, i);
    }
}

/* One level of a reduction, from x to y[rows.count, parts]. */
__global__ void fold(int kind, rp_elements x, rp_rows rows, rp_elements centres, rp_count parts,
                     double divisor, rp_elements y)
{
    EACH_INDEX (i, rows.count * parts) {
        rp_count row = i / parts, start = offset_of(rows.starts, row);
        wide result = kind == RP_FOLD_MAX ? lowest(x) : 0;
        wide centre = centres.data ? load(centres, row) : 0;
        for (rp_count k = i % parts; k < rows.length; k += parts) {
            wide term = load(x, start + offset_of(rows.terms, k));
#ifndef INTEGERS
            if (kind == RP_FOLD_EXPONENTIALS) term = exp(term - centre);
#endif
            if (kind == RP_FOLD_SQUARES) term = (term - centre) * (term - centre);
            result = kind == RP_FOLD_MAX ? larger(x, result, term) : result + term;
        }
        store(y, i, divisor == 1 ? result : quotient(x, result, (wide)divisor));
    }
}

/* Running sums within each of `parts` runs along the axis, starting from the run's carry. Gives
 * them all to `y`, or the last of each run to `totals`. */
__global__ void scan(rp_elements x, rp_slabs slabs, rp_count parts, int exclusive, int reverse,
                     rp_elements carries, rp_elements totals, rp_elements y)
{
    EACH_INDEX (i, slabs.outer * parts * slabs.inner) {
        rp_count run = i / slabs.inner, first = run % parts * RP_FAN_IN;
        rp_count start = run / parts * slabs.length * slabs.inner + i % slabs.inner;
        wide sum = carries.data ? load(carries, i) : 0;
        for (rp_count k = first; k < first + RP_FAN_IN && k < slabs.length; k++) {
            rp_count place = start + (reverse ? slabs.length - 1 - k : k) * slabs.inner;
            wide before = sum;
            sum += load(x, place);
            if (y.data) store(y, place, exclusive ? before : sum);
        }
        if (totals.data) store(totals, i, sum);
    }
}

#ifndef INTEGERS
__global__ void softmax(rp_elements x, rp_slabs slabs, rp_elements maxima, rp_elements sums,
                        rp_elements y, rp_count count)
{
    EACH_INDEX (i, count) {
        rp_count row = i / (slabs.length * slabs.inner) * slabs.inner + i % slabs.inner;
        store(y, i, exp(load(x, i) - load(maxima, row)) / load(sums, row));
    }
}

/* Turns each variance into the reciprocal of its deviation. */
__global__ void invert_deviations(rp_elements means, rp_elements spreads, float epsilon,
                                  rp_elements mean_output, rp_elements inverse_output,
                                  rp_count count)
{
    EACH_INDEX (row, count) {
        wide inverse = 1 / sqrt(load(spreads, row) + (wide)epsilon);
        store(spreads, row, inverse);
        if (mean_output.data) store(mean_output, row, load(means, row));
        if (inverse_output.data) store(inverse_output, row, inverse);
    }
}

__global__ void normalize(rp_elements x, rp_count length, rp_elements means, rp_elements inverses,
                          rp_elements scale, rp_tensor_layout in_scale, rp_elements bias,
                          rp_tensor_layout in_bias, rp_elements y, rp_count count)
{
    EACH_INDEX (i, count) {
        wide value = (load(x, i) - load(means, i / length)) * load(inverses, i / length);
        value *= load(scale, offset_of(in_scale, i));
        store(y, i, bias.data ? value + load(bias, offset_of(in_bias, i)) : value);
    }
}

/* A sum in a tree, by one thread. Each digit of `count` tells how full a level is. Every level is
 * visited, so that they can stay in registers. */
struct cascade {
    enum { LEVELS = 10 }; /* for more terms than a buffer can hold */
    wide newest = 0, levels[LEVELS] = {};
    rp_count count = 0;

    __device__ void add(wide term)
    {
        newest += term;
        rp_count rest = ++count;
        bool full = rest % RP_FAN_IN == 0;
        if (!full) return;
#pragma unroll
        for (int level = 0; level < LEVELS; level++) {
            wide sum = levels[level] + newest;
            rest /= RP_FAN_IN;
            full = full && rest % RP_FAN_IN == 0;
            levels[level] = full ? 0 : sum;
            newest = full ? sum : 0;
        }
    }

    __device__ wide total() const
    {
        wide sum = newest;
#pragma unroll
        for (int level = 0; level < LEVELS; level++)
            sum += levels[level];
        return sum;
    }
};

/* Where a tap falls along an axis of the input; beyond its length in the padding on either side. */
static __device__ rp_count tapped(const rp_conv_axis &axis, rp_count output, long long tap)
{
    return output * axis.stride + tap * axis.dilation - axis.pad;
}

__global__ void convolve(rp_convolution shape, rp_elements x, rp_elements weights, rp_elements bias,
                         rp_elements y, rp_count count)
{
    const rp_conv_axis depth = shape.axes[0], height = shape.axes[1], width = shape.axes[2];
    const rp_count channels = shape.channels / shape.groups;
    EACH_INDEX (i, count) {
        rp_count line = i / width.output, plane = line / height.output, map = plane / depth.output;
        rp_count column = i % width.output, row = line % height.output;
        rp_count layer = plane % depth.output;
        rp_count filter = map % shape.filters, group = filter / (shape.filters / shape.groups);
        rp_count first = map / shape.filters * shape.channels + group * channels;
        rp_count weight = filter * channels * depth.taps * height.taps * width.taps;
        cascade sum;
        for (rp_count channel = first; channel < first + channels; channel++)
            for (long long p = 0; p < depth.taps; p++)
                for (long long q = 0; q < height.taps; q++)
                    for (long long r = 0; r < width.taps; r++) {
                        rp_count d = tapped(depth, layer, p), h = tapped(height, row, q);
                        rp_count w = tapped(width, column, r);
                        bool inside = d < (rp_count)depth.input && h < (rp_count)height.input &&
                                      w < (rp_count)width.input;
                        rp_count from =
                            ((channel * depth.input + d) * height.input + h) * width.input + w;
                        sum.add((inside ? load(x, from) : 0) * load(weights, weight++));
                    }
        if (bias.data) sum.add(load(bias, filter));
        store(y, i, sum.total());
    }
}
#endif
