"""The summary on top: what was found, how far to trust it, and what to do next."""

from collections.abc import Iterable, Iterator, Sequence

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Report
from nbpilot_protocols.result import Task
from nbpilot_protocols.specs import Explore, Topic
from nbpilot_server.analyses import conditions
from nbpilot_server.analyses.explore.answer import Rows
from nbpilot_server.analyses.explore.finding import Finder, Finding
from nbpilot_server.analyses.explore.resolve import TOPICS
from nbpilot_server.analyses.explore.survey import FEWEST_ROWS, Survey
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.step import check, value
from nbpilot_server.analyses.summary import Conclusion, Summary
from nbpilot_server.analyses.wording import bullets, count, plain

_MOST_FINDINGS = 5
_MOST_IN_ANSWER = 3
_MOST_ADVICE = 3
_WORTH_A_LOOK = 0.3
_MINOR = 0.05
"""The weight of a finding that is told only for want of others."""
_NO_CAUSE = "This is an association in the rows at hand, and does not show a cause."
_NEEDS: dict[Topic, str] = {
    "outliers": f"a column of amounts and {FEWEST_ROWS} rows",
    "segments": "two smooth, well-filled numbers and 60 rows",
    "relation": f"two amounts or categories that vary and {FEWEST_ROWS} rows",
    "trend": f"an amount, several dates or years and {FEWEST_ROWS} rows",
    "distribution": f"an amount or a category that varies and {FEWEST_ROWS} rows",
}


class ExploreSummary(Summary):
    facts: Facts[Explore]

    def __init__(
        self,
        facts: Facts[Explore],
        answering: Sequence[Finder],
        survey: Survey | None,
        exploring: Sequence[Finder],
    ) -> None:
        super().__init__(facts)
        self.answering, self.survey, self.exploring = answering, survey, exploring

    @property
    def reads_every_column(self) -> bool:
        return self.survey is not None

    def acceptance(self) -> list[str]:
        table = self.facts.loaded
        same = f"df.shape == {(table.rows, len(table.columns) + len(table.companions))}"
        return [check(same, "The data still has as many rows and columns as when it was loaded.")]

    def conclusion(self) -> Conclusion:
        answers, (asked, others) = _findings(self.answering), self._found()
        weighty = [
            finding for finding in sorted(answers, key=lambda f: -f.weight) if finding.weight
        ]
        told = [finding.text for finding in weighty] + [_NO_CAUSE] * self._relates
        brief = [finding.text for finding in weighty if not finding.is_detail]
        lead = 2 if any(step.id == "crosstab" for step in self.answering) else 1
        shown = asked + others[: max(0, _MOST_FINDINGS - len(asked))]
        rest = [finding.text for finding in shown]
        if rest and not weighty:
            brief.append(rest.pop(0))
        opening, cuts = self._opening(), self.survey.cuts() if self.survey else []
        headline = [finding.text for finding in shown[: max(len(asked), _MOST_IN_ANSWER)]]
        return Conclusion(
            " ".join(filter(None, [opening, *told, *headline, *cuts])),
            self._report(answers, cuts),
            [
                " ".join(filter(None, [opening, *brief[:lead]])),
                " ".join(brief[lead:]),
                f"**What {'else ' * (not weighty)}was found**\n\n{bullets(rest)}" if rest else "",
            ],
            _distinct([*cuts, *self._trust(shown), *(f.trust for f in answers + shown)]),
            [*_distinct(f.advice for f in answers + shown)[:_MOST_ADVICE], *self._closer_look()],
            next(iter(told), opening),
        )

    def _report(self, answers: list[Finding], warnings: list[str]) -> Report:
        suffix, steps = self.facts.place.suffix, [*self.answering, *self.exploring]
        estimates = [finding.estimate for finding in answers if finding.estimate]
        report = Report(
            warnings=[*map(plain, warnings)],
            tables={
                step.table + suffix: step.file for step in steps if step.table and step.has_run
            },
            estimates=f"[{', '.join(estimates)}]" if estimates else None,
        )
        if not self.facts.place.leads:
            return report
        if self.survey:
            left_out = self.survey.left_out
            task = Task(kind="exploration")
            return report.replace(task=task, rows_used="len(data)", excluded_columns=left_out)
        rows = self._bases[0]
        used = rows.frame if self.facts.spec.topics == ["missing"] else rows.variable
        return report.replace(task=Task(kind="question"), rows_used=f"len({used})")

    @property
    def _bases(self) -> list[Rows]:
        return [step for step in self.answering if isinstance(step, Rows)]

    @property
    def _relates(self) -> bool:
        return any(len(rows.columns) > 1 and rows.size for rows in self._bases)

    def _opening(self) -> str:
        """The rows and the columns that all the rest speaks of."""
        where, survey = self.facts.spec.where, self.survey
        passing = f" where {conditions.describe(where)}" if where else ""
        frame = survey.frame if survey else self._bases[0].frame
        rows = f"{value(f'len({frame})')} row{'s' * (self.facts.table.rows != 1)}{passing}"
        if not survey:
            return f"This is about the {rows}." * bool(where)
        columns = count(len(survey.columns), "column")
        if survey.is_sample:
            return f"This is about {columns} in a random sample of {rows}, not about all rows."
        if where or len(survey.columns) < len(self.facts.loaded.columns):
            return f"This is about {columns} in the {rows}."
        return f"The table has {rows} and {columns}."

    def _found(self) -> tuple[list[Finding], list[Finding]]:
        """What was found on the topics asked for, even if it is nothing; and the rest."""
        if not (survey := self.survey):
            return [], []
        room = max(_MOST_IN_ANSWER, _MOST_FINDINGS // max(1, len(survey.topics)))
        asked = [*survey.unrelated(), *(f for t in survey.topics for f in self._on(t)[:room])]
        others = [] if survey.is_for_one_column else _findings(self.exploring)
        others = [finding for finding in others if finding not in asked]
        least = _MINOR if asked or sum(finding.weight > _MINOR for finding in others) > 1 else 0
        return asked, sorted((f for f in others if f.weight > least), key=lambda f: -f.weight)

    def _on(self, topic: Topic) -> list[Finding]:
        steps = [step for step in self.exploring if step.topic == topic]
        if found := _findings(steps):
            return sorted(found, key=lambda finding: -finding.weight)
        if any(step.is_needed() for step in steps):
            return [Finding(f"The step that looks at {TOPICS[topic]} was skipped.")]
        if topic == "segments" and self.survey and not self.survey.has_sklearn:
            return []  # the survey's cuts say why
        if topic == "missing":
            return [Finding("No value is missing in these rows and columns.")]
        return [
            Finding(f"{TOPICS[topic].capitalize()} were not sought: that takes {_NEEDS[topic]}.")
        ]

    def _trust(self, shown: list[Finding]) -> Iterator[str]:
        steps = {step.id: step for step in self.exploring if step.has_run}
        if self._relates and not any(step.id == "trend" for step in self.answering):
            yield _NO_CAUSE
        if self.facts.frame("leading"):
            yield "These are associations in the rows at hand; none shows a cause."
        if "stability" in steps and any(f in shown for f in steps["relationships"].findings()):
            yield from (finding.trust for finding in steps["stability"].findings())
        if self.facts.loaded.main.sample and not self.survey:
            yield "The answer comes from the whole file, not from the sample."

    def _closer_look(self) -> list[str]:
        for pair in self.facts.frame("leading").values():
            if abs(pair["strength"]) >= _WORTH_A_LOOK:
                question = markdown.text(f"is {pair['b']} related to {pair['a']}?")
                return [f'For a closer look with intervals, ask "{question}"']
        numbers = self.survey.numbers if self.survey else []
        asking = [markdown.text(f"distribution of {name}") for name in numbers[:1]]
        return [f'For a closer look at one column, ask for the "{text}".' for text in asking]


def _findings(steps: Iterable[Finder]) -> list[Finding]:
    return [finding for step in steps if step.has_run for finding in step.findings()]


def _distinct(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, texts)))
