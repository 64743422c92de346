/* Byte planes: the first byte of every element, then the second, and so on. Exponents then lie
 * together, where an entropy coder can see how alike they are. */
#ifndef RP_ARCHIVE_SHUFFLE_H
#define RP_ARCHIVE_SHUFFLE_H

#include <stddef.h>
#include <stdint.h>

/* `planes` is 2, 4 or 8; anything else copies. Bytes after the last whole element stay last. */
void rp_shuffle(uint8_t *restrict to, const uint8_t *restrict from, size_t size, size_t planes);
void rp_unshuffle(uint8_t *restrict to, const uint8_t *restrict from, size_t size, size_t planes);

#endif
