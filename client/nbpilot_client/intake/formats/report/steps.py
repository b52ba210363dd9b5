"""Drops a report's totals and fills its labels down: in the cells, and in the load code."""

from dataclasses import dataclass, field, replace

import pandas as pd

from nbpilot_client.intake.cells import MARKERS
from nbpilot_client.intake.code import literal, wrapped
from nbpilot_client.intake.formats.report.labels import carried
from nbpilot_client.intake.formats.report.untangle import Untangled

_MAX_LISTED_ROWS = 12

ByColumn = dict[str, list[int]]


@dataclass(frozen=True)
class Edits:
    """What is to be done to the rows that the reader gives, by their positions. See `Untangled`."""

    totals: list[int] = field(default_factory=list)
    headings: list[int] = field(default_factory=list)
    covered: ByColumn = field(default_factory=dict)
    cleared: ByColumn = field(default_factory=dict)

    def followed_by(self, other: "Edits", start: int) -> "Edits":
        """For a table that is stacked below this one, from the row `start`."""

        def rows(ours: list[int], theirs: list[int]) -> list[int]:
            return [*ours, *(start + row for row in theirs)]

        def cells(ours: ByColumn, theirs: ByColumn) -> ByColumn:
            return {name: rows(ours.get(name, []), theirs.get(name, [])) for name in ours | theirs}

        return Edits(
            rows(self.totals, other.totals),
            rows(self.headings, other.headings),
            cells(self.covered, other.covered),
            cells(self.cleared, other.cleared),
        )

    def renamed(self, names: dict[str, str]) -> "Edits":
        return replace(
            self,
            covered={names[name]: rows for name, rows in self.covered.items()},
            cleared={names[name]: rows for name, rows in self.cleared.items()},
        )


def rows_to_skip(report: Untangled, cells: pd.DataFrame) -> pd.Index:
    """A few totals are listed in `skiprows`. Many are read, if a rule can then drop them."""
    is_many = len(report.skipped) > _MAX_LISTED_ROWS
    return report.skipped[:0] if is_many and _rule(cells, report.skipped) else report.skipped


def edits_for(report: Untangled, read: pd.Index) -> Edits:
    def positions(rows: pd.Index) -> list[int]:
        return [int(at) for at in read.get_indexer(rows) if at >= 0] if len(rows) else []

    def by_column(cells: dict[str, pd.Index]) -> ByColumn:
        return {name: found for name, rows in cells.items() if (found := positions(rows))}

    covered = {name: rows.difference(report.skipped) for name, rows in report.covered.items()}
    cleared = {name: rows.difference(report.skipped) for name, rows in report.cleared.items()}
    return Edits(
        positions(report.skipped),
        positions(report.headings),
        by_column(covered),
        by_column(cleared),
    )


def edited(cells: pd.DataFrame, edits: Edits) -> tuple[pd.DataFrame, list[str]]:
    """The final cells, and the statements that do the same to `df`."""
    if edits == Edits():
        return cells, []
    steps, whole = list[str](), list[str]()
    cells = _dropped(cells, edits.totals, steps)
    for name, rows in edits.cleared.items():
        cells.loc[rows, name] = ""
        subject = f"df[{literal(name)}]"
        steps.append(f"{subject} = {subject}.mask(df.index.isin({wrapped(rows)}))")
    for name, rows in edits.covered.items():
        column, covered = cells[name].to_numpy(object), cells.index.isin(rows)
        if (column[covered] == "").all() and MARKERS.isdisjoint(map(str.strip, column[~covered])):
            whole.append(name)
        else:
            steps.append(_fill_only(name, rows, cells.index[~covered].tolist()))
        cells[name] = pd.Series(carried(column, covered), cells.index, cells[name].dtype)
    if whole:
        subject = f"df[{wrapped(whole if len(whole) > 1 else whole[0])}]"
        steps.append(f"{subject} = {subject}.ffill()")
    cells = _dropped(cells, edits.headings, steps)
    if edits.totals or edits.headings:
        steps.append("df = df.reset_index(drop=True)")
    return cells.reset_index(drop=True), steps


def _fill_only(name: str, covered: list[int], written: list[int]) -> str:
    """Unlike `ffill`, this leaves the column's true gaps."""
    subject = f"df[{literal(name)}]"
    rows = (
        f"drop({wrapped(covered)})" if len(covered) < len(written) else f"loc[{wrapped(written)}]"
    )
    return f'{subject} = {subject}.{rows}.reindex(df.index, method="ffill")'


def _dropped(cells: pd.DataFrame, rows: list[int], steps: list[str]) -> pd.DataFrame:
    if rows:
        listing = f"df.drop(index={wrapped(rows)})"
        steps.append(f"df = {_rule(cells, pd.Index(rows)) or listing}  # totals and headings")
    return cells.drop(index=rows)


def _rule(cells: pd.DataFrame, rows: pd.Index) -> str | None:
    """Code that drops just these rows without listing them."""
    is_dropped = cells.index.isin(rows)
    for name, column in cells.iloc[:, :20].items():
        dropped, others = column[is_dropped], column[~is_dropped]
        if dropped.eq("").all() and not others.str.strip().isin(list(MARKERS)).any():
            return f"df.dropna(subset={literal([name])})"
        shared = set.intersection(*(set(label.split()) for label in dropped.unique()))
        for word in sorted(filter(str.isalpha, shared - MARKERS)):
            if not others.str.contains(word, regex=False).any():
                has_word = f'df[{literal(name)}].astype("str").str.contains({literal(word)})'
                return f"df.drop(index=df.index[{has_word}])" if word not in "nan" else None
    return None
