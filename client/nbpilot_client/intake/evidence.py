"""Shrinks a big table's columns to the parts that decide how they are read."""

from collections import defaultdict

import pandas as pd

from nbpilot_client.intake.columns import examine_alone
from nbpilot_client.intake.finding import Finding
from nbpilot_client.intake.raw import Expected


class Evidence:
    """Examines every chunk of a column, and keeps those that show something new."""

    def __init__(self, expected: Expected) -> None:
        self.kept: defaultdict[int, list[pd.Series]] = defaultdict(list)
        """By the column's position."""
        self._hints = expected.spellings
        self._seen: defaultdict[int, set[str]] = defaultdict(set)

    def add(self, chunk: pd.DataFrame, names: list[str]) -> None:
        if chunk.empty:
            return
        for position, name in enumerate(names):
            column = chunk.iloc[:, position]
            traits = _traits(examine_alone(name, column, self._hints.get(name)))
            if not traits <= self._seen[position]:
                self._seen[position] |= traits
                self.kept[position].append(column.copy())


def _traits(finding: Finding) -> set[str]:
    reading = (finding.spelling, finding.conversion, finding.marks, finding.dtype, finding.is_open)
    doubts = (len(finding.warnings), bool(finding.failures))
    return {repr((reading, doubts)), *finding.gaps, *finding.kept}
