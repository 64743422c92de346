#include "target/host/check/places.h"

#include "base/text.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *file;
    Dwarf_Word line;
} place;

static Dwarf_Word number_of(Dwarf_Die *scope, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(scope, name, &attribute), &number);
    return number;
}

/* The source's own names are relative, and have been joined to the compiler's folder. */
static const char *users_name(Dwarf_Die *unit, const char *path)
{
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    if (path && folder && rp_starts_with(path, folder)) path += strlen(folder) + 1;
    return !path || *path == '/' || rp_starts_with(path, "reprise/") ? NULL : path;
}

static place find_place(Dwarf_Die *unit, Dwarf_Addr offset)
{
    int line = 0;
    Dwarf_Line *row = dwarf_getsrc_die(unit, offset);
    dwarf_lineno(row, &line);
    place innermost = {dwarf_linesrc(row, NULL, NULL), (Dwarf_Word)line};
    place found = {users_name(unit, innermost.file), innermost.line};

    Dwarf_Files *files;
    Dwarf_Die *holders = NULL, *scopes = NULL;
    int count = 0;
    if (!dwarf_getsrcfiles(unit, &files, NULL) && dwarf_getscopes(unit, offset, &holders) > 0)
        count = dwarf_getscopes_die(holders, &scopes);
    for (int i = 0; !found.file && i < count; i++)
        if (dwarf_tag(&scopes[i]) == DW_TAG_inlined_subroutine)
            found = (place){
                users_name(
                    unit, dwarf_filesrc(files, number_of(&scopes[i], DW_AT_call_file), NULL, NULL)),
                number_of(&scopes[i], DW_AT_call_line)};
    free(holders);
    free(scopes);
    const char *slash = innermost.file ? strrchr(innermost.file, '/') : NULL;
    return found.file || !slash ? found : (place){slash + 1, innermost.line};
}

const char *rp_source_place(rp_arena *arena, rp_bytes library, uintptr_t offset)
{
    Elf *elf = elf_memory((char *)library.data, library.size);
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    Dwarf_CU *next = NULL;
    Dwarf_Die unit;
    place found = {0};
    while (!found.file && dwarf_get_units(dwarf, next, &next, NULL, NULL, &unit, NULL) == 0)
        found = find_place(&unit, offset);
    const char *text = found.file
                           ? rp_format(arena, "%s:%lu", found.file, (unsigned long)found.line)
                           : "an unknown line";
    dwarf_end(dwarf);
    elf_end(elf);
    return text;
}
