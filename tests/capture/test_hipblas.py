"""An application that calls the real hipBLAS."""

import subprocess

import pytest

from abi import require
from harness import ROOT, TARGET
from rocm import INCLUDE


@pytest.fixture
def products(reprise):
    require(INCLUDE, "hipblas/hipblas.h")
    subprocess.run(["c++", "-w", "-D__HIP_PLATFORM_AMD__", f"-I{INCLUDE}", "-o", "products",
                    ROOT / "tests/inject/products.cpp", f"-L{INCLUDE.parent}/lib",
                    f"-Wl,-rpath,{INCLUDE.parent}/lib", "-lhipblas", "-lamdhip64"],
                   cwd=reprise.folder, check=True)
    return "./products"


@pytest.mark.skipif(TARGET == "cuda", reason="it is HIP's")
def test_the_librarys_kernels_replay(reprise, products):
    if TARGET != "hip":
        pytest.skip("it builds, and needs an AMD GPU to run")
    run = reprise.run("record", "-o", "a.reprise", "--repeat", 2, "--", products)
    assert run.outcome("hip") == (0, "identical"), run.err
    assert run.err.split()[:4] == ["330666", "6221", "6863", "330709"]
    assert reprise.run("replay", "a.reprise").outcome("hip") == (0, "identical")
