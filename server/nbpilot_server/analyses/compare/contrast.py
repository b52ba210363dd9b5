"""One difference between two groups, in figures and in words."""

from dataclasses import dataclass
from typing import Any

from nbpilot_protocols import markdown
from nbpilot_server import roles
from nbpilot_server.analyses.compare.outcomes import Outcome
from nbpilot_server.analyses.compare.study import Study
from nbpilot_server.analyses.inference import phrases
from nbpilot_server.analyses.inference.figures import (
    POINTS,
    Interval,
    Number,
    places_for,
    unit_of_change,
)
from nbpilot_server.analyses.inference.phrases import SIGNIFICANT
from nbpilot_server.analyses.presenting import capital

NO_EVIDENCE = "At the 5% level there is no evidence of a difference in"


@dataclass(frozen=True)
class Contrast:
    """One row of `contrasts`, by its place there."""

    study: Study
    place: int
    row: dict[str, Any]

    @property
    def outcome(self) -> Outcome:
        outcomes = self.study.outcomes
        return next((each for each in outcomes if each.name == self.row["outcome"]), outcomes[0])

    @property
    def is_clear(self) -> bool:
        return self.row["p"] is not None and bool(self.row[self.study.p] < SIGNIFICANT)

    @property
    def is_borderline(self) -> bool:
        """Whether the interval says otherwise than the verdict."""
        return bool(self.interval and self.interval.is_clear != self.is_clear)

    @property
    def is_clear_alone(self) -> bool:
        """Whether only the correction for several tests keeps it from being clear."""
        return self.is_borderline and not self.is_clear and bool(self.row["p"] < SIGNIFICANT)

    @property
    def named(self) -> list[str]:
        """The group and its control."""
        return [self.study.named(self.row[key]) for key in ("group", "control")]

    @property
    def subject(self) -> str:
        if self.outcome.scale == "labels":
            return f"the share that is {markdown.code(self.row['outcome'])}"
        if self.study.spec.against:
            kinds = {"amount": "the mean", "ordered": "the answer"}
            share = f"the share that is {markdown.code(self.outcome.positive)}"
            return kinds.get(
                self.outcome.scale, "the rate" if roles.truth(self.outcome.positive) else share
            )
        return self.outcome.subject

    @property
    def interval(self) -> Interval | None:
        if self.row["low"] is None:
            return None
        difference, low, high = map(self.amount, ("difference", "low", "high"))
        is_small_share = self.unit == POINTS and abs(difference.known) < 10
        return Interval(
            difference, low, high, self.unit, fewest_places=1 if is_small_share else None
        )

    @property
    def unit(self) -> str:
        return unit_of_change(self.outcome.unit)

    @property
    def places(self) -> int:
        return self.interval.places if self.interval else places_for(abs(self.difference.known))

    @property
    def difference(self) -> Number:
        return self.amount("difference")

    @property
    def p(self) -> Number:
        return Number(self._at(self.study.p), self.row[self.study.p])

    def sentence(self, is_first: bool = True) -> str:
        level, control = self.named
        between = f"{self.subject} between {level} and {control}"
        verb = "tends to be" if self.outcome.scale == "ordered" else "is"
        direction = "higher" if self.row["difference"] > 0 else "lower"
        said = f"{self.subject} {verb} {direction} for {level} than for {control}"
        if self.is_clear_alone:
            said = f"Taken alone, {said}"
        elif self.is_borderline:
            said = f"The evidence is borderline for a difference in {between}"
        elif not self.is_clear and is_first:
            said = f"{NO_EVIDENCE} {between}"
        elif not self.is_clear:
            said = f"There is no evidence of a difference in {self.subject}"
        return f"{capital(said)}: {self.figures()}."

    def figures(self) -> str:
        a, b, gap = (round(each.known, self.places) for each in (*self._sides, self.difference))
        adds_up = self.study.spec.baseline or not round(a - b - gap, self.places)
        difference = self.difference.shown(self.places, self.unit) + " before rounding" * (
            not adds_up
        )
        difference += f" ({self._uncertainty()})"
        unit = self.outcome.unit
        ours, theirs = (
            each.shown(self.places, unit, unlike=(0, 100) if unit == "%" else ())
            for each in self._sides
        )
        if self.outcome.scale == "ordered":
            pairs = "the pairs" if self.study.is_paired else "all pairings of an answer from each"
            shares = f"{self.named[0]} is higher in {ours} and lower in {theirs}"
            return f"of {pairs}, {shares}, a net {difference}"
        means = f"{ours} against {theirs}"
        if baseline := self.study.spec.baseline:
            adjusted = f"adjusted for {markdown.code(baseline)}"
            return f"{means} as observed, and a difference, {adjusted}, of {difference}"
        return f"{means}, a difference of {difference}"

    def relative(self) -> str:
        """A sentence. The ratio has an interval of its own, which is not told if it disagrees."""
        row = self.row
        if row.get("ratio") is None or row["ratio high"] is None or self.is_borderline:
            return ""
        numbers = [Number(self._at(key), row[key]) for key in ("ratio", "ratio low", "ratio high")]
        ratio = Interval(numbers[0], numbers[1], numbers[2], is_ratio=True)
        if ratio.is_clear != self.is_clear:
            return ""
        if row["ratio high"] > 3:
            return f"That is {ratio.point()} times as high ({ratio.ends()})."
        change, low, high = (Number(f"{n.expression} - 1", n.known - 1).times(100) for n in numbers)
        percent = Interval(change, low, high, unit="%")
        return f"In relative terms that is {percent.point('+')} ({percent.ends('+')})."

    def doubt(self) -> str:
        """A sentence where the interval and the verdict disagree, or nothing."""
        if self.is_clear_alone:
            return "Among so many comparisons, that could be chance."
        return (
            "The test and the interval come from different formulas, and fall on either side of "
            "the line."
        ) * self.is_borderline

    def detectable(self) -> str:
        """A sentence, or nothing."""
        size = self.row["detectable"]
        if size is None or (self.outcome.scale != "amount" and size > 1):
            return ""
        least = self.amount("detectable")
        said = (
            f"The smallest difference that a sample of this size can reliably detect is about "
            f"{least.shown(places_for(least.known), self.unit)} "
            f"(80% power{', in a single test' * self.study.is_family})."
        )
        return said + " A smaller one that still shows tends to be overstated." * self.is_lucky

    @property
    def is_lucky(self) -> bool:
        """Whether it is clear, though the sample would often miss a difference of its size."""
        least = self.row["detectable"] or 0
        return self.is_clear and bool(abs(self.row["difference"]) < 0.9 * least)

    def amount(self, key: str) -> Number:
        return Number(self._at(key), self.row[key]).times(self.outcome.factor)

    @property
    def _sides(self) -> list[Number]:
        """The two figures that it is the difference of."""
        if self.outcome.scale == "ordered":
            return [self.amount("higher"), self.amount("lower")]
        groups = (self.row[key] for key in ("group", "control"))
        return [self.study.mean(self.row["outcome"], g).times(self.outcome.factor) for g in groups]

    def _uncertainty(self) -> str:
        if self.row["p"] is None:
            return "which cannot be tested, as neither group varies"
        p = "corrected " * self.study.is_family + phrases.p_value(self.p.expression, self.p.known)
        return f"95% interval {self.interval.ends()}, {p}" if self.interval else p

    def _at(self, key: str) -> str:
        return f'contrasts.at[{self.place}, "{key}"]'
