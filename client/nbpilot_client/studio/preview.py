"""How uploaded files are read, for the user to see and overrule before anything runs."""

import asyncio
from pathlib import Path

from nbpilot_client import service
from nbpilot_client.errors import InputError, Unchosen
from nbpilot_client.studio.messages import Json
from nbpilot_client.studio.wording import on_the_page
from nbpilot_protocols.profile import ColumnProfile, FileProfile
from nbpilot_protocols.request import Run

_LINES, _LINE_CHARACTERS, _VALUE_CHARACTERS = 10, 200, 60


async def preview(paths: list[Path], arguments: service.Arguments) -> Json:
    """A refusal is part of the reply, since the user then needs the sheets and lines most."""
    files, refusal, question = [], None, None
    try:
        files = await service.profile(paths, arguments, Run(problem=arguments["problem"]))
    except Unchosen as matter:
        question = f"{matter.question.partition('?')[0]}? Tick it, or ask about its columns."
    except InputError as error:
        refusal = on_the_page(str(error))
    encodings = {Path(f.path).name: f.read_with.encoding for f in files if f.read_with}
    sources = [await asyncio.to_thread(_source, path, encodings.get(path.name)) for path in paths]
    read = list(map(_file, files))
    return {"files": read, "sources": sources, "refusal": refusal, "question": question}


def _file(file: FileProfile) -> Json:
    columns = [
        {
            "name": column.name,
            "kind": column.kind,
            "missing": column.missing,
            "values": [_shown(row[place], column) for row in file.first_rows if place < len(row)]
            or [_shown(value, column) for value in column.examples],
        }
        for place, column in enumerate(file.columns)
    ]
    return {
        "name": Path(file.path).name,
        "table": file.origin and file.origin.table,
        "role": file.role,
        "rows": file.rows,
        "read_with": file.read_with.wire() if file.read_with else {},
        "columns": columns,
        "warnings": list(map(on_the_page, file.warnings)),
    }


def _shown(value: object, column: ColumnProfile) -> str | None:
    """As text, since JavaScript would round a long number."""
    if value is None:
        return None
    text = str(value)[:_VALUE_CHARACTERS]
    return text.removesuffix("T00:00:00").replace("T", " ") if column.kind == "datetime" else text


def _source(path: Path, encoding: str | None) -> Json:
    from nbpilot_client import intake  # pandas is slow to import

    try:
        tables = service.tables(path)
    except InputError:  # the refusal says why
        tables = []
    return {
        "name": path.name,
        "sheets": intake.sheet_names(path),
        "tables": tables,
        "lines": _first_lines(path, encoding),
    }


def _first_lines(path: Path, encoding: str | None) -> list[str]:
    """As they stand in a text file, to count the header row and see the separator."""
    with path.open(encoding=encoding or "utf-8-sig", errors="replace") as file:
        head = file.read(2**16)
    lines = [] if "\0" in head else head.rstrip("\n").split("\n")
    return [line[:_LINE_CHARACTERS] for line in lines[:_LINES]] if head else []
