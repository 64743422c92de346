#include "bisect/reduce/cuda_on_hip.h"

#include "program/names.h"
#include "target/source/translation.h"

#include <string.h>

static const struct {
    const char *names, *header;
} PARTS[] = {
    {"__shfl_sync __shfl_up_sync __shfl_down_sync __shfl_xor_sync __ballot_sync __any_sync "
     "__all_sync __match_any_sync __reduce_*",
     "standalone/cuda_warps.h"},
    {RP_CUDA_INTEGER_NAMES, "standalone/cuda_integers.h"},
    {"*_rz *_ru *_rd", "hiprtc/rounding.h"},
};

static bool calls(const char *source, const char *names)
{
    RP_SCRATCH(scratch);
    for (const char *at = source; (at = strstr(at, "__")); at += rp_identifier_length(at))
        if (rp_is_listed(rp_copy(scratch, at, rp_identifier_length(at)), names)) return true;
    return false;
}

rp_error *rp_print_cuda_on_hip(FILE *out, const char *source)
{
    RP_SCRATCH(scratch);
    const char *includes = "";
    for (size_t i = 0; i < RP_COUNT(PARTS) && !strcasestr(source, "hip"); i++)
        if (calls(source, PARTS[i].names))
            includes = rp_format(scratch, "%s#include <reprise/%s>\n", includes, PARTS[i].header);
    if (!*includes) return NULL;
    fputs("#ifndef __NVCC__\n", out);
    RP_TRY(rp_write_own_text(
        out, scratch, &(rp_strings){0}, "reprise/standalone",
        rp_format(scratch, "#include <reprise/standalone/cuda_on_hip.h>\n%s", includes)));
    fputs("#line 1 \"the source\"\n#endif\n\n", out);
    return NULL;
}
