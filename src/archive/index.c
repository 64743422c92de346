#include "archive/index.h"

#include "archive/bounds.h"
#include "base/file.h"
#include "base/text.h"
#include "program/blob.h"
#include "reprise/version.h"

#include <endian.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *format;
    uint64_t version;
    rp_bytes unknown;
} rp_header;

// clang-format off
RP_SCHEMA(rp_header,
    RP_FIELD(rp_header, format),
    RP_FIELD(rp_header, version));

RP_SCHEMA(rp_frame,
    RP_FIELD(rp_frame, chunk),
    RP_FIELD(rp_frame, chunk_size),
    RP_FIELD(rp_frame, sha256),
    RP_FIELD(rp_frame, size));

RP_SCHEMA(rp_index,
    RP_FIELD_STRUCTS(rp_index, frames, rp_frame));
// clang-format on

/* What stands before and after the index in the closing frame. Integers are little-endian. */
typedef struct {
    uint32_t magic, size;
} opening;

typedef struct {
    uint32_t index_size;
    char tag[8];
    rp_digest sha256; /* of all of the closing frame before it */
} closing;

_Static_assert(sizeof(opening) == 8 && sizeof(closing) == 44, "these are the file's layout");

static const char FORMAT[8] = "reprise";

static opening opening_for(size_t index_size)
{
    return (opening){htole32(ZSTD_MAGIC_SKIPPABLE_START + 2),
                     htole32((uint32_t)(index_size + sizeof(closing)))};
}

void rp_header_encode(rp_workspace *workspace)
{
    rp_header header = {.format = FORMAT, .version = REPRISE_FORMAT_VERSION};
    rp_codec_save(&rp_header_schema, &header, &workspace->content);
    rp_frame_compress(workspace, 1, 1);
}

rp_error *rp_header_read(int fd, uint64_t file_size, uint64_t *out_version,
                         uint64_t *out_frame_size)
{
    RP_SCRATCH(scratch);
    RP_WORKSPACE(workspace);
    rp_space *frame = &workspace->frame;
    RP_TRY(rp_frame_read(workspace, fd, &(rp_frame){.size = RP_MIN(file_size, RP_LIMIT_HEADER)},
                         false));
    static const char lfs[] = "version https://git-lfs";
    if (frame->size >= sizeof lfs && memcmp(frame->data, lfs, sizeof lfs - 1) == 0)
        return rp_fail(RP_INVALID,
                       "not a reprise archive but a Git LFS pointer: run `git lfs pull`");
    frame->size = RP_MIN(frame->size, ZSTD_findFrameCompressedSize(frame->data, frame->size));

    rp_header header = {0};
    rp_error *error = rp_frame_decompress(workspace, RP_LIMIT_HEADER);
    if (!error)
        error = rp_codec_load(scratch, &rp_header_schema, rp_space_bytes(workspace->content), true,
                              &header);
    if (!rp_same_text(header.format, FORMAT) || !header.version)
        return rp_error_first(
            rp_fail(RP_INVALID, "not a reprise archive%s", file_size ? "" : ": the file is empty"),
            error);
    if (header.version > REPRISE_FORMAT_VERSION)
        return rp_error_first(
            rp_fail(RP_INVALID,
                    "needs a release of reprise that reads format version %" PRIu64
                    "; this one (%s) reads up to version %d",
                    header.version, REPRISE_VERSION, REPRISE_FORMAT_VERSION),
            error);
    *out_version = header.version;
    *out_frame_size = frame->size;
    return rp_wrap(error, "the header");
}

static rp_error *check_index_size(uint64_t size)
{
    if (size <= RP_LIMIT_INDEX) return NULL;
    return rp_fail(RP_INVALID, "an index of %" PRIu64 " bytes is past the limit of %" PRIu64, size,
                   RP_LIMIT_INDEX);
}

rp_error *rp_index_write(int fd, uint64_t offset, const rp_index *index)
{
    RP_WORKSPACE(workspace);
    rp_space *frame = &workspace->frame;
    rp_space_append(frame, &(opening){0}, sizeof(opening));
    rp_codec_save(&rp_index_schema, index, frame);
    size_t size = frame->size - sizeof(opening);
    RP_TRY(check_index_size(size));

    opening head = opening_for(size);
    memcpy(frame->data, &head, sizeof head);
    closing tail = {.index_size = htole32((uint32_t)size)};
    memcpy(tail.tag, FORMAT, sizeof tail.tag);
    rp_space_append(frame, &tail, offsetof(closing, sha256));
    tail.sha256 = rp_sha256(frame->data, frame->size);
    rp_space_append(frame, &tail.sha256, sizeof tail.sha256);

    RP_TRY(rp_write_at(fd, frame->data, frame->size, offset));
    /* A write that failed earlier may have left more. */
    return ftruncate(fd, (off_t)(offset + frame->size)) ? rp_fail_errno(RP_FAILED, "writing")
                                                        : NULL;
}

/* Gives each frame its offset. */
static rp_error *lay_out(rp_index *index, uint64_t end)
{
    size_t count = index->frames.count;
    uint64_t offset = 0;
    for (size_t i = 0; i < count; i++) {
        rp_frame *frame = &index->frames.items[i];
        bool is_chunk = i > 0 && i < count - 1;
        uint64_t limit = is_chunk ? frame->chunk_size + RP_LIMIT_CHUNK_EXTRA : RP_LIMIT_RECORDING;
        if (is_chunk != (frame->chunk_size > 0) || frame->chunk_size > RP_CHUNK_SIZE ||
            !frame->size || frame->size > limit)
            return rp_fail(RP_INVALID, "frames[%zu]: a size is outside its limits", i);
        if (frame->size > end - offset)
            return rp_fail(RP_INVALID, "it lists more than the file holds");
        frame->offset = offset;
        offset += frame->size;
    }
    if (count < 2 || offset != end) return rp_fail(RP_INVALID, "it lists less than the file holds");
    return NULL;
}

rp_error *rp_index_read(rp_arena *arena, int fd, uint64_t file_size, rp_index *out_index)
{
    const size_t around = sizeof(opening) + sizeof(closing);
    closing tail = {0};
    if (file_size >= around) RP_TRY(rp_read_at(fd, &tail, sizeof tail, file_size - sizeof tail));
    if (memcmp(tail.tag, FORMAT, sizeof tail.tag) != 0)
        return rp_fail(RP_INVALID, "no index at its end: the file is cut short or damaged");
    uint64_t size = le32toh(tail.index_size);
    RP_TRY(check_index_size(size));

    opening head = {0}, expected = opening_for(size);
    rp_frame frame = {.sha256 = tail.sha256,
                      .size = size + around - sizeof tail.sha256,
                      .offset = file_size - around - size};
    if (size <= file_size - around) RP_TRY(rp_read_at(fd, &head, sizeof head, frame.offset));
    if (memcmp(&head, &expected, sizeof head) != 0)
        return rp_fail(RP_INVALID, "the index: damaged: it does not start where its end says");

    RP_WORKSPACE(workspace);
    rp_error *error = rp_frame_read(workspace, fd, &frame, true);
    if (!error)
        error =
            rp_codec_load(arena, &rp_index_schema,
                          (rp_bytes){workspace->frame.data + sizeof head, size}, false, out_index);
    if (!error) error = lay_out(out_index, frame.offset);
    return rp_wrap(error, "the index");
}

rp_error *rp_frame_read(rp_workspace *workspace, int fd, const rp_frame *frame, bool check)
{
    rp_space_reserve(&workspace->frame, frame->size);
    RP_TRY(rp_read_at(fd, workspace->frame.data, frame->size, frame->offset));
    workspace->frame.size = frame->size;
    if (!check) return NULL;
    rp_digest actual = rp_sha256(workspace->frame.data, frame->size);
    if (rp_digest_equal(&actual, &frame->sha256)) return NULL;
    return rp_fail(RP_INVALID,
                   "damaged: the %" PRIu64 " bytes at offset %" PRIu64 " do not have their digest",
                   frame->size, frame->offset);
}
