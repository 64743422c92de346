/* One module, which compiles sooner than three. */
#include "atomics.cu"
#include "copies.cu"
#include "memory.cu"
