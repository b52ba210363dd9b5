"""Answers about one column: how its numbers, its labels or its dates are spread."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.explore.answer import SHOWN, Answer
from nbpilot_server.analyses.explore.finding import Finding, bins
from nbpilot_server.analyses.presenting import rounding_note, share_format
from nbpilot_server.analyses.step import caption, cell, check, value
from nbpilot_server.analyses.wording import listing

_LISTED = 8


class Distribution(Answer):
    id, title = "distribution", "Describe the distribution"
    why = "One number would hide the spread and the shape."
    keeps = ("quantiles",)

    def work(self) -> Iterator[Action]:
        name = self.subject.name
        yield from cell(
            "explore/distribution", y=self.y, bins=bins(self.rows.size), label=self.axis_of(name)
        )
        low, high = (self.figure(f'quantiles["{end}"]') for end in ("5%", "95%"))
        yield caption(
            f"About nine in ten values of {markdown.code(name)} lie between {low} and {high}.",
            of="chart",
            part="answer",
        )

    def acceptance(self) -> list[str]:
        told, y = 'quantiles[["min", "25%", "50%", "75%", "max"]]', self.y
        return [
            check(
                f"np.allclose({told}, np.percentile({y}, [0, 25, 50, 75, 100]))",
                "The median, the quartiles and the extremes match a second computation.",
            ),
            check(
                f'np.isclose(quantiles["mean"], math.fsum({y}) / len({self.rows.variable}))',
                "The mean matches a second computation.",
            ),
        ]

    def findings(self) -> Iterator[Finding]:
        known = self.facts.series("quantiles")
        shown = {key: self.figure(f'quantiles["{key}"]') for key in known}
        upper, lower = known["95%"] - known["50%"], known["50%"] - known["5%"]
        tail = "high" if upper > 2 * lower else "low" if lower > 2 * upper else ""
        yield Finding(
            f"{markdown.code(self.subject.name)} has a median of **{shown['50%']}** "
            f"and a mean of {shown['mean']}. The middle half lies between {shown['25%']} and "
            f"{shown['75%']}, and all between {shown['min']} and {shown['max']}."
            + f" It has a long tail of {tail} values."
            * bool(tail),
            1,
        )


class Counts(Answer):
    id, title, table = "counts", "Count the values", "counts"
    why = "A category is described by how often each of its values occurs."
    keeps = ("commonest",)

    def work(self) -> Iterator[Action]:
        name = self.subject.name
        yield from cell("explore/counts", y=self.column(name), shown=SHOWN, label=name[:28])
        yield caption(
            f"The number of rows for each value of {markdown.code(name)}, the commonest first.",
            of="chart",
            part="answer",
        )
        yield from self.save("counts", [name])

    def acceptance(self) -> list[str]:
        column = self.column(self.subject.name)
        return [
            check(
                f'counts["rows"].to_dict() == {column}.groupby({column}).size().to_dict()',
                "The rows of each value match a second count.",
            ),
            check('counts["rows"].is_monotonic_decreasing', "The commonest values come first."),
            self.is_saved("counts"),
        ]

    def findings(self) -> Iterator[Finding]:
        name, kept = markdown.code(self.subject.name), self.facts["commonest"]
        total, known = kept["shape"][0], kept["data"][:_LISTED]
        if total > _LISTED and all(rows == 1 for rows, _ in known[:1]):
            yield Finding(f"Each of the {value('len(counts)')} values of {name} occurs once.", 1)
            return
        counts = [
            f"{value(f'counts.index[{place}]', 'code')} has {value(f'counts.iat[{place}, 0]')} "
            f"({value(f'counts.iat[{place}, 1]', share_format(share))})"
            for place, (_, share) in enumerate(known)
        ]
        text = f"Of the {value(f'len({self.rows.variable})')} values of {name}, {listing(counts)}."
        if total > len(known):
            text += (
                f" In all there are {value('len(counts)')} different ones, and none of the "
                f"others has more than {value(f'counts.iat[{len(known)}, 0]')}."
            )
        note = rounding_note([share for _, share in known], 1) * (total == len(known))
        is_plain = all(share_format(share) == ".1%" for _, share in known)
        yield Finding(f"{text} {note * is_plain}".strip(), 1)


class Dates(Answer):
    id, title = "dates", "See what the dates cover"
    why = "A stretch with no rows changes what any figure over time means."

    def work(self) -> Iterator[Action]:
        name = self.subject.name
        yield from cell("explore/dates", y=self.y, bins=bins(self.rows.size), label=name[:40])
        yield caption(
            f"The number of rows in each equal stretch of {markdown.code(name)}.",
            of="chart",
            part="answer",
        )

    def acceptance(self) -> list[str]:
        return [
            check(
                f"moments.tolist() == sorted(set({self.y}))", "Each date is counted once, in order."
            )
        ]

    def findings(self) -> Iterator[Finding]:
        first, last = (value(f'str(moments[{at}]).removesuffix(" 00:00:00")') for at in (0, -1))
        yield Finding(
            f"{markdown.code(self.subject.name)} runs from **{first}** to **{last}**, with "
            f"{value('len(moments)')} different values. The longest step from one to the next, "
            f"in days, is {value('longest_step')}.",
            1,
        )
