"""Each column on its own: what it holds and how its values are spread."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, Report, code
from nbpilot_server.analyses.explore.step import Finding, Step, Work, bins, grid, located
from nbpilot_server.analyses.explore.survey import FEWEST_ROWS
from nbpilot_server.analyses.render import literal, render
from nbpilot_server.analyses.step import cell, say, section, value
from nbpilot_server.analyses.wording import count, names
from nbpilot_server.table import holds_numbers

_WIDE = 30
_FEW_VALUES = 8
_TRIMMED_FROM = 500
_MOST_TEXT_ROWS = 20_000


class Overview(Step):
    id, title, topic = "overview", "Describe each column", "columns"
    why = "What a column holds decides what can be asked of it."
    keeps = ("overview", "repeats")

    def work(self) -> Iterator[Action]:
        survey, excluded = self.survey, list(self.facts.problem.excluded)
        columns = survey.columns.values()
        if excluded:
            yield say(f"As asked, this leaves out {names(excluded)}.")
        yield from cell(
            "explore/overview",
            excluded=excluded,
            looks_for_repeats=len(columns) > 1 and all(c.distinct < survey.rows for c in columns),
            is_wide=len(columns) > _WIDE,
        )

    def follow_ups(self) -> list[Work]:
        return [self._sort_columns]

    def _sort_columns(self) -> Iterator[Action]:
        columns, excluded = self.survey.columns.values(), self.facts.problem.excluded
        if self.survey.has_patterns and (source := self._lists()):
            yield from code(source)
        left_out = dict.fromkeys(excluded, "requested")
        left_out |= {c.name: "identifier" for c in columns if c.kind == "identifier"}
        left_out |= {c.name: "constant" for c in columns if c.distinct < 2}
        yield Report(excluded_columns=left_out)

    def _lists(self) -> str:
        screen, chosen = self.survey.screen, set(self.survey.screen.numbers)
        others = [n for n, c in self.survey.columns.items() if holds_numbers(c) and n not in chosen]
        return render(
            "explore/roles",
            numbers=screen.numbers,
            not_numbers=others if len(chosen) > _WIDE + len(others) else None,
            categories=screen.categories,
        )

    def acceptance(self) -> list[str]:
        table, excluded = self.facts.table, list(self.facts.problem.excluded)
        # Not `len(...)`, which a rerun may take for a count of the data's rows.
        criteria = [f"overview.index.size == {len(self.survey.columns)}"]
        if not table.having("lookup"):  # rows with no match have gaps that intake did not count
            left_out = f" + df[{literal(excluded)}].isna().sum().sum()" if excluded else ""
            counted = sum(column.missing for column in table.columns.values())
            criteria.append(f'overview["missing"].sum(){left_out} == {counted}')
        return criteria

    def findings(self) -> Iterator[Finding]:
        survey, kept = self.survey, self.facts.kept
        if survey.rows < FEWEST_ROWS:
            yield Finding(
                f"With {count(survey.rows, 'row')}, there are too few to look for patterns.",
                1,
                advice="Read the rows themselves, or collect more.",
            )
        elif idle := [name for name, column in survey.columns.items() if column.distinct < 2]:
            text = f"No more than one value appears in {names(idle)}."
            yield Finding(text, 0.2, advice=f"Drop {names(idle, 3)}, or find out why it is so.")
        if survey.has_patterns and not survey.numbers and not survey.categories:
            yield Finding(
                "No column holds amounts or a few repeated values to find patterns in.", 0.3
            )
        many = [
            name
            for name, column in survey.columns.items()
            if column.kind == "category" and column.distinct > 1 and name not in survey.categories
        ]
        if many and survey.has_patterns:
            yield Finding(
                f"Left out of the patterns, for too many different values: {names(many)}."
            )
        if keys := [name for name, column in survey.columns.items() if column.kind == "identifier"]:
            yield Finding(f"Left out of the patterns, as they only label rows: {names(keys)}.")
        if (repeats := kept.get("repeats")) and repeats["found"] > 10 * repeats["by chance"] + 1:
            found, chance = (value(f'repeats["{key}"]') for key in ("found", "by chance"))
            yield Finding(
                f"{found} rows repeat another exactly, where chance would give {chance}.",
                min(0.8, 0.3 + 5 * repeats["found"] / survey.rows),
                "Repeated rows were kept, and count as separate evidence.",
                "Find out whether the repeated rows are copies, and drop them if so.",
            )
        elif "columns" in survey.reading.topics:
            found = value('repeats["found"]') if repeats else "none"
            yield Finding(f"Rows that repeat another: {found}, which chance can explain.")


class Numbers(Step):
    id, title, topic = "numbers", "See how the numbers are spread", "distribution"
    why = "A long tail or a spike at zero decides which summaries are honest."
    keeps = ("shapes", "spiked")

    def is_needed(self) -> bool:
        return self.survey.has_patterns and bool(self.survey.screen.numbers)

    def work(self) -> Iterator[Action]:
        numbers, trims = self.survey.screen.numbers, self.survey.rows >= _TRIMMED_FROM
        focus = [name for name in self.survey.reading.focus if name in numbers]
        layout = grid(min(6, len(numbers)))
        title = "Distributions" if len(numbers) == layout["panels"] else "The most skewed numbers"
        title = "Distributions" if focus else title
        yield section("Numbers")
        yield from cell(
            "explore/numbers",
            **layout,
            focus=focus[:6],
            trims=trims,
            bins=bins(self.survey.rows),
            title=title + " (middle 99% of values)" * trims,
        )

    def acceptance(self) -> list[str]:
        return ['shapes["min"].lt(shapes["max"]).all()', 'np.isfinite(shapes["mean"]).all()']

    def findings(self) -> Iterator[Finding]:
        shapes = list(self.facts.frame("shapes").items())

        def at(place: int, key: str, spec: str = "") -> str:
            return value(located("shapes", shapes[place][0], key), spec)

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
                f"{markdown.code(spiked[0])} is {mode} in {share} of its rows."
                + f" Others like it include {names(spiked[1:])}." * (len(spiked) > 1),
                0.25,
            )
        if not skewed and not spiked:
            yield Finding(
                f"The most skewed number, "
                f"{markdown.code(shapes[0][0])}, has a median of {at(0, 'median')} "
                f"and a mean of {at(0, 'mean')}.",
                0.05,
            )


class Categories(Step):
    id, title, topic = "categories", "See how the categories are filled", "distribution"
    why = "A category that is nearly all one value leaves few rows to compare with."
    keeps = ("levels",)

    def is_needed(self) -> bool:
        return self.survey.has_patterns and bool(self.survey.screen.categories)

    def work(self) -> Iterator[Action]:
        shown = self.survey.screen.categories[:3]
        yield section("Categories")
        yield from cell("explore/categories", shown=shown, size=(min(9, 5 * len(shown)), 2.6))

    def acceptance(self) -> list[str]:
        return ['levels["values"].ge(2).all()']

    def findings(self) -> Iterator[Finding]:
        levels = self.facts.frame("levels")
        first, *others = [name for name in levels if levels[name]["share"] >= 0.9] or [*levels][:1]
        label = value(located("levels", first, "commonest"), "code")
        share = value(located("levels", first, "share"), ".1%")
        yield Finding(
            f"The most lopsided category is {markdown.code(first)}, where {label} fills {share}."
            + (f" Also nearly all one value: {names(others, 4)}." if others else ""),
            0.25 if levels[first]["share"] >= 0.9 else 0.05,
        )


class Texts(Step):
    id, title = "texts", "Skim the text"
    why = "Free text fits no table of statistics, but its length and words say what it is."
    keeps = ("texts",)

    @property
    def names(self) -> list[str]:
        return [name for name, column in self.survey.columns.items() if column.kind == "text"][:8]

    def is_needed(self) -> bool:
        return self.survey.has_patterns and bool(self.names)

    def work(self) -> Iterator[Action]:
        sample = _MOST_TEXT_ROWS * (self.survey.rows > _MOST_TEXT_ROWS)
        yield section("Text")
        if sample:
            yield say(f"This reads a seeded random sample of up to {sample:,} values a column.")
        yield from cell("explore/texts", names=self.names, sample=sample)

    def acceptance(self) -> list[str]:
        return ['texts["longest"].gt(0).all()']

    def findings(self) -> Iterator[Finding]:
        for place, (name, text) in enumerate(list(self.facts.frame("texts").items())[:3]):
            words = value(f'texts["words"].iloc[{place}]', "code")
            yield Finding(
                f"{markdown.code(name)} is free text, typically of "
                f"{value(f'texts.iloc[{place}, 0]', 'd')} characters"
                + (f"; its commonest words are {words}." if text["words"] else "."),
                0.1,
                advice="To have the meaning of the text analysed, use `--engine claude`.",
            )
