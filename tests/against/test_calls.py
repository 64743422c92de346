"""`check --against`: which changes of a call are harmless, and whom it names for the others."""

import re

import numpy as np
import pytest

from calls import Calls
from changes import HARMLESS, TYPES, blamed, norm_by, passes, product_by
from networks import Network, first_row, layers, random, transposed


def test_other_addresses_change_nothing(compare):
    result = compare(layers(), layers(1))
    assert passes(result) == "identical"
    assert [result["calls"][key] for key in ("checked", "changed", "wrong")] == [9, 0, 0]


def test_another_order_of_a_sum_drifts_and_later_calls_inherit_nothing(compare):
    result = compare(layers(), layers(1, **HARMLESS))
    assert passes(result) == "drift"
    assert result["reason"] == "1 call changed within its noise (1 aten::mm)"
    assert [it["scope"] for it in result["calls"]["errors"]] == ["model.layers.0.product"]
    assert sum(it["error"] > 0 for it in result["sampled_errors"]) == 9
    assert compare(layers(), layers(1, **HARMLESS), "--exact")["status"] == 1


@pytest.mark.parametrize("element_type", TYPES)
@pytest.mark.parametrize("change", [
    norm_by("scale_large"),
    lambda it, a: it.scale(a, 0.714),
    lambda it, a: it.apply("aten::div", "scale", {"self": it.scale(a, 0.7)}, 1.02)])
def test_a_norm_2_percent_too_large_behind_a_harmless_change(compare, element_type, change):
    result = compare(layers(0, element_type), layers(1, element_type, norm1=change, **HARMLESS))
    assert blamed(result)[0] == "model.layers.1.norm"
    assert re.search(r"model.py:41\): error (1\.9|2|2\.1)% RMS, [\d.e+]+ times its rounding noise",
                     result["reason"])
    assert ("1 earlier call changed" in result["details"]) or element_type == "bf16"


def test_tf32_is_a_fault_unless_the_baseline_allowed_it(compare):
    allowed = product_by("product_tf32", allow_tf32=1)
    result = compare(layers(product1=product_by("product", allow_tf32=0)), layers(product1=allowed))
    assert blamed(result) == ("model.layers.1.product", "aten::mm")
    assert "its argument allow_tf32 was 0, and is 1\nthe baseline is nearer" in result["details"]
    assert passes(compare(layers(product1=product_by("product", allow_tf32=1)),
                          layers(product1=allowed))) == "drift"


def test_a_mended_call_is_no_regression(compare):
    result = compare(layers(product1=product_by("product_short")), layers(1))
    assert passes(result) == "drift"
    assert "product (aten::mm, model.py:41): mended; the new result is nearer" in result["details"]
    both_wrong = compare(layers(product1=product_by("product_short")),
                         layers(product1=product_by("product_tf32")))
    assert blamed(both_wrong) and "the new result is nearer" in both_wrong["details"]


@pytest.mark.parametrize("element_type", TYPES)
def test_a_few_wrong_elements_and_their_map(compare, element_type):
    result = compare(layers(0, element_type, norm2=norm_by("scale", name="my::norm")),
                     layers(1, element_type, norm2=norm_by("scale_short", name="my::norm")))
    assert blamed(result) == ("model.layers.2.norm", "my::norm")
    assert "8 of 1024 elements differ, by up to" in result["reason"]
    tensor = result["calls"]["tensor"]
    assert (tensor["first_bad"], tensor["bad"]) == (1016, 8)
    assert tensor["survey"]["map"] == ["." * 64] * 15 + ["." * 56 + "9" * 8]


def test_a_nan(compare):
    result = compare(layers(), layers(norm0=norm_by("scale_to_nan")))
    assert blamed(result)[0] == "model.layers.0.norm"
    assert "1 of 1024 elements differs, by a NaN" in result["reason"]


def test_large_values_hide_no_fault_among_small_ones(compare):
    def network(kernel):
        it, values = Network("bf16"), random(0, 16, 64)
        values[:, ::32] *= 1e4
        it.read(it.scale(it.upload(values), 0.7, "scale_large" if kernel else "scale"))
        return it

    assert blamed(compare(network(False), network(True)))


def test_what_the_baseline_leaves_unwritten_is_no_result(compare):
    def network(variant):
        it = Network("f32", variant)
        padded = it.scale(it.upload(random(0, 4, 64)), 2, "scale_first_row", name="my::pad")
        it.read(it.scale(first_row(padded), 3))
        return it

    assert passes(compare(network(0), network(1))) == "identical"


def test_noise_is_measured_where_a_sum_cancels(compare):
    def network(kernel):
        it, weights = Network(), random(1, 32, 8)
        values = np.hstack([random(0, 16, 32)] * 2)
        # Nothing but rounding is left, and no oracle knows the call.
        it.read(it.apply("my::product", kernel, {
            "a": it.upload(values), "b": it.upload(np.vstack([weights, -weights]))},
            result=it.empty([16, 8])))
        return it

    result = compare(network("product"), network("product_backwards"))
    assert passes(result) == "drift" and result["calls"]["errors"][0]["error"] > 0.5


def test_a_call_in_place_is_run_again_from_its_first_values(compare):
    def in_place(kernel):
        return lambda it, a: it.scale(a, 0.7, kernel, name="my::norm_", result=a)

    result = compare(layers(norm1=in_place("scale")), layers(1, norm1=in_place("scale_large")))
    assert blamed(result) == ("model.layers.1.norm", "my::norm_")
    assert result["calls"]["errors"][-1]["noise_ratio"] > 1e4


def test_tensors_cross_by_their_index(compare):
    def other_layout(it, a, b):
        return it.apply("aten::mm", "product_backwards", {"self": a, "mat2": b},
                        result=transposed(it.empty([64, 16])))

    assert passes(compare(layers(), layers(1, product1=other_layout))) == "drift"


def test_random_calls_are_compared_only_under_one_state(compare):
    def dropout(seed, kernel="philox_dropout", p=0.25):
        return {"norm1": lambda it, a: it.apply("my::dropout", kernel, {"self": a}, seed, p=p)}

    old = layers(**dropout(3))
    assert passes(compare(old, layers(1, **dropout(3), **HARMLESS))) == "drift"
    other = compare(old, layers(1, **dropout(5)))
    assert (other["status"], other["call"]["name"]) == (125, "my::dropout")
    other_rate = compare(old, layers(**dropout(3, "philox_dropout_large", 0.5)))
    assert blamed(other_rate)[1] == "my::dropout"
    later = compare(old, layers(1, **dropout(5), norm2=norm_by("scale_large")))
    assert blamed(later)[0] == "model.layers.2.norm"


def test_a_tie_may_go_either_way(compare):
    def network(kernel):
        it, scores = Network("bf16"), random(0, 8, 64)
        scores[3, [5, 9]] = 7
        it.read(it.argmax(it.upload(scores), kernel))
        return it

    result = compare(network("argmax"), network("argmax_last"))
    assert passes(result) == "drift" and "a choice flips within its noise" in result["details"]
    assert blamed(compare(network("argmax"), network("argmax_or_zero")))[1] == "aten::argmax"


def test_an_integer_may_move_only_as_far_as_a_nudge_takes_it(compare):
    def network(factor):
        it = Network("bf16")
        values = it.upload(np.random.default_rng(0).uniform(1.1, 1.9, (16, 64)))
        it.read(it.apply("my::quantise", "scale", {"x": values}, factor, it.empty([16, 64], "i64")))
        return it

    assert blamed(compare(network(127), network(120)))


def test_a_call_that_overwrites_what_the_baseline_keeps(compare):
    def network(kernel):
        it = Network()
        cache = it.upload(random(5, 4, 64))
        it.scale(it.upload(random(0, 4, 64)), 2, kernel, name="my::store_row", result=cache)
        it.read(it.scale(cache, 3))
        return it

    result = compare(network("scale_first_row"), network("scale"))
    assert blamed(result)[1] == "aten::mul" and "it comes from my::store_row" in result["details"]


def test_state_that_a_call_does_not_declare_is_not_taken_for_noise(compare):
    def network(factor):
        it = Network()
        values, state = (it.upload(random(seed, 16, 64)) for seed in (0, 1))
        it.launch("add", state, state, values)
        result = it.launch("scale", it.empty([16, 64]), state, x=factor)
        it.label("my::step", [2, 3], {"x": values}, [result])
        it.read(result)
        return it

    assert blamed(compare(network(1), network(2)))[1] == "my::step"


@pytest.mark.once
def test_an_oracle_does_not_acquit_by_a_sample(compare):
    def network(is_new):
        it, a, b = Calls(), random(0, 128, 8192), random(1, 8192, 128)
        result = a[:, ::-1].copy() @ b[::-1].copy() if is_new else a @ b
        result[5, :32] += 100 * is_new
        it.read(it.call("aten::mm", {"self": a, "mat2": b}, result))
        return it

    assert blamed(compare(network(0), network(1)))[1] == "aten::mm"
