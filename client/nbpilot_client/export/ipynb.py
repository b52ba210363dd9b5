"""The notebook file. It is built as plain data: validating it on every save would be too slow."""

import copy
import hashlib
import re
from pathlib import Path
from typing import Any

import orjson

from nbpilot_client.store import outdated
from nbpilot_client.store.cells import Cell
from nbpilot_client.store.changes import kept_dates
from nbpilot_client.store.ledger import Ledger
from nbpilot_client.store.outcome import changes_of, goals_of, missed_goals, rescored_holdout
from nbpilot_client.store.records import FORMAT
from nbpilot_client.store.work import Version
from nbpilot_protocols import markdown
from nbpilot_protocols.criteria import sentence_of
from nbpilot_protocols.result import Criterion, GoalResult

Json = dict[str, Any]

_AUTHORS = {"builtin": "nbpilot's built-in engine", "claude": "Claude, through nbpilot"}


def notebook_of(ledger: Ledger) -> Json:
    cells = [_markdown("nbpilot-title", _opening(ledger), {"role": "title"})]
    count, marked = 0, outdated.marked_prose(ledger)
    closing: list[Cell] = []
    for cell in ledger.draft.cells.values():
        if cell.kind == "code":
            count += 1
            cells.append(_code(cell, count))
        elif cell.status != "new" and _reads_alone(cell):
            closing.append(cell)
        elif cell.kind != "report" and cell.status != "new":
            source = checks_text(cell.criteria) if cell.kind == "checks" else cell.source
            cells.append(_markdown(cell.id, marked.get(cell.id, source), _notes(cell)))
    if closing:
        cells.append(_closing(closing))
    kernel = ledger.setup.kernel
    return {
        "cells": cells,
        "metadata": {
            "kernelspec": {
                "name": kernel if kernel and not Path(kernel).is_absolute() else "python3",
                "display_name": "Python 3",
                "language": "python",
            },
            "language_info": {"name": "python", "pygments_lexer": "ipython3"},
            "title": title_of(ledger),
            "nbpilot": {"format": FORMAT, "digest": _digest(cells)},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }


def version_of(ledger: Ledger, version: Version) -> Json:
    then = copy.copy(ledger)
    then.draft, then.ended, then.scores, then.first_scores = version.draft, None, {}, {}
    return notebook_of(then)


def title_of(ledger: Ledger) -> str:
    return ledger.draft.title or "Analysis"


def built_in_parts(ledger: Ledger) -> str:
    """Of a notebook of Claude's, which chapters it did not write itself."""
    sections, cells = ledger.draft.sections, ledger.draft.cells.values()
    if ledger.started.engine != "claude" or not sections:
        return ""
    parts = []
    for section in sections:
        own = (cell.source for cell in cells if cell.step in section.steps)
        titles = [f"“{source[3:]}”" for source in own if re.fullmatch(r"## .*", source)]
        parts.append(section.spec.kind + f" ({', '.join(titles)})" * bool(titles))
    return f"Built-in analyses wrote the summary and these chapters: {'; '.join(parts)}."


def is_untouched(content: bytes) -> bool:
    """Whether a notebook still has the cells that we wrote, however Jupyter has respaced it."""
    try:
        notebook = orjson.loads(content)
        return bool(notebook["metadata"]["nbpilot"]["digest"] == _digest(notebook["cells"]))
    except (ValueError, LookupError, TypeError, AttributeError):
        return False


def checks_text(criteria: list[Criterion]) -> str:
    lines = [
        f"{'✓' if criterion.passed else '✗'} {_in_words(criterion.expression)}"
        + (" failed, and the planner then replaced it" if criterion.superseded else "")
        for criterion in criteria
    ]
    return "**Checked in the kernel:**  \n" + "  \n".join(lines)


def as_markdown(sentence: str) -> str:
    """Of plain text, in which names stand between backticks."""
    parts = re.split(r"`([^`]+)`", sentence)
    return "".join(
        markdown.code(part) if place % 2 else re.sub(r"\S.*\S|\S", _escaped, part, flags=re.S)
        for place, part in enumerate(parts)
    )


def file_id(cell_id: str) -> str:
    """A planner may name a cell anything; the notebook format is stricter."""
    if re.fullmatch(r"[A-Za-z0-9_-]{1,64}", cell_id):
        return cell_id
    return hashlib.sha256(cell_id.encode()).hexdigest()[:16]


def _opening(ledger: Ledger) -> str:
    author = _AUTHORS.get(ledger.started.engine, "a planning server, through nbpilot")
    is_again = ledger.is_rerun or ledger.started.earlier
    parts = [
        f"# {markdown.text(title_of(ledger))}",
        f"> {markdown.text(ledger.question)}",
        f"Written by {author}" + (", and run again on new data." if is_again else "."),
    ]
    if built_in := built_in_parts(ledger):
        parts[-1] += f" {markdown.text(built_in)}"
    goals = goals_of(ledger)
    if any(goal.value is not None for goal in goals) or (ledger.ended and missed_goals(ledger)):
        header = "| Goal | On the holdout | Verdict |\n|:--|--:|:--|"
        parts.append("\n".join([header, *map(_goal_row, goals)]))
    if changes := [f"- {markdown.text(change)}" for change in changes_of(ledger)]:
        parts += ["**Changed since the first run**", "\n".join(changes)]
    cautions = [*kept_dates(ledger), *outdated.cautions(ledger)]
    parts += [f"**Caution:** {as_markdown(text)}" for text in cautions]
    if rescored := rescored_holdout(ledger):
        parts.append(f"**Caution:** {markdown.text(rescored)}")
    if ledger.ended and not ledger.is_finished:
        parts.append(f"**This run did not complete.** {markdown.text(ledger.ended.message)}")
    return "\n\n".join(parts)


def _escaped(words: re.Match[str]) -> str:
    return markdown.text(words[0])


def _goal_row(goal: GoalResult) -> str:
    value = "not measured" if goal.value is None else markdown.number(goal.value)
    return f"| {markdown.text(goal.goal)} | {value} | {'✓ met' if goal.met else '**✗ missed**'} |"


def _reads_alone(cell: Cell) -> bool:
    """A bare expression speaks of the variables at its place, and a failure belongs there too."""
    said = (check.passed and sentence_of(check.expression) for check in cell.criteria)
    return cell.kind == "checks" and bool(cell.criteria) and all(said)


def _closing(cells: list[Cell]) -> Json:
    criteria = {sentence_of(each.expression): each for cell in cells for each in cell.criteria}
    notes = {"role": "checks", "checks": [*map(_notes, cells)]}
    return _markdown("nbpilot-checks", f"## Checks\n\n{checks_text([*criteria.values()])}", notes)


def _in_words(criterion: str) -> str:
    return as_markdown(sentence_of(criterion)) or _code_span(criterion)


def _code_span(expression: str) -> str:
    ticks = "`" * (max(map(len, re.findall("`+", expression)), default=0) + 1)
    padding = " " if len(ticks) > 1 else ""
    return f"{ticks}{padding}{' '.join(expression.splitlines())}{padding}{ticks}"


def _markdown(cell_id: str, source: str, notes: Json) -> Json:
    return {
        "cell_type": "markdown",
        "id": file_id(cell_id),
        "metadata": {"nbpilot": notes},
        "source": source.splitlines(keepends=True),
    }


def _code(cell: Cell, count: int) -> Json:
    ran = cell.status == "ran"
    return {
        "cell_type": "code",
        "id": file_id(cell.id),
        "metadata": {"nbpilot": _notes(cell)},
        "source": cell.source.splitlines(keepends=True),
        "execution_count": count if ran else None,
        "outputs": [
            output | {"execution_count": count} if "execution_count" in output else output
            for output in (cell.outputs if ran else [])
        ],
    }


def _notes(cell: Cell) -> Json:
    notes = {
        "step": cell.step,
        "template": cell.template,
        "acceptance": [check.expression for check in cell.criteria if not check.superseded],
        "after": cell.after and file_id(cell.after),
    }
    return {key: value for key, value in notes.items() if value}


def _digest(cells: list[Json]) -> str:
    # Execution counts stand for the outputs: running a cell in Jupyter is an edit too.
    essence = [
        ["".join(cell["source"]), cell.get("execution_count"), len(cell.get("outputs", []))]
        for cell in cells
    ]
    return hashlib.sha256(orjson.dumps(essence)).hexdigest()
