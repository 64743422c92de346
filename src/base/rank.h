/* This process's place among those that a launcher started, and its share of the machine. */
#ifndef RP_BASE_RANK_H
#define RP_BASE_RANK_H

#include "base/text.h"

typedef struct {
    size_t index, count;
    size_t local_index, local_count; /* on this machine */
    bool has_own_gpus;               /* the launcher shows it only the GPUs that are its own */
} rp_rank;

#define RP_ONLY_RANK ((rp_rank){.count = 1, .local_count = 1})

/* As Open MPI, MPICH's Hydra, Slurm or plain PMI tell it; else RP_ONLY_RANK. */
rp_rank rp_rank_find(void);

/* Changes to a launcher's environment, so that its ranks cannot take this process's place for
 * theirs. */
rp_pairs rp_rank_unsettings(rp_arena *arena);

const char *rp_host_name(rp_arena *arena);
unsigned rp_rank_cores(rp_rank rank);
uint64_t rp_rank_memory(rp_rank rank);

#endif
