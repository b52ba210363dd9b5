"""Makes a printed table fit for a reader. A column whose meaning is in doubt is left alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from nbpilot_client.export.grids import Grid
from nbpilot_client.export.report import digits
from nbpilot_client.export.report.model import Table, words
from nbpilot_protocols.profile import ColumnProfile
from nbpilot_protocols.units import unit_in_name, unit_of, with_unit

MOST_ROWS = 25
_LONGEST_UNBROKEN = 24
_GAPS = {"", "NaN", "nan", "NaT", "<NA>", "None", "n/a"}
_IN_WORDS = {"inf": "∞", "-inf": "-∞", "True": "yes", "False": "no"}
_CODE = re.compile(
    r" (p?id|code|zip|postcode|key|sku|phone|account|invoice|no|number|row|line|year|yr) (?!of )"
)
_COUNT = re.compile(r" (rows|count|n|number of|distinct|missing) ")
_POOLED = "total|sum|mean|average|median"
_LIKE_ITS_COLUMN = rf"{_POOLED}|min|max|minimum|maximum|lowest|highest|std"
_AMOUNT = re.compile(
    rf" ({_POOLED}|price|cost|revenue|sales|amount|income|salary|spend|profit|population|quantity) "
)
_STATISTIC = {"count", "std", "skew", "missing", "unique", "freq", "rows", "n", "distinct"}


@dataclass(frozen=True)
class Tidier:
    columns: dict[str, ColumnProfile]
    is_built_in: bool = False
    """If so, a heading that is only a column's name stands over quantities of that column."""

    def table(self, grid: Grid, is_prose: bool = False) -> Table | None:
        """None if nothing is left of it. One that was written as prose keeps all its rows."""
        rows = [row for row in grid.rows if set(row) != {"..."}]
        places = [x for x, name in enumerate(grid.header) if name != "..."]
        is_cut = len(rows) < len(grid.rows) or len(places) < len(grid.header)
        whole = {x: self._without_gaps([row[x] for row in rows]) for x in places}
        total, rows = len(rows) + grid.more, rows if is_prose else rows[:MOST_ROWS]
        note = f"The first {len(rows)} of {total:,} rows." * (total > len(rows))
        cells = {x: whole[x][: len(rows)] for x in places}
        places = [x for x in places if any(whole[x])]
        if grid.labels == 1 and places[:1] == [0] and self._only_counts(grid, cells, places):
            places = places[1:]
        if not places:
            return None
        is_label = [
            x < grid.labels
            or (x == places[0] and self._names_rows(grid.header[x], cells[x]))
            or (x not in grid.flush_right and self._names_rows(grid.header[x], cells[x], False))
            for x in places
        ]
        labels = min([*is_label, False].index(False), len(places) - 1)
        names = [" ".join(cells[x][y] for x in places[:labels]) for y in range(len(rows))]
        shown = [
            [self._label(grid.header[x], text) for text in cells[x]]
            if at < labels
            else cells[x]
            if is_prose and self.is_built_in  # the step chose its digits and units
            else self._figures(grid.header[x], cells[x], names)
            for at, x in enumerate(places)
        ]
        return Table(
            header=[self._heading(grid.header[x]) for x in places],
            rows=[[*row] for row in zip(*shown, strict=True) if any(row)],
            is_number=[
                at >= labels and (x in grid.flush_right or _are_figures(shown[at]))
                for at, x in enumerate(places)
            ],
            labels=labels,
            note="Only a part of this table is shown." if is_cut else note,
            source=Grid(
                [grid.header[x] for x in places],
                [[*row] for row in zip(*(whole[x] for x in places), strict=True)],
                is_cut=is_cut,
            ),
        )

    def values_of(self, column: ColumnProfile, texts: list[str]) -> list[str]:
        shown = replace(self, columns={column.name: column}, is_built_in=True)
        return shown._figures(column.name, texts, [""] * len(texts))

    def is_label(self, text: str) -> bool:
        """Whether the data has it as text."""
        return text in self._labels

    @cached_property
    def _labels(self) -> set[str]:
        of_text = [column for column in self.columns.values() if column.kind != "number"]
        counted = (label for column in of_text for label, _ in column.counts or [])
        return {*map(str, counted), *(label for column in of_text for label in column.labels)}

    @cached_property
    def _bare_wholes(self) -> list[str]:
        """The words of each column that has neither fractions nor a unit."""
        columns = self.columns.values()
        return [words(c.name) for c in columns if c.whole is not False and not unit_of(c)]

    def _without_gaps(self, texts: list[str]) -> list[str]:
        gaps = _GAPS & {*texts}
        if not _are_numbers([text for text in texts if text not in gaps]):
            gaps = {gap for gap in gaps if gap == "NaN" or not self.is_label(gap)}
        return ["" if text in gaps else text.removesuffix(" 00:00:00") for text in texts]

    def _only_counts(self, grid: Grid, cells: dict[int, list[str]], places: list[int]) -> bool:
        """Whether the index says nothing: it counts the rows, or another column names them."""
        index = cells[0]
        if grid.header[0] or index == grid.header[1:] or not all(map(str.isdecimal, index)):
            return False
        is_named = any(self._names_rows(grid.header[x], cells[x]) for x in places[1:2])
        counts = {*index} == {*map(str, range(len(index)))} or index[:5] == [*"01234"]
        return counts or (is_named and not _are_years(index))

    def _names_rows(self, name: str, texts: list[str], is_first: bool = True) -> bool:
        if not any(map(digits.NUMBER.fullmatch, texts)):
            return is_first or not _are_figures(texts)
        is_time = is_first and _are_years(texts) and not _is_quantity(name)
        return is_time or self._are_codes(name, texts)

    def _are_codes(self, name: str, texts: list[str]) -> bool:
        has_zeros = any(re.fullmatch(r"0\d+", text) for text in texts)
        is_spelt = any(re.fullmatch(r"\d+\.\d+0", text) for text in texts)  # as version 1.10 is
        return has_zeros or (is_spelt and all(map(self.is_label, texts))) or self._is_code(name)

    def _is_code(self, name: str) -> bool:
        """A year, a code or an identifier, by the data's word or else by its name."""
        said = words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
        if column := self.columns.get(name):
            if column.kind != "number":
                return True
        elif _COUNT.search(said) or " per " in said:
            return False
        return bool(_CODE.search(said)) and not (_AMOUNT.search(said) and " year " not in said)

    def _may_be_code(self, name: str, texts: list[str]) -> bool:
        """Whole numbers of the data's, with no sign that they measure anything."""
        if _is_quantity(name):
            return False
        said = words(name)
        return _are_years(texts) or any(column in said for column in self._bare_wholes)

    def _label(self, name: str, text: str) -> str:
        column = self.columns.get(name)
        if not text:
            return "(missing)" if column else ""
        if self.is_label(text):
            return text
        # Whole numbers with a gap among them are printed as fractions.
        whole = re.sub(r"^(\d+)\.0+$", r"\1", text) if not column or column.whole else text
        return whole if column else _IN_WORDS.get(text, whole)

    def _figures(self, name: str, texts: list[str], row_names: list[str]) -> list[str]:
        if self._are_codes(name, texts):
            return [text and self._label(name, text) for text in texts]
        shown = [_IN_WORDS.get(text, text) for text in texts]
        at = [y for y, text in enumerate(texts) if digits.NUMBER.fullmatch(text)]
        if re.fullmatch(r" p( value)?( corrected| adjusted)? ", words(name)):
            tidied = dict(zip(at, (digits.p_value(texts[y]) for y in at), strict=True))
            return [tidied.get(y, text) for y, text in enumerate(shown)]
        may_be_code = self._may_be_code(name, texts)
        # A table may have a row for each of the data's columns.
        of_codes = {y for y in at if self._is_row_of_codes(row_names[y], name, texts[y])}
        at = [y for y in at if y not in of_codes]
        unit = self._unit(name, [float(texts[y]) for y in at], row_names)
        for y, figure in zip(at, digits.tidied([texts[y] for y in at]), strict=True):
            bare = figure.replace(",", "") if may_be_code else figure
            shown[y] = bare if bare.startswith("≈") else with_unit(bare, unit)
        for y in of_codes:
            shown[y] = re.sub(r"\.0+$", "", texts[y])
        return shown

    def _is_row_of_codes(self, row_name: str, heading: str, text: str) -> bool:
        if abs(float(text)) < 1000 or _COUNT.search(words(heading)):
            return False
        column = self.columns.get(row_name)
        is_value = column and _lies_in(column, float(text)) and _are_years([f"{column.max}"])
        return bool(is_value) or (column is not None and self._is_code(row_name))

    def _unit(self, name: str, values: list[float], row_names: list[str]) -> str:
        """Only one that intake took off the numbers: a unit in a name is in the heading already."""
        if _STATISTIC & {*row_names} or unit_in_name(name):
            return ""
        for column in self.columns.values():
            if not (column.spelling and column.spelling.unit):
                continue
            own, kinds = re.escape(words(column.name).strip()), f"(?:{_LIKE_ITS_COLUMN})"
            if re.fullmatch(rf" (?:{kinds} (?:of )?{own}|{own} {kinds}) ", words(name)):
                return unit_of(column)
            is_own = self.is_built_in and name == column.name
            if is_own and not self.columns.keys() & {*row_names}:
                return unit_of(column) if all(_lies_in(column, v, True) for v in values) else ""
        return ""

    def _heading(self, name: str) -> str:
        return name if name in self.columns else name.replace("_", " ")


def widths(table: Table) -> list[int]:
    """Of its columns, in characters. A heading can be broken between its words."""
    return [
        2 + min(max(map(len, [*name.split(), *cells, ""])), _LONGEST_UNBROKEN)
        for name, *cells in zip(table.header, *table.rows, strict=True)
    ]


def pieces(table: Table, characters: int) -> Iterator[Table]:
    """The table in as many as it takes to fit a page's width, each with the rows' labels."""
    wide = widths(table)
    keys = [*range(min(table.labels, 3))]
    groups = [keys]
    for x in range(len(keys), len(wide)):
        if groups[-1] != keys and sum(wide[at] for at in [*groups[-1], x]) > characters:
            groups.append(keys)
        groups[-1] = [*groups[-1], x]
    for group in groups:
        yield replace(
            table,
            header=[table.header[x] for x in group],
            rows=[[row[x] for x in group] for row in table.rows],
            is_number=[table.is_number[x] for x in group],
            labels=len(keys),
            note=table.note if group is groups[-1] else "",
        )


def _is_quantity(heading: str) -> bool:
    return bool(_AMOUNT.search(words(heading)) or _COUNT.search(words(heading)))


def _are_numbers(texts: Sequence[str]) -> bool:
    return all(digits.NUMBER.fullmatch(text) or text in ("inf", "-inf") for text in texts)


def _are_figures(texts: Sequence[str]) -> bool:
    """Formatted ones too, such as `12%` and `$3`."""
    figure = (
        r"(?:[<>≈] )?[-+−]?(?:[A-Z]{0,2}[$€£¥￥₹₩₽₺₪])?(?:[\d.,]+(?:e[-+]?\d+)?(?: ?\D{1,7})?|∞)"
    )
    return all(re.fullmatch(figure, text) for text in texts if text)


def _are_years(texts: Sequence[str]) -> bool:
    return all(re.fullmatch(r"(1[5-9]|2[01])\d\d(\.\d+)?", text) for text in texts if text)


def _lies_in(column: ColumnProfile, value: float, may_be_total: bool = False) -> bool:
    if not (isinstance(column.min, int | float) and isinstance(column.max, int | float)):
        return False
    ends = [column.min, column.max, *[column.sum or 0] * may_be_total * bool(column.sum)]
    return min(ends) - 1 <= value <= max(ends) + 1
