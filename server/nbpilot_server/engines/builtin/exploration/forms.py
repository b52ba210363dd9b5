"""Decides what one sentence asks for, from its words and the kinds of its columns."""

from dataclasses import dataclass, replace
from functools import cached_property

from nbpilot_server.engines.builtin.exploration import roles
from nbpilot_server.engines.builtin.exploration.ask import STATISTICS, Ask, Condition
from nbpilot_server.engines.builtin.exploration.tokens import Token
from nbpilot_server.engines.builtin.table import Table, holds_numbers

_PERIODS = ("hour", "day", "week", "month", "quarter", "year")
_TIME_NAMES = ("time", "t", *_PERIODS)
_MOST_CROSSED_LEVELS = 50


class NotRead(Exception):
    """The message completes "The built-in engine cannot answer this question: ..."."""


@dataclass(frozen=True)
class Sentence:
    tokens: list[Token]
    table: Table

    def has(self, *wanted: str) -> bool:
        return any(token.role in wanted for token in self.tokens)

    @cached_property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(t.column for t in self.tokens if t.role == "column"))

    @cached_property
    def conditions(self) -> list[Condition]:
        """Several values of one column, as in "north or south", make one condition."""
        merged: dict[tuple[str, str], Condition] = {}
        for new in (condition for token in self.tokens for condition in token.conditions):
            if old := merged.get((new.column, new.comparison)):
                if new.comparison != "==":
                    raise NotRead(f"it takes one limit on each side of {new.column!r}")
                new = replace(new, values=tuple(dict.fromkeys(old.values + new.values)))
            merged[new.column, new.comparison] = new
        return list(merged.values())

    def asks(self) -> list[Ask]:
        """None if it names nothing to compute."""
        clock = self._clock()
        named = [name for name in self.columns if name != clock]
        if not self._grouping and self.has("compare", "relation"):
            named += self._contrasted(named)
        by = [name for name in named if name in self._grouping]
        subjects = [name for name in named if name not in by]
        base = Ask(
            "trend" if clock else "statistic",
            where=tuple(self.conditions),
            clock=clock,
            period=next((period for period in _PERIODS if self.has(period)), ""),
            lowest_first=self._is_ranking and self.has("min", "bottom"),
        )
        is_about_rows = self.has("count", "common", "share", "rate") and not self._statistics
        if is_about_rows and (asks := self._of_rows(base, subjects, by)):
            return asks
        if not subjects and len(by) > 2:
            return []
        if clock and not subjects and len(by) == 1 and not self._is_level(by[0]):
            subjects, by = by, []
        if not subjects and len(by) > 1:  # "the link between a and b"
            subjects, by = by[:1], by[1:]
        if not by or self._is_ranking:
            subjects, by = self._paired(subjects + by)
        if not subjects:
            if self._statistics and not self.has("explore"):
                raise NotRead("it found no column to take the statistic of")
            is_counted = by or (clock and self.columns)
            return [self._counted(base, by)] if is_counted else []
        if not (by or clock or self._statistics or self._is_ranking):
            is_open = self.has("relation", "cause", "compare") or len(subjects) > 2
            if is_open or (self.has("explore") and self.has("unknown")):
                return []
        return [
            self._of_column(replace(base, measure=subject, statistic=statistic, by=tuple(by)))
            for subject in subjects
            for statistic in self._statistics or [""]
        ]

    @cached_property
    def _grouping(self) -> list[str]:
        """The columns that directly follow "by", or in Chinese "各"."""
        found, is_open = [], False
        for token in self.tokens:
            if token.role == "column" and is_open:
                found.append(token.column)
            is_open = token.role == "by" or (is_open and token.role in ("column", "filler"))
        return found

    @property
    def _is_ranking(self) -> bool:
        if self.has("common"):
            return True
        has_other = self.has("which", "count", "mean", "median", "sum", "share", "rate")
        return self.has("top", "bottom") or (
            self.has("max", "min") and has_other and self._is_split
        )

    @property
    def _is_split(self) -> bool:
        return self.has("which", *_PERIODS) or any(map(self._is_level, self.columns))

    @cached_property
    def _statistics(self) -> list[str]:
        asked = [token.role for token in self.tokens if token.role in STATISTICS]
        if self.has("count", "common"):  # "the total number of rows"
            asked = [role for role in asked if role != "sum"]
        return [r for r in dict.fromkeys(asked) if r not in ("min", "max") or not self._is_ranking]

    def _is_level(self, name: str) -> bool:
        return roles.is_level(self.table.columns[name], self.table.rows)

    def _clock(self) -> str:
        times = roles.clocks(self.table)
        named = [name for name in self.columns if name in times]
        if not self.has("trend", *_PERIODS):
            if named and (len(self.columns) > 1 or named[0] in self._grouping):
                return named[0]
            if not self.has("change") or len(self.columns) != 1 or named:
                return ""
        numeric = [name for name in self.table.named("number") if name.lower() in _TIME_NAMES]
        if not (choices := named + times + numeric):
            raise NotRead("no column holds dates or years, so there is no time to follow")
        if self.has(*_PERIODS) and self.table.columns[choices[0]].kind != "datetime":
            asked = [name for name in numeric if self.has(name.lower())]
            if not asked:
                raise NotRead(f"{choices[0]!r} holds no dates to divide into such periods")
            return asked[0]
        return choices[0]

    def _contrasted(self, named: list[str]) -> list[str]:
        """The column behind "north versus south"."""
        found = [c.column for c in self.conditions if len(c.values) > 1 and c.column not in named]
        if not found and self.conditions and len(named) == 1:
            raise NotRead("it compares groups that are both named, or all the values of a column")
        return found

    def _paired(self, named: list[str]) -> tuple[list[str], list[str]]:
        """With no "by" to go by: which columns are measured, and which they are set against."""
        if self._statistics and not self._is_ranking and not self.has("compare", "relation"):
            labels = [name for name in named if not holds_numbers(self.table.columns[name])]
            labels += [n for n in named if n not in labels and self.table.columns[n].distinct == 2]
            if "nunique" in self._statistics or len(labels) == len(named):
                labels = []
            return [name for name in named if name not in labels], labels
        is_related = self.has("relation", "compare", "cause", "change", "which", "top", "bottom")
        if len(named) < 2 or self.has("trend", "distribution", *_PERIODS):
            return named, []
        if len(named) > 2 and not is_related:
            return named, []
        if len(named) > 2 and not self._is_ranking:
            return [], []
        if self.has("cause", "which", "top", "bottom"):  # the outcome comes last
            named = named[::-1]
        return named[:1], named[1:]

    def _of_rows(self, base: Ask, subjects: list[str], by: list[str]) -> list[Ask]:
        """Counts and shares. There a yes/no column stands for its yes: "how many survived"."""
        tests, rest = list(self.conditions), []
        for name in subjects:
            if (yes := roles.yes_value(self.table.columns[name])) is not None:
                tests.append(Condition(name, "==", (yes,)))
            elif name not in [test.column for test in tests]:
                rest.append(name)
        if amounts := [name for name in rest if not self._is_level(name)]:
            if self.has("common") and not by:
                return [self._counted(base, rest)]
            if self.has("rate"):  # "the murder rate" is the column `murder`
                return []
            raise NotRead(f"it counts rows; for {amounts[0]!r} ask for the total or the mean")
        if self.has("common"):
            return [self._counted(base, subjects + by)]
        if self.has("share", "rate") and tests:
            outcome, by = self._outcome(tests), rest + by
            where = tuple(test for test in tests if test != outcome)
            form = "groups" if by and not base.clock else base.form
            ask = replace(base, form=form, statistic="share", outcome=outcome, where=where)
            return [replace(ask, by=tuple(by))]
        if self.has("share", "rate") and rest and by:
            return []
        if self.has("count") and len(rest) == 1 and not self._is_ranking:  # "how many shops"
            ask = replace(base, measure=rest[0], statistic="nunique", by=tuple(by))
            return [self._of_column(ask)]
        if not self.has("count") and not rest + by:
            raise NotRead("it found no column or value to take the share of")
        return [self._counted(replace(base, where=tuple(tests)), rest + by)]

    def _outcome(self, tests: list[Condition]) -> Condition:
        """In "the share of a that are b, among c" and in "the b rate of a", it is b."""
        words = [token for token in self.tokens if token.role != "filler"]
        order: list[str] = []
        for before, token, after in zip([None, *words], words, [*words[1:], None], strict=False):
            if after and after.role == "rate" and token.column:
                order.insert(0, token.column)
                break
            if token.column and not (before and before.role == "within"):
                order.insert(0, token.column)
        column = next((name for name in order if any(t.column == name for t in tests)), "")
        chosen = [test for test in tests if test.column == column] or tests[-1:]
        if len(chosen) > 1:
            raise NotRead("it takes the share of rows above or below one limit, not between two")
        return chosen[0]

    def _counted(self, base: Ask, by: list[str]) -> Ask:
        form = "counts" if by and not base.clock else base.form
        return replace(base, form=form, statistic="count", by=tuple(by))

    def _of_column(self, ask: Ask) -> Ask:
        column, others = self.table.columns[ask.measure], [self.table.columns[n] for n in ask.by]
        is_named = bool(ask.statistic)
        if len(others) == 1 and not is_named and not ask.clock and not roles.is_amount(column):
            is_turned = roles.yes_value(column) is None or not (self._grouping or self.has("cause"))
            if roles.is_amount(others[0]) and is_turned and not self._is_level(others[0].name):
                return self._of_column(replace(ask, measure=ask.by[0], by=(ask.measure,)))
        is_averaged = ask.statistic == "mean" or (not is_named and (ask.by or ask.clock))
        if is_averaged and (yes := roles.yes_value(column)) is not None:
            form = "groups" if ask.by and not ask.clock else ask.form
            outcome = Condition(ask.measure, "==", (yes,))
            return replace(ask, form=form, measure="", statistic="share", outcome=outcome)
        is_span = column.kind == "datetime" and ask.statistic in ("min", "max") and not ask.by
        is_tally = column.kind == "boolean" and ask.statistic == "sum"
        if not (column.kind == "number" or ask.statistic == "nunique" or is_span or is_tally):
            return self._of_labels(ask)
        if ask.clock:
            return replace(ask, statistic=ask.statistic or "mean")
        labels_rows = all(other.distinct >= 0.9 * self.table.rows for other in others)
        if self._is_ranking and labels_rows and not is_named:
            return replace(ask, form="ranking", top=self._top or 5)
        if not ask.by:
            if self.has("top", "bottom"):
                raise NotRead("it ranks rows or groups, but computes nothing over the top ones")
            return ask if is_named else replace(ask, form="distribution")
        if len(others) == 1 and roles.is_amount(others[0]) and not is_named:
            is_scale = self.has("relation") and not self._is_ranking
            if is_scale or not self._is_level(others[0].name):
                return replace(ask, form="relation")
        return replace(ask, form="groups", statistic=ask.statistic or "mean", top=self._top)

    def _of_labels(self, ask: Ask) -> Ask:
        column = self.table.columns[ask.measure]
        if ask.statistic:
            raise NotRead(
                f"{column.name!r} holds no amounts, so has no {STATISTICS[ask.statistic]}"
            )
        if ask.clock or not ask.by:
            counted = replace(ask, measure="")
            if column.kind == "datetime" and not ask.clock:
                return self._counted(replace(counted, form="trend", clock=column.name), [])
            return self._counted(counted, [ask.measure, *ask.by])
        for name in (ask.measure, *ask.by):
            other = self.table.columns[name]
            if other.distinct > _MOST_CROSSED_LEVELS and not roles.is_amount(other):
                raise NotRead(f"{name!r} has too many different values to cross with another")
        return replace(ask, form="crosstab")

    @property
    def _top(self) -> int:
        return next((token.number for token in self.tokens if token.role == "number"), 0)
