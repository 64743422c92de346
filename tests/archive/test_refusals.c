/* Damaged archives, ones from later releases, and ones past a limit. */
#include "archive/bounds.h"
#include "archive/chunk.h"
#include "archive/sample.h"

#include <unistd.h>

static rp_bytes contents(rp_arena *arena, draft file)
{
    rp_bytes bytes = {0};
    assert_ok(rp_file_read(arena, file.path, &bytes));
    return bytes;
}

static void every_truncation_is_invalid(void **state)
{
    draft file = save_sample(*state);
    size_t size = contents(*state, file).size;
    assert_ok(rp_write_at(file.fd, "\n", 1, size));
    assert_fails(open_and_verify(file.path), RP_INVALID, "no index at its end");
    while (size--) {
        assert_int_equal(ftruncate(file.fd, (off_t)size), 0);
        assert_fails(open_and_verify(file.path), RP_INVALID, size > 64 ? "cut short" : file.path);
    }
}

static rp_error *read_or_refuse(void *store, const rp_blob *blob, bool stored)
{
    uint8_t data[SAMPLE_SIZE];
    rp_error *error = stored ? rp_blob_read_chunk(store, blob, 0, data) : NULL;
    if (error) assert_fails(error, RP_INVALID, "the chunk at offset");
    if (error || !stored) return NULL;
    rp_digest digest = rp_sha256(data, blob->size);
    assert_true(rp_digest_equal(&digest, blob->chunks.items));
    return NULL;
}

static void every_flipped_byte_is_invalid_and_none_is_used(void **state)
{
    draft file = save_sample(*state);
    rp_bytes bytes = contents(*state, file);
    size_t opened = 0;
    for (size_t at = 0; at < bytes.size; at++) {
        const uint8_t flips[] = {0xff, (uint8_t)(1 << at % 8)};
        for (size_t i = 0; i < RP_COUNT(flips); i++) {
            RP_SCRATCH(arena);
            assert_ok(rp_write_at(file.fd, &(uint8_t){bytes.data[at] ^ flips[i]}, 1, at));
            rp_archive *archive;
            rp_error *error = rp_archive_open(arena, file.path, &archive);
            if (!error) {
                opened++;
                assert_ok(
                    rp_recording_each_blob(&archive->recording, read_or_refuse, archive->store));
                assert_fails(rp_writer_add_archive(begin(arena).writer, archive->store), RP_INVALID,
                             "damaged");
                error = rp_archive_verify(archive);
            }
            assert_fails(error, RP_INVALID, "");
        }
        assert_ok(rp_write_at(file.fd, bytes.data + at, 1, at));
    }
    assert_true(opened > SAMPLE_SIZE);
    assert_ok(open_and_verify(file.path));
}

#define HEADER                                                                                     \
    "\x82\xa6"                                                                                     \
    "format\xa7reprise\xa7version"
#define NAME "\xa4name\xa1p"
#define PROGRAM "\xa7program\x81" NAME
/* A recording that is sound but for a last field. */
#define WITH(field) "\x82" PROGRAM field

/* An archive with true digests around any header and recording; `alter` may spoil its index. */
static rp_error *open_forged(rp_bytes header, rp_bytes recording, void (*alter)(rp_frame *))
{
    RP_SCRATCH(arena);
    draft file = new_file(arena);
    rp_index index = {0};
    uint64_t offset = 0;
    for (char part = 0; part < 4; part++) {
        RP_WORKSPACE(workspace);
        rp_frame *frame = RP_PUSH(arena, index.frames);
        if (part == 1 || part == 2) {
            *frame = (rp_frame){.chunk = rp_sha256(&part, 1), .chunk_size = 1};
            rp_chunk_encode(workspace, &frame->chunk, (rp_bytes){(uint8_t *)&part, 1}, RP_BYTES);
        } else {
            rp_bytes content = part ? recording : header;
            rp_space_append(&workspace->content, content.data, content.size);
            rp_frame_compress(workspace, 1, 1);
        }
        frame->size = workspace->frame.size;
        frame->sha256 = rp_sha256(workspace->frame.data, frame->size);
        assert_ok(rp_write_at(file.fd, workspace->frame.data, frame->size, offset));
        offset += frame->size;
    }
    if (alter) alter(index.frames.items);
    assert_ok(rp_index_write(file.fd, offset, &index));
    return open_and_verify(file.path);
}

static rp_error *open_recording(rp_bytes recording)
{
    return open_forged(BYTES(HEADER "\1"), recording, NULL);
}

static void later_releases_are_named(void **state)
{
    (void)state;
    rp_bytes sound = BYTES("\x81" PROGRAM);
    assert_ok(open_forged(BYTES("\x83\xa6"
                                "format\xa7reprise\xa7version\1\xa1z\0"),
                          sound, NULL));
    assert_fails(open_forged(BYTES(HEADER "\7"), BYTES("anything"), NULL), RP_INVALID,
                 "reads format version 7;");
    assert_fails(open_forged(BYTES("\x83\xa2!x\0\xa6"
                                   "format\xa7reprise\xa7version\2"),
                             sound, NULL),
                 RP_INVALID, "version 2;");
    assert_fails(open_forged(BYTES(HEADER "\0"), sound, NULL), RP_INVALID, "not a reprise archive");
    assert_fails(open_recording(BYTES("\x81\xa7program\x82\xa8!streams\1" NAME)), RP_INVALID,
                 "newer release of reprise, one that knows the field \"!streams\"");
    assert_fails(
        open_recording(BYTES("\x81\xa7program\x82" NAME "\xa5steps\x91\x81\xa4kind\xa5w\33ait")),
        RP_INVALID,
        "steps[0]: kind: needs a newer release of reprise, one that knows the value \"w?ait\"");
}

static void other_files_are_named(void **state)
{
    const char *folder = temporary_folder(*state);
    const char *const files[][2] = {
        {"", "the file is empty"},
        {"name: saxpy\n", "not a reprise archive"},
        {"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"}};
    for (size_t i = 0; i < RP_COUNT(files); i++)
        assert_fails(open_and_verify(write_text(*state, folder, "a.reprise", files[i][0])),
                     RP_INVALID, files[i][1]);
    assert_fails(open_and_verify(folder), RP_INVALID, "is a folder");
}

static void only_the_one_encoding_is_taken(void **state)
{
    (void)state;
    const struct {
        rp_bytes recording;
        const char *message;
    } cases[] = {
        {BYTES("\x90"), "expected a map"},
        {BYTES("\x81" PROGRAM "\0"), "nothing after"},
        {BYTES(WITH(PROGRAM)), "repeated or out of order"},
        {BYTES(WITH("\xa1"
                    "a\0")),
         "repeated or out of order"},
        {BYTES(WITH("\1\1")), "no name"},
        {BYTES(WITH("\xa1z\xc1")), "not MessagePack"},
        {BYTES(WITH("\xa9reference\x90")), "round trip"},
        {BYTES(WITH("\xa9reference\1")), "reference: expected an array"},
        {BYTES("\x81\xa7program\x82" NAME "\xa4seed\0"), "round trip"},
        {BYTES("\x81\xa7program\x82" NAME "\xa4seed\xcc\1"), "round trip"},
        {BYTES("\x81\xa7program\x82" NAME "\xa4seed\xff"), "program: seed: expected an unsigned"},
        {BYTES("\x81\xa7program\x81\xa4name\xa1\xff"), "round trip"},
        {BYTES("\x81\xa7program\x81\xa4name\xa2p\0"), "NUL"},
        {BYTES("\x81\xa7program\x81\xa4name\xa2.."), "cannot name a file"},
        /* Counts and lengths of 2^32 - 1. */
        {BYTES(WITH("\xa9reference\xdd\xff\xff\xff\xff")), "longer than the data"},
        {BYTES(WITH("\xa1z\xdf\xff\xff\xff\xff")), "longer than the data"},
        {BYTES(WITH("\xa1z\xc6\xff\xff\xff\xff")), "longer than the data"},
        {BYTES(WITH("\xa1z\xc9\xff\xff\xff\xff\1")), "z: "},
    };
    for (size_t i = 0; i < RP_COUNT(cases); i++)
        assert_fails(open_recording(cases[i].recording), RP_INVALID, cases[i].message);
}

/* `start`, and then a byte many times. */
static rp_bytes repeated(rp_arena *arena, rp_bytes start, uint8_t byte, size_t count)
{
    uint8_t *data = RP_NEW(arena, uint8_t, start.size + count + 1);
    memset(mempcpy(data, start.data, start.size), byte, count);
    return (rp_bytes){data, start.size + count};
}

static void limits_are_kept(void **state)
{
    rp_arena *arena = *state;
    for (size_t depth = RP_LIMIT_NESTING; depth < RP_LIMIT_NESTING + 2; depth++) {
        rp_bytes nested = repeated(arena, BYTES(WITH("\xa1z")), 0x91, depth);
        nested.size++;
        if (depth == RP_LIMIT_NESTING)
            assert_ok(open_recording(nested));
        else
            assert_fails(open_recording(nested), RP_INVALID, "nested deeper than the limit of 32");
    }
    rp_bytes zeros = repeated(arena, BYTES(WITH("\xa1z\xc6\2\0\0\0")), 0, 1 << 25);
    assert_fails(open_recording(zeros), RP_INVALID, "past its limit");
    assert_fails(
        open_recording(repeated(arena, BYTES("\x81\xa7goldens\xdd\0\x10\0\0"), 0x80, 1 << 20)),
        RP_INVALID, "more memory than the limit");

    /* The writer keeps under the limit on expansion, however well the recording compresses. */
    size_t program_size = sizeof "\x82" PROGRAM - 1;
    rp_recording recording = {.program.name = "p",
                              .unknown = {zeros.data + program_size, zeros.size - program_size}};
    assert_ok(open_and_verify(save(arena, &recording, NULL).path));

    recording.program.steps.count = RP_LIMIT_STEPS + 1;
    assert_fails(rp_recording_check(&recording), RP_INVALID, "16777217 steps are past the limit");
    recording = plain_recording(arena, (rp_values){.blob.size = RP_LIMIT_BLOB + 1});
    assert_fails(rp_recording_check(&recording), RP_INVALID, "past the limit");
}

// clang-format off
static void leave_a_gap(rp_frame *frames) { frames[3].size--; }
static void run_over(rp_frame *frames) { frames[3].size++; }
static void wrap_around(rp_frame *frames) { frames[1].size = UINT64_MAX; }
static void swell(rp_frame *frames) { frames[1].chunk_size = RP_CHUNK_SIZE + 1; }
static void resize(rp_frame *frames) { frames[1].chunk_size++; }
static void list_twice(rp_frame *frames) { frames[2].chunk = frames[1].chunk; }
static void mislabel(rp_frame *frames) { frames[2].chunk.bytes[0]++; }
// clang-format on

static void the_index_must_be_true(void **state)
{
    (void)state;
    const struct {
        void (*alter)(rp_frame *);
        const char *message;
    } cases[] = {{leave_a_gap, "less than"},          {run_over, "more than"},
                 {wrap_around, "outside its limits"}, {swell, "outside its limits"},
                 {resize, "not the chunk"},           {list_twice, "listed twice"},
                 {mislabel, "not the chunk"}};
    for (size_t i = 0; i < RP_COUNT(cases); i++)
        assert_fails(open_forged(BYTES(HEADER "\1"), BYTES("\x81" PROGRAM), cases[i].alter),
                     RP_INVALID, cases[i].message);
}

/* Spoils one thing in the sample, and gives the message for it; NULL after the last. */
static const char *spoil(rp_recording *recording, int which)
{
    rp_golden *golden = recording->goldens.items;
    // clang-format off
    switch (which) {
    case 0: golden->outputs.count--; return "goldens[0]: 1 outputs, but the program has 2";
    case 1: golden->outputs.items[1].blob.size--; return "399 bytes for output x";
    case 2: golden->outputs.items[0].blob.chunks.count = 0; return "outputs[0]: blob: 0 chunks";
    case 3: golden->outputs.items[0].scale.rms = __builtin_nan(""); return "the scale of output y";
    case 4: golden->timings.count--; return "7 timings";
    case 5: golden->timings.items[2].seconds = -1; return "timings[2]";
    case 6: golden->changes.items[1].step = 8; return "no such step or buffer";
    case 7: golden->changes.items[1].buffer = 4; return "no such step or buffer";
    case 8: golden->changes.items[1].step = 1; return "out of order";
    case 9: golden->binaries.items[0].module = 2; return "no such module";
    case 10: golden->target = "../cuda"; return "its target";
    case 11: golden->kind = NULL; return "no kind";
    case 12: recording->reference.count--; return "reference: 1 entries";
    case 13: recording->reference.items[1].missing = NULL; return "neither values nor a reason";
    case 14: recording->reference.items[0].values->blob.size++; return "401 bytes for output y";
    case 15: recording->program.steps.items[4].from->buffer = 9; return "there is no buffer 9";
    case 16: golden->outputs.items[1].omitted = false; return "is missing";
    default: return NULL;
    }
    // clang-format on
}

static void parts_that_do_not_fit_are_neither_written_nor_read(void **state)
{
    rp_arena *arena = *state;
    for (int which = 0;; which++) {
        rp_archive *sound = open_archive(arena, save_sample(arena).path);
        const char *message = spoil(&sound->recording, which);
        if (!message) break;
        assert_fails(rp_writer_finish(begin(arena).writer, &sound->recording, sound->store),
                     RP_INVALID, message);
        draft file = begin(arena);
        assert_ok(rp_writer_add_archive(file.writer, sound->store));
        assert_ok(rp_writer_finish_thin(file.writer, &sound->recording));
        assert_fails(open_and_verify(file.path), RP_INVALID, message);
    }
}

static void verify_checks_what_digests_claim(void **state)
{
    rp_arena *arena = *state;
    rp_store *store = rp_memory_store_new(arena);
    rp_recording recording = sample_recording(arena, store);
    recording.program.buffers.items[0].init->recipe->seed++;
    assert_fails(open_and_verify(save(arena, &recording, store).path), RP_INVALID,
                 "generated data");
    recording.goldens.items[0].outputs.items[1].sha256.bytes[31]++;
    assert_fails(open_and_verify(save(arena, &recording, store).path), RP_INVALID,
                 "output x of golden 0");

    /* Two outputs with one SHA-256, and their chunks in different orders. */
    uint8_t *data = RP_NEW(arena, uint8_t, 3 * RP_CHUNK_SIZE);
    data[0] = 1;
    rp_values values = values_of(store, (rp_bytes){data, 3 * RP_CHUNK_SIZE});
    recording = plain_recording(arena, values);
    ADD(recording.goldens, .target = "cpu", .kind = "cpu/x86_64", .outputs = {&values, 1, 1});
    assert_ok(open_and_verify(save(arena, &recording, store).path));
    const rp_digest *chunks = values.blob.chunks.items;
    values.blob.chunks.items = (rp_digest[]){chunks[1], chunks[0], chunks[2]};
    assert_fails(open_and_verify(save(arena, &recording, store).path), RP_INVALID,
                 "golden 0 does not have its SHA-256");

    /* Other bytes under the first chunk's digest, while later chunks wait for their turn. */
    draft file = begin(arena);
    assert_ok(rp_writer_add_chunk(file.writer, chunks, data + 1, RP_CHUNK_SIZE, RP_F32));
    recording.goldens.count = 0;
    assert_ok(rp_writer_finish(file.writer, &recording, store));
    assert_fails(open_and_verify(file.path), RP_INVALID, "its bytes do not have its digest");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(every_truncation_is_invalid),
        ARENA_TEST(every_flipped_byte_is_invalid_and_none_is_used),
        ARENA_TEST(later_releases_are_named),
        ARENA_TEST(other_files_are_named),
        ARENA_TEST(only_the_one_encoding_is_taken),
        ARENA_TEST(limits_are_kept),
        ARENA_TEST(the_index_must_be_true),
        ARENA_TEST(parts_that_do_not_fit_are_neither_written_nor_read),
        ARENA_TEST(verify_checks_what_digests_claim),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
