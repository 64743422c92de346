#include "target/gpu/compiler.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/loaded.h"
#include "base/text.h"
#include "program/options.h"
#include "target/cache.h"
#include "target/embedded.h"
#include "target/gpu/flags.h"
#include "target/gpu/image.h"
#include "target/gpu/symbols.h"
#include "target/source/source.h"
#include "target/stack.h"
#include "target/unit_cache.h"

#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct rp_gpu_compiler {
    rp_target *target;
    rp_vendor vendor;
    const char *architecture;
    rp_library library;
    struct {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration */
#define X(field, hip, cuda, parameters) int(*field) parameters;
        RP_COMPILER_CALLS(X)
#undef X
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration */
#define X(field, symbol, parameters) int(*field) parameters;
        RP_CUDA_COMPILER_NEWER_CALLS(X)
#undef X
    } call;
    rp_strings toolkit_flags;
    int major, minor;
    rp_stack stack;
    rp_digest identity;
    bool cacheable;
};

static rp_error *bind_calls(rp_gpu_compiler *self)
{
#define X(field, hip, cuda, parameters)                                                            \
    RP_TRY(rp_library_bind(&self->library, self->vendor == RP_HIP ? #hip : #cuda,                  \
                           &self->call.field));
    RP_COMPILER_CALLS(X)
#undef X
#define X(field, symbol, parameters)                                                               \
    rp_error_free(rp_library_bind(&self->library, #symbol, &self->call.field));
    RP_CUDA_COMPILER_NEWER_CALLS(X)
#undef X
    return NULL;
}

static void add_tree(rp_hasher *hasher, const char *root)
{
    char *roots[] = {(char *)root, NULL};
    FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL);
    for (FTSENT *entry; walk && (entry = fts_read(walk));)
        rp_cache_add_file(hasher, entry->fts_path);
    if (walk) fts_close(walk);
}

/* NVRTC takes half, bfloat16 and cooperative groups from the headers of its own toolkit. */
static const char *find_cuda_headers(rp_arena *arena, const char *library)
{
    const char *folder = rp_path_folder(arena, library);
    const char *candidates[] = {rp_format(arena, "%s/../include", folder),
                                rp_format(arena, "%s/../../include", folder)};
    for (size_t i = 0; i < RP_COUNT(candidates); i++)
        if (access(rp_format(arena, "%s/cuda_fp16.h", candidates[i]), F_OK) == 0)
            return candidates[i];
    return NULL;
}

/* Both compilers load their other half lazily, and it must be part of the cache's key. */
static const char *load_back_end(rp_gpu_compiler *self, rp_arena *arena)
{
    if (self->vendor == RP_HIP) {
        void *program = NULL;
        if (self->call.create(&program, "\n", "empty", 0, NULL, NULL) == 0)
            self->call.destroy(&program);
        return rp_loaded_library(arena, "libamd_comgr");
    }
    const char *path =
        rp_format(arena, "%s/libnvrtc-builtins.so.%d.%d", rp_path_folder(arena, self->library.path),
                  self->major, self->minor);
    rp_library builtins = {0};
    rp_error_free(rp_library_open_system(arena, path, &builtins));
    return builtins.path;
}

static void identify(rp_gpu_compiler *self, rp_arena *arena)
{
    const char *back_end = load_back_end(self, arena);
    self->cacheable = back_end && !self->target->options.no_cache;
    self->stack = rp_stack_begin(arena, NULL);
    rp_stack_add(arena, &self->stack, "compiler", self->library.path,
                 self->vendor == RP_CUDA ? rp_format(arena, "NVRTC %d.%d", self->major, self->minor)
                                         : "hiprtc");
    if (back_end) rp_stack_add(arena, &self->stack, "compiler back end", back_end, NULL);

    rp_hasher *hasher = rp_hasher_begin();
    rp_strings libraries = rp_loaded_libraries(arena);
    RP_EACH (path, libraries)
        self->cacheable &= rp_cache_add_file(hasher, *path);
    RP_EACH (variable, self->stack.environment)
        rp_hasher_add_text(hasher, rp_format(arena, "%s=%s", variable->name, variable->value));
    const char *headers =
        self->vendor == RP_CUDA ? find_cuda_headers(arena, self->library.path) : NULL;
    if (headers) {
        *RP_PUSH(arena, self->toolkit_flags) = rp_format(arena, "-I%s", headers);
        *RP_PUSH(arena, self->toolkit_flags) = rp_format(arena, "-I%s/cccl", headers);
        if (self->cacheable) add_tree(hasher, headers);
    }
    self->identity = rp_hasher_end(hasher);

    /* These flags bring in files that the key knows nothing of. */
    const char *extra = rp_gpu_user_flags();
    if (extra && (strstr(extra, "-I") || strstr(extra, "include") || strchr(extra, '/')))
        self->cacheable = false;
    if (self->vendor == RP_CUDA && self->major * 100 + self->minor >= 1209)
        *RP_PUSH(arena, self->toolkit_flags) = "--no-cache";
}

/* hiprtc is inside the runtime in ROCm 5.2, and must be of the runtime's release in later ones. */
static rp_error *open_hiprtc(rp_arena *arena, rp_library *out_library)
{
    void *create;
    RP_TRY(rp_library_open_hip_runtime(arena, out_library));
    rp_error *lacks_hiprtc = rp_library_bind(out_library, "hiprtcCreateProgram", &create);
    if (!lacks_hiprtc) return NULL;
    rp_error_free(lacks_hiprtc);
    const char *ending = strstr(basename(out_library->path), ".so");
    const char *path = rp_format(arena, "%s/libhiprtc%s", rp_path_folder(arena, out_library->path),
                                 ending ? ending : ".so");
    return rp_library_open_system(arena, path, out_library);
}

/* The runtime's, since a wheel's files have none in their names. */
static rp_error *find_hip_release(rp_gpu_compiler *self, rp_arena *arena)
{
    rp_library runtime;
    int (*get_version)(int *), version = 0;
    RP_TRY(rp_library_open_hip_runtime(arena, &runtime));
    RP_TRY(rp_library_bind(&runtime, "hipRuntimeGetVersion", &get_version));
    get_version(&version);
    self->major = version / 10000000;
    self->minor = version / 100000 % 100;
    return NULL;
}

rp_error *rp_gpu_compiler_load(rp_arena *arena, rp_vendor vendor, rp_library *out_library)
{
    return vendor == RP_HIP ? open_hiprtc(arena, out_library)
                            : rp_library_open(arena, RP_CUDA, RP_NVRTC_SONAMES, out_library);
}

rp_error *rp_gpu_compiler_open(rp_arena *arena, rp_target *target, rp_vendor vendor,
                               const char *architecture, rp_gpu_compiler **out_compiler)
{
    rp_gpu_compiler *self = RP_NEW(arena, rp_gpu_compiler, 1);
    *self = (rp_gpu_compiler){.target = target, .vendor = vendor, .architecture = architecture};
    RP_TRY(rp_gpu_compiler_load(arena, vendor, &self->library));
    RP_TRY(bind_calls(self));
    /* hiprtcVersion gives the version of an interface, the same in every release. */
    if (vendor == RP_HIP)
        RP_TRY(find_hip_release(self, arena));
    else
        self->call.version(&self->major, &self->minor);
    identify(self, arena);
    *out_compiler = self;
    return NULL;
}

void rp_gpu_compiler_describe(const rp_gpu_compiler *compiler, rp_arena *arena, rp_stack *stack)
{
    RP_EXTEND(arena, stack->components, compiler->stack.components);
    stack->flags = rp_gpu_flags(arena, compiler->vendor, compiler->architecture, (rp_strings){0},
                                rp_gpu_user_flags());
}

typedef struct {
    const char *text, *file_name;
    rp_strings flags;
    rp_pairs expressions; /* the name in the binary's list, and the C++ that finds the symbol */
    const rp_digest *alias;
} request;

static rp_error *compile_failure(rp_gpu_compiler *self, rp_arena *arena, void *program, int status)
{
    size_t size = 0;
    self->call.log_size(program, &size);
    char *log = RP_NEW(arena, char, size + 1);
    if (size) self->call.log(program, log);
    if (!*log) return rp_fail(RP_COMPILE, "the compiler gave status %d and no message", status);
    /* Warnings may come first, but the reason is the first error. */
    const char *first = strstr(log, "error");
    const char *line = first ? memrchr(log, '\n', (size_t)(first - log)) : NULL;
    return rp_fail(RP_COMPILE, "%s", line ? line + 1 : log);
}

static rp_error *run_compiler(rp_gpu_compiler *self, rp_arena *arena, void *program,
                              const request *job, rp_binary *out_binary)
{
    RP_EACH (expression, job->expressions)
        if (self->call.add_name(program, expression->value))
            return rp_fail(RP_COMPILE, "the compiler refuses the name %s", expression->name);
    int status = self->call.compile(program, (int)job->flags.count, job->flags.items);
    if (status) return compile_failure(self, arena, program, status);

    rp_binary binary = {0};
    bool unlinked =
        self->call.unlinked_code && rp_strings_find(job->flags, "-dlto") < job->flags.count;
    status = (unlinked ? self->call.unlinked_code_size : self->call.code_size)(program,
                                                                               &binary.image.size);
    char *code = RP_NEW(arena, char, binary.image.size + 1);
    if (status || !binary.image.size ||
        (unlinked ? self->call.unlinked_code : self->call.code)(program, code))
        return rp_fail(RP_COMPILE, "the compiler gives no code");
    binary.image.data = (const uint8_t *)code;
    RP_EACH (expression, job->expressions) {
        const char *linked = NULL;
        /* Old releases of hiprtc compare spellings, and so miss k<32> where the symbol says 32u. */
        if (self->call.linked_name(program, expression->value, &linked) || !linked || !*linked)
            linked = rp_image_pointed_symbol(
                arena, binary.image, rp_format(arena, "reprise_address_%zu", binary.names.count));
        if (!linked)
            return rp_fail(RP_COMPILE, "the compiler gives no symbol for %s", expression->name);
        rp_pairs_add(arena, &binary.names, expression->name, rp_format(arena, "%s", linked));
    }
    *out_binary = binary;
    return NULL;
}

/* Before the source is prepared, its text is empty. */
static rp_digest key_of(const rp_gpu_compiler *self, const request *job)
{
    rp_hasher *hasher = rp_hasher_begin();
    rp_hasher_add(hasher, &self->identity, sizeof self->identity);
    rp_hasher_add(hasher, &self->vendor, sizeof self->vendor);
    rp_hasher_add_text(hasher, job->text);
    rp_hasher_add_strings(hasher, job->flags);
    rp_hasher_add_strings(hasher, self->toolkit_flags);
    RP_EACH (expression, job->expressions)
        rp_hasher_add_text(hasher, expression->value);
    return rp_hasher_end(hasher);
}

static rp_error *compile(rp_gpu_compiler *self, rp_arena *arena, request job, rp_binary *out_binary)
{
    rp_digest key = key_of(self, &job);
    rp_strings_extend(arena, &job.flags, self->toolkit_flags);
    if (self->cacheable && rp_cache_find(arena, &key, job.alias, out_binary)) {
        rp_trace(self->target, "%s: found in the cache", job.file_name);
        return NULL;
    }
    rp_trace(self->target, "%s(%s, %s)",
             self->vendor == RP_HIP ? "hiprtcCompileProgram" : "nvrtcCompileProgram", job.file_name,
             rp_join(arena, job.flags, " "));
    void *program = NULL;
    double started = rp_processor_seconds();
    if (self->call.create(&program, job.text, "reprise_unit.cu", 0, NULL, NULL))
        return rp_fail(RP_FAILED, "the compiler does not start");
    rp_error *error = run_compiler(self, arena, program, &job, out_binary);
    self->call.destroy(&program);
    self->target->compiler_seconds += rp_processor_seconds() - started;
    if (!error && self->cacheable) rp_cache_keep(&key, job.alias, out_binary, (rp_strings){0});
    return error;
}

const char *rp_gpu_signature_name(rp_arena *arena, const char *kernel)
{
    return rp_format(arena, "signature of %s", kernel);
}

/* The source is preprocessed before the compiler sees it, so it is told what that would define. */
static rp_strings macro_options(const rp_gpu_compiler *self, rp_arena *arena, rp_strings flags)
{
    const char *own = rp_gpu_architecture_macros(arena, self->vendor, self->architecture);
    own =
        rp_format(arena,
                  self->vendor == RP_CUDA ? "%s -D__CUDACC_VER_MAJOR__=%d -D__CUDACC_VER_MINOR__=%d"
                                          : "%s -DHIP_VERSION_MAJOR=%d -DHIP_VERSION_MINOR=%d",
                  own, self->major, self->minor);
    rp_strings options = rp_split(arena, own, " ");
    rp_strings_extend(arena, &options, flags);
    if (rp_strings_find(flags, "-ffast-math") < flags.count)
        *RP_PUSH(arena, options) = "-D__FAST_MATH__";
    return options;
}

/* "-DT=float" has done its work by then, and would break the compiler's own headers. */
static rp_strings without_macros(rp_arena *arena, rp_strings options)
{
    rp_strings rest = {0};
    RP_EACH (option, options)
        if (!rp_starts_with(*option, "-D") ||
            (rp_starts_with(*option, "-D_") && !rp_option_defines_text(*option)))
            *RP_PUSH(arena, rest) = *option;
    return rest;
}

static rp_strings flags_for(const rp_gpu_compiler *self, rp_arena *arena, rp_strings options)
{
    rp_strings flags =
        rp_gpu_flags(arena, self->vendor, self->architecture, options, rp_gpu_user_flags());
    return rp_gpu_switch_flags(arena, self->vendor, flags, &self->target->switches);
}

static rp_error *prepare_and_compile(rp_gpu_compiler *compiler, rp_arena *arena,
                                     const rp_unit *unit, request job, rp_binary *out_binary)
{
    rp_trace(compiler->target, "%s: preparing the source", job.file_name);
    rp_text_builder epilogue;
    FILE *out = rp_text_begin(&epilogue);
    if (!unit->generated) fputs("#line 1 \"the program's kernel name\"\n", out);
    for (size_t i = 0; i < unit->kernels.count && !unit->generated; i++) {
        const char *kernel = unit->kernels.items[i];
        if (compiler->vendor == RP_HIP)
            fprintf(out, "extern \"C\" { __device__ auto reprise_address_%zu = &%s; }\n", i,
                    kernel);
        rp_pairs_add(arena, &job.expressions, kernel, rp_format(arena, "&%s", kernel));
    }
    RP_EACH (variable, unit->variables)
        rp_pairs_add(arena, &job.expressions, *variable, rp_format(arena, "&%s", *variable));

    RP_TRY(rp_source_assemble(arena, unit,
                              compiler->vendor == RP_HIP ? RP_DIALECT_HIPRTC : RP_DIALECT_NVRTC,
                              rp_text_end(arena, &epilogue), &job.text));
    return rp_source_explain(compile(compiler, arena, job, out_binary), job.text);
}

rp_error *rp_gpu_compile(rp_gpu_compiler *compiler, rp_arena *arena, const rp_unit *unit,
                         rp_binary *out_binary)
{
    request job = {
        .text = "",
        .file_name = unit->module->files.items[0].name,
        .flags = flags_for(compiler, arena, without_macros(arena, unit->module->options)),
    };
    rp_module module = *unit->module;
    module.options = macro_options(compiler, arena, flags_for(compiler, arena, module.options));
    rp_unit own = *unit;
    own.module = &module;
    rp_digest key = key_of(compiler, &job);
    if (compiler->cacheable) job.alias = rp_unit_alias(arena, &own, &key);
    if (rp_unit_find_cached(arena, &own, job.alias, out_binary))
        rp_trace(compiler->target, "%s: found in the cache", job.file_name);
    else
        RP_TRY(prepare_and_compile(compiler, arena, &own, job, out_binary));
    for (size_t i = 0; i < unit->kernels.count && !unit->generated; i++)
        rp_pairs_add(arena, &out_binary->names,
                     rp_gpu_signature_name(arena, unit->kernels.items[i]),
                     rp_format(arena, "reprise_signature_%zu", i));
    return NULL;
}

rp_error *rp_gpu_compile_embedded(rp_gpu_compiler *compiler, rp_arena *arena, const char *names,
                                  rp_binary *out_binary)
{
    rp_strings texts = rp_split(arena, names, " ");
    RP_EACH (text, texts)
        *text = rp_embedded_file(*text);
    request job = {
        .text = rp_join(arena, texts, ""),
        .file_name = names,
        .flags = rp_gpu_flags(arena, compiler->vendor, compiler->architecture, (rp_strings){0},
                              rp_gpu_user_flags()),
    };
    return compile(compiler, arena, job, out_binary);
}
