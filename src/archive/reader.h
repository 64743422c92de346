/* Reading archives. Every fault in a file is RP_INVALID, and says where it is. */
#ifndef RP_ARCHIVE_READER_H
#define RP_ARCHIVE_READER_H

#include "archive/recording.h"

typedef struct {
    rp_recording recording;
    rp_store *store; /* checks each chunk as it is read */
    int fd;
    uint64_t version, file_size;
    uint64_t chunk_count, chunk_bytes; /* distinct chunks, and their size before compression */
} rp_archive;

/* Reads the index and the recording, and checks their digests, their sense, the round trip, and
 * that every chunk they need is listed. It lives in the arena. Errors start with the path; those
 * of the other calls here do not. */
rp_error *rp_archive_open(rp_arena *arena, const char *path, rp_archive **out_archive);

/* The same from a descriptor that stays the caller's, and without asking that the archive holds
 * every chunk it needs: see rp_writer_finish_thin. */
rp_error *rp_archive_open_thin(rp_arena *arena, int fd, rp_archive **out_archive);

/* Begins to load its recording on a thread, for the next call of those two, which waits for that.
 * One of many steps takes as long as starting a driver. Only a process's first call does so. */
void rp_archive_read_ahead(int fd);

/* The digest of every compressed byte, with no decompression. */
rp_error *rp_archive_check_frames(const rp_archive *archive);

/* That, every chunk's digest, every output's SHA-256 and every recipe, in bounded memory. */
rp_error *rp_archive_verify(const rp_archive *archive);

#endif
