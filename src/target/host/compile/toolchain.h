/* The host's C++ compiler: what it consists of, and running it. */
#ifndef RP_TARGET_HOST_COMPILE_TOOLCHAIN_H
#define RP_TARGET_HOST_COMPILE_TOOLCHAIN_H

#include "target/target.h"

typedef struct {
    rp_arena *arena;
    const char *chosen, *chosen_flags; /* as the user wrote them */
    rp_strings command, flags;
    bool is_clang;
    const char *version;
    rp_strings programs;  /* the command's own comes first */
    rp_strings libraries; /* that the programs load */
    rp_strings inputs;    /* that the linker reads */
    rp_digest commands; /* of what the compiler says that it runs, which shows a wrapper's flags */
    rp_digest identity; /* of all the above, and the state of those files */
    rp_stack stack;
} rp_toolchain;

/* Makes `toolchain`, which starts as all zeros, true of the compiler as it is now. That takes one
 * run of it at first and after any change, and otherwise a look at its files. */
rp_error *rp_toolchain_refresh(rp_toolchain *toolchain, const char *command, const char *flags);
void rp_toolchain_free(void *toolchain);

/* A folder that only this user can enter, removed when the arena is freed. */
rp_error *rp_private_folder(rp_arena *arena, const char **out_folder);

/* Runs the compiler in `folder`. Failure is RP_COMPILE, and starts with the first error. */
rp_error *rp_toolchain_run(const rp_toolchain *toolchain, const char *folder, rp_strings arguments);

/* The macros that it defines under these flags, as #define lines. */
rp_error *rp_toolchain_macros(const rp_toolchain *toolchain, rp_arena *arena, rp_strings flags,
                              const char **out_text);

#endif
