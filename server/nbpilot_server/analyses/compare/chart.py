"""The groups as they are, and their differences: in one figure if those are few."""

from collections.abc import Iterator
from typing import Any

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.compare.further import AfterContrasts
from nbpilot_server.analyses.compare.outcomes import Outcome
from nbpilot_server.analyses.inference.figures import unit_of_change
from nbpilot_server.analyses.presenting import axis_label, places_apart
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import caption, cell, value
from nbpilot_server.analyses.wording import names, unmarked

_MOST_GROUPS = 20
_MOST_CONTRASTS = 15
_MOST_BELOW = 3
_MOST_PANELS = 8
_MOST_DOTS = 300
_MOST_SHADES = 7
_LONG_TAIL = 3
_ZERO = "Each bar is a difference's 95% interval, and the vertical line is zero."
_ONLY_SOME = "There is room for only some of them. The saved tables have all."


class Chart(AfterContrasts):
    id = "chart"
    title = "Draw the groups and their differences"
    why = "A plot shows what a test hides: the overlap, the tails and the stray values."
    is_essential = False

    def work(self) -> Iterator[Action]:
        if self.spec.more_outcomes:
            yield from self._several()
            return
        (parts, groups), gaps = self._groups(), self._gaps()
        lines = min(len(self.contrasts.found), _MOST_CONTRASTS)
        shown = min(len(self.study.groups), _MOST_GROUPS)
        legend = 0.3 * -(-self._labels // 3)
        heights = [
            round(0.5 + (0.5 if shown < 5 else 0.3) * shown, 1),
            round(0.3 + 0.25 * lines, 2),
        ]
        is_below = lines <= _MOST_BELOW
        if is_below:
            slots = {"height": round(1.3 + legend + sum(heights), 1), "heights": heights}
            slots |= groups | gaps | {"axis": Source("below")}
            yield from cell("compare/chart", "cut", "intervals", "both", *parts, "gaps", **slots)
        else:
            height = round(0.7 + legend + heights[0], 1)
            yield from cell("compare/chart", "cut", "alone", *parts, height=height, **groups)
        notes = [self._key(), f"In the lower panel, {_ZERO[0].lower()}{_ZERO[1:]}" * is_below]
        notes += [_ONLY_SOME] * (len(self.study.groups) > _MOST_GROUPS)
        yield caption(f"{self._finding()}\n\n", *notes, of="chart", part="answer")
        if not is_below:
            slots = gaps | {"axis": Source("axis"), "height": round(0.7 + heights[1], 1)}
            yield from cell("compare/chart", "intervals", "alone", "gaps", **slots)
            yield caption(f"{self._clearest()}\n\n", _ZERO, _ONLY_SOME * self._is_cut, of="chart")

    def acceptance(self) -> list[str]:
        return []

    def _several(self) -> Iterator[Action]:
        study = self.study
        outcomes, rows = study.outcomes[:_MOST_PANELS], min(len(study.groups) - 1, 12)
        panels = {
            each.name: (self._difference(each, _title(each)), each.factor) for each in outcomes
        }
        height = round(len(panels) * (0.9 + rows / 4), 1)
        parts = ["cut", "intervals", "several"]
        yield from cell("compare/chart", *parts, panels=panels, height=height, ticks=self._ticks)
        is_cut = len(study.outcomes) > _MOST_PANELS or len(study.groups) > 13
        said = f"{self._clearest()}\n\n"
        yield caption(said, _ZERO, _ONLY_SOME * is_cut, of="chart", part="answer")

    def _groups(self) -> tuple[list[str], dict[str, Any]]:
        study, outcome = self.study, self.study.first
        is_long = outcome.scale == "amount" and abs(self.method.skew) > _LONG_TAIL
        amount = axis_label(outcome.column) if self.spec.group else "value"
        parts, label = {
            "amount": (
                ["lines" if study.is_paired else "dots", "means", "long_tail" * is_long],
                amount + ", on a log scale" * is_long,
            ),
            "rate": (["bars"], f"{_title(outcome) if self.spec.group else 'rate'} (%)"),
            "ordered": (["answers", "stacked"], "share of the answers (%)"),
            "labels": (["labels", "stacked"], f"share of each {_title(outcome)} (%)"),
        }[outcome.scale]
        return ["groups", *parts], {
            "shown": Source("groups" + f"[:{_MOST_GROUPS}]" * (len(study.groups) > _MOST_GROUPS)),
            "name": outcome.name,
            "most": _MOST_DOTS,
            "form": f"{{:.{max(self.contrasts.found[0].places, 0)}f}}%",
            "colours": "cividis" if outcome.order or self._labels <= _MOST_SHADES else "tab20",
            "label": label,
            "group": self.spec.group or "column",
        }

    def _gaps(self) -> dict[str, Any]:
        return {
            "ticks": self._ticks,
            "rows": Source(f"clearest.head({_MOST_CONTRASTS})" if self._is_cut else "contrasts"),
            "scale": self.study.first.factor,
            "difference": self._difference(self.study.first),
        }

    @property
    def _ticks(self) -> Source:
        ticks = 'rows["group"].map(cut) + " less " + rows["control"].map(cut)'
        is_labels = self.study.first.scale == "labels"
        return Source('rows["outcome"].map(cut) + ": " + ' * is_labels + ticks)

    @property
    def _is_cut(self) -> bool:
        return len(self.contrasts.found) > _MOST_CONTRASTS

    @property
    def _labels(self) -> int:
        """The entries of the legend."""
        if self.study.first.scale == "labels":
            return len({name for name, _ in self.study.figures})
        return len(self.study.first.order)

    def _difference(self, outcome: Outcome, of: str = "") -> str:
        what = "adjusted difference" if self.spec.baseline else "difference"
        what = "higher less lower" if outcome.scale == "ordered" else what
        if outcome.scale == "amount" and self.spec.group and not of:
            what += f" in {_title(outcome)}"
        unit = unit_of_change(outcome.unit)
        unit = unit.removeprefix("percentage ") if of else unit
        return f"{of}: " * bool(of) + what + f" ({unit})" * bool(unit)

    def _key(self) -> str:
        study, outcome = self.study, self.study.first
        if outcome.scale != "amount":
            return ""
        mark = "A grey line joins one unit's values" if study.is_paired else "A grey dot is a value"
        is_sampled = any(row["count"] > _MOST_DOTS for row in study.described(outcome).values())
        return f"{mark}{f' (a random {_MOST_DOTS} at most)' * is_sampled}, and a diamond is a mean."

    def _finding(self) -> str:
        """Of these rows alone, so it holds whatever the tests say."""
        study, outcome, clearest = self.study, self.study.first, self.contrasts.found[0]
        if outcome.scale in ("ordered", "labels"):
            ours, theirs = (
                value(f"shares.loc[{literal(group)}].idxmax()", "code")
                + f" for {study.named(group)}"
                for group in study.groups[1::-1]
            )
            what = "answer" if outcome.order else "label"
            return f"In these rows the commonest {what} is {ours}, and {theirs}."
        if outcome.scale == "amount" and len(study.groups) == 2:
            return self._of_two()
        means = {g: study.mean(outcome.name, g).times(outcome.factor) for g in study.groups}
        ranked = sorted(means, key=lambda group: means[group].known)
        places = places_apart([means[ranked[0]].known, means[ranked[-1]].known], clearest.places)
        least, most = (
            means[g].shown(places, outcome.unit, unlike=(0, 100) * (outcome.scale == "rate"))
            for g in (ranked[0], ranked[-1])
        )
        low, high = study.named(ranked[0]), study.named(ranked[-1])
        if means[ranked[0]].known == means[ranked[-1]].known:
            return f"In these rows {clearest.subject} is {least} in every group."
        return f"In these rows {clearest.subject} runs from {least} for {low} to {most} for {high}."

    def _of_two(self) -> str:
        study, outcome = self.study, self.study.first
        name = "the value" if self.spec.against else markdown.code(outcome.name)
        control, level = map(study.named, study.groups)
        if study.is_paired:
            change = f"side_by_side({literal(outcome.name)})[groups].diff(axis=1).iloc[:, 1]"
            up, down, pairs = (
                value(change + end) for end in (".gt(0).sum()", ".lt(0).sum()", ".size")
            )
            return (
                f"Of the {pairs} pairs, {name} is higher for {level} than for {control} in "
                f"{up}, and lower in {down}."
            )
        one, other = study.described(outcome).values()
        overlap = one["min"] <= other["max"] and other["min"] <= one["max"]
        ends = [row[end] for row in (one, other) for end in ("min", "max")]
        places = 0 if outcome.column.whole else places_apart(ends, self.contrasts.found[0].places)
        theirs, ours = (
            " to ".join(
                study.figure(outcome.name, g, end).shown(places, outcome.unit)
                for end in ("min", "max")
            )
            for g in study.groups
        )
        return (
            f"The groups {'do not ' * (not overlap)}overlap: {name} runs from {theirs} for "
            f"{control}, and from {ours} for {level}."
        )

    def _clearest(self) -> str:
        study, found = self.study, self.contrasts.found
        if not (clear := [each for each in found if each.is_clear]):
            return "None of the differences stands out, allowing for their number."
        if self.spec.more_outcomes:
            outcomes = names(dict.fromkeys(each.outcome.name for each in clear))
            return f"Allowing for the number of comparisons, a difference stands out in {outcomes}."
        drawn = clear[:_MOST_CONTRASTS]
        largest = max(drawn, key=lambda each: abs(each.row["difference"]))
        level, control = largest.named
        subject = f"in {largest.subject} " * (study.first.scale == "labels")
        return f"The largest clear difference here is {subject}between {level} and {control}."


def _title(outcome: Outcome) -> str:
    words = (
        unmarked(outcome.subject).removeprefix("the ") if outcome.scale == "rate" else outcome.name
    )
    return words if len(words) < 40 else f"{words[:24]}…{words[-14:]}"
