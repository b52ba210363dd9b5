"""The seam between the runner and wherever cells run."""

from typing import Protocol

from nbpilot_client.kernels.outputs import Outputs


class KernelDied(Exception):
    """The kernel is gone, and its variables with it. The message says why, if that is known."""

    def __init__(self, cause: str, *, by_cell: bool = False) -> None:
        super().__init__(cause)
        self.by_cell = by_cell  # if not, it may have been killed from outside


class Kernel(Protocol):
    """Time-outs, the probe, replay and file transfer are built on these few calls, once."""

    @property
    def is_local(self) -> bool:
        """Whether it works in the run folder itself. If not, files are sent and fetched."""

    @property
    def is_borrowed(self) -> bool:
        """Whether it is the user's own. Such a kernel is never restarted or shut down."""

    @property
    def address(self) -> str | None:
        """What finds this kernel again after the client is killed, if it can outlive that.

        A restart may change it.
        """

    @property
    def is_reattached(self) -> bool:
        """Whether `start` found the kernel of an earlier process alive, with its variables."""

    async def start(self) -> None:
        """Raises InputError if the kernel cannot be had."""

    async def execute(self, code: str, outputs: Outputs, *, silent: bool = False) -> None:
        """Returns once the code has ended and `outputs` has all it showed. Raises KernelDied."""

    async def interrupt(self) -> None: ...

    async def restart(self) -> None: ...

    async def close(self) -> None: ...
