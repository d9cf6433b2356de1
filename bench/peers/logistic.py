"""Workloads on a table of 20 features and a label."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import SupportsFloat

import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd
import polars as pl
from scipy import optimize

from .workload import ROWS, Floats, Jobs, twenty_steps

type Loss = Callable[[Floats], tuple[SupportsFloat, Floats]]

FILE = "logistic.csv"
FEATURES = 20


def write_table(folder: Path) -> None:
    if (folder / FILE).exists():
        return
    random = np.random.default_rng(1)
    features = random.normal(size=(ROWS, FEATURES)).round(6)
    scores = features @ np.linspace(-1, 1, FEATURES)
    labels = random.random(ROWS) < 1 / (1 + np.exp(-scores))
    table = pl.DataFrame(features, schema=[f"x{j}" for j in range(FEATURES)])
    table.with_columns(y=labels.astype(int)).write_csv(folder / FILE)


def load(folder: Path) -> Jobs:
    return {
        "Polars": lambda: pl.read_csv(folder / FILE)["x0"].sum(),
        "pandas": lambda: pd.read_csv(folder / FILE)["x0"].sum(),
    }


def descend(folder: Path) -> Jobs:
    return {name: partial(twenty_steps, loss, np.zeros(FEATURES), 0.5) for name, loss in _losses(folder).items()}


def solve(folder: Path) -> Jobs:
    def minimum(loss: Loss) -> float:
        options = {"gtol": 1e-8, "ftol": 0}
        return optimize.minimize(loss, np.zeros(FEATURES), jac=True, method="L-BFGS-B", options=options).fun

    return {f"SciPy on {name}": partial(minimum, loss) for name, loss in _losses(folder).items()}


def _losses(folder: Path) -> dict[str, Loss]:
    table = pl.read_csv(folder / FILE)
    features, labels = table.drop("y").to_numpy(order="c"), table["y"].to_numpy().astype(float)

    def by_hand(weights: Floats) -> tuple[float, Floats]:
        scores = features @ weights
        errors = 1 / (1 + np.exp(-scores)) - labels
        return np.mean(np.logaddexp(0, scores) - labels * scores), errors @ features / ROWS

    @jax.jit
    @jax.value_and_grad
    def derived(weights: jax.Array, x: jax.Array, y: jax.Array) -> jax.Array:
        scores = x @ weights
        return jnp.mean(jax.nn.softplus(scores) - y * scores)

    x, y = jnp.asarray(features), jnp.asarray(labels)
    return {"JAX": lambda weights: derived(weights, x, y), "NumPy (hand gradient)": by_hand}
