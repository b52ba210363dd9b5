"""The steps from a table to regular series."""

from collections.abc import Iterator
from datetime import datetime

from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.forecast import columns, notes
from nbpilot_server.analyses.forecast.plan import (
    FEWEST_PERIODS,
    MOST_AHEAD,
    MOST_VALUES,
    PER_YEAR,
    ForecastStep,
    days_in,
)
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import Work, cell, check, say, value, warn
from nbpilot_server.analyses.wording import count, names, unmarked
from nbpilot_server.errors import Unanswerable

_FREQUENCIES = {"hour": "h", "day": "D", "week": "W", "month": "M", "quarter": "Q", "year": "Y"}
_LATELY = 3
_TOO_FEW = f"A forecast needs at least {FEWEST_PERIODS}, to be fitted on some and tested on others."


def _require_room(series: int, periods: int) -> None:
    if series * periods > MOST_VALUES:
        raise Unanswerable(
            f"{series:,} series are too many for this history and horizon. Select some, or ask for "
            "a longer `interval`."
        )


class Rows(ForecastStep):
    id = "rows"
    title = "Read the time of each row"
    why = "How the times are spaced tells a record of periods from a list of events."
    keeps = ("spacing",)

    def work(self) -> Iterator[Action]:
        plan, spec = self.plan, self.spec
        wide = self._wide
        target = columns.free_name("value", columns.columns_of(spec)) if wide else spec.target
        column = f"table[{literal(target)}]"
        amount = f"{column}.astype(float)"
        if spec.aggregate == "count":
            amount = f"np.where({column}.notna(), 1, np.nan)" if target else "1.0"
        time = self.facts.loaded.columns.get(spec.time or "")
        is_whole = not time or time.whole is not False
        kept = [*columns.columns_of(spec), *plan.splitters, time and time.instants]
        yield say("`rows` has the time, the series and the value of each row.")
        yield from cell(
            "forecast/rows",
            wide and "long",
            plan.keys and "series",
            "dated" if plan.clock.is_dated else "numbered",
            not plan.clock.is_dated and ("whole" if is_whole else "fractions"),
            plan.splitters and "splitters",
            source=plan.selection.variable,
            kept=[each for each in kept if each and each not in wide],
            wide=wide,
            names=columns.names_go_to(spec),
            target=target,
            time=plan.clock.read,
            value=Source(amount),
            keys=plan.keys,
            splitters=plan.splitters,
        )

    @property
    def _wide(self) -> list[str]:
        return columns.targets(self.spec) if len(columns.targets(self.spec)) > 1 else []

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        source, targets = self.plan.selection.variable, columns.targets(self.spec)
        size = f"len(table) == len({source})" + f" * {len(targets)}" * bool(self._wide)
        criteria = [check(size, "No row was lost or added in laying out the table.")]
        if targets and self.spec.aggregate != "count":
            amounts = f"np.ma.masked_invalid({source}[{literal(targets)}].astype(float))"
            dated = f"{amounts}.filled(0).ravel('F')[time.notna()]"
            same = f"np.allclose(rows['value'].fillna(0), {dated})"
            criteria.append(check(same, "Each row that has a time kept its value."))
        if self.plan.keys:
            labels = f"table.loc[rows.index, {literal(self.plan.keys)}]"
            same = f"keys.loc[rows['series']].set_axis(rows.index).equals({labels})"
            criteria.append(check(same, "Each row went to the series that its labels name."))
        return criteria

    def _conclude(self) -> Iterator[Action]:
        found, time = self.plan.spacing, names([self.spec.time or "time"])
        if found["times"] < FEWEST_PERIODS:
            raise Unanswerable(
                f"The data has values for {count(found['times'], 'time')}. {_TOO_FEW}"
            )
        if found["largest_gap"] > max(0.6 * found["span"], 20 * found["gap"], 7):
            raise Unanswerable(
                f"Most of the time that {time} spans is one gap with no rows, as when a date is "
                "mistyped. Select the rows on one side of it with a filter."
            )
        if not self.plan.clock.is_dated and found["least_gap"] < 0.6 * found["step"]:
            raise Unanswerable(
                f"The numbers in {time} are not evenly spaced, so they are no periods."
            )
        yield from ()


class Periods(ForecastStep):
    id = "periods"
    title = "Give each row its period"
    why = "A period that is not over has a low total, which would read as a collapse."
    keeps = ("layout",)

    def work(self) -> Iterator[Action]:
        plan = self.plan
        has_repeats = plan.spacing["repeated"] and not (plan.has_events or plan.is_stacked)
        is_complete = plan.is_stacked and plan.spacing["usual_rows"] > 0.5
        yield say(f"Each row goes to its {plan.interval or 'period'}.")
        yield from cell(
            "forecast/periods",
            has_repeats and "copies",
            plan.interval == "hour" and plan.clock.hours and "hours",
            "dated" if plan.clock.is_dated else "numbered",
            is_complete and plan.aggregate != "mean" and "stacked",
            frequency=_FREQUENCIES.get(plan.interval or ""),
            hours=plan.clock.hours,
        )

    def acceptance(self) -> list[str]:
        if not self.plan.clock.is_dated:
            same = "rows['period'].nunique() == rows['time'].nunique()"
            return [check(same, "There are as many periods with rows as different times.")]
        start, end = "rows['period'].dt.start_time", "rows['period'].dt.end_time"
        inside = f"rows['time'].between({start}, {end}).all()"
        return [check(inside, "Each row's time lies within the period that it was given.")]


class Calendar(ForecastStep):
    id = "calendar"
    title = "Work out each period's figure"
    why = "The models need one figure for each period, and a calendar that goes on."
    keeps = ("gaps",)

    def work(self) -> Iterator[Action]:
        plan, layout = self.plan, self.facts["layout"]
        whole = layout["periods"] - layout["first_is_partial"] - layout["last_is_partial"]
        if whole < FEWEST_PERIODS:
            raise Unanswerable(f"The data has {count(whole, f'whole {plan.noun}')}. {_TOO_FEW}")
        _require_room(plan.spacing["series"], whole)
        yield say("`recorded` has each period's figure, and `future` the periods to forecast.")
        yield from cell(
            "forecast/calendar",
            "dated" if plan.clock.is_dated else "numbered",
            plan.clock.is_dated and plan.stride > 1 and "strided",
            "day_of_week" in plan.open and "weekdays",
            "hour" in plan.open and "hours",
            first=int(layout["first_is_partial"]),
            last=-1 - layout["last_is_partial"],
            spare=200 if plan.open else 3 * plan.stride,
            stride=plan.stride,
            weekdays=plan.open.get("day_of_week"),
            hours=plan.open.get("hour"),
            times=self._times(),
            ahead=self._ahead(whole),
            aggregation=Source("mean()" if plan.aggregate == "mean" else "sum(min_count=1)"),
        )

    def _times(self) -> Source:
        """A period is shown by its first day, or by the day that the table itself uses."""
        plan, layout = self.plan, self.facts["layout"]
        if not plan.clock.is_dated:
            times = 'stamps.min() + spacing["step"] * calendar'
            return Source(f"({times}).astype(int)" if plan.spacing["step"] % 1 == 0 else times)
        last, shift = datetime.fromisoformat(layout["last"]), ""
        if plan.spacing["times"] == layout["periods"] and not plan.has_events:
            months = (last.month - 1) % {"quarter": 3, "year": 12}.get(plan.interval or "", 1)
            if plan.interval == "week":
                shift = f"pd.Timedelta(days={last.weekday()})" * bool(last.weekday())
            elif layout["month_ends"]:
                shift = f"pd.offsets.MonthEnd({months + 1})"
            elif len(layout["days"]) == 1 and (months or last.day > 1):
                shift = f"pd.DateOffset(months={months}, days={last.day - 1})"
        return Source(" + ".join(filter(None, ["calendar.start_time", shift])))

    def _ahead(self, periods: int) -> Source:
        """Picks the horizon out of `future`."""
        plan, spec = self.plan, self.spec
        if spec.until and plan.clock.is_dated:
            return Source(
                f'future.start_time <= "{datetime.fromisoformat(spec.until):%Y-%m-%d} 23:59"'
            )
        if spec.until:
            if plan.clock.unit != "year":
                raise Unanswerable(
                    "`until` needs dates or years, and the periods are only numbered."
                )
            end = datetime.fromisoformat(spec.until)
            return Source(
                f"times[len(elapsed) :] <= {end.year + (end.timetuple().tm_yday - 1) / 366:.3f}"
            )
        if not spec.horizon:
            if spec.known:
                return Source('future <= rows["period"].max()')
            return Source(f":{plan.usual_horizon(periods)}")
        unit, interval = spec.unit or spec.interval, plan.interval
        if not unit or not interval:
            return Source(f":{spec.horizon}")
        is_fine = interval in ("hour", "day") and plan.clock.is_dated
        if is_fine and spec.unit and spec.horizon * days_in(unit) < 10_000:
            units = f"months={3 * spec.horizon}" if unit == "quarter" else f"{unit}s={spec.horizon}"
            return Source(f"future.start_time < (last + 1).start_time + pd.DateOffset({units})")
        exact = spec.horizon * PER_YEAR[interval] / PER_YEAR[unit] / plan.stride
        return Source(f":{max(1, int(exact + 0.7))}")

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        places = "elapsed.get_indexer(rows['period']), recorded.columns.get_indexer(rows['series'])"
        bins = "[np.arange(size + 1) - 0.5 for size in recorded.shape]"

        def binned(weights: str) -> str:
            return f"np.histogram2d({places}, {bins}, weights=rows['value'].{weights})[0]"

        counts = f" * {binned('notna()')}" * (self.plan.aggregate == "mean")
        return [
            check(
                f"np.allclose(recorded.fillna(0){counts}, {binned('fillna(0)')})",
                "Each period's figure matches a second computation from the rows.",
            ),
            check(
                "elapsed[-1] == seen.index[-2 if layout['last_is_partial'] else -1]",
                "The history ends with the last period that seems complete.",
            ),
            check(
                "elapsed.append(future).equals(calendar[: len(elapsed) + len(future)])",
                "The periods to forecast follow the history with no gap or overlap.",
            ),
        ]

    def _conclude(self) -> Iterator[Action]:
        plan, spec, found = self.plan, self.spec, self.facts["gaps"]
        if not found["ahead"] and spec.until:
            raise Unanswerable(
                f"The data already reaches {spec.until}, so nothing is left to forecast."
            )
        if not found["ahead"]:
            raise Unanswerable(notes.future_is_needed(spec))
        if found["ahead"] > found["periods"]:
            raise Unanswerable(
                f"The horizon is longer than the history of {plan.periods(found['periods'])}, so "
                f"no forecast that far could be tested. Ask for at most {found['periods']:,}, and "
                "better for half as many."
            )
        if found["ahead"] > MOST_AHEAD:
            raise Unanswerable(
                f"That is {plan.periods(found['ahead'])} ahead, and the limit is {MOST_AHEAD}. Ask "
                "for fewer, or for a longer `interval`."
            )
        yield from ()


class History(ForecastStep):
    id = "history"
    title = "Deal with the gaps"
    why = "A period with no rows may be a zero or an unknown, and the two give different forecasts."
    keeps = ("shape",)

    def work(self) -> Iterator[Action]:
        plan, spec = self.plan, self.spec
        if self.facts["gaps"]["share"] > 0.6 and not plan.gaps_are_zero:
            raise Unanswerable(
                f"Most {plan.noun}s have no value. Ask for a longer `interval`, or give `zero` as "
                "`gaps` if nothing happened in them."
            )
        is_uncharted = not plan.interval and plan.spacing["step"] >= 0.6
        yield from cell(
            "forecast/history",
            plan.gaps_are_zero and ("all_zeros" if spec.gaps else "zeros"),
            "staggered" if plan.is_staggered else plan.keys and "current",
            "series" if plan.keys else "single",
            is_uncharted and "season",
            spec.known and "known",
            lately=_LATELY,
            known=spec.known,
            name=unmarked(columns.subject(spec)),
        )

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        same = "np.allclose(history.sum(), recorded[history.columns].sum())"
        criteria = [check(same, "Dealing with the gaps left each series' total unchanged.")]
        if "gaps" in self.facts.kept and not self.plan.gaps_are_zero:
            same = "history.count().equals(recorded[history.columns].count())"
            criteria.append(check(same, "No unknown value in the history was counted as known."))
        return criteria

    def _conclude(self) -> Iterator[Action]:
        plan, found = self.plan, self.facts["shape"]
        if found["longest"] < FEWEST_PERIODS:
            raise Unanswerable(
                f"No series has more than {count(found['longest'], 'value')}. {_TOO_FEW}"
            )
        if found.get("not_given"):
            raise Unanswerable(notes.future_is_needed(self.spec))
        _require_room(plan.series, plan.window + 5 * plan.horizon)
        whose = value('shape["series"]') + " series over " if plan.series > 1 else ""
        span = f"{plan.periods(plan.length)}, from {plan.label(0)} to {plan.label(plan.length - 1)}"
        yield say(f"The history has {whose}{span}.", *notes.choices(plan), part="data")
        for doubt in notes.doubts(plan):
            yield from warn(doubt)
