"""Decides what each column holds, from all of its cells, so a late row cannot surprise it."""

from dataclasses import replace

import pandas as pd

from nbpilot_client.intake.cells import MARKERS, TEXT_MARKERS
from nbpilot_client.intake.code import Conversion, literal
from nbpilot_client.intake.columns.dates import as_counted_dates, as_dates, has_date_name
from nbpilot_client.intake.columns.finding import Finding, Habits, about_failures, distinct
from nbpilot_client.intake.columns.numbers import (
    as_clean_numbers,
    as_numbers,
    as_plain_numbers,
    is_code,
)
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
    habits = Habits(decimal=raw.decimal, continental=raw.reader.options.get("sep") == ";")
    hints = expected.spellings
    findings = {
        name: _examine(name, raw.column(name), habits, hints.get(name))
        for name in raw.cells.columns
    }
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
        hint = hints.get(name)
        if finding.is_open:
            findings[name] = _examine(name, raw.column(name), _taught(habits, hint), hint)
        elif finding.spelling.holds == "number" and finding.spelling.decimal is None:
            # Whole numbers here; in the next file they may have marks.
            finding.spelling = finding.spelling.replace(decimal=habits.decimal)
    return findings


def examine_alone(name: str, column: pd.Series, hint: Spelling | None) -> Finding:
    return _examine(name, column, Habits(), hint)


def _taught(habits: Habits, hint: Spelling | None) -> Habits:
    """The file's own evidence wins: it may come from another program than the hint did."""
    if hint is None:
        return habits
    day_first = hint.day_first if habits.day_first is None else habits.day_first
    return replace(habits, decimal=habits.decimal or hint.decimal, day_first=day_first)


def _examine(name: str, column: pd.Series, habits: Habits, hint: Spelling | None) -> Finding:
    wanted = hint.holds if hint and hint.holds != "nothing" else None
    holds = {"b": "boolean", "M": "datetime", "i": "number", "f": "number"}.get(column.dtype.kind)
    if holds is None:
        may_be_numbers = wanted == "number" or not (wanted or has_date_name(name))
        if may_be_numbers and (numbers := as_clean_numbers(column)):
            return numbers
        return _examine_text(name, column.astype("str"), habits, hint if wanted else None)
    may_be_dates = holds == "number" and not wanted and has_date_name(name)
    if wanted not in (None, holds) or may_be_dates:
        is_whole = column.dtype.kind == "f" and (column.dropna() % 1 == 0).all()
        to_text = '.astype("Int64").astype("str")' if is_whole else '.astype("str")'
        text = Conversion(to_text).apply(column)
        finding = _examine_text(name, text, Habits(decimal="."), hint if wanted else None)
        if finding.spelling.holds != holds:
            finding.marks = None
            if finding.conversion.methods == '.astype("float64")':  # A count of time.
                finding.conversion = replace(finding.conversion, methods="")
                return finding
            return _preceded(finding, to_text)
    spelling = Spelling.model_validate({"holds": holds if column.count() or wanted else "nothing"})
    return Finding(spelling, marks=(None, None))


def _examine_text(name: str, column: pd.Series, habits: Habits, hint: Spelling | None) -> Finding:
    cells = column.dropna()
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
        finding = None if values.empty else _as_typed(name, values, has_gaps, habits, hint)
    if finding is None or finding.spelling.holds == "text":
        return _as_text(name, cells, habits, hint, finding.warnings if finding else [])
    finding.gaps = gaps
    if odd := sorted({gap.strip() for gap in gaps} - TEXT_MARKERS | _errors(gaps)):
        finding.warnings.append(f"Column {name!r}: {listed(odd)} was read as missing.")
    if not stripped.equals(cells) and not (stripped == cells)[~is_gap].all():
        finding = _preceded(finding, ".str.strip()")
    return finding


def _errors(gaps: set[str]) -> set[str]:
    """Gaps that deserve a word although they are never values."""
    return {gap for gap in gaps if gap == "?" or gap.endswith(("!", "?"))}


def _preceded(finding: Finding, methods: str) -> Finding:
    finding.conversion = replace(finding.conversion, methods=methods + finding.conversion.methods)
    return finding


def _as_nothing(hint: Spelling | None) -> Finding:
    if hint and hint.holds == "datetime":
        return Finding(hint, Conversion(parser="pd.to_datetime"))
    if hint and hint.holds == "boolean":
        return Finding(hint, Conversion(".map({})"), dtype="boolean")
    spelling = hint or Spelling(holds="nothing")
    return Finding(spelling, Conversion(parser="pd.to_numeric"), (None, None), "float64")


def _as_typed(
    name: str, values: pd.Series, has_gaps: bool, habits: Habits, hint: Spelling | None
) -> Finding | None:
    match hint and hint.holds:
        case "boolean":
            return _as_booleans(values, has_gaps, _LOOSE_TRUTHS)
        case "datetime":
            return as_counted_dates(name, values) or as_dates(name, values, habits, insist=True)
        case "number":
            return as_plain_numbers(values) or as_numbers(name, values, habits, insist=True)
    if has_date_name(name) and (counted := as_counted_dates(name, values)):
        return counted
    if is_code(values, has_gaps):
        return None
    if values.iloc[0].lower() in _TRUTHS and distinct(values).str.lower().isin(list(_TRUTHS)).all():
        return _as_booleans(values, has_gaps, _TRUTHS)
    return (
        as_plain_numbers(values)
        or as_dates(name, values, habits, insist=False)
        or as_numbers(name, values, habits, insist=False)
    )


def _as_booleans(values: pd.Series, has_gaps: bool, truths: dict[str, bool]) -> Finding:
    written = distinct(values)
    words = {word: truths[word] for word in written.str.lower() if word in truths}
    failed = values[values.isin(written[~written.str.lower().isin(list(words))])]
    return Finding(
        Spelling(holds="boolean"),
        Conversion(f".str.lower().map({literal(words)})"),
        marks=(None, None) if failed.empty else None,
        dtype="boolean" if has_gaps or len(failed) else "bool",
        failures=about_failures(failed, "true or false") if len(failed) else "",
    )


def _as_text(
    name: str, cells: pd.Series, habits: Habits, hint: Spelling | None, warnings: list[str]
) -> Finding:
    written = distinct(cells)
    stripped = written.str.strip()
    markers = set(written[stripped.isin(_MARKERS)])
    values = stripped[~stripped.isin(_MARKERS)]
    finding = Finding(Spelling(holds="text"), dtype="str", warnings=warnings)
    finding.gaps = {marker for marker in markers if marker.strip() in TEXT_MARKERS}

    if spelled_na := {marker for marker in markers if marker.strip() == "NA"}:
        na_is_value = hint.na_is_value if hint else None
        if na_is_value is None and _are_short_codes(values):
            finding.is_open = True
            na_is_value = not habits.na_is_gap
            reading = "kept as a code, like its neighbours" if na_is_value else "read as missing"
            warnings.append(f"Column {name!r} is ambiguous: 'NA' was {reading}.")
        if na_is_value:
            finding.gaps -= spelled_na
        finding.spelling = finding.spelling.replace(na_is_value=bool(na_is_value))
    finding.kept = markers - finding.gaps
    if odd := sorted(_errors(finding.gaps)):
        warnings.append(f"Column {name!r}: {listed(odd)} was read as missing.")

    methods = "" if (stripped == written)[~written.isin(finding.gaps)].all() else ".str.strip()"
    foreign = values[~values.str.isascii()]
    if not foreign.str.normalize("NFC").equals(foreign):
        methods += '.str.normalize("NFC")'
    if foreign.str.contains("\xa0", regex=False).any():
        methods += r'.str.replace("\xa0", " ")'
    if len(values) and values.str.fullmatch(r"\d+").all():
        lengths = values.str.len()
        width = int(lengths.max()) if lengths.nunique() == 1 else 0
        if hint and hint.code_width and (lengths < hint.code_width).any():
            width = hint.code_width
            methods += f".str.zfill({width})"
            warnings.append(f"Column {name!r}: leading zeros were restored, to {width} digits.")
        finding.spelling = finding.spelling.replace(code_width=width)
    finding.conversion = Conversion(methods)
    return finding


def _are_short_codes(values: pd.Series) -> bool:
    """Such as countries (NA is Namibia) or sales regions (North America)."""
    if values.empty or not values.str.fullmatch("[A-Z]{2,5}").all():
        return False
    is_yes_or_no = values.isin(["YES", "NO"]).all()
    return not is_yes_or_no and bool(
        (values.str.len() == 2).mean() >= 0.5 or values.isin(["EMEA", "APAC", "LATAM"]).any()
    )
