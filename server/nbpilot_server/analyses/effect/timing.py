"""Who was treated, and from when."""

from collections.abc import Iterator
from typing import Any

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_protocols.specs import Condition
from nbpilot_server.analyses import conditions
from nbpilot_server.analyses.effect import periods
from nbpilot_server.analyses.effect.study import Part
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import Work, cell, check, say, value
from nbpilot_server.errors import Unanswerable

START = value('timing["start"]', "code")


class Timing(Part):
    """Leaves `group` and `after`, and each row's followed unit in `members` if there is one."""

    id = "timing"
    title = "Tell who was treated, and from when"
    why = "The treated group's change means something only beside another group's."
    keeps = ("timing",)
    part = "data"
    is_essential = True

    def work(self) -> Iterator[Action]:
        study, spec, panel = self.study, self.spec, self.study.panel
        if panel.key and panel.traits[panel.key]["switches off"]:
            raise Unanswerable(
                f"{spec.treatment!r} switches off again within {panel.key!r}, and "
                "difference-in-differences needs a treatment that stays on. If its groups are the "
                "wrong way round, name the untreated as `control`."
            )
        if spec.after is None and not panel.switches:
            raise Unanswerable(
                f"Give `after`, the first value of {spec.period!r} in which the treatment applied. "
                f"Or, if {spec.treatment!r} switches on, give the unit as the `cluster`."
            )
        yield from cell(
            "effect/timing",
            "switches" if panel.switches else "marks",
            panel.switches and spec.after is not None and "asked",
            panel.key and "members",
            panel.key and self.facts.loaded.columns[panel.key].missing and "gaps",
            study.units.column and "units",
            members=panel.key and study.sample.other(panel.key),
            after=self._after,
        )

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def criteria(self) -> list[str]:
        if self.study.panel.switches:
            said = "A unit is in the treated group if, and only if, it is treated at some time."
            return [check("group.eq(arms.groupby(members).transform('max')).all()", said)]
        said = "Each row is marked as treated or not, and as before or after, as the question says."
        return [check(f"group.eq(arms).all() and after.eq({self._after}).all()", said)]

    @property
    def _after(self) -> Source | None:
        spec, table = self.spec, self.facts.loaded
        if spec.after is None or not spec.period:
            return None
        column = table.columns[spec.period]
        if periods.has_order(column):
            later = Condition(column=spec.period, op=">=", value=spec.after)
            return conditions.mask([later], "data", table)
        order = periods.ordered(column, spec.after)
        return Source(
            f"data[{literal(spec.period)}].isin({literal(order[order.index(spec.after) :])})"
        )

    def _conclude(self) -> Iterator[Action]:
        study, spec = self.study, self.spec
        timing: dict[str, Any] = self.facts["timing"]
        treatment, period = markdown.code(spec.treatment), markdown.code(spec.period)
        if not timing.get("as asked", True):
            raise Unanswerable(
                f"{spec.treatment!r} first switches on where {spec.period!r} is {timing['start']}, "
                f"and `after` is {spec.after!r}. Correct `after`, or leave it out."
            )
        for side, when in (("periods before", "before"), ("periods after", "from")):
            if not timing[side]:
                raise Unanswerable(
                    f"No row that is used has a {spec.period!r} {when} {spec.after!r}"
                    f"{' on' * (when == 'from')}, so there is no before and after to compare."
                )
        if timing.get("staggered"):
            yield say(
                f"{treatment} switches on at different times, first where {period} is {START}."
            )
            return
        if timing["corners"] < 4:
            raise Unanswerable(
                "Difference-in-differences needs treated and untreated rows both before and after, "
                f"and here one of the four is empty. {spec.treatment!r} must mark the same group "
                "in all periods, or else switch on in only some values of the `cluster`."
            )
        if not (study.panel.key or timing["treated at first"] or timing["expected at first"] < 5):
            raise Unanswerable(
                f"No row of the first period is treated, so {spec.treatment!r} seems to switch on "
                "rather than to mark a group. Give the unit in which it does as the `cluster`."
            )
        level = markdown.code(list(study.arms)[1])
        who = (
            f"the values of {markdown.code(study.panel.key)} in which {treatment} becomes {level}"
            if study.panel.switches
            else f"the rows where {treatment} is {level}"
        )
        yield say(
            f"The treated group is {who}, and its treatment begins where {period} is {START}."
        )
