/* The two ends of the file: the header's frame, and the closing frame that lists all the others. */
#ifndef RP_ARCHIVE_INDEX_H
#define RP_ARCHIVE_INDEX_H

#include "archive/frame.h"

typedef struct {
    rp_digest chunk;     /* of a chunk's frame: the chunk's digest, */
    uint64_t chunk_size; /* and its size */
    rp_digest sha256;    /* of the frame as it is in the file */
    uint64_t size;
    uint64_t offset; /* not saved: each frame follows the one before */
    rp_bytes unknown;
} rp_frame;

typedef struct {
    RP_LIST(rp_frame) frames; /* the header, the chunks, the recording */
    rp_bytes unknown;
} rp_index;

/* Leaves the header's frame in the workspace. */
void rp_header_encode(rp_workspace *workspace);
/* Whether this is an archive, of a version that this release reads. */
rp_error *rp_header_read(int fd, uint64_t file_size, uint64_t *out_version,
                         uint64_t *out_frame_size);

/* Writes the closing frame at `offset`, and ends the file there. */
rp_error *rp_index_write(int fd, uint64_t offset, const rp_index *index);
/* Checks its digest, that each frame is within the limits, and that together they fill the file. */
rp_error *rp_index_read(rp_arena *arena, int fd, uint64_t file_size, rp_index *out_index);

/* Reads a frame into the workspace; `check` compares it with its digest. */
rp_error *rp_frame_read(rp_workspace *workspace, int fd, const rp_frame *frame, bool check);

#endif
