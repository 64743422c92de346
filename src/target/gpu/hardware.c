#include "target/gpu/hardware.h"

#include "base/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NVIDIA = 0x10de, AMD = 0x1002 };
enum { VGA = 0x0300, CONTROLLER_3D = 0x0302, OTHER_DISPLAY = 0x0380, ACCELERATOR = 0x1200 };

static unsigned long read_number(rp_arena *arena, const char *device, const char *name)
{
    char text[32] = "";
    FILE *file = fopen(rp_format(arena, "%s/%s", device, name), "re");
    if (!file) return 0;
    bool read = fgets(text, sizeof text, file);
    fclose(file);
    return read ? strtoul(text, NULL, 16) : 0;
}

static bool hides_all(const char *variable)
{
    const char *value = getenv(variable);
    return value && (!*value || strcmp(value, "-1") == 0);
}

static bool is_compute_gpu(rp_vendor vendor, unsigned long maker, unsigned long class)
{
    if (vendor == RP_CUDA) return maker == NVIDIA && (class == VGA || class == CONTROLLER_3D);
    /* AMD's VGA class is mostly the graphics of a processor, which ROCm does not serve. */
    return maker == AMD && (class == OTHER_DISPLAY || class == ACCELERATOR);
}

const char *rp_hardware_find(rp_arena *arena, const char *devices, rp_vendor vendor)
{
    if (hides_all("CUDA_VISIBLE_DEVICES")) return NULL;
    if (vendor == RP_HIP && (hides_all("HIP_VISIBLE_DEVICES") || hides_all("ROCR_VISIBLE_DEVICES")))
        return NULL;
    RP_SCRATCH(scratch);
    rp_strings names = {0};
    rp_error_free(rp_folder_names(scratch, devices, &names));
    RP_EACH (name, names) {
        const char *device = rp_format(scratch, "%s/%s", devices, *name);
        if (is_compute_gpu(vendor, read_number(scratch, device, "vendor"),
                           read_number(scratch, device, "class") >> 8))
            return rp_format(arena, "%s", *name);
    }
    return NULL;
}
