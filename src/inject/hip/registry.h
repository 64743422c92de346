/* The modules, kernels and variables that the application registered or loaded, by handle.
 *
 * A library registers its code while it holds the loader's lock. So nothing here calls the runtime
 * or the loader with the registry's own lock held. Entries are never freed. */
#ifndef RP_INJECT_HIP_REGISTRY_H
#define RP_INJECT_HIP_REGISTRY_H

#include "inject/hip/runtime.h"

typedef struct rp_hip_module rp_hip_module;

/* A kernel or a variable. */
typedef struct {
    const void *handle;
    rp_hip_module *module;
    const char *name;
    const void *stub; /* the handle that it was first known by */
    size_t size;      /* 0 for a kernel */
    bool measured;    /* this and the next are for modules.c */
    rp_hip_parameters parameters;
} rp_hip_symbol;

struct rp_hip_module {
    const void *handle;
    bool is_compiled_in; /* and so is loaded on each device as needed */
    const void *bundle;  /* of one that is, unless its code is kept outside the binary */
    rp_strings names;    /* of all that it registered */
    RP_LIST(rp_hip_symbol *) variables;
    bool has_managed_variable, is_unregistered;
    RP_LIST(rp_image *) images; /* for modules.c */
};

/* These two give NULL for a handle that is not known. */
rp_hip_module *rp_hip_find_module(const void *handle);
rp_hip_symbol *rp_hip_find_symbol(const void *handle);

rp_hip_module *rp_hip_add_module(rp_hip_module module);
void rp_hip_add_symbol(const void *module, const void *handle, const char *name, size_t size);
void rp_hip_add_alias(const void *handle, const void *known);

#endif
