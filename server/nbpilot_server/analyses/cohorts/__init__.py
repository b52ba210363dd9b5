"""Who comes back? Retention and value by first period."""

from nbpilot_protocols.specs import Cohorts
from nbpilot_server.analyses.analysis import Analysis
from nbpilot_server.analyses.cohorts.activity import Activity
from nbpilot_server.analyses.cohorts.charts import CurveChart, HeatMap
from nbpilot_server.analyses.cohorts.read import amend, mark, read
from nbpilot_server.analyses.cohorts.resolve import describe, resolve
from nbpilot_server.analyses.cohorts.steps import Curve, Tabulate
from nbpilot_server.analyses.cohorts.summary import CohortSummary
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.saving import Save
from nbpilot_server.analyses.step import Chapter


def _chapters(facts: Facts[Cohorts]) -> list[Chapter]:
    activity = Activity(facts)
    table, curve = Tabulate(activity), Curve(activity)
    tables = {"cohorts": "cohorts", "retention": "curve.reset_index()"}
    save = Save(facts, tables, filter(None, [facts.spec.value]))
    return [
        Chapter("cohorts", "The cohorts", [activity.selection, activity, table, HeatMap(activity)]),
        Chapter(
            "retention",
            "Retention over time",
            [curve, CurveChart(activity), save, CohortSummary(activity, curve, save)],
        ),
    ]


def _title(facts: Facts[Cohorts]) -> str:
    return f"Retention of {facts.spec.entity} by {facts.spec.interval}"


ANALYSIS = Analysis(resolve, describe, _title, _chapters, read, amend, mark, needs=["scipy"])
