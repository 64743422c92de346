/* From a source file to a first program for one of its kernels. */
#ifndef RP_WORKFLOW_INIT_INIT_H
#define RP_WORKFLOW_INIT_INIT_H

#include "program/options.h"
#include "target/source/heads.h"

typedef struct {
    const char *name; /* with its namespaces */
    const char *description, *place;
    rp_head head;
} rp_listed_kernel;

typedef struct {
    rp_translation *translation;
    RP_LIST(rp_listed_kernel) kernels; /* never none */
    const rp_listed_kernel *chosen;    /* NULL if none has the name that was asked for */
    rp_span template_arguments;        /* in that name */
} rp_kernel_list;

/* Reads a source as a step with these options would. With no `name`, it chooses the first kernel
 * that takes a pointer, and prefers the file's own to those of its headers. */
rp_error *rp_list_kernels(rp_arena *arena, const char *path, const rp_option_reader *options,
                          const char *name, rp_kernel_list *out_list);

/* The program for the chosen kernel. `source` and `options` go into it as they are. */
rp_error *rp_first_program(rp_arena *arena, const rp_kernel_list *list, const char *source,
                           rp_strings options, const char **out_text);

#endif
