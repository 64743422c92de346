"""The ways in which an application finds HIP and its own code, and the runtime that replays it."""

import shutil
import subprocess

import pytest

from harness import ROOT, TARGET
from rocm import INCLUDE, SONAME

pytestmark = pytest.mark.skipif(TARGET == "cuda", reason="these are HIP's")
on_the_double = pytest.mark.skipif(TARGET != "cpu", reason="it needs the test doubles")
FOLDER = ROOT / "tests/inject"
STEPS = ["allocate", "upload", "launch", "read"]


def steps(reprise):
    return [step["kind"] for step in reprise.run("inspect", "a.reprise").document["steps"]]


def compile_c(reprise, output, text, *options):
    source = reprise.write(f"{output}.c", "#include <dlfcn.h>\n#include <stdio.h>\n" + text)
    subprocess.run(["cc", "-D_GNU_SOURCE", "-fPIC", source, *options, "-o", reprise / output,
                    *["-shared"] * output.endswith(".so")], check=True)


@pytest.fixture
def load(reprise, loader, code_object):
    def record(*arguments, options=(), **keywords):
        return reprise.run("record", "-o", "a.reprise", "--repeat", 1, *options, "--", loader,
                           code_object, *arguments, **keywords)

    return record


@pytest.mark.parametrize("way, options", [
    ("dlsym", []), ("dlsym", ["--no-calls"]), ("hipGetProcAddress", [])])
def test_functions_that_are_looked_up_are_followed(reprise, load, way, options):
    run = load(SONAME, way, options=options)
    assert run.outcome("hip") == (0, "identical") and run.err.startswith("1 190\n"), run.err
    assert steps(reprise) == STEPS
    assert reprise.run("replay", "a.reprise").outcome("hip") == (0, "identical")
    if TARGET == "cpu":
        assert reprise.run("replay", "a.reprise", env={"DOUBLE_WRONG": "1"}).status == 1


def test_other_lookups_still_start_from_their_caller(reprise):
    """Both searches give another answer if they start from the recorder."""
    compile_c(reprise, "next.so", """int getppid(void) { return 0; }
        int is_sound(void) { return dlsym(RTLD_NEXT, "getppid") != (void *)getppid &&
                                    dlsym(RTLD_DEFAULT, "is_sound"); }""", "-Wl,-Bsymbolic")
    compile_c(reprise, "main", """int main(void) {
        int (*is_sound)(void) = dlsym(dlopen("./next.so", RTLD_NOW), "is_sound");
        printf("%d\\n", is_sound()); }""")
    for script in ["./main", "LD_PRELOAD=$LD_PRELOAD:./next.so ./main"]:
        assert reprise.plain("record", "-o", "a.reprise", "--", "sh", "-c", script).out == "1\n"


def test_a_launch_that_goes_round_the_hooks_is_never_just_missing(reprise, load):
    run = load(SONAME, "dlsym", "deep")
    if TARGET == "hip" and run.status == 0:  # a build of HIP that offers its table
        assert steps(reprise) == STEPS
        return
    assert run.outcome("hip") == (1, "error")
    assert "hipModuleLaunchKernel: it was reached by a way" in run.on("hip")["reason"]


@on_the_double
def test_a_read_back_that_goes_round_the_hooks_before_any_other_call_is_refused(reprise, built):
    compile_c(reprise, "deep.so", """int hipMalloc(void **, long);
        int hipMemcpy(void *, void *, long, int);
        void run(void) { void *p; char h[8]; hipMalloc(&p, 8); hipMemcpy(h, p, 8, 2); }""",
              built / "lib" / SONAME)
    compile_c(reprise, "main", """int main(void) {
        ((void (*)(void))dlsym(dlopen("./deep.so", RTLD_NOW | RTLD_DEEPBIND), "run"))(); }""")
    run = reprise.run("record", "-o", "a.reprise", "--", "./main")
    assert run.status == 1 and "hipMemcpy: it was reached by a way" in run.on("hip")["reason"]


@on_the_double
@pytest.mark.parametrize("has_table", [False, True])
def test_a_library_that_wraps_hip_still_gets_its_calls(reprise, runtime_with_table, has_table):
    runtime = runtime_with_table if has_table else SONAME
    compile_c(reprise, "wrapper.so", r"""#define WRAP(name) \
        int name(long a, long b, long c, long d) { puts(#name); fflush(stdout); \
            int (*real)(long, long, long, long) = dlsym(dlopen(RUNTIME, RTLD_NOW), #name); \
            return real(a, b, c, d); }
        WRAP(hipMalloc) WRAP(hipMemcpy)""", f'-DRUNTIME="{runtime}"')
    compile_c(reprise, "main", """int hipMalloc(void **, long);
        int hipMemcpy(void *, void *, long, int);
        int main(void) { void *p; char h[8]; hipMalloc(&p, 8); return hipMemcpy(h, p, 8, 2); }""",
              reprise / "wrapper.so")
    run = reprise.run("record", "-o", "a.reprise", "--", "./main")
    assert run.outcome("hip") == (0, "identical"), run.err
    assert run.err.startswith("hipMalloc\nhipMemcpy\nid")
    assert steps(reprise) == ["allocate", "read"]


def test_another_tools_dlsym_still_comes_before_the_c_librarys(reprise):
    compile_c(reprise, "tool.so", """#include <string.h>
        void *dlsym(void *library, const char *name) {
            void *(*real)(void *, const char *) = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
            return strcmp(name, "unheard") ? real(library, name) : "heard"; }""")
    compile_c(reprise, "main", 'int main(void) { puts(dlsym(dlopen(0, RTLD_NOW), "unheard")); }',
              "-Wl,--no-as-needed", reprise / "tool.so")
    assert reprise.plain("record", "-o", "a.reprise", "--", "./main").out == "heard\n"


@on_the_double
def test_a_template_in_two_files_has_the_code_of_the_first(reprise):
    text = """#include <hip/hip_runtime.h>
        template <class T> __global__ void shared(T *y) { *y = 1; }
        __global__ void only_in_%s(int *y) {}
        void %s(int *y) { shared<<<1, 1>>>(y); }\n"""
    main = """int main() {
        int *y, x; hipMalloc(&y, 4); b(y); hipMemcpy(&x, y, 4, hipMemcpyDefault); }"""
    subprocess.run(["hipcc", "-w", "--offload-arch=gfx90a", "-o", reprise / "main",
                    reprise.write("a.hip", text % ("first", "a")),
                    reprise.write("b.hip", text % ("second", "b") + main)], check=True)
    assert reprise.run("record", "-o", "a.reprise", "--", "./main").status == 0
    stream = subprocess.check_output(["zstd", "-dc", reprise / "a.reprise"])
    assert b"only_in_first" in stream and b"only_in_second" not in stream


@on_the_double
@pytest.mark.parametrize("ways", ["deep", "dlsym", "dlsym deep", "hipGetProcAddress"])
def test_the_dispatch_table_sees_every_call_once(reprise, load, runtime_with_table, ways):
    run = load(runtime_with_table, *ways.split())
    assert run.outcome("hip") == (0, "identical") and run.err.startswith("1 190\n"), run.err
    assert steps(reprise) == STEPS


@on_the_double
def test_a_runtime_that_the_user_preloads_comes_after_the_recorder(reprise, capture, built):
    run = capture("chain", env={
        "LD_PRELOAD": str(built / "lib" / SONAME),
        "ASAN_OPTIONS": reprise.env["ASAN_OPTIONS"] + ":verify_asan_link_order=0"})
    assert run.outcome("hip") == (0, "identical"), run.err


@pytest.fixture
def wheel(reprise, built, stack):
    """A runtime with no version in its name, on a machine that may have no other that works."""
    runtime = reprise / "site-packages/torch/lib/libamdhip64.so"
    runtime.parent.mkdir(parents=True)
    shutil.copy(built / "lib" / SONAME, runtime)
    subprocess.run(["patchelf", "--set-soname", runtime.name, runtime], check=True)
    del reprise.env["ROCM_PATH"]
    return runtime


def runtime_changes(run):
    return [it for it in run.on("hip")["stack_changes"] if it["what"] == "runtime"]


@on_the_double
def test_a_wheels_runtime_makes_the_golden_and_replay_has_the_choice(reprise, load, wheel):
    run = load(wheel, "dlsym", env={"LD_LIBRARY_PATH": ""})
    assert run.outcome("hip") == (0, "identical"), run.err
    inspected = reprise.plain("inspect", "a.reprise").out
    assert f"application's libamdhip64: {wheel}" in inspected

    system = reprise.run("replay", "a.reprise")
    assert system.outcome("hip") == (0, "identical") and len(runtime_changes(system)) == 1
    assert f"set REPRISE_HIP_RUNTIME to {wheel}" in system.err
    for choice in {"REPRISE_HIP_RUNTIME": str(wheel)}, {"ROCM_PATH": "site-packages/torch"}:
        own = reprise.run("replay", "a.reprise", env=choice)
        assert own.outcome("hip") == (0, "identical") and not runtime_changes(own)
        assert "warning" not in own.err


@on_the_double
def test_every_run_of_a_new_capture_is_on_its_own_runtime(reprise, application, wheel):
    """The system's is the real one, which finds no GPU."""
    needed = wheel.name.encode().ljust(len(SONAME), b"\0")
    reprise.write("app", application.read_bytes().replace(SONAME.encode(), needed)).chmod(0o700)
    reprise.env["LD_LIBRARY_PATH"] = ""
    reprise.env["XDG_STATE_HOME"] = str(reprise / "state")
    command = ["--repeat", 1, "--", "env", f"LD_LIBRARY_PATH={wheel.parent}", "./app", "labelled"]
    assert reprise.run("record", "-o", "a.reprise", *command).status == 0
    run = reprise.run("check", "--against", "a.reprise", *command)
    assert run.status == 0 and "warning" not in run.err, run.err
    reprise.write("stacks.yaml", [{"name": "a", "env": {}}, {"name": "b", "env": {"B": "1"}}])
    run = reprise.run("bisect", "--stacks", "stacks.yaml", *command)
    assert run.status == 0, run.err
    run = reprise.run("replay", "a.reprise", "--target", "hip")
    assert run.outcome("hip") == (1, "error") and "set REPRISE_HIP_RUNTIME" in run.err


@on_the_double
def test_a_second_runtime_is_refused_and_still_serves_the_application(load, wheel):
    run = load(SONAME, "dlsym", "dlsym", wheel)
    assert run.outcome("hip") == (1, "error") and run.err.startswith("1 190\n")
    assert "two HIP runtimes in one process" in run.err and str(wheel) in run.err


def runtime_found(reprise, **env):
    (hip,) = [it for it in reprise.run("targets", env=env).document["targets"]
              if it["target"].startswith("hip")]
    found = [it["value"] for it in hip.get("stack", []) if it["what"] == "runtime"]
    return found[0] if found else f"{hip['state']}: {hip['reason']}"


@on_the_double
def test_rocm_is_found_in_its_newest_layout(reprise, built):
    root = reprise / "rocm"
    for release in "7.9", "7.10":
        (root / f"core-{release}/lib").mkdir(parents=True)
        shutil.copy(built / "lib" / SONAME, root / f"core-{release}/lib")
    assert "core-7.10/lib" in runtime_found(reprise, ROCM_PATH=str(root))
    (root / "core").symlink_to("core-7.9")
    assert "core-7.9/lib" in runtime_found(reprise, ROCM_PATH=str(root))


@on_the_double
def test_a_bare_name_does_not_lead_to_an_unknown_release(reprise, built):
    (reprise / "rocm/lib").mkdir(parents=True)
    shutil.copy(built / "lib" / SONAME, reprise / "rocm/lib/libamdhip64.so.8")
    (reprise / "rocm/lib/libamdhip64.so").symlink_to("libamdhip64.so.8")
    assert runtime_found(reprise, ROCM_PATH=str(reprise / "rocm")).startswith("broken: ")


def test_a_runtime_that_is_named_is_the_only_one_tried(reprise):
    found = runtime_found(reprise, REPRISE_HIP_RUNTIME="absent.so")
    assert found.startswith("broken: REPRISE_HIP_RUNTIME names a broken toolkit")


@pytest.fixture
def packed(reprise, application):
    """The application with its code moved to a file, and a function that records it."""
    def section(*options):
        subprocess.run(["objcopy", *options], cwd=reprise.folder, check=True)

    section("--dump-section", ".hip_fatbin=code", application, "packed")
    code, program = (reprise / "code").read_bytes(), (reprise / "packed").read_bytes()
    assert program.count(code) == program.count(b"FPIH\1\0\0\0") == 1
    program = program.replace(code, b"code".ljust(len(code), b"\0"))
    reprise.write("packed", program.replace(b"FPIH\1\0\0\0", b"HIPK\1\0\0\0"))

    double = "libhsa-runtime64-double.so" if TARGET == "cpu" else "packed_code_double.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-D_GNU_SOURCE", f"-I{INCLUDE}", "-o",
                    reprise / double, FOLDER / "packed_code_double.c",
                    *["-DWITH_LOADER"] * (TARGET == "cpu")], check=True)

    def record(*loaded, **env):
        # With the table, a real runtime would never call the double.
        return reprise.run(
            "record", "-o", "a.reprise", "--repeat", 1, "--", "sh", "-c",
            f"LD_PRELOAD=$LD_PRELOAD:./{double} ./packed chain pointers",
            env={"DOUBLE_LOADED": ":".join(loaded), "ROCPROFILER_REGISTER_ENABLED": "0", **env})

    return record


def unbundled(reprise, name, architecture, change=(b"", b"")):
    data = (reprise / "code").read_bytes()
    at = data.index(b"hipv4-amdgcn-amd-amdhsa--" + architecture.encode())
    offset, size = (int.from_bytes(data[at - n:at - n + 8], "little") for n in (24, 16))
    reprise.write(name, data[offset:offset + size].replace(*change))
    return name


def test_code_outside_the_binary_is_taken_from_the_loader(reprise, packed):
    loaded = [] if TARGET != "cpu" else [
        *[unbundled(reprise, "freed", "gfx90a")] * 2, unbundled(reprise, "other-gpu", "gfx1030"),
        unbundled(reprise, "other-file", "gfx90a", (b"stamp", b"decoy")),
        unbundled(reprise, "right", "gfx90a")]
    run = packed(*loaded, DOUBLE_FREED="1")
    assert run.outcome("hip") == (0, "identical"), run.err
    assert run.on("hip")["application"]["launches"] == 6
    (reprise / "code").unlink()
    assert reprise.run("replay", "a.reprise").outcome("hip") == (0, "identical")
    if loaded:
        stream = subprocess.check_output(["zstd", "-dc", reprise / "a.reprise"])
        assert (reprise / "right").read_bytes() in stream and b"decoy" not in stream


@on_the_double
@pytest.mark.parametrize("twins", [False, True])
def test_code_that_cannot_be_picked_out_is_refused(reprise, packed, twins):
    run = packed(*([unbundled(reprise, "one", "gfx90a", (b"clang", b"CLANG")),
                    unbundled(reprise, "two", "gfx90a")] if twins else
                   [unbundled(reprise, "other-gpu", "gfx1030")]))
    assert run.outcome("hip") == (1, "error")
    assert "hipLaunchKernel: its code is outside the binary" in run.on("hip")["reason"]
