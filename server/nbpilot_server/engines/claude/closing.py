"""What follows a reply's cells: its findings, its reports and the answer."""

from collections.abc import Iterable, Iterator

from nbpilot_protocols import actions as a
from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_protocols.criteria import with_sentence
from nbpilot_protocols.plan import Step
from nbpilot_protocols.request import Capability
from nbpilot_server.engines.claude import tools
from nbpilot_server.engines.claude.turn import Turn

ANSWER_CELL = "answer"
AS_WRITTEN = {"exact": True, "mendable": True}
_UNSEEN = "The model learned nothing from the rows that it was tested on."


def prose(text: str, cell_id: str) -> a.Add:
    return a.Add(content=text, template=True, store_id=cell_id).replace(**AS_WRITTEN)


def finding_id(step: Step) -> str:
    return f"{step.id}-finding"


def awaiting_finding(turn: Turn) -> Step | None:
    """The step whose outputs are now in the prompt, and have not been put into words."""
    cells = turn.request.observation.context.notebook.cells
    own = [s for stage in turn.run.plan for s in stage.steps if "why" in (s.model_extra or {})]
    done = [step for step in own if step.completion_status]
    if turn.run.conversation or not turn.request.understands(Capability.EDITS):
        return None
    if not (done or turn.memory.first_step):
        return None  # the answer is the finding of a notebook's only step
    step = turn.run.step if turn.memory.answering else next(reversed(done), None)
    ours = {cell.id for cell in cells if step and cell.step == step.id}
    return step if step and ours and finding_id(step) not in ours else None


def reports(given: tools.WriteCells, turn: Turn) -> Iterator[Action]:
    """One for each warning, so that a bad placeholder loses no other."""
    evidence, task = turn.evidence, turn.run.findings.task
    target = task.target if task else None
    yield from (a.DeleteCell(cell_id=cell_id) for cell_id in given.delete)
    for warning in given.warnings:
        yield a.Report(warnings=[evidence.marked(warning)]).replace(**AS_WRITTEN)
    excluded = {out.column: f"{out.kind}: {out.evidence}" for out in given.excluded_columns}
    if given.holdout_metrics or excluded:
        yield a.Report(
            metrics=given.holdout_metrics,
            requires=[with_sentence(a.never_saw_holdout(target), _UNSEEN)]
            if given.holdout_metrics
            else [],
            excluded_columns={name: evidence.marked(why) for name, why in excluded.items()},
        )


def answer_actions(answer: tools.GiveAnswer, turn: Turn) -> Iterator[Action]:
    evidence, feedback = turn.evidence, turn.request.behavior_feedback
    present = [cell.id for cell in turn.request.observation.context.notebook.cells]
    if ANSWER_CELL in present + [flaw.cell_id for flaw in (feedback.flaws if feedback else [])]:
        yield a.DeleteCell(cell_id=ANSWER_CELL)
    text = f"## Answer\n\n{answer.answer}\n\n{answer.details}".strip()
    yield prose(evidence.marked(text), ANSWER_CELL)
    yield a.MoveCell(cell_id=a.LAST_CELL)
    # The answer itself is not marked, as the user may have set its format.
    report = a.Report(answer=answer.answer, details=evidence.marked(answer.details) or None)
    yield report.replace(**AS_WRITTEN)
    for failed in turn.memory.failed:
        said = f"A built-in {failed.spec.kind} analysis was begun and taken back. {failed.reason}"
        yield a.Report(warnings=[markdown.text(said)])


def doubts(texts: Iterable[str], turn: Turn) -> Iterator[Action]:
    if doubted := dict.fromkeys(n for text in texts for n in turn.evidence.unsupported(text)):
        listing = markdown.text(", ".join(doubted))
        yield a.Report(warnings=[f"No output supports these numbers in the text: {listing}."])
