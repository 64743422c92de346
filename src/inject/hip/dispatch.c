/* AMD's builds of the runtime make every call through a table, which they offer to a profiler.
 * Hooks in that table see calls that no loader can redirect, as under RTLD_DEEPBIND. */
#include "base/text.h"
#include "inject/hip/dispatch_slots.h"
#include "inject/hip/runtime.h"

typedef struct {
    size_t size; /* of the whole, in bytes; a release only adds to the end */
    void *functions[];
} dispatch_table;

typedef struct {
    const char *name;
    size_t index;
} slot;

#define SLOT(name, index) {#name, index},
static const slot RUNTIME_SLOTS[] = {RP_HIP_RUNTIME_SLOTS(SLOT)};
static const slot COMPILER_SLOTS[] = {RP_HIP_COMPILER_SLOTS(SLOT)};

/* An exported function would now come back to its hook, so the recorder calls the table's own. */
static void take(dispatch_table *table, const slot *slots, size_t count)
{
    size_t length = (table->size - sizeof *table) / sizeof *table->functions;
    for (const slot *it = slots; it < slots + count; it++) {
        if (it->index >= length || !table->functions[it->index]) continue;
        rp_hip_rebind(it->name, table->functions[it->index]);
        table->functions[it->index] = rp_hip_hook_named(it->name);
    }
}

/* That this exists makes rocprofiler-register offer the tables. NULL asks for nothing more. */
RP_HIP_EXPORT void *rocprofiler_configure(uint32_t version, const char *text, uint32_t priority,
                                          void *client);
void *rocprofiler_configure(uint32_t version, const char *text, uint32_t priority, void *client)
{
    (void)version, (void)text, (void)priority, (void)client;
    return NULL;
}

/* Other libraries' tables are turned down: HSA would not load the user's tools if its were taken.
 */
RP_HIP_EXPORT int rocprofiler_set_api_table(const char *name, uint64_t version, uint64_t instance,
                                            void **tables, uint64_t count);
int rocprofiler_set_api_table(const char *name, uint64_t version, uint64_t instance, void **tables,
                              uint64_t count)
{
    (void)version, (void)instance, (void)count;
    if (!rp_is_listed(name, "hip hip_compiler") || !rp_recorder_is_on() ||
        !rp_hip_is_in_runtime(*tables, "starting HIP"))
        return 1;
    if (rp_same_text(name, "hip"))
        take(*tables, RUNTIME_SLOTS, RP_COUNT(RUNTIME_SLOTS));
    else
        take(*tables, COMPILER_SLOTS, RP_COUNT(COMPILER_SLOTS));
    return 0;
}
