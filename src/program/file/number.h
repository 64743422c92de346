/* The numbers of a program file. `scope` holds the sizes and loop variables that they may name. */
#ifndef RP_PROGRAM_FILE_NUMBER_H
#define RP_PROGRAM_FILE_NUMBER_H

#include "program/document.h"
#include "program/program.h"

const rp_size *rp_sizes_find(rp_sizes sizes, const char *name);
/* Whether an expression can use this as a name. */
rp_error *rp_variable_name_check(const rp_node *key);

/* An integer that is not negative. */
rp_error *rp_read_count(rp_sizes scope, const rp_node *node, uint64_t *out_value);
/* A list of counts, or one alone. */
rp_error *rp_read_counts(rp_sizes scope, const rp_node *node, size_t most, uint64_t *out_values,
                         size_t *out_count);
/* A number; for a complex type, also [real, imaginary]. */
rp_error *rp_read_element(rp_sizes scope, const rp_node *node, rp_type type, void *out_element);
rp_error *rp_read_type(const rp_node *node, rp_type *out_type);

#endif
