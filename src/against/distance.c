#include "against/distance.h"

#include "against/precision.h"
#include "base/parallel.h"
#include "base/rounding.h"
#include "judge/survey.h"
#include "tensor/bits.h"
#include "tensor/element.h"
#include "tensor/environment.h"

#include <float.h>
#include <inttypes.h>

enum { NUMBERS_A_TASK = 1 << 17, MARKS = 4096 };
/* One number may be this many times as far as the RMS may. */
static const double WORST_OVER_RMS = 4;
/* These keep sums of squares finite. */
static const double LARGEST_RATIO = 1e30, LARGEST_SQUARE = DBL_MAX / 4096;

/* 16-bit results are summed in f32 and rounded once, so another order barely shows in them. */
static double allowed_ratio_at(unsigned precision)
{
    return precision >= rp_type_precision(RP_F32)   ? 128
           : precision >= rp_type_precision(RP_F16) ? 4
                                                    : 1.5;
}

/* One number of both sides. */
typedef struct {
    double expected, error, noise;
    bool counts; /* it is neither 0 nor masked on both sides */
} number;

/* Masks are written with an infinity, or with the least finite number. */
RP_INLINE bool is_masked(rp_type type, double value)
{
    return value <= -rp_float_largest(type) / 2 && rp_type_size(type) > 1;
}

RP_INLINE number float_at(rp_type type, const rp_distance *self, uint64_t i)
{
    rp_float_format format = rp_float_format_of(type);
    double expected = rp_float_decode(type, rp_load_bits(self->expected, format.size, i));
    double actual = rp_float_decode(type, rp_load_bits(self->actual, format.size, i));
    if (is_masked(type, expected) && is_masked(type, actual)) return (number){0};
    if (!isfinite(expected) || !isfinite(actual)) {
        bool same = expected == actual || (isnan(expected) && isnan(actual));
        return (number){0, same ? 0 : INFINITY, 1, !same};
    }
    if (expected == actual) return (number){expected, .counts = expected != 0};
    double magnitude = RP_MAX(fabs(expected), rp_power_of_two(1 - (int)format.bias));
    double place = rp_double_from_bits(rp_double_bits(magnitude) & 0x7ffULL << 52) *
                   rp_power_of_two(-(int)self->precision);
    /* Kernels may flush subnormal numbers. */
    place = RP_MAX(place, type == RP_F64 ? DBL_MIN : FLT_MIN);
    double moved = self->runs ? sqrt(self->noise[i] / self->runs) : 0;
    /* Two runs of a call that varies are a whole noise apart, where other changes are half of one.
     */
    if (self->varies) moved *= 2;
    return (number){expected, fabs(actual - expected), RP_MAX(place, moved), true};
}

/* An integer may differ only where a nudge takes it as far, the same way. */
static number integer_at(rp_type type, const rp_distance *self, uint64_t i)
{
    size_t size = rp_type_size(type);
    bool differs = rp_load_bits(self->expected, size, i) != rp_load_bits(self->actual, size, i);
    bool flips = self->runs && self->noise[i] > 0;
    return (number){1, !differs ? 0 : flips ? 1 : INFINITY, 1, true};
}

RP_INLINE number number_at(rp_type type, const rp_distance *self, uint64_t i)
{
    return type >= RP_F8E4M3 ? float_at(type, self, i) : integer_at(type, self, i);
}

static inline double ratio_of(const rp_distance *self, number it)
{
    double ratio = it.error / RP_MAX(it.noise, self->least_noise);
    return isinf(it.error) ? ratio : RP_MIN(ratio, LARGEST_RATIO);
}

typedef struct {
    uint64_t counted, differing, finite, nonzero, beyond;
    double exponents, error_squares, value_squares, ratio_squares, worst;
} sums;

typedef struct {
    rp_distance *distance;
    const uint8_t *nudged; /* if this adds a run */
    sums *of_task;
} pass;

RP_INLINE double value_of(rp_type type, uint64_t bits)
{
    if (type >= RP_F8E4M3) return rp_float_decode(type, bits);
    return rp_type_is_signed_integer(type) ? (double)rp_sign_extend(bits, rp_type_size(type))
                                           : (double)bits;
}

RP_INLINE void add_moves(rp_type type, const pass *self, uint64_t first, uint64_t end)
{
    size_t size = type >= RP_F8E4M3 ? rp_float_format_of(type).size : rp_type_size(type);
    for (uint64_t i = first; i < end; i++) {
        uint64_t was = rp_load_bits(self->distance->expected, size, i);
        uint64_t is = rp_load_bits(self->nudged, size, i);
        double move = value_of(type, is) - value_of(type, was);
        if (type < RP_F8E4M3) {
            double error =
                value_of(type, rp_load_bits(self->distance->actual, size, i)) - value_of(type, was);
            self->distance->noise[i] += move != 0 && move * error >= error * error;
        } else if (move * move <= LARGEST_SQUARE) {
            self->distance->noise[i] += move * move;
        }
    }
}

RP_INLINE void add_numbers(rp_type type, const pass *self, size_t task)
{
    const rp_distance distance = *self->distance; /* which no store can change */
    uint64_t first = task * NUMBERS_A_TASK, end = RP_MIN(first + NUMBERS_A_TASK, distance.numbers);
    if (self->nudged) {
        add_moves(type, self, first, end);
        return;
    }
    sums own = {0};
    for (uint64_t i = first; i < end; i++) {
        number it = number_at(type, &distance, i);
        own.counted += it.counts;
        own.value_squares += it.expected * it.expected;
        if (it.error == 0) continue;
        double ratio = ratio_of(&distance, it);
        own.differing++;
        own.beyond += ratio > WORST_OVER_RMS * distance.allowed_ratio;
        own.worst = RP_MAX(own.worst, ratio);
        if (isinf(it.error)) continue;
        own.finite++;
        own.nonzero += it.expected != 0;
        if (it.expected != 0)
            own.exponents += (double)(rp_double_bits(it.noise) >> 32) / (1 << 20) - 1023;
        own.error_squares += it.error * it.error;
        own.ratio_squares += ratio * ratio;
    }
    self->of_task[task] = own;
}

static rp_error *run_task(void *context, size_t task)
{
    RP_STANDARD_ARITHMETIC();
    const pass *self = context;
    rp_type type = rp_type_component(self->distance->tensor->type);
#define CASE(part)                                                                                 \
    case part: add_numbers(part, self, task); break;
    switch (type) {
        RP_REAL_FLOAT_TYPES(CASE)
    default: add_numbers(type, self, task);
    }
#undef CASE
    return NULL;
}

static sums run_pass(rp_distance *self, const uint8_t *nudged)
{
    RP_SCRATCH(scratch);
    size_t tasks = rp_divide_up(self->numbers, NUMBERS_A_TASK);
    pass it = {self, nudged, RP_NEW(scratch, sums, tasks)};
    /* Only a request to stop can fail it, and the next transfer then does too. */
    rp_error_free(rp_parallel_for(tasks, run_task, &it));
    sums all = {0};
    for (const sums *own = it.of_task; own < it.of_task + tasks; own++)
        all = (sums){all.counted + own->counted,
                     all.differing + own->differing,
                     all.finite + own->finite,
                     all.nonzero + own->nonzero,
                     all.beyond + own->beyond,
                     all.exponents + own->exponents,
                     all.error_squares + own->error_squares,
                     all.value_squares + own->value_squares,
                     all.ratio_squares + own->ratio_squares,
                     RP_MAX(all.worst, own->worst)};
    return all;
}

/* One number's noise can be 0 by chance. It gets at least the geometric mean among those that
 * differ, which neither a mask nor a few large values can raise. */
void rp_distance_measure(rp_distance *distance)
{
    distance->numbers = distance->size / rp_type_size(rp_type_component(distance->tensor->type));
    sums all = run_pass(distance, NULL);
    distance->least_noise = all.nonzero ? exp2(all.exponents / (double)all.nonzero) : 0;
    /* The RMS of a few numbers says less. */
    double counted = (double)RP_MAX(all.counted, 1);
    distance->allowed_ratio = allowed_ratio_at(distance->precision) * (1 + 1 / sqrt(counted));
    if (all.differing) all = run_pass(distance, NULL);
    distance->differing = all.differing;
    distance->beyond = all.beyond;
    distance->worst_ratio = all.worst;
    distance->ratio = sqrt(all.ratio_squares / counted);
    distance->error =
        all.error_squares > 0 ? fmin(sqrt(all.error_squares / all.value_squares), 1e6) : 0;
    if (all.finite < all.differing)
        distance->error =
            fmax(distance->error, sqrt((double)(all.differing - all.finite) / counted));
}

uint64_t rp_distance_noise_size(const rp_distance *distance)
{
    return distance->numbers * sizeof *distance->noise;
}

void rp_distance_add_run(rp_distance *distance, const uint8_t *nudged)
{
    run_pass(distance, nudged);
    distance->runs++;
}

static const char *rounded(rp_arena *arena, double value)
{
    return rp_format(arena, value >= 10 && value < 1e6 ? "%.0f" : "%.2g", value);
}

const char *rp_distance_text(rp_arena *arena, const rp_distance *distance)
{
    const rp_distance *it = distance;
    if (isfinite(it->worst_ratio) && it->ratio > it->allowed_ratio &&
        it->differing > it->numbers / 16)
        return rp_format(arena, "error %s%% RMS, %s times its rounding noise",
                         rounded(arena, 100 * it->error), rounded(arena, it->ratio));
    uint64_t count = it->beyond ? it->beyond : it->differing;
    const char *how = !rp_type_is_float(it->tensor->type) ? ""
                      : isinf(it->worst_ratio)
                          ? ", by a NaN or an infinity"
                          : rp_format(arena, ", by up to %s times its rounding noise",
                                      rounded(arena, it->worst_ratio));
    return rp_format(arena, "%" PRIu64 " of %" PRIu64 " elements differ%s%s", count, it->numbers,
                     count == 1 ? "s" : "", how);
}

const char *rp_difference_text(rp_arena *arena, const rp_distance *distance)
{
    const char *count = rp_format(arena, "%" PRIu64 " of %" PRIu64 " elements", distance->differing,
                                  distance->numbers);
    if (!rp_type_is_float(distance->tensor->type) || isinf(distance->worst_ratio)) return count;
    return rp_format(arena, "%s, by %s%% RMS", count, rounded(arena, 100 * distance->error));
}

/* In the last places of its own type. */
static uint64_t places_apart(const rp_distance *self, rp_type type, uint64_t i)
{
    size_t size = rp_type_size(type);
    uint64_t a = rp_load_bits(self->expected, size, i), b = rp_load_bits(self->actual, size, i);
    uint64_t sign = rp_type_is_float(type) ? rp_float_format_of(type).sign : 0;
    if ((a ^ b) & sign) return (a & ~sign) + (b & ~sign);
    return RP_MAX(a, b) - RP_MIN(a, b);
}

static rp_bad_element *element_at(rp_arena *arena, const rp_distance *self, uint64_t index)
{
    rp_difference it = {.index = index};
    size_t size = rp_type_size(self->tensor->type);
    memcpy(it.expected, self->expected + index * size, size);
    memcpy(it.actual, self->actual + index * size, size);
    return rp_bad_element_new(arena, self->tensor->type, &it);
}

rp_output_result *rp_distance_survey(rp_arena *arena, const rp_distance *distance, bool exactly)
{
    RP_SCRATCH(scratch);
    const rp_call_tensor *tensor = distance->tensor;
    rp_type part = rp_type_component(tensor->type);
    uint64_t count = distance->size / rp_type_size(tensor->type), parts = distance->numbers / count;
    double allowed = exactly ? 0 : distance->allowed_ratio, worst = 0;
    if (distance->ratio <= allowed) allowed *= WORST_OVER_RMS;
    rp_output_result *found = RP_NEW(arena, rp_output_result, 1);
    *found = (rp_output_result){rp_format(arena, "%s", tensor->name),
                                .verdict = RP_VERDICT_MISMATCH, .first_bad = RP_NONE};
    rp_digest digest = rp_sha256(distance->actual, distance->size);
    found->sha256 = rp_format(arena, "%s", rp_digest_hex(&digest).text);
    rp_surveyor *surveyor = rp_surveyor_new(scratch, count, tensor->shape);
    rp_mark *marks = RP_NEW(scratch, rp_mark, MARKS);
    uint64_t worst_index = 0;
    for (uint64_t index = 0; index < count; index++) {
        rp_mark mark = {0};
        for (uint64_t i = index * parts; i < (index + 1) * parts; i++) {
            double ratio = ratio_of(distance, number_at(part, distance, i));
            if (ratio > 0) mark.ulp = RP_MAX(mark.ulp, places_apart(distance, part, i));
            if (ratio > worst) worst = ratio, worst_index = index;
            mark.bad |= ratio > allowed;
        }
        if (mark.bad && !found->bad++) found->first_bad = index;
        found->max_ulp = RP_MAX(found->max_ulp, mark.ulp);
        marks[index % MARKS] = mark;
        if (index % MARKS == MARKS - 1 || index + 1 == count)
            rp_surveyor_observe(surveyor, index / MARKS * MARKS, marks, index % MARKS + 1);
    }
    rp_shape shape = tensor->shape;
    RP_UNSHARE(arena, shape);
    found->survey = rp_surveyor_finish(arena, surveyor, tensor->type, shape);
    found->reason = rp_format(arena, "%" PRIu64 " of the %" PRIu64 " elements of %s %s", found->bad,
                              count, rp_tensor_text(scratch, tensor->type, shape),
                              exactly ? "differ" : "are beyond their noise");
    if (found->bad) found->first = element_at(arena, distance, found->first_bad);
    if (found->bad) found->worst = element_at(arena, distance, worst_index);
    return found;
}
