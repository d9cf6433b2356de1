"""Workloads that minimise over matrices of weights."""

from collections.abc import Callable
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
from scipy import optimize

from .workload import Floats, Jobs

CLASSES, RATINGS = "classes.npz", "ratings.npz"
FEATURES, KINDS = 300, 10
USERS, FILMS, RANK = 1000, 800, 8


def write_tables(folder: Path) -> None:
    random = np.random.default_rng(6)
    features = random.normal(size=(10_000, FEATURES))
    scores = features @ random.normal(scale=0.1, size=(FEATURES, KINDS)) + random.gumbel(size=(len(features), KINDS))
    np.savez(folder / CLASSES, features=features, labels=np.identity(KINDS)[scores.argmax(axis=1)])
    ratings = random.normal(size=(USERS, RANK)) @ random.normal(size=(RANK, FILMS))
    np.savez(
        folder / RATINGS,
        ratings=ratings + random.normal(scale=0.1, size=ratings.shape),
        seen=1.0 * (random.random(ratings.shape) < 0.2),
        start=random.normal(scale=0.3, size=(USERS + FILMS, RANK)),
    )


def softmax(folder: Path) -> Jobs:
    def loss(weights: jax.Array, features: jax.Array, labels: jax.Array) -> jax.Array:
        scores = features @ weights
        return jnp.mean(jax.nn.logsumexp(scores, axis=1) - (labels * scores).sum(axis=1)) + 1e-4 * jnp.sum(weights**2)

    data = np.load(folder / CLASSES)
    return _by_lbfgs(loss, np.zeros((FEATURES, KINDS)), data["features"], data["labels"])


def completion(folder: Path) -> Jobs:
    def loss(factors: jax.Array, ratings: jax.Array, seen: jax.Array) -> jax.Array:
        misses = seen * (factors[:USERS] @ factors[USERS:].T - ratings)
        return jnp.sum(misses**2) + 0.1 * jnp.sum(factors**2)

    data = np.load(folder / RATINGS)
    return _by_lbfgs(loss, data["start"], data["ratings"], data["seen"])


def _by_lbfgs(loss: Callable[[jax.Array, jax.Array, jax.Array], jax.Array], start: Floats, *data: Floats) -> Jobs:
    arrays = [jnp.asarray(array) for array in data]
    derived = jax.jit(jax.value_and_grad(lambda point, *arrays: loss(point.reshape(start.shape), *arrays)))
    options = {"gtol": 1e-8, "ftol": 0}

    def minimum() -> float:
        return optimize.minimize(derived, start.ravel(), tuple(arrays), "L-BFGS-B", jac=True, options=options).fun

    return {"SciPy on JAX": minimum}
