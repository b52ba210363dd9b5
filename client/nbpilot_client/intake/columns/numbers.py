"""Reads numbers as people write them: marks, signs, currencies and units."""

import re
from dataclasses import replace
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nbpilot_client.intake.code import Conversion, literal
from nbpilot_client.intake.columns.codes import (
    EXACT_INTEGERS,
    PROBE,
    as_codes,
    forms_of,
    in_arrow,
    led_by,
    names_an_amount,
    note_spellings,
)
from nbpilot_client.intake.columns.finding import (
    Decimal,
    Finding,
    Given,
    Habits,
    distinct,
    few_failed,
    to_make_it,
)
from nbpilot_client.intake.errors import listed
from nbpilot_protocols.profile import Spelling

_CURRENCY = r"(?:US|R|A|C|NZ|HK)?\$|[€£¥￥₹₩₽₺₪]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|PLN|BRL"
UNIT = (
    rf"{_CURRENCY}|%|‰|°[CF]?|kr\.?|zł|Kč|元|円|원|[kmµ]?g|lbs?|oz|[kcm]?m|m[²³23]|ft|mi|sq ?ft"
    r"|m[lL]|km/h|mph|kWh?|[KMGT]B|ms|sec|min|hrs?|hours|days|months|years|pcs|units"
)
_SPACES = " \xa0\u202f\u2009"
_GROUPING = _SPACES + "'’"
_NUMBER_LIKE = re.compile(
    rf"[-+−–(]?(?:{_CURRENCY})? ?[-−(]?[.,]?\d[\d.,'’ ]*(?:[eE][-+]?\d+)?(?:{UNIT})?[-)]?", re.ASCII
)
_BOUND = r"[<>≤≥]=? ?-?[.,]?\d.*"  # As in "<5", or ">100 mg".


def _grammar(decimal: str, thousands: str) -> str:
    whole = rf"[1-9]\d{{0,2}}(?:[{thousands}]\d{{3}})+"
    if thousands == ",":
        whole += r"|[1-9]\d?(?:,\d\d)+,\d{3}"  # As in India.
    spaced = rf"[1-9]\d{{0,2}}(?:[{_GROUPING}]\d{{3}})+"
    return rf"[-+]?(?:(?:{whole}|{spaced}|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?"


_GRAMMARS: dict[Decimal, str] = {".": _grammar(".", ","), ",": _grammar(",", ".")}
_EITHER_WAY = r"[-+]?(?:[1-9]\d{0,2}[.,]\d{3}|\d+)"


def as_clean_numbers(name: str, column: pd.Series, given: Given) -> Finding | None:
    """A short cut for the commonest column: bare numbers and empty cells, and surely no codes."""
    probe = in_arrow(column.head(PROBE) if len(column) > PROBE else column)
    if _parsed(probe.filter(pc.not_equal(probe, ""))) is None:
        return None
    text = in_arrow(column) if len(column) > PROBE else probe
    lengths = pc.binary_length(text)
    filled = text if pc.min(lengths).as_py() else text.filter(pc.greater(lengths, 0))
    numbers = _parsed(forms := forms_of(filled)) if len(filled) else None
    if numbers is None or not np.abs(numbers.to_numpy()).max() < EXACT_INTEGERS:
        return None  # Nor is NaN less than anything.
    if led_by(forms, "0", r"0\d.*") or led_by(forms, "+", r"\+.*"):
        return None
    finding = _as_plain(name, forms, len(filled), given)
    if finding is None or finding.spelling.holds == "text":
        return None
    finding.gaps = {""} if len(filled) < len(text) else set()
    return finding


def as_plain_numbers(name: str, values: pd.Series, given: Given) -> Finding | None:
    """The usual case, decided without listing many distinct values."""
    text = in_arrow(values)
    if _parsed(text[:PROBE]) is None or _parsed(forms := forms_of(text)) is None:
        return None
    return _as_plain(name, forms, len(values), given)


def _parsed(text: pa.Array) -> "pa.Array | None":
    try:
        return pc.cast(text, pa.float64())
    except pa.ArrowInvalid:
        return None


def _as_plain(name: str, text: pa.Array, rows: int, given: Given) -> Finding | None:
    probe = text[:PROBE].to_pylist()
    has_point = "." in "".join(probe) or pc.any(pc.match_substring(text, ".")).as_py()
    if has_point and given.decimal == ",":
        return None
    if (
        has_point
        and all(re.fullmatch(_EITHER_WAY, cell) for cell in probe)
        and pc.all(pc.match_substring_regex(text, f"^(?:{_EITHER_WAY})$")).as_py()
    ):
        return None
    if not given.hint and (codes := as_codes(name, text, rows)):
        return codes
    decimal: Decimal | None = "." if has_point else None
    spelling = Spelling(holds="number", decimal=decimal)
    finding = Finding(spelling, Conversion(parser="pd.to_numeric"), marks=(decimal, None))
    note_spellings(name, finding, text, text)
    return finding


def as_numbers(name: str, values: pd.Series, habits: Habits, given: Given) -> Finding | None:
    """`values` are stripped and hold no gaps. With a hint, any number of them may fail."""
    insist = given.hint is not None
    if not insist and not _resembles_numbers(values):
        return None
    written = distinct(values)
    methods, units = _bare_number_methods(written)
    if len(units) > 1 and not insist:
        warning = f"Column {name!r} mixes the units {listed(units)}, so it stays text."
        return _left_as_text(name, warning)
    bare = Conversion(methods).apply(written)
    fits = {
        decimal: bare.str.fullmatch(grammar.replace(r"\d", "[0-9]"))
        for decimal, grammar in _GRAMMARS.items()
    }
    marked = bare[(fits["."] | fits[","]) & bare.str.contains("[.,]")]
    is_open = len(marked) > 0 and fits["."].sum() == fits[","].sum()
    decimal: Decimal = "," if fits[","].sum() > fits["."].sum() else "."
    if given.decimal:
        decimal, is_open = given.decimal, False
    if is_open:
        decimal = habits.decimal or ("," if habits.continental else ".")

    good = fits[decimal] | bare.str.fullmatch(r"(?i)[-+]?inf(inity)?")
    failed = values[values.isin(written[~good])]
    if not insist and not methods and (codes := as_codes(name, in_arrow(written), len(values))):
        return codes
    if not insist and not _are_asides(name, failed, len(values), bare[good]):
        if len(failed) > len(values) / 2 or good.sum() <= 2:
            return None
        odd = listed(written[~good].tolist(), 3)
        warning = f"Column {name!r} is mostly numbers, but stays text because of {odd}."
        return _left_as_text(name, warning)

    other = "," if decimal == "." else "."
    thousands = [m for m in other + _GROUPING if bare[good].str.contains(m, regex=False).any()]
    has_decimal = bool(bare[good].str.contains(decimal, regex=False).any())
    finding = Finding(
        Spelling(
            holds="number", decimal=decimal if len(marked) else None, unit=" ".join(units) or None
        ),
        is_open=is_open,
    )
    if not methods and failed.empty and thousands in ([], [other]):
        finding.marks = (decimal if len(marked) else None, other if thousands else None)
    # Without the mask, taking marks out could turn a malformed value into a wrong number.
    malformed = bare[~good & bare.str.fullmatch(rf"[-+]?[\d.,{_GROUPING}]+")]
    if len(malformed) and (thousands or decimal == ","):
        grammar = literal(_GRAMMARS[decimal])
        methods += f".where(lambda cells: cells.str.fullmatch({grammar}, na=False))"
    unmarking = _removal(thousands) + '.str.replace(",", ".")' * (decimal == "," and has_decimal)
    finding.conversion = Conversion(methods + unmarking, "pd.to_numeric")
    plain = Conversion(unmarking).apply(bare[good])
    if len(plain):
        note_spellings(name, finding, in_arrow(written[good]), in_arrow(plain))
    if len(failed):
        finding.conversion = replace(finding.conversion, options={"errors": "coerce"})
        finding.failed = failed
    if units:
        finding.warnings.append(f"Column {name!r}: {listed(units)} was removed, with no rescaling.")
    is_plain = decimal == "." and not thousands  # As pandas and every program would read it.
    if is_open and habits.decimal is None:
        finding.spelling = finding.spelling.replace(guessed=True)
        if not is_plain:
            meaning = "a decimal mark" if decimal in marked.iloc[0] else "a thousands mark"
            finding.warnings.append(
                f"Column {name!r} is ambiguous: the mark in {marked.iloc[0]!r} "
                f"was read as {meaning}. If that is wrong, give --decimal '{other}'."
            )
    return finding


def _left_as_text(name: str, cause: str) -> Finding:
    return Finding(Spelling(holds="text"), warnings=[f"{cause} {to_make_it(name, 'number')}"])


def _resembles_numbers(values: pd.Series) -> bool:
    probe = [normalize("NFKC", cell) for cell in values.iloc[:: max(1, len(values) // PROBE)]]
    numbers = sum(len(cell) < 100 and bool(_NUMBER_LIKE.fullmatch(cell)) for cell in probe)
    bounds = sum(bool(re.fullmatch(_BOUND, cell)) for cell in probe)
    return numbers > 0 and numbers + bounds >= 0.4 * len(probe)


def _bare_number_methods(written: pd.Series) -> tuple[str, list[str]]:
    """String methods that leave only sign, digits and marks; and the units that they remove."""
    methods = ""
    if written.str.contains("[０-９]").any():
        methods = '.str.normalize("NFKC")'
        written = written.str.normalize("NFKC")
    around = rf"^[-+−(]?({_CURRENCY})[{_SPACES}]?[-−(]?[\d.]|\d[{_SPACES}]?({UNIT})[-)]?$"
    affixed = written[written.str.contains(rf"[^-+\d.,eE{_GROUPING}]")]
    shapes = distinct(affixed.str.replace(r"\d{4,}|[\d.,]*\d\d\d", "0", regex=True))
    units = sorted({u for found in shapes for m in re.findall(around, found) for u in m if u})
    for unit in sorted(units, key=len, reverse=True):
        spaced = [f"{unit}{space}" for space in _SPACES] + [f"{space}{unit}" for space in _SPACES]
        for form in [*spaced, unit]:
            if written.str.contains(form, regex=False).any():
                methods += _removal([form])
                written = written.str.replace(form, "")
    if written.str.endswith("\x1a").any():  # DOS ends a file with this.
        methods += _removal(["\x1a"])
    for minus in "−–":
        if written.str.startswith(minus).any():
            methods += f'.str.replace({literal(minus)}, "-")'
    for negative in (r"^\((.+)\)$", r"^(.+)-$"):
        if written.str.match(negative.replace(".+", r"[\d.,].*")).any():
            methods += f'.str.replace({literal(negative)}, r"-\\1", regex=True)'
    return methods, units


def _removal(texts: list[str]) -> str:
    return "".join(f'.str.replace({literal(text)}, "")' for text in texts)


def _are_asides(name: str, failed: pd.Series, total: int, numbers: pd.Series) -> bool:
    """Whether the cells that are not numbers are slips or remarks, rather than levels or codes."""
    if failed.empty or numbers.empty:
        return failed.empty
    kinds = distinct(failed)
    is_bound = kinds.str.fullmatch(_BOUND)
    is_whole = numbers.str.fullmatch(r"\d+").all()
    if is_whole and kinds.str.fullmatch(r"[A-Za-z]*-?\d+[A-Za-z+]*").mean() > 0.5:
        return False  # Such as "3+" among 0, 1 and 2, or "C536379" among invoice numbers.
    is_measured = names_an_amount(name) or (is_bound.any() and numbers.str.len().max() > 1)
    repeats = total - len(failed) >= 2 * len(numbers)
    if repeats and not is_measured and len(numbers) <= (30 if is_whole else 10):
        return few_failed(len(failed), total) and (len(failed) == 1 or not is_whole)  # Levels.
    words = kinds[~is_bound]
    are_remarks = len(words) <= 5 and not words.str.contains(r"\d").any() and len(numbers) > 1
    are_remarks = are_remarks and not (is_whole and (words.str.len() == 1).sum() > 1)  # A, B, C.
    unbounded = failed.isin(words).sum()
    return few_failed(len(failed), total) or bool(are_remarks and unbounded <= total / 2)
