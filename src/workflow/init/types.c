/* The types of C++, as far as a program file has them. */
#include "workflow/init/walk.h"

#include "base/rounding.h"

enum { MOST_ALIGNMENT = 16, POINTER_SIZE = 8 };

static const struct {
    rp_type type;
    const char *names, *vectors; /* the latter without their count */
} NUMBERS[] = {
    {RP_BOOL, "bool", ""},
    {RP_I8, "char int8_t", "char"},
    {RP_U8, "uchar uint8_t byte __nv_fp8_storage_t", "uchar"},
    {RP_I16, "short int16_t", "short"},
    {RP_U16, "ushort uint16_t", "ushort"},
    {RP_I32, "int int32_t rocblas_int rocsparse_int", "int"},
    {RP_U32, "uint uint32_t", "uint"},
    {RP_I64, "long int64_t rp_int64_t ptrdiff_t intptr_t ssize_t clock_t", "long longlong"},
    {RP_U64, "ulong uint64_t rp_uint64_t size_t uintptr_t *TextureObject_t *SurfaceObject_t",
     "ulong ulonglong"},
    {RP_F8E4M3, "__nv_fp8_e4m3 __hip_fp8_e4m3 Float8_e4m3fn", ""},
    {RP_F8E5M2, "__nv_fp8_e5m2 __hip_fp8_e5m2 Float8_e5m2", ""},
    {RP_F16, "half __half nv_half Half _Float16", "half __half"},
    {RP_BF16, "*nv_bfloat16 *hip_bfloat16 BFloat16", "*nv_bfloat16 __hip_bfloat16"},
    {RP_F32, "float cufftReal hipfftReal", "float"},
    {RP_F64, "double cufftDoubleReal hipfftDoubleReal", "double"},
    {RP_C64, "cuComplex hipComplex *FloatComplex *fftComplex", ""},
    {RP_C128, "*DoubleComplex", ""},
};

static const rp_c_type *keep(rp_walk *walk, rp_c_type type)
{
    return rp_copy(walk->algebra.arena, &type, sizeof type);
}

static const rp_c_type *vector_of(rp_walk *walk, rp_c_type part, size_t count)
{
    static const char *const names[] = {"x", "y", "z", "w"};
    rp_c_type vector = part;
    vector.kind = RP_C_VECTOR;
    vector.size *= count;
    if (count != 3) vector.alignment = RP_MIN(vector.size, MOST_ALIGNMENT);
    for (size_t i = 0; i < count; i++)
        rp_bind(walk, &vector.members, names[i], (rp_value){.type = keep(walk, part)});
    return keep(walk, vector);
}

const rp_c_type *rp_built_in_type(rp_walk *walk, const char *name)
{
    if (!*name) return NULL;
    const char *text = rp_same_text(name, "dim3") ? "uint3" : name;
    size_t stem = strlen(text) - 1, count = (size_t)(text[stem] - '0');
    const char *part = count >= 1 && count <= 4 ? rp_copy(walk->algebra.arena, text, stem) : NULL;
    for (size_t i = 0; i < RP_COUNT(NUMBERS); i++) {
        size_t size = rp_type_size(NUMBERS[i].type);
        rp_c_type number = {RP_C_NUMBER, .number = NUMBERS[i].type, .size = size, .alignment = size,
                            .spelling = name};
        if (rp_is_listed(text, NUMBERS[i].names)) return keep(walk, number);
        if (part && *part && rp_is_listed(part, NUMBERS[i].vectors))
            return vector_of(walk, number, count);
    }
    return NULL;
}

const rp_c_type *rp_pointer_to(rp_walk *walk, const rp_c_type *element)
{
    return keep(walk, (rp_c_type){RP_C_POINTER, .element = element, .size = POINTER_SIZE,
                                  .alignment = POINTER_SIZE});
}

const rp_c_type *rp_array_of(rp_walk *walk, const rp_c_type *element, size_t length)
{
    if (length > INT32_MAX / RP_MAX(element->size, 1)) length = 0;
    return keep(walk,
                (rp_c_type){RP_C_ARRAY, element->is_const, .element = element, .length = length,
                            .size = length * element->size, .alignment = element->alignment});
}

const rp_c_type *rp_struct_of(rp_walk *walk, rp_bindings members)
{
    rp_c_type whole = {RP_C_STRUCT, .alignment = 1, .members = members};
    RP_EACH (member, members) {
        const rp_c_type *type = (*member)->value.type;
        if ((*member)->is_static) continue;
        if (!type || !type->size || whole.size > INT32_MAX)
            return keep(walk, (rp_c_type){RP_C_STRUCT, .members = members});
        whole.size = rp_round_up(whole.size, type->alignment) + type->size;
        whole.alignment = RP_MAX(whole.alignment, type->alignment);
    }
    whole.size = RP_MAX(rp_round_up(whole.size, whole.alignment), 1);
    whole.number = RP_TYPE_COUNT;
    RP_EACH (member, members) {
        if ((*member)->is_static) continue;
        rp_type number = rp_number_type((*member)->value.type);
        whole.number = whole.number == RP_TYPE_COUNT || whole.number == number ? number : RP_BYTES;
    }
    if (whole.number == RP_TYPE_COUNT) whole.number = RP_BYTES;
    return keep(walk, whole);
}

rp_type rp_number_type(const rp_c_type *type)
{
    while (type->kind == RP_C_ARRAY)
        type = type->element;
    return type->number;
}

rp_binding *rp_bind(rp_walk *walk, rp_bindings *bindings, const char *name, rp_value value)
{
    rp_binding *binding = RP_NEW(walk->algebra.arena, rp_binding, 1);
    *binding = (rp_binding){name ? name : "", value, .is_static = value.is_type};
    return *RP_PUSH(walk->algebra.arena, *bindings) = binding;
}

rp_binding *rp_find_binding(rp_bindings bindings, size_t first, const char *name)
{
    for (size_t i = bindings.count; i-- > first;)
        if (rp_same_text(bindings.items[i]->name, name)) return bindings.items[i];
    return NULL;
}
