"""A table of the columns that the analysis names, from the files' profiles."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from nbpilot_client.export.report.model import Figure, Table
from nbpilot_client.export.report.prose import sentence
from nbpilot_client.export.report.tables import Tidier
from nbpilot_client.store.ledger import Ledger
from nbpilot_protocols.profile import ColumnProfile

_MOST_COLUMNS = 12
_MOST_LABELS = 4


def columns_named(ledger: Ledger, tidier: Tidier) -> Iterator[Figure]:
    """Nothing for a table in parts, since each profile is of one part."""
    files = ledger.files_as_read
    in_specs = {*_strings([spec.model_dump(exclude={"exclude"}) for spec in ledger.findings.specs])}
    code = "" if in_specs else own_code(ledger)
    for file in files if all(file.role != "part" for file in files) else []:
        named = [
            column
            for column in file.columns
            if column.name in in_specs or any(f"{q}{column.name}{q}" in code for q in "'\"")
        ]
        if 0 < len(named) <= _MOST_COLUMNS and file.role != "test":
            rows = [[c.name, _holdings(c, tidier), f"{c.missing:,}"] for c in named]
            table = Table(["Column", "Holds", "Missing"], rows, [False, False, True], 1, "", None)
            said = (
                f"The columns that the analysis names, in all of `{PurePosixPath(file.path).name}`."
            )
            yield Figure(sentence(said, "caption"), [table])


def own_code(ledger: Ledger) -> str:
    """Without what reads the files, which may name any column."""
    code = "\n".join(ledger.draft.cells[id].source for id in ledger.draft.code_ids)
    for file in ledger.run.files:
        code = code.replace(file.load_code.strip(), "")
    return code


def _holdings(column: ColumnProfile, tidier: Tidier) -> str:
    labels = [str(label) for label, _ in column.counts or []]
    if column.kind == "number" and column.min is not None:
        held = " to ".join(tidier.values_of(column, [str(column.min), str(column.max)]))
    elif column.kind == "datetime" and column.min is not None:
        held = f"{str(column.min)[:10]} to {str(column.max)[:10]}"
    elif column.kind != "text" and 0 < len(labels) == column.distinct <= _MOST_LABELS:
        held = ", ".join(labels)
    else:
        held = f"{column.distinct:,} different value{'s' * (column.distinct != 1)}"
    return f"{column.description}: {held}" if column.description else held


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _strings([item for key, item in value.items() if key not in ("kind", "value")])
    elif isinstance(value, list | tuple):
        yield from (text for item in value for text in _strings(item))
