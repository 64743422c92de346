/* AMD's code objects, and the bundles that hold them. The runtime has accepted them already. */
#include "base/text.h"
#include "inject/elf.h"
#include "inject/hip/runtime.h"

#include <dlfcn.h>
#include <string.h>

static const char BUNDLE[] = "__CLANG_OFFLOAD_BUNDLE__";

static uint64_t little_endian(const uint8_t **at, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, *at, size);
    *at += size;
    return value;
}

static void *function_of(const char *soname, const char *name)
{
    void *library = dlopen(soname, RTLD_NOW | RTLD_LOCAL);
    return library ? dlsym(library, name) : NULL;
}

static bool unzstd(uint8_t *to, size_t size, const uint8_t *from, size_t most)
{
    size_t (*measure)(const void *, size_t) = __extension__(size_t(*)(const void *, size_t))
        function_of("libzstd.so.1", "ZSTD_findFrameCompressedSize");
    size_t (*decompress)(void *, size_t, const void *, size_t) =
        __extension__(size_t(*)(void *, size_t, const void *, size_t))
            function_of("libzstd.so.1", "ZSTD_decompress");
    size_t packed = measure && decompress ? measure(from, most) : SIZE_MAX;
    return packed <= most && decompress && decompress(to, size, from, packed) == size;
}

static bool unzlib(uint8_t *to, size_t size, const uint8_t *from, size_t most)
{
    int (*decompress)(void *, size_t *, const void *, size_t) =
        __extension__(int (*)(void *, size_t *, const void *, size_t))
            function_of("libz.so.1", "uncompress");
    return decompress && decompress(to, &size, from, most) == 0;
}

/* After "CCOB" come its version and method, from version 2 its whole size, the size of what it
 * holds, and a hash. Sizes have 64 bits from version 3. */
static const uint8_t *decompress(rp_arena *arena, const uint8_t *at)
{
    at += strlen("CCOB");
    uint64_t version = little_endian(&at, 2), is_zstd = little_endian(&at, 2);
    if (version < 1 || version > 3) return NULL;
    size_t width = version == 3 ? 8 : 4;
    if (version > 1) at += width;
    size_t size = little_endian(&at, width), most = size + size / 8 + 1024;
    uint8_t *bundle = RP_NEW(arena, uint8_t, size + 1);
    return (is_zstd ? unzstd : unzlib)(bundle, size, at + sizeof(uint64_t), most) ? bundle : NULL;
}

/* How well "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-" suits "gfx90a:sramecc+:xnack-"; 0 if not. */
static int suitability(const char *entry, const char *architecture)
{
    enum { EXACT = 100 };
    RP_SCRATCH(scratch);
    const char *target = strstr(entry, "-gfx");
    if (!target) return 0;
    rp_strings wanted = rp_split(scratch, target + 1, ":"),
               has = rp_split(scratch, architecture, ":");
    for (size_t i = 1; i < wanted.count; i++)
        if (rp_strings_find(has, wanted.items[i]) == has.count) return 0;
    if (has.count && rp_same_text(wanted.items[0], has.items[0])) return EXACT + (int)wanted.count;
    /* gfx11-generic serves gfx1100, and gfx9-4-generic both gfx942 and gfx950. The narrower family
     * is the right one. */
    if (rp_starts_with(architecture, "gfx95")) architecture = "gfx94";
    char *family = rp_format(scratch, "%s", wanted.items[0]), *end = family;
    for (const char *at = family; *at && !rp_starts_with(at, "-generic"); at++)
        if (*at != '-') *end++ = *at;
    *end = '\0';
    bool serves = rp_ends_with(wanted.items[0], "-generic") && rp_starts_with(architecture, family);
    return serves ? (int)strlen(family) : 0;
}

rp_bytes rp_hip_code_object(rp_arena *arena, const void *code, const char *architecture)
{
    RP_SCRATCH(scratch);
    if (rp_starts_with(code, "CCOB")) code = decompress(scratch, code);
    if (!code) return (rp_bytes){0};
    rp_bytes best = {code, rp_elf_size(code)};
    if (rp_starts_with(code, BUNDLE)) {
        const uint8_t *at = (const uint8_t *)code + strlen(BUNDLE);
        int best_fit = 0;
        for (uint64_t count = little_endian(&at, 8); count > 0; count--) {
            uint64_t offset = little_endian(&at, 8), size = little_endian(&at, 8);
            uint64_t length = little_endian(&at, 8);
            int fit = suitability(rp_copy(scratch, at, length), architecture);
            if (fit > best_fit) best = (rp_bytes){(const uint8_t *)code + offset, size};
            best_fit = RP_MAX(fit, best_fit);
            at += length;
        }
    }
    return (rp_bytes){rp_copy(arena, best.data, best.size), best.size};
}

/* The metadata is MessagePack, and this library may bring no other into the application. */
typedef struct {
    const uint8_t *at, *end;
} cursor;

typedef struct {
    uint64_t number;   /* an integer, or the length of a string */
    uint64_t children; /* keys and values alike */
    const uint8_t *text;
} item;

static uint64_t big_endian(cursor *in, size_t size)
{
    uint64_t value = 0;
    for (; size && in->at < in->end; size--)
        value = value << 8 | *in->at++;
    return value;
}

/* Reads one head. What it does not know ends the cursor. */
static item next(cursor *in)
{
    item it = {0};
    unsigned head = (unsigned)big_endian(in, 1);
    bool is_text = (head >= 0xa0 && head < 0xc0) || (head >= 0xd9 && head <= 0xdb);
    if (is_text)
        it.number = head < 0xc0 ? head & 31 : big_endian(in, 1U << (head - 0xd9));
    else if (head < 0x80 || head >= 0xe0)
        it.number = head;
    else if (head < 0xa0)
        it.children = (uint64_t)(head & 15) << (head < 0x90);
    else if (head >= 0xdc)
        it.children = big_endian(in, 2U << (head & 1)) << (head >= 0xde);
    else if (head >= 0xca && head <= 0xd3)
        it.number = big_endian(in, 1U << (head & 3));
    else if (head > 0xc3)
        in->at = in->end;
    if (is_text) {
        it.text = in->at;
        it.number = RP_MIN(it.number, (uint64_t)(in->end - in->at));
        in->at += it.number;
    }
    return it;
}

static void skip(cursor *in)
{
    for (uint64_t left = 1; left > 0 && in->at < in->end; left--)
        left += next(in).children;
}

static bool starts(item it, const char *text)
{
    return it.text && it.number >= strlen(text) && memcmp(it.text, text, strlen(text)) == 0;
}

static bool equals(item it, const char *text)
{
    return starts(it, text) && it.number == strlen(text);
}

/* The value under a key of the map at the cursor; at the end if there is none. */
static cursor field(cursor in, const char *key)
{
    for (uint64_t pairs = next(&in).children / 2; pairs > 0 && in.at < in.end; pairs--, skip(&in))
        if (equals(next(&in), key)) return in;
    return (cursor){in.end, in.end};
}

static item value(cursor map, const char *key)
{
    cursor in = field(map, key);
    return next(&in);
}

/* The metadata of the code object, which may be in several notes; at its end after the last. */
static cursor metadata(rp_bytes image, size_t index)
{
    enum { NT_AMDGPU_METADATA = 32 };
    rp_bytes note = rp_elf_note(image, NT_AMDGPU_METADATA, index);
    return (cursor){note.data, note.data + note.size};
}

const char *rp_hip_code_target(rp_arena *arena, rp_bytes image)
{
    item target = value(metadata(image, 0), "amdhsa.target");
    return target.text ? rp_copy(arena, target.text, target.number) : NULL;
}

bool rp_hip_target_suits(const char *target, const char *architecture)
{
    return suitability(target, architecture);
}

static void read_arguments(rp_arena *arena, cursor in, rp_hip_parameters *out_parameters)
{
    for (uint64_t count = next(&in).children; count > 0; count--, skip(&in)) {
        item kind = value(in, ".value_kind");
        if (!starts(kind, "hidden_"))
            *RP_PUSH(arena, *out_parameters) =
                (rp_hip_parameter){value(in, ".offset").number, value(in, ".size").number,
                                   equals(kind, "global_buffer")};
    }
}

bool rp_hip_read_parameters(rp_arena *arena, rp_bytes image, const char *kernel,
                            rp_hip_parameters *out_parameters)
{
    for (size_t index = 0;; index++) {
        cursor in = metadata(image, index);
        if (in.at == in.end) return false;
        in = field(in, "amdhsa.kernels");
        for (uint64_t kernels = next(&in).children; kernels > 0; kernels--, skip(&in)) {
            if (!equals(value(in, ".name"), kernel)) continue;
            read_arguments(arena, field(in, ".args"), out_parameters);
            return true;
        }
    }
}
