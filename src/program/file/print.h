/* A program as the text of a program file, and the files that the text names. */
#ifndef RP_PROGRAM_FILE_PRINT_H
#define RP_PROGRAM_FILE_PRINT_H

#include "program/program.h"

typedef struct {
    const char *path; /* relative to the program file */
    rp_data data;
    bool is_array; /* a .npy file of this type and shape */
    rp_type type;
    rp_shape shape;
} rp_named_file;

typedef struct {
    const char *text;
    RP_LIST(rp_named_file) files;
} rp_printed;

/* RP_DECLINED, naming the part, for what a program file cannot express. */
rp_error *rp_program_print(rp_arena *arena, const rp_program *program, rp_printed *out_printed);

/* `before`, and then the text as a value of YAML: in quotes if it needs them. */
void rp_print_yaml_text(FILE *out, const char *before, const char *text);

#endif
