"""Tests whether groups differ beyond chance, and whether the first stays first."""

from collections.abc import Iterator

from nbpilot_protocols import markdown, units
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.explore.answer import Answer
from nbpilot_server.analyses.explore.crosstab import (
    chi_squared,
    chi_squared_check,
    chi_squared_verdict,
    verdict,
)
from nbpilot_server.analyses.explore.finding import (
    Finding,
    change_unit,
    estimate,
    with_interval,
)
from nbpilot_server.analyses.explore.groups import FEWEST_TESTED, Groups, varies
from nbpilot_server.analyses.inference.phrases import SIGNIFICANT, p_value
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.step import cell, check, say, value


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
        return self.yes is None and all(map(varies, self.groups.tested))

    @property
    def has_gap(self) -> bool:
        return (
            self.is_needed() and self.groups.count == 2 and (self.is_welch or self.yes is not None)
        )

    def work(self) -> Iterator[Action]:
        known, size, repeats = self.groups.known, self.rows.size, self.groups.repeats
        if self.yes is None:
            part = "welch" if self.is_welch else "ranks"
            how = "lets each group have its own spread" if self.is_welch else "goes by ranks"
            yield say(
                f"The test {how}. Its p-value is how often chance alone would give differences",
                "this large.",
                part="method",
            )
            parts = part, repeats.unit and not self.has_gap and f"{part}_by_units"
            yield from cell(
                "explore/means_test", *parts, fewest=FEWEST_TESTED, inflation=repeats.inflation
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
            tested = f'groups.loc[groups["rows"] >= {FEWEST_TESTED}, "mean"].sort_index()'
            same = f"np.allclose([part.mean() for part in parts], {tested})"
            criteria = [check(same, "The groups that were tested have the means that are shown.")]
        if self.has_gap:
            gap = f'groups["{groups.statistic}"].sort_index().diff().iloc[1]'
            criteria += [
                check(
                    f'np.isclose(test["difference"], {gap})',
                    "The difference is that between the two groups' figures, the right way round.",
                ),
                check(
                    'test["low"] <= test["difference"] <= test["high"]',
                    "The difference lies inside its interval.",
                ),
            ]
        if self.has_gap and self.is_welch and not groups.repeats.unit:
            moments = '*groups[["mean", "std", "rows"]].to_numpy().flat, equal_var=False'
            same = f'np.isclose(test["p"], stats.ttest_ind_from_stats({moments}).pvalue)'
            criteria.append(check(same, "The p-value matches a second computation."))
        return criteria

    def findings(self) -> Iterator[Finding]:
        test, by = self.facts.series("test"), self.question.by
        if self.has_gap:
            first, second = (f"groups.index.sort_values()[{place}]" for place in (0, 1))
            scale, unit = (
                (1, change_unit(self.subject)) if self.yes is None else (100, units.POINTS)
            )
            gap, low, high = with_interval("test", "difference", test, unit, scale)
            yield Finding(
                f"The difference, {self.groups.label(second)} less {self.groups.label(first)}, is "
                f"**{gap}** (95% interval {low} to {high}).",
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
        return verdict(test, strength, f"{name}, {p_value(at['p'], test['p'])}; {effect}")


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
            check("resampled.columns.isin(groups.index).all()", "The redraws have no new groups."),
            check(
                "len(resampled.drop_duplicates()) > 1 or y.groupby(x).nunique().max() == 1",
                "The redraws differ from each other, unless no group's values vary.",
            ),
        ]

    def findings(self) -> Iterator[Finding]:
        text = (
            f"{self.groups.label('groups.index[0]')} is above all the other groups in "
            f"{value('leads.get(groups.index[0], 0) * len(resampled)', 'd')} of "
            f"{value('len(resampled)')} random redraws of the rows."
        )
        yield Finding(text, trust=text)
