/* A sketch as a program file, with a comment on each guess. */
#include "workflow/init/sketch.h"

#include "program/file/print.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>

enum {
    COMMENT_COLUMN = 40,
    LONGEST_FORMULA = 64,
    SOME_SHARED = 32 << 10,
    SHARED_MARGIN = 1 << 10,
    VALUES_A_LINE = 16
};

typedef struct {
    FILE *out;
    rp_arena *arena;
    const rp_sketch *sketch;
} printer;

/* `guess` is NULL for a line that has none, and may be empty. */
RP_PRINTF(3) static void print_line(const printer *self, const char *guess, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vfprintf(self->out, format, arguments);
    va_end(arguments);
    if (guess)
        fprintf(self->out, "%*s  # guess%s%s", RP_MAX(COMMENT_COLUMN - length, 0), "",
                *guess ? ": " : "", guess);
    fputc('\n', self->out);
}

static const char *quoted(const printer *self, const char *text)
{
    rp_text_builder builder;
    rp_print_yaml_text(rp_text_begin(&builder), "", text);
    return rp_text_end(self->arena, &builder);
}

static const char *text_of(const printer *self, rp_polynomial a)
{
    return rp_polynomial_text(self->arena, a);
}

/* A size may use those above it, so those that do come last. */
static void print_sizes(const printer *self)
{
    if (self->sketch->sizes.count) fputs("sizes:\n", self->out);
    for (int are_derived = 0; are_derived < 2; are_derived++)
        RP_EACH (each, self->sketch->sizes) {
            const rp_size_parameter *size = &(*each)->size;
            const char *about = size->is_raised  ? "the least that keeps rows apart"
                                : (*each)->about ? (*each)->about
                                                 : "";
            if ((size->is_raised && size->equal.known) != are_derived) continue;
            print_line(self, about, "  %s: %s", (*each)->name,
                       are_derived ? text_of(self, size->equal)
                                   : rp_format(self->arena, "%" PRId64, size->factor->value));
        }
}

static bool is_followed(const rp_sketch_buffer *buffer)
{
    return buffer->variable ||
           (!buffer->memory->is_lost && rp_most_value(buffer->memory->extent) > 0);
}

static bool may_be_written(const rp_sketch_buffer *buffer)
{
    const rp_memory *memory = buffer->memory;
    if (buffer->is_const && !buffer->variable) return false;
    return memory->is_written || memory->is_updated || !is_followed(buffer);
}

static bool needs_positive_numbers(const rp_sketch *sketch)
{
    return rp_sketch_mentions(
        sketch, "sqrt sqrtf rsqrt rsqrtf log logf __logf log2 log2f log10f pow powf __powf hsqrt");
}

/* HIP code that exchanges between lanes, and spells their number itself. */
static bool is_for_wide_waves(const rp_sketch *sketch)
{
    const rp_translation *translation = sketch->instance->translation;
    if (translation->only_cuda || rp_sketch_mentions(sketch, "warpSize") ||
        !rp_sketch_mentions(sketch, "__shfl __shfl_xor __shfl_down __shfl_up __ballot"))
        return false;
    RP_EACH (each, sketch->reached.declarations)
        if (rp_find_in_span(translation, (rp_span){(*each)->begin, (*each)->end}, "63 64") <
            (*each)->end)
            return true;
    return false;
}

static void print_distinct_indices(const printer *self, const rp_memory *memory, int64_t count)
{
    print_line(self, "indices that differ, as the kernel stores by them", "  %s:", memory->name);
    fprintf(self->out, "    type: %s\n    shape: [%" PRId64 "]\n    init: {values: [",
            rp_type_name(rp_sketch_element_type(memory)), count);
    for (int64_t i = 0; i < count; i++)
        fprintf(self->out, "%s%" PRId64, !i ? "" : i % VALUES_A_LINE ? ", " : ",\n      ", i);
    fputs("]}\n", self->out);
}

/* With the comma before it; empty for poison. */
static const char *init_of(const printer *self, const rp_sketch_buffer *buffer,
                           const char **out_role)
{
    const rp_memory *memory = buffer->memory;
    bool is_changed = may_be_written(buffer);
    if (is_changed && !memory->is_read && is_followed(buffer)) {
        bool is_filled = memory->is_filled && !memory->is_updated && !buffer->variable;
        *out_role = is_filled            ? "an output"
                    : memory->is_updated ? "updated by atomics"
                                         : "an output; leave out init if it is all written";
        return is_filled ? "" : ", init: {fill: 0}";
    }
    *out_role = is_changed ? "an input and an output" : memory->indexes ? "indices" : "an input";
    if (rp_number_type(memory->element) == RP_BYTES) {
        *out_role = rp_format(self->arena, "%s, as plain bytes", *out_role);
        return ", init: {fill: 0}";
    }
    if (rp_type_is_float(rp_sketch_element_type(memory)))
        return needs_positive_numbers(self->sketch) ? ", init: {uniform: [0.5, 1.5]}"
                                                    : ", init: {uniform: [-1, 1]}";
    if (!memory->values.known) return ", init: {fill: 1}";
    return rp_format(self->arena, ", init: {uniform: [%d, %s]}", memory->divides,
                     text_of(self, rp_plus(&self->sketch->walk->algebra, memory->values, -1)));
}

/* A long formula would tell a reader nothing. */
static const char *count_text(const printer *self, rp_polynomial count)
{
    const char *text = text_of(self, count);
    return strlen(text) <= LONGEST_FORMULA ? text
                                           : rp_format(self->arena, "%.0f", rp_most_value(count));
}

static void print_buffer(const printer *self, const rp_sketch_buffer *buffer)
{
    const rp_memory *memory = buffer->memory;
    rp_polynomial count =
        is_followed(buffer) ? rp_sketch_element_count(self->sketch, memory) : self->sketch->room;
    if (memory->scatters && rp_most_value(count) <= RP_MOST_LISTED_VALUES &&
        rp_most_value(count) <= rp_most_value(memory->values)) {
        print_distinct_indices(self, memory, (int64_t)rp_most_value(count));
        return;
    }
    const char *role, *init = init_of(self, buffer, &role);
    print_line(self, role, "  %s: {type: %s, shape: [%s]%s}", memory->name,
               rp_type_name(rp_sketch_element_type(memory)),
               count.known ? count_text(self, count) : "1", init);
}

/* Without the axes at the end that have one thread. */
static const char *axes_text(const printer *self, const rp_polynomial *axes)
{
    rp_strings texts = {0};
    for (size_t i = 0; i < 3; i++)
        *RP_PUSH(self->arena, texts) = text_of(self, axes[i]);
    while (texts.count > 1 && rp_same_text(texts.items[texts.count - 1], "1"))
        texts.count--;
    return rp_join(self->arena, texts, ", ");
}

static bool has_dynamic_shared(const rp_sketch *sketch)
{
    const rp_translation *translation = sketch->instance->translation;
    RP_EACH (each, sketch->reached.declarations)
        for (size_t at = (*each)->begin; at < (*each)->end; at++) {
            rp_span near = {at + 1, RP_MIN(at + 8, (*each)->end)};
            near.end = rp_find_in_span(translation, near, "; {");
            if ((rp_is(rp_token_at(translation, at), "extern") &&
                 rp_find_in_span(translation, near, "__shared__") < near.end) ||
                (rp_is(rp_token_at(translation, at), "__shared__") &&
                 rp_find_in_span(translation, near, "extern") < near.end))
                return true;
        }
    return false;
}

static void print_geometry(const printer *self)
{
    const rp_sketch *sketch = self->sketch;
    rp_polynomial block[3];
    for (size_t i = 0; i < 3; i++)
        block[i] = rp_constant(&sketch->walk->algebra, sketch->block[i]);
    print_line(self, sketch->block_source ? sketch->block_source : "", "    block: [%s]",
               axes_text(self, block));
    if (sketch->threads[0].known)
        print_line(self, "", "    threads: [%s]", axes_text(self, sketch->threads));
    else
        print_line(self, "", "    grid: [%s]", axes_text(self, sketch->grid));
    const rp_memory *shared = &sketch->walk->dynamic_shared;
    double reached = rp_most_value(shared->extent);
    if (reached > 0 && !shared->is_lost)
        print_line(self, "bytes, from its indices", "    shared: %s",
                   count_text(self, shared->extent));
    else if (has_dynamic_shared(sketch))
        print_line(self, "bytes, with room to spare", "    shared: %.0f",
                   fmax(ceil(reached / SHARED_MARGIN + 1) * SHARED_MARGIN, SOME_SHARED));
}

static void print_step(const printer *self, const char *source, rp_strings options)
{
    const rp_sketch *sketch = self->sketch;
    const char *guessed = sketch->instance->guessed;
    print_line(self, guessed ? rp_format(self->arena, "template arguments, %s", guessed) : NULL,
               "  - kernel: %s", quoted(self, sketch->instance->name));
    print_line(self, NULL, "    source: %s", quoted(self, source));
    RP_EACH (option, options)
        rp_print_yaml_text(self->out, option == options.items ? "    options: [" : ", ", *option);
    if (options.count) fputs("]\n", self->out);
    print_geometry(self);
    if (sketch->arguments.count) fputs("    args:\n", self->out);
    RP_EACH (argument, sketch->arguments)
        print_line(self, argument->guess, "      - %s", argument->text);
    if (sketch->defaults.count)
        print_line(self, NULL, "      # left to the kernel's defaults: %s",
                   rp_join(self->arena, sketch->defaults, ", "));
    if (sketch->walk->variables.count) fputs("    symbols:\n", self->out);
    RP_EACH (buffer, sketch->buffers)
        if (buffer->variable)
            print_line(self, NULL, "      %s: %s", buffer->variable, buffer->memory->name);
}

/* A store may have been missed, so whatever the kernel could write is an output. */
static bool is_output(const rp_sketch_buffer *buffer)
{
    return !buffer->is_const || may_be_written(buffer);
}

static void print_outputs(const printer *self)
{
    bool has_output = false;
    RP_EACH (buffer, self->sketch->buffers)
        has_output |= is_output(buffer);
    RP_EACH (buffer, self->sketch->buffers)
        if (is_output(buffer) || !has_output)
            print_line(self,
                       is_followed(buffer) && may_be_written(buffer) ? NULL
                                                                     : "it may be only an input",
                       "  %s: {}", buffer->memory->name);
}

rp_error *rp_sketch_print(FILE *out, const rp_sketch *sketch, const char *source,
                          rp_strings options)
{
    RP_SCRATCH(scratch);
    printer self = {out, scratch, sketch};
    if (!sketch->buffers.count)
        return rp_fail(RP_INVALID,
                       "%s takes no buffer that reprise can see, so it has no output to check",
                       sketch->instance->name);
    fputs("# Written by `reprise init`. Go through the lines marked as guesses. Shapes follow the\n"
          "# kernel's own indices, so a wrong index shows only once they are your application's.\n",
          out);
    if (is_for_wide_waves(sketch)) print_line(&self, "as on AMD's Instinct GPUs", "wave: 64");
    print_sizes(&self);
    fputs("buffers:\n", out);
    RP_EACH (buffer, sketch->buffers)
        print_buffer(&self, buffer);
    fputs("steps:\n", out);
    print_step(&self, source, options);
    fputs("outputs:\n", out);
    print_outputs(&self);
    return NULL;
}
