#include "target/host/compile/epilogue.h"

#include "base/text.h"
#include "target/source/token.h"

const char *rp_host_epilogue(rp_arena *arena, const rp_unit *unit)
{
    rp_text_builder builder;
    FILE *out = rp_text_begin(&builder);
    fputs("const rp_host_kernel rp_kernels[] = {\n", out);
    RP_EACH (name, unit->kernels)
        fprintf(out, "RP_KERNEL(%s, reprise_signature_%td, %s)\n", rp_quoted(arena, *name),
                name - unit->kernels.items, *name);
    fputs("{}};\nconst rp_host_variable rp_variables[] = {\n", out);
    RP_EACH (name, unit->variables)
        fprintf(out, "RP_VARIABLE(%s, %s)\n", rp_quoted(arena, *name), *name);
    fputs("{}};\n", out);
    return rp_text_end(arena, &builder);
}
