"""`check --against`: what the host reads, and what it may make of that."""

import numpy as np
import pytest

from calls import Calls
from changes import HARMLESS, TIED, blamed, passes
from networks import Network, first_row, layers, random


def test_read_backs_that_only_one_side_has(compare):
    def and_more(it, values):
        it.read(values)
        it.read(it.scale(first_row(values), 2, name="my::extra"))

    added = compare(layers(), layers(end=and_more))
    assert (added["status"], added["call"]["name"]) == (125, "my::extra")
    lost = compare(layers(end=and_more), layers())
    assert lost["status"] == 1 and "the baseline reads back read.1, f32[1, 64]," in lost["reason"]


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


@pytest.mark.parametrize("fault", ["weight", "factor", "swap"])
def test_a_flip_excuses_nothing_that_cannot_follow_from_it(compare, fault):
    def network(is_new):
        it, fails = Network(), {fault: is_new}.get
        weights, ones, values = map(it.upload, (*TIED, random(0, 16, 64)))
        later = it.upload(random(1, 64, 64) * (2 if fails("weight") else 1))
        it.read(it.argmax(it.product(ones, weights, "product_backwards" if is_new else "product")))
        it.scope = "block"
        pair = it.scale(it.product(values, later), 7 if fails("factor") else 0.7), values
        it.read(it.apply("aten::sub", "subtract",
                         dict(zip(("self", "other"), pair[::-1] if fails("swap") else pair))))
        return it

    assert blamed(compare(network(False), network(True)))[0] == "block"


def test_a_row_that_the_host_picks_by_its_token_ends_the_comparison(compare):
    def network(flips):
        it, token = Network(), 0
        weights, ones, table = map(it.upload, (*TIED, random(0, 2, 64)))
        for _ in range(2):
            row = first_row(table)
            row["ranges"][0]["offset"] += 256 * token
            it.read(it.scale(row, 2))
            scores = it.product(ones, weights, "product_backwards" if flips else "product")
            it.read(it.argmax(scores))
            token = 1 - flips
        return it

    result = compare(network(False), network(True))
    assert passes(result) == "drift" and "the runs part at" in result["details"]


def test_harmless_changes_that_end_in_a_nan(compare):
    def network(kernel):
        it = Network()
        weights, ones, mean = map(it.upload, (*TIED, np.array([[0, 1 + 2.0 ** -23]])))
        variance = it.apply("aten::sub", "subtract",
                            {"self": it.product(ones, weights, kernel), "other": mean})
        it.read(it.apply("aten::sqrt", "root", {"self": variance}))
        return it

    result = compare(network("product"), network("product_backwards"))
    assert result["status"] == 1 and "read.0 has a NaN or an infinity" in result["reason"]
    assert passes(compare(network("product_backwards"), network("product"))) == "drift"


def test_a_read_back_inside_a_call(compare):
    def network(factor, kernel="product", later="scale"):
        it = Network()
        values = it.product(it.upload(random(0, 16, 64)), it.upload(random(1, 64, 64)), kernel)
        result, logged = it.empty([16, 64]), it.empty([16, 64])
        it.read_unlabelled(it.launch("scale", logged, values, x=factor))
        it.launch("scale", result, values, x=2)
        it.label("my::logging", [3, 4, 5], {"x": values}, [result])
        it.read(it.scale(result, 2, later))
        return it

    assert blamed(compare(network(1), network(9)))[1] == "my::logging"
    assert compare(network(1), network(9, "product_backwards"))["status"] == 125
    later = compare(network(1), network(1, "product_backwards", "scale_large"))
    assert blamed(later)[1] == "aten::mul"


def test_a_flag_that_another_call_makes(compare):
    def network(name, value):
        it = Calls()
        it.read(it.call(name, {"self": np.ones(4, bool)}, np.array([value])))
        return it

    assert passes(compare(network("aten::any", True), network("aten::all", True)))
    assert compare(network("aten::any", True), network("aten::all", False))["status"] == 1


def test_axes_of_one_element_do_not_make_another_read_back(compare):
    assert passes(compare(layers(), layers(1, **HARMLESS, end=lambda it, values: it.read(
        {**values, "shape": [1, 16, 64], "strides": [1024, 64, 1]}))))


@pytest.mark.parametrize("ending", ["dropped", "copy", "upload", "bare"])
def test_what_a_window_leaves_and_no_pair_reads(compare, ending):
    def window(is_new):
        it = Network()
        values = it.product(it.upload(random(0, 4, 64)), it.upload(random(1, 64, 64)),
                            "product_backwards" if is_new else "product")
        if ending == "dropped" and not is_new:
            it.scale(values, 0.5, result=values)
        if ending == "copy":
            values = it.apply("aten::clone", "scale_short" if is_new else "scale", {"x": values}, 1)
        if ending == "upload":
            values = it.upload(random(is_new, 4, 64))
        if ending == "bare":
            values = it.launch("scale", it.empty([4, 64]), values, x=3)
        return it.end_window(values)

    assert compare(window(0), window(1))["status"] == (0 if ending == "bare" else 125)
