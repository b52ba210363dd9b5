"""What a follow-up does to the ledger: all of it, as one version, or nothing."""

import copy
import difflib

import nbpilot_fsm as fsm
from nbpilot_client.store import records as r
from nbpilot_client.store import versions
from nbpilot_client.store.cells import Draft
from nbpilot_client.store.ledger import Ledger
from nbpilot_client.store.work import Talk, Turn
from nbpilot_protocols.plan import Step


def apply(ledger: Ledger, record: r.Record) -> None:
    """Called after the ledger has applied the record."""
    match record, ledger.turn:
        case r.Asked() as asked, None:
            step = Step(id=f"follow_up_{len(ledger.talks) + 1}", title="Follow-up")
            _open(ledger, asked.message, asked.engine, step.id)
            options = ledger.run.options.replace(wikipedia=asked.wikipedia)
            pages = ledger.run.pages if asked.pages is None else asked.pages
            ledger.run = ledger.run.replace(options=options, pages=pages, engine_state=None)
            ledger.move(fsm.follow_up(ledger.state, step))
        case r.Restored(version=number), None:
            turn = _open(ledger, f"Restore version {number}", ledger.started.engine)
            version = ledger.versions[number - 1]
            ledger.draft = version.draft.renewed()
            turn.restores = version if record.edition else None
        case r.Planned(reply=reply), Turn() as turn:
            turn.tools += reply.tool_results or []
        case r.Generated(tool_results=results), Turn() as turn:
            turn.tools += results
        case r.Looked(results=results), Turn() as turn:
            turn.tools += [result.replace(image=None) for result in results]
        case r.Applied(reply=reply) as applied, Turn() as turn if reply.reply:
            turn.applied = applied
        case r.Ended() as ended, Turn() as turn:
            _close(ledger, turn, ended)


def diff(before: Draft, after: Draft) -> str:
    """Of the cells' text, which for prose includes the values that were filled in."""
    return "\n".join(
        list(difflib.unified_diff(_lines(before), _lines(after), lineterm="", n=2))[2:]
    )


def _lines(draft: Draft) -> list[str]:
    cells = (cell for cell in draft.cells.values() if cell.source)
    return [
        line for cell in cells for line in [f"[{cell.kind} {cell.id}]", *cell.source.splitlines()]
    ]


def _open(ledger: Ledger, message: str, engine: str, step_id: str = "") -> Turn:
    assert ledger.ended
    scores = copy.deepcopy((ledger.scores, ledger.first_scores))
    point, count = ledger.checkpoint(), len(ledger.checkpoints)
    ledger.turn = Turn(message, engine, point, ledger.ended, count, scores, step_id)
    ledger.ended = None
    ledger.first_scores = {}  # the user asks for this change, so goals are measured on its result
    return ledger.turn


def _close(ledger: Ledger, turn: Turn, ended: r.Ended) -> None:
    talk = Talk(message=turn.message, reply=ended.message, status=ended.status, tools=turn.tools)
    if ended.is_complete:
        if turn.engine != "builtin" and ledger.draft.cells != turn.before.draft.cells:
            ledger.draft.is_altered |= bool(turn.step_id)  # a restore brings its version's own
        given = turn.applied and turn.applied.reply.reply
        talk = talk.replace(
            status="completed",
            reply=turn.applied.said if turn.applied else "Restored.",
            template=given.text if given else "",
            sources=given.sources if given else [],
            diff=diff(turn.before.draft, ledger.draft),
        )
        ledger.first_scores = dict(ledger.draft.findings.metrics)
    else:
        ledger.draft, ledger.ended = turn.before.draft.renewed(), turn.ended
        ledger.scores, ledger.first_scores = turn.measurements
    # A follow-up is no part of the plan, and no place to go back to.
    ledger.state, ledger.reply, ledger.turn, ledger.looks = turn.before.state, None, None, []
    ledger.run = ledger.run.replace(engine_state=turn.before.engine_state, tool_results=[])
    del ledger.checkpoints[turn.checkpoints :]
    if ended.is_complete:
        if turn.restores:
            versions.take_history(ledger, turn.restores)
        talk = talk.replace(version=versions.keep(ledger, turn.message))
    ledger.talks.append(talk)
