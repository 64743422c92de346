"""20 gradient steps of a perceptron in JAX, with its default settings."""

import jax
import jax.numpy as jnp
import numpy as np

WIDTHS, BATCH = (512, 1024, 1024, 10), 256


def loss_of(weights: list[jax.Array], x: jax.Array, y: jax.Array) -> jax.Array:
    for matrix in weights[:-1]:
        x = jnp.tanh(x @ matrix)
    return jnp.mean((x @ weights[-1] - y) ** 2)


def step(weights: list[jax.Array], x: jax.Array, y: jax.Array) -> tuple[list[jax.Array], jax.Array]:
    loss, gradients = jax.value_and_grad(loss_of)(weights, x, y)
    return [matrix - 0.01 * gradient for matrix, gradient in zip(weights, gradients)], loss


def main() -> None:
    key, generator = jax.random.key(0), np.random.default_rng(0)
    weights = [jax.random.normal(key, shape) / 32 for shape in zip(WIDTHS, WIDTHS[1:])]
    compiled_step = jax.jit(step)
    for _ in range(20):
        x, y = (generator.normal(size=(BATCH, n)).astype("f4") for n in (WIDTHS[0], WIDTHS[-1]))
        weights, loss = compiled_step(weights, x, y)
        last = float(loss)
    print(last, np.asarray(weights[-1]).sum())


if __name__ == "__main__":
    main()
