"""The forecast in words, and how far it can be trusted."""

import math
from collections.abc import Iterator
from typing import Any

from nbpilot_protocols import units
from nbpilot_protocols.specs import Forecast
from nbpilot_server.analyses import summary
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.forecast import columns, notes
from nbpilot_server.analyses.forecast.modelling import LAST, SEASONAL, naive_name
from nbpilot_server.analyses.forecast.outlook import Outlook
from nbpilot_server.analyses.forecast.plan import Plan
from nbpilot_server.analyses.omissions import LEFT_OUT
from nbpilot_server.analyses.presenting import rounded, share_format
from nbpilot_server.analyses.step import value
from nbpilot_server.analyses.wording import as_markdown, listing, names

_CLEARLY_BETTER = 0.97


def _two_digits(scores: dict[str, Any], column: str, unit: str) -> str:
    if not isinstance(score := scores[column], float):
        return ""
    digits = min(1 - math.floor(math.log10(float(f"{score:.2g}"))), 12) if score else 0
    return rounded(f'scores["{column}"]["combination"]', digits, unit)


class Summary(summary.Summary):
    def __init__(self, facts: Facts[Forecast], plan: Plan, tables: dict[str, str]) -> None:
        super().__init__(facts)
        self.plan, self.spec, self.tables = plan, facts.spec, tables

    def conclusion(self) -> summary.Conclusion:
        plan, warnings = self.plan, list(self._warnings())
        outlook = Outlook(plan)
        lead, rest = outlook.words
        rest = " ".join(filter(None, [rest, self._accuracy(), self._left_out()]))
        return summary.Conclusion(
            f"{lead} {rest}",
            self.report(
                self.spec.target, "int(shape['rows'])", self.tables, outlook.estimates, warnings
            ),
            [lead, rest],
            [
                *warnings,
                *map(as_markdown, self.facts.warnings),
                *self._basis(),
                *notes.choices(plan),
            ],
        )

    def _gain_over(self, rival: str) -> str | None:
        """The placeholder for how much smaller our error is, if it clearly is."""
        scores = self.facts.frame("scores")
        column = "MASE" if isinstance(scores[rival]["MASE"], float) else "mean absolute error"
        ours, theirs = scores["combination"][column], scores[rival][column]
        if not isinstance(theirs, float) or not ours < _CLEARLY_BETTER * theirs:
            return None
        return value(
            f'1 - scores["{column}"]["combination"] / scores["{column}"]["{rival}"]',
            share_format(1 - ours / theirs, places=0),
        )

    @property
    def _gain(self) -> str | None:
        return self._gain_over(SEASONAL if self.plan.naive_lag > 1 else LAST)

    @property
    def _is_constant(self) -> bool:
        return bool(self.facts["shape"]["constant"] == self.plan.series)

    def _accuracy(self) -> str:
        plan, scores = self.plan, self.facts.frame("scores")["combination"]
        if self._is_constant:
            return "The history never changes, so this only repeats it."
        if not isinstance(scores["mean absolute error"], float):
            return "The history is too short to test this on."
        unit = units.POINTS if plan.unit == "%" else plan.unit
        error = _two_digits(scores, "mean absolute error", unit)
        share = _two_digits(scores, "% of the level", "%")
        if share and not self.facts["shape"]["has_negatives"]:
            error = f"{error} ({share})" if plan.series == 1 else f"{share} in the median series"
        found = f"In a backtest, one {plan.noun}'s forecast was off on average by {error}."
        if not self._gain:
            return f"{found} That does not clearly beat {naive_name(plan)}."
        but = ", but not clearly below that of the last value" * (not self._gain_over(LAST))
        lead = "The error" if plan.series == 1 else "Counting each series alike, the error"
        return f"{found} {lead} is {self._gain} below that of {naive_name(plan)}{but}."

    def _left_out(self) -> str:
        spacing, used = self.plan.spacing, self.facts["shape"]["rows"]
        if used + self.told_of(LEFT_OUT) == spacing["rows"]:
            return ""
        noun = "values" if len(columns.targets(self.spec)) > 1 else "rows"
        reasons = {
            "have no time": spacing["undated"],
            "have no value": self.facts["shape"]["blank"],
            "are copies": self.facts["layout"].get("copies"),
            "lie in a partial period": self.facts["shape"]["partial"],
            "fall on days or hours that no longer have rows": self.facts["shape"]["closed"],
            "belong to a series that has ended": self.facts["shape"].get("ended"),
            "give the known future": self.spec.known,
        }
        why = " or ".join(reason for reason, applies in reasons.items() if applies)
        share = f"{used:,} of {spacing['rows']:,} {noun}"
        return f"It rests on {share}: the others {why or 'have no value'}."

    def _basis(self) -> Iterator[str]:
        plan = self.plan
        seasons = f"a {listing(plan.seasons)} season" if plan.seasons else "no season"
        yield (
            f"The forecast continues a history of {plan.periods(plan.length)}, and allows for "
            f"{seasons}. Not even its intervals allow for a kind of change that has not been seen."
        )
        if self.spec.known:
            yield (
                f"The forecast takes the future values of {names(self.spec.known)} as certain, and "
                "their link with the series as linear. It does not show that they are a cause."
            )
        if plan.has_overall:
            yield "The series' forecasts add up to the total, but their bounds do not."

    def _warnings(self) -> Iterator[str]:
        plan, found = self.plan, self.facts["outlook"]
        if self._is_constant:
            return
        if not self._gain:
            yield f"In the backtest, the models did no better than {naive_name(plan)}, or barely."
        if (tested := plan.length - plan.origins[0]) < plan.horizon:
            yield (
                f"The history allows a test only {plan.periods(tested)} ahead. Beyond that, the "
                "forecast and its intervals rest on the model alone."
            )
        elif plan.series * tested < 2 * plan.horizon:
            yield "The history holds few tests of this horizon, so the error to expect is rough."
        is_scored = isinstance(found["last_miss"], float) and plan.is_whole
        if is_scored and found["last_miss"] < -3.5 and found["last_share"] < 0.75:
            yield (
                f"The figure for {plan.label(plan.length - 1)} is far below what the history "
                f"before it foretold. If that {plan.noun} is not over, leave it out with a filter."
            )
        yearly = plan.cycles.get("yearly", 0)
        if yearly and "yearly" not in plan.seasons and plan.horizon >= yearly / 12:
            yield "The history is too short to show a yearly season, so the forecast has none."
