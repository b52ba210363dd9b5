"""The answer in words. A verdict goes by the corrected p-value, and never claims equality."""

from dataclasses import dataclass
from typing import Any

from nbpilot_protocols import markdown
from nbpilot_server import roles
from nbpilot_server.analyses.compare.contrasts import MOST_KEPT, Contrasts
from nbpilot_server.analyses.compare.further import Omnibus
from nbpilot_server.analyses.compare.outcomes import Outcome
from nbpilot_server.analyses.inference import phrases
from nbpilot_server.analyses.inference.phrases import SIGNIFICANT
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.step import value
from nbpilot_server.analyses.wording import names

_MOST_TOLD = 3
_NOT_THE_SAME = "That does not show that they are the same."
_NO_EVIDENCE = "At the 5% level there is no evidence of a difference in"


@dataclass(frozen=True)
class Contrast:
    """One row of `contrasts`."""

    step: Contrasts
    place: int

    @property
    def row(self) -> dict[str, Any]:
        return self.step.rows[self.place]

    @property
    def outcome(self) -> Outcome:
        outcomes = self.step.study.outcomes
        return next((each for each in outcomes if each.name == self.row["outcome"]), outcomes[0])

    @property
    def is_clear(self) -> bool:
        return self.row["p"] is not None and bool(self.row[self.step.p] < SIGNIFICANT)

    @property
    def subject(self) -> str:
        if self.outcome.scale == "labels":
            return f"the share that is {markdown.code(self.row['outcome'])}"
        if self.step.spec.against:
            kinds = {"amount": "the mean", "ordered": "the answer"}
            share = f"the share that is {markdown.code(self.outcome.positive)}"
            return kinds.get(
                self.outcome.scale, "the rate" if roles.truth(self.outcome.positive) else share
            )
        return self.outcome.subject

    def sentence(self, is_first: bool = True) -> str:
        level, control = (self.step.study.named(self.row[key]) for key in ("group", "control"))
        if self.is_clear:
            verb = "tends to be" if self.outcome.scale == "ordered" else "is"
            direction = "higher" if self.row["difference"] > 0 else "lower"
            said = f"{self.subject} {verb} {direction} for {level} than for {control}"
        elif is_first:
            said = f"{_NO_EVIDENCE} {self.subject} between {level} and {control}"
        else:
            said = f"There is no evidence of a difference in {self.subject}"
        return f"{said[0].upper()}{said[1:]}: {self.figures()}."

    def figures(self) -> str:
        difference = f"{self.amount('difference')}{self._unit} ({self._interval()})"
        if self.outcome.scale == "ordered":
            level, study = self.step.study.named(self.row["group"]), self.step.study
            higher, lower = self.amount("higher"), self.amount("lower")
            pairs = "the pairs" if study.is_paired else "all pairings of an answer from each"
            shares = f"{level} is higher in {higher}% and lower in {lower}%"
            return f"of {pairs}, {shares}, a net {difference}"
        means = " against ".join(self._mean(self.row[key]) for key in ("group", "control"))
        if baseline := self.step.spec.baseline:
            adjusted = f"adjusted for {markdown.code(baseline)}"
            return f"{means} as observed, and a difference, {adjusted}, of {difference}"
        return f"{means}, a difference of {difference}"

    def relative(self) -> str:
        """A sentence, or nothing where the ratio is not bounded."""
        row = self.row
        if row.get("ratio") is None or row["ratio high"] is None:
            return ""
        keys = ("ratio", "ratio low", "ratio high")
        if row["ratio high"] > 3:
            ratio, low, high = (
                value(self._at(key), ".2f" if row[key] < 10 else ",.1f") for key in keys
            )
            return f"That is {ratio} times as high ({low} to {high})."
        places = phrases.places_for(100 * (row["ratio high"] - row["ratio low"]) / 2) - 1
        change, low, high = (
            _number(f"100 * ({self._at(key)} - 1)", 100 * (row[key] - 1), places, "+") + "%"
            for key in keys
        )
        return f"In relative terms that is {change} ({low} to {high})."

    def doubt(self) -> str:
        """A sentence where the interval and the verdict seem to disagree, or nothing."""
        row = self.row
        if row["low"] is None or (row["low"] * row["high"] > 0) == self.is_clear:
            return ""
        if not self.is_clear and row["p"] < SIGNIFICANT:
            return "Alone it would pass the test, but not among several."
        return "This is borderline: the test and the interval fall on either side of the line."

    def detectable(self) -> str:
        """A sentence, or nothing."""
        size = self.row["detectable"]
        if size is None or (self.outcome.scale != "amount" and size > 1):
            return ""
        shown = _number(
            self._scaled(self._at("detectable")),
            self._scale * size,
            phrases.places_for(self._scale * size),
        )
        return (
            f"The smallest difference that a sample of this size can reliably detect is about "
            f"{shown}{self._unit} (80% power{', in a single test' * self.step.study.is_family})."
        )

    def amount(self, key: str) -> str:
        return _number(self._scaled(self._at(key)), self._scale * self.row[key], self._decimals)

    def _interval(self) -> str:
        if self.row["p"] is None:
            return "which cannot be tested, as neither group varies"
        p = phrases.p_value(self._at(self.step.p), self.row[self.step.p])
        p = f"corrected {p}" if self.step.study.is_family else p
        if self.row["low"] is None:
            return p
        return f"95% interval {self.amount('low')} to {self.amount('high')}, {p}"

    def _mean(self, group: str) -> str:
        mean = f'described.at[{literal((self.row["outcome"], group))}, "mean"]'
        shown = _number(self._scaled(mean), self._scale * self._mean_of(group), self._decimals)
        return shown + "%" * (self._scale == 100)

    def _mean_of(self, group: str) -> float:
        return float(self.step.study.figures[self.row["outcome"], group]["mean"])

    def _at(self, key: str) -> str:
        return f'contrasts.at[{self.place}, "{key}"]'

    def _scaled(self, expression: str) -> str:
        return expression if self._scale == 1 else f"100 * {expression}"

    @property
    def _scale(self) -> int:
        return 1 if self.outcome.scale == "amount" else 100

    @property
    def _unit(self) -> str:
        return "" if self._scale == 1 else " percentage points"

    @property
    def _decimals(self) -> int:
        row = self.row
        margin = abs(row["difference"]) if row["low"] is None else (row["high"] - row["low"]) / 2
        places = phrases.places_for(self._scale * margin)
        a, b = (self._scale * self._mean_of(row[key]) for key in ("group", "control"))
        if self.outcome.scale == "ordered":
            a, b = (self._scale * row[key] for key in ("higher", "lower"))
        places = max(places, 1) if self._scale == 100 and abs(row["difference"]) < 0.1 else places
        shown = max(places, 0)  # one more, if the figures as rounded would not add up
        return places + (round(round(a, shown) - round(b, shown) - round(a - b, shown), shown) != 0)


def answer(contrasts: Contrasts, omnibus: Omnibus) -> list[str]:
    """Sentences, the verdict first."""
    found = [Contrast(contrasts, place) for place in contrasts.rows]
    if omnibus.is_needed():
        return _of_many(found, omnibus)
    first, *others = sorted(found, key=lambda each: each.place)
    said = [first.sentence(), first.relative(), first.doubt()]
    said += [] if first.is_clear else [_NOT_THE_SAME, first.detectable()]
    told = others if len(others) <= _MOST_TOLD else [e for e in others if e.is_clear][:_MOST_TOLD]
    said += [words for each in told for words in (each.sentence(is_first=False), each.doubt())]
    untold = [each for each in others if each not in told]
    if clear := [each.outcome.name for each in untold if each.is_clear]:
        said.append(f"The groups also differ in {names(clear, 20)}.")
    if unclear := [each.outcome.name for each in untold if not each.is_clear]:
        said.append(f"{_NO_EVIDENCE} {names(unclear, 20)}.")
    return said


def _of_many(found: list[Contrast], omnibus: Omnibus) -> list[str]:
    study, clear = omnibus.study, [each for each in found if each.is_clear]
    differs = omnibus.facts["omnibus"]["p"] < SIGNIFICANT
    said = [_of_all(omnibus, differs, bool(clear))]
    what = f"contrasts with {study.named(study.groups[0])}"
    what = "pairs of groups" if study.compares_all_pairs else what
    count = value('(contrasts["p corrected"] < 0.05).sum()') if clear else "none"
    if len(clear) == len(found) < MOST_KEPT:
        count = "both" if len(clear) == 2 else "all"
    said.append(
        f"Of the {value('len(contrasts)')} {what}, {count} stand{'s' * (len(clear) < 2)} out once "
        "the tests are corrected together."
    )
    if not clear:
        nearest = found[0]
        level, control = (study.named(nearest.row[key]) for key in ("group", "control"))
        subject = f"{nearest.subject} for {level} against {control}"
        said += [f"The nearest is {subject}: {nearest.figures()}.", nearest.doubt()]
        return said if differs else [*said, _NOT_THE_SAME, nearest.detectable()]
    told = found if len(found) <= _MOST_TOLD and study.is_experiment else clear
    if len(told) > _MOST_TOLD:
        by_size = len(found) < MOST_KEPT and len(study.outcomes) == 1
        told = sorted(told, key=lambda each: -abs(each.row["difference"]) * by_size)[:2]
        said.append(f"The two {'largest' if by_size else 'clearest'} follow.")
    return said + [words for each in told for words in (each.sentence(), each.doubt())]


def _of_all(omnibus: Omnibus, differs: bool, has_clear_contrast: bool) -> str:
    study, spec = omnibus.study, omnibus.spec
    is_labels = study.first.scale == "labels"
    mix = "the mix of " + ("labels" if spec.against else markdown.code(spec.outcome))
    subject = mix if is_labels else study.first.subject
    groups = f"the {value('len(groups)')} groups of {markdown.code(spec.group)}"
    if len(study.groups) == 2:
        groups = " and ".join(map(study.named, study.groups[::-1]))
    if differs:
        return f"{subject[0].upper()}{subject[1:]} differs between {groups} ({omnibus.verdict()})."
    if has_clear_contrast:
        return f"One test of {subject} across {groups} is not significant ({omnibus.verdict()})."
    return f"{_NO_EVIDENCE} {subject} between {groups} ({omnibus.verdict()})."


def _number(expression: str, figure: float, places: int, sign: str = "") -> str:
    """A figure near zero gets the digits that show which side of it it is on."""
    if places < -1 and round(figure, places + 1):
        return value(f"round({expression}, {places + 1})", f"{sign},.0f")
    places = max(places, 0)
    if abs(figure) < 10.0 ** -(places + 4):
        return value(f"abs({expression})", f".{places}f")
    while not round(figure, places):
        places += 1
    return value(expression, f"{sign},.{places}f" if places < 9 else f"{sign}.3g")
