"""Compiling a table of calls against a vendor's headers."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from harness import ROOT
from rocm import INCLUDE as ROCM

CUDA = Path(os.environ.get("CUDA_INCLUDE", "/usr/local/cuda/include"))

# Pointers and 64-bit integers travel alike. What a pointer points to must have the same size,
# unless either side leaves it opaque.
SAME_ABI = r"""
#include <cstddef>
#include <type_traits>

template <class T, class = void> constexpr size_t size_of = 0;
template <class T>
constexpr size_t size_of<T, std::enable_if_t<std::is_scalar_v<T>>> = sizeof(T);
template <class T> constexpr size_t pointee =
    std::is_pointer_v<T> ? size_of<std::remove_pointer_t<T>> : 0;
template <class A, class B> constexpr bool alike =
    std::is_scalar_v<A> && std::is_scalar_v<B> && sizeof(A) == sizeof(B) &&
    std::is_floating_point_v<A> == std::is_floating_point_v<B> &&
    (!pointee<A> || !pointee<B> || pointee<A> == pointee<B>);

template <class... Ours> struct row {
    template <class R, class... Theirs, class = std::enable_if_t<
        sizeof...(Ours) == sizeof...(Theirs) && alike<R, int>>>
    static constexpr bool fits(R (*)(Theirs...)) { return (alike<Ours, Theirs> && ...); }
};
template <class... Ours> row<Ours...> row_of(int (*)(Ours...));
#define OWN(field, symbol, parameters) \
    static_assert(decltype(row_of((int (*) parameters) nullptr))::fits(&symbol), #symbol);
#define HIP(field, hip, cuda, parameters) OWN(field, hip, parameters)
#define CUDA(field, hip, cuda, parameters) OWN(field, cuda, parameters)
#define SAME(ours, theirs) static_assert(size_t(ours) == size_t(theirs), #theirs);
"""


def require(folder, header):
    """Skips the test without this header, unless CUDA_INCLUDE has promised it, as it does in CI."""
    if not (folder / header).exists():
        assert folder != CUDA or "CUDA_INCLUDE" not in os.environ, f"no {header} in CUDA_INCLUDE"
        pytest.skip(f"no {header} in {folder}")


def complaints(headers, checks):
    command = [
        "g++",
        "-std=c++17",
        "-fsyntax-only",
        "-w",
        "-D__HIP_PLATFORM_AMD__",
        "-D__HIP_DISABLE_CPP_FUNCTIONS__",
        f"-I{ROOT}/src",
        f"-I{CUDA}",
        f"-I{ROCM}",
        "-xc++",
        "-",
    ]
    text = headers + SAME_ABI + checks
    return subprocess.run(command, input=text, text=True, capture_output=True).stderr


def names_in(header, *tables):
    """The first vendor's symbol in each row of these tables."""
    rows = " ".join(f"{table}(NAME)" for table in tables)
    text = f'#include "{header}"\n#define NAME(field, symbol, ...) symbol\nnames: {rows}'
    expanded = subprocess.check_output(["cpp", "-P", f"-I{ROOT}/src"], input=text, text=True)
    return set(expanded.split("names:")[1].split())


def exported(library):
    listing = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True)
    return set(re.findall(r" T (\w+)", listing))
