/* Seeded fields of bricks, against a count of the bricks over each element. */
#include "base/text.h"
#include "ops/fft/bricks.h"
#include "support/check.h"

#include <stdlib.h>
#include <string.h>

enum { AXES = 3, BATCH = 2, ROWS = 5, COLUMNS = 4, FIELDS = 2000 };

typedef struct {
    int lower[AXES], upper[AXES];
} box;
typedef RP_LIST(box) boxes;

/* A whole that is cut a few times, and then perhaps has one side of one brick moved. */
static boxes any_field(rp_arena *arena, unsigned *seed)
{
    static const box whole = {.upper = {BATCH, ROWS, COLUMNS}};
    boxes field = {0};
    *RP_PUSH(arena, field) = whole;
    for (int cuts = rand_r(seed) % 9; cuts--;) {
        int axis = rand_r(seed) % AXES, at = rand_r(seed) % ROWS;
        box *old = &field.items[(size_t)rand_r(seed) % field.count], added = *old;
        if (at <= old->lower[axis] || at >= old->upper[axis]) continue;
        old->upper[axis] = added.lower[axis] = at;
        *RP_PUSH(arena, field) = added;
    }
    box *moved = &field.items[(size_t)rand_r(seed) % field.count];
    int axis = rand_r(seed) % AXES, at = rand_r(seed) % whole.upper[axis];
    if (at < moved->upper[axis])
        moved->lower[axis] = at;
    else
        moved->upper[axis] = at + 1;
    return field;
}

static const char *token_of(rp_arena *arena, boxes field)
{
    const char *token = "complex_forward_len_5_4_single_op_batch_2_ofield";
    RP_EACH (it, field)
        token =
            rp_format(arena, "%s_brick_lower_%d_%d_%d_upper_%d_%d_%d_stride_99_1_7_rank_%td_dev_3",
                      token, it->lower[0], it->lower[1], it->lower[2], it->upper[0], it->upper[1],
                      it->upper[2], it - field.items);
    return token;
}

static bool holds(const box *it, int index)
{
    const int at[] = {index / COLUMNS / ROWS, index / COLUMNS % ROWS, index % COLUMNS};
    for (size_t axis = 0; axis < AXES; axis++)
        if (at[axis] < it->lower[axis] || at[axis] >= it->upper[axis]) return false;
    return true;
}

static void assert_bricks_are(const rp_fft *fft, boxes field)
{
    assert_int_equal(fft->bricks[1].count, field.count);
    for (size_t i = 0; i < field.count; i++) {
        const rp_fft_brick *brick = &fft->bricks[1].items[i];
        uint64_t next = 0;
        for (int index = 0; index < BATCH * ROWS * COLUMNS; index++)
            if (holds(&field.items[i], index))
                assert_int_equal(rp_fft_index_in_whole(&fft->out, brick, next++), index);
        assert_int_equal(brick->side.count, next);
        assert_int_equal(brick->rank, i);
        assert_int_equal(brick->device, 3);
    }
}

static void a_field_is_sound_exactly_if_it_covers_each_element_once(void **state)
{
    (void)state;
    unsigned seed = 1, sound = 0, gaps = 0;
    for (size_t i = 0; i < FIELDS; i++) {
        RP_SCRATCH(arena);
        boxes field = any_field(arena, &seed);
        int first_gap = -1, most = 0;
        for (int index = BATCH * ROWS * COLUMNS; index--;) {
            int count = 0;
            RP_EACH (it, field)
                count += holds(it, index);
            if (!count) first_gap = index;
            most = RP_MAX(most, count);
        }
        rp_fft fft;
        rp_error *error = rp_fft_parse(arena, token_of(arena, field), &fft);
        if (most > 1) {
            assert_fails(error, RP_INVALID, "overlaps brick");
        } else if (first_gap >= 0) {
            assert_fails(error, RP_INVALID,
                         rp_format(arena, "a gap from [%d, %d, %d]", first_gap / COLUMNS / ROWS,
                                   first_gap / COLUMNS % ROWS, first_gap % COLUMNS));
            gaps++;
        } else {
            assert_ok(error);
            assert_bricks_are(&fft, field);
            sound++;
        }
    }
    assert_true(sound > FIELDS / 10 && gaps > FIELDS / 10 && sound + gaps < FIELDS * 9 / 10);
}

static void a_field_has_a_limit(void **state)
{
    rp_text_builder builder;
    FILE *out = rp_text_begin(&builder);
    fprintf(out, "complex_forward_len_%d_single_op_batch_1_ifield", RP_FFT_MOST_BRICKS + 1);
    for (int i = 0; i <= RP_FFT_MOST_BRICKS; i++)
        fprintf(out, "_brick_lower_0_%d_upper_1_%d_stride_1_1_dev_0", i, i + 1);
    assert_fails(rp_fft_parse(*state, rp_text_end(*state, &builder), &(rp_fft){0}), RP_INVALID,
                 "its input has more than 4096 bricks");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_field_is_sound_exactly_if_it_covers_each_element_once),
        ARENA_TEST(a_field_has_a_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
