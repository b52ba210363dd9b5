"""Whether the rows fall into separate clusters. Usually they do not, and it says so."""

from collections.abc import Iterator

from nbpilot_protocols.actions import Action, Shown
from nbpilot_server.analyses.explore.finding import Finding, amount
from nbpilot_server.analyses.explore.survey import Surveying
from nbpilot_server.analyses.presenting import rounding_note
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.step import cell, check, value
from nbpilot_server.analyses.wording import names

_FEWEST_ROWS = 60
_MOST_ROWS = 2000
_MOST_COLUMNS = 10
_LEAST_LEAD = 0.1
_LEAST_AGREEMENT = 0.8
_HIGHEST_VALLEY = 0.4


class Segments(Surveying):
    id, title, topic = "segments", "Look for segments", "segments"
    why = "Clustering always returns groups, so they must beat what one cloud of points gives."
    keeps = ("fits", "telling", "likeness", "segment_shares")

    @property
    def columns(self) -> list[str]:
        """Well-filled, smooth columns: steps and spikes would make clusters of their own."""
        rows, chosen, gaps, spiked = self.survey.rows, [], 0, self.facts.series("spiked")
        for column in (self.survey.columns[name] for name in self.survey.screen.numbers):
            commonest = max((count for _, count in column.counts or []), default=0)
            is_spiked = column.name in spiked or commonest >= self.facts.loaded.rows / 4
            if column.distinct > 15 and not is_spiked and gaps + column.missing < rows / 4:
                chosen.append(column.name)
                gaps += column.missing
        return chosen[:_MOST_COLUMNS]

    def is_needed(self) -> bool:
        survey = self.survey
        is_possible = survey.has_patterns and survey.has_sklearn
        return is_possible and survey.rows >= _FEWEST_ROWS and len(self.columns) > 1

    def work(self) -> Iterator[Action]:
        part = self.survey.rows > _MOST_ROWS and "sample"
        yield from cell("explore/segment_points", part, names=self.columns, most=_MOST_ROWS)
        yield from cell("explore/segments")

    @property
    def best(self) -> int:
        """The number of segments that beats one cloud by most and is found again, or 0."""
        leads = {
            k: fit["silhouette"] - fit["one cloud"]
            for k, fit in self.facts.frame("fits").items()
            if fit["agreement"] >= _LEAST_AGREEMENT and fit["valley"] <= _HIGHEST_VALLEY
        }
        return next((k for k in leads if leads[k] == max(*leads.values(), _LEAST_LEAD)), 0)

    def further_work(self) -> Iterator[Action]:
        if self.best:
            part = self.survey.screen.categories and "categories"
            across, up = (self.label_of(f"telling[{n}]") for n in (0, 1))
            yield from cell("explore/segment_profiles", part, k=self.best, across=across, up=up)

    def acceptance(self) -> list[str]:
        return [
            check("np.allclose(points.std(axis=0), 1)", "The columns clustered are on one scale."),
            check("fits.notna().all(axis=None)", "Each number of segments tried got its scores."),
        ]

    @property
    def shows(self) -> Shown | None:
        return "chart" if self.best else None

    @property
    def legend(self) -> str:
        return f"The segments by {names(self.facts['telling'])}, the columns that part them most."

    def findings(self) -> Iterator[Finding]:
        rows = f"{value('len(measured)')} rows that have them all"
        rows = f"a seeded sample of {rows}" if self.survey.rows > _MOST_ROWS else f"the {rows}"
        basis = f"{names(self.columns, 4)}, in {rows}"
        if not (k := self.best):
            yield Finding(
                f"There are no distinct segments in {basis}: no split into two to five groups is "
                "both clear and found again in halves of the rows."
            )
            return
        telling = self.facts.kept["telling"]
        segments = [
            " and ".join(
                amount(self.survey.columns[name], f"profiles.at[{number}, {literal(name)}]")
                for name in telling
            )
            + f" (for {value(f'segment_shares[{number}]', '.0%')})"
            for number in range(1, k + 1)
        ]
        likeness = self.facts.series("likeness") if self.survey.screen.categories else {}
        shares = self.facts.series("segment_shares").values()
        note = rounding_note(shares, 0) if shares else ""
        alike = [name for name, index in likeness.items() if index >= 0.5]
        yield Finding(
            f"The {value('len(measured)')} rows clustered fall into {k} segments"
            + f", which largely follow {names(alike)}" * bool(alike)
            + f". Their medians of {names(telling)} are {'; '.join(segments)}."
            + f" {note}" * bool(note),
            0.6 if alike else 0.8,
            f"The segments rest on {basis}. Other columns could group the rows in another way.",
            "Look at the segments one by one: a figure for all rows may describe none of them.",
        )
