"""Notices that several rows belong to one unit, so that the errors can allow for it.

Rows of one unit inflate a slope's variance by about 1 + (rows per unit - 1) * rx * ry, where rx
and ry are how alike the term and the outcome are within a unit (Moulton's factor). A patient is
always taken as a unit. A school or a store is, if the term is fixed within it or the factor is
large: if each has both arms at random, clustering by it would only cost degrees of freedom.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.inference import candidates
from nbpilot_server.analyses.inference.sample import Sample
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import Step, Work, cell, check, say, value, warn
from nbpilot_server.analyses.wording import names
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import holds_numbers

_FIXED = 0.999
_INFLATED = 1.25
_FEW = 15


def independent(what: str) -> str:
    """A caveat."""
    return (
        f"The {what} are taken as independent of each other. If several come from the same person, "
        "place or batch, the intervals may be too narrow."
    )


class Units(Step):
    """If `column` comes out set, leaves each row's unit in `units`, as numbers indexed like `data`.

    `outcome` and `terms` are columns of `data`.
    """

    id = "units"
    title = "Look for repeated rows of one unit"
    why = "Ten rows of one patient are not ten patients: errors that count them so are too small."
    keeps = ("repeats",)
    is_essential = True
    part = "notebook"

    def __init__(
        self, facts: Facts[Any], sample: Sample, outcome: str, terms: Sequence[str]
    ) -> None:
        super().__init__(facts)
        self.sample, self.outcome, self.terms = sample, outcome, list(terms)
        self.named: str | None = facts.spec.cluster
        self.suspects = [self.named] if self.named else sample.units * (not facts.spec.independent)

    def is_needed(self) -> bool:
        return bool(self.suspects)

    @property
    def column(self) -> str | None:
        """The one to cluster by. Of nested units the coarsest is taken, as it covers the others."""
        repeats = self._repeats
        chosen = [name for name in repeats if name == self.named or self._matters(name)]
        return min(chosen, key=lambda name: repeats[name]["units"], default=None)

    @property
    def count(self) -> int:
        """Of independent units: the rows, if nothing is clustered by."""
        return int(self._repeats[self.column]["units"]) if self.column else self.sample.size

    @property
    def individual(self) -> str | None:
        """A column such as `user_id` that repeats, whether or not it is clustered by."""
        return next(filter(candidates.is_one_of_a_kind, self._repeats), self.named)

    def rests_on(self) -> str:
        """A sentence for the summary."""
        if not self.column:
            return independent("rows")
        count = value(f'repeats.loc[{literal(self.column)}, "units"]', ",d")
        return (
            f"The rows belong to {count} values of {markdown.code(self.column)}, and the "
            "intervals allow for the rows of each being alike."
        )

    def work(self) -> Iterator[Action]:
        def as_number(name: str) -> str:
            is_number = holds_numbers(self.facts.loaded.columns[name])
            return f"data[{literal(name)}]" + ".rank()" * (not is_number)

        yield from cell(
            "inference/repeats",
            outcome=Source(as_number(self.outcome)),
            terms=[Source(as_number(name)) for name in self.terms or [self.outcome]],
            suspects=Source(
                f"{self.sample.selection.variable}.loc[data.index, {literal(self.suspects)}]"
            ),
        )

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        rows = f"{self.sample.selection.variable}.loc[data.index]"
        return [
            check(
                f'repeats["units"].eq({rows}[{literal(self.suspects)}].nunique()).all()',
                f"A second count finds as many different values of {names(self.suspects)}.",
            )
        ]

    @property
    def _repeats(self) -> dict[str, dict[str, Any]]:
        """Another section may have left `repeats`, so it is read only where this step sets it."""
        found = self.facts.frame("repeats") if self.suspects else {}
        return {name: row for name, row in found.items() if (row["rows per unit"] or 0) > 1}

    def _matters(self, name: str) -> bool:
        row = self._repeats[name]
        is_named = candidates.is_a_setting(name) or candidates.is_one_of_a_kind(name)
        if row["units"] < (candidates.FEWEST_UNITS if is_named else candidates.FEWEST_UNNAMED):
            return False
        terms, outcome = (max(0, row[key] or 0) for key in ("terms alike", "outcome alike"))
        is_inflated = 1 + (row["rows per unit"] - 1) * terms * outcome > _INFLATED
        if holds_numbers(self.facts.loaded.columns[name]) and not is_named:
            return bool(terms > _FIXED)  # a measurement that goes with both is no unit
        return candidates.is_one_of_a_kind(name) or terms > _FIXED or is_inflated

    def _conclude(self) -> Iterator[Action]:
        if not (name := self.column):
            yield say(
                f"Rows that share a value of {names(self.suspects)} need no allowance for it."
            )
            return
        if self.count < 3:
            raise Unanswerable(
                f"Errors cannot be clustered by {name!r}, which has only {self.count} "
                f"value{'s' * (self.count > 1)} in these rows. Use it as a term instead."
            )
        has_gaps = name != self.named and self.facts.loaded.columns[name].missing
        yield from cell("inference/units", has_gaps and "gaps", column=self.sample.other(name))
        undo = "" if self.named else "To take the rows as independent, say so."
        yield say(self.rests_on(), undo)
        if self.count < _FEW:
            yield from warn(
                f"There are only {value('units.nunique()')} values of {markdown.code(name)}, so "
                "the intervals are wide and rough, however many rows each has."
            )
