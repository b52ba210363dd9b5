"""What the steps of one `effect` section share: its rows, its groups and its estimates so far."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from nbpilot_protocols import actions, markdown, units
from nbpilot_protocols.specs import Effect
from nbpilot_server import roles
from nbpilot_server.analyses.effect import panel
from nbpilot_server.analyses.effect.figures import Figure
from nbpilot_server.analyses.effect.resolve import control_among, is_step
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.inference import candidates
from nbpilot_server.analyses.inference.design import Design
from nbpilot_server.analyses.inference.figures import Number, unit_of_change
from nbpilot_server.analyses.inference.sample import Sample
from nbpilot_server.analyses.inference.units import Units
from nbpilot_server.analyses.presenting import axis_label
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import Step
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import holds_numbers

DIFFERENCES = "difference-in-differences"


class Study:
    def __init__(self, facts: Facts[Effect]) -> None:
        self.facts, self.spec = facts, facts.spec
        spec = self.spec
        needed = [spec.outcome, spec.treatment, *filter(None, [spec.period]), *spec.adjust]
        self.sample = Sample(facts, needed, panel.unnamed_keys(spec, facts.loaded))
        self.panel = panel.Panel(facts, self.sample)
        self.units = (
            panel.PanelUnits(facts, self.sample, self.panel)
            if spec.period
            else Units(facts, self.sample, spec.outcome, [spec.treatment])
        )
        if not (spec.period or spec.cluster or spec.independent):
            # A level for each patient does not allow for an effect that differs between them.
            self.units.suspects += [
                name
                for name in filter(candidates.is_one_of_a_kind, spec.adjust)
                if facts.loaded.columns[name].distinct >= candidates.FEWEST_UNNAMED
            ]
        self.design = Design(self.sample, spec.adjust, spec.categorical)
        self.is_rate = spec.positive_class is not None

    @cached_property
    def is_dose(self) -> bool:
        name = self.spec.treatment
        column = self.facts.loaded.columns[name]
        is_amount = holds_numbers(column) and name not in self.spec.categorical
        return is_amount and column.distinct > 2 and not self.spec.period

    @cached_property
    def arms(self) -> dict[Any, int]:
        """The rows in each group, the control first."""
        counts = {level: n for level, n in self.sample.levels(self.spec.treatment).items() if n}
        control = control_among(list(counts)) if self.spec.control is None else self.spec.control
        if control not in counts:
            raise Unanswerable(f"No row that is used has {control!r} in {self.spec.treatment!r}.")
        return dict(sorted(counts.items(), key=lambda arm: arm[0] != control))

    @cached_property
    def terms(self) -> dict[str, Source]:
        """The columns of `treated`, by the names of their estimates."""
        name = self.spec.treatment
        column, values = self.facts.loaded.columns[name], f"data[{literal(name)}]"
        if self.is_dose:
            return {name: Source(values)}
        levels = list(self.arms)
        is_number = holds_numbers(column) or column.kind == "boolean"
        is_bare = is_number and name not in self.spec.categorical and is_step(levels, column)
        return {
            name if is_bare else f"{name}[{level}]": Source(f"{values}.eq({literal(level)})")
            for level in levels[1:]
        }

    @property
    def outcome(self) -> Source:
        values = f"data[{literal(self.spec.outcome)}]"
        return Source(
            f"{values}.eq({literal(self.spec.positive_class)})" if self.is_rate else values
        )

    @property
    def subject(self) -> str:
        """What the estimates are differences in, in markdown."""
        outcome = markdown.code(self.spec.outcome)
        if not self.is_rate:
            return f"mean {outcome}"
        if roles.truth(self.spec.positive_class) and self.sample.distinct(self.spec.outcome) == 2:
            return f"the rate of {outcome}"
        return f"the rate of {markdown.code(self.spec.positive_class)} in {outcome}"

    @property
    def axis_label(self) -> str:
        if self.is_rate:
            return f"% with {self.spec.outcome} = {self.spec.positive_class}"
        return axis_label(self.facts.loaded.columns[self.spec.outcome])

    @property
    def difference_label(self) -> str:
        return f"difference in {self.axis_label}" + " (points)" * self.is_rate

    @property
    def unit(self) -> str:
        """Of the outcome's mean, as it is told."""
        return "%" if self.is_rate else units.unit_of(self.facts.loaded.columns[self.spec.outcome])

    def level(self, mean: Number, places: int) -> str:
        """A mean of the outcome."""
        return mean.percent(places) if self.is_rate else mean.shown(places, self.unit)

    @property
    def share_label(self) -> str:
        return self.axis_label.replace("%", "share", self.is_rate)

    @cached_property
    def covariates(self) -> dict[str, list[int]]:
        """The places of each adjusted column among the columns of `Z`, if it has any left."""
        owners = [term for term in self.spec.adjust for _ in self.design.names(term)]
        left = [term for at, term in enumerate(owners, 1) if at not in self.facts["redundant"]]
        return {term: [at for at, own in enumerate(left, 1) if own == term] for term in left}

    @property
    def width(self) -> int:
        """The columns of `Z`."""
        return 1 + sum(map(len, self.covariates.values()))

    @property
    def method(self) -> str:
        """The headline's."""
        if self.spec.period:
            return DIFFERENCES
        return "regression" if self.covariates else "raw"

    def figure(self, method: str, place: int = 0) -> Figure | None:
        kept = self.facts["found"].get(method)
        return kept and self.figure_in(f"found[{literal(method)}]", kept, place)

    def figure_in(self, frame: str, kept: Mapping[str, Any], place: int = 0) -> Figure | None:
        return Figure.of(frame, kept, place, self.is_rate, unit_of_change(self.unit))

    def headline(self, place: int = 0) -> Figure:
        if not (figure := self.figure(self.method, place)):
            raise Unanswerable("These rows are too few, or too alike, to give the effect an error.")
        return figure

    @property
    def methods(self) -> list[str]:
        """Those that gave an estimate, the headline's first."""
        return [method for method in self.facts["found"] if self.figure(method)]


class Part(Step):
    """A step whose criteria name what earlier steps found, and so are not yet in the plan."""

    facts: Facts[Effect]
    part: actions.Part = "method"

    def __init__(self, study: Study) -> None:
        super().__init__(study.facts)
        self.study, self.spec = study, study.spec

    def acceptance(self) -> list[str]:
        try:
            return self.criteria()
        except Unanswerable:  # once the step is due, `work` gives the reason
            return []

    def criteria(self) -> list[str]:
        return []
