/* Complex numbers in both spellings, as the host has them. */
#pragma once

#define RP_INLINE RP_DEVICE
#include <reprise/complex_numbers.h>
