#define ZSTD_STATIC_LINKING_ONLY /* for the decompressor's parameters */
#include "archive/frame.h"

#include "base/file.h"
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

static rp_error *not_one_frame(void)
{
    return rp_fail(RP_INVALID, "damaged: not one zstd frame that declares its size");
}

/* The workspace has the frame's start. */
static rp_error *begin_decompressing(rp_workspace *workspace, uint64_t limit,
                                     ZSTD_outBuffer *out_content)
{
    uint64_t size = ZSTD_getFrameContentSize(workspace->frame.data, workspace->frame.size);
    if (size >= ZSTD_CONTENTSIZE_ERROR) return not_one_frame();
    if (size > limit)
        return rp_fail(RP_INVALID, "expands to %" PRIu64 " bytes, past its limit of %" PRIu64, size,
                       limit);

    if (!workspace->decompressor) {
        workspace->decompressor = ZSTD_createDCtx();
        if (!workspace->decompressor) rp_out_of_memory();
        /* Everything is checked against a SHA-256. */
        ZSTD_DCtx_setParameter(workspace->decompressor, ZSTD_d_forceIgnoreChecksum, 1);
        /* The content is the window, so that one of any size costs no memory. */
        ZSTD_DCtx_setParameter(workspace->decompressor, ZSTD_d_stableOutBuffer, 1);
        ZSTD_DCtx_setParameter(workspace->decompressor, ZSTD_d_windowLogMax, ZSTD_WINDOWLOG_MAX);
    }
    ZSTD_DCtx_reset(workspace->decompressor, ZSTD_reset_session_only);
    rp_space_reserve(&workspace->content, size);
    *out_content = (ZSTD_outBuffer){workspace->content.data, size, 0};
    return NULL;
}

static rp_error *decompress_piece(rp_workspace *workspace, bool is_last, ZSTD_outBuffer *content)
{
    ZSTD_inBuffer piece = {workspace->frame.data, workspace->frame.size, 0};
    size_t wanted = ZSTD_decompressStream(workspace->decompressor, content, &piece);
    if (ZSTD_isError(wanted)) return rp_fail(RP_INVALID, "damaged: %s", ZSTD_getErrorName(wanted));
    workspace->content.size = content->pos;
    return piece.pos == piece.size && is_last == !wanted ? NULL : not_one_frame();
}

rp_error *rp_frame_decompress(rp_workspace *workspace, uint64_t limit)
{
    ZSTD_outBuffer content = {0};
    RP_TRY(begin_decompressing(workspace, limit, &content));
    return decompress_piece(workspace, true, &content);
}

rp_error *rp_frame_decompress_from(rp_workspace *workspace, int fd, uint64_t offset, uint64_t size,
                                   uint64_t limit)
{
    /* This much stays in a core's cache. With many threads, memory sets the speed. */
    enum { PIECE_SIZE = 256 << 10 };
    rp_space *piece = &workspace->frame;
    ZSTD_outBuffer content = {0};
    rp_space_reserve(piece, RP_MIN(size, PIECE_SIZE));
    uint64_t done = 0;
    do {
        piece->size = RP_MIN(size - done, PIECE_SIZE);
        RP_TRY(rp_read_at(fd, piece->data, piece->size, offset + done));
        if (!done) RP_TRY(begin_decompressing(workspace, limit, &content));
        done += piece->size;
        RP_TRY(decompress_piece(workspace, done == size, &content));
    } while (done < size);
    return NULL;
}
