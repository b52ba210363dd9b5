"""Streaming against a stand-in model that writes at a fixed rate: overlap, load, and replicas.

python benchmarks/streaming.py [--streams 500]
"""

import argparse
import asyncio
import itertools
import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil
from common import NBPILOT, print_table, server

from nbpilot_client import service
from nbpilot_client.runner.session import Session
from nbpilot_server import hosting

from support.claude import FARES, MEAN, answer, plan, standing_in, write  # isort: skip
from support.standin import KEY, StandIn, turn  # isort: skip

CELLS, WRITING_SECONDS, RUNNING_SECONDS = 5, 2.0, 2.0
ROUNDS = 3


class Endless(StandIn):
    """Writes each cell in one piece, every two seconds, with the time at which it left."""

    async def _events(self, script, body):
        async for event in super()._events(script, body):
            yield event.replace(b"SENT_AT", str(time.time()).encode())

    def next_item(self, body):
        self.requests.clear()
        cells = write(*[f"at = SENT_AT  # {n}" for n in range(CELLS)])
        cells["json"] = cells["json"].replace("}, ", "}⏸, ")
        return turn(cells, piece=10_000, pause=lambda: asyncio.sleep(WRITING_SECONDS))


def overlap(work: Path) -> list[object]:
    slow = [f"import time; time.sleep({RUNNING_SECONDS})  # {n}" for n in range(CELLS - 1)]
    cells = write(*slow, f"time.sleep({RUNNING_SECONDS}); mean_fare = 1")
    cells["json"] = cells["json"].replace('{"kind"', '⏸{"kind"')
    moments = {}

    def writing(_):
        moments["asked"] = time.perf_counter()
        return turn(cells, pause=lambda: asyncio.sleep(WRITING_SECONDS))

    def listen(event):
        if event.kind == "check":
            moments.setdefault("checked", time.perf_counter())

    with standing_in(StandIn(plan(), writing, answer())):
        asyncio.run(
            service.start(Session(listen), "Go", work / "fares.csv", {"out": work / "overlap"})
        )
    took, ideal = moments["checked"] - moments["asked"], WRITING_SECONDS + CELLS * RUNNING_SECONDS
    return [
        "Five slow cells, written and run",
        f"{took:.2f} s: {took / ideal:.2f} of the ideal {ideal:g} s",
    ]


async def one_stream(url: str, start_after: float) -> list[float]:
    """How late each cell arrives. A bare socket, so that the client's own cost stays small."""
    await asyncio.sleep(start_after)
    request = {
        "observation": {"location": {"current": {"step_id": "s"}}},
        "options": {"stream": True, "capabilities": ["done"]},
        "run": {"problem": "Go"},
    }
    body = json.dumps(request)
    reader, writer = await asyncio.open_connection("127.0.0.1", int(url.rpartition(":")[2]))
    head = f"POST /generating HTTP/1.0\r\nHost: 127.0.0.1\r\nContent-Length: {len(body)}"
    writer.write(f"{head}\r\n\r\n{body}".encode())
    delays, is_done = [], False
    async for line in reader:
        is_done = is_done or line.startswith(b'{"done"')
        if b"at = " in line:
            delays.append(time.time() - float(line.split(b"at = ")[1].split()[0]))
    writer.close()
    return delays if is_done else []


def load(streams: int) -> list[list[object]]:
    with server([sys.executable, __file__, "--stand-in"]) as (model, _):
        env = {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": model}
        with server([*NBPILOT, "serve", "--port"], env) as (url, pid):

            async def one_round(count: int) -> list[list[float]]:
                # All are open at once: the last starts before the first has ended.
                spread = 0.9 * (CELLS - 1) * WRITING_SECONDS / count
                return await asyncio.gather(*(one_stream(url, n * spread) for n in range(count)))

            asyncio.run(one_round(1))
            results, memory = [], []
            for _ in range(ROUNDS):
                results += asyncio.run(one_round(streams))
                memory.append(f"{psutil.Process(pid).memory_info().rss / 2**20:.0f}")
    whole = sum(len(delays) == CELLS for delays in results)
    cuts = statistics.quantiles(itertools.chain(*results), n=20)
    return [
        [
            f"{ROUNDS} rounds of {streams} concurrent streams",
            f"{whole:,} of {len(results):,} whole",
        ],
        [
            "From the model's last byte of a cell to the client",
            f"p50 {cuts[9] * 1000:.0f} ms, p95 {cuts[18] * 1000:.0f} ms",
        ],
        ["The server's memory after each round", f"{', '.join(memory)} MiB"],
    ]


def replicas(work: Path) -> list[object]:
    from support.replicas import notebook_from

    def notebook(count: int) -> object:
        script = StandIn(plan(), write("1 / 0 + df"), write(MEAN), answer())
        with standing_in(script):
            return notebook_from(count, "Go", work / "fares.csv", work / f"replicas-{count}")

    return [
        "Two replicas in turn, beside one",
        "same notebook" if notebook(2) == notebook(1) else "DIFFERENT",
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--streams", type=int, default=500)
    parser.add_argument("--stand-in", type=int, metavar="PORT", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.stand_in:
        sys.exit(hosting.serve(Endless().app, hosting.listen("127.0.0.1", options.stand_in)))
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "fares.csv").write_text(FARES)
        rows = [overlap(Path(folder)), *load(options.streams), replicas(Path(folder))]
    print_table(["", "Measured"], rows)
