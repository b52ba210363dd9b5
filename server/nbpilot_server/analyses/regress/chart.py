"""The fitted outcome along the first term."""

from collections.abc import Iterator
from typing import Any

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.inference.figures import Number, places_for
from nbpilot_server.analyses.inference.phrases import SIGNIFICANT, joined
from nbpilot_server.analyses.presenting import axis_label
from nbpilot_server.analyses.regress.model import Model, ModelStep
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import Work, caption, cell

_LINES = ["-", "--", ":", "-.", ".-", "x--"]
_MARKERS = "osD^vP"
"""Colour alone does not tell them apart on paper."""


class Chart(ModelStep):
    id = "chart"
    title = "Draw the first term"
    why = "The fitted outcome along the first term shows its size and its shape."
    keeps = ("line",)
    part = "findings"

    def is_needed(self) -> bool:
        return self.model.has("margins") or not self.model.has("estimates")

    def work(self) -> Iterator[Action]:
        model, split = self.model, self._split()
        slots: dict[str, Any] = {"term": model.lead, "outcome": outcome_label(model), **split}
        slots["bounds"] = (0, 1 if model.family == "logistic" else None)
        if model.is_amount(model.lead):
            days = ", in days from the earliest" * model.design.is_date(model.lead)
            parts = ["amount", *(["points"] if model.is_linear else ["bounded", "rug"])]
            is_plain = model.lead not in self.spec.logs
            term = axis_label(self.facts.loaded.columns[model.lead]) if is_plain else model.first[0]
            slots |= {"term": term + days, "size": dot_size(model)}
        else:
            reference, own = model.levels(model.lead)
            labels = [str(level)[:24] for level in [reference, *own.values()]]
            height = round(1.2 + len(labels) * (0.45 if split else 0.3), 1)
            parts = ["levels", *["bounded_levels"] * (not model.is_linear)]
            slots |= {"labels": labels, "height": height}
        if self.spec.positive_class is not None:
            parts.append("percent")
        slots["along"] = Source("axes.yaxis" if "amount" in parts else "axes.xaxis")
        if split:
            is_line = "amount" in parts
            slots |= {"style": Source("styles[label]"), "styles": _LINES if is_line else _MARKERS}
        else:
            slots["style"] = "-" if "amount" in parts else "o"
        yield from cell("regress/chart", *parts, "split" if split else "whole", **slots)

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        return []

    def _conclude(self) -> Iterator[Action]:
        model, split = self.model, self._split()
        is_line, is_adjusted = model.is_amount(model.lead), len(model.columns_of) > 1 + bool(split)
        dots = "Each dot is a row" + ", moved to allow for the other terms" * is_adjusted
        key = joined(
            f"The {'shading is' if is_line else 'bars are'} the 95% interval.",
            "The fitted values are averaged over the other terms." * is_adjusted,
            (f"{dots}." if model.is_linear else "Each tick at the foot is a row.") * is_line,
        )
        finding = self._moderated(split["moderator"]) if split else self._range()
        yield caption(f"{finding}\n\n{key}", of="chart", part="answer")

    def _moderated(self, partner: str) -> str:
        model = self.model
        a, b = next(pair for pair in self.spec.interactions if {*pair} == {model.lead, partner})
        tests = [p for n in model.products_of(a, b) if (p := model.estimates[n]["p"]) is not None]
        p = self.facts.series("joint").get(f"{a}:{b}", min(tests, default=1) * max(len(tests), 1))
        verb = "differs" if p is not None and p < SIGNIFICANT else "does not clearly differ"
        lead, outcome = markdown.code(model.lead), markdown.code(self.spec.outcome)
        return f"The link between {lead} and {outcome} {verb} with {markdown.code(partner)}."

    def _range(self) -> str:
        model, spec, line = self.model, self.spec, self.facts.frame("line")
        lead, is_chance = markdown.code(model.lead), spec.positive_class is not None
        what = "log of " * (spec.outcome in spec.logs) + markdown.code(spec.outcome)
        what = f"the fitted {f'chance that {model.event}' if is_chance else what}"
        known = {at: row["value"] for at, row in line.items() if row["value"] is not None}
        if len(known) < len(line):
            return f"This is {what} along {lead}."
        widths = sorted(r["high"] - r["low"] for r in line.values() if None not in r.values())
        places = places_for(100**is_chance * widths[len(widths) // 2] / 2) if widths else 1

        def shown(at: int) -> str:
            number = Number(f'line.at[{at}, "value"]', known[at])
            if is_chance:
                return number.percent(max(places - 1, 0))
            return number.shown(places, model.unit(spec.outcome))

        least, *_, most = sorted(known, key=known.__getitem__)
        if not model.is_amount(model.lead):
            reference, own = model.levels(model.lead)
            levels = [reference, *(own[name] for name in model.first)]
            low, high = markdown.code(levels[least]), markdown.code(levels[most])
            return (
                f"T{what[1:]} runs from {shown(least)} where {lead} is {low} "
                f"to {shown(most)} where it is {high}."
            )
        if model.lead in model.partners(model.lead):
            return (
                f"Over the range of {lead}, {what} lies between {shown(least)} and {shown(most)}."
            )
        first, last = shown(0), shown(len(line) - 1)
        return f"From the lowest {lead} to the highest, {what} goes from {first} to {last}."

    def _split(self) -> dict[str, Any]:
        """One line for each level, or each third, of a term that the first interacts with."""
        model = self.model
        for partner in model.partners(model.lead):
            column, distinct = f"data[{literal(partner)}]", model.sample.distinct(partner)
            if partner == model.lead or model.design.is_date(partner):
                continue
            if distinct <= len(_LINES):
                return {"parts": Source(column), "moderator": partner}
            if model.is_amount(partner):
                thirds = Source(f'pd.qcut({column}, 3, duplicates="drop")')
                return {"parts": thirds, "moderator": partner}
        return {}


def outcome_label(model: Model) -> str:
    spec = model.spec
    if spec.positive_class is not None:
        return f"chance that {spec.outcome} is {spec.positive_class}"
    is_log = spec.outcome in spec.logs
    return (
        f"log({spec.outcome})" if is_log else axis_label(model.facts.loaded.columns[spec.outcome])
    )


def dot_size(model: Model) -> int:
    return 20 if model.sample.size < 300 else 6
