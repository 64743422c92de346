#include "archive/chunk.h"

#include "archive/bounds.h"
#include "archive/shuffle.h"
#include "program/blob.h"

#include <string.h>

typedef struct {
    rp_bytes data;
    uint64_t planes; /* 0 if not shuffled */
    rp_digest sha256;
    rp_bytes unknown;
} rp_chunk;

// clang-format off
RP_SCHEMA(rp_chunk,
    RP_FIELD(rp_chunk, data),
    RP_FIELD(rp_chunk, planes),
    RP_FIELD(rp_chunk, sha256));
// clang-format on

enum { SAMPLE_RUNS = 8, SAMPLE_RUN = 4096, LEAST_TO_SHUFFLE = 256 };

/* Planes gain from entropy coding, and lose by the short matches that higher levels look for. */
enum { PLAIN_LEVEL = 3, PLANES_LEVEL = 1 };

static void encode(rp_workspace *workspace, rp_chunk chunk)
{
    if (chunk.planes) {
        rp_space_reserve(&workspace->frame, chunk.data.size);
        rp_shuffle(workspace->frame.data, chunk.data.data, chunk.data.size, chunk.planes);
        chunk.data.data = workspace->frame.data;
    }
    workspace->content.size = 0;
    rp_codec_save(&rp_chunk_schema, &chunk, &workspace->content);
    rp_frame_compress(workspace, chunk.planes ? PLANES_LEVEL : PLAIN_LEVEL,
                      RP_MAX(chunk.planes, 1));
}

/* Compresses runs from all over the data each way. */
static size_t choose_planes(rp_workspace *workspace, rp_bytes data, rp_type type)
{
    size_t width = rp_type_size(rp_type_component(type));
    if (data.size < LEAST_TO_SHUFFLE || (type != RP_BYTES && width == 1)) return 0;

    uint8_t sample[SAMPLE_RUNS * SAMPLE_RUN];
    if (data.size > sizeof sample) {
        size_t stride = data.size / SAMPLE_RUNS / 8 * 8;
        for (size_t run = 0; run < SAMPLE_RUNS; run++)
            memcpy(sample + run * SAMPLE_RUN, data.data + run * stride, SAMPLE_RUN);
        data = (rp_bytes){sample, sizeof sample};
    }
    size_t best = 0, best_size = SIZE_MAX;
    for (size_t planes = 0; planes <= 8; planes = planes ? planes * 2 : 2) {
        if (planes && type != RP_BYTES && planes != width) continue;
        encode(workspace, (rp_chunk){.data = data, .planes = planes});
        if (workspace->frame.size >= best_size) continue;
        best = planes;
        best_size = workspace->frame.size;
    }
    return best;
}

void rp_chunk_encode(rp_workspace *workspace, const rp_digest *digest, rp_bytes data, rp_type type)
{
    size_t planes = choose_planes(workspace, data, type);
    encode(workspace, (rp_chunk){.data = data, .planes = planes, .sha256 = *digest});
}

static rp_error *load(rp_arena *arena, const rp_workspace *workspace, rp_chunk *out_chunk)
{
    return rp_codec_load(arena, &rp_chunk_schema, rp_space_bytes(workspace->content), true,
                         out_chunk);
}

rp_error *rp_chunk_identify(rp_workspace *workspace, rp_digest *out_digest, uint64_t *out_size)
{
    RP_SCRATCH(scratch);
    rp_chunk chunk = {0};
    RP_TRY(rp_frame_decompress(workspace, RP_CHUNK_SIZE + RP_LIMIT_CHUNK_EXTRA));
    RP_TRY(load(scratch, workspace, &chunk));
    *out_digest = chunk.sha256;
    *out_size = chunk.data.size;
    return chunk.data.size && chunk.data.size <= RP_CHUNK_SIZE ? NULL
                                                               : rp_fail(RP_INVALID, "not a chunk");
}

rp_error *rp_chunk_decode(const rp_workspace *workspace, const rp_digest *digest, bool checked,
                          void *out_data, size_t size)
{
    RP_SCRATCH(scratch);
    rp_chunk chunk = {0};
    RP_TRY(load(scratch, workspace, &chunk));
    if (chunk.data.size != size || !rp_digest_equal(&chunk.sha256, digest) ||
        (chunk.planes && chunk.planes != 2 && chunk.planes != 4 && chunk.planes != 8))
        return rp_fail(RP_INVALID, "damaged: not the chunk that the index lists");

    rp_unshuffle(out_data, chunk.data.data, size, chunk.planes);
    if (!checked) return NULL;
    rp_digest actual = rp_sha256(out_data, size);
    if (rp_digest_equal(&actual, digest)) return NULL;
    memset(out_data, 0, size);
    return rp_fail(RP_INVALID, "damaged: its bytes do not have its digest");
}
