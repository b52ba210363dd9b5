from collections.abc import AsyncIterator, Iterator
from pathlib import Path

import pytest

from kernels import servers
from kernels.driving import needs_sandbox, printed, started
from kernels.servers import Server
from nbpilot_client.kernels.backend import BackendKernel
from nbpilot_client.kernels.jupyter import JupyterKernel
from nbpilot_client.kernels.kernel import Kernel
from nbpilot_client.kernels.local import LocalKernel

KINDS = ["local", pytest.param("sandboxed", marks=needs_sandbox), "jupyter", "ours", "reference"]


@pytest.fixture(scope="module")
def anyio_backend() -> str:
    return "asyncio"


@pytest.fixture(scope="module")
def jupyter(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Server]:
    with servers.jupyter_server(tmp_path_factory.mktemp("jupyter")) as server:
        yield server


@pytest.fixture(scope="module")
def ours(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Server]:
    with servers.our_backend(tmp_path_factory.mktemp("ours")) as server:
        yield server


@pytest.fixture(scope="module")
def reference(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Server]:
    with servers.reference_backend(tmp_path_factory.mktemp("reference")) as server:
        yield server


@pytest.fixture(scope="module", params=KINDS)
def kind(request: pytest.FixtureRequest) -> str:
    return str(request.param)


@pytest.fixture(scope="module")
def folder(kind: str, tmp_path_factory: pytest.TempPathFactory) -> Path:
    return tmp_path_factory.mktemp(f"run-{kind}")


@pytest.fixture(scope="module")
def unstarted(kind: str, folder: Path, request: pytest.FixtureRequest) -> Kernel:
    if kind in ("local", "sandboxed"):
        return LocalKernel(folder, sandbox=kind == "sandboxed")
    server = request.getfixturevalue(kind)
    return (JupyterKernel if kind == "jupyter" else BackendKernel)(server.url, server.token)


@pytest.fixture(scope="module")
async def kernel(unstarted: Kernel) -> AsyncIterator[Kernel]:
    """One of each kind, shared by a module's tests, since a start costs a second."""
    async with started(unstarted):
        yield unstarted


@pytest.fixture
async def far_folder(kernel: Kernel) -> Path:
    """Where the kernel works, which for servers on loopback a test can look at."""
    return Path(await printed(kernel, "print(__import__('os').getcwd())"))
