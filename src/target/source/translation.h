/* A module's source on its way to one text, and the passes over it, in their order. */
#ifndef RP_TARGET_SOURCE_TRANSLATION_H
#define RP_TARGET_SOURCE_TRANSLATION_H

#include "base/text.h"
#include "target/source/lineage.h"
#include "target/source/source.h"

#include <stdio.h>

/* Those of kernels/library_types.h. */
#define RP_LIBRARY_TYPES                                                                           \
    "cufftReal cufftDoubleReal cufftComplex cufftDoubleComplex hipfftReal hipfftDoubleReal "       \
    "hipfftComplex hipfftDoubleComplex rocblas_int rocsparse_int rocblas_stride CUdeviceptr uchar"

#define RP_TORCH_HEADERS "ATen/* c10/* torch/*"

/* Macros that are the implementation's, and switch something in its headers. */
#define RP_HEADER_SWITCHES "_* NDEBUG* HIP_VERSION_* REPRISE_ALLOW_*"

/* A namespace with a name, and those around it. */
typedef struct rp_namespace {
    rp_word *name;
    const struct rp_namespace *outer;
} rp_namespace;

/* A function, type, variable or alias, in a namespace or in a class. */
struct rp_declaration {
    size_t begin, end;  /* its tokens */
    size_t head_end;    /* of a function, where its parameters end */
    size_t declarators; /* where variables follow the body of a class; else 0 */
    RP_LIST(rp_word *) names;
    rp_word *qualifier;     /* the X of X::name */
    rp_declaration *parent; /* the class that it is written in */
    const rp_namespace *space;
    RP_LIST(rp_declaration *) members;
    size_t parameter_count;
    enum {
        RP_DECLARES_FUNCTION,
        RP_DECLARES_VARIABLE,
        RP_DECLARES_TYPE,
        RP_DECLARES_ALIAS,
        RP_USES_NAMESPACE,
        RP_ASSERTS,
        RP_REPEATS, /* what is there without it, as an explicit instantiation does */
    } kind;
    bool on_device; /* marked so, or constexpr */
    bool is_constant, is_static, is_virtual, is_template, has_body;
    bool implicit;  /* an operator, constructor or the like, which is called without its name */
    bool host_only; /* needs something that no device has */
    bool kept;
};

/* An #include of a header of the user's that is not in the module. */
typedef struct {
    const char *name;
    const rp_token *line;
} rp_lost_include;

typedef struct {
    rp_arena *arena;
    const rp_unit *unit;
    rp_dialect dialect;
    bool is_hip;    /* by its name or its includes */
    bool only_cuda; /* it never mentions HIP */
    rp_word_table words;
    rp_tokens tokens;
    rp_tokens roots;            /* the names of the unit's kernels and variables, expanded */
    rp_strings root_macros;     /* the #define lines that those names need */
    rp_strings missing_headers; /* those outside that reprise has nothing for */
    rp_strings outside_headers; /* included, but not in the module */
    RP_LIST(rp_lost_include) lost_includes; /* in order; only if the unit is vetted */
    RP_LIST(rp_declaration *) declarations;
    rp_token_use **uses; /* to note for each token of each of the module's files; or NULL */
} rp_translation;

rp_translation *rp_translation_new(rp_arena *arena, const rp_unit *unit, rp_dialect dialect);

/* preprocess.c: fills `tokens` as the compiler's preprocessor would, from the module alone. */
rp_error *rp_preprocess(rp_translation *translation);

/* declarations.c: pairs the brackets, and finds where each declaration starts and ends. */
rp_error *rp_find_declarations(rp_translation *translation);
/* The index after the template arguments that start at `at`; `at` itself if none do. */
size_t rp_skip_angles(const rp_translation *translation, size_t at, size_t end);
bool rp_is_kernel(const rp_translation *translation, const rp_declaration *function);

/* select.c: drops every token that the unit's kernels and variables do not need. */
rp_error *rp_select_device_code(rp_translation *translation);

/* features/features.c: the #include lines that the kept code needs. RP_DECLINED if the dialect has
 * none. */
rp_error *rp_find_features(rp_translation *translation, const char **out_includes);
/* Whether the kept code needs "using namespace NAME", where NAME is a library's. */
bool rp_uses_library(const rp_translation *translation, const char *name);

/* rewrite.c: respells what the dialect's compiler cannot take. */
void rp_rewrite(rp_translation *translation);

/* contain.c: refuses what would make the assembler read a file, and writes the lines that keep
 * the toolchain's macros from building such a thing. `own_text` is all that comes before. */
rp_error *rp_contain(FILE *out, rp_translation *translation, const char *own_text);
/* The same refusal for one token, so that assembly which is not used can be taken out first. */
rp_error *rp_check_assembly(const rp_translation *translation, size_t at);

/* casts.c: makes the casts of floats to integers saturate on the host. */
void rp_rewrite_casts(rp_translation *translation);

/* vectors.c: the line, for before the host's prelude, that says whose vectors the source means.
 * RP_DECLINED where that matters and cannot be told. */
rp_error *rp_choose_vectors(const rp_translation *translation, const char **out_definition);

/* loops.c: ends each turn of a loop with RP_LOOP_STEP, for the host. */
void rp_mark_loops(rp_translation *translation);

/* waits.c: puts RP_WAITING before the expressions that decide when a loop ends, for the host. */
void rp_mark_waits(rp_translation *translation);

/* The integer intrinsics that HIP lacks, or defines otherwise. */
#define RP_CUDA_INTEGER_NAMES                                                                      \
    "__vabs* __vneg* __vadd* __vsub* __vhadd* __vavg* __vmin* __vmax* __vcmp* __vset* __vsad* "    \
    "__vimin* __vimax* __viadd* __vibm* __dp4a __dp2a_* __fns __sad __mul24"

/* write.c */
void rp_write_tokens(FILE *out, rp_tokens tokens);
/* Copies reprise's own text, with each <reprise/PATH> in place. `written` lists those so far. */
rp_error *rp_write_own_text(FILE *out, rp_arena *arena, rp_strings *written, const char *name,
                            const char *text);

/* A token of `tokens`, or an empty one from beyond either end. */
static inline const rp_token *rp_token_at(const rp_translation *translation, size_t index)
{
    static rp_word nothing = {.text = ""};
    static const rp_token none = {.word = &nothing, .file = "", .kind = RP_TOKEN_MARK};
    return index < translation->tokens.count ? &translation->tokens.items[index] : &none;
}

/* The index after the token, or after the bracket that it opens. */
static inline size_t rp_skip_token(const rp_translation *translation, size_t at)
{
    const rp_token *token = rp_token_at(translation, at);
    return rp_opens(token) ? token->partner + 1 : at + 1;
}

/* Writes `text` in place of these tokens. */
static inline void rp_replace(rp_translation *translation, size_t first, size_t last,
                              const char *text)
{
    for (size_t at = first; at <= last; at++)
        translation->tokens.items[at].replacement = at == first ? text : "";
}

/* Whether the token is left out, or lies inside a run that is replaced. */
static inline bool rp_is_erased(const rp_token *token)
{
    return token->dropped || (token->replacement && !*token->replacement);
}

static inline void rp_surround(rp_translation *translation, size_t at, const char *before,
                               const char *after)
{
    rp_token *token = &translation->tokens.items[at];
    token->replacement =
        rp_format(translation->arena, "%s%s%s", before, rp_token_text(token), after);
}

#endif
