"""A layout's keys and statistics as pandas."""

from nbpilot_protocols.specs import Condition, Group, Period, Statistic
from nbpilot_server import roles
from nbpilot_server.analyses import codes, conditions
from nbpilot_server.analyses.companions import instants
from nbpilot_server.analyses.query.layout import Base, Layout, subject_of, unused
from nbpilot_server.analyses.query.resolve import gives_date
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.table import holds_numbers, labels

_FREQUENCIES = {"hour": "h", "day": "D", "week": "W", "month": "M", "quarter": "Q", "year": "Y"}
_NAMED_PARTS = {"weekday": "day_name", "month": "month_name"}
_METHODS = {"distinct": "nunique"}
_SAFE_INTEGER = 10**10


def column_of(frame: str, name: str) -> Source:
    return Source(f"{frame}[{literal(name)}]")


def has_zone(layout: Layout, name: str) -> bool:
    return "," in layout.loaded.columns[name].dtype


def local_time(layout: Layout, name: str, frame: str = "") -> Source:
    """Days and months are those of the column's own time zone."""
    dates = column_of(frame or layout.source, name)
    return Source(dates + ".dt.tz_localize(None)" * has_zone(layout, name))


def key(layout: Layout, group: Group) -> Source:
    column = layout.loaded.columns[layout.labels(group)]
    values = column_of(layout.source, column.name)
    if spelt := layout.spelt(group):
        numbers = f"pd.Categorical({values}, {literal(list(spelt))}, ordered=True)"
        return Source(f"{numbers}.rename_categories({literal(list(spelt.values()))})")
    if group.period:
        return _period(layout, group.column, group.period)
    if group.bands:
        return Source(f"bands({values}, {group.bands})")
    if method := _NAMED_PARTS.get(group.part or ""):
        names = f"list(calendar.{method})" if group.part == "weekday" else "calendar.month_name[1:]"
        return Source(f"pd.Categorical({values}.dt.{method}(), {names}, ordered=True)")
    if answers := codes.in_order(column):
        return Source(f"pd.Categorical({values}, {literal(answers)}, ordered=True)")
    if group.part:
        values = Source(conditions.date_part(values, group.part))
    is_whole = group.part or column.whole or column.dtype == "bool"
    # Gaps would turn the label 2024 into 2024.0.
    return Source(values + ".convert_dtypes()" * bool(is_whole and layout.may_miss(column.name)))


class Aggregation:
    """The `statistics` of `measured`, and the `inputs` that they read: a value for each row."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.inputs = {name: key(layout, group) for name, group in layout.keys.items()}
        self._of = "grouped" if layout.keys else "rows"
        self.statistics = self._statistics()
        self.is_direct = all(v == column_of(layout.source, k) for k, v in self.inputs.items())
        if self.is_direct and not layout.keys:
            self._of = layout.source
            self.statistics = self._statistics()

    def _statistics(self) -> dict[str, Source]:
        return {name: Source(self._statistic(base)) for name, base in self.layout.bases.items()}

    def _statistic(self, base: Base) -> str:
        layout, statistic = self.layout, base.statistic
        aggregate, where = statistic.aggregate, statistic.where
        if statistic.column is None and where:
            return f"{self._passing(where)}.sum()"
        if statistic.column is None:
            return "grouped.size()" if layout.keys else f"len({layout.source})"
        title, values = subject_of(statistic), values_of(layout, statistic)
        if statistic.weight is not None:
            weights, known = number(layout, statistic.weight), f".where({values}.notna())"
            if base.role == "products":
                products = f"{values} * {weights}.astype(float)"
                return f"{self._input(f'weighted {title}', products)}.sum()"
            return f"{self._input(statistic.weight, weights + known)}.sum()"
        if base.role == "pooled":
            outer = literal([key(layout, layout.keys[name]) for name in layout.within])
            pooled = f'groupby({outer}, dropna=False, observed=True).transform("nunique")'
            pooled = pooled if layout.within else "nunique()"
            return f"{self._input(f'all {title}', f'{values}.{pooled}')}.max()"
        taken = self._input(title, values)
        if aggregate == "median" and gives_date(statistic, layout.loaded):
            return f"{taken}.quantile(0.5)"  # the `median` of pandas 2.2.0 counts missing dates
        if aggregate != "sum" or base.role == "part" or not layout.has_gaps(statistic):
            argument = "" if statistic.quantile is None else statistic.quantile
            return f"{taken}.{_METHODS.get(aggregate, aggregate)}({argument})"
        total = f"{taken}.sum(min_count=1)"
        if not where:
            return total
        occurs = f"{self._passing(where)}.any()"
        return f"{total}.where({occurs}, 0)" if layout.keys else f"{total} if {occurs} else 0"

    def _passing(self, where: list[Condition]) -> str:
        title = subject_of(Statistic(aggregate="count", where=where)).removeprefix("where ")
        return self._input(title, _mask(self.layout, where))

    def _input(self, title: str, values: str) -> str:
        name = next((name for name, other in self.inputs.items() if other == values), None)
        name = name or unused(title, self.inputs)
        self.inputs[name] = Source(values)
        return column_of(self._of, name)


def values_of(layout: Layout, statistic: Statistic) -> Source:
    """Each row's value, which is missing where the row does not count."""
    name, combine = statistic.column or "", statistic.combine
    values: str
    if combine and layout.loaded.columns[name].kind == "datetime":
        ends = ends_of(layout, name, combine.column)
        values = f"({ends[0]} - {ends[1]}).div(pd.Timedelta(days=1))"
    elif combine:
        left, right = number(layout, name), number(layout, combine.column)
        if combine.op == "/":
            right += ".replace(0, np.nan)"
        elif (
            combine.op == "*"
            and _size(layout, name) * _size(layout, combine.column) > _SAFE_INTEGER
        ):
            right += ".astype(float)"
        values = f"({left} {combine.op} {right})"
    elif statistic.period:
        values = _period(layout, name, statistic.period)
    elif statistic.aggregate in ("count", "distinct"):
        values = column_of(layout.source, layout.inputs(statistic)[0])
    elif statistic.aggregate in ("min", "max") and layout.loaded.columns[name].instants:
        return _at_the_end(layout, statistic)
    else:
        is_date = gives_date(statistic, layout.loaded)
        values = local_time(layout, name) if is_date else number(layout, name)
    return Source(
        f"{values}.where({_mask(layout, statistic.where)})" if statistic.where else values
    )


def ends_of(layout: Layout, *names: str) -> list[str]:
    """For a duration: the instants, unless one of the columns has only a clock."""
    columns = [instants(layout.loaded.columns[name]).name for name in names]
    if all(has_zone(layout, each) for each in columns):
        return [f'{column_of(layout.source, each)}.dt.tz_convert("UTC")' for each in columns]
    return [local_time(layout, name) for name in names]


def _at_the_end(layout: Layout, statistic: Statistic) -> Source:
    """The clock, as it was written, of the rows that came first or last in their group."""
    column, end = layout.loaded.columns[statistic.column or ""], statistic.aggregate
    moments: str = column_of(layout.source, instants(column).name)
    moments += f".where({_mask(layout, statistic.where)})" if statistic.where else ""
    keys = literal([key(layout, group) for group in layout.keys.values()])
    ends = f'groupby({keys}, dropna=False, observed=True).transform("{end}")'
    is_at_end = f"{moments}.eq({moments}.{ends if layout.keys else f'{end}()'})"
    return Source(f"{column_of(layout.source, column.name)}.where({is_at_end})")


def number(layout: Layout, name: str) -> str:
    """A yes is 1 and a no is 0."""
    values, column = column_of(layout.source, name), layout.loaded.columns[name]
    if column.kind != "boolean" and not holds_numbers(column):
        return f"{values}.map({literal(yes_and_no(layout, name))}).astype(float)"
    may_overflow = _size(layout, name) > _SAFE_INTEGER
    is_plain = column.dtype in ("int64", "float64") and not may_overflow
    return values if is_plain else f"{values}.astype(float)"


def yes_and_no(layout: Layout, name: str) -> dict[str, int]:
    return {label: int(bool(roles.truth(label))) for label in labels(layout.loaded.columns[name])}


def _size(layout: Layout, name: str) -> float:
    """The largest of a column's integers, whose sums wrap round without a word; else 0."""
    column = layout.loaded.columns[name]
    ends = [abs(float(end or 0)) for end in (column.min, column.max) if column.dtype == "int64"]
    return max(ends, default=0)


def _period(layout: Layout, name: str, period: Period) -> Source:
    return Source(f'{local_time(layout, name)}.dt.to_period("{_FREQUENCIES[period]}")')


def _mask(layout: Layout, where: list[Condition]) -> str:
    mask = conditions.mask(where, layout.source, layout.loaded)
    types = [conditions.subject_of(each, layout.loaded).dtype for each in where]
    is_nullable = any(dtype == "boolean" or dtype[0].isupper() for dtype in types)
    return f"({mask}).fillna(False).astype(bool)" if is_nullable else mask
