from dataclasses import dataclass
from pathlib import Path

import httpx2
import pytest

from kernels.servers import our_backend
from nbpilot_server.app import create_app
from nbpilot_server.engines.choice import Engines
from support.reference_client import LiveClient, backend_kernel
from support.serving import serving


@dataclass
class Kernel:
    execute: object
    folder: Path

    def value(self, expression):
        [output] = self.execute(f"print(repr({expression}))")
        return eval(output["content"])


def http(url, **options):
    return httpx2.Client(base_url=url, timeout=600, trust_env=False, **options)


@pytest.fixture(scope="session")
def shared_kernel(tmp_path_factory):
    with (
        our_backend(tmp_path_factory.mktemp("backend")) as backend,
        http(backend.url, headers={"Authorization": f"Bearer {backend.token}"}) as client,
    ):
        execute, id = backend_kernel(client)
        yield Kernel(execute, backend.root / id)


@pytest.fixture
def kernel(shared_kernel):
    shared_kernel.execute("%reset -f")
    return shared_kernel


@pytest.fixture(scope="session")
def server():
    with serving(create_app(Engines("builtin"))) as url, http(url) as client:
        yield client


@pytest.fixture
def ask(server, kernel):
    """Runs the live loop on a table, or on the text of a file."""

    def run(problem, table, execute=kernel.execute):
        text = table if isinstance(table, str | bytes) else table.to_csv(index=False)
        (kernel.folder / "data.csv").write_bytes(text.encode() if isinstance(text, str) else text)
        return LiveClient(server, execute, problem, user_submit_files=["./data.csv"]).run()

    return run
