"""Brings up a run's planner and kernel. What is opened here closes with the stack."""

import asyncio
from contextlib import AsyncExitStack
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from nbpilot_client.errors import InputError
from nbpilot_client.kernels import sandbox
from nbpilot_client.kernels.kernel import Kernel
from nbpilot_client.kernels.local import LocalKernel
from nbpilot_client.planner import Planner
from nbpilot_client.settings import Settings
from nbpilot_client.store.records import Setup
from nbpilot_protocols.request import EngineName


class Server(NamedTuple):
    planner: Planner
    engine: str
    recipients: list[str]  # who, beyond this process, gets what the run sends


async def connect_server(
    stack: AsyncExitStack, setup: Setup, engine: EngineName, settings: Settings
) -> Server:
    planning, generating, token = setup.planning_url, setup.generating_url, settings.nbpilot_token
    recipients = [f"the planning server at {urlsplit(planning).hostname}"] if planning else []
    if not (planning and generating):
        from nbpilot_client.startup import embedded_planner

        url, token = await stack.enter_async_context(embedded_planner(engine))
        planning, generating = f"{url}/planning", f"{url}/generating"
    planner = Planner(planning, generating, token)
    stack.push_async_callback(planner.close)
    health = await planner.health()
    offered = health.get("engines")
    if not isinstance(offered, list):
        return Server(planner, "external", recipients)
    if engine != "auto" and engine not in offered:
        raise InputError(f"the server at {planning} does not offer the {engine} engine")
    name = str(health.get("engine")) if engine == "auto" else engine
    if name == "claude":
        recipients.append(f"{health.get('model')} at {health.get('model_host')}")
    return Server(planner, name, recipients)


def sharing_notice(server: Server, share: str) -> str | None:
    if not server.recipients:
        return None
    recipients = " and ".join(server.recipients)
    if share == "samples":
        return (
            f"Sent to {recipients}: your problem, the columns with statistics and a few rows, "
            "the notebook with its outputs and variables, and any value or plot that is asked for. "
            "--share schema keeps values here."
        )
    if server.engine == "builtin":
        raise InputError("--share schema: the built-in engine needs values; use it with no server")
    return (
        f"Sent to {recipients}: your problem, the code, and names, types, shapes and check "
        "results. No row, value or output."
    )


def with_sandbox(setup: Setup, engine: str) -> tuple[Setup, str | None]:
    """Settles whether cells run in the sandbox, and what to tell the user about it."""
    if setup.sandbox and setup.is_remote:
        raise InputError("--sandbox is for a local kernel; a remote one is its server's to confine")
    if setup.sandbox and (reason := sandbox.unavailable()):
        raise InputError(f"--sandbox: {reason}")
    if setup.sandbox is None and engine == "claude" and not setup.is_remote:
        if reason := sandbox.unavailable():
            return setup, f"Claude's code is NOT sandboxed: {reason}."
        setup = setup.replace(sandbox=True)
    if setup.sandbox:
        return setup, "Cells run in the sandbox: no network, and no files but the run folder's."
    return setup, "Claude's code is NOT sandboxed." if engine == "claude" else None


class Launch(NamedTuple):
    kernel: Kernel
    started: asyncio.Task[None]


def launch_kernel(
    stack: AsyncExitStack, folder: Path, setup: Setup, settings: Settings, address: str | None
) -> Launch:
    """Returns at once: the kernel starts while the data is profiled and the plan is made."""
    kernel = _kernel(folder, setup, settings, address)
    started = asyncio.create_task(kernel.start())

    async def close() -> None:
        started.cancel()
        await asyncio.gather(started, return_exceptions=True)
        await kernel.close()

    stack.push_async_callback(close)
    return Launch(kernel, started)


def _kernel(folder: Path, setup: Setup, settings: Settings, address: str | None) -> Kernel:
    if setup.jupyter_url:
        from nbpilot_client.kernels.jupyter import JupyterKernel

        return JupyterKernel(setup.jupyter_url, settings.jupyter_token, setup.kernel, address)
    if setup.backend_url:
        from nbpilot_client.kernels.backend import BackendKernel

        return BackendKernel(setup.backend_url, settings.nbpilot_token, setup.notebook_id, address)
    return LocalKernel(folder, setup.kernel, bool(setup.sandbox), setup.memory_limit)
