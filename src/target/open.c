#include "target/open.h"

#include "base/text.h"
#include "target/gpu/gpu.h"
#include "target/gpu/hardware.h"
#include "target/host/host.h"

#include <stdlib.h>
#include <string.h>

static const rp_vendor VENDORS[] = {RP_HIP, RP_CUDA};

static bool parse_gpu(const char *name, rp_vendor *out_vendor, int *out_ordinal)
{
    for (size_t i = 0; i < RP_COUNT(VENDORS); i++) {
        const char *family = rp_vendor_name(VENDORS[i]);
        if (!rp_starts_with(name, family)) continue;
        const char *rest = name + strlen(family);
        size_t digits = *rest == ':' ? strspn(rest + 1, "0123456789") : 0;
        if (*rest && (digits == 0 || digits > 4 || rest[1 + digits])) return false;
        *out_vendor = VENDORS[i];
        *out_ordinal = *rest ? (int)strtol(rest + 1, NULL, 10) : 0;
        return true;
    }
    return false;
}

bool rp_target_is_gpu(const char *name)
{
    return parse_gpu(name, &(rp_vendor){0}, &(int){0});
}

bool rp_target_is_host(const char *name)
{
    return rp_is_listed(name, "ref cpu");
}

rp_error *rp_target_check_name(const char *name)
{
    if (rp_target_is_host(name) || rp_target_is_gpu(name)) return NULL;
    return rp_fail(RP_INVALID, "unknown target '%s': use ref, cpu, hip, hip:N, cuda or cuda:N",
                   name);
}

const char *rp_target_family(rp_arena *arena, const char *name)
{
    return rp_copy(arena, name, strcspn(name, ":"));
}

/* Frees the cause. */
static rp_error *refuse_default(rp_error *cause)
{
    rp_error *error = rp_fail(RP_FAILED, "%s; to run without it, say --target cpu", cause->text);
    rp_error_free(cause);
    return error;
}

/* A broken driver is what an upgrade must not hide, so that never leads to cpu. A broken toolkit
 * that the user named does not lead to the other vendor's GPU either. */
static rp_error *open_default(rp_arena *arena, rp_target_options options, rp_target **out_target)
{
    rp_error *broken = NULL;
    for (size_t i = 0; i < RP_COUNT(VENDORS); i++)
        broken = rp_error_first(broken, rp_gpu_check_named_toolkit(arena, VENDORS[i]));
    if (broken) return refuse_default(broken);

    for (size_t i = 0; i < RP_COUNT(VENDORS); i++) {
        rp_error *error = rp_gpu_open(arena, VENDORS[i], 0, options, out_target);
        if (!error) {
            rp_error_free(broken);
            return NULL;
        }
        const char *card = rp_hardware_find(arena, RP_PCI_DEVICES, VENDORS[i]);
        if (card) rp_error_prefix(error, "the GPU at %s has no working driver", card);
        if (card || error->code != RP_ABSENT)
            broken = rp_error_first(broken, rp_wrap(error, "%s", rp_vendor_name(VENDORS[i])));
        else
            rp_error_free(error);
    }
    return broken ? refuse_default(broken) : rp_host_open(arena, false, options, out_target);
}

rp_error *rp_target_open(rp_arena *arena, const char *name, rp_target_options options,
                         rp_target **out_target)
{
    rp_vendor vendor;
    int ordinal;
    if (rp_same_text(name, RP_DEFAULT_TARGET)) return open_default(arena, options, out_target);
    RP_TRY(rp_target_check_name(name));
    if (parse_gpu(name, &vendor, &ordinal))
        return rp_gpu_open(arena, vendor, ordinal, options, out_target);
    return rp_host_open(arena, rp_same_text(name, "ref"), options, out_target);
}
