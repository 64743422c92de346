/* Writing an archive out as ordinary files. */
#ifndef RP_WORKFLOW_EXTRACT_H
#define RP_WORKFLOW_EXTRACT_H

#include "archive/reader.h"

/* Writes more files, which come and go with the rest. */
typedef rp_error *rp_extract_more(const rp_archive *archive, const char *folder);

/* program.yaml with its sources and inputs, and golden/TARGET/NAME.npy. Replaces nothing that is
 * in the folder, and adds nothing to it on failure. Of a program that no file can express,
 * such as a capture, it writes the goldens alone, and says why. */
rp_error *rp_extract(rp_arena *arena, const rp_archive *archive, const char *folder,
                     rp_extract_more *more, const char **out_why_no_program);

/* From a folder where they were made. It moves none if one would replace something. */
rp_error *rp_extract_move_entries(const char *from, const char *to);

#endif
