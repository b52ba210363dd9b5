"""Executing code over the Jupyter messaging protocol, whatever carries the messages."""

import asyncio
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any

from jupyter_client.session import Session

from nbpilot_client.kernels.kernel import KernelDied
from nbpilot_client.kernels.outputs import Outputs, Sink
from nbpilot_protocols.backports.asyncio import timeout

LIVENESS_SECONDS = 0.25

Message = dict[str, Any]


@dataclass
class _Exchange:
    outputs: Sink
    reply: Message | None = None
    idle: bool = False
    silent_checks: int = 0
    ended: asyncio.Event = field(default_factory=asyncio.Event)


class MessagingKernel(ABC):
    """Watches reply, output and liveness together, and matches messages on the parent id."""

    # A flood can lose `idle`, and an ill-timed interrupt the reply. Once one of the two has come,
    # so many silent checks stand in for the other.
    patience = 12

    def __init__(self) -> None:
        self._session = Session(username="")
        self._exchanges: dict[str, _Exchange] = {}
        self._is_idle = False

    @abstractmethod
    async def _send(self, message: Message) -> None:
        """Sends a request on the shell channel."""

    @abstractmethod
    async def _death(self) -> KernelDied | None:
        """None while the kernel lives."""

    def _request_to_run(self, code: str, *, silent: bool, **extras: str) -> Message:
        content = {
            **extras,
            "code": code,
            "silent": silent,
            "store_history": not silent,
            "user_expressions": {},
            "allow_stdin": False,  # input() then raises, instead of waiting for ever
            "stop_on_error": False,
        }
        return self._session.msg("execute_request", content)

    async def _execute(self, request: Message, outputs: Sink) -> None:
        exchange = _Exchange(outputs)
        await self._exchange(request, exchange, self.patience)
        settle(exchange.reply or {}, outputs)

    async def _await_ready(self) -> None:
        """Asks until IOPub answers too: a subscription misses whatever came before it was made."""
        while True:
            exchange = _Exchange(Outputs())
            await self._exchange(self._session.msg("kernel_info_request"), exchange, patience=1)
            if exchange.idle:
                return

    def _deliver(self, message: Message) -> None:
        exchange = self._exchanges.get(message["parent_header"].get("msg_id"))
        if exchange is None:
            return
        kind, content = message["header"]["msg_type"], message["content"]
        exchange.silent_checks = 0
        if kind.endswith("_reply"):
            exchange.reply, self._is_idle = content, True
        elif kind == "status":
            exchange.idle = content["execution_state"] == "idle"
        elif kind != "execute_input":
            exchange.outputs.receive(kind, content)
        if exchange.reply and exchange.idle:
            exchange.ended.set()

    async def _exchange(self, request: Message, exchange: _Exchange, patience: int) -> None:
        self._exchanges[request["msg_id"]], self._is_idle = exchange, False
        try:
            await self._send(request)
            while not ((exchange.reply or exchange.idle) and exchange.silent_checks >= patience):
                exchange.silent_checks += 1
                try:
                    async with timeout(LIVENESS_SECONDS):
                        await exchange.ended.wait()
                    return
                except TimeoutError:
                    if death := await self._death():
                        raise death from None
        finally:
            del self._exchanges[request["msg_id"]]


def settle(reply: Message, outputs: Sink) -> None:
    """Takes the verdict from an `execute_reply`."""
    if reply.get("status") != "ok":
        outputs.fail({"ename": "Aborted", **reply})
    # The kernel replies first and exits then, for which the next cell would get the blame.
    for payload in reply.get("payload") or []:
        if payload.get("source") == "ask_exit" and not payload.get("keepkernel"):
            raise KernelDied("the cell called exit()", by_cell=True)
