"""What the coefficients mean, in words."""

import math
from typing import Literal

from nbpilot_protocols import markdown, units
from nbpilot_server.analyses.inference.figures import POINTS, unit_of_change
from nbpilot_server.analyses.inference.phrases import SIGNIFICANT, at, p_value
from nbpilot_server.analyses.presenting import capital
from nbpilot_server.analyses.regress.figures import LARGEST_LOG, Figure
from nbpilot_server.analyses.regress.model import INFLATED, Model
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.step import value
from nbpilot_server.analyses.wording import count, listing, names

_TENTH_MORE = math.log(1.1)
_MOST_PRODUCTS = 3
_TRIFLE = 0.005
_STRAIGHT = 0.7
_BORDERLINE = (
    " The ratio's interval and this one come from different formulas, and only one of them allows "
    "for no link: the evidence is borderline."
)


class Sentences:
    def __init__(self, model: Model) -> None:
        self.model, self.spec, self.lead = model, model.spec, model.lead
        self.ranges = model.facts.frame("ranges")

    def headline(self) -> str:
        model = self.model
        others = [t for t in model.columns_of if t not in (self.lead, *model.partners(self.lead))]
        held = [f"with {names(others, 6)} held fixed"] * bool(others)
        settings = list(map(self._setting, model.partners(self.lead)))
        opening = ", ".join([*held, *filter(None, [listing(settings)])])
        changes = [self._change(name) for name in model.shown]
        said = f"{opening}, " * bool(opening) + f"{self._subject} {_by(changes)}"
        if not model.is_amount(self.lead):
            reference = markdown.code(model.levels(self.lead)[0])
            said += f", {'each ' * (len(changes) > 1)}against where it is {reference}"
        return f"{capital(said)}."

    def rest_of_the_levels(self) -> str:
        more = len(self.model.first) - len(self.model.shown)
        said = f"The table has {count(more, 'more level')}." if more else ""
        if (p := self.model.facts.series("joint").get(self.lead)) is None:
            return said
        test = p_value(f"joint[{literal(self.lead)}]", p)
        said += f" For {markdown.code(self.lead)} as a whole, {test}"
        stands_out = any(self.model.figure(name).interval.is_clear for name in self.model.shown)
        chance = ", so a single level may stand out by chance" * (stands_out and p >= SIGNIFICANT)
        return f"{said}{chance}.".strip()

    def doubt(self) -> str:
        """No evidence of a link is not evidence of none."""
        model = self.model
        if len(model.first) > 1 or model.figure(model.first[0]).interval.is_clear:
            return ""
        return (
            f"The interval includes {0 if model.is_linear else 1}, so these rows do not settle "
            "the direction, nor do they show that there is no link."
        )

    def collinear(self) -> str:
        """Why an interval that settles nothing is so wide."""
        if not self.doubt() or self.model.facts.series("vif").get(self.lead, 1) <= INFLATED:
            return ""
        lead = markdown.code(self.lead)
        return f"{lead} moves so closely with other terms that it is hard to isolate."

    def interactions(self) -> str:
        """How the first term's figure changes with each of its partners."""
        model, said = self.model, []
        for partner in model.partners(self.lead):
            own = [
                (name, b if a in model.first else a)
                for name, (a, b) in model.products.items()
                if {a, b} <= {*model.first, *model.design.names(partner)}
                and (a == b) == (partner == self.lead)
                and model.estimates[name]["error"]
            ]
            if not own:
                continue
            if partner == self.lead:
                said.append(self._square(own[0][0]))
            elif len(model.first) == 1 and len(own) <= _MOST_PRODUCTS:
                changes = _by([self._shift(name, partner, column) for name, column in own])
                said.append(f"That {self._noun} {changes}.")
            else:
                said.append(self._many(partner))
        return " ".join(said)

    def on_average(self) -> str:
        """The average marginal effect, where the coefficient is not that already."""
        model, margins = self.model, self.model.facts.frame("margins")
        if not margins or (model.is_linear and not model.partners(self.lead)):
            return ""
        is_chance = self.spec.positive_class is not None
        scale: Literal["plain", "percent"] = "percent" if self._scale == "percent" else "plain"
        changes, is_split = [], False
        for name, row in margins.items():
            step, clause = self.step(self.lead, name, is_slope=not model.is_linear)
            unit = POINTS if is_chance else self._unit
            figure = Figure("margins", name, row, scale, step * (100 if is_chance else 1), unit)
            changes.append(f"{figure.stated()} {clause}")
            is_split |= figure.interval.is_clear != model.figure(name).interval.is_clear
        outcome = markdown.code(self.spec.outcome)
        subject = f"the chance that {model.event}" if is_chance else f"the expected {outcome}"
        subject = f"the typical {outcome}" if scale == "percent" else subject
        said = f"On average over these rows, {subject} differs by {_by(changes)}."
        return said + _BORDERLINE * (is_split and not model.partners(self.lead))

    def left_out(self) -> str:
        model = self.model
        alike = [name for name, parts in model.aliased.items() if set(parts) & set(model.first)]
        if alike:
            lead = markdown.code(self.lead)
            return f"The data cannot tell {lead} from {names(alike, 3)}, which had to be left out."
        lost = [term for term in self.spec.terms if term not in model.columns_of]
        return f"Left out, as constant or fixed by other terms: {names(lost)}." * bool(lost)

    @property
    def is_remote(self) -> bool:
        """Whether the first coefficient holds only at a point that says little of the data."""
        partners = self.model.partners(self.lead)
        return self.lead in partners or any(map(self._lacks_zero, partners))

    def _lacks_zero(self, term: str) -> bool:
        if not (span := self.ranges.get(term)) or not self.model.is_amount(term):
            return False
        return not span["min"] <= int(term in self.spec.logs) <= span["max"]

    @property
    def _scale(self) -> Literal["plain", "ratio", "percent"]:
        if not self.model.is_linear:
            return "ratio"
        return "percent" if self.spec.outcome in self.spec.logs else "plain"

    @property
    def _unit(self) -> str:
        """Of a difference in the outcome."""
        return unit_of_change(self.model.unit(self.spec.outcome))

    @property
    def _noun(self) -> str:
        if self._scale == "plain":
            return "slope differs by" if self.model.is_amount(self.lead) else "gap differs by"
        return "ratio is multiplied by" if self._scale == "ratio" else "coefficient differs by"

    @property
    def _subject(self) -> str:
        spec, outcome = self.spec, markdown.code(self.spec.outcome)
        if self.model.family == "logistic":
            return f"the odds that {self.model.event} are multiplied by"
        per = f" per unit of {markdown.code(spec.exposure)}" if spec.exposure else ""
        verb = "differs by" if self.model.is_linear else "is multiplied by"
        if spec.positive_class is not None:
            return f"the probability that {self.model.event}{per} {verb}"
        if self._scale == "percent":
            return f"the typical {outcome} (its geometric mean) {verb}"
        return f"the {'rate' if per else 'mean'} of {outcome}{per} {verb}"

    def _change(self, name: str) -> str:
        row, (step, clause) = self.model.estimates[name], self.step(self.lead, name)
        figure = Figure("estimates", name, row, self._scale, step, self._unit)
        notes = figure.p
        if self._scale == "percent" or self.lead in self.spec.logs:
            notes += f"; coefficient {Figure('estimates', name, row).point}"
        return f"{figure.stated(notes)} {clause}"

    def step(self, term: str, column: str, is_slope: bool = False) -> tuple[float, str]:
        """A difference in the column that is worth telling, and its words.

        The slope of a curve holds only for a step over which the curve is nearly straight.
        """
        model, name = self.model, markdown.code(term)
        if not model.is_amount(term):
            return 1, f"where {name} is {markdown.code(model.levels(term)[1][column])}"
        if term in self.spec.logs:
            return _TENTH_MORE, f"for each 10% more of {name}"
        if model.is_pair(term):
            low, high = map(markdown.code, model.sample.levels(term))
            return 1, f"where {name} is {high}, against where it is {low}"
        step, per_unit = 1.0, abs(model.estimates.get(column, {}).get("value", 0))
        if model.design.is_date(term):
            return step, f"for each day later in {name}"
        span = self.ranges[term]
        if span["max"] - span["min"] < 1 or (span["std"] >= 100 and per_unit < _TRIFLE):
            step = 10.0 ** math.floor(math.log10(span["std"]))
        while is_slope and per_unit * step > _STRAIGHT:
            step /= 10
        size = markdown.text(
            units.with_unit(f"{step:,.12g}", model.unit(term).replace("%", "points"))
        )
        return step, f"for each {'unit' if size == '1' else size} more of {name}"

    def _setting(self, partner: str) -> str:
        """Where a term's own coefficient holds, if it is multiplied with this one."""
        model, name = self.model, markdown.code(partner)
        if not model.is_amount(partner):
            return f"at the reference level of {name} ({markdown.code(model.levels(partner)[0])})"
        if model.design.is_date(partner):
            return f"on the first day of {name}"
        outside = " (which is outside the data)" * self._lacks_zero(partner)
        return f"where {name} is {int(partner in self.spec.logs)}{outside}"

    def _shift(self, product: str, partner: str, column: str) -> str:
        row, (step, clause) = self.model.estimates[product], self.step(partner, column)
        if self._scale != "percent":
            step *= self.step(self.lead, self.model.first[0])[0]
        scale: Literal["plain", "ratio"] = "plain" if self.model.is_linear else "ratio"
        figure = Figure("estimates", product, row, scale, step)
        return f"{figure.stated(figure.p)} {clause}"

    def _square(self, product: str) -> str:
        row, [first] = self.model.estimates[product], self.model.first
        figure = Figure("estimates", product, row)
        said = f"Its square has a coefficient of {figure.interval.stated(figure.p)}"
        if self.model.partners(self.lead) != [self.lead] or row["p"] >= SIGNIFICANT:
            return f"{said}."
        turn = -self.model.estimates[first]["value"] / (2 * row["value"])
        expression = f"-{at('estimates', first, 'value')} / 2 / {at('estimates', product, 'value')}"
        if self.lead in self.spec.logs:
            turn, expression = math.exp(min(turn, LARGEST_LOG)), f"np.exp({expression})"
        if not self.ranges[self.lead]["min"] < turn < self.ranges[self.lead]["max"]:
            return f"{said}, so the line bends, but does not turn within the data."
        end = "highest" if row["value"] < 0 else "lowest"
        decimals = max(0, 1 - math.floor(math.log10(self.ranges[self.lead]["std"])))
        place = value(expression, f".{decimals}f", self.model.unit(self.lead))
        return f"{said}, so the curve is {end} near {place}."

    def _many(self, partner: str) -> str:
        joint = self.model.facts.series("joint")
        said = f"The table shows how that differs with {markdown.code(partner)}"
        for key in (f"{self.lead}:{partner}", f"{partner}:{self.lead}"):
            if joint.get(key) is not None:
                return f"{said} (as a whole, {p_value(f'joint[{literal(key)}]', joint[key])})."
        return f"{said}."


def _by(changes: list[str]) -> str:
    """To follow "by". A plain listing would run a level into the next figure."""
    *most, last = changes
    return f"{', by '.join(most)}, and by {last}" if most else last
