#include "support/check.h"

#include "base/file.h"

#include <stdio.h>
#include <string.h>

bool succeeded(rp_error *error)
{
    if (!error) return true;
    print_error("unexpected error: %s\n", error->text);
    rp_error_free(error);
    return false;
}

bool contains(const char *text, const char *part)
{
    if (text && strstr(text, part)) return true;
    print_error("\"%s\" is not in \"%s\"\n", part, text ? text : "(null)");
    return false;
}

bool failed_with(rp_error *error, rp_code code, const char *part_of_text)
{
    if (!error) {
        print_error("no error, but expected \"%s\"\n", part_of_text);
        return false;
    }
    if (error->code != code) print_error("code %d, not %d: %s\n", error->code, code, error->text);
    bool expected = error->code == code && contains(error->text, part_of_text);
    rp_error_free(error);
    return expected;
}

int arena_setup(void **state)
{
    *state = rp_arena_new();
    return 0;
}

int arena_teardown(void **state)
{
    rp_arena_free(*state);
    return 0;
}

const char *temporary_folder(rp_arena *arena)
{
    const char *path = NULL;
    assert_ok(rp_scratch_folder(arena, rp_temporary_root(), &path));
    return path;
}

const char *write_text(rp_arena *arena, const char *folder, const char *name, const char *text)
{
    const char *path = rp_format(arena, "%s/%s", folder, name);
    assert_ok(rp_make_folders(rp_path_folder(arena, path)));
    assert_ok(rp_file_write(path, text, strlen(text)));
    return path;
}
