#include "audit/exam.h"

#include "base/rounding.h"
#include "kernels/fingerprint.h"
#include "program/calls.h"

void rp_exam_tally_merge(rp_exam_tally *tally, const rp_exam_tally *more)
{
    if (more->wrong && more->allowance_used >= tally->allowance_used) tally->worst = more->worst;
    tally->checked += more->checked;
    tally->wrong += more->wrong;
    tally->wrong_and_not_finite += more->wrong_and_not_finite;
    tally->not_finite += more->not_finite;
    tally->error_squares += more->error_squares;
    tally->value_squares += more->value_squares;
    tally->allowance_used = fmax(tally->allowance_used, more->allowance_used);
}

bool rp_integer_fits(rp_type type, double value)
{
    double limit = ldexp(1, 8 * (int)rp_type_size(type) - rp_type_is_signed_integer(type));
    return value < limit && value >= (rp_type_is_signed_integer(type) ? -limit : 0);
}

/* False where the device's answer is its own: it wraps round, or a double cannot tell. */
static bool to_integer(rp_type type, rp_estimate *it)
{
    if (!(it->error < 0.5) || !isfinite(it->value)) return false;
    *it = rp_exactly(type == RP_BOOL ? it->value != 0 : trunc(it->value));
    return fabs(it->value) < 0x1p53 && rp_integer_fits(type, it->value);
}

static void add_wrong(rp_exam_tally *tally, const uint8_t *element, double expected, double actual,
                      double allowed)
{
    double excess = fabs(actual - expected) / allowed;
    rp_exam_tally one = {.wrong = 1,
                         .wrong_and_not_finite = !isfinite(actual),
                         .allowance_used = excess > 0 ? excess : INFINITY,
                         .worst = {element, expected, actual, allowed}};
    rp_exam_tally_merge(tally, &one);
}

void rp_expect_at(rp_exam_tally *tally, const rp_strided *output, uint64_t offset,
                  rp_estimate expected)
{
    rp_type type = output->type;
    bool is_float = type >= RP_F8E4M3;
    if (!is_float && !to_integer(type, &expected)) return;
    double actual = rp_strided_load(output, offset), rounding = 0;
    tally->not_finite += !isfinite(actual);
    /* Where the oracle has no number, it asks only for none, and only if it is sure of that. */
    if (!isfinite(expected.value) ? expected.error != 0 : !isfinite(expected.error)) return;
    if (is_float && isfinite(expected.value)) {
        double reach = fabs(expected.value) + expected.error;
        double largest = rp_float_largest(type);
        if (reach > largest && !isfinite(actual)) return;
        /* Kernels may flush subnormal numbers. */
        rounding = rp_type_spacing(type, reach) / 2 + (type == RP_F64 ? DBL_MIN : FLT_MIN);
    }
    double distance = fabs(actual - expected.value), allowed = expected.error + rounding;
    tally->checked++;
    if (isfinite(distance)) {
        tally->error_squares += distance * distance;
        tally->value_squares += expected.value * expected.value;
        if (distance > rounding + tally->allowance_used * expected.error && distance <= allowed)
            tally->allowance_used = (distance - rounding) / expected.error;
    }
    if (isfinite(expected.value) ? !(distance <= allowed)
                                 : isfinite(actual) || actual == -expected.value)
        add_wrong(tally, output->data + offset * rp_type_size(type), expected.value, actual,
                  allowed);
}

uint64_t rp_sample_count(rp_sample sample)
{
    uint64_t thinned = rp_divide_up(sample.length, sample.stride) + 2;
    return RP_MIN(thinned, sample.length);
}

uint64_t rp_sample_at(rp_sample sample, uint64_t index)
{
    uint64_t count = rp_sample_count(sample);
    if (count == sample.length || !index) return index;
    if (index + 1 == count) return sample.length - 1;
    uint64_t start = (index - 1) * sample.stride;
    return start +
           rp_fingerprint_term(sample.seed, index) % RP_MIN(sample.stride, sample.length - start);
}

uint64_t rp_thinning(const rp_exam *exam, double cost, double budget, uint64_t usual_most)
{
    if (exam->is_whole) return 1;
    const double too_slow = 5e10;
    uint64_t factor = 1;
    while (factor < 1ULL << 32 && cost / (double)factor > (factor < usual_most ? budget : too_slow))
        factor *= 2;
    return factor;
}

static bool is_among(const char *name, const char *names, size_t *out_place)
{
    size_t length = strlen(name), place = 0;
    for (const char *at = names; at; at = strchr(at, '|'), at += at != NULL, place++)
        if (!strncmp(at, name, length) && (!at[length] || at[length] == '|')) {
            *out_place = place;
            return true;
        }
    return false;
}

static rp_strided find_tensor(rp_call_tensors tensors, const rp_strided *held, const char *names)
{
    rp_strided found = {0};
    size_t best = SIZE_MAX, place;
    for (size_t i = 0; i < tensors.count; i++) {
        if (!is_among(tensors.items[i].name, names, &place) || place >= best) continue;
        best = place;
        found = held[i].data ? held[i] : (rp_strided){.data = (const uint8_t *)""};
    }
    return found;
}

rp_strided rp_exam_input(const rp_exam *exam, const char *names)
{
    return find_tensor(exam->call->inputs, exam->inputs, names);
}

rp_strided rp_exam_output(const rp_exam *exam, const char *names)
{
    return find_tensor(exam->call->outputs, exam->outputs, names);
}

const rp_attribute *rp_exam_argument(const rp_exam *exam, const char *names)
{
    size_t place;
    RP_EACH (argument, exam->call->arguments)
        if (is_among(argument->name, names, &place)) return argument;
    return NULL;
}

double rp_exam_number(const rp_exam *exam, const char *names, double otherwise)
{
    return rp_attribute_number(rp_exam_argument(exam, names), otherwise);
}

rp_exam_launches rp_exam_launches_of(const rp_exam *exam, const char *words)
{
    RP_SCRATCH(scratch);
    rp_strings parts = rp_split(scratch, words, " ");
    rp_exam_launches found = {0};
    RP_EACH (launch, exam->launches)
        RP_EACH (part, parts)
            if (strcasestr((*launch)->kernel, *part)) {
                found =
                    (rp_exam_launches){found.count + 1, RP_MAX(found.depth, (*launch)->grid[2])};
                break;
            }
    return found;
}

bool rp_exam_axes(const rp_exam *exam, const char *name, size_t rank, uint32_t *out_axes)
{
    const rp_attribute *it = rp_exam_argument(exam, name);
    *out_axes = 0;
    for (size_t i = 0; it && i < it->integers.count; i++) {
        int64_t axis = it->integers.items[i];
        if (axis < -(int64_t)rank || axis >= (int64_t)rank) return false;
        *out_axes |= 1U << (axis < 0 ? axis + (int64_t)rank : axis);
    }
    return true;
}

void rp_exam_add(rp_exam *exam, rp_exam_visit *visit, const void *plan, size_t plan_size,
                 uint64_t count, double cost, double budget)
{
    rp_sample places = {
        count, isinf(budget) ? 1 : rp_thinning(exam, (double)count * cost, budget, RP_TILE),
        exam->seed + exam->jobs.count};
    *RP_PUSH(exam->arena, exam->jobs) =
        (rp_exam_job){visit, rp_copy(exam->arena, plan, plan_size), places, cost};
}
