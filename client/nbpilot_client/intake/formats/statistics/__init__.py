"""Stata, SPSS and SAS files, which come with a codebook.

`opening` reads the stored numbers and the codebook, `storage` undoes each program's way of storing
dates and numbers, and `labels` decides which columns are read as their value labels.
"""

from nbpilot_client.intake.files.source import Source
from nbpilot_client.intake.formats.statistics.labels import apply_labels, declared_missing
from nbpilot_client.intake.formats.statistics.opening import opened
from nbpilot_client.intake.formats.statistics.storage import restore_dates, restore_plain_types
from nbpilot_client.intake.formats.typed import tidied
from nbpilot_client.intake.raw import Expected, RawTable, Variable, check_size


def read_statistics(source: Source, expected: Expected) -> RawTable:
    script, reader, codebook, warnings = opened(source, expected)
    check_size(*script.table.shape)
    stored = list(script.table.columns)
    warnings += declared_missing(codebook)
    warnings += restore_dates(script, codebook)
    codes, notes = apply_labels(script, codebook, expected)
    restore_plain_types(script, codebook)
    raw = tidied(script, reader, expected, warnings + notes)
    raw.variables = {
        name: Variable(codebook.descriptions.get(old), codes.get(old, {}))
        for old, name in zip(stored, raw.cells.columns, strict=True)
    }
    return raw
