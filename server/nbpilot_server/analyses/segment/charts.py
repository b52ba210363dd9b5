"""Draws the rows, and the segments side by side."""

from collections.abc import Iterator

from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.presenting import axis_label
from nbpilot_server.analyses.segment.searching import Judged
from nbpilot_server.analyses.step import caption, cell
from nbpilot_server.analyses.wording import names

_MOST_PANELS = 4


class _Drawing(Judged):
    is_essential = False
    part = "findings"

    def label(self, name: str) -> str:
        """Of an axis. A sum for each owner is in the unit of what it adds up."""
        source = name if name in self.inputs.columns else None
        if name == self.inputs.sums.get("value") and not self.spec.quantity:
            source = self.spec.value
        return axis_label(self.facts.loaded.columns[source], name[:24]) if source else name


class ScatterChart(_Drawing):
    id = "scatter_chart"
    title = "Draw the rows"
    why = "The eye can tell at once whether there is empty ground between segments."

    @property
    def axes(self) -> list[str]:
        contrasts = self.facts.series("leading") or dict.fromkeys(self.facts["used"], 1)
        numbers = [name for name in contrasts if name in self.inputs.numbers]
        return numbers[:2] if numbers and contrasts[numbers[0]] >= 0.25 else []

    def is_needed(self) -> bool:
        return len(self.axes) == 2

    def work(self) -> Iterator[Action]:
        across, up = self.axes
        yield from cell(
            "segment/scatter_chart",
            across in self.facts["skewed"] and "skewed_across",
            up in self.facts["skewed"] and "skewed_up",
            self.count > 1 and "several",
            names=(across, up),
            ncols=1 + self.count // 14,
            xlabel=self.label(across),
            ylabel=self.label(up),
        )
        lead = f"The {self.noun} by {names(self.axes)},"
        if self.count > 1:
            lead += " the two numbers that best tell the segments apart."
        else:
            lead += (
                " two of the numbers searched. Real groups would have empty ground between them."
            )
        yield caption(lead, of="chart", part="answer")


class ProfilesChart(_Drawing):
    id = "chart"
    title = "Draw the segments"
    why = "A description gives the most of a segment, and a plot shows the overlap too."

    def is_needed(self) -> bool:
        return "describe" in self.facts.done

    def work(self) -> Iterator[Action]:
        shown = list(self.facts.series("leading"))[:_MOST_PANELS]
        across = min(len(shown), 1 if self.count > 4 else 2)
        down = -(-len(shown) // across)
        has_numbers = any(name in self.inputs.numbers for name in shown)
        yield from cell(
            "segment/profiles_chart",
            has_numbers and "numbers",
            any(name in self.inputs.categories for name in shown) and "categories",
            labels={name: self.label(name) for name in shown},
            grid=(down, across),
            height=round(0.3 + 2.4 * down, 1),
        )
        yield caption(
            f"The segments differ most in {names(shown)}."
            + "\n\nA box holds the middle half of a segment, and its whiskers nine tenths."
            * has_numbers,
            of="chart",
            part=None if ScatterChart.id in self.facts.done else "answer",
        )
