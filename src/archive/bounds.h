/* The limits that format/archive.md states. Readers refuse what is past one, and so does the
 * writer. */
#ifndef RP_ARCHIVE_BOUNDS_H
#define RP_ARCHIVE_BOUNDS_H

#include "base/memory.h"

#include <stdint.h>

#define RP_LIMIT_HEADER 4096       /* its frame, and its content */
#define RP_LIMIT_CHUNK_EXTRA 65536 /* what a chunk's frame, or its content, adds to the data */
#define RP_LIMIT_INDEX ((uint64_t)1 << 30)
#define RP_LIMIT_RECORDING ((uint64_t)4 << 30)
#define RP_LIMIT_BLOB ((uint64_t)1 << 40)
#define RP_LIMIT_STEPS ((uint64_t)1 << 24)
#define RP_LIMIT_GOLDENS 16384
#define RP_LIMIT_STACK 1024 /* its components, and its variables */
#define RP_LIMIT_NESTING 32 /* of arrays and maps in an unknown field */

/* A small file must not cost much memory: the recording may be this many times its frame, and
 * its model this many times the recording, each plus the allowance. */
#define RP_LIMIT_EXPANSION 256
#define RP_LIMIT_MODEL 32
#define RP_LIMIT_ALLOWANCE ((uint64_t)16 << 20)

/* Nor much time: recipes and repeated chunks may stand for a chunk for each digest that the file
 * has room for, plus the allowance. */
#define RP_LIMIT_DATA_EXPANSION ((uint64_t)1 << 17)
#define RP_LIMIT_DATA_ALLOWANCE ((uint64_t)64 << 30)

static inline uint64_t rp_least_file_size(uint64_t data_size)
{
    return (data_size - RP_MIN(data_size, RP_LIMIT_DATA_ALLOWANCE)) / RP_LIMIT_DATA_EXPANSION;
}

static inline uint64_t rp_recording_size_limit(uint64_t frame_size)
{
    return RP_MIN(RP_LIMIT_RECORDING, RP_LIMIT_ALLOWANCE + RP_LIMIT_EXPANSION * frame_size);
}

#endif
