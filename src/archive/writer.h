/* Writing archives: chunks as they come, then the recording and the index. */
#ifndef RP_ARCHIVE_WRITER_H
#define RP_ARCHIVE_WRITER_H

#include "archive/recording.h"

typedef struct rp_writer rp_writer;

/* Starts an archive in an empty file, open for reading and writing, that stays the caller's. */
rp_error *rp_writer_begin(rp_arena *arena, int fd, rp_writer **out_writer);

/* The same in a file that this build began. The whole chunks in it stay, and the rest will go. */
rp_error *rp_writer_resume(rp_arena *arena, int fd, rp_writer **out_writer);
/* Lets a sealed file be sealed again. Gives the offset from which that will write over it. */
uint64_t rp_writer_reopen(rp_writer *writer);

/* Stores a chunk, unless it is there already. Thread-safe. `type` is a hint for compression. */
rp_error *rp_writer_add_chunk(rp_writer *writer, const rp_digest *digest, const void *data,
                              size_t size, rp_type type);
/* Cuts, hashes and stores bytes; the blob lives in the writer's arena. */
rp_error *rp_writer_add_blob(rp_writer *writer, rp_bytes bytes, rp_blob *out_blob);
/* Copies every chunk of an archive's store, needed or not. */
rp_error *rp_writer_add_archive(rp_writer *writer, rp_store *archive_store);

/* The chunks added so far. */
rp_store *rp_writer_store(rp_writer *writer);

/* Adds the chunks that the recording needs, its unknown fields' too, from the chain of `sources`,
 * on all cores, and seals the file. Frames of other archives are checked and copied, never
 * compressed again. A recording that would not open is RP_INVALID. */
rp_error *rp_writer_finish(rp_writer *writer, const rp_recording *recording, rp_store *sources);

/* Seals the file with only the chunks added so far: for passing a recording between processes
 * that both have the other chunks. */
rp_error *rp_writer_finish_thin(rp_writer *writer, const rp_recording *recording);

#endif
