#include "base/capacity.h"

#include "base/file.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

/* The rest of the first line that starts so; "" if there is none. */
static const char *line_after(rp_arena *arena, const char *path, const char *start)
{
    const char *rest = NULL;
    FILE *file = fopen(path, "re");
    for (char line[4096]; file && !rest && fgets(line, sizeof line, file);)
        if (rp_starts_with(line, start))
            rest = rp_copy(arena, line + strlen(start), strcspn(line, "\n") - strlen(start));
    if (file) fclose(file);
    return rest ? rest : "";
}

uint64_t rp_machine_memory(void)
{
    RP_SCRATCH(scratch);
    uint64_t bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)getpagesize();
    const char *group = line_after(scratch, "/proc/self/cgroup", "0::");
    for (; *group == '/'; group = group[1] ? rp_path_folder(scratch, group) : "") {
        const char *path = rp_format(scratch, "/sys/fs/cgroup%s/memory.max", group);
        uint64_t limit = strtoull(line_after(scratch, path, ""), NULL, 10);
        if (limit) bytes = RP_MIN(bytes, limit);
    }
    return bytes;
}

uint64_t rp_process_capacity(void)
{
    struct sysinfo system = {0};
    struct rlimit addresses = {.rlim_cur = RLIM_INFINITY}, data = addresses;
    sysinfo(&system);
    getrlimit(RLIMIT_AS, &addresses);
    getrlimit(RLIMIT_DATA, &data);
    uint64_t bytes = rp_machine_memory() + (uint64_t)system.totalswap * system.mem_unit;
    return RP_MIN(bytes, RP_MIN(addresses.rlim_cur, data.rlim_cur));
}

rp_error *rp_capacity_check(double needed, uint64_t capacity, const char *holder)
{
    if (needed <= (double)capacity) return NULL;
    return rp_fail(RP_NO_MEMORY, "too little memory: it needs %.4g GiB, and %s has %.4g",
                   needed / (1 << 30), holder, (double)capacity / (1 << 30));
}
