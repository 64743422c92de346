/* A confined process can open no library, so those that kernels need are loaded before it. */
#include "target/host/compile/image.h"
#include "target/host/host.h"

#include <dlfcn.h>

static bool load(const char *name)
{
    return dlopen(name, RTLD_NOW | RTLD_LOCAL);
}

void rp_host_load_needed(rp_bytes library)
{
    RP_SCRATCH(scratch);
    rp_host_needs needs = rp_host_read_needs(scratch, library);
    RP_EACH (name, needs.libraries) {
        bool loaded = dlopen(*name, RTLD_NOW | RTLD_NOLOAD);
        RP_EACH (folder, needs.folders)
            loaded = loaded || load(rp_format(scratch, "%s/%s", *folder, *name));
        if (!loaded) load(*name);
    }
}

void rp_host_load_runtimes(void)
{
    static const char *const names[] = {"libstdc++.so.6", "libgcc_s.so.1", "libmvec.so.1",
                                        "libatomic.so.1"};
    for (size_t i = 0; i < RP_COUNT(names); i++)
        load(names[i]);
}
