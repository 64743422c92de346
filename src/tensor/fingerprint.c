#include "tensor/fingerprint.h"

#include "base/parallel.h"
#include "base/rounding.h"
#include "kernels/fingerprint.h"
#include "tensor/bits.h"

enum { WORD = sizeof(uint64_t), PIECE = WORD << 18 };

typedef struct {
    const uint8_t *data;
    uint64_t size;
    _Atomic uint64_t sum;
} summing;

RP_VECTORISED static uint64_t sum_words(const uint8_t *data, uint64_t count, uint64_t first)
{
    uint64_t sum = 0;
    for (uint64_t i = 0; i < count; i++)
        sum += rp_fingerprint_term(rp_load_bits(data, WORD, i), first + i);
    return sum;
}

uint64_t rp_fingerprint_part(const void *data, uint64_t size, uint64_t offset)
{
    uint64_t words = size / WORD, sum = sum_words(data, words, offset / WORD), last = 0;
    if (size % WORD == 0) return sum;
    memcpy(&last, (const uint8_t *)data + words * WORD, size % WORD);
    return sum + rp_fingerprint_term(last, offset / WORD + words);
}

static rp_error *add_piece(void *context, size_t index)
{
    summing *job = context;
    uint64_t offset = (uint64_t)index * PIECE;
    job->sum += rp_fingerprint_part(job->data + offset, RP_MIN(PIECE, job->size - offset), offset);
    return NULL;
}

uint64_t rp_fingerprint(const void *data, uint64_t size)
{
    summing job = {data, size, 0};
    rp_error_free(rp_parallel_for(rp_divide_up(size, PIECE), add_piece, &job));
    return job.sum;
}
