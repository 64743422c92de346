/* Each thread of two blocks of 64 stores the line of its first check that fails, or -1. */
#pragma once

#define CHECK(condition) failed = failed < 0 && !(condition) ? __LINE__ : failed
#define THREAD (blockIdx.x * 64 + threadIdx.x)
#define SHARED(pointer) "r"(unsigned(__cvta_generic_to_shared(pointer)))
