#include "target/signature.h"

#include "base/rounding.h"

#include <string.h>

enum { DEFAULT_ALIGNMENT = 16 };

rp_signature rp_signature_read(const void *compiled)
{
    rp_signature signature = {.known = true, .parameters = compiled};
    while (signature.parameters[signature.count].size)
        signature.count++;
    memcpy(&signature.traits, &signature.parameters[signature.count], sizeof signature.traits);
    return signature;
}

void rp_signature_add_defaults(const rp_signature *signature, size_t given, void **arguments)
{
    if (given >= signature->count) return;
    char *slot = (char *)(signature->parameters + signature->count) + sizeof signature->traits;
    for (size_t i = 0; i < signature->count; i++) {
        if (i >= given) arguments[i] = slot;
        slot += rp_round_up(signature->parameters[i].size, DEFAULT_ALIGNMENT);
    }
}

static const char *parameter_text(rp_arena *arena, const rp_parameter *parameter)
{
    switch (parameter->kind) {
    case RP_CLASS_POINTER: return "a pointer";
    case RP_CLASS_INTEGER: return rp_format(arena, "an integer of %u bits", parameter->size * 8);
    case RP_CLASS_FLOATING: return rp_format(arena, "f%u", parameter->size * 8);
    default: return rp_format(arena, "a value of %u bytes", parameter->size);
    }
}

static unsigned class_of(const rp_argument *argument)
{
    rp_type type;
    if (!argument->layout) return RP_CLASS_OTHER;
    if (strcmp(argument->layout, "ptr") == 0) return RP_CLASS_POINTER;
    if (!rp_type_from_name(argument->layout, &type)) return RP_CLASS_OTHER;
    return rp_type_is_float(type) ? RP_CLASS_FLOATING : RP_CLASS_INTEGER;
}

/* Kernels reinterpret memory freely, so this refuses only what NumPy's default types cause:
 * other numbers where float or double is meant, and wider ones where integers are. */
static bool elements_fit(const rp_parameter *parameter, rp_type type)
{
    size_t size = rp_type_size(rp_type_component(type));
    if (size == 1 || parameter->element_size == 1) return true;
    if (parameter->element_kind == RP_CLASS_FLOATING)
        return rp_type_is_float(type) && size == parameter->element_size;
    return parameter->element_kind != RP_CLASS_INTEGER || size <= parameter->element_size;
}

static rp_error *check_argument(const rp_parameter *parameter, const rp_program *program,
                                const rp_argument *argument)
{
    unsigned given = class_of(argument);
    bool classes_differ =
        given != RP_CLASS_OTHER && parameter->kind != RP_CLASS_OTHER && given != parameter->kind;
    if (classes_differ || argument->bytes.size != parameter->size) {
        RP_SCRATCH(scratch);
        const char *layout = argument->layout ? argument->layout : "untyped";
        return rp_fail(RP_FAILED, "is %s, but the kernel takes %s",
                       given == RP_CLASS_POINTER
                           ? "a pointer"
                           : rp_format(scratch, "%s (%zu bytes)", layout, argument->bytes.size),
                       parameter_text(scratch, parameter));
    }
    if (given != RP_CLASS_POINTER || !argument->relocations.count) return NULL;
    const rp_buffer *buffer = &program->buffers.items[argument->relocations.items[0].buffer];
    if (elements_fit(parameter, buffer->type)) return NULL;
    RP_SCRATCH(scratch);
    rp_parameter element = {.size = parameter->element_size, .kind = parameter->element_kind};
    return rp_fail(RP_FAILED, "is %s, which holds %s, but the kernel takes a pointer to %s",
                   buffer->name, rp_type_name(buffer->type), parameter_text(scratch, &element));
}

rp_error *rp_signature_check(const rp_signature *signature, const rp_program *program,
                             const rp_launch *launch)
{
    if (!signature->known) return NULL;
    size_t given = launch->arguments.count, most = signature->count;
    size_t least = most - RP_MIN(signature->traits.default_count, most);
    if (given < least || given > most) {
        RP_SCRATCH(scratch);
        return rp_fail(RP_FAILED, "the kernel takes %s%zu arguments, but the step gives %zu",
                       least < most ? rp_format(scratch, "%zu to ", least) : "", most, given);
    }
    for (size_t i = 0; i < given; i++) {
        rp_error *misfit =
            check_argument(&signature->parameters[i], program, &launch->arguments.items[i]);
        if (!misfit) continue;
        rp_error *error =
            rp_fail(RP_FAILED, "argument %zu of %zu %s", i + 1, signature->count, misfit->text);
        rp_error_free(misfit);
        return error;
    }
    return NULL;
}
