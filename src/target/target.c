#include "target/target.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

rp_error *rp_target_transfer(rp_target *target, rp_access access, uint64_t address, void *host,
                             size_t size)
{
    void *mapped;
    RP_TRY(target->calls->map(target, address, size, access, &mapped));
    memcpy(access == RP_WRITE ? mapped : host, access == RP_WRITE ? host : mapped, size);
    return target->calls->unmap(target, address, size, access, mapped);
}

void rp_trace(const rp_target *target, const char *format, ...)
{
    if (!target->options.trace) return;
    char line[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "trace %s: %s\n", target->family, line);
}
