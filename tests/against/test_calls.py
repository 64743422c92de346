"""`check --against`: which changes of a call are harmless, and whom it names for the others."""

import re

import numpy as np
import pytest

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


def test_an_added_clone_and_a_factor_that_moved(compare):
    assert passes(compare(layers(), layers(1, norm0=lambda it, a: it.clone(it.scale(a, 0.7))))) \
        == "identical"
    before = layers(product1=lambda it, a, b: it.product(it.scale(a, 0.3), b))
    after = layers(product1=lambda it, a, b: it.scale(it.product(a, b), 0.3))
    assert passes(compare(before, after)) == "drift"
    wrong = layers(product1=lambda it, a, b: it.scale(it.product(a, b), 0.31))
    assert blamed(compare(before, wrong)) == ("model.layers.1.product", "aten::mul")


def test_a_call_that_is_gone_is_named(compare):
    result = compare(layers(), layers(norm1=lambda it, a: a))
    assert blamed(result) == ("model.layers.1.join", "aten::sub")
    assert result["reason"].startswith(
        "model.layers.1.norm (aten::mul, model.py:41): only the baseline has this call")


def test_calls_with_no_partner_do_not_pass_by_being_chaotic(compare):
    def chaotic(name, factor):
        return lambda it, a: it.apply(name, "fold", {"self": it.scale(a, factor, name=name)})

    result = compare(layers(norm2=chaotic("my::old", 70)), layers(norm2=chaotic("my::new", 71)))
    assert (result["status"], result["verdict"]) == (125, "unchecked"), result["text"]
    assert "(my::new, model.py:41): not compared" in result["reason"]


def test_a_warm_up_is_not_taken_for_the_run(compare):
    def network(warms_up, kernel):
        it = Network()
        values, weight = it.upload(random(0, 16, 64)), it.upload(random(1, 64, 64))
        for _ in range(1 + warms_up):
            result = it.product(it.product(values, weight, kernel), weight)
        it.read(result)
        return it

    result = compare(network(False, "product"), network(True, "product_backwards"))
    assert passes(result) == "drift" and result["calls"]["errors"][0]["index"] == 4


def test_a_kernel_that_is_no_operator(compare):
    def bare(kernel, factor=0.7):
        return lambda it, a: it.launch(kernel, it.empty(a["shape"]), a, x=factor)

    old = layers(norm1=bare("scale"))
    assert passes(compare(old, layers(1, norm1=bare("scale"), **HARMLESS))) == "drift"
    wrong = compare(old, layers(1, norm1=bare("scale_short")))
    assert wrong["status"] == 1 and wrong["kernel"] == "scale_short"
    doubtful = compare(old, layers(1, norm1=bare("scale", 0.70003)))
    assert doubtful["status"] == 125 and "could not be measured" in doubtful["reason"]


def test_random_calls_are_compared_only_under_one_state(compare):
    def dropout(seed, kernel="philox_dropout", p=0.25):
        return {"norm1": lambda it, a: it.apply("my::dropout", kernel, {"self": a}, seed, p=p)}

    old = layers(**dropout(3))
    assert passes(compare(old, layers(1, **dropout(3), **HARMLESS))) == "drift"
    other = compare(old, layers(1, **dropout(5)))
    assert (other["status"], other["call"]["name"]) == (125, "my::dropout")
    assert blamed(compare(old, layers(**dropout(3, "philox_dropout_large", 0.5))))[1] == "my::dropout"
    later = compare(old, layers(1, **dropout(5), norm2=norm_by("scale_large")))
    assert blamed(later)[0] == "model.layers.2.norm"


def test_a_tie_may_go_either_way(compare):
    def network(kernel, margin=0):
        it, scores = Network("bf16"), random(0, 8, 64)
        scores[3, [5, 9]] = 7 + margin, 7
        it.read(it.argmax(it.upload(scores), kernel))
        return it

    result = compare(network("argmax"), network("argmax_last"))
    assert passes(result) == "drift" and "a choice flips within its noise" in result["details"]
    assert blamed(compare(network("argmax", 1), network("scale", 1)))[1] == "aten::argmax"


def cancelling(name, kernel, weight=1.0, others=0, variant=0):
    """A sum that cancels, under a name of its own, and that is moved on much later."""
    it, weights = Network("f32", variant), random(1, 32, 8)
    weights = np.vstack([weights, -weights * 0.9999])
    weights[0, 0] *= weight
    values, weights = it.upload(np.hstack([random(0, 16, 32)] * 2)), it.upload(weights)
    found = it.apply(name, kernel, {"a": values, "b": weights}, result=it.empty([16, 8]))
    for _ in range(others):
        it.scale(first_row(found), 2, name="my::tuning", result=it.empty([1, 8]))
    it.scope = "later"
    it.scale(values, 2)
    it.read(it.clone(found))
    return it


def test_the_noise_of_calls_with_no_partner_follows_their_uploads_and_their_moves(compare):
    old = cancelling("my::old", "product", others=1100)
    assert passes(compare(old, cancelling("my::new", "product_backwards", variant=1))) == "drift"
    assert blamed(compare(old, cancelling("my::new", "product_short")))[1] == "my::new"
    changed = compare(old, cancelling("my::new", "product", weight=1 + 2e-7))
    assert blamed(changed)[1] == "my::new" and "was uploaded with other values" in changed["reason"]
