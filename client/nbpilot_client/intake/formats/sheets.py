"""Picks the sheets of a workbook that hold its table."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from nbpilot_client.intake.cells import name_key
from nbpilot_client.intake.errors import Refusal, listed
from nbpilot_client.intake.formats.layout import Layout
from nbpilot_client.intake.formats.mentions import mentions, stem_of
from nbpilot_client.intake.formats.report.figures import figures_of, roles_of, texts
from nbpilot_client.intake.formats.report.words import Wording, wording
from nbpilot_client.intake.raw import Expected

_SUMMARY = re.compile(
    r"(?i)summar|overview|dashboard|pivot|recap|récap|ytd|übersicht|zusammenfassung|résumé|synthèse"
    r"|resumen|resumo|riepilogo|overzicht|podsumowanie|souhrn|свод|汇总|集計"
)
# Sheets so named give the same things again, and their figures must not be added.
_VERSION = re.compile(
    r"(?i)(?<![a-z])(budget|plan|forecast|targets?|actuals?|soll|old|backup|copy|kopie|copie|draft"
    r"|original|raw|clean(ed)?|revised|final|v\d+|train(ing)?|test)(?![a-z])|\(\d\)$"
)


@dataclass(frozen=True)
class Sheet:
    name: str
    is_hidden: bool
    grid: pd.DataFrame
    layout: Layout | Refusal
    """Or why it has none. That matters only if the sheet is picked."""
    names: list[str]

    @property
    def keys(self) -> set[str]:
        return set(map(name_key, self.names))

    @cached_property
    def size(self) -> int:
        return int(self.grid.ne("").to_numpy().sum())

    @property
    def is_summary(self) -> bool:
        found, rest = wording(self.name)
        return bool(_SUMMARY.search(self.name)) or (found > Wording.AVERAGE and not rest)

    @cached_property
    def sums(self) -> dict[str, float]:
        if isinstance(self.layout, Refusal):
            return {}
        cells = self.layout.cells
        measures = roles_of(cells).measures
        totals = np.nansum(figures_of(texts(cells, measures)).values, axis=0)
        return dict(zip(map(name_key, cells.columns[measures]), totals, strict=True))


def named(names: list[str], chosen: list[str]) -> list[str]:
    """The sheets that the user chose, as the workbook spells them."""
    spelled = {name_key(name): name for name in names} | {name: name for name in names}
    found = {one: spelled.get(one, spelled.get(name_key(one))) for one in chosen}
    return list(dict.fromkeys(filter(None, found.values())))


def pick(sheets: list[Sheet], expected: Expected) -> tuple[list[Sheet], dict[str, str]]:
    """The sheets to stack; and for some of the others, why they are not among them."""
    known = set(map(name_key, expected.spellings))

    def merit(sheet: Sheet) -> tuple[int, int, bool, bool, bool]:
        is_table = len(sheet.names) > 1
        asked = mentions(expected.wanted, sheet.names) * is_table
        return len(known & sheet.keys), asked, is_table, not sheet.is_hidden, not sheet.is_summary

    highest = max(map(merit, sheets))
    equals = [sheet for sheet in sheets if merit(sheet) == highest]
    best = max(
        equals,
        key=lambda one: (
            mentions(expected.wanted, [one.name]),
            sum(other.size for other in equals if other.keys == one.keys),
            one.size,
        ),
    )
    family = [sheet for sheet in sheets if _continues(sheet, best)]
    reasons = {sheet.name: "hidden" for sheet in sheets if sheet.is_hidden and sheet is not best}
    family = [sheet for sheet in family if sheet.name not in reasons]
    for sheet in sorted(family, key=lambda one: (one.is_summary, -one.size))[::-1]:
        if reason := _repeats(sheet, [other for other in family if other is not sheet]):
            reasons[sheet.name] = reason
            family = [other for other in family if other is not sheet]

    versions = [sheet.name for sheet in family if _VERSION.search(sheet.name)]
    if len(versions) > 0 and len(family) > 1:
        _refuse_unless_named(family, expected, "have the same columns, but may not be added up")
    rivals = [
        sheet
        for sheet in equals
        if not _continues(sheet, best)
        and sheet.size > best.size / 2
        and not _repeats(sheet, family)
    ]
    if rivals and highest[1] > 1:
        _refuse_unless_named([best, *rivals], expected, "each have the columns that are asked for")
    return family, reasons


def _refuse_unless_named(sheets: list[Sheet], expected: Expected, doubt: str) -> None:
    names = [sheet.name for sheet in sheets]
    if not mentions(expected.wanted, [*names, "sheet"]):
        raise Refusal(f"the sheets {listed(names)} {doubt}; choose with --sheet")


def _continues(sheet: Sheet, best: Sheet) -> bool:
    """The same columns; or, in a run such as 2023 and 2024, all but a few."""
    if sheet is best or isinstance(best.layout, Refusal):
        return sheet is best
    is_headed = not sheet.names or not sheet.names[0].startswith("column_")
    shared, either = len(sheet.keys & best.keys), len(sheet.keys | best.keys)
    shapes = {stem_of(one.name) for one in (sheet, best)}
    is_run = len(shapes) == 1 and not re.fullmatch(r"sheet|tabelle|feuil|hoja", stem_of(best.name))
    return is_headed and (shared == either or (is_run and shared >= max(2, either * 2 / 3)))


def _repeats(sheet: Sheet, others: list[Sheet]) -> str | None:
    """How a sheet would count the rows of the others a second time, if it would."""
    if not others or isinstance(sheet.layout, Refusal):
        return None
    tables = [(other.name, other.layout) for other in others]
    for name, layout in tables:
        if isinstance(layout, Layout) and layout.cells.equals(sheet.layout.cells):
            return f"a copy of {name!r}"
    adds_up = [
        np.isclose(total, sum(other.sums.get(key, np.nan) for other in others), rtol=1e-6)
        for key, total in sheet.sums.items()
        if total
    ]
    if sheet.is_summary and not all(other.is_summary for other in others):
        return "a summary"
    # March may equal January and February by chance.
    is_of_run = any(stem_of(other.name) == stem_of(sheet.name) for other in others)
    if not adds_up or not all(adds_up) or is_of_run:
        return None
    if len(sheet.grid) <= min(len(other.grid) for other in others) / 2:
        return "a summary"
    if len(others) > 1:
        raise Refusal(
            f"the figures in the sheet {sheet.name!r} add up to those in "
            f"{listed([other.name for other in others])}; choose with --sheet"
        )
    return None
