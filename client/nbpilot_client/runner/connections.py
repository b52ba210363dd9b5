"""Brings up a run's planner and kernel. What is opened here closes with the stack."""

import asyncio
import ctypes
import re
from contextlib import AsyncExitStack
from importlib.metadata import requires
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from nbpilot_client.errors import InputError
from nbpilot_client.kernels import probe_source, sandbox
from nbpilot_client.kernels.kernel import Kernel, KernelDied
from nbpilot_client.kernels.local import LocalKernel
from nbpilot_client.kernels.probe import Probe, ProbeFailed
from nbpilot_client.planner import Planner
from nbpilot_client.settings import Settings
from nbpilot_client.store.records import Setup
from nbpilot_protocols.request import EngineName

# The module behind each distribution that the built-in engine's cells import.
BUILT_IN_NEEDS = ["pandas", "numpy", "scipy", "matplotlib", "sklearn", "lightgbm", "cloudpickle"]
_OPTIONAL = ["lightgbm", "duckdb", "statsmodels"]  # each is a field of `RunOptions`
# What a model may reach for, and is told of if the kernel has it.
_WELL_KNOWN = [
    *dict.fromkeys([*BUILT_IN_NEEDS, *_OPTIONAL]),
    *("pyarrow", "polars", "openpyxl", "seaborn", "plotly", "xgboost", "catboost", "torch", "shap"),
    *("lifelines", "prophet", "pymc", "networkx", "sympy", "geopandas", "nltk", "spacy"),
]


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


async def require_libraries(launch: Launch, setup: Setup, modules: list[str]) -> dict[str, Any]:
    """Before any work is paid for. Returns the options that say what else the kernel has."""
    if not (setup.is_remote or setup.kernel):
        here = probe_source.environment({}, _WELL_KNOWN)
        return _as_options(
            here["versions"], here["missing"] + ["lightgbm"] * (not lightgbm_loads())
        )
    await launch.started
    probe = Probe(launch.kernel, setup.cell_timeout)
    try:
        await probe.install()
        found, known = await probe.calls(["environment", modules], ["environment", _WELL_KNOWN])
    except (KernelDied, ProbeFailed) as error:
        raise InputError(f"the kernel does not run Python: {error}") from None
    least = dict(re.findall(r"^([\w-]+)>=([\d.]+)$", "\n".join(requires("nbpilot") or []), re.M))
    lacking = found["missing"] + [
        f"{name}>={least[name]} (it has {version})"
        for name, version in found["versions"].items()
        if name in least and _numbers(version) < _numbers(least[name])
    ]
    if lacking:
        raise InputError(f"the kernel lacks {', '.join(lacking)}: install that there first")
    return _as_options(known["versions"], known["missing"])


def _as_options(versions: dict[str, str], missing: list[str]) -> dict[str, Any]:
    usable = {name: version for name, version in versions.items() if name not in missing}
    return {name: name not in missing for name in _OPTIONAL} | {"libraries": usable}


def lightgbm_loads() -> bool:
    """Its wheel needs an OpenMP library of the system's, which a bare machine may not have."""
    spec = find_spec("lightgbm")
    if not (spec and spec.origin):
        return False
    try:
        for library in Path(spec.origin).parent.glob("*/lib_lightgbm.*"):
            ctypes.CDLL(str(library))
    except OSError:
        return False
    return True


def _numbers(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)[:3]]


def _kernel(folder: Path, setup: Setup, settings: Settings, address: str | None) -> Kernel:
    if setup.jupyter_url:
        from nbpilot_client.kernels.jupyter import JupyterKernel

        return JupyterKernel(setup.jupyter_url, settings.jupyter_token, setup.kernel, address)
    if setup.backend_url:
        from nbpilot_client.kernels.backend import BackendKernel

        return BackendKernel(setup.backend_url, settings.nbpilot_token, setup.notebook_id, address)
    return LocalKernel(folder, setup.kernel, bool(setup.sandbox), setup.memory_limit)
