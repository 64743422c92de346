#define ZSTD_STATIC_LINKING_ONLY /* for the name of ZSTD_d_forceIgnoreChecksum */
#include "archive/frame.h"

#include "program/blob.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t idle_lock = PTHREAD_MUTEX_INITIALIZER;
static rp_workspace *idle;

rp_workspace *rp_workspace_take(void)
{
    pthread_mutex_lock(&idle_lock);
    rp_workspace *workspace = idle;
    if (workspace) idle = workspace->next;
    pthread_mutex_unlock(&idle_lock);
    return workspace ? workspace : rp_allocate(1, sizeof *workspace);
}

/* Keeps enough for a chunk, but not what a long recording took. */
static void empty(rp_space *space)
{
    space->size = 0;
    if (space->capacity <= 2 * RP_CHUNK_SIZE) return;
    free(space->data);
    *space = (rp_space){0};
}

void rp_workspace_leave_scope(rp_workspace **workspace)
{
    empty(&(*workspace)->frame);
    empty(&(*workspace)->content);
    pthread_mutex_lock(&idle_lock);
    (*workspace)->next = idle;
    idle = *workspace;
    pthread_mutex_unlock(&idle_lock);
}

void rp_frame_compress(rp_workspace *workspace, int level, size_t pieces)
{
    if (!workspace->compressor) workspace->compressor = ZSTD_createCCtx();
    ZSTD_CCtx *compressor = workspace->compressor;
    if (!compressor) rp_out_of_memory();
    size_t size = workspace->content.size;
    ZSTD_CCtx_setParameter(compressor, ZSTD_c_compressionLevel, level);
    ZSTD_CCtx_setParameter(compressor, ZSTD_c_checksumFlag, 1); /* for `zstd -t` */
    ZSTD_CCtx_setPledgedSrcSize(compressor, size);

    enum { BLOCK_HEADER = 3 };
    rp_space_reserve(&workspace->frame, ZSTD_compressBound(size) + 2 * pieces * BLOCK_HEADER);
    ZSTD_outBuffer out = {workspace->frame.data, workspace->frame.capacity, 0};
    ZSTD_inBuffer in = {workspace->content.data, 0, 0};
    for (size_t piece = 1; piece <= pieces; piece++) {
        in.size = piece == pieces ? size : size / pieces * piece;
        /* With room for all of it, only an allocation can fail. */
        if (ZSTD_compressStream2(compressor, &out, &in,
                                 piece == pieces ? ZSTD_e_end : ZSTD_e_flush))
            rp_out_of_memory();
    }
    workspace->frame.size = out.pos;
}

rp_error *rp_frame_decompress(rp_workspace *workspace, uint64_t limit)
{
    rp_bytes frame = rp_space_bytes(workspace->frame);
    uint64_t size = ZSTD_getFrameContentSize(frame.data, frame.size);
    if (size >= ZSTD_CONTENTSIZE_ERROR ||
        ZSTD_findFrameCompressedSize(frame.data, frame.size) != frame.size)
        return rp_fail(RP_INVALID, "damaged: not one zstd frame that declares its size");
    if (size > limit)
        return rp_fail(RP_INVALID, "expands to %" PRIu64 " bytes, past its limit of %" PRIu64, size,
                       limit);

    if (!workspace->decompressor) {
        workspace->decompressor = ZSTD_createDCtx();
        if (!workspace->decompressor) rp_out_of_memory();
        /* Everything is checked against a SHA-256. */
        ZSTD_DCtx_setParameter(workspace->decompressor, ZSTD_d_forceIgnoreChecksum, 1);
    }
    rp_space_reserve(&workspace->content, size);
    size_t got = ZSTD_decompressDCtx(workspace->decompressor, workspace->content.data, size,
                                     frame.data, frame.size);
    if (ZSTD_isError(got)) return rp_fail(RP_INVALID, "damaged: %s", ZSTD_getErrorName(got));
    workspace->content.size = got;
    return NULL;
}
