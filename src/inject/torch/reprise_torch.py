"""Connects PyTorch to the library of labels: builds and loads operators.cpp, which hears of every
operator, and wraps the launches of Triton, which are no operators."""

from __future__ import annotations

import atexit
import ctypes
import functools
import hashlib
import os
import shlex
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from types import ModuleType
from typing import Any, Callable

FOLDER = Path(__file__).parent
# Its calls keep the interpreter's lock. A launcher may have taken it out of LD_PRELOAD.
LABELS = ctypes.PyDLL(str(FOLDER.parent / "labels.so"), ctypes.RTLD_GLOBAL)
OPERATOR = 0


class Failure(Exception):
    pass


class Build:
    """It takes seconds, so it runs beside the application's start, and is kept."""

    def __init__(self, native: ModuleType) -> None:
        torch = Path(str(native.__file__)).parent
        # The layout of PyTorch's classes depends on both definitions.
        self.flags = ["-std=gnu++2a", "-O1", "-w", "-shared", "-fPIC", "-DNDEBUG"]
        self.flags += [f"-D_GLIBCXX_USE_CXX11_ABI={native._GLIBCXX_USE_CXX11_ABI:d}"]
        for root in (torch, Path(sys.base_prefix)):
            self.flags += [f"-I{root}/include", f"-I{root}/include/torch/csrc/api/include"]
        self.flags += [f"-L{torch}/lib", "-ltorch_cpu", "-lc10"]
        installed = os.stat(str(native.__file__))
        sources = [(FOLDER / name).read_bytes() for name in ("operators.cpp", "labels.h")]
        key = repr([self.flags, sources, installed.st_size, installed.st_mtime_ns])
        cache = Path(os.environ.get("REPRISE_CAPTURE_CACHE", FOLDER))
        self.library = cache / f"torch-{hashlib.sha256(key.encode()).hexdigest()[:32]}.so"
        self.compiler: subprocess.Popen[bytes] | None = None
        self.starter = 0

    def start(self) -> None:
        """The child of a fork cannot wait for its parent's compiler."""
        if self.library.exists() or self.starter == os.getpid():
            return
        self.draft = FOLDER / f"operators-{os.getpid()}.so"
        self.log = tempfile.TemporaryFile()
        compiler = shlex.split(os.environ.get("CXX") or "c++")
        try:
            self.compiler = subprocess.Popen(
                [*compiler, FOLDER / "operators.cpp", *self.flags, "-o", self.draft],
                stdin=subprocess.DEVNULL, stdout=self.log, stderr=self.log,
                env={**os.environ, "LD_PRELOAD": "", "LC_ALL": "C"}, start_new_session=True)
        except OSError as error:
            raise Failure(f"that takes a C++ compiler: {compiler[0]}: {error.strerror}") from error
        self.starter = os.getpid()
        atexit.register(self.stop)

    def stop(self) -> None:
        if self.starter == os.getpid() and self.compiler and self.compiler.poll() is None:
            os.killpg(self.compiler.pid, signal.SIGTERM)
            self.compiler.wait()

    def finish(self) -> Path:
        self.start()
        if self.starter != os.getpid() or not self.compiler:
            return self.library
        status = self.compiler.wait()
        with self.log:
            self.log.seek(0)
            lines = self.log.read().decode(errors="replace").splitlines()
        if status:
            cause = next((line for line in lines if "error" in line), f"status {status}")
            raise Failure(f"the compiler failed on PyTorch's headers: {cause}")
        with tempfile.NamedTemporaryFile(dir=self.library.parent, delete=False) as copy:
            copy.write(self.draft.read_bytes())
        os.replace(copy.name, self.library)
        return self.library


def reporting_failure(action: Callable[..., None]) -> Callable[..., None]:
    """The application must run on, whatever goes wrong here."""

    @functools.wraps(action)
    def guarded(*arguments: Any) -> None:
        try:
            action(*arguments)
        except Exception as error:
            why = str(error) if isinstance(error, Failure) else repr(error)
            LABELS.reprise_labels_fail(why.encode(errors="replace"))

    return guarded


build: Build | None = None
operators: ctypes.PyDLL | None = None


@reporting_failure
def listen(torch: ModuleType) -> None:
    global operators
    assert build
    library = ctypes.PyDLL(str(build.finish()))
    folder = os.path.dirname(str(torch.__file__))
    LABELS.reprise_labels_read_python(ctypes.py_object(torch.nn.Module), os.fsencode(folder))
    LABELS.reprise_label_begin.restype = ctypes.c_void_p
    library.reprise_torch_listen()
    operators = library


def describe(label: ctypes.c_void_p, name: str, value: object) -> None:
    """Inductor's names say what a kernel reads and writes; any other tensor may be both."""
    assert operators
    if isinstance(value, sys.modules["torch"].Tensor):
        for is_output, excluded in ((False, "out_ptr"), (True, "in_ptr")):
            if not name.startswith(excluded):
                operators.reprise_torch_describe(
                    label, name.encode(), is_output, ctypes.c_void_p(value._cdata))
    elif isinstance(value, int):
        LABELS.reprise_label_integers(
            label, name.encode(), ctypes.byref(ctypes.c_int64(value)), ctypes.c_size_t(1))
    elif isinstance(value, float):
        LABELS.reprise_label_reals(
            label, name.encode(), ctypes.byref(ctypes.c_double(value)), ctypes.c_size_t(1))


def label_launches(owner: Any, function_of: Callable[[Any], Any]) -> None:
    """`owner.run` launches the Triton function that `function_of` gives."""
    run = owner.run

    @functools.wraps(run)
    def labelled(self: Any, *arguments: object, **keywords: object) -> object:
        function = function_of(self)
        names = getattr(function, "arg_names", None)
        if not operators or names is None:
            return run(self, *arguments, **keywords)
        name = getattr(self, "inductor_meta", {}).get("kernel_name") or function.__name__
        label = ctypes.c_void_p(LABELS.reprise_label_begin(name.encode(), OPERATOR, False))
        whole = False
        try:
            for parameter, value in {**dict(zip(names, arguments)), **keywords}.items():
                if parameter in names:
                    describe(label, parameter, value)
            result = run(self, *arguments, **keywords)
            whole = True
            return result
        finally:
            LABELS.reprise_label_end(label, whole)

    owner.run = labelled


@reporting_failure
def imported(module: ModuleType) -> None:
    global build
    if module.__name__ == "torch._C":
        LABELS.reprise_labels_expect()
        build = Build(module)
        build.start()
    elif module.__name__ == "torch" and module.backends.cuda.is_built():
        # A launcher imports PyTorch too, and never starts a GPU.
        module.cuda._lazy_call(lambda: listen(module))
    elif module.__name__ == "torch":
        listen(module)
    elif module.__name__ == "triton.runtime.jit":
        label_launches(module.JITFunction, lambda kernel: kernel)
    else:
        label_launches(module.CachingAutotuner, lambda tuner: tuner.fn)
