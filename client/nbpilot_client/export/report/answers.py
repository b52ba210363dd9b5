"""The first screen: each summary as an answer, with its chart."""

from dataclasses import replace
from itertools import dropwhile

from nbpilot_client.export.report.body import Body, Entry
from nbpilot_client.export.report.model import (
    Answer,
    Block,
    Chart,
    Figure,
    Heading,
    Span,
    Table,
    Text,
    texts_in,
    words,
)
from nbpilot_client.export.report.prose import sentence
from nbpilot_client.store.cells import Cell
from nbpilot_client.store.ledger import Ledger
from nbpilot_protocols.result import Result

# Both engines write these into a summary, as every earlier release did.
_READ_AS = "The question was read as: "
_RISKS, _ADVICE = words("How far to trust it"), words("What to do next")
_MOST_RISKS = 6
_MOST_CHARACTERS = 600  # before the chart


def answers_of(ledger: Ledger, result: Result, body: Body) -> tuple[list[Answer], list[Entry]]:
    """And the entries that are left for the rest of the report."""
    draft, entries = ledger.draft, body.entries()
    answers = []
    for cell in draft.summaries if result.answer else []:
        steps = next((each.steps for each in draft.sections if cell.step in each.steps), [])
        answers.append(_of_summary(cell, body, steps, result))
    if not answers and result.answer:
        blocks: list[Block] = [*map(sentence, result.answer.split("\n\n"))]
        answers.append(
            Answer(blocks=blocks, risks=[sentence(result.details)] * bool(result.details))
        )
    of_sections = {step for each in draft.sections for step in each.steps}
    for answer in answers:
        steps = answer.steps or [*{entry.cell.step for entry in entries} - of_sections]
        if lead := _lead([entry for entry in entries if entry.cell.step in steps], ledger):
            answer.lead = lead.blocks
            entries.remove(lead)
    if answers and not answers[0].reading:
        answers[0].reading = _reading(ledger, has_others=any(each.reading for each in answers))
    return answers, entries


def fit_to_a_screen(answer: Answer) -> None:
    """Moves down what would push the chart or the gravest risks out of sight."""
    if len(answer.risks) > _MOST_RISKS + 1:
        answer.risks, answer.more_risks = answer.risks[:_MOST_RISKS], answer.risks[_MOST_RISKS:]
    figures = ((at, b) for at, b in enumerate(answer.lead) if isinstance(b, Figure))
    at, figure = next(figures, (0, None))
    charts = [each for each in figure.shown if isinstance(each, Chart)] if figure else []
    if figure and charts and (others := [s for s in figure.shown if s is not charts[0]]):
        answer.rest = [Figure(None, others), *answer.lead[at + 1 :]]
        answer.lead[at:] = [replace(figure, shown=[charts[0]])]
    if answer.lead or answer.risks:
        end = _end_of_opening(answer.blocks)
        notices = [b for b in answer.blocks[end:] if isinstance(b, Text) and b.tone == "notice"]
        answer.rest[:0] = [block for block in answer.blocks[end:] if block not in notices]
        answer.blocks[end:] = notices


def _end_of_opening(blocks: list[Block]) -> int:
    """After the first paragraph at the earliest, and never between a colon and its list."""
    length, end = 0, 0
    for at, block in enumerate(blocks, 1):
        texts = [str(text) for text in texts_in([block]) if text.tone != "notice"]
        length += _MOST_CHARACTERS if isinstance(block, Figure) else sum(map(len, texts))
        if end and length > _MOST_CHARACTERS:
            break
        if length and not (isinstance(block, Text) and str(block).endswith(":")):
            end = at
    return end or len(blocks)


def _of_summary(cell: Cell, body: Body, steps: list[str], result: Result) -> Answer:
    answer, title = Answer(steps=steps), ""
    if cell.status != "ran":
        said = "The code has changed since, and has not run again."
        answer.blocks.append(sentence(said, "notice", "⚠ Out of date:"))
    for block in body.blocks(cell):
        said = words(block) if isinstance(block, Heading | Text) else ""
        is_notice = isinstance(block, Text) and block.tone == "notice"
        if said in (_RISKS, _ADVICE):
            title = said
        elif isinstance(block, Heading):
            title = ""
        elif isinstance(block, Text) and str(block).startswith(_READ_AS):
            first = replace(block.spans[0], text=block.spans[0].text.removeprefix(_READ_AS))
            answer.reading = _read_as(Text((first, *block.spans[1:])))
        elif title and not is_notice and not isinstance(block, Figure):
            (answer.risks if title == _RISKS else answer.advice).extend(texts_in([block]))
        else:
            answer.blocks.append(block)
    if result.details and not steps and not answer.risks:
        # Details that are not sorted under titles: they are asked to say how far to trust it.
        details = [
            b for b in answer.blocks if _is_in(b, result.details) and not _is_in(b, result.answer)
        ]
        answer.blocks = [block for block in answer.blocks if not any(block is d for d in details)]
        answer.risks = [*texts_in(details)]
    return answer


def _is_in(block: Block, text: str) -> bool:
    texts = [*texts_in([block])]
    return bool(texts) and all(t.tone == "plain" and words(t) in words(text) for t in texts)


def _reading(ledger: Ledger, has_others: bool) -> Text | None:
    reported = (cell.report.reading for cell in ledger.draft.cells.values() if cell.report)
    if said := [*filter(None, reported)]:
        return _read_as(sentence(said[-1]))
    if has_others or not ledger.reading or ledger.run.specs:  # given specs are the question itself
        return None
    described = " ".join([*ledger.reading.descriptions, *ledger.reading.notes])
    return _read_as(sentence(described)) if described else None


def _read_as(text: Text) -> Text:
    return Text((Span("Read as: ", is_bold=True), *text.spans), "aside")


def _lead(entries: list[Entry], ledger: Ledger) -> Entry | None:
    """The one that is marked, or else the chart that is likeliest to show the answer."""
    if marked := [entry for entry in entries if entry.part == "answer" and entry.figure]:
        return marked[0]
    # What came before a model was scored does not show how good it is.
    cells = [cell for cell in ledger.draft.cells.values() if cell.kind != "markdown"]
    scored = {c.step for c in dropwhile(lambda c: not (c.findings and c.findings.metrics), cells)}
    findings = [entry for entry in entries if entry.part == "findings"]
    of_model = [entry for entry in findings if entry.cell.step in scored]
    shown = of_model if scored else findings[::-1]
    charts = [entry for entry in findings if entry.shows(Chart)]
    likeliest = [
        *(entry for entry in charts if entry.cell.step.partition("-")[0] == "chart"),
        *(entry for entry in charts if entry.cell.heads and entry in shown),
        *(entry for entry in shown if entry.shows(Chart)),
        *(entry for entry in shown if entry.shows(Table) and entry.cell.kind == "code"),
    ]
    return next(iter(likeliest), None)
