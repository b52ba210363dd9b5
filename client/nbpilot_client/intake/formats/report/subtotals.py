"""Decides which rows are sums of other rows."""

import math
from dataclasses import dataclass

import numpy as np

from nbpilot_client.intake.formats.grid import Mask
from nbpilot_client.intake.formats.report import sums
from nbpilot_client.intake.formats.report.marks import Marked, Numbers
from nbpilot_client.intake.formats.report.sums import Match
from nbpilot_client.intake.formats.report.words import Wording

# Odds against chance, as powers of ten.
_LIKELY, _STRIKING, _CERTAIN = 1.3, 2.5, 4
_MAX_PASSES = 3
_LARGE_FAMILY = 30


@dataclass
class Verdict:
    """Each row is data unless it is in `totals`."""

    totals: Mask
    above: Mask
    """Totals that stand above their rows."""
    inexact: Mask
    """Totals by their marks, though their figures do not add up."""
    undecided: Mask
    """As likely totals as data."""
    suspect: Mask
    """Taken as data, though they have the word or the figures of a total."""

    @classmethod
    def empty(cls, rows: int) -> "Verdict":
        return cls(*np.zeros((5, rows), bool))


def find_totals(table: Marked) -> Verdict:
    verdict = Verdict.empty(len(table.labels))
    families = [rows for rows in table.families() if _may_be_sums(table, rows)]
    for _ in range(_MAX_PASSES):  # A grand total may stand on the other side of its subtotals.
        families = [rows for rows in families if not verdict.totals[rows].any()]
        trials = [_judged(table, families, verdict, is_above) for is_above in (False, True)]
        best = max(trials, key=lambda trial: (trial.totals & ~trial.inexact).sum())
        best.undecided = (trials[0].undecided | trials[1].undecided) & ~best.totals
        if (best.totals == verdict.totals).all():
            verdict = best
            break
        verdict = best
    for rows in families:
        if not verdict.totals[rows].all():
            _judge_margin(table, rows, verdict)
    _judge_closing(table, verdict)
    if len(table.labels.T):
        _judge_unmarked(table, verdict)
        _judge_edges(table, verdict)
    verdict.undecided &= ~verdict.totals
    verdict.suspect |= table.wordings >= Wording.BARE
    verdict.suspect &= ~verdict.totals & ~verdict.undecided
    return verdict


def closing_totals(table: Marked) -> int:
    """How many of the last rows are totals by their marks alone."""
    is_total = (table.wordings >= Wording.BARE) & table.is_bare
    is_total |= (table.wordings == Wording.AVERAGE) & table.is_bare & (table.gaps > 0)
    return int(np.argmin(is_total[::-1]))


def stand_out(table: Marked, rows: Numbers, factor: float) -> bool:
    """Whether in some column these rows are, as a rule, larger than the unmarked ones."""
    sizes = np.abs(table.figures.values)
    others = sizes[~table.is_marked]
    return bool((np.nanmedian(sizes[rows], axis=0) > factor * np.nanmedian(others, axis=0)).any())


def _may_be_sums(table: Marked, rows: Numbers) -> bool:
    """Saves comparing each of the many rows that merely lack a label."""
    is_worded = table.is_bare[rows[0]] or table.wordings[rows[0]] == Wording.SURE
    return len(rows) < _LARGE_FAMILY or is_worded or stand_out(table, rows, 1.2)


def _matches(table: Marked, rows: Numbers, no_data: Mask, is_above: bool) -> dict[int, Match]:
    order = slice(None, None, -1 if is_above else 1)
    places = np.arange(len(no_data))[order]
    may_average = (table.wordings == Wording.AVERAGE) | table.is_bare
    may_average |= table.wordings == Wording.SURE
    found = sums.of_runs(
        table.figures[order], table.groups[order], places[rows], no_data[order], may_average[order]
    )
    return {int(places[row]): match for row, match in found.items()}


def _judged(table: Marked, families: list[Numbers], known: Verdict, is_above: bool) -> Verdict:
    verdict = Verdict.empty(len(known.totals))
    verdict.totals, verdict.inexact = known.totals.copy(), known.inexact.copy()
    verdict.suspect = known.suspect.copy()
    if families and table.figures.values.size:
        no_data = known.totals | ((table.wordings >= Wording.BARE) & table.is_bare)
        matches = _matches(table, np.concatenate(families), no_data, is_above)
        for rows in sorted(families, key=lambda rows: -table.wordings[rows[0]]):
            _judge_family(table, rows, [matches[row] for row in rows.tolist()], verdict)
    verdict.above = known.above | (verdict.totals & ~known.totals & is_above)
    return verdict


def _surprise(matches: list[Match]) -> float:
    """Of many rows, a few add up by chance."""
    rows, hits = len(matches), sum(match.adds_up for match in matches)
    choices = math.lgamma(rows + 1) - math.lgamma(hits + 1) - math.lgamma(rows - hits + 1)
    return sum(match.surprise for match in matches) - choices / math.log(10)


def _judge_family(table: Marked, rows: Numbers, matches: list[Match], verdict: Verdict) -> None:
    wording, is_bare = table.wordings[rows[0]], table.is_bare[rows[0]]
    adds_up = np.array([match.adds_up for match in matches])
    is_near = np.array([match.is_near for match in matches])
    hits, surprise = int(adds_up.sum()), _surprise(matches)
    most = hits >= len(rows) / 2
    has_company = verdict.totals.any()
    is_a_sum = any(match.rows > 1 for match in matches)
    is_plain = wording == Wording.SURE or (wording == Wording.BARE and is_bare)

    if is_plain:
        are_totals = most or (hits > 0 and is_bare)
    elif wording == Wording.BARE or is_bare:
        are_totals = most and (is_a_sum or has_company)
    else:
        are_totals = most and (
            (hits > 1 and surprise >= _LIKELY)
            or surprise >= _CERTAIN
            or (has_company and adds_up.all() and is_a_sum)
        )
    if are_totals:
        inexact = ~adds_up & (is_near | (is_bare & is_plain))
        verdict.totals[rows[adds_up | inexact]] = True
        verdict.inexact[rows[inexact]] = True
        rest = verdict.undecided if wording >= Wording.BARE and hits > 1 else verdict.suspect
        rest[rows[~adds_up & ~inexact]] = True
    elif wording >= Wording.BARE:
        is_odd = is_bare and (len(rows) > 1 or wording == Wording.SURE or has_company)
        is_close = (is_near | (adds_up & is_a_sum)).mean() >= 0.5
        verdict.undecided[rows] = is_odd or is_close or surprise >= _CERTAIN
    elif surprise >= (_STRIKING if most else _CERTAIN + hits) and hits >= len(rows) / 10:
        verdict.undecided[rows[adds_up]] = True
    elif most and surprise > 0 and wording != Wording.AVERAGE:
        verdict.suspect[rows[adds_up]] = True


def _judge_margin(table: Marked, rows: Numbers, verdict: Verdict) -> None:
    """As in official statistics, where one of a column's labels is "Total"."""
    column, labels = table.word_columns[rows[0]], table.labels.shape[1]
    is_label = table.wordings[rows[0]] >= Wording.PART and column < labels
    if is_label and labels > 1 and len(rows) > 1 and table.figures.values.size:
        keys = np.delete(table.labels, column, axis=1)
        matches = list(sums.of_margins(table.figures, keys, rows).values())
        _judge_family(table, rows, matches, verdict)


def _judge_closing(table: Marked, verdict: Verdict) -> None:
    """Below the last row of data, the marks are enough: the figures may be rates."""
    last = slice(len(verdict.totals) - closing_totals(table), None)
    verdict.totals[last] = True


def _judge_unmarked(table: Marked, verdict: Verdict) -> None:
    """As in a pivot table's compact form, where a group's row is only in bold."""
    no_data = verdict.totals | verdict.undecided
    data = np.flatnonzero(~no_data & table.figures.present)
    for is_above in (False, True):
        order = slice(None, None, -1 if is_above else 1)
        rows = np.arange(len(no_data))[order][
            sums.unmarked_sums(table.figures[order], no_data[order])
        ]
        if len(rows) < 2:
            continue
        found = _matches(table, rows, no_data, is_above)
        matches = [found[row] for row in rows.tolist()]
        if sum(match.rows > 1 for match in matches) < max(2, len(rows) / 2):
            continue
        surprise = _surprise(matches)
        is_complete = rows[-1] in data[order][-2:] and all(match.adds_up for match in matches)
        # Rows that share a label may be data that obeys a rule, such as gross = net + tax.
        names = [set(column[rows]) - set(np.delete(column, rows)) for column in table.labels.T]
        counts = [len(found) for found in names]
        name_groups = 1 not in counts and max(counts) >= len(rows) / 2
        if is_complete and name_groups and surprise >= _CERTAIN:
            verdict.totals[rows], verdict.above[rows] = True, is_above
            return
        if surprise >= (_STRIKING if is_complete else 2 * _CERTAIN):
            verdict.undecided[rows] = True
        elif is_complete and surprise >= _LIKELY:
            verdict.suspect[rows] = True


def _judge_edges(table: Marked, verdict: Verdict) -> None:
    """The first or last row may be the sum of all the others, whatever it is called."""
    data = np.flatnonzero(~verdict.totals & table.figures.present)
    if len(data) < 4:
        return
    sizes = np.abs(table.figures.values[data])
    for at in (-1, 0):
        row = int(data[at])
        match = sums.of_all(table.figures, row, verdict.totals)
        is_marked = table.is_marked[row] and (at == -1 or table.wordings[row] > Wording.NONE)
        if match.adds_up and match.rows > 2:
            if is_marked or (verdict.totals.sum() > 1 and match.surprise > 0.5):
                verdict.totals[row] = True
            elif match.surprise >= _CERTAIN or (table.is_marked[row] and match.surprise > _LIKELY):
                verdict.undecided[row] = True
            elif match.surprise >= _LIKELY:
                verdict.suspect[row] = True
        elif table.wordings[row] >= Wording.BARE:
            is_alone = (table.wordings[data] >= Wording.BARE).sum() == 1
            largest = np.nanmax(np.delete(sizes, at, axis=0), axis=0)
            verdict.undecided[row] |= is_alone and (sizes[at] > 2 * largest).any()
