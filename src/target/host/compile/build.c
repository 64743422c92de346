/* From a module's source to a library, through the cache. */
#include "target/host/state.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "target/cache.h"
#include "target/host/compile/epilogue.h"
#include "target/host/compile/flags.h"
#include "target/host/host.h"
#include "target/source/source.h"
#include "target/stack.h"
#include "target/unit_cache.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static rp_error *refresh_toolchain(rp_host *host)
{
    const char *command = host->strict ? NULL : getenv("REPRISE_CXX");
    const char *flags = host->strict ? NULL : getenv("REPRISE_CXXFLAGS");
    return rp_toolchain_refresh(&host->toolchain, command && *command ? command : "c++",
                                flags ? flags : "");
}

/* The absolute paths in a rule for make. The others are in the private folder. */
static rp_strings headers_in(rp_arena *arena, const char *rule)
{
    rp_strings headers = {0};
    char *word = RP_NEW(arena, char, strlen(rule) + 1), *end = word;
    for (const char *at = rule; *at; at++) {
        bool escape =
            at[1] && ((*at == '\\' && strchr(" #", at[1])) || (*at == '$' && at[1] == '$'));
        if (escape || !strchr(" \n", *at)) {
            at += escape;
            *end++ = *at;
            continue;
        }
        *end++ = 0;
        if (*word == '/') *RP_PUSH(arena, headers) = word;
        word = end;
    }
    return headers;
}

typedef struct {
    const char *text;
    rp_strings compile, link;
    bool tracked;
    rp_digest key;
    const rp_digest *alias;
} request;

static rp_error *run_step(rp_host *host, const char *folder, const char *files, rp_strings flags)
{
    RP_SCRATCH(scratch);
    rp_strings arguments = rp_split(scratch, files, " ");
    rp_strings_extend(scratch, &arguments, flags);
    rp_trace(&host->target, "%s %s", host->toolchain.chosen, rp_join(scratch, arguments, " "));
    double started = rp_processor_seconds();
    rp_error *error = rp_toolchain_run(&host->toolchain, folder, arguments);
    host->target.compiler_seconds += rp_processor_seconds() - started;
    return error;
}

static rp_error *check_tracking(const rp_host *host, const char *folder)
{
    RP_SCRATCH(scratch);
    rp_bytes object;
    RP_TRY(rp_file_read(scratch, rp_format(scratch, "%s/unit.o", folder), &object));
    if (rp_host_tracking_holds(&host->toolchain, object)) return NULL;
    return rp_fail(RP_DECLINED,
                   "its lanes must move together, which %s prevents by overriding the optimisation "
                   "that reprise asks for",
                   host->toolchain.chosen);
}

static rp_error *compile(rp_host *host, rp_arena *arena, const request *job, rp_binary *out_binary)
{
    RP_SCRATCH(scratch);
    const char *folder = NULL;
    RP_TRY(rp_private_folder(scratch, &folder));
    RP_TRY(rp_file_write(rp_format(scratch, "%s/unit.cpp", folder), job->text, strlen(job->text)));
    RP_TRY(run_step(host, folder, "-c unit.cpp -o unit.o -MD -MF unit.d", job->compile));
    if (job->tracked) RP_TRY(check_tracking(host, folder));
    if (host->strict) RP_TRY(rp_host_separate_variables(rp_format(scratch, "%s/unit.o", folder)));
    RP_TRY(run_step(host, folder, "unit.o -o unit.so", job->link));

    rp_binary binary = {0};
    rp_bytes rule;
    rp_error *error = rp_file_read(arena, rp_format(scratch, "%s/unit.so", folder), &binary.image);
    if (!error) error = rp_file_read(scratch, rp_format(scratch, "%s/unit.d", folder), &rule);
    if (error) {
        error->code = RP_COMPILE;
        return rp_wrap(error, "%s gave no output", host->toolchain.chosen);
    }
    if (!host->target.options.no_cache)
        rp_cache_keep(&job->key, job->alias, &binary, headers_in(scratch, (const char *)rule.data));
    *out_binary = binary;
    return NULL;
}

/* Before the source is prepared, its text is empty. */
static rp_digest key_of(const rp_host *host, const request *job)
{
    rp_hasher *hasher = rp_hasher_begin();
    rp_hasher_add(hasher, &host->toolchain.identity, sizeof host->toolchain.identity);
    rp_hasher_add(hasher, &host->strict, sizeof host->strict);
    rp_hasher_add(hasher, &(int){RP_HOST_VARIABLE_GAP}, sizeof(int));
    rp_hasher_add_text(hasher, job->text);
    rp_hasher_add_strings(hasher, job->compile);
    rp_hasher_add_strings(hasher, job->link);
    return rp_hasher_end(hasher);
}

typedef struct {
    rp_macro_source source;
    rp_host *host;
    rp_strings flags;
} compiler_macros;

static rp_error *list_macros(const rp_macro_source *source, rp_arena *arena, const char **out_text)
{
    const compiler_macros *self = (const compiler_macros *)source;
    rp_trace(&self->host->target, "asking %s for its macros", self->host->toolchain.chosen);
    return rp_toolchain_macros(&self->host->toolchain, arena, self->flags, out_text);
}

static rp_error *prepare_and_compile(rp_host *host, rp_arena *arena, const rp_unit *unit,
                                     rp_host_settings settings, request job, rp_binary *out_binary)
{
    RP_SCRATCH(scratch);
    rp_trace(&host->target, "preparing the source");
    compiler_macros macros = {{list_macros}, host, job.compile};
    rp_unit own = *unit;
    own.predefined = &macros.source;
    RP_TRY(rp_source_assemble(scratch, &own, RP_DIALECT_HOST, rp_host_epilogue(scratch, unit),
                              &job.text));
    settings.lanes = rp_host_lanes_needed(job.text);
    job.compile = rp_host_compile_flags(scratch, &host->toolchain, &settings);
    job.tracked = settings.lanes != RP_LANES_FREE;
    job.key = key_of(host, &job);
    if (host->target.options.no_cache || !rp_cache_find(arena, &job.key, job.alias, out_binary))
        return rp_source_explain(compile(host, arena, &job, out_binary), job.text);
    rp_trace(&host->target, "found %s in the cache", rp_digest_hex(&job.key).text);
    return NULL;
}

rp_error *rp_host_build(rp_target *target, rp_arena *arena, const rp_unit *unit,
                        rp_binary *out_binary)
{
    rp_host *host = (rp_host *)target;
    if (unit->module->kind != RP_MODULE_SOURCE)
        return rp_fail(RP_DECLINED, "it is a binary for %s",
                       unit->module->kind == RP_MODULE_HIP ? "hip" : "cuda");
    RP_SCRATCH(scratch);
    RP_TRY(refresh_toolchain(host));
    rp_host_settings settings = {
        .strict = host->strict,
        .wave = unit->wave == 64 ? 64 : 32,
        .switches = target->switches,
        .options = unit->module->options,
    };
    request job = {
        .text = "",
        .compile = rp_host_compile_flags(scratch, &host->toolchain, &settings),
        .link = rp_host_link_flags(scratch, &host->toolchain, &settings),
    };
    rp_digest compiler = key_of(host, &job);
    if (!target->options.no_cache) job.alias = rp_unit_alias(scratch, unit, &compiler);
    if (rp_unit_find_cached(arena, unit, job.alias, out_binary))
        rp_trace(target, "found %s in the cache", rp_digest_hex(job.alias).text);
    else
        RP_TRY(prepare_and_compile(host, arena, unit, settings, job, out_binary));
    rp_host_load_needed(out_binary->image);
    return NULL;
}

static void copy_components(rp_arena *arena, rp_stack *to, const rp_stack *from)
{
    RP_EACH (part, from->components)
        *RP_PUSH(arena, to->components) = rp_component_copy(arena, part);
}

/* A process keeps the library that it started with, so this lives as long. */
static struct {
    rp_arena *arena;
    rp_stack stack;
} math_library;

static void describe_math_library(void)
{
    Dl_info math;
    math_library.arena = rp_arena_new();
    if (dladdr(dlsym(RTLD_DEFAULT, "expf"), &math))
        rp_stack_add(math_library.arena, &math_library.stack, "math library", math.dli_fname,
                     gnu_get_libc_version());
}

rp_stack rp_host_describe(rp_target *target, rp_arena *arena)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe_math_library);
    rp_host *host = (rp_host *)target;
    rp_stack stack = rp_stack_begin(arena, target->model);
    /* Without a compiler the stack has none, and `build` says why. */
    rp_error_free(refresh_toolchain(host));
    copy_components(arena, &stack, &host->toolchain.stack);
    if (!host->strict) copy_components(arena, &stack, &math_library.stack);
    stack.flags = rp_host_numeric_flags(
        arena, &(rp_host_settings){.strict = host->strict, .switches = target->switches});
    RP_EACH (flag, host->toolchain.flags)
        *RP_PUSH(arena, stack.flags) = rp_copy_text(arena, *flag);
    return stack;
}
