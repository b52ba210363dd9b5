"""Each column on its own: how its numbers, its labels or its words are spread."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, Shown
from nbpilot_server.analyses.explore.finding import Finding, amount, bins, grid, located
from nbpilot_server.analyses.explore.survey import Surveying
from nbpilot_server.analyses.presenting import share_format
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import cell, check, section, value
from nbpilot_server.analyses.wording import names

_PANELS = 4
_FEW_VALUES = 8
_TRIMMED_FROM = 500
_MOST_TEXT_ROWS = 20_000


class Numbers(Surveying):
    id, title, topic = "numbers", "See how the numbers are spread", "distribution"
    why = "A long tail or a spike at zero decides which summaries are honest."
    keeps = ("shapes", "spiked")

    def is_needed(self) -> bool:
        return self.survey.has_patterns and bool(self.survey.screen.numbers)

    def work(self) -> Iterator[Action]:
        numbers, trims = self.survey.screen.numbers, self.survey.rows >= _TRIMMED_FROM
        focus = [name for name in self.survey.focus if name in numbers][:_PANELS]
        title = "The most skewed numbers" if len(numbers) > _PANELS and not focus else "The numbers"
        yield section("Numbers")
        yield from cell(
            "explore/numbers",
            trims and "trimmed",
            **grid(min(_PANELS, len(numbers))),
            label=self.label_of("name"),
            shown=Source(
                f"dict.fromkeys([*{literal(focus)}, *shapes.index])" if focus else "shapes.index"
            ),
            bins=bins(self.survey.rows),
            title=title + " (middle 99% of values)" * trims,
        )

    def acceptance(self) -> list[str]:
        return [
            check(
                'all(np.allclose(shapes.loc[name, ["mean", "median"]], [np.mean(v), np.median(v)]) '
                "for name in shapes.index for v in [data[name].dropna().to_numpy(float)])",
                "The means and medians of whole columns match a second computation.",
            )
        ]

    @property
    def shows(self) -> Shown:
        return "chart"

    @property
    def legend(self) -> str:
        return "The taller a bar, the more rows have such a value."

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
            and (shape["mean"] - shape["median"]) * shape["skew"] > 0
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
            form = share_format(self.facts.series("spiked")[spiked[0]])
            share = value(located("spiked", spiked[0]), form)
            yield Finding(
                f"{markdown.code(spiked[0])} is {mode} in {share} of its values."
                + f" Others like it include {names(spiked[1:5])}." * (len(spiked) > 1),
                0.25,
            )
        if not skewed and not spiked:
            name, examined = markdown.code(shapes[0][0]), len(self.survey.screen.numbers)
            among = f"Of the {examined:,} numbers examined, the most skewed, {name},"
            yield Finding(
                f"{among if examined > 1 else name} has a median of {at(0, 'median')} "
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
        panels = min(len(self.survey.screen.categories), _PANELS)
        yield section("Categories")
        yield from cell("explore/categories", **grid(panels))

    def acceptance(self) -> list[str]:
        return [
            check(
                "all(np.isclose(data[name].dropna().eq(label).mean(), share) "
                'for name, label, share in levels[["commonest", "share"]].itertuples())',
                "The share of each category's commonest value matches a second count.",
            )
        ]

    @property
    def shows(self) -> Shown:
        return "chart"

    @property
    def has_the_chart(self) -> bool:
        return super().has_the_chart and not self.survey.screen.numbers

    @property
    def legend(self) -> str:
        return "The longer a bar, the more rows have that value."

    def findings(self) -> Iterator[Finding]:
        levels, examined = self.facts.frame("levels"), len(self.survey.screen.categories)
        first, *others = [name for name in levels if levels[name]["share"] >= 0.9] or [*levels][:1]
        name, is_lopsided = markdown.code(first), levels[first]["share"] >= 0.9
        label = value(located("levels", first, "commonest"), "code")
        share = value(located("levels", first, "share"), share_format(levels[first]["share"]))
        if examined == 1:
            text = f"In {name}, no value is more common than {label}, at {share}."
        elif is_lopsided:
            text = (
                f"Of the {examined:,} categories examined, the most lopsided is {name}, where "
                f"{label} is {share} of the values."
            )
        else:
            text = (
                f"None of the {examined:,} categories examined is nearly all one value: the "
                f"largest share is {share}, for {label} in {name}."
            )
        more = f" Others that are nearly all one value include {names(others[:4])}." * bool(others)
        yield Finding(text + more, 0.25 if is_lopsided else 0.05)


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
            check(
                "all(data[name].str.len().median() == length "
                "for name, length in texts.iloc[:, 0].items())",
                "The typical length of each text is its median over all rows.",
            )
        ]

    def findings(self) -> Iterator[Finding]:
        for place, (name, text) in enumerate(list(self.facts.frame("texts").items())[:3]):
            words = value(f'texts["words"].iloc[{place}]', "code")
            yield Finding(
                f"{markdown.code(name)} is free text, typically of "
                f"{value(f'texts.iloc[{place}, 0]', 'd')} characters"
                + (f"; its common words include {words}." if text["words"] else "."),
                0.1,
                advice="To have the meaning of the text analysed, run this with Claude.",
            )
