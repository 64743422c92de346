/* Machine code that is not in the application's binary: it was packed in a file beside it, or
 * compiled when it was loaded. Whatever its source, the HSA loader beneath HIP knows it. */
#include "inject/hip/loaded_code.h"

#include "base/text.h"
#include "inject/elf.h"
#include "inject/hip/runtime.h"

#include <string.h>

typedef RP_LIST(rp_bytes) images;

static images loaded_images(rp_arena *arena)
{
    images found = {0};
    rp_hsa_loader loader = {0};
    int (*get_table)(uint16_t, uint16_t, size_t, void *) =
        __extension__(int (*)(uint16_t, uint16_t, size_t, void *))
            rp_hip_library_symbol("libhsa-runtime64", "hsa_system_get_major_extension_table");
    if (!get_table || get_table(RP_HSA_LOADER, 1, sizeof loader, &loader)) return found;

    rp_hsa_segment *segments;
    size_t count;
    int status;
    do { /* another thread may load code between the two calls */
        count = 0;
        if (loader.list_segments(NULL, &count) || !count) return found;
        segments = RP_NEW(arena, rp_hsa_segment, count);
        status = loader.list_segments(segments, &count);
    } while (status == RP_HSA_WRONG_COUNT);
    for (size_t i = 0; !status && i < count; i++)
        if (segments[i].storage == RP_HSA_IN_MEMORY &&
            (i == 0 || segments[i].image != segments[i - 1].image))
            *RP_PUSH(arena, found) = (rp_bytes){segments[i].image, segments[i].image_size};
    return found;
}

/* Higher is likelier; 0 if it cannot be the one. */
static size_t likeness(rp_bytes image, const rp_hip_code_wanted *wanted)
{
    RP_SCRATCH(scratch);
    rp_strings names = rp_elf_symbols(scratch, image, false);
    if (rp_strings_find(names, wanted->symbol) == names.count ||
        !rp_hip_code_suits(image, wanted->architecture))
        return 0;
    size_t shared = 0;
    RP_EACH (name, wanted->symbols)
        shared += rp_strings_find(names, *name) < names.count;
    return shared;
}

static bool is_same(rp_bytes a, rp_bytes b)
{
    return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

/* Kernels of two source files may have one name. The right code is that with most of the module's
 * names, and among equals, one that no other module was given. */
rp_bytes rp_hip_loaded_code(rp_arena *arena, const rp_hip_code_wanted *wanted)
{
    static RP_LIST(const void *) given;
    RP_SCRATCH(scratch);
    images candidates = loaded_images(scratch);
    rp_bytes best = {0};
    size_t best_score = 0;
    bool tied = false;
    RP_EACH (image, candidates) {
        size_t score = 2 * likeness(*image, wanted);
        bool is_new = true;
        RP_EACH (earlier, given)
            is_new &= *earlier != image->data;
        if (score) score += is_new;
        if (score && score == best_score) tied |= !is_same(*image, best);
        if (score <= best_score) continue;
        best = *image;
        best_score = score;
        tied = false;
    }
    if (!best_score || tied) return (rp_bytes){0};
    *RP_PUSH(arena, given) = best.data;
    return (rp_bytes){rp_copy(arena, best.data, best.size), best.size};
}
