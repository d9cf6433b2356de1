"""What a workload is."""

from collections.abc import Callable
from pathlib import Path
from typing import SupportsFloat

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]

type Job = Callable[[], SupportsFloat]
"""Does the timed work, and returns the number that the workload's script prints."""

type Jobs = dict[str, Job]
"""One job for each peer, by the peer's name."""

type Workload = Callable[[Path], Jobs]
"""Prepares the jobs, untimed, given the folder of the tables."""

ROWS = 1_000_000


def twenty_steps(loss: Callable[[Floats], tuple[SupportsFloat, Floats]], start: Floats, rate: float) -> SupportsFloat:
    """Returns the loss after 20 steps of gradient descent. The loss gives its value and its gradient."""
    point = start
    for _ in range(20):
        point = point - rate * np.asarray(loss(point)[1])
    return loss(point)[0]
