"""Runs the benchmarks (all, or those named) and prints a Markdown table."""

import importlib
import sys
from pathlib import Path

from harness import Row


def seconds(time: float) -> str:
    return f"{time:,.0f} s" if time >= 100 else f"{time:.3g} s"


def line(row: Row) -> str:
    peer = ratio = target = ""
    if row.peer_seconds is not None:
        peer = f"{row.peer} {seconds(row.peer_seconds)}{'*' if row.extrapolated else ''}"
        ratio = f"{row.peer_seconds / row.seconds:,.1f}x"
    if row.ratio_target and row.peer_seconds is not None:
        target = f"{row.ratio_target:g}x: {'met' if row.peer_seconds / row.seconds >= row.ratio_target else 'MISSED'}"
    if row.budget:
        target = f"{row.budget:g} s: {'met' if row.seconds <= row.budget else 'MISSED'}"
    memory = f"{row.megabytes:,.0f} MB" if row.megabytes else ""
    return f"| {row.work} | {seconds(row.seconds)} | {memory} | {peer} | {ratio} | {target} |"


if __name__ == "__main__":
    names = sys.argv[1:] or sorted(
        path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py")
    )
    print("| Work | CohortLens | Peak memory | Peer (* extrapolated) | Ratio | Target |\n" + "| --- " * 6 + "|")
    for name in names:
        for row in importlib.import_module(f"bench_{name}").rows():
            print(line(row), flush=True)
