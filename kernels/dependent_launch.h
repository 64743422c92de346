/* Programmatic dependent launch. A step starts only when the one before it has ended, so there is
 * never anything to wait for. */
#pragma once

RP_OVERRIDABLE void rp_wait_for_earlier_grids()
{
#if defined(__CUDACC_RTC__) && __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

RP_OVERRIDABLE void rp_allow_later_grids()
{
#if defined(__CUDACC_RTC__) && __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/* Some releases of NVRTC declare these names themselves. */
#define cudaGridDependencySynchronize rp_wait_for_earlier_grids
#define cudaTriggerProgrammaticLaunchCompletion rp_allow_later_grids
