/* As in PyTorch, each of these has all the names of the one before it. */
#pragma once

#ifdef RP_DEVICE
#include <reprise/rtc/limits.h>
#define RP_STD rp_std
#else
#include <limits>
#define RP_STD std
#endif

// clang-format off
namespace c10 {}
namespace at { using namespace c10; }
namespace torch { using namespace at; namespace headeronly { using namespace at; } }
// clang-format on
