#include "bisect/reduce/excerpt.h"

#include "base/text.h"
#include "program/calls.h"

#include <inttypes.h>

typedef struct {
    rp_arena *arena;
    const rp_program *original;
    rp_excerpt excerpt;
    uint64_t *buffer_of;
} copier;

#define COPY(arena, pointer) ((pointer) = rp_copy(arena, pointer, sizeof *(pointer)))
static void take_module(copier *self, uint64_t *index)
{
    uint64_t *taken = &self->excerpt.module_of[*index];
    if (*taken == RP_NONE) {
        *taken = self->excerpt.program.modules.count;
        *RP_PUSH(self->arena, self->excerpt.program.modules) =
            self->original->modules.items[*index];
    }
    *index = *taken;
}

static void take_buffer(copier *self, uint64_t *index)
{
    uint64_t *taken = &self->buffer_of[*index];
    if (*taken == RP_NONE) {
        *taken = self->excerpt.program.buffers.count;
        rp_buffer *buffer = RP_PUSH(self->arena, self->excerpt.program.buffers);
        *buffer = self->original->buffers.items[*index];
        buffer->allocated = false;
        if (buffer->variable) take_module(self, &COPY(self->arena, buffer->variable)->module);
    }
    *index = *taken;
}

static void take_launch(copier *self, rp_launch *launch)
{
    take_module(self, &launch->module);
    RP_UNSHARE(self->arena, launch->arguments);
    RP_EACH (argument, launch->arguments) {
        RP_UNSHARE(self->arena, argument->relocations);
        RP_EACH (relocation, argument->relocations)
            take_buffer(self, &relocation->buffer);
    }
    RP_UNSHARE(self->arena, launch->symbols);
    RP_EACH (symbol, launch->symbols)
        take_buffer(self, &symbol->buffer);
}

static void take_buffers(copier *self, rp_indices *buffers)
{
    RP_UNSHARE(self->arena, *buffers);
    RP_EACH (buffer, *buffers)
        take_buffer(self, buffer);
}

/* For the step that comes next. Its scope and its line are not for strangers. */
static void name_call(copier *self, uint64_t call)
{
    if (call == RP_NONE) return;
    rp_call *named = RP_PUSH(self->arena, self->excerpt.program.calls);
    *named = (rp_call){self->original->calls.items[call].name, "", "", .parent = RP_NONE};
    *RP_PUSH(self->arena, named->steps) = self->excerpt.program.steps.count;
}

static uint64_t *none_taken(rp_arena *arena, size_t count)
{
    uint64_t *indices = RP_NEW(arena, uint64_t, count);
    for (size_t i = 0; i < count; i++)
        indices[i] = RP_NONE;
    return indices;
}

rp_excerpt rp_excerpt_steps(rp_arena *arena, const rp_program *program, uint64_t first,
                            uint64_t end, rp_strings also)
{
    enum { LONGEST_STEM = 200 };
    rp_program empty = {
        .name = rp_format(arena, "%.*s-step%" PRIu64, LONGEST_STEM, program->name, first),
        .origin = program->origin == RP_TOKEN ? RP_WRITTEN : program->origin,
        .seed = program->seed,
        .wave = program->wave,
        .skips = program->skips,
    };
    copier self = {arena,
                   program,
                   {empty, none_taken(arena, program->modules.count)},
                   none_taken(arena, program->buffers.count)};
    for (uint64_t at = first; at < end; at++) {
        rp_step step = program->steps.items[at];
        if (step.from) take_buffer(&self, &COPY(arena, step.from)->buffer);
        if (step.to) take_buffer(&self, &COPY(arena, step.to)->buffer);
        if (step.launch) take_launch(&self, COPY(arena, step.launch));
        if (step.op) {
            take_buffers(&self, &COPY(arena, step.op)->inputs);
            take_buffers(&self, &step.op->outputs);
        }
        name_call(&self, rp_call_of_step(program, at));
        *RP_PUSH(arena, self.excerpt.program.steps) = step;
    }
    RP_EACH (name, also)
        take_buffer(&self, &(uint64_t){rp_program_find_buffer(program, *name)});
    return self.excerpt;
}

rp_unit rp_module_unit(rp_arena *arena, const rp_program *program, uint64_t module)
{
    rp_unit unit = {.module = &program->modules.items[module],
                    .wave = program->wave == 64 ? 64 : 32};
    RP_EACH (step, program->steps) {
        if (!step->launch || step->launch->module != module) continue;
        rp_strings_intern(arena, &unit.kernels, step->launch->kernel);
        RP_EACH (symbol, step->launch->symbols)
            rp_strings_intern(arena, &unit.variables, symbol->name);
    }
    RP_EACH (buffer, program->buffers)
        if (buffer->variable && buffer->variable->module == module)
            rp_strings_intern(arena, &unit.variables, buffer->variable->name);
    return unit;
}
