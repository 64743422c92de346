/* Frames that are read from a file a piece at a time. */
#include "archive/frame.h"
#include "base/file.h"
#include "kernels/fingerprint.h"
#include "support/check.h"

#include <sys/mman.h>

enum { SIZE = 1 << 20, PERIOD = 3 << 18, OFFSET = 5, PIECE_SIZE = 256 << 10 };

typedef struct {
    const uint8_t *content;
    int fd;
    uint64_t size;
} frame_file;

/* The frame is there twice. Its end repeats its start, so a window must span the pieces. */
static frame_file write_frames(rp_arena *arena)
{
    RP_WORKSPACE(workspace);
    rp_space_reserve(&workspace->content, SIZE);
    workspace->content.size = SIZE;
    for (size_t i = 0; i < SIZE; i++)
        workspace->content.data[i] = (uint8_t)rp_fingerprint_term(0, i % PERIOD);
    rp_frame_compress(workspace, 3, 1);
    frame_file it = {rp_copy(arena, workspace->content.data, SIZE),
                     memfd_create("frames", MFD_CLOEXEC), workspace->frame.size};
    rp_arena_own_fd(arena, it.fd);
    for (uint64_t i = 0; i < 2; i++)
        assert_ok(rp_write_at(it.fd, workspace->frame.data, it.size, OFFSET + i * it.size));
    assert_in_range(it.size, 2 * PIECE_SIZE, SIZE - 1);
    return it;
}

static void only_exactly_one_frame_is_read(void **state)
{
    frame_file it = write_frames(*state);
    const uint64_t wrong[] = {0, 3, PIECE_SIZE, it.size - 1, it.size + 1, 2 * it.size};
    RP_WORKSPACE(workspace);
    for (size_t i = 0; i < RP_COUNT(wrong); i++) {
        assert_fails(rp_frame_decompress_from(workspace, it.fd, OFFSET, wrong[i], SIZE), RP_INVALID,
                     "not one zstd frame");
        assert_ok(rp_frame_decompress_from(workspace, it.fd, OFFSET, it.size, SIZE));
        assert_int_equal(workspace->content.size, SIZE);
        assert_memory_equal(workspace->content.data, it.content, SIZE);
    }
    assert_fails(rp_frame_decompress_from(workspace, it.fd, OFFSET, it.size, SIZE - 1), RP_INVALID,
                 "past its limit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(only_exactly_one_frame_is_read)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
