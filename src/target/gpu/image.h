/* Reading what reprise needs from a GPU binary that it did not compile. */
#ifndef RP_TARGET_GPU_IMAGE_H
#define RP_TARGET_GPU_IMAGE_H

#include "target/signature.h"

/* The linked name of a kernel or variable with this C++ name; the name itself if the image holds
 * no mangled one that matches, as for extern "C". Overloads are an error that lists them. */
rp_error *rp_image_find_symbol(rp_arena *arena, rp_bytes image, const char *name,
                               const char **out_linked);

/* The function whose address the variable `pointer` of an ELF image starts with; else NULL. */
const char *rp_image_pointed_symbol(rp_arena *arena, rp_bytes image, const char *pointer);

/* From an AMD code object's metadata; not `known` if that is compressed or lacks the kernel. */
rp_signature rp_image_amd_signature(rp_arena *arena, rp_bytes image, const char *linked);

/* True if the image shows that it holds code for other AMD architectures only. */
bool rp_image_lacks_amd_architecture(rp_bytes image, const char *architecture);

#endif
