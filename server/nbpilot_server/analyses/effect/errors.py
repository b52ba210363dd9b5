"""Which standard errors an estimate gets."""

from collections.abc import Iterator

from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.effect.study import Study
from nbpilot_server.analyses.inference.phrases import SIGNIFICANT
from nbpilot_server.analyses.render import Source
from nbpilot_server.analyses.step import cell

_MANY_UNITS = 500
_WIDER = 1.1


def define(study: Study, fewest: str) -> Iterator[Action]:
    """The functions that give intervals. `fewest` counts the units of the smallest group."""
    if not study.units.column:
        yield from cell("effect/errors", "textbook", "robust")
    elif study.units.count > _MANY_UNITS:
        yield from cell("effect/errors", "many", "counted", fewest=Source(fewest))
    else:
        yield from cell("inference/clustered")
        yield from cell("effect/errors", "few", "counted", fewest=Source(fewest))


def regression(errors: str) -> list[Action]:
    return cell("effect/regression", errors=Source(errors))


def chosen(study: Study) -> str:
    """The textbook's, unless the variances differ or the robust interval is plainly wider."""
    if study.units.column:
        return "by_unit"
    margins = {key: row["high"] - row["value"] for key, row in study.facts.frame("both").items()}
    is_wider = any(
        margins["robust", term] > _WIDER * margins["textbook", term] for _, term in margins
    )
    return "robust" if is_wider or (study.facts["unequal"] or 1) < SIGNIFICANT else "textbook"
