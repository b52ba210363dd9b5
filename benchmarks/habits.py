"""Saves a known table in random combinations of habits, and asks each file for a grouped total.

python benchmarks/habits.py [FIRST_SEED] [COUNT]

Each file that gives no right total is cut down to the fewest habits that still fail the same way.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from builtin.asked import Stopped, check_habits
from builtin.habits import drawn


def verdict(folder: Path, seed: int, habits: dict[str, Any]) -> tuple[str, str]:
    try:
        check_habits(folder, seed, habits)
    except Stopped as reason:
        return "stopped", str(reason)
    except Exception as fault:
        return "wrong", repr(fault)
    return "right", ""


def tried(seed: int, habits: dict[str, Any]) -> tuple[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        return verdict(Path(folder), seed, habits)


def main(first: int = 0, count: int = 1000) -> None:
    tally: Counter[str] = Counter()
    causes: list[dict[str, Any]] = []
    for seed in range(first, first + count):
        habits = drawn(seed)
        kind = tried(seed, habits)[0]
        tally[kind] += 1
        if kind == "right" or any(cause.items() <= habits.items() for cause in causes):
            continue
        for name in [name for name in habits if name != "workbook"]:
            fewer = {key: value for key, value in habits.items() if key != name}
            habits = fewer if tried(seed, fewer)[0] == kind else habits
        causes.append(habits)
        folder = Path(tempfile.mkdtemp(prefix=f"habits-{seed}-"))
        print(kind, habits, folder, verdict(folder, seed, habits)[1][:400], flush=True)
    print(dict(tally))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
