"""What the steps of a prediction share."""

import re
from collections.abc import Iterable
from functools import cached_property

from nbpilot_server.analyses.predict.study import Study
from nbpilot_server.analyses.render import Source
from nbpilot_server.analyses.step import Step

_FORMULA = r"(?s)^(\s*(?:[=@].|[+-].*[(|!]))"
FORMULA = Source(f'r"{_FORMULA}"')


class ModelStep(Step):
    @cached_property
    def study(self) -> Study:
        return Study(self.facts)


def has_formula(texts: Iterable[object]) -> bool:
    """Whether a spreadsheet would run one of these, and not show it."""
    return any(re.match(_FORMULA, str(text)) for text in texts)


def overrule(field: str, setting: str, effect: str) -> str:
    """How the user changes a decision that was made for them."""
    return f"To {effect}, set `{field}` to `{setting}` in the spec."
