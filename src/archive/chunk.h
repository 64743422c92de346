/* A chunk's bytes to its frame, and back. */
#ifndef RP_ARCHIVE_CHUNK_H
#define RP_ARCHIVE_CHUNK_H

#include "archive/frame.h"
#include "tensor/type.h"

/* Leaves the frame in the workspace. With RP_BYTES, finds the elements' width by trial. */
void rp_chunk_encode(rp_workspace *workspace, const rp_digest *digest, rp_bytes data, rp_type type);

/* From the workspace's content. Gives only bytes of this size, and if `checked`, only those that
 * have this digest. */
rp_error *rp_chunk_decode(const rp_workspace *workspace, const rp_digest *digest, bool checked,
                          void *out_data, size_t size);

/* The digest and the size that the workspace's frame claims; RP_INVALID if it is no chunk's. */
rp_error *rp_chunk_identify(rp_workspace *workspace, rp_digest *out_digest, uint64_t *out_size);

#endif
