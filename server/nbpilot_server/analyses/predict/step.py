"""What the steps of a prediction share."""

from functools import cached_property

from nbpilot_protocols import units
from nbpilot_server.analyses.predict.study import Study
from nbpilot_server.analyses.step import Step, value


class ModelStep(Step):
    @cached_property
    def study(self) -> Study:
        return Study(self.facts)

    def score(self, expression: str, metric: str) -> str:
        return score_of(self.study, expression, metric)

    def axis_label(self, words: str) -> str:
        """For an axis that is in the target's unit."""
        unit = units.unit_of(self.study.table.columns[self.study.target])
        return words + f" ({unit})" * bool(unit)


def in_units(study: Study, expression: str, spec: str = "~3", *, is_change: bool = False) -> str:
    """The placeholder for an amount of the target."""
    unit = units.unit_of(study.table.columns[study.target])
    return value(expression, spec, units.POINTS if is_change and unit == "%" else unit)


def score_of(study: Study, expression: str, metric: str) -> str:
    """An error in the target's units may be of any size; the other metrics are near one."""
    if metric in ("rmse", "mae"):
        return in_units(study, expression, is_change=True)
    return value(expression, ".1%" if metric == "mape" else ".3f")


def overrule(field: str, setting: str, effect: str) -> str:
    """How the user changes a decision that was made for them."""
    return f"To {effect}, set `{field}` to `{setting}` in the spec."
