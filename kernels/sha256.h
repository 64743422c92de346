/* SHA-256 (FIPS 180-4) for a device, which hashes thousands of chunks at once, one in each thread.
 * Compiled both as C, for its tests, and as device code. */
#ifndef RP_KERNELS_SHA256_H
#define RP_KERNELS_SHA256_H

#ifdef __cplusplus
#define RP_SHA_FUNCTION static __device__ inline __attribute__((always_inline))
#define RP_SHA_CONSTANT __constant__
#define RP_SHA_UNROLLED _Pragma("unroll")
#define RP_SHA_ROLLED _Pragma("unroll 1")
#else
#define RP_SHA_FUNCTION static inline
#define RP_SHA_CONSTANT
#define RP_SHA_UNROLLED
#define RP_SHA_ROLLED
#endif

enum { RP_SHA_THREADS = 32 };

typedef struct {
    unsigned long long address, size;
    unsigned digest[8]; /* its bytes, in their order in memory */
} rp_sha_job;

typedef struct __attribute__((aligned(16))) {
    unsigned words[4];
} rp_sha_quarter;

RP_SHA_FUNCTION unsigned rp_sha_rotate(unsigned x, unsigned by)
{
    return x >> by | x << (32 - by);
}

RP_SHA_FUNCTION unsigned rp_sha_swap(unsigned x)
{
    return (rp_sha_rotate(x, 8) & 0xff00ff00) | (rp_sha_rotate(x, 24) & 0x00ff00ff);
}

RP_SHA_FUNCTION void rp_sha_pad(const unsigned char *bytes, unsigned size, unsigned at,
                                rp_sha_quarter *out_block)
{
    unsigned char *padded = (unsigned char *)out_block;
    RP_SHA_ROLLED
    for (unsigned i = 0, place = at; i < 64; i++, place++)
        padded[i] = place < size ? bytes[place] : place == size ? 0x80 : 0;
    if (at + 64 >= size + 9) out_block[3].words[3] = rp_sha_swap(size * 8);
}

/* A block of the padded message, as little-endian words. No branch follows the loads, so that the
 * device need not wait for them yet. */
RP_SHA_FUNCTION void rp_sha_load(unsigned long long address, unsigned size, unsigned at,
                                 rp_sha_quarter *spare_block, unsigned *out_words)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a device's address */
    const unsigned char *bytes = (const unsigned char *)address;
    const rp_sha_quarter *block = spare_block;
    if (address % sizeof(rp_sha_quarter) == 0 && at + 64 <= size)
        block = (const rp_sha_quarter *)(bytes + at);
    else
        rp_sha_pad(bytes, size, at, spare_block);
    RP_SHA_UNROLLED
    for (unsigned i = 0; i < 4; i++) {
        rp_sha_quarter quarter = block[i];
        RP_SHA_UNROLLED
        for (unsigned k = 0; k < 4; k++)
            out_words[4 * i + k] = quarter.words[k];
    }
}

static RP_SHA_CONSTANT const unsigned RP_SHA_CONSTANTS[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

/* Turns 16 words of the message schedule into the next 16. */
RP_SHA_FUNCTION void rp_sha_extend(unsigned *w)
{
    RP_SHA_UNROLLED
    for (unsigned t = 0; t < 16; t++) {
        unsigned x = w[(t + 1) % 16], y = w[(t + 14) % 16];
        w[t] += (rp_sha_rotate(x, 7) ^ rp_sha_rotate(x, 18) ^ x >> 3) + w[(t + 9) % 16] +
                (rp_sha_rotate(y, 17) ^ rp_sha_rotate(y, 19) ^ y >> 10);
    }
}

RP_SHA_FUNCTION void rp_sha_compress(unsigned *state, unsigned *w)
{
    unsigned a = state[0], b = state[1], c = state[2], d = state[3];
    unsigned e = state[4], f = state[5], g = state[6], h = state[7];
    RP_SHA_ROLLED
    for (unsigned done = 0; done < 64; done += 16) {
        if (done) rp_sha_extend(w);
        RP_SHA_UNROLLED
        for (unsigned t = 0; t < 16; t++) {
            unsigned first = h + RP_SHA_CONSTANTS[done + t] + w[t] + ((e & f) ^ (~e & g)) +
                             (rp_sha_rotate(e, 6) ^ rp_sha_rotate(e, 11) ^ rp_sha_rotate(e, 25));
            unsigned second = ((a & b) ^ (a & c) ^ (b & c)) +
                              (rp_sha_rotate(a, 2) ^ rp_sha_rotate(a, 13) ^ rp_sha_rotate(a, 22));
            h = g, g = f, f = e, e = d + first;
            d = c, c = b, b = a, a = first + second;
        }
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;
    state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}

/* Of fewer than 2^29 bytes. Each block is fetched while the one before is worked on. */
RP_SHA_FUNCTION void rp_sha_run(rp_sha_job *job)
{
    unsigned state[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                         0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
    unsigned long long address = job->address;
    unsigned size = (unsigned)job->size, next[16], words[16];
    rp_sha_quarter spare_block[4];
    rp_sha_load(address, size, 0, spare_block, next);
    for (unsigned at = 0; at < size + 9; at += 64) {
        RP_SHA_UNROLLED
        for (unsigned i = 0; i < 16; i++)
            words[i] = rp_sha_swap(next[i]);
        rp_sha_load(address, size, at + 64, spare_block, next);
        rp_sha_compress(state, words);
    }
    RP_SHA_UNROLLED
    for (unsigned i = 0; i < 8; i++)
        job->digest[i] = rp_sha_swap(state[i]);
}

#ifdef __cplusplus
extern "C" __global__ void __launch_bounds__(RP_SHA_THREADS)
    reprise_sha256(rp_sha_job *jobs, unsigned count)
{
    unsigned index = blockIdx.x * RP_SHA_THREADS + threadIdx.x;
    if (index < count) rp_sha_run(&jobs[index]);
}
#endif

#endif
