/* Bulk data: cut into chunks, each known by its SHA-256, and fetched from a store. */
#ifndef RP_PROGRAM_BLOB_H
#define RP_PROGRAM_BLOB_H

#include "base/digest.h"

/* Every chunk of a blob but the last has this size. Part of the archive format. */
#define RP_CHUNK_SIZE ((size_t)4 << 20)

typedef struct {
    uint64_t size;
    RP_LIST(rp_digest) chunks;
    rp_bytes unknown;
} rp_blob;

static inline size_t rp_chunk_count(uint64_t size)
{
    return size / RP_CHUNK_SIZE + (size % RP_CHUNK_SIZE != 0);
}

static inline size_t rp_chunk_size(uint64_t size, size_t chunk)
{
    return RP_MIN(RP_CHUNK_SIZE, size - chunk * RP_CHUNK_SIZE);
}

/* Its digests are zeros. */
rp_blob rp_blob_new(rp_arena *arena, uint64_t size);
bool rp_blob_equal(const rp_blob *a, const rp_blob *b);

/* Where chunks are: memory, or an archive. Its calls are thread-safe. */
typedef struct rp_store rp_store;
struct rp_store {
    bool (*has)(rp_store *store, const rp_digest *digest);
    /* Gives only bytes that have this digest and this size. */
    rp_error *(*read)(rp_store *store, const rp_digest *digest, void *out_data, size_t size);
    /* The same for a caller that will check the digest itself; may be NULL. */
    rp_error *(*read_unchecked)(rp_store *store, const rp_digest *digest, void *out_data,
                                size_t size);
    rp_store *next; /* asked for what this one lacks */
};

/* Looks along the chain of stores. A chunk that none has is RP_INVALID. */
rp_error *rp_blob_read_chunk(rp_store *store, const rp_blob *blob, size_t chunk, void *out_data);
/* The caller must check the bytes against their digest before anything uses them. */
rp_error *rp_blob_read_chunk_unchecked(rp_store *store, const rp_blob *blob, size_t chunk,
                                       void *out_data);
enum { RP_MOST_WHOLE_BLOB_MIB = 2047 };
/* The whole blob with a NUL after it: for sources and binaries, not tensors. */
rp_error *rp_blob_read(rp_arena *arena, rp_store *store, const rp_blob *blob, rp_bytes *out_bytes);

/* A store of bytes that are in memory already. */
rp_store *rp_memory_store_new(rp_arena *arena);
/* Hashes `bytes` on all cores and keeps no copy: they must live as long as the store. A request
 * to stop leaves digests out; no chunk can be read after one, so they are never used. */
rp_blob rp_memory_store_add(rp_store *store, rp_bytes bytes);

#endif
