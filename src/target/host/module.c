/* Loading a library, and finding what is in it. */
#include "target/host/core.h"

#include "base/file.h"
#include "base/text.h"
#include "tensor/environment.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *path_of(rp_arena *arena, int fd)
{
    return rp_format(arena, "/proc/self/fd/%d", fd);
}

static int has_path(struct dl_phdr_info *library, size_t size, void *path)
{
    (void)size;
    return rp_same_text(library->dlpi_name, path);
}

static void unload(void *resource)
{
    rp_loaded *loaded = resource;
    if (loaded->handle) dlclose(loaded->handle);
    /* The loader may keep a library, and would then give it again for the same path. Keeping the
     * descriptor keeps that path from being used again. */
    RP_SCRATCH(scratch);
    if (!dl_iterate_phdr(has_path, (void *)path_of(scratch, loaded->fd))) close(loaded->fd);
}

rp_error *rp_host_load(rp_target *target, rp_arena *arena, const rp_unit *unit,
                       const rp_binary *binary, rp_loaded **out_loaded)
{
    (void)unit;
    rp_trace(target, "load %zu bytes", binary->image.size);
    rp_loaded *loaded = RP_NEW(arena, rp_loaded, 1);
    RP_TRY(rp_host_read_image(arena, binary->image, &loaded->image));
    loaded->file = binary->image;
    rp_host_link *link = &loaded->image.link;
    link->look_up = rp_hook_look_up;
    link->stop = rp_hook_stop;
    link->switch_fiber = rp_fiber_switch_portably;
    link->poll = rp_hook_poll;
    link->access = rp_hook_access;
    link->pass = rp_hook_pass;

    loaded->fd = memfd_create("reprise-kernels", MFD_CLOEXEC);
    if (loaded->fd < 0) return rp_fail_errno(RP_FAILED, "making a file for the library");
    rp_arena_defer(arena, unload, loaded);
    RP_TRY(rp_write_at(loaded->fd, binary->image.data, binary->image.size, 0));
    RP_TRY(rp_write_at(loaded->fd, link, sizeof *link, loaded->image.link_offset));

    RP_STANDARD_ARITHMETIC();
    struct link_map *map;
    loaded->handle = dlopen(path_of(arena, loaded->fd), RTLD_NOW | RTLD_LOCAL);
    if (loaded->handle) loaded->library = dlsym(loaded->handle, "rp_host_exports");
    if (!loaded->handle || !loaded->library || dlinfo(loaded->handle, RTLD_DI_LINKMAP, &map))
        return rp_fail(RP_FAILED, "loading the library: %s", dlerror());
    loaded->base = map->l_addr;
    RP_EACH (variable, loaded->image.variables)
        variable->region.start += loaded->base;
    loaded->image.constants.start += loaded->base;
    if (link->checked) rp_checks_connect(loaded->library->checks);
    *out_loaded = loaded;
    return NULL;
}

rp_error *rp_host_find_kernel(rp_target *target, rp_arena *arena, rp_loaded *loaded,
                              const char *name, rp_kernel *out_kernel)
{
    (void)target;
    const rp_host_kernel *entry = loaded->library->kernels;
    while (entry->name && !rp_same_text(entry->name, name))
        entry++;
    if (!entry->name) return rp_fail(RP_FAILED, "the library has no kernel %s", name);

    rp_host_function *function = RP_NEW(arena, rp_host_function, 1);
    *function = (rp_host_function){loaded, entry};
    *out_kernel = (rp_kernel){function, .signature = rp_signature_read(entry->signature)};
    return NULL;
}

rp_error *rp_host_find_variable(rp_target *target, rp_loaded *loaded, const char *name,
                                rp_allocation *out_variable)
{
    (void)target;
    for (const rp_host_variable *entry = loaded->library->variables; entry->name; entry++)
        if (rp_same_text(entry->name, name)) {
            *out_variable = (rp_allocation){(uintptr_t)entry->address, entry->size, 0, 0};
            return NULL;
        }
    return rp_fail(RP_FAILED, "the library has no device variable %s", name);
}
