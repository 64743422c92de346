/* What a library exports. The text after the user's source lists its kernels and variables. */
#pragma once

#include <reprise/host/entry.h>

namespace reprise
{

template <auto kernel, class... P>
constexpr rp_host_kernel kernel_entry(const char *name, const void *signature, void (*)(P...))
{
    return {name, signature, run_fiber<kernel, P...>};
}

template <class T> constexpr rp_host_variable variable_entry(const char *name, T &variable)
{
    return {name, __builtin_addressof(variable), sizeof variable};
}

} // namespace reprise

#define RP_KERNEL(name, signature, ...)                                                            \
    ::reprise::kernel_entry<&__VA_ARGS__>(name, &signature, &__VA_ARGS__),
#define RP_VARIABLE(name, ...) ::reprise::variable_entry(name, __VA_ARGS__),

extern const rp_host_kernel rp_kernels[];
extern const rp_host_variable rp_variables[];

extern "C" RP_LINKED __attribute__((visibility("default")))
const rp_host_library rp_host_exports = {
    rp_kernels, rp_variables, reprise::enter_grid, reprise::enter_block, reprise::interrupt,
    RP_CHECKS,  &rp_link};
