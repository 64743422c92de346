/* One zstd frame at a time, in memory that is used again. */
#ifndef RP_ARCHIVE_FRAME_H
#define RP_ARCHIVE_FRAME_H

#include "archive/codec/codec.h"

#include <zstd.h>

typedef struct rp_workspace {
    rp_space frame, content;
    ZSTD_CCtx *compressor;
    ZSTD_DCtx *decompressor;
    struct rp_workspace *next;
} rp_workspace;

/* Workspaces are shared by all archives, so that their memory follows the number of threads. */
rp_workspace *rp_workspace_take(void);
void rp_workspace_leave_scope(rp_workspace **workspace);

/* Declares a workspace, with nothing in it, that is given back at the end of the scope. */
#define RP_WORKSPACE(name)                                                                         \
    rp_workspace *(name) __attribute__((cleanup(rp_workspace_leave_scope))) = rp_workspace_take()

static inline rp_bytes rp_space_bytes(rp_space space)
{
    return (rp_bytes){space.data, space.size};
}

/* Content to frame, as `pieces` equal parts that share no block, and so no entropy table. */
void rp_frame_compress(rp_workspace *workspace, int level, size_t pieces);

/* Frame to content. Refuses all but exactly one frame that declares `limit` bytes or fewer. */
rp_error *rp_frame_decompress(rp_workspace *workspace, uint64_t limit);
/* The same for a frame in a file, of which the workspace holds only a piece at a time. */
rp_error *rp_frame_decompress_from(rp_workspace *workspace, int fd, uint64_t offset, uint64_t size,
                                   uint64_t limit);

#endif
