#include "bisect/reduce/compilations.h"

#include "base/text.h"
#include "target/gpu/flags.h"
#include "target/host/compile/flags.h"

#include <stdlib.h>
#include <string.h>

#define CUDA_ARCHITECTURES                                                                         \
    "sm_35 sm_50 sm_52 sm_53 sm_60 sm_61 sm_70 sm_72 sm_75 sm_80 sm_86 sm_87 sm_89 sm_90 sm_100 "  \
    "sm_103 sm_110 sm_120 sm_121"
#define HIP_ARCHITECTURES "gfx900 gfx906 gfx908 gfx90a gfx942 gfx950 gfx1030 gfx1100 gfx1200"

/* A compilation is added for each architecture or release only where the source could tell. */
static const struct {
    rp_dialect dialect;
    const char *family, *usual, *architectures, *architecture_words;
    const char *version_format, *version_words;
    int oldest, newest; /* major releases */
} GPUS[] = {
    [RP_HIP] = {RP_DIALECT_HIPRTC, "hip/", "gfx90a", HIP_ARCHITECTURES, "__gfx __GFX WAVEFRONT",
                "-DHIP_VERSION_MAJOR=%d -DHIP_VERSION_MINOR=%d", "HIP_VERSION", 5, 8},
    [RP_CUDA] = {RP_DIALECT_NVRTC, "cuda/", "sm_90", CUDA_ARCHITECTURES, "__CUDA_ARCH__",
                 "-D__CUDACC_VER_MAJOR__=%d -D__CUDACC_VER_MINOR__=%d",
                 "CUDA_VERSION CUDART_VERSION __CUDACC_VER", 11, 14},
};

typedef struct {
    rp_arena *arena;
    const rp_unit *unit;
    const char *kind; /* of the device that fails */
    const char *text; /* all the files and options */
    rp_readings compilations;
} lister;

rp_strings rp_flag_words(rp_arena *arena, const char *flags)
{
    rp_strings pieces = rp_split(arena, flags, " \t\n"), words = {0};
    for (size_t i = 0; i < pieces.count; i++) {
        const char *word = pieces.items[i];
        if (i + 1 < pieces.count &&
            rp_is_listed(word, "-D -U -I -L -B -l -include -isystem -iquote"))
            word = rp_format(arena, "%s%s", word, pieces.items[++i]);
        *RP_PUSH(arena, words) = word;
    }
    return words;
}

static bool mentions(const lister *self, const char *words)
{
    rp_strings each = rp_split(self->arena, words, " ");
    RP_EACH (word, each)
        if (strstr(self->text, *word)) return true;
    return false;
}

static void add(lister *self, rp_dialect dialect, const char *own_macros, const char *flags,
                const rp_macro_source *predefined)
{
    rp_strings options = rp_split(self->arena, own_macros, " ");
    rp_strings_extend(self->arena, &options, self->unit->module->options);
    rp_strings_extend(self->arena, &options, rp_flag_words(self->arena, flags));
    RP_EACH (option, options)
        if (rp_same_text(*option, "-ffast-math")) *option = "-D__FAST_MATH__";
    *RP_PUSH(self->arena, self->compilations) = (rp_reading){dialect, options, predefined};
}

/* The usual ones, and any of AMD's that the source names. */
static rp_strings architectures_of(const lister *self, rp_vendor vendor)
{
    rp_strings names = rp_split(self->arena, GPUS[vendor].architectures, " ");
    for (const char *at = self->text; vendor == RP_HIP && (at = strstr(at, "__gfx"));) {
        at += strlen("__");
        size_t length = strspn(at, "gx0123456789abcdef");
        rp_strings_intern(self->arena, &names, rp_copy(self->arena, at, length));
    }
    return names;
}

static void add_gpus(lister *self, rp_vendor vendor, const char *flags)
{
    enum { MINOR_RELEASES = 10 };
    rp_arena *arena = self->arena;
    rp_dialect dialect = GPUS[vendor].dialect;
    bool is_subject = rp_starts_with(self->kind, GPUS[vendor].family);
    const char *usual = rp_gpu_architecture_macros(
        arena, vendor, is_subject ? self->kind + strlen(GPUS[vendor].family) : GPUS[vendor].usual);
    add(self, dialect, usual, flags, NULL);
    rp_strings others = {0};
    if (mentions(self, GPUS[vendor].architecture_words)) others = architectures_of(self, vendor);
    RP_EACH (name, others)
        add(self, dialect, rp_gpu_architecture_macros(arena, vendor, *name), flags, NULL);
    if (!mentions(self, GPUS[vendor].version_words)) return;
    for (int major = GPUS[vendor].oldest; major <= GPUS[vendor].newest; major++)
        for (int minor = 0; minor < MINOR_RELEASES; minor++) {
            const char *version = rp_format(arena, GPUS[vendor].version_format, major, minor);
            add(self, dialect, rp_format(arena, "%s %s", usual, version), flags, NULL);
        }
}

/* A host compiler, which is asked for its macros once, and only if a condition needs them. */
typedef struct {
    rp_macro_source source;
    rp_arena *arena;
    const char *command, *flags;
    rp_host_settings settings;
    const char *macros;
} host_compiler;

static rp_error *ask_compiler(host_compiler *self)
{
    RP_SCRATCH(scratch);
    rp_toolchain *toolchain = RP_NEW(scratch, rp_toolchain, 1);
    rp_arena_defer(scratch, rp_toolchain_free, toolchain);
    RP_TRY(rp_toolchain_refresh(toolchain, self->command, self->flags));
    rp_strings flags = rp_host_compile_flags(scratch, toolchain, &self->settings);
    return rp_toolchain_macros(toolchain, self->arena, flags, &self->macros);
}

static rp_error *list_macros(const rp_macro_source *source, rp_arena *arena, const char **out_text)
{
    (void)arena;
    host_compiler *self = (host_compiler *)source;
    /* A machine with a GPU may have no compiler, and the host must be able to replay all the same.
     */
    if (!self->macros) rp_error_free(ask_compiler(self));
    if (!self->macros) self->macros = "";
    *out_text = self->macros;
    return NULL;
}

static const rp_macro_source *compiler(const lister *self, bool strict, const char *command,
                                       const char *flags)
{
    host_compiler it = {.source = {list_macros},
                        .arena = self->arena,
                        .command = command && *command ? command : "c++",
                        .flags = flags ? flags : "",
                        .settings = {.strict = strict,
                                     .wave = self->unit->wave,
                                     .options = self->unit->module->options}};
    return rp_copy(self->arena, &it, sizeof it);
}

/* No flags, today's, the golden's and the good stack's. */
static rp_strings flag_sets(rp_arena *arena, const rp_step_search *search, const rp_golden *golden)
{
    static const char *const variables[] = {"REPRISE_CXXFLAGS", "REPRISE_GPUFLAGS"};
    rp_strings sets = {0};
    *RP_PUSH(arena, sets) = "";
    for (size_t i = 0; i < RP_COUNT(variables); i++) {
        const char *values[] = {getenv(variables[i]),
                                golden ? rp_pairs_find(golden->stack.environment, variables[i])
                                       : NULL};
        for (size_t j = 0; j < RP_COUNT(values); j++)
            if (values[j]) rp_strings_intern(arena, &sets, values[j]);
        RP_EACH (pair, search->good_environment)
            if (pair->value && rp_same_text(pair->name, variables[i]))
                rp_strings_intern(arena, &sets, pair->value);
    }
    return sets;
}

rp_error *rp_list_compilations(rp_arena *arena, const rp_step_search *search,
                               const rp_golden *golden, const rp_unit *unit,
                               rp_readings *out_compilations)
{
    rp_strings texts = {0};
    rp_strings_extend(arena, &texts, unit->module->options);
    RP_EACH (file, unit->module->files) {
        rp_bytes bytes;
        RP_TRY(rp_blob_read(arena, unit->store, &file->blob, &bytes));
        *RP_PUSH(arena, texts) = (const char *)bytes.data;
    }
    const char *kind = search->subject.worker->identity->kind;
    lister self = {arena, unit, kind ? kind : "", rp_join(arena, texts, "\n"), {0}};

    add(&self, RP_DIALECT_HOST, "", "",
        compiler(&self, false, getenv("REPRISE_CXX"), getenv("REPRISE_CXXFLAGS")));
    add(&self, RP_DIALECT_HOST, "", "", compiler(&self, true, NULL, NULL));
    const rp_macro_source *plain = compiler(&self, false, NULL, NULL);
    rp_strings sets = flag_sets(arena, search, golden);
    RP_EACH (flags, sets) {
        add(&self, RP_DIALECT_HOST, "", *flags, plain);
        if (mentions(&self, "__clang__")) add(&self, RP_DIALECT_HOST, "-D__clang__", *flags, plain);
        add_gpus(&self, RP_HIP, *flags);
        add_gpus(&self, RP_CUDA, *flags);
    }
    *out_compilations = self.compilations;
    return NULL;
}
