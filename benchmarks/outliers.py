"""Measures the search for outliers on seeded tables, with planted outliers and with none.

    python benchmarks/outliers.py [planted | clean] [--rows 100 1000] [--tables 4] [--seed N]

It runs the notebook's own cells and criteria in this process. Of a table with k planted rows, the
top of the list is its first k rows, and a place that stays empty counts as a miss.
"""

import argparse
import contextlib
import re
import tempfile
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from common import print_table

from builtin.odd_tables import CLEAN, PLANTED
from builtin.stepping import Bench


def searches(make: Callable, rows: int, options: argparse.Namespace) -> Iterator[tuple[list, set]]:
    """The flagged rows in order, and the planted ones."""
    for number in range(options.tables):
        table, spec, planted = make(np.random.default_rng([options.seed, number]), rows)
        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="error"):
            with contextlib.redirect_stdout(None):
                outcome = Bench(Path(folder), table).analyse(kind="outliers", **spec)
            yield outcome.table("outliers")["row"].tolist(), set(planted)


def planted(make: Callable, rows: int, options: argparse.Namespace) -> str:
    found = list(searches(make, rows, options))
    hits = sum(len(truth.intersection(flagged[: len(truth)])) for flagged, truth in found)
    false = np.mean([len(set(flagged) - truth) for flagged, truth in found])
    return f"{hits / sum(len(truth) for _, truth in found):.0%} ({false:.1f})"


def clean(make: Callable, rows: int, options: argparse.Namespace) -> str:
    counts = [len(flagged) for flagged, _ in searches(make, rows, options)]
    return f"{np.mean(counts):.1f} ({max(counts)})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("only", nargs="?", choices=["planted", "clean"])
    parser.add_argument("--rows", type=int, nargs="+", default=[100, 1000, 10_000])
    parser.add_argument("--tables", type=int, default=4)
    parser.add_argument("--match", default="", help="only the tables whose names match this")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    headings = {
        planted: "Planted: share of the top (other rows flagged)",
        clean: "Clean: rows flagged, mean (most)",
    }
    for measure, tables in ((planted, PLANTED), (clean, CLEAN)):
        if options.only in (None, measure.__name__):
            print_table(
                [headings[measure], *(f"{rows:,} rows" for rows in options.rows)],
                (
                    [name, *(measure(make, rows, options) for rows in options.rows)]
                    for name, make in tables.items()
                    if re.search(options.match, name)
                ),
            )
            print()


if __name__ == "__main__":
    main()
