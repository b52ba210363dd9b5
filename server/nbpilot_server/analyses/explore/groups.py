"""Sets the means or shares of groups side by side, and tests whether they differ beyond chance."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server import roles
from nbpilot_server.analyses.explore.answer import Answer
from nbpilot_server.analyses.explore.crosstab import (
    chi_squared,
    chi_squared_check,
    chi_squared_verdict,
    verdict,
)
from nbpilot_server.analyses.explore.finding import Finding, estimate, group_label
from nbpilot_server.analyses.explore.units import Repeats
from nbpilot_server.analyses.inference.phrases import SIGNIFICANT, p_value
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.step import cell, say, value
from nbpilot_server.analyses.wording import listing

_LISTED = 6
_MOST_UNBANDED = 24  # the hours of a day
_MOST_TESTED = 200
_FEWEST_TESTED = 3
_SMALL_GROUP = 10


def _varies(group: dict[str, float]) -> bool:
    return group["std"] > 1e-9 * abs(group["mean"])


class Groups(Answer):
    id, title, table = "groups", "Compare the groups", "groups"
    why = "A difference between groups means little without its size and its uncertainty."
    keeps = ("groups",)

    @property
    def statistic(self) -> str:
        return "mean" if self.yes is None else "share"

    @cached_property
    def repeats(self) -> Repeats:
        return Repeats(self.rows, self.question)

    @cached_property
    def known(self) -> list[dict[str, Any]]:
        """From the highest down. A very long table arrives cut."""
        return list(self.facts.frame("groups").values())

    @property
    def count(self) -> int:
        return int(self.facts["groups"]["shape"][0])

    @property
    def is_banded(self) -> bool:
        by = self.facts.table.columns[self.question.by]
        return roles.is_amount(by) and by.distinct > _MOST_UNBANDED

    @property
    def labels(self) -> str:
        return "x" if self.is_banded else self.x

    def work(self) -> Iterator[Action]:
        by = self.facts.table.columns[self.question.by]
        if self.is_banded:
            yield say(f"{markdown.code(by.name)} has many values, so it is cut at its fifths.")
        yield from cell(
            "explore/groups",
            self.statistic,
            self.is_banded and "banded",
            self.repeats.unit and "clustered",
            self.repeats.unit and self.statistic == "share" and "clipped",
            "ordered" if by.kind == "number" else "ranked",
            x=self.x,
            y=self.y,
            statistic=self.statistic,
            shown=_MOST_UNBANDED,
            quantity=f"{self.axis_label}, with 95% intervals",
            label=by.name[:40],
            title=f"{self.subject.name:.30} by {by.name:.30}",
        )
        yield from self.save("groups", [by.name])

    def acceptance(self) -> list[str]:
        figure, parts = (
            f'groups["{self.statistic}"]',
            f"{self.y}.groupby({self.labels}, observed=True)",
        )
        return [
            f'groups["rows"].to_dict() == {parts}.size().to_dict()',
            f'groups["rows"].sum() == len({self.rows.variable})',
            f"np.allclose({figure}.sort_index(), {parts}.agg(math.fsum) / {parts}.size())",
            f"{figure}.is_monotonic_decreasing",
            self.is_saved("groups"),
        ]

    def findings(self) -> Iterator[Finding]:
        lead = f"The {self.quantity} by {markdown.code(self.question.by)}, with 95% intervals,"
        if self.count <= _LISTED:
            text = f"{lead} is {listing(map(self._group, self._order))}."
        else:
            text = (
                f"{lead} runs from {self._group(0)} and {self._group(1)} down to "
                f"{self._group(-1)}, over {value('len(groups)')} groups."
            )
        trust = []
        if self.count > len(self.known) or any(g["rows"] < _SMALL_GROUP for g in self.known):
            smallest = value('groups["rows"].min()')
            trust.append(f"Small groups give rough figures, and the smallest here has {smallest}.")
        if not self.is_testable:
            why = "too many" if self._are_too_many else "too few, too small or too alike"
            trust.append(f"No test was made, as the groups are {why}.")
        yield Finding(text, 1, " ".join(trust))

    @property
    def _order(self) -> list[int]:
        """Numbers are told from the least up, and labels from the highest figure down."""
        labels = list(self.facts.frame("groups"))
        if self.is_banded:
            labels = [float(band[1:].partition(",")[0]) for band in labels]
        is_ordered = self.facts.loaded.columns[self.question.by].kind == "number"
        return sorted(range(self.count), key=labels.__getitem__ if is_ordered else None)

    def label(self, expression: str) -> str:
        return group_label(self.facts.loaded.columns[self.question.by], expression)

    @property
    def tested(self) -> list[dict[str, Any]]:
        return [group for group in self.known if group["rows"] >= _FEWEST_TESTED]

    @property
    def is_testable(self) -> bool:
        if not self.has_run or self.count < 2 or self._are_too_many:
            return False
        if self.repeats.unit and sum(group["low"] is not None for group in self.known) < 2:
            return False
        if self.statistic == "share":
            return 0 < sum(group["hits"] for group in self.known) < self.rows.size
        medians = {group["median"] for group in self.tested}
        return len(self.tested) > 1 and (len(medians) > 1 or any(map(_varies, self.tested)))

    @property
    def _are_too_many(self) -> bool:
        return self.count > min(_MOST_TESTED, len(self.known))

    def _group(self, place: int) -> str:
        figure, low, high = (
            self.amount(f'groups["{key}"].iloc[{place}]') for key in (self.statistic, "low", "high")
        )
        text = f"**{figure}** for {self.label(f'groups.index[{place}]')}"
        if place < 0 and self.count > len(self.known):
            return text
        if self.known[place]["low"] is None:
            return f"{text} (one {'unit' if self.repeats.unit else 'row'})"
        return f"{text} ({low} to {high})"


class _OfGroups(Answer):
    is_essential = False

    def __init__(self, groups: Groups) -> None:
        super().__init__(groups.rows, groups.question)
        self.groups = groups

    def is_needed(self) -> bool:
        return self.groups.is_testable


class Difference(_OfGroups):
    id, title = "difference", "Test the difference"
    why = "Groups always differ a little, by chance alone."
    keeps = ("test",)

    @property
    def is_welch(self) -> bool:
        """Welch's test weighs each group by its variance, so none may be constant."""
        return self.yes is None and all(map(_varies, self.groups.tested))

    @property
    def has_gap(self) -> bool:
        return (
            self.is_needed() and self.groups.count == 2 and (self.is_welch or self.yes is not None)
        )

    def work(self) -> Iterator[Action]:
        known, size, repeats = self.groups.known, self.rows.size, self.groups.repeats
        if self.yes is None:
            part = "welch" if self.is_welch else "ranks"
            parts = part, repeats.unit and not self.has_gap and f"{part}_by_units"
            yield from cell(
                "explore/means_test", *parts, fewest=_FEWEST_TESTED, inflation=repeats.inflation
            )
        else:
            hits = sum(group["hits"] for group in known)
            yield from chi_squared(
                min(g["rows"] for g in known) * min(hits, size - hits) / size, repeats
            )
        if self.has_gap:
            yield from cell(f"explore/{self.groups.statistic}_gap")
        if self.has_gap and repeats.unit:
            yield say("That took the rows as independent. This goes by their units:")
            yield from cell("explore/clustered_gap")

    def acceptance(self) -> list[str]:
        groups = self.groups
        if self.yes is not None:
            criteria = [chi_squared_check(groups.labels, self.y)]
        else:
            tested = f'groups.loc[groups["rows"] >= {_FEWEST_TESTED}, "mean"].sort_index()'
            criteria = [f"np.allclose([part.mean() for part in parts], {tested})"]
        if self.has_gap:
            gap = f'groups["{groups.statistic}"].sort_index().diff().iloc[1]'
            criteria.append(f'np.isclose(test["difference"], {gap})')
            criteria.append('test["low"] <= test["difference"] <= test["high"]')
        if self.has_gap and self.is_welch and not groups.repeats.unit:
            moments = '*groups[["mean", "std", "rows"]].to_numpy().flat, equal_var=False'
            criteria.append(f'np.isclose(test["p"], stats.ttest_ind_from_stats({moments}).pvalue)')
        return criteria

    def findings(self) -> Iterator[Finding]:
        test, by = self.facts.series("test"), self.question.by
        if self.has_gap:
            first, second = (f"groups.index.sort_values()[{place}]" for place in (0, 1))
            scale, unit = ("", "") if self.yes is None else ("100 * ", " points")
            gap, low, high = (
                value(f'{scale}test["{key}"]') for key in ("difference", "low", "high")
            )
            yield Finding(
                f"The difference, {self.groups.label(second)} less {self.groups.label(first)}, is "
                f"**{gap}{unit}** (95% interval {low} to {high}).",
                1,
                estimate=estimate(by, "difference", "test", "difference", second),
            )
        advice = (
            f"Before acting on the difference by {markdown.code(by)}, check whether the groups "
            "also differ in something else that would explain it."
            if test["p"] < SIGNIFICANT
            else "If a difference as large as the intervals allow would matter, collect more rows."
        )
        name = "jackknife over units" if self.has_gap and self.groups.repeats.unit else ""
        text = self._verdict(test, name) if self.yes is None else chi_squared_verdict(test, name)
        yield Finding(text, 1, advice=advice)

    def _verdict(self, test: dict[str, float], method: str) -> str:
        at = {key: f"test[{literal(key)}]" for key in test}
        name, varied = ("Welch's ANOVA", "values") if self.is_welch else ("Kruskal-Wallis", "ranks")
        effect = f"groups account for {value(at['explained'], '.1%')} of the variance in {varied}"
        strength = test["explained"] ** 0.5
        if self.has_gap:
            name, cohen = method or "Welch's t-test", "Cohen's d"
            strength = test[cohen] / (test[cohen] ** 2 + 4) ** 0.5  # as a correlation
            effect = f"{cohen} {value(at[cohen], '.2f')}"
        if test["groups"] < self.groups.count:
            name += f" on the {value(at['groups'], 'd')} groups that have enough rows"
        return verdict(test["p"], strength, f"{name}, {p_value(at['p'], test['p'])}; {effect}")


class Lead(_OfGroups):
    id, title = "lead", "See whether the first group stays first"
    why = "The highest of several groups often owes its place to chance."

    def is_needed(self) -> bool:
        """For two groups, the interval of their difference says it. It redraws single rows."""
        return super().is_needed() and self.groups.count > 2 and not self.groups.repeats.unit

    def work(self) -> Iterator[Action]:
        affordable = int(self.facts.run.options.time_budget * 5e5 / self.rows.size)
        yield say("Would the same group come first in another sample? The rows are redrawn to see.")
        yield from cell("explore/lead", resamples=max(20, min(200, affordable)))

    def acceptance(self) -> list[str]:
        return [
            "resampled.columns.isin(groups.index).all()",
            "len(resampled.drop_duplicates()) > 1 or y.groupby(x).nunique().max() == 1",
        ]

    def findings(self) -> Iterator[Finding]:
        text = (
            f"{self.groups.label('groups.index[0]')} is above all the other groups in "
            f"{value('leads.get(groups.index[0], 0)', '.0%')} of bootstrap resamples."
        )
        yield Finding(text, trust=text)
