"""The estimates side by side, as a table and as a picture."""

from collections.abc import Iterator

from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.effect.study import Part
from nbpilot_server.analyses.render import Source
from nbpilot_server.analyses.step import cell, section

_BANDS = 20
_ROWS_PER_BAND = 8


class Effects(Part):
    id = "effects"
    title = "Set the estimates side by side"
    why = "An effect that depends on the method deserves less trust."
    is_essential = True

    def work(self) -> Iterator[Action]:
        if len(self.study.methods) > 1:
            yield section("Side by side")
        yield from cell("effect/effects", methods=self.study.methods)


class Chart(Part):
    id = "chart"
    title = "Draw the estimates"
    why = "Intervals are compared more easily by eye."

    def work(self) -> Iterator[Action]:
        study = self.study
        shown = "100 * " * study.is_rate + "effects"
        if len(study.terms) > 1:
            shown += '.sort_index(level="term", sort_remaining=False, kind="stable")'
            names = '[f"{term[:40]}: {method}" for method, term in shown.index]'
        else:
            names = 'shown.index.get_level_values("method")'
        against = "for each unit" if study.is_dose else f"against {next(iter(study.arms))}"
        yield from cell(
            "effect/effects_chart",
            shown=Source(shown),
            names=Source(names),
            headline=study.method,
            title=f"{self.spec.treatment}, {against}, with 95% intervals",
            label=f"difference in {study.axis_label}",
        )


class DoseChart(Part):
    id = "dose_chart"
    title = "Draw the outcome against the dose"
    why = "The eye sees a bend or a threshold that one slope hides."

    def is_needed(self) -> bool:
        return "bend" in self.facts.done

    def work(self) -> Iterator[Action]:
        spec, sample = self.spec, self.study.sample
        yield from cell(
            "effect/dose_chart",
            "banded" if sample.distinct(spec.treatment) > _BANDS else "distinct",
            bands=max(3, min(_BANDS, sample.size // _ROWS_PER_BAND)),
            title="The outcome by dose"
            + ", with the adjusted columns held equal" * bool(spec.adjust),
            treatment=spec.treatment,
            outcome=self.study.share_label,
        )
