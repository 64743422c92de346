/* One spool's archive as it grows, in the capture's folder: SPOOL.archive, and SPOOL.digests with
 * the digest of each piece. Whenever the process dies, each piece is in there or in its own file.
 */
#ifndef RP_CAPTURE_PACK_H
#define RP_CAPTURE_PACK_H

#include "archive/reader.h"
#include "archive/writer.h"
#include "capture/phase.h"

typedef struct rp_pack rp_pack;
typedef RP_LIST(rp_digest) rp_digests;

/* Begins one, or goes on with what an earlier command wrote. */
rp_error *rp_pack_open(rp_arena *arena, const char *spool, rp_pack **out_pack);

const char *rp_pack_path(const rp_pack *pack);
rp_writer *rp_pack_writer(const rp_pack *pack);

/* Stores the piece in this file, and removes the file. Thread-safe. */
rp_error *rp_pack_take_piece(rp_pack *pack, const char *path, uint64_t number);
/* By their numbers; zeros for one that is not stored. */
rp_error *rp_pack_piece_digests(rp_arena *arena, const rp_pack *pack, rp_digests *out_digests);

/* Makes it an archive of this recording, with any new chunks from `sources`, and opens that. A
 * file that has another name as well is left alone, and copied. After a failure the file is the
 * archive that it was, and cannot be sealed again. */
rp_error *rp_pack_seal(rp_pack *pack, const rp_recording *recording, rp_store *sources,
                       rp_archive **out_archive);

/* Waits until the disk has it. */
rp_error *rp_pack_flush(const rp_pack *pack, rp_phase_listener listener);

#endif
