"""The step that says who is at risk on a day, and which days the data can label."""

from collections.abc import Iterator
from datetime import timedelta

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.predict.history import calendar, code, faults, wording
from nbpilot_server.analyses.predict.history.history import ACTIVITY, TARGET
from nbpilot_server.analyses.predict.history.layout import Layout, Linked
from nbpilot_server.analyses.predict.history.loading import HistoryStep
from nbpilot_server.analyses.render import Source, lines, literal
from nbpilot_server.analyses.step import Work, caption, cell, check, say, warn
from nbpilot_server.analyses.wording import count, listing, unmarked
from nbpilot_server.errors import Unanswerable

_WEEK = timedelta(7)


class Dates(HistoryStep):
    id = "dates"
    title = "Choose the days"
    why = "Only those at risk on a day count, and only a window that is over can be a no."
    keeps = ("spans", "outcomes_near_end", "at_risk_now", "by_date")
    part = "method"

    def is_needed(self) -> bool:
        return self.history.layout.is_dated

    def work(self) -> Iterator[Action]:
        history, layout, spec = self.history, self.history.layout, self.history.spec
        if spec.within_days and not layout.labelled.raw.columns[layout.target].distinct:
            raise Unanswerable(f"{layout.target!r} is empty, so there is nothing to learn from.")
        yield from cell(
            "predict/history/at_risk",
            spec.within_days and "window",
            spec.within_days and ("does_not" if spec.outcome == "none" else "happens"),
            everyone=code.everyone(layout),
            key=history.key,
            tests=lines([*_at_risk(layout), *code.selections(layout)]),
            days=spec.within_days,
            outcomes=code.outcomes(layout),
            their_key=layout.labelled.key,
            target=layout.target,
        )
        watched = [table for table in layout.histories if table.dated_by]
        dated = {t.name: _dates(t) for t in watched or layout.linked if t.dated_by}
        last = "last_day" + " + pd.offsets.MonthEnd(0)" * history.is_monthly
        said = spec.as_of or spec.complete_until
        yield from cell(
            "predict/history/spans",
            spec.within_days and "window",
            dated=dated,
            activity=ACTIVITY,
            target=TARGET,
            outcomes=Source(f"{code.outcomes(layout)}[{literal(layout.target)}]"),
            as_of=Source(f"pd.Timestamp({literal(said)})" if said else last),
        )

    def follow_ups(self) -> list[Work]:
        return [self._label, self._conclude]

    def acceptance(self) -> list[str]:
        return [check("at_risk(tables, AS_OF).is_unique", "Nobody is counted twice on a day.")]

    def _label(self) -> Iterator[Action]:
        history, activity = self.history, self.history.spans[ACTIVITY]
        assert history.as_of
        is_watched = any(table.dated_by for table in history.layout.histories)
        if (
            is_watched
            and not history.spec.complete_until
            and history.as_of > activity.latest_end + _WEEK
        ):
            raise faults.too_late(history.as_of, activity.last)
        if not history.at_risk:
            raise Unanswerable(
                f"Nobody is at risk on {history.as_of}: there are none "
                f"{unmarked(wording.population(history.spec))}"
                f"{' who pass the filter' * bool(history.spec.where)}."
            )
        if history.spec.within_days:
            yield from cell(
                "predict/history/labels",
                dates=[day.isoformat() for day in history.possible_dates()],
                names=[history.clock, history.key],
                label=history.label,
            )

    def _conclude(self) -> Iterator[Action]:
        history, spec = self.history, self.history.spec
        yield from self._partial_tables()
        if spec.within_days:
            history.require_both_outcomes()
            yield from self._design()
        elif spec.as_of and not spec.left_on:
            yield from warn(
                f"No date says who had left by {history.as_of}. Any who had are still among the "
                "rows, and would be easy to tell."
            )

    def _design(self) -> Iterator[Action]:
        history, spec, plural = self.history, self.history.spec, self.history.plural
        *training, test = history.counts
        lead = f"learns from some of the {plural} of {test}, and is tested on the others"
        if training:
            lead = f"learns from {count(len(training), 'earlier day')}, and is tested on {test}"
        own = history.layout.entities
        is_inferred = spec.outcome in ("first", "any") and not (own and own.dated_by)
        still_open = (
            f"The records are taken as complete up to {history.end}. So the window after "
            f"{history.as_of} is not over, and the {history.at_risk:,} at risk on that day get no "
            "label: they are ranked."
        )
        yield caption(
            f"The model {lead}.\n\nEach day has the {plural} {wording.population(spec)}.",
            f"The label says whether {wording.event(spec, 'that day')}.",
            "Their first row of activity says when they began." * is_inferred,
            "No window reaches past the next day that is used." * bool(training),
            still_open * (test != str(history.as_of)),
            of="table",
        )
        if unused := [day for day in history.labelled if day not in history.counts] * bool(
            training
        ):
            yield say(f"Too little is recorded after {listing(unused)} to learn from.")
        yes, no = (sum(history.counts[day][side] for day in training) for side in (0, 1))
        if calendar.is_far_rarer(history.counts[test], (yes, no), int(spec.outcome == "none")):
            yield from warn(
                f"Far fewer such dates follow {test} than the earlier days. If the records "
                "of that time are not complete, some of the test's labels are wrong."
            )
        if not training:
            yield from warn(
                f"The history has too few outcomes before {test} to learn from earlier days, so "
                f"the model is tested on other {plural} of that day. It may do worse later."
            )

    def _partial_tables(self) -> Iterator[Action]:
        history = self.history
        first, last = history.dates[0], history.dates[-1]
        for table in history.layout.histories:
            span = history.spans.get(table.name)
            if (
                span
                and table.raw.rows > 100
                and (str(span.first) > first or str(span.latest_end + _WEEK) < last)
            ):
                yield from warn(
                    f"{markdown.code(table.name)} covers only {span.first} to {span.last}. On days "
                    f"outside that time, the {history.plural} seem to have no such rows."
                )


def _dates(table: Linked) -> Source:
    assert table.dated_by
    return Source(f"{code.rows(table, [table.dated_by])}[{literal(table.dated_by)}]")


def _at_risk(layout: Layout) -> list[str]:
    """Statements that narrow `who` down."""
    spec, own, groups = layout.spec, layout.entities, dict[str, str]()
    if not layout.is_cut:
        return []

    def had(table: Linked, date: str) -> str:
        return code.who_has(code.passing(table, [], date), table, date)

    before = code.who_has(code.outcomes(layout), layout.labelled, layout.target, spec.active_days)
    if own and own.dated_by:
        groups["begun"] = had(own, own.dated_by)
    if spec.outcome == "again" or spec.active_days:
        groups["active"] = before
    if not groups:
        seen = [had(table, table.dated_by) for table in layout.histories if table.dated_by]
        either = "".join(f"    *{each},\n" for each in seen)
        groups["begun"] = f"{{\n{either}}}" if seen[1:] else seen[0]
    if spec.outcome == "first":
        groups["over"] = before
    if layout.left_on:
        groups["left"] = had(*layout.left_on)
    tests = [f"{'~' * (name in ('over', 'left'))}who.isin({name})" for name in groups]
    return [
        *(f"{name} = {each}" for name, each in groups.items()),
        f"who = who[{' & '.join(tests)}]",
    ]
