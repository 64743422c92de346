#include "ops/vendor.h"

#include "base/loaded.h"
#include "base/text.h"

#include <dlfcn.h>

static void note_if_loaded(rp_op_call *call, const rp_vendor_library *library, const char *part,
                           const char *prefix)
{
    RP_SCRATCH(scratch);
    const char *path = prefix ? rp_loaded_library(scratch, prefix) : NULL;
    if (path)
        rp_op_note_library(call, rp_format(scratch, "%s's %s", library->role, part), path, NULL);
}

rp_error *rp_vendor_open(rp_op_call *call, const rp_vendor_library *library, void *table,
                         size_t required, size_t size)
{
    RP_SCRATCH(scratch);
    rp_vendor vendor = rp_op_vendor(call);
    rp_library loaded;
    RP_TRY(rp_op_library(call, library->role, library->sonames[vendor], &loaded));
    rp_op_note_library(call, library->role, NULL,
                       rp_library_version(scratch, &loaded, library->get_property[vendor]));
    note_if_loaded(call, library, "back end", library->back_end[vendor]);
    note_if_loaded(call, library, "second back end", library->second_back_end[vendor]);

    rp_vendor_symbol *symbols = table;
    for (size_t i = 0; i < size / sizeof *symbols; i++) {
        const char *name = symbols[i].names[vendor];
        if (rp_same_text(name, "none")) continue;
        /* In ROCm 6 the bare name of such a call takes older codes for types. */
        const char *newer = rp_format(scratch, "%s_v2", name);
        if (vendor == RP_HIP && rp_ends_with(name, "Ex") && dlsym(loaded.handle, newer))
            name = newer;
        if (i < required / sizeof *symbols || dlsym(loaded.handle, name))
            RP_TRY(rp_library_bind(&loaded, name, &symbols[i].function));
    }
    return NULL;
}

rp_error *rp_vendor_error(const rp_op_call *call, const rp_vendor_library *library,
                          const rp_vendor_symbol *symbol, int status)
{
    rp_vendor vendor = rp_op_vendor(call);
    const char *function = symbol->names[vendor];
    rp_trace(call->target, "%s: %d", function, status);
    if (!status) return NULL;
    const rp_vendor_status *known = library->statuses;
    while (known->name && known->value[vendor] != status)
        known++;
    if (rp_same_text(known->name, "ALLOC_FAILED"))
        return rp_fail(RP_NO_MEMORY, "too little device memory for %s", function);
    return rp_fail(RP_FAILED, "%s: %s (%d)", function, known->name ? known->name : "failed",
                   status);
}

int rp_vendor_type(rp_type type)
{
    switch (type) {
    case RP_F16: return RP_DATA_R_16F;
    case RP_BF16: return RP_DATA_R_16BF;
    case RP_F32: return RP_DATA_R_32F;
    case RP_F64: return RP_DATA_R_64F;
    case RP_C64: return RP_DATA_C_32F;
    default: return RP_DATA_C_64F;
    }
}
