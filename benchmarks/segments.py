"""Measures `segment` on seeded tables whose groups are known, and on tables that have none.

    python benchmarks/segments.py [--rows 600] [--tables 2] [--seed N] [--match TEXT]

Each table is saved as a CSV and goes through the notebook's own cells and criteria, with the spec
`{"kind": "segment"}`. The tables are in `tests/builtin/grouped.py`.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from common import print_table
from sklearn.metrics import adjusted_rand_score

from builtin.grouped import GROUPED, STRUCTURELESS
from builtin.stepping import Bench


def segments(table: pd.DataFrame) -> np.ndarray:
    with tempfile.TemporaryDirectory() as folder:
        outcome = Bench(Path(folder), table).analyse(kind="segment")
        return outcome.kernel["segments"]["segment"].fillna(0).to_numpy(int)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=600)
    parser.add_argument("--tables", type=int, default=2, help="of each kind")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--match", default="", help="only the kinds of table named so")
    options = parser.parse_args()

    def drawn(make):
        seeds = ([options.seed, number] for number in range(options.tables))
        return (make(np.random.default_rng(seed), options.rows) for seed in seeds)

    rows = []
    for name in (name for name in GROUPED if options.match in name):
        pairs = [(truth[truth >= 0], segments(t)[truth >= 0]) for t, truth in drawn(GROUPED[name])]
        scores = np.array([adjusted_rand_score(*pair) for pair in pairs])
        right = sum(len(set(truth)) == len(set(found) - {0}) for truth, found in pairs)
        rows.append(
            [name, f"{scores.mean():.3f}", f"{scores.min():.3f}", sum(scores >= 0.9), right]
        )
    print_table(["Groups", "Mean ARI", "Lowest", "At least 0.9", "Right count"], rows)
    rows = [
        [name, sum(segments(table).max() == 1 for table in drawn(make))]
        for name, make in STRUCTURELESS.items()
        if options.match in name
    ]
    print_table(["No groups", "Called so"], rows)


if __name__ == "__main__":
    main()
