/* The libraries of block and wave primitives, and of matrix fragments. */
#include "target/source/features/family.h"

#include "base/text.h"

#define OWN(name) "reprise/collectives/" name ".h"

#define CUB_UTILITIES                                                                              \
    "Sum Max Min ArgMax ArgMin Equality Inequality Difference Division CastOp KeyValuePair "       \
    "NullType Int2Type Log2 PowerOfTwo Traits Uninitialized RowMajorTid LaneId LaneMaskLt "        \
    "LaneMaskLe LaneMaskGt LaneMaskGe WarpMask ShuffleIndex ShuffleUp ShuffleDown CTA_SYNC "       \
    "WARP_SYNC"
#define MATRIX_NAMES                                                                               \
    "fragment matrix_a matrix_b accumulator row_major col_major layout_t mem_row_major "           \
    "mem_col_major fill_fragment load_matrix_sync store_matrix_sync mma_sync"

/* Our header, and the toolkit's for NVRTC. */
static const struct {
    const char *names, *own, *toolkit;
} CUB_PARTS[] = {
    {"BlockRakingLayout", OWN("types"), "block/block_raking_layout"},
    {"BlockReduce BlockReduceAlgorithm BLOCK_REDUCE_RAKING* BLOCK_REDUCE_WARP_REDUCTIONS",
     OWN("reduce"), "block/block_reduce"},
    {"WarpReduce", OWN("reduce"), "warp/warp_reduce"},
    {"BlockScan BlockScanAlgorithm BLOCK_SCAN_*", OWN("scan"), "block/block_scan"},
    {"WarpScan", OWN("scan"), "warp/warp_scan"},
    {"BlockLoad BlockLoadAlgorithm BLOCK_LOAD_* LoadDirect*", OWN("exchange"), "block/block_load"},
    {"BlockStore BlockStoreAlgorithm BLOCK_STORE_* StoreDirect*", OWN("exchange"),
     "block/block_store"},
    {"BlockExchange", OWN("exchange"), "block/block_exchange"},
    {"WarpLoad WarpLoadAlgorithm WARP_LOAD_*", OWN("exchange"), "warp/warp_load"},
    {"WarpStore WarpStoreAlgorithm WARP_STORE_*", OWN("exchange"), "warp/warp_store"},
    {"WarpExchange WARP_EXCHANGE_SMEM", OWN("exchange"), "warp/warp_exchange"},
    {"BlockRadixSort", OWN("sort"), "block/block_radix_sort"},
    {"BlockMergeSort", OWN("sort"), "block/block_merge_sort"},
    {"WarpMergeSort", OWN("sort"), "warp/warp_merge_sort"},
    {"BlockHistogram BlockHistogramAlgorithm BLOCK_HISTO_*", OWN("sort"), "block/block_histogram"},
    {"BlockDiscontinuity", OWN("neighbours"), "block/block_discontinuity"},
    {"BlockAdjacentDifference", OWN("neighbours"), "block/block_adjacent_difference"},
    {"BlockShuffle", NULL, "block/block_shuffle"},
    {"BlockRunLengthDecode", NULL, "block/block_run_length_decode"},
};

typedef struct {
    const char *namespaces, *what;
    const char *supplied;
    /* What it lacks of the names that are known to come with "using namespace". */
    const char *lacking;
    unsigned dialects; /* those that have only our code */
} library;

enum { CUB, WMMA, ROCWMMA, ROCPRIM };

static const library LIBRARIES[] = {
    [CUB] = {"cub hipcub", "the CUB library", CUB_UTILITIES,
             "BlockShuffle BlockRunLengthDecode BlockRadixRank* BLOCK_REDUCE_*_NONDETERMINISTIC "
             "WARP_EXCHANGE_SHUFFLE ThreadLoad ThreadStore CacheModified*Iterator ScanTileState "
             "TilePrefixCallbackOp",
             HOST | HIPRTC},
    [WMMA] = {"nvcuda wmma", "matrix instructions", MATRIX_NAMES " wmma precision __float_to_tf32",
              "experimental bmma_sync", HOST | HIPRTC},
    [ROCWMMA] =
        {"rocwmma", "the rocWMMA library",
         MATRIX_NAMES
         " synchronize_workgroup Constants ceilDiv ceil_div index_t float16_t hfloat16_t "
         "bfloat16_t float32_t float64_t int8_t uint8_t int16_t uint16_t int32_t uint32_t",
         "*_matrix_coop_sync applyTranspose applyDataLayout apply_transpose apply_data_layout "
         "*float8_t *float8_fnuz_t xfloat32_t",
         HOST | NVRTC | HIPRTC},
    [ROCPRIM] =
        {"rocprim", "the rocPRIM library",
         "warp_reduce warp_scan block_reduce block_reduce_algorithm block_scan "
         "block_scan_algorithm "
         "block_load block_load_method block_store block_store_method block_exchange "
         "block_radix_sort "
         "block_discontinuity block_load_direct_blocked block_load_direct_striped "
         "block_store_direct_blocked block_store_direct_striped plus minus multiplies maximum "
         "minimum "
         "less greater less_equal greater_equal equal_to not_equal_to max min empty_type warp_size "
         "device_warp_size lane_id warp_id flat_block_thread_id syncthreads",
         "block_sort block_histogram block_shuffle block_adjacent_difference block_radix_rank "
         "warp_sort "
         "warp_load warp_store warp_exchange",
         HOST | NVRTC | HIPRTC},
};

/* Unlike rp_code_uses, this counts a name that the source also gives to an alias of its own. */
static bool mentions(const rp_translation *translation, const char *names)
{
    RP_EACH (word, translation->words.all)
        if ((*word)->reached && rp_is_listed((*word)->text, names)) return true;
    return false;
}

/* The library that `token` names, if need be through "namespace wmma = rocwmma". */
static const library *library_of(const rp_translation *translation, const rp_token *token)
{
    for (size_t i = 0; i < RP_COUNT(LIBRARIES); i++)
        if (rp_is_any(token, LIBRARIES[i].namespaces) && !token->word->is_alias)
            return &LIBRARIES[i];
    RP_EACH (it, token->word->dependants) {
        const rp_token *meant = rp_token_at(translation, (*it)->end - 2);
        if (!(*it)->kept || !rp_is(rp_token_at(translation, (*it)->begin), "namespace")) continue;
        for (size_t i = 0; i < RP_COUNT(LIBRARIES); i++)
            if (rp_is_any(meant, LIBRARIES[i].namespaces)) return &LIBRARIES[i];
    }
    return NULL;
}

/* By "using namespace". */
static bool is_opened(const rp_translation *translation, const library *which, bool in_kept_code)
{
    RP_EACH (it, translation->declarations) {
        if ((*it)->kind != RP_USES_NAMESPACE || (in_kept_code && !(*it)->kept)) continue;
        const library *opened = library_of(translation, rp_token_at(translation, (*it)->end - 2));
        if (opened == which) return true;
    }
    return false;
}

static bool supplies(const library *from, const rp_token *name)
{
    for (size_t i = 0; from == &LIBRARIES[CUB] && i < RP_COUNT(CUB_PARTS); i++)
        if (CUB_PARTS[i].own && rp_is_any(name, CUB_PARTS[i].names)) return true;
    /* The source may add to the namespace. */
    RP_EACH (it, name->word->dependants)
        if ((*it)->space && rp_is_listed((*it)->space->name->text, from->namespaces)) return true;
    return rp_is_any(name, from->supplied);
}

/* The library of which the token at `at` is a part that we do not supply; else NULL. */
static const library *lacking_from(const rp_translation *translation, size_t at)
{
    const rp_token *name = rp_token_at(translation, at);
    if (name->kind != RP_TOKEN_NAME || name->dropped) return NULL;
    if (rp_is(rp_token_at(translation, at - 1), "::")) {
        const library *from = library_of(translation, rp_token_at(translation, at - 2));
        return from && !supplies(from, name) ? from : NULL;
    }
    for (size_t i = 0; i < RP_COUNT(LIBRARIES) && !name->word->for_device; i++)
        if (rp_is_any(name, LIBRARIES[i].lacking) && is_opened(translation, &LIBRARIES[i], false))
            return &LIBRARIES[i];
    return NULL;
}

bool rp_uses_collectives(const rp_translation *translation, const char *name)
{
    if (rp_is_listed(name, "nvcuda wmma rocwmma")) return mentions(translation, "fragment");
    if (rp_is_listed(name, LIBRARIES[ROCPRIM].namespaces))
        return rp_code_uses(translation, LIBRARIES[ROCPRIM].supplied) ||
               rp_code_uses(translation, LIBRARIES[ROCPRIM].lacking);
    if (!rp_is_listed(name, LIBRARIES[CUB].namespaces)) return false;
    for (size_t i = 0; i < RP_COUNT(CUB_PARTS); i++)
        if (mentions(translation, CUB_PARTS[i].names)) return true;
    return rp_code_uses(translation, LIBRARIES[CUB].supplied) ||
           rp_code_uses(translation, LIBRARIES[CUB].lacking);
}

/* The toolkit's headers bring more names than the table has, so any other name gets them all. */
static void add_toolkit_cub(FILE *out, const rp_translation *translation)
{
    bool needs_all = is_opened(translation, &LIBRARIES[CUB], true);
    for (size_t at = 0; at < translation->tokens.count && !needs_all; at++)
        needs_all = lacking_from(translation, at) == &LIBRARIES[CUB];
    for (size_t i = 0; i < RP_COUNT(CUB_PARTS); i++)
        if ((needs_all && CUB_PARTS[i].own) || mentions(translation, CUB_PARTS[i].names))
            fprintf(out, "#include <cub/%s.cuh>\n", CUB_PARTS[i].toolkit);
    fputs("#include <reprise/nvrtc/cub.h>\n", out);
}

static void add_own_cub(FILE *out, const rp_translation *translation)
{
    fputs("#include <" OWN("utilities") ">\n", out);
    for (size_t i = 0; i < RP_COUNT(CUB_PARTS); i++)
        if (CUB_PARTS[i].own && mentions(translation, CUB_PARTS[i].names))
            fprintf(out, "#include <%s>\n", CUB_PARTS[i].own);
}

void rp_add_collectives(FILE *out, const rp_translation *translation)
{
    static const char *const folders[] = {"host/language", "nvrtc", "hiprtc"};
    const char *folder = folders[translation->dialect];
    bool has_toolkit = translation->dialect == RP_DIALECT_NVRTC;
    if (rp_code_uses(translation, "cub hipcub CUB_MIN CUB_MAX *CUB_*WARP_THREADS"))
        (has_toolkit ? add_toolkit_cub : add_own_cub)(out, translation);
    if (rp_code_uses(translation, "nvcuda"))
        fputs(has_toolkit ? "#include <mma.h>\n" : "#include <" OWN("wmma") ">\n", out);
    if (rp_code_uses(translation, "rocprim")) fputs("#include <" OWN("rocprim") ">\n", out);
    if (rp_code_uses(translation, "rocwmma"))
        fprintf(out, "#include <reprise/%s/half.h>\n#include <reprise/%s/bfloat16.h>\n%s", folder,
                folder, "#include <" OWN("rocwmma") ">\n");
}

static rp_error *check(const rp_translation *translation, size_t at)
{
    /* A name that the source also gives to an alias is only seen from its namespace. */
    bool qualifies = rp_is(rp_token_at(translation, at + 1), "::");
    for (size_t name = at; name <= at + (qualifies ? 2 : 0); name += 2) {
        const library *from = lacking_from(translation, name);
        if (from && from->dialects & (1U << translation->dialect))
            return rp_refuse(translation, rp_token_at(translation, name), from->what);
    }
    return NULL;
}

const rp_family rp_collective_family = {NULL, 0, NULL, 0, check};
