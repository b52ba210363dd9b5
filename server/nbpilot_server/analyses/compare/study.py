"""What the steps of a comparison have found out about its design, in one place."""

import math
import re
from functools import cached_property
from typing import Any

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Part
from nbpilot_protocols.specs import Compare
from nbpilot_server import naming, roles
from nbpilot_server.analyses.compare import labels
from nbpilot_server.analyses.compare.outcomes import Outcome, outcomes_of
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.inference import candidates
from nbpilot_server.analyses.inference.figures import Number
from nbpilot_server.analyses.inference.sample import Sample
from nbpilot_server.analyses.inference.units import Units
from nbpilot_server.analyses.omissions import PARTLY, Need
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import Step
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import holds_numbers

_MOSTLY = 0.8
_A_FEW = 0.25
_MOST_FOR_ALL_PAIRS = 8
_ARMS = frozenset(naming.stems("variant variation arm bucket experiment ab assignment"))
_CONTROL = re.compile(r"control|ctrl|placebo|hold ?out")


class Study:
    def __init__(self, facts: Facts[Compare]) -> None:
        self.facts, self.spec = facts, (spec := facts.spec)
        self.outcomes = outcomes_of(spec, facts.loaded)
        self.first = self.outcomes[0]
        self.ordered = [each.name for each in self.outcomes if each.scale == "ordered"]
        measured = [each.name for each in self.outcomes]
        # One outcome's gaps must not cost another its rows.
        needed, optional = ([], measured) if spec.more_outcomes else ([*measured], [])
        others = [spec.against, spec.group, spec.trials, spec.frequency, spec.baseline, spec.pair]
        needed += filter(None, others)
        needs = [
            Need(optional, PARTLY, is_vital=False),
            *(Need([n, *needed], "") for n in optional),
        ]
        self.sample = Sample(facts, needed, optional, needs)
        self.units = Units(facts, self.sample, spec.outcome, [spec.group] if spec.group else [])
        settled = [self.pair]
        if self.crossed and not self.overlap[self.crossed]["repeats in a group"]:
            settled.append(self.crossed)
        suspects = [] if spec.frequency else self.units.suspects
        self.units.suspects = [name for name in suspects if name not in settled]

    @cached_property
    def suspects(self) -> list[str]:
        """The columns whose units may be found in several groups."""
        spec, table = self.spec, self.facts.loaded
        if not spec.group or spec.independent or spec.frequency:
            return []
        if named := spec.pair or spec.cluster:
            return [named]
        blocks = [
            name
            for name, column in table.columns.items()
            if name not in self.sample.columns and not self.sample.selection.reads_whole
            if column.distinct * table.columns[spec.group].distinct == table.rows
            if column.distinct >= (3 if _is_unit(name) else candidates.FEWEST_UNITS)
        ]
        return list(dict.fromkeys([*self.sample.units, *blocks]))

    @cached_property
    def overlap(self) -> dict[str, dict[str, Any]]:
        return self.facts.frame("overlap")

    @cached_property
    def pair(self) -> str | None:
        """The column whose units were measured in every group."""
        for name, row in self.overlap.items():
            enough = 1 if name == self.spec.cluster else _MOSTLY  # a cluster keeps all its rows
            is_complete = row["in all groups"] >= enough * row["units"] > 0
            if name == self.spec.pair and (is_complete or row["groups"] == 2):
                return name
            if is_complete and not row["repeats in a group"] and not self.spec.trials:
                return name
        return None

    @cached_property
    def straddling(self) -> str | None:
        """The column of individuals, some of whom are in several groups, though not as pairs."""
        if self.pair or self.spec.pair:
            return None
        for name, row in self.overlap.items():
            is_named = name == self.spec.cluster and not naming.is_named_as_setting(name)
            is_unit = is_named or candidates.is_one_of_a_kind(name)
            if is_unit and 0 < row["in several groups"] < _MOSTLY * row["units"]:
                return name
        return None

    @cached_property
    def crossed(self) -> str | None:
        """The column of which a few units got into several arms of an experiment."""
        if not (name := self.straddling) or not self.is_experiment:
            return None
        row = self.overlap[name]
        return name if row["in several groups"] <= _A_FEW * row["units"] else None

    @cached_property
    def is_experiment(self) -> bool:
        """Whether it is said to be one, or its groups are named as those of one are."""
        spec = self.spec
        if spec.randomised or spec.allocation or not spec.group:
            return bool(spec.group)
        known = {labels.folded(n) for n in labels.remaining(self.facts.loaded.columns[spec.group])}
        has_control = any(map(_CONTROL.fullmatch, known)) and "case" not in known
        return bool(_ARMS.intersection(naming.stems(spec.group))) or has_control or known == {*"ab"}

    @property
    def is_cross_table(self) -> bool:
        """Whether the rows are kinds of cases, not days or sites that vary by chance."""
        columns = self.facts.loaded.columns
        kinds = [
            columns[name].distinct
            for name in self.sample.strata
            if not holds_numbers(columns[name])
            if not (candidates.is_a_setting(name) or naming.is_named_as_time(name))
        ]
        return math.prod(kinds) * columns[str(self.spec.group)].distinct == self.facts.loaded.rows

    @property
    def is_matched(self) -> bool:
        return bool(self.pair or self.spec.against)

    @cached_property
    def cluster(self) -> str | None:
        """The column that the errors are clustered by. Plain pairs need none."""
        spec, coarse = self.spec, self.units.column
        if self.pair and coarse and self.units.count >= self.overlap[self.pair]["in all groups"]:
            coarse = None
        needs_model = spec.baseline or spec.trials or not self.pair
        return coarse or ((self.pair or spec.pair) if needs_model else None)

    @property
    def unit(self) -> Source:
        """Each row's unit in `data`: its cluster, or else its pair."""
        name = self.cluster or self.pair
        is_found = name == self.units.column
        return Source("units.loc[data.index]") if is_found else self.sample.other(str(name))

    @property
    def is_paired(self) -> bool:
        """Whether each unit's own change is what is tested."""
        return self.is_matched and not self.cluster

    @property
    def averages(self) -> bool:
        """Whether a unit has several rows in one group, which a paired test takes as one."""
        return self.is_paired and bool(self.pair and self.overlap[self.pair]["repeats in a group"])

    @property
    def group(self) -> Source:
        """Each row's group in `data`, as text."""
        return Source(f"data[{literal(self.spec.group)}].astype(str)")

    @cached_property
    def sizes(self) -> dict[str, int]:
        """Each group's independent units, or its attempts."""
        return self.facts.series("sizes")

    @cached_property
    def thin(self) -> list[str]:
        """The groups that have no spread of their own to measure."""
        return [name for name, size in self.sizes.items() if size < 2]

    @cached_property
    def groups(self) -> list[str]:
        """Those that are compared, the control first."""
        spec = self.spec
        if spec.against:
            return [spec.against, spec.outcome]
        found = labels.arranged([name for name in self.sizes if name not in self.thin])
        control = (
            labels.usual_control(found)
            if spec.control is None
            else labels.find(spec.control, found)
        )
        if control is None:
            raise Unanswerable(
                f"Too few rows that can be used have the control, {spec.control!r}, as their group."
            )
        return [control, *(name for name in found if name != control)]

    @property
    def compares_all_pairs(self) -> bool:
        """With no control, no pair of groups matters more than another."""
        has_control = self.spec.control is not None or roles.control_value(self.groups) is not None
        is_plain = self.first.scale != "labels" and not (self.spec.baseline or self.outcomes[1:])
        return is_plain and not has_control and 2 < len(self.groups) <= _MOST_FOR_ALL_PAIRS

    @property
    def is_family(self) -> bool:
        """Whether there are several contrasts, to be corrected together."""
        return len(self.groups) > 2 or len(self.outcomes) > 1 or self.first.scale == "labels"

    @property
    def p(self) -> str:
        """The column of `contrasts` that verdicts go by."""
        return "p corrected" if self.is_family else "p"

    def mean(self, outcome: str, group: str) -> Number:
        return self.figure(outcome, group, "mean")

    def figure(self, outcome: str, group: str, statistic: str) -> Number:
        at = f'described.at[{literal((outcome, group))}, "{statistic}"]'
        return Number(at, self.figures[outcome, group][statistic])

    def described(self, outcome: Outcome) -> dict[str, dict[str, Any]]:
        """By group. Of unordered labels, the first stands for all."""
        first = self.facts["described"]["index"][0][0]
        wanted = first if outcome.scale == "labels" else outcome.name
        return {group: row for (name, group), row in self.figures.items() if name == wanted}

    @cached_property
    def figures(self) -> dict[tuple[str, str], dict[str, Any]]:
        """`described`, by outcome and group."""
        return self.facts.frame("described")

    def named(self, group: str) -> str:
        """A group in markdown. A bare number or "yes" says nothing without its column."""
        is_bare = any(
            roles.truth(each) is not None or not re.search(r"[^\W\d]", each) for each in self.groups
        )
        prefix = f"{markdown.code(self.spec.group)} = " if is_bare and self.spec.group else ""
        return prefix + markdown.code(group)


def _is_unit(name: str) -> bool:
    return candidates.is_one_of_a_kind(name) or candidates.is_a_setting(name)


class StudyStep(Step):
    is_essential = True
    part: Part = "findings"

    def __init__(self, study: Study) -> None:
        super().__init__(study.facts)
        self.study, self.spec = study, study.spec
