"""Decides what each column holds, from all of its cells, so a late row cannot surprise it."""

from dataclasses import replace

import pandas as pd

from nbpilot_client.intake.cells import MARKERS, TEXT_MARKERS
from nbpilot_client.intake.code import TO_TEXT, Conversion, literal
from nbpilot_client.intake.columns.codes import is_code
from nbpilot_client.intake.columns.counted_dates import as_counted_dates, has_date_name
from nbpilot_client.intake.columns.dates import as_dates, no_dates
from nbpilot_client.intake.columns.finding import (
    MIXED,
    Finding,
    Given,
    Habits,
    about_twins,
    distinct,
    twins,
)
from nbpilot_client.intake.columns.given import check_fit, given_for
from nbpilot_client.intake.columns.numbers import as_clean_numbers, as_numbers, as_plain_numbers
from nbpilot_client.intake.columns.text import as_words, loud_gaps
from nbpilot_client.intake.dtypes import as_text, dtype_name, zone_of
from nbpilot_client.intake.errors import listed
from nbpilot_client.intake.raw import Expected, RawTable
from nbpilot_protocols.profile import Spelling

_TRUTHS = dict.fromkeys(["true", "wahr", "vrai", "verdadero"], True) | dict.fromkeys(
    ["false", "falsch", "faux", "falso"], False
)
_LOOSE_TRUTHS = (
    _TRUTHS
    | dict.fromkeys(["1", "1.0", "yes", "y", "t"], True)
    | dict.fromkeys(["0", "0.0", "no", "n", "f"], False)
)
_MARKERS = sorted(MARKERS)


def examine(raw: RawTable, expected: Expected) -> dict[str, Finding]:
    """Columns are read on their own evidence, then the open ones on their neighbours'."""
    continental = raw.reader.options.get("sep") == ";"
    habits = Habits(decimal=raw.decimal, continental=continental, day_zero=raw.day_zero)
    given = {name: given_for(name, expected) for name in raw.cells.columns}
    if raw.decimal:  # A workbook's numbers have no mark to overrule.
        given = {name: replace(each, decimal=None) for name, each in given.items()}
    findings = {name: _examine(name, raw.column(name), habits, given[name]) for name in given}
    firm = [finding for finding in findings.values() if not finding.is_open]
    decimals = {finding.spelling.decimal for finding in firm} - {None}
    orders = {finding.spelling.day_first for finding in firm} - {None}
    habits = replace(
        habits,
        decimal=raw.decimal or (decimals.pop() if len(decimals) == 1 else None),
        day_first=orders.pop() if len(orders) == 1 else None,
        na_is_gap=any("NA" in finding.gaps for finding in firm),
    )
    for name, finding in findings.items():
        if finding.failed is not None and _is_labelled(raw, name) and not given[name].hint:
            as_labels = Given(Spelling(holds="text"))  # A scale may name only its ends.
            findings[name] = _examine(name, raw.column(name), habits, as_labels)
        elif finding.is_open:
            taught = _taught(habits, given[name].hint)
            findings[name] = _examine(name, raw.column(name), taught, given[name])
        elif finding.spelling.holds == "number" and finding.spelling.decimal is None:
            # Whole numbers here; in the next file they may have marks.
            finding.spelling = finding.spelling.replace(decimal=habits.decimal)
        check_fit(name, finding, expected)
    return findings


def examine_alone(name: str, column: pd.Series, expected: Expected) -> Finding:
    return _examine(name, column, Habits(), given_for(name, expected))


def _is_labelled(raw: RawTable, name: str) -> bool:
    return name in raw.variables and bool(raw.variables[name].codes)


def _taught(habits: Habits, hint: Spelling | None) -> Habits:
    """The file's own evidence wins: it may come from another program than the hint did."""
    if hint is None:
        return habits
    day_first = hint.day_first if habits.day_first is None else habits.day_first
    return replace(habits, decimal=habits.decimal or hint.decimal, day_first=day_first)


def _examine(name: str, column: pd.Series, habits: Habits, given: Given) -> Finding:
    wanted = given.hint and given.hint.holds
    holds = {"b": "boolean", "M": "datetime", "i": "number", "f": "number"}.get(column.dtype.kind)
    if holds is None:
        may_be_numbers = wanted == "number" or not (wanted or has_date_name(name))
        numbers = as_clean_numbers(name, column, given) if may_be_numbers else None
        finding = numbers or _examine_text(name, as_text(column), habits, given)
    else:
        finding = _examine_typed(name, column, holds, given)
    has_words = finding.failed is not None and finding.spelling.holds != "boolean"
    if has_words or finding.spelling.keeps_text or (given.hint and given.hint.keeps_text):
        finding.spelling, finding.marks = finding.spelling.replace(keeps_text=True), None
    return finding


def _examine_typed(name: str, column: pd.Series, holds: str, given: Given) -> Finding:
    """Its type stands, unless something else is known or its name is that of a date."""
    hint = given.hint
    must_change = hint and (hint.holds != holds or hint.keeps_text or hint.zone == MIXED)
    if must_change or (holds == "number" and not hint and has_date_name(name)):
        is_whole = column.dtype.kind == "f" and (column.dropna() % 1 == 0).all()
        to_text = '.astype("Int64")' * bool(is_whole and column.abs().max() < 2**63) + TO_TEXT
        text = as_text(Conversion(to_text).apply(column))
        finding = _examine_text(name, text, Habits(decimal="."), replace(given, decimal=None))
        if must_change or finding.spelling.holds != holds:
            finding.marks = None
            is_count = finding.conversion.methods == '.astype("float64").dropna()'
            finding.tidying = "" if is_count and not must_change else to_text + finding.tidying
            return finding
    holds = holds if column.count() or hint else "nothing"
    spelling = Spelling.model_validate({"holds": holds, "zone": zone_of(dtype_name(column))})
    return Finding(spelling, marks=(None, None))


def _examine_text(name: str, column: pd.Series, habits: Habits, given: Given) -> Finding:
    cells, hint = column.dropna(), given.hint
    stripped = cells.str.strip()
    is_gap = stripped.isin(_MARKERS)
    gaps = set(cells[is_gap].unique())
    values = stripped[~is_gap] if gaps else stripped
    has_gaps = len(values) < len(column)

    if hint and hint.holds == "text":
        finding = None
    elif values.empty and (hint or {gap.strip() for gap in gaps} <= TEXT_MARKERS):
        finding = _as_nothing(hint)
    else:
        finding = None if values.empty else _as_typed(name, values, has_gaps, habits, given)
    if finding is None or finding.spelling.holds == "text":
        return as_words(name, cells, habits, given, finding)
    finding.gaps = gaps
    finding.all_failed = finding.failed is not None and len(finding.failed) == len(values)
    if odd := sorted({gap.strip() for gap in gaps} - TEXT_MARKERS | loud_gaps(gaps)):
        finding.warnings.append(f"Column {name!r}: {listed(odd)} was read as missing.")
    if not stripped.equals(cells) and not (stripped == cells)[~is_gap].all():
        finding.tidying = ".str.strip()"
    return finding


def _as_nothing(hint: Spelling | None) -> Finding:
    if hint and hint.holds == "datetime":
        return no_dates(hint)
    if hint and hint.holds == "boolean":
        return Finding(hint, Conversion(".map({})"), dtype="boolean")
    spelling = hint or Spelling(holds="nothing")
    return Finding(spelling, Conversion(parser="pd.to_numeric"), (None, None), "float64")


def _as_typed(
    name: str, values: pd.Series, has_gaps: bool, habits: Habits, given: Given
) -> Finding | None:
    match given.hint and given.hint.holds:
        case "boolean":
            return _as_booleans(name, values, has_gaps, _LOOSE_TRUTHS)
        case "datetime":
            counted = (
                None if given.date_format else as_counted_dates(name, values, habits, insist=True)
            )
            return counted or as_dates(name, values, habits, given)
        case "number":
            return as_plain_numbers(name, values, given) or as_numbers(name, values, habits, given)
    if has_date_name(name) and (counted := as_counted_dates(name, values, habits, insist=False)):
        return counted
    if is_code(values, has_gaps):
        return None
    if values.iloc[0].lower() in _TRUTHS and distinct(values).str.lower().isin(list(_TRUTHS)).all():
        return _as_booleans(name, values, has_gaps, _TRUTHS)
    return (
        as_plain_numbers(name, values, given)
        or as_dates(name, values, habits, given)
        or as_numbers(name, values, habits, given)
    )


def _as_booleans(name: str, values: pd.Series, has_gaps: bool, truths: dict[str, bool]) -> Finding:
    written = distinct(values)
    words = {word: truths[word] for word in written.str.lower() if word in truths}
    failed = values[values.isin(written[~written.str.lower().isin(list(words))])]
    alike = twins(written, written.str.lower().map(words))
    return Finding(
        Spelling(holds="boolean"),
        Conversion(f".str.lower().map({literal(words)})"),
        marks=(None, None) if failed.empty and words.keys() <= {"true", "false"} else None,
        dtype="boolean" if has_gaps or len(failed) else "bool",
        warnings=[about_twins(name, alike)] if alike else [],
        failed=failed if len(failed) else None,
        particulars=set(written.head(20)),
    )
