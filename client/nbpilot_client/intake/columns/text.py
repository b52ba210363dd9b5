"""Reads a column that stays text: its gaps, its stray spaces and the width of its codes."""

import pandas as pd

from nbpilot_client.intake.cells import MARKERS, TEXT_MARKERS
from nbpilot_client.intake.code import Conversion
from nbpilot_client.intake.columns.finding import (
    Finding,
    Given,
    Habits,
    about_twins,
    distinct,
    flag,
    twins,
)
from nbpilot_client.intake.errors import listed
from nbpilot_protocols.profile import Spelling


def loud_gaps(gaps: set[str]) -> set[str]:
    """Those that deserve a word although they are never values."""
    return {gap for gap in gaps if gap == "?" or gap.endswith(("!", "?"))}


def as_words(
    name: str, cells: pd.Series, habits: Habits, given: Given, begun: Finding | None
) -> Finding:
    """`begun` says why the column is nothing else, if that is worth saying."""
    finding = begun or Finding(Spelling(holds="text"))
    hint, warnings = given.hint, finding.warnings
    written = distinct(cells)
    stripped = written.str.strip()
    is_marker = stripped.isin(list(MARKERS))
    markers, values = set(written[is_marker]), stripped[~is_marker]
    finding.dtype = "str"
    finding.gaps = {marker for marker in markers if marker.strip() in TEXT_MARKERS}

    if spelled_na := {marker for marker in markers if marker.strip() == "NA"}:
        na_is_value = hint.na_is_value if hint else None
        if given.is_chosen and _are_short_codes(values):
            na_is_value = True
        elif na_is_value is None and _are_short_codes(values):
            finding.is_open = True
            na_is_value = not habits.na_is_gap
            reading = "kept as a code, like its neighbours" if na_is_value else "read as missing"
            reading += f"; {flag('column-kind', name, 'category')} keeps it" * (not na_is_value)
            warnings.append(f"Column {name!r} is ambiguous: 'NA' was {reading}.")
        if na_is_value:
            finding.gaps -= spelled_na
        finding.spelling = finding.spelling.replace(na_is_value=bool(na_is_value))
    finding.kept = markers - finding.gaps
    if odd := sorted(loud_gaps(finding.gaps)):
        warnings.append(f"Column {name!r}: {listed(odd)} was read as missing.")

    methods = "" if (stripped == written)[~written.isin(finding.gaps)].all() else ".str.strip()"
    foreign = values[values.str.contains(r"[^\x00-\x7f]")]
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
    if methods:
        filled = written[~written.isin(finding.gaps)]
        if alike := twins(filled, finding.conversion.apply(filled)):
            warnings.append(about_twins(name, alike))
    return finding


def _are_short_codes(values: pd.Series) -> bool:
    """Such as countries (NA is Namibia) or sales regions (North America)."""
    if values.empty or not values.str.fullmatch("[A-Z]{2,5}").all():
        return False
    is_yes_or_no = values.isin(["YES", "NO"]).all()
    return not is_yes_or_no and bool(
        (values.str.len() == 2).mean() >= 0.5 or values.isin(["EMEA", "APAC", "LATAM"]).any()
    )
