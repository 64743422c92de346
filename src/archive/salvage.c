#include "archive/salvage.h"

#include "archive/chunk.h"
#include "base/parallel.h"

#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    int fd;
    rp_frame *frames;
} salvage;

static rp_error *find_frames(rp_arena *arena, int fd, uint64_t offset, rp_index *index)
{
    off_t size = lseek(fd, 0, SEEK_END);
    if (size <= (off_t)offset) return NULL;
    uint8_t *file = mmap(NULL, (size_t)size, PROT_READ, MAP_SHARED, fd, 0);
    if (file == MAP_FAILED) return rp_fail_errno(RP_FAILED, "reading");
    for (size_t length; offset < (uint64_t)size; offset += length) {
        length = ZSTD_findFrameCompressedSize(file + offset, (size_t)size - offset);
        if (ZSTD_isError(length)) break;
        *RP_PUSH(arena, index->frames) = (rp_frame){.size = length, .offset = offset};
    }
    munmap(file, (size_t)size);
    return NULL;
}

static rp_error *identify(void *context, size_t index)
{
    const salvage *self = context;
    rp_frame *frame = &self->frames[index];
    RP_WORKSPACE(workspace);
    RP_TRY(rp_frame_read(workspace, self->fd, frame, false));
    frame->sha256 = rp_sha256(workspace->frame.data, frame->size);
    rp_error *error = rp_chunk_identify(workspace, &frame->chunk, &frame->chunk_size);
    if (error) frame->chunk_size = 0;
    rp_error_free(error);
    return NULL;
}

rp_error *rp_salvage_chunks(rp_arena *arena, int fd, uint64_t offset, rp_index *out_index)
{
    rp_index found = {0};
    RP_TRY(find_frames(arena, fd, offset, &found));
    RP_TRY(rp_parallel_for(found.frames.count, identify, &(salvage){fd, found.frames.items}));
    size_t whole = 0;
    while (whole < found.frames.count && found.frames.items[whole].chunk_size)
        whole++;
    found.frames.count = whole;
    *out_index = found;
    return NULL;
}
