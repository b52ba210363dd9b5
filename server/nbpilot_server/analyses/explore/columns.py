"""What each column holds, and whether rows repeat."""

from collections.abc import Iterator

from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.explore.finding import Finding
from nbpilot_server.analyses.explore.survey import FEWEST_ROWS, Surveying
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import cell, check, say, value
from nbpilot_server.analyses.wording import count, names
from nbpilot_server.table import holds_numbers

_KINDS = {
    "number": "numbers",
    "category": "categories",
    "boolean": "yes/no values",
    "datetime": "dates",
    "text": "free texts",
    "identifier": "identifiers",
}
_WIDE = 30


class Overview(Surveying):
    id, title, topic = "overview", "Describe each column", "columns"
    why = "What a column holds decides what can be asked of it."
    keeps = ("overview", "repeats")
    is_essential = True
    part = "data"

    @property
    def _looks_for_repeats(self) -> bool:
        """Rows cannot repeat if one of the columns never does."""
        table = self.facts.table
        names = [name for name, column in self.survey.columns.items() if not column.is_origin]
        may_repeat = all(table.columns[name].distinct < table.rows for name in names)
        return len(names) > 1 and bool(may_repeat or table.having("part") or self.is_asked)

    def work(self) -> Iterator[Action]:
        spec, survey, data = self.facts.spec, self.survey, self.survey.frame
        origins = [name for name, column in survey.columns.items() if column.is_origin]
        if spec.columns and not survey.is_for_one_column:
            data += f"[{literal(list(survey.columns))}]"
        elif dropped := [*spec.exclude, *self.facts.loaded.companions]:
            data += f".drop(columns={literal(dropped)})"
        if spec.exclude and (survey.is_for_one_column or not spec.columns):
            yield say(f"As asked, this leaves out {names(spec.exclude)}.")
        yield from cell(
            "explore/overview",
            self._looks_for_repeats and "repeats",
            "wide" if len(survey.columns) > _WIDE else "narrow",
            data=Source(data),
            compared=Source("data" + f".drop(columns={literal(origins)})" * bool(origins)),
        )

    def further_work(self) -> Iterator[Action]:
        screen, chosen = self.survey.screen, set(self.survey.screen.numbers)
        others = [n for n, c in self.survey.columns.items() if holds_numbers(c) and n not in chosen]
        is_nearly_all = len(chosen) > _WIDE + len(others)
        if self.survey.has_patterns and (screen.numbers or screen.categories):
            yield from cell(
                "explore/roles",
                "nearly_all" if is_nearly_all else chosen and "numbers",
                screen.categories and "categories",
                self.survey.axes and "units",
                axes=self.survey.axes,
                numbers=screen.numbers,
                others=others,
                categories=screen.categories,
            )

    def acceptance(self) -> list[str]:
        table, columns = self.facts.table, self.survey.columns
        criteria = [
            check(
                f"data.equals({self.survey.frame}[data.columns])",
                "The columns explored hold the data unchanged.",
            ),
            check(f"len(overview) == {len(columns)}", "The overview covers each of those columns."),
        ]
        if not table.having("lookup"):  # rows with no match have gaps that intake did not count
            counted = sum(table.columns[name].missing for name in columns)
            sentence = "The number of missing values matches an earlier, separate count."
            criteria.append(check(f'overview["missing"].sum() == {counted}', sentence))
        return criteria

    def findings(self) -> Iterator[Finding]:
        survey = self.survey
        if self.is_asked:
            kinds = {column.kind for column in survey.columns.values()}
            held = [
                f"{_KINDS[kind]} in {names(n for n, c in survey.columns.items() if c.kind == kind)}"
                for kind in _KINDS
                if kind in kinds
            ]
            yield Finding(f"There are {'; '.join(held)}.", 1)
        if survey.rows < FEWEST_ROWS:
            yield Finding(
                f"With {count(survey.rows, 'row')}, there are too few to look for patterns.",
                1,
                advice="Read the rows themselves, or collect more.",
            )
        elif idle := [name for name, column in survey.columns.items() if column.distinct < 2]:
            text = f"In these rows, no more than one value appears in {names(idle)}."
            is_selected = any(each.column in idle for each in self.facts.spec.where)
            advice = f"Drop {names(idle, 3)}, or find out why it is so."
            yield Finding(text, 0.2 * (not is_selected), advice=advice * (not is_selected))
        if survey.has_patterns and not survey.numbers and not survey.categories:
            yield Finding(
                "No column holds amounts or a few repeated values to find patterns in.", 0.3
            )
        if survey.too_varied and survey.has_patterns:
            many = names(survey.too_varied)
            yield Finding(f"Left out of the patterns, for too many different values: {many}.")
        if keys := [name for name, column in survey.columns.items() if column.kind == "identifier"]:
            yield Finding(f"Left out of the patterns, as they only label rows: {names(keys)}.")
        if self._looks_for_repeats:
            yield from self._repeats()

    def _repeats(self) -> Iterator[Finding]:
        repeats, survey = self.facts["repeats"], self.survey
        is_all = len(survey.columns) == len(self.facts.loaded.columns)
        found, chance = (value(f'repeats["{key}"]') for key in ("found", "by chance"))
        text = (
            f"{found} rows repeat another {'exactly' if is_all else 'in the columns explored'}, "
            f"where chance would give {chance}."
        )
        if repeats["found"] > 10 * repeats["by chance"] + 1:
            yield Finding(
                text,
                min(0.8, 0.3 + 5 * repeats["found"] / survey.rows),
                "Repeated rows were kept, and count as separate evidence.",
                "Find out whether the repeated rows are copies, and drop them if so.",
            )
        elif self.is_asked:
            yield Finding(text, 0.1)
