"""Workloads that take many small steps, one after another."""

from collections.abc import Sequence
from pathlib import Path

import casadi
import jax
import jax.numpy as jnp
import numba
import numpy as np
import polars as pl
from scipy import integrate, optimize

from .workload import Floats, Jobs

RETURNS, OUTBREAK = "returns.csv", "outbreak.csv"
DAYS = np.arange(1.0, 21)
TOWN, FIRST_DAY = 1000, [998.0, 2.0]


def write_tables(folder: Path) -> None:
    random = np.random.default_rng(4)
    changes, variance = random.normal(size=100_000), 1.0
    for i in range(len(changes)):
        changes[i] *= np.sqrt(variance)
        variance = 0.04 + 0.08 * changes[i] ** 2 + 0.88 * variance
    pl.DataFrame({"change": changes}).write_csv(folder / RETURNS)
    pl.DataFrame({"day": DAYS, "ill": random.poisson(_ill(np.array([1.3, 0.35])))}).write_csv(folder / OUTBREAK)


def tiny_steps(_: Path) -> Jobs:
    steps, rate, start = 10_000_000, 1e-6, (-1.0, 1.5)
    gradient = jax.grad(lambda p: (1 - p[0]) ** 2 + 100 * (p[1] - p[0] ** 2) ** 2)

    @jax.jit
    def derived(point: jax.Array) -> jax.Array:
        return jax.lax.fori_loop(0, steps, lambda _, p: p - rate * gradient(p), point)[0]

    @numba.njit
    def by_hand(a: float, b: float) -> float:
        for _ in range(steps):
            across = 200 * (b - a * a)
            a, b = a + rate * 2 * (1 - a + a * across), b - rate * across
        return a

    return {"JAX": lambda: derived(jnp.array(start)), "Numba (hand gradient)": lambda: by_hand(*start)}


def garch(folder: Path) -> Jobs:
    squares = jnp.asarray(pl.read_csv(folder / RETURNS)["change"].to_numpy()) ** 2

    @jax.jit
    @jax.value_and_grad
    def deviance(parameters: jax.Array) -> jax.Array:
        base, shock, memory = parameters
        _, variances = jax.lax.scan(lambda v, square: (base + shock * square + memory * v, v), 1.0, squares)
        return jnp.mean(jnp.log(variances) + squares / variances)

    def minimum() -> float:
        bounds, options = optimize.Bounds(0.001, 0.99), {"gtol": 1e-8, "ftol": 0}
        return optimize.minimize(deviance, [0.1, 0.1, 0.7], jac=True, bounds=bounds, options=options).fun

    return {"SciPy on JAX": minimum}


def epidemic(folder: Path) -> Jobs:
    seen, start = pl.read_csv(folder / OUTBREAK)["ill"].to_numpy(), [1, 0.2]
    state, rates, unknowns = casadi.SX.sym("state", 2), casadi.SX.sym("rates", 2), casadi.MX.sym("unknowns", 2)
    equation = {"x": state, "p": rates, "ode": casadi.vertcat(*_sir(casadi.vertsplit(state), casadi.vertsplit(rates)))}
    solver = casadi.integrator("solver", "cvodes", equation, 0, DAYS, {"reltol": 1e-10, "abstol": 1e-10})
    errors = solver(x0=FIRST_DAY, p=unknowns)["xf"][1, :].T - seen
    residuals = casadi.Function("residuals", [unknowns], [errors])
    jacobian = casadi.Function("jacobian", [unknowns], [casadi.jacobian(errors, unknowns)])

    def with_cvodes() -> float:
        fit = optimize.least_squares(lambda p: np.ravel(residuals(p)), start, lambda p: jacobian(p).full(), method="lm")
        return 2 * fit.cost

    return {
        "SciPy": lambda: 2 * optimize.least_squares(lambda p: _ill(p) - seen, start, method="lm").cost,
        "SciPy on CVODES": with_cvodes,
    }


def _sir[Number: (float, casadi.SX)](state: Sequence[Number], rates: Sequence[Number]) -> list[Number]:
    infections = rates[0] * state[0] * state[1] / TOWN
    return [-infections, infections - rates[1] * state[1]]


def _ill(rates: Floats) -> Floats:
    return integrate.odeint(lambda state, _: _sir(state, rates), FIRST_DAY, [0, *DAYS], rtol=1e-10, atol=1e-10)[1:, 1]
