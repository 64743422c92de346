"""FFT, Gemm, MatMul and SpMV from the command line, with their oracles against second sources."""

from fractions import Fraction

import numpy as np
import pytest

from harness import ROOT, TARGET

TYPES = {"float16": "f16", "float32": "f32", "float64": "f64", "complex64": "c64",
         "complex128": "c128"}
RANDOM = {"uniform": [-1, 1]}


def buffer(kind, shape, init=None):
    return {"type": kind, "shape": list(shape), **({"init": init} if init else {})}


def reference(reprise, source):
    """The inputs, and the oracle's outputs, of a case that the target passes."""
    assert reprise.record(source, "case.reprise", "--repeat", 1).on()["verdict"] == "close"
    assert reprise.plain("extract", "case.reprise", "-o", "out").status == 0
    return {path.stem: np.load(path) for folder in ("inputs", "golden/ref")
            for path in (reprise / "out" / folder).glob("*.npy")}


def one_step(reprise, op, inputs, output, attributes=None):
    buffers = dict(zip("abc", inputs))
    step = {"op": op, "in": list(buffers), "out": ["y"], "with": attributes or {}}
    return reprise.write("p.yaml", {"name": "p", "buffers": {**buffers, "y": output},
                                    "steps": [step], "outputs": {"y": {}}})


def outcomes(reprise, *tokens):
    run = reprise.on_target("check", *tokens)
    return [(result["verdict"], result.get("reason")) for result in run.results
            if result["target"] == TARGET]


def as_complex(array, pairs):
    if pairs and array.dtype == np.float16:
        array = array[..., 0] + 1j * array[..., 1].astype(float)
    return array.astype(np.clongdouble)


def direct_dft(x, axes, sign):
    for axis in axes:
        n = x.shape[axis]
        angle = 8 * np.arctan(np.longdouble(1)) * (np.outer(range(n), range(n)) % n) / n
        x = np.moveaxis(np.moveaxis(x, axis, -1) @ (np.cos(angle) + sign * 1j * np.sin(angle)), -1,
                        axis)
    return x


@pytest.mark.parametrize("kind", ["complex_forward", "complex_inverse", "real_forward",
                                  "real_inverse"])
@pytest.mark.parametrize("lengths, rest", [
    ([1], "double_op_batch_3"), ([31], "double_ip_batch_700"), ([6, 4], "single_ip_batch_2"),
    ([4, 3, 5], "double_op_batch_2"), ([4, 8], "half_op_batch_3")])
def test_fft_oracle_is_the_direct_transform(reprise, kind, lengths, rest):
    arrays = reference(reprise, f"{kind}_len_{'_'.join(map(str, lengths))}_{rest}")
    x = as_complex(arrays["x"], kind != "real_forward")
    y = as_complex(arrays["y"], kind != "real_inverse")
    n = lengths[-1]
    if kind == "real_inverse":
        weights = [1 if 2 * i % n == 0 else 2 for i in range(x.shape[-1])]
        x = np.pad(x * weights, [(0, 0)] * len(lengths) + [(0, n - len(weights))])
    want = direct_dft(x, range(1, x.ndim), -1 if "forward" in kind else 1)[..., :y.shape[-1]]
    want = want.real if kind == "real_inverse" else want
    assert np.abs(y - want).max() <= np.finfo(arrays["y"].dtype).eps * np.abs(want).max()
    if "forward" in kind:
        assert np.array_equal(arrays["round_trip"], arrays["x"])


def test_fft_worked_by_hand(reprise):
    x = buffer("f32", [4], {"values": [1, 2, 3, 4]})
    program = one_step(reprise, "FFT", [x], buffer("c64", [3]),
                       {"token": "real_forward_len_4_single_op_batch_1"})
    assert list(reference(reprise, program)["y"]) == [10, -2 + 2j, -2]


@pytest.mark.parametrize("share, verdict", [(0.9, "close"), (1.1, "mismatch")])
@pytest.mark.parametrize("everywhere", [False, True])
def test_each_fft_rule_holds_where_it_should(reprise, share, verdict, everywhere):
    """An impulse has a flat spectrum. A copy of it that is off by a known amount is judged."""
    n, limit = 1024, 3.75e-5 * (np.sqrt(10) if everywhere else np.log(1024))
    off = np.ones(n, np.complex64)
    off[slice(None) if everywhere else 5] += limit * share
    np.save(reprise / "off.npy", off)
    program = reprise.write("p.yaml", {
        "name": "p",
        "buffers": {"x": buffer("c64", [n], {"values": [1] + [0] * (n - 1)}),
                    "y": buffer("c64", [n]), "off": {"init": {"file": "off.npy"}}},
        "steps": [{"op": "FFT", "in": ["x"], "out": ["y"],
                   "with": {"token": "complex_forward_len_1024_single_op_batch_1"}}],
        "outputs": {"off": {"expect": {"buffer": "y"}}}})
    assert outcomes(reprise, program)[0][0] == verdict


FFT = "complex_forward_len_8_single_op_batch_2"


def test_layouts_that_only_the_host_has(reprise):
    found = outcomes(
        reprise, FFT + "_istride_1_CP_ostride_2_CI_ioffset_3_5",
        "real_inverse_len_6_5_double_op_batch_2_istride_3_1_HP_ostride_5_1_R",
        "complex_inverse_len_4_4_4_single_op_batch_2_istride_16_4_1_CI_ostride_4_16_1_CI",
        "complex_forward_len_2_3_double_ip_batch_1_istride_3_2_CI_ostride_3_2_CI")
    assert [verdict for verdict, _ in found] == ["close" if TARGET == "cpu" else "skipped"] * 4


def test_tokens_that_cannot_run_say_why(reprise):
    cases = {
        FFT + "0000000000000": ("skipped", "too little memory"),
        FFT + "_idist_9000000000000000000": ("skipped", "too little memory"),
        FFT + "_idist_9000000000000000": ("skipped", "too little"),
        FFT + "_ifield_brick_lower_0": ("invalid", "'upper'"),
        FFT + "_CB_fast": ("invalid", "'fast'"),
        FFT + "_idist_8_idist_8": ("invalid", "'idist' twice"),
        FFT + "_odist_7": ("invalid", "output overlap"),
        FFT + "_ostride_2_CI_odist_4": ("invalid", "output overlap"),
        FFT + "_istride_1_R": ("invalid", "CI or CP"),
        FFT + "_istride_1_1_CI": ("invalid", "more than 1 strides"),
        FFT.replace("op", "ip") + "_idist_9": ("invalid", "one layout"),
        "real_forward_len_8_single_ip_batch_2_idist_8": ("invalid", "twice the other's"),
        FFT.replace("_8_", "_0_"): ("invalid", "is 0"),
        FFT.replace("_8_", "_2_2_2_2_"): ("invalid", "more than 3 lengths"),
        FFT.replace("single", "quad"): ("invalid", "'quad'"),
        "gemm_f32_nc_m_1_n_1_k_1": ("invalid", "'nc'"),
        "gemm_f32_nn_m_1_n_1": ("invalid", "'k'"),
        "gemm_f32_nn_m_9000000000_n_9000000000_k_1": ("skipped", "too little memory"),
        "spmv_f32_csr_alg2_random_m_2_n_2_nnz_5": ("invalid", "cannot have 5 entries"),
        "spmv_f16_csr_alg2_random_m_2_n_2_nnz_1": ("invalid", "'f16'"),
    }
    for token, (verdict, reason) in cases.items():
        ((found, why),) = outcomes(reprise, token)
        assert found == verdict and reason in why, token


@pytest.mark.parametrize("form", ["nn", "nt", "tn", "tt"])
def test_gemm_oracle_is_exact_arithmetic(reprise, form):
    arrays = reference(reprise, f"gemm_f64_{form}_m_3_n_11_k_20")
    a, b = (np.vectorize(Fraction)(arrays[name].T if letter == "t" else arrays[name])
            for name, letter in zip("ab", form))
    want = (a @ b).astype(float)
    assert np.all(np.abs(arrays["c"] - want) <= np.spacing(np.abs(want)))


@pytest.mark.parametrize("kind", ["f16", "f64"])
@pytest.mark.parametrize("shape", [[], [4], [3, 1], [3, 4]])
def test_gemm_scales_and_broadcasts(reprise, kind, shape):
    inputs = [buffer(kind, each, RANDOM) for each in ([5, 3], [5, 4], shape)]
    arrays = reference(reprise, one_step(reprise, "Gemm", inputs, buffer(kind, [3, 4]),
                                         {"transA": 1, "alpha": 0.5, "beta": -2}))
    a, b, c = (arrays[name].astype(np.longdouble) for name in "abc")
    assert np.allclose(arrays["y"], 0.5 * a.T @ b - 2 * c, np.finfo(arrays["y"].dtype).eps, 1e-17)


@pytest.mark.parametrize("a, b", [
    ([5], [5]), ([5], [2, 5, 3]), ([2, 4, 5], [5]), ([2, 3, 4, 5], [2, 3, 5, 9]),
    ([2, 1, 4, 5], [3, 5, 2]), ([3, 0], [0, 2]), ([0, 2, 3], [3, 2])])
def test_matmul_is_numpys(reprise, a, b):
    shape = (np.zeros(a) @ np.zeros(b)).shape
    arrays = reference(reprise, one_step(
        reprise, "MatMul", [buffer("f32", a, RANDOM), buffer("f32", b, RANDOM)],
        buffer("f32", shape)))
    assert np.allclose(arrays["y"], arrays["a"].astype(float) @ arrays["b"], 1e-7, 0)


@pytest.mark.parametrize("op, shapes, attributes, reason", [
    ("Gemm", [[2, 3], [4, 2]], {}, "the inner dimensions differ"),
    ("Gemm", [[2], [2, 2]], {}, "both must be matrices"),
    ("Gemm", [[2, 2], [2, 2], [3]], {}, "does not broadcast to [2, 2]"),
    ("Gemm", [[2, 2], [2, 2]], {"transA": 2}, "transA must be 0 or 1"),
    ("MatMul", [[2, 2, 2], [3, 2, 2]], {}, "do not broadcast"),
    ("MatMul", [[2, 2], [2, 3]], {}, "must be f32[2, 3]"),
    ("FFT", [[4]], {"token": FFT}, "must be c64[2, 8]"),
    ("SpMV", [[2]], {"pattern": "random"}, "either 'matrix', or 'pattern' and 'nnz'"),
    ("SpMV", [[2]], {"matrix": "bad é.mtx"}, "bad é.mtx: line 3: a row of 3"),
    ("SpMV", [[2]], {"matrix": "big.mtx"}, "too large for f32"),
    ("SpMV", [[7]], {"matrix": str(ROOT / "corpus/operators/spmv-hermitian.mtx")}, "is complex")])
def test_steps_that_make_no_sense(reprise, op, shapes, attributes, reason):
    start = "%%MatrixMarket matrix coordinate real general\n2 2 1\n"
    reprise.write("bad é.mtx", start + "3 1 1\n")
    reprise.write("big.mtx", start + "1 1 1e39\n")
    program = one_step(reprise, op, [buffer("f32", shape, RANDOM) for shape in shapes],
                       buffer("f32", [2, 2]), attributes)
    ((verdict, why),) = outcomes(reprise, program)
    assert verdict == "invalid" and reason in why


@pytest.mark.parametrize("dtype, algorithm, transpose", [
    ("float32", "csr_alg2", 0), ("float64", "coo_alg1", 1), ("complex64", "csr_alg1", 1),
    ("complex128", "coo_alg2", 0)])
def test_spmv_oracle_is_exact_arithmetic(reprise, dtype, algorithm, transpose):
    rng = np.random.default_rng(1)
    parts = rng.normal(size=(2, 9, 40)).astype(np.float32) * (rng.random((9, 40)) < 0.6)
    parts[:, [0, 4, 8]] = 0
    field = "complex" if "complex" in dtype else "real"
    parts[1] *= field == "complex"
    written = parts if field == "complex" else parts[:1]
    lines = [" ".join(map(str, [i + 1, j + 1, *written[:, i, j].tolist()]))
             for i, j in zip(*np.nonzero(parts[0]))]
    reprise.write("m.mtx", f"%%MatrixMarket matrix coordinate {field} general\n9 40 {len(lines)}\n"
                  + "\n".join(reversed(lines)))
    re, im = np.vectorize(Fraction)((parts.swapaxes(1, 2) if transpose else parts).astype(float))
    arrays = reference(reprise, one_step(
        reprise, "SpMV", [buffer(TYPES[dtype], re.shape[1:], RANDOM)],
        buffer(TYPES[dtype], re.shape[:1]),
        {"matrix": "m.mtx", "algorithm": algorithm, "transpose": transpose}))
    x, y = (np.vectorize(Fraction)(part.astype(float)) for part in (arrays["a"].real,
                                                                    arrays["a"].imag))
    for found, want in (arrays["y"].real, re @ x - im @ y), (arrays["y"].imag, re @ y + im @ x):
        assert np.allclose(found, want.astype(float), np.finfo(dtype).eps, 1e-18)


def test_a_long_row_of_equal_terms_raises_no_alarm(reprise):
    reprise.write("m.mtx", "%%MatrixMarket matrix array real general\n1 50000\n" + "0.1\n" * 50000)
    program = one_step(reprise, "SpMV", [buffer("f32", [50000], {"fill": 0.7})], buffer("f32", [1]),
                       {"matrix": "m.mtx"})
    assert outcomes(reprise, program)[0][0] == "close"


def test_empty_matrices(reprise):
    tokens = [f"spmv_f32_{algorithm}_random_m_{m}_n_{n}_nnz_0"
              for algorithm in ("csr_alg1", "csr_alg2", "coo_alg1", "coo_alg2")
              for m, n in ((5, 4), (0, 4), (5, 0))]
    assert {verdict for verdict, _ in outcomes(reprise, *tokens)} == {"close"}


def test_bounds_follow_errors_through_a_chain(reprise):
    """The first sums are far less accurate than the later steps' own rounding."""
    reprise.write("m.mtx", "%%MatrixMarket matrix array real general\n1 2\n1\n-1\n")
    program = reprise.write("p.yaml", {
        "name": "p",
        "buffers": {"a": buffer("f32", [2, 20000], {"fill": 0.1}),
                    "b": buffer("f32", [20000], {"fill": 0.7}), "sums": buffer("f32", [2]),
                    "w": buffer("f32", [2], {"values": [1, 2]}), "dot": buffer("f32", []),
                    "spectrum": buffer("c64", [2]), "back": buffer("f32", [2]),
                    "difference": buffer("f32", [1])},
        "steps": [{"op": "MatMul", "in": ["a", "b"], "out": ["sums"]},
                  {"op": "MatMul", "in": ["sums", "w"], "out": ["dot"]},
                  {"op": "FFT", "in": ["sums"], "out": ["spectrum", "back"],
                   "with": {"token": "real_forward_len_2_single_op_batch_1"}},
                  {"op": "SpMV", "in": ["sums"], "out": ["difference"],
                   "with": {"matrix": "m.mtx"}}],
        "outputs": {name: {} for name in ("dot", "spectrum", "back", "difference")}})
    assert outcomes(reprise, program)[0][0] == "close"


@pytest.mark.once
def test_the_corpus_passes(reprise):
    sources = [path for name in ("fft", "gemm", "spmv") for end in ("tokens", "yaml")
               for path in (ROOT / "corpus/operators").glob(f"{name}*.{end}")]
    found = outcomes(reprise, *sources)
    assert len(found) > 80
    assert [each for each in found if each[0] != "close" and "too little" not in each[1]] == []
