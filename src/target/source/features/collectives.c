/* The libraries of block and wave primitives, and of matrix fragments. */
#include "target/source/features/family.h"

#include "base/text.h"

#define CUB_NAMES                                                                                  \
    "BlockReduce BlockScan BlockLoad BlockStore BlockRadixSort BlockExchange BlockHistogram "      \
    "BlockMergeSort BlockDiscontinuity WarpReduce WarpScan"
#define CUB_REDUCTIONS "BlockReduce* WarpReduce BLOCK_REDUCE_* Sum Max Min"

static const rp_feature FEATURES[] = {
    {"wmma", {NULL, "mma.h"}},
    {"cub hipcub", {"reprise/reductions.h", "reprise/nvrtc/cub.h", "reprise/reductions.h"}},
};

static const rp_refusal REFUSALS[] = {
    {"wmma nvcuda", ":: ;", "matrix instructions", HOST | HIPRTC},
    {"rocwmma", ":: ;", "matrix instructions", HOST | NVRTC | HIPRTC},
    {"rocprim", ":: ;", "a library of device code", HOST | NVRTC | HIPRTC},
};

bool rp_uses_collectives(const rp_translation *translation, const char *name)
{
    if (rp_is_listed(name, "nvcuda wmma rocwmma")) return rp_code_uses(translation, "mma_sync");
    if (rp_is_listed(name, "cub hipcub")) return rp_code_uses(translation, CUB_NAMES);
    return false;
}

static rp_error *check(const rp_translation *translation, size_t at)
{
    const rp_token *token = rp_token_at(translation, at), *next = rp_token_at(translation, at + 1);
    const rp_token *part = rp_is_any(token, "cub hipcub") && rp_is(next, "::")
                               ? rp_token_at(translation, at + 2)
                               : token;
    bool of_cub = part != token || (rp_is(next, "<") && rp_is_any(token, CUB_NAMES) &&
                                    rp_code_uses(translation, "cub hipcub"));
    if (of_cub && translation->dialect != RP_DIALECT_NVRTC && !rp_is_any(part, CUB_REDUCTIONS))
        return rp_refuse(translation, part, "the CUB library");
    return NULL;
}

const rp_family rp_collective_family = {FEATURES, RP_COUNT(FEATURES), REFUSALS, RP_COUNT(REFUSALS),
                                        check};
