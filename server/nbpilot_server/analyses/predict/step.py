"""What the steps of a prediction share."""

from functools import cached_property

from nbpilot_server.analyses.predict.study import Study
from nbpilot_server.analyses.step import Step


class ModelStep(Step):
    @cached_property
    def study(self) -> Study:
        return Study(self.facts)


def overrule(field: str, setting: str, effect: str) -> str:
    """How the user changes a decision that was made for them."""
    return f"To {effect}, set `{field}` to `{setting}` in the spec."
