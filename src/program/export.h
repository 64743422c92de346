/* Writing a program out as files that `record` takes back. */
#ifndef RP_PROGRAM_EXPORT_H
#define RP_PROGRAM_EXPORT_H

#include "program/program.h"

/* Writes program.yaml, its sources and inputs/NAME.npy into a folder that exists. A program that
 * a file cannot express is RP_DECLINED, and then nothing is written. */
rp_error *rp_program_export(const rp_program *program, rp_store *store, const char *folder);

/* `folder`/`relative`; RP_INVALID if writing there could lead out of the folder, by ".." or by a
 * symbolic link. For every path that an archive has a say in. */
rp_error *rp_export_path(rp_arena *arena, const char *folder, const char *relative,
                         const char **out_path);

/* Writes one .npy file, chunk by chunk, creating the folders above it. */
rp_error *rp_export_array(rp_store *store, const rp_data *data, rp_type type, rp_shape shape,
                          const char *path);

#endif
