"""Every analysis, by the `kind` of its spec."""

from typing import Any

from nbpilot_protocols.specs import Spec
from nbpilot_server.analyses import conditions, explore, predict, query
from nbpilot_server.analyses.analysis import Analysis
from nbpilot_server.table import Table

ANALYSES: dict[str, Analysis[Any]] = {
    "predict": predict.ANALYSIS,
    "explore": explore.ANALYSIS,
    "query": query.ANALYSIS,
}


def resolve(spec: Spec, table: Table) -> Spec:
    """The spec as the steps will see it. Raises `Unanswerable` if it does not fit the table."""
    spec = spec.replace(where=conditions.resolve(spec.where, table))
    resolved: Spec = ANALYSES[spec.kind].resolve(spec, table)
    return resolved


def describe(spec: Spec) -> str:
    """In markdown."""
    return ANALYSES[spec.kind].describe(spec) + conditions.scope(spec.where)
