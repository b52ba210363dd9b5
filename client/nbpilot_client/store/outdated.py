"""What the user's steering may have left out of date.

Figures come from the kernel, so they are always those of the code that ran. Words do not: a
planner wrote "a fifth of the rows" for its own code. No program can tell which words an edit
belies, so the step's prose is marked, and so is whatever sums the notebook up.
"""

import ast
import re
from collections.abc import Iterator

import nbpilot_fsm as fsm
from nbpilot_client.store.cells import SKIPPED, Cell
from nbpilot_client.store.ledger import Ledger
from nbpilot_protocols import markdown

MARK = "**⚠ May be out of date:**"
IN_ANSWER = "(This wording may be out of date: the code was edited by hand.)"

_OUTPUT = re.compile(r"""["']((?:model|segments)(?:_\d+)?\.pkl|predictions(?:_\d+)?\.csv)["']""")
_ONLY_LOOK = {
    *("print", "display", "len", "round", "list", "sorted", "head", "tail", "describe", "info"),
    *("value_counts", "nunique", "unique", "isna", "sum", "mean", "median", "min", "max"),
}


def edited_cells(ledger: Ledger) -> list[Cell]:
    """Those whose code does something other than the planner's did."""
    cells = (ledger.draft.cells[id] for id in ledger.draft.code_ids)
    return [c for c in cells if c.original is not None and _gist(c.original) != _gist(c.source)]


def cautions(ledger: Ledger) -> list[str]:
    """One for each edited step, in plain text."""
    first_of_step = {cell.step: cell for cell in reversed(edited_cells(ledger))}
    return [
        f"The code of the step “{title_of_step(ledger, step)}” was edited by hand ({_change(cell)})"
        ". The figures are those of the code that ran, and so is any saved model. The text from "
        "that step on, the summary and the specs were written for the original code, and may be "
        "out of date."
        for step, cell in reversed(first_of_step.items())
    ]


def skips(ledger: Ledger) -> list[str]:
    return [
        f"You skipped the step “{title_of_step(ledger, step)}”, so it was not checked."
        for step in ledger.skipped
        if all(ledger.draft.cells[id].step != step for id in ledger.draft.code_ids)
    ]


def marked_prose(ledger: Ledger) -> dict[str, str]:
    """By its id, the source of each cell that needs a mark, with the mark."""
    cells = ledger.draft.cells.values()
    edited = list(dict.fromkeys(cell.step for cell in edited_cells(ledger)))
    skipped = [cell.step for cell in cells if cell.id.startswith(SKIPPED)]
    notes = dict.fromkeys(edited, "this step's code was edited by hand")
    for summary in ledger.draft.summaries if edited or skipped else []:
        others = (each.steps for each in ledger.draft.sections if summary.step not in each.steps)
        if cause := _cause(ledger, edited, skipped, set().union(*others)):
            notes[summary.step] = cause
    return {
        cell.id: marked
        for cell in cells
        if cell.kind == "markdown" and cell.step in notes and cell.original is None
        if (marked := _with_mark(cell.source, notes[cell.step])) != cell.source
    }


def orphaned_files(ledger: Ledger) -> dict[str, int]:
    """Models and predictions that only cells taken back wrote, with the last version that did."""
    written = {
        name: number
        for number, version in enumerate(ledger.versions, 1)
        for name in _outputs_named(version.draft.cells)
    }
    current = set(_outputs_named(ledger.draft.cells)) if written else ()
    return {name: number for name, number in written.items() if name not in current}


def title_of_step(ledger: Ledger, step_id: str) -> str:
    steps = (step for stage in fsm.plan_of(ledger.state) for step in stage.steps)
    return next((step.label for step in steps if step.id == step_id), step_id)


def _cause(ledger: Ledger, edited: list[str], skipped: list[str], unrelated: set[str]) -> str:
    """A section starts from the table as it was loaded, so another's steps are nothing to it."""
    causes = []
    for wording, steps in (
        ("the code of {} was edited by hand", edited),
        ("you skipped {}", skipped),
    ):
        if titles := [f"“{title_of_step(ledger, s)}”" for s in steps if s not in unrelated]:
            causes.append(wording.format(", ".join(titles)))
    return "; ".join(causes)


def _outputs_named(cells: dict[str, Cell]) -> Iterator[str]:
    for cell in cells.values():
        yield from _OUTPUT.findall(cell.source) if cell.kind == "code" else ()


def _with_mark(source: str, cause: str) -> str:
    """Below its headings. A cell that has nothing else needs none."""
    opening = re.match(r"(?:(?:#{1,6} .*|---)(?:\n+|\Z))*", source)
    assert opening
    if not (text := source[opening.end() :]):
        return source
    return f"{opening[0]}> {MARK} {markdown.text(cause)}.\n\n{text}"


def _change(cell: Cell) -> str:
    was, now = ([*map(str.strip, text.splitlines())] for text in (cell.original or "", cell.source))
    for verb, lines, others in (("now has", now, was), ("no longer has", was, now)):
        if new := [line for line in lines if line and line[0] != "#" and line not in others]:
            return f"it {verb} `{new[0][:120].replace('`', '')}`" + " and more" * bool(new[1:])
    return "its lines were rearranged"


def _gist(source: str) -> str:
    """The same for code that differs in comments, in layout, or in what it only prints."""
    try:
        statements = ast.parse(source).body
    except (SyntaxError, ValueError):  # IPython's own syntax
        return source
    return "\n".join(ast.dump(each) for each in statements if not _only_shows(each))


def _only_shows(statement: ast.stmt) -> bool:
    def is_harmless(node: ast.AST) -> bool:
        if isinstance(node, ast.Call):
            return getattr(node.func, "id", getattr(node.func, "attr", None)) in _ONLY_LOOK
        return not isinstance(node, ast.NamedExpr)

    return isinstance(statement, ast.Expr) and all(map(is_harmless, ast.walk(statement)))
