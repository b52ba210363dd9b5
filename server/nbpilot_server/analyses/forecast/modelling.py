"""The steps from regular series to a tested forecast with intervals."""

from collections.abc import Iterator

from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.forecast import tabulating
from nbpilot_server.analyses.forecast.plan import ForecastStep, Plan
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import Work, cell, check, say
from nbpilot_server.analyses.wording import listing, names

LAST, SEASONAL = "last value", "seasonal naive"
_USUAL_SPREADS = {80: 1.3, 95: 2.4}
"""How many spreads each interval needs, over many public series."""
_FIGURES = ["forecast", "lower_80", "upper_80", "lower_95", "upper_95"]


def naive_name(plan: Plan) -> str:
    if plan.naive_lag == 1:
        return "the naive forecast (the last value)"
    return f"the seasonal naive forecast (the value {plan.periods(plan.naive_lag)} earlier)"


class Models(ForecastStep):
    id = "models"
    title = "Define the models"
    why = "Models that differ err in different ways, so their average is safer than any one."
    part = "method"

    def work(self) -> Iterator[Action]:
        plan, shape = self.plan, self.facts["shape"]
        seasonal, seasons = plan.seasons and "seasonal", list(plan.seasons.values())
        size = plan.window + plan.horizon  # a mixture costs its cube
        yield say(
            "The forecast is a weighted average of several models.",
            "The **structural model** sees a series as noise, passing swings, a wandering level, a "
            "damped trend and a steady drift"
            + f", with a {listing(plan.seasons)} season"
            * bool(seasons)
            + ". Each mixture of these gives an exact Gaussian forecast, and the mixtures are "
            "averaged by how likely each makes the series.",
        )
        yield from cell(
            "forecast/structural",
            seasonal,
            horizon=plan.horizon,
            seasons=seasons,
            window=plan.window,
            pace=plan.pace,
            mixtures=256 if size <= 600 else 128 if size <= 1000 else 64,
            memory=max(6, min(plan.naive_lag, 100), plan.pace // 3),
        )
        yield say(
            "**Theta** and the **damped trend** are exponential smoothing"
            + ", of the series less its seasons" * bool(seasons)
            + "."
        )
        yield from cell("forecast/smoothing", seasonal)
        if plan.is_pooled:
            base = max(3, round(min(seasons, default=3)))
            widths = [*sorted({1, 2, 4, 8, 2 * base} - {base}), base]
            yield say("One model **across all series** finds what they have in common.")
            yield from cell("forecast/pooled", seasonal, widths=widths)
        yield say(
            "Each model sees only what came before the periods it forecasts. Series that are "
            "always positive are modelled as square roots."
            + f" The effect of {names(self.spec.known)} is taken out first, and put back after."
            * bool(self.spec.known)
        )
        is_smooth = shape["zeros"] < 0.1 * shape["values"]
        tells_spikes = all(3 * length <= plan.window for length in plan.cycles.values())
        yield from cell(
            "forecast/predict",
            seasonal or "plain",
            "lag" if plan.naive_lag > 1 else "no_lag",
            self.spec.known and "known",
            shape["unknown"] and "gaps",
            is_smooth and tells_spikes and "spikes",
            plan.is_pooled and "pooled",
            phases=plan.naive_lag if plan.length >= 4 * plan.naive_lag else 1,
            unbroken=Source(
                "pd.DataFrame(past).interpolate().to_numpy()" if shape["unknown"] else "past"
            ),
            whole=Source("plain + pattern[:WINDOW]" if seasons else "plain"),
            others=Source("(others + pattern[WINDOW:])" if seasons else "others"),
            lag=plan.naive_lag,
        )

    def acceptance(self) -> list[str]:
        return []


class Backtest(ForecastStep):
    id = "backtest"
    title = "Test on the past"
    why = "Only forecasts that were made without their future show the error to expect."
    keeps = ("scores",)
    part = "method"

    def work(self) -> Iterator[Action]:
        plan = self.plan
        prior = {"structural": 0.7, "theta": 0.08, "damped trend": 0.08}
        prior |= {"across series": 0.12} if plan.is_pooled else {}
        yield say(
            f"In a *backtest*, the history is cut at {len(plan.origins)} points. The whole",
            "forecast is made anew at each, and set against what followed.",
        )
        yield from cell(
            "forecast/backtest",
            plan.has_overall and "overall",
            plan.has_overall and self.spec.known and "overall_known",
            prior=prior | dict.fromkeys([LAST, SEASONAL][: 1 + (plan.naive_lag > 1)], 0.01),
            origins=plan.origins,
        )
        yield from cell("forecast/scores", lag=plan.naive_lag)
        yield say(
            f"MASE is the mean absolute error over that which {naive_name(plan)} makes one step",
            "ahead in the history.",
            part="notebook",
        )

    def acceptance(self) -> list[str]:
        """The first repeats a trial on a history that is cut off, and so has no future to see."""
        again = "combine(values[: ORIGINS[1]], ORIGINS[:2])[0]"
        padded = "history.reindex(elapsed.append(future))"
        followed = f"[{padded}.iloc[origin : origin + HORIZON] for origin in ORIGINS]"
        return [
            check(
                f"np.allclose({again}, combined[:2], rtol=1e-5, equal_nan=True)",
                "The first two trials of the backtest come out the same with the later history "
                "removed, so they did not see their future.",
            ),
            check(
                f"np.array_equal(actual[..., parts], {followed}, equal_nan=True)",
                "Each trial is scored against the periods that really followed it.",
            ),
            check(
                "np.array_equal(values[:, parts], history, equal_nan=True)",
                "The models were given the history unchanged.",
            ),
        ]


class Intervals(ForecastStep):
    id = "intervals"
    title = "Calibrate the intervals"
    why = "A model's own intervals are usually too narrow, as they leave out that it may be wrong."
    part = "method"

    def work(self) -> Iterator[Action]:
        plan, shape = self.plan, self.facts["shape"]
        apart = (plan.origins[-1] - plan.origins[0]) / (len(plan.origins) - 1)
        yield say(
            "The structural model says how the spread grows with the horizon, and the backtest how "
            "many spreads an interval needs. A sum over periods"
            + " or over series" * plan.has_overall
            + " gets an interval of its own, since the bounds of its parts do not add up."
        )
        yield from cell(
            "forecast/intervals",
            plan.has_overall and "overall",
            shape["short"] and "short",
            usual=_USUAL_SPREADS,
            independent=round(min(1, apart / plan.horizon), 3),
            groups=Source("(parts, slice(-1, None))" if plan.has_overall else "[parts]"),
        )

    def acceptance(self) -> list[str]:
        order = literal(["lower_95", "lower_80", "forecast", "upper_80", "upper_95"])
        slack = "-1e-9 * abs(bounds['forecast'])"
        held = "pd.Series(misses[:, :-1, parts].ravel()).quantile(0.8)"
        return [
            check(
                f"(np.diff([bounds[name] for name in {order}], axis=0) >= {slack}).all()",
                "Every forecast lies inside its 80% interval, and that inside its 95% interval.",
            ),
            check(
                f"not multiples[80][0, 0] < 0.9 * np.minimum({held}, {_USUAL_SPREADS[80]})",
                "The 80% interval is at least nine tenths as wide as the backtest calls for, or "
                "as is usual for such series.",
            ),
        ]


class Tables(ForecastStep):
    id = "tables"
    title = "Write out the forecast"
    why = "The forecast goes back into the table's own names and dates."
    keeps = ("outlook", "headline", "opening", "ranked")

    def work(self) -> Iterator[Action]:
        plan = self.plan
        renamed = {name: f"{name}_" for name in plan.keys if name in _FIGURES}
        shift, end = plan.comparable, plan.horizon - plan.comparable
        earlier = (
            f"values[-{shift} : {end or ''}, -1].{'mean' if plan.aggregate == 'mean' else 'sum'}()"
        )
        yield from cell(
            "forecast/tables",
            "staggered" if plan.is_staggered else "together",
            plan.aggregate == "mean" and "mean",
            plan.has_overall and "overall",
            plan.keys and "series",
            "whole" if plan.is_whole else "largest",
            written={
                name + "_" * (name in _FIGURES): each for name, each in self._written().items()
            },
            labels=Source(f"keys.rename(columns={literal(renamed)})" if renamed else "keys"),
            before=Source(earlier if shift <= plan.length else "np.nan"),
        )

    def follow_ups(self) -> list[Work]:
        return [lambda: tabulating.tables(self.plan)]

    def _written(self) -> dict[str, Source]:
        """Without the parts of a date that are finer than a period."""
        spans = {"year": "quarter month week day hour", "day": "hour", "week": "hour"}
        finer = spans.get(self.plan.interval or "", "day hour" * (self.plan.interval != "hour"))
        dropped = [f"when.{part}" for part in finer.split()]
        return {n: each for n, each in self.plan.clock.written.items() if each not in dropped}

    def acceptance(self) -> list[str]:
        figure = "mean" if self.plan.aggregate == "mean" else "sum"
        by_step = "forecast['forecast'].to_numpy().reshape(-1, HORIZON)"
        criteria = [
            check(
                f"np.allclose({by_step}, combined[-1].T[parts])",
                "The table has the models' combined forecast, in the right order.",
            ),
            check(
                f"np.allclose({by_step}.{figure}(axis=1), totals['forecast'][parts])",
                f"The figure for the whole horizon is the {figure} of its periods.",
            ),
        ]
        if "shape" not in self.facts.kept:
            return criteria
        if not self.plan.is_staggered:
            dated = "when[:HORIZON].equals(times[calendar.get_indexer(future)])"
            criteria.append(check(dated, "The forecast is dated with the periods to forecast."))
        if self.plan.has_overall:
            added = f"np.allclose({by_step}.sum(axis=0), all_series['forecast'])"
            criteria.append(check(added, "The series' forecasts add up to that of their total."))
        return criteria
