/* Writing an archive out as ordinary files. */
#ifndef RP_ENGINE_EXTRACT_H
#define RP_ENGINE_EXTRACT_H

#include "archive/reader.h"

/* program.yaml with its sources and inputs, and golden/TARGET/NAME.npy. Replaces nothing that is
 * in the folder, and adds nothing to it on failure. */
rp_error *rp_extract(const rp_archive *archive, const char *folder);

#endif
