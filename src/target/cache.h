/* The cache of compiled code, under $XDG_CACHE_HOME/reprise. It never fails: an entry that is
 * damaged or cannot be written is a miss. */
#ifndef RP_TARGET_CACHE_H
#define RP_TARGET_CACHE_H

#include "target/target.h"

/* The folder, which is made if need be; NULL if there can be none. */
const char *rp_cache_folder(rp_arena *arena);

/* The key must cover the source, the flags, the device and the compiler's own files.
 * Here and in rp_cache_keep, an `alias` that is not NULL becomes a second name of the entry. */
bool rp_cache_find(rp_arena *arena, const rp_digest *key, const rp_digest *alias,
                   rp_binary *out_binary);
bool rp_cache_find_by_alias(rp_arena *arena, const rp_digest *alias, rp_binary *out_binary);

/* `dependencies` are files that the key does not cover, such as system headers: the entry is
 * found only while none of them has changed. */
void rp_cache_keep(const rp_digest *key, const rp_digest *alias, const rp_binary *binary,
                   rp_strings dependencies);

/* Adds a file's path and identity to a key. The identity includes the time of the last change of
 * status, which no copy or `touch` can preserve. False if there is no such file. */
bool rp_cache_add_file(rp_hasher *key, const char *path);

#endif
