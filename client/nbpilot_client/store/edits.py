"""What the user's edit of a cell does to the ledger, and what its failure does."""

from dataclasses import replace

from nbpilot_client.store import records as r
from nbpilot_client.store import versions
from nbpilot_client.store.cells import Cell
from nbpilot_client.store.ledger import Ledger
from nbpilot_client.store.work import BehaviorWork, Checkpoint, Setback
from nbpilot_protocols.actions import Add, ReplaceCell
from nbpilot_protocols.feedback import Failure

PENDING = "pending-"  # and the index of its action: the id of a cell that is not yet added


def apply(ledger: Ledger, choice: r.Decided) -> None:
    cell = ledger.draft.cells.get(choice.cell_id)
    if cell is None:
        _rewrite(ledger.behavior, int(choice.cell_id.removeprefix(PENDING)), choice)
        ledger.behavior.setback = None
    elif cell.kind == "markdown":
        _edit_prose(ledger, cell, choice)
    else:
        _edit_code(ledger, cell, choice)
    ledger.draft.is_altered = True


def origin_of(ledger: Ledger, cell_id: str) -> Checkpoint | None:
    """The start of the behavior that last wrote this cell, outside any follow-up."""
    if ledger.draft.cells[cell_id].step not in ledger.step_starts():
        return None  # a follow-up wrote it, perhaps under the id of a cell that it deleted
    written = (point for point in reversed(ledger.checkpoints) if point.behavior)
    return next((p for p in written if p.behavior and cell_id in p.behavior.placed), None)


def edited_in_step(ledger: Ledger) -> Checkpoint | None:
    """The start of the current step's last behavior that the user edited."""
    for point in reversed(ledger.checkpoints):
        if point.behavior is None:
            break
        if point.behavior.edits:
            return point
    return None


def hand_back(ledger: Ledger, failure: Failure) -> None:
    point = edited_in_step(ledger)
    assert point and point.behavior
    was = point.behavior
    failed = was.failed_cell
    index = was.placed.get(failed.id) if failed else None
    setback = Setback(min(was.edits) if index is None else index, failure, failed)
    versions.propose_again(ledger, point)
    ledger.behavior.setback, ledger.draft.is_altered = setback, True
    ledger.setup = ledger.setup.replace(interactive=True)  # only the user can mend it


def _edit_code(ledger: Ledger, cell: Cell, choice: r.Decided) -> None:
    """Its behavior is done again as it was, but for this cell. All after it is planned anew."""
    point = origin_of(ledger, cell.id)
    assert point and point.behavior
    was = point.behavior
    versions.revisit(ledger, point, f"editing “{point.step_title}”")
    behavior = ledger.behavior
    behavior.actions, behavior.whole, behavior.accepted = list(was.actions), True, True
    # Prose that the user had put right was about the code as it then was.
    behavior.edits = {
        at: text for at, text in was.edits.items() if getattr(was.actions[at], "is_code", True)
    }
    _rewrite(behavior, was.placed[cell.id], choice)


def _edit_prose(ledger: Ledger, cell: Cell, choice: r.Decided) -> None:
    versions.keep_before(ledger, "editing text")
    edited = cell.replace(source=choice.source, template=None, after=None, flaw=None, status="ran")
    if choice.edition:
        edited = edited.replace(original=cell.original or cell.source)
        _carry_into_checkpoints(ledger, cell, edited)
    ledger.draft.put(edited)
    ledger.draft.is_altered = True  # before the version is kept
    if ledger.is_finished:
        versions.keep(ledger, "Edited by hand")


def _carry_into_checkpoints(ledger: Ledger, old: Cell, new: Cell) -> None:
    """So that redoing a later step, or a cell beside this one, does not undo the edit."""
    if (origin := origin_of(ledger, old.id)) and (behavior := origin.behavior):
        at = behavior.placed[old.id]
        if isinstance(action := behavior.actions[at], Add | ReplaceCell):
            behavior.edits.setdefault(at, action.content)
            behavior.actions[at] = action.replace(content=new.source, template=False)
    for place, point in enumerate(ledger.checkpoints):
        if point.draft.cells.get(old.id) == old:
            draft = point.draft.copy()
            draft.put(new)
            draft.is_altered = True
            ledger.checkpoints[place] = replace(point, draft=draft)


def _rewrite(behavior: BehaviorWork, index: int, choice: r.Decided) -> None:
    action = behavior.actions[index]
    assert isinstance(action, Add | ReplaceCell)
    behavior.actions[index] = action.replace(content=choice.source)
    if choice.edition and behavior.edits.setdefault(index, action.content) == choice.source:
        del behavior.edits[index]
