"""Tells codes from numbers, and notices what a number loses of its spelling.

`2.10` is an amount in one column and a version in the next. A column is text if its name or its
values show codes. In doubt it is numbers, with its text kept beside it, so that both a sum and a
grouping come out right.
"""

import re

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nbpilot_client.intake.cells import name_words
from nbpilot_client.intake.columns.digits import Digits
from nbpilot_client.intake.columns.finding import Finding, about_twins, to_make_it, twins
from nbpilot_protocols.profile import Spelling

PROBE = 200
EXACT_INTEGERS = 2**53
MAX_LABELS = 2000
"""With more values than this, a column of numbers is not one to group by."""
_MAX_SPELT = 50
_VERSION_WORDS = {"version", "versions", "ver", "firmware", "versión", "versione", "versie"}
_CODE_WORDS = _VERSION_WORDS | {"code", "codes", "icd", "diagnosis", "sku", "wbs", "dewey"}
# These also name measurements: nitric oxide, a step in x, a cross-section.
_OFTEN_CODE_WORDS = {
    *("id", "no", "nr", "ref", "dx", "diag", "release", "build", "well", "account"),
    *("chapter", "clause", "paragraph", "section"),
}
_AMOUNT_WORDS = {
    *("amount", "amt", "total", "sum", "price", "cost", "fee", "sales", "revenue", "profit", "tax"),
    *("income", "salary", "balance", "spend", "paid", "payment", "value", "qty", "quantity"),
    *("count", "cases", "votes", "points", "goals", "score", "result", "reading", "measurement"),
    *("concentration", "weight", "height", "length", "rate", "hours", "units", "temperature"),
    *("betrag", "preis", "umsatz", "prix", "montant", "precio", "importe", "prezzo", "importo"),
}


def names_an_amount(name: str) -> bool:
    words = name_words(name)
    return bool(_AMOUNT_WORDS.intersection(words)) and not _names_a_code(name)


def _names_a_code(name: str) -> bool:
    words = name_words(name)
    return bool(words) and (words[-1] in _CODE_WORDS | _OFTEN_CODE_WORDS or words[0] == "icd")


def is_code(values: pd.Series, has_gaps: bool) -> bool:
    """Whether digits would lose something as a number: a leading zero, or their last places."""
    if not values.head(PROBE).str.fullmatch(r"\+?\d+").mean() > 0.5:
        return False
    lengths = values.str.len()
    zeroed = values[values.str.startswith("0") & (lengths > 1)]
    if zeroed.str.fullmatch(r"\d+").any():
        return True
    long = values[lengths > 8]
    if len(long) and long.str.fullmatch(r"\+\d+").all():
        return True  # Telephone numbers.
    long = long[long.str.fullmatch(r"\d{16,}")].astype("float64")
    return bool((long >= (EXACT_INTEGERS if has_gaps else 2**63)).any())


def in_arrow(cells: pd.Series) -> pa.LargeStringArray:
    """The cells that are not missing, in one piece."""
    array = pa.array(cells, from_pandas=True).cast(pa.large_string()).drop_null()
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def forms_of(text: pa.Array) -> pa.Array:
    """The distinct cells if they are few. Otherwise all, since hashing them would be slow."""
    first = pc.unique(text[: 10 * MAX_LABELS])
    if len(text) <= 10 * MAX_LABELS:
        return first
    return text if len(first) > MAX_LABELS else pc.unique(text)


def led_by(forms: pa.Array, character: str, pattern: str) -> list[str]:
    """Those that match `pattern`, which begins with `character` and no point after it."""
    if not len(led := forms.filter(Digits(forms).have(character, 0))):
        return []
    return _matching(led.filter(~Digits(led).have(".", 1)), pattern)


def as_codes(name: str, forms: pa.Array, rows: int) -> Finding | None:
    """Codes with a point or an E. `forms` come from `forms_of`, of a column of mostly numbers."""
    if (example := _telling_code(name, forms, rows)) is None:
        return None
    warning = f"Column {name!r} holds codes such as {example!r}, so it stays text. "
    spelling = Spelling(holds="text", code_width=0)
    return Finding(spelling, warnings=[warning + to_make_it(name, "number")])


def _telling_code(name: str, forms: pa.Array, rows: int) -> str | None:
    if names_an_amount(name):
        return None
    is_named = _names_a_code(name)
    if zeroed := led_by(forms, "0", r"0\d+(\.\d+)?"):
        is_padding = sum(text.startswith("00") for text in zeroed) > len(forms) / 2
        if is_named or not is_padding:  # Some programs write an amount as 000012.50.
            return min(zeroed)
    few = forms[:MAX_LABELS]
    joined = " ".join(few.to_pylist())
    # Programs write 1E+02 or 1.5e3. A plate's wells are 1E2 and 10E1.
    if "E" in joined and len(wells := _matching(few, r"\d+E\d+")) > (0 if is_named else 1):
        is_powers = all(text.startswith("1E") for text in wells) and len(wells) < len(few)
        if is_named or not (is_powers or "." in joined):
            return min(wells)
    if "." not in joined:
        return None
    return _by_its_name(name, forms) if is_named else _version_like(forms, joined, rows)


def _by_its_name(name: str, forms: pa.Array) -> str | None:
    """A key that met a gap in pandas is written 7.0, and is a number still."""
    last = name_words(name)[-1]
    if last in _OFTEN_CODE_WORDS and len(forms) > _MAX_SPELT and Digits(forms).have_equal_places():
        return None
    at_stake = r"\d+\.\d+" if last in _VERSION_WORDS else r"\d+\.\d+0"
    return min(_matching(forms, at_stake), key=lambda text: (text[-1], text), default=None)


def _version_like(forms: pa.Array, joined: str, rows: int) -> str | None:
    """2.10 beside 2.1 is a version, if both recur. An amount would sometimes be 3, or 2.05."""
    if len(forms) > min(MAX_LABELS, rows / 2) or not re.search(r"\.[1-4]0\b", joined):
        return None
    known = set(joined.split())
    if all(re.fullmatch(r"\d+\.(\d|[1-4]\d)", text) for text in known):
        later = [text for text in known if re.search(r"\.\d0$", text) and text[:-1] in known]
        return min(later, default=None)
    return None


def _matching(forms: pa.Array, pattern: str) -> list[str]:
    found: list[str] = _only(forms, pattern).to_pylist()
    return found


def _only(forms: pa.Array, pattern: str) -> pa.Array:
    return forms.filter(pc.match_substring_regex(forms, f"^{pattern}$"))


def note_spellings(name: str, finding: Finding, forms: pa.Array, bare: pa.Array) -> None:
    """Adds what reading `forms` as numbers loses. `bare` has each as a program would write it."""
    is_few = len(forms) <= MAX_LABELS
    if is_few:
        finding.particulars |= set(forms.to_pylist())
    is_uneven = not is_few and _is_uneven(bare, finding)
    if not (is_few or is_uneven or bare is not forms):
        return
    numbers = pc.cast(bare, pa.float64())
    if len(pc.unique(numbers)) < len(pc.unique(forms)):
        cells = pd.Series(numbers.to_numpy(), forms.to_pylist())
        cells = cells[~cells.index.duplicated()]
        texts = twins(cells.index.to_series(), cells)
        said = about_twins(name, texts, "number, though its text is kept" if is_few else "value")
        finding.warnings.append(f"{said} {to_make_it(name, 'category')}")
        finding.spelling = finding.spelling.replace(keeps_text=is_few or None)
    elif is_uneven:  # The two spellings may lie in chunks of a big file that were not kept.
        finding.warnings.append(
            f"Column {name!r} has numbers with and without trailing zeros; any that are equal "
            f"are one value. {to_make_it(name, 'category')}"
        )
    elif len(forms) <= _MAX_SPELT and bare.equals(forms):
        spelt = sorted(zip(numbers.to_pylist(), forms.to_pylist(), strict=True))
        if any(text not in (repr(number), f"{number:.0f}") for number, text in spelt):
            finding.spelt = spelt


def _is_uneven(bare: pa.Array, finding: Finding) -> bool:
    """Whether one number could be there twice: padded with zeros, and with fewer places."""
    if finding.spelling.decimal is None:
        return False
    if (digits := Digits(bare)).have_equal_places():
        finding.particulars.add(f"always {len(bare[0].as_py().partition('.')[2])} places")
        return False
    padded = _only(bare.filter(digits.have("0", -1)), r".*\.\d*")
    if not len(padded):
        return False
    places = (
        pc.max(pc.subtract(pc.binary_length(padded), pc.find_substring(padded, "."))).as_py() - 1
    )
    finding.particulars.add(f"padded to {places}")
    has_fewer = any(digits.have(".", -fewer - 1).any() for fewer in range(min(places, 20)))
    return has_fewer or not digits.all_have_a_point()
