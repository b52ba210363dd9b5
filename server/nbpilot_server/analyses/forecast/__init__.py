"""What comes next: one series or many, with intervals that a backtest has calibrated."""

from nbpilot_protocols.specs import Forecast
from nbpilot_server.analyses import conditions
from nbpilot_server.analyses.analysis import Analysis
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.forecast.charts import Chart, ErrorChart
from nbpilot_server.analyses.forecast.columns import columns_of, describe, subject
from nbpilot_server.analyses.forecast.modelling import Backtest, Intervals, Models, Tables
from nbpilot_server.analyses.forecast.plan import ForecastStep, Plan
from nbpilot_server.analyses.forecast.read import amend, mark, read
from nbpilot_server.analyses.forecast.resolve import resolve
from nbpilot_server.analyses.forecast.summary import Summary
from nbpilot_server.analyses.forecast.timeline import Calendar, History, Periods, Rows
from nbpilot_server.analyses.saving import Save
from nbpilot_server.analyses.step import Chapter, Step
from nbpilot_server.analyses.wording import unmarked


def title(facts: Facts[Forecast]) -> str:
    return "Forecasting " + unmarked(subject(facts.spec) + conditions.scope(facts.spec.where))


def chapters(facts: Facts[Forecast]) -> list[Chapter]:
    plan, tables = Plan(facts), {"forecast": "forecast"}
    tables |= {"forecast_by_series": "by_series"} if plan.keys else {}
    tables |= (
        {"forecast_all_series": "all_series"} if "shape" in facts.kept and plan.has_overall else {}
    )
    save = Save(facts, tables, columns_of(facts.spec))

    def steps(*kinds: type[ForecastStep]) -> list[Step]:
        return [kind(facts, plan) for kind in kinds]

    return [
        Chapter(
            "series",
            "The history" if facts.place.is_alone else title(facts),
            [plan.selection, *steps(Rows, Periods, Calendar, History)],
        ),
        Chapter("testing", "The models and their backtest", steps(Models, Backtest, ErrorChart)),
        Chapter(
            "forecast",
            "The forecast",
            [*steps(Intervals, Tables, Chart), save, Summary(facts, plan, save.paths)],
        ),
    ]


ANALYSIS = Analysis(resolve, describe, title, chapters, read, amend, mark, needs=["scipy"])
