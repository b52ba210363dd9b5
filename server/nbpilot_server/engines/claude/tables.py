"""Tells the model about the user's files, as far as `--share` has let their profiles through."""

from nbpilot_protocols.profile import ColumnProfile, FileProfile, Join
from nbpilot_protocols.request import Run
from nbpilot_server.engines.claude.budget import tokens_in
from nbpilot_server.engines.claude.prompt import as_json, fitting, framed

MOST_FILES, MOST_VALUES = 20, 8


def data_text(run: Run, tokens: int) -> str:
    if not run.files:
        return "# The data\nNothing is loaded for you. Any files are named under Variables."
    shown = run.files[:MOST_FILES]
    tables = [_table(file, run, tokens // len(shown)) for file in shown]
    if others := run.files[MOST_FILES:]:
        tables.append(f"Left out: {len(others)} more files, also loaded.")
    heading = "# The data\nYour cells and your scratch code find `pd` and these tables loaded."
    return f"{heading}\n{framed('tables', chr(10).join(tables), tokens + 100)}"


def column_line(column: ColumnProfile, file: FileProfile, run: Run) -> str:
    line = f"{as_json(column.name)} {column.kind}, {column.dtype}"
    if run.options.share == "schema":
        return line
    if column.description:
        line += f", labelled {as_json(column.description)}"
    if 0 < len(column.codes) <= MOST_VALUES:
        line += f", stored as {as_json(column.codes)}"
    line += f", {column.distinct} distinct" + f", {column.missing} missing" * bool(column.missing)
    return f"{line}: {'; '.join(filter(None, [_spread(column, file), _values(column, file)]))}"


def _table(file: FileProfile, run: Run, tokens: int) -> str:
    lines = [f"{file.variable}: {file.path}, {file.rows:,} rows, {len(file.columns):,} columns"]
    if file.sample:
        lines.append(
            f"{file.variable} holds only a random sample of {file.sample.rows:,} rows; the figures "
            "below but the quartiles are the whole file's. For exact results, aggregate over "
            f"{file.sample.chunks}."
        )
    if file.role != "main":
        link = _link(file.join, run) if file.join else ""
        lines.append(f"It seems to be: {file.role}{link}")
    lines += fitting([f"Warning: {warning}" for warning in file.warnings], tokens // 8)
    named = f"{run.problem} {run.options.target}".casefold()
    columns = sorted(file.columns, key=lambda column: column.name.casefold() not in named)
    rows = _first_rows(file, columns, tokens // 6)
    tokens -= sum(map(tokens_in, lines + rows)) + 60
    details = [column_line(column, file, run) for column in columns]
    if len(fitting(details, tokens)) < len(details):
        names = [as_json(column.name) for column in columns]
        for_names = min(tokens // 3, sum(map(tokens_in, names)) // 2)
        details = fitting(details, tokens - for_names)
        listed = fitting(names[len(details) :], for_names)
        unnamed = len(names) - len(details) - len(listed)
        details.append(f"By name only: {', '.join(listed)}")
        if unnamed:
            details.append(f"Left out: {unnamed:,} more columns. Use {file.variable}.columns.")
    return "\n".join(lines + details + rows)


def _link(join: Join, run: Run) -> str:
    near = next((other.variable for other in run.files if other.path == join.through), "df")
    pairs = {join.main_column: join.lookup_column} | join.also
    keys = " and ".join(f"{ours!r} for {theirs!r}" for theirs, ours in pairs.items())
    return f", key {keys} of {near}"


def _first_rows(file: FileProfile, columns: list[ColumnProfile], tokens: int) -> list[str]:
    """As many of `columns` as fit, in the file's order."""
    if not file.first_rows:
        return []
    cells = {
        column.name: [as_json(value)[:60] for value in (column.name, *values)]
        for column, *values in zip(file.columns, *file.first_rows, strict=True)
    }
    count = len(fitting([", ".join(cells[column.name]) for column in columns], tokens))
    kept = {column.name for column in columns[:count]}
    rows = zip(*(texts for name, texts in cells.items() if name in kept), strict=True)
    heading = "First rows" + f", in {count} of the columns" * (count < len(columns))
    return [f"{heading}:", *map(",".join, rows)] if count else []


def _spread(column: ColumnProfile, file: FileProfile) -> str:
    if column.min is None or column.distinct <= 2:
        return ""
    parts = [f"{as_json(column.min)} to {as_json(column.max)}"]
    if column.kind != "identifier" and column.sum is not None:
        parts.append(f"mean {column.sum / (file.rows - column.missing):.6g}")
        if quartiles := file.quartiles.get(column.name):
            parts.append(f"quartiles {' '.join(f'{value:.8g}' for value in quartiles)}")
    return ", ".join(parts)


def _values(column: ColumnProfile, file: FileProfile) -> str:
    """The commonest. Of a range of numbers or dates, only one that is suspiciously common."""
    counts = column.counts or []
    if column.min is not None and column.distinct > MOST_VALUES:
        least = max(file.rows / 10, 3 * file.rows / column.distinct)
        return ", ".join(f"{as_json(value)} x{n}" for value, n in counts[:2] if n >= least)
    if counts and (counts[0][1] > 1 or column.distinct <= MOST_VALUES):
        shown = [f"{as_json(value)[:40]} x{count}" for value, count in counts[:MOST_VALUES]]
    else:
        shown = [as_json(value)[:60] for value in column.examples[:2]]
    return ", ".join(shown) + ", …" * (column.distinct > len(shown))
