/* The filter alone is the boundary. The handler of what it traps has no more rights than the code
 * that it answers, which may replace it. */
#include "worker/seccomp.h"

#include "base/text.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <seccomp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Stands for the child's process id, which is not known when the filter is compiled. */
enum { OWN_ID = 0x7e5e1f00 };
enum { FIRST_PRIVILEGED_ADVICE = 100, INSTALL_GUARD = 102 };

/* Calls on descriptors are harmless because of which descriptors the process has. */
static const char ALLOWED[] =
    "futex mmap munmap mprotect mremap brk memfd_create "
    "read pread64 write writev pwrite64 lseek ftruncate fstat dup close "
    "exit exit_group set_robust_list rseq sched_yield sched_getaffinity getcpu "
    "rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall "
    "clock_gettime clock_getres gettimeofday time nanosleep clock_nanosleep "
    "getpid gettid getrandom getrusage sysinfo uname";
/* Libraries try these, and do without. A filter cannot read the flags of clone3. */
static const char ABSENT[] = "readlink readlinkat clone3 mbind";

/* The C library and the sanitizers look at these, and do without. */
static const char *const PROBED_PATHS[] = {"/proc/sys/vm/overcommit_memory", "/proc/self/maps",
                                           "/proc/stat", "/sys/devices/system/cpu",
                                           "/sys/kernel/mm/"};

static struct sock_filter instructions[BPF_MAXINSNS / 8];
static struct sock_fprog program = {.filter = instructions};
static rp_refusal *report;

static int add_each(scmp_filter_ctx filter, uint32_t action, const char *names)
{
    RP_SCRATCH(scratch);
    rp_strings calls = rp_split(scratch, names, " ");
    int failure = 0;
    RP_EACH (call, calls)
        if (!failure)
            failure = seccomp_rule_add(filter, action, seccomp_syscall_resolve_name(*call), 0);
    return failure;
}

/* The kernel runs a new filter once for each system call's number, which is quicker if the filter
 * is a search tree. libseccomp tests its trees, and has mended them, from 2.5.4. */
static int ask_for_tree(scmp_filter_ctx filter)
{
    enum { BINARY_TREE = 2 };
    const struct scmp_version *version = seccomp_version();
    if (version->major * 10000 + version->minor * 100 + version->micro < 20504) return 0;
    return seccomp_attr_set(filter, SCMP_FLTATR_CTL_OPTIMIZE, BINARY_TREE);
}

static int add_rules(scmp_filter_ctx filter)
{
    const scmp_datum_t thread = CLONE_VM | CLONE_SIGHAND | CLONE_THREAD,
                       optional = CLONE_FS | CLONE_FILES | CLONE_SYSVSEM | CLONE_SETTLS |
                                  CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID | CLONE_DETACHED;
    const struct {
        uint32_t action;
        int call;
        struct scmp_arg_cmp condition;
    } rules[] = {
        {SCMP_ACT_ALLOW, SCMP_SYS(clone), {0, SCMP_CMP_MASKED_EQ, ~optional, thread}},
        {SCMP_ACT_ALLOW, SCMP_SYS(tgkill), {0, SCMP_CMP_EQ, OWN_ID, 0}},
        {SCMP_ACT_ALLOW, SCMP_SYS(madvise), {2, SCMP_CMP_LT, FIRST_PRIVILEGED_ADVICE, 0}},
        {SCMP_ACT_ALLOW, SCMP_SYS(madvise), {2, SCMP_CMP_EQ, INSTALL_GUARD, 0}},
        {SCMP_ACT_ALLOW, SCMP_SYS(prlimit64), {2, SCMP_CMP_EQ, 0, 0}},
    };
    int failure = seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_TRAP);
    if (!failure) failure = ask_for_tree(filter);
    if (!failure) failure = add_each(filter, SCMP_ACT_ALLOW, ALLOWED);
    if (!failure) failure = add_each(filter, SCMP_ACT_ERRNO(ENOSYS), ABSENT);
    for (size_t i = 0; !failure && i < RP_COUNT(rules); i++)
        failure = seccomp_rule_add(filter, rules[i].action, rules[i].call, 1, rules[i].condition);
    return failure;
}

rp_error *rp_seccomp_prepare(void)
{
    if (program.len) return NULL;
    RP_SCRATCH(scratch);
    int fd = memfd_create("filter", MFD_CLOEXEC);
    if (fd < 0) return rp_fail_errno(RP_FAILED, "making a file for the filter");
    rp_arena_own_fd(scratch, fd);
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_TRAP);
    errno = 0;
    int failure = filter ? add_rules(filter) : -ENOSYS;
    if (!failure) failure = seccomp_export_bpf(filter, fd);
    /* Short of memory, libseccomp may give a wrong filter and call it a success. */
    if (errno == ENOMEM) rp_out_of_memory();
    seccomp_release(filter);
    if (failure) return rp_fail(RP_FAILED, "compiling the filter: %s", strerror(-failure));

    ssize_t size = pread(fd, instructions, sizeof instructions, 0);
    if (size <= 0 || size == sizeof instructions) return rp_fail(RP_FAILED, "reading the filter");
    program.len = (unsigned short)((size_t)size / sizeof *instructions);
    return NULL;
}

typedef struct {
    long long *first, *second, *third, *result;
} registers;

static registers registers_of(ucontext_t *context)
{
#if defined(__x86_64__)
    long long *all = context->uc_mcontext.gregs;
    return (registers){all + REG_RDI, all + REG_RSI, all + REG_RDX, all + REG_RAX};
#elif defined(__aarch64__)
    long long *all = (long long *)context->uc_mcontext.regs;
    return (registers){all, all + 1, all + 2, all};
#else
#error "the registers of a system call are not known for this processor"
#endif
}

/* A descriptor or a negated errno; 0 if the path is forbidden. */
static long answer_open(const char *path)
{
    static const char own[] = "/proc/self/fd/";
    for (size_t i = 0; i < RP_COUNT(PROBED_PATHS); i++)
        if (rp_starts_with(path, PROBED_PATHS[i])) return -EACCES;
    if (!rp_starts_with(path, own)) return 0;
    int fd = dup((int)strtol(path + strlen(own), NULL, 10));
    return fd < 0 || lseek(fd, 0, SEEK_SET) < 0 ? -errno : fd;
}

static void answer(int number, siginfo_t *trap, void *context)
{
    int saved = errno, call = trap->si_syscall;
    registers at = registers_of(context);
    const char *path =
        call == SYS_openat || call == SYS_newfstatat ? (const char *)*at.second : NULL;
#ifdef SYS_open
    if (call == SYS_open) path = (const char *)*at.first;
#endif
    long opened = path && call != SYS_newfstatat ? answer_open(path) : 0;
    if (opened) {
        *at.result = opened;
    } else if (call == SYS_newfstatat && path && !*path) {
        /* This is how the C library asks about a descriptor. */
        *at.result = syscall(SYS_fstat, *at.first, *at.third) ? -errno : 0;
    } else {
        *report = (rp_refusal){.refused = 1, .call = call};
        if (path) memcpy(report->path, path, strnlen(path, sizeof report->path - 1));
        _exit(128 + number);
    }
    errno = saved;
}

bool rp_seccomp_enter(rp_refusal *refusal)
{
    report = refusal;
    for (size_t i = 0; i < program.len; i++)
        if (instructions[i].k == OWN_ID) instructions[i].k = (uint32_t)getpid();
    struct sigaction action = {.sa_sigaction = answer, .sa_flags = SA_SIGINFO};
    return !sigaction(SIGSYS, &action, NULL) && !sigprocmask(SIG_SETMASK, &action.sa_mask, NULL) &&
           !prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) &&
           !prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER, &program, 0L, 0L);
}

rp_error *rp_refusal_error(const rp_refusal *refusal)
{
    char *name = seccomp_syscall_resolve_num_arch(SCMP_ARCH_NATIVE, refusal->call);
    rp_error *error = rp_fail(RP_FAULT, "the system call %s%s%.*s%s is forbidden to kernels",
                              name ? name : "of an unknown number", *refusal->path ? " (" : "",
                              (int)sizeof refusal->path, refusal->path, *refusal->path ? ")" : "");
    free(name);
    return error;
}
