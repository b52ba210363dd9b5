"""Opens a file: its stored values in `df`, its `value_labels`, and its codebook.

Stata's rows are read by pandas, so that a kernel needs nothing more for them.
"""

import re
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from nbpilot_client.intake.cells import tidy_name
from nbpilot_client.intake.code import Reader, Script, call, literal
from nbpilot_client.intake.errors import Refusal, listed
from nbpilot_client.intake.files.source import Source
from nbpilot_client.intake.formats.statistics import readstat
from nbpilot_client.intake.formats.statistics.codebook import Code, Codebook
from nbpilot_client.intake.formats.statistics.storage import is_built_into_sas
from nbpilot_client.intake.formats.statistics.text import (
    ANY_BYTES,
    beyond_ascii,
    encoding_of,
    recoded,
)
from nbpilot_client.intake.raw import Expected

_STATA = """\
with pd.read_stata({path}, convert_categoricals=False, iterator=True) as stata:
    df, value_labels = stata.read(), stata.value_labels()"""
_STATA_MISSING = 2_147_483_621  # what a set of labels has for `.`; `.a` to `.z` follow
_STATA_IN_UNICODE = re.compile(rb"<stata_dta><header><release>1(1[89]|2\d)")


class Opened(NamedTuple):
    script: Script
    reader: Reader
    codebook: Codebook
    warnings: list[str]


def opened(source: Source, expected: Expected) -> Opened:
    if source.format == "sas7bcat":
        raise Refusal("it is a catalog of SAS formats, with no rows; give it beside its data file")
    return (_stata if source.format == "dta" else _spss_or_sas)(source, expected)


def _stata(source: Source, expected: Expected) -> Opened:
    # pandas does not tell which set of labels a column has, nor which missing value a cell has.
    tagged, meta = readstat.read(source, encoding=ANY_BYTES, user_missing=True)
    missing = {name: _special(tagged[name]) for name in meta.missing_user_values}
    del tagged
    reader = Reader("read_stata", {"convert_categoricals": False})
    with reader.run(source.path, iterator=True) as stata:
        table, sets, descriptions = stata.read(), stata.value_labels(), stata.variable_labels()
    names = dict(zip(meta.column_names, table.columns, strict=True))

    with Path(source.path).open("rb") as file:
        is_unicode = _STATA_IN_UNICODE.match(file.read(64))
    encoding, warnings = ANY_BYTES, list[str]()
    if not is_unicode:  # Before Stata 14, no encoding was recorded, and pandas takes Latin-1.
        texts = list(beyond_ascii(table, descriptions.values(), sets.values()))
        encoding, warnings = encoding_of(texts, expected)
        if all(recoded(text, encoding) == text for text in texts):
            encoding = ANY_BYTES

    def mended(text: str) -> str:
        return text if is_unicode else recoded(text, encoding)

    label_sets = {
        names[name]: found
        for name, stored in meta.variable_to_label.items()
        if (found := recoded(stored, "utf-8") if is_unicode else stored) in sets
    }
    codebook = Codebook(
        "Stata",
        formats={names[name]: shown or "" for name, shown in meta.original_variable_types.items()},
        descriptions=_said({name: mended(text) for name, text in descriptions.items()}),
        labels={
            name: {_stata_code(int(code)): mended(label) for code, label in sets[key].items()}
            for name, key in label_sets.items()
        },
        label_sets=label_sets,
        missing={names[name]: counts for name, counts in missing.items()},
    )
    if encoding != ANY_BYTES:
        codebook.recoding = f'.str.encode("latin1").str.decode({literal(encoding)}, "replace")'
    code = _STATA.format(path=literal(source.shown))
    script = Script.having_run(
        code if label_sets else f"df = {reader.source(source.shown)}", df=table, value_labels=sets
    )
    return Opened(script, reader, codebook, warnings)


def _stata_code(code: int) -> Code:
    return code if code <= _STATA_MISSING else "." + chr(ord("a") + code - _STATA_MISSING - 1)


def _spss_or_sas(source: Source, expected: Expected) -> Opened:
    # The library knows only some formats of dates, and wraps a duration round at 24 hours.
    table, meta, options, warnings = _decoded(source, expected, disable_datetime_conversion=True)
    is_spss = source.format in ("sav", "por")
    function = f"read_{source.format}"
    lines = [
        "import pyreadstat\n",
        "df, meta = " + call(f"pyreadstat.{function}", literal(source.shown), options, room=88),
    ]
    sets: dict[str, dict[Code, str]] = {}
    if is_spss and (sets := meta.variable_value_labels):
        lines.append("value_labels = meta.variable_value_labels")
    for catalog in () if is_spss else expected.catalogs:
        _, listing, chosen, _ = _decoded(catalog, expected)
        reading = call("pyreadstat.read_sas7bcat", literal(catalog.shown), chosen)
        lines.append(f"value_labels {'|=' if sets else '='} {reading}[1].value_labels")
        sets = sets | listing.value_labels

    formats = {name: shown or "" for name, shown in meta.original_variable_types.items()}
    in_catalog = {_sas_format(key): key for key in sets}
    wanted = {name: _sas_format(shown) for name, shown in formats.items()}
    keys = {name: name if is_spss else in_catalog.get(key, key) for name, key in wanted.items()}
    label_sets = {name: key for name, key in keys.items() if key in sets}
    own = [name for name, key in keys.items() if key not in sets and not is_built_into_sas(key)]
    if own and not is_spss:
        warnings.append(
            f"The labels of {listed(own, 20)} may be in a catalog of SAS formats (.sas7bcat), so "
            "their stored values are shown. To use the labels, give that catalog as data too."
        )
    codebook = Codebook(
        "SPSS" if is_spss else "SAS",
        formats=formats,
        descriptions=_said(meta.column_names_to_labels),
        labels={name: sets[key] for name, key in label_sets.items()},
        label_sets=label_sets,
        missing=_missing(source, options, table),
    )
    script = Script.having_run("\n".join(lines), df=table, value_labels=sets)
    return Opened(script, Reader(function, options), codebook, warnings)


def _sas_format(shown: str) -> str:
    """Its name, without a width."""
    return re.sub(r"[\d.]*$", "", shown).upper()


def _decoded(
    source: Source, expected: Expected, **options: Any
) -> tuple[pd.DataFrame, Any, dict[str, Any], list[str]]:
    """Also gives the options that read it, and warnings. A file may misstate its encoding."""
    if not expected.read_as.encoding or source.format == "por":
        try:
            return *readstat.read(source, **options), options, []
        except readstat.WrongEncoding:
            if source.format == "por":
                raise
    table, meta = readstat.read(source, encoding=ANY_BYTES, **options)
    descriptions = [*meta.column_names, *meta.column_labels]
    encoding, warnings = encoding_of(
        beyond_ascii(table, descriptions, meta.value_labels.values()), expected
    )
    options["encoding"] = readstat.encoding_name(encoding)
    return *readstat.read(source, **options), options, warnings


def _missing(
    source: Source, options: dict[str, Any], table: pd.DataFrame
) -> dict[str, dict[Code, int]]:
    """The library has already blanked them in `table`, so they are read once more."""
    gappy = [name for name in table if table[name].hasnans]
    if source.format in ("por", "xport") or not gappy:  # For these it cannot tell them.
        return {}
    kept, meta = readstat.read(source, **options, user_missing=True, usecols=gappy)
    missing = {name: _special(kept[name]) for name in meta.missing_user_values}
    for name, ranges in meta.missing_ranges.items():
        labelled = meta.variable_value_labels.get(name, {})
        unused = [code for code in labelled if any(r["lo"] <= code <= r["hi"] for r in ranges)]
        counts = kept[name][table[name].isna()].value_counts().sort_index().to_dict()
        missing[name] = counts | {code: 0 for code in unused if code not in counts}
    return missing


def _special(column: pd.Series) -> dict[Code, int]:
    counts = column.value_counts().items()
    return dict(sorted((f".{tag}", count) for tag, count in counts if isinstance(tag, str)))


def _said(descriptions: dict[str, Any]) -> dict[str, str]:
    tidied = {name: tidy_name(text or "") for name, text in descriptions.items()}
    return {name: text for name, text in tidied.items() if text not in ("", name)}
