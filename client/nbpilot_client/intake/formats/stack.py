"""Reads sheets that have the same columns as one table, with a column for where a row is from."""

import re
from dataclasses import dataclass
from typing import Any

import pandas as pd

from nbpilot_client.intake.cells import name_key
from nbpilot_client.intake.code import Reader, call, literal
from nbpilot_client.intake.errors import listed
from nbpilot_client.intake.formats.layout import Layout
from nbpilot_client.intake.formats.origins import origin_name
from nbpilot_client.intake.formats.report.steps import Edits

_FEW_SHEETS = 3
_STACKED = """\
pd.concat(
    [
        {reading}.assign({origin}=sheet)
        for {loop}
    ],
    ignore_index=True,
)"""


@dataclass(frozen=True)
class StackedSheets(Reader):
    sheets: dict[str, dict[str, Any]]
    """Each one's own options."""
    origin: str

    def source(self, path: str) -> str:
        reading = call("pd.read_excel", f"{literal(path)}, sheet_name=sheet", self.options, room=56)
        loop = f"sheet in {literal(list(self.sheets))}"
        if any(self.sheets.values()):
            reading = reading[:-1] + ("    **layout,\n)" if "\n" in reading else ", **layout)")
            own = [f"{literal(name)}: {literal(one)}," for name, one in self.sheets.items()]
            loop = "\n    ".join(["sheet, layout in {", *own]) + "\n}.items()"
        reading, loop = (part.replace("\n", "\n        ") for part in (reading, loop))
        return _STACKED.format(reading=reading, origin=self.origin, loop=loop)

    def run(self, path: str, **changes: Any) -> Any:
        """A trial of a few rows reads them all: sheets are small."""
        return eval(self.source(path), {"pd": pd})


def stacked(layouts: dict[str, Layout], options: dict[str, Any]) -> tuple[Layout, StackedSheets]:
    spelled: dict[str, str] = {}
    for layout in layouts.values():
        spelled |= {name_key(n): n for n in layout.cells.columns if name_key(n) not in spelled}
    origin = origin_name("sheet", list(spelled.values()))
    first = next(iter(layouts.values()))
    are_alike = all(layout.written == first.written for layout in layouts.values())

    parts, own, edits, warnings = list[pd.DataFrame](), {}, Edits(), []
    for sheet, layout in layouts.items():
        ours = {
            name: name if are_alike else spelled[name_key(name)] for name in layout.cells.columns
        }
        own[sheet] = layout.options | ({} if are_alike else {"names": list(ours.values())})
        edits = edits.followed_by(layout.edits.renamed(ours), sum(len(part) for part in parts))
        parts.append(layout.cells.rename(columns=ours).assign(**{origin: sheet}))
        if absent := [name for name in spelled.values() if name not in ours.values()]:
            warnings.append(f"The sheet {sheet!r} lacks {listed(absent)}: missing in its rows.")
    shared = {
        key: value
        for key, value in first.options.items()
        if all(one.get(key) == value for one in own.values())
    }
    own = {sheet: {k: v for k, v in one.items() if k not in shared} for sheet, one in own.items()}
    cells = pd.concat(parts, ignore_index=True).fillna("")
    layout = Layout(cells, shared, warnings + _said_once(layouts), edits, first.written)
    return layout, StackedSheets("read_excel", options | shared, own, origin)


def _said_once(layouts: dict[str, Layout]) -> list[str]:
    """Twelve sheets that each lose their title and totals should not give 24 warnings."""
    kinds: dict[str, dict[str, str]] = {}
    for sheet, layout in layouts.items():
        for text in layout.warnings:
            is_routine = text.startswith("Left out") and len(layouts) > _FEW_SHEETS
            kind = re.sub(r"[\d,]+ |s\b", "", text.partition(":")[0]) if is_routine else text
            kinds.setdefault(kind, {})[sheet] = text[0].lower() + text[1:]
    said = []
    for texts in kinds.values():
        (sheet, text), *others = texts.items()
        if all(other == text for _, other in others):
            said.append(f"In {listed(list(texts))}: {text}")
        else:
            said.append(f"In {sheet!r}, and likewise in {listed(list(dict(others)))}: {text}")
    return said
