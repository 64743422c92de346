/* The little that the front ends read from ELF images, which the driver has accepted. */
#ifndef RP_INJECT_ELF_H
#define RP_INJECT_ELF_H

#include "base/arena.h"

/* Whether the other calls can be given these bytes, for which no driver vouches. */
bool rp_elf_is_sound(rp_bytes image);

/* 0 if it is not ELF. */
size_t rp_elf_size(const void *image);

/* The names of its data symbols; or of all that it defines. They point into the image. */
rp_strings rp_elf_symbols(rp_arena *arena, rp_bytes image, bool data_only);

/* The contents of one of the notes of this type, counted from 0; or nothing. */
rp_bytes rp_elf_note(rp_bytes image, uint32_t type, size_t index);

#endif
