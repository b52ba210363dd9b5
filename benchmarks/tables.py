"""Runs nbpilot on the tables of suite.py, and compares its error with AutoGluon's and FLAML's.

    python benchmarks/tables.py [NAME ...] [--work DIR] [--time-budget SECONDS]

nbpilot sees each table's first part, and `nbpilot predict` is scored on the second. Prints a
Markdown table.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.stats import bootstrap, gmean
from suite import ERRORS, PARTS, TABLES, Table, error_in, make

PEERS_FILE = Path(__file__).with_name("peers.json")
PEERS = {"autogluon": "AutoGluon", "flaml": "FLAML"}


def run_nbpilot(table: Table, folder: Path, budget: float) -> float:
    """Leaves predictions.csv in the folder, and returns the seconds of the whole run."""
    run = ["run", f"Predict {table.target}", "--data", "train.csv", "--out", "run"]
    options = ["--engine", "builtin", "--metric", table.metric, "--time-budget", str(budget)]
    start = time.perf_counter()
    _nbpilot([*run, *options], folder)
    seconds = time.perf_counter() - start
    _nbpilot(["predict", "run", "test.csv", "--output", "predictions.csv"], folder)
    return seconds


def _nbpilot(arguments: list[str], folder: Path) -> None:
    command = [sys.executable, "-c", "from nbpilot_client.cli import main; main()", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"nbpilot {arguments[0]} failed in {folder}:\n{done.stderr[-2000:]}")


def parse_arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument(
        "names",
        nargs="*",
        default=["development"],
        metavar="NAME",
        help="a table, `development` (the default), `sealed` or `spare`",
    )
    parser.add_argument(
        "--work", type=Path, help="where runs are kept; default: a temporary folder"
    )
    parser.add_argument("--time-budget", type=float, default=60)
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - {*TABLES, *PARTS}:
        parser.error(f"no such table: {', '.join(sorted(unknown))}")
    arguments.tables = [
        each for name in arguments.names for each in PARTS.get(name) or [TABLES[name]]
    ]
    arguments.work = (
        arguments.work or Path(tempfile.mkdtemp(prefix="nbpilot-benchmark-"))
    ).resolve()
    arguments.work.mkdir(parents=True, exist_ok=True)
    print(f"Working in {arguments.work}", file=sys.stderr)
    return arguments


def main() -> None:
    arguments, peers = parse_arguments(__doc__), json.loads(PEERS_FILE.read_text())
    print(f"| Table | Error | nbpilot | {' | '.join(PEERS.values())} | Ratio | Seconds |")
    print("|---|---|" + "--:|" * (len(PEERS) + 3))
    ratios, times = [], []
    if lacking := [table.name for table in arguments.tables if table.name not in peers]:
        print(f"Left out, until peers.py has scored them: {', '.join(lacking)}", file=sys.stderr)
    for table in (each for each in arguments.tables if each.name in peers):
        folder = make(table, arguments.work)
        seconds = run_nbpilot(table, folder, arguments.time_budget)
        ours, theirs = error_in(folder, table), [peers[table.name][peer]["error"] for peer in PEERS]
        ratios.append(ours / min(theirs))
        times.append(seconds)
        errors = " | ".join(
            f"{error:,.0f}" if error >= 1000 else f"{error:#.4g}" for error in [ours, *theirs]
        )
        cells = [table.name, ERRORS[table.metric], errors, f"{ratios[-1]:.3f}", f"{seconds:.0f}"]
        print(f"| {' | '.join(cells)} |", flush=True)
    if len(ratios) > 1:
        low, high = bootstrap([ratios], gmean, random_state=0).confidence_interval
        print(
            f"\nGeometric mean {gmean(ratios):.3f} (95% interval over tables {low:.3f} to "
            f"{high:.3f}); median {np.median(ratios):.3f}; worst {max(ratios):.3f}. "
            f"Runs took {np.median(times):.0f} s at the median, and {max(times):.0f} s at most."
        )


if __name__ == "__main__":
    main()
