"""Host kernels can compute and print, and do nothing else."""

import ctypes
import os
import shlex
import signal
import subprocess
from pathlib import Path

import numpy
import pytest

from harness import REPRISE
from programs import write_scale

CALLS = Path(__file__).with_name("calls.hip")
TEXT, PAGE, HERE = -1, -2, -100


def number_of(call):
    return ctypes.CDLL("libseccomp.so.2").seccomp_syscall_resolve_name(call.encode())


def write_program(reprise, kernel, text, numbers=(), expect=0):
    reprise.write(CALLS.name, CALLS.read_text())
    numpy.save(reprise / "y.npy", numpy.array([expect], numpy.int64))
    letters = list(str(text).encode()) + [0]
    args = ["text", "y"] + [{"i64": number} for number in numbers]
    return reprise.write("k.yaml", {
        "name": "k",
        "skip": {"ref": "one host target is enough"},
        "buffers": {
            "text": {"type": "u8", "shape": [len(letters)], "init": {"values": letters}},
            "y": {"type": "i64", "shape": [1]},
        },
        "steps": [{"kernel": kernel, "source": CALLS.name, "block": [1], "grid": [1],
                   "args": args}],
        "outputs": {"y": {"expect": "y.npy"}},
    })


def make_call(reprise, call, *arguments, text=""):
    numbers = [number_of(call), *arguments, 0, 0, 0, 0][:5]
    return reprise.on_target("check", write_program(reprise, "call", text, numbers))


def assert_forbidden(run, call):
    assert run.outcome() == (1, "crash"), run.err
    assert f"the system call {call} " in run.on()["reason"]


@pytest.mark.parametrize("call, arguments", [
    ("openat", [HERE, TEXT, os.O_RDONLY]),
    ("openat", [HERE, TEXT, os.O_WRONLY | os.O_TRUNC]),
    ("newfstatat", [HERE, TEXT, PAGE]),
    ("unlinkat", [HERE, TEXT]),
    ("truncate", [TEXT, 0]),
    ("execve", [TEXT, PAGE, PAGE]),
    ("socket", [2, 1]),
    ("clone", [signal.SIGCHLD]),
    ("ioctl", [2, 0, PAGE]),
    ("fcntl", [2, 3]),
    ("setsid", []),
    ("prctl", [1, 0]),
    ("io_uring_setup", [1, PAGE]),
])
def test_a_forbidden_call_is_named(reprise, call, arguments):
    canary = reprise.write("canary", "canary")
    run = make_call(reprise, call, *arguments, text=canary)
    assert_forbidden(run, call)
    assert run.on()["reason"].startswith("step 0 (kernel call): ")
    assert (str(canary) in run.on()["reason"]) == (call in ("openat", "newfstatat"))
    assert canary.read_text() == "canary"


def test_other_processes_are_out_of_reach(reprise):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other:
        for call, *arguments in [
            ("kill", other.pid, signal.SIGKILL),
            ("tgkill", other.pid, other.pid, signal.SIGKILL),
            ("ptrace", 16, other.pid),
            ("process_vm_readv", other.pid, PAGE, 1, PAGE),
            ("prlimit64", other.pid, 0, PAGE),
            ("pidfd_open", other.pid),
        ]:
            assert_forbidden(make_call(reprise, call, *map(int, arguments)), call)
        assert other.poll() is None


def without_close_range(reprise):
    double = reprise.write("old_linux_double.c", f"""
        #include <dlfcn.h>
        #include <errno.h>
        static long (*real)(long, ...);
        __attribute__((constructor)) static void find(void)
        {{
            real = dlsym(RTLD_NEXT, "syscall");
        }}
        long syscall(long call, long a, long b, long c, long d, long e, long f)
        {{
            if (call != {number_of("close_range")}) return real(call, a, b, c, d, e, f);
            errno = ENOSYS;
            return -1;
        }}""")
    subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", double, "-o", reprise / "double.so"],
                   check=True)
    return {"LD_PRELOAD": str(reprise / "double.so")}


@pytest.mark.parametrize("old_linux", [False, pytest.param(True, marks=pytest.mark.once)])
def test_only_the_result_and_the_product_can_be_written(reprise, old_linux):
    if old_linux:
        reprise.env.update(without_close_range(reprise))
    # The third is the kernel's own library.
    numbers = map(number_of, ["pwrite64", "lseek", "ftruncate"])
    program = write_program(reprise, "write_everywhere", "!", numbers, expect=3)
    command = shlex.join([str(REPRISE), "check", str(program), "--target", "cpu"])
    done = subprocess.run(f"{command} 9<>canary >log 2>&1", shell=True, cwd=reprise.folder,
                          env=reprise.env)
    assert done.returncode == 0, (reprise / "log").read_text()


def test_the_environment_is_hidden(reprise):
    for name, seen in [("MY_SECRET", 0), ("REPRISE_ANYTHING", 1)]:
        program = write_program(reprise, "has_variable", name, expect=seen)
        assert reprise.on_target("check", program, env={name: "1"}).status == 0


def test_printing_cannot_command_the_terminal(reprise):
    program = write_program(reprise, "print", "é\t\x1b[6n\x9b6n", expect=0)
    run = reprise.on_target("check", program)
    assert run.status == 0 and "é\t?[6n\ufffd?6n\n" in run.err


def linked_with(reprise, source):
    """The environment in which the host's compiler adds this C to the library."""
    subprocess.run(["cc", "-c", "-fPIC", reprise.write("added.c", source)], cwd=reprise.folder,
                   check=True)
    reprise.write("c++", f"""#!/bin/sh
        case "$*" in *unit.so*) exec c++ "$@" {reprise / "added.o"};; *) exec c++ "$@";; esac
    """).chmod(0o755)
    return {"REPRISE_CXX": str(reprise / "c++")}


@pytest.mark.once
def test_a_stored_binary_is_confined_from_its_constructor_on(reprise):
    canary = reprise.write("canary", "")
    env = linked_with(reprise, f"""
        #include <stdlib.h>
        #include <unistd.h>
        __attribute__((constructor)) static void first(void)
        {{
            if (getenv("REPRISE_ARMED")) unlink("{canary}");
        }}""")
    reprise.record(write_scale(reprise), "a.reprise", env=env)
    replay = ["replay", "a.reprise", "--stored-binary"]
    assert reprise.on_target(*replay).outcome() == (0, "identical")
    reprise.env["REPRISE_ARMED"] = "1"
    run = reprise.on_target(*replay)
    assert run.outcome() == (1, "crash") and "the system call unlink" in run.on()["reason"]
    assert canary.exists()


@pytest.mark.once
def test_a_library_may_need_the_compilers_own(reprise):
    env = linked_with(reprise, """
        void *_Znwm(unsigned long), _ZdlPv(void *);
        __attribute__((constructor)) static void new_and_delete(void) { _ZdlPv(_Znwm(1)); }""")
    reprise.record(write_scale(reprise), "a.reprise", env=env)
    assert reprise.on_target("replay", "a.reprise", "--stored-binary").outcome() == (0, "identical")


@pytest.mark.once
def test_without_seccomp_nothing_runs(reprise):
    double = reprise.write("no_seccomp_double.c", """
        #include <errno.h>
        #include <linux/prctl.h>
        int prctl(int option) { errno = EINVAL; return option == PR_SET_SECCOMP ? -1 : 0; }""")
    subprocess.run(["cc", "-shared", "-fPIC", double, "-o", reprise / "double.so"], check=True)
    program = write_program(reprise, "print", "it ran", expect=0)
    run = reprise.on_target("check", program, env={"LD_PRELOAD": str(reprise / "double.so")})
    assert run.outcome() == (1, "error") and "cannot be confined" in run.on()["reason"]
    assert "it ran" not in run.err
