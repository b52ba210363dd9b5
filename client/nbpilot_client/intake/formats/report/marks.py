"""What sets a row apart from the others, other than its figures."""

from dataclasses import dataclass

import numpy as np
import numpy.typing as npt
import pandas as pd

from nbpilot_client.intake.formats.grid import Mask
from nbpilot_client.intake.formats.report.figures import (
    Figures,
    Texts,
    figures_of,
    roles_of,
    texts,
)
from nbpilot_client.intake.formats.report.words import Wording, wording

Numbers = npt.NDArray[np.intp]


@dataclass(frozen=True)
class Marked:
    """A table's rows, by position."""

    labels: Texts
    groups: Texts
    """The labels, with each blank taking the one above it."""
    figures: Figures
    wordings: Numbers
    word_columns: Numbers
    gaps: Numbers
    """A bit for each label that is blank where one is expected."""
    is_bare: Mask
    """Whether a worded row leaves blank what no other row does."""

    @property
    def is_marked(self) -> Mask:
        return (self.wordings > Wording.NONE) | ((self.gaps > 0) & self.figures.present)

    def families(self) -> list[Numbers]:
        """The rows that are marked alike."""
        rows = np.flatnonzero(self.is_marked)
        marks = [self.wordings[rows], self.word_columns[rows], self.gaps[rows], self.is_bare[rows]]
        return [found.to_numpy() for _, found in pd.Series(rows).groupby(marks)]


def marked(cells: pd.DataFrame) -> Marked:
    roles = roles_of(cells)
    if not roles.labels and len(roles.measures) > 1:  # Then numbers are what label the rows.
        roles.labels.append(roles.measures.pop(0))
    labels, written = texts(cells, roles.labels), texts(cells, roles.measures)
    figures, groups = figures_of(written), _carried_down(labels)
    # An invoice says "Total" under its prices.
    wordings, columns = _wordings(
        np.hstack([labels, np.where(np.isnan(figures.values), written, "")]), groups
    )
    blank = np.hstack([labels, written]) == ""
    ordinary = (wordings == Wording.NONE) & (figures.present | (not roles.measures))
    is_bare = (blank & ~blank[ordinary].any(axis=0)).any(axis=1) & (wordings > Wording.NONE)
    return Marked(labels, groups, figures, wordings, columns, _gaps(labels == ""), is_bare)


def _carried_down(labels: Texts) -> Texts:
    rows = np.where(labels != "", np.arange(len(labels))[:, None], 0)
    return np.take_along_axis(labels, np.maximum.accumulate(rows, axis=0), axis=0)


def _wordings(words: Texts, groups: Texts) -> tuple[Numbers, Numbers]:
    wordings, columns = np.zeros((2, len(words)), np.intp)
    for at, column in enumerate(words.T):
        codes, cells = pd.factorize(column)
        found = [wording(cell) for cell in cells]
        here = np.array([one for one, _ in found], np.intp)[codes]
        for row in np.flatnonzero((here == Wording.PART) | (here == Wording.AVERAGE)).tolist():
            rest = found[codes[row]][1]
            if here[row] == Wording.PART and _echoes(rest, groups, row):
                here[row] = Wording.SURE
            elif here[row] == Wording.AVERAGE and rest and not _echoes(rest, groups, row):
                here[row] = Wording.NONE
        columns[here > wordings] = at
        wordings = np.maximum(wordings, here)
    return wordings, columns


def _echoes(rest: str, groups: Texts, row: int) -> bool:
    """Whether the rest of a label names the group of the rows beside it."""
    near = groups[max(0, row - 3) : row + 4]
    return bool(rest) and any(rest == label.lower().strip(".") for label in near.ravel().tolist())


def _gaps(blank: Mask) -> Numbers:
    """Blanks to the left of a row's first label are no mark: labels may be written only once."""
    is_leading = np.logical_and.accumulate(blank, axis=1) & ~blank.all(axis=1, keepdims=True)
    is_expected = blank.mean(axis=0) <= 0.6
    if blank.shape[1] > 3:  # Of many labels, a sum keeps the first few, or hardly any.
        is_trailing = np.logical_and.accumulate((blank | ~is_expected)[:, ::-1], axis=1)[:, ::-1]
        blank = blank & (is_trailing | (blank.mean(axis=1, keepdims=True) > 0.5))
    bits: Numbers = (blank & ~is_leading & is_expected) @ (1 << np.arange(blank.shape[1]))
    return bits
