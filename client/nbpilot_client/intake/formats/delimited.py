"""CSV and its relatives."""

import re
from functools import partial
from typing import Any

import pandas as pd
import pyarrow as pa

from nbpilot_client.intake import size
from nbpilot_client.intake.cells import TEXT_MARKERS
from nbpilot_client.intake.chunks.ahead import read_ahead
from nbpilot_client.intake.code import Reader, literal
from nbpilot_client.intake.errors import Refusal, counted, listed
from nbpilot_client.intake.files.source import Source
from nbpilot_client.intake.formats.dialect import (
    detect_dialect,
    line_ending,
    sample_rows,
    separator_name,
)
from nbpilot_client.intake.formats.grid import Rows, rows_of
from nbpilot_client.intake.formats.header import Start
from nbpilot_client.intake.formats.layout import Layout, cut_out, start_of
from nbpilot_client.intake.formats.report.glance import may_be_report
from nbpilot_client.intake.formats.report.steps import edited
from nbpilot_client.intake.formats.skim import Skim, TextSkimmer
from nbpilot_client.intake.raw import Expected, RawTable, Skimmed, check_size
from nbpilot_protocols.profile import ReadAs

_SAMPLE_CHARACTERS = 300_000
_MAX_WIDENINGS = 8
# With `dtype=str` pandas builds a Python object for each cell, which is ten times slower.
_AS_TEXT = {"dtype": pd.ArrowDtype(pa.large_string()), "na_filter": False, "header": None}


def read_delimited(
    source: Source, head: str, options: dict[str, Any], expected: Expected, may_skim: bool
) -> RawTable:
    text = _whole_lines(head)
    above = max(0, (expected.read_as.header_row or 0) - 1)
    table = "".join(text.splitlines(keepends=True)[above:]) if above else text
    dialect, warnings = detect_dialect(table or text, expected.read_as.separator)
    rows = sample_rows(text, dialect, above)
    if ending := line_ending(rows):
        rows = [[*row[:-1], row[-1].rstrip(ending)] if row else row for row in rows]
    if not any(map(any, rows)):
        raise Refusal("it is empty")
    start = start_of(rows, [], expected)
    header, body = rows[start.row], [row for row in rows[start.row + 1 :] if any(row)]
    check_size(1, len(header))
    if not expected.read_as.separator:
        _refuse_quoted_lines([header, *body])

    reader = Reader("read_csv", dialect | options)
    width = max(map(len, [header, *body]))
    has_row_names = start.has_names and not start.names and _has_row_names(header, body)
    portions = size.of_text(source, width) if may_skim else None
    if portions and width == 1:
        raise size.Irregular("it has only one column")
    written = ["rownames"] * has_row_names + header if start.has_names else []
    written = list(start.names) or written
    skimmer = TextSkimmer(written, expected, portions.chunk_rows) if portions else None
    grid, skim = _grid(reader, source, start, width, ending, skimmer)
    if start.row and [r[0] for r in rows_of(grid.head(1))] != [header[0].partition("\0")[0]]:
        raise Refusal("its line ends are inconsistent, so its header cannot be found")
    warnings += _about_short_rows(header, body)
    names_end = max(len(header), len(start.names)) if start.has_names else None
    if grid.shape[1] == 1:
        # A blank line is no row, but `""` is a missing value; only the parser can tell them apart.
        lines = len(grid)
        grid = reader.run(source.path, **_AS_TEXT, skiprows=start.row)
        if lines > len(grid):
            warnings.append(f"Left out {counted(lines - len(grid), 'empty row')}.")
    elif has_row_names:
        grid.iloc[0] = names = ["rownames", *header, *[""] * (grid.shape[1] - len(header) - 1)]
        names_end = len(names)
        warnings.append("The header has no name for the first column; it is called 'rownames'.")

    layout = cut_out(
        grid, rows[: start.row], start, expected, names_end=names_end, is_skimmed=bool(skim)
    )
    cuts = layout.options
    has_cuts = "nrows" in cuts or isinstance(cuts.get("skiprows"), list)
    if layout.only_blank_rows_cut and has_cuts and not portions:
        found = reader.run(source.path, **_AS_TEXT, skiprows=start.row, names=list(grid.columns))
        if len(found) - start.has_names == len(layout.cells):  # pandas skips blank lines itself.
            cuts = {key: cuts[key] for key in cuts if key not in ("skiprows", "nrows")}
            cuts = ({"skiprows": start.row} if start.row else {}) | cuts
    if has_row_names:
        cuts = _below_header(cuts, start)
    elif (start.names or not start.has_names) and len(header) < grid.shape[1]:
        cuts["names"] = range(grid.shape[1])
        if start.names:  # Its last row is too short to be the reader's header.
            cuts = _below_header(cuts, start)
    reader = Reader("read_csv", reader.options | cuts)
    cells, steps = edited(layout.cells, layout.edits)
    if ending and layout.options.get("usecols", grid.columns)[-1] == len(header) - 1:
        steps.insert(0, _without_ending(cells.iloc[:, -1], ending))
    raw = RawTable(cells, reader, warnings + layout.warnings, steps=steps)
    raw.skimmed = _skimmed(portions, skim, layout, expected) if portions and skim else None
    separator = separator_name(dialect, grid.shape[1])
    raw.read_with = ReadAs(separator=separator, header_row=layout.header_row)
    return raw


def _below_header(cuts: dict[str, Any], start: Start) -> dict[str, Any]:
    skipped = cuts.get("skiprows", 0)
    header_too = start.row + 1 if isinstance(skipped, int) else sorted([start.row, *skipped])
    return cuts | {"header": None, "skiprows": header_too}


def _without_ending(last: pd.Series, ending: str) -> str:
    """With the mark on them, the reader could not know the gaps."""
    subject, gaps = f"df[{literal(last.name)}]", sorted(TEXT_MARKERS.intersection(last.unique()))
    masked = f".mask(lambda cells: cells.isin({literal(gaps)}))" if gaps else ""
    return f"{subject} = {subject}.str.rstrip({literal(ending + ' ')}){masked}"


def _skimmed(portions: size.Portions, skim: Skim, layout: Layout, expected: Expected) -> Skimmed:
    rows, names = skim.rows.index, layout.cells.columns
    if rows[-1] - layout.numbers[-1] > (rows > layout.numbers[-1]).sum():
        raise size.Irregular("a second table follows the first")
    positions = list(layout.options.get("usecols", skim.rows.columns))
    if expected.read_as.layout != "plain":
        seen = rows.difference(layout.numbers)
        parts = []
        for part in skim.glance:
            parts.append(part.drop(index=seen, errors="ignore")[positions].set_axis(names, axis=1))
            seen = seen.union(part.index)
        if may_be_report(*parts):
            raise size.Irregular(
                "it may have subtotals or labels written once (if not, give --layout plain)"
            )
    kept = {name: skim.evidence.kept[at] for name, at in zip(names, positions, strict=True)}
    return Skimmed(portions, layout.rows, kept)


def _whole_lines(head: str) -> str:
    """Enough for a few dozen rows, however wide."""
    end = max(_SAMPLE_CHARACTERS, 40 * head.find("\n"))
    if len(head) <= end:
        return head
    return head[: max(head.rfind("\n", 0, end), head.rfind("\r", 0, end)) + 1] or head


def _grid(
    reader: Reader,
    source: Source,
    start: Start,
    width: int,
    ending: str,
    skimmer: TextSkimmer | None,
) -> tuple[pd.DataFrame, Skim | None]:
    """The rows from `start` on as text, blank ones too, so that row numbers hold."""
    for _ in range(_MAX_WIDENINGS):
        check_size(1, width)
        options: dict[str, Any] = {
            "names": range(width),
            "skiprows": start.row,
            "skip_blank_lines": False,
        }
        options |= _AS_TEXT
        prepare = partial(_prepared, start=start, ending=ending)
        try:
            if skimmer is None:
                return prepare(reader.run(source.path, **options)), None
            file = reader.run(source.path, **options, chunksize=skimmer.chunk_rows)
            with file, read_ahead(file) as chunks:
                skim = skimmer.skim(map(prepare, chunks))
            return skim.rows, skim
        except pd.errors.ParserError as error:
            if unclosed := re.search(r"EOF inside string starting at row (\d+)", str(error)):
                row = int(unclosed[1]) + 1
                raise Refusal(f"a quote that opens in row {row} is never closed") from error
            if not (wider := re.search(r"Expected \d+ fields in line \d+, saw (\d+)", str(error))):
                raise
            width = int(wider[1])
    raise Refusal("its rows have too many different numbers of fields to be a table")


def _prepared(grid: pd.DataFrame, start: Start, ending: str) -> pd.DataFrame:
    if ending:
        for column in (0, grid.columns[-1]):  # A line may have nothing but the mark.
            stripped = grid[column].str.rstrip(ending + " ")
            grid[column] = stripped if column else grid[column].where(stripped.ne(""), "")
    return grid.set_axis(grid.index + start.row)


def _refuse_quoted_lines(rows: Rows) -> None:
    """A spreadsheet that opened a CSV with the wrong separator saves it like this."""
    if len(rows) > 1 and all(len(row) == 1 for row in rows):
        for separator in ",;\t":
            counts = {row[0].count(separator) for row in rows}
            if min(counts) > 0 and len(counts) == 1:
                raise Refusal("each whole line is in quotes; export it again, split into columns")


def _has_row_names(header: list[str], body: Rows) -> bool:
    """R's `write.table` starts each row with a unique name, and gives that column none."""
    return (
        bool(body)
        and all(len(row) == len(header) + 1 for row in body[:-1] or body)
        and any(row[-1] for row in body)
        and len({row[0] for row in body}) == len(body)
    )


def _about_short_rows(header: list[str], body: Rows) -> list[str]:
    width = max((at + 1 for at, name in enumerate(header) if name), default=0)
    short = [" ".join(row) for row in body if max(1, width / 2) < len(row) < width]
    if not short:
        return []
    return [f"Rows with fewer fields than the header end in missing values: {listed(short, 2)}."]
