"""The steps that judge each column by itself."""

from collections.abc import Iterator

from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.outliers import controls
from nbpilot_server.analyses.outliers.search import FEWEST_VALUES, SearchStep
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import Work, cell, say, section
from nbpilot_server.analyses.wording import names
from nbpilot_server.errors import Unanswerable


class Values(SearchStep):
    id = "values"
    title = "Take the numbers, and set codes aside"
    why = "A 999 that stands for a missing value is no measurement, however often it occurs."
    keeps = ("screened",)

    def work(self) -> Iterator[Action]:
        search, spec = self.search, self.spec
        yield section("The values")
        yield from cell(
            "outliers/values",
            "grouped" if spec.series else "whole",
            spec.time and "dated",
            rows=search.rows,
            columns=search.columns,
            series=spec.series,
            when=search.when,
        )
        yield section("One scale for all")
        yield say(
            "Every finding gets a `score`: the number of standard deviations that would be as rare "
            "in normal data. It allows for the skew and the long tails of the ordinary values, and "
            "the cut-off allows for how many values are tested."
        )
        tests = "values.count().sum()" + " * 2" * (len(search.columns) > 1)
        yield from cell("outliers/surprise", tests=Source(f"max({tests}, 10)"))
        yield from cell("outliers/spread")
        yield section("Codes and heaps")
        yield from cell("outliers/codes" if not spec.interval else "outliers/no_codes")
        yield from cell("outliers/usable", fewest=FEWEST_VALUES)

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        rows, spec = self.search.rows, self.spec
        present = f"{rows}[{literal(self.search.columns)}].notna()"
        if spec.time:
            present += "[when.notna()]"
        criteria = [f"values.count().equals({present}.sum())", *controls.ON_THE_SCALE]
        if spec.series:
            distinct = f"len({rows}[{literal(spec.series)}].drop_duplicates())"
            criteria.append(f"groups.nunique() == {distinct} and groups.min() == 0")
        return criteria

    def _conclude(self) -> Iterator[Action]:
        if not self.facts["screened"]["judged"]:
            within = f" within any one {names(self.spec.series)}" * bool(self.spec.series)
            raise Unanswerable(
                f"It takes {FEWEST_VALUES} values to tell what is usual, and "
                f"{names(self.search.columns)} has fewer{within}."
            )
        yield from ()


class Alone(SearchStep):
    id = "alone"
    title = "Judge each column"
    why = "Medians and quantiles are not moved by the values that they are to judge."
    keeps = ("logged",)

    def work(self) -> Iterator[Action]:
        search = self.search
        titles = {"column": "In one column", "group": "Within groups", "time": "In time"}
        yield section(titles[search.kind])
        yield from cell(
            "outliers/single",
            "timed" if self.spec.time else "untimed",
            columns=Source("usable.columns[usable.count() > 0]"),
            kind=search.kind,
        )

    def acceptance(self) -> list[str]:
        criteria = [
            "(scores.notna() == usable[scores.columns].notna()).all(axis=None)",
            "sum(map(len, findings)) == coded.sum().sum() + (scores > CUT).sum().sum()",
        ]
        if not self.spec.time:
            # What is expected must halve each group: no more values lie above it than half.
            criteria.append(
                "all((side * (usable[name] - expected[name]) > 1e-9 * usable[name].abs())"
                ".groupby(groups).sum().le(usable[name].groupby(groups).count() / 2).all()"
                " for name in expected.columns[:10] for side in (1, -1))"
            )
        return criteria


class Together(SearchStep):
    id = "together"
    title = "Judge the columns together"
    why = "Two values can each be ordinary, and yet never occur together."
    keeps = ("related",)
    is_essential = False

    def is_needed(self) -> bool:
        return len(self.search.columns) > 1

    def work(self) -> Iterator[Action]:
        yield section("In combination")
        yield say("Values that are flagged already take no part in this.")
        yield from cell("outliers/partners")

    def follow_ups(self) -> list[Work]:
        return [self._relate]

    def acceptance(self) -> list[str]:
        return ["all(name not in others for name, others in partners.items())"]

    def _relate(self) -> Iterator[Action]:
        related = self.facts["related"]
        if related["partnered"]:
            yield from cell("outliers/relations", self.search.kind != "column" and "context")
        if related["dense"] > 1 and related["full"] >= 30 + 5 * related["dense"]:
            yield from cell("outliers/distance")
