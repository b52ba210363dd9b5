"""The estimates side by side, as a table and as a picture."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.effect.checks import CURVED, DOUBLY_ROBUST
from nbpilot_server.analyses.effect.figures import Figure
from nbpilot_server.analyses.effect.overlap import TRIMMED
from nbpilot_server.analyses.effect.study import DIFFERENCES, Part, Study
from nbpilot_server.analyses.effect.trends import OWN_TRENDS
from nbpilot_server.analyses.inference.figures import POINTS
from nbpilot_server.analyses.inference.phrases import p_figure
from nbpilot_server.analyses.presenting import axis_label, capital, table
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import caption, cell, say, section

_BANDS = 20
_ROWS_PER_BAND = 8
_MOST_ROWS = 20
_METHODS = {
    "regression": "adjusted",
    DIFFERENCES: "adjusted",
    "raw": "raw",
    DOUBLY_ROBUST: "doubly robust",
    CURVED: "with curves",
    TRIMMED: "comparable rows",
    OWN_TRENDS: "with own trends",
}
_MEANINGS = {
    "raw": "The raw estimate holds none of the adjusted columns equal.",
    DOUBLY_ROBUST: "The doubly robust one also allows for who got what treatment in a second way.",
    CURVED: "The one with curves lets the adjusted columns bend.",
    TRIMMED: "Comparable rows are those that could well have been in any group.",
    OWN_TRENDS: "Own trends let the outcome change over time by the adjusted columns.",
}


def _estimates(study: Study) -> list[tuple[str, int, Figure]]:
    """Each with its method and the place of its term, in the order of the terms."""
    return [
        (method, place, figure)
        for place in range(len(study.terms))
        for method in study.methods
        if (figure := study.figure(method, place))
    ]


class Effects(Part):
    id = "effects"
    title = "Set the estimates side by side"
    why = "An effect that depends on the method deserves less trust."
    is_essential = True
    part = "findings"

    def work(self) -> Iterator[Action]:
        study, found = self.study, _estimates(self.study)
        if len(study.methods) > 1:
            yield section("Side by side")
        yield from cell("effect/effects", methods=study.methods)
        if len(found) == 1:
            return
        if len(found) > _MOST_ROWS:
            found = [each for each in found if each[0] == study.method]
        in_points = found[0][2].interval.unit == POINTS
        headings = ["Estimate", "Difference" + ", points" * in_points, "95% interval", "p"]
        shown = table(headings, [self._row(*each, in_points) for each in found])
        methods = dict.fromkeys(method for method, _, _ in found if method != study.method)
        if methods:
            said = (
                "The adjusted estimate is the answer. The others show how it depends on the method."
            )
        else:
            said = f"Each group is set against {markdown.code(next(iter(study.arms)))}."
        yield say(f"{said}\n\n{shown}\n\n", *(_MEANINGS[method] for method in methods))

    def _row(self, method: str, place: int, figure: Figure, in_points: bool) -> list[str]:
        study, interval = self.study, figure.interval.bare() if in_points else figure.interval
        name = capital(_METHODS[method])
        if len(study.terms) > 1:
            name = f"{markdown.code(list(study.arms)[place + 1])}, {_METHODS[method]}"
        return [
            name,
            interval.point("+"),
            interval.ends(),
            p_figure(f'{figure.row}["p"]', figure.p),
        ]


class Chart(Part):
    id = "chart"
    title = "Draw the estimates"
    why = "Intervals are compared more easily by eye."
    part = "findings"

    def work(self) -> Iterator[Action]:
        study, found = self.study, _estimates(self.study)
        shown = "100 * " * study.is_rate + "effects"
        names = [_METHODS[method] for method, _, _ in found]
        if len(study.terms) > 1:
            shown += (
                ".loc[" + literal([(m, list(study.terms)[place]) for m, place, _ in found]) + "]"
            )
            levels = [str(level)[:16] for level in list(study.arms)[1:]]
            names = [
                levels[place] + f", {_METHODS[m]}" * bool(study.covariates) for m, place, _ in found
            ]
        yield from cell(
            "effect/effects_chart",
            shown=Source(shown),
            names=names,
            headline=study.method,
            label=study.difference_label,
        )
        treatment = markdown.code(self.spec.treatment)
        against = f"for each further unit of {treatment}"
        if not study.is_dose:
            against = f"from where {treatment} is {markdown.code(next(iter(study.arms)))}"
        yield caption(
            f"{self._finding([figure for _, _, figure in found])}\n\n",
            f"Each mark is a difference {against}, with its 95% interval.",
            "A diamond is the answer." * (len(study.methods) > 1),
            of="chart",
            part="answer",
        )

    def _finding(self, figures: list[Figure]) -> str:
        sides = {"above" if each.value > 0 else "below" for each in figures if each.is_clear}
        clear = sum(each.is_clear for each in figures)
        if len(figures) == 1:
            return (
                f"The interval lies wholly {sides.pop()} zero."
                if clear
                else "The interval includes zero."
            )
        which = "group's" if len(self.study.methods) == 1 else "estimate's"
        if not clear:
            return f"Every {which} interval includes zero."
        if len(sides) > 1:
            return "Some of the intervals lie wholly above zero, and some wholly below."
        if clear == len(figures):
            return f"Every {which} interval lies wholly {sides.pop()} zero."
        return f"Not every interval lies wholly {sides.pop()} zero: at least one includes it."


class DoseChart(Part):
    id = "dose_chart"
    title = "Draw the outcome against the dose"
    why = "The eye sees a bend or a threshold that one slope hides."
    part = "findings"

    def is_needed(self) -> bool:
        return "bend" in self.facts.done

    def work(self) -> Iterator[Action]:
        spec, study, sample = self.spec, self.study, self.study.sample
        yield from cell(
            "effect/dose_chart",
            "banded" if sample.distinct(spec.treatment) > _BANDS else "distinct",
            bands=max(3, min(_BANDS, sample.size // _ROWS_PER_BAND)),
            treatment=axis_label(self.facts.loaded.columns[spec.treatment]),
            outcome=study.share_label,
        )
        figure, held = (
            study.headline(),
            ", with the adjusted columns held equal" * bool(spec.adjust),
        )
        way = "rises" if figure.value > 0 else "falls"
        way = way if figure.is_clear else "has no clear slope"
        yield caption(
            f"The fitted line for {study.subject} {way}",
            f"along {markdown.code(spec.treatment)}{held}.\n\n",
            "Each dot is the mean of the rows at or near that dose, sized by their number.",
            of="chart",
        )
