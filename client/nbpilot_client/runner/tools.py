"""The planner's tools that need the kernel or the notebook, which only the client has."""

import json
from typing import Any

from nbpilot_client.kernels.outputs import shortened, text_of
from nbpilot_client.kernels.probe import Probe, ProbeFailed
from nbpilot_client.runner import claims, images
from nbpilot_client.runner.executor import Executor
from nbpilot_client.store import privacy
from nbpilot_client.store.cells import Cell
from nbpilot_client.store.ledger import Ledger
from nbpilot_protocols import markdown
from nbpilot_protocols.conversation import ToolResult
from nbpilot_protocols.planning import ToolCall

MAX_CHARACTERS = 6000
_PLOTS = ("image/jpeg", "image/png")
_VIEWS = {"head_only": ".head()", "describe_only": ".describe().T", "shape_only": ".shape"}


async def carry_out(call: ToolCall, ledger: Ledger, executor: Executor) -> ToolResult:
    result = ToolResult(name=call.name, arguments=call.arguments, status="no_result")
    match call.name, call.arguments:
        case "run_code", {"code": str()} if ledger.may_run_scratch is False:
            return result.replace(text="The user chose not to run it.")
        case "run_code", {"code": str(code)}:
            return await _tried(code, result, ledger, executor)
        case "inspect_variable", {"name": str(name), **rest}:
            rule = str(rest.get("view", "whole"))
            seen = await executor.ask(lambda probe: probe.look({name: rule}))
            if name in seen:
                text = json.dumps(seen[name], ensure_ascii=False)
                return result.replace(status="ok", text=shortened(text, MAX_CHARACTERS))
            if any(file.variable == name for file in ledger.run.files):  # which no cell has loaded
                return await _tried(name + _VIEWS.get(rule, ""), result, ledger, executor)
            return result.replace(text=f"There is no variable {name!r}.")
        case "view_plot", {"cell_id": str(cell_id)}:
            cell = ledger.draft.cells.get(cell_id)
            shown = [out.get("data", {}) for out in (cell.outputs if cell else [])]
            plots = [data[mime] for data in shown for mime in _PLOTS if mime in data]
            if not plots:
                return result.replace(text=f"The cell {cell_id!r} shows no plot.")
            return _with_plot(result.replace(status="ok"), "".join(plots[-1]))
        case "read_notebook", {"cell_ids": list(ids)}:
            cells = [ledger.draft.cells[id] for id in map(str, ids) if id in ledger.draft.cells]
            if privacy.is_private(ledger):
                cells = [privacy.private_cell(cell, ledger.run) for cell in cells]
            text = shortened("\n".join(map(_as_text, cells)), 2 * MAX_CHARACTERS)
            return result.replace(status="ok" if cells else "no_result", text=text)
    return result.replace(status="error", text="This client has no such tool.")


async def filled_reply(template: str, executor: Executor) -> str | ToolResult:
    """A reply to the user with the kernel's values, or else what to tell the planner."""

    async def fill(probe: Probe) -> str | ToolResult:
        try:
            [text] = await claims.filled([template], probe, exact=True)
        except ProbeFailed as error:
            return ToolResult(name="reply", status="error", text=str(error))
        return text

    return await executor.ask(fill) if markdown.expressions(template) else template


async def _tried(code: str, result: ToolResult, ledger: Ledger, executor: Executor) -> ToolResult:
    """Scratch code finds the tables even before a cell has loaded them."""
    files, has_begun = ledger.run.files, False

    async def attempt(probe: Probe) -> dict[str, Any]:
        nonlocal has_begun
        if has_begun:
            return {"error": "KernelDied", "text": "Perhaps it used too much memory."}
        names = [file.variable for file in files] if ledger.draft.code_ids else []
        loaded, has_begun = await probe.call("origins", names), True
        loads = [file.load_code for file in files if file.variable not in loaded]
        try:
            return await probe.trial(code, ["import pandas as pd", *loads])
        except ProbeFailed as error:
            return {"error": "NotRun", "text": str(error)}

    outcome = await executor.ask(attempt)
    is_private, error = privacy.is_private(ledger), outcome.get("error")
    text = "" if is_private else shortened(outcome["text"].rstrip(), MAX_CHARACTERS)
    if error:
        where = f" in line {outcome['line']}" if outcome.get("line") else ""
        return result.replace(status="error", text=f"{error}{where}.\n{text}".strip())
    if is_private:
        text = f"It ran. Its last value: {outcome['type']} {outcome['shape'] or ''}".strip()
    result = result.replace(status="ok", text=text or "It ran, and printed nothing.")
    return _with_plot(result, outcome["image"]) if outcome["image"] and not is_private else result


def _with_plot(result: ToolResult, encoded: str) -> ToolResult:
    try:
        picture = images.fitted(encoded)
    except ValueError as error:
        return result.replace(status="error", text=f"The plot cannot be shown: {error}")
    return result.replace(image=picture.png, text=f"{result.text}\n{picture.note}".strip())


def _as_text(cell: Cell) -> str:
    """Prose is shown as its template too, since that is what a patch has to match."""
    shown = "\n".join(map(text_of, cell.outputs)) or (cell.source if cell.template else "")
    output = f"\n[output]\n{shortened(shown, 2000)}" if shown else ""
    return f"[{cell.kind} {cell.id}]\n{cell.template or cell.source}{output}"
