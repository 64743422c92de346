#include "base/loaded.h"

#include <link.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    uintptr_t address;
    const char *path;
} search;

static int take_if_holding(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    search *self = context;
    for (const ElfW(Phdr) *it = object->dlpi_phdr; it < object->dlpi_phdr + object->dlpi_phnum;
         it++)
        if (it->p_type == PT_LOAD && self->address - object->dlpi_addr - it->p_vaddr < it->p_memsz)
            self->path = object->dlpi_name;
    return self->path != NULL;
}

const char *rp_loaded_file_at(const void *address)
{
    search self = {.address = (uintptr_t)address};
    dl_iterate_phdr(take_if_holding, &self);
    return self.path;
}

/* From patterns of a file's name to its path. */
static int find_listed(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    const char **text = context;
    if (!rp_is_listed(basename(object->dlpi_name), *text)) return 0;
    *text = object->dlpi_name;
    return 1;
}

const char *rp_loaded_file_named(const char *patterns)
{
    return dl_iterate_phdr(find_listed, &patterns) ? patterns : NULL;
}

typedef struct {
    rp_arena *arena;
    rp_strings paths;
} collector;

static int collect(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    collector *found = context;
    if (strchr(object->dlpi_name, '/'))
        *RP_PUSH(found->arena, found->paths) = rp_format(found->arena, "%s", object->dlpi_name);
    return 0;
}

rp_strings rp_loaded_libraries(rp_arena *arena)
{
    collector found = {.arena = arena};
    dl_iterate_phdr(collect, &found);
    return found.paths;
}

const char *rp_loaded_library(rp_arena *arena, const char *prefix)
{
    const char *path = rp_loaded_file_named(rp_format(arena, "%s*", prefix));
    return rp_copy_text(arena, path);
}
