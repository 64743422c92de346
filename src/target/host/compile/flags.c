#include "target/host/compile/flags.h"

#include "base/text.h"
#include "program/options.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static rp_lanes lanes_for_word(const char *word, size_t size)
{
    static const char maskless[] =
        "__shfl __shfl_up __shfl_down __shfl_xor __shfl_ __ballot __ballot64 __any __all __uni "
        "__activemask __match_any __match_all coalesced_threads __builtin_amdgcn_* __hip_ds_*";
    if (*word != 'v' && *word != '_' && *word != 'c') return RP_LANES_FREE;
    char text[64] = {0}; /* longer than any of the patterns */
    memcpy(text, word, RP_MIN(size, sizeof text - 1));
    if (rp_same_text(text, "volatile")) return RP_LANES_LOCKSTEP;
    return rp_is_listed(text, maskless) ? RP_LANES_TRACKED : RP_LANES_FREE;
}

rp_lanes rp_host_lanes_needed(const char *assembled_text)
{
    rp_lanes lanes = RP_LANES_FREE;
    bool is_own = false;
    for (const char *at = assembled_text, *end; *at; at = *end ? end + 1 : end) {
        end = strchrnul(at, '\n');
        if (*at == '#' && rp_starts_with(at, "#line ")) {
            is_own = memmem(at, (size_t)(end - at), "\"reprise/", strlen("\"reprise/")) != NULL;
            continue;
        }
        for (; !is_own && at < end; at++) {
            const char *word = at;
            while (isalnum((unsigned char)*at) || *at == '_')
                at++;
            rp_lanes needed = lanes_for_word(word, (size_t)(at - word));
            lanes = RP_MAX(lanes, needed);
        }
    }
    return lanes;
}

static void add(rp_arena *arena, rp_strings *flags, const char *words)
{
    rp_strings_extend(arena, flags, rp_split(arena, words, " "));
}

/* Whether the last option from either list is from the first, unless the switch decides. */
static bool choose(const rp_host_settings *settings, rp_switch forced, const char *on,
                   const char *off)
{
    if (forced != RP_AS_USUAL) return forced == RP_ON;
    if (settings->strict) return false;
    bool is_on = false;
    RP_EACH (option, settings->options)
        is_on = rp_is_listed(*option, on) || (is_on && !rp_is_listed(*option, off));
    return is_on;
}

/* One level for all recent processors, and not the native one, so that they agree to the bit. */
static bool has_avx2(void)
{
#ifdef __x86_64__
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           __builtin_cpu_supports("bmi2");
#else
    return false;
#endif
}

rp_strings rp_host_numeric_flags(rp_arena *arena, const rp_host_settings *settings)
{
    const rp_switches *switches = &settings->switches;
    /* Off unless asked for, so that cpu's goldens hold across compilers and processors. */
    bool contract = choose(settings, switches->contraction, "-ffp-contract=on -ffp-contract=fast",
                           "-ffp-contract=off");
    bool fast = choose(settings, switches->fast_math, "-ffast-math", "-fno-fast-math");
    bool flush = choose(settings, switches->flush_to_zero, "--ftz=true", "--ftz=false");
    bool loose = choose(settings, switches->fast_math, "--prec-div=false", "--prec-div=true");

    rp_strings flags = {0};
    add(arena, &flags,
        settings->strict ? "-O2 -fno-tree-vectorize -fno-tree-slp-vectorize -fwrapv" : "-O3");
    if (has_avx2()) add(arena, &flags, "-march=x86-64-v3");
    add(arena, &flags, contract ? "-ffp-contract=fast" : "-ffp-contract=off");
    /* GCC 12's vectoriser fuses complex products even when told not to contract. */
    const char *extra = getenv("REPRISE_CXXFLAGS");
    if (!contract && !settings->strict && has_avx2() && !(extra && strstr(extra, "-ffp-contract")))
        add(arena, &flags, "-mno-fma");
    if (contract && settings->strict) add(arena, &flags, "-DRP_CONTRACTS=1");
    if (fast) add(arena, &flags, "-DRP_FAST_MATH=1 -funsafe-math-optimizations");
    if (loose) add(arena, &flags, "-freciprocal-math");
    if (flush) add(arena, &flags, "-DRP_FLUSH_TO_ZERO=1");
    return flags;
}

/* A switch outranks whatever the user's flags say of the same setting. */
static void add_user_flags(rp_arena *arena, rp_strings *flags, const rp_toolchain *toolchain,
                           const rp_switches *switches)
{
    const struct {
        rp_switch forced;
        const char *flags;
    } settings[] = {
        {switches->contraction, "-ffp-contract=* -mno-fma"},
        {switches->flush_to_zero, "-DRP_FLUSH_TO_ZERO* -URP_FLUSH_TO_ZERO *daz-ftz"},
        {switches->fast_math,
         "-Ofast -ffp-model=* -DRP_FAST_MATH* -URP_FAST_MATH *fast-math *unsafe-math-optimizations "
         "*associative-math *reciprocal-math *finite-math-only *signed-zeros"},
    };
    RP_EACH (flag, toolchain->flags) {
        bool outranked = false;
        for (size_t i = 0; i < RP_COUNT(settings); i++)
            outranked |= settings[i].forced && rp_is_listed(*flag, settings[i].flags);
        if (!outranked) *RP_PUSH(arena, *flags) = *flag;
    }
}

/* GCC's spelling, then Clang's. */
typedef const char *const spellings[2];

#ifdef __x86_64__
#define QUICK_THREAD_LOCALS " -mtls-dialect=gnu2"
#else
#define QUICK_THREAD_LOCALS ""
#endif

/* No optimisation may assume that a thread's variables are safe from others while it waits. GCC's
 * vectoriser of straight code takes threadIdx's address, after which no loop is vectorised. */
static spellings ALWAYS = {
    "-fwhole-program -fno-gnu-unique -fno-ipa-reference -fno-extern-tls-init "
    "-fno-aggressive-loop-optimizations -fno-tree-slp-vectorize "
    "-fpermissive -fmax-errors=5" QUICK_THREAD_LOCALS,
    "-ferror-limit=5 -Wno-c++11-narrowing -Wno-register"};
static spellings ACCESSES = {"-fsanitize=thread --param=tsan-instrument-func-entry-exit=0",
                             "-fsanitize=thread -mllvm -tsan-instrument-func-entry-exit=0 "
                             "-mllvm -tsan-instrument-read-before-write=1"};
static spellings LOCKSTEP = {"-DRP_LOCKSTEP=1 --param=tsan-distinguish-volatile=1",
                             "-DRP_LOCKSTEP=1 -mllvm -tsan-distinguish-volatile=1"};
/* An access that the source does not make would look like a race. Clang knows that by itself. */
static spellings NO_SPECULATION = {"-fno-tree-loop-im -fno-hoist-adjacent-loads -fno-tree-cselim",
                                   ""};
/* A report names the line of its call, so none may be shared with another line or become a jump. */
static spellings OWN_CALLS = {
    "-g1 -fno-optimize-sibling-calls -fno-crossjumping -fno-tree-tail-merge -fno-tree-sink",
    "-gline-tables-only -fno-optimize-sibling-calls"};
/* Tracking needs each piece of the source to be there once, and in the source's order. */
static spellings TRACKING = {"-DRP_TRACKED=1 -Og -fno-reorder-blocks -fsanitize-coverage=trace-pc",
                             "-DRP_TRACKED=1 -O0 -fsanitize-coverage=bb,no-prune,trace-pc"};

rp_strings rp_host_compile_flags(rp_arena *arena, const rp_toolchain *toolchain,
                                 const rp_host_settings *settings)
{
    bool clang = toolchain->is_clang;
    rp_strings flags = rp_host_numeric_flags(arena, settings);
    /* Not -fno-trapping-math, under which GCC 12 makes -0 of float(int(-0.5f)). */
    add(arena, &flags,
        "-std=c++17 -w -pipe -fPIC -fvisibility=hidden -ffunction-sections -fdata-sections "
        "-fno-strict-aliasing -fsigned-char -fno-math-errno "
        "-fstack-clash-protection -fno-stack-protector -U_FORTIFY_SOURCE "
        "-fsanitize=float-cast-overflow,return");
    add(arena, &flags, ALWAYS[clang]);
    add(arena, &flags, rp_format(arena, "-DRP_WAVE=%u", settings->wave));
    RP_EACH (option, settings->options) {
        if (rp_option_defines_text(*option)) continue;
        /* The device language is C++17, which takes nearly all that earlier standards do. */
        bool for_both = rp_is_listed(*option, "-D* -U* -std=c++2*");
        if (for_both || (!settings->strict && rp_is_listed(*option, "-O0 -O1 -O2 -O3")))
            *RP_PUSH(arena, flags) = rp_same_text(*option, "-std=c++23") ? "-std=c++2b" : *option;
    }
    if (settings->strict)
        add(arena, &flags,
            "-DRP_STRICT=1 -fsanitize=shift-exponent,integer-divide-by-zero,alignment,object-size "
            "-fno-builtin-memcpy -fno-builtin-memmove -fno-builtin-memset -fno-plt");
    add_user_flags(arena, &flags, toolchain, &settings->switches);
    const char *level = rp_optimisation_flag("cpu", settings->switches.optimisation);
    if (level && !settings->strict) add(arena, &flags, level);
    /* What follows is no matter of taste, and would not survive optimisation at link time. */
    add(arena, &flags, "-fno-lto");
    if (settings->lanes == RP_LANES_LOCKSTEP) add(arena, &flags, LOCKSTEP[clang]);
    if (settings->lanes == RP_LANES_LOCKSTEP || settings->strict)
        add(arena, &flags, ACCESSES[clang]);
    if (settings->strict) {
        add(arena, &flags, NO_SPECULATION[clang]);
        add(arena, &flags, OWN_CALLS[clang]);
    }
    if (settings->lanes == RP_LANES_FREE) return flags;
    add(arena, &flags, TRACKING[clang]);
    add(arena, &flags, "-frecord-gcc-switches");
    return flags;
}

bool rp_host_tracking_holds(const rp_toolchain *toolchain, rp_bytes object)
{
    RP_SCRATCH(scratch);
    /* The record is one string, and comes after any of the program's own. */
    static const char mark[] = " -fsanitize-coverage=";
    const uint8_t *end = object.data + object.size, *found = NULL;
    for (const uint8_t *at = object.data;
         (at = memmem(at, (size_t)(end - at), mark, strlen(mark)));)
        found = at++;
    if (!found) return false;
    while (found > object.data && isprint(found[-1]))
        found--;
    const char *record = (const char *)found, *level = "";
    rp_strings words =
        rp_split(scratch, rp_copy(scratch, record, strnlen(record, (size_t)(end - found))), " ");
    bool reorders = false;
    RP_EACH (word, words) {
        if (rp_starts_with(*word, "-O")) level = *word;
        if (rp_is_listed(*word, "-freorder-blocks -fno-reorder-blocks"))
            reorders = (*word)[2] == 'r';
    }
    return !reorders && rp_same_text(level, toolchain->is_clang ? "-O0" : "-Og");
}

rp_strings rp_host_link_flags(rp_arena *arena, const rp_toolchain *toolchain,
                              const rp_host_settings *settings)
{
    rp_strings flags = {0};
    add(arena, &flags,
        "-shared -Wl,--gc-sections,--sort-section=alignment,--as-needed,-Bsymbolic,-z,defs");
    if (settings->strict) add(arena, &flags, "-Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset");
    add_user_flags(arena, &flags, toolchain, &settings->switches);
    return flags;
}
