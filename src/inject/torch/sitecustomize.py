"""`record` puts this folder on PYTHONPATH, so that Python runs this file when it starts. It waits
for PyTorch to be imported, and hands over to the sitecustomize that it hides."""

from __future__ import annotations

import importlib.util
import os
import sys
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import ModuleType

FOLDER = os.path.dirname(os.path.abspath(__file__))
WATCHED = {"torch._C", "torch", "torch._inductor.runtime.triton_heuristics", "triton.runtime.jit"}


class AfterImport:
    """Finds no module itself. It has the loader of a watched one report when it is done."""

    def __init__(self) -> None:
        self.labels: ModuleType | None = None
        self.searching: set[str] = set()

    def imported(self, module: ModuleType) -> None:
        if not self.labels:
            self.labels = ModuleType("reprise_torch")
            self.labels.__file__ = os.path.join(FOLDER, "reprise_torch.py")
            SourceFileLoader("reprise_torch", self.labels.__file__).exec_module(self.labels)
        self.labels.imported(module)

    def find_spec(self, name: str, *unused: object) -> ModuleSpec | None:
        if name not in WATCHED or name in self.searching:
            return None
        self.searching.add(name)
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self.searching.discard(name)
        if not spec or not spec.loader or isinstance(spec.loader, type):
            return spec
        run = spec.loader.exec_module

        def run_and_report(module: ModuleType) -> None:
            run(module)
            if module.__name__ == name:
                try:
                    self.imported(module)
                except Exception as error:
                    print(f"reprise: PyTorch's calls are not labelled: {error}", file=sys.stderr)

        setattr(spec.loader, "exec_module", run_and_report)
        return spec


def hand_over() -> None:
    sys.path[:] = [entry for entry in sys.path if entry != FOLDER]
    own = sys.modules.pop(__name__)
    if importlib.util.find_spec(__name__):
        importlib.import_module(__name__)
    else:
        sys.modules[__name__] = own


sys.meta_path.insert(0, AfterImport())
hand_over()
