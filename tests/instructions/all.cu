/* One module, which compiles sooner than four. */
#include "atomics.cu"
#include "copies.cu"
#include "floats.cu"
#include "memory.cu"
