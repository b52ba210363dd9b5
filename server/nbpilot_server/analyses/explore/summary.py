"""The summary on top: what was found, how far to trust it, and what to do next."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, MoveCell, Report
from nbpilot_protocols.result import Task
from nbpilot_server import roles
from nbpilot_server.analyses.explore.answer import Answer
from nbpilot_server.analyses.explore.question import examples
from nbpilot_server.analyses.explore.step import Finding, Step
from nbpilot_server.analyses.explore.survey import Survey
from nbpilot_server.analyses.step import Recipe, say, value
from nbpilot_server.analyses.wording import bullets, count, listing, names

_MOST_FINDINGS = 5
_MOST_BESIDE_AN_ANSWER = 3
_MOST_ADVICE = 3
_WORTH_A_LOOK = 0.3
_MINOR = 0.05
"""The weight of a finding that is told only for want of others."""
_SKIPPED_TOPICS = {
    "missing": "No value is missing.",
    "outliers": "Outliers were not sought, as that takes a column of numbers and more rows.",
    "segments": "Segments were not sought, as that takes two smooth numbers and more rows.",
    "relation": "Relationships were not sought, as that takes two columns that vary and more rows.",
    "trend": "Trends were not sought, as that takes a number and several dates.",
}


@dataclass(frozen=True)
class Summary:
    survey: Survey
    steps: Sequence[Step]

    def recipe(self) -> Recipe:
        table = self.survey.facts.table
        return Recipe(
            "summary",
            "Sum up",
            "The reader should get the few findings that matter first.",
            [lambda _: self._actions()],
            [f"df.shape == {(table.rows, len(table.columns))}"],
        )

    def _actions(self) -> Iterator[Action]:
        reading, caveats = self.survey.reading, self._caveats()
        answers, ranked = self._answers, self._ranked()
        shown = ranked[: _MOST_BESIDE_AN_ANSWER if answers else _MOST_FINDINGS]
        told = [
            " ".join(finding.text for finding in step.findings() if finding.weight)
            for step in self._run
            if isinstance(step, Answer)
        ]
        told = list(filter(None, told))
        trust = self._trust(answers, shown)
        parts = [
            "## Summary",
            " ".join([self._reading(), *caveats]),
            *told,
            f"**{'Elsewhere in the data' if told else 'What was found'}**" if shown else "",
            bullets(finding.text for finding in shown),
            f"**How far to trust it**\n\n{bullets(trust)}" if trust else "",
            f"**What to do next**\n\n{bullets(self._advice(answers + shown))}",
        ]
        yield say("The summary on top quotes the cells above, which must have left `df` whole.")
        yield say("\n\n".join(filter(None, parts)), store_id="summary")
        yield MoveCell(cell_id="summary")
        told = told or [self._size(), *(finding.text for finding in shown[:3])]
        yield Report(
            answer=_plain(" ".join([*caveats, *told])),
            task=Task(kind="exploration" if reading.explores else "question"),
            warnings=[_plain(warning) for warning in [*caveats, *self._limits()]],
        )

    @property
    def _run(self) -> list[Step]:
        return [step for step in self.steps if step.has_run]

    @property
    def _answers(self) -> list[Finding]:
        return [f for step in self._run if isinstance(step, Answer) for f in step.findings()]

    def _ranked(self) -> list[Finding]:
        """A topic that the problem names comes first, even if nothing was found in it."""
        topics, findings = self.survey.reading.topics, []
        if self.survey.screen.focus and not topics:
            topics = ["relation"]
        for step in self._run:
            if not isinstance(step, Answer):
                lift = 1 if step.topic in topics and step.id != "stability" else 0
                findings += [replace(f, weight=f.weight + lift) for f in step.findings()]
        covered = {step.topic for step in self._run}
        skipped = [topic for topic in _SKIPPED_TOPICS if topic in topics and topic not in covered]
        findings += [Finding(_SKIPPED_TOPICS[topic], 1) for topic in skipped]
        least = 0.4 if self.survey.reading.asks else 0
        if sum(finding.weight > _MINOR for finding in findings) > 1:
            least = max(least, _MINOR)
        return sorted((f for f in findings if f.weight > least), key=lambda f: -f.weight)

    def _size(self) -> str:
        rows = f"{value('len(df)')} row{'s' * (self.survey.rows != 1)}"
        lead = "The sample explored" if self.survey.facts.table.main.sample else "The table"
        return f"{lead} has {rows} and {count(len(self.survey.facts.table.columns), 'column')}."

    def _reading(self) -> str:
        reading = self.survey.reading
        if reading.asks:
            return f"The question was read as: {'; '.join(map(str, reading.asks))}."
        focus = f", starting from {names(reading.focus)}" if reading.focus else ""
        unused = f" These words played no part: {self._ignored()}." if reading.ignored else ""
        return f"{self._size()} The problem was read as an open exploration{focus}.{unused}"

    def _ignored(self) -> str:
        return listing(f'"{markdown.text(words[:60])}"' for words in self.survey.reading.ignored)

    def _caveats(self) -> list[str]:
        """Where the notebook does less than the problem asks."""
        reading = self.survey.reading
        caveats = [
            f"Part of the problem was not answered by the built-in engine: {markdown.text(reason)}."
            for reason in reading.declined
        ]
        if caveats:
            caveats.append("`--engine claude` can take it on; what follows does not answer it.")
        if reading.asks and reading.ignored:
            caveats.append(
                f"The built-in engine did not understand {self._ignored()}, and answered as if "
                "that were not there: it selected no rows by it."
            )
        if reading.asks and not any(f.weight for f in self._answers):
            caveats.append("The steps that answer the question were skipped.")
        if reading.asks_cause:
            caveats.append(
                "The built-in engine cannot tell whether one thing causes another. What follows "
                "is association only."
            )
        return caveats

    def _limits(self) -> list[str]:
        survey, limits = self.survey, []
        key = roles.entity_key(survey.facts.table)
        if key and any(ask.form != "statistic" for ask in survey.reading.asks or ()):
            limits.append(self._dependence(key))
        if "overview" not in survey.facts.kept:
            return limits
        if key and not limits and "leading" in survey.facts.kept:
            limits.append(self._dependence(key))
        screened = {*survey.screen.numbers, *survey.screen.categories}
        if cut := [name for name in survey.numbers + survey.categories if name not in screened]:
            limits.append(
                f"To fit the time budget, patterns were not sought in {names(cut, 3)}. A larger "
                "`--time-budget` covers more."
            )
        return limits

    @staticmethod
    def _dependence(key: str) -> str:
        return (
            f"Several rows share each {markdown.code(key)}, but intervals and tests treat rows as "
            "independent, so they are probably too confident."
        )

    def _trust(self, answers: list[Finding], shown: list[Finding]) -> list[str]:
        notes = [finding.trust for finding in answers + shown]
        if any(step.id == "relationships" and _overlap(step, shown) for step in self._run):
            notes += [
                f.trust for step in self._run if step.id == "stability" for f in step.findings()
            ]
        notes += self._limits()
        if self.survey.facts.table.main.sample:
            notes += ["The answer comes from all rows." * bool(answers)]
            notes += [
                f"The findings come from a random sample of {value('len(df)')} rows." * bool(shown)
            ]
        if self.survey.facts.frame("leading") and not self.survey.reading.asks_cause:
            notes.append("These are associations in the rows at hand; none shows a cause.")
        return _distinct(notes)

    def _advice(self, findings: list[Finding]) -> list[str]:
        advice = _distinct(finding.advice for finding in findings)[:_MOST_ADVICE]
        asked = [set(ask.columns) for ask in self.survey.reading.asks]
        for pair in self.survey.facts.frame("leading").values():
            if {pair["a"], pair["b"]} not in asked and abs(pair["strength"]) >= _WORTH_A_LOOK:
                question = markdown.text(f"is {pair['b']} related to {pair['a']}?")
                return [*advice, f'For a closer look with intervals, ask "{question}"']
        others = markdown.text(" or ".join(examples(self.survey.facts.table)[-2:]))
        return advice or [f"Ask another question of this table, such as {others}."]


def _overlap(step: Step, shown: list[Finding]) -> bool:
    return not {finding.text for finding in shown}.isdisjoint(f.text for f in step.findings())


def _distinct(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, texts)))


def _plain(template: str) -> str:
    """Without code spans and bold, for `result.json`. Escapes stay, as filling removes them."""
    marks = re.compile(r"(\\.)|`([^`]*)`|\*\*")
    return markdown.map_prose(template, lambda prose: marks.sub(r"\1\2", prose))
