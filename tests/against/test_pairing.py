"""`check --against`: calls that come, go and move, and odd ones."""

import numpy as np
import pytest

from changes import HARMLESS, blamed, passes
from networks import Network, first_row, layers, random


def test_an_added_clone_and_a_factor_that_moved(compare):
    assert passes(compare(layers(), layers(1, norm0=lambda it, a: it.clone(it.scale(a, 0.7))))) \
        == "identical"
    before = layers(product1=lambda it, a, b: it.product(it.scale(a, 0.3), b))
    after = layers(product1=lambda it, a, b: it.scale(it.product(a, b), 0.3))
    assert passes(compare(before, after)) == "drift"
    wrong = layers(product1=lambda it, a, b: it.scale(it.product(a, b), 0.31))
    assert blamed(compare(before, wrong)) == ("model.layers.1.product", "aten::mul")


def test_a_factor_that_becomes_an_argument(compare):
    def scaled(factor):
        return lambda it, a: it.scale(a, factor, name="my::scaled")

    before = layers(norm1=lambda it, a: scaled(1)(it, it.scale(it.scale(a, 7), 0.1)))
    assert passes(compare(before, layers(norm1=scaled(0.7)))) == "drift"
    assert blamed(compare(before, layers(norm1=scaled(0.71))))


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


def test_calls_of_one_kind_are_told_apart_by_their_weights_and_arguments(compare):
    def network(order):
        it = Network()
        values, *weights = (it.upload(random(seed, 64, 64)) for seed in range(3))
        made = {at: it.product(values, weights[at]) for at in order}
        it.read(it.apply("aten::sub", "subtract", {"self": made[0], "other": made[1]}))
        return it

    assert passes(compare(network([0, 1]), network([1, 0])))
    assert passes(compare(layers(), layers(norm1=lambda it, a: it.scale(it.scale(a, 1), 0.7))))


def test_a_call_that_moves_past_a_pair_is_not_blamed_for_noise_that_is_unknown(compare):
    def network(order, kernel):
        it, weights, made = Network(), random(1, 32, 8), {}
        a, b, c = map(it.upload, (np.hstack([random(0, 16, 32)] * 2),
                                  np.vstack([weights, -weights * 1.01]), random(2, 16, 8)))
        for it.scope in order:
            made[it.scope] = (it.product(a, b, kernel) if it.scope == "q" else
                              it.scale(it.scale(c, 2), 3))
        it.scope = "join"
        it.read(it.apply("aten::add", "add", {"self": made["q"], "other": made["k"]}))
        return it

    assert compare(network("qk", "product"), network("kq", "product_backwards"))["status"] == 125
    assert blamed(compare(network("qk", "product"), network("kq", "product_short")))[0] == "q"


def test_a_narrow_tensor_beside_it_does_not_widen_the_noise(compare):
    def network(name, factor):
        it = Network()
        values, narrow = it.upload(random(0, 16, 64)), it.upload(random(1, 1, 4), "bf16")
        it.scale(narrow, 2, name=name, result=narrow)
        it.read(it.scale(values, factor, name=name))
        return it

    assert blamed(compare(network("my::old", 0.7), network("my::new", 0.705)))


def test_a_cache_that_is_partly_written_is_put_back_for_each_run(compare):
    def network(side, factor):
        it = Network()
        cache, row = (it.scale(it.upload(random(rows, rows, 64)), 2) for rows in (16, 1))
        it.scale(row, 1, name=f"{side}::set_row", result=first_row(cache))
        it.scale(cache, 0.9, name=f"{side}::decay_", result=cache)
        it.read(it.scale(cache, factor, name=f"{side}::norm"))
        return it

    assert blamed(compare(network("old", 0.7), network("new", 0.714)))


def test_positions_are_not_nudged(compare):
    def network(name, kernel):
        it = Network()
        queries, keys = map(it.upload, np.indices((16, 16)) + 2.0)
        it.read(it.apply(name, kernel, {"self": queries, "other": keys},
                         result=it.empty([16, 16], "i64")))
        return it

    assert blamed(compare(network("aten::ge", "at_least"), network("aten::gt", "greater")))


def test_a_read_back_among_the_steps_of_another_threads_call(compare):
    it = Network()
    values = it.upload(random(0, 4, 64))
    doubled, result = it.scale(values, 2), it.empty([4, 64])
    it.label("my::two", [2, 4], {"x": values}, [result])
    it.launch("scale", result, values, x=2)
    it.read(doubled)
    it.launch("scale", result, result, x=2)
    it.read(result)
    assert passes(compare(it, it)) == "identical"


def odd_product(oddity, kernel, variant):
    it = Network("f32", variant)
    a, b, result = it.upload(random(0, 16, 64)), it.upload(random(1, 64, 64)), it.empty([16, 64])
    steps, (place,), own = it.program["steps"], result["ranges"], [2]
    if oddity == "broadcast":
        a = {**first_row(a), "shape": [16, 64], "strides": [0, 1]}
    if oddity == "allocates":
        it.launch("scale", result, a, x=1)
        room = {**result, "ranges": [it.buffer(bytes(4096), False)]}
        it.program["buffers"][-1]["allocated"] = True
        steps.append({"to": room["ranges"][0]})
        it.launch("scale", result, it.launch(kernel, room, a, b), x=1)
        steps.append({"kind": "free", "to": room["ranges"][0]})
        it.launch("scale", result, result, x=1)
        own = [2, 4, 5, 7]
    else:
        it.launch(kernel, result, a, b)
    shown = {**result, **{
        "split": {"ranges": [{**place, "size": 1002},
                             {"offset": place["offset"] + 1002, "size": place["size"] - 1002}]},
        "complex": {"type": "c64", "shape": [16, 32], "strides": [32, 1]}}.get(oddity, {})}
    empty = {"type": "f32", "shape": [0, 4], "strides": [4, 1]}
    it.label("my::product", own, {"a": a, "b": b, "empty": empty}, [shown])
    if oddity != "unread":
        it.read(result)
    return it


@pytest.mark.parametrize("oddity", ["broadcast", "allocates", "split", "complex", "unread"])
def test_odd_calls(compare, oddity):
    old = odd_product(oddity, "product", 0)
    assert passes(compare(old, odd_product(oddity, "product_backwards", 1))) == "drift"
    assert blamed(compare(old, odd_product(oddity, "product_short", 1)))[1] == "my::product"


def test_a_fault_keeps_its_name_through_a_call_in_place(compare):
    def norm(factor):
        def run(it, values):
            values = it.scale(values, 0.7)
            values = it.apply("aten::div", "scale", {"self": values}, factor) if factor else values
            it.scope = "activation"
            return it.apply("aten::relu_", "relu", {"self": values}, result=values)

        return run

    result = compare(layers(norm1=norm(None)), layers(norm1=norm(1.02)))
    assert blamed(result) == ("model.layers.1.norm", "aten::div")


def test_a_kernel_that_is_being_tuned_is_one_call(compare):
    def tuned(tries, kernel):
        def run(it, values):
            calls, steps = it.program["calls"], it.program["steps"]
            result = it.empty(values["shape"])
            it.label("triton_norm", [], {"in_ptr": values}, [result])
            outer = len(calls) - 1
            for _ in range(tries):
                it.clone(values)
                calls[-1]["parent"] = outer
                calls[outer].setdefault("steps", []).append(len(steps))
                it.launch(kernel, result, values, x=0.7)
            return result

        return run

    result = compare(layers(norm1=tuned(2, "scale")), layers(norm1=tuned(3, "scale_large")))
    assert blamed(result)[1] == "triton_norm" and "other calls here" not in result["text"]
