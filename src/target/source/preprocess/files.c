#include "target/source/preprocess/files.h"

#include "base/text.h"
#include "target/embedded.h"
#include "target/source/preprocess/macro.h"

#include <strings.h>

enum { MAX_SOURCE_SIZE = 64 << 20 };

#define STANDARD_HEADERS                                                                           \
    "assert.h complex.h ctype.h errno.h fcntl.h fenv.h float.h getopt.h inttypes.h limits.h "      \
    "malloc.h math.h memory.h omp.h pthread.h signal.h std* string.h strings.h time.h unistd.h "   \
    "sys/* algorithm array atomic bit cassert cfloat chrono climits cmath complex cstd* cstring "  \
    "ctime fstream functional initializer_list iomanip iostream limits map memory numeric random " \
    "sstream string tuple type_traits utility vector"
#define RUNTIME_HEADERS                                                                            \
    "hip/* hip_runtime* cuda.h cuda_* cuda/* cooperative_groups* cuComplex.h builtin_types.h "     \
    "device_functions.h device_launch_parameters.h math_constants.h vector_functions.h "           \
    "driver_types.h vector_types.h mma.h"
#define LIBRARY_HEADERS                                                                            \
    "cublas* cufft* curand* cusparse* cusolver* cudnn* cutensor* cupti* cub/* cutlass/* thrust/* " \
    "cute/* ck/* ck_tile/* kittens.cuh nccl* rccl* nvml* nvrtc* nvtx* nvTools* npp* hipblas* "     \
    "hipfft* hiprand* hipsparse* "                                                                 \
    "hipsolver* "                                                                                  \
    "hipcub/* rocblas* rocfft* rocrand* rocsparse* rocsolver* rocprim/* rocwmma/* roctracer* "     \
    "roctx* rocm* miopen/* mpi.h gtest/* GL/* helper_cuda.h helper_functions.h helper_timer.h "    \
    "helper_string.h helper_image.h helper_gl.h"
/* For the driver's API, or part of what every CUDA source has anyway. */
#define TOOLKIT_PARTS                                                                              \
    "cudaTypedefs.h cudaGL* cudaEGL* cudaProfiler* library_types.h "                               \
    "channel_descriptor.h common_functions.h device_atomic_functions.h device_double_functions.h " \
    "device_types.h driver_functions.h host_defines.h math_functions.h sm_20_* sm_30_* sm_32_* "   \
    "sm_35_* sm_60_* sm_61_* surface_types.h texture_types.h"
/* These decide nothing in device code, unless by a macro that starts with their name. */
#define HOST_HEADERS                                                                               \
    "alloca.h arpa/* conio.h direct.h dirent.h dlfcn.h err.h execinfo.h *intrin.h io.h libgen.h "  \
    "linux/* locale.h mach/* net* numa.h poll.h process.h sched.h semaphore.h setjmp.h termios.h " \
    "tgmath.h wchar.h windows.h Windows.h ATen/* c10/* torch/* pybind11/* Python.h numpy/* "       \
    "boost/* opencv* Eigen/* fmt/* benchmark/* catch2/* gflags/* glog/* GLUT/* GLFW/* OpenGL/* "   \
    "CL/* cblas.h fftw3.h lapacke.h mkl* hdf5.h png.h zlib.h " TOOLKIT_PARTS

static rp_source_file *add_file(rp_source_files *files, const char *name, rp_bytes text)
{
    rp_source_file *file = RP_NEW(files->translation->arena, rp_source_file, 1);
    *file = (rp_source_file){.name = name, .text = text, .index = files->all.count};
    return *RP_PUSH(files->translation->arena, files->all) = file;
}

rp_error *rp_source_files_read(rp_translation *translation, rp_source_files *out_files)
{
    *out_files = (rp_source_files){.translation = translation};
    uint64_t room = MAX_SOURCE_SIZE;
    RP_EACH (file, translation->unit->module->files) {
        if (file->blob.size > room)
            return rp_fail(RP_INVALID, "with %s, the sources come to more than %d MiB", file->name,
                           MAX_SOURCE_SIZE >> 20);
        room -= file->blob.size;
        rp_bytes text;
        RP_TRY(rp_blob_read(translation->arena, translation->unit->store, &file->blob, &text));
        add_file(out_files, file->name, text);
    }
    return out_files->all.count ? NULL : rp_fail(RP_INVALID, "a module has no source file");
}

bool rp_source_files_hold(const rp_source_files *files, const char *text)
{
    RP_EACH (file, files->all)
        if (!(*file)->is_own && memmem((*file)->text.data, (*file)->text.size, text, strlen(text)))
            return true;
    return false;
}

rp_header_name rp_read_header_name(rp_arena *arena, const rp_token *at, const rp_token *end)
{
    if (at >= end) return (rp_header_name){0};
    const char *text = at->word->text;
    if (text[0] == '"')
        return (rp_header_name){rp_copy(arena, text + 1, strcspn(text + 1, "\"")), true};
    for (const rp_token *close = at; rp_is(at, "<") && close < end; close++)
        if (rp_is(close, ">")) return (rp_header_name){rp_spell(arena, at + 1, close), false};
    return (rp_header_name){0};
}

/* `folder`/`name` without "." and ".."; NULL if that is outside the module. */
const char *rp_resolve_include(rp_arena *arena, const char *folder, const char *name)
{
    if (name[0] == '/') return NULL;
    rp_strings parts = rp_split(arena, rp_format(arena, "%s/%s", folder, name), "/\\"), kept = {0};
    RP_EACH (part, parts) {
        if (strcmp(*part, "..") == 0) {
            if (kept.count-- == 0) return NULL;
        } else if (strcmp(*part, ".") != 0) {
            *RP_PUSH(arena, kept) = *part;
        }
    }
    return rp_join(arena, kept, "/");
}

static rp_source_file *file_named(const rp_source_files *files, const char *name)
{
    RP_EACH (file, files->all)
        if (rp_same_text((*file)->name, name)) return *file;
    return NULL;
}

static rp_source_file *own_file(rp_source_files *files, const char *name)
{
    const char *text = rp_embedded_file(name + strlen("reprise/"));
    if (!text) return NULL;
    RP_EACH (file, files->all)
        if ((*file)->is_own && rp_same_text((*file)->name, name)) return *file;
    rp_source_file *file = add_file(files, name, (rp_bytes){(const uint8_t *)text, strlen(text)});
    file->is_own = true;
    return file;
}

rp_source_file *rp_find_header(rp_source_files *files, const char *includer, rp_header_name header)
{
    RP_SCRATCH(scratch);
    rp_source_file *file = NULL;
    if (rp_starts_with(header.name, "reprise/")) file = own_file(files, header.name);
    if (!file && header.quoted)
        file = file_named(
            files, rp_resolve_include(scratch, rp_format(scratch, "%s/..", includer), header.name));
    RP_EACH (folder, files->translation->unit->module->include_folders)
        if (!file) file = file_named(files, rp_resolve_include(scratch, *folder, header.name));
    return file;
}

bool rp_is_known_header(const char *name)
{
    return rp_is_listed(name, STANDARD_HEADERS " " RUNTIME_HEADERS);
}

bool rp_is_runtime_header(const char *name)
{
    return rp_is_listed(name, RUNTIME_HEADERS);
}

bool rp_is_library_header(const char *name)
{
    return rp_is_listed(name, LIBRARY_HEADERS);
}

bool rp_is_users_header(rp_header_name header)
{
    /* The standard library's names have no suffix. */
    return (header.quoted || strchr(header.name, '.')) && !rp_is_known_header(header.name) &&
           !rp_is_listed(header.name, LIBRARY_HEADERS " " HOST_HEADERS);
}

bool rp_header_may_define(rp_header_name header, const char *macro, bool vetted)
{
    if (rp_is_known_header(header.name)) return false;
    /* A library's macros start with its name. Those of the user's own header may be anything. */
    size_t prefix = strcspn(header.name, "/._-");
    if (prefix && strncasecmp(header.name, macro, prefix) == 0 && macro[prefix] == '_') return true;
    if (rp_is_library_header(header.name) || rp_is_listed(macro, "_* WIN32 WIN64 DOXYGEN*"))
        return false;
    return header.quoted || strcasestr(header.name, "config") ||
           (vetted && rp_is_users_header(header));
}
