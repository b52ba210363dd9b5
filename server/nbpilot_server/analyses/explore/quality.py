"""Values that are missing, and values that lie far from the rest."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.explore.step import SIGNIFICANT, Finding, Step, located
from nbpilot_server.analyses.explore.survey import FEWEST_ROWS
from nbpilot_server.analyses.render import Source
from nbpilot_server.analyses.step import cell, say, section, value
from nbpilot_server.analyses.wording import names

_MOST_COMPARED = 60
_GROSS_DISTANCE = 5
"""Nearer than this, ordinary noise gives an outlier now and then."""


class Missing(Step):
    id, title, topic = "missing", "Map the missing values", "missing"
    why = "Every later figure rests only on the rows that have a value."
    keeps = ("worst_gaps", "together")

    @property
    def count(self) -> int:
        return sum(column.missing > 0 for column in self.survey.columns.values())

    def is_needed(self) -> bool:
        return self.count > 0 and "overview" in self.facts.kept

    def work(self) -> Iterator[Action]:
        yield section("Missing values")
        yield from cell("explore/missing", has_several=self.count > 1)

    def acceptance(self) -> list[str]:
        return ["len(gaps) > 0", "complete_rows == len(data.dropna())"]

    def findings(self) -> Iterator[Finding]:
        worst, share = next(iter(self.facts.series("worst_gaps").items()))
        name = markdown.code(worst)
        part = value(located("gaps", worst), ".1%" if share > 1e-3 else ".4%")
        text = f"{name} is missing in {part} of rows"
        if others := self.facts.kept.get("together", [])[1:]:
            text += f", the very same rows as {names(others, 4)}"
        if self.count > 1:
            text += (
                f". In all, {value('len(gaps)')} columns have gaps, and "
                f"{value('complete_rows / len(data)', '.1%')} of rows are complete"
            )
        advice = f"Find out what a gap in {name} means before filling or dropping it."
        yield Finding(f"{text}.", min(0.7, 0.15 + 2 * share), advice=advice * (share >= 0.05))


class GapLinks(Step):
    id, title, topic = "gap_links", "See whether the gaps are random", "missing"
    why = "If gaps go with another column, dropping those rows biases the rest."
    keeps = ("links",)

    @property
    def names(self) -> list[str]:
        gaps, rows = self.facts.series("worst_gaps"), self.survey.screen.rows
        return [n for n, share in gaps.items() if min(share, 1 - share) * rows >= FEWEST_ROWS][:5]

    def is_needed(self) -> bool:
        return bool(self.names) and "leading" in self.facts.kept

    def work(self) -> Iterator[Action]:
        screen = self.survey.screen
        is_wide = len(screen.numbers) + len(screen.categories) > _MOST_COMPARED
        yield section("Are the gaps random?")
        yield from cell(
            "explore/gap_causes",
            names=self.names,
            others=Source("sample.columns" + f"[:{_MOST_COMPARED}]" * is_wide),
        )

    def acceptance(self) -> list[str]:
        return ['links["strength"].between(0, 1.001).all()']

    def findings(self) -> Iterator[Finding]:
        links = [
            (link["gaps in"], link["go with"])
            for link in self.facts.frame("links").values()
            if link["adjusted p"] < SIGNIFICANT and link["strength"] >= 0.1
        ]
        if not links:
            yield Finding(
                f"The gaps in {names(self.names)} go with none of the columns compared. They may "
                "still depend on the missing value itself, which no data can show."
            )
        for rank, link in enumerate(links[:3]):
            gaps, other = map(markdown.code, link)
            strength = located('links.set_index(["gaps in", "go with"])', link, "strength")
            yield Finding(
                f"The gaps in {gaps} are not random: they go with {other} (strength "
                f"{value(strength, '.2f')}).",
                0.55 * (rank == 0),
                advice=f"Do not just drop the rows that lack {gaps}: that would shift {other}.",
            )


class Outliers(Step):
    id, title, topic = "outliers", "Look for outliers", "outliers"
    why = "One wrong value can move a mean or a fitted line."
    keeps = ("outliers",)

    def is_needed(self) -> bool:
        return self.survey.has_patterns and bool(self.survey.screen.numbers)

    def work(self) -> Iterator[Action]:
        yield section("Outliers")
        yield say("A value counts as far out at three interquartile ranges beyond the quartiles.")
        yield from cell("explore/outliers")

    def acceptance(self) -> list[str]:
        return ['all(data.at[r, n] == v for n, r, v in outliers[["row", "farthest"]].itertuples())']

    def findings(self) -> Iterator[Finding]:
        found = list(self.facts.frame("outliers").items())
        if not found and "outliers" in self.survey.reading.topics:
            yield Finding("No number has a value that lies far outside its quartiles.")
        for place, (column, outlier) in enumerate(found[:3]):
            at = {key: located("outliers", column, key) for key in outlier}
            name, row = markdown.code(column), value(at["row"], "d")
            lead = f"{value(at['values'])} far-out values, the farthest being"
            lead = lead if outlier["values"] > 1 else "one far-out value,"
            moves = abs(outlier["mean"] - outlier["mean without"]) > 0.01 * abs(outlier["mean"])
            is_gross = outlier["distance"] > _GROSS_DISTANCE
            mean, without = value(at["mean"]), value(at["mean without"])
            yield Finding(
                f"{name} has {lead} {value(at['farthest'])} at index {row}."
                + f" Its mean of {mean} would otherwise be {without}." * moves,
                min(0.85, outlier["distance"] / 25) * 0.6**place * is_gross,
                advice=f"Check {name} at index {row} against its source; no outlier was removed.",
            )
