"""Runs the benchmarks (all, or those named) and prints a Markdown table."""

import importlib
import sys
from collections.abc import Iterator
from pathlib import Path

from harness import Cost, Row

MOST_GROWTH = 12
HEADINGS = ["Work", "App", "Command line", "Python API", "Peer (* extrapolated)", "Target"]


def seconds(time: float) -> str:
    return f"{time:,.0f} s" if time >= 10 else f"{time:.2g} s"


def cell(cost: Cost | None) -> str:
    if cost is None:
        return ""
    return seconds(cost.seconds) + (f", {max(cost.megabytes, 1):,.0f} MB" if cost.megabytes is not None else "")


def targets(row: Row) -> Iterator[tuple[str, bool]]:
    if row.peer and row.peer.target:
        yield f"{row.peer.target:g}x", row.peer.seconds / row.api.seconds >= row.peer.target
    if budget := row.budget:
        costs = [cost for cost in row.costs if cost]
        fits = not budget.megabytes or all(cost.megabytes <= budget.megabytes for cost in costs)
        yield cell(budget), fits and all(cost.seconds <= budget.seconds for cost in costs)
    if row.tenth:
        pairs = zip(row.costs, row.tenth.costs, strict=True)
        growth = max(cost.seconds / smaller.seconds for cost, smaller in pairs if cost)
        yield f"Grew {growth:.1f}x of {MOST_GROWTH}x", growth <= MOST_GROWTH


def line(row: Row) -> str:
    compared = ""
    if peer := row.peer:
        compared = (
            f"{peer.name} {seconds(peer.seconds)}{'*' * peer.extrapolated}: {peer.seconds / row.api.seconds:,.0f}x"
        )
    verdicts = "; ".join(f"{target}: {'met' if met else 'MISSED'}" for target, met in targets(row))
    return f"| {' | '.join([row.work, *map(cell, row.costs), compared, verdicts])} |"


if __name__ == "__main__":
    every = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
    print(f"| {' | '.join(HEADINGS)} |\n{'| --- ' * len(HEADINGS)}|")
    for asked in sys.argv[1:] or every:
        name, *choices = asked.split(":")
        for row in importlib.import_module(f"bench_{name}").rows(*choices):
            print(line(row), flush=True)
