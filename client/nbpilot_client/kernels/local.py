"""A kernel on this machine, through jupyter-client."""

import asyncio
import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from jupyter_client.asynchronous.client import AsyncKernelClient
from jupyter_client.kernelspec import KernelSpec, KernelSpecManager, NoSuchKernel
from jupyter_client.manager import AsyncKernelManager

from nbpilot_client.errors import InputError
from nbpilot_client.kernels.kernel import KernelDied
from nbpilot_client.kernels.messaging import Message, MessagingKernel

START_SECONDS = 120
STOP_SECONDS = 3
# Our keys and tokens; and a plotting backend of the caller's, which would swallow the figures.
_WITHHELD = ("ANTHROPIC_", "NBPILOT_", "JUPYTER_TOKEN", "JUPYTERHUB_API_TOKEN", "MPLBACKEND")


class LocalKernel(MessagingKernel):
    is_local = True
    is_borrowed = False
    address = None

    def __init__(self, folder: Path, name: str | None = None) -> None:
        super().__init__()
        self._folder, self._name = folder, name
        self._manager: AsyncKernelManager | None = None
        self._client: AsyncKernelClient | None = None
        self._scratch: Path | None = None
        self._pumps: list[asyncio.Task[None]] = []

    async def start(self) -> None:
        spec = _kernel_spec(self._name)
        self._scratch = scratch = _scratch_folder()
        # Socket files rather than ports: no race for a free one, and closed to other users.
        sockets = {"transport": "ipc", "ip": str(scratch / "s")} if os.name == "posix" else {}
        self._manager = AsyncKernelManager(
            kernel_spec_manager=_OneSpec(spec),
            connection_file=str(scratch / "kernel.json"),
            **sockets,
        )
        try:
            with (scratch / "stderr").open("wb") as log:
                await self._manager.start_kernel(
                    cwd=str(self._folder), env=environment(), stdout=subprocess.DEVNULL, stderr=log
                )
            self._client = client = self._manager.client()
            client.start_channels(stdin=False, hb=False, control=False)
            channels = (client.shell_channel, client.iopub_channel)
            self._pumps = [asyncio.create_task(self._pump(channel)) for channel in channels]
            async with asyncio.timeout(START_SECONDS):
                await self._await_ready()
        except (OSError, KernelDied) as error:
            cause = str(error) or f"no answer in {START_SECONDS} s"
            said = (scratch / "stderr").read_text(errors="replace").strip()[-500:]
            raise InputError(f"the kernel did not start: {cause}\n{said}") from None

    async def interrupt(self) -> None:
        if self._manager and self._manager.has_kernel:
            await self._manager.interrupt_kernel()

    async def restart(self) -> None:
        await self.close()
        await self.start()

    async def close(self) -> None:
        manager, client, scratch = self._manager, self._client, self._scratch
        self._manager = self._client = self._scratch = None
        for pump in self._pumps:
            pump.cancel()
        await asyncio.gather(*self._pumps, return_exceptions=True)
        if client:
            client.stop_channels()
        if manager:
            await _stop(manager, gently=self._is_idle)
        if scratch:
            shutil.rmtree(scratch, ignore_errors=True)

    async def _send(self, message_id: str, kind: str, content: Message) -> None:
        if self._client is None:
            raise KernelDied("the kernel is not running")
        message = self._client.session.msg(kind, content)
        message["header"]["msg_id"] = message_id
        self._client.shell_channel.send(message)

    async def _death(self) -> KernelDied | None:
        provisioner = self._manager and self._manager.provisioner
        code = await provisioner.poll() if provisioner else 0
        if code is None:
            return None
        if code == -signal.SIGKILL:
            return KernelDied("the kernel was killed, most likely because memory ran out")
        if code < 0:
            return KernelDied(f"the kernel was ended by a signal ({signal.strsignal(-code)})")
        return KernelDied(f"the kernel exited with code {code}", by_cell=True)

    async def _pump(self, channel: Any) -> None:
        while True:
            self._deliver(await channel.get_msg())
            await asyncio.sleep(0)  # a flood of output must not starve the time-out


class _OneSpec(KernelSpecManager):
    def __init__(self, spec: KernelSpec) -> None:
        super().__init__()
        self._spec = spec

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        return self._spec


def environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not name.startswith(_WITHHELD)}


def _kernel_spec(name: str | None) -> KernelSpec:
    if name is None:
        launcher = [sys.executable, "-Xfrozen_modules=off", "-m", "ipykernel_launcher"]
        argv = [*launcher, "-f", "{connection_file}", "--HistoryManager.enabled=False"]
        return KernelSpec(argv=argv, language="python")
    specs = KernelSpecManager()
    try:
        spec = specs.get_kernel_spec(name)
    except NoSuchKernel:
        known = ", ".join(sorted(specs.find_kernel_specs()))
        raise InputError(f"no kernel is named {name!r}; installed: {known}") from None
    if spec.language.lower() != "python":
        raise InputError(f"the kernel {name!r} runs {spec.language}, and nbpilot needs Python")
    return spec


def _scratch_folder() -> Path:
    # The path of a socket may have about 100 bytes.
    too_long = os.name == "posix" and len(os.fsencode(tempfile.gettempdir())) > 60
    return Path(tempfile.mkdtemp(prefix="nbpilot-", dir="/tmp" if too_long else None))


async def _stop(manager: AsyncKernelManager, *, gently: bool) -> None:
    """An idle kernel gets the time to flush the files that cells left open."""
    try:
        if gently and await manager.is_alive():
            await manager.request_shutdown()
            await _ended(manager, STOP_SECONDS)
    finally:
        # The whole group, for what the cells started, even if the kernel itself has died.
        if group := getattr(manager.provisioner, "pgid", None):
            with contextlib.suppress(OSError):
                os.killpg(group, signal.SIGKILL)
    if manager.provisioner:
        await manager.provisioner.kill()
        await _ended(manager, STOP_SECONDS)
        await manager.provisioner.wait()
    await manager.cleanup_resources()


async def _ended(manager: AsyncKernelManager, seconds: float) -> None:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while await manager.is_alive():
                await asyncio.sleep(0.005)
