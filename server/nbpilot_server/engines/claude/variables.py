"""Tells the model what the kernel holds: in full what it needs or has just made, then the rest."""

import re
from typing import Any

from nbpilot_protocols.request import Request, Run
from nbpilot_server.engines.claude.budget import tokens_in
from nbpilot_server.engines.claude.prompt import as_json, clipped, fitting, framed

WITH_VALUES, BY_NAME = 16, 40
BRIEF_TOKENS = 120

_SUBJECTS = re.compile(r"^\w+(?:, \w+)*", re.MULTILINE)
_OF_PLOTS = ("Figure", "Axes")


def variables_text(request: Request, run: Run, tokens: int) -> str:
    context = request.observation.context
    known = {"user_problem", "user_submit_files"} if run.files else set()
    described = {
        name: f"{name} = {_described(value, run)}"
        for name, value in reversed(context.variables.items())
        if name not in known and not (isinstance(value, dict) and value.get("type") in _OF_PLOTS)
    }
    needed = (run.step.model_extra or {}).get("needs", []) if run.step else []
    made = [name for name in _just_made(request) if all(f.variable != name for f in run.files)]
    wanted = [name for name in dict.fromkeys([*needed, *made]) if name in described]
    names = list(dict.fromkeys([*wanted, *described]))
    left, lines = tokens * 4 // 5, []
    for name in names[:WITH_VALUES]:
        is_whole = name in wanted and tokens_in(described[name]) <= left
        line = clipped(described[name], left if is_whole else _share(name in wanted, left))
        if (left := left - tokens_in(line)) < 0:
            break
        lines.append(line)
    if others := names[len(lines) :]:
        listed = fitting(others[:BY_NAME], tokens // 6)
        lines.append(f"Also: {', '.join(listed)}" + " and more" * (len(listed) < len(others)))
    lines += [text for text in map(str, context.effects.current) if text.startswith("⚠️ WARN")]
    return f"# Variables\n{framed('variables', chr(10).join(lines), tokens)}" if lines else ""


def _share(is_wanted: bool, left: int) -> int:
    return max(BRIEF_TOKENS, left // 2 * is_wanted)


def _just_made(request: Request) -> list[str]:
    """What the last step that has code assigns to, shows or saves, newest first."""
    cells = [cell for cell in request.observation.context.notebook.cells if cell.type == "code"]
    code = "\n".join(cell.content or "" for cell in cells if cell.step == cells[-1].step)
    return [name for names in _SUBJECTS.findall(code) for name in names.split(", ")][::-1]


def _described(value: Any, run: Run) -> str:
    """Tables as rows rather than JSON, and without the columns that the prefix has listed."""
    match value:
        case {"shape": shape, "index": list(index), "data": list(rows), **rest}:
            columns = as_json(rest["columns"]) if "columns" in rest else ""
            heading = f"{rest.get('type')} {shape} {columns} {rest.get('cut', '')}".rstrip()
            pairs = zip(index, rows, strict=False)
            return "\n".join([heading, *(f"  {as_json(at)}: {as_json(row)}" for at, row in pairs)])
        case {"shape": shape, "columns": list(names), "dtypes": list(dtypes)}:
            loaded = {(c.name, c.dtype) for file in run.files for c in file.columns}
            own = [pair for pair in zip(names, dtypes, strict=False) if pair not in loaded]
            listing = [f"{as_json(name)} {dtype}" for name, dtype in own]
            listing += ["columns as loaded"] * (len(own) < len(names))
            return f"DataFrame {shape}: {', '.join(listing)}"
        case {"type": str(kind), **rest} if rest.keys() <= {"shape", "dtype", "parameters"}:
            return " ".join([kind, *map(str, rest.values())])
        case str() if opaque := re.fullmatch(r"<[\w.]*?(\w+) object at \w+>", value):
            return opaque[1]
    return as_json(value)
