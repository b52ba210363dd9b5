"""Values that are missing, and what their absence goes with."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, Shown
from nbpilot_server.analyses.explore.finding import Finding, located
from nbpilot_server.analyses.explore.survey import FEWEST_ROWS, Surveying
from nbpilot_server.analyses.inference.phrases import SIGNIFICANT
from nbpilot_server.analyses.presenting import share_format
from nbpilot_server.analyses.render import Source
from nbpilot_server.analyses.step import cell, check, section, value
from nbpilot_server.analyses.wording import listing, names

_MOST_COMPARED = 60
_LISTED = 5


class Missing(Surveying):
    id, title, topic = "missing", "Map the missing values", "missing"
    why = "Every later figure rests only on the rows that have a value."
    keeps = ("worst_gaps", "together", "complete_rows")

    @property
    def count(self) -> int:
        return sum(column.missing > 0 for column in self.survey.columns.values())

    def is_needed(self) -> bool:
        return self.count > 0

    def work(self) -> Iterator[Action]:
        yield section("Missing values")
        yield from cell("explore/missing", self.count > 1 and "several")

    def acceptance(self) -> list[str]:
        return [
            check(
                "np.allclose(gaps, 1 - data.count()[gaps.index] / len(data))",
                "Each column's share of missing values matches a second count.",
            ),
            check(
                "len(gaps) == data.count().lt(len(data)).sum()",
                "The number of columns with gaps matches a second count.",
            ),
            check(
                "complete_rows == len(data.dropna())",
                "The number of complete rows matches a second count.",
            ),
        ]

    @property
    def shows(self) -> Shown | None:
        return "chart" if self.count > 1 else None

    @property
    def legend(self) -> str:
        return "The columns with the most gaps, by the share of rows that lack a value."

    def findings(self) -> Iterator[Finding]:
        (worst, share), *others = self.facts.series("worst_gaps").items()
        name = markdown.code(worst)
        text = f"{name} is missing in {self._share(worst)} of rows"
        if others:
            if together := self.facts["together"]:
                more = ", among others" * (len(together) > 4)
                text += f", the very same rows as {names(together[:4])}{more}"
            if self.is_asked:
                shares = [f"{markdown.code(n)} ({self._share(n)})" for n, _ in others[:_LISTED]]
                text += f". Next come{'s' * (len(shares) == 1)} {listing(shares)}"
            complete = f"{value('complete_rows')} of the {value('len(data)')} rows have none"
            complete = complete if self.facts.kept.get("complete_rows", 1) else "every row has one"
            text += f". In all, {value('len(gaps)')} columns have gaps, and {complete}"
        advice = f"Find out what a gap in {name} means before filling or dropping it."
        yield Finding(f"{text}.", min(0.7, 0.15 + 2 * share), advice=advice * (share >= 0.05))

    def _share(self, name: str) -> str:
        return value(located("gaps", name), share_format(self.facts.series("worst_gaps")[name]))


class GapLinks(Surveying):
    id, title, topic = "gap_links", "See whether the gaps are random", "missing"
    why = "If gaps go with another column, dropping those rows biases the rest."
    keeps = ("links",)

    @property
    def names(self) -> list[str]:
        gaps, rows = self.facts.series("worst_gaps"), self.survey.screen.rows
        return [n for n, share in gaps.items() if min(share, 1 - share) * rows >= FEWEST_ROWS][:5]

    def is_needed(self) -> bool:
        return bool(self.names) and "relationships" in self.facts.done

    def work(self) -> Iterator[Action]:
        screen = self.survey.screen
        is_wide = len(screen.numbers) + len(screen.categories) > _MOST_COMPARED
        yield from cell(
            "explore/gap_causes",
            names=self.names,
            others=Source("sample.columns" + f"[:{_MOST_COMPARED}]" * is_wide),
        )

    def acceptance(self) -> list[str]:
        return [
            check(
                'links["rows"].tolist() == sample.count()[links["go with"]].tolist()',
                "Gaps were set against all the rows screened that have the other column.",
            )
        ]

    def findings(self) -> Iterator[Finding]:
        links = [
            (link["gaps in"], link["go with"])
            for link in self.facts.frame("links").values()
            if link["adjusted p"] < SIGNIFICANT and link["strength"] >= 0.1
        ]
        if not links:
            yield Finding(
                f"The gaps in {names(self.names)} go clearly with none of the columns compared. "
                "They may still depend on the missing value itself, which no data can show."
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
