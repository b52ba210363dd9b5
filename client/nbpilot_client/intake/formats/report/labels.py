"""Finds labels that are written once for several rows, above blanks.

In a column that merely has gaps, the same label follows itself, and the blanks fall anywhere.
"""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from nbpilot_client.intake.cells import TEXT_MARKERS
from nbpilot_client.intake.formats.grid import Mask
from nbpilot_client.intake.formats.report.figures import Roles, Texts, texts

_HEAD_ROWS = 2000
_FEW_GROUPS = 12
_GAPS = TEXT_MARKERS - {"NA"}


@dataclass
class Labels:
    """The cells that would take the label above them, by their column's position."""

    covered: dict[int, Mask] = field(default_factory=dict)
    undecided: dict[int, Mask] = field(default_factory=dict)
    suspect: dict[int, Mask] = field(default_factory=dict)


def carried(column: Texts, covered: Mask) -> Texts:
    return column[np.maximum.accumulate(np.where(covered, 0, np.arange(len(column))))]


def written_once(cells: pd.DataFrame, roles: Roles, opens_group: Mask) -> Labels:
    """`cells` has no totals but those above their rows. By them, `opens_group` is known."""
    if len(cells) > _HEAD_ROWS:
        start = written_once(cells.head(_HEAD_ROWS), roles, opens_group[:_HEAD_ROWS])
        if not (start.covered or start.undecided or start.suspect):
            return start
    found = Labels()
    labels = dict(zip(roles.labels, texts(cells, roles.labels).T, strict=True))
    is_new = np.zeros(len(cells), bool)  # Where a wider group starts.
    for depth, (position, column) in enumerate(labels.items()):
        if position == cells.shape[1] - 1 or not any(column[: depth + 1]):
            continue
        covered = (column == "") & ~is_new & (np.arange(len(column)) > 0)
        covered &= carried(column, covered) != ""
        if not _may_be_groups(column, covered, is_new):
            continue
        inner = [labels[at] for at in labels if at > position]
        # A row number may come first.
        is_outer = depth == len(found.covered) and not any(
            0 < at < position for at in roles.measures
        )
        if is_new.any() and is_outer:
            outcome = _within_groups(column, covered, is_new, inner)
        else:
            outcome = _by_pattern(column, covered, opens_group, inner, is_outer)
        if outcome:
            getattr(found, outcome)[position] = covered
        if outcome == "covered":
            is_new |= ~covered
    return found


Outcome = Literal["covered", "undecided", "suspect"] | None


def _may_be_groups(column: Texts, covered: Mask, is_new: Mask) -> bool:
    names, wider = column[column != ""], np.cumsum(is_new)[column != ""]
    return bool(
        covered.mean() >= 0.1
        and not ((names[1:] == names[:-1]) & (wider[1:] == wider[:-1])).any()
        and sum(name in _GAPS for name in names) <= len(names) / 2
    )


def _within_groups(column: Texts, covered: Mask, is_new: Mask, inner: list[Texts]) -> Outcome:
    """An order's date is blank where its number is. A town is blank beside its further shops."""
    is_alike = (covered == ~is_new).all()
    has_members = any((labels[covered] != "").mean() > 0.5 for labels in inner)
    is_written = (column[is_new] != "").all() or not (column[is_new] != "").any()
    if is_alike or (has_members and is_written and covered.mean() >= 0.2):
        return "covered"
    return "suspect" if is_written else None


def _by_pattern(
    column: Texts, covered: Mask, opens_group: Mask, inner: list[Texts], is_outer: bool
) -> Outcome:
    rows = np.flatnonzero(column != "")
    names, sizes = column[rows].tolist(), np.diff([*rows, len(column)])
    share, shared = covered.mean(), (sizes > 1).mean()
    if len(names) < 2:
        return "suspect" if is_outer and share >= 0.5 else None
    if opens_group[rows[1:]].all():
        return "covered"
    is_distinct = len(set(names)) == len(names)
    has_members = any(_are_members(labels, np.cumsum(column != "")) for labels in inner[:2])
    if has_members and shared >= 0.5 and (is_distinct or is_outer):
        return "covered"
    if not is_outer or share < 0.25:
        return None
    is_sorted = len(names) > 3 and names == sorted(names)
    if is_distinct and share >= 0.5 and shared >= (0.5 if is_sorted else 0.9):
        return "covered"
    if is_distinct and (is_sorted or len(names) <= _FEW_GROUPS) and (sizes > 1).sum() > 1:
        return "undecided" if covered.sum() > 2 else "suspect"
    return "suspect" if is_distinct or shared >= 0.5 else None


def _are_members(labels: Texts, groups: np.ndarray) -> bool:
    """Whether labels recur from group to group, but never within one."""
    pairs = pd.DataFrame({"group": groups, "label": labels})[labels != ""]
    return not pairs.duplicated().any() and bool(pairs["label"].duplicated().mean() >= 0.3)
