"""A query and its parts in words, as markdown."""

from collections.abc import Sequence

from nbpilot_protocols.markdown import code
from nbpilot_protocols.specs import Group, Measure, Query, Statistic
from nbpilot_server.analyses import conditions
from nbpilot_server.analyses.query.resolve import YEAR, groups_of
from nbpilot_server.analyses.wording import listing, names

AGGREGATES = {
    "sum": "total",
    "mean": "mean",
    "median": "median",
    "min": "minimum",
    "max": "maximum",
    "std": "standard deviation",
}
OPERATORS = {"+": "plus", "-": "minus", "*": "times", "/": "divided by"}
_COMPARISONS = {
    "==": "exactly",
    "!=": "not",
    ">": "above",
    "<": "below",
    ">=": "at least",
    "<=": "at most",
}
_PARTS = {
    "hour": "hour of the day",
    "weekday": "weekday",
    "day": "day of the month",
    "month": "month of the year",
    "quarter": "quarter of the year",
}


def describe(spec: Query) -> str:
    if not spec.measures:
        return _rows(spec)
    measures = [measure_words(measure, spec) for measure in spec.measures]
    ranking = " first" * (spec.limit != 1) + f" by {measures[0]}" * (len(measures) > 1)
    pieces = [
        every(measures) + f" for each {group_words(spec.by)}" * bool(spec.by),
        spec.across and f"with a column for each {group_words([spec.across])}",
        (kept := having_words(spec)) and f"only where {kept}",
        spec.order and f"{'only the ' * (spec.limit == 1)}{end_word(spec)}{ranking}",
        (spec.limit or 1) > 1 and f"the {top_words(spec)}",
    ]
    return ", ".join(piece for piece in pieces if isinstance(piece, str) and piece) + within_words(
        spec
    )


def measure_words(measure: Measure, spec: Query) -> str:
    """A noun phrase for the figure that is shown."""
    base = base_words(measure)
    match measure.show:
        case "share" if measure.where:
            test = conditions.describe(measure.where)
            if not measure.column:
                return f"the share of rows where {test}"
            whole = statistic_words(measure.replace(where=[]))
            return f"the share of {whole} that comes from rows where {test}"
        case "share":
            return f"the share of {base if measure.column else 'all rows'}"
        case "cumulative":
            return f"the running total of {base.removeprefix('the total of ')}"
        case "change" | "growth":
            return f"the {_span(measure, spec)} {measure.show} in {base}"
    return base


def base_words(measure: Measure) -> str:
    """The measure before its `show`."""
    per = f" divided by {statistic_words(measure.per)}" if measure.per else ""
    return statistic_words(measure) + per


def statistic_words(statistic: Statistic) -> str:
    subject, where = code(statistic.column), conditions.describe(statistic.where)
    if statistic.column is None:
        return "the number of rows" + f" where {where}" * bool(where)
    if combine := statistic.combine:
        subject = f"each row's {subject} {OPERATORS[combine.op]} its {code(combine.column)}"
    match statistic.aggregate:
        case "count":
            name = "number of known values"
        case "distinct":
            name = f"number of different {statistic.period or 'value'}s"
        case "quantile":
            name = percentile(statistic)
        case aggregate:
            name = AGGREGATES[aggregate]
    weight = f" weighted by {code(statistic.weight)}" if statistic.weight else ""
    return f"the {name} of {subject}{weight}" + f" (where {where})" * bool(where)


def percentile(statistic: Statistic) -> str:
    number = f"{100 * (statistic.quantile or 0):.10g}"
    ending = {"1": "st", "2": "nd", "3": "rd"}.get(number[-1], "th")
    return f"{number}{'th' if number[-2:-1] == '1' else ending} percentile"


def group_words(groups: Sequence[Group]) -> str:
    """To follow "each"."""
    return every([_group(group) for group in groups])


def within_words(spec: Query) -> str:
    return f" within each {group_words(spec.within)}" if spec.within else ""


def having_words(spec: Query) -> str:
    """Such as "that is above 20,000"; empty if there is no threshold."""
    return every(
        [
            f"{measure_words(measure, spec) if len(spec.measures) > 1 else 'that'} is {passing}"
            for measure in spec.measures
            if (passing := threshold_words(measure))
        ]
    )


def threshold_words(measure: Measure) -> str:
    scale, unit = (100, "%") if measure.show in ("share", "growth") else (1, "")
    return every([f"{_COMPARISONS[t.op]} {t.value * scale:,.15g}{unit}" for t in measure.having])


def end_word(spec: Query) -> str:
    return "highest" if spec.order == "descending" else "lowest"


def top_words(spec: Query) -> str:
    return f"{'top' if spec.order == 'descending' else 'bottom'} {spec.limit:,}"


def _span(measure: Measure, spec: Query) -> str:
    groups = groups_of(spec)
    years = ["year" for group in groups if YEAR.search(group.column)]
    unit = ["period", *years, *(group.period for group in groups if group.period)][-1]
    return f"{unit}-on-{unit}" if (measure.lag or 1) == 1 else f"{measure.lag}-{unit}"


def every(items: Sequence[str]) -> str:
    return listing(items, limit=len(items))


def _group(group: Group) -> str:
    if group.bands:
        return f"band of {code(group.column)} (cut in {group.bands} at quantiles)"
    unit = group.period or _PARTS.get(group.part or "")
    return (
        f"{unit} {'in' if group.part else 'of'} {code(group.column)}"
        if unit
        else code(group.column)
    )


def _rows(spec: Query) -> str:
    columns = names(spec.columns, limit=len(spec.columns))
    if not spec.limit:
        ranked = f", {end_word(spec)} {code(spec.sort)} first" if spec.sort else ""
        return f"a listing of {columns or 'all columns'}{ranked}{within_words(spec)}"
    rows = "row" if spec.limit == 1 else f"{spec.limit:,} rows"
    which = f"{rows} with the {end_word(spec)} {code(spec.sort)}" if spec.sort else f"first {rows}"
    return f"the {which}{within_words(spec)}" + f", showing {columns}" * bool(columns)
