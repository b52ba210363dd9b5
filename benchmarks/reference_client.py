"""The imitation of the reference client on Ames: `python benchmarks/reference_client.py [PROBLEM]`.

Its live loop drives a real server and a real backend on loopback.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import httpx2

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from kernels.servers import our_backend  # noqa: E402
from nbpilot_server.app import create_app  # noqa: E402
from nbpilot_server.engines.choice import Engines  # noqa: E402
from support.reference_client import LiveClient, backend_kernel  # noqa: E402
from support.serving import serving  # noqa: E402


def main(problem="Predict the house price, RMSE < 25000, R² > 0.85"):
    options = {"timeout": 600, "trust_env": False}
    with (
        tempfile.TemporaryDirectory() as folder,
        our_backend(Path(folder)) as ours,
        serving(create_app(Engines("builtin"))) as url,
        httpx2.Client(base_url=url, **options) as server,
        httpx2.Client(base_url=ours.url, **options) as backend,
    ):
        backend.headers["Authorization"] = f"Bearer {ours.token}"
        execute, id = backend_kernel(backend)
        shutil.copy(ROOT / "examples/ames/housing.csv", ours.root / id)
        client = LiveClient(server, execute, problem, user_submit_files=["housing.csv"]).run()
        [seconds] = execute("import time; round(time.process_time())")
    print(client.answer)
    print(f"{client.state}: {len(client.exchanges)} requests, {len(client.cells)} cells,", end=" ")
    print(f"{len(client.errors)} errors, {seconds['content']} CPU-seconds in the kernel")


if __name__ == "__main__":
    main(*sys.argv[1:])
