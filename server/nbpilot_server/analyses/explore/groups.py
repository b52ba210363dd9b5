"""Answers that set groups side by side, with a test of whether they differ beyond chance."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.explore.answer import SHOWN, Answer
from nbpilot_server.analyses.explore.ask import ESTIMATES
from nbpilot_server.analyses.explore.step import (
    SIGNIFICANT,
    Finding,
    Work,
    degree,
    group_label,
    p_value,
)
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.step import say, value
from nbpilot_server.analyses.wording import listing, names

_LISTED = 6
_MOST_TESTED = 200
_FEWEST_TESTED = 3
_FEWEST_EXPECTED = 5
_SMALL_GROUP = 10


class _CountsTested(Answer):
    def chi_squared(self, least_expected: float) -> list[Action]:
        is_sparse = least_expected < _FEWEST_EXPECTED
        return self.cell("counts_test", is_sparse=is_sparse, tables=4999)

    def chi_squared_verdict(self) -> str:
        test, cramer = self.facts.series(self.test), "Cramér's V"
        evidence = (
            f"chi-squared test, {p_value(self.test + '[' + literal('p') + ']', test['p'])}; "
            f"{cramer} {value(f'{self.test}[{literal(cramer)}]', '.2f')}"
        )
        return self.verdict(test["p"], test[cramer], evidence)

    def verdict(self, p: float, strength: float, evidence: str) -> str:
        if p < SIGNIFICANT:
            return (
                f"The groups differ beyond chance, and the link is {degree(strength)} ({evidence})."
            )
        return (
            f"Chance alone could give differences of this size ({evidence}), which does not show "
            "that there are none."
        )


class Groups(_CountsTested):
    title = "Compare the groups"
    why = "A difference between groups means little without its size and its uncertainty."
    results = ("answer", "test", "stays")

    @property
    def is_estimate(self) -> bool:
        return self.ask.statistic in ESTIMATES

    @cached_property
    def groups(self) -> list[dict[str, Any]]:
        return list(self.facts.frame(self.answer).values())

    @property
    def count(self) -> int:
        return int(self.facts.kept[self.answer]["shape"][0])

    def work(self) -> Iterator[Action]:
        ask, first = self.ask, self.facts.table.columns[self.ask.by[0]]
        is_few = first.distinct <= SHOWN or self.is_banded(first.name)
        title = f"{ask.axis_label[0].upper()}{ask.axis_label[1:]} by {', '.join(ask.by):.30}"
        if banded := [name for name in ask.by if self.is_banded(name)]:
            yield say(f"{names(banded)} has many values, so it is cut into fifths.")
        yield from self.cell(
            "groups",
            has_interval=self.is_estimate,
            is_ordered=len(ask.by) == 1 and first.kind == "number" and is_few,
            title=title + ", with 95% intervals" * self.is_estimate,
        )

    def follow_ups(self) -> list[Work]:
        return [self._test]

    def _test(self) -> Iterator[Action]:
        if not self.is_estimate or not 2 <= self.count <= _MOST_TESTED:
            return
        statistic = self.ask.statistic
        tested = [group for group in self.groups if group["rows"] >= _FEWEST_TESTED]
        if statistic == "share":
            hits = sum(group["hits"] for group in self.groups)
            if hits in (0, self.size):
                return
            smallest = min(group["rows"] for group in self.groups)
            yield from self.chi_squared(smallest * min(hits, self.size - hits) / self.size)
        else:
            ends = {group[end] for group in tested for end in (statistic, "low", "high")} - {None}
            if len(tested) < 2 or len(ends) < 2:
                return
            yield from self.cell(
                "groups_test",
                fewest=_FEWEST_TESTED,
                is_welch=self._is_welch,
                is_pair=self.count == 2,
            )
        yield say("Would the same group come first in another sample? The rows are redrawn to see.")
        yield from self.cell(
            "groups_stability",
            resamples=max(20, min(200, int(self.survey.budget * 5e5 / self.size))),
            aggregate="median" if statistic == "median" else "mean",
            stays=self.variable("stays"),
        )

    @property
    def _is_welch(self) -> bool:
        """Welch's test weighs each group by its variance, so none may be constant."""
        tested = [group for group in self.groups if group["rows"] >= _FEWEST_TESTED]
        return self.ask.statistic == "mean" and all(
            group["std"] > 1e-9 * abs(group["mean"]) for group in tested
        )

    def acceptance(self) -> list[str]:
        table, statistic = self.answer, self.ask.statistic
        criteria = [f'{table}["rows"].sum() == len(rows)']
        if statistic in ("mean", "share"):
            mean = f'np.average({table}["{statistic}"], weights={table}["rows"])'
            criteria.append(f"np.isclose({mean}, y.mean())")
        return criteria

    def findings(self) -> Iterator[Finding]:
        ask = self.ask
        lead = f"The {ask.quantity}{ask.scope}, by {names(ask.by)}, is"
        if self.count <= _LISTED or ask.top:
            listed = range(min(len(self.groups), ask.top or _LISTED, 10))
            text = f"{lead} {listing(map(self._group, listed), 10)}."
        else:
            ends = ("lowest", "highest") if ask.lowest_first else ("highest", "lowest")
            text = (
                f"{lead} {ends[0]} at {self._group(0)}, then {self._group(1)}, and {ends[1]} at "
                f"{self._group(-1)}, of {value(f'len({self.answer})')} groups."
            )
        if not self.is_estimate:
            yield Finding(text, 1, "The figures are exact for this table.")
        elif self.test in self.facts.kept:
            yield Finding(text, 1, self._stability())
            yield Finding(self._verdict(), 1, advice=self._advice())
        else:
            why = "too many" if self.count > _MOST_TESTED else "too few, too small or too alike"
            yield Finding(text, 1, f"No test was made, as the groups are {why}.")

    def _group(self, place: int) -> str:
        statistic, table = self.ask.statistic, self.answer
        known = self.groups[place]
        estimate, low, high = (
            self.amount(f'{table}["{key}"].iloc[{place}]', known.get(key))
            for key in (statistic, "low", "high")
        )
        interval = f" (95% interval {low} to {high})" if place == 0 else f" ({low} to {high})"
        is_kept = place >= 0 or len(self.groups) == self.count  # a long table arrives cut
        has_interval = is_kept and known.get("low") is not None
        return f"**{estimate}** for {self._label(place)}{interval * has_interval}"

    def _label(self, place: int) -> str:
        label = f"{self.answer}.index[{place}]"
        if len(self.ask.by) > 1:
            return value(label, "code")
        return group_label(self.facts.table.columns[self.ask.by[0]], label)

    def _verdict(self) -> str:
        if self.ask.statistic == "share":
            return self.chi_squared_verdict()
        test = self.facts.series(self.test)
        at = {key: f"{self.test}[{literal(key)}]" for key in test}
        name, varied = "Kruskal-Wallis test", "ranks"
        if self._is_welch:
            name, varied = "Welch's t-test" if "gap" in test else "Welch's ANOVA", "values"
        effect = f"groups account for {value(at['explained'], '.1%')} of the variance in {varied}"
        strength = test["explained"] ** 0.5
        if "gap" in test:
            gap, low, high = (self.amount(at[key], test[key]) for key in ("gap", "low", "high"))
            cohen = "Cohen's d"
            strength = test[cohen] / (test[cohen] ** 2 + 4) ** 0.5  # as a correlation
            effect = (
                f"a gap of {gap}, 95% interval {low} to {high}; {cohen} {value(at[cohen], '.2f')}"
            )
        if test["groups"] < self.count:
            name += f" on the {value(at['groups'], 'd')} groups that have enough rows"
        evidence = f"{name}, {p_value(at['p'], test['p'])}; {effect}"
        return self.verdict(test["p"], strength, evidence)

    def _stability(self) -> str:
        table, end = self.answer, "lowest" if self.ask.lowest_first else "highest"
        text = (
            f"{self._label(0)} stays {end} in "
            f"{value(self.variable('stays'), '.0%')} of bootstrap resamples."
        )
        if min(group["rows"] for group in self.groups) < _SMALL_GROUP:
            smallest = value(f'{table}["rows"].min()')
            text += f" Small groups give rough figures, and the smallest here has only {smallest}."
        return text

    def _advice(self) -> str:
        if self.facts.series(self.test)["p"] >= SIGNIFICANT:
            return (
                "If a difference as large as the intervals allow would matter, collect more rows."
            )
        return (
            f"Before acting on the difference by {names(self.ask.by)}, check whether the groups "
            "also differ in something else that would explain it."
        )


class Crosstab(_CountsTested):
    title = "Cross the two columns"
    why = "Two categories are related if the mix of one changes with the other."
    results = ("answer", "test")

    def work(self) -> Iterator[Action]:
        title = f"Shares of {self.ask.measure:.30} within each {', '.join(self.ask.by):.30}"
        yield from self.cell("crosstab", title=title)

    def follow_ups(self) -> list[Work]:
        return [self._test]

    def _test(self) -> Iterator[Action]:
        if min(self.facts.kept[self.answer]["shape"]) > 1:
            yield from self.chi_squared(self.facts.kept[self.answer]["least expected"])

    def acceptance(self) -> list[str]:
        return ["observed.sum(axis=None) == len(rows)"]

    def findings(self) -> Iterator[Finding]:
        ask, measure = self.ask, markdown.code(self.ask.measure)
        if self.test not in self.facts.kept:
            both = names([ask.measure, *ask.by])
            yield Finding(f"One of {both} has a single value{ask.scope}, so nothing varies.", 1)
            return
        group, label = (value(f'{self.answer}["{key}"]', "code") for key in ("group", "value"))
        share, overall = (value(f'{self.answer}["{key}"]', ".1%") for key in ("share", "overall"))
        verdict = f"This compares the mix of {measure} by {names(ask.by)}{ask.scope}."
        yield Finding(f"{verdict} {self.chi_squared_verdict()}", 1)
        if self.facts.series(self.test)["p"] < SIGNIFICANT:
            yield Finding(
                f"{label} stands out most: it makes up **{share}** of the group {group}, against "
                f"{overall} of all rows.",
                1,
                "That combination was picked as the most extreme, so expect less in new data.",
            )
