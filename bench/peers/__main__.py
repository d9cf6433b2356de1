"""Compares gdsh with its peers on the workloads named, or on all. Start it through bench/run."""

import argparse
import shutil
import sys
from pathlib import Path

from . import constrained, logistic, loops, many, matrices, peaks, report, small, timing, weights
from .workload import Workload

SCRIPTS = Path(__file__).parent.parent / "scripts"

WORKLOADS: dict[str, Workload] = {
    "line_descent": small.line_descent,
    "logistic_descent": logistic.descend,
    "logistic_solve": logistic.solve,
    "peaks_descent": peaks.descend,
    "peaks_fit": peaks.fit,
    "rosenbrock": small.rosenbrock,
    "many_starts": small.many_starts,
    "chords": small.chords,
    "derive": small.derive,
    "load_table": logistic.load,
    "control": constrained.control,
    "membrane": constrained.membrane,
    "transport": constrained.transport,
    "tiny_steps": loops.tiny_steps,
    "garch": loops.garch,
    "epidemic": loops.epidemic,
    "many_fits": many.fits,
    "gaussian_process": matrices.gaussian_process,
    "network": matrices.network,
    "softmax": weights.softmax,
    "completion": weights.completion,
    "dense_solve": matrices.dense_solve,
    "term_by_term": many.terms,
    "typed_sum": many.terms,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run")
    parser.add_argument("gdsh", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("workloads", nargs="*")
    args = parser.parse_args()
    if unknown := [name for name in args.workloads if name not in WORKLOADS]:
        sys.exit(f"There is no workload {unknown[0]}. Choose from: {' '.join(WORKLOADS)}")

    # A script looks for its tables in its own folder.
    shutil.copytree(SCRIPTS, args.folder, dirs_exist_ok=True)
    logistic.write_table(args.folder)
    peaks.write_table(args.folder)
    constrained.write_table(args.folder)
    loops.write_tables(args.folder)
    many.write_tables(args.folder)
    matrices.write_tables(args.folder)
    weights.write_tables(args.folder)

    print(report.heading())
    for name in args.workloads or WORKLOADS:
        peers = {peer: timing.time_peer(job) for peer, job in WORKLOADS[name](args.folder).items()}
        ours = timing.time_gdsh(args.gdsh, args.folder / f"{name}.gd")
        for peer, theirs in peers.items():
            if not ours.agrees_with(theirs):
                sys.exit(f"{name}: gdsh gives {ours.answer}, but {peer} gives {theirs.answer}")
        print(report.row(name, ours, peers), flush=True)


main()
