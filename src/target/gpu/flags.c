#include "target/gpu/flags.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

#define LOOSE_DIVISION "-fno-hip-fp32-correctly-rounded-divide-sqrt"

/* "" drops the option. What is not listed goes to the compiler as it is. */
static const struct {
    const char *option, *spelling[2]; /* HIP, CUDA */
} SPELLINGS[] = {
    {"-O0", {"-O0", ""}},
    {"-O1", {"-O1", ""}},
    {"-O2", {"-O2", ""}},
    {"-O3", {"-O3", ""}},
    {"-std=c++23", {"-std=c++2b", "-std=c++23"}},
    {"-ffast-math", {"-ffast-math", "--use_fast_math"}},
    {"--use_fast_math", {"-ffast-math", "--use_fast_math"}},
    {"-use_fast_math", {"-ffast-math", "--use_fast_math"}},
    {"-fno-fast-math", {"-fno-fast-math", ""}},
    {"-ffp-contract=off", {"-ffp-contract=off", "--fmad=false"}},
    {"-ffp-contract=on", {"-ffp-contract=on", "--fmad=true"}},
    {"-ffp-contract=fast", {"-ffp-contract=fast", "--fmad=true"}},
    {"--fmad=false", {"-ffp-contract=off", "--fmad=false"}},
    {"--fmad=true", {"-ffp-contract=fast", "--fmad=true"}},
    {"-fmad=false", {"-ffp-contract=off", "--fmad=false"}},
    {"-fmad=true", {"-ffp-contract=fast", "--fmad=true"}},
    {"-ftz=true", {"-fgpu-flush-denormals-to-zero", "--ftz=true"}},
    {"-ftz=false", {"-fno-gpu-flush-denormals-to-zero", "--ftz=false"}},
    {"--ftz=true", {"-fgpu-flush-denormals-to-zero", "--ftz=true"}},
    {"--ftz=false", {"-fno-gpu-flush-denormals-to-zero", "--ftz=false"}},
    {"-fgpu-flush-denormals-to-zero", {"-fgpu-flush-denormals-to-zero", "--ftz=true"}},
    {"--prec-div=false", {LOOSE_DIVISION, "--prec-div=false"}},
    {"--prec-div=true", {"", "--prec-div=true"}},
    {"--prec-sqrt=false", {LOOSE_DIVISION, "--prec-sqrt=false"}},
    {"--prec-sqrt=true", {"", "--prec-sqrt=true"}},
    {"-munsafe-fp-atomics", {"-munsafe-fp-atomics", ""}},
};

/* NVRTC refuses a setting given twice, so the later one takes the earlier one's place. */
static const char *const SETTINGS[] = {
    "-std=", "--fmad=", "--ftz=", "--prec-div=", "--prec-sqrt=", "--use_fast_math"};

static void remove_setting(rp_strings *flags, const char *setting)
{
    size_t kept = 0;
    RP_EACH (flag, *flags)
        if (!rp_starts_with(*flag, setting)) flags->items[kept++] = *flag;
    flags->count = kept;
}

static void add(rp_arena *arena, rp_vendor vendor, rp_strings *flags, const char *option)
{
    if (rp_same_text(option, "-fno-fast-math")) remove_setting(flags, "--use_fast_math");
    for (size_t i = 0; i < RP_COUNT(SPELLINGS); i++)
        if (rp_same_text(option, SPELLINGS[i].option)) {
            option = SPELLINGS[i].spelling[vendor];
            break;
        }
    for (size_t i = 0; i < RP_COUNT(SETTINGS); i++)
        if (rp_starts_with(option, SETTINGS[i])) remove_setting(flags, SETTINGS[i]);
    if (*option) *RP_PUSH(arena, *flags) = option;
    /* Neither reprise's preprocessor nor, from ROCm 7, the compiler's would know. */
    if (vendor == RP_HIP && rp_same_text(option, "-mwavefrontsize64"))
        *RP_PUSH(arena, *flags) = "-D__AMDGCN_WAVEFRONT_SIZE=64";
}

const char *rp_gpu_user_flags(void)
{
    return getenv("REPRISE_GPUFLAGS");
}

rp_strings rp_gpu_flags(rp_arena *arena, rp_vendor vendor, const char *architecture,
                        rp_strings options, const char *user_flags)
{
    const char *defaults = vendor == RP_HIP ? "--offload-arch=%s -std=c++17 -O3"
                                            : "-arch=%s -std=c++17 -default-device";
    rp_strings flags = rp_split(arena, rp_format(arena, defaults, architecture), " ");
    rp_strings extra = rp_split(arena, user_flags, " \t\n");
    RP_EACH (option, options)
        add(arena, vendor, &flags, *option);
    RP_EACH (option, extra)
        add(arena, vendor, &flags, *option);
    return flags;
}

rp_strings rp_gpu_switch_flags(rp_arena *arena, rp_vendor vendor, rp_strings flags,
                               const rp_switches *switches)
{
    const struct {
        rp_switch forced;
        const char *on, *off;
    } settings[] = {
        {switches->fast_math, "-ffast-math", "-fno-fast-math"},
        {switches->contraction, "-ffp-contract=fast", "-ffp-contract=off"},
        {switches->flush_to_zero, "--ftz=true", "--ftz=false"},
    };
    for (size_t i = 0; i < RP_COUNT(settings); i++)
        if (settings[i].forced)
            add(arena, vendor, &flags,
                settings[i].forced == RP_ON ? settings[i].on : settings[i].off);
    if (switches->fast_math == RP_OFF) {
        remove_setting(&flags, "--prec-");
        remove_setting(&flags, LOOSE_DIVISION);
    }
    const char *level = rp_optimisation_flag(rp_vendor_name(vendor), switches->optimisation);
    if (level) {
        remove_setting(&flags, "-Xptxas=-O");
        *RP_PUSH(arena, flags) = level;
    }
    return flags;
}

const char *rp_gpu_architecture_macros(rp_arena *arena, rp_vendor vendor, const char *architecture)
{
    if (vendor == RP_CUDA)
        return rp_format(arena, "-D__CUDA_ARCH__=%ld0",
                         strtol(architecture + strcspn(architecture, "0123456789"), NULL, 10));
    int length = (int)strcspn(architecture, ":");
    return rp_format(arena, "-D__%.*s__ -D__GFX%.*s__ -D__AMDGCN_WAVEFRONT_SIZE=%d", length,
                     architecture, RP_MAX(length - 5, 0), architecture + RP_MIN(length, 3),
                     rp_starts_with(architecture, "gfx1") ? 32 : 64);
}
