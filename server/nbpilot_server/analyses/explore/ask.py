"""One thing that a question asks for, and how to say it back."""

from dataclasses import dataclass
from typing import Literal

from nbpilot_protocols import markdown
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.wording import listing, names

Form = Literal[
    "statistic", "distribution", "counts", "ranking", "groups", "crosstab", "relation", "trend"
]

STATISTICS = {
    "mean": "mean",
    "median": "median",
    "sum": "total",
    "min": "minimum",
    "max": "maximum",
    "std": "standard deviation",
    "nunique": "number of distinct values",
}
ESTIMATES = ("mean", "median", "share")
"""The statistics that come with intervals and tests."""
_COMPARISONS = {
    "==": "is",
    "!=": "is not",
    ">": "is above",
    "<": "is below",
    ">=": "is at least",
    "<=": "is at most",
}


@dataclass(frozen=True)
class Condition:
    column: str
    comparison: str
    values: tuple[object, ...]
    """Several only with `==`, where any of them will do."""
    on_year: bool = False

    def source(self, table: str) -> str:
        column = f"{table}[{literal(self.column)}]" + ".dt.year" * self.on_year
        if len(self.values) > 1:
            return f"{column}.isin({literal(list(self.values))})"
        return f"{column} {self.comparison} {literal(self.values[0])}"

    def __str__(self) -> str:
        subject = "the year of " * self.on_year + markdown.code(self.column)
        values = " or ".join(map(markdown.code, self.values))
        return f"{subject} {_COMPARISONS[self.comparison]} {values}"


@dataclass(frozen=True)
class Ask:
    form: Form
    measure: str = ""
    statistic: str = ""
    """A key of `STATISTICS`, or `count` for rows, or `share` for the rows with the `outcome`."""
    by: tuple[str, ...] = ()
    where: tuple[Condition, ...] = ()
    outcome: Condition | None = None
    clock: str = ""
    period: str = ""
    lowest_first: bool = False
    top: int = 0

    @property
    def columns(self) -> list[str]:
        named = [self.outcome.column if self.outcome else self.measure, *self.by, self.clock]
        return list(dict.fromkeys(filter(None, named)))

    @property
    def is_plain(self) -> bool:
        """Whether it wants a fact to look up, which needs nothing around it."""
        is_exact = self.form == "groups" and self.statistic not in ESTIMATES
        return is_exact or self.form in ("statistic", "counts", "ranking")

    @property
    def quantity(self) -> str:
        if self.outcome:
            return f"share of rows where {self.outcome}"
        if self.statistic == "count":
            return "number of rows"
        return f"{STATISTICS[self.statistic]} of {markdown.code(self.measure)}"

    @property
    def axis_label(self) -> str:
        """The quantity in a few plain words, for a plot."""
        if self.outcome:
            values = " or ".join(map(str, self.outcome.values))
            comparison = _COMPARISONS[self.outcome.comparison]
            return f"share where {self.outcome.column:.30} {comparison} {values:.20}"
        return f"{STATISTICS[self.statistic]} of {self.measure:.40}" if self.measure else "rows"

    @property
    def scope(self) -> str:
        lead = " where " if self.statistic == "count" else " among rows where "
        return lead + listing(map(str, self.where)) if self.where else ""

    def __str__(self) -> str:
        measure, by = markdown.code(self.measure), names(self.by)
        match self.form:
            case "distribution":
                what = f"the distribution of {measure}"
            case "ranking":
                what = f"the rows with the {'lowest' if self.lowest_first else 'highest'} {measure}"
            case "relation" | "crosstab":
                what = f"how {measure} is related to {by}"
            case "trend":
                period = f" per {self.period}" if self.period else ""
                what = f"the {self.quantity}{period} over {markdown.code(self.clock)}"
                what += f", for each {by}" if self.by else ""
            case _:
                what = f"the {self.quantity}" + (f" for each {by}" if self.by else "")
        return what + self.scope
