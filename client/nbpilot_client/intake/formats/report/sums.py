"""Finds the rows whose figures a row adds up, and how unlikely that is to be chance.

All looks upwards, for rows above their sum. For the other order, the table is turned over.
"""

import bisect
import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from nbpilot_client.intake.formats.grid import Mask
from nbpilot_client.intake.formats.report.figures import Figures, Floats, Texts
from nbpilot_client.intake.formats.report.marks import Numbers

_MAX_ROUNDING = 0.03
_NEAR = 0.05
_TRIED_COLUMNS = 3
_ROUND = 10.0 ** np.arange(2, 8)  # People give round figures, and those often add up.


class Match(NamedTuple):
    adds_up: bool = False
    rows: int = 0
    """How many rows it adds up."""
    surprise: float = 0
    """The odds against chance, as a power of ten."""
    is_near: bool = False
    """It adds up but for a few percent, as a subtotal does that was not brought up to date."""


def _compared(figures: Figures, row: int, sums: Floats, counts: Floats, as_mean: bool) -> Match:
    """The best of several runs of rows. `counts` are of their figures other than zero."""
    values, places = figures.values[row], figures.last_places[row]
    size = np.abs(values)
    error = np.abs(sums - values)
    rounding = places / 2 + np.minimum(places, figures.grains) * np.sqrt(counts)
    is_exact = error <= 1e-9 * size + figures.grains * 1e-3
    is_rounded = (error <= rounding) & (error <= _MAX_ROUNDING * size) & (counts > 1)
    roundness = ((size[:, None] % _ROUND == 0) * _ROUND).max(axis=1)
    window = np.maximum(np.where(is_exact, figures.grains, 2 * rounding), roundness)
    fits = (is_exact | is_rounded) & (size > 0)
    odds = np.log10(np.where(fits & (counts > 1), np.maximum(size / window, 1), 1)).sum(axis=1)
    is_present = ~np.isnan(values)
    is_whole = (is_exact | ~is_present).all(axis=1) & is_present.any()
    # Among many columns, one of small numbers fits by chance.
    odds -= np.log10(np.maximum(1, is_present.sum() - fits.sum(axis=1)))
    share = fits.sum(axis=1) / max(1, is_present.sum())
    adds_up = is_whole | (odds >= 1) | (share >= np.where(counts.max(axis=1) > 1, 1 / 3, 1 / 2))
    if as_mean:  # Figures are often near their mean, so this proves less.
        is_mean = (np.abs(sums / np.maximum(counts, 1) - values) <= places * 0.51) & (counts > 0)
        are_means = (is_mean.sum(axis=1) > is_present.sum() * 2 / 3) & ~adds_up
        adds_up, odds = (
            adds_up | are_means,
            np.where(are_means, 0.5 * (counts.max(axis=1) > 1), odds),
        )
    if not adds_up.any():
        return Match(is_near=bool(((error <= _NEAR * size) & (counts > 1) & (size > 0)).any()))
    best = int(np.argmax(np.where(adds_up, odds + counts.max(axis=1) * 1e-9, -np.inf)))
    return Match(True, int(counts[best].max()), max(0, float(odds[best])))


def _running(values: Floats, left_out: Mask) -> Floats:
    """Before each row and after the last: the sums, and the counts of figures other than zero."""
    values = np.where(left_out[:, None], 0, np.nan_to_num(values))
    both = np.stack([values, values != 0], axis=1)
    return np.cumsum(np.concatenate([np.zeros_like(both[:1]), both]), axis=0)


def of_runs(
    figures: Figures, groups: Texts, rows: Numbers, no_data: Mask, may_average: Mask
) -> dict[int, Match]:
    """Compares each of `rows` with the runs of data that end above it.

    A run starts at the top, at a new label, or below another sum. Sums that follow each other are
    ever wider, so the last one of each depth is remembered. A row that adds up is no data.
    """
    running = _running(figures.values, no_data)
    is_new = np.vstack([np.ones((1, groups.shape[1]), bool), groups[1:] != groups[:-1]])
    label_starts = np.maximum.accumulate(is_new * np.arange(len(groups))[:, None], axis=0)
    found, taken = list[int](), [np.zeros_like(running[0])]
    matches, below_depth = dict[int, Match](), dict[int, int]()
    previous, depth, last_data = -1, 0, 0
    for row in np.union1d(rows, np.flatnonzero(no_data)).tolist():
        follows = row - 1 == previous and previous in below_depth.values()
        depth, last_data = (depth + 1, last_data) if follows else (0, max(0, row - 1))
        starts = {0, previous + 1, *(at + 1 for at in below_depth.values())}
        starts = {at for at in starts.union(label_starts[last_data].tolist()) if at < row}
        before = [running[at] - taken[bisect.bisect_left(found, at)] for at in sorted(starts)]
        runs = running[row] - taken[-1] - np.reshape(before, (-1, *running.shape[1:]))
        matches[row] = _compared(figures, row, runs[:, 0], runs[:, 1], may_average[row])
        if matches[row].adds_up or no_data[row]:
            below_depth[min(depth, 5)] = row
            found.append(row)
            taken.append(taken[-1] + running[row + 1] - running[row])
        previous = row
    return matches


def of_all(figures: Figures, row: int, no_data: Mask) -> Match:
    others = no_data | (np.arange(len(no_data)) == row)
    sums, counts = _running(figures.values, others)[-1]
    return _compared(figures, row, sums[None], counts[None], as_mean=False)


def of_margins(figures: Figures, keys: Texts, rows: Numbers) -> dict[int, Match]:
    """Compares each of `rows` with the others that have its keys, wherever they stand."""
    codes = pd.DataFrame(keys).groupby(list(range(keys.shape[1]))).ngroup().to_numpy()
    values = np.nan_to_num(figures.values)
    values[rows] = 0
    sums, counts = (pd.DataFrame(v).groupby(codes).sum().to_numpy() for v in (values, values != 0))
    return {
        row: _compared(figures, row, sums[codes[[row]]], counts[codes[[row]]], as_mean=False)
        for row in rows.tolist()
    }


def unmarked_sums(figures: Figures, no_data: Mask) -> Numbers:
    """The rows that cut a table, from its top, into runs that each end in their sum."""
    rows = np.flatnonzero(~no_data & figures.present)
    best: list[int] = []
    for at in range(min(_TRIED_COLUMNS, figures.values.shape[1])):
        values = np.nan_to_num(figures.values[rows, at])
        grain = figures.grains[at]
        for first in (0, 1):  # A grand total may come first.
            for slack in (grain * 1e-3, grain * 1.5):
                ends = _cuts(values, first, slack)
                # A design that repeats 1, 2, 3 is one coincidence, not many.
                are_varied = len(set(values[ends])) >= min(len(ends) / 2, 10) + 1
                if are_varied and len(ends) > len(best) and ends[-1] >= max(best, default=0):
                    best = ends
            if best and best[-1] == len(rows) - 1:
                return rows[best]
    return rows[best]


def _cuts(values: Floats, start: int, slack: float) -> list[int]:
    ends: list[int] = []
    open_sums: list[float] = []
    while end := _end(values, start, slack):
        ends.append(end)
        open_sums.append(values[end])
        start = end + 1
        while start < len(values) and (count := _covered(open_sums, values[start], slack)):
            open_sums[-count:] = [values[start]]
            ends.append(start)
            start += 1
    return ends


def _end(values: Floats, start: int, slack: float) -> int | None:
    """10, 20, 30 may be a run and its sum, or the start of a longer run: what follows decides."""
    for end in itertools.islice(_ends(values, start, slack), 8):
        if end + 1 == len(values) or any(_ends(values, end + 1, slack)):
            return end
    return next(_ends(values, start, slack), None)


def _ends(values: Floats, start: int, slack: float) -> Iterator[int]:
    """Where a value is the sum of those from `start` on. Short runs are tried first, for speed."""
    for shortest, longest in [(0, 200), (200, len(values))]:
        run = values[start : start + longest + 1]
        error = np.abs(np.cumsum(run)[:-1] - run[1:])
        fits = np.flatnonzero(error <= np.minimum(slack, np.abs(run[1:]) / 100))
        yield from (start + 1 + fits[fits >= shortest]).tolist()


def _covered(sums: list[float], value: float, slack: float) -> int:
    """How many of the last sums, two at least, add up to `value`."""
    fits = np.flatnonzero(np.abs(np.cumsum(sums[:-1000:-1])[1:] - value) <= slack)
    return int(fits[0]) + 2 if len(fits) and value else 0
