#include "tensor/fingerprint.h"

#include "base/parallel.h"
#include "kernels/fingerprint.h"
#include "tensor/bits.h"

#include <stdatomic.h>

enum { WORD = sizeof(uint64_t), PIECE_WORDS = 1 << 18 };

typedef struct {
    const uint8_t *data;
    uint64_t words;
    _Atomic uint64_t sum;
} summing;

RP_VECTORISED static uint64_t sum_words(const uint8_t *data, uint64_t first, uint64_t end)
{
    uint64_t sum = 0;
    for (uint64_t i = first; i < end; i++)
        sum += rp_fingerprint_term(rp_load_bits(data, WORD, i), i);
    return sum;
}

static rp_error *add_piece(void *context, size_t index, unsigned lane)
{
    (void)lane;
    summing *job = context;
    uint64_t first = (uint64_t)index * PIECE_WORDS;
    job->sum += sum_words(job->data, first, RP_MIN(first + PIECE_WORDS, job->words));
    return NULL;
}

uint64_t rp_fingerprint(const void *data, uint64_t size)
{
    summing job = {data, size / WORD, 0};
    rp_error_free(rp_parallel_for((job.words + PIECE_WORDS - 1) / PIECE_WORDS, add_piece, &job));
    if (size % WORD == 0) return job.sum;

    uint64_t last = 0;
    memcpy(&last, job.data + job.words * WORD, size % WORD);
    return job.sum + rp_fingerprint_term(last, job.words);
}
