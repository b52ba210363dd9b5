"""Makes a finished notebook ready to run, cell for cell, on other data."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath

from nbpilot_client.errors import InputError
from nbpilot_client.store.cells import Cell
from nbpilot_client.store.changes import OF_REPLAY
from nbpilot_client.store.ledger import Ledger
from nbpilot_client.store.records import Adopted
from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Report
from nbpilot_protocols.criteria import in_words
from nbpilot_protocols.numbers import typed_numbers
from nbpilot_protocols.profile import FileProfile
from nbpilot_protocols.request import Run

# Stored runs are searched for these, so that a second rerun marks nothing twice.
STALE = "**⚠ Stale:** the numbers typed in this text are from the earlier data"
STALE_NOTE = "typed numbers are from the earlier data"
_CAUTION = (
    "This notebook was written for earlier data. Its figures are new, but its choices and its "
    "wording, such as “rises” or “strong”, were not revised."
)

Count = tuple[str | None, int]
"""A number, and the column that it is of, if any."""


def adopted(first: Ledger, run: Run) -> Adopted:
    cautions = _cautions(run.files)
    own = first.draft.cells.keys() - {cell.id for cell in cautions}
    cells = [_marked(cell.cleared()) for cell in first.draft.cells.values() if cell.id in own]
    for old, new in zip(first.run.files, run.files, strict=True):
        cells = _on_file(cells, old, new)
    outdated = _counts(first.run.files) - _counts(run.files)
    cells = [part for cell in cells for part in _applicable(cell, outdated)]
    pairs = zip(first.run.files, run.files, strict=True)
    names = {PurePosixPath(old.path).name: PurePosixPath(new.path).name for old, new in pairs}
    title = first.draft.title and _renamed(first.draft.title, names)
    return Adopted(title=title, cells=cautions + [_with_names(cell, names) for cell in cells])


def _renamed(text: str, names: dict[str, str]) -> str:
    """All at once, since one file may take the name that another had."""
    pattern = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return (
        re.sub(rf"(?<![\w.-])({pattern})(?!\w)", lambda old: names[old[0]], text) if names else text
    )


def _with_names(cell: Cell, names: dict[str, str]) -> Cell:
    """Prose that names a file names the new one."""
    escaped = {old: markdown.text(new) for old, new in names.items()}

    def prose(text: str) -> str:
        for_spans = {f"`{old}`": markdown.code(new) for old, new in names.items()}
        return markdown.map_prose(text, lambda words: _renamed(words, escaped | for_spans))

    if cell.report and cell.report.answer:
        return cell.replace(report=cell.report.replace(answer=prose(cell.report.answer)))
    if cell.kind != "markdown":
        return cell
    return cell.replace(source=prose(cell.source), template=cell.template and prose(cell.template))


def _on_file(cells: list[Cell], old: FileProfile, new: FileProfile) -> list[Cell]:
    """The new file may be saved another way, so it is read by its own code."""
    code = "\n".join(cell.source for cell in cells if cell.kind == "code")
    for column in old.columns:
        is_used = repr(column.name) in code or f'"{column.name}"' in code
        if is_used and new.column(column.name) is None:
            raise InputError(f"{new.path} has no column {column.name!r}, which the notebook uses")
    old_code, new_code = old.load_code.strip(), new.load_code.strip()
    new_code = re.sub(rf"(?<![\w\"'/]){new.variable}(?![\w\"'])", old.variable, new_code)
    if old.sample and not new.sample:  # later cells ask for its chunks
        new_code += f"\n\n\ndef {old.variable}_chunks(rows={old.variable}):\n    yield rows"
    if old_code not in code and old.path in code and old.path != new.path:
        raise InputError(f"the notebook reads {old.path} in its own way: give the file that name")

    def moved(cell: Cell) -> Cell:
        is_code = cell.kind == "code"
        return cell.replace(source=cell.source.replace(old_code, new_code)) if is_code else cell

    return [moved(cell) for cell in cells]


def _counts(files: list[FileProfile]) -> set[Count]:
    """Of rows and gaps, whole and as loaded. A zero is left out: it may be a rule, not a count."""
    counts: set[Count] = set()
    for view in (files, [file.as_loaded() for file in files]):
        stacked = [file for file in view if file.role in ("main", "part")]
        for group in (stacked, *([file] for file in view)):
            gaps: Counter[str] = Counter()
            for file in group:
                gaps.update({column.name: column.missing for column in file.columns})
            counts |= {(None, sum(file.rows for file in group)), (None, gaps.total())}
            counts |= set(gaps.items())
    return {count for count in counts if count[1]}


def _applicable(cell: Cell, outdated: set[Count]) -> Iterator[Cell]:
    """A criterion that counts the earlier data says nothing of the new. It is named, not made."""
    moot = [c for c in cell.criteria if not c.superseded and _pins(c.expression) & outdated]
    if not moot:
        yield cell
        return
    if standing := [criterion for criterion in cell.criteria if criterion not in moot]:
        yield cell.replace(criteria=standing)
    listed = "; ".join(in_words(criterion.expression) for criterion in moot)
    text = markdown.text(f"Not checked, since it counts the earlier data: {listed}")
    id = f"{OF_REPLAY}{cell.id}-{len(standing)}"
    yield Cell(id=id, kind="markdown", step=cell.step, source=text)
    report = Report(warnings=[text])
    yield Cell(id=f"{id}-warning", kind="report", step=cell.step, status="new", report=report)


def _pins(expression: str) -> set[Count]:
    """The whole numbers that something must equal, alone and with each name in the expression."""
    nodes = list(ast.walk(ast.parse(expression.strip())))
    names = [n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]
    sides = (
        side.elts if isinstance(side, ast.Tuple) else [side]
        for node in nodes
        if isinstance(node, ast.Compare) and all(isinstance(op, ast.Eq) for op in node.ops)
        for side in (node.left, *node.comparators)
    )
    values = [part.value for side in sides for part in side if isinstance(part, ast.Constant)]
    return {(name, value) for name in (None, *names) for value in values if type(value) is int}


def _cautions(files: list[FileProfile]) -> list[Cell]:
    """For the top of the notebook, and for the result's warnings."""
    text = f"**Caution:** {_CAUTION}"
    if notes := [f"- {markdown.text(note)}" for file in files for note in file.warnings]:
        text += "\n\nNoted while reading the new data:\n\n" + "\n".join(notes)
    report = Report(warnings=[_CAUTION])
    return [
        Cell(id=f"{OF_REPLAY}caution", kind="markdown", source=text),
        Cell(id=f"{OF_REPLAY}warning", kind="report", status="new", report=report),
    ]


def _marked(cell: Cell) -> Cell:
    if cell.id.startswith(OF_REPLAY):
        return cell
    if cell.report:
        return cell.replace(report=_marked_report(cell.report))
    text = cell.template or cell.source
    if cell.kind != "markdown" or not (numbers := _unmarked_numbers(text)):
        return cell
    marked = f"{text}\n\n{STALE}: {numbers}."
    return cell.replace(template=marked) if cell.template else cell.replace(source=marked)


def _marked_report(report: Report) -> Report:
    def marked(text: str) -> str:
        numbers = _unmarked_numbers(text)
        return f"{text} ({STALE_NOTE}: {numbers})" if numbers else text

    answer = report.answer and marked(report.answer)
    details = report.details and marked(report.details)
    return report.replace(answer=answer, details=details, warnings=[*map(marked, report.warnings)])


def _unmarked_numbers(template: str) -> str:
    """Listed, since a reader cannot tell a typed number from one that was filled in."""
    if STALE in template or STALE_NOTE in template:
        return ""
    return ", ".join(dict.fromkeys(match[0] for match in typed_numbers(template)))
