#include "target/host/compile/image.h"

#include "base/file.h"
#include "base/text.h"

#include <gelf.h>
#include <link.h>
#include <string.h>

static void end_elf(void *elf)
{
    elf_end(elf);
}

static Elf *begin_elf(rp_arena *arena, rp_bytes file)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory((char *)file.data, file.size);
    rp_arena_defer(arena, end_elf, elf);
    return elf;
}

rp_error *rp_host_separate_variables(const char *object_path)
{
    RP_SCRATCH(scratch);
    rp_bytes object;
    RP_TRY(rp_file_read(scratch, object_path, &object));
    Elf *elf = begin_elf(scratch, object);
    GElf_Ehdr file;
    if (!gelf_getehdr(elf, &file)) return rp_fail(RP_COMPILE, "the compiler gave no object file");

    uint8_t *changed = rp_copy(scratch, object.data, object.size);
    GElf_Shdr header;
    for (Elf_Scn *at = NULL; (at = elf_nextscn(elf, at)) && gelf_getshdr(at, &header);) {
        bool is_private =
            header.sh_flags & SHF_TLS && header.sh_addralign < RP_HOST_SHARED_ALIGNMENT;
        if (header.sh_type != SHT_NOBITS || !header.sh_size || is_private) continue;
        header.sh_size += RP_HOST_VARIABLE_GAP;
        memcpy(changed + file.e_shoff + elf_ndxscn(at) * sizeof header, &header, sizeof header);
    }
    return rp_file_write(object_path, changed, object.size);
}

static void read_symbols(rp_arena *arena, Elf *elf, Elf_Scn *table, size_t names,
                         rp_host_image *image)
{
    Elf_Data *data = elf_getdata(table, NULL);
    rp_named_regions local = {0};
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
        rp_named_region it = {{symbol.st_value, symbol.st_size},
                              .name = elf_strptr(elf, names, symbol.st_name)};
        if (!it.name || !symbol.st_size || symbol.st_shndx == SHN_UNDEF) continue;
        /* The linker has dropped the hooks that nothing calls. */
        image->has_volatile |= rp_starts_with(it.name, "__tsan_") && strstr(it.name, "volatile");
        if (GELF_ST_TYPE(symbol.st_info) == STT_OBJECT) *RP_PUSH(arena, image->variables) = it;
        if (GELF_ST_TYPE(symbol.st_info) != STT_TLS) continue;
        if (rp_same_text(it.name, "rp_core"))
            image->private = it.region;
        else if (rp_same_text(it.name, "rp_dynamic_shared"))
            image->pool = it.region;
        else if (it.region.start % RP_HOST_SHARED_ALIGNMENT == 0)
            *RP_PUSH(arena, local) = it;
    }
    RP_EACH (it, local)
        if (it->region.start < image->private.start) *RP_PUSH(arena, image->shared) = *it;
}

static bool is_for_this_processor(Elf *elf)
{
    extern const ElfW(Ehdr) __ehdr_start;
    GElf_Ehdr file;
    return gelf_getehdr(elf, &file) && file.e_machine == __ehdr_start.e_machine;
}

rp_error *rp_host_read_image(rp_arena *arena, rp_bytes library, rp_host_image *out_image)
{
    Elf *elf = begin_elf(arena, library);
    size_t section_names;
    if (elf_getshdrstrndx(elf, &section_names)) return rp_fail(RP_FAILED, "it is not a library");
    if (!is_for_this_processor(elf)) return rp_fail(RP_DECLINED, "it is for another processor");

    rp_host_image image = {0};
    uintptr_t local_size = 0;
    GElf_Shdr header;
    for (Elf_Scn *at = NULL; (at = elf_nextscn(elf, at)) && gelf_getshdr(at, &header);) {
        const char *name = elf_strptr(elf, section_names, header.sh_name);
        if (header.sh_type == SHT_SYMTAB) read_symbols(arena, elf, at, header.sh_link, &image);
        if (rp_same_text(name, ".rodata"))
            image.constants = (rp_host_region){header.sh_addr, header.sh_size};
        if (rp_same_text(name, ".text"))
            image.code = (rp_host_region){header.sh_addr, header.sh_size};
        if (rp_same_text(name, ".reprise") && header.sh_size == sizeof image.link &&
            header.sh_offset <= library.size && header.sh_size <= library.size - header.sh_offset) {
            image.link_offset = header.sh_offset;
            memcpy(&image.link, library.data + header.sh_offset, sizeof image.link);
        }
    }
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_TLS) local_size = segment.p_memsz;
    if (image.link.abi != RP_HOST_ABI)
        return rp_fail(RP_DECLINED, "it was built by another release of reprise");
    if (!image.private.size) return rp_fail(RP_FAILED, "the library was stripped of its symbols");
    image.private.size = local_size - image.private.start;
    *out_image = image;
    return NULL;
}

rp_host_needs rp_host_read_needs(rp_arena *arena, rp_bytes library)
{
    rp_host_needs needs = {0};
    Elf *elf = begin_elf(arena, library);
    GElf_Shdr header;
    for (Elf_Scn *at = NULL; (at = elf_nextscn(elf, at)) && gelf_getshdr(at, &header);) {
        Elf_Data *data = header.sh_type == SHT_DYNAMIC ? elf_getdata(at, NULL) : NULL;
        GElf_Dyn entry;
        for (int i = 0; gelf_getdyn(data, i, &entry); i++) {
            const char *text = elf_strptr(elf, header.sh_link, entry.d_un.d_val);
            if (text && entry.d_tag == DT_NEEDED) *RP_PUSH(arena, needs.libraries) = text;
            if (entry.d_tag == DT_RUNPATH || entry.d_tag == DT_RPATH)
                rp_strings_extend(arena, &needs.folders, rp_split(arena, text, ":"));
        }
    }
    return needs;
}
