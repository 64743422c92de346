#include "archive/shuffle.h"

#include <stdbool.h>
#include <string.h>

enum { LANES = 16, MAX_PLANES = 8 };
typedef uint8_t vector __attribute__((vector_size(LANES)));

/* Inlined with constant `planes` and `undo`, the loops unroll and the vectors stay in registers. */
#define SPECIALISED static inline __attribute__((always_inline))

/* Interleaves the first half of the bytes with the second, which rotates each byte's index left
 * by one bit. Rotating by the plane's bits, or by the element's, is a transposition. */
SPECIALISED void riffle(vector *rows, size_t planes)
{
    vector next[MAX_PLANES];
#pragma GCC unroll 4
    for (size_t i = 0; i < planes / 2; i++) {
        vector a = rows[i], b = rows[i + planes / 2];
        next[2 * i] =
            __builtin_shufflevector(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
        next[2 * i + 1] = __builtin_shufflevector(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13,
                                                  29, 14, 30, 15, 31);
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < planes; i++)
        rows[i] = next[i];
}

SPECIALISED void transpose(uint8_t *restrict to, const uint8_t *restrict from, size_t size,
                           size_t planes, bool undo)
{
    size_t count = size / planes, i = 0;
    int riffles = __builtin_ctzll(undo ? planes : LANES);
    for (; i + LANES <= count; i += LANES) {
        vector rows[MAX_PLANES];
#pragma GCC unroll 8
        for (size_t p = 0; p < planes; p++)
            memcpy(&rows[p], from + (undo ? p * count + i : i * planes + p * LANES), LANES);
#pragma GCC unroll 4
        for (int turn = 0; turn < riffles; turn++)
            riffle(rows, planes);
#pragma GCC unroll 8
        for (size_t p = 0; p < planes; p++)
            memcpy(to + (undo ? i * planes + p * LANES : p * count + i), &rows[p], LANES);
    }
    for (; i < count; i++)
        for (size_t p = 0; p < planes; p++) {
            size_t in_plane = p * count + i, in_element = i * planes + p;
            to[undo ? in_element : in_plane] = from[undo ? in_plane : in_element];
        }
    memcpy(to + count * planes, from + count * planes, size % planes);
}

SPECIALISED void dispatch(uint8_t *restrict to, const uint8_t *restrict from, size_t size,
                          size_t planes, bool undo)
{
    if (planes == 2)
        transpose(to, from, size, 2, undo);
    else if (planes == 4)
        transpose(to, from, size, 4, undo);
    else if (planes == 8)
        transpose(to, from, size, 8, undo);
    else
        memcpy(to, from, size);
}

void rp_shuffle(uint8_t *restrict to, const uint8_t *restrict from, size_t size, size_t planes)
{
    dispatch(to, from, size, planes, false);
}

void rp_unshuffle(uint8_t *restrict to, const uint8_t *restrict from, size_t size, size_t planes)
{
    dispatch(to, from, size, planes, true);
}
