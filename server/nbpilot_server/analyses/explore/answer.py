"""What the steps that answer a question share, and the choice of their rows."""

from collections.abc import Iterator, Sequence

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, Part
from nbpilot_protocols.specs import Explore
from nbpilot_server import roles
from nbpilot_server.analyses.explore.finding import Finder, Finding, amount
from nbpilot_server.analyses.explore.question import Question
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.presenting import axis_label, share_format
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.selection import Selection
from nbpilot_server.analyses.step import cell, check, value
from nbpilot_server.analyses.wording import names
from nbpilot_server.table import Table, has_unseen_labels

SHOWN = 20
"""Groups in a plot or a table."""


class Rows(Finder):
    title = "Set aside the rows with gaps"
    why = "A missing value is no zero, and the answer must say how many rows it rests on."
    is_essential = True
    part = "notebook"

    def __init__(
        self, facts: Facts[Explore], selection: Selection, columns: Sequence[str], earlier: int
    ) -> None:
        super().__init__(facts)
        self.selection, self.frame, self.columns = selection, selection.variable, list(columns)
        suffix = f"_{earlier + 1}" if earlier else ""
        self.id = self.variable = Source(f"rows{suffix}")
        self.used = Source(f"used{suffix}")
        self.keeps = [self.used]

    @property
    def size(self) -> int:
        return int(self.facts.series(self.used).get("complete", 0))

    def work(self) -> Iterator[Action]:
        columns = [self.facts.loaded.columns[name] for name in self.columns]
        yield from cell(
            "explore/rows",
            any(map(has_unseen_labels, columns)) and "dollars",
            rows=self.variable,
            used=self.used,
            frame=self.frame,
            columns=self.columns,
        )

    def acceptance(self) -> list[str]:
        loaded, source = self.selection.source, f"{self.frame}[{literal(self.columns)}]"
        table = Table(self.facts.run.files) if self.selection.reads_whole else self.facts.loaded
        return [
            *(
                check(
                    f"{loaded}[{literal(name)}].isna().sum() == {table.columns[name].missing}",
                    f"{names([name])} has as many missing values as when the file was read.",
                )
                for name in self.columns
                if table.main.column(name)  # a look-up's gaps depend on the matches
            ),
            check(
                f"{self.variable}.equals({source}[{source}.notna().all(axis=1)])",
                f"The answer rests on just the rows that have {names(self.columns)}.",
            ),
            check(
                f"{self.used}.tolist() == [len({self.frame}), len({self.variable})]",
                "The numbers of rows used and left out are those of the data.",
            ),
        ]

    def findings(self) -> Iterator[Finding]:
        used, at = self.facts.series(self.used), self.used
        everything, complete = value(f'{at}["all"]'), value(f'{at}["complete"]')
        lost = f'{at}["all"] - {at}["complete"]'
        if "missing" in self.facts.spec.topics and len(self.columns) == 1:
            share = value(
                f'({lost}) / {at}["all"]', share_format(1 - self.size / max(used["all"], 1))
            )
            found = f"**{value(lost)}** of the {everything} rows ({share})"
            found = found if self.size < used["all"] else f"**none** of the {everything} rows"
            yield Finding(f"{names(self.columns)} is missing in {found}.", 1)
        elif not self.size:
            lack = f"a value for {'all of ' * (len(self.columns) > 1)}{names(self.columns)}"
            yield Finding(f"No row has {lack}, so there is nothing to compute.", 1)
        elif self.size < used["all"] and not self.selection.needs:
            lacking = " or ".join(map(markdown.code, self.columns))
            text = f"This rests on {complete} rows, leaving out {value(lost)} with no {lacking}."
            yield Finding(text, 0.5)


class Answer(Finder):
    """Works on the complete rows: `y` is the question's subject, and `x` what it goes by.

    The report has its findings from the summary, so it takes only its chart and its table.
    """

    is_essential = True
    part: Part | None = "notebook"

    def __init__(self, rows: Rows, question: Question) -> None:
        super().__init__(rows.facts)
        self.rows, self.question = rows, question
        self.subject = self.facts.loaded.columns[question.subject]
        self.yes = roles.yes_value(self.subject)

    def is_needed(self) -> bool:
        return self.rows.size > 0

    def column(self, name: str) -> Source:
        """NumPy and SciPy do not take pandas' nullable numbers."""
        column = self.facts.loaded.columns[name]
        is_nullable = roles.is_amount(column) and column.dtype[0].isupper()
        return Source(f"{self.rows.variable}[{literal(name)}]" + ".astype(float)" * is_nullable)

    @property
    def x(self) -> Source:
        return self.column(self.question.by)

    @property
    def y(self) -> Source:
        """A yes counts as 1, so that a mean is a share."""
        column = self.column(self.subject.name)
        return (
            column if self.yes is None else Source(f"{column}.eq({literal(self.yes)}).astype(int)")
        )

    @property
    def quantity(self) -> str:
        name = markdown.code(self.subject.name)
        if self.yes is None:
            return f"mean of {name}"
        return f"share of rows where {name} is {markdown.code(self.yes)}"

    def axis_of(self, name: str) -> str:
        """For the axis of a column."""
        return axis_label(self.facts.loaded.columns[name], name[:28])

    @property
    def axis_label(self) -> str:
        name = self.subject.name
        return (
            f"mean of {name:.40}" if self.yes is None else f"share where {name:.30} is {self.yes}"
        )

    def figure(self, expression: str) -> str:
        """The placeholder for a value of the quantity."""
        if roles.is_amount(self.subject):
            return amount(self.subject, expression)
        return value(expression, ".1%")
