/* The frames of one file, being read or written, and the store of its chunks. Thread-safe. */
#ifndef RP_ARCHIVE_CHUNK_STORE_H
#define RP_ARCHIVE_CHUNK_STORE_H

#include "archive/index.h"
#include "archive/recording.h"

#include <pthread.h>

typedef struct {
    rp_store store; /* first, so that the store leads back here */
    int fd;
    rp_index index; /* of a finished file; empty while it is written */
    void *tree;     /* of the chunks' frames */
    pthread_mutex_t tree_lock;
} rp_chunk_store;

rp_chunk_store *rp_chunk_store_new(rp_arena *arena, int fd);
/* NULL if the store is of another kind. */
rp_chunk_store *rp_chunk_store_of(rp_store *store);

/* The frame must live as long as the chunk store. False if its chunk is there already. */
bool rp_chunk_store_add(rp_chunk_store *chunk_store, const rp_frame *frame);
const rp_frame *rp_chunk_store_find(rp_chunk_store *chunk_store, const rp_digest *chunk);

/* As rp_chunk_decode, from the file. The workspace's frame has room for the chunk once it is
 * read, and NULL for `out_data` leaves it there. */
rp_error *rp_chunk_store_read(rp_chunk_store *chunk_store, const rp_frame *frame,
                              rp_workspace *workspace, void *out_data);

/* Whether every chunk that the recording needs is here, with the size it needs. */
rp_error *rp_chunk_store_check_holds(rp_chunk_store *chunk_store, const rp_recording *recording);
/* The same for one blob, but it does not say what is missing. */
bool rp_chunk_store_holds(rp_chunk_store *chunk_store, const rp_blob *blob);

#endif
