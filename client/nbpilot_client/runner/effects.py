"""What each action does to the notebook."""

import re

from nbpilot_client.store import records as r
from nbpilot_client.store.cells import Cell
from nbpilot_client.store.ledger import Ledger
from nbpilot_client.store.privacy import with_load_code
from nbpilot_protocols import actions as a
from nbpilot_protocols import markdown
from nbpilot_protocols.result import RESULTS_FOLDER

_HEADING_MARKS = {"new_chapter": "##", "new_section": "###", "new_step": "####"}


class BadAction(Exception):
    """The action does not fit this notebook. The planner is told, as of a failed cell."""


def effect_of(action: a.Action, ledger: Ledger) -> r.Acted:
    """New code and claims are put in as `new`; the executor then runs and fills them."""
    match action:
        case a.Add():
            cell = _added(action, ledger)
            after = action.after and _place_after(action.after, ledger)
            return r.Acted(put=cell, move=(cell.id, after) if after else None)
        case a.Heading():
            source = f"{_HEADING_MARKS[action.action]} {markdown.text(action.content)}"
            return r.Acted(put=_blank(ledger, "markdown", action.store_id).replace(source=source))
        case a.Report():
            for path in action.tables.values():
                if not re.fullmatch(rf"{RESULTS_FOLDER}/\w[\w.-]{{0,99}}\.csv", path):
                    raise BadAction(f"a table must be {RESULTS_FOLDER}/NAME.csv, not {path!r}")
            cell = _blank(ledger, "report", None).replace(report=action, status="new")
            return r.Acted(put=_filled_as(action, cell).replace(after=ledger.draft.last_code_id))
        case a.UpdateTitle():
            return r.Acted(title=action.text)
        case a.UpdateLastText():
            last = [cell for cell in ledger.draft.newest(1) if cell.kind == "markdown"]
            return r.Acted(put=_with_prose(last[0], action.text, False, ledger) if last else None)
        case a.ReplaceCell():
            return r.Acted(put=_replaced(cell_named(action.cell_id, ledger), action, ledger))
        case a.PatchCell():
            return r.Acted(put=_patched(cell_named(action.cell_id, ledger), action, ledger))
        case a.MoveCell():
            moved = cell_named(action.cell_id, ledger).id
            after = action.after and _place_after(action.after, ledger)
            return r.Acted(move=None if after == moved else (moved, after))
        case a.DeleteCell():
            return r.Acted(remove=cell_named(action.cell_id, ledger).id)
        case a.DeleteSteps():
            return r.Acted(remove_steps=action.steps)
        case a.Exec() | a.Thinking():
            return r.Acted()


def cell_named(cell_id: str, ledger: Ledger) -> Cell:
    """A planner may touch its own code and prose, but not what the kernel checked."""
    wanted = ledger.behavior.last_added if cell_id == a.LAST_CELL else cell_id
    cell = ledger.draft.cells.get(wanted or "")
    if cell is None or cell.kind not in ("code", "markdown"):
        raise BadAction(f"there is no code or markdown cell {cell_id!r}")
    return cell


def _place_after(cell_id: str, ledger: Ledger) -> str:
    """A cell may also be put after a step's checks."""
    return cell_id if cell_id in ledger.draft.cells else cell_named(cell_id, ledger).id


def _added(action: a.Add, ledger: Ledger) -> Cell:
    cell = _blank(ledger, "code" if action.is_code else "markdown", action.store_id)
    cell = cell.replace(part=action.part, heads=action.heads)
    if action.after:  # it joins the step that it is put into
        cell = cell.replace(step=ledger.draft.cells[_place_after(action.after, ledger)].step)
    if action.is_code:
        return cell.replace(source=with_load_code(action.source, ledger.run), status="new")
    return _with_prose(_filled_as(action, cell), action.source, action.template, ledger)


def _filled_as(action: a.Filling, cell: Cell) -> Cell:
    return cell.replace(exact=action.exact, mendable=action.mendable)


def _patched(cell: Cell, patch: a.PatchCell, ledger: Ledger) -> Cell:
    text = cell.template or cell.source
    if (count := text.count(patch.old)) != 1:
        raise BadAction(f"the text to replace occurs {count} times in {cell.id}, and must once")
    content = text.replace(patch.old, patch.new)
    if cell.kind == "code":
        return _replaced(cell, a.ReplaceCell(cell_id=cell.id, content=content), ledger)
    return _with_prose(cell, content, True, ledger)


def _blank(ledger: Ledger, kind: str, wanted_id: str | None) -> Cell:
    taken = not wanted_id or wanted_id in ledger.draft.cells
    return Cell.model_validate(
        {
            "id": ledger.new_id("text" if kind == "markdown" else kind) if taken else wanted_id,
            "kind": kind,
            "step": ledger.state.location.current.step_id or "",
        }
    )


def _replaced(cell: Cell, action: a.ReplaceCell, ledger: Ledger) -> Cell:
    if cell.kind == "markdown":
        return _with_prose(_filled_as(action, cell), action.content, action.template, ledger)
    if action.content == cell.source:
        return cell
    return cell.replace(source=action.content, status="new", outputs=[], displays={})


def _with_prose(cell: Cell, text: str, is_template: bool, ledger: Ledger) -> Cell:
    if not (is_template and markdown.expressions(text)):
        return cell.replace(source=text, template=None, after=None, status="ran", flaw=None)
    status = "stale" if cell.id in ledger.draft.cells else "new"
    # A claim that is due anyway keeps its place. For any other, the kernel has moved on.
    after = cell.after if cell.id in ledger.draft.unfilled else ledger.draft.last_code_id
    return cell.replace(template=text, after=after, status=status)
