import shutil
import subprocess
from pathlib import Path

import pytest

from harness import ROOT, TARGET, Workspace
from programs import record_scale


@pytest.fixture(autouse=True)
def only_without_a_gpu():
    if TARGET != "cpu":
        pytest.skip("these count on cpu being the only real device")


@pytest.fixture(scope="session")
def originals(tmp_path_factory, code_cache):
    """Under the fault ENDLESS_LOOP `stuck` never ends, and `scale` is unharmed."""
    home = Workspace(tmp_path_factory.mktemp("originals"), code_cache)
    x = {"type": "f32", "shape": ["n"], "init": {"uniform": [-3, -2]}}
    buffers = {"x": x, "y": {"type": "f32", "shape": ["n"]}}
    record_scale(home, "scale.reprise", buffers=buffers)
    record_scale(home, "stuck.reprise")
    program = {
        "name": "copy",
        "sizes": {"n": 1000},
        "buffers": buffers,
        "steps": [{"copy": "x", "to": "y"}],
        "outputs": {"y": {}},
    }
    home.record(home.write("copy.yaml", program), "copy.reprise")
    return home


@pytest.fixture
def corpus(reprise, originals):
    """Makes corpus/00.reprise and so on, from the originals named, and gives their paths."""

    def make(*names):
        (reprise / "corpus").mkdir(exist_ok=True)
        paths = [f"corpus/{i:02}.reprise" for i in range(len(names))]
        for name, path in zip(names, paths):
            shutil.copy(originals / f"{name}.reprise", reprise / path)
        return paths

    return make


@pytest.fixture(scope="session")
def driver_double(tmp_path_factory):
    folder = tmp_path_factory.mktemp("driver")
    # The second file gives every call that the first lacks, as one that succeeds.
    sources = [Path(__file__).with_name("gpus_double.c")]
    sources.append(ROOT / "tests/target/gpu/broken_driver_double.c")
    flags = ["-shared", "-fPIC", f"-I{ROOT}/src", "-DSTATUS=0", "-Wl,--allow-multiple-definition"]
    subprocess.run(["cc", *flags, *sources, "-o", folder / "libcuda.so.1"], check=True)
    return folder


class GpusDouble:
    def __init__(self, reprise, driver_folder):
        self.reprise, self.driver_folder = reprise, driver_folder

    def plug_in(self, count, **scene):
        (self.reprise / "log0").touch()
        scene.update(gpus=count, folder=self.reprise.folder)
        self.reprise.env.update({f"DOUBLE_{key.upper()}": str(scene[key]) for key in scene})
        self.reprise.env["LD_LIBRARY_PATH"] = str(self.driver_folder)

    def logged(self, event):
        lines = map(str.split, (self.reprise / "log0").read_text().splitlines())
        return [int(gpu) for what, gpu in lines if what == event]


@pytest.fixture
def gpus(reprise, driver_double):
    return GpusDouble(reprise, driver_double)
