"""What the steps that answer a question share, and the choice of their rows."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server import roles
from nbpilot_server.analyses.explore.ask import Ask
from nbpilot_server.analyses.explore.step import Finding, Step
from nbpilot_server.analyses.explore.survey import Survey
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import cell, say, section, value
from nbpilot_server.analyses.wording import names
from nbpilot_server.table import Table

SHOWN = 20
"""Groups in a plot or a table."""
_MOST_UNBANDED = 24  # the hours of a day


class Answer(Step):
    """Works on `rows`, which the step before it leaves."""

    results: tuple[str, ...] = ("answer",)

    def __init__(self, survey: Survey, ask: Ask, number: int) -> None:
        super().__init__(survey)
        self.ask, self.number = ask, number
        self.id = self.variable(type(self).__name__.lower())
        self.keeps = [self.variable(name) for name in self.results]
        self.answer, self.test = self.variable("answer"), self.variable("test")

    def variable(self, name: str) -> Source:
        """Each question has its own results, as the summary quotes them all."""
        return Source(name if self.number == 1 else f"{name}_{self.number}")

    @property
    def size(self) -> int:
        return int(self.facts.series(self.variable("used")).get("complete", 0))

    def is_needed(self) -> bool:
        return self.size > 0

    def cell(self, template: str, /, **slots: object) -> list[Action]:
        ask = self.ask
        y = ask.outcome.source("rows") if ask.outcome else f"rows[{literal(ask.measure)}]"
        common = {
            "answer": self.answer,
            "test": self.test,
            "x": self._group_source(),
            "y": Source(y),
            "statistic": ask.statistic,
            "lowest_first": ask.lowest_first,
            "quantity": ask.statistic and ask.axis_label,
            "label": ", ".join(ask.by)[:40],
            "y_label": ask.measure[:40],
            "shown": max(ask.top, SHOWN),
        }
        return cell(f"explore/{template}", **common | slots)

    def is_banded(self, name: str) -> bool:
        """Whether a column to group by has to be cut into fifths first."""
        column = self.facts.table.columns[name]
        is_key = name == roles.entity_key(self.facts.table)
        is_grouping = self.ask.form != "relation" and not is_key
        return is_grouping and roles.is_amount(column) and column.distinct > _MOST_UNBANDED

    def _group_source(self) -> Source:
        parts = [
            f'pd.qcut(rows[{literal(name)}], 5, duplicates="drop")'
            if self.is_banded(name)
            else f"rows[{literal(name)}]"
            for name in self.ask.by
        ]
        if len(parts) > 1:
            return Source(' + ", " + '.join(f"{part}.astype(str)" for part in parts))
        return Source("".join(parts))

    def amount(self, expression: str, known: object) -> str:
        """The placeholder for a value of the asked quantity, with the digits that it needs."""
        if self.ask.statistic == "share":
            return value(expression, ".1%")
        if not isinstance(known, int | float) or not 10 <= abs(known) < 1e15:
            return value(expression)
        if self.ask.measure in roles.clocks(self.facts.table):
            return value(expression, "g")
        if abs(known) >= 1000 and not self.ask.is_plain:
            return value(expression)
        return value(expression, ",d" if known == int(known) else ",.2f")


class Selection(Answer):
    title = "Select the rows"
    why = "An answer holds only for the rows that it was computed on."
    results = ("used",)

    def is_needed(self) -> bool:
        return True

    @property
    def _table(self) -> Source:
        return Source("whole" if self.facts.table.main.sample else "df")

    def work(self) -> Iterator[Action]:
        ask, table = self.ask, self.facts.table
        tests = [condition.source(self._table) for condition in ask.where]
        filtered = [condition.column for condition in ask.where]
        groups = [table.columns[name] for name in (*ask.by, ask.measure) if name]
        calls = [file.sample.chunks for file in [table.main, *table.having("part")] if file.sample]
        if len(self.survey.reading.asks) > 1:
            yield section(f"Question {self.number}")
        yield say(f"The question was read as: **{ask}**.")
        yield from self.cell(
            "select",
            has_unseen_labels=ask.form != "statistic"
            and any(c.dtype == "str" and c.distinct > len(c.counts or []) for c in groups),
            sources=[Source(call) for call in calls],
            chunk=Source("add_lookups(chunk)" if table.having("lookup") else "chunk"),
            needed=list(dict.fromkeys(ask.columns + filtered)),
            table=self._table,
            where=Source(" & ".join(f"({test})" if len(tests) > 1 else test for test in tests)),
            columns=ask.columns or filtered[:1],
            used=self.keeps[0],
        )

    def acceptance(self) -> list[str]:
        """The rows are checked against the conditions, or against what intake counted."""
        table = Table(self.facts.run.files)  # the whole files, even where `df` is a sample
        if self.ask.where:
            rows = f"{self._table}.loc[rows.index]"
            return [f"({condition.source(rows)}).all()" for condition in self.ask.where]
        gaps = [
            f"{self._table}[{literal(name)}].isna().sum() == {table.columns[name].missing}"
            for name in self.ask.columns
            if table.main.column(name)  # a look-up's gaps depend on the matches
        ]
        dropped = f"{self._table}[rows.columns].isna().any(axis=1).sum()"
        return [*gaps, f"len(rows) + {dropped} == len({self._table}) == {table.rows}"]

    def findings(self) -> Iterator[Finding]:
        ask, name, used = self.ask, self.keeps[0], self.facts.series(self.keeps[0])
        start = "selected" if ask.where else "all"
        complete, everything = value(f'{name}["complete"]'), value(f'{name}["all"]')
        if ask.form == "statistic" and ask.statistic == "count":
            share = value(f'{name}["complete"] / {name}["all"]', ".1%")
            rest = f"{ask.scope}: {share} of all {everything}"
            yield Finding(f"The table has **{complete}** rows{rest if ask.where else ''}.", 1)
        elif not used["complete"]:
            lack = f"has a value for {names(ask.columns)}{ask.scope}"
            lack = lack if used[start] else f"was found{ask.scope.replace(' among rows', '', 1)}"
            yield Finding(f"No row {lack}, so there is nothing to compute.", 1)
        elif used["complete"] < used[start]:
            lost = value(f'{name}["{start}"] - {name}["complete"]')
            lacking = " or ".join(map(markdown.code, ask.columns))
            text = f"This rests on {complete} rows, leaving out {lost} with no {lacking}."
            yield Finding(text, trust=text)
