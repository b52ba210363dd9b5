"""Writes one behavior. Each cell leaves as soon as it is whole and valid."""

from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import aclosing
from itertools import takewhile

from pydantic import ValidationError

from nbpilot_protocols import actions as a
from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, Line
from nbpilot_protocols.request import Capability
from nbpilot_server.engines.claude import closing, tools
from nbpilot_server.engines.claude.closing import AS_WRITTEN
from nbpilot_server.engines.claude.dialogue import Dialogue
from nbpilot_server.engines.claude.model import Discarded
from nbpilot_server.engines.claude.opening import opening
from nbpilot_server.engines.claude.partial import WholeCells
from nbpilot_server.engines.claude.prompt import instructions
from nbpilot_server.engines.claude.registry import Input
from nbpilot_server.engines.claude.turn import LOAD_CELL, Turn


class Writer:
    def __init__(self, turn: Turn) -> None:
        self._turn, self._request, self._evidence = turn, turn.request, turn.evidence
        cells, feedback = (
            turn.request.observation.context.notebook.cells,
            turn.request.behavior_feedback,
        )
        self._flaws = feedback.flaws if feedback else []
        self._existing = {flaw.cell_id: "markdown" for flaw in self._flaws if flaw.cell_id}
        self._existing |= {cell.id: cell.type for cell in cells if cell.id != LOAD_CELL}
        self._existing.pop(closing.ANSWER_CELL, None)  # only give_answer changes the result too
        self._sent: list[tuple[str, tools.NewCell]] = []  # each with its cell's id
        self._is_open = False
        self._seen = closing.awaiting_finding(turn)
        # When a step is written again: its cells, of which the new ones take the place.
        self._old = [cell for cell in cells if cell.step == turn.memory.rewriting != ""]
        self._old = [cell for cell in self._old if cell.type != "checks"]

    async def lines(self) -> AsyncGenerator[Line]:
        """Ends in `Done`, with no usage."""
        turn, dialogue = self._turn, self._dialogue()
        if self._request.understands(Capability.DONE):  # others could not hear of a failure then
            for action in self._open():
                yield action
        async with aclosing(self._streamed(dialogue)) as lines:
            async for line in lines:
                yield line
        if looks := dialogue.looks():
            for note in dict.fromkeys(turn.budget.notes):
                yield a.Thinking(action="is_thinking", thinking_text=note)
            yield a.Done(tool_calls=looks.tool_calls or [], tool_results=dialogue.results)
            return
        written = [given for given in dialogue.decisions if isinstance(given, tools.WriteCells)]
        answer = next((d for d in dialogue.decisions if isinstance(d, tools.GiveAnswer)), None)
        if any(cell.kind == "code" for _, cell in self._sent):
            answer = None  # it is asked for again, once their results can be seen
        prose = {id: cell.source for id, cell in self._sent if cell.kind == "markdown"}
        self._evidence.add_code(cell.source for _, cell in self._sent if cell.kind == "code")
        self._evidence.add_text(*(result.text for result in dialogue.results))
        has_answered = answer is not None or (turn.has_answered and bool(self._flaws))
        memory = turn.remembering(dialogue.decisions).replace(has_answered=has_answered)
        for added in [*self._finding([*written, *filter(None, [answer])])]:
            prose[added.store_id or ""] = added.content
            yield added
        corrected, answer = await self._corrected(dialogue, prose, answer)
        for action in self._closing(written, prose, corrected, answer):
            yield action
        for action in self._guidance_used(written, dialogue):
            yield action
        for note in dict.fromkeys([*turn.budget.notes, *_failed_tools(dialogue)]):
            yield a.Report(warnings=[markdown.text(note)])
        yield a.Done(engine_state=memory.wire())

    def _dialogue(self) -> Dialogue:
        turn, feedback = self._turn, self._request.behavior_feedback
        purpose = "rewrite" if self._old else "answer" if turn.memory.answering else "write"
        is_mending = feedback and feedback.error in self._flaws
        task = [instructions("mend" if is_mending else purpose), turn.memory.instruction]
        if self._seen and not is_mending:
            task.append(instructions("finding").format(title=self._seen.label))
        offered = [tools.WRITE_CELLS, *turn.if_understood(Capability.REPORT, tools.GIVE_ANSWER)]
        offered += turn.if_understood(Capability.LOOKS, *turn.looks) + turn.drafts + turn.lookups
        return turn.dialogue(purpose, "\n\n".join(filter(None, task)), offered, self._objection)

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
            fills = cell.kind == "markdown" and self._request.understands(Capability.TEMPLATES)
            filling: dict[str, object] = {"template": True, **AS_WRITTEN} if fills else {}
            if fills and not cell.replaces:
                filling |= {"part": cell.part, "heads": "both" if cell.heads else None}
            if cell.replaces:
                yield a.ReplaceCell(cell_id=cell_id, content=cell.source).replace(**filling)
            elif self._old:
                shot_type = "action" if cell.kind == "code" else "dialogue"
                added = a.Add(shot_type=shot_type, content=cell.source, store_id=cell_id)
                yield added.replace(after=after, **filling)
            elif cell.kind == "code":
                yield a.Add(shot_type="action", content=cell.source, store_id=cell_id)
                yield a.Exec()
            else:
                yield a.Add(content=cell.source, store_id=cell_id).replace(**filling)

    def _finding(self, given: Sequence[tools.WriteCells | tools.GiveAnswer]) -> Iterator[a.Add]:
        step, cells = self._seen, self._request.observation.context.notebook.cells
        if step and (text := next(filter(None, (each.finding for each in given)), None)):
            last = [cell.id for cell in cells if cell.step == step.id][-1]
            yield closing.prose(text, closing.finding_id(step)).replace(after=last)

    def _guidance_used(self, written: list[tools.WriteCells], talk: Dialogue) -> Iterator[Action]:
        """Of the pages that the model names, those that it was really shown."""
        results = [*self._turn.run.tool_results, *talk.results]
        shown = [*self._turn.guidance, *(page for result in results for page in result.pages)]
        named = {id for given in written for id in given.guidance_used}
        titles = dict.fromkeys(markdown.text(page.title) for page in shown if page.id in named)
        if titles and self._sent and not self._old:
            yield a.Add(content=f"*Guidance used: {'; '.join(titles)}.*", part="method")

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
        for cell_id, text in corrected.items():
            if (marked := self._evidence.marked(text)) != prose[cell_id]:
                replaced = a.ReplaceCell(cell_id=cell_id, content=marked, template=True)
                yield replaced.replace(**AS_WRITTEN)
        for old in self._old:
            is_heading = old.type == "markdown" and (old.content or "").startswith("#")
            if not is_heading and old.id != LOAD_CELL:
                yield a.DeleteCell(cell_id=old.id)
        for given in written:
            yield from closing.reports(given, self._turn)
        texts = list(corrected.values())
        if answer:
            texts += [answer.answer, answer.details]
            yield from closing.answer_actions(answer, self._turn)
        yield from closing.doubts(texts, self._turn)

    def _objection(self, given: Input) -> str | None:
        if isinstance(given, tools.GiveAnswer) and not self._turn.memory.answering:
            return "It is too early to answer. Write this step's cells."
        if not isinstance(given, tools.WriteCells):
            return None
        if not (given.cells or given.delete or self._flaws):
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
