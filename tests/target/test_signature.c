#include "support/check.h"
#include "target/signature.h"

static const rp_parameter FLOAT = {4, RP_CLASS_FLOATING, 0, 0};
static const rp_parameter FLOATS = {8, RP_CLASS_POINTER, RP_CLASS_FLOATING, 4};
static const rp_parameter INTEGERS = {8, RP_CLASS_POINTER, RP_CLASS_INTEGER, 4};

static rp_error *check(rp_parameter parameter, const char *layout, size_t size, rp_type pointee)
{
    rp_buffer buffer = {.name = "x", .type = pointee};
    rp_program program = {.buffers = {&buffer, 1, 1}};
    rp_relocation relocation = {0};
    rp_argument argument = {
        layout, {NULL, size}, .relocations = {&relocation, pointee != RP_BYTES, 1}};
    rp_launch launch = {.arguments = {&argument, 1, 1}};
    return rp_signature_check(&(rp_signature){true, &parameter, .count = 1}, &program, &launch);
}

static void scalars_must_have_the_parameters_size_and_class(void **state)
{
    (void)state;
    assert_ok(check(FLOAT, "f32", 4, RP_BYTES));
    assert_ok(check(FLOAT, NULL, 4, RP_BYTES));
    assert_fails(check(FLOAT, "i32", 4, RP_BYTES), RP_FAILED,
                 "is i32 (4 bytes), but the kernel takes f32");
    assert_fails(check(FLOAT, "f64", 8, RP_BYTES), RP_FAILED, "is f64");
    assert_fails(check(FLOATS, "u64", 8, RP_BYTES), RP_FAILED, "takes a pointer");
}

static void numpys_default_types_are_caught(void **state)
{
    (void)state;
    assert_fails(check(FLOATS, "ptr", 8, RP_F64), RP_FAILED,
                 "holds f64, but the kernel takes a pointer to f32");
    assert_fails(check(INTEGERS, "ptr", 8, RP_I64), RP_FAILED, "holds i64");
    assert_ok(check(FLOATS, "ptr", 8, RP_C64));
    assert_ok(check(FLOATS, "ptr", 8, RP_U8));
    assert_ok(check(INTEGERS, "ptr", 8, RP_F32));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scalars_must_have_the_parameters_size_and_class),
        cmocka_unit_test(numpys_default_types_are_caught),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
