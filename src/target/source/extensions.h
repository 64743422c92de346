/* Respells what only nvcc or only Clang takes, for the other compilers. */
#ifndef RP_TARGET_SOURCE_EXTENSIONS_H
#define RP_TARGET_SOURCE_EXTENSIONS_H

#include "target/source/translation.h"

#define RP_VECTOR_ATTRIBUTES "ext_vector_type __ext_vector_type__"
#define RP_SIZE_ATTRIBUTES "vector_size __vector_size__"
#define RP_CLANG_SCALARS "__bf16 __fp16 _BitInt"

/* Whether the name at this index is that of an attribute with arguments. */
bool rp_is_attribute(const rp_translation *translation, size_t name);

void rp_rewrite_extensions(rp_translation *translation);

#endif
