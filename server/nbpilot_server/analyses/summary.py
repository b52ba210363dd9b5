"""The last step of every section: its piece of the one summary on top."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from nbpilot_protocols.actions import Action, MoveCell, Report
from nbpilot_protocols.result import Task
from nbpilot_server.analyses.step import Step, say
from nbpilot_server.analyses.wording import bullets, plain


@dataclass(frozen=True)
class Conclusion:
    """Markdown with placeholders. Each sentence must be true of all the rows that it speaks of."""

    answer: str
    """Stands alone in `result.json`, so it names the spec's filter."""
    report: Report
    """The task, `rows_used`, tables, estimates and warnings."""
    paragraphs: Sequence[str] = ()
    """What the summary shows, if that is more than the answer."""
    trust: Sequence[str] = ()
    advice: Sequence[str] = ()


class Summary(Step):
    id = "summary"
    title = "Sum up"
    why = "The reader should get what was found first, and how far to trust it."

    @abstractmethod
    def conclusion(self) -> Conclusion: ...

    def report(
        self,
        target: str | None,
        rows_used: str,
        tables: Mapping[str, str],
        estimates: str | None = None,
        warnings: Iterable[str] = (),
    ) -> Report:
        """For an analysis whose task is its kind. `rows_used` and `estimates` are expressions."""
        report = Report(estimates=estimates, tables=dict(tables), warnings=[*map(plain, warnings)])
        if not self.facts.place.leads:
            return report
        task = Task(kind=self.facts.spec.kind, target=target)
        return report.replace(task=task, rows_used=rows_used)

    def acceptance(self) -> list[str]:
        return []

    def work(self) -> Iterator[Action]:
        found, place = self.conclusion(), self.facts.place
        lists = {"How far to trust it": found.trust, "What to do next": found.advice}
        paragraphs = [
            "## Summary" if place.opens_summary else "---",
            self.facts.reading,
            *(found.paragraphs or [found.answer]),
            *(f"**{title}**\n\n{bullets(items)}" for title, items in lists.items() if any(items)),
        ]
        yield say("\n\n".join(filter(None, paragraphs)), store_id=place.summary_id)
        if place.opens_summary or place.summary_after:
            yield MoveCell(cell_id=place.summary_id, after=place.summary_after)
        yield found.report.replace(answer=plain(found.answer))
