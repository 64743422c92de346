/* An input is a file, or what `zstd -dc` makes of one. Either gets right digests here, as it would
 * from somebody who wrote it on purpose. */
#include "align/stages.h"
#include "archive/chunk_store.h"
#include "archive/codec/cursor.h"
#include "archive/reader.h"
#include "archive/writer.h"
#include "audit/sitting.h"
#include "base/file.h"
#include "base/text.h"
#include "bisect/reduce/standalone.h"
#include "fuzz/fuzz.h"
#include "ops/ops.h"
#include "report/inspect.h"
#include "report/inspect_json.h"
#include "workflow/extract.h"

#include <fcntl.h>

enum { CLOSING_SIZE = 44, OPENING_SIZE = 8 };

static const char *with_sound_index(rp_arena *arena, rp_bytes input)
{
    uint8_t *copy = rp_copy(arena, input.data, input.size), *end = copy + input.size;
    uint32_t index_size = UINT32_MAX;
    if (input.size > CLOSING_SIZE) memcpy(&index_size, end - CLOSING_SIZE, sizeof index_size);
    size_t whole = (size_t)index_size + OPENING_SIZE + CLOSING_SIZE;
    if (whole <= input.size) {
        rp_digest digest = rp_sha256(end - whole, whole - sizeof digest);
        memcpy(end - sizeof digest, &digest, sizeof digest);
    }
    return fuzz_file(arena, (rp_bytes){copy, input.size});
}

/* As a chunk's map has them: the size of its first value, and the digest at its end. */
static void describe_chunk(rp_bytes map, rp_frame *frame)
{
    enum {
        BEFORE_DATA = sizeof "\x83\xa4"
                             "data" -
                      1
    };
    frame->chunk_size = 1;
    if (map.size < BEFORE_DATA + sizeof frame->chunk) return;
    memcpy(&frame->chunk, map.data + map.size - sizeof frame->chunk, sizeof frame->chunk);
    rp_cursor cursor = rp_cursor_over((rp_bytes){map.data + BEFORE_DATA, map.size - BEFORE_DATA});
    msgpack_object data;
    rp_error_free(rp_cursor_next(&cursor, &data));
    if (data.type == MSGPACK_OBJECT_BIN) frame->chunk_size = data.via.bin.size;
}

static rp_error *seal(rp_arena *arena, rp_bytes stream, const char **out_path)
{
    *out_path = fuzz_file(arena, (rp_bytes){0});
    int fd = open(*out_path, O_WRONLY | O_CLOEXEC);
    rp_arena_own_fd(arena, fd);
    rp_index index = {0};
    uint64_t offset = 0;
    while (stream.size) {
        RP_WORKSPACE(workspace);
        rp_bytes value = fuzz_first_value(stream);
        stream = (rp_bytes){stream.data + value.size, stream.size - value.size};
        rp_space_append(&workspace->content, value.data, value.size);
        rp_frame_compress(workspace, 1, 1);
        rp_frame *frame = RP_PUSH(arena, index.frames);
        frame->size = workspace->frame.size;
        frame->sha256 = rp_sha256(workspace->frame.data, frame->size);
        if (offset && stream.size) describe_chunk(value, frame);
        RP_TRY(rp_write_at(fd, workspace->frame.data, frame->size, offset));
        offset += frame->size;
    }
    return rp_index_write(fd, offset, &index);
}

static void inspect(rp_arena *arena, const rp_archive *archive)
{
    rp_text_builder builder;
    rp_inspect_print(rp_text_begin(&builder), "a", archive);
    json_decref(rp_inspect_json("a", archive));
    rp_text_end(arena, &builder);
}

static rp_error *save_again(rp_arena *arena, const rp_archive *archive)
{
    const char *path = fuzz_file(arena, (rp_bytes){0});
    int fd = open(path, O_RDWR | O_CLOEXEC);
    rp_arena_own_fd(arena, fd);
    rp_writer *writer;
    rp_archive *again;
    RP_TRY(rp_writer_begin(arena, fd, &writer));
    RP_TRY(rp_writer_finish(writer, &archive->recording, archive->store));
    fuzz_require(!rp_archive_open(arena, path, &again) &&
                     rp_program_equal(&again->recording.program, &archive->recording.program),
                 "what is saved opens as the same program");
    return NULL;
}

rp_error *fuzz_archive(rp_arena *arena, rp_bytes input)
{
    const char *path, *folder, *why_no_program;
    if (input.size && input.data[0] == (ZSTD_MAGICNUMBER & 0xff))
        path = with_sound_index(arena, input);
    else
        RP_TRY(seal(arena, input, &path));
    rp_archive *archive;
    RP_TRY(rp_archive_open(arena, path, &archive));
    inspect(arena, archive);
    rp_ops *ops;
    rp_error_free(rp_ops_new(arena, &archive->recording.program, archive->store, NULL, &ops));
    rp_error_free(save_again(arena, archive));

    rp_stages_of(arena, &archive->recording.program, &archive->recording.program,
                 rp_call_has_oracle);

    if (rp_recording_data_size(&archive->recording) > FUZZ_MOST_BYTES) return NULL;
    rp_error_free(rp_archive_verify(archive));
    RP_TRY(rp_scratch_folder(arena, rp_temporary_root(), &folder));
    rp_extract_more *more = rp_can_stand_alone(&archive->recording) ? rp_write_standalone : NULL;
    return rp_extract(arena, archive, folder, more, &why_no_program);
}
