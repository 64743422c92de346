/* Writing archives and reading them back. */
#include "archive/sample.h"
#include "archive/shuffle.h"
#include "base/parallel.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>

static void assert_blob_is(rp_arena *arena, rp_store *store, const rp_blob *blob, rp_bytes expected)
{
    rp_bytes bytes = {0};
    assert_ok(rp_blob_read(arena, store, blob, &bytes));
    assert_same_bytes(bytes, expected);
}

static void assert_is_sample(rp_arena *arena, const char *path)
{
    rp_recording expected = sample_recording(arena, rp_memory_store_new(arena));
    rp_archive *archive = open_archive(arena, path);
    assert_ok(rp_archive_verify(archive));
    assert_same_bytes(saved_bytes(arena, &archive->recording), saved_bytes(arena, &expected));
    assert_int_equal(archive->version, 1);
    assert_int_equal(archive->chunk_count, 7); /* not the generated one, nor the omitted one */
    assert_int_equal(archive->chunk_bytes, 2 * SAMPLE_SIZE + 32);

    const rp_program *program = &archive->recording.program;
    assert_true(rp_program_equal(program, &expected.program));
    expected.program.steps.items[5].launch->grid[2]++;
    assert_false(rp_program_equal(program, &expected.program));
    assert_blob_is(arena, archive->store, &program->buffers.items[1].init->blob,
                   normal(arena, RP_F32, 1, SAMPLE_COUNT));
    assert_true(program->outputs.items[0].after == RP_NONE && program->outputs.items[1].after == 0);
    const rp_stack *stack = &archive->recording.goldens.items[0].stack;
    assert_string_equal(stack->components.items[0].path, "/opt/caf\xe9/lib.so");
    assert_string_equal(stack->environment.items[0].value, "");
}

static void the_sample_comes_back(void **state)
{
    assert_is_sample(*state, save_sample(*state).path);
}

/* Written once by save_sample, and never again: every release must read it. */
static void the_frozen_sample_still_reads(void **state)
{
    assert_is_sample(*state, "tests/archive/sample-v1.reprise");
}

static void blobs_of_awkward_sizes_come_back(void **state)
{
    rp_arena *arena = *state;
    const size_t sizes[] = {0, 1, 255, 259, 32771, RP_CHUNK_SIZE, RP_CHUNK_SIZE + 1};
    rp_bytes data = normal(arena, RP_F32, 7, RP_CHUNK_SIZE / 4 + 1);
    for (size_t i = 0; i < RP_COUNT(sizes); i++) {
        data.size = sizes[i];
        draft file = begin(arena);
        rp_values values = {.sha256 = rp_sha256(data.data, data.size)};
        assert_ok(rp_writer_add_blob(file.writer, data, &values.blob));
        assert_blob_is(arena, rp_writer_store(file.writer), &values.blob, data);
        rp_recording recording = plain_recording(arena, values);
        assert_ok(rp_writer_finish(file.writer, &recording, NULL));

        rp_archive *archive = open_archive(arena, file.path);
        assert_ok(rp_archive_verify(archive));
        assert_int_equal(archive->chunk_bytes, data.size);
        assert_blob_is(arena, archive->store, &archive->recording.reference.items[0].values->blob,
                       data);
    }
}

/* A reader refuses a small file that stands for so much, so the writer makes it larger. */
static void a_terabyte_of_zeros_opens(void **state)
{
    rp_arena *arena = *state;
    rp_store *store = rp_memory_store_new(arena);
    rp_blob zeros = rp_memory_store_add(
        store, (rp_bytes){RP_NEW(arena, uint8_t, RP_CHUNK_SIZE), RP_CHUNK_SIZE});
    rp_values values = {.blob.size = (uint64_t)1 << 39}; /* as an input, and as an output */
    for (size_t i = 0; i < rp_chunk_count(values.blob.size); i++)
        *RP_PUSH(arena, values.blob.chunks) = zeros.chunks.items[0];
    rp_recording recording = plain_recording(arena, values);
    rp_archive *archive = open_archive(arena, save(arena, &recording, store).path);
    assert_in_range(archive->file_size, 15 << 19, 16 << 19);
}

static void a_buffer_over_4_gib_comes_back(void **state)
{
    rp_arena *arena = *state;
    rp_store *store = rp_memory_store_new(arena);
    rp_blob zeros = rp_memory_store_add(
        store, (rp_bytes){RP_NEW(arena, uint8_t, RP_CHUNK_SIZE), RP_CHUNK_SIZE});
    rp_values values = {.blob.size = ((uint64_t)1 << 32) + 4};
    for (size_t i = 0; i < 1024; i++)
        *RP_PUSH(arena, values.blob.chunks) = zeros.chunks.items[0];
    *RP_PUSH(arena, values.blob.chunks) = rp_memory_store_add(store, BYTES("tail")).chunks.items[0];
    /* (head -c 4G /dev/zero; printf tail) | sha256sum */
    values.sha256 = (rp_digest){{0x9f, 0xbf, 0x4b, 0x35, 0x9a, 0x64, 0xf6, 0xe8, 0xc0, 0x74, 0x6d,
                                 0x99, 0x01, 0x24, 0x0d, 0x7b, 0x23, 0xd8, 0x5d, 0x0c, 0x32, 0xa3,
                                 0x47, 0xe2, 0xfe, 0x81, 0xb9, 0xd7, 0x6e, 0xda, 0x68, 0xe0}};
    rp_recording recording = plain_recording(arena, values);

    rp_archive *archive = open_archive(arena, save(arena, &recording, store).path);
    assert_int_equal(archive->chunk_count, 2);
    const rp_buffer *buffer = archive->recording.program.buffers.items;
    assert_int_equal(rp_buffer_size(buffer), 0x100000004);
    char tail[4];
    assert_ok(rp_data_read_chunk(archive->store, buffer->init, 1024, tail));
    assert_memory_equal(tail, "tail", 4);
    assert_ok(rp_archive_verify(archive));
}

static void planes_are_as_specified(void **state)
{
    rp_bytes data = normal(*state, RP_F64, 1, 64);
    uint8_t shuffled[512], restored[512];
    for (size_t planes = 2; planes <= 8; planes *= 2)
        for (size_t size = 0; size <= data.size; size++) {
            size_t count = size / planes;
            rp_shuffle(shuffled, data.data, size, planes);
            for (size_t i = 0; i < size; i++)
                assert_int_equal(shuffled[i < count * planes ? i % planes * count + i / planes : i],
                                 data.data[i]);
            rp_unshuffle(restored, shuffled, size, planes);
            assert_same_bytes((rp_bytes){restored, size}, (rp_bytes){data.data, size});
        }
}

static double ratio_to_zstd(rp_arena *arena, rp_bytes data)
{
    rp_store *store = rp_memory_store_new(arena);
    rp_recording recording = plain_recording(arena, values_of(store, data));
    size_t bound = ZSTD_compressBound(data.size);
    size_t baseline = ZSTD_compress(RP_NEW(arena, char, bound), bound, data.data, data.size, 3);
    return (double)open_archive(arena, save(arena, &recording, store).path)->file_size /
           (double)baseline;
}

static void shuffling_is_used_where_it_helps(void **state)
{
    rp_arena *arena = *state;
    assert_true(ratio_to_zstd(arena, normal(arena, RP_F32, 1, 1 << 20)) <= 0.95);
    assert_true(ratio_to_zstd(arena, normal(arena, RP_BF16, 1, 1 << 20)) <= 0.95);

    /* Words of odd lengths, which planes would tear apart. */
    rp_bytes words = normal(arena, RP_F64, 2, 64);
    rp_space text = {0};
    for (uint64_t seed = 1; text.size < 1 << 20;)
        rp_space_append(&text, words.data + next_random(&seed) % 32 * 13, 13);
    rp_arena_defer(arena, free, text.data);
    assert_true(ratio_to_zstd(arena, rp_space_bytes(text)) <= 1.02);
}

static rp_error *add_numbered_chunk(void *writer, size_t index)
{
    uint64_t number = index / 4, back = 0;
    rp_digest digest = rp_sha256(&number, sizeof number);
    RP_TRY(rp_writer_add_chunk(writer, &digest, &number, sizeof number, RP_U64));
    rp_store *store = rp_writer_store(writer);
    RP_TRY(store->read(store, &digest, &back, sizeof back));
    return back == number ? NULL : rp_fail(RP_FAILED, "read back another chunk");
}

static void chunks_from_many_threads_are_stored_once(void **state)
{
    draft file = begin(*state);
    assert_ok(rp_parallel_for(4000, add_numbered_chunk, file.writer));
    assert_ok(rp_writer_finish(file.writer, &(rp_recording){.program.name = "empty"}, NULL));
    assert_fails(add_numbered_chunk(file.writer, 4000), RP_FAILED, "sealed");
    rp_archive *archive = open_archive(*state, file.path);
    assert_int_equal(archive->chunk_count, 1000);
    assert_ok(rp_archive_verify(archive));

    draft copy = begin(*state);
    assert_ok(rp_writer_add_archive(copy.writer, archive->store));
    assert_ok(rp_writer_finish(copy.writer, &archive->recording, NULL));
    assert_int_equal(open_archive(*state, copy.path)->file_size, archive->file_size);
}

static void a_thin_archive_borrows_its_chunks(void **state)
{
    rp_arena *arena = *state;
    rp_store *store = rp_memory_store_new(arena);
    rp_recording recording = sample_recording(arena, store);
    assert_fails(rp_writer_finish(begin(arena).writer, &recording, NULL), RP_INVALID, "is missing");

    draft file = begin(arena);
    rp_blob blob;
    assert_ok(rp_writer_add_blob(file.writer, BYTES("compiled"), &blob));
    assert_ok(rp_writer_finish_thin(file.writer, &recording));
    assert_fails(open_and_verify(file.path), RP_INVALID, "is missing");
    rp_archive *thin;
    assert_ok(rp_archive_open_thin(arena, file.fd, &thin));
    assert_fails(rp_archive_verify(thin), RP_INVALID, "is missing");
    thin->store->next = store;
    assert_is_sample(arena, save(arena, &thin->recording, thin->store).path);
}

static void unknown_fields_keep_their_place_and_their_chunks(void **state)
{
    rp_arena *arena = *state;
    rp_store *store = rp_memory_store_new(arena);
    rp_recording recording = sample_recording(arena, store);
    draft file = begin(arena);
    rp_blob extra, unused;
    assert_ok(rp_writer_add_blob(file.writer, BYTES("only a later release knows why"), &extra));
    assert_ok(rp_writer_add_blob(file.writer, BYTES("nothing refers to this"), &unused));
    uint8_t field[7 + sizeof(rp_digest)] = {0xa3, 'n', 'e', 'w', 0x91, 0xc4, 32};
    memcpy(field + 7, extra.chunks.items, sizeof(rp_digest));
    recording.program.steps.items[5].launch->unknown = (rp_bytes){field, sizeof field};
    /* Not the shortest integer, and a 32-bit float: kept as they are. */
    recording.unknown = BYTES("\xa1"
                              "a\xcd\0\1\xa1z\xca\0\0\0\0");
    assert_ok(rp_writer_finish(file.writer, &recording, store));

    rp_archive *first = open_archive(arena, file.path);
    rp_archive *second = open_archive(arena, save(arena, &first->recording, first->store).path);
    assert_same_bytes(saved_bytes(arena, &second->recording), saved_bytes(arena, &recording));
    assert_same_bytes(second->recording.unknown, recording.unknown);
    assert_blob_is(arena, second->store, &extra, BYTES("only a later release knows why"));
    assert_false(second->store->has(second->store, unused.chunks.items));
}

static rp_error *write_sample(int fd)
{
    RP_SCRATCH(scratch);
    rp_store *store = rp_memory_store_new(scratch);
    rp_recording recording = sample_recording(scratch, store);
    rp_writer *writer;
    RP_TRY(rp_writer_begin(scratch, fd, &writer));
    return rp_writer_finish(writer, &recording, store);
}

static void a_full_disk_is_an_error(void **state)
{
    int full = open("/dev/full", O_RDWR);
    assert_true(full >= 0);
    rp_arena_own_fd(*state, full);
    assert_fails(write_sample(full), RP_FAILED, "No space left");

    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    signal(SIGXFSZ, SIG_IGN);
    uint64_t size = open_archive(*state, save_sample(*state).path)->file_size;
    for (uint64_t room = 0; room < size; room += 17) {
        RP_SCRATCH(scratch);
        draft file = new_file(scratch);
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){room, usual.rlim_max});
        rp_error *error = write_sample(file.fd);
        setrlimit(RLIMIT_FSIZE, &usual);
        assert_fails(error, RP_FAILED, "writing");
        assert_fails(open_and_verify(file.path), RP_INVALID, file.path);
    }
}

static void the_newest_golden_of_the_model_is_found(void **state)
{
    rp_arena *arena = *state;
    rp_recording recording = {0};
    ADD(recording.goldens, .kind = "hip/gfx90a", .model = "MI210");
    ADD(recording.goldens, .kind = "hip/gfx90a", .model = "MI210");
    ADD(recording.goldens, .kind = "hip/gfx90a", .model = "../AMD Instinct MI250X/MI250 (é)");
    ADD(recording.goldens, .kind = "ref", .model = "..");
    const rp_golden *goldens = recording.goldens.items;
    assert_ptr_equal(rp_recording_find_golden(&recording, "hip/gfx90a", "MI210"), goldens + 1);
    assert_ptr_equal(rp_recording_find_golden(&recording, "hip/gfx90a", "other"), goldens + 2);
    assert_null(rp_recording_find_golden(&recording, "hip/gfx942", "MI210"));
    assert_string_equal(rp_golden_model_file_name(arena, goldens + 2), "AMD-Instinct-MI250X-MI250");
    assert_string_equal(rp_golden_model_file_name(arena, goldens + 3), "unknown");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(the_sample_comes_back),
        ARENA_TEST(the_frozen_sample_still_reads),
        ARENA_TEST(blobs_of_awkward_sizes_come_back),
        ARENA_TEST(a_terabyte_of_zeros_opens),
        ARENA_TEST(a_buffer_over_4_gib_comes_back),
        ARENA_TEST(planes_are_as_specified),
        ARENA_TEST(shuffling_is_used_where_it_helps),
        ARENA_TEST(chunks_from_many_threads_are_stored_once),
        ARENA_TEST(a_thin_archive_borrows_its_chunks),
        ARENA_TEST(unknown_fields_keep_their_place_and_their_chunks),
        ARENA_TEST(a_full_disk_is_an_error),
        ARENA_TEST(the_newest_golden_of_the_model_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
