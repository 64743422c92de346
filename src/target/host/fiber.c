/* Stacks, and switching between them. */
#include "target/host/core.h"

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>
#include <ucontext.h>

enum {
    /* Twice the local memory that a thread can have on a GPU. Only touched pages cost anything. */
    STACK_SIZE = 1 << 20,
    /* Kernels are compiled to touch every page of a large frame, so none steps over this. */
    GUARD_SIZE = 64 << 10,
    /* Stacks that all started at the same offset would compete for the same cache and TLB sets. */
    STRIDE = STACK_SIZE + GUARD_SIZE,
    STAGGER = 4096 + 320,
    ALIGNED_STAGGER = 4096 + 1024,
    /* Linux 6.13 and later: a guard that does not count towards the limit on mappings. */
    INSTALL_GUARD = 102,
};

static _Thread_local ucontext_t scheduler_context;

static rp_error *map_stack(rp_core *core, unsigned index)
{
    if (!core->stacks.size) {
        size_t size = (size_t)STRIDE * RP_COUNT(core->fibers);
        void *start = mmap(NULL, size, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
        if (start == MAP_FAILED) return rp_fail_errno(RP_DECLINED, "mapping the threads' stacks");
        madvise(start, size, MADV_NOHUGEPAGE);
        core->stacks = (rp_host_region){(uintptr_t)start, size};
    }
    for (; core->guarded_stacks <= index; core->guarded_stacks++) {
        size_t number = core->guarded_stacks;
        char *guard = (char *)core->stacks.start + number * STRIDE;
        if (madvise(guard, GUARD_SIZE, INSTALL_GUARD) && mprotect(guard, GUARD_SIZE, PROT_NONE))
            return rp_fail_errno(RP_DECLINED, "mapping the threads' stacks");
    }
    /* Paths are compared by the depth of frames, so one that aligns its variables must lie as deep
     * in every thread. */
    size_t stagger = core->grid->loaded->image.link.tracked ? ALIGNED_STAGGER : STAGGER;
    core->thread_states[index].stack_top =
        (char *)core->stacks.start + (index + 1) * (size_t)STRIDE - index * stagger % (64 << 10);
    return NULL;
}

rp_error *rp_fiber_start(rp_core *core, unsigned index)
{
    RP_TRY(map_stack(core, index));
    rp_host_fiber *fiber = &core->fibers[index];
    char *top = core->thread_states[index].stack_top;
    void (*run)(void) = (void (*)(void))core->grid->entry->run;
    if (core->grid->loaded->image.link.inline_switch) {
        /* As after a call. */
        *fiber = (rp_host_fiber){top - sizeof(void *), .resume_at = (void *)(uintptr_t)run};
        return NULL;
    }
    ucontext_t *context = (ucontext_t *)top - 1;
    char *bottom = (char *)core->stacks.start + (size_t)index * STRIDE + GUARD_SIZE;
    *fiber = (rp_host_fiber){.stack_pointer = context};
    context->uc_link = NULL;
    core->scheduler.stack_pointer = &scheduler_context;
    getcontext(context);
    context->uc_stack = (stack_t){.ss_sp = bottom, .ss_size = (size_t)((char *)context - bottom)};
    makecontext(context, run, 0);
    return NULL;
}

void rp_fiber_switch_portably(rp_host_fiber *from, rp_host_fiber *to)
{
    swapcontext(from->stack_pointer, to->stack_pointer);
}

void rp_fiber_switch(const rp_core *core, rp_host_fiber **at)
{
    core->shared_with_library->cursor = at + 1;
#if RP_INLINE_SWITCH
    if (core->grid->loaded->image.link.inline_switch) {
        core->shared_with_library->cursor = rp_host_switch(at);
        return;
    }
#endif
    rp_fiber_switch_portably(at[0], at[1]);
}

void rp_fiber_abandon_all(rp_core *core)
{
    for (unsigned i = 0; i < core->started_fibers; i++) {
        char *deepest = core->fibers[i].stack_pointer;
        ASAN_UNPOISON_MEMORY_REGION(deepest, (size_t)(core->thread_states[i].stack_top - deepest));
    }
}

void rp_fiber_free_stacks(rp_core *core)
{
    if (core->stacks.size) munmap((void *)core->stacks.start, core->stacks.size);
}
