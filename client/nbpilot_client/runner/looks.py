"""The planner's tools that need the kernel or the notebook, which only the client has."""

import json

from nbpilot_client.kernels.outputs import shortened
from nbpilot_client.runner.workbench import Workbench
from nbpilot_client.store.ledger import Ledger
from nbpilot_protocols.conversation import ToolResult
from nbpilot_protocols.planning import ToolCall

MAX_CHARACTERS = 6000
MAX_IMAGE_CHARACTERS = 5 * 2**20


async def carry_out(call: ToolCall, ledger: Ledger, bench: Workbench) -> ToolResult:
    result = ToolResult(name=call.name, arguments=call.arguments, status="no_result")
    match call.name, call.arguments:
        case "inspect_variable", {"name": str(name), **rest}:
            rule = str(rest.get("view", "whole"))
            seen = await bench.ask(lambda probe: probe.look({name: rule}))
            if name not in seen:
                return result.replace(text=f"There is no variable {name!r}.")
            text = json.dumps(seen[name], ensure_ascii=False)
            return result.replace(status="ok", text=shortened(text, MAX_CHARACTERS))
        case "view_plot", {"cell_id": str(cell_id)}:
            cell = ledger.draft.cells.get(cell_id)
            images = [
                out.get("data", {}).get("image/png") for out in (cell.outputs if cell else [])
            ]
            fitting = [image for image in images if image and len(image) <= MAX_IMAGE_CHARACTERS]
            if not fitting:
                return result.replace(text=f"The cell {cell_id!r} shows no plot.")
            return result.replace(status="ok", image="".join(fitting[-1].split()))
    return result.replace(status="error", text="This client has no such tool.")
