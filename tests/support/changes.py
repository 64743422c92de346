"""Changes to the layers of networks.py, and what `check --against` says of them."""

import numpy as np

TYPES = ["f32", "bf16"]
# Weights, and ones. The two orders of their product's sums give 1 and 1 + 2^-23, in other places.
TIED = np.array([[1, 2.0 ** -24], [2.0 ** -24, 2.0 ** -24], [2.0 ** -24, 1]]), np.ones((1, 3))


def product_by(kernel, **arguments):
    return lambda it, a, b: it.product(a, b, kernel, **arguments)


def norm_by(kernel, **options):
    return lambda it, a: it.scale(a, 0.7, kernel, **options)


HARMLESS = {"product0": product_by("product_backwards")}


def blamed(result):
    assert (result["status"], result["verdict"]) == (1, "mismatch"), result["text"]
    return result["call"]["scope"], result["call"]["name"]


def passes(result):
    assert result["status"] == 0, result["text"]
    return result["verdict"]
