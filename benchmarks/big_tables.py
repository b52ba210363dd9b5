"""Wall time and peak memory of `profile`, `run` and `predict` on big tables.

    python benchmarks/big_tables.py [--rows 500000 5000000] [--formats csv parquet]

Memory is the largest sum of resident sets over the command's process tree, the kernel included.
A command that passes 4 GB is stopped, and the benchmark fails.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

NBPILOT = [sys.executable, "-c", "from nbpilot_client.cli import main; main()"]
BATCH_ROWS = 500_000
CAP_BYTES = 4 * 10**9
WRITERS = {"csv": pyarrow.csv.CSVWriter, "parquet": pyarrow.parquet.ParquetWriter}


def orders(first: int, rows: int) -> pa.Table:
    """Twenty columns: keys, a date, categories, a flag, counts, and measurements with gaps."""
    random = np.random.default_rng(first)
    measures = random.normal(size=(10, rows)).round(4)
    regions, items = random.integers(0, 5, rows), random.poisson(3, rows)
    price = 100 + 20 * measures[0] + 9 * measures[1] * measures[2] + 6 * regions + 4 * items
    return pa.table(
        {
            "order_id": np.arange(first, first + rows),
            "placed": np.datetime64("2020-01-01") + random.integers(0, 1500, rows),
            "region": pa.array(["north", "south", "east", "west", "centre"]).take(regions),
            "channel": pa.array(["web", "shop", "phone"]).take(random.integers(0, 3, rows)),
            "product": pa.array(f"P-{n}" for n in range(300)).take(random.integers(0, 300, rows)),
            "is_member": random.random(rows) < 0.3,
            "items": items,
            "age": pa.array(random.integers(18, 90, rows), mask=random.random(rows) < 0.05),
            "weight": pa.array(random.lognormal(size=rows).round(3), mask=items == 0),
            **{f"measure_{number}": values for number, values in enumerate(measures)},
            "price": (price + random.normal(0, 5, rows)).round(2),
        }
    )


def write(file: Path, rows: int) -> None:
    with WRITERS[file.suffix[1:]](file, orders(0, 1).schema) as writer:
        for first in range(0, rows, BATCH_ROWS):
            writer.write_table(orders(first, min(BATCH_ROWS, rows - first)))


@dataclass
class Cost:
    seconds: float = 0
    peak_bytes: int = 0

    def __str__(self) -> str:
        return f"{self.seconds:.0f} s, {self.peak_bytes / 1e9:.2f} GB"


def measure(*arguments: str | Path) -> Cost:
    cost, began = Cost(), time.perf_counter()
    with tempfile.TemporaryFile("w+") as log:
        process = psutil.Popen([*NBPILOT, *arguments], stdout=log, stderr=subprocess.STDOUT)
        while process.poll() is None:
            cost.peak_bytes = max(cost.peak_bytes, sum(resident_sets(process)))
            if cost.peak_bytes > CAP_BYTES:
                process.terminate()
                sys.exit(f"nbpilot {arguments[0]} passed the cap of {CAP_BYTES / 1e9:.0f} GB")
            time.sleep(0.1)
        if process.returncode:
            log.seek(0)
            sys.exit(f"nbpilot {arguments[0]} exited with {process.returncode}:\n{log.read()}")
    cost.seconds = time.perf_counter() - began
    return cost


def resident_sets(root: psutil.Process) -> Iterator[int]:
    with suppress(psutil.NoSuchProcess):
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                yield process.memory_info().rss


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, nargs="+", default=[500_000, 5_000_000])
    parser.add_argument("--formats", nargs="+", choices=list(WRITERS), default=list(WRITERS))
    parser.add_argument("--command", choices=["run", "profile", "predict"], default="run")
    arguments = parser.parse_args()
    print(f"| Rows | Format | File | `{arguments.command}` |\n|---:|---|---:|---:|")
    with tempfile.TemporaryDirectory() as scratch:
        for form in arguments.formats:
            for rows in arguments.rows:
                write(file := Path(scratch, f"orders_{rows}.{form}"), rows)
                cost = COMMANDS[arguments.command](file)
                size = f"{file.stat().st_size / 1e6:,.0f} MB"
                print(f"| {rows:,} | {form} | {size} | {cost} |", flush=True)


def profile(file: Path) -> Cost:
    return measure("profile", file)


def run(file: Path, *flags: str) -> Cost:
    flags += (f"--out={file}.run", "--engine=builtin", "--memory-limit=4GB")
    return measure("run", "Predict price", "--data", file, *flags)


def predict(file: Path) -> Cost:
    """With a small model, so that reading and writing show."""
    if not (training := file.with_name("training.csv")).exists():
        write(training, 5000)
        run(training, "--time-budget=10")
    return measure("predict", f"{training}.run", file, "--output", file.with_name("out.csv"))


COMMANDS = {"profile": profile, "run": run, "predict": predict}

if __name__ == "__main__":
    main()
