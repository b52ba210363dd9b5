"""What a treatment does to an outcome, other things being equal."""

from nbpilot_protocols.specs import Effect
from nbpilot_server.analyses.analysis import Analysis
from nbpilot_server.analyses.effect.checks import Bend, Curves, Reversal
from nbpilot_server.analyses.effect.differences import Differences, Staggered
from nbpilot_server.analyses.effect.overlap import DoseBalance, Overlap, OverlapChart, Weighting
from nbpilot_server.analyses.effect.read import amend, mark, read
from nbpilot_server.analyses.effect.regression import Estimate, Regression
from nbpilot_server.analyses.effect.resolve import describe, resolve
from nbpilot_server.analyses.effect.results import Chart, DoseChart, Effects
from nbpilot_server.analyses.effect.sensitivity import Sensitivity
from nbpilot_server.analyses.effect.study import Study
from nbpilot_server.analyses.effect.summary import AdjustedSummary, DifferencesSummary
from nbpilot_server.analyses.effect.timing import Timing
from nbpilot_server.analyses.effect.trends import OwnTrends, Trends, TrendsChart
from nbpilot_server.analyses.effect.variables import Terms, Variables
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.inference.spelling import merging
from nbpilot_server.analyses.saving import Save
from nbpilot_server.analyses.step import Chapter, Step

_TABLES = {
    "overlap": {"balance": 'balance.reset_index(names="term")'},
    "dose": {"balance": 'balance.reset_index(names="term")'},
    "sensitivity": {"sensitivity": 'sensitivity.reset_index(names="to bring to zero")'},
    "trends": {"trends": "trends.reset_index()"},
}


def title(facts: Facts[Effect]) -> str:
    return f"The effect of {facts.spec.treatment} on {facts.spec.outcome}"


def chapters(facts: Facts[Effect]) -> list[Chapter]:
    study, spec = Study(facts), facts.spec
    tables = {"effects": "effects.reset_index()"}
    for step in facts.done:
        tables |= _TABLES.get(step, {})
    save = Save(facts, tables, [spec.treatment, *spec.adjust])
    rows: list[Step] = [study.sample.selection, study.sample, Variables(study)]
    parts: dict[str, list[Step]]
    rest: list[Step]
    if spec.period:
        model: Regression = Differences(study)
        rest = [kind(study) for kind in (Staggered, OwnTrends, Trends, TrendsChart, Effects)]
        parts = {
            "The rows": [*rows, study.panel, study.units, Timing(study), Terms(study)],
            "The effect": [model, Estimate(model), *rest, save, DifferencesSummary(study, save)],
        }
    else:
        model = Regression(study)
        checks = (Overlap, OverlapChart, Weighting, DoseBalance, Curves, Bend, DoseChart)
        rest = [kind(study) for kind in (*checks, Effects, Chart)]
        doubts = [Reversal(study), Sensitivity(study)]
        parts = {
            "The rows": [*rows, study.units, Terms(study)],
            "The effect": [model, Estimate(model), *rest],
            "What could overturn it": [*doubts, save, AdjustedSummary(study, save)],
        }
    if not facts.place.is_alone:
        return [Chapter("effect", title(facts), [step for part in parts.values() for step in part])]
    ids = ("rows", "effect", "doubts")
    return [Chapter(id, *part) for id, part in zip(ids, parts.items(), strict=False)]


ANALYSIS = merging(
    Analysis(resolve, describe, title, chapters, read, amend, mark, needs=["statsmodels", "scipy"])
)
