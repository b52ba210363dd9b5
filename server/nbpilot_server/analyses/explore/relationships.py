"""Screens pairs of columns, picks the few that matter, and tries them on halves of the rows."""

from collections.abc import Iterator
from math import comb
from typing import Any

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, Shown
from nbpilot_server.analyses.explore.finding import (
    Finding,
    amount,
    degree,
    grid,
    group_label,
    located,
)
from nbpilot_server.analyses.explore.survey import FEWEST_ROWS, SHORTLIST, Surveying
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import cell, check, say, value
from nbpilot_server.analyses.wording import listing, names

_MOST_LEADING = 6
_MOST_DRAWN = 2
_TWIN_STRENGTH = 0.98
_HOLDS = 0.9


def _of_pair(table: str, pair: dict[str, Any], key: str) -> str:
    return located(f'{table}.set_index(["a", "b"])', (pair["a"], pair["b"]), key)


class Relationships(Surveying):
    id, title, topic = "relationships", "Rank the relationships", "relation"
    why = "Among many pairs some look related by chance, so each must clear a higher bar."
    keeps = ("leading", "twins", "comparisons", "level")

    def is_needed(self) -> bool:
        screen = self.survey.screen
        has_pairs = len(screen.numbers) + len(screen.categories) > 1
        return (
            self.survey.has_patterns and has_pairs and bool(screen.focus or not self.survey.focus)
        )

    def work(self) -> Iterator[Action]:
        screen, unit = self.survey.screen, self.survey.unit
        lists = ["categories"] * bool(screen.categories) + ["numbers"] * bool(screen.numbers)
        measures = [
            "Spearman's correlation for two numbers" * (len(screen.numbers) > 1),
            "the Kruskal-Wallis effect for a category and a number" * (len(lists) > 1),
            "Cramér's V for two categories" * (len(screen.categories) > 1),
        ]
        fewest, fewest_rows = (3, FEWEST_ROWS) if screen.rows < 100 else (5, 2 * FEWEST_ROWS)
        yield say(
            f"Strength runs from 0 to 1 in size: {listing(filter(None, measures))}.",
            f"A category's values with under {fewest} rows do not count, and what chance alone "
            "would give is taken off." * bool(screen.categories),
            f"Only pairs with {names(screen.focus)} are compared, as asked." * bool(screen.focus),
            "Only pairs that pass a Bonferroni correction for the number compared are reported.",
            part="method",
        )
        yield from cell(
            "explore/association",
            "sample" if screen.rows < self.survey.rows else "whole",
            screen.categories and "categories",
            len(screen.numbers) > 1 and "numbers",
            unit and "clustered",
            unit and screen.categories and "categories_by_units",
            unit and len(screen.numbers) > 1 and "numbers_by_units",
            columns=Source(" + ".join(lists)),
            rows=screen.rows,
            fewest=fewest,
            fewest_rows=fewest_rows,
        )
        if unit:
            yield say(
                f"Several rows share each {markdown.code(unit)}, so they count as fewer.",
                part="method",
            )
            yield from cell("explore/alike", "survey", frame=Source(self.survey.frame), unit=unit)
        yield from cell(
            "explore/screen",
            "shortlist" if screen.is_shortlisted else "focus" if screen.focus else "all",
            screen.is_shortlisted and screen.categories and "categories",
            shortlist=SHORTLIST,
            focus=screen.focus,
            fewest_rows=fewest_rows,
        )
        yield from cell(
            "explore/leading",
            len(lists) > 1 and "bands",
            "strongest" if screen.focus else "varied",
            twin_strength=_TWIN_STRENGTH,
            most=_MOST_LEADING,
        )

    def further_work(self) -> Iterator[Action]:
        if leading := list(self.facts.frame("leading").values())[:_MOST_DRAWN]:
            yield from cell(
                "explore/pair_plots",
                *map(self._kind, leading),
                self.survey.screen.rows > 3000 and "crowded",
                **grid(len(leading)),
                a=self.label_of("pair.a"),
                b=self.label_of("pair.b"),
            )

    @property
    def shows(self) -> Shown | None:
        return "chart" if self.facts.frame("leading") else None

    @property
    def has_the_chart(self) -> bool:
        return super().has_the_chart or not self.survey.topics

    @property
    def legend(self) -> str:
        pairs = list(self.facts.frame("leading").values())[:_MOST_DRAWN]
        drawn = listing(f"{markdown.code(p['b'])} by {markdown.code(p['a'])}" for p in pairs)
        return f"The leading relationship{'s' * (len(pairs) > 1)}: {drawn}."

    def _kind(self, pair: dict[str, Any]) -> str:
        categories = self.survey.screen.categories
        return ("numbers", "mixed", "categories")[sum(pair[end] in categories for end in "ab")]

    def acceptance(self) -> list[str]:
        screen = self.survey.screen
        count = len(screen.numbers) + len(screen.categories)
        others = count - len(screen.focus) if screen.focus else 0
        return [
            check(
                f"comparisons == {comb(count, 2) - comb(others, 2)}",
                "The correction for many comparisons counts every pair that was screened.",
            ),
            check(
                'all(np.isclose(rho, data.loc[sample.index, [a, b]].corr("spearman").iat[0, 1]) '
                'for a, b, rho in leading[["a", "b", "strength"]].itertuples(index=False) '
                'if sample[a].dtype != "category")',
                "Each leading correlation between two numbers matches a second computation.",
            ),
        ]

    def findings(self) -> Iterator[Finding]:
        leading, twins = self.facts.frame("leading"), list(self.facts.frame("twins").values())
        stability, trust = self.facts.frame("stability"), self._trust()
        for place, (index, pair) in enumerate(leading.items()):
            is_fragile = stability.get(index, {}).get("holds", 1) < _HOLDS
            weight = (0.4 + 0.6 * abs(pair["strength"])) * 0.7**place * (0.5 if is_fragile else 1)
            yield Finding(self._describe(pair), weight, trust)
        if twins:
            shown = listing(" with ".join(markdown.code(t[e]) for e in "ab") for t in twins[:3])
            shown += ", among others" * (len(twins) > 3)
            yield Finding(
                f"In these pairs one column all but determines the other: {shown}.",
                0.6 if leading else 0.9,
                trust,
                "Where one column follows from another, use only one of the two in a model.",
            )
        if not leading and not twins:
            focus = " or ".join(map(markdown.code, self.survey.screen.focus))
            none = f"None of the columns screened is clearly related to {focus}"
            none = none if focus else "No pair of the columns screened is clearly related"
            yield Finding(
                f"{none}, allowing for the number compared.",
                0.5,
                trust + " Weak links, and curves that rise and fall, can escape this screen.",
            )

    def _describe(self, pair: dict[str, Any]) -> str:
        a, b, word = markdown.code(pair["a"]), markdown.code(pair["b"]), degree(pair["strength"])
        strength = value(_of_pair("pairs", pair, "strength"), ".2f")
        x, y = (f"data[{literal(pair[end])}]" for end in "ab")
        match self._kind(pair):
            case "numbers":
                way = "rises" if pair["strength"] > 0 else "falls"
                a, b = (b, a) if pair["a"] in self.survey.focus else (a, b)
                return f"{b} {way} with {a} ({word}: Spearman {strength})."
            case "mixed":
                column = self.survey.columns[pair["b"]]
                is_level = [pair["a"], pair["b"]] in self.facts.kept.get("level", [])
                statistic = "median" if column.distinct > 20 and not is_level else "mean"
                # From all rows and all values, though the strength may rest on fewer.
                centres = f"{y}.groupby({x}).{statistic}()"
                low, high = (
                    f"{amount(column, f'{centres}.{end}()')} for "
                    + group_label(self.survey.columns[pair["a"]], f"{centres}.idx{end}()")
                    + f" (n = {value(f'{y}[{x} == {centres}.idx{end}()].count()')})"
                    for end in ("min", "max")
                )
                span = f"from a {statistic} of {low} to {high}"
                return f"{b} differs by {a} ({word}: {strength}), {span}."
        return f"{a} goes with {b} ({word}: Cramér's V {strength})."

    def _trust(self) -> str:
        survey, screen = self.survey, self.survey.screen
        text = ""
        if self.facts.kept["comparisons"] > 1:
            text = (
                f"{value('comparisons')} pairs of columns were screened, and only those that stand "
                "out even among so many are reported."
            )
        if survey.unit:
            text += (
                f" The tests allow for the rows of one {markdown.code(survey.unit)} being alike."
            )
        if screen.rows < survey.rows:
            text += (
                f" Pairs were measured on a seeded random sample of {value('len(sample)')} rows."
            )
        if screen.is_shortlisted:
            text += f" Of the pairs of numbers, only the {SHORTLIST} strongest were tested."
        if survey.too_varied:
            text += f" Not screened, for too many different values: {names(survey.too_varied, 4)}."
        return text.strip()


class Stability(Surveying):
    id, title = "stability", "Try the leading relationships on halves"
    why = "A finding that a few rows carry will not survive in half of the data."
    keeps = ("stability",)
    part = "method"

    def is_needed(self) -> bool:
        return bool(self.facts.frame("leading")) and self.survey.screen.rows >= 3 * FEWEST_ROWS

    def work(self) -> Iterator[Action]:
        affordable = self.survey.budget / 10 / (_MOST_LEADING * self.survey.screen.seconds_per_pair)
        yield say(
            "Each leading pair is measured again on random halves of the rows; `low` and `high`",
            "enclose nine in ten of the results.",
            part="notebook",
        )
        yield from cell("explore/stability", halves=max(20, min(100, int(affordable))))

    def acceptance(self) -> list[str]:
        return [
            check(
                "strengths.columns.equals(leading.index)",
                "Every leading pair was measured again on halves of the rows.",
            ),
            check(
                "len(strengths.drop_duplicates()) > 1 or strengths.isna().all(axis=None)",
                "Those halves gave different results, if any, and so were not all the same rows.",
            ),
        ]

    def findings(self) -> Iterator[Finding]:
        pairs = list(self.facts.frame("stability").values())
        halves = f"of {value('len(strengths)')} random halves of the rows"
        fragile = [
            f"{markdown.code(pair['a'])} with {markdown.code(pair['b'])} in "
            + value(_of_pair("stability", pair, "holds"), ".0%")
            for pair in pairs
            if pair["holds"] < _HOLDS
        ]
        holding = "Each leading relationship keeps its direction and at least half its strength in"
        if fragile:
            text = (
                "Treat these as leads only, since they have enough rows and keep half their "
                f"strength in just a part {halves}: {listing(fragile)}."
            )
        elif all(pair["holds"] == 1 for pair in pairs):
            text = f"{holding} every one {halves}."
        else:
            least = value('stability["holds"].min()', ".0%")
            text = f"{holding} {least} or more {halves}."
        yield Finding(text, trust=text * bool(fragile))
