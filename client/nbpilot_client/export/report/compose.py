"""The report of a run that has ended, whether or not it finished."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from nbpilot_client.export.ipynb import title_of
from nbpilot_client.export.report import record
from nbpilot_client.export.report.answers import answers_of, fit_to_a_screen
from nbpilot_client.export.report.body import Body, Entry
from nbpilot_client.export.report.cautions import Cautions
from nbpilot_client.export.report.columns import columns_named
from nbpilot_client.export.report.model import (
    FURTHER,
    Answer,
    Heading,
    Items,
    Part,
    Report,
    Span,
    Text,
    Topic,
    words,
)
from nbpilot_client.export.report.prose import blocks_of, sentence
from nbpilot_client.export.report.tables import Tidier
from nbpilot_client.store.ledger import Ledger
from nbpilot_client.store.outcome import result_of
from nbpilot_protocols.result import Result

_SHARED_STEPS = {"load", "join"}


def report_of(ledger: Ledger, folder: Path) -> Report:
    return _Composer(ledger, result_of(ledger, folder)).report()


def tidier_of(ledger: Ledger) -> Tidier:
    return Tidier({c.name: c for file in ledger.files_as_read[::-1] for c in file.columns})


class _Composer:
    def __init__(self, ledger: Ledger, result: Result) -> None:
        self.ledger, self.result, self.tidier = ledger, result, tidier_of(ledger)
        self.body = Body(ledger, self.tidier)
        self.answers, self.entries = answers_of(ledger, result, self.body)
        self.cautions = Cautions(ledger, result, self.answers)
        self.follow_ups = record.follow_ups(ledger)
        self.cells = ledger.draft.cells.values()
        self.placed = {
            cell.step for cell in self.cells if cell.part and self.body.is_built_in(cell)
        }
        """The steps that say for themselves what the report shows."""
        sections = sorted(ledger.draft.sections, key=lambda each: (each.place, each.number))
        self.labels = {
            step: f"Analysis {number}"
            for number, section in enumerate(sections, 1)
            for step in section.steps
            if len(self.answers) > 1
        }
        for answer in self.answers:
            answer.label = self.labels.get(next(iter(answer.steps), ""), "")

    def report(self) -> Report:
        ledger, result, general = self.ledger, self.result, self.cautions.general
        goals = [*record.goals(ledger, result, self.tidier)]
        if len(self.answers) == 1 or (self.answers and not self.answers[0].steps):
            self.answers[0].risks += general
        elif general:
            self.answers.append(Answer("All the analyses" * bool(self.answers), risks=general))
        for answer in self.answers:
            answer.lead = self.cautions.without_repeats(answer.lead)
            fit_to_a_screen(answer)
        if goals and result.answer:
            self.answers[0].blocks.append(Items(goals))
        parts = [
            Part("Findings" if ledger.is_finished else "Findings so far", [*self._findings()]),
            Part("Data", [*self._data()]),
            Part("Method", [*self._topics("method"), record.authorship(ledger, result)]),
            Part("Appendix", [record.checks(ledger, result), record.provenance(ledger)]),
        ]
        for part in parts:
            part.topics = [topic for topic in part.topics if topic.blocks]
        is_said = not ledger.run.problem and any(answer.reading for answer in self.answers)
        question = "" if is_said else ledger.question  # a spec alone is its own reading
        asked = [("Asked: ", question), *(("Then: ", t.message) for t in self.follow_ups)]
        return Report(
            title=title_of(ledger),
            status=result.status,
            asked=[Text((Span(a, is_bold=True), Span(b)), "aside") for a, b in asked if b],
            notices=self.cautions.notices,
            answers=self.answers,
            verdicts=[*goals * (not result.answer), *record.verdicts(ledger, result)],
            parts=[part for part in parts if part.topics],
        )

    def _findings(self) -> Iterator[Topic]:
        result = self.result
        if result.changes:
            yield Topic("Changed since the first run", [Items([*map(sentence, result.changes)])])
        for answer in self.answers:
            if answer.more_risks:
                yield Topic(_labelled(answer.label, FURTHER), [Items(answer.more_risks)])
        scoring = {cell.step for cell in self.cells if cell.findings and cell.findings.metrics}
        if scoring - self.placed:
            yield Topic("Scores", [record.scores(result, self.tidier)])
        yield from self._topics("findings", "answer")
        if self.placed <= _SHARED_STEPS:  # so no analysis has chosen the tables to show
            tidier, folder = replace(self.tidier, is_built_in=True), Path(result.folder)
            saved = (record.saved_table(folder, path, tidier) for path in result.tables.values())
            yield Topic("Results in figures", [block for each in saved for block in each])
        if self.follow_ups and self.ledger.draft.is_altered:
            replied = blocks_of(self.follow_ups[-1].reply, self.tidier)
            yield Topic(
                "Reply to the last follow-up", [b for b in replied if not isinstance(b, Heading)]
            )
        for answer in self.answers:
            advice = [Items(answer.advice)] if answer.advice else []
            yield Topic(_labelled(answer.label, "What to do next"), [*advice])

    def _data(self) -> Iterator[Topic]:
        if not any(
            entry.part == "data" and self.body.is_built_in(entry.cell) for entry in self.entries
        ):
            yield Topic("", [*record.files(self.ledger)])
        yield from self._topics("data")
        yield Topic("The columns", [*columns_named(self.ledger, self.tidier)])
        excluding = {c.step for c in self.cells if c.report and c.report.excluded_columns}
        if excluding - self.placed:
            yield record.exclusions(self.result)
        if notes := self.cautions.on_reading:
            yield Topic("Noted while reading", [Items(notes)])

    def _topics(self, *parts: str) -> Iterator[Topic]:
        topics: dict[str, Topic] = {}
        for entry in (entry for entry in self.entries if entry.part in parts):
            title = self._title(entry)
            topic = topics.setdefault(title, Topic(title))
            topic.blocks += self.cautions.without_repeats(entry.blocks)
        yield from sorted(topics.values(), key=lambda topic: bool(topic.title))

    def _title(self, entry: Entry) -> str:
        """None where it would only repeat the part's own, or promise what stands on top."""
        is_idle = words(entry.title).removeprefix(" the") in (f" {entry.part} ", " answer ")
        return _labelled(self.labels.get(entry.cell.step, ""), "" if is_idle else entry.title)


def _labelled(label: str, title: str) -> str:
    return ": ".join(filter(None, [label, title]))
