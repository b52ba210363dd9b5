"""Criteria that work a layout's figures out a second time, in DuckDB, for the cells' to match."""

import re
from datetime import datetime

from nbpilot_protocols.specs import Condition, Group, Period, Statistic, Value
from nbpilot_server.analyses import codes, conditions
from nbpilot_server.analyses.query.expressions import column_of, ends_of, local_time, yes_and_no
from nbpilot_server.analyses.query.inputs import inputs_of
from nbpilot_server.analyses.query.layout import Base, Derived, Layout
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.table import holds_numbers

_FORMATS = {"hour": "%Y-%m-%d %H:00", "day": "%Y-%m-%d", "month": "%Y-%m", "year": "%Y"}
_FUNCTIONS = {"mean": "avg", "std": "stddev_samp", "quantile": "quantile_cont"}
_PART_NAMES = {"weekday": "dayname", "month": "monthname"}
_OPERATORS = {"==": "=", "!=": "IS DISTINCT FROM"}


class View:
    """The columns of a frame that a query reads, as the table `t`."""

    def __init__(self, frame: str) -> None:
        self.frame = frame
        self.columns: dict[str, Source] = {}
        self._taken: set[str] = set()

    def column(self, name: str, values: str = "") -> str:
        values = values or column_of(self.frame, name)
        alias = next((alias for alias, other in self.columns.items() if other == values), None)
        alias = alias or self.alias(name)
        self.columns[alias] = Source(values)
        return f'"{alias}"'

    def alias(self, name: str) -> str:
        """SQL ignores letter case, which pandas does not."""
        alias = re.sub(r'["\\\x00-\x1f]', "_", name)
        while not alias or alias.casefold() in self._taken:
            alias += "_"
        self._taken.add(alias.casefold())
        return alias

    def run(self, query: str) -> str:
        """An expression for the result, as a DataFrame."""
        is_direct = all(v == column_of(self.frame, k) for k, v in self.columns.items())
        table = f"{self.frame}[{literal(list(self.columns))}]"
        table = table if is_direct else f"pd.DataFrame({literal(self.columns)})"
        is_plain = query.isprintable() and not re.search(r'\\|"""|"$', query)
        text = f'"""{query}"""' if is_plain else repr(query)
        run = f'lambda db, rows: db.register("t", rows).sql({text}).df()'  # `db` must outlive it
        return f'({run})(__import__("duckdb").connect(), {table})'


def measured_agrees(layout: Layout) -> str:
    """The same groups, with the same statistics."""
    rows, keys = _Rows(layout), list(layout.keys)
    selected = [*map(rows.key, layout.keys.values()), *map(rows.statistic, layout.bases.values())]
    if not rows.view.columns:
        rows.view.column(layout.selection.columns[0])
    grouping = " GROUP BY ALL ORDER BY ALL" * bool(keys)
    theirs = rows.view.run(f"SELECT {', '.join(selected)} FROM {rows.table}{grouping}")
    ours = "measured"
    if dates := [name for name in layout.bases if layout.is_date(name)]:
        since = "(pd.to_datetime({}) - pd.Timestamp(0)).dt.total_seconds()"
        seconds = {name: Source(since.format(column_of("measured", name))) for name in dates}
        ours += f".assign(**{literal(seconds)})"
    if labelled := [key for key, group in layout.keys.items() if _is_label(layout, group)]:
        ours += f".astype({literal(dict.fromkeys(labelled, 'string'))})"
        ours += f".sort_values({literal(keys)}, ignore_index=True)"
    return (
        f"pd.testing.assert_frame_equal({ours}.convert_dtypes(), "
        f"{theirs}.set_axis(measured.columns, axis=1).convert_dtypes(), "
        f"check_dtype=False, rtol=1e-9{_slack(layout)}) is None"
    )


def derived_agrees(layout: Layout, name: str, derived: Derived) -> str:
    view = View("figures")
    figure = view.column(derived.of)

    def window(keys: list[str], order: str = "") -> str:
        labels = [
            view.column(key, f"{column_of('figures', key)}.astype('string')")
            if _is_label(layout, layout.keys[key])
            else view.column(key)
            for key in keys
        ]
        partition = f"PARTITION BY {', '.join(labels)}" * bool(labels)
        return f"OVER ({f'{partition} {order}'.strip()})"

    if derived.how == "ratio":
        value = f"{figure} / nullif({view.column(derived.divisor)}, 0)"
    elif derived.how == "share":
        value = f"{figure} / nullif(fsum({figure}) {window(layout.within)}, 0)"
    else:
        assert layout.time
        period, times = layout.keys[layout.time].period, column_of("figures", layout.time)
        time = view.column(layout.time, f"{times}.dt.start_time" if period else times)
        back = f"INTERVAL {derived.lag} {period}" if period else derived.lag
        span = f"RANGE BETWEEN {back} PRECEDING AND {back} PRECEDING"
        before = f"max({figure}) {window(layout.series, f'ORDER BY {time} {span}')}"
        value = {
            "change": f"{figure} - {before}",
            "growth": f"{figure} / nullif(greatest({before}, 0), 0) - 1",
            "cumulative": f"sum({figure}) {window(layout.series, f'ORDER BY {time}')}",
        }[derived.how]
        value = f"CASE WHEN {time} IS NOT NULL AND {figure} IS NOT NULL THEN {value} END"
    order = "" if derived.how == "ratio" else f" ORDER BY {view.column('row', 'figures.index')} ASC"
    theirs = view.run(f"SELECT ({value})::DOUBLE AS again FROM t{order}")
    tolerance = "rtol=1e-7" + _slack(layout) * (derived.how == "cumulative")
    ours = column_of("figures", name)
    return f'np.allclose({ours}, {theirs}["again"], {tolerance}, equal_nan=True)'


class _Rows:
    """SQL over the selected rows."""

    def __init__(self, layout: Layout) -> None:
        self.layout, self.view, self.table = layout, View(layout.source), "t"

    def key(self, group: Group) -> str:
        values = self._column(self.layout.labels(group))
        if spelt := self.layout.spelt(group):
            cases = (f"WHEN {_literal(number)} THEN {_literal(spelt[number])}" for number in spelt)
            return f"CASE {values} {' '.join(cases)} END"
        if group.period:
            return _period(values, group.period)
        if group.part:
            return f"{_PART_NAMES.get(group.part, group.part)}({values})"
        if not group.bands:
            return values
        below, others = f"rank() OVER (ORDER BY {values}) - 1", f"count({values}) OVER () - 1"
        band = self._added(
            "band", f"greatest(ceil(({below}) * {group.bands} / greatest({others}, 1)), 1)"
        )
        ends = [f"({end}({values}) OVER (PARTITION BY {band}))::DOUBLE" for end in ("min", "max")]
        label = f"printf('%.10g to %.10g', {', '.join(ends)})"
        return self._added("label", f"CASE WHEN {values} IS NOT NULL THEN {label} END")

    def statistic(self, base: Base) -> str:
        statistic = base.statistic
        aggregate, values = statistic.aggregate, self._values(statistic)
        tests = " AND ".join(map(self._test, statistic.where))
        only = f" FILTER (WHERE {tests})" * bool(tests)
        if statistic.weight is not None:
            weight = self._number(statistic.weight)
            weights = f"CASE WHEN {values} IS NOT NULL THEN {weight} END"
            terms = f"{values} * {weight}::DOUBLE" if base.role == "products" else weights
            return f"coalesce(fsum({terms}){only}, 0)"
        if base.role == "pooled":
            outer = ", ".join(self.key(self.layout.keys[key]) for key in self.layout.within)
            window = f"OVER ({f'PARTITION BY {outer}' * bool(outer)})"
            return f"max({self._added('pooled', f'count(DISTINCT {values}) {window}')})"
        if aggregate == "distinct":
            return f"count(DISTINCT {values}){only}"
        column = self.layout.loaded.columns.get(statistic.column or "")
        if column and column.instants and aggregate in ("min", "max") and not statistic.combine:
            way = "ASC" if aggregate == "min" else "DESC"
            order = f"{self._instants(column.instants)} {way} NULLS LAST, {values} {way}"
            return f"first({values} ORDER BY {order}){only}"
        if aggregate != "sum":
            at = "" if statistic.quantile is None else f", {statistic.quantile}"
            return f"{_FUNCTIONS.get(aggregate, aggregate)}({values}{at}){only}"
        total = f"fsum({values}){only}"
        if base.role == "part" or not self.layout.has_gaps(statistic):
            return f"coalesce({total}, 0)" if tests or not self.layout.table.rows else total
        return f"if(count(*){only} > 0, {total}, 0)" if tests else total

    def _added(self, name: str, value: str) -> str:
        """A window function cannot stand in an aggregate, or in another."""
        alias = self.view.alias(name)
        self.table = f'(SELECT *, {value} AS "{alias}" FROM {self.table})'
        return f'"{alias}"'

    def _column(self, name: str) -> str:
        return self.view.column(name, local_time(self.layout, name))

    def _instants(self, name: str) -> str:
        """In UTC, as DuckDB does not know every name that pandas has for a zone."""
        return self.view.column(name, f'{column_of(self.layout.source, name)}.dt.tz_convert("UTC")')

    def _number(self, name: str) -> str:
        values, column = self._column(name), self.layout.loaded.columns[name]
        if column.kind == "datetime":
            return f"epoch({values})"
        if holds_numbers(column) or column.kind == "boolean":
            return values if column.dtype == "float64" else f"{values}::DOUBLE"
        meanings = yes_and_no(self.layout, name).items()
        return f"CASE {values} {' '.join(f'WHEN {_literal(k)} THEN {v}' for k, v in meanings)} END"

    def _values(self, statistic: Statistic) -> str:
        name, combine = statistic.column, statistic.combine
        if name is None:
            return "*"
        if combine and self.layout.loaded.columns[name].kind == "datetime":
            ends = [self.view.column("end", e) for e in ends_of(self.layout, name, combine.column)]
            return f"((epoch_us({ends[0]}) - epoch_us({ends[1]})) / 86400e6)"
        if combine:
            right = self._number(combine.column)
            right = f"nullif({right}, 0)" if combine.op == "/" else right
            return f"({self._number(name)} {combine.op} {right})"
        if statistic.period:
            return f"date_trunc('{statistic.period}', {self._column(name)})"
        counts = statistic.aggregate in ("count", "distinct")
        return self._column(self.layout.inputs(statistic)[0]) if counts else self._number(name)

    def _test(self, condition: Condition) -> str:
        column = conditions.subject_of(condition, self.layout.loaded)
        subject, values = self._column(column.name), list(map(_literal, condition.values))
        if condition.part:
            subject = f"{'isodow' if condition.part == 'weekday' else condition.part}({subject})"
        elif values and column.kind == "datetime":
            moments = [datetime.fromisoformat(str(value)) for value in condition.values]
            values = [f"TIMESTAMP{'TZ' * bool(each.tzinfo)} '{each}'" for each in moments]
            if any(each.tzinfo for each in moments):
                subject = self._instants(column.name)
            elif all(map(conditions.is_day, condition.values)):
                subject += "::DATE"
        match condition.op:
            case "missing" | "not_missing":
                return f"{subject} IS {'NOT ' * (condition.op != 'missing')}NULL"
            case "contains":
                return f"contains(lower({subject}), lower({values[0]}))"
            case "between":
                return f"{subject} BETWEEN {values[0]} AND {values[1]}"
            case "in":
                return f"{subject} IN ({', '.join(values)})"
            case "not_in":
                return f"({subject} IN ({', '.join(values)})) IS NOT TRUE"
        return f"{subject} {_OPERATORS.get(condition.op, condition.op)} {values[0]}"


def _slack(layout: Layout) -> str:
    """Where large amounts cancel out, their rounding errors are large beside what is left."""
    largest = 0.0
    for statistic in (base.statistic for base in layout.bases.values()):
        columns = [layout.loaded.columns[name] for name in inputs_of(statistic)]
        ends = [end for c in columns for end in (c.min, c.max) if isinstance(end, int | float)]
        subtracts = statistic.aggregate == "std" or (
            statistic.combine and statistic.combine.op == "-"
        )
        if ends and (subtracts or min(ends) < 0):
            largest = max(largest, *map(abs, ends))
    slack = 1e-15 * largest * layout.table.rows
    return f", atol={slack:.0e}" if slack > 1e-8 else ""


def _is_label(layout: Layout, group: Group) -> bool:
    """Whether pandas gives its keys a type of its own, which SQL knows only as text."""
    ordered = layout.spelt(group) or codes.in_order(layout.loaded.columns[group.column])
    return bool(group.period or group.bands or group.part in _PART_NAMES or ordered)


def _period(dates: str, period: Period) -> str:
    if period == "quarter":
        return f"year({dates}) || 'Q' || quarter({dates})"
    if period == "week":
        monday = f"date_trunc('week', {dates})::DATE"
        return f"{monday} || '/' || ({monday} + 6)"
    return f"strftime({dates}, '{_FORMATS[period]}')"


def _literal(value: Value) -> str:
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return f"'{value}'::DOUBLE" if isinstance(value, float) else str(value)
