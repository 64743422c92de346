#include "target/stack.h"

#include "base/file.h"
#include "base/text.h"

#include <gelf.h>
#include <stdlib.h>

/* The only variables that are ever recorded; docs/goldens.md lists them too. */
static const char *const RECORDED_VARIABLES[] = {
    "REPRISE_CXX",
    "REPRISE_CXXFLAGS",
    "REPRISE_GPUFLAGS",
    "CUDA_PATH",
    "CUDA_FORCE_PTX_JIT",
    "CUBLAS_WORKSPACE_CONFIG",
    "CUBLAS_EMULATION_STRATEGY",
    "CUBLAS_EMULATE_SINGLE_PRECISION",
    "CUBLAS_EMULATE_DOUBLE_PRECISION",
    "CUDNN_CONV_WSCAP_DBG",
    "CUDNN_ERRATA_JSON_FILE",
    "NVIDIA_TF32_OVERRIDE",
    "TRITON_F32_DEFAULT",
    "TRITON_DEFAULT_FP_FUSION",
    "TRITON_PTXAS_PATH",
    "ROCM_PATH",
    "AMD_OCL_BUILD_OPTIONS_APPEND",
    "HIPRTC_COMPILE_OPTIONS_APPEND",
    "HSA_OVERRIDE_GFX_VERSION",
    "HSA_XNACK",
    "ROCBLAS_DEFAULT_ATOMICS_MODE",
    "ROCBLAS_INTERNAL_FP16_ALT_IMPL",
    "ROCBLAS_INTERNAL_FP16_ALT_IMPL_RNZ",
    "ROCBLAS_TENSILE_GEMM_OVERRIDE_PATH",
    "ROCBLAS_TENSILE_LIBPATH",
    "ROCBLAS_USE_HIPBLASLT",
    "ROCBLAS_USE_HIPBLASLT_BATCHED",
    "HIPBLASLT_TENSILE_LIBPATH",
    "HIPBLASLT_TUNING_OVERRIDE_FILE",
    "HIPBLASLT_OVERRIDE_COMPUTE_TYPE_XF32",
    "MIOPEN_FIND_MODE",
    "MIOPEN_FIND_ENFORCE",
};

rp_stack rp_stack_begin(rp_arena *arena, const char *device)
{
    rp_stack stack = {.device = device};
    for (size_t i = 0; i < RP_COUNT(RECORDED_VARIABLES); i++) {
        const char *value = getenv(RECORDED_VARIABLES[i]);
        if (value)
            rp_pairs_add(arena, &stack.environment, RECORDED_VARIABLES[i],
                         rp_format(arena, "%s", value));
    }
    return stack;
}

static bool find_build_note(Elf *elf, rp_bytes *out_id)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type != PT_NOTE) continue;
        Elf_Data *notes =
            elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz, ELF_T_NHDR);
        GElf_Nhdr note;
        size_t name, body;
        for (size_t at = 0; notes && (at = gelf_getnote(notes, at, &note, &name, &body));)
            if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof ELF_NOTE_GNU) {
                *out_id = (rp_bytes){(const uint8_t *)notes->d_buf + body, note.n_descsz};
                return true;
            }
    }
    return false;
}

const char *rp_build_id(rp_arena *arena, const char *path)
{
    RP_SCRATCH(scratch);
    rp_bytes file = {0}, id;
    rp_error_free(rp_file_map(scratch, path, &file));
    if (!file.size) return NULL;

    elf_version(EV_CURRENT);
    Elf *elf = elf_memory((char *)file.data, file.size);
    rp_digest digest;
    if (!find_build_note(elf, &id)) {
        digest = rp_sha256(file.data, file.size);
        id = (rp_bytes){digest.bytes, sizeof digest.bytes};
    }
    char *hex = RP_NEW(arena, char, 2 * id.size + 1);
    for (size_t i = 0; i < id.size; i++)
        snprintf(hex + 2 * i, 3, "%02x", id.data[i]);
    elf_end(elf);
    return hex;
}

void rp_stack_add(rp_arena *arena, rp_stack *stack, const char *role, const char *path,
                  const char *version)
{
    char *real = path ? realpath(path, NULL) : NULL;
    if (real) rp_arena_defer(arena, free, real);
    *RP_PUSH(arena, stack->components) = (rp_component){
        .role = role,
        .path = real ? real : path,
        .version = version,
        .build = real ? rp_build_id(arena, real) : NULL,
    };
}

rp_component *rp_stack_find(const rp_stack *stack, const char *role)
{
    RP_EACH (component, stack->components)
        if (rp_same_text(component->role, role)) return component;
    return NULL;
}

rp_component rp_component_copy(rp_arena *arena, const rp_component *component)
{
    return (rp_component){.role = rp_copy_text(arena, component->role),
                          .path = rp_copy_text(arena, component->path),
                          .version = rp_copy_text(arena, component->version),
                          .build = rp_copy_text(arena, component->build)};
}

void rp_stack_extend(rp_arena *arena, rp_stack *stack, const rp_stack *more)
{
    /* The list may be the target's own, which outlives the case. */
    if (stack->components.count) RP_UNSHARE(arena, stack->components);
    RP_EXTEND(arena, stack->components, more->components);
}

static const char *component_text(rp_arena *arena, const rp_component *component)
{
    rp_strings words = {0};
    if (component->version) *RP_PUSH(arena, words) = component->version;
    if (component->path) *RP_PUSH(arena, words) = component->path;
    if (component->build)
        *RP_PUSH(arena, words) = rp_format(arena, "build %.12s", component->build);
    return rp_join(arena, words, ", ");
}

rp_pairs rp_stack_facts(rp_arena *arena, const rp_stack *stack)
{
    rp_pairs facts = {0};
    if (stack->device) rp_pairs_add(arena, &facts, "device", stack->device);
    RP_EACH (component, stack->components)
        rp_pairs_add(arena, &facts, component->role, component_text(arena, component));
    if (stack->flags.count) rp_pairs_add(arena, &facts, "flags", rp_join(arena, stack->flags, " "));
    RP_EXTEND(arena, facts, stack->environment);
    return facts;
}

static bool has_application(const rp_stack *stack)
{
    RP_EACH (component, stack->components)
        if (rp_starts_with(component->role, RP_APPLICATION_ROLE)) return true;
    return false;
}

rp_stack_changes rp_stack_compare(rp_arena *arena, const rp_stack *before, const rp_stack *after)
{
    rp_pairs old = rp_stack_facts(arena, before), new = rp_stack_facts(arena, after);
    rp_stack_changes changes = {0};
    bool applications = has_application(before) && has_application(after);
    RP_EACH (fact, old) {
        if (!applications && rp_starts_with(fact->name, RP_APPLICATION_ROLE)) continue;
        const char *now = rp_pairs_find(new, fact->name);
        if (!rp_same_text(fact->value, now))
            *RP_PUSH(arena, changes) = (rp_stack_change){fact->name, fact->value, now};
    }
    RP_EACH (fact, new)
        if (!rp_pairs_find(old, fact->name) &&
            (applications || !rp_starts_with(fact->name, RP_APPLICATION_ROLE)))
            *RP_PUSH(arena, changes) = (rp_stack_change){fact->name, NULL, fact->value};
    return changes;
}
