"""Workloads of very many small parts: the terms of a sum, and separate fits."""

from pathlib import Path

import casadi
import numpy as np
import polars as pl
from scipy import optimize

from .workload import Floats, Jobs

DECAYS, TYPED = "decays.csv", "typed_terms.gd"
SAMPLES, TIMES = 5000, np.linspace(0, 6, 50)
TERMS = 50_000


def write_tables(folder: Path) -> None:
    random = np.random.default_rng(6)
    signals = _decay(TIMES, 2.5, random.uniform(0.4, 1.4, (SAMPLES, 1)), 0.3)
    signals += random.normal(scale=0.05, size=signals.shape)
    samples = np.arange(SAMPLES).repeat(len(TIMES))
    table = pl.DataFrame({"sample": samples, "time": np.tile(TIMES, SAMPLES), "signal": signals.ravel()})
    table.write_csv(folder / DECAYS)

    terms = " + ".join(f"cos(x[{i}]*x[{i + 1}]) + (x[{i}] - {i}/{TERMS})^2" for i in range(TERMS))
    (folder / TYPED).write_text(f"f(x[{TERMS + 1}]) = {terms}\nnorm(grad(f)(ones({TERMS + 1})))\n")


def terms(_: Path) -> Jobs:
    def gradient_norm() -> float:
        x = casadi.SX.sym("x", TERMS + 1)
        entries = casadi.vertsplit(x)
        total = 0
        for i in range(TERMS):
            total += casadi.cos(entries[i] * entries[i + 1]) + (entries[i] - i / TERMS) ** 2
        gradient = casadi.Function("gradient", [x], [casadi.gradient(total, x)])
        return np.linalg.norm(gradient(np.ones(TERMS + 1)).full())

    return {"CasADi": gradient_norm}


def fits(folder: Path) -> Jobs:
    signals = pl.read_csv(folder / DECAYS)["signal"].to_numpy().reshape(SAMPLES, -1)

    def jacobian(time: Floats, height: float, rate: float, _: float) -> Floats:
        fading = np.exp(-rate * time)
        return np.column_stack([fading, -height * time * fading, np.ones_like(time)])

    def mean_rate() -> float:
        return np.mean([optimize.curve_fit(_decay, TIMES, signal, [1, 1, 0], jac=jacobian)[0][1] for signal in signals])

    return {"SciPy (hand gradient)": mean_rate}


def _decay(time: Floats, height: float, rate: float | Floats, offset: float) -> Floats:
    return height * np.exp(-rate * time) + offset
