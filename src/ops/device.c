#include "ops/device.h"

#include "base/clock.h"
#include "base/parallel.h"
#include "base/rounding.h"
#include "base/text.h"
#include "ops/state.h"
#include "target/embedded.h"
#include "target/stack.h"

#include <string.h>

/* The file, and then each that it includes from its folder. */
static rp_error *gather_files(rp_arena *arena, const char *first, rp_op_module *self)
{
    static const char directive[] = "#include \"";
    rp_strings names = {0};
    rp_strings_intern(arena, &names, first);
    for (size_t i = 0; i < names.count; i++) {
        const char *text = rp_embedded_file(rp_format(arena, "ops/%s", names.items[i]));
        if (!text) return rp_fail(RP_FAILED, "there is no kernels/ops/%s", names.items[i]);
        *RP_PUSH(arena, self->module.files) =
            (rp_file){.name = names.items[i],
                      .blob = rp_memory_store_add(self->unit.store,
                                                  (rp_bytes){(const uint8_t *)text, strlen(text)})};
        while ((text = strstr(text, directive))) {
            text += strlen(directive);
            rp_strings_intern(arena, &names, rp_copy(arena, text, strcspn(text, "\"")));
        }
    }
    return NULL;
}

static rp_error *compile(rp_op_call *call, const char *file, const char *options,
                         const char *kernels, const char *variables)
{
    rp_ops *ops = call->owner;
    rp_arena *arena = ops->arena;
    const char *key =
        rp_format(arena, "%s\n%s\n%s\n%s", file, options ? options : "", kernels, variables);
    RP_EACH (known, ops->modules) {
        call->module = *known;
        if (rp_same_text((*known)->key, key)) return NULL;
    }
    rp_op_module *self = call->module = RP_NEW(arena, rp_op_module, 1);
    self->key = key;
    self->module.options = rp_split(arena, options, " ");
    self->unit = (rp_unit){.module = &self->module,
                           .store = rp_memory_store_new(arena),
                           .kernels = rp_split(arena, kernels, ";"),
                           .variables = rp_split(arena, variables, ";"),
                           .wave = 32};
    RP_TRY(gather_files(arena, rp_format(arena, "%s", file), self));
    RP_TRY(ops->target->calls->build(ops->target, arena, &self->unit, &self->binary));
    *RP_PUSH(arena, ops->modules) = self;
    return NULL;
}

rp_error *rp_op_compile(rp_op_call *call, const char *file, const char *options,
                        const char *kernels)
{
    return compile(call, file, options, kernels, "");
}

rp_error *rp_op_compile_variables(rp_op_call *call, const char *file, const char *options,
                                  const char *variables)
{
    return compile(call, file, options, "", variables);
}

rp_bytes rp_op_compiled(const rp_op_call *call)
{
    return call->module->binary.image;
}

static rp_error *load(const rp_ops *ops, rp_op_module *module)
{
    if (module->loaded) return NULL;
    module->kernels = RP_NEW(ops->run_arena, rp_kernel, module->unit.kernels.count);
    return ops->target->calls->load(ops->target, ops->run_arena, &module->unit, &module->binary,
                                    &module->loaded);
}

rp_error *rp_op_read_variable(rp_op_call *call, const char *name, void *out_data, size_t size)
{
    rp_allocation variable;
    RP_TRY(load(call->owner, call->module));
    RP_TRY(call->target->calls->find_variable(call->target, call->module->loaded, name, &variable));
    return rp_op_download(call, out_data, variable.address, size);
}

static rp_error *find_kernel(const rp_ops *ops, rp_op_module *module, const char *name,
                             const rp_kernel **out_kernel)
{
    rp_target *target = ops->target;
    size_t index = rp_strings_find(module->unit.kernels, name);
    if (index == module->unit.kernels.count)
        return rp_fail(RP_FAILED, "the kernel %s was not compiled", name);
    RP_TRY(load(ops, module));
    *out_kernel = &module->kernels[index];
    if (module->kernels[index].handle) return NULL;
    return target->calls->find_kernel(target, ops->run_arena, module->loaded, name,
                                      &module->kernels[index]);
}

rp_error *rp_op_launch(rp_op_call *call, rp_launch launch, const rp_bytes *arguments, size_t count)
{
    RP_SCRATCH(scratch);
    if (!launch.grid[0]) return NULL;
    for (size_t i = 1; i < 3; i++) {
        launch.grid[i] = RP_MAX(launch.grid[i], 1);
        launch.block[i] = RP_MAX(launch.block[i], 1);
    }
    const rp_kernel *kernel;
    RP_TRY(find_kernel(call->owner, call->module, launch.kernel, &kernel));
    void **values = RP_NEW(scratch, void *, count);
    for (size_t i = 0; i < count; i++) {
        RP_PUSH(scratch, launch.arguments)->bytes = arguments[i];
        values[i] = rp_copy(scratch, arguments[i].data, arguments[i].size);
    }
    RP_TRY(rp_wrap(rp_signature_check(&kernel->signature, call->owner->program, &launch), "%s",
                   launch.kernel));
    double seconds = 0;
    RP_TRY(call->target->calls->launch(call->target, kernel, &launch, values, &seconds));
    call->seconds += seconds;
    return NULL;
}

rp_launch rp_op_spread(const char *kernel, uint64_t count)
{
    enum { BLOCK = 256, MOST_BLOCKS = 1 << 16 };
    return (rp_launch){.kernel = kernel,
                       .grid = {RP_MIN(rp_divide_up(count, BLOCK), MOST_BLOCKS)},
                       .block = {BLOCK}};
}

rp_op_call *rp_op_call_alone(rp_arena *arena, rp_target *target)
{
    rp_ops *ops = RP_NEW(arena, rp_ops, 1);
    *ops = (rp_ops){.arena = arena, .target = target, .run_arena = arena};
    rp_op_call *call = RP_NEW(arena, rp_op_call, 1);
    *call = (rp_op_call){.arena = arena, .scratch = arena, .target = target, .owner = ops};
    return call;
}

rp_vendor rp_op_vendor(const rp_op_call *call)
{
    return rp_same_text(call->target->family, rp_vendor_name(RP_HIP)) ? RP_HIP : RP_CUDA;
}

rp_error *rp_op_library(rp_op_call *call, const char *role, const char *sonames,
                        rp_library *out_library)
{
    rp_error *error = call->target->is_host
                          ? rp_library_open_system(call->arena, sonames, out_library)
                          : rp_library_open(call->arena, rp_op_vendor(call), sonames, out_library);
    if (error)
        error->code = RP_FAILED;
    else
        rp_op_note_library(call, role, out_library->path, NULL);
    return rp_wrap(error, "loading the %s", role);
}

void rp_op_note_library(rp_op_call *call, const char *role, const char *path, const char *version)
{
    rp_ops *ops = call->owner;
    version = rp_copy_text(ops->arena, version);
    rp_component *known = rp_stack_find(&ops->libraries, role);
    if (!known)
        rp_stack_add(ops->arena, &ops->libraries, rp_copy_text(ops->arena, role), path, version);
    else if (version)
        known->version = version;
}

rp_error *rp_op_workspace(rp_op_call *call, const char *name, uint64_t size, uint64_t *out_address)
{
    rp_target *target = call->target;
    *out_address = 0;
    if (!size) return NULL;
    rp_allocation allocation;
    RP_TRY(target->calls->allocate(target, call->scratch, name, size, &allocation));
    *out_address = allocation.address;
    /* The first is NaN in every floating-point type. */
    uint8_t byte = call->owner->memory.second_poison ? 0x5a : 0xff;
    return target->calls->fill(target, allocation.address, size, (rp_bytes){&byte, 1});
}

typedef struct {
    rp_target *target;
    uint64_t address, size;
    char *host;
    rp_access access;
} transfer;

static rp_error *transfer_chunk(void *context, size_t chunk)
{
    const transfer *self = context;
    size_t offset = chunk * RP_CHUNK_SIZE;
    return rp_target_transfer(self->target, self->access, self->address + offset,
                              self->host + offset, rp_chunk_size(self->size, chunk));
}

rp_error *rp_op_upload(rp_op_call *call, uint64_t address, const void *data, uint64_t size)
{
    return rp_parallel_for(rp_chunk_count(size), transfer_chunk,
                           &(transfer){call->target, address, size, (char *)data, RP_WRITE});
}

rp_error *rp_op_download(rp_op_call *call, void *out_data, uint64_t address, uint64_t size)
{
    return rp_parallel_for(rp_chunk_count(size), transfer_chunk,
                           &(transfer){call->target, address, size, out_data, RP_READ});
}

rp_error *rp_op_time(rp_op_call *call, rp_error *(*work)(void *context), void *context)
{
    rp_target *target = call->target;
    double seconds = 0, started = rp_now();
    RP_TRY(target->is_host ? work(context) : target->calls->time(target, work, context, &seconds));
    call->seconds += target->is_host ? rp_now() - started : seconds;
    return NULL;
}
