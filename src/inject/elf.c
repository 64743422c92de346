#include "inject/elf.h"

#include <elf.h>
#include <string.h>

enum { CUDA_OBJECT = 13 }; /* a type of symbol */

static Elf64_Ehdr header_of(const void *image)
{
    Elf64_Ehdr header = {0};
    if (strncmp(image, ELFMAG, SELFMAG) == 0) memcpy(&header, image, sizeof header);
    return header;
}

static Elf64_Shdr section_of(const void *image, size_t index)
{
    Elf64_Shdr section;
    memcpy(&section, (const char *)image + header_of(image).e_shoff + index * sizeof section,
           sizeof section);
    return section;
}

/* With very many, the count is in the first of them. */
static size_t section_count(const void *image)
{
    Elf64_Ehdr header = header_of(image);
    return header.e_shnum || !header.e_shoff ? header.e_shnum : section_of(image, 0).sh_size;
}

size_t rp_elf_size(const void *image)
{
    Elf64_Ehdr header = header_of(image);
    size_t size = RP_MAX(header.e_shoff + section_count(image) * sizeof(Elf64_Shdr),
                         header.e_phoff + header.e_phnum * sizeof(Elf64_Phdr));
    for (size_t i = 1; i < section_count(image); i++) {
        Elf64_Shdr section = section_of(image, i);
        if (section.sh_type != SHT_NOBITS) size = RP_MAX(size, section.sh_offset + section.sh_size);
    }
    return size;
}

static bool lies_within(uint64_t offset, uint64_t size, size_t whole)
{
    return offset <= whole && size <= whole - offset;
}

static bool has_sound_names(rp_bytes image, Elf64_Shdr table)
{
    if (table.sh_link >= section_count(image.data) || table.sh_size % sizeof(Elf64_Sym))
        return false;
    Elf64_Shdr text = section_of(image.data, table.sh_link);
    if (!text.sh_size || !lies_within(text.sh_offset, text.sh_size, image.size) ||
        image.data[text.sh_offset + text.sh_size - 1])
        return false;
    for (size_t at = 0; at < table.sh_size; at += sizeof(Elf64_Sym)) {
        Elf64_Sym symbol;
        memcpy(&symbol, image.data + table.sh_offset + at, sizeof symbol);
        if (symbol.st_name >= text.sh_size) return false;
    }
    return true;
}

bool rp_elf_is_sound(rp_bytes image)
{
    if (image.size < sizeof(Elf64_Ehdr)) return false;
    Elf64_Ehdr header = header_of(image.data);
    if (!header.e_shnum ||
        !lies_within(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr), image.size))
        return false;
    for (size_t i = 0; i < header.e_shnum; i++) {
        Elf64_Shdr section = section_of(image.data, i);
        bool has_symbols = section.sh_type == SHT_SYMTAB || section.sh_type == SHT_DYNSYM;
        if (section.sh_type != SHT_NOBITS &&
            !lies_within(section.sh_offset, section.sh_size, image.size))
            return false;
        if (has_symbols && !has_sound_names(image, section)) return false;
    }
    return true;
}

rp_strings rp_elf_symbols(rp_arena *arena, rp_bytes image, bool data_only)
{
    rp_strings names = {0};
    for (size_t i = 0; i < section_count(image.data) && !names.count; i++) {
        Elf64_Shdr table = section_of(image.data, i);
        if (table.sh_type != SHT_SYMTAB && table.sh_type != SHT_DYNSYM) continue;
        const char *text =
            (const char *)image.data + section_of(image.data, table.sh_link).sh_offset;
        for (size_t at = 0; at < table.sh_size; at += sizeof(Elf64_Sym)) {
            Elf64_Sym symbol;
            memcpy(&symbol, image.data + table.sh_offset + at, sizeof symbol);
            int type = ELF64_ST_TYPE(symbol.st_info);
            bool is_data = symbol.st_size && (type == STT_OBJECT || type == CUDA_OBJECT);
            if (symbol.st_shndx != SHN_UNDEF && (is_data || !data_only))
                *RP_PUSH(arena, names) = text + symbol.st_name;
        }
    }
    return names;
}

static size_t padded(size_t size)
{
    return (size + 3) & ~(size_t)3;
}

rp_bytes rp_elf_note(rp_bytes image, uint32_t type, size_t index)
{
    for (size_t i = 0; i < section_count(image.data); i++) {
        Elf64_Shdr section = section_of(image.data, i);
        Elf64_Nhdr note;
        for (size_t at = 0; section.sh_type == SHT_NOTE && at + sizeof note <= section.sh_size;
             at += padded(note.n_descsz)) {
            memcpy(&note, image.data + section.sh_offset + at, sizeof note);
            at += sizeof note + padded(note.n_namesz);
            if (note.n_type == type && lies_within(at, note.n_descsz, section.sh_size) &&
                index-- == 0)
                return (rp_bytes){image.data + section.sh_offset + at, note.n_descsz};
        }
    }
    return (rp_bytes){0};
}
