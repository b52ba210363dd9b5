"""Executing code over the Jupyter messaging protocol, whatever carries the messages."""

import asyncio
import uuid
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any

from nbpilot_client.kernels.kernel import KernelDied
from nbpilot_client.kernels.outputs import Outputs

LIVENESS_SECONDS = 0.25
# IOPub drops messages under a flood. After the reply, so many silent checks stand in for `idle`.
CHECKS_FOR_LOST_IDLE = 12

Message = dict[str, Any]


@dataclass
class _Exchange:
    outputs: Outputs
    replied: bool = False
    idle: bool = False
    silent_checks: int = 0
    ended: asyncio.Event = field(default_factory=asyncio.Event)


class MessagingKernel(ABC):
    """Watches reply, output and liveness together, and matches messages on the parent id."""

    def __init__(self) -> None:
        self._exchanges: dict[str, _Exchange] = {}
        self._is_idle = False

    @abstractmethod
    async def _send(self, message_id: str, kind: str, content: Message) -> None:
        """Sends a request on the shell channel."""

    @abstractmethod
    async def _death(self) -> KernelDied | None:
        """None while the kernel lives."""

    async def execute(self, code: str, outputs: Outputs, *, silent: bool = False) -> None:
        content = {
            "code": code,
            "silent": silent,
            "store_history": not silent,
            "user_expressions": {},
            "allow_stdin": False,  # input() then raises, instead of waiting for ever
            "stop_on_error": False,
        }
        await self._request("execute_request", content, outputs, CHECKS_FOR_LOST_IDLE)

    async def _await_ready(self) -> None:
        """Asks until IOPub answers too: a subscription misses whatever came before it was made."""
        while not await self._request("kernel_info_request", {}, Outputs(), patience=1):
            pass

    def _deliver(self, message: Message) -> None:
        exchange = self._exchanges.get(message["parent_header"].get("msg_id"))
        if exchange is None:
            return
        kind, content = message["header"]["msg_type"], message["content"]
        exchange.silent_checks = 0
        if kind.endswith("_reply"):
            exchange.replied = self._is_idle = True
            if content.get("status") != "ok":
                exchange.outputs.fail({"ename": "Aborted", **content})
        elif kind == "status":
            exchange.idle = content["execution_state"] == "idle"
        else:
            exchange.outputs.receive(kind, content)
        if exchange.replied and exchange.idle:
            exchange.ended.set()

    async def _request(self, kind: str, content: Message, outputs: Outputs, patience: int) -> bool:
        """Whether `idle` was seen as well as the reply."""
        message_id, exchange = uuid.uuid4().hex, _Exchange(outputs)
        self._exchanges[message_id], self._is_idle = exchange, False
        try:
            await self._send(message_id, kind, content)
            while not (exchange.replied and exchange.silent_checks >= patience):
                exchange.silent_checks += 1
                try:
                    async with asyncio.timeout(LIVENESS_SECONDS):
                        return await exchange.ended.wait()
                except TimeoutError:
                    if death := await self._death():
                        raise death from None
            return False
        finally:
            del self._exchanges[message_id]
