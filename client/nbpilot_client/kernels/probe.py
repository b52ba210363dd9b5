"""Looks into the kernel without leaving a name or an execution count behind."""

import asyncio
import json
import math
from collections.abc import Callable
from itertools import compress
from typing import Any

from nbpilot_client.kernels.kernel import Kernel, KernelDied
from nbpilot_client.kernels.outputs import Outputs, text_of
from nbpilot_client.kernels.probe_source import MARK
from nbpilot_client.kernels.resident import PROBE, source
from nbpilot_protocols.actions import HOLDOUT_CHECK
from nbpilot_protocols.context_filter import MAX_INCLUDED_CHARACTERS
from nbpilot_protocols.feedback import Check, Failure

GRACE_SECONDS = 5.0
TRIAL_SECONDS = 120.0
TRIALS_FORK = True
_VACUOUS = (
    "EmptySelection: it is true only because what it tests is empty. Mend the selection, or if "
    "none is the true result, test its length"
)


class ProbeFailed(Exception):
    """The kernel lives, but gave no value: an expression raised, or took too long."""


async def execute_within(
    kernel: Kernel, code: str, outputs: Outputs, seconds: float | None, *, silent: bool = False
) -> None:
    """Interrupts code that runs too long. If it ignores that, the kernel counts as dead."""
    running = asyncio.create_task(kernel.execute(code, outputs, silent=silent))
    try:
        await asyncio.wait([running], timeout=seconds)
        if running.done():
            return running.result()
        await kernel.interrupt()
        await asyncio.wait([running], timeout=GRACE_SECONDS)
        too_long = f"it ran for more than {seconds:g} s (--cell-timeout)"
        if not running.done():
            raise KernelDied(f"{too_long} and ignored the interrupt", by_cell=True)
        running.result()
        where = outputs.error.traceback if outputs.error else ""
        outputs.error = Failure(name="CellTimeout", message=too_long, traceback=where)
    finally:
        running.cancel()
        await asyncio.gather(running, return_exceptions=True)


class Probe:
    """Calls the functions of `probe_source` in the kernel."""

    def __init__(
        self, kernel: Kernel, timeout: float | None, cells_run: Callable[[], list[str]] = list
    ) -> None:
        self._kernel, self._timeout, self._cells_run = kernel, timeout, cells_run

    async def install(self) -> None:
        await self._execute(PROBE.installation())

    async def call(self, function: str, *arguments: Any) -> Any:
        [reply] = await self.calls([function, *arguments])
        return reply

    async def calls(self, *calls: list[Any]) -> list[Any]:
        if any(name == "check" and HOLDOUT_CHECK in str(given) for name, *given in calls):
            await self.call("lend", HOLDOUT_CHECK, source("holdout_source.py"), self._cells_run())
        printed = await self._execute(PROBE.call(*calls))
        if printed.count(MARK) < 2:
            raise ProbeFailed("the kernel's standard output no longer reaches the notebook")
        replies: list[Any] = json.loads(printed.split(MARK)[-2])
        return replies

    async def check(self, expressions: list[str]) -> list[Check]:
        try:
            return checks(expressions, await self.call("check", expressions) if expressions else [])
        except ProbeFailed as error:
            return checks(expressions, [{"error": str(error)}] * len(expressions))

    async def doubted(self, results: list[Check]) -> list[Check]:
        """With those failed that passed only because a selection is empty."""
        passed = [check.expression for check in results if check.passed]
        if not passed:
            return results
        found = await self.call("delegate", "vacuous", source("vacuity_source.py"), passed)
        vacuous = set(compress(passed, found))
        return [
            check.replace(passed=False, error=_VACUOUS) if check.expression in vacuous else check
            for check in results
        ]

    async def values(self, expressions: list[str], *, lenient: bool = False) -> dict[str, Any]:
        """With `lenient`, an expression that raises gives None."""
        distinct = list(dict.fromkeys(expressions))
        results = await self.call("evaluate", distinct) if distinct else []
        for expression, result in zip(distinct, results, strict=True):
            if "error" in result and not lenient:
                raise ProbeFailed(f"{expression} could not be evaluated: {result['error']}")
        return {key: result.get("value") for key, result in zip(distinct, results, strict=True)}

    async def look(self, rules: dict[str, str]) -> dict[str, Any]:
        seen: dict[str, Any] = {}
        if rules:
            seen = await self.call("look", rules, MAX_INCLUDED_CHARACTERS)
        return seen

    async def trial(self, code: str, loads: list[str]) -> dict[str, Any]:
        """Runs scratch code after `loads`, and leaves no trace of either."""
        seconds = min(TRIAL_SECONDS, 0.8 * (self._timeout or math.inf))
        order = {"code": code, "loads": loads, "cells": self._cells_run(), "seconds": seconds}
        outcome: dict[str, Any] = await self.call(
            "trial", source("trial_source.py"), order | {"forks": TRIALS_FORK}
        )
        return outcome

    async def _execute(self, code: str) -> str:
        outputs = Outputs(max_stream=2**30)
        await execute_within(self._kernel, code, outputs, self._timeout, silent=True)
        if PROBE.is_missing(outputs.error):
            raise KernelDied("the kernel was restarted")
        if outputs.error:
            raise ProbeFailed(f"{outputs.error.name}: {outputs.error.message}")
        return "".join(map(text_of, outputs.collected()))


def checks(expressions: list[str], results: list[dict[str, Any]]) -> list[Check]:
    return [
        Check(expression=expression, passed=result.get("value", False), error=result.get("error"))
        for expression, result in zip(expressions, results, strict=True)
    ]
