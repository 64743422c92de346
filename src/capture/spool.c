#include "capture/spool.h"

#include "base/file.h"
#include "base/parallel.h"
#include "base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>

typedef struct {
    rp_arena *arena;
    rp_capture *capture;
    rp_program *program;
    rp_launch *launch;       /* between its geometry and its name */
    RP_LIST(rp_bytes) reads; /* of each output */
} reader;

static rp_error *damaged(void)
{
    return rp_fail(RP_FAILED, "the spool is damaged; the application may have written over it");
}

static rp_range *range_of(const reader *self, rp_spool_place place, uint64_t size)
{
    rp_range *range = RP_NEW(self->arena, rp_range, 1);
    *range = (rp_range){.buffer = place.index, .offset = place.offset, .size = size};
    return range;
}

static const char *text_of(const reader *self, rp_bytes payload)
{
    return rp_copy(self->arena, payload.data, payload.size);
}

static rp_step *add_step(reader *self, rp_step_kind kind)
{
    rp_step *step = RP_PUSH(self->arena, self->program->steps);
    step->kind = kind;
    return step;
}

static void add_module(reader *self, rp_bytes image)
{
    bool is_hip = rp_same_text(self->capture->origin.family, "hip");
    size_t number = self->program->modules.count;
    rp_module *module = RP_PUSH(self->arena, self->program->modules);
    module->kind = is_hip ? RP_MODULE_HIP : RP_MODULE_CUDA;
    *RP_PUSH(self->arena, module->files) = (rp_file){
        .name = rp_format(self->arena, "module.%zu.%s", number, is_hip ? "hsaco" : "cubin"),
        .blob = rp_memory_store_add(self->capture->store, image),
    };
}

static void add_buffer(reader *self, const rp_spool_record *record, rp_bytes name)
{
    rp_spool_place place = {.index = self->program->buffers.count};
    rp_buffer *buffer = RP_PUSH(self->arena, self->program->buffers);
    buffer->address = record->to.offset;
    buffer->allocated = record->kind == RP_SPOOL_ALLOCATE;
    buffer->name = rp_format(self->arena, "%s.%" PRIu64, buffer->allocated ? "memory" : "variable",
                             place.index);
    *RP_PUSH(self->arena, buffer->shape) = record->size;
    if (buffer->allocated) {
        add_step(self, RP_STEP_ALLOCATE)->to = range_of(self, place, record->size);
        return;
    }
    buffer->variable = RP_NEW(self->arena, rp_variable, 1);
    *buffer->variable = (rp_variable){.module = record->from.index, .name = text_of(self, name)};
}

static void add_upload(reader *self, const rp_spool_record *record, rp_bytes data)
{
    rp_step *step = add_step(self, RP_STEP_UPLOAD);
    step->to = range_of(self, record->to, data.size);
    step->data = RP_NEW(self->arena, rp_data, 1);
    step->data->blob = rp_memory_store_add(self->capture->store, data);
}

static void add_read(reader *self, const rp_spool_record *record, rp_bytes data)
{
    rp_program *program = self->program;
    rp_output output = {
        .name = rp_format(self->arena, "read.%zu", program->outputs.count),
        .view.range = *range_of(self, record->from, data.size),
        .after = program->steps.count,
        .expect_buffer = RP_NONE,
    };
    *RP_PUSH(self->arena, output.view.shape) = data.size;
    *RP_PUSH(self->arena, program->outputs) = output;
    add_step(self, RP_STEP_READ)->from = range_of(self, record->from, data.size);

    rp_values *values = RP_NEW(self->arena, rp_values, 1);
    values->blob = rp_memory_store_add(self->capture->store, data);
    RP_PUSH(self->arena, self->capture->recording.reference)->values = values;
    *RP_PUSH(self->arena, self->reads) = data;
}

static void add_attribute(reader *self, const char *name, const uint32_t *values, size_t count)
{
    if (!*values) return;
    rp_attribute *attribute = RP_PUSH(self->arena, self->launch->attributes);
    attribute->name = name;
    for (size_t i = 0; i < count; i++)
        *RP_PUSH(self->arena, attribute->integers) = values[i];
}

static rp_error *begin_launch(reader *self, rp_bytes payload)
{
    rp_geometry geometry;
    if (payload.size != sizeof geometry) return damaged();
    memcpy(&geometry, payload.data, sizeof geometry);
    self->launch = RP_NEW(self->arena, rp_launch, 1);
    for (size_t i = 0; i < 3; i++) {
        self->launch->grid[i] = geometry.grid[i];
        self->launch->block[i] = geometry.block[i];
    }
    self->launch->shared = geometry.shared;
    add_attribute(self, "cluster", geometry.cluster, 3);
    add_attribute(self, "cooperative", &geometry.cooperative, 1);
    add_attribute(self, "stack", &geometry.stack, 1);
    return NULL;
}

static rp_error *continue_launch(reader *self, const rp_spool_record *record, rp_bytes payload)
{
    rp_launch *launch = self->launch;
    if (!launch || (record->kind == RP_SPOOL_POINTER && !launch->arguments.count)) return damaged();
    if (record->kind == RP_SPOOL_ARGUMENT) {
        RP_PUSH(self->arena, launch->arguments)->bytes = payload;
    } else if (record->kind == RP_SPOOL_POINTER) {
        rp_argument *argument = &launch->arguments.items[launch->arguments.count - 1];
        *RP_PUSH(self->arena, argument->relocations) = (rp_relocation){
            .at = record->from.offset, .buffer = record->to.index, .offset = record->to.offset};
    } else {
        launch->module = record->from.index;
        launch->kernel = text_of(self, payload);
        add_step(self, RP_STEP_LAUNCH)->launch = launch;
        self->launch = NULL;
        self->capture->launches++;
    }
    return NULL;
}

static void add_change(reader *self, const rp_spool_record *record, rp_bytes pattern)
{
    rp_step *step = add_step(self, record->kind == RP_SPOOL_FREE   ? RP_STEP_FREE
                                   : record->kind == RP_SPOOL_COPY ? RP_STEP_COPY
                                                                   : RP_STEP_FILL);
    step->to = range_of(self, record->to, record->size);
    step->pattern = pattern;
    if (step->kind == RP_STEP_COPY) step->from = range_of(self, record->from, record->size);
}

static rp_error *read_record(reader *self, const rp_spool_record *record, rp_bytes payload)
{
    rp_capture *capture = self->capture;
    switch (record->kind) {
    case RP_SPOOL_BEGIN:
        if (payload.size != sizeof capture->origin) return damaged();
        memcpy(&capture->origin, payload.data, payload.size);
        capture->origin.family[sizeof capture->origin.family - 1] = '\0';
        capture->origin.program[sizeof capture->origin.program - 1] = '\0';
        break;
    case RP_SPOOL_LIBRARY:
        rp_strings_intern(self->arena, &capture->libraries, text_of(self, payload));
        break;
    case RP_SPOOL_IMAGE: add_module(self, payload); break;
    case RP_SPOOL_VARIABLE:
    case RP_SPOOL_ALLOCATE: add_buffer(self, record, payload); break;
    case RP_SPOOL_UPLOAD: add_upload(self, record, payload); break;
    case RP_SPOOL_READ: add_read(self, record, payload); break;
    case RP_SPOOL_FREE:
    case RP_SPOOL_COPY:
    case RP_SPOOL_FILL: add_change(self, record, payload); break;
    case RP_SPOOL_GEOMETRY: return begin_launch(self, payload);
    case RP_SPOOL_ARGUMENT:
    case RP_SPOOL_POINTER:
    case RP_SPOOL_LAUNCH: return continue_launch(self, record, payload);
    case RP_SPOOL_REFUSED:
    case RP_SPOOL_FAULTED:
    case RP_SPOOL_FULL:
    case RP_SPOOL_END:
        capture->ending = (rp_spool_kind)record->kind;
        capture->reason = text_of(self, payload);
        break;
    default: return damaged();
    }
    return NULL;
}

static rp_error *hash_read(void *context, size_t index)
{
    const reader *self = context;
    rp_bytes data = self->reads.items[index];
    self->capture->recording.reference.items[index].values->sha256 =
        rp_sha256(data.data, data.size);
    return NULL;
}

static rp_error *is_being_written(const char *path, bool *out_written)
{
    RP_SCRATCH(scratch);
    int fd;
    uint64_t size;
    RP_TRY(rp_file_open(scratch, path, &fd, &size));
    *out_written = flock(fd, LOCK_SH | LOCK_NB) && errno == EWOULDBLOCK;
    return NULL;
}

rp_error *rp_capture_read(rp_arena *arena, const char *path, rp_capture *out_capture)
{
    rp_bytes file;
    bool running;
    RP_TRY(is_being_written(path, &running));
    RP_TRY(rp_file_map(arena, path, &file));
    *out_capture = (rp_capture){.recording.program = {.origin = RP_CAPTURED},
                                .store = rp_memory_store_new(arena)};
    reader self = {arena, out_capture, .program = &out_capture->recording.program};
    size_t at = 0;
    for (rp_spool_record record; at + sizeof record <= file.size;) {
        memcpy(&record, file.data + at, sizeof record);
        size_t room = (file.size - at - sizeof record) / 8 * 8;
        if (record.payload_size > room) break;
        at += sizeof record;
        RP_TRY(read_record(&self, &record, (rp_bytes){file.data + at, record.payload_size}));
        at += (record.payload_size + 7) / 8 * 8;
    }
    if (!out_capture->ending && (running || at < file.size)) {
        out_capture->ending = RP_SPOOL_REFUSED;
        out_capture->reason = running ? "its process was still running when the command ended"
                                      : "its process stopped in the middle of a step, or the disk "
                                        "was full";
    }
    return rp_parallel_for(self.reads.count, hash_read, &self);
}
