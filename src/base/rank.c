#include "base/rank.h"

#include "base/capacity.h"
#include "base/parallel.h"
#include "base/text.h"

#include <limits.h>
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

/* "verbose,per_task:2", from either --gpu-bind or the GPUs' part of --tres-bind; or NULL. */
static const char *slurm_gpu_binding(rp_arena *arena)
{
    rp_strings bindings = rp_split(arena, getenv("SLURM_TRES_BIND"), "+");
    RP_EACH (binding, bindings)
        if (rp_starts_with(*binding, "gres/gpu:")) return *binding + strlen("gres/gpu:");
    return getenv("SLURM_GPU_BIND");
}

/* A binding outranks the one that --gpus-per-task implies, and some let tasks see the same GPUs. */
static bool slurm_gives_own_gpus(rp_arena *arena)
{
    rp_strings words = rp_split(arena, slurm_gpu_binding(arena), ",");
    RP_EACH (word, words)
        if (!rp_same_text(*word, "verbose"))
            return rp_is_listed(*word, "per_task:* map_gpu:* mask_gpu:* single:1");
    return getenv("SLURM_GPUS_PER_TASK");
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
            rank.has_own_gpus = slurm_gives_own_gpus(scratch);
        }
        rank.count = RP_MAX(rank.count, rank.index + 1);
        rank.local_count = RP_MAX(rank.local_count, rank.local_index + 1);
        return rank;
    }
    return RP_ONLY_RANK;
}

rp_pairs rp_rank_unsettings(rp_arena *arena)
{
    rp_pairs variables = {0};
    for (size_t i = 0; i < RP_COUNT(LAUNCHERS); i++)
        rp_pairs_add(arena, &variables, LAUNCHERS[i].sign, NULL);
    return variables;
}

const char *rp_host_name(rp_arena *arena)
{
    char *host = RP_NEW(arena, char, HOST_NAME_MAX + 1);
    gethostname(host, HOST_NAME_MAX);
    return host;
}

unsigned rp_rank_cores(rp_rank rank)
{
    size_t share = (size_t)sysconf(_SC_NPROCESSORS_ONLN) / rank.local_count;
    return (unsigned)RP_MIN(rp_core_count(), RP_MAX(share, 1));
}

uint64_t rp_rank_memory(rp_rank rank)
{
    return rp_machine_memory() / rank.local_count;
}
