"""Workloads with thousands of variables under constraints."""

from pathlib import Path

import casadi
import clarabel
import numpy as np
import polars as pl
from scipy import optimize, sparse

from .workload import Floats, Jobs

PRICES = "prices.csv"
DEPOTS, SHOPS, STOCK = 100, 200, 2.4


def write_table(folder: Path) -> None:
    pl.DataFrame({"price": np.random.default_rng(3).random(DEPOTS * SHOPS)}).write_csv(folder / PRICES)


def control(_: Path) -> Jobs:
    steps = 5000
    h = 2 / steps
    angle, speed, torque = (casadi.SX.sym("x", size) for size in (steps + 1, steps + 1, steps))
    acceleration = torque - casadi.sin(angle[:-1]) - speed[:-1] / 10
    equations = [casadi.diff(angle) - h * speed[:-1], casadi.diff(speed) - h * acceleration]
    equations += [angle[0], speed[0], angle[-1] - 1, speed[-1]]
    bound = np.concatenate([np.full(2 * steps + 2, np.inf), np.full(steps, 1.5)])
    return _ipopt(casadi.vertcat(angle, speed, torque), h * casadi.sumsqr(torque), equations, -bound, bound)


def membrane(_: Path) -> Jobs:
    side = 120
    z = casadi.SX.sym("z", side, side)
    east, south = side * (z[:-1, 1:] - z[:-1, :-1]), side * (z[1:, :-1] - z[:-1, :-1])
    area = casadi.sum1(casadi.vec(casadi.sqrt(1 + east**2 + south**2)))
    energy = (area + 1.5 * casadi.sum1(casadi.vec(z))) / side**2
    rim = [z[0, :].T, z[-1, :].T, z[1:-1, 0], z[1:-1, -1]]
    return _ipopt(casadi.vec(z), energy, rim, np.full(side**2, -0.08), np.full(side**2, np.inf))


def transport(folder: Path) -> Jobs:
    prices = pl.read_csv(folder / PRICES)["price"].to_numpy()
    routes = np.arange(len(prices))
    leaving, arriving = (sparse.csc_matrix((np.ones(len(routes)), (end, routes))) for end in divmod(routes, SHOPS))
    stocks, needs = np.full(DEPOTS, STOCK), np.ones(SHOPS)

    rows = sparse.vstack([arriving, leaving, -sparse.identity(len(routes))], format="csc")
    limits = np.concatenate([needs, stocks, np.zeros(len(routes))])
    cones = [clarabel.ZeroConeT(SHOPS), clarabel.NonnegativeConeT(DEPOTS + len(routes))]
    no_squares, settings = sparse.csc_matrix((len(routes), len(routes))), clarabel.DefaultSettings()
    settings.verbose = False
    return {
        "HiGHS": lambda: optimize.linprog(prices, A_ub=leaving, b_ub=stocks, A_eq=arriving, b_eq=needs).fun,
        "Clarabel": lambda: clarabel.DefaultSolver(no_squares, prices, rows, limits, cones, settings).solve().obj_val,
    }


def _ipopt(x: casadi.SX, objective: casadi.SX, equations: list[casadi.SX], low: Floats, high: Floats) -> Jobs:
    options = {"print_time": False, "ipopt": {"print_level": 0, "sb": "yes", "tol": 1e-10}}
    solver = casadi.nlpsol("solver", "ipopt", {"x": x, "f": objective, "g": casadi.vertcat(*equations)}, options)
    return {"CasADi with Ipopt": lambda: solver(lbx=low, ubx=high, lbg=0, ubg=0)["f"]}
