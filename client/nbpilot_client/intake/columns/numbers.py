"""Reads numbers as people write them: marks, signs, currencies and units."""

import re
from dataclasses import replace

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nbpilot_client.intake.code import Conversion, literal
from nbpilot_client.intake.columns.finding import (
    Decimal,
    Finding,
    Habits,
    about_failures,
    distinct,
    few_failed,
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
_PROBE = 200
_EXACT_INTEGERS = 2**53


def _grammar(decimal: str, thousands: str) -> str:
    whole = rf"[1-9]\d{{0,2}}(?:[{thousands}]\d{{3}})+"
    if thousands == ",":
        whole += r"|[1-9]\d?(?:,\d\d)+,\d{3}"  # As in India.
    spaced = rf"[1-9]\d{{0,2}}(?:[{_GROUPING}]\d{{3}})+"
    return rf"[-+]?(?:(?:{whole}|{spaced}|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?"


_GRAMMARS: dict[Decimal, str] = {".": _grammar(".", ","), ",": _grammar(",", ".")}
_EITHER_WAY = r"[-+]?(?:[1-9]\d{0,2}[.,]\d{3}|\d+)"


def is_code(values: pd.Series, has_gaps: bool) -> bool:
    """Whether digits would lose something as a number: a leading zero, or their last places."""
    if not values.head(_PROBE).str.fullmatch(r"\+?\d+").mean() > 0.5:
        return False
    lengths = values.str.len()
    zeroed = values[values.str.startswith("0") & (lengths > 1)]
    if zeroed.str.fullmatch(r"\d+").any():
        return True
    long = values[lengths > 8]
    if len(long) and long.str.fullmatch(r"\+\d+").all():
        return True  # Telephone numbers.
    long = long[long.str.fullmatch(r"\d{16,}")].astype("float64")
    return bool((long >= (_EXACT_INTEGERS if has_gaps else 2**63)).any())


def as_clean_numbers(column: pd.Series) -> Finding | None:
    """A short cut for the commonest column: bare numbers and empty cells, and surely no codes."""
    text = pa.array(column).drop_null()
    filled = text.filter(pc.not_equal(text, ""))
    numbers = _parsed(filled)
    if numbers is None or not pc.all(pc.less(pc.abs(numbers), _EXACT_INTEGERS)).as_py():
        return None  # Nor is NaN less than anything.
    has_digits = any(cell.lstrip("+").isdigit() for cell in filled[:_PROBE].to_pylist())
    if has_digits and pc.any(pc.match_substring_regex(filled, r"^(0\d|\+)")).as_py():
        return None
    if finding := _as_plain(filled):
        finding.gaps = {""} if len(filled) < len(text) else set()
    return finding


def as_plain_numbers(values: pd.Series) -> Finding | None:
    """The usual case, decided without listing distinct values."""
    text = pa.array(values)
    return None if _parsed(text) is None else _as_plain(text)


def _parsed(text: pa.Array) -> "pa.Array | None":
    try:
        pc.cast(text[:_PROBE], pa.float64())
        return pc.cast(text, pa.float64())
    except pa.ArrowInvalid:
        return None


def _as_plain(text: pa.Array) -> Finding | None:
    probe = text[:_PROBE].to_pylist()
    has_point = "." in "".join(probe) or pc.any(pc.match_substring(text, ".")).as_py()
    if (
        has_point
        and all(re.fullmatch(_EITHER_WAY, cell) for cell in probe)
        and pc.all(pc.match_substring_regex(text, f"^(?:{_EITHER_WAY})$")).as_py()
    ):
        return None
    decimal: Decimal | None = "." if has_point else None
    spelling = Spelling(holds="number", decimal=decimal)
    return Finding(spelling, Conversion(parser="pd.to_numeric"), marks=(decimal, None))


def as_numbers(name: str, values: pd.Series, habits: Habits, insist: bool) -> Finding | None:
    """`values` are stripped and hold no gaps. `insist` accepts any number of failures."""
    if not insist and not _resembles_numbers(values):
        return None
    written = distinct(values)
    methods, units = _bare_number_methods(written)
    if len(units) > 1 and not insist:
        warning = f"Column {name!r} mixes the units {listed(units)}, so it stays text."
        return Finding(Spelling(holds="text"), warnings=[warning])
    bare = Conversion(methods).apply(written)
    fits = {decimal: bare.str.fullmatch(grammar) for decimal, grammar in _GRAMMARS.items()}
    marked = bare[(fits["."] | fits[","]) & bare.str.contains("[.,]")]
    is_open = len(marked) > 0 and fits["."].sum() == fits[","].sum()
    decimal: Decimal = "," if fits[","].sum() > fits["."].sum() else "."
    if is_open:
        decimal = habits.decimal or ("," if habits.continental else ".")

    good = fits[decimal] | bare.str.fullmatch(r"(?i)[-+]?inf(inity)?")
    failed = values[values.isin(written[~good])]
    if not insist and not _are_slips(failed, len(values), bare[good]):
        if len(failed) > len(values) / 2 or good.sum() <= 30:
            return None
        odd = listed(written[~good].tolist(), 3)
        warning = f"Column {name!r} is mostly numbers, but stays text because of {odd}."
        return Finding(Spelling(holds="text"), warnings=[warning])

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
        methods += f".where(lambda cells: cells.str.fullmatch({literal(_GRAMMARS[decimal])}))"
    methods += _removal(thousands)
    if decimal == "," and has_decimal:
        methods += '.str.replace(",", ".")'
    finding.conversion = Conversion(methods, "pd.to_numeric")
    if len(failed):
        finding.conversion = replace(finding.conversion, options={"errors": "coerce"})
        finding.failures = about_failures(failed, "a number")
    if units:
        finding.warnings.append(f"Column {name!r}: {listed(units)} was removed, with no rescaling.")
    is_plain = decimal == "." and not thousands  # As pandas and every program would read it.
    if is_open and habits.decimal is None:
        finding.spelling = finding.spelling.replace(guessed=True)
        if not is_plain:
            meaning = "a decimal mark" if decimal in marked.iloc[0] else "a thousands mark"
            finding.warnings.append(
                f"Column {name!r} is ambiguous: the mark in {marked.iloc[0]!r} "
                f"was read as {meaning}."
            )
    return finding


def _resembles_numbers(values: pd.Series) -> bool:
    probe = values.iloc[:: max(1, len(values) // _PROBE)]
    if not probe.str.contains("[0-9０-９]").any():
        return False
    probe = probe.str.normalize("NFKC")
    pattern = rf"[-+−–(]?(?:{_CURRENCY})? ?[-−(]?[.,]?\d[\d.,'’ ]*(?:[eE][-+]?\d+)?(?:{UNIT})?[-)]?"
    return bool(probe.str.fullmatch(pattern).mean() >= 0.4)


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


def _are_slips(failed: pd.Series, total: int, numbers: pd.Series) -> bool:
    """Whether the cells that are not numbers are noise, rather than levels or codes."""
    if failed.empty:
        return True
    kinds = distinct(failed)
    if numbers.str.fullmatch(r"\d+").all():
        is_level = len(numbers) <= 30 and len(failed) > 1
        if is_level or kinds.str.fullmatch(r"[A-Za-z]*-?\d+[A-Za-z+]*").mean() > 0.5:
            return False  # Such as "3+" among 0, 1 and 2, or "C536379" among invoice numbers.
    is_one_word = len(kinds) == 1 and not re.search(r"\d", kinds.iloc[0]) and len(numbers) > 10
    return few_failed(len(failed), total) or (is_one_word and len(failed) <= total / 2)
