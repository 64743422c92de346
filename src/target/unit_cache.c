#include "target/unit_cache.h"

#include "target/cache.h"
#include "target/stack.h"

#include <pthread.h>
#include <string.h>

/* Stands for the code that prepares sources, and for the embedded headers. */
static rp_digest own_build;
static bool knows_own_build;

static void find_own_build(void)
{
    RP_SCRATCH(scratch);
    const char *build = rp_build_id(scratch, "/proc/self/exe");
    knows_own_build = build;
    if (build) own_build = rp_sha256(build, strlen(build));
}

static void add_number(rp_hasher *hasher, uint64_t number)
{
    rp_hasher_add(hasher, &number, sizeof number);
}

const rp_digest *rp_unit_alias(rp_arena *arena, const rp_unit *unit, const rp_digest *compiler)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_own_build);
    if (!knows_own_build) return NULL;

    const rp_module *module = unit->module;
    rp_hasher *hasher = rp_hasher_begin();
    rp_hasher_add(hasher, &own_build, sizeof own_build);
    rp_hasher_add(hasher, compiler, sizeof *compiler);
    add_number(hasher, module->files.count);
    RP_EACH (file, module->files) {
        rp_hasher_add_text(hasher, file->name);
        add_number(hasher, file->blob.size);
        RP_EACH (chunk, file->blob.chunks)
            rp_hasher_add(hasher, chunk, sizeof *chunk);
    }
    rp_hasher_add_strings(hasher, module->options);
    rp_hasher_add_strings(hasher, module->include_folders);
    rp_hasher_add_strings(hasher, unit->kernels);
    rp_hasher_add_strings(hasher, unit->variables);
    add_number(hasher, unit->linked);
    add_number(hasher, unit->wave);
    add_number(hasher, unit->vetted);
    add_number(hasher, unit->generated);
    rp_digest alias = rp_hasher_end(hasher);
    return rp_copy(arena, &alias, sizeof alias);
}

/* The alias takes the digests on trust, and a damaged archive must fail whatever the cache has. */
static rp_error *check_sources(const rp_unit *unit)
{
    RP_SCRATCH(scratch);
    rp_bytes text;
    RP_EACH (file, unit->module->files)
        RP_TRY(rp_blob_read(scratch, unit->store, &file->blob, &text));
    return NULL;
}

bool rp_unit_find_cached(rp_arena *arena, const rp_unit *unit, const rp_digest *alias,
                         rp_binary *out_binary)
{
    rp_binary binary;
    if (!alias || !rp_cache_find_by_alias(arena, alias, &binary)) return false;
    rp_error *error = check_sources(unit);
    bool readable = !error;
    rp_error_free(error);
    if (readable) *out_binary = binary;
    return readable;
}
