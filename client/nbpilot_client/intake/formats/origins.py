"""Gives files that are stacked a column that says which of them a row is from."""

import itertools
import re
from pathlib import PurePath

from nbpilot_client.intake.cells import name_key
from nbpilot_client.intake.code import literal
from nbpilot_protocols.profile import ColumnProfile, FileProfile


def origin_name(noun: str, taken: list[str]) -> str:
    numbered = (f"source_{noun}_{number}" for number in itertools.count(2))
    keys = set(map(name_key, taken))
    return next(
        n for n in itertools.chain([noun, f"source_{noun}"], numbered) if name_key(n) not in keys
    )


def with_origins(files: list[FileProfile]) -> list[FileProfile]:
    stacked = [file for file in files if file.role in ("main", "part")]
    if len(stacked) < 2:
        return files
    name = origin_name("file", [column.name for file in files for column in file.columns])
    sheet = next((c.name for file in stacked for c in file.columns if c.is_origin), None)

    def marked(file: FileProfile) -> FileProfile:
        if sheet and not file.column(sheet):  # Another file had several sheets.
            sheets = file.read_with.sheets if file.read_with else []
            file = _with_column(file, sheet, next(iter(sheets), PurePath(file.path).stem))
        return _with_column(file, name, PurePath(file.path).name)

    return [marked(file) if file.role in ("main", "part") else file for file in files]


def _with_column(file: FileProfile, name: str, label: str) -> FileProfile:
    def column(rows: int) -> ColumnProfile:
        return ColumnProfile(
            name=name,
            kind="category",
            dtype="str",
            missing=0,
            distinct=1,
            examples=[label],
            counts=[(label, rows)],
            is_origin=True,
        )

    # A big file's code has a generator, which later cells call again.
    code, yields = re.subn(
        r"(?m)^ +yield \S+$",
        lambda line: f"{line[0]}.assign({name}={literal(label)})",
        file.load_code,
    )
    if not yields:
        code += f"\n{file.variable}[{literal(name)}] = {literal(label)}"
    sample = file.sample
    return file.replace(
        columns=[*file.columns, column(file.rows)],
        first_rows=[[*row, label] for row in file.first_rows],
        sample=sample and sample.replace(columns=[*sample.columns, column(sample.rows)]),
        load_code=code,
    )
