/* cmocka, and assertions on rp_error. */
#ifndef RP_TESTS_SUPPORT_CHECK_H
#define RP_TESTS_SUPPORT_CHECK_H

#include "base/arena.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#ifdef __clang_analyzer__
/* cmocka leaves a failed test by longjmp, which the analyser cannot see. */
#undef assert_true
#undef assert_non_null
#define assert_true(condition) ((condition) ? (void)0 : abort())
#define assert_non_null(pointer) ((pointer) ? (void)0 : abort())
#endif

/* These two free the error, and print it if it is not the one expected. */
bool succeeded(rp_error *error);
bool failed_with(rp_error *error, rp_code code, const char *part_of_text);
bool contains(const char *text, const char *part);

#ifdef __clang_analyzer__
#define assert_ok(call) assert_true(!(call))
#else
#define assert_ok(call) assert_true(succeeded(call))
#endif
#define assert_fails(call, code, part_of_text) assert_true(failed_with(call, code, part_of_text))
#define assert_contains(text, part) assert_true(contains(text, part))

/* A test whose *state is an arena. */
int arena_setup(void **state);
int arena_teardown(void **state);
#define ARENA_TEST(test) cmocka_unit_test_setup_teardown(test, arena_setup, arena_teardown)

/* A new folder, removed with its contents when the arena is freed. */
const char *temporary_folder(rp_arena *arena);
/* Writes folder/name, with the folders between, and returns its path. */
const char *write_text(rp_arena *arena, const char *folder, const char *name, const char *text);

#endif
