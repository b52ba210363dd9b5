"""What the steps of a survival analysis share: its columns, its groups and its contrasts."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from nbpilot_protocols.actions import Part
from nbpilot_protocols.specs import Survival
from nbpilot_server import roles
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.inference import candidates
from nbpilot_server.analyses.inference.design import Design
from nbpilot_server.analyses.inference.sample import Sample
from nbpilot_server.analyses.step import Step
from nbpilot_server.analyses.survival.history import History
from nbpilot_server.analyses.survival.rows import Durations, Repeats, blank_is_censored
from nbpilot_server.language.meanings import unit_of
from nbpilot_server.table import holds_numbers

EVERYONE = "(all rows)"
_TIME_UNITS = ("second", "minute", "hour", "day", "week", "month", "year")
_ROUND_TIMES = {
    "day": [7, 14, 30, 60, 90, 180, *range(365, 3651, 365)],
    "month": [3, 6, 18, *range(12, 121, 12)],
}
_SIZEABLE = 10
_PLAIN_SPREADS = (0.2, 50)
"""Beyond these an amount's ratio is told for a round step: one for each dollar reads as 1.00."""


@dataclass(frozen=True)
class Contrast:
    """What a column of `X` compares: two levels of a term, or with no `level` a step up in it."""

    term: str
    level: str | None = None
    reference: str | None = None
    step: float = 1


class Study:
    def __init__(self, facts: Facts[Survival]) -> None:
        self.facts, self.spec = facts, facts.spec
        spec = self.spec
        self.group, self.time = spec.group or "", spec.time or spec.end or ""
        self.terms = list(filter(None, [spec.group, *spec.adjust]))
        may_be_blank = blank_is_censored(facts)
        needed = [spec.time or spec.start, None if may_be_blank else spec.event, *self.terms]
        optional = [spec.end, spec.event if may_be_blank else None]
        self.sample = Sample(facts, list(filter(None, needed)), list(filter(None, optional)))
        # Two more selections come between the spec's `where` and the sample.
        self.selection = self.sample.selection
        self.durations = Durations(facts, self.selection)
        self.history = History(facts, self.durations, self.sample.units, self.terms)
        self.sample.selection = self.history if self.history.is_found else self.durations
        self.units = Repeats(facts, self.sample, self.terms)

    @property
    def is_banded(self) -> bool:
        """Whether `group` is an amount. Its thirds get the curves, and a step in it the ratio."""
        spec, table = self.spec, self.facts.loaded
        if not self.group or self.group in spec.categorical or spec.control is not None:
            return False
        column = table.columns[self.group]
        is_amount = holds_numbers(column) and column.distinct > 2
        is_code = roles.is_level(column, table.rows) or candidates.is_a_setting(self.group)
        return is_amount and not is_code

    @cached_property
    def design(self) -> Design:
        """Two numbers a step apart, as 0 and 1 are, stay one column under their own name."""
        spec, group = self.spec, self.group
        is_category = bool(group) and not self.is_banded and not self._is_one_step(group)
        design = Design(self.sample, self.terms, spec.categorical + [group] * is_category)
        control, groups = spec.control, self.facts.frame("groups")
        levels = list(self.sample.levels(group))
        may_move = control is None and is_category and groups and len(levels) > 2
        if may_move and not groups[str(design.reference(group))]["events"]:
            # Against a level with no events, every ratio would be infinite.
            control = max(levels, key=lambda level: groups[str(level)]["events"])
        return design if control is None else replace(design, references={group: control})

    @cached_property
    def groups(self) -> dict[str, dict[str, Any]]:
        """Each curve's rows, events and last time."""
        return self.facts.frame("groups") or self.facts["groups"]

    @property
    def sizeable(self) -> list[str]:
        """The groups with enough rows to speak of, and at least the two largest."""
        rows = {name: group["rows"] for name, group in self.groups.items()}
        least = min([_SIZEABLE, *sorted(rows.values())[-2:]])
        return [name for name in rows if rows[name] >= least]

    @property
    def reference(self) -> str:
        """The group that the others are set against."""
        if self.design.is_category(self.group):
            return str(self.design.reference(self.group))
        return next(iter(self.groups))

    @cached_property
    def contrasts(self) -> dict[str, Contrast]:
        """By column of `X`, less those that `Terms` has left out."""
        usable = self.facts.frame("usable")
        return {
            name: contrast
            for term in self.terms
            for name, contrast in zip(self.design.names(term), self._contrasts(term), strict=True)
            if name not in usable or usable[name]["kept"]
        }

    @property
    def own(self) -> list[str]:
        """The columns of `X` that belong to `group`."""
        return [name for name, each in self.contrasts.items() if each.term == self.group]

    def curve_of(self, column: str) -> str:
        """The group that one of the `own` columns sets against `reference`."""
        level = self.contrasts[column].level
        return list(self.groups)[-1] if level is None or self.is_banded else level

    def _contrasts(self, term: str) -> list[Contrast]:
        levels = list(self.sample.levels(term))
        if self.design.is_category(term):
            reference = self.design.reference(term)
            return [Contrast(term, str(v), str(reference)) for v in levels if v != reference]
        if self._is_one_step(term):
            return [Contrast(term, str(levels[1]), str(levels[0]))]
        spread = self.facts.frame("usable").get(term, {}).get("spread") or 1
        if _PLAIN_SPREADS[0] < spread < _PLAIN_SPREADS[1]:
            return [Contrast(term)]
        return [Contrast(term, step=10 ** math.floor(math.log10(2 * spread)))]

    def _is_one_step(self, term: str) -> bool:
        levels = list(self.sample.levels(term))
        return len(levels) == 2 and not isinstance(levels[0], str) and levels[1] - levels[0] == 1

    @property
    def is_clustered(self) -> bool:
        return self.units.column is not None

    @property
    def unit(self) -> str | None:
        unit = unit_of(self.facts.loaded.columns[self.time]) if self.spec.time else "day"
        return unit if unit in _TIME_UNITS else None

    @property
    def horizon(self) -> float:
        """A round time to which a tenth of the rows, and each sizeable group, were followed."""
        ends = [self.groups[name]["last"] for name in self.sizeable]
        ends += [self.groups[self.reference]["last"]] if self.group else []
        reach: float = min(filter(None, [self.facts["overview"]["late"], *ends]))
        power = math.floor(math.log10(reach))
        plain = [float(f"{digits}e{power}") for digits in (1, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9)]
        usual = [t for t in _ROUND_TIMES.get(self.unit or "", []) if reach / 2 < t <= reach]
        best = max(usual or [t for t in plain if t <= reach], default=reach)
        return int(best) if best == int(best) else best


class StudyStep(Step):
    part: Part = "method"

    def __init__(self, study: Study) -> None:
        super().__init__(study.facts)
        self.study = study

    @property
    def is_planned(self) -> bool:
        """Whether the rows have been counted, which they have not when the plan is made."""
        return "groups" in self.facts.kept
