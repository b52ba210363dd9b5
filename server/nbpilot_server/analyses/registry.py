"""Every analysis, by the `kind` of its spec. A sentence is offered to them in this order."""

from typing import Any

from nbpilot_protocols.specs import Spec
from nbpilot_server.analyses import (
    codes,
    cohorts,
    compare,
    conditions,
    effect,
    explore,
    forecast,
    outliers,
    predict,
    query,
    regress,
    repeats,
    segment,
    survival,
    written,
)
from nbpilot_server.analyses.analysis import Analysis
from nbpilot_server.analyses.predict.history.analysis import with_histories
from nbpilot_server.analyses.predict.history.resolve import is_asked as is_a_history
from nbpilot_server.table import Table

ANALYSES: dict[str, Analysis[Any]] = {
    "survival": survival.ANALYSIS,
    "cohorts": cohorts.ANALYSIS,
    "forecast": forecast.ANALYSIS,
    "regress": regress.ANALYSIS,
    "effect": effect.ANALYSIS,
    "compare": compare.ANALYSIS,
    "segment": segment.ANALYSIS,
    "outliers": outliers.ANALYSIS,
    "predict": with_histories(predict.ANALYSIS),
    "explore": explore.ANALYSIS,
    "query": query.ANALYSIS,
}
ANALYSES = {kind: written.keeping_spellings(each) for kind, each in ANALYSES.items()}


def resolve(spec: Spec, table: Table) -> Spec:
    """The spec as the steps will see it. Raises `Unanswerable` if it does not fit the table."""
    spec = codes.settled(spec, table.with_codes([]))
    table = table.with_codes(spec.use_codes)
    if spec.kind != "predict" or not is_a_history(spec, table):  # which has other tables too
        spec = spec.replace(where=conditions.resolve(spec.where, table))
    resolved: Spec = ANALYSES[spec.kind].resolve(spec, table)
    repeats.require_leave(resolved, table)
    return resolved


def describe(spec: Spec) -> str:
    """In markdown."""
    return ANALYSES[spec.kind].describe(spec) + conditions.scope(spec.where)
