/* Several files of results as one. */
#ifndef RP_COLLECT_MERGE_H
#define RP_COLLECT_MERGE_H

#include "collect/result_file.h"

/* Files of the same command, cases and options are the shards of one run. A file that cannot be
 * read, or a shard that is missing, repeated, short or of another stack, adds a result that does
 * not pass, so the merged file says all there is to say. It lives in the arena. */
rp_result_file rp_merge(rp_arena *arena, rp_strings paths, rp_policy policy);

#endif
