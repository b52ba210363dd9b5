"""How the target varies with the leading columns, in rows that exist.

Setting one column of every row to a value, as partial dependence does, makes rows that never
occur, about which a model may say anything. So rows are grouped by their own values instead.
"""

from collections.abc import Iterator
from typing import Any

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.predict.step import ModelStep
from nbpilot_server.analyses.predict.study import Study
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import Work, caption, cell, check, value
from nbpilot_server.analyses.wording import bullets, listing, names

_EMPTY = "empty"
_MOST_GROUPS = 6
_CLEAR = 3  # standard errors: the groups were picked for being extreme
_LEAST_OVERLAP = 2.5  # as much as five rows of each group


class Effects(ModelStep):
    id = "effects"
    title = "Show how the target varies with the main columns"
    why = "Importance says that a column matters; this says in which direction and how much."
    part = "findings"
    keeps = ("effects", "alike")

    def is_needed(self) -> bool:
        return bool(self._shown)

    def work(self) -> Iterator[Action]:
        study, shown = self.study, self._shown
        amounts = [name for name in shown if study.is_amount(name)]
        across = 2 if len(shown) == 4 else 1
        yield from cell(
            "predict/effects",
            study.kind,
            amounts and "amounts",
            any(map(self._is_cut, shown)) and "many",
            len(shown) > 1 and "alike",
            len(shown) > 1 and amounts and "shared_range",
            shown_class=study.shown_class,
            columns=shown,
            amounts=Source("shown") if amounts == shown else amounts,
            fewest=self._fewest,
            down=len(shown) // across,
            across=across,
            height=round(0.9 + (2 if across > 1 else 1.5) * (len(shown) // across), 1),
            label=f"mean {study.target}"
            if study.is_regression
            else f"% where {study.target} is {study.shown_class}",
        )

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        study = self.study
        outcome = "data[TARGET]"
        if not study.is_regression:
            outcome = f"100 * (data[TARGET] == {literal(study.shown_class)})"
        return [
            check(
                f"all(np.isclose(mean, ({outcome})[groups[name] == group].mean()) "
                'for name in effects for group, mean in effects[name]["observed"].items())',
                "Each figure of an effect is that of the rows in the data that have that value.",
            )
        ]

    def summary(self, most: int = 3) -> str:
        kept = self.facts.kept.get("effects", {})
        lines = [self._line(name) + self._reversal(name) for name in kept if self._points(name)]
        lead = f"{self._subject} in the data" + f", in groups of {self._fewest} rows or more" * (
            self._fewest > 1
        )
        return f"{lead}:\n\n{bullets(lines[:most])}" if lines else ""

    @property
    def _shown(self) -> list[str]:
        """Those with values that are common enough to form groups."""
        study = self.study

        def has_groups(name: str) -> bool:
            column = study.table.columns[name]
            rows = column.counts[0][1] if column.counts else study.table.rows / column.distinct
            share = 1 / 5 if study.is_amount(name) else rows / study.facts.loaded.rows
            return share * self._rows >= 2 * self._fewest

        usable = [n for n in study.drivers if study.type_of(n) in ("numbers", "categories")]
        return list(filter(has_groups, usable))[:4]

    @property
    def _rows(self) -> int:
        return self.study.rows_in("train") + self.study.rows_in("holdout")

    @property
    def _fewest(self) -> int:
        return max(1, min(20, self._rows // 25))

    def _is_cut(self, name: str) -> bool:
        column = self.study.table.columns[name]
        groups = column.distinct + bool(column.missing)
        return not self.study.is_amount(name) and groups > _MOST_GROUPS

    @property
    def _subject(self) -> str:
        study = self.study
        if study.is_regression:
            return f"The mean {study.target_name}"
        return f"The share where {study.target_name} is {markdown.code(study.shown_class)}"

    def _conclude(self) -> Iterator[Action]:
        shown = list(self.facts["effects"])
        lines = [
            self._line(name) + (self._reversal(name) or self._among_alike(name))
            for name in shown
            if self._points(name)
        ]
        cut = [name for name in shown if self._is_cut(name)]
        yield caption(
            f"{self._subject} by {names(shown)}, beside the model's predictions for those rows.",
            f"\n\n{bullets(lines)}\n\n",
            "Rows are alike if they share a group of each other column here." * (len(shown) > 1),
            f"Groups of under {self._fewest} rows are left out." * (self._fewest > 1),
            f"Of {names(cut)}, at most the three lowest and three highest are shown." * bool(cut),
            "The earliest rows have no prediction." * (self.study.design.kind == "temporal"),
            "None of this shows what changing a column would cause.",
            of="chart",
        )

    def _observed(self, name: str) -> list[tuple[str, float]]:
        kept: dict[str, Any] = self.facts["effects"][name]
        return [(group, row[0]) for group, row in zip(kept["index"], kept["data"], strict=True)]

    def _points(self, name: str) -> list[int]:
        """The groups that tell the story: an amount's ends and any turn, else the extremes."""
        groups = self._observed(name)
        levels = [level for _, level in groups]
        if len(groups) < 2:
            return []
        if not self.study.is_amount(name):
            return list(dict.fromkeys(map(levels.index, (min(levels), max(levels)))))
        last = len(groups) - 1 - (groups[-1][0] == _EMPTY)
        inner, ends = levels[: last + 1], (levels[0], levels[last])
        noise = max(row[-1] or 0 for row in self.facts["effects"][name]["data"][: last + 1])
        margin = max((max(inner) - min(inner)) / 4, _CLEAR * noise)
        turns = [
            inner.index(level)
            for level in (min(inner), max(inner))
            if not min(ends) - margin <= level <= max(ends) + margin
        ]
        return sorted({0, *turns, last, len(groups) - 1})

    def _line(self, name: str) -> str:
        points = [
            f"{self._level(f'effects[{literal(name)}].observed.iloc[{i}]')} {self._at(name, i)}"
            for i in self._points(name)
        ]
        return f"{markdown.code(name)}: {listing(points)}."

    def _at(self, name: str, position: int) -> str:
        if self._observed(name)[position][0] == _EMPTY:
            return "where it is empty"
        group = f"effects[{literal(name)}].index[{position}]"
        return f"at {value(group)}" if self.study.is_amount(name) else f"for {value(group, 'code')}"

    def _level(self, expression: str, is_change: bool = False) -> str:
        if self.study.is_regression:
            return self.amount(expression, self.study.target, is_change=is_change)
        return value(expression, ".1f") + (" points" if is_change else "%")

    def _alike(self, name: str) -> tuple[float, float] | None:
        """The gap among rows that are otherwise alike, and its error, if there are such rows."""
        found = self.facts["alike"].get(name)
        if not found or found["overlap"] < _LEAST_OVERLAP:
            return None
        return found["gap"], found["spread"] / found["overlap"] ** 0.5

    def _reversal(self, name: str) -> str:
        gap, error = self._alike(name) or (0, 0)
        if gap >= -_CLEAR * error:
            return ""
        levels = [level for _, level in self._observed(name)]
        low, high = (self._at(name, levels.index(pick(levels))) for pick in (min, max))
        others = [other for other in self.facts["effects"] if other != name]
        size = self._level(f'-alike[{literal(name)}]["gap"]', is_change=True)
        return (
            f" That comes from {names(others)}, which these rows also differ in: among rows alike "
            f"in {'that' if len(others) == 1 else 'those'}, it is {size} lower {high} than {low}."
        )

    def _among_alike(self, name: str) -> str:
        if not self.facts["alike"]:
            return ""
        if not (found := self._alike(name)):
            return " Its extremes hardly occur in rows that are alike, so its own part is unknown."
        gap, error = found
        if gap < 2 * error:
            return " Among rows that are alike, the gap between its extremes is not clear."
        size = self._level(f'alike[{literal(name)}]["gap"]', is_change=True)
        return f" Among rows that are alike, its extremes are {size} apart."


def summary(study: Study) -> str:
    return Effects(study.facts).summary() if study.beats_baseline else ""
