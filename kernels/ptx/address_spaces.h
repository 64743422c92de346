/* CUDA's conversions of addresses, for the host and hiprtc. */
#pragma once

// clang-format off
RP_OVERRIDABLE size_t __cvta_generic_to_shared(const void *pointer) { return reprise::shared_offset(pointer); }
RP_OVERRIDABLE void *__cvta_shared_to_generic(size_t offset) { return reprise::shared_pointer(offset); }
RP_OVERRIDABLE size_t __cvta_generic_to_global(const void *pointer) { return size_t(pointer); }
RP_OVERRIDABLE void *__cvta_global_to_generic(size_t address) { return (void *)address; }
RP_OVERRIDABLE unsigned __isShared(const void *pointer) { return reprise::is_shared(pointer); }
// clang-format on
