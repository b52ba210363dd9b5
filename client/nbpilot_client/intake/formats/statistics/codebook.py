"""What a statistics file says about its columns, in one shape for every program."""

from dataclasses import dataclass
from typing import Any, Literal

Code = Any
"""A stored value: a number, or text. A special missing value is text such as `.a`."""


@dataclass
class Codebook:
    program: Literal["Stata", "SPSS", "SAS"]
    formats: dict[str, str]
    """How each column is displayed, which alone tells a date from a number."""
    descriptions: dict[str, str]
    labels: dict[str, dict[Code, str]]
    label_sets: dict[str, str]
    """For each column in `labels`, its key in the load code's `value_labels`."""
    missing: dict[str, dict[Code, int]]
    """The values that are declared missing, and how many rows have each."""
    recoding: str = ""
    """Methods that mend the text, if the reader could not be told its encoding."""


def written(code: Code) -> str:
    return code if isinstance(code, str) else f"{code:.15g}"
