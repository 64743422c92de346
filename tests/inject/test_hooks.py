"""What the recorder assumes of HIP, against the installed headers and the installed runtime."""

import re
import subprocess

import pytest

from abi import complaints, exported, require
from harness import REPRISE, ROOT
from rocm import ARCHITECTURES, INCLUDE, MAJOR, RUNTIME, TABLES, table_entries

pytestmark = pytest.mark.once
with_tables = pytest.mark.skipif(not TABLES.exists(), reason="needs the headers of ROCm 6 or later")

FOLDER = ROOT / "src/inject/hip"
SLOTS = re.findall(r"X\((\w+), (\d+)\)", (FOLDER / "dispatch_slots.h").read_text())


def hip_functions(library):
    return {name for name in exported(library) if "hip" in name}


def hooks():
    return hip_functions(REPRISE.parent / "inject/hip.so")


def own_declarations():
    """The recorder's structs, which C++ can read too."""
    text = (FOLDER / "runtime.h").read_text() + (FOLDER / "loaded_code.h").read_text()
    structs = re.findall(r"(^typedef struct \{\n.*?^\} (\w+);)", text, flags=re.M | re.S)
    private = {"rp_hip_call", "rp_hip_code_wanted"}
    return "\n".join(body for body, name in structs if name not in private)


def prototypes():
    """The name and the parameters of every hook, and of every call that the recorder makes."""
    text = subprocess.check_output(
        ["cc", "-std=c11", "-E", "-P", "-D_GNU_SOURCE", f"-I{ROOT}/src", *FOLDER.glob("*.c")],
        text=True)
    hooked = re.findall(r"static [\w *]+? hook_(\w+) (\([^;{]*\)) \{", text)
    own_call = r'"(\w+)", (?![^;]*hook_)[^;]*, 0 ?, [^;]*; \(int\(\*\) ?(\([^;]*\))\) rp_hip_bound'
    called = re.findall(own_call, " ".join(text.split()))
    return sorted(set(hooked)), sorted(set(called))


# A hook may pass on more words than the function takes, and wider ones.
FITS = """
template <class A, class B> constexpr bool carries = sizeof(A) == sizeof(B) ?
    std::is_floating_point_v<A> == std::is_floating_point_v<B> && std::is_class_v<A> ==
    std::is_class_v<B> : std::is_integral_v<A> && sizeof(A) > sizeof(B);
template <class R, class... Ours> constexpr bool passes(int (*)(Ours...), R (*)()) { return true; }
template <class R, class Our, class... Ours, class Their, class... Theirs>
constexpr bool passes(int (*)(Our, Ours...), R (*)(Their, Theirs...)) {
    return carries<Our, Their> && passes((int (*)(Ours...))0, (R (*)(Theirs...))0);
}
#define HOOK(name, parameters) static_assert(passes((int (*) parameters)0, (t_##name)0), #name);
// The hook of a call that is refused has 6 words in registers, and 8 on the stack with any struct.
template <class... T> constexpr bool fits_in_words(hipError_t (*)(T...)) {
    size_t small = (0 + ... + (sizeof(T) <= 8));
    size_t large = (0 + ... + (sizeof(T) > 8 ? sizeof(T) : 0));
    return !(std::is_floating_point_v<T> || ...) && (small > 6 ? small - 6 : 0) * 8 + large <= 64;
}
#define WORDS(name, parameters) static_assert(fits_in_words((t_##name)0), #name);
#define CALL(name, parameters) \\
    static_assert(decltype(row_of((int (*) parameters)0))::fits((t_##name)0), #name);
#define FIELD(ours, our, theirs, their) SAME(offsetof(ours, our), offsetof(theirs, their)) \\
    SAME(sizeof(((ours *)0)->our), sizeof(((theirs *)0)->their))
struct fat_binary;
"""
HEADERS = "".join(f"#include <{name}>\n" for name in [
    "hip/hip_runtime.h", "hip/hip_deprecated.h", "hip/hip_gl_interop.h",
    "hip/amd_detail/hip_api_trace.hpp", "hsa/hsa_ven_amd_loader.h"])


def problems(checks):
    return complaints(HEADERS + own_declarations(), FITS + checks)


def test_every_prototype_is_found():
    hooked, called = prototypes()
    assert {name for name, _ in hooked} == hooks() and len(called) > 25


@with_tables
def test_every_hook_and_call_fits_its_function():
    hooked, called = prototypes()
    known = table_entries()
    assert MAJOR < 7 or {name for name, _ in called} - set(known) == {
        "hipGetDeviceProperties", "hipRegisterTracerCallback"}
    rows = [("WORDS" if "uintptr_t n)" in text else "HOOK", name, text) for name, text in hooked]
    rows += [("CALL", name, text) for name, text in called]
    checks = [f"{kind}({name}, {text})" for kind, name, text in rows if name in known]
    assert problems("\n".join(checks)) == ""


@with_tables
@pytest.mark.parametrize("parameters", ["(void *)", "(void *, unsigned)", "(void *, double)"])
def test_the_check_finds_a_wrong_hook(parameters):
    assert problems("HOOK(hipMalloc, (void *, size_t, int))") == ""
    assert "error" in problems(f"HOOK(hipMalloc, {parameters})")


def test_every_slot_has_a_hook():
    assert {name for name, _ in SLOTS} <= hooks()


@with_tables
def test_every_hook_has_its_slot_in_the_tables():
    known = set(table_entries())
    assert hooks() & known == {name for name, _ in SLOTS} & known
    checks = [f"SAME(8 + 8 * {index}, offsetof(Hip{'Compiler' * name.startswith('__')}"
              f"DispatchTable, {name}_fn))" for name, index in SLOTS if name in known]
    assert problems("\n".join(checks)) == ""


FIELDS = {
    ("rp_hip_pitched", "hipPitchedPtr"): "base:ptr pitch:pitch width:xsize rows:ysize",
    ("rp_hip_copy_3d", "hipMemcpy3DParms"): """from.array:srcArray from.corner:srcPos
        from.memory:srcPtr to.array:dstArray to.corner:dstPos to.memory:dstPtr extent:extent
        kind:kind""",
    ("rp_hip_kernel_node", "hipKernelNodeParams"): """block:blockDim extra:extra function:func
        grid:gridDim pointers:kernelParams shared:sharedMemBytes""",
    ("rp_hip_fill_node", "hipMemsetParams"): """to:dst element_size:elementSize height:height
        pitch:pitch value:value width:width""",
    ("rp_hip_pointer_facts", "hipPointerAttribute_t"): "type:type flags:allocationFlags",
    ("rp_hsa_segment", "hsa_ven_amd_loader_segment_descriptor_t"): """size:segment_size
        storage:code_object_storage_type image:code_object_storage_base
        image_size:code_object_storage_size""",
    ("rp_hsa_loader", "hsa_ven_amd_loader_1_00_pfn_t"):
        "list_segments:hsa_ven_amd_loader_query_segment_descriptors",
}
FIELDS_OF_ROCM_7 = {
    ("rp_hip_launch_config", "hipLaunchConfig_t"): """grid:gridDim block:blockDim stream:stream
        attributes:attrs attribute_count:numAttrs""",
    ("rp_hip_launch_config", "HIP_LAUNCH_CONFIG"): """shared:sharedMemBytes stream:hStream
        attribute_count:numAttrs""",
}

# By file, as the recorder names them and as HIP does.
CONSTANTS = {
    "backend.c": """NON_BLOCKING:hipStreamNonBlocking DEVICE_TO_HOST:hipMemcpyDeviceToHost
        ON_DEVICE:hipMemcpyDeviceToDevice PAGEABLE_ACCESS:hipDeviceAttributePageableMemoryAccess
        BLOCKING_UNTIMED_EVENT:hipEventBlockingSync|hipEventDisableTiming
        RELAXED_CAPTURE:hipStreamCaptureModeRelaxed DEVICE_TYPE:hipMemoryTypeDevice""",
    "binding.c": "NOT_SUPPORTED:hipErrorNotSupported",
    "loaded_code.h": """RP_HSA_LOADER:HSA_EXTENSION_AMD_LOADER
        RP_HSA_IN_MEMORY:HSA_VEN_AMD_LOADER_CODE_OBJECT_STORAGE_TYPE_MEMORY
        RP_HSA_WRONG_COUNT:HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS""",
    "memory.c": """ON_DEVICE:hipMemLocationTypeDevice
        LOCATION:offsetof(hipMemAllocationProp,location)/4""",
    "modules.c": "ARCHITECTURE:offsetof(hipDeviceProp_tR0000,gcnArchName)",
    "runtime.c": """INVALID_VALUE:hipErrorInvalidValue LAUNCH_FAILURE:hipErrorLaunchFailure
        RELAXED:hipStreamCaptureModeRelaxed""",
}
CONSTANTS_OF_ROCM_7 = {"launches.c": "COOPERATIVE:hipLaunchAttributeCooperative"}


def pairs(text):
    return [word.split(":") for word in text.split()]


@with_tables
def test_structs_and_constants_are_hips():
    fields = {**FIELDS, **(FIELDS_OF_ROCM_7 if MAJOR >= 7 else {})}
    checks = [f"SAME(sizeof({ours}), sizeof({theirs}))" for ours, theirs in fields]
    checks += [f"FIELD({ours}, {our}, {theirs}, {their})"
               for (ours, theirs), text in fields.items() for our, their in pairs(text)]
    if MAJOR >= 7:
        checks += ["SAME(sizeof(*rp_hip_launch_config().attributes), sizeof(hipLaunchAttribute))",
                   "SAME(8, offsetof(hipLaunchAttribute, val))"]
    for file, text in {**CONSTANTS, **(CONSTANTS_OF_ROCM_7 if MAJOR >= 7 else {})}.items():
        for our, their in pairs(text):
            (value,) = re.findall(rf"\b{our} = (\w+)", (FOLDER / file).read_text())
            checks.append(f"SAME({value}, ({their}))")
    assert problems("\n".join(checks)) == ""


# They have such names, and neither run a kernel nor make, change or end a buffer. Whatever takes an
# array is refused where the array is made, and a graph's nodes are read when it is instantiated.
# ROCm 5's hip_impl functions call others that have hooks.
NO_HOOK_NEEDED = re.compile(r"""Array|(Ato[ADH]|[DH]toA)(Async)?$|^hipGraph(Add|.*[GS]etParams$)|
    ^hipDrvGraph(Add|.*GetParams$)|^hipLaunchHostFunc|^hipMem(AddressFree|GetAllocation|Retain)|
    ^_ZN8hip_impl""", re.X)


def test_every_function_that_does_work_has_a_hook():
    """So that one that a new release adds is not missed."""
    doing_work = {name for name in hip_functions(RUNTIME) if re.search(
        r"Launch|Memcpy|Memset|[Aa]lloc|Free|Load|WriteValue|WaitValue|BatchMem|Map$", name)}
    assert "hipModuleLaunchKernel" in doing_work
    assert {name for name in doing_work - hooks() if not NO_HOOK_NEEDED.search(name)} == set()


@pytest.mark.parametrize("source", ["tests/inject/application.hip", "tests/support/faults.hip"])
def test_the_applications_compile(source, tmp_path):
    require(INCLUDE, "hip/hip_runtime.h")
    subprocess.run(["hipcc", "-w", "-O1", "-c", *(f"--offload-arch={it}" for it in ARCHITECTURES),
                    ROOT / source, "-o", tmp_path / "object"], check=True)
    data = (tmp_path / "object").read_bytes()
    assert all(f"amdhsa--{it}".encode() in data for it in ARCHITECTURES)
