"""Finds labels that are written once for several rows, in merged cells or above blanks."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from nbpilot_client.intake.cells import TEXT_MARKERS
from nbpilot_client.intake.formats.grid import Mask
from nbpilot_client.intake.formats.report.figures import Roles, Texts, texts

_HEAD_ROWS = 300


@dataclass
class Labels:
    """By the column's position."""

    covered: dict[int, Mask] = field(default_factory=dict)
    """The cells that take the label above them."""
    undecided: dict[int, Mask] = field(default_factory=dict)
    suspect: dict[int, Mask] = field(default_factory=dict)


def carried(column: Texts, covered: Mask) -> Texts:
    return column[np.maximum.accumulate(np.where(covered, 0, np.arange(len(column))))]


def starts_sparse(head: pd.DataFrame, roles: Roles) -> list[int]:
    """The columns of labels that begin with one, and go on with blanks."""
    blank = texts(head, roles.labels) == ""
    return [
        position
        for at, position in enumerate(roles.labels)
        if not blank[: at + 1, at].all()
        and blank[:, at].mean() >= 0.1
        and position < max(roles.measures + roles.labels)
    ]


def written_once(
    cells: pd.DataFrame, roles: Roles, merged: dict[int, Mask], is_total: Mask, after_total: Mask
) -> Labels:
    """`cells` has no totals but those above their rows. `after_total` marks rows below the others.

    In a column that only has gaps, the same label comes again, and the blanks fall anywhere.
    """
    found = Labels(dict(merged))
    sparse = [at for at in starts_sparse(cells.head(_HEAD_ROWS), roles) if at not in merged]
    if not sparse:
        return found
    labels = dict(zip(roles.labels, texts(cells, roles.labels).T, strict=True))
    is_new = np.zeros(len(cells), bool)  # Where a wider group starts.
    for position, column in labels.items():
        if position in sparse:
            is_outer = all(at in found.covered for at in range(position) if at in labels)
            is_outer &= not any(at < position for at in roles.measures[:1] if at > 0)
            inner = [labels[at] for at in labels if at > position]
            covered = _covered(column, is_new)
            has_sums = _sums_agree(column != "", is_total, after_total)
            match _judged(column, covered, is_new, inner, is_outer, has_sums):
                case "filled":
                    found.covered[position] = covered
                case "undecided":
                    found.undecided[position] = covered
                case "suspect":
                    found.suspect[position] = covered
        if position in found.covered:
            is_new |= ~found.covered[position]
    return found


def _covered(column: Texts, is_new: Mask) -> Mask:
    """Blanks below a label, as far as the wider group goes."""
    blank = column == ""
    covered: Mask = blank & ~is_new & (np.arange(len(column)) > 0)
    return covered & (carried(column, covered) != "")


def _sums_agree(is_written: Mask, is_total: Mask, after_total: Mask) -> bool:
    """Whether the labels stand where the subtotals say that groups start."""
    starts = is_written[1:] & (is_total | after_total)[1:]
    return bool(starts.any() and starts.sum() >= is_written[1:].sum() / 2)


def _judged(
    column: Texts, covered: Mask, is_new: Mask, inner: list[Texts], is_outer: bool, has_sums: bool
) -> str | None:
    rows = np.flatnonzero(column != "")
    names, wider = column[rows], np.cumsum(is_new)[rows]
    if not covered.any() or sum(name in TEXT_MARKERS - {"NA"} for name in names) > len(names) / 2:
        return None
    if ((names[1:] == names[:-1]) & (wider[1:] == wider[:-1])).any() and not has_sums:
        return None
    if is_new.any() and is_outer:
        # A group's own label is written again where a wider group starts.
        return "filled" if covered.sum() == (column == "").sum() or has_sums else None

    share = covered.mean()
    sizes = np.diff([*rows, len(column)])
    is_distinct = len(set(names)) == len(names)
    is_shared = (sizes > 1).mean() >= 0.5
    has_members = any(_are_members(labels, carried(column, covered)) for labels in inner[:2])
    if has_sums or (len(names) > 1 and is_shared and has_members and (is_distinct or is_outer)):
        return "filled"
    if not is_outer or len(names) < 2:
        return "suspect" if is_outer and share >= 0.5 else None
    if is_distinct and is_shared and share >= 0.5:
        return "filled"
    if is_distinct and share >= 0.25 and (sizes > 1).sum() > 1 and covered.sum() > 2:
        return "undecided"
    return "suspect" if share >= 0.25 and (is_distinct or is_shared) else None


def _are_members(labels: Texts, groups: Texts) -> bool:
    """Whether labels recur from group to group, but never within one."""
    runs = np.cumsum(np.append(True, groups[1:] != groups[:-1]))
    pairs = pd.DataFrame({"run": runs, "label": labels})[labels != ""]
    return not pairs.duplicated().any() and bool(pairs["label"].duplicated().mean() >= 0.3)
