"""Values that lie far from the rest: in one column, or in every number."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, code
from nbpilot_protocols.specs import Explore
from nbpilot_server import roles
from nbpilot_server.analyses.explore.answer import Answer, Rows
from nbpilot_server.analyses.explore.finding import Finder, Finding, amount, located
from nbpilot_server.analyses.explore.question import Question
from nbpilot_server.analyses.explore.survey import FEWEST_ROWS, Survey, Surveying
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import caption, cell, check, say, value
from nbpilot_server.analyses.wording import count, listing, names

_NAMED = 5
_GROSS_DISTANCE = 5
"""Nearer than this, ordinary noise gives an outlier now and then."""
_RULE = "three interquartile ranges beyond the quartiles"
_FLAT = "the middle half of the values are all the same, which leaves no scale to judge by"


def row_labels(facts: Facts[Explore]) -> list[str]:
    """The columns by which a person would find a row again."""
    table = facts.loaded
    found = [*table.named("identifier"), roles.entity_key(table), *roles.clocks(table)[:1]]
    return [name for name in dict.fromkeys(found) if name and name not in facts.spec.exclude]


class _Screening(Finder):
    id, title, topic = "outliers", "Look for outliers", "outliers"
    why = "One wrong value can move a mean or a fitted line."
    keeps = ("outliers", "flat", "in_tails")

    frame: str
    numbers: str
    sets_tails_aside = False
    """Among many numbers, every long tail would otherwise bury the few real errors."""

    def work(self) -> Iterator[Action]:
        yield say(
            f"A value counts as far out at {_RULE}.",
            "Where no value is negative, it must be as far out in logarithms too, so that a long "
            "tail is not taken for errors." * self.sets_tails_aside,
            part="method",
        )
        yield from cell(
            "explore/outliers",
            self.sets_tails_aside and "tails_aside",
            frame=Source(self.frame),
            names=Source(self.numbers),
        )
        if self.table:
            exclude, columns = self.facts.spec.exclude, self.facts.loaded.columns
            dropped = f'.drop(columns={literal(exclude)}, errors="ignore")'
            yield from cell(
                "explore/flagged",
                frame=Source(self.frame + dropped * bool(exclude)),
                **{name: self._unused(name) for name in ("row", "score", "reason")},
            )
            yield from self.save("flagged", [name for name in columns if name not in exclude])

    def further_work(self) -> Iterator[Action]:
        if self.facts.frame("outliers"):
            yield from code("flagged.head(10)" if self.table else "outliers")

    def _unused(self, name: str) -> str:
        return self._unused(f"outlier_{name}") if name in self.facts.loaded.columns else name

    def acceptance(self) -> list[str]:
        frame = self.frame
        criteria = [
            check(
                f"len(flags){' + in_tails' * self.sets_tails_aside} == "
                "sum((np.maximum(low - v, v - high) / (high - low) > 3).sum() "
                f"for v in ({frame}[name].dropna().astype(float) for name in {self.numbers}) "
                "for low, high in [np.percentile(v, [25, 75])] if high > low)",
                "The number of far-out values matches a second count.",
            ),
            check(
                f"all(float({frame}.at[row, name]) == farthest "
                'for name, row, farthest in outliers[["row", "farthest"]].itertuples())',
                "Each farthest value is in the row that is named for it.",
            ),
        ]
        if self.table:
            once = "flagged.index.equals(flags.index.unique())"
            criteria.append(check(once, "The list has each row with a far-out value once."))
            criteria.append(self.is_saved("flagged"))
        return criteria

    def mean_without(self, name: str) -> str:
        found = self.facts.frame("outliers")[name]
        if abs(found["mean"] - found["mean without"]) <= 0.01 * abs(found["mean"]):
            return ""
        column = self.facts.loaded.columns[name]
        mean, without = (
            amount(column, located("outliers", name, k)) for k in ("mean", "mean without")
        )
        return f" Its mean of {mean} would otherwise be {without}."


class ColumnOutliers(_Screening, Answer):
    table = "outliers"
    part = "notebook"

    def __init__(self, rows: Rows, question: Question) -> None:
        super().__init__(rows, question)
        self.frame, self.numbers = rows.frame, literal([question.subject])

    def further_work(self) -> Iterator[Action]:
        name = self.subject.name
        yield from super().further_work()
        yield from cell("explore/outlier_plot", y=self.column(name), label=self.axis_of(name))
        marked = "the far-out ones marked" if self.facts.frame("outliers") else "none marked"
        yield caption(
            f"Each value of {markdown.code(name)} in the order of the rows, with {marked}.",
            of="chart",
            part="answer",
        )

    def findings(self) -> Iterator[Finding]:
        column, name = self.subject, markdown.code(self.subject.name)
        low, high = (
            amount(column, f"{self.column(column.name)}.{end}()") for end in ("min", "max")
        )
        values = f"the {value(f'len({self.rows.variable})')} values of {name}"
        trust = f"A value is far out at {_RULE}. That marks it as unusual, not as wrong."
        if self.rows.size < FEWEST_ROWS:
            trust += " So few values show little of what is usual."
        if found := self.facts.frame("outliers").get(column.name):
            rows = listing(map(self._row, range(min(_NAMED, found["values"]))))
            verb = "are" if found["values"] > 1 else "is"
            yield Finding(
                f"Of {values}, **{value('len(flagged)')}** {verb} far out"
                f"{', the farthest being' if found['values'] > _NAMED else ':'} {rows}."
                f"{self.mean_without(column.name)} Every such row is in `{self.file}`.",
                1,
                trust,
                "Check those rows against their source; none was removed.",
            )
        elif self.facts["flat"]:
            yield Finding(
                f"Outliers in {name} cannot be told: {_FLAT}. They run from {low} to {high}.", 1
            )
        else:
            yield Finding(
                f"**None** of {values} is far out. They run from {low} to {high}.", 1, trust
            )
        if self.facts["in_tails"]:
            yield Finding(
                f"In logarithms, {value('in_tails')} of the far-out values would be ordinary, as "
                "in a long tail rather than by error.",
                1,
            )

    def _row(self, place: int) -> str:
        name, where = self.subject.name, f"index {value(f'flagged.index[{place}]', 'd')}"
        for key in self.facts.loaded.named("identifier")[:1]:
            if key not in self.facts.spec.exclude:
                label = value(f"flagged[{literal(key)}].iloc[{place}]", "code")
                where += f" ({markdown.code(key)} {label})"
        return f"{amount(self.subject, f'flagged[{literal(name)}].iloc[{place}]')} at {where}"


class Outliers(_Screening, Surveying):
    sets_tails_aside = True

    def __init__(self, survey: Survey) -> None:
        super().__init__(survey)
        self.frame, self.numbers, self.table = survey.frame, "numbers", "outliers" * self.is_asked

    def is_needed(self) -> bool:
        return self.survey.has_patterns and bool(self.survey.screen.numbers)

    def findings(self) -> Iterator[Finding]:
        found, flat = self.facts.frame("outliers"), self.facts["flat"]
        judged = count(len(self.survey.screen.numbers) - len(flat), "number")
        text = f"In the {judged} examined, no value is far out, long tails aside."
        if not found and not self.is_asked and len(flat) < len(self.survey.screen.numbers):
            yield Finding(text)
        if self.is_asked:
            if found:
                text = (
                    f"In the {judged} examined, rows with a far-out value: {value('len(flagged)')}."
                    f" They are all in `{self.file}`."
                )
            unjudged = f" {names(flat, 4)} could not be examined: {_FLAT}." * bool(flat)
            yield Finding(text + unjudged, 1, f"A value is far out at {_RULE}, long tails aside.")
        for place, (column, outlier) in enumerate(list(found.items())[:3]):
            at = {key: located("outliers", column, key) for key in outlier}
            name = markdown.code(column)
            row = f"index {value(at['row'], 'd')}{' of the sample' * self.survey.is_sample}"
            lead = f"{value(at['values'])} far-out values, the farthest being"
            lead = lead if outlier["values"] > 1 else "one far-out value,"
            farthest = amount(self.survey.columns[column], at["farthest"])
            is_gross = outlier["distance"] > _GROSS_DISTANCE
            yield Finding(
                f"{name} has {lead} {farthest} at {row}.{self.mean_without(column)}",
                min(0.85, outlier["distance"] / 25) * 0.6**place * is_gross,
                advice=f"Check {name} at {row} against its source; no outlier was removed.",
            )
