"""What must hold of the finished table. Each is worked out without the cells' own helpers."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_server.analyses import wording
from nbpilot_server.analyses.predict.history import code
from nbpilot_server.analyses.predict.history.history import History
from nbpilot_server.analyses.predict.history.layout import Linked
from nbpilot_server.analyses.predict.history.raw import Raw
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import check


def of(history: History) -> list[str]:
    names = [history.key, *filter(None, [history.clock])]
    once = check(
        f"not snapshots.duplicated({literal(names)}).any()",
        f"No join multiplied rows: there is one for each {wording.names(names)}.",
    )
    is_cut = history.layout.is_cut and history.spans
    dated = [_knows_no_future(history), *_at_risk(history), *_labels(history)] if is_cut else []
    return [once, *_counts(history), *dated]


def _on_the_day(history: History) -> str:
    if not (history.clock and history.spans):
        return "snapshots"
    return f"snapshots[snapshots[{literal(history.clock)}] == {literal(history.test_date)}]"


def _between(rows: str, date: str, until: str, start: str | None = None) -> str:
    """The rows from the day `start` up to, but not including, the day `until`."""
    dates = f"rows[{literal(date)}]"
    test = f"{dates} < {literal(until)}"
    return (
        f"{rows}.loc[lambda rows: {f'({dates} >= {literal(start)}) & ({test})' if start else test}]"
    )


def _counts(history: History) -> Iterator[str]:
    today = _on_the_day(history)
    for table in (each.table for each in history.summed):
        rows: str = code.passing(table, [], table.dated_by)
        if table.dated_by and history.spans:
            rows = _between(rows, table.dated_by, history.after(history.test_date))
        theirs = (
            f"{rows}[{literal(table.key)}].value_counts().reindex({today}[{literal(history.key)}])"
        )
        yield check(
            f"{today}[{literal(table.name + '_count')}].tolist() == {theirs}.fillna(0).tolist()",
            f"The counts of {markdown.code(table.name)} agree with a direct count of its rows.",
        )


def _knows_no_future(history: History) -> str:
    layout, tomorrow = history.layout, history.after(history.test_date)
    dated_by = {table.raw: table.dated_by for table in layout.linked}

    def cut(raw: Raw) -> Source:
        rows: str = code.table(raw)
        if (date := dated_by.get(raw)) in raw.columns and date:
            rows = _between(rows, date, tomorrow)
        others = {name: f"rows[{literal(name)}]" for name in raw.dates if name != date}
        blanked = {
            name: Source(f"lambda rows: {dates}.where({dates} < {literal(tomorrow)})")
            for name, dates in others.items()
        }
        return Source(rows + f".assign(**{literal(blanked)})" * bool(blanked))

    past = literal({raw.name: cut(raw) for raw in layout.tables})
    again = f"snapshot({past}, {literal(history.test_date)}).drop(columns={literal(history.clock)})"
    made = f"{_on_the_day(history)}.drop(columns={literal([history.clock, history.label])})"
    return check(
        f"{again}.equals({made}.reset_index(drop=True))",
        f"Erasing everything dated after {history.test_date} changes no input of that day.",
    )


def _at_risk(history: History) -> Iterator[str]:
    layout, spec, own = history.layout, history.spec, history.layout.entities
    key, days = literal(history.key), f"snapshots[{literal(history.clock)}].to_numpy()"

    def came(rows: str, table: Linked, date: str) -> str:
        first = f"{rows}.groupby({literal(table.key)})[{literal(date)}].min()"
        first += ".dt.tz_localize(None).dt.normalize()"
        return f"({first}.reindex(snapshots[{key}]).to_numpy() <= {days})"

    ends = [(code.outcomes(layout), layout.labelled, layout.target)] * (spec.outcome == "first")
    if layout.left_on:
        table, date = layout.left_on
        ends.append((code.passing(table, [], date), table, date))
    for source, table, date in ends:
        yield check(
            f"not {came(source, table, date)}.any()",
            f"Nobody is a row once their {markdown.code(date)} has come.",
        )
    if own and own.dated_by:
        begun = came(code.table(own.raw), own, own.dated_by)
        yield check(
            f"{begun}.all()", f"Nobody is a row before their {markdown.code(own.dated_by)}."
        )
    if spec.outcome == "again" or spec.active_days:
        test = history.test_date
        start = history.after(test, 1 - spec.active_days) if spec.active_days else None
        rows = _between(code.outcomes(layout), layout.target, history.after(test), start)
        active = f"{rows}[{literal(layout.labelled.key)}].unique()"
        yield check(
            f"set({_on_the_day(history)}[{key}]) <= set({active})",
            f"Everyone who is tested on had been active{' lately' * bool(start)}.",
        )


def _labels(history: History) -> Iterator[str]:
    layout, days, test = history.layout, history.spec.within_days, history.test_date
    if not days:
        return
    key, label, clock = map(literal, (history.key, history.label, history.clock))
    rows = _between(
        code.outcomes(layout), layout.target, history.after(test, days + 1), history.after(test)
    )
    today, sign = _on_the_day(history), "!=" if history.spec.outcome == "none" else "=="
    happened = f"{today}[{key}].isin({rows}[{literal(layout.labelled.key)}].unique())"
    yield check(
        f"({happened} {sign} {today}[{label}]).all()",
        f"The labels of {test} agree with the dates in the {days} days after it.",
    )
    yield check(
        f"(snapshots[{label}].isna() == (snapshots[{clock}] > {literal(test)})).all()",
        "A row has a label only if its window is over.",
    )
    if history.is_tested_later:
        labelled = f"snapshots.dropna(subset={label})[{clock}].drop_duplicates().sort_values()"
        yield check(
            f"{labelled}.diff().min() >= pd.Timedelta(days={days})",
            "No training day's window reaches past the day of the test.",
        )
