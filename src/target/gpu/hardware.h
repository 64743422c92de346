/* Whether a machine has a GPU, asked of the PCI bus, which knows even when the driver is broken. */
#ifndef RP_TARGET_GPU_HARDWARE_H
#define RP_TARGET_GPU_HARDWARE_H

#include "target/gpu/library.h"

#define RP_PCI_DEVICES "/sys/bus/pci/devices"

/* The bus address of a compute GPU among `devices`, or NULL. None is found where the user has
 * hidden all GPUs, as with an empty CUDA_VISIBLE_DEVICES. */
const char *rp_hardware_find(rp_arena *arena, const char *devices, rp_vendor vendor);

#endif
