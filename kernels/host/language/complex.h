/* cuComplex.h and hip/hip_complex.h. */
#pragma once

#include <reprise/host/language.h>

#include <reprise/complex_numbers.h>
