"""Workloads that read no table."""

from pathlib import Path

import casadi
import jax
import jax.numpy as jnp
import numba
import numpy as np
from scipy import optimize

from .workload import Floats, Jobs

HEIGHTS = np.array(
    [208, 203, 196, 191, 188, 183, 178, 174, 171, 167, 163, 159, 157, 153, 148, 141, 139, 135, 131, 128], float
)
WEIGHTS = np.array([110, 107, 94, 92, 87, 85, 81, 77, 78, 73, 74, 68, 64, 59, 56, 54, 55, 45, 47, 40], float)


def line_descent(_: Path) -> Jobs:
    start, rate, tolerance = (-90.0, 0.9), 5e-5, 1e-3

    @jax.grad
    def gradient(line: jax.Array) -> jax.Array:
        return jnp.mean((line[0] + line[1] * HEIGHTS - WEIGHTS) ** 2) / 2

    def step(state: tuple[jax.Array, jax.Array]) -> tuple[jax.Array, jax.Array]:
        line, slopes = state
        line -= rate * slopes
        return line, gradient(line)

    @jax.jit
    def derived(line: jax.Array) -> jax.Array:
        line, _ = jax.lax.while_loop(lambda state: jnp.abs(state[1]).max() > tolerance, step, (line, gradient(line)))
        return line[0]

    @numba.njit(fastmath=True)
    def by_hand(heights: Floats, weights: Floats) -> float:
        a, b = start
        while True:
            da = db = 0.0
            for i in range(len(heights)):
                error = a + b * heights[i] - weights[i]
                da += error
                db += error * heights[i]
            da, db = da / len(heights), db / len(heights)
            if max(abs(da), abs(db)) <= tolerance:
                return a
            a, b = a - rate * da, b - rate * db

    return {"JAX": lambda: derived(jnp.array(start)), "Numba (hand gradient)": lambda: by_hand(HEIGHTS, WEIGHTS)}


def rosenbrock(_: Path) -> Jobs:
    start = np.zeros(1000)
    x = casadi.SX.sym("x", len(start))
    problem = {"x": x, "f": casadi.sum1(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2)}
    quiet = {"print_time": False, "ipopt": {"print_level": 0, "sb": "yes", "max_iter": 100_000}}
    ipopt = casadi.nlpsol("rosenbrock", "ipopt", problem, quiet)

    def by_hand() -> float:
        options = {"gtol": 1e-8, "ftol": 0, "maxiter": 10**6, "maxfun": 10**6}
        return optimize.minimize(optimize.rosen, start, jac=optimize.rosen_der, method="L-BFGS-B", options=options).fun

    return {"CasADi with Ipopt": lambda: ipopt(x0=start)["f"], "SciPy (hand gradient)": by_hand}


def many_starts(_: Path) -> Jobs:
    def ripple(w: jax.Array) -> jax.Array:
        return (w - 0.5) ** 2 + 2 + jnp.sin(4 * w)

    slopes = jax.vmap(jax.grad(ripple))

    @jax.jit
    def lowest(starts: jax.Array) -> jax.Array:
        ends = jax.lax.fori_loop(0, 1000, lambda _, w: w - 0.01 * slopes(w), starts)
        return ripple(ends).min()

    return {"JAX": lambda: lowest(jnp.linspace(-3, 3, 10_000))}


def chords(_: Path) -> Jobs:
    count = 1_000_000
    random = np.random.default_rng(0)

    def bowl(x: jax.Array) -> jax.Array:
        return jnp.log(jnp.exp(x).sum(axis=0)) + (x * x).sum(axis=0)

    @jax.jit
    def all_above(a: jax.Array, b: jax.Array, t: jax.Array) -> jax.Array:
        return jnp.sum(bowl(t * a + (1 - t) * b) > t * bowl(a) + (1 - t) * bowl(b) + 1e-9) == 0

    return {"JAX": lambda: all_above(*random.uniform(-3, 3, (2, 10, count)), random.random(count))}


def derive(_: Path) -> Jobs:
    atoms = 30

    def hessian_norm() -> float:
        x = casadi.SX.sym("x", 3 * atoms)
        entries = casadi.vertsplit(x)
        energy = 0
        for i in range(atoms):
            for j in range(i):
                r2 = sum((entries[3 * i + k] - entries[3 * j + k]) ** 2 for k in range(3))
                energy += r2**-6 - 2 * r2**-3
        hessian = casadi.Function("hessian", [x], [casadi.hessian(energy, x)[0]])
        return np.linalg.norm(hessian(3 * np.sin(np.arange(3.0 * atoms) ** 2)).full())

    return {"CasADi": hessian_norm}
