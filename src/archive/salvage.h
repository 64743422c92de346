/* Finding the chunks of a file whose writer was stopped, and which may have no index. */
#ifndef RP_ARCHIVE_SALVAGE_H
#define RP_ARCHIVE_SALVAGE_H

#include "archive/index.h"

/* The frames from `offset` on, up to the first that is not a whole chunk's. */
rp_error *rp_salvage_chunks(rp_arena *arena, int fd, uint64_t offset, rp_index *out_index);

#endif
