"""One figure: the groups as they are, beside their differences."""

from collections.abc import Iterator
from typing import Any

from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.compare.further import AfterContrasts
from nbpilot_server.analyses.compare.outcomes import Outcome
from nbpilot_server.analyses.render import Source
from nbpilot_server.analyses.step import cell, say
from nbpilot_server.analyses.wording import unmarked

_MOST_GROUPS = 20
_MOST_CONTRASTS = 15
_MOST_PANELS = 8
_MOST_DOTS = 300
_LONG_TAIL = 3
_NOTE = "With 95% intervals"


class Chart(AfterContrasts):
    id = "chart"
    title = "Draw the groups and their differences"
    why = "A plot shows what a test hides: the overlap, the tails and the stray values."
    is_essential = False

    def work(self) -> Iterator[Action]:
        study = self.study
        ticks = 'rows["group"].map(cut) + " − " + rows["control"].map(cut)'
        if study.first.scale == "labels":
            ticks = f'rows["outcome"].map(cut) + ": " + {ticks}'
        parts, slots = self._several() if self.spec.more_outcomes else self._one()
        yield from cell("compare/chart", *parts, ticks=Source(ticks), **slots)
        if len(study.groups) > _MOST_GROUPS or len(study.outcomes) > _MOST_PANELS:
            yield say("The figure has room for only some of them. The saved tables have all.")

    def acceptance(self) -> list[str]:
        return []

    def _several(self) -> tuple[list[str], dict[str, Any]]:
        outcomes, rows = self.study.outcomes[:_MOST_PANELS], min(len(self.study.groups) - 1, 12)
        panels = {
            each.name: (f"{_title(each)}: {self._difference(each).lower()}", _scale(each))
            for each in outcomes
        }
        height = round(0.3 + len(panels) * (0.8 + rows / 4), 1)
        return ["several"], {"panels": panels, "height": height, "note": _NOTE}

    def _one(self) -> tuple[list[str], dict[str, Any]]:
        study, outcome, count = self.study, self.study.first, len(self.contrasts.rows)
        is_long = outcome.scale == "amount" and abs(self.method.skew) > _LONG_TAIL
        is_sampled = any(row["count"] > _MOST_DOTS for row in study.described(outcome).values())
        parts, title = {
            "amount": (
                ["lines" if study.is_paired else "dots", "means", "long_tail" * is_long],
                "{}: mean, and " + (f"{_MOST_DOTS} values" if is_sampled else "values"),
            ),
            "rate": (["bars"], "{} (%)"),
            "ordered": (["answers", "stacked"], "{}: share of the answers (%)"),
            "labels": (["labels", "stacked"], "{}: share of each label (%)"),
        }[outcome.scale]
        is_cut = count > _MOST_CONTRASTS
        lines = max(min(len(study.groups), _MOST_GROUPS), min(count, _MOST_CONTRASTS))
        return ["one", *parts], {
            "height": round(1.9 + 0.25 * lines + 0.4 * ("stacked" in parts), 1),
            "shown": Source("groups" + f"[:{_MOST_GROUPS}]" * (len(study.groups) > _MOST_GROUPS)),
            "name": outcome.name,
            "most": _MOST_DOTS,
            "colours": "cividis" if outcome.order else "tab20",
            "title": title.format(_title(outcome)) + " (log)" * is_long,
            "rows": Source(f"clearest.head({_MOST_CONTRASTS})" if is_cut else "contrasts"),
            "scale": _scale(outcome),
            "difference": self._difference(outcome),
            "note": _NOTE + f", the {_MOST_CONTRASTS} clearest" * is_cut,
        }

    def _difference(self, outcome: Outcome) -> str:
        what = "Adjusted difference" if self.spec.baseline else "Difference"
        what = "Higher less lower" if outcome.scale == "ordered" else what
        return f"{what}{'' if outcome.scale == 'amount' else ' in points'}"


def _scale(outcome: Outcome) -> int:
    return 1 if outcome.scale == "amount" else 100


def _title(outcome: Outcome) -> str:
    words = (
        unmarked(outcome.subject).removeprefix("the ") if outcome.scale == "rate" else outcome.name
    )
    return words if len(words) < 30 else f"{words[:18]}…{words[-10:]}"
