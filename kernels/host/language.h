/* The HIP and CUDA device language on the host. docs/language.md lists what it holds. The 16-bit
 * floats, cooperative groups, complex numbers and constants are included only where they are used.
 *
 * A name that only one vendor has, or that programs often define for themselves, is a template
 * here: a program's own function of that name then takes precedence, and nothing clashes. */
#pragma once

/* First, because it must come before the C library's <math.h>. */
#include <reprise/host/language/math.h>

#include <reprise/host/language/atomics.h>
#include <reprise/host/language/intrinsics/casts.h>
#include <reprise/host/language/intrinsics/float.h>
#include <reprise/host/language/intrinsics/integer.h>
#include <reprise/host/language/library.h>
#include <reprise/host/language/memory.h>
#include <reprise/host/language/vectors.h>
#include <reprise/host/language/wave.h>
