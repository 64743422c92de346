"""`check --against`: calls that are right, and get other inputs."""

import numpy as np
import pytest

from calls import Bf16
from changes import HARMLESS, TYPES, blamed, passes
from networks import Network, first_row, layers, random


def join_by(name, kernel, swapped):
    return lambda it, a, b: it.apply(
        name, kernel, dict(zip(("self", "other"), (b, a) if swapped else (a, b))))


def test_swapped_operands_unless_they_commute(compare):
    result = compare(layers(), layers(1, join1=join_by("aten::sub", "subtract", True), **HARMLESS))
    assert blamed(result) == ("model.layers.1.join", "aten::sub")
    assert "its input self is another tensor" in result["reason"]
    assert ("it comes from model.layers.0.join (aten::sub, model.py:41); in the baseline, from "
            "model.layers.1.norm") in result["details"]
    assert passes(compare(layers(join1=join_by("aten::add", "add", False)),
                          layers(1, join1=join_by("aten::add", "add", True)))) == "identical"


@pytest.mark.parametrize("element_type", TYPES)
def test_one_changed_weight_however_little_it_does(compare, element_type):
    def changed(weights):
        weights[3, 5] *= 1.01
        return weights

    def through_a_copy(it, a, b):
        return it.product(a, it.clone(b))

    result = compare(layers(0, element_type),
                     layers(1, element_type, weight2=changed, product2=through_a_copy, **HARMLESS))
    assert blamed(result) == ("model.layers.2.product", "aten::mm")
    assert "mat2 was uploaded with other values than the baseline's: 1 of 4096" in result["reason"]
    assert result["calls"]["tensor"]["first_bad"] == 3 * 64 + 5


def masked(variant, where, ahead, kernel="mask"):
    it = Network("f32", variant)
    scores = it.product(it.upload(random(0, 16, 64)), it.upload(random(1, 64, 16)),
                        "product_backwards" if variant else "product")
    it.scope = "mask"
    mask = (it.upload(np.triu(np.full((16, 16), -np.inf), 1 + ahead)) if where == "host" else
            it.apply("aten::triu", kernel, {}, ahead, it.empty([16, 16]), diagonal=ahead))
    it.scope = "attention"
    it.read(it.apply("aten::relu", "relu", {
        "self": it.apply("aten::add", "add", {"self": scores, "other": mask})}))
    return it


@pytest.mark.parametrize("where, scope", [("device", "mask"), ("host", "attention")])
def test_a_mask_one_token_ahead(compare, where, scope):
    assert blamed(compare(masked(0, where, 0), masked(1, where, 1)))[0] == scope


def test_a_mask_may_be_made_elsewhere_or_be_finite(compare):
    assert passes(compare(masked(0, "host", 0), masked(1, "device", 0, "mask_finite"))) == "drift"
    assert blamed(compare(masked(0, "host", 0), masked(1, "device", 1)))[0] == "mask"


def test_memory_that_a_call_only_passes_on(compare):
    def network(variant, part):
        it = Network("f32", variant)
        cache, values = it.empty([4, 64]), it.upload(random(0, 4, 64))
        it.apply("aten::index_copy_", "scale_first_row", {"source": values, "self": cache}, 1,
                 cache)
        it.read(it.scale(part(cache), 3))
        return it

    assert passes(compare(network(0, first_row), network(1, first_row))) == "identical"
    assert blamed(compare(network(0, dict), network(1, dict)))[1] == "aten::mul"


def test_a_weight_that_no_step_uploads(compare):
    def network(factor):
        it, weights = Network("bf16"), random(1, 64, 64)
        weights[3, 5] *= factor
        it.read(it.product(it.upload(random(0, 16, 64)), it.tensor(Bf16(weights))))
        return it

    assert blamed(compare(network(1), network(1.02)))[1] == "aten::mm"


def test_a_warm_up_on_memory_that_nobody_wrote(compare):
    def network(variant):
        it = Network("f32", variant)
        weights = it.upload(random(1, 64, 64))
        it.product(it.empty([16, 64]), weights)
        it.read(it.product(it.upload(random(0, 16, 64)), weights))
        return it

    assert passes(compare(network(0), network(1)))


def test_the_result_of_another_call_however_alike(compare):
    def network(which):
        it = Network()
        values = it.upload(random(0, 16, 64))
        made = [it.scale(values, factor) for factor in (0.7, 0.7000001)]
        it.read(it.apply("aten::sub", "subtract", {"self": made[which], "other": values}))
        it.read(it.apply("aten::add", "add", dict(zip(("self", "other"), made))))
        return it

    assert blamed(compare(network(0), network(1)))[1] == "aten::sub"
