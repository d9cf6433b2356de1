"""Writes the results as Markdown."""

import os
import platform
import re
from importlib.metadata import version
from pathlib import Path

import casadi

from .timing import Timing

LIBRARIES = ("numpy", "scipy", "jax", "numba", "polars", "pandas", "clarabel")


def heading() -> str:
    versions = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    return (
        f"{_processor()}, {os.cpu_count()} cores, {platform.system()}.\n"
        f"Peers: {versions}, casadi {casadi.__version__}.\n\n"
        "| Workload | gdsh | Fastest peer | Ratio | Other peers |\n"
        "| --- | ---: | --- | ---: | --- |"
    )


def row(workload: str, ours: Timing, peers: dict[str, Timing]) -> str:
    ranked = sorted(peers, key=lambda name: peers[name].seconds)
    fastest, *others = (f"{name} {peers[name].seconds:.3g} s" for name in ranked)
    ratio = peers[ranked[0]].seconds / ours.seconds
    return f"| `{workload}` | {ours.seconds:.3g} s | {fastest} | {ratio:.2f}x | {'; '.join(others)} |"


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"^model name\s*: (.+)$", info.read_text(), re.MULTILINE) if info.exists() else None
    return model[1] if model else platform.machine()
