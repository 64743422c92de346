#include "target/source/assembly.h"

#include "base/text.h"

#define AT(index) rp_token_at(translation, index)

/* The launch is declined only if a thread gets there. An empty one merely orders memory. */
void rp_rewrite_assembly(rp_translation *translation, size_t at)
{
    size_t open = at + 1;
    while (rp_is_any(AT(open), "volatile __volatile* inline goto"))
        open++;
    if (!rp_is(AT(open), "(")) return;
    bool is_empty = rp_is(AT(open + 1), "\"\"") && rp_is_any(AT(open + 2), ": :: )");
    const char *reason = rp_format(
        translation->arena, "%s:%u: the kernel uses inline assembly, which the host cannot run",
        AT(at)->file, AT(at)->line);
    rp_replace(translation, at, AT(open)->partner,
               is_empty ? "__atomic_signal_fence(__ATOMIC_SEQ_CST)"
                        : rp_format(translation->arena, "::reprise::decline(\"%%s\", %s)",
                                    rp_quoted(translation->arena, reason)));
}
