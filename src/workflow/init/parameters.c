/* A value for each parameter of a kernel, by its type and its name. */
#include "workflow/init/sketch.h"

#include <ctype.h>
#include <inttypes.h>

#define ZEROS                                                                                      \
    "*offset* off off_* *_off pad* *_pad *padding* start* *_start begin* *_begin first* *_idx "    \
    "idx *_index index *_id axis mode *_mode flag* *_flag *type *seed* shift bit rank is_* use_*"
#define STRIDES                                                                                    \
    "*stride* ld lda ldb ldc ldd ldx ldy ld_* *pitch* inc incx incy *dilation* s0* s1* s2* s3* "   \
    "nb0* nb1* nb2* nb3*"
#define FEW                                                                                        \
    "*radius* r ksize kernel_* filter_* *window* top_k topk iter* *_iter* *steps turns reps "      \
    "repeat*"

enum {
    FEW_TIMES = 4,
    MOST_MEMBERS = 16 << 10,
    MOST_SIZES_IN_ARRAY = 8,
    MOST_DEPTH = 16,
    USUAL_VALUES = 64,
    BYTE_VALUES = 128
};

static const char *free_name(rp_sketch *sketch, const char *wanted)
{
    rp_arena *arena = sketch->walk->algebra.arena;
    if (rp_identifier_length(wanted) != strlen(wanted) || strlen(wanted) > RP_MAX_NAME / 2)
        wanted = "argument";
    const char *name = wanted;
    for (int copy = 2; rp_names_find(sketch->taken, name) || rp_is_listed(name, "null Null NULL");
         copy++)
        name = rp_format(arena, "%s_%d", wanted, copy);
    rp_names_set(sketch->taken, name, name);
    return name;
}

rp_polynomial rp_sketch_add_size(rp_sketch *sketch, const char *name, int64_t value,
                                 const char *about)
{
    rp_algebra *algebra = &sketch->walk->algebra;
    rp_sketch_size *it = RP_NEW(algebra->arena, rp_sketch_size, 1);
    *it = (rp_sketch_size){free_name(sketch, name), about, .is_dimension = !about};
    const int64_t *settled = rp_names_find(sketch->settled, it->name);
    it->size.is_raised = settled;
    it->size.factor =
        rp_new_factor(algebra, (rp_factor){.text = it->name, .value = settled ? *settled : value});
    *RP_PUSH(algebra->arena, sketch->sizes) = it;
    return rp_of_factor(algebra, it->size.factor);
}

void rp_sketch_add_buffer(rp_sketch *sketch, rp_memory *memory, bool is_variable, bool is_const)
{
    *RP_PUSH(sketch->walk->algebra.arena, sketch->buffers) =
        (rp_sketch_buffer){memory, is_variable ? memory->name : NULL, is_const};
    memory->name = free_name(sketch, memory->name);
}

rp_type rp_sketch_element_type(const rp_memory *memory)
{
    rp_type type = rp_number_type(memory->element);
    return type == RP_BYTES ? RP_U8 : type;
}

rp_polynomial rp_sketch_element_count(const rp_sketch *sketch, const rp_memory *memory)
{
    rp_algebra *algebra = &sketch->walk->algebra;
    rp_polynomial bytes = rp_rounded_up(algebra, memory->extent);
    if (!(rp_most_value(memory->extent) > 0)) return (rp_polynomial){0};
    if (memory->is_filled && rp_most_value(bytes) > rp_most_value(memory->extent))
        bytes = memory->extent;
    return rp_ceiling(algebra, bytes,
                      rp_constant(algebra, (int64_t)rp_type_size(rp_sketch_element_type(memory))));
}

/* An argument, or a member of one, as it is being made. */
typedef struct {
    rp_sketch *sketch;
    rp_walk *walk;
    rp_strings guesses;
    size_t members, depth;
    bool is_data; /* it is in a long array, whose integers are no sizes */
} maker;

typedef struct {
    rp_value value;
    const char *text;
} made;

static void note_guess(maker *self, const char *text)
{
    rp_strings_intern(self->walk->algebra.arena, &self->guesses, text);
}

/* Its text is without its type. */
static made make_number(maker *self, const rp_c_type *type, const char *name)
{
    rp_algebra *algebra = &self->walk->algebra;
    char *lower = rp_format(algebra->arena, "%s", name);
    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    if (rp_type_is_float(type->number)) {
        note_guess(self, name);
        return (made){{.type = type},
                      rp_is_listed(lower, "*eps*") && type->size > 2 ? "1e-5" : "0.5"};
    }
    int64_t constant = (type->size == 1 || self->is_data) && type->number != RP_BOOL;
    if (type->is_enumeration && type->members.count)
        rp_is_constant(type->members.items[0]->value.number, &constant);
    if (type->size == 1 || self->is_data || type->is_enumeration || rp_is_listed(lower, ZEROS) ||
        self->sketch->sizes.count == RP_MOST_SKETCHED_SIZES) {
        note_guess(self, name);
        return (made){{type, .number = rp_constant(algebra, constant)},
                      rp_format(algebra->arena, "%" PRId64, constant)};
    }
    rp_sketch *sketch = self->sketch;
    rp_polynomial size =
        rp_is_listed(lower, STRIDES) ? rp_sketch_add_size(sketch, name, 1, "a stride")
        : rp_is_listed(lower, FEW)   ? rp_sketch_add_size(sketch, name, FEW_TIMES, "a few")
                                     : rp_sketch_add_size(sketch, name, sketch->dimension, NULL);
    rp_sketch_size *added = sketch->sizes.items[sketch->sizes.count - 1];
    added->size.factor->origin = &added->size;
    return (made){{type, .number = size}, added->name};
}

static made make_pointer(maker *self, const rp_c_type *type, const char *name)
{
    rp_algebra *algebra = &self->walk->algebra;
    if (type->element->kind == RP_C_POINTER) {
        note_guess(self,
                   rp_format(algebra->arena, "%s, as a program has no pointers to pointers", name));
        return (made){{.type = type}, "null"};
    }
    rp_memory *memory = RP_NEW(algebra->arena, rp_memory, 1);
    *memory = (rp_memory){name, .element = type->element};
    rp_sketch_add_buffer(self->sketch, memory, false, type->element->is_const);
    return (made){{type, .number = rp_constant(algebra, 0), .memory = memory}, memory->name};
}

static made make_value(maker *self, const rp_c_type *type, const char *name);

static made make_members(maker *self, const rp_c_type *type, const char *name)
{
    rp_arena *arena = self->walk->algebra.arena;
    rp_value whole = {.type = type};
    rp_strings texts = {0};
    bool was_data = self->is_data;
    self->is_data |= type->length > MOST_SIZES_IN_ARRAY;
    self->depth++;
    for (size_t i = 0; i < (type->kind == RP_C_ARRAY ? type->length : type->members.count); i++) {
        const rp_binding *member = type->kind == RP_C_ARRAY ? NULL : type->members.items[i];
        if (self->members > MOST_MEMBERS) break;
        if (member && member->is_static) continue;
        made part = !member ? make_value(self, type->element,
                                         self->is_data ? name : rp_format(arena, "%s_%zu", name, i))
                    : type->kind == RP_C_STRUCT
                        ? make_value(self, member->value.type, *member->name ? member->name : name)
                        : make_number(self, member->value.type,
                                      rp_format(arena, "%s_%s", name, member->name));
        rp_bind(self->walk, &whole.members, member ? member->name : NULL, part.value);
        *RP_PUSH(arena, texts) = part.text;
    }
    self->depth--;
    self->is_data = was_data;
    const char *kind = type->kind == RP_C_VECTOR
                           ? rp_format(arena, "%sx%zu", rp_type_name(type->number), texts.count)
                           : "struct";
    return (made){whole, rp_format(arena, "{%s: [%s]}", kind, rp_join(arena, texts, ", "))};
}

static made make_value(maker *self, const rp_c_type *type, const char *name)
{
    rp_arena *arena = self->walk->algebra.arena;
    self->members++;
    if (!type || type->kind == RP_C_OTHER || self->depth == MOST_DEPTH) {
        note_guess(self, rp_format(arena, "%s, whose type reprise could not work out", name));
        return (made){.text = "{struct: []}"};
    }
    if (type->kind == RP_C_POINTER) return make_pointer(self, type, name);
    if (type->kind != RP_C_NUMBER) return make_members(self, type, name);
    made number = make_number(self, type, name);
    number.text = rp_format(arena, "{%s: %s}", rp_type_name(type->number), number.text);
    return number;
}

static void add_parameter(rp_sketch *sketch, const rp_head_parameter *parameter, size_t place)
{
    rp_walk *walk = sketch->walk;
    rp_arena *arena = walk->algebra.arena;
    rp_span span = parameter->declarator;
    if (rp_find_in_span(walk->translation, span, "...") < span.end) return;
    const rp_c_type *type = rp_read_specifiers(walk, &span);
    const char *name = rp_read_declarator(walk, &span, &type);
    if (!name) name = rp_format(arena, "argument_%zu", place);
    if (type->kind == RP_C_ARRAY) type = rp_pointer_to(walk, type->element);
    if (!rp_span_is_empty(parameter->value)) {
        *RP_PUSH(arena, sketch->defaults) = name;
        rp_bind(walk, &walk->scope, name,
                rp_convert(walk, rp_evaluate(walk, parameter->value), type));
        return;
    }
    maker self = {.sketch = sketch, .walk = walk};
    made argument = make_value(&self, type, name);
    rp_bind(walk, &walk->scope, name, argument.value);
    *RP_PUSH(arena, sketch->arguments) = (rp_sketch_argument){
        argument.text, self.guesses.count ? rp_join(arena, self.guesses, "; ") : NULL};
}

/* Integers may be indices or counts, so they stay below the first dimension. */
static rp_polynomial values_of(const rp_sketch *sketch, const rp_memory *memory)
{
    rp_algebra *algebra = &sketch->walk->algebra;
    rp_type type = rp_number_type(memory->element);
    const int64_t *settled = rp_names_find(sketch->settled, memory->name);
    if (type == RP_BYTES || rp_type_is_float(type)) return (rp_polynomial){0};
    if (type == RP_BOOL) return rp_constant(algebra, 2);
    if (rp_type_size(type) == 1)
        return rp_constant(algebra, RP_MIN(settled ? *settled : BYTE_VALUES, BYTE_VALUES));
    if (settled) return rp_constant(algebra, *settled);
    RP_EACH (size, sketch->sizes)
        if ((*size)->is_dimension && !(*size)->size.is_raised)
            return rp_of_factor(algebra, (*size)->size.factor);
    return rp_constant(algebra, USUAL_VALUES);
}

void rp_sketch_parameters(rp_sketch *sketch)
{
    const rp_instance *instance = sketch->instance;
    RP_EACH (binding, instance->template)
        rp_bind(sketch->walk, &sketch->walk->scope, (*binding)->name, (*binding)->value);
    for (size_t i = 0; i < instance->head.parameters.count; i++)
        add_parameter(sketch, &instance->head.parameters.items[i], i + 1);
    RP_EACH (buffer, sketch->buffers)
        buffer->memory->values = values_of(sketch, buffer->memory);
}
