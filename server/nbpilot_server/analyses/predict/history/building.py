"""The step that turns the raw tables into one row for each entity and day."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server import roles
from nbpilot_server.analyses.predict.history import calendar, checks, code, inputs
from nbpilot_server.analyses.predict.history.inputs import Inputs
from nbpilot_server.analyses.predict.history.loading import HistoryStep
from nbpilot_server.analyses.predict.history.wording import free
from nbpilot_server.analyses.render import Source, lines, literal
from nbpilot_server.analyses.step import Work, cell, say, value
from nbpilot_server.analyses.wording import bullets, listing, names
from nbpilot_server.errors import Unanswerable


class Snapshots(HistoryStep):
    id = "snapshots"
    title = "Sum up the histories"
    why = "A row may hold only what was known on its day, or the test would flatter the model."
    keeps = ("levels", "settled", "described")
    part = "method"

    def work(self) -> Iterator[Action]:
        history, own = self.history, self.history.own
        levels = {
            f"{each.table.name}.{name}": Source(
                f"commonest({self._known(each, name)}, {literal(name)})"
            )
            for each in history.summed
            for name in each.kinds
            if _yes(each, name) is None
        }
        named = [*history.spec.features, *history.spec.keep, own and own.table.dated_by]
        screened = [n for n in own.columns if n not in named] if own and history.counts else []
        if not (levels or screened):
            return
        dates = [name for name in screened if own and name in own.dates]
        yield from cell(
            "predict/history/look",
            levels and "levels",
            screened and "screen",
            dates and "dates",
            most=inputs.MOST_LEVELS,
            levels=levels,
            until=[*history.counts, ""][max(0, len(history.counts) - 2)],
            label=history.label,
            entities=own and Source(f"{code.by_key(own.table, screened)}[{literal(screened)}]"),
            key=history.key,
            clock=history.clock,
            dates=dates,
            columns=screened,
            shown=Source(", ".join(["levels"] * bool(levels) + ["settled"] * bool(screened))),
        )

    def follow_ups(self) -> list[Work]:
        return [self._build, self._conclude]

    def acceptance(self) -> list[str]:
        return checks.of(self.history)

    def _known(self, each: Inputs, name: str) -> str:
        date = each.waits.get(name, each.table.dated_by)
        rows = code.rows(each.table, [name, date or name])
        if not date:
            return rows
        is_known = f"day(rows[{literal(date)}]) <= {literal(self.history.test_date)}"
        return f"{rows}.loc[lambda rows: {is_known}]"

    def _build(self) -> Iterator[Action]:
        history, own, layout = self.history, self.history.own, self.history.layout
        windows = calendar.windows(history.spec.within_days)
        for template, is_dated in (("summed_up", True), ("totalled", False)):
            tables = [each for each in history.summed if bool(each.table.dated_by) == is_dated]
            parts = {
                name for each in tables for name, said in self._arguments(each).items() if said
            }
            parts |= {"recent"} if is_dated and parts & {"amounts", "kinds", "later"} else set()
            if tables:
                yield from cell(
                    f"predict/history/{template}", *parts, windows=windows, long=windows[1]
                )
        target = layout.target
        yield from cell(
            "predict/history/snapshot",
            "dated" if history.clock else "undated",
            "window" if history.spec.within_days else "once",
            *(
                (own and [own.columns and "own", own.plain and "columns", own.dates and "dates"])
                or []
            ),
            clock=history.clock,
            key=history.key,
            everyone=code.everyone(layout),
            tests=lines(code.selections(layout)),
            entities=own and code.by_key(own.table, own.columns),
            columns=own and own.plain,
            dates=own and own.dates,
            histories=lines(map(self._joining, history.summed)),
            all_dates=history.dates,
            label=history.label,
            as_of=Source("AS_OF") if history.clock else None,
            target=own and Source(f"{code.by_key(own.table, [target])}[{literal(target)}]"),
        )

    def _arguments(self, each: Inputs) -> dict[str, list[object]]:
        kinds: list[object] = []
        for name in each.kinds:
            levels = self.facts.kept.get("levels", {}).get(f"{each.table.name}.{name}")
            kinds += [(name, level) for level in ([_yes(each, name)] if levels is None else levels)]
        worth = [free("worth", self.history.layout)] * bool(each.product)
        return {
            "amounts": [*each.amounts, *worth],
            "kinds": kinds,
            "distinct": [*each.distinct],
            "later": [*each.dates],
            "waits": [*each.waits.items()],
        }

    def _joining(self, each: Inputs) -> str:
        table = each.table
        rows: str = code.rows(table, [table.key, table.dated_by or "", *each.columns])
        if each.product:
            product = " * ".join(f"rows[{literal(name)}]" for name in each.product)
            rows += f".assign({free('worth', self.history.layout)}=lambda rows: {product})"
        first = [Source(rows), table.key]
        who, arguments = Source("who"), self._arguments(each)
        if table.dated_by:
            made = code.call("summed_up", *first, table.dated_by, who, Source("as_of"), **arguments)
        else:
            made = code.call("totalled", *first, who, **arguments)
        return f"made = {made}\nrows = rows.join(made.add_prefix({literal(table.name + '_')}))"

    def _conclude(self) -> Iterator[Action]:
        history, spec = self.history, self.history.spec
        made, layout = self.facts.frame("described"), history.layout
        for name in [*spec.features, *spec.keep, *spec.exclude]:
            is_raw = name in [raw.name for raw in layout.everything] or layout.is_column(name)
            if not (is_raw or name in made):
                raise Unanswerable(
                    f"{name!r} is not a column, nor one of the features: {listing(made, 60)}."
                )
        short, long = calendar.windows(spec.within_days)
        dated = [each.table.name for each in history.summed if each.table.dated_by]
        undated = [each.table.name for each in history.summed if not each.table.dated_by]
        waits = [
            f"{markdown.code(n)} counts only once {markdown.code(d)} has come"
            for each in history.summed
            for n, d in each.waits.items()
        ]
        yield say(
            f"The finished table has {value('len(snapshots)')} rows, one for each "
            f"{markdown.code(history.key)}{' and day' * bool(history.dates[1:])}.",
            f"The rows of {names(dated)} up to a row's day are summed up: counts, totals and "
            f"means, the days since the first and the last, and the last {short} and {long} days."
            * bool(dated),
            f"A name that ends in `_{long}d` speaks of the last {long} days, and a `trend` is that "
            "count less the one before." * bool(dated),
            "A later date within a row counts as missing until it has come: `without_` counts "
            "the rows that still lack it, and `days_to_` is the mean wait for it."
            * any(each.dates for each in history.summed),
            f"{listing(waits)}." * bool(waits),
            f"All the rows of {names(undated)} are summed up: counts, totals, means and shares."
            * bool(undated),
        )
        reasons: dict[str, list[str]] = {}
        for each in filter(None, [history.own, *history.summed]):
            for name, reason in each.left_out.items():
                reasons.setdefault(reason, []).append(name)
        if reasons:
            listed = bullets(
                f"{names(columns, 20)}: {reason}." for reason, columns in reasons.items()
            )
            yield say(
                f"These columns are not inputs, unless the spec's `keep` names them:\n\n{listed}"
            )


def _yes(each: Inputs, name: str) -> object:
    return roles.yes_value(inputs.column_of(each.table, name))
