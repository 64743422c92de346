#include "engine/rank.h"

#include "base/file.h"
#include "base/parallel.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* An MPI launcher may run inside Slurm, and Slurm may speak PMI, so the order matters. */
static const struct {
    const char *sign, *index, *count, *local_index, *local_count;
} LAUNCHERS[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",
     "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
    {"MPI_LOCALRANKID", "PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
    {"SLURM_PROCID", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID", NULL},
    {"PMI_RANK", "PMI_RANK", "PMI_SIZE", NULL, NULL},
};

static size_t number_in(const char *variable)
{
    const char *text = variable ? getenv(variable) : NULL;
    return text ? strtoul(text, NULL, 10) : 0;
}

rp_rank rp_rank_find(void)
{
    RP_SCRATCH(scratch);
    for (size_t i = 0; i < RP_COUNT(LAUNCHERS); i++) {
        if (!getenv(LAUNCHERS[i].sign)) continue;
        rp_rank rank = {number_in(LAUNCHERS[i].index), number_in(LAUNCHERS[i].count),
                        number_in(LAUNCHERS[i].local_index), number_in(LAUNCHERS[i].local_count),
                        false};
        if (rp_starts_with(LAUNCHERS[i].sign, "SLURM")) {
            rank.local_count = rp_split(scratch, getenv("SLURM_GTIDS"), ",").count;
            rank.has_own_gpus = getenv("SLURM_GPUS_PER_TASK") || getenv("SLURM_GPU_BIND") ||
                                getenv("SLURM_TRES_BIND");
        }
        rank.count = RP_MAX(rank.count, rank.index + 1);
        rank.local_count = RP_MAX(rank.local_count, rank.local_index + 1);
        return rank;
    }
    return RP_ONLY_RANK;
}

void rp_rank_forget(void)
{
    for (size_t i = 0; i < RP_COUNT(LAUNCHERS); i++)
        unsetenv(LAUNCHERS[i].sign);
}

unsigned rp_rank_cores(rp_rank rank)
{
    size_t share = (size_t)sysconf(_SC_NPROCESSORS_ONLN) / rank.local_count;
    return (unsigned)RP_MIN(rp_core_count(), RP_MAX(share, 1));
}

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

uint64_t rp_rank_memory(rp_rank rank)
{
    RP_SCRATCH(scratch);
    uint64_t bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)getpagesize();
    const char *group = line_after(scratch, "/proc/self/cgroup", "0::");
    for (; *group == '/'; group = group[1] ? rp_path_folder(scratch, group) : "") {
        const char *path = rp_format(scratch, "/sys/fs/cgroup%s/memory.max", group);
        uint64_t limit = strtoull(line_after(scratch, path, ""), NULL, 10);
        if (limit) bytes = RP_MIN(bytes, limit);
    }
    return bytes / rank.local_count;
}
