#include "inject/hip/registry.h"

#include <pthread.h>
#include <search.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static rp_arena *arena;
static void *modules, *symbols; /* trees */

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
    if (!arena) arena = rp_arena_new();
}

static void *find(void **tree, const void *handle)
{
    take_lock();
    void *found = rp_find_by_handle(tree, handle);
    pthread_mutex_unlock(&lock);
    return found;
}

rp_hip_module *rp_hip_find_module(const void *handle)
{
    return find(&modules, handle);
}

rp_hip_symbol *rp_hip_find_symbol(const void *handle)
{
    return find(&symbols, handle);
}

/* In place of any with that handle, which the runtime has given out again. */
static void *keep(void **tree, const void *entry, size_t size)
{
    void *kept = rp_copy(arena, entry, size), **node = tsearch(kept, tree, rp_compare_handles);
    if (!node) rp_out_of_memory();
    return *node = kept;
}

rp_hip_module *rp_hip_add_module(rp_hip_module module)
{
    take_lock();
    rp_hip_module *kept = keep(&modules, &module, sizeof module);
    pthread_mutex_unlock(&lock);
    return kept;
}

/* Each source file that uses a template registers its one stub, and the runtime keeps the first. */
static void add_to(rp_hip_module *owner, const void *handle, const char *name, size_t size)
{
    rp_hip_symbol added = {handle, owner, rp_format(arena, "%s", name), handle, .size = size};
    const rp_hip_symbol *first = rp_find_by_handle(&symbols, handle);
    if (owner->is_compiled_in) *RP_PUSH(arena, owner->names) = added.name;
    if (owner->is_compiled_in && first && first->stub == handle && first->module->is_compiled_in &&
        !first->module->is_unregistered)
        return;
    rp_hip_symbol *kept = keep(&symbols, &added, sizeof added);
    if (size) *RP_PUSH(arena, owner->variables) = kept;
}

void rp_hip_add_symbol(const void *module, const void *handle, const char *name, size_t size)
{
    take_lock();
    rp_hip_module *owner = rp_find_by_handle(&modules, module);
    if (owner) add_to(owner, handle, name, size);
    pthread_mutex_unlock(&lock);
}

void rp_hip_add_alias(const void *handle, const void *known)
{
    take_lock();
    const rp_hip_symbol *it = rp_find_by_handle(&symbols, known);
    if (it)
        keep(&symbols, &(rp_hip_symbol){handle, it->module, it->name, .stub = it->stub},
             sizeof *it);
    pthread_mutex_unlock(&lock);
}

/* What hipcc's code calls before main, and at the end. They must not start the runtime. One call
 * may pass two hooks, the exported one and the table's. */

static _Thread_local bool is_registering;

/* NOLINTBEGIN(bugprone-macro-parentheses): a statement */
#define REGISTER(call, note)                                                                       \
    bool is_outermost = !is_registering;                                                           \
    is_registering = true;                                                                         \
    call;                                                                                          \
    is_registering = !is_outermost;                                                                \
    if (is_outermost && rp_recorder_is_on()) note
/* NOLINTEND(bugprone-macro-parentheses) */

typedef struct {
    uint32_t magic, version;
    const void *bundle;
} fat_binary;

static void add_binary(const void *handle, const fat_binary *binary)
{
    enum { HIPF = 0x48495046 }; /* the other kind keeps its code in files of its own */
    if (handle)
        rp_hip_add_module((rp_hip_module){handle, .is_compiled_in = true,
                                          .bundle = binary->magic == HIPF ? binary->bundle : NULL});
    rp_hip_watch_for_unseen_work();
}

static void note_managed_variable(const void *handle)
{
    rp_hip_module *owner = rp_hip_find_module(handle);
    if (owner) owner->has_managed_variable = true;
}

static void note_unregistered(const void *handle)
{
    take_lock();
    rp_hip_module *owner = rp_find_by_handle(&modules, handle);
    if (owner) owner->is_unregistered = true;
    pthread_mutex_unlock(&lock);
}

RP_HIP_DEFINE(void *, __hipRegisterFatBinary, (const fat_binary *binary),
              REGISTER(void *handle = real(binary), add_binary(handle, binary));
              return handle)

RP_HIP_DEFINE(void, __hipRegisterFunction,
              (void *handle, const void *stub, char *function, const char *name, unsigned limit,
               void *thread, void *block, void *block_size, void *grid_size, int *wave),
              REGISTER(real(handle, stub, function, name, limit, thread, block, block_size,
                            grid_size, wave),
                       rp_hip_add_symbol(handle, stub, name, 0)))

RP_HIP_DEFINE(void, __hipRegisterVar,
              (void *handle, void *variable, char *host_name, char *name, int external, size_t size,
               int constant, int global),
              REGISTER(real(handle, variable, host_name, name, external, size, constant, global),
                       rp_hip_add_symbol(handle, variable, name, size)))

RP_HIP_DEFINE(void, __hipRegisterManagedVar,
              (void *handle, void **pointer, void *value, const char *name, size_t size,
               unsigned alignment),
              REGISTER(real(handle, pointer, value, name, size, alignment),
                       note_managed_variable(handle)))

RP_HIP_DEFINE(void, __hipUnregisterFatBinary, (void *handle),
              REGISTER(real(handle), note_unregistered(handle)))
