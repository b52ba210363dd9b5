"""Each column on its own: what it holds and how its values are spread."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.explore.finding import Finding, amount, bins, grid, located
from nbpilot_server.analyses.explore.survey import FEWEST_ROWS, Surveying
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import cell, say, section, value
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
_FEW_VALUES = 8
_TRIMMED_FROM = 500
_MOST_TEXT_ROWS = 20_000


class Overview(Surveying):
    id, title, topic = "overview", "Describe each column", "columns"
    why = "What a column holds decides what can be asked of it."
    keeps = ("overview", "repeats")
    is_essential = True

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
                numbers=screen.numbers,
                others=others,
                categories=screen.categories,
            )

    def acceptance(self) -> list[str]:
        table, columns = self.facts.table, self.survey.columns
        criteria = [
            f"data.equals({self.survey.frame}[data.columns])",
            f"len(overview) == {len(columns)}",
        ]
        if not table.having("lookup"):  # rows with no match have gaps that intake did not count
            counted = sum(table.columns[name].missing for name in columns)
            criteria.append(f'overview["missing"].sum() == {counted}')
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


class Numbers(Surveying):
    id, title, topic = "numbers", "See how the numbers are spread", "distribution"
    why = "A long tail or a spike at zero decides which summaries are honest."
    keeps = ("shapes", "spiked")

    def is_needed(self) -> bool:
        return self.survey.has_patterns and bool(self.survey.screen.numbers)

    def work(self) -> Iterator[Action]:
        numbers, trims = self.survey.screen.numbers, self.survey.rows >= _TRIMMED_FROM
        focus = [name for name in self.survey.focus if name in numbers][:6]
        is_all = len(numbers) in (1, 2, 3, 4, 6)  # as many as a grid holds
        title = "Distributions" if is_all or focus else "The most skewed numbers"
        yield section("Numbers")
        yield from cell(
            "explore/numbers",
            trims and "trimmed",
            **grid(min(6, len(numbers))),
            shown=Source(
                f"dict.fromkeys([*{literal(focus)}, *shapes.index])" if focus else "shapes.index"
            ),
            bins=bins(self.survey.rows),
            title=title + " (middle 99% of values)" * trims,
        )

    def acceptance(self) -> list[str]:
        return [
            'all(np.allclose(shapes.loc[name, ["mean", "median"]], [np.mean(v), np.median(v)]) '
            "for name in shapes.index for v in [data[name].dropna().to_numpy(float)])"
        ]

    def findings(self) -> Iterator[Finding]:
        shapes = list(self.facts.frame("shapes").items())

        def at(place: int, key: str) -> str:
            name = shapes[place][0]
            return amount(self.survey.columns[name], located("shapes", name, key))

        spiked = list(self.facts.series("spiked"))
        skewed = [
            place
            for place, (name, shape) in enumerate(shapes)
            if abs(shape["skew"] or 0) >= 1
            and abs(shape["mean"] - shape["median"]) >= 0.15 * shape["std"]
            and name not in spiked
            and self.survey.columns[name].distinct > _FEW_VALUES
        ]
        for place in skewed[:1]:
            name, others = markdown.code(shapes[place][0]), [shapes[i][0] for i in skewed[1:]]
            yield Finding(
                f"{name} has a long tail of {'high' if shapes[place][1]['skew'] > 0 else 'low'} "
                f"values: its mean is {at(place, 'mean')} and its median {at(place, 'median')}."
                + (f" Others like it include {names(others[:4])}." if others else ""),
                0.4,
                advice=f"Summarise {name} by its median rather than its mean.",
            )
        if spiked:
            mode = value(f"data[{literal(spiked[0])}].mode()[0]")
            share = value(located("spiked", spiked[0]), ".1%")
            yield Finding(
                f"{markdown.code(spiked[0])} is {mode} in {share} of its values."
                + f" Others like it include {names(spiked[1:5])}." * (len(spiked) > 1),
                0.25,
            )
        if not skewed and not spiked:
            examined = count(len(self.survey.screen.numbers), "number")
            yield Finding(
                f"Of the {examined} examined, the most skewed, "
                f"{markdown.code(shapes[0][0])}, has a median of {at(0, 'median')} "
                f"and a mean of {at(0, 'mean')}.",
                0.05,
            )


class Categories(Surveying):
    id, title, topic = "categories", "See how the categories are filled", "distribution"
    why = "A category that is nearly all one value leaves few rows to compare with."
    keeps = ("levels",)

    def is_needed(self) -> bool:
        return self.survey.has_patterns and bool(self.survey.screen.categories)

    def work(self) -> Iterator[Action]:
        shown = self.survey.screen.categories[:3]
        yield section("Categories")
        yield from cell(
            "explore/categories", shown=shown, across=len(shown), size=(min(9, 5 * len(shown)), 2.6)
        )

    def acceptance(self) -> list[str]:
        return [
            "all(np.isclose(data[name].dropna().eq(label).mean(), share) "
            'for name, label, share in levels[["commonest", "share"]].itertuples())'
        ]

    def findings(self) -> Iterator[Finding]:
        levels = self.facts.frame("levels")
        first, *others = [name for name in levels if levels[name]["share"] >= 0.9] or [*levels][:1]
        label = value(located("levels", first, "commonest"), "code")
        share = value(located("levels", first, "share"), ".1%")
        examined = count(len(self.survey.screen.categories), "category", "categories")
        yield Finding(
            f"Of the {examined} examined, the most lopsided is {markdown.code(first)}, where "
            f"{label} is {share} of the values."
            + f" Others that are nearly all one value include {names(others[:4])}."
            * bool(others),
            0.25 if levels[first]["share"] >= 0.9 else 0.05,
        )


class Texts(Surveying):
    id, title = "texts", "Skim the text"
    why = "Free text fits no table of statistics, but its length and words say what it is."
    keeps = ("texts",)

    @property
    def names(self) -> list[str]:
        columns = self.survey.columns.values()
        return [column.name for column in columns if column.kind == "text" and column.distinct][:8]

    def is_needed(self) -> bool:
        return self.survey.has_patterns and self.survey.has_sklearn and bool(self.names)

    def work(self) -> Iterator[Action]:
        yield section("Text")
        yield from cell(
            "explore/texts", self._samples and "sample", names=self.names, most=_MOST_TEXT_ROWS
        )

    @property
    def _samples(self) -> bool:
        return self.survey.rows > _MOST_TEXT_ROWS

    def acceptance(self) -> list[str]:
        return [
            "all(data[name].str.len().median() == length "
            "for name, length in texts.iloc[:, 0].items())"
        ]

    def findings(self) -> Iterator[Finding]:
        for place, (name, text) in enumerate(list(self.facts.frame("texts").items())[:3]):
            words = value(f'texts["words"].iloc[{place}]', "code")
            yield Finding(
                f"{markdown.code(name)} is free text, typically of "
                f"{value(f'texts.iloc[{place}, 0]', 'd')} characters"
                + (f"; its common words include {words}." if text["words"] else "."),
                0.1,
                advice="To have the meaning of the text analysed, use `--engine claude`.",
            )
