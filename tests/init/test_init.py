"""From a source file to a program that runs."""

import re
from pathlib import Path

import pytest

from harness import TARGET

yaml = pytest.importorskip("yaml")

SOURCE = Path(__file__).with_name("kernels.cu").read_text()
KERNELS = ["saxpy", "matmul", "transpose", "sums::reduce", "gather", "scatter", "histogram",
           "brighten", "smooth", "apply"]


def text_for(reprise, *arguments, source=SOURCE):
    reprise.write("k.cu", source)
    run = reprise.plain("init", "k.cu", "-o", "-", *arguments)
    assert run.status == 0, run.err
    return run.out


def program_for(reprise, kernel, **options):
    program = yaml.safe_load(text_for(reprise, "--kernel", kernel, **options))
    return program.get("sizes"), program["buffers"], program["steps"][0], list(program["outputs"])


def shapes(buffers):
    return {name: buffer["shape"][0] for name, buffer in buffers.items()}


@pytest.mark.once
def test_it_lists_the_kernels_and_its_program_passes(reprise):
    reprise.write("k.cu", SOURCE)
    run = reprise.plain("init", "k.cu")
    assert re.findall(r"^k\.cu:\d+ +([\w:]+)", run.out, re.M) == [*KERNELS, "opaque"]
    assert "k.cu:8 " in run.out and " saxpy(int n, float a, const float *x, float *y)\n" in run.out
    assert "wrote k.yaml for saxpy" in run.out
    assert reprise.on_target("check", "k.yaml").outcome() == (0, "close")


@pytest.mark.once
def test_every_program_passes_unedited(reprise):
    """As one program, so that they are compiled once."""
    whole = {"sizes": {}, "buffers": {}, "steps": [], "outputs": {}}
    for i, kernel in enumerate(KERNELS):
        text = text_for(reprise, "--kernel", kernel)
        own = yaml.safe_load(text)
        names = "|".join([*own.get("sizes", []), *own["buffers"]])
        text = re.sub(rf"(?<![\w.])({names})\b(?!\.cu|: \1$)", rf"\1_{i}", text, flags=re.M)
        for key, part in yaml.safe_load(text).items():
            whole[key] = whole[key] + part if key == "steps" else {**whole[key], **part}
    run = reprise.run("check", "--target", f"ref,{TARGET}", reprise.write("all.yaml", whole))
    assert run.outcome() == (0, "close"), run.err
    assert "warning" not in run.err


def test_guesses_are_marked_and_facts_are_not(reprise):
    lines = text_for(reprise).splitlines()
    marked = [line.split(":")[0].strip() for line in lines if "  # guess" in line]
    assert marked == ["n", "x", "y", "block", "threads", "- {f32"]


def test_an_update_in_place_is_an_input_and_an_output(reprise):
    sizes, buffers, step, outputs = program_for(reprise, "saxpy")
    assert shapes(buffers) == {"x": "n", "y": "n"} and outputs == ["y"]
    assert "uniform" in buffers["y"]["init"]
    assert step["threads"] == ["n"] and step["args"] == [{"i32": "n"}, {"f32": 0.5}, "x", "y"]


def test_a_pointer_that_is_not_const_is_an_output_even_if_no_store_is_seen(reprise):
    source = "__global__ void k(float *x, float *y) { y[threadIdx.x] = x[threadIdx.x]; }"
    _, buffers, _, outputs = program_for(reprise, "k", source=source)
    assert outputs == ["x", "y"] and "uniform" in buffers["x"]["init"]


def test_shapes_follow_the_indices_and_a_full_output_is_poison(reprise):
    sizes, buffers, step, outputs = program_for(reprise, "matmul")
    assert shapes(buffers) == {"a": "m * k", "b": "n * k", "c": "m * n"} and outputs == ["c"]
    assert buffers["c"] == {"type": "f64", "shape": ["m * n"]}
    assert step["threads"] == ["n", "m"] and step["args"][3] == {"u64": "m"}


def test_the_block_is_from_the_tiles_a_launch_or_the_bounds(reprise):
    assert program_for(reprise, "transpose")[2]["block"] == [32, 8]
    _, buffers, step, _ = program_for(reprise, "reduce")
    assert (step["kernel"], step["block"], step["shared"]) == ("sums::reduce<int, 128>", [128], 512)
    _, buffers, step, _ = program_for(reprise, "sums::reduce<real, 2 * TILE>")
    assert (step["block"], step["shared"], buffers["values"]["type"]) == ([64], 512, "f64")
    bounded = "__global__ void __launch_bounds__(3 * 32) k(int *y) { y[threadIdx.x] = 1; }"
    _, buffers, step, _ = program_for(reprise, "k", source=bounded)
    assert step["block"] == [96] and shapes(buffers) == {"y": 96}


def test_indices_stay_in_range(reprise):
    _, buffers, _, _ = program_for(reprise, "gather")
    assert buffers["ids"]["init"] == {"uniform": [0, "tokens - 1"]}
    assert shapes(buffers)["table"] == "tokens * dim"
    sizes, buffers, _, _ = program_for(reprise, "scatter")
    assert sorted(buffers["places"]["init"]["values"]) == list(range(sizes["n"]))
    _, buffers, _, _ = program_for(reprise, "histogram")
    assert buffers["keys"]["init"] == {"uniform": [0, 15]}
    assert buffers["counts"] == {"type": "u32", "shape": [16], "init": {"fill": 0}}


def test_structs_enumerations_defaults_and_variables(reprise):
    sizes, _, step, outputs = program_for(reprise, "brighten")
    assert sizes["pitch"] == "size_x" and outputs == ["pixels"]
    assert step["args"] == [
        {"struct": ["pixels", {"i32x2": ["size_x", "size_y"]}, {"i32": "pitch"}]}, {"i32": 2},
        {"struct": []}, {"bool": 0}]
    _, buffers, step, _ = program_for(reprise, "smooth")
    assert [buffer["type"] for buffer in buffers.values()] == ["f16", "f32", "f32"]
    assert step["symbols"] == {"weights": "weights"} and shapes(buffers)["weights"] == 5
    _, buffers, step, _ = program_for(reprise, "apply")
    assert step["kernel"] == "apply<double, halve>" and shapes(buffers)["pairs"] == 512
    assert buffers["divisors"]["init"]["uniform"][0] == 1


def test_hip_code_for_64_lanes_gets_them(reprise):
    source = """#include <hip/hip_runtime.h>
        __global__ void k(int *y) { y[threadIdx.x] = __shfl_xor(1, LANES / 2); }"""
    assert "\nwave: 64 " in text_for(reprise, "-DLANES=64", source=source)
    assert "wave" not in text_for(reprise, "-DLANES=warpSize", source=source)


def test_windows_text_gives_the_same_program(reprise):
    assert text_for(reprise, source="\ufeff" + SOURCE.replace("\n", "\r\n")) == text_for(reprise)


def test_paths_and_options_hold_from_another_folder(reprise):
    reprise.write("lib dir/real.h", "typedef REAL real;")
    reprise.write("src/a: b.hip", "#include <real.h>\n__global__ void k(real *y) { *y = 1; }")
    run = reprise.plain("init", "src/a: b.hip", "-I", "lib dir", "-DREAL=unsigned short",
                        "-o", "out/")
    assert run.status == 0, run.err
    program = yaml.safe_load((reprise / "out/a: b.yaml").read_text())
    assert program["buffers"]["y"]["type"] == "u16"
    assert program["steps"][0]["source"] == "../src/a: b.hip"
    assert program["steps"][0]["options"] == ["-DREAL=unsigned short", "-I../lib dir"]


def test_it_replaces_nothing(reprise):
    reprise.write("k.cu", SOURCE)
    reprise.write("k.yaml", "mine")
    for arguments in [[], ["-o", "k.cu"]]:
        run = reprise.plain("init", "k.cu", *arguments)
        assert run.status == 2 and "exists, and init replaces nothing" in run.err
    assert reprise.plain("init", "k.cu", "--list").status == 0
    document = reprise.run("init", "k.cu", "--kernel", "matmul").document
    assert (document["program"], document["kernel"]) == ("matmul.yaml", "matmul")
    assert document["kernels"][1]["place"] == "k.cu:14"
    assert {path.name: path.read_text()[:4] for path in reprise.folder.iterdir()} == {
        "k.cu": SOURCE[:4], "k.yaml": "mine", "matmul.yaml": "# Wr"}


@pytest.mark.parametrize("source, arguments, cause", [
    (SOURCE, ["--kernel", "saxpi"], "k.cu has no kernel saxpi"),
    (SOURCE, ["--kernel", "saxpy<int>"], "saxpy is no template"),
    (SOURCE, ["--kernel", "opaque"], "what class Traits is; give --kernel 'opaque<...>'"),
    (SOURCE, ["-I", "nowhere"], "nowhere"),
    ('#include "kernels.cuh"\nint main() {}', [], "headers that were not found: kernels.cuh"),
    ("__global__ void k(int n) {}", [], "k takes no buffer"),
    ("__global__ void k(int *y) {", [], "k.cu:1: error: this '{' is never closed"),
], ids=range(7))
def test_bad_input_is_named(reprise, source, arguments, cause):
    reprise.write("k.cu", source)
    run = reprise.plain("init", "k.cu", *arguments)
    assert run.status == 2 and cause in run.err
    assert [path.name for path in reprise.folder.iterdir()] == ["k.cu"]


def test_code_that_nests_or_recurs_without_end_is_cut_short(reprise):
    loops = "".join(f"for (int i{i} = 0; i{i} < n; i{i}++) " for i in range(150))
    source = f"""struct list {{ list *next; int value; }};
        __device__ int deep(int *y, int n) {{ return deep(y, n) + deep(y + 1, n) + deep(y, 1); }}
        __global__ void k(int *y, list first, int n)
        {{ *y = {"(" * 150}deep(y, n){")" * 150} + deep(y, n); {loops} y[i0] = 1; }}"""
    assert "y" in program_for(reprise, "k", source=source)[3]
