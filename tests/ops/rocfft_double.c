/* A test double of rocFFT without MPI, for the double of the runtime. It does complex transforms in
 * single precision by their definition, and prints each brick's device. DOUBLE_BRICK names an
 * output brick to spoil. */
#include <complex.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { AXES = 4, MOST_BRICKS = 8, FAILURE = 1 };

/* The fastest axis comes first, and the batch last. */
typedef struct {
    size_t lower[AXES], upper[AXES], strides[AXES];
} brick;

typedef struct {
    brick bricks[MOST_BRICKS];
    size_t count;
} field;

typedef struct {
    field sides[2];
    double scale;
    size_t rank, lengths[AXES], count;
    bool inverse;
} plan;

static void *copy_of(const void *data, size_t size)
{
    return memcpy(malloc(size), data, size);
}

static void coordinates(const plan *self, size_t index, size_t *out)
{
    for (size_t axis = 0; axis <= self->rank; index /= self->lengths[axis++])
        out[axis] = index % self->lengths[axis];
}

static float complex *element(const plan *self, bool is_output, void **buffers, const size_t *at)
{
    for (size_t i = 0; i < self->sides[is_output].count; i++) {
        const brick *it = &self->sides[is_output].bricks[i];
        size_t position = 0, axis = 0;
        for (; axis <= self->rank && at[axis] >= it->lower[axis] && at[axis] < it->upper[axis];
             axis++)
            position += (at[axis] - it->lower[axis]) * it->strides[axis];
        if (axis > self->rank) return (float complex *)buffers[i] + position;
    }
    abort();
}

static int transform(const plan *self, void **in, void **out)
{
    double complex *sums = calloc(self->count, sizeof *sums);
    size_t to[AXES] = {0}, from[AXES] = {0};
    for (size_t pair = 0; pair < self->count * self->count; pair++) {
        coordinates(self, pair / self->count, to);
        coordinates(self, pair % self->count, from);
        if (to[self->rank] != from[self->rank]) continue;
        double turns = 0;
        for (size_t axis = 0; axis < self->rank; axis++)
            turns += (double)(to[axis] * from[axis]) / (double)self->lengths[axis];
        sums[pair / self->count] +=
            *element(self, false, in, from) * cexp((self->inverse ? 2 : -2) * M_PI * I * turns);
    }
    for (size_t i = 0; i < self->count; i++) {
        coordinates(self, i, to);
        *element(self, true, out, to) = (float complex)(sums[i] * self->scale);
    }
    free(sums);
    const char *spoilt = getenv("DOUBLE_BRICK");
    if (spoilt) *(float complex *)out[strtol(spoilt, NULL, 10)] += 1;
    return 0;
}

static void lay_out(field *side, size_t rank, const size_t *strides, size_t distance)
{
    if (!rank) return;
    *side = (field){{{.upper = {~0UL, ~0UL, ~0UL, ~0UL}}}, 1};
    memcpy(side->bricks->strides, strides, rank * sizeof *strides);
    side->bricks->strides[rank] = distance;
}

/* clang-format off */
#define CALL(name, parameters, ...) \
    int rocfft_##name parameters; int rocfft_##name parameters { __VA_ARGS__; return 0; }
#pragma GCC diagnostic ignored "-Wunused-parameter"

CALL(setup, (void), (void)0)
CALL(get_version_string, (char *out, size_t size), snprintf(out, size, "1.0.36, as a test double"))
CALL(plan_description_create, (plan **out), *out = copy_of(&(plan){.scale = 1}, sizeof(plan)))
CALL(plan_description_destroy, (plan *it), free(it))
CALL(plan_description_set_scale_factor, (plan *it, double scale), it->scale = scale)
CALL(plan_description_set_data_layout,
     (plan *it, int in_type, int out_type, const size_t *in_offsets, const size_t *out_offsets,
      size_t in_rank, const size_t *in, size_t in_distance, size_t out_rank, const size_t *out,
      size_t out_distance),
     lay_out(it->sides, in_rank, in, in_distance); lay_out(it->sides + 1, out_rank, out, out_distance))
CALL(plan_description_add_infield, (plan *it, const field *side), it->sides[0] = *side)
CALL(plan_description_add_outfield, (plan *it, const field *side), it->sides[1] = *side)
CALL(field_create, (field **out), *out = calloc(1, sizeof(field)))
CALL(field_destroy, (field *it), free(it))
CALL(field_add_brick, (field *it, const brick *added), it->bricks[it->count++] = *added)
CALL(brick_create,
     (brick **out, const size_t *lower, const size_t *upper, const size_t *strides, size_t axes, int device),
     *out = calloc(1, sizeof(brick));
     memcpy((*out)->lower, lower, axes * sizeof *lower);
     memcpy((*out)->upper, upper, axes * sizeof *upper);
     memcpy((*out)->strides, strides, axes * sizeof *strides);
     fprintf(stderr, "brick on device %d\n", device))
CALL(brick_destroy, (brick *it), free(it))
CALL(plan_create,
     (plan **out, int placement, int kind, int precision, size_t rank, const size_t *lengths,
      size_t batch, const plan *description),
     if (kind > 1 || precision) return FAILURE;
     plan *it = *out = copy_of(description, sizeof *it);
     it->inverse = kind; it->rank = rank; it->count = it->lengths[rank] = batch;
     for (size_t i = 0; i < rank; i++) it->count *= it->lengths[i] = lengths[i])
CALL(plan_destroy, (plan *it), free(it))
CALL(plan_get_work_buffer_size, (const plan *it, size_t *out), *out = 0)
CALL(execution_info_create, (void **out), *out = NULL)
CALL(execution_info_destroy, (void), (void)0)
CALL(execution_info_set_work_buffer, (void), return FAILURE)
CALL(execution_info_set_load_callback, (void), return FAILURE)
CALL(execution_info_set_store_callback, (void), return FAILURE)
CALL(execute, (const plan *it, void **in, void **out, void *info), return transform(it, in, out))
/* clang-format on */
