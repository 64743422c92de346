/* A request to stop cannot be taken back, so these have a process to themselves. */
#include "base/interrupt.h"
#include "base/parallel.h"
#include "program/blob.h"
#include "support/check.h"

#include <signal.h>

static rp_error *count_and_signal(void *started, size_t index)
{
    (void)index, ++*(_Atomic size_t *)started;
    raise(SIGTERM);
    return NULL;
}

static void loops_and_reads_end_at_a_signal(void **state)
{
    rp_store *store = rp_memory_store_new(*state);
    rp_blob blob = rp_memory_store_add(store, (rp_bytes){(const uint8_t *)"x", 1});
    char byte;
    assert_ok(rp_blob_read_chunk(store, &blob, 0, &byte));

    rp_interrupt_catch();
    _Atomic size_t started = 0;
    assert_fails(rp_parallel_for(1000, count_and_signal, (void *)&started), RP_FAILED,
                 "interrupted");
    assert_in_range(started, 1, RP_MOST_TASK_THREADS);
    assert_fails(rp_blob_read_chunk(store, &blob, 0, &byte), RP_FAILED, "interrupted");
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(loops_and_reads_end_at_a_signal)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
