/* A test double of the part of HIP that loads code which is kept outside a binary. It is preloaded
 * in front of a runtime, real or not. A binary marked HIPK names the file that has its code.
 *
 * WITH_LOADER makes it a double of the HSA loader too. DOUBLE_LOADED lists code objects: all but
 * the last are loaded from the start, and the last once HIP is asked about a kernel. With
 * DOUBLE_FREED the first cannot be read, and the second is overwritten. */
#include <dlfcn.h>
#include <hsa/hsa.h>
#include <hsa/hsa_ven_amd_loader.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HIPF = 0x48495046, HIPK = 0x4B504948, LARGEST = 1 << 20, MOST = 8 };

typedef struct {
    unsigned magic, version;
    const void *code, *index;
} fat_binary;

static void *read_file(const char *path, size_t *out_size)
{
    void *bytes = aligned_alloc(4096, LARGEST);
    FILE *file = fopen(path, "rb");
    if (!bytes || !file) abort();
    *out_size = fread(bytes, 1, LARGEST, file);
    fclose(file);
    return bytes;
}

void *__hipRegisterFatBinary(const fat_binary *binary);
void *__hipRegisterFatBinary(const fat_binary *binary)
{
    static fat_binary unpacked;
    if (binary->magic == HIPK) {
        unpacked = (fat_binary){HIPF, 1, read_file(binary->code, &(size_t){0}), NULL};
        binary = &unpacked;
    }
    return (__extension__(void *(*)(const fat_binary *)) dlsym(RTLD_NEXT, __func__))(binary);
}

#ifdef WITH_LOADER
static hsa_ven_amd_loader_segment_descriptor_t segments[MOST];
static size_t loaded, known;

__attribute__((constructor)) static void read_all(void)
{
    for (char *paths = strdup(getenv("DOUBLE_LOADED")); paths; known++) {
        hsa_ven_amd_loader_segment_descriptor_t *it = &segments[known];
        it->code_object_storage_type = HSA_VEN_AMD_LOADER_CODE_OBJECT_STORAGE_TYPE_MEMORY;
        it->code_object_storage_base =
            read_file(strsep(&paths, ":"), &it->code_object_storage_size);
    }
    loaded = known - 1;
    /* As after an application has freed what it gave to hipModuleLoadData. */
    if (getenv("DOUBLE_FREED")) {
        mprotect((void *)segments[0].code_object_storage_base, LARGEST, PROT_NONE);
        memset((char *)segments[1].code_object_storage_base + 24, 0x7f, 64);
    }
}

/* For runtime_double.c. */
void load_the_rest(void);
void load_the_rest(void)
{
    loaded = known;
}

static hsa_status_t list_segments(hsa_ven_amd_loader_segment_descriptor_t *out, size_t *count)
{
    if (*count && *count != loaded) return HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS;
    if (*count) memcpy(out, segments, loaded * sizeof *out);
    *count = loaded;
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_system_get_major_extension_table(uint16_t extension, uint16_t version, size_t size,
                                                  void *out)
{
    hsa_ven_amd_loader_1_00_pfn_t table = {.hsa_ven_amd_loader_query_segment_descriptors =
                                               list_segments};
    if (extension != HSA_EXTENSION_AMD_LOADER || version != 1 || size != sizeof table)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    memcpy(out, &table, size);
    return HSA_STATUS_SUCCESS;
}
#endif
