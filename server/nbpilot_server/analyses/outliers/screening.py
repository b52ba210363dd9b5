"""The steps that judge the values: each column by itself, and then the columns together."""

from collections.abc import Iterator

from nbpilot_protocols.actions import Action, Report
from nbpilot_server.analyses.outliers import controls
from nbpilot_server.analyses.outliers.search import FEWEST_VALUES, SearchStep
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import Work, cell, check, say
from nbpilot_server.analyses.wording import names
from nbpilot_server.errors import Unanswerable


class Values(SearchStep):
    id = "values"
    title = "Take the numbers, and set codes aside"
    why = "A 999 that stands for a missing value is no measurement, however often it occurs."
    keeps = ("screened",)

    def work(self) -> Iterator[Action]:
        search, spec = self.search, self.spec
        yield from cell(
            "outliers/values",
            "grouped" if spec.series else "whole",
            self._labels == "labels" and "respelt",
            spec.time and ("periods" if spec.interval else "read"),
            spec.time and "dated",
            rows=search.rows,
            columns=search.columns,
            series=spec.series,
            spellings=search.spellings,
            labels=self._labels,
            time=spec.time,
            moments=spec.time and search.moments,
        )
        yield say(
            "Every finding gets a *score*: the number of standard deviations that would be as rare "
            "in normal data. It allows for the skew and the long tails of the ordinary values, and "
            "the cut-off allows for how many values are tested."
        )
        tests = "values.count().sum()" + " * 2" * (len(search.columns) > 1)
        yield from cell("outliers/tail")
        yield from cell("outliers/surprise", tests=Source(f"max({tests}, 10)"))
        yield say(
            "A code such as 999 or -1 is flagged where it stands apart." * (not spec.interval),
            "A value that fills much of a column, as zero often does, counts as ordinary. The "
            "rest is judged without such values.",
        )
        if not spec.interval:
            yield from cell("outliers/codes")
        yield from cell(
            "outliers/usable",
            spec.interval and "uncoded",
            spec.time and search.has_dates and "weekly",
            fewest=FEWEST_VALUES,
        )

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        rows, spec = self.search.rows, self.spec
        present = f"{rows}[{literal(self.search.columns)}].notna()"
        if spec.time:
            present += "[when.notna()]"
        criteria = [
            check(
                f"values.count().equals({present}.sum())",
                f"Each column's values{' that have a time' * bool(spec.time)} were all taken in.",
            ),
            check(
                "not (usable.notna() & coded).any(axis=None)",
                "No value that looks like a code for missing counts towards what is usual.",
            ),
            *controls.ON_THE_SCALE,
        ]
        if spec.series:
            distinct = f"len({self._labels}[{literal(spec.series)}].drop_duplicates())"
            criteria.append(
                check(
                    f"groups.nunique(dropna=False) == {distinct} and groups.ge(0).all()",
                    f"Every row is in a group, and there is one for each {names(spec.series)}.",
                )
            )
        return criteria

    @property
    def _labels(self) -> Source:
        """What the groups are read from."""
        return Source("labels" if self.search.spellings and not self.spec.interval else "rows")

    def _conclude(self) -> list[Action]:
        if not self.facts["screened"]["judged"]:
            within = f" within any one {names(self.spec.series)}" * bool(self.spec.series)
            raise Unanswerable(
                f"It takes {FEWEST_VALUES} values to tell what is usual, and there are fewer of "
                f"{names(self.search.columns)}{within}."
            )
        return []


class Alone(SearchStep):
    id = "alone"
    title = "Judge each column"
    why = "Medians and quantiles are not moved by the values that they are to judge."
    keeps = ("logged",)

    def work(self) -> Iterator[Action]:
        search, timing = self.search, "timed" if self.spec.time else "untimed"
        yield say(
            "A value's deviation is its distance from what is expected, in robust standard "
            "deviations. A column is judged in logarithms if its spread grows with its size."
        )
        yield from cell("outliers/spread")
        yield from cell("outliers/judge")
        yield from cell("outliers/knee", not self.spec.time and timing)
        by_days = self._by_days()
        yield from cell(
            "outliers/single",
            timing,
            "by_days" if by_days else "as_they_are",
            sums=by_days,
            kind=search.kind,
        )

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def _conclude(self) -> Iterator[Action]:
        if logged := self.facts["logged"]:
            yield say(f"Judged by ratios and not by differences: {names(logged, 5)}.")

    def acceptance(self) -> list[str]:
        criteria = [
            check(
                "(scores.notna() == usable[scores.columns].notna()).all(axis=None)",
                "Every value that can be judged has a score, and no other has.",
            ),
            check(
                "sum(map(len, findings)) == coded.sum().sum() + (scores > CUT).sum().sum()",
                "Single columns gave as many flags as there are codes and too high scores.",
            ),
            controls.OF_SPREADS,
        ]
        if not self.spec.time:
            criteria.append(
                check(
                    "all((side * (x - expected[name]) > 1e-9 * (x.abs() + knees[name]))"
                    ".groupby(groups).sum().le(x.groupby(groups).count() / 2).all()"
                    " for name in expected.columns[:10] for x in [usable[name]]"
                    " for side in (1, -1))",
                    "No more than half of the values lie on either side of what is expected of "
                    "them, in up to ten columns tried.",
                )
            )
        return criteria

    def _by_days(self) -> list[str]:
        """The monthly totals that gather day by day, so that February falls short."""
        if self.spec.interval != "month" or self.facts["span"]["times in each"] < 15:
            return []
        return [name for name in self.search.columns if self.search.aggregates.get(name) != "mean"]


class Together(SearchStep):
    id = "together"
    title = "Judge the columns together"
    why = "Two values can each be ordinary, and yet never occur together."
    keeps = ("related",)
    is_essential = False

    def is_needed(self) -> bool:
        return len(self.search.columns) > 1

    def work(self) -> Iterator[Action]:
        yield from cell("outliers/partners")

    def follow_ups(self) -> list[Work]:
        return [self._relate]

    def acceptance(self) -> list[str]:
        apart = "all(name not in others for name, others in partners.items())"
        return [check(apart, "No column is foretold from itself.")]

    def _relate(self) -> Iterator[Action]:
        related = self.facts["related"]
        if related["partnered"]:
            yield say(
                "Each column is foretold from the few that say most about it, its partners. Values",
                "that are flagged already take no part.",
            )
            yield from cell("outliers/resistant")
            yield from cell("outliers/relations", self.search.kind != "column" and "context")
            yield Report(requires=[controls.OF_RELATIONS])
        else:
            yield say("No column foretells another, so there is no relation for a row to break.")
        # In time, columns that move as one still differ by how each was smoothed.
        has_rows = related["full"] >= 30 + 5 * related["dense"]
        if related["dense"] > 1 and has_rows and not self.spec.time:
            yield say(
                "A row can also be a little off in many columns, or lie between clusters. That "
                "shows in how far it is from the nearest twentieth of the rows."
            )
            yield from cell("outliers/distance")
            yield Report(requires=[_FURTHEST_BY_HAND])


_FURTHEST_BY_HAND = check(
    "np.isclose(distance.max(), np.sort(np.linalg.norm((Z.loc[landmarks.index]"
    " - Z.loc[distance.idxmax()]) @ whitening, axis=1))[near.n_neighbors - 1], atol=1e-4)",
    "The distance of the most isolated row matches a second computation.",
)
