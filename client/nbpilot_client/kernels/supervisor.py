"""The parent of a local kernel: a script that ends all that the kernel started, whatever happens.

A thread in the kernel could not do this, since a cell may hold the GIL; nor could the client, which
may be killed. Arguments: CLIENT_PID SCRATCH MEMORY_LIMIT (0 for none) IS_SANDBOXED COMMAND...
"""

import contextlib
import ctypes
import os
import shutil
import signal
import sys
import time
from typing import Any

OUT_OF_MEMORY = 250  # otherwise it exits as a shell does: the kernel's code, or 128 + the signal
TICK_SECONDS = 0.03
TICKS_PER_CENSUS = 10
MAX_LOG_BYTES = 2**20
_SET_PARENT_DEATH_SIGNAL, _SET_CHILD_SUBREAPER = 1, 36


class Supervisor:
    def __init__(self, client: int, memory_limit: int, command: list[str]) -> None:
        self._client, self._memory_limit = client, memory_limit
        self._is_told_to_stop = False
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # inherited, so that bubblewrap survives it
        signal.signal(signal.SIGTERM, self._stop)
        _prctl(_SET_CHILD_SUBREAPER, 1)  # orphans, such as a cell's daemon, become our children
        self._kernel = _spawn(command)

        import psutil  # only now, so that the kernel does not wait for it

        self._process, self._gone = psutil.Process(), psutil.Error
        self._family: list[psutil.Process] = []

    def forward_interrupt(self, *_: object) -> None:
        """The sandbox is a session of its own, which a signal to our group does not reach."""
        for process in self._process.children(recursive=True):
            with contextlib.suppress(self._gone, OSError):
                if process.ppid() == self._kernel:
                    os.killpg(process.pid, signal.SIGINT)

    def watch(self) -> int:
        tick = 0
        while os.getppid() == self._client and not self._is_told_to_stop:
            pid, status = os.waitpid(-1, os.WNOHANG)
            if pid == self._kernel:
                code = os.waitstatus_to_exitcode(status)
                return code if code >= 0 else 128 - code
            if pid:
                continue
            if self._memory_limit and tick % TICKS_PER_CENSUS == 0:
                self._family = self._process.children(recursive=True)
            # The exact measure is slow, so it only confirms the rough one.
            if all(self._memory(exact) > self._memory_limit for exact in (False, True)):
                return OUT_OF_MEMORY
            if os.fstat(2).st_size > MAX_LOG_BYTES:  # the kernel echoes what C code prints
                os.ftruncate(2, 0)
            time.sleep(TICK_SECONDS)
            tick += 1
        return 128 + signal.SIGTERM

    def end_all(self) -> None:
        with contextlib.suppress(ChildProcessError):
            while True:
                for process in self._process.children(recursive=True):
                    with contextlib.suppress(self._gone):
                        process.kill()
                while os.waitpid(-1, os.WNOHANG)[0]:
                    pass
                time.sleep(0.005)

    def _memory(self, exact: bool) -> int:
        """Memory in use, not address space, of which numerical libraries reserve gigabytes."""
        total = 0
        for process in self._family:
            with contextlib.suppress(self._gone):
                info: Any = process.memory_info()
                with contextlib.suppress(self._gone):  # macOS denies it to all but root
                    info = process.memory_full_info() if exact else info
                # Mapped files do not count, and pages that forked workers share count once.
                total += min(
                    info.rss - getattr(info, "shared", 0), getattr(info, "pss", sys.maxsize)
                )
        return total

    def _stop(self, *_: object) -> None:
        self._is_told_to_stop = True


def _spawn(command: list[str]) -> int:
    if pid := os.fork():
        return pid
    try:
        _prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
        os.execvp(command[0], command)
    except OSError as error:
        print(f"{command[0]}: {error.strerror}", file=sys.stderr, flush=True)
    os._exit(127)


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0)))


def main(client: str, scratch: str, memory_limit: str, is_sandboxed: str, *command: str) -> int:
    supervisor = Supervisor(int(client), int(memory_limit), list(command))
    if int(is_sandboxed):
        signal.signal(signal.SIGINT, supervisor.forward_interrupt)
    try:
        return supervisor.watch()
    finally:
        supervisor.end_all()
        shutil.rmtree(scratch, ignore_errors=True)
        if os.getppid() != int(client):  # for systems on which orphans do not come to us
            os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    os._exit(main(*sys.argv[1:]))
