"""The coefficient table of a linear, logistic or Poisson regression."""

from nbpilot_protocols.specs import Regress
from nbpilot_server.analyses.analysis import Analysis
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.inference.spelling import merging
from nbpilot_server.analyses.regress.chart import Chart
from nbpilot_server.analyses.regress.doubts import (
    Curvature,
    ResidualChart,
    Serial,
    Signs,
    Within,
)
from nbpilot_server.analyses.regress.errors import Errors, Spread
from nbpilot_server.analyses.regress.fitting import Fit, Separation
from nbpilot_server.analyses.regress.influence import Influence
from nbpilot_server.analyses.regress.margins import Margins
from nbpilot_server.analyses.regress.model import Model
from nbpilot_server.analyses.regress.read import amend, mark, read
from nbpilot_server.analyses.regress.resolve import FAMILIES, describe, resolve
from nbpilot_server.analyses.regress.summary import Summary
from nbpilot_server.analyses.regress.table import Coefficients
from nbpilot_server.analyses.regress.terms import Aliased, Inflation, Ranges, Terms
from nbpilot_server.analyses.saving import Save
from nbpilot_server.analyses.step import Chapter, Step
from nbpilot_server.analyses.wording import listing

_TABLES = {"coefficients": "coefficients.reset_index()", "fit": "pd.DataFrame([fit_summary])"}


def title(facts: Facts[Regress]) -> str:
    spec = facts.spec
    family = FAMILIES[spec.family or "linear"].capitalize()
    outcome = f"log({spec.outcome})" if spec.outcome in spec.logs else spec.outcome
    return f"{family} regression of {outcome} on {listing(spec.terms, 3)}"


def chapters(facts: Facts[Regress]) -> list[Chapter]:
    model = Model(facts)
    save = Save(facts, _TABLES, facts.spec.terms)
    cases = [model.cases] * bool(facts.spec.frequency)
    rows = [model.sample.selection, *cases, model.sample, Ranges(model), model.units]
    terms: list[Step] = [Terms(model), Aliased(model), Inflation(model)]
    terms += [Separation(model)] * (not model.is_linear)
    table = [Fit(model), Spread(model), Errors(model), Coefficients(model)]
    checks = [Influence(model), Curvature(model), Serial(model), Signs(model), Within(model)]
    return [
        Chapter("rows", "The rows", rows),
        Chapter("terms", "The terms", terms),
        Chapter("table", "The coefficients", [*table, Margins(model), Chart(model)]),
        Chapter("doubts", "What could mislead", [*checks, ResidualChart(model)]),
        Chapter("results", "Results", [save, Summary(model, save)]),
    ]


ANALYSIS = merging(
    Analysis(resolve, describe, title, chapters, read, amend, mark, needs=["statsmodels", "scipy"])
)
