/* Reading program files. */
#ifndef RP_PROGRAM_LOAD_H
#define RP_PROGRAM_LOAD_H

#include "program/program.h"

/* A parsed file. A size with a list of values makes it several cases. */
typedef struct rp_program_file rp_program_file;

/* `chosen` gives sizes their values, as --size does; those the file does not have are ignored.
 * Every error is RP_INVALID and starts with "PATH:LINE:COLUMN: ". */
rp_error *rp_program_file_open(rp_arena *arena, const char *path, rp_sizes chosen,
                               rp_program_file **out_file);

/* The same from text, which must outlive the file. `label` stands for its path. */
rp_error *rp_program_file_parse(rp_arena *arena, const char *label, const char *text,
                                rp_program_file **out_file);

typedef enum {
    RP_ATTRIBUTE_TEXT,
    RP_ATTRIBUTE_INTEGER,
    RP_ATTRIBUTE_INTEGERS,
    RP_ATTRIBUTE_REAL,
    RP_ATTRIBUTE_FILE, /* a path in a program file, and its contents in the program */
} rp_attribute_kind;

/* What operator steps mean. */
typedef struct {
    /* RP_INVALID for an unknown operator, or an attribute that it lacks. With NULL for the
     * attribute, this asks only about the operator. */
    rp_error *(*kind_of)(const char *op, const char *attribute, rp_attribute_kind *out_kind);
    rp_error *(*check)(const rp_program *program, rp_store *store, const rp_operator *step);
} rp_operator_rules;

/* Until this is called, an operator step is an error. */
void rp_program_file_allow_operators(rp_program_file *file, const rp_operator_rules *rules);

bool rp_program_file_has_size(const rp_program_file *file, const char *name);
size_t rp_program_file_case_count(const rp_program_file *file);
/* "saxpy"; where the file lists values of n, "saxpy-n1000", even if `chosen` leaves one. */
const char *rp_program_file_case_name(const rp_program_file *file, size_t index);

/* Builds one case, with its sources and inputs in a new store. `defaults` gives values to the
 * sizes that are ranges and were not chosen, in place of their maximum. Buffers of more than
 * `capacity` bytes together are RP_NO_MEMORY, before any input is generated or hashed. */
rp_error *rp_program_file_load(rp_arena *arena, const rp_program_file *file, size_t index,
                               rp_sizes defaults, uint64_t capacity, rp_program *out_program,
                               rp_store **out_store);

/* An output's rule in a program file's words, with an optional type: "{type: bf16, rtol: 0.01}".
 * The type is RP_BYTES if the text gives none. */
rp_error *rp_rule_parse(const char *text, rp_type *out_type, rp_rule *out_rule);

#endif
