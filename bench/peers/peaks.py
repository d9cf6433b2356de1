"""Workloads on two Gaussian peaks over a decaying baseline, the model of NIST's Gauss1."""

from functools import partial
from pathlib import Path
from types import ModuleType

import jax
import jax.numpy as jnp
import numpy as np
import polars as pl
from scipy import optimize

from .workload import ROWS, Floats, Jobs, twenty_steps

FILE = "peaks.csv"
TRUTH = np.array([98.8, 0.0105, 100.5, 67.5, 23.1, 72, 179, 18.4])
START = np.array([97, 0.009, 100, 65, 20, 70, 178, 16.5])


def write_table(folder: Path) -> None:
    if (folder / FILE).exists():
        return
    x = np.linspace(1, 250, ROWS)
    y = _model(np, TRUTH, x) + np.random.default_rng(2).normal(scale=2.5, size=ROWS)
    pl.DataFrame({"x": x.round(6), "y": y.round(6)}).write_csv(folder / FILE)


def descend(folder: Path) -> Jobs:
    @jax.jit
    @jax.value_and_grad
    def loss(b: jax.Array, x: jax.Array, y: jax.Array) -> jax.Array:
        return jnp.mean((_model(jnp, b, x) - y) ** 2)

    x, y = (jnp.asarray(column) for column in _read(folder))
    return {"JAX": lambda: twenty_steps(lambda b: loss(b, x, y), START, 1e-8)}


def fit(folder: Path) -> Jobs:
    x, y = _read(folder)
    compiled = jax.jit(partial(_model, jnp))
    jacobian = jax.jit(jax.jacfwd(compiled))

    def with_differences() -> float:
        estimates, _ = optimize.curve_fit(lambda x, *b: _model(np, np.array(b), x), x, y, START)
        return estimates[0]

    def with_jax() -> float:
        estimates, _ = optimize.curve_fit(
            lambda x, *b: np.asarray(compiled(np.array(b), x)), x, y, START,
            jac=lambda x, *b: np.asarray(jacobian(np.array(b), x)),
        )
        return estimates[0]

    return {"SciPy": with_differences, "SciPy on JAX": with_jax}


def _model[Array: (Floats, jax.Array)](library: ModuleType, b: Array, x: Array) -> Array:
    baseline = b[0] * library.exp(-b[1] * x)
    first = b[2] * library.exp(-(((x - b[3]) / b[4]) ** 2))
    second = b[5] * library.exp(-(((x - b[6]) / b[7]) ** 2))
    return baseline + first + second


def _read(folder: Path) -> tuple[Floats, Floats]:
    table = pl.read_csv(folder / FILE)
    return table["x"].to_numpy(), table["y"].to_numpy()
