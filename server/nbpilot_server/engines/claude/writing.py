"""Writes one behavior. Each cell leaves as soon as it is whole and valid."""

from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing
from itertools import takewhile

from pydantic import ValidationError

from nbpilot_protocols import actions as a
from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, Line
from nbpilot_protocols.request import Capability
from nbpilot_server.engines.claude import tools
from nbpilot_server.engines.claude.dialogue import Dialogue
from nbpilot_server.engines.claude.grounding import Evidence
from nbpilot_server.engines.claude.model import Discarded
from nbpilot_server.engines.claude.opening import opening
from nbpilot_server.engines.claude.partial import WholeCells
from nbpilot_server.engines.claude.prompt import instructions
from nbpilot_server.engines.claude.registry import Input
from nbpilot_server.engines.claude.turn import LOAD_CELL, Turn

ANSWER_CELL = "answer"


class Writer:
    def __init__(self, turn: Turn) -> None:
        self._turn, self._request = turn, turn.request
        self._evidence = Evidence(turn.request, turn.run)
        cells = turn.request.observation.context.notebook.cells
        self._existing = {cell.id: cell.type for cell in cells if cell.id != LOAD_CELL}
        self._sent: list[tuple[str, tools.NewCell]] = []  # each with its cell's id
        self._is_open = False
        # When a step is written again: its cells, of which the new ones take the place.
        self._old = [cell for cell in cells if cell.step == turn.memory.rewriting != ""]
        self._old = [cell for cell in self._old if cell.type != "checks"]

    async def lines(self) -> AsyncGenerator[Line]:
        turn = self._turn
        purpose = "rewrite" if self._old else "answer" if turn.memory.answering else "write"
        offered = [tools.WRITE_CELLS, *turn.if_understood(Capability.REPORT, tools.GIVE_ANSWER)]
        offered += [tools.GET_DRAFT] if turn.has_drafts else []
        task = f"{instructions(purpose)}\n\n{turn.memory.instruction}".strip()
        dialogue = turn.dialogue(purpose, task, offered + turn.lookups, self._objection)
        if self._request.understands(Capability.DONE):  # others could not hear of a failure then
            for action in self._open():
                yield action
        async with aclosing(self._streamed(dialogue)) as lines:
            async for line in lines:
                yield line
        written = [given for given in dialogue.decisions if isinstance(given, tools.WriteCells)]
        answer = next((d for d in dialogue.decisions if isinstance(d, tools.GiveAnswer)), None)
        prose = {id: cell.source for id, cell in self._sent if cell.kind == "markdown"}
        self._evidence.add_code(cell.source for _, cell in self._sent if cell.kind == "code")
        corrected, answer = await self._corrected(dialogue, prose, answer)
        for action in self._closing(written, prose, corrected, answer):
            yield action
        for note in dict.fromkeys([*turn.budget.notes, *_failed_tools(dialogue)]):
            yield a.Report(warnings=[markdown.text(note)])

    async def _streamed(self, dialogue: Dialogue) -> AsyncGenerator[Line]:
        scanners: dict[int, WholeCells] = {}
        is_sound = True  # no cell may follow an invalid one
        async with aclosing(dialogue.stream()) as events:
            async for event in events:
                if isinstance(event, Discarded):
                    scanners, is_sound = {}, True
                    for line in self._take_back(event.reason):
                        yield line
                elif event.tool == tools.WRITE_CELLS.name and is_sound:
                    whole = scanners.setdefault(event.block, WholeCells()).new_in(event.text)
                    valid = list(takewhile(bool, map(self._valid, whole)))
                    is_sound = len(valid) == len(whole)
                    for action in self._actions(list(filter(None, valid))):
                        yield action
        final = [c for d in dialogue.decisions if isinstance(d, tools.WriteCells) for c in d.cells]
        if [cell for _, cell in self._sent] != final[: len(self._sent)]:
            for line in self._take_back("the model's reply changed as it was written"):
                yield line
        for action in self._actions(final[len(self._sent) :]):
            yield action

    def _open(self) -> Iterator[Action]:
        if not self._is_open:
            self._is_open = True
            yield from opening(self._turn)

    def _take_back(self, reason: str) -> Iterator[Line]:
        if self._sent:
            self._sent, self._is_open = [], False
            yield a.Retract(reason=reason)
        elif self._is_open:
            yield a.Thinking(action="is_thinking", thinking_text=f"Asking again: {reason}")

    def _valid(self, written: object) -> tools.NewCell | None:
        try:
            cell = tools.NewCell.model_validate(written)
        except ValidationError:
            return None
        return None if self._fault_of(cell) else cell

    def _actions(self, cells: list[tools.NewCell]) -> Iterator[Action]:
        position = self._request.observation.location.current
        for cell in cells:
            yield from self._open()
            new_id = f"{position.step_id}-{position.behavior_iteration}-{len(self._sent) + 1}"
            cell_id = cell.replaces or new_id
            after = a.LAST_CELL if self._sent else self._old and self._old[-1].id
            self._sent.append((cell_id, cell))
            is_template = cell.kind == "markdown" and self._request.understands(
                Capability.TEMPLATES
            )
            if cell.replaces:
                yield a.ReplaceCell(cell_id=cell_id, content=cell.source, template=is_template)
            elif self._old:
                shot_type = "action" if cell.kind == "code" else "dialogue"
                added = a.Add(shot_type=shot_type, content=cell.source, store_id=cell_id)
                yield added.replace(template=is_template, after=after)
            elif cell.kind == "code":
                yield a.Add(shot_type="action", content=cell.source, store_id=cell_id)
                yield a.Exec()
            else:
                yield a.Add(content=cell.source, template=is_template, store_id=cell_id)

    async def _corrected(
        self, dialogue: Dialogue, prose: dict[str, str], answer: tools.GiveAnswer | None
    ) -> tuple[dict[str, str], tools.GiveAnswer | None]:
        """Sends unsupported numbers back, once. Only prose may change: the code has run."""
        texts = prose | ({"the answer": f"{answer.answer}\n{answer.details}"} if answer else {})
        doubts = {
            id: found for id, text in texts.items() if (found := self._evidence.unsupported(text))
        }
        if not doubts or not self._request.understands(Capability.EDITS):
            return prose, answer
        listing = "\n".join(f"In {id}: {', '.join(found)}" for id, found in doubts.items())
        dialogue.send_back(f"{instructions('unsupported')}\n{listing}")
        dialogue.objection = lambda given: _no_correction(given, prose, answer)
        corrected = dict(prose)
        for given in await dialogue.decide():
            if isinstance(given, tools.GiveAnswer):
                answer = given
            elif isinstance(given, tools.WriteCells):
                corrected |= {cell.replaces: cell.source for cell in given.cells if cell.replaces}
        return corrected, answer

    def _closing(
        self,
        written: list[tools.WriteCells],
        prose: dict[str, str],
        corrected: dict[str, str],
        answer: tools.GiveAnswer | None,
    ) -> Iterator[Action]:
        evidence, task = self._evidence, self._turn.run.findings.task
        target = task.target if task else None
        for cell_id, text in corrected.items():
            if (marked := evidence.marked(text)) != prose[cell_id]:
                yield a.ReplaceCell(cell_id=cell_id, content=marked, template=True)
        for old in self._old:
            is_heading = old.type == "markdown" and (old.content or "").startswith("#")
            if not is_heading and old.id != LOAD_CELL:
                yield a.DeleteCell(cell_id=old.id)
        for given in written:
            yield from (a.DeleteCell(cell_id=cell_id) for cell_id in given.delete)
            excluded = {out.column: f"{out.kind}: {out.evidence}" for out in given.excluded_columns}
            if given.holdout_metrics or excluded or given.warnings:
                yield a.Report(
                    metrics=given.holdout_metrics,
                    requires=[a.never_saw_holdout(target)] if given.holdout_metrics else [],
                    excluded_columns={name: evidence.marked(why) for name, why in excluded.items()},
                    warnings=[evidence.marked(warning) for warning in given.warnings],
                )
        texts = list(corrected.values())
        if answer:
            texts += [answer.answer, answer.details]
            summary = evidence.marked(f"## Answer\n\n{answer.answer}\n\n{answer.details}".strip())
            yield a.Add(content=summary, template=True, store_id=ANSWER_CELL)
            yield a.MoveCell(cell_id=a.LAST_CELL)
            yield a.Report(answer=answer.answer)  # unmarked, as the user may have set its format
        if doubted := dict.fromkeys(n for text in texts for n in evidence.unsupported(text)):
            listing = markdown.text(", ".join(doubted))
            yield a.Report(warnings=[f"No output supports these numbers in the text: {listing}."])

    def _objection(self, given: Input) -> str | None:
        if isinstance(given, tools.GiveAnswer) and not self._turn.memory.answering:
            return "It is too early to answer. Write this step's cells."
        if not isinstance(given, tools.WriteCells):
            return None
        if not given.cells and not given.delete:
            return "There are no cells."
        faults = [*map(self._fault_of, given.cells), *map(self._unknown, given.delete)]
        return next(filter(None, faults), None)

    def _fault_of(self, cell: tools.NewCell) -> str | None:
        fills = self._request.understands(Capability.TEMPLATES)
        if cell.kind == "markdown" and not fills and markdown.expressions(cell.source):
            return instructions("no_placeholders")
        if cell.replaces and self._old:
            return "Write every cell of the step anew, without `replaces`."
        if cell.replaces and self._existing.get(cell.replaces, cell.kind) != cell.kind:
            return f"The cell {cell.replaces} is not {cell.kind}."
        return self._unknown(cell.replaces) if cell.replaces else None

    def _unknown(self, cell_id: str) -> str | None:
        if not self._request.understands(Capability.EDITS):
            return "This client cannot replace or delete cells."
        return None if cell_id in self._existing else f"There is no cell {cell_id} to change."


def _no_correction(
    given: Input, prose: dict[str, str], answer: tools.GiveAnswer | None
) -> str | None:
    if isinstance(given, tools.WriteCells) and all(
        cell.kind == "markdown" and cell.replaces in prose for cell in given.cells
    ):
        return None
    if isinstance(given, tools.GiveAnswer) and answer:
        return None
    return "Send only the texts that were named, each markdown cell with `replaces`."


def _failed_tools(dialogue: Dialogue) -> list[str]:
    return [result.text for result in dialogue.results if result.status == "error"]
