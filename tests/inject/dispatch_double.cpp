// A test double of the front of AMD's builds of HIP, whose exported functions go through a table.
// runtime_double.c does the work. The table is that of the installed headers, and is offered
// through the real rocprofiler-register, where there are those.
#include <hip/hip_runtime_api.h>

#if HIP_VERSION_MAJOR >= 6
#include <hip/hip_deprecated.h>
#include <hip/hip_gl_interop.h>
// It needs those two first.
#include <hip/amd_detail/hip_api_trace.hpp>
#define ENTRY(table, name) (table).name##_fn
#else
#include "inject/hip/dispatch_slots.h"
#define INDEX(name, index) name##_index = (index),
enum { RP_HIP_RUNTIME_SLOTS(INDEX) };
// As short as that of an old release.
struct HipDispatchTable {
    size_t size;
    void *functions[400];
};
#define ENTRY(table, name) ((decltype(&behind_##name) &)(table).functions[name##_index])
#endif

#include <dlfcn.h>

#ifdef WITH_REGISTER
#include <rocprofiler-register/rocprofiler-register.h>
#endif

// The test renames these in runtime_double.c.
#define CALLS(X)                                                                                   \
    X(hipMalloc, (void **out, size_t size), (out, size))                                           \
    X(hipMemcpy, (void *to, const void *from, size_t size, hipMemcpyKind kind),                    \
      (to, from, size, kind))                                                                      \
    X(hipMemsetAsync, (void *to, int value, size_t size, hipStream_t stream),                      \
      (to, value, size, stream))                                                                   \
    X(hipModuleLoadData, (hipModule_t * out, const void *code), (out, code))                       \
    X(hipModuleGetFunction, (hipFunction_t * out, hipModule_t code, const char *name),             \
      (out, code, name))                                                                           \
    X(hipModuleLaunchKernel,                                                                       \
      (hipFunction_t f, unsigned a, unsigned b, unsigned c, unsigned x, unsigned y, unsigned z,    \
       unsigned shared, hipStream_t stream, void **pointers, void **extra),                        \
      (f, a, b, c, x, y, z, shared, stream, pointers, extra))

#define DECLARE(name, parameters, arguments) extern "C" hipError_t behind_##name parameters;
CALLS(DECLARE)

static void offer(void *table)
{
#ifdef WITH_REGISTER
    rocprofiler_register_library_indentifier_t id;
    rocprofiler_register_library_api_table("hip", nullptr, 70200, &table, 1, &id);
#else
    auto take = (int (*)(const char *, uint64_t, uint64_t, void **, uint64_t))dlsym(
        RTLD_DEFAULT, "rocprofiler_set_api_table");
    if (take && dlsym(RTLD_DEFAULT, "rocprofiler_configure")) take("hip", 70200, 0, &table, 1);
#endif
}

static const HipDispatchTable *dispatch_table()
{
    static HipDispatchTable table;
    if (table.size) return &table;
    table.size = sizeof table;
#define FILL(name, parameters, arguments) ENTRY(table, name) = behind_##name;
    CALLS(FILL)
    offer(&table);
    return &table;
}

#define EXPORT(name, parameters, arguments)                                                        \
    extern "C" hipError_t name parameters                                                          \
    {                                                                                              \
        return ENTRY(*dispatch_table(), name) arguments;                                           \
    }
CALLS(EXPORT)
