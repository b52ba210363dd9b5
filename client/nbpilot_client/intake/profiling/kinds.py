"""Judges what a loaded column is for: a measurement, a label, prose or a key."""

import numpy as np

from nbpilot_client.intake.cells import name_words
from nbpilot_client.intake.profiling.tally import Tally
from nbpilot_protocols.profile import ColumnKind

_KEY_WORDS = {"id", "uuid", "guid", "key", "pk", "identifier", "rownames", "rowname", "unnamed"}
# These also name measurements ("price index", "case number"), so they need more evidence.
_SERIAL_WORDS = {"no", "nr", "num", "number", "#", "code", "index", "idx", "row", "serial", "ref"}
_ORDINARY_ENDS = (
    *("aid", "bid", "acid", "valid", "grid", "solid", "liquid", "fluid", "lipid", "oid"),
    *("brid", "rapid", "humid", "covid", "mid", "kid", "did"),
)
_SCALE_WORDS = {
    *("year", "yr", "month", "week", "day", "hour", "minute", "second", "quarter", "period"),
    *("time", "t", "date", "age", "rank", "step", "x", "y", "target", "label", "value", "price"),
    *("n", "count", "size", "score", "amount", "sales", "dose", "depth", "distance", "temperature"),
}
_ENOUGH_ROWS = 20


def has_key_name(name: str) -> bool:
    words = name_words(name)
    if not words:
        return False
    last = words[-1]
    is_glued = last.endswith("id") and not last.endswith(_ORDINARY_ENDS)
    return last in _KEY_WORDS or words[0] == "id" or is_glued


def judge(name: str, tally: Tally, is_first: bool) -> ColumnKind:
    match tally.values.dtype.kind:
        case "b":
            return "boolean"
        case "M":
            return "datetime"
        case "i" | "f":
            return _judge_numbers(name, tally, is_first)
    return _judge_text(name, tally)


def _judge_numbers(name: str, tally: Tally, is_first: bool) -> ColumnKind:
    values, rows, distinct = tally.values, tally.count, tally.distinct
    if distinct < 2 or tally.min < 0 or not tally.whole:
        return "number"
    # A few repeated rows do not stop a key from being one.
    nearly_unique = distinct >= 0.9 * rows
    if has_key_name(name):
        return "identifier" if nearly_unique else "category"
    words = name_words(name)
    if not nearly_unique or _SCALE_WORDS.intersection(words):
        return "number"
    low, span = float(tally.min), float(tally.max) - float(tally.min) + 1
    counts_rows = distinct == rows == span and values.is_monotonic_increasing
    # Measurements this dense would have collided many times: the birthday problem.
    too_unique = distinct >= 0.99 * rows and rows**2 / (2 * span) > 10 + 5 * (rows - distinct)
    same_length = low >= 10_000 and len(str(int(low))) == len(str(int(tally.max)))
    if words and words[-1] in _SERIAL_WORDS:
        is_key = counts_rows or too_unique or (same_length and rows >= _ENOUGH_ROWS)
    elif counts_rows and low <= 1:
        is_key = rows >= (10 if is_first else 50)
    else:
        is_years = low >= 1000 and low + span <= 2101
        is_grid = values.is_monotonic_increasing and len(set(np.diff(values.head(50)))) == 1
        is_key = is_first and too_unique and not is_years and (counts_rows or not is_grid)
    return "identifier" if is_key else "number"


def _judge_text(name: str, tally: Tally) -> ColumnKind:
    values, rows, distinct = tally.values, tally.count, tally.distinct
    if distinct < 2:
        return "category"
    probe = values.iloc[:: max(1, len(values) // 1000)]
    words = probe.str.count(r"\s+").mean() + 1
    # Chinese and Japanese have no spaces to count.
    is_prose = words >= 3 or probe.str.count("[\u3040-\u30ff\u4e00-\u9fff]").mean() >= 10
    if distinct >= 0.9 * rows:
        is_coded = words < 1.5 and rows >= 10 and probe.str.contains(r"[\d@]").mean() > 0.9
        is_label = not is_prose and rows >= _ENOUGH_ROWS and distinct >= 0.98 * rows
        if has_key_name(name) or is_coded or is_label:
            return "identifier"
    is_varied = distinct > rows / 2 or (distinct > 100 and words >= 6)
    return "text" if is_prose and is_varied else "category"
