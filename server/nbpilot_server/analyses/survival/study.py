"""What the steps of a survival analysis share: its columns, its groups, and its words for them."""

import math
from typing import Any

from nbpilot_protocols import markdown
from nbpilot_protocols.specs import Survival
from nbpilot_server import roles
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.inference.design import Design
from nbpilot_server.analyses.inference.sample import Sample
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.step import Step, value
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


class Study:
    """`lead` is the column whose values get curves, and whose hazard ratio is the headline."""

    def __init__(self, facts: Facts[Survival]) -> None:
        self.facts, self.spec = facts, facts.spec
        spec = self.spec
        self.terms = list(filter(None, [spec.group, *spec.adjust]))
        self.lead = self.terms[0] if self.terms else ""
        self.time = spec.time or spec.end or ""
        may_be_blank = blank_is_censored(facts)
        needed = [spec.time or spec.start, None if may_be_blank else spec.event, *self.terms]
        optional = [spec.end, spec.event if may_be_blank else None]
        self.sample = Sample(facts, list(filter(None, needed)), list(filter(None, optional)))
        self.selection = self.sample.selection
        self.sample.selection = self.durations = Durations(facts, self.selection)
        self.units = Repeats(facts, self.sample, self.terms)

    @property
    def is_banded(self) -> bool:
        """Whether `lead` is an amount, with one ratio for each step up."""
        spec, table = self.spec, self.facts.loaded
        if not self.lead or self.lead in spec.categorical or spec.control is not None:
            return False
        column = table.columns[self.lead]
        is_amount = holds_numbers(column) and column.distinct > 2
        return is_amount and not (spec.group and roles.is_level(column, table.rows))

    @property
    def design(self) -> Design:
        """Two numbers a step apart, as 0 and 1 are, stay one column under their own name."""
        spec, levels = self.spec, list(self.sample.levels(self.lead))
        is_step = len(levels) == 2 and not isinstance(levels[0], str) and levels[1] - levels[0] == 1
        categorical = spec.categorical + [self.lead] * (not self.is_banded and not is_step)
        if spec.control is not None:
            return Design(self.sample, self.terms, categorical, {self.lead: spec.control})
        design, groups = Design(self.sample, self.terms, categorical), self.facts.frame("groups")
        if self.is_banded or len(levels) < 3 or not groups:
            return design
        if groups[str(design.reference(self.lead))]["events"]:
            return design
        # Against a level with no events, every ratio would be infinite.
        fullest = max(levels, key=lambda level: groups[str(level)]["events"])
        return Design(self.sample, self.terms, categorical, {self.lead: fullest})

    @property
    def groups(self) -> dict[str, dict[str, Any]]:
        self.facts["groups"]
        return self.facts.frame("groups")

    @property
    def reference(self) -> str:
        if self.design.is_category(self.lead):
            return str(self.design.reference(self.lead))
        return next(iter(self.groups))

    @property
    def contrasts(self) -> dict[str, str]:
        """For each of the lead's columns in `X`, the group that it sets against `reference`."""
        others = [name for name in self.groups if name != self.reference]
        columns = self.design.names(self.lead)
        usable = self.facts.frame("usable")
        pairs = zip(columns, others[-len(columns) :], strict=True)
        return {name: group for name, group in pairs if name not in usable or usable[name]["tells"]}

    @property
    def step(self) -> float:
        """A round step of an amount, near its spread: a ratio for each dollar reads as 1.00."""
        if not self.is_banded:
            return 1
        power = math.floor(math.log10(2 * self.facts.frame("usable")[self.lead]["spread"]))
        is_whole = self.facts.loaded.columns[self.lead].whole
        step: float = 10 ** (max(power, 0) if is_whole else power)
        return step

    @property
    def power(self) -> str:
        """To follow a ratio's expression, and make it that of a `step`."""
        return f" ** {literal(self.step)}" * (self.step != 1)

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
        groups = self.groups.values()
        least = min([_SIZEABLE, *sorted(group["rows"] for group in groups)[-2:]])
        ends = [group["last"] for group in groups if group["rows"] >= least]
        ends += [self.groups[self.reference]["last"]] if self.lead else []
        reach: float = min(filter(None, [self.facts["overview"]["late"], *ends]))
        power = math.floor(math.log10(reach))
        plain = [float(f"{digits}e{power}") for digits in (1, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9)]
        usual = [t for t in _ROUND_TIMES.get(self.unit or "", []) if reach / 2 < t <= reach]
        best = max(usual or [t for t in plain if t <= reach], default=reach)
        return int(best) if best == int(best) else best

    def span(self, expression: str) -> str:
        """A length of time, with its unit if that is known."""
        return value(expression) + (f" {self.unit}s" if self.unit else "")

    def moment(self, expression: str) -> str:
        """To follow "at" or "up to"."""
        return self.span(expression) if self.unit else f"{self.name} {value(expression)}"

    @property
    def name(self) -> str:
        return markdown.code(self.time)

    def where(self, group: str) -> str:
        return f"where {markdown.code(self.lead)} is {markdown.code(group)}"


class StudyStep(Step):
    def __init__(self, study: Study) -> None:
        super().__init__(study.facts)
        self.study = study

    @property
    def is_planned(self) -> bool:
        """Whether the rows have been counted, which they have not when the plan is made."""
        return "groups" in self.facts.kept


def at(table: str, row: object, column: str) -> str:
    """The expression for one figure of a table in the kernel."""
    return f"{table}.loc[{literal(row)}, {literal(column)}]"
