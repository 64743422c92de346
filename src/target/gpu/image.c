#include "target/gpu/image.h"

#include "archive/codec/cursor.h"
#include "base/text.h"

#include <ctype.h>
#include <gelf.h>
#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

static const uint8_t *search(rp_bytes image, const uint8_t *from, const void *needle, size_t size)
{
    return memmem(from, (size_t)(image.data + image.size - from), needle, size);
}

static bool is_word_character(int character)
{
    return isalnum(character) || character == '_';
}

/* Without spaces and the suffixes of integers, which people and demanglers write differently. */
static const char *normal_form(rp_arena *arena, const char *name)
{
    char *plain = RP_NEW(arena, char, strlen(name) + 1), *out = plain;
    bool in_number = false;
    for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
        if (at == (const unsigned char *)name || !is_word_character(at[-1]))
            in_number = isdigit(*at);
        if (*at != ' ' && !(in_number && strchr("uUlL", *at))) *out++ = (char)*at;
    }
    return plain;
}

/* Mangled names stand as plain text in ELF files, bundles and PTX alike. */
rp_error *rp_image_find_symbol(rp_arena *arena, rp_bytes image, const char *name,
                               const char **out_linked)
{
    const char *wanted = normal_form(arena, name);
    const uint8_t *end = image.data + image.size;
    rp_strings matches = {0};
    for (const uint8_t *at = image.data, *start; (start = search(image, at, "_Z", 2));) {
        RP_SCRATCH(scratch);
        for (at = start; at < end && is_word_character(*at);)
            at++;
        const char *mangled = rp_copy(scratch, start, (size_t)(at - start));
        /* With its parameters, so that PTX's NAME_param_0 does not pass for NAME. */
        char *whole = cplus_demangle_v3(mangled, DMGL_PARAMS);
        char *bare = whole ? cplus_demangle_v3(mangled, DMGL_NO_OPTS) : NULL;
        if (bare && strcmp(normal_form(scratch, bare), wanted) == 0)
            rp_strings_intern(arena, &matches, rp_format(arena, "%s", mangled));
        free(whole);
        free(bare);
    }
    if (matches.count > 1)
        return rp_fail(RP_FAILED, "%s is overloaded; name one of %s", name,
                       rp_join(arena, matches, ", "));
    *out_linked = matches.count ? matches.items[0] : name;
    return NULL;
}

static bool has_prefix(const msgpack_object *value, const char *prefix)
{
    return value && value->type == MSGPACK_OBJECT_STR && value->via.str.size >= strlen(prefix) &&
           memcmp(value->via.str.ptr, prefix, strlen(prefix)) == 0;
}

static bool is_text(const msgpack_object *value, const char *text)
{
    return has_prefix(value, text) && value->via.str.size == strlen(text);
}

static const msgpack_object *field(const msgpack_object *map, const char *key,
                                   msgpack_object_type type)
{
    for (uint32_t i = 0; map->type == MSGPACK_OBJECT_MAP && i < map->via.map.size; i++)
        if (is_text(&map->via.map.ptr[i].key, key) && map->via.map.ptr[i].val.type == type)
            return &map->via.map.ptr[i].val;
    return NULL;
}

static rp_signature read_parameters(rp_arena *arena, const msgpack_object *kernel)
{
    RP_LIST(rp_parameter) parameters = {0};
    const msgpack_object *list = field(kernel, ".args", MSGPACK_OBJECT_ARRAY);
    for (uint32_t i = 0; list && i < list->via.array.size; i++) {
        const msgpack_object *argument = &list->via.array.ptr[i];
        const msgpack_object *kind = field(argument, ".value_kind", MSGPACK_OBJECT_STR);
        const msgpack_object *size = field(argument, ".size", MSGPACK_OBJECT_POSITIVE_INTEGER);
        if (!size) return (rp_signature){0};
        if (has_prefix(kind, "hidden_")) continue;
        *RP_PUSH(arena, parameters) = (rp_parameter){
            .size = (uint32_t)size->via.u64,
            .kind = is_text(kind, "global_buffer") ? RP_CLASS_POINTER : RP_CLASS_OTHER,
        };
    }
    return (rp_signature){true, parameters.items, .count = parameters.count};
}

rp_signature rp_image_amd_signature(rp_arena *arena, rp_bytes image, const char *linked)
{
    /* The type and the padded name of an NT_AMDGPU_METADATA note; MessagePack follows. */
    static const char note[12] = "\x20\0\0\0AMDGPU\0";
    rp_signature signature = {0};
    for (const uint8_t *at = image.data;
         !signature.known && (at = search(image, at, note, sizeof note));) {
        at += sizeof note;
        /* msgpack-c allocates for the counts that it reads, so they are checked first. */
        rp_cursor cursor = {at, image.data + image.size};
        rp_error *error = rp_cursor_skip(&cursor);
        msgpack_unpacked metadata;
        msgpack_unpacked_init(&metadata);
        bool parsed = !error && msgpack_unpack_next(&metadata, (const char *)at,
                                                    (size_t)(cursor.at - at), &(size_t){0}) > 0;
        rp_error_free(error);
        at = cursor.at;
        const msgpack_object *kernels =
            parsed ? field(&metadata.data, "amdhsa.kernels", MSGPACK_OBJECT_ARRAY) : NULL;
        for (uint32_t i = 0; kernels && i < kernels->via.array.size; i++)
            if (is_text(field(&kernels->via.array.ptr[i], ".name", MSGPACK_OBJECT_STR), linked))
                signature = read_parameters(arena, &kernels->via.array.ptr[i]);
        msgpack_unpacked_destroy(&metadata);
    }
    return signature;
}

bool rp_image_lacks_amd_architecture(rp_bytes image, const char *architecture)
{
    static const char triple[] = "amdgcn-amd-amdhsa--";
    size_t length = strcspn(architecture, ":");
    const uint8_t *end = image.data + image.size;
    /* A compressed bundle may show one name and hide the others. */
    if (rp_bytes_start_with(image, "CCOB")) return false;
    bool names_any = false;
    for (const uint8_t *at = image.data; (at = search(image, at, triple, sizeof triple - 1));) {
        at += sizeof triple - 1;
        if ((size_t)(end - at) >= length && memcmp(at, architecture, length) == 0) return false;
        names_any = true;
    }
    /* Code for a family ("gfx11-generic"), and SPIR-V, are for the runtime to judge. */
    return names_any && !search(image, image.data, "-generic", 8) &&
           !search(image, image.data, "amdgcnspirv", 11);
}

static Elf_Data *section_of_type(Elf *elf, GElf_Word type, GElf_Shdr *out_header)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, out_header) && out_header->sh_type == type)
            return elf_getdata(section, NULL);
    return NULL;
}

static const char *pointed_symbol(Elf *elf, const char *pointer)
{
    GElf_Shdr header;
    Elf_Data *relocations = section_of_type(elf, SHT_RELA, &header);
    Elf_Data *symbols = section_of_type(elf, SHT_DYNSYM, &header);
    if (!relocations || !symbols) return NULL;
    GElf_Sym symbol;
    GElf_Rela relocation;
    GElf_Addr place = 0, address = 0;
    for (int i = 0; gelf_getsym(symbols, i, &symbol); i++)
        if (rp_same_text(elf_strptr(elf, header.sh_link, symbol.st_name), pointer))
            place = symbol.st_value;
    for (int i = 0; gelf_getrela(relocations, i, &relocation); i++)
        if (relocation.r_offset == place &&
            gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol))
            address = symbol.st_value + (GElf_Addr)relocation.r_addend;
    for (int i = 0; address && gelf_getsym(symbols, i, &symbol); i++)
        if (symbol.st_value == address && GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
            return elf_strptr(elf, header.sh_link, symbol.st_name);
    return NULL;
}

const char *rp_image_pointed_symbol(rp_arena *arena, rp_bytes image, const char *pointer)
{
    RP_SCRATCH(scratch);
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(rp_copy(scratch, image.data, image.size), image.size);
    const char *name = elf ? pointed_symbol(elf, pointer) : NULL;
    if (name) name = rp_format(arena, "%s", name);
    elf_end(elf);
    return name;
}
