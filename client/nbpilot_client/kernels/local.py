"""A kernel on this machine, through jupyter-client."""

import asyncio
import contextlib
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from jupyter_client.manager import AsyncKernelManager

from nbpilot_client.errors import InputError
from nbpilot_client.kernels import sandbox, supervisor
from nbpilot_client.kernels.environment import environment
from nbpilot_client.kernels.interpreters import kernel_spec
from nbpilot_client.kernels.kernel import KernelDied
from nbpilot_client.kernels.messaging import Message, MessagingKernel
from nbpilot_client.kernels.outputs import Outputs, Sink
from nbpilot_client.kernels.resident import OUTPUT
from nbpilot_client.kernels.scratch import Scratch
from nbpilot_protocols.backports.asyncio import timeout

START_SECONDS = 120
STOP_SECONDS = 3
_HAS_SUPERVISOR = os.name == "posix"
_CRASHES = ("SIGSEGV", "SIGABRT", "SIGFPE", "SIGILL", "SIGBUS")


class LocalKernel(MessagingKernel):
    is_local = True
    is_borrowed = False
    is_reattached = False
    address = None

    def __init__(
        self,
        folder: Path,
        name: str | None = None,
        sandbox: bool = False,
        memory_limit: int | None = None,
    ) -> None:
        super().__init__()
        self._folder, self._name = folder, name
        self._is_sandboxed, self._memory_limit = sandbox, memory_limit
        self._manager: AsyncKernelManager | None = None
        self._client: Any = None
        self._cleanup = contextlib.AsyncExitStack()
        self._mounted_inputs: set[Path] | None = None  # until the first code runs

    async def start(self) -> None:
        if self._memory_limit and not _HAS_SUPERVISOR:
            raise InputError("a memory limit needs Linux or macOS")
        try:
            await self._start()
        except BaseException:
            await self.close()
            raise

    async def execute(self, code: str, outputs: Sink, *, silent: bool = False) -> None:
        mounted, self._mounted_inputs = self._mounted_inputs, None
        if mounted is not None and mounted != sandbox.linked_inputs(self._folder):
            await self.restart()  # inputs came while it started, and a sandbox cannot be widened
            self._mounted_inputs = None
        await self._execute(self._request_to_run(code, silent=silent), outputs)

    async def interrupt(self) -> None:
        if self._manager and self._manager.has_kernel:
            await self._manager.interrupt_kernel()

    async def restart(self) -> None:
        await self.close()
        await self.start()

    async def close(self) -> None:
        self._manager = self._client = self._mounted_inputs = None
        await self._cleanup.pop_all().aclose()

    async def _start(self) -> None:
        spec, scratch = kernel_spec(self._name), Scratch()
        self._cleanup.callback(scratch.remove)
        log = self._cleanup.enter_context(tempfile.TemporaryFile("a+b"))  # noqa: SIM115
        if self._is_sandboxed:
            self._mounted_inputs = sandbox.linked_inputs(self._folder)
            await asyncio.to_thread(sandbox.furnish, scratch.path / "home")
        try:
            await self._launch(spec, scratch.path, log)
            async with timeout(START_SECONDS):
                await self._await_ready()
                # A kernel other than IPython's fails at this, and then merely goes untamed.
                taming = f"{OUTPUT.installation()}\n{OUTPUT.call('tame', False)}"
                await self._execute(self._request_to_run(taming, silent=True), Outputs())
        except (OSError, KernelDied) as error:
            cause = str(error) or f"no answer in {START_SECONDS} s"
            log.seek(0)
            said = log.read().decode(errors="replace").strip()[-500:]
            if "No module named ipykernel" in said:
                said = f"Install it: {spec.argv[0]} -m pip install ipykernel"
                cause = "its environment lacks ipykernel."
            raise InputError(f"the kernel did not start: {cause}\n{said}".strip()) from None

    async def _launch(self, spec: KernelSpec, scratch: Path, log: IO[bytes]) -> None:
        # Socket files rather than ports: no race for a free one, closed to other users, and
        # within reach of a sandbox that has no network.
        sockets = {"transport": "ipc", "ip": str(scratch / "s")} if os.name == "posix" else {}
        self._manager = manager = _Manager(
            kernel_spec_manager=_OneSpec(spec),
            connection_file=str(scratch / "kernel.json"),
            **sockets,
        )
        manager.wrap = lambda argv: self._command(argv, spec, scratch)
        self._cleanup.push_async_callback(_stop, manager)
        await manager.start_kernel(
            cwd=str(self._folder), env=environment(), stdout=subprocess.DEVNULL, stderr=log
        )
        self._client = client = manager.client()
        client.start_channels(stdin=False, hb=False, control=False)
        self._cleanup.callback(client.stop_channels)
        for channel in (client.shell_channel, client.iopub_channel):
            self._cleanup.push_async_callback(_cancel, asyncio.create_task(self._pump(channel)))
        self._cleanup.push_async_callback(self._ask_to_exit, manager, client)

    async def _ask_to_exit(self, manager: AsyncKernelManager, client: Any) -> None:
        """An idle kernel gets the time to flush the files that cells left open."""
        if self._is_idle and await manager.is_alive():
            # Not a shutdown_request, on which ipykernel's threads now and then deadlock.
            client.execute("__import__('IPython').get_ipython().ask_exit()", silent=True)
            await _ended(manager)

    def _command(self, argv: list[str], spec: KernelSpec, scratch: Path) -> list[str]:
        if self._is_sandboxed:
            argv = sandbox.wrap(
                argv, self._folder, writable=[scratch], home=scratch / "home", variables=spec.env
            )
        if not _HAS_SUPERVISOR:
            return argv
        settings = (os.getpid(), scratch, self._memory_limit or 0, int(self._is_sandboxed))
        return [sys.executable, supervisor.__file__, *map(str, settings), *argv]

    async def _send(self, message: Message) -> None:
        if self._client is None:
            raise KernelDied("the kernel is not running")
        if death := await self._death():
            raise KernelDied(str(death))  # not by this cell, which it never saw
        self._client.shell_channel.send(message)

    async def _death(self) -> KernelDied | None:
        if not (self._manager and self._manager.provisioner):
            return KernelDied("the kernel was shut down")
        code = await self._manager.provisioner.poll()
        return None if code is None else _cause_of(code, self._memory_limit)

    async def _pump(self, channel: Any) -> None:
        while True:
            with contextlib.suppress(ValueError, LookupError, TypeError):  # a malformed message
                self._deliver(await channel.get_msg())
            await asyncio.sleep(0)  # a flood of output must not starve the time-out


class _Manager(AsyncKernelManager):
    wrap: Callable[[list[str]], list[str]]

    def format_kernel_cmd(self, extra_arguments: list[str] | None = None) -> list[str]:
        return self.wrap(super().format_kernel_cmd(extra_arguments))


class _OneSpec(KernelSpecManager):
    def __init__(self, spec: KernelSpec) -> None:
        super().__init__()
        self._spec = spec

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        return self._spec


def _cause_of(code: int, memory_limit: int | None) -> KernelDied:
    if code == supervisor.OUT_OF_MEMORY and memory_limit:
        limit = f"{memory_limit / 2**20:,.0f} MiB (--memory-limit)"
        return KernelDied(f"the kernel used more memory than {limit}", by_cell=True)
    number = -code if code < 0 else code - 128
    if not _HAS_SUPERVISOR or number not in set(signal.Signals):
        return KernelDied(f"the kernel exited with code {code}", by_cell=True)
    if number == signal.SIGKILL:
        return KernelDied("the kernel was killed, most likely because memory ran out")
    is_crash = signal.Signals(number).name in _CRASHES
    cause = f"the kernel was ended by a signal ({signal.strsignal(number)})"
    return KernelDied(cause, by_cell=is_crash)


async def _cancel(task: asyncio.Task[None]) -> None:
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)


async def _stop(manager: AsyncKernelManager) -> None:
    if provisioner := manager.provisioner:
        if process := getattr(provisioner, "process", None):
            process.terminate()  # the supervisor alone, which then ends all the others
        await _ended(manager)
        await provisioner.kill()  # the whole group, should the supervisor have been killed
        await _ended(manager)
        await provisioner.wait()
    await manager.cleanup_resources()


async def _ended(manager: AsyncKernelManager) -> None:
    with contextlib.suppress(TimeoutError):
        async with timeout(STOP_SECONDS):
            while await manager.is_alive():
                await asyncio.sleep(0.005)
