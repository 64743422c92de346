#include "exec/build.h"

#include "base/parallel.h"
#include "base/text.h"

static void gather_uses(rp_arena *arena, rp_build *build)
{
    const rp_program *program = build->program;
    for (size_t i = 0; i < program->modules.count; i++)
        build->modules[i] = (rp_built_module){
            .unit = {&program->modules.items[i], build->store,
                     .linked = rp_program_has_linked_modules(program),
                     .wave = program->wave == 64 ? 64 : 32, .vetted = build->vets_sources,
                     .generated = build->is_generated},
            .arena = rp_arena_child(arena),
            .first_step = RP_NONE,
        };
    for (size_t i = 0; i < program->steps.count; i++) {
        if (program->steps.items[i].kind != RP_STEP_LAUNCH) continue;
        const rp_launch *launch = program->steps.items[i].launch;
        rp_built_module *module = &build->modules[launch->module];
        module->used = true;
        module->first_step = RP_MIN(module->first_step, i);
        build->kernel_of_step[i] = rp_strings_intern(arena, &module->unit.kernels, launch->kernel);
        RP_EACH (symbol, launch->symbols)
            rp_strings_intern(arena, &module->unit.variables, symbol->name);
    }
    RP_EACH (buffer, program->buffers) {
        if (!buffer->variable) continue;
        rp_built_module *module = &build->modules[buffer->variable->module];
        module->used = true;
        rp_strings_intern(arena, &module->unit.variables, buffer->variable->name);
    }
}

static rp_error *read_stored(rp_arena *arena, const rp_build *build, const rp_golden *golden,
                             uint64_t module, rp_binary *out_binary)
{
    RP_EACH (stored, golden->binaries)
        if (stored->module == module) {
            out_binary->names = stored->names;
            return rp_blob_read(arena, build->store, &stored->blob, &out_binary->image);
        }
    return rp_fail(RP_DECLINED, "the golden for %s has no stored binary", golden->kind);
}

static rp_error *prepare_operators(const rp_build *build, const rp_golden *stored)
{
    for (size_t i = 0; i < build->program->steps.count; i++) {
        if (!rp_ops_call(build->ops, i)) continue;
        rp_progress_set(build->progress, RP_PHASE_COMPILE, i);
        RP_TRY(rp_ops_prepare(build->ops, i, build->golden, &build->progress->since));
        if (stored && rp_ops_call(build->ops, i)->module)
            return rp_fail(RP_DECLINED, "an operator's kernels have no stored binary");
    }
    return NULL;
}

/* On all cores, since a capture has tens of large ones. A failure is met again in turn, where it
 * gets its step. */
static rp_error *unpack_binary(void *context, size_t index)
{
    const rp_build *build = context;
    rp_built_module *module = &build->modules[index];
    if (!module->used || module->unit.module->kind == RP_MODULE_SOURCE) return NULL;
    return build->target->calls->build(build->target, module->arena, &module->unit,
                                       &module->binary);
}

rp_error *rp_build_modules(rp_arena *arena, rp_build *build, const rp_golden *stored)
{
    const rp_program *program = build->program;
    build->modules = RP_NEW(arena, rp_built_module, program->modules.count);
    build->kernel_of_step = RP_NEW(arena, size_t, program->steps.count);
    RP_TRY(rp_ops_new(arena, program, build->store, build->target, &build->ops));
    gather_uses(arena, build);
    if (rp_program_has_linked_modules(program) && !build->target->is_host)
        rp_error_free(rp_parallel_for(program->modules.count, unpack_binary, build));
    for (size_t i = 0; i < program->modules.count; i++) {
        rp_built_module *module = &build->modules[i];
        if (!module->used || module->binary.image.data) continue;
        rp_progress_set(build->progress, RP_PHASE_COMPILE, module->first_step);
        RP_TRY(stored && module->unit.module->kind == RP_MODULE_SOURCE
                   ? read_stored(arena, build, stored, i, &module->binary)
                   : build->target->calls->build(build->target, arena, &module->unit,
                                                 &module->binary));
    }
    return prepare_operators(build, stored);
}
