"""A follow-up with no model: a further section, one done again, or else a search.

The client opens a turn with one step of its own. That step reads the message and plans the
sections after it, and a last step quotes their summaries as the reply.
"""

from collections.abc import Iterator

from nbpilot_protocols.actions import Action, DeleteSteps
from nbpilot_protocols.conversation import Reply, Source
from nbpilot_protocols.plan import Step, StepsUpdate
from nbpilot_protocols.planning import ContextUpdate, PlanningReply
from nbpilot_protocols.request import Request
from nbpilot_protocols.specs import Spec
from nbpilot_server.engines.builtin import search
from nbpilot_server.engines.builtin.memory import Memory
from nbpilot_server.engines.builtin.notebook import Notebook, extended, has_other_code, numbered
from nbpilot_server.engines.builtin.reading import read_message, read_run
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import Table

_OPENING, _REPLY = "follow_up_", "reply"


def is_its_turn(request: Request) -> bool:
    step_id = request.observation.location.current.step_id or ""
    is_ours = step_id.startswith(_OPENING) or step_id == _REPLY
    return bool(request.run and request.run.conversation and is_ours)


async def plan(request: Request) -> PlanningReply:
    notebook, position = _notebook(request), request.observation.location.current
    if position.step_id == _REPLY:
        return PlanningReply(target_achieved=True, reply=_reply(request, notebook))
    if notebook.memory.sections:
        is_done = bool(request.behavior_feedback) or not _outdated_steps(notebook)
        return PlanningReply(target_achieved=is_done).concluding(is_done)
    try:
        memory = _read(notebook) if notebook.run.files else None
    except Unanswerable as reason:
        return search.decline(request, str(reason))
    if memory is None:
        return await search.answer(request)
    memory.loading = [memory.sections[0].number] * has_other_code(request)
    stages = Notebook(notebook.run, notebook.table, memory).stages()
    steps = [*(step for stage in stages for step in stage.steps), Step(id=_REPLY, title="Reply")]
    update = StepsUpdate(stage_id=position.stage_id or "", steps=steps)
    return PlanningReply(
        target_achieved=False,
        context_update=ContextUpdate(stage_steps_update=update),
        engine_state=memory.model_dump(mode="json"),
    )


def actions(request: Request) -> Iterator[Action]:
    yield DeleteSteps(steps=_outdated_steps(_notebook(request)))


def _notebook(request: Request) -> Notebook:
    run = request.run
    assert run
    return Notebook(run, Table.of(run), Memory.model_validate(run.engine_state or {}))


def _read(notebook: Notebook) -> Memory | None:
    """None for a message that asks about the work, and not of the data."""
    run, written = notebook.run, sorted(notebook.written, key=lambda each: each.number)
    assert run.conversation
    earlier = [each.spec for each in written]
    message = read_message(run.conversation.message, earlier or _implied(notebook), notebook.table)
    reading = message.reading
    if reading.question and not message.asks_for_work:
        return None
    if reading.question:
        raise Unanswerable(reading.question)
    sections = extended([], reading.specs, run)
    if message.changes is not None and written:
        old = written[message.changes]
        sections = [sections[0].replace(place=old.place, suffix=old.suffix)]
    return Memory(asked=sections, sections=sections, notes=reading.notes)


def _implied(notebook: Notebook) -> list[Spec]:
    """What a notebook with no sections was asked, if that can be read."""
    try:
        reading = read_run(notebook.run, notebook.table)
    except Unanswerable:
        return []
    return [] if reading.question else reading.specs


def _outdated_steps(notebook: Notebook) -> list[str]:
    places = {each.place for each in notebook.memory.sections}
    return [step for each in notebook.written if each.place in places for step in each.steps]


def _reply(request: Request, notebook: Notebook) -> Reply:
    ids = {numbered("summary", each) for each in notebook.memory.sections}
    cells = [cell for cell in request.observation.context.notebook.cells if cell.id in ids]
    # Filled text holds no placeholder, as values are escaped. Its first line is a heading or rule.
    text = "\n\n".join((cell.content or "").partition("\n\n")[2] for cell in cells)
    return Reply(text=text, sources=[Source(kind="cell", id=c.id, title="Summary") for c in cells])
