"""Looks for segments, and settles how many are real."""

from collections.abc import Iterator
from typing import Any

from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.presenting import places_apart
from nbpilot_server.analyses.render import Source
from nbpilot_server.analyses.segment.preparing import SegmentStep
from nbpilot_server.analyses.step import Work, caption, cell, check, say, value
from nbpilot_server.analyses.wording import listing, names

MOST_COLUMNS = 30
MOST_SEGMENTS = 12
TRIES = 6


class Judged(SegmentStep):
    """A step that knows the verdict on each count."""

    @property
    def counts(self) -> dict[int, dict[str, Any]]:
        self.facts["counts"]
        return self.facts.frame("counts")

    @property
    def real(self) -> list[int]:
        return [count for count, row in self.counts.items() if row["stable"] and row["apart"]]

    @property
    def count(self) -> int:
        return self.spec.count or max(self.real, default=1)

    @property
    def is_sliced(self) -> bool:
        """Whether a count that the data does not bear out has to be cut by k-means."""
        return self.count > 1 and not self.counts.get(self.count, {}).get("stable")


class Screen(SegmentStep):
    id = "screen"
    title = "Set idle columns aside"
    why = "A column with one peak and no link to any other cannot part groups, only blur them."
    keeps = ("telling",)

    def work(self) -> Iterator[Action]:
        restated = list(self.restated)
        yield from cell(
            "segment/screen", bool(restated) and "restated", restated=restated, most=MOST_COLUMNS
        )

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def _conclude(self) -> Iterator[Action]:
        telling = self.facts["telling"]
        yield say(
            *(
                f"{names([one])} fixes {names([other])}, so the two count as one."
                for one, other in self.restated.items()
            ),
            f"The search is on {names(telling)}: each has two peaks, or a link to another."
            if telling
            else "No column has two peaks or a link to another, so the search is on all.",
        )


class Search(Judged):
    id = "search"
    title = "Find the count that holds up"
    why = "Clustering returns groups from any data, so they must beat those of data that has none."
    keeps = ("counts",)

    def work(self) -> Iterator[Action]:
        most = max(MOST_SEGMENTS, self.spec.count or 0)
        yield say(
            "Each segment is a cloud with its own centre, shape and size, so that small and long",
            "ones can be found.",
            "It also has its own shares of each category's levels." * bool(self.has_categories),
        )
        yield from cell("segment/mixture", self.has_categories)
        yield say(
            "One cloud can be cut anywhere. Two segments are apart only if the rows thin out",
            "between them, so the search starts from many pieces and joins those that are not.",
        )
        yield from cell("segment/gaps", self.has_categories)
        yield from cell("segment/search", pieces=most + 4)
        yield say(
            f"The search is run on {TRIES} draws of the {self.noun}. A segment's *stability*",
            "is how much of it the other draws find again, from 0 to 1. The same is done on data",
            "of this shape with no groups. A count is real if it is both stable and apart.",
            "The largest such count is taken." * (not self.spec.count),
        )
        columns = "telling" if self.facts["telling"] else "list(evidence.index)"
        yield from cell("segment/judge", tries=TRIES, most=most)
        yield from cell("segment/choose", columns=Source(columns))

    def acceptance(self) -> list[str]:
        """What stands for no groups must be as wide as the data, and none of its rows."""
        ours, theirs = "split(searched)", "split(cloud)"
        return [
            check(
                f"np.allclose(np.sort({theirs}[1], axis=0), np.sort({ours}[1], axis=0))",
                "The data with no groups has each label, if any, as often as the real data.",
            ),
            check(
                f"np.allclose({theirs}[0].std(axis=0), {ours}[0].std(axis=0), rtol=0.8)",
                "The data with no groups is roughly as widely spread as the real data.",
            ),
            check(
                f"not np.isin({theirs}[0], {ours}[0])[:, {ours}[0].std(axis=0) > 1e-9].any()",
                "The data with no groups copies none of the real data's numbers that vary.",
            ),
        ]


class CountsChart(Judged):
    id = "counts_chart"
    title = "Draw the evidence"
    why = "Real segments stand clear of the grey line on both sides."
    is_essential = False

    def is_needed(self) -> bool:
        return bool(self.counts)

    def work(self) -> Iterator[Action]:
        yield from cell("segment/counts_chart", every=1 + len(self.counts) // 8)
        real = listing(map(str, self.real))
        lead = "Splits into {} segments are" if len(self.real) > 1 else "Only the split into {} is"
        lead = lead.format(real) if real else "No number of segments is"
        yield caption(
            f"{lead} both stable and parted by a gap, which takes being above the dotted line on",
            f"both sides.\n\n{self._evidence()}".strip(),
            of="chart",
            part=None if self.count > 1 else "findings",
        )

    def _evidence(self) -> str:
        counts, count = self.counts, self.count
        if count == 1:
            count = max(counts, key=lambda each: counts[each]["stability"])
        if count not in counts:
            return ""

        def against(name: str, places: int) -> str:
            columns = name, f"{name} needed"
            form = f".{places_apart([counts[count][column] for column in columns], places)}f"
            found, needed = (value(f'counts.at[{count}, "{column}"]', form) for column in columns)
            return f"{found} (it must pass {needed})"

        return (
            f"With {count} segments{', the most stable split' * (self.count == 1)}, the weakest "
            f"has a stability of {against('stability', 2)}, and the weakest gap a depth, in "
            f"standard errors, of {against('gap', 1)}."
        )
