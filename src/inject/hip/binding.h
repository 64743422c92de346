/* The runtime's functions by name, and the hooks that stand in front of them. */
#ifndef RP_INJECT_HIP_BINDING_H
#define RP_INJECT_HIP_BINDING_H

#include <stdbool.h>

/* One place in this library that calls the runtime. The linker gathers them into an array, and the
 * alignment keeps it from leaving gaps. */
typedef struct {
    _Alignas(32) const char *name;
    void (*hook)(void); /* if the place is in that function's hook */
    void *_Atomic real; /* NULL until it is needed */
} rp_hip_binding;

/* The runtime's own function; one that fails as unsupported where the runtime has none. */
void *rp_hip_bound(rp_hip_binding *binding);

#define RP_HIP_BOUND(name, hook, type)                                                             \
    (__extension__({                                                                               \
        __attribute__((section("rp_hip_bindings"), used)) static rp_hip_binding binding_ = {       \
            name, (void (*)(void))(hook), NULL};                                                   \
        (type) rp_hip_bound(&binding_); /* NOLINT(*-macro-parentheses): a type */                  \
    }))
#define RP_HIP_REAL(name, parameters) RP_HIP_BOUND(#name, NULL, int(*) parameters)

#define RP_HIP_EXPORT __attribute__((visibility("default")))

/* Begins the function that an application gets in place of the runtime's. In its body,
 * RP_HIP_HOOKED is the runtime's. The hook has a local name too, which no library can take over. */
/* NOLINTBEGIN(bugprone-macro-parentheses): declarations */
#define RP_HIP_DEFINE(result, name, parameters)                                                    \
    static result hook_##name parameters;                                                          \
    RP_HIP_EXPORT __attribute__((alias("hook_" #name))) result name parameters;                    \
    static result hook_##name parameters
/* NOLINTEND(bugprone-macro-parentheses) */
#define RP_HIP_HOOKED(name) RP_HIP_BOUND(#name, hook_##name, __typeof__(&hook_##name))

/* NULL if that function has none. */
void *rp_hip_hook_named(const char *name);
/* From now on, this is the runtime's function of that name. */
void rp_hip_rebind(const char *name, void *real);

/* Whether the address is in the runtime that this library stands in front of, which is the first
 * to be loaded. One in any other HIP runtime ends the capture, in the name of `call`. */
bool rp_hip_is_in_runtime(const void *address, const char *call);

/* Of the first loaded library whose file name starts so; or NULL. */
void *rp_hip_library_symbol(const char *prefix, const char *name);

/* The C library's dlsym, which lookups.c hides. */
typedef void *rp_symbol_finder(void *library, const char *name);
rp_symbol_finder *rp_system_dlsym(void);

#endif
