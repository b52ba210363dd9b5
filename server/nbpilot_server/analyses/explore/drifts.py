"""Change over time, in every number of the table."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, Shown
from nbpilot_server.analyses.explore.finding import (
    Finding,
    change_unit,
    located,
)
from nbpilot_server.analyses.explore.periods import Span
from nbpilot_server.analyses.explore.survey import Survey, Surveying
from nbpilot_server.analyses.explore.trends import (
    DRIFT,
    STRAIGHT,
    define_trend,
    plotted,
    slope_words,
    slopes_check,
)
from nbpilot_server.analyses.inference.phrases import SIGNIFICANT
from nbpilot_server.analyses.render import Source
from nbpilot_server.analyses.step import cell, check, say, value
from nbpilot_server.analyses.wording import names

_MOST_SCANNED = 200


class Trends(Surveying):
    id, title, topic = "trends", "Look for trends", "trend"
    why = "What drifts over time makes old rows a poor guide to new ones."
    keeps = ("trends",)

    def __init__(self, survey: Survey, span: Span) -> None:
        super().__init__(survey)
        self.span = span

    def is_needed(self) -> bool:
        return self.survey.has_trends

    def work(self) -> Iterator[Action]:
        clock, count, period = self.survey.clock, len(self.survey.screen.numbers), self.span.period
        which = "each number" if count <= _MOST_SCANNED else f"the first {_MOST_SCANNED} numbers"
        yield say(
            f"Trends are sought in the mean of {which} per {period.name},",
            f"by {markdown.code(clock)}.",
            part="method",
        )
        yield from define_trend(period)
        yield from cell(
            "explore/trends",
            period=self.span.periods,
            names=Source("numbers" + f"[:{_MOST_SCANNED}]" * (count > _MOST_SCANNED)),
        )

    def further_work(self) -> Iterator[Action]:
        if self.shows:
            ranked = [*self._clear, *self._drifting, *self.facts.frame("trends")]
            drawn = list(dict.fromkeys([*ranked, *self.survey.screen.numbers]))[:2]
            panels = len(drawn)
            yield from cell(
                "explore/trend_plots",
                plotted=plotted("line", self.span.period),
                clock=self.survey.clock[:40],
                names=drawn,
                panels=panels,
                size=(6.5, round(1.2 + 1.7 * panels, 1)),
                label=self.label_of("name"),
            )

    def acceptance(self) -> list[str]:
        if not self.survey.clock:
            return []
        means = self.span.means("data[name].astype(float)")
        return [
            check(
                f"all(np.allclose(means[name].dropna(), {means}.dropna())"
                " for name in trends.index)",
                "The means per period behind the leading trends match a second computation.",
            ),
            slopes_check("trends", "means", self.span.period),
        ]

    @property
    def shows(self) -> Shown | None:
        return "chart" if self._clear or self._drifting or self.is_asked else None

    @property
    def _clear(self) -> list[str]:
        fits = self.facts.frame("trends")
        return [name for name, fit in fits.items() if fit["adjusted p"] < SIGNIFICANT]

    @property
    def _drifting(self) -> list[str]:
        fits = self.facts.frame("trends")
        return [n for n, fit in fits.items() if fit["fit"] >= STRAIGHT and n not in self._clear]

    @property
    def legend(self) -> str:
        return f"The mean per {self.span.period.name} of the numbers with most sign of a trend."

    def findings(self) -> Iterator[Finding]:
        fits, clock = self.facts.frame("trends"), markdown.code(self.survey.clock)
        clear, drifting = self._clear, self._drifting
        if not fits:
            yield Finding(f"No number examined has enough periods of {clock} to test a trend.")
        elif not clear and not drifting:
            yield Finding(
                f"No steady trend over {clock} is beyond chance in the numbers tried "
                f"({value('len(slopes)')}), allowing for how many they are."
            )
        for place, name in enumerate(clear[:3]):
            unit = change_unit(self.survey.columns[name])
            yield Finding(
                f"The mean of {markdown.code(name)} "
                f"{'rises' if fits[name]['slope'] > 0 else 'falls'} over {clock} "
                f"({slope_words(located('trends', name), fits[name], self.span.period, unit)}).",
                (0.5 + 0.4 * fits[name]["fit"]) * 0.7**place,
                "Columns that both drift over time look related even if they are not."
                * (len(clear) > 1),
                f"Compare like periods, and test any model on the latest rows by {clock}.",
            )
        if drifting:
            yield Finding(
                f"Over {clock}, the mean moves steadily one way for {names(drifting, 4)}, but "
                f"{DRIFT}.",
                0.45,
                "Columns that both drift over time look related even if they are not."
                * (len(drifting) + len(clear) > 1),
            )
