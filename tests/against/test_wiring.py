"""`check --against`: calls that are right, and get other inputs; and what the host does."""

import numpy as np
import pytest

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
        it.apply("aten::index_copy_", "scale_first_row", {"source": values, "self": cache}, 1, cache)
        it.read(it.scale(part(cache), 3))
        return it

    assert passes(compare(network(0, first_row), network(1, first_row))) == "identical"
    assert blamed(compare(network(0, dict), network(1, dict)))[1] == "aten::mul"


def test_read_backs_that_only_one_side_has(compare):
    def and_more(it, values):
        it.read(values)
        it.read(it.scale(first_row(values), 2, name="my::extra"))

    added = compare(layers(), layers(end=and_more))
    assert (added["status"], added["call"]["name"]) == (125, "my::extra")
    lost = compare(layers(end=and_more), layers())
    assert lost["status"] == 1 and "the baseline reads back read.1, f32[1, 64]," in lost["reason"]


# Both orders of the sum give 1 and 1 + 2^-23, in other places.
TIED = np.array([[1, 2.0 ** -24], [2.0 ** -24, 2.0 ** -24], [2.0 ** -24, 1]]), np.ones((1, 3))


def generation(flips, rounds=3, through_host=True, fault=None, ending=None):
    it = Network("f32", flips)
    weights, ones, table = map(it.upload, (*TIED, random(0, 2, 64)))
    for at in range(rounds):
        it.scope = "head"
        token = it.argmax(it.product(ones, weights, "product_backwards" if flips else "product"))
        it.read(token)
        if through_host:
            token = it.upload(np.array([[1 - flips]]))
        it.scope = "body"
        it.read(it.scale(it.rows(table, token), 0.7, "scale_large" if at == fault else "scale"))
    if ending:
        it.read(it.scale(table, 2, name=ending))
    return it


@pytest.mark.parametrize("through_host", [False, True])
def test_tokens_that_diverge_are_told_and_later_faults_still_found(compare, through_host):
    old = generation(False, through_host=through_host)
    result = compare(old, generation(True, through_host=through_host))
    assert passes(result) == "drift" and result["calls"]["checked"] == 12
    assert "head (aten::argmax, model.py:41): a choice flips within its noise, and read.0 differs" \
        in result["details"]
    assert blamed(compare(old, generation(True, through_host=through_host, fault=2)))[0] == "body"


def test_it_stops_where_the_runs_part(compare):
    for rounds in 2, 5:
        result = compare(generation(False), generation(True, rounds))
        assert passes(result) == "drift" and "part" in result["details"]
    unseen = compare(generation(False), generation(True, 5, ending="my::ending"))
    assert (unseen["status"], unseen["call"]["name"]) == (125, "my::ending")
    assert compare(generation(False), generation(False, 2))["status"] == 1


def test_a_call_that_holds_a_read_back_is_not_run_on_other_inputs(compare):
    def network(flips):
        it = Network("f32", flips)
        weights, ones = map(it.upload, TIED)
        for _ in range(2):
            scores = it.product(ones, weights, "product_backwards" if flips else "product")
            count = it.argmax(scores)
            it.read(count)
            calls, steps = it.program["calls"], it.program["steps"]
            calls.pop()
            calls[-1].update(name="aten::nonzero", steps=[len(steps) - 2, len(steps) - 1])
        return it

    result = compare(network(False), network(True))
    assert passes(result) == "drift" and "a count that it reads back flips" in result["details"]
    assert result["calls"]["checked"] == 1


def test_what_the_host_makes_of_a_read_back_is_not_judged(compare):
    def network(variant, factor, uploaded):
        it = layers(variant, **(HARMLESS if variant else {}))
        it.scope = "after"
        it.read(it.scale(it.upload(np.full((4, 4), uploaded)), factor))
        return it

    old = network(0, 1.5, 2)
    assert compare(old, network(1, 1.5, 3))["status"] == 125
    assert blamed(compare(old, network(1, 1.53, 2)))[0] == "after"
    assert blamed(compare(old, network(0, 1.5, 3)))[0] == "after"
