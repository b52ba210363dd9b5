"""Which kinds of rows are there? Segments that are stable and apart, or the word that none are."""

from nbpilot_protocols.specs import Segment
from nbpilot_server.analyses.analysis import Analysis
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.saving import Save
from nbpilot_server.analyses.segment.charts import ProfilesChart, ScatterChart
from nbpilot_server.analyses.segment.describing import (
    Assign,
    Describe,
    SaveModel,
)
from nbpilot_server.analyses.segment.preparing import Encode, Measure, SumUp
from nbpilot_server.analyses.segment.read import amend, mark, read
from nbpilot_server.analyses.segment.resolve import describe, resolve
from nbpilot_server.analyses.segment.searching import CountsChart, Screen, Search
from nbpilot_server.analyses.segment.summary import SegmentSummary
from nbpilot_server.analyses.step import Chapter


def _chapters(facts: Facts[Segment]) -> list[Chapter]:
    model, tables = SaveModel(facts), {"segments": "segments"}
    if "describe" in facts.done:
        tables["profiles"] = "profiles.reset_index()"
    if facts.spec.entity:
        tables["customers"] = "customers.reset_index()"
    save = Save(facts, tables, facts.loaded.columns)
    columns = [model.selection, SumUp(facts), Measure(facts), Encode(facts), Screen(facts)]
    found = [Assign(facts), Describe(facts), ScatterChart(facts), ProfilesChart(facts)]
    return [
        Chapter("columns", "The columns", columns),
        Chapter("count", "Are there groups?", [Search(facts), CountsChart(facts)]),
        Chapter("segments", "The segments", [*found, save, model, SegmentSummary(model, save)]),
    ]


def _title(facts: Facts[Segment]) -> str:
    return f"Segments by {facts.spec.entity}" if facts.spec.entity else "Segments"


ANALYSIS = Analysis(
    resolve, describe, _title, _chapters, read, amend, mark, needs=["scikit-learn", "scipy"]
)
