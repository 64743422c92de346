/* The targets of the fuzzer: one for each parser. A target may refuse its input. It may not crash,
 * leak, hang or take much memory. */
#ifndef RP_TESTS_FUZZ_FUZZ_H
#define RP_TESTS_FUZZ_FUZZ_H

#include "base/arena.h"

#define FUZZ_TARGETS(X)                                                                            \
    X(archive) X(program) X(token) X(npy) X(image) X(source) X(results) X(matrix) X(stacks) X(spool)

#define X(name) rp_error *fuzz_##name(rp_arena *arena, rp_bytes input);
FUZZ_TARGETS(X)
#undef X

/* Changes one field of an archive's recording. 0 if it does not load, or does not fit. */
size_t fuzz_mutate_archive(uint8_t *data, size_t size, size_t capacity, unsigned seed);
/* The MessagePack value that `stream` starts with, or all of it if that is none. */
rp_bytes fuzz_first_value(rp_bytes stream);

/* Inputs that ask for more bytes than this are parsed, but their bytes are not made. */
enum { FUZZ_MOST_BYTES = 1 << 18 };

/* Aborts if a promise is broken. */
void fuzz_require(bool holds, const char *promise);
/* The input as a file, for the arena's life. */
const char *fuzz_file(rp_arena *arena, rp_bytes input);

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

#endif
