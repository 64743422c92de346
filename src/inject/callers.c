#include "inject/callers.h"

#include "base/text.h"

#include <execinfo.h>
#include <link.h>
#include <string.h>

/* Enough for the recorder, the tracing library, the driver and the runtime. */
enum { MOST_FRAMES = 32 };

_Thread_local bool rp_collective_library_allocates;

typedef struct {
    rp_library_kind kind;
    void *frames[MOST_FRAMES];
    int count; /* below 0 until such a library is found */
} search;

static bool is_of_kind(const char *path, rp_library_kind kind)
{
    static const char *const prefixes[][6] = {
        [RP_COLLECTIVE_LIBRARY] = {"libnccl", "librccl"},
        [RP_MATH_LIBRARY] = {"libcublas", "libcudnn", "librocblas", "libhipblas", "libMIOpen"}};
    for (const char *const *prefix = prefixes[kind]; *prefix; prefix++)
        if (rp_starts_with(basename(path), *prefix)) return true;
    return false;
}

static int holds_a_frame(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    const search *self = context;
    if (!is_of_kind(object->dlpi_name, self->kind)) return 0;
    if (self->count < 0) return 1;
    for (const ElfW(Phdr) *it = object->dlpi_phdr; it < object->dlpi_phdr + object->dlpi_phnum;
         it++)
        for (int i = 0; it->p_type == PT_LOAD && i < self->count; i++)
            if ((uintptr_t)self->frames[i] - object->dlpi_addr - it->p_vaddr < it->p_memsz)
                return 1;
    return 0;
}

bool rp_called_by(rp_library_kind kind)
{
    search self = {kind, .count = -1};
    if (rp_collective_library_allocates || !dl_iterate_phdr(holds_a_frame, &self)) return false;
    self.count = backtrace(self.frames, MOST_FRAMES);
    return dl_iterate_phdr(holds_a_frame, &self);
}
