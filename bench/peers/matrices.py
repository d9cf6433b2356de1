"""Workloads that spend their time in dense linear algebra."""

from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import polars as pl
from scipy import linalg, optimize

from .workload import Floats, Jobs

type Layers = list[jax.Array]
type AdamState = tuple[Layers, Layers, Layers, jax.Array]

WAVE, NETWORK = "wave.csv", "network.npz"
EXAMPLES, INPUTS, WIDTH, BATCH, EPOCHS = 20_000, 100, 128, 125, 5


def write_tables(folder: Path) -> None:
    random = np.random.default_rng(5)
    x = np.sort(random.uniform(0, 12, 1000))
    y = np.cos(x) + np.sin(2.5 * x) / 4 + random.normal(scale=0.1, size=len(x))
    pl.DataFrame({"x": x, "y": y}).write_csv(folder / WAVE)
    features = random.normal(size=(EXAMPLES, INPUTS))
    np.savez(folder / NETWORK, features=features, targets=np.sin(features @ random.normal(scale=0.1, size=INPUTS)))


def dense_solve(_: Path) -> Jobs:
    i = np.arange(2000.0)
    matrix = np.cos(np.outer(i + 0.25, i)) + 80 * np.identity(len(i))
    return {"NumPy": lambda: np.linalg.solve(matrix, np.ones(len(i))).sum()}


def gaussian_process(folder: Path) -> Jobs:
    x, y = pl.read_csv(folder / WAVE).to_numpy().T
    gaps = np.subtract.outer(x, x) ** 2

    def by_hand(logs: Floats) -> tuple[float, Floats]:
        height, sharpness, noise = logs[0], np.exp(-2 * logs[1]), np.exp(logs[2])
        kernel = np.exp(height - sharpness / 2 * gaps)
        factor, _ = linalg.lapack.dpotrf(kernel + noise * np.identity(len(x)), lower=True, overwrite_a=True)
        weights = linalg.cho_solve((factor, True), y)
        value = y @ weights / 2 + np.log(factor.diagonal()).sum()
        triangle, _ = linalg.lapack.dpotri(factor, lower=True, overwrite_c=True)

        def along(change: Floats) -> float:
            trace = 2 * np.vdot(triangle.T, change) - triangle.diagonal() @ change.diagonal()
            return (trace - weights @ change @ weights) / 2

        by_noise = noise * (triangle.trace() - weights @ weights) / 2
        return value, np.array([along(kernel), sharpness * along(kernel * gaps), by_noise])

    return {"SciPy (hand gradient)": lambda: optimize.minimize(by_hand, np.zeros(3), jac=True, method="L-BFGS-B").fun}


def network(folder: Path) -> Jobs:
    random, data = np.random.default_rng(0), np.load(folder / NETWORK)
    features, targets = jnp.asarray(data["features"]), jnp.asarray(data["targets"])
    start = [jnp.asarray(random.uniform(-0.1, 0.1, shape)) for shape in ((INPUTS, WIDTH), (WIDTH, WIDTH), WIDTH)]
    shuffles = jnp.asarray([random.permutation(EXAMPLES).reshape(-1, BATCH) for _ in range(EPOCHS)])

    def loss(layers: Layers, x: jax.Array, y: jax.Array) -> jax.Array:
        first, second, last = layers
        return jnp.mean((jnp.tanh(jnp.tanh(x @ first) @ second) @ last - y) ** 2)

    @jax.jit
    def losses(layers: Layers, x: jax.Array, y: jax.Array, shuffles: jax.Array) -> jax.Array:
        def epoch(state: AdamState, batches: jax.Array) -> tuple[AdamState, jax.Array]:
            state, _ = jax.lax.scan(
                lambda state, rows: (_adam(state, jax.grad(loss)(state[0], x[rows], y[rows])), None), state, batches
            )
            return state, loss(state[0], x, y)

        zeros = jax.tree.map(jnp.zeros_like, layers)
        return jax.lax.scan(epoch, (layers, zeros, zeros, jnp.array(1.0)), shuffles)[1]

    return {"JAX": lambda: losses(start, features, targets, shuffles)[-1] < 0.05}


def _adam(state: AdamState, gradient: Layers) -> AdamState:
    layers, means, squares, count = state
    means = jax.tree.map(lambda mean, g: 0.9 * mean + 0.1 * g, means, gradient)
    squares = jax.tree.map(lambda square, g: 0.999 * square + 0.001 * g**2, squares, gradient)

    def moved(layer: jax.Array, mean: jax.Array, square: jax.Array) -> jax.Array:
        return layer - 0.001 / (1 - 0.9**count) * mean / (jnp.sqrt(square / (1 - 0.999**count)) + 1e-8)

    return jax.tree.map(moved, layers, means, squares), means, squares, count + 1
