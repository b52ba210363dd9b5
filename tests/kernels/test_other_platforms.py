"""What other systems do differently, played on this one by stand-ins."""

import asyncio
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from kernels.driving import run, started
from nbpilot_client.kernels import sandbox
from nbpilot_client.kernels.kernel import KernelDied
from nbpilot_client.kernels.local import LocalKernel

AS_ON_MACOS = """
import psutil

def denied(self):
    raise psutil.AccessDenied(self.pid)

psutil.Process.memory_full_info = denied
"""
# Its event loops take no signal handlers. The batch's child raises SIGTERM from a thread.
AS_ON_WINDOWS = """
import asyncio, signal, sys, threading
from nbpilot_client.cli.terminal import until_signalled

def refuse(*_):
    raise NotImplementedError

asyncio.SelectorEventLoop.add_signal_handler = refuse
number = int(sys.argv[1])

async def work():
    try:
        threading.Thread(target=signal.raise_signal, args=[number]).start()
        while True:
            await asyncio.sleep(0.01)
    finally:
        signal.raise_signal(number)
        await asyncio.sleep(0.05)
        print("cleaned up")

print(until_signalled(work()), signal.getsignal(signal.SIGTERM) == signal.SIG_DFL)
"""


@pytest.mark.anyio
async def test_the_memory_limit_holds_where_the_exact_measure_is_denied(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    (tmp_path / "sitecustomize.py").write_text(AS_ON_MACOS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    async with started(LocalKernel(tmp_path, memory_limit=200 * 2**20)) as kernel:
        denial = (await run(kernel, "import psutil; psutil.Process().memory_full_info()")).error
        assert denial and denial.name == "AccessDenied"
        with pytest.raises(KernelDied, match="more memory than 200 MiB"):
            await asyncio.wait_for(run(kernel, "held = b'x' * 2**28\nwhile True: pass"), 120)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_cancels_once_where_the_loop_takes_no_handlers(number: int) -> None:
    command = [sys.executable, "-c", AS_ON_WINDOWS, str(int(number))]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout) == (0, "cleaned up\nNone True\n"), done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
@pytest.mark.parametrize(
    ("said", "for_ubuntu", "for_docker"),
    [
        ("setting up uid map: Permission denied", True, False),
        ("loopback: Failed RTM_NEWADDR: Operation not permitted", True, False),
        ("No permissions to create new namespace, likely because the kernel", False, True),
        ("Creating new namespace failed: Operation not permitted", False, True),
        ("Failed to make / slave: Permission denied", False, True),
        ("something else", True, True),
    ],
)
def test_what_stops_bubblewrap_is_answered_with_what_to_do(
    said: str, for_ubuntu: bool, for_docker: bool, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    (stand_in := tmp_path / "bwrap").write_text(f"#!/bin/sh\necho 'bwrap: {said}' >&2; exit 1")
    stand_in.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    reason = str(sandbox.unavailable.__wrapped__())
    assert said in reason
    assert ("/etc/apparmor.d/bwrap" in reason, "--security-opt" in reason) == (
        for_ubuntu,
        for_docker,
    )
