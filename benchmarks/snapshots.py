"""Peak memory and time of a snapshot of a big PostgreSQL table, and of a whole run on it.

    python benchmarks/snapshots.py [--rows 5000000]

It starts a server of its own, on Linux. A run's memory is that of all its processes, the kernel
included. It fails if the snapshot takes more than 1 GB, or if the totals are not the database's.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from big_tables import Cost, measure
from common import print_table

from support.postgres import postgres

MOST_BYTES = 10**9
ORDERS = """
CREATE UNLOGGED TABLE orders AS SELECT
  n AS order_id, md5(n::text)::uuid AS reference, DATE '2020-01-01' + n % 1500 AS placed,
  TIMESTAMPTZ '2020-01-01' + n * INTERVAL '7 seconds' AS updated,
  (ARRAY['north', 'south', 'east', 'west'])[1 + n % 4] AS region, 'P-' || n % 300 AS product,
  n % 3 = 0 AS is_member, n % 7 AS items, (n % 10007 / 100.0)::numeric(9, 2) AS amount,
  nullif(n % 50, 0) * random() AS weight
FROM generate_series(1, {rows}) AS n"""
SNAPSHOT = """
import pathlib, resource, sys, threading
from nbpilot_client.databases.fetching import fetch
from nbpilot_client.given import item_of
fetch(item_of(sys.argv[1]), pathlib.Path(sys.argv[2]), "", threading.Event(), str)
used = resource.getrusage(resource.RUSAGE_SELF)
print(used.ru_utime + used.ru_stime, used.ru_maxrss * 1024)"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=5_000_000)
    rows = parser.parse_args().rows
    with postgres() as server, tempfile.TemporaryDirectory() as scratch:
        url, out = server.create("shop", ORDERS.format(rows=rows)), Path(scratch, "run")
        said = subprocess.check_output([sys.executable, "-c", SNAPSHOT, url, scratch])
        cost = Cost(float(said.split()[0]), int(said.split()[1]))
        ran = measure(
            "run", "total amount by region", "--data", url, f"--out={out}", "--engine=builtin"
        )
        with server.connect("shop") as database:
            totals = database.execute("SELECT region, sum(amount)::float FROM orders GROUP BY 1")
            expected = dict(totals.fetchall())
        found = dict(pd.read_csv(out / "results" / "answer.csv").to_numpy())
        size = (out / "data" / "orders.parquet").stat().st_size
    print_table(
        ["Rows", "Parquet", "Snapshot (CPU time)", "Whole run"],
        [[f"{rows:,}", f"{size / 1e6:.0f} MB", cost, ran]],
    )
    if any(abs(found[region] - total) > 0.005 for region, total in expected.items()):
        sys.exit(f"The totals are {found}, and the database's own are {expected}.")
    if cost.peak_bytes > MOST_BYTES:
        sys.exit("The snapshot took more than 1 GB.")


if __name__ == "__main__":
    main()
