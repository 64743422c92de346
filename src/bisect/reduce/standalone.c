#include "bisect/reduce/standalone.h"

#include "base/file.h"
#include "base/text.h"
#include "bisect/reduce/cuda_on_hip.h"
#include "bisect/reduce/flatten.h"
#include "compare/compare.h"
#include "exec/contents.h"
#include "exec/poison.h"
#include "program/export.h"
#include "target/embedded.h"
#include "target/gpu/flags.h"
#include "tensor/bits.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    rp_arena *arena;
    FILE *out;
    const rp_archive *archive;
    const rp_program *program;
    const rp_launch *launch;
    const char *folder;
} writer;

/* The reference, else the newest golden that knows the values. */
static const rp_values *expected_of(const rp_recording *recording, size_t output)
{
    const rp_values *values = rp_recording_truth(recording, output).values;
    for (size_t i = recording->goldens.count; !values && i-- > 0;) {
        values = &recording->goldens.items[i].outputs.items[output];
        if (values->omitted && !values->fingerprint) values = NULL;
    }
    return values;
}

bool rp_can_stand_alone(const rp_recording *recording)
{
    const rp_program *program = &recording->program;
    const rp_launch *launch = program->steps.count == 1 ? program->steps.items->launch : NULL;
    if (!launch || rp_program_has_fixed_addresses(program) ||
        program->modules.items[launch->module].kind != RP_MODULE_SOURCE)
        return false;
    for (size_t i = 0; i < program->outputs.count; i++)
        if (!expected_of(recording, i)) return false;
    return true;
}

/* Fit for a string literal and for a comment. */
static const char *literal(rp_arena *arena, const char *text)
{
    return rp_escape(arena, text, "\"\\?*", "\\%03o");
}

static void print_build_line(const writer *self, rp_vendor vendor, rp_strings options)
{
    RP_SCRATCH(scratch);
    rp_strings flags = rp_gpu_flags(scratch, vendor, "native", options, NULL);
    fputs(vendor == RP_HIP ? "//   hipcc" : "//   nvcc", self->out);
    RP_EACH (flag, flags)
        if (!rp_starts_with(*flag, "--offload-arch") && !rp_same_text(*flag, "-default-device"))
            fprintf(self->out, " %s", *flag);
    fputs(" main.cu -o reproducer && ./reproducer\n", self->out);
}

static void print_heading(const writer *self, const rp_module *module)
{
    rp_strings flags = {0};
    RP_EACH (option, module->options)
        if (!rp_starts_with(*option, "-D") && !rp_starts_with(*option, "-U"))
            *RP_PUSH(self->arena, flags) = *option;
    fputs("// One launch, its inputs and the results that it should give. In this folder:\n//\n",
          self->out);
    print_build_line(self, RP_HIP, flags);
    print_build_line(self, RP_CUDA, flags);
    fputs("//\n// It prints PASSED and exits with 0, or says what is wrong and exits with 1.\n\n",
          self->out);
}

static void print_macros(const writer *self, const rp_module *module)
{
    RP_EACH (option, module->options) {
        const char *name = *option + 2, *equals = strchrnul(name, '=');
        if (rp_starts_with(*option, "-U")) fprintf(self->out, "#undef %s\n", name);
        if (rp_starts_with(*option, "-D"))
            fprintf(self->out, "#define %.*s %s\n", (int)(equals - name), name,
                    *equals ? equals + 1 : "1");
    }
}

static void print_bytes(FILE *out, rp_bytes bytes)
{
    fputc('{', out);
    for (size_t i = 0; i < bytes.size; i++)
        fprintf(out, "%s0x%02x", i == 0 ? "" : i % 12 ? ", " : ",\n        ", bytes.data[i]);
    fputc('}', out);
}

/* Writes the data beside the source, and prints the expression that loads it. */
static rp_error *print_load(const writer *self, const char *folder, const char *name,
                            const rp_data *data, rp_type type, rp_shape shape)
{
    const char *relative = rp_format(self->arena, "%s/%s.npy", folder, name), *path;
    RP_TRY(rp_export_path(self->arena, self->folder, relative, &path));
    fprintf(self->out, "repro::load(\"%s\", %" PRIu64 ")", literal(self->arena, relative),
            data->blob.size);
    return rp_export_array(self->archive->store, data, type, shape, path);
}

static rp_error *print_buffers(const writer *self)
{
    for (size_t i = 0; i < self->program->buffers.count; i++) {
        const rp_buffer *buffer = &self->program->buffers.items[i];
        fprintf(self->out, "    char *buffer_%zu = repro::upload(", i);
        if (buffer->init) {
            RP_TRY(print_load(self, "inputs", buffer->name, buffer->init, buffer->type,
                              buffer->shape));
        } else {
            fputs("repro::repeat(", self->out);
            print_bytes(self->out, rp_poison(self->arena, buffer->type, false));
            fprintf(self->out, ", %" PRIu64 ")", rp_buffer_size(buffer));
        }
        fprintf(self->out, "); // %s: %s\n", literal(self->arena, buffer->name),
                rp_tensor_text(self->arena, buffer->type, buffer->shape));
    }
    return NULL;
}

static void print_arguments(const writer *self)
{
    FILE *out = self->out;
    size_t count = self->launch->arguments.count;
    for (size_t i = 0; i < count; i++) {
        const rp_argument *argument = &self->launch->arguments.items[i];
        fprintf(out, "    alignas(16) unsigned char argument_%zu[%zu] = ", i,
                RP_MAX(argument->bytes.size, 1));
        print_bytes(out, argument->relocations.count && argument->bytes.size == sizeof(uint64_t)
                             ? (rp_bytes){0}
                             : argument->bytes);
        fprintf(out, "; // %s\n", argument->layout ? argument->layout : "bytes");
        RP_EACH (relocation, argument->relocations)
            fprintf(out,
                    "    repro::point(argument_%zu + %" PRIu64 ", buffer_%" PRIu64 " + %" PRIu64
                    ");\n",
                    i, relocation->at, relocation->buffer, relocation->offset);
    }
    fputs("    void *arguments[] = {", out);
    for (size_t i = 0; i < count; i++)
        fprintf(out, "argument_%zu, ", i);
    fputs("nullptr};\n\n", out);
}

static void print_symbols(const writer *self, bool back)
{
    RP_EACH (symbol, self->launch->symbols) {
        const char *ends[] = {rp_format(self->arena, "(::%s)", symbol->name),
                              rp_format(self->arena, "buffer_%" PRIu64, symbol->buffer)};
        fprintf(self->out,
                "    REPRO_CALL(Memcpy%sSymbol(%s, %s, %" PRIu64
                ", 0, REPRO_GPU(MemcpyDeviceToDevice)));\n",
                back ? "From" : "To", ends[back], ends[!back],
                rp_buffer_size(&self->program->buffers.items[symbol->buffer]));
    }
}

static const char *dimensions(rp_arena *arena, const uint64_t *of)
{
    return rp_format(arena, "dim3(%" PRIu64 ", %" PRIu64 ", %" PRIu64 ")", of[0], of[1], of[2]);
}

/* The brackets of a launch leave it to the compiler to add default arguments. */
static void print_call(const writer *self, bool has_grid_group)
{
    const rp_launch *launch = self->launch;
    const char *geometry =
        rp_format(self->arena, "%s, %s, %" PRIu64, dimensions(self->arena, launch->grid),
                  dimensions(self->arena, launch->block), launch->shared);
    if (has_grid_group)
        fprintf(self->out, "    if (!repro::launch_whole_grid(&%s, %s, arguments))\n    ",
                launch->kernel, geometry);
    fprintf(self->out, "    %s<<<%s>>>(", launch->kernel, geometry);
    for (size_t i = 0; i < launch->arguments.count; i++)
        fprintf(self->out, "%s\n        repro::argument<%zu>(&%s, arguments)", i ? "," : "", i,
                launch->kernel);
    fputs(");\n    REPRO_CALL(GetLastError());\n", self->out);
}

static void print_launch(const writer *self, bool has_grid_group)
{
    enum { USUAL_SHARED_LIMIT = 48 << 10 };
    const rp_launch *launch = self->launch;
    if (launch->shared > USUAL_SHARED_LIMIT)
        fprintf(self->out,
                "    REPRO_CALL(FuncSetAttribute((const void *)&%s, "
                "REPRO_GPU(FuncAttributeMaxDynamicSharedMemorySize), %" PRIu64 "));\n",
                launch->kernel, launch->shared);
    print_symbols(self, false);
    if (launch->grid[0] && launch->grid[1] && launch->grid[2]) print_call(self, has_grid_group);
    fputs("    REPRO_CALL(DeviceSynchronize());\n", self->out);
    print_symbols(self, true);
}

static const char *format_text(rp_arena *arena, rp_type type)
{
    size_t size = rp_type_size(rp_type_component(type));
    if (!rp_type_is_float(type))
        return rp_format(arena, "{1, %zu, %s}", size,
                         rp_type_is_signed_integer(type) ? "true" : "false");
    rp_float_format format = rp_float_format_of(type);
    return rp_format(arena, "{%zu, %zu, true, %u, %u, %#" PRIx64 ", %#" PRIx64 "}",
                     rp_type_size(type) / size, size, format.fraction_bits, format.bias,
                     format.largest, format.last_number);
}

static const char *rule_text(rp_arena *arena, const rp_output *output, rp_scale scale)
{
    rp_rule rule = output->rule;
    bool is_float = rp_type_is_float(output->view.type);
    if (rule.kind == RP_RULE_DEFAULT && is_float && rp_type_size(output->view.type) > 1) {
        double factor = rp_default_tolerance(output->view.type);
        rule = (rp_rule){RP_RULE_NEAR, .atol = factor * scale.rms, .rtol = factor};
    }
    if (rule.kind == RP_RULE_NEAR)
        return rp_format(arena, "{0, %.17g, %.17g, 0, true}", rule.atol, rule.rtol);
    if (rule.kind == RP_RULE_RMS)
        return rp_format(arena, "{0, %.17g, 0, %.17g, true}", rule.rms * scale.peak,
                         rule.rms * scale.peak);
    return rp_format(arena, "{%" PRIu64 "U}",
                     rule.kind == RP_RULE_ULP ? rule.ulp
                                              : rule.kind == RP_RULE_DEFAULT && is_float);
}

static rp_error *print_check(const writer *self, size_t index)
{
    const rp_output *output = &self->program->outputs.items[index];
    const rp_values *expected = expected_of(&self->archive->recording, index);
    const char *name = literal(self->arena, output->name);
    fprintf(self->out, "    // %s\n", rp_rule_text(self->arena, &output->rule));
    if (expected->fingerprint) {
        fprintf(self->out, "    passed &= repro::check_fingerprint(\"%s\", %#" PRIx64, name,
                expected->fingerprint);
    } else {
        rp_criterion criterion;
        RP_TRY(rp_output_criterion(self->archive->store, output, expected, NULL, &criterion));
        fprintf(self->out, "    passed &= repro::check(\"%s\", %s, %s,\n        ", name,
                format_text(self->arena, output->view.type),
                rule_text(self->arena, output, criterion.scale));
        RP_TRY(print_load(self, "expected", output->name, &(rp_data){.blob = expected->blob},
                          output->view.type, output->view.shape));
    }
    fprintf(self->out, ", repro::download(buffer_%" PRIu64 " + %" PRIu64 ", %" PRIu64 "));\n",
            output->view.range.buffer, output->view.range.offset, output->view.range.size);
    return NULL;
}

static rp_error *print_source(const writer *self)
{
    const rp_module *module = &self->program->modules.items[self->launch->module];
    print_heading(self, module);
    /* The harness comes first, out of reach of the source's macros. */
    fprintf(self->out, "%s\n%s\n#define main repro_unused_main\n\n",
            rp_embedded_file("standalone/prelude.h"), rp_embedded_file("standalone/harness.h"));
    rp_text_builder builder;
    rp_error *error = rp_flatten_module(rp_text_begin(&builder), module, self->archive->store);
    const char *source = rp_text_end(self->arena, &builder);
    RP_TRY(error);
    if (self->program->wave != 64) RP_TRY(rp_print_cuda_on_hip(self->out, source));
    print_macros(self, module);
    fprintf(self->out, "%s\n#undef main\n\nint main()\n{\n", source);
    RP_TRY(print_buffers(self));
    print_arguments(self);
    print_launch(self, strstr(source, "this_grid") != NULL);
    fputs("\n    bool passed = true;\n", self->out);
    for (size_t i = 0; i < self->program->outputs.count; i++)
        RP_TRY(print_check(self, i));
    fputs("    std::puts(passed ? \"PASSED\" : \"FAILED\");\n    return !passed;\n}\n", self->out);
    return NULL;
}

rp_error *rp_write_standalone(const rp_archive *archive, const char *folder)
{
    RP_SCRATCH(scratch);
    const rp_program *program = &archive->recording.program;
    rp_text_builder builder;
    writer self = {scratch,
                   rp_text_begin(&builder),
                   archive,
                   program,
                   program->steps.items->launch,
                   rp_format(scratch, "%s/" RP_STANDALONE_FOLDER, folder)};
    rp_error *error = print_source(&self);
    const char *text = rp_text_end(scratch, &builder);
    RP_TRY(rp_error_first(error, rp_make_folders(self.folder)));
    return rp_file_write(rp_format(scratch, "%s/main.cu", self.folder), text, builder.size);
}
