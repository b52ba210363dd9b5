"""Allows for several rows of one unit, and for a link that reverses within groups."""

from collections.abc import Collection, Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_protocols.specs import Explore
from nbpilot_server.analyses.explore.answer import Answer, Rows
from nbpilot_server.analyses.explore.finding import Finder, Finding
from nbpilot_server.analyses.explore.question import Question
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.inference import candidates, reversal
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import cell, check, value

_INFLATED = 1.25


def suspects(facts: Facts[Explore], used: Collection[str]) -> list[str]:
    """The columns that are named as units are, and that repeat. The likeliest comes first."""
    if facts.spec.cluster or facts.spec.independent:
        return [name for name in [facts.spec.cluster] if name and name not in used]
    found = candidates.units(facts.loaded, used)
    return [n for n in found if candidates.is_one_of_a_kind(n) or candidates.is_a_setting(n)]


class Repeats(Answer):
    """If `unit` comes out set, leaves each row's in `units`, and defines `by_units`."""

    id, title = "repeats", "Look for repeated rows of one unit"
    why = "Ten rows of one patient are not ten patients: errors that count them so are too small."
    keeps = ("inflation",)

    def __init__(self, rows: Rows, question: Question) -> None:
        super().__init__(rows, question)
        columns = self.facts.loaded.columns
        by = columns[question.by]
        # With no more units than groups, the groups are the units under another name.
        groups = 0 if by.kind == "number" else by.distinct
        found = suspects(self.facts, question.columns)
        self.suspects = [name for name in found if columns[name].distinct > groups]

    def is_needed(self) -> bool:
        return bool(self.suspects) and super().is_needed()

    @property
    def unit(self) -> str | None:
        """A patient is always a unit, and a store is if that changes the errors."""
        known = self.facts.series("inflation") if self.suspects else {}
        chosen = [
            name
            for name in known.keys() & {*self.suspects}
            if known[name] > _INFLATED
            or self.facts.spec.cluster
            or candidates.is_one_of_a_kind(name)
        ]
        return max(sorted(chosen), key=known.__getitem__, default=None)

    @property
    def inflation(self) -> Source:
        return Source(f"inflation[{literal(self.unit)}]")

    def work(self) -> Iterator[Action]:
        frames = {"frame": self.rows.frame, "rows": self.rows.variable}
        yield from cell(
            "explore/alike", "question", x=self.x, y=self.y, suspects=self.suspects, **frames
        )

    def further_work(self) -> Iterator[Action]:
        if self.unit:
            yield from cell(
                "explore/units", frame=self.rows.frame, rows=self.rows.variable, unit=self.unit
            )

    def acceptance(self) -> list[str]:
        sizes = f"{self.rows.frame}[name].value_counts().max()"
        return [
            check(
                f"all(1 <= times <= max(1, {sizes}) for name, times in inflation.items())",
                "The allowance for alike rows lies between none and counting a whole unit as one.",
            )
        ]

    def findings(self) -> Iterator[Finding]:
        if not self.unit:
            yield Finding("No unit has rows that are alike in a way that would change the errors.")
            return
        text = (
            f"The rows belong to {value('units.nunique()')} values of {markdown.code(self.unit)}, "
            "and the intervals and tests allow for those of one being alike."
        )
        yield Finding(text, trust=text)


class Reversal(reversal.Reversal, Finder):
    """For two amounts, and for two groups."""

    part = "method"

    def __init__(self, answer: Answer) -> None:
        rows, (subject, by) = answer.rows, answer.question.columns
        is_a_slope = answer.question.form == "relation"
        x = answer.x if is_a_slope else f"{answer.x}.rank(method='dense') - 1"
        what = "slope of {} on {}" if is_a_slope else "difference in {} by {}"
        what = what.format(markdown.code(subject), markdown.code(by))
        strata = candidates.strata(answer.facts.loaded, answer.question.columns)
        super().__init__(answer.facts, rows.frame, strata, x, answer.y, f"The {what}")
        self.answer = answer

    def is_needed(self) -> bool:
        return self.answer.is_needed() and super().is_needed()

    def findings(self) -> Iterator[Finding]:
        if self.column:
            yield Finding(self.warning, 0.9)
