/* SHA-256. */
#ifndef RP_BASE_DIGEST_H
#define RP_BASE_DIGEST_H

#include "base/arena.h"

typedef struct {
    uint8_t bytes[32];
} rp_digest;

typedef struct {
    char text[65];
} rp_digest_text;

rp_digest rp_sha256(const void *data, size_t size);
/* For searches among structs that start with a digest. */
int rp_digest_order(const void *a, const void *b);
bool rp_digest_equal(const rp_digest *a, const rp_digest *b);
rp_digest_text rp_digest_hex(const rp_digest *digest);

/* For data that comes in pieces. rp_hasher_end frees it. */
typedef struct SHA256state_st rp_hasher;
rp_hasher *rp_hasher_begin(void);
void rp_hasher_add(rp_hasher *hasher, const void *data, size_t size);
/* With its NUL, so that ("ab", "c") and ("a", "bc") differ. */
void rp_hasher_add_text(rp_hasher *hasher, const char *text);
/* With their number, so that two lists in a row differ wherever the first ends. */
void rp_hasher_add_strings(rp_hasher *hasher, rp_strings strings);
rp_digest rp_hasher_end(rp_hasher *hasher);

#endif
