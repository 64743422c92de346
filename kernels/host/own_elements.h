/* Skips the report of an access to the thread's own element; see src/target/host/check/owners.h.
 * GCC adds its calls too late to inline anything, so the assembler puts the test before each, in
 * registers that the call would overwrite anyway. */
#pragma once

#include <reprise/host/runtime.h>

#if RP_SKIPS_OWN_ELEMENTS
static_assert(RP_ELEMENT_SIZES == 5 && RP_OWN_SLOTS == 128 && RP_OWN_BIAS == -0x80000000L);
// clang-format off
__asm__(".weak rp_kernel_own_slots, rp_kernel_threadIdx\n"
        ".macro rp_test_own target, hook, table, size, known\n"
        ".ifc \"\\target\", \"*__tsan_\\hook\\()\\size@GOTPCREL(%rip)\"\n"
        "leaq \\known(%rip), %rax\n"
        "movq rp_kernel_threadIdx@gottpoff(%rip), %rdx\n"
        "andl $127 * 8, %eax\n"
        "addq rp_kernel_own_slots@gottpoff(%rip), %rax\n"
        "movl %fs:(%rdx), %edx\n"
        "movq %fs:128 * 8 * (\\table)(%rax), %rax\n"
        ".if \\size == 16\n"
        "addl %edx, %edx\n"
        "leaq -0x80000000(%rax, %rdx, 8), %rax\n"
        ".else\n"
        "leaq -0x80000000(%rax, %rdx, \\size), %rax\n"
        ".endif\n"
        "cmpq %rax, %rdi\n"
        "je \\known\n"
        ".endif\n"
        ".endm\n"
        ".macro call target:vararg\n"
        ".set .Lrp_shift, 0\n"
        ".irp size, 1, 2, 4, 8, 16\n"
        "rp_test_own \"\\target\", read, .Lrp_shift, \\size, .Lrp_known\\@\n"
        "rp_test_own \"\\target\", write, 5+.Lrp_shift, \\size, .Lrp_known\\@\n"
        ".set .Lrp_shift, .Lrp_shift + 1\n"
        ".endr\n"
        "callq \\target\n"
        ".Lrp_known\\@:\n"
        ".endm");
// clang-format on
#endif
