#include "program/file/print.h"

#include "base/text.h"
#include "program/describe.h"
#include "program/file/loader.h"
#include "program/layout.h"
#include "tensor/element.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#define CANNOT(...) rp_fail(RP_DECLINED, "a program file cannot express " __VA_ARGS__)

enum { MAX_LOOP_BODY = 64, LEAST_LOOP_REPEATS = 4 };

typedef struct {
    rp_arena *arena;
    const rp_program *program;
    rp_printed result;
    const char **module_folders;
} printer;

static bool needs_quotes(const char *text)
{
    static const char *const values[] = {"null", "true", "false", "yes", "no", "on", "off"};
    for (size_t i = 0; i < RP_COUNT(values); i++)
        if (strcasecmp(text, values[i]) == 0) return true;
    for (const char *at = text; *at; at++)
        if (!isalnum((uint8_t)*at) && !strchr("_./-", *at)) return true;
    return rp_identifier_length(text) == 0;
}

void rp_print_yaml_text(FILE *out, const char *before, const char *text)
{
    /* YAML takes these for line ends, or for no text at all. */
    static const char *const escapes[][2] = {
        {"\xc2\x85", "\\N"},
        {"\xe2\x80\xa8", "\\L"},
        {"\xe2\x80\xa9", "\\P"},
        {"\xef\xbb\xbf", "\\ufeff"},
        {"\xef\xbf\xbe", "\\ufffe"},
        {"\xef\xbf\xbf", "\\uffff"},
        {"\"", "\\\""},
        {"\\", "\\\\"},
    };
    fputs(before, out);
    if (!needs_quotes(text)) {
        fputs(text, out);
        return;
    }
    fputc('"', out);
    while (*text) {
        size_t i = 0;
        while (i < RP_COUNT(escapes) && !rp_starts_with(text, escapes[i][0]))
            i++;
        if (i < RP_COUNT(escapes))
            fputs(escapes[i][1], out);
        else
            fprintf(out, iscntrl((uint8_t)*text) ? "\\x%02x" : "%c", *text);
        text += i < RP_COUNT(escapes) ? strlen(escapes[i][0]) : 1;
    }
    fputc('"', out);
}

static void put_counts(FILE *out, const char *before, const uint64_t *counts, size_t count)
{
    fprintf(out, "%s[", before);
    for (size_t i = 0; i < count; i++)
        fprintf(out, "%s%" PRIu64, i ? ", " : "", counts[i]);
    fputc(']', out);
}

/* One element, or a list of `components`. */
static rp_error *put_elements(FILE *out, rp_type type, size_t components, const uint8_t *elements)
{
    RP_SCRATCH(scratch);
    if (rp_type_component(type) != type) components = 2;
    type = rp_type_component(type);
    for (size_t i = 0; i < RP_MAX(components, 1); i++) {
        const uint8_t *element = elements + i * rp_type_size(type);
        const char *text = rp_element_text(scratch, type, element);
        if (strcmp(text, "nan") == 0 && !rp_element_parses_to(type, text, element)) text = "-nan";
        if (!rp_element_parses_to(type, text, element))
            return CANNOT("the %s whose bits are %s", rp_type_name(type),
                          rp_element_bits(scratch, type, element));
        fprintf(out, "%s%s", i ? ", " : components ? "[" : "", text);
    }
    fputs(components ? "]" : "", out);
    return NULL;
}

static const char *add_array(printer *self, const char *folder, const rp_buffer *buffer,
                             rp_data data)
{
    const char *path = rp_format(self->arena, "%s/%s.npy", folder, buffer->name);
    *RP_PUSH(self->arena, self->result.files) =
        (rp_named_file){path, data, true, buffer->type, buffer->shape};
    return path;
}

static rp_error *put_buffer(printer *self, FILE *out, const rp_buffer *buffer)
{
    if (buffer->allocated) return CANNOT("an allocation in mid-run");
    if (buffer->address) return CANNOT("a recorded address");
    if (buffer->variable) return CANNOT("a buffer that is a device variable");
    if (buffer->type == RP_BYTES) return CANNOT("bytes with no type");
    rp_print_yaml_text(out, "\n  ", buffer->name);
    fprintf(out, ": {type: %s", rp_type_name(buffer->type));
    put_counts(out, ", shape: ", buffer->shape.items, buffer->shape.count);
    if (buffer->init)
        rp_print_yaml_text(out,
                           ", init: {file: ", add_array(self, "inputs", buffer, *buffer->init));
    fputs(buffer->init ? "}}" : "}", out);
    return NULL;
}

/* Modules share a folder only if they have the same files, lest one find another's header. */
static void place_modules(printer *self)
{
    const rp_module *modules = self->program->modules.items;
    size_t count = self->program->modules.count, folders = 0;
    self->module_folders = RP_NEW(self->arena, const char *, count);
    for (size_t i = 0; i < count; i++) {
        size_t twin = 0;
        while (!rp_module_same_files(&modules[twin], &modules[i]))
            twin++;
        self->module_folders[i] = self->module_folders[twin];
        if (twin < i) continue;
        self->module_folders[i] =
            ++folders == 1 ? "sources" : rp_format(self->arena, "sources-%zu", folders);
        RP_EACH (file, modules[i].files)
            *RP_PUSH(self->arena, self->result.files) = (rp_named_file){
                .path = rp_format(self->arena, "%s/%s", self->module_folders[i], file->name),
                .data.blob = file->blob};
    }
}

static void put_module(const printer *self, FILE *out, uint64_t index)
{
    RP_SCRATCH(scratch);
    const rp_module *module = &self->program->modules.items[index];
    const char *folder = self->module_folders[index];
    rp_print_yaml_text(out, module->kind == RP_MODULE_SOURCE ? "\n  source: " : "\n  binary: ",
                       rp_format(scratch, "%s/%s", folder, module->files.items[0].name));
    rp_strings options = {0};
    rp_strings_extend(scratch, &options, module->options);
    RP_EACH (included, module->include_folders)
        *RP_PUSH(scratch, options) = rp_format(scratch, "-I%s/%s", folder, *included);
    if (module->kind != RP_MODULE_SOURCE || !options.count) return;
    RP_EACH (option, options)
        rp_print_yaml_text(out, option == options.items ? "\n  options: [" : ", ", *option);
    fputc(']', out);
}

static rp_error *put_pointer(const printer *self, FILE *out, const rp_argument *argument, size_t at,
                             size_t *relocated)
{
    RP_EACH (relocation, argument->relocations) {
        if (relocation->at != at) continue;
        const rp_buffer *buffer = &self->program->buffers.items[relocation->buffer];
        size_t width = rp_type_size(buffer->type);
        if (relocation->offset % width)
            return CANNOT("a pointer into the middle of an element of %s", buffer->name);
        rp_print_yaml_text(out, relocation->offset ? "{buffer: " : "", buffer->name);
        if (relocation->offset) fprintf(out, ", offset: %" PRIu64 "}", relocation->offset / width);
        ++*relocated;
        return NULL;
    }
    if (memcmp(argument->bytes.data + at, &(uint64_t){0}, sizeof(uint64_t)) != 0)
        return CANNOT("a pointer to no buffer");
    fputs("null", out);
    return NULL;
}

static rp_error *put_argument(const printer *self, FILE *out, const rp_argument *argument)
{
    RP_SCRATCH(scratch);
    rp_layout layout;
    if (!argument->layout) return CANNOT("an argument with no type");
    RP_TRY(rp_layout_parse(scratch, argument->layout, &layout));
    const char *at = argument->layout;
    size_t relocated = 0;
    RP_EACH (field, layout.fields) {
        for (; *at == '{' || *at == ','; at++)
            fputs(*at == '{' ? "{struct: [" : ", ", out);
        int length = (int)strcspn(at, ",}");
        if (field->is_pointer) {
            RP_TRY(put_pointer(self, out, argument, field->offset, &relocated));
        } else {
            fprintf(out, "{%.*s: ", length, at);
            RP_TRY(put_elements(out, field->type, field->components,
                                argument->bytes.data + field->offset));
            fputc('}', out);
        }
        for (at += length; *at == '}'; at++)
            fputs("]}", out);
    }
    return relocated == argument->relocations.count ? NULL : CANNOT("a pointer within a number");
}

static void put_dimensions(FILE *out, const char *before, const uint64_t *lengths)
{
    put_counts(out, before, lengths, lengths[2] != 1 ? 3 : lengths[1] != 1 ? 2 : 1);
}

static rp_error *put_launch(const printer *self, FILE *out, const rp_launch *launch)
{
    if (launch->attributes.count)
        return CANNOT("the launch attribute %s", launch->attributes.items[0].name);
    rp_print_yaml_text(out, "- kernel: ", launch->kernel);
    put_module(self, out, launch->module);
    put_dimensions(out, "\n  block: ", launch->block);
    put_dimensions(out, "\n  grid: ", launch->grid);
    if (launch->shared) fprintf(out, "\n  shared: %" PRIu64, launch->shared);
    fputs("\n  args: [", out);
    RP_EACH (argument, launch->arguments) {
        if (argument > launch->arguments.items) fputs(", ", out);
        RP_TRY(put_argument(self, out, argument));
    }
    fputs(launch->symbols.count ? "]\n  symbols:" : "]", out);
    RP_EACH (symbol, launch->symbols) {
        rp_print_yaml_text(out, "\n    ", symbol->name);
        rp_print_yaml_text(out, ": ", self->program->buffers.items[symbol->buffer].name);
    }
    return NULL;
}

/* NULL if the range is only a part of one. */
static const rp_buffer *whole_buffer(const printer *self, const rp_range *range)
{
    const rp_buffer *buffer = &self->program->buffers.items[range->buffer];
    return range->size == rp_buffer_size(buffer) ? buffer : NULL;
}

static rp_error *put_copy(const printer *self, FILE *out, const rp_step *step)
{
    const rp_buffer *from = whole_buffer(self, step->from), *to = whole_buffer(self, step->to);
    if (!from || !to) return CANNOT("a copy of part of a buffer");
    if (from->type != to->type) return CANNOT("a copy from one type to another");
    rp_print_yaml_text(out, "- {copy: ", from->name);
    rp_print_yaml_text(out, ", to: ", to->name);
    fputc('}', out);
    return NULL;
}

static rp_error *put_fill(const printer *self, FILE *out, const rp_step *step)
{
    const rp_buffer *to = whole_buffer(self, step->to);
    if (!to) return CANNOT("a fill of part of a buffer");
    if (step->pattern.size > rp_type_size(to->type))
        return CANNOT("a pattern that is longer than an element");
    uint8_t element[RP_MAX_ELEMENT_SIZE];
    for (size_t i = 0; i < sizeof element; i++)
        element[i] = step->pattern.data[i % step->pattern.size];
    rp_print_yaml_text(out, "- {fill: ", to->name);
    fputs(", value: ", out);
    RP_TRY(put_elements(out, to->type, 0, element));
    fputc('}', out);
    return NULL;
}

static void put_operands(const printer *self, FILE *out, const char *key, rp_indices buffers)
{
    fprintf(out, "\n  %s: [", key);
    RP_EACH (buffer, buffers)
        rp_print_yaml_text(out, buffer > buffers.items ? ", " : "",
                           self->program->buffers.items[*buffer].name);
    fputc(']', out);
}

/* Named by its contents, so that steps with the same file share it. */
static const char *add_attribute_file(printer *self, const rp_blob *blob)
{
    rp_digest digest = rp_sha256(blob->chunks.items, blob->chunks.count * sizeof(rp_digest));
    const char *path = rp_format(self->arena, "files/%.16s", rp_digest_hex(&digest).text);
    RP_EACH (file, self->result.files)
        if (strcmp(file->path, path) == 0) return path;
    *RP_PUSH(self->arena, self->result.files) = (rp_named_file){.path = path, .data.blob = *blob};
    return path;
}

static rp_error *put_attribute(printer *self, FILE *out, const rp_attribute *attribute)
{
    rp_print_yaml_text(out, "\n    ", attribute->name);
    fputs(": ", out);
    if (attribute->text || attribute->blob) {
        rp_print_yaml_text(
            out, "", attribute->text ? attribute->text : add_attribute_file(self, attribute->blob));
        return NULL;
    }
    size_t reals = attribute->reals.count, integers = attribute->integers.count;
    if (reals)
        return put_elements(out, RP_F64, reals > 1 ? reals : 0,
                            (const uint8_t *)attribute->reals.items);
    if (integers)
        return put_elements(out, RP_I64, integers > 1 ? integers : 0,
                            (const uint8_t *)attribute->integers.items);
    fputs("[]", out);
    return NULL;
}

static rp_error *put_operator(printer *self, FILE *out, const rp_operator *op)
{
    rp_print_yaml_text(out, "- op: ", op->name);
    put_operands(self, out, "in", op->inputs);
    put_operands(self, out, "out", op->outputs);
    if (op->attributes.count) fputs("\n  with:", out);
    RP_EACH (attribute, op->attributes)
        RP_TRY(put_attribute(self, out, attribute));
    return NULL;
}

static rp_error *put_step(printer *self, FILE *out, const rp_step *step)
{
    switch (step->kind) {
    case RP_STEP_LAUNCH: return put_launch(self, out, step->launch);
    case RP_STEP_OPERATOR: return put_operator(self, out, step->op);
    case RP_STEP_COPY: return put_copy(self, out, step);
    case RP_STEP_FILL: return put_fill(self, out, step);
    default: return CANNOT("a step of this kind");
    }
}

static void put_indented(FILE *out, int indent, const char *text)
{
    for (int length; *text; text += length + (text[length] != '\0')) {
        length = (int)strcspn(text, "\n");
        fprintf(out, "\n%*s%.*s", indent, "", length, text);
    }
}

/* How often the first `body` steps come in a row. Equal steps are the same pointer. */
static size_t count_repeats(const char *const *steps, size_t count, size_t body)
{
    size_t end = body;
    while (end < count && steps[end] == steps[end - body])
        end++;
    return end / body;
}

/* Rolls repeats up into loops again, to keep a long program's file small. */
static void put_step_texts(const printer *self, FILE *out, const char *const *steps, size_t count)
{
    const char *variable = "k";
    while (rp_sizes_find(self->program->sizes, variable))
        variable = rp_format(self->arena, "%s_", variable);
    while (count) {
        size_t body = 1, repeats = 1;
        for (size_t length = 1; length <= MAX_LOOP_BODY; length++) {
            size_t found = count_repeats(steps, count, length);
            if (found < LEAST_LOOP_REPEATS || found * length <= repeats * body) continue;
            body = length;
            repeats = found;
        }
        if (repeats > 1) fprintf(out, "\n  - for: {%s: %zu}\n    steps:", variable, repeats);
        for (size_t i = 0; i < body; i++)
            put_indented(out, repeats > 1 ? 6 : 2, steps[i]);
        steps += body * repeats;
        count -= body * repeats;
    }
}

static rp_error *put_steps(printer *self, FILE *out)
{
    size_t count = self->program->steps.count;
    if (count > RP_MAX_WRITTEN_STEPS) return CANNOT("more than %d steps", RP_MAX_WRITTEN_STEPS);
    const char **texts = RP_NEW(self->arena, const char *, count);
    rp_names *seen = rp_names_new(self->arena);
    for (size_t i = 0; i < count; i++) {
        RP_SCRATCH(scratch);
        rp_text_builder builder;
        rp_error *error = put_step(self, rp_text_begin(&builder), &self->program->steps.items[i]);
        const char *text = rp_text_end(scratch, &builder);
        RP_TRY(rp_wrap(error, "%s", rp_step_text(scratch, self->program, i)));
        texts[i] = rp_names_find(seen, text);
        if (texts[i]) continue;
        texts[i] = rp_copy(self->arena, text, builder.size);
        rp_names_set(seen, texts[i], texts[i]);
    }
    fputs(count ? "\nsteps:" : "\nsteps: []", out);
    put_step_texts(self, out, texts, count);
    return NULL;
}

static const char *rule_keys(rp_arena *arena, const rp_rule *rule)
{
    switch (rule->kind) {
    case RP_RULE_EXACT: return "exact: true";
    case RP_RULE_ULP: return rp_format(arena, "ulp: %" PRIu64, rule->ulp);
    case RP_RULE_NEAR:
        return rp_format(arena, "atol: %s, rtol: %s", rp_element_text(arena, RP_F64, &rule->atol),
                         rp_element_text(arena, RP_F64, &rule->rtol));
    case RP_RULE_RMS:
        return rp_format(arena, "rms: %s", rp_element_text(arena, RP_F64, &rule->rms));
    default: return "";
    }
}

static rp_error *put_output(printer *self, FILE *out, const rp_output *output)
{
    const rp_buffer *buffer = whole_buffer(self, &output->view.range);
    if (!buffer) return CANNOT("an output that is part of a buffer");
    if (output->after != RP_NONE && output->after + 1 != self->program->steps.count)
        return CANNOT("an output in mid-run");
    if (strcmp(output->name, buffer->name) != 0 || output->view.type != buffer->type ||
        !rp_shape_equal(output->view.shape, buffer->shape))
        return CANNOT("an output whose name, type or shape is not that of %s", buffer->name);
    const char *rule = rule_keys(self->arena, &output->rule);
    rp_print_yaml_text(out, "\n  ", output->name);
    fprintf(out, ": {%s", rule);
    if (*rule && (output->expect || output->expect_buffer != RP_NONE)) fputs(", ", out);
    if (output->expect) {
        rp_data truth = {.blob = *output->expect};
        rp_print_yaml_text(out, "expect: ", add_array(self, "expected", buffer, truth));
    } else if (output->expect_buffer != RP_NONE) {
        rp_print_yaml_text(
            out, "expect: {buffer: ", self->program->buffers.items[output->expect_buffer].name);
        fputc('}', out);
    }
    fputc('}', out);
    return NULL;
}

static void put_settings(FILE *out, const rp_program *program)
{
    rp_print_yaml_text(out, "name: ", program->name);
    if (program->seed) fprintf(out, "\nseed: %" PRIu64, program->seed);
    if (program->wave) fprintf(out, "\nwave: %" PRIu64, program->wave);
    if (program->sizes.count) fputs("\nsizes: # as recorded; nothing below depends on them", out);
    RP_EACH (size, program->sizes) {
        rp_print_yaml_text(out, "\n  ", size->name);
        fprintf(out, ": %" PRIu64, size->value);
    }
    if (program->skips.count) fputs("\nskip:", out);
    RP_EACH (skip, program->skips) {
        rp_print_yaml_text(out, "\n  ", skip->name);
        rp_print_yaml_text(out, ": ", skip->value);
    }
}

static rp_error *put_program(printer *self, FILE *out)
{
    const rp_program *program = self->program;
    if (program->origin == RP_CAPTURED) return CANNOT("the capture of an application");
    if (!program->outputs.count) return CANNOT("a program with no outputs");
    if (program->modules.count > RP_MAX_WRITTEN_MODULES)
        return CANNOT("more than %d modules", RP_MAX_WRITTEN_MODULES);
    put_settings(out, program);
    fputs("\nbuffers:", out);
    RP_EACH (buffer, program->buffers)
        RP_TRY(rp_wrap(put_buffer(self, out, buffer), "buffer %s", buffer->name));
    place_modules(self);
    RP_TRY(put_steps(self, out));
    fputs("\noutputs:", out);
    RP_EACH (output, program->outputs)
        RP_TRY(rp_wrap(put_output(self, out, output), "output %s", output->name));
    fputc('\n', out);
    return NULL;
}

/* A file that is past the loader's limits would be of no use. */
static rp_error *check_readable(rp_bytes text)
{
    RP_SCRATCH(scratch);
    const rp_node *root;
    rp_error *cause = rp_document_parse(scratch, "program.yaml", text, &root);
    if (!cause) return NULL;
    rp_error *error = CANNOT("this program: %s", cause->text);
    rp_error_free(cause);
    return error;
}

rp_error *rp_program_print(rp_arena *arena, const rp_program *program, rp_printed *out_printed)
{
    printer self = {.arena = arena, .program = program};
    rp_text_builder builder;
    rp_error *error = put_program(&self, rp_text_begin(&builder));
    self.result.text = rp_text_end(arena, &builder);
    RP_TRY(error);
    if (builder.size > RP_MAX_DOCUMENT_SIZE)
        return CANNOT("this program within %d MiB", RP_MAX_DOCUMENT_SIZE >> 20);
    RP_TRY(check_readable((rp_bytes){(const uint8_t *)self.result.text, builder.size}));
    *out_printed = self.result;
    return NULL;
}
