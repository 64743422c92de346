#include "base/digest.h"

#include <openssl/evp.h>
#include <stdio.h>
#include <string.h>

rp_hasher *rp_hasher_begin(void)
{
    EVP_MD_CTX *hasher = EVP_MD_CTX_new();
    if (!hasher || !EVP_DigestInit_ex(hasher, EVP_sha256(), NULL)) rp_out_of_memory();
    return hasher;
}

void rp_hasher_add(rp_hasher *hasher, const void *data, size_t size)
{
    if (!EVP_DigestUpdate(hasher, data, size)) rp_out_of_memory();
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
    if (!EVP_DigestFinal_ex(hasher, digest.bytes, NULL)) rp_out_of_memory();
    EVP_MD_CTX_free(hasher);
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
    rp_digest_text hex;
    for (size_t i = 0; i < sizeof digest->bytes; i++)
        snprintf(hex.text + 2 * i, 3, "%02x", digest->bytes[i]);
    return hex;
}
