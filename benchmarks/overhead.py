"""The whole loop beside nbclient on the same cells, start-up time, and the probe's cost.

python benchmarks/overhead.py [--repeats 5]
"""

import argparse
import asyncio
import statistics
import sys
import tempfile
import time
from pathlib import Path

import nbformat
from common import NBPILOT, ROOT, print_table, seconds, server
from fixed_server import trivial_cell

from nbpilot_client.kernels.local import LocalKernel
from nbpilot_client.kernels.outputs import Outputs
from nbpilot_client.kernels.probe import Probe

CELLS_PER_STEP = 10


def side_by_side(name: str, ours, peer, repeats: int) -> list[object]:
    """Taken in turns, so that a busy spell of the machine falls on both."""
    pairs = [(seconds(ours(number)), seconds(peer)) for number in range(repeats)]
    mine, theirs = map(statistics.median, zip(*pairs, strict=True))
    return [name, f"{mine:.2f} s", f"{theirs:.2f} s", f"{mine / theirs:.2f}"]


def loop(steps: int, url: str, work: Path, repeats: int) -> list[object]:
    sources = [trivial_cell(step, cell) for step in range(steps) for cell in range(CELLS_PER_STEP)]
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, sources)])
    nbformat.write(notebook, work / "peer.ipynb")
    run = [*NBPILOT, "run", f"trivial {steps} {CELLS_PER_STEP}", "--server", url, "--out"]
    peer = [Path(sys.executable).with_name("jupyter-execute"), work / "peer.ipynb"]
    name = f"{len(sources):,} cells in {steps} steps, beside `jupyter execute`"
    return side_by_side(name, lambda number: [*run, work / f"{steps}-{number}"], peer, repeats)


def start_up(work: Path) -> list[list[object]]:
    examples = ROOT / "examples" / "states"
    files = ["--state-file", examples / "idle.json", "--transition-file", examples / "1-stages.xml"]
    commands = {"--help": [], "apply-transition": [*files, "--output", work / "state.json"]}
    installed = Path(sys.executable).with_name("nbpilot")
    peer = [sys.executable, "-c", "import pydantic, lxml.etree, typer"]
    return [
        side_by_side(
            f"`{name}`, beside importing pydantic, lxml and typer",
            lambda _, name=name, rest=rest: [installed, name, *rest],
            peer,
            repeats=41,
        )
        for name, rest in commands.items()
    ]


async def probe_cost(work: Path) -> list[object]:
    kernel, times = LocalKernel(work), []
    await kernel.start()
    try:
        probe = Probe(kernel, None)
        await probe.install()
        for rows in (6_250_000, 1000):
            making = f"import numpy, pandas\ndf = pandas.DataFrame(numpy.ones(({rows}, 20)))"
            await kernel.execute(making, Outputs())
            began = time.perf_counter()
            for _ in range(200):
                await probe.calls(["check", ["len(df) > 0"]], ["inventory", True])
            times.append((time.perf_counter() - began) / 200 * 1000)
    finally:
        await kernel.close()
    big, small = times
    name = "The probe with a 1 GB frame, beside a 160 kB one"
    return [name, f"{big:.1f} ms", f"{small:.1f} ms", f"{big / small:.2f}"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    repeats = parser.parse_args().repeats
    script = str(Path(__file__).with_name("fixed_server.py"))
    with tempfile.TemporaryDirectory() as folder, server([sys.executable, script]) as (url, _):
        work = Path(folder)
        rows = [loop(steps, url, work, repeats) for steps in (20, 200)]
        rows += [*start_up(work), asyncio.run(probe_cost(work))]
    print_table(["", "nbpilot", "Peer", "Ratio"], rows)
