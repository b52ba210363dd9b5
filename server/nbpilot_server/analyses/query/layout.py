"""Names the columns of a query's result, and says what each is made from.

`measured` has a row for each group that occurs: its keys, and the statistics that come straight
from its rows. `figures` adds the periods without rows, and what is derived from the statistics.
`answer` is the part of that which was asked for, in order. The cells and the SQL that checks them
are both written from this layout, each in its own way.
"""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from math import prod
from typing import Literal

from nbpilot_protocols.specs import Condition, Group, Measure, Query, Statistic
from nbpilot_server.analyses import codes, conditions
from nbpilot_server.analyses.companions import Accompanied, instants
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.omissions import may_miss
from nbpilot_server.analyses.query.describe import AGGREGATES, having_words, percentile
from nbpilot_server.analyses.query.inputs import inputs_of, needs, shared_by
from nbpilot_server.analyses.query.resolve import (
    OVER_TIME,
    gives_date,
    groups_of,
    is_clock,
    time_group,
)
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.selection import Selection
from nbpilot_server.analyses.wording import unmarked
from nbpilot_server.table import holds_numbers

MOST_FILLED_ROWS = 2_000_000
_DAYS = {"hour": 1 / 24, "day": 1, "week": 7, "month": 30, "quarter": 91, "year": 365}

Role = Literal["plain", "part", "pooled", "products", "weights"]


@dataclass(frozen=True)
class Base:
    """A column of `measured`."""

    statistic: Statistic
    role: Role = "plain"
    """A share's `part`; a figure `pooled` over each outer group; the sums of a weighted mean."""


@dataclass(frozen=True)
class Derived:
    """A column that `figures` adds."""

    how: Literal["ratio", "share", "change", "growth", "cumulative"]
    of: str
    divisor: str = ""
    lag: int = 1


@dataclass(frozen=True)
class Figure:
    """The columns that show a measure."""

    measure: Measure
    name: str
    beside: tuple[str, ...] = ()


class Layout:
    def __init__(self, facts: Facts[Query]) -> None:
        spec = self.spec = facts.spec
        self.table, self.loaded = Accompanied.like(facts.table), Accompanied.like(facts.loaded)
        self.keys: dict[str, Group] = {}
        self.bases: dict[str, Base] = {}
        self.derived: dict[str, Derived] = {}
        for group in groups_of(spec):
            self.keys[self._key_name(group)] = group
        self.within = list(self.keys)[: len(spec.within)]
        self.inner = list(self.keys)[len(spec.within) :]
        clock = time_group(spec, self.loaded) if spec.measures else None
        self.time = next((key for key, group in self.keys.items() if group == clock), None)
        self.series = [key for key in self.keys if key != self.time]
        needed = [name for name in self._needed() if name in facts.loaded.columns]
        self.selection = Selection(
            facts, needed, may_be_empty=True, needs=needs(spec, self.labels, self.inputs)
        )
        self.figures = [self._figure(measure) for measure in spec.measures]
        self.support = self._support()

    @property
    def source(self) -> Source:
        return self.selection.variable

    @property
    def pool(self) -> Source:
        """The variable that the answer's rows are picked from."""
        if self.derived or self.fills or (not self.figures and self.made_keys):
            return Source("figures")
        return Source("measured") if self.figures else self.source

    @property
    def passing(self) -> Source:
        """The variable with those of its rows that pass the thresholds."""
        return Source("passing") if having_words(self.spec) else self.pool

    @property
    def columns(self) -> list[str]:
        """Those of the answer."""
        shown = [name for figure in self.figures for name in (*figure.beside, figure.name)]
        shown = shown or self._listed()
        return list(
            dict.fromkeys([*(key for key in self.keys if self.figures or key not in shown), *shown])
        )

    @property
    def shown(self) -> list[str]:
        """The columns of the measures themselves."""
        return list(dict.fromkeys(figure.name for figure in self.figures))

    @property
    def drawn(self) -> list[str]:
        return [name for name in self.shown if not self.is_date(name)]

    def cross_table(self, name: str) -> Source:
        """That of one measure."""
        return Source("cross_table" + f"[{literal(name)}]" * (len(self.shown) > 1))

    @property
    def ranked_by(self) -> str | None:
        if self.figures:
            return self.figures[0].name
        return self.spec.sort and instants(self.loaded.columns[self.spec.sort]).name

    @property
    def needed_to_rank(self) -> list[str]:
        """A group wins no place without its labels and its figure."""
        gappy = [key for key in self.inner if self.may_miss(self.labels(self.keys[key]))]
        return [*gappy, self.ranked_by or ""]

    @property
    def is_timeline(self) -> bool:
        """Whether the answer is best read from its first period to its last."""
        if self.time is None or self.spec.order or having_words(self.spec):
            return False
        group = self.keys[self.time]
        return bool(group.period) or self.follows_time or is_clock(group.column, self.loaded)

    @property
    def made_keys(self) -> dict[str, Group]:
        return {key: group for key, group in self.keys.items() if _way(group)}

    @property
    def zeros(self) -> list[str]:
        """The statistics that are zero where there are no rows."""
        return [
            name
            for name, base in self.bases.items()
            if base.statistic.aggregate in ("count", "distinct", "sum") and base.role != "pooled"
        ]

    @property
    def follows_time(self) -> bool:
        return any(measure.show in OVER_TIME for measure in self.spec.measures)

    @property
    def fills(self) -> bool:
        """Whether periods without rows are added: not those that could have had none."""
        if self.time is None or not (group := self.keys[self.time]).period:
            return False
        is_ruled_out = any(self.keys[key].column == group.column for key in self.series) or any(
            each.column == group.column and (each.part or each.op in ("in", "not_in", "!="))
            for each in self.spec.where
        )
        is_wanted = any(name in self.columns for name in self.zeros) and (
            self.time not in self.within or self.follows_time
        )
        has_dates = self.table.columns[group.column].distinct > 0
        return is_wanted and has_dates and not is_ruled_out and self._grid() <= MOST_FILLED_ROWS

    def labels(self, group: Group) -> str:
        """The column whose values are the groups. Numbers that are grouped by stay as written."""
        written = self.loaded.columns[group.column].written
        return written.name if written and self._is_spelt(group) else group.column

    def spelt(self, group: Group) -> dict[float, str]:
        """How its numbers were written, where printing them would change that."""
        column = self.loaded.columns[group.column]
        return dict(column.spelt) if self._is_spelt(group) and not column.written else {}

    def _is_spelt(self, group: Group) -> bool:
        is_time = group == self.keys.get(self.time or "") and (
            self.follows_time or is_clock(group.column, self.loaded)
        )
        return bool(self.spec.measures) and not (_way(group) or is_time)

    def inputs(self, statistic: Statistic) -> list[str]:
        """The columns that a row needs to count towards it. A word is a value to be counted."""
        names = inputs_of(statistic)
        counts = statistic.aggregate in ("count", "distinct") and not statistic.period
        written = self.loaded.columns[names[0]].written if counts and len(names) == 1 else None
        return [written.name] if written else names

    def may_miss(self, *columns: str) -> bool:
        return self.table.rows > 0 and any(may_miss(self.table, name) for name in columns)

    def has_gaps(self, statistic: Statistic) -> bool:
        divides = bool(statistic.combine and statistic.combine.op == "/" and self.table.rows)
        return divides or self.may_miss(*inputs_of(statistic))

    def is_date(self, name: str) -> bool:
        base = self.bases.get(name)
        return bool(base and gives_date(base.statistic, self.loaded))

    def is_exact(self, name: str) -> bool:
        """Whether a column is free of rounding noise."""
        if not (base := self.bases.get(name)):
            return name not in self.derived
        statistic = base.statistic
        is_picked = statistic.aggregate in ("min", "max") and not statistic.combine
        return is_picked or statistic.aggregate in ("count", "distinct") or self.is_date(name)

    def has_own_order(self, key: str) -> bool:
        column = self.loaded.columns[self.labels(self.keys[key])]
        is_number = holds_numbers(column) and column.kind == "number"
        return bool(_way(self.keys[key]) or is_number or codes.in_order(column))

    def window(self, column: str) -> tuple[datetime | None, datetime | None]:
        """The first moment that the filter lets through, and the first after the last."""
        starts, stops = [], []
        for each in self.spec.where:
            if each.column == column and each.values and not each.part:
                first, last = (_moment(each.values[end]) for end in (0, -1))
                length = timedelta(days=conditions.is_day(each.values[-1]))
                if each.op in (">=", ">", "==", "between"):
                    starts.append(first + length if each.op == ">" else first)
                if each.op in ("<=", "<", "==", "between"):
                    stops.append(last if each.op == "<" else last + length)
        return max(starts, default=None), min(stops, default=None)

    def _grid(self) -> float:
        """About how many rows it takes to give each series every period."""
        group = self.keys[self.time or ""]
        dates, (start, stop) = self.loaded.columns[group.column], self.window(group.column)
        if dates.min is None or dates.max is None:
            return 0
        span = min(_moment(dates.max), stop or datetime.max) - max(
            _moment(dates.min), start or datetime.min
        )
        others = [self.keys[key] for key in self.series]
        series = prod(each.bands or self.table.columns[each.column].distinct for each in others)
        return span / timedelta(_DAYS[group.period or ""]) * min(series, self.table.rows)

    def _listed(self) -> list[str]:
        """The columns of the rows, when the answer is rows."""
        spec = self.spec
        named = [self.loaded.columns[n] for n in (*spec.columns, *filter(None, [spec.sort]))]
        added = [name for each in named for name in each.companions]
        return [*(spec.columns or self.loaded.columns), *filter(None, [spec.sort]), *added]

    def _needed(self) -> list[str]:
        statistics = [each for m in self.spec.measures for each in (m, m.per) if each]
        needed = [group.column for group in groups_of(self.spec)]
        for statistic in statistics:
            needed += [*inputs_of(statistic), *(each.column for each in statistic.where)]
        needed += [] if statistics else self._listed()
        return needed or list(self.loaded.columns)[:1]

    def _key_name(self, group: Group) -> str:
        if not (way := _way(group)):
            return group.column
        plain = [each.column for each in groups_of(self.spec) if not _way(each)]
        taken = [*self.keys, *plain, *([] if self.spec.measures else self.loaded.columns)]
        return unused(f"{way} of {group.column}" if group.column in taken else group.column, taken)

    def _figure(self, measure: Measure) -> Figure:
        statistic = Statistic(**{name: getattr(measure, name) for name in Statistic.model_fields})
        is_lone, show = len(self.spec.measures) == 1, measure.show
        title = _title(statistic.replace(where=[]) if is_lone and show == "share" else statistic)
        if is_lone and measure.column and not (measure.combine or measure.per):
            title = title if measure.column in self.keys else measure.column
        shown = show if is_lone else f"{show} of {title}"
        if show == "share" and measure.where:
            known = [Condition(column=name, op="not_missing") for name in self.tested(measure)]
            passing = [each for each in known if not _implies_known(measure.where, each.column)]
            part = self._base(title, statistic.replace(where=measure.where + passing), "part")
            whole = self._base("out of", statistic.replace(where=known))
            return Figure(
                measure, self._derive(shown, Derived("ratio", part, whole)), (part, whole)
            )
        name = self._statistic(title, statistic)
        beside: tuple[str, ...] = ()
        if measure.per:
            divisor = self._statistic(_title(measure.per), measure.per)
            beside = (name, divisor)
            name = self._derive(f"{name} per {divisor}", Derived("ratio", name, divisor))
        if not show:
            return Figure(measure, name, beside)
        if show == "share" and measure.aggregate == "distinct":  # groups may have values in common
            whole = self._base("out of", statistic, "pooled")
            return Figure(
                measure, self._derive(shown, Derived("ratio", name, whole)), (name, whole)
            )
        derived = Derived(show, name, lag=measure.lag or 1)
        return Figure(measure, self._derive(shown, derived), (*beside, name))

    def tested(self, measure: Measure) -> list[str]:
        return list(filter(self.may_miss, shared_by(measure)))

    def _statistic(self, title: str, statistic: Statistic) -> str:
        if statistic.weight is None:
            return self._base(title, statistic)
        products = self._base("weighted total", statistic, "products")
        weights = self._base("total weight", statistic, "weights")
        return self._derive(title, Derived("ratio", products, weights))

    def _support(self) -> str | None:
        """The column that counts the values behind a first measure that few rows make erratic."""
        if not (self.figures and self.inner):
            return None
        measure, figure = self.spec.measures[0], self.figures[0]
        if measure.show == "share" and measure.where and measure.aggregate == "count":
            return figure.beside[1]
        base = self.bases.get(figure.name)
        if base and measure.aggregate in ("mean", "median") and not self.is_date(figure.name):
            return self._base("values", base.statistic.replace(aggregate="count"))
        return None

    def _base(self, title: str, statistic: Statistic, role: Role = "plain") -> str:
        base = Base(statistic, role)
        name = next((name for name, other in self.bases.items() if other == base), None)
        name = name or unused(title, [*self.keys, *self.bases, *self.derived])
        self.bases[name] = base
        return name

    def _derive(self, title: str | None, derived: Derived) -> str:
        name = unused(title or "", [*self.keys, *self.bases, *self.derived])
        self.derived[name] = derived
        return name


def unused(name: str, taken: Collection[str]) -> str:
    options = (f"{name} ({number})" for number in range(2, len(taken) + 3))
    return next(each for each in (name, *options) if each not in taken)


def subject_of(statistic: Statistic) -> str:
    combine = statistic.combine
    subject = f"{statistic.column} {combine.op} {combine.column}" if combine else statistic.column
    subject = f"{statistic.period}s of {subject}" if statistic.period else subject
    where = unmarked(conditions.describe(statistic.where))
    return " ".join(filter(None, [subject, where and f"where {where}"]))


def _title(statistic: Statistic) -> str:
    word = AGGREGATES.get(statistic.aggregate, statistic.aggregate)
    word = percentile(statistic) if statistic.aggregate == "quantile" else word
    joint = " of " if statistic.column and word not in ("total", "mean", "distinct") else " "
    return f"{'weighted ' * bool(statistic.weight)}{word}{joint}{subject_of(statistic)}".strip()


def _way(group: Group) -> str | None:
    return group.period or group.part or ("band" if group.bands else None)


def _implies_known(tests: list[Condition], column: str) -> bool:
    return any(each.column == column and each.op not in ("!=", "not_in") for each in tests)


def _moment(value: object) -> datetime:
    return datetime.fromisoformat(str(value)).replace(tzinfo=None)
