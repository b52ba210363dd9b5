"""The last step of every section: its piece of the one summary on top."""

import ast
import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import orjson

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, MoveCell, Report
from nbpilot_protocols.result import Task
from nbpilot_server.analyses import omissions, repeats
from nbpilot_server.analyses.step import Step, say
from nbpilot_server.analyses.wording import bullets, count, plain
from nbpilot_server.table import file_name

_ABOUT_A_COLUMN = re.compile(r"""Column ('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")""")
_MOST_NOTES = 8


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
    headline: str = ""
    """The part of the answer that gives the figure, if another part comes before it."""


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

    @property
    def omissions(self) -> list[str]:
        return omissions.clauses(self.facts.kept.get("omitted", {}))

    def told_of(self, *fates: str) -> int:
        """How many rows the headline already says have these fates."""
        omitted = self.facts.kept.get("omitted", {})
        return sum(omitted[fate]["lacking"] for fate in fates if fate in omitted)

    @property
    def reads_every_column(self) -> bool:
        """Whether the result also rests on columns that the spec does not name."""
        return False

    def acceptance(self) -> list[str]:
        return []

    def work(self) -> Iterator[Action]:
        found, place = self._with_omissions(self.conclusion()), self.facts.place
        repeated = repeats.caveats(self.facts.spec, self.facts.loaded)
        trust = [*repeated, *found.trust, *self._noted_while_reading()]
        lists = {"How far to trust it": trust, "What to do next": found.advice}
        paragraphs = [
            "## Summary" if place.opens_summary else "---",
            self.facts.reading,
            *(found.paragraphs or [found.answer]),
            *(f"**{title}**\n\n{bullets(items)}" for title, items in lists.items() if any(items)),
        ]
        yield say("\n\n".join(filter(None, paragraphs)), store_id=place.summary_id)
        if place.opens_summary or place.summary_after:
            yield MoveCell(cell_id=place.summary_id, after=place.summary_after)
        warnings = [*found.report.warnings, *map(plain, repeated)]
        yield found.report.replace(answer=plain(found.answer), warnings=warnings)

    def _with_omissions(self, found: Conclusion) -> Conclusion:
        """A figure gets quoted with its sentence, and without what follows it."""
        if not self.omissions:
            return found
        old = omissions.first_figure(found.headline or found.answer)
        new = f"{'; '.join([old.removesuffix('.'), *self.omissions])}."
        warnings = [*(f"{plain(each)}." for each in self.omissions), *found.report.warnings]
        return replace(
            found,
            answer=found.answer.replace(old, new, 1),
            paragraphs=[each.replace(old, new, 1) for each in found.paragraphs],
            report=found.report.replace(warnings=warnings),
        )

    def _noted_while_reading(self) -> list[str]:
        """The files' warnings, but for those about columns that the result does not rest on."""
        table, spec = self.facts.loaded, self.facts.spec.model_dump_json()
        files = [table.main, *table.having("part"), *table.having("lookup")]

        def bears(warning: str) -> bool:
            about = _ABOUT_A_COLUMN.match(warning)
            name = about and ast.literal_eval(about[1])
            return not name or self.reads_every_column or orjson.dumps(name).decode() in spec

        notes = [
            f"{markdown.code(file_name(file))}: " * (len(files) > 1) + markdown.text(warning)
            for file in files
            for warning in filter(bears, file.warnings)
        ]
        if more := notes[_MOST_NOTES:]:
            notes[_MOST_NOTES:] = [f"{count(len(more), 'more note')} from reading stand below."]
        return notes
