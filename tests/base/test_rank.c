#include "base/rank.h"

#include "support/check.h"

static void set(const char *name, const char *value)
{
    if (value)
        setenv(name, value, 1);
    else
        unsetenv(name);
}

static void only_some_of_slurms_bindings_give_a_task_its_own_gpus(void **state)
{
    (void)state;
    static const struct {
        const char *per_task, *gpu_bind, *tres_bind;
        bool own;
    } cases[] = {
        {NULL, NULL, NULL, false},
        {"1", NULL, NULL, true},
        {NULL, "none", NULL, false},
        {"1", "none", NULL, false},
        {"1", "verbose,none", NULL, false},
        {"1", "verbose", NULL, true},
        {NULL, "closest", NULL, false},
        {NULL, "single:1", NULL, true},
        {NULL, "single:2", NULL, false},
        {NULL, "verbose,map_gpu:0,1", NULL, true},
        {"2", NULL, "gres/gpu:none", false},
        {NULL, NULL, "gres/nic:per_task:1", false},
        {NULL, NULL, "gres/nic:closest+gres/gpu:verbose,per_task:2", true},
    };
    setenv("SLURM_PROCID", "1", 1);
    for (size_t i = 0; i < RP_COUNT(cases); i++) {
        set("SLURM_GPUS_PER_TASK", cases[i].per_task);
        set("SLURM_GPU_BIND", cases[i].gpu_bind);
        set("SLURM_TRES_BIND", cases[i].tres_bind);
        if (rp_rank_find().has_own_gpus != cases[i].own) fail_msg("case %zu", i);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_some_of_slurms_bindings_give_a_task_its_own_gpus),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
