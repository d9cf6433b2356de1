"""Takes times. A peer runs warm, after compiling; gdsh runs cold, in a new process."""

import json
import math
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from .workload import Job

RUNS = 3
SLOW_SECONDS = 1


class Timing(NamedTuple):
    seconds: float
    answer: float

    def agrees_with(self, other: "Timing") -> bool:
        return math.isclose(self.answer, other.answer, rel_tol=1e-6, abs_tol=1e-10)


def time_peer(job: Job) -> Timing:
    """Returns the best run after a first that warms up, with BLAS on one core or on all. A slow job gets one each."""
    runs = 1 if _run_job(job).seconds > SLOW_SECONDS else RUNS
    timings = []
    for threads in (1, None):
        with threadpool_limits(threads):
            timings += [_run_job(job) for _ in range(runs)]
    return min(timings)


def time_gdsh(gdsh: Path, script: Path) -> Timing:
    """Returns the best of three runs of the script's last statement, which derives and compiles too."""
    return min(_run_script(gdsh, script) for _ in range(3))


def _run_job(job: Job) -> Timing:
    start = time.perf_counter()
    answer = float(job())  # waits for JAX, which computes in the background
    return Timing(time.perf_counter() - start, answer)


def _run_script(gdsh: Path, script: Path) -> Timing:
    process = subprocess.run([gdsh, "--json", "--time", script], capture_output=True, text=True, check=False)
    if process.returncode != 0:
        sys.exit(process.stderr)
    times = re.findall(r"^line \d+: (\S+) s$", process.stderr, re.MULTILINE)
    return Timing(float(times[-1]), float(json.loads(process.stdout.splitlines()[-1])))
