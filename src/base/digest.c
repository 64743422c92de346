/* OpenSSL's EVP calls end in the same code, but first look it up by name and under locks, which
 * costs more than hashing a small input. */
#define OPENSSL_API_COMPAT 10101
#include "base/digest.h"

#include <openssl/sha.h>
#include <stdlib.h>
#include <string.h>

rp_hasher *rp_hasher_begin(void)
{
    rp_hasher *hasher = rp_allocate(1, sizeof *hasher);
    SHA256_Init(hasher);
    return hasher;
}

void rp_hasher_add(rp_hasher *hasher, const void *data, size_t size)
{
    SHA256_Update(hasher, data, size);
}

void rp_hasher_add_text(rp_hasher *hasher, const char *text)
{
    rp_hasher_add(hasher, text, strlen(text) + 1);
}

void rp_hasher_add_strings(rp_hasher *hasher, rp_strings strings)
{
    rp_hasher_add(hasher, &strings.count, sizeof strings.count);
    RP_EACH (text, strings)
        rp_hasher_add_text(hasher, *text);
}

rp_digest rp_hasher_end(rp_hasher *hasher)
{
    rp_digest digest;
    SHA256_Final(digest.bytes, hasher);
    free(hasher);
    return digest;
}

rp_digest rp_sha256(const void *data, size_t size)
{
    rp_hasher *hasher = rp_hasher_begin();
    rp_hasher_add(hasher, data, size);
    return rp_hasher_end(hasher);
}

int rp_digest_order(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(rp_digest));
}

bool rp_digest_equal(const rp_digest *a, const rp_digest *b)
{
    return memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}

rp_digest_text rp_digest_hex(const rp_digest *digest)
{
    static const char digits[] = "0123456789abcdef";
    rp_digest_text hex = {0};
    for (size_t i = 0; i < sizeof digest->bytes; i++) {
        hex.text[2 * i] = digits[digest->bytes[i] >> 4];
        hex.text[2 * i + 1] = digits[digest->bytes[i] & 15];
    }
    return hex;
}
