/* libFuzzer's entry points. `--target=NAME` picks the parser. */
#include "base/file.h"
#include "base/text.h"
#include "fuzz/fuzz.h"

#include <stdlib.h>
#include <sys/mman.h>

int LLVMFuzzerInitialize(const int *count, char ***words);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

static rp_error *(*target)(rp_arena *arena, rp_bytes input);

void fuzz_require(bool holds, const char *promise)
{
    if (holds) return;
    fprintf(stderr, "not so: %s\n", promise);
    abort();
}

const char *fuzz_file(rp_arena *arena, rp_bytes input)
{
    int fd = memfd_create("input", MFD_CLOEXEC);
    fuzz_require(fd >= 0 && !rp_write_at(fd, input.data, input.size, 0), "the input is written");
    rp_arena_own_fd(arena, fd);
    return rp_format(arena, "/proc/self/fd/%d", fd);
}

int LLVMFuzzerInitialize(const int *count, char ***words)
{
    for (int i = 1; i < *count; i++) {
#define X(name)                                                                                    \
    if (rp_same_text((*words)[i], "--target=" #name)) target = fuzz_##name;
        FUZZ_TARGETS(X)
#undef X
    }
    if (target) return 0;
#define X(name) #name "\n"
    fputs(FUZZ_TARGETS(X), stdout);
#undef X
    exit(0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    RP_SCRATCH(arena);
    rp_error *error = target(arena, (rp_bytes){data, size});
    fuzz_require(!error || *error->text, "a refusal says why");
    rp_error_free(error);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    size_t changed = 0;
    if (target == fuzz_archive && seed % 8)
        changed = fuzz_mutate_archive(data, size, capacity, seed);
    return changed ? changed : LLVMFuzzerMutate(data, size, capacity);
}
