/* A program of one launch as one source file with a main(), which needs nothing of reprise. */
#ifndef RP_BISECT_REDUCE_STANDALONE_H
#define RP_BISECT_REDUCE_STANDALONE_H

#include "archive/reader.h"

#define RP_STANDALONE_FOLDER "standalone"

/* One launch from source, and something to hold each output to. */
bool rp_can_stand_alone(const rp_recording *recording);

/* Writes main.cu and its data into RP_STANDALONE_FOLDER within `folder`. */
rp_error *rp_write_standalone(const rp_archive *archive, const char *folder);

#endif
