"""Shrinks a big table's columns to the parts that decide how they are read."""

from collections import defaultdict

import pandas as pd

from nbpilot_client.intake.cells import is_word
from nbpilot_client.intake.columns.codes import MAX_LABELS
from nbpilot_client.intake.columns.examine import examine_alone
from nbpilot_client.intake.columns.finding import Finding, distinct
from nbpilot_client.intake.raw import Expected


class Evidence:
    """Examines every chunk of a column, and keeps those that show something new."""

    def __init__(self, expected: Expected) -> None:
        self.kept: defaultdict[int, list[pd.Series]] = defaultdict(list)
        """By the column's position."""
        self._expected = expected
        self._seen: defaultdict[int, set[str]] = defaultdict(set)
        self._particulars: defaultdict[int, set[str]] = defaultdict(set)
        self._labels: dict[int, pd.Series] = {}  # Of columns that began with few, all readable.

    def add(self, chunk: pd.DataFrame, names: list[str]) -> None:
        if chunk.empty:
            return
        for position, name in enumerate(names):
            column = chunk.iloc[:, position]
            if position in self._labels and distinct(column).isin(self._labels[position]).all():
                continue
            finding = examine_alone(name, column, self._expected)
            if position not in self._seen and column.dtype.kind in "OU" and finding.failed is None:
                labels = distinct(column)
                if len(labels) <= len(column) / 20:
                    self._labels[position] = labels
            traits, known = _traits(finding, column), self._particulars[position]
            if not traits <= self._seen[position]:
                self._seen[position] |= traits
                self.kept[position].append(column.copy())
            elif not finding.particulars <= known and len(known) <= MAX_LABELS:
                self.kept[position].append(distinct(column))
            else:
                continue
            known |= finding.particulars


def _traits(finding: Finding, column: pd.Series) -> set[str]:
    reading = (finding.spelling, finding.conversion, finding.marks, finding.dtype, finding.is_open)
    doubts = (len(finding.warnings), finding.failed is None, finding.tidying)
    # A chunk of words must count against reading numbers, even after one with only a few.
    probe = column.iloc[:: max(1, len(column) // 100)]
    is_text = finding.spelling.holds == "text"
    is_wordy = is_text and sum(is_word(str(cell)) for cell in probe) > len(probe) / 2
    return {repr((reading, doubts, is_wordy)), *finding.gaps, *finding.kept}
