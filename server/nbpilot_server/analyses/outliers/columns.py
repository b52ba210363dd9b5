"""Which columns hold measurements, and so can hold an outlier."""

from nbpilot_protocols.profile import ColumnProfile
from nbpilot_protocols.specs import Outliers
from nbpilot_server import naming
from nbpilot_server.language import meanings
from nbpilot_server.table import Table, holds_numbers

IDENTIFIER, CODE, FEW_VALUES, NO_NUMBER = "identifier", "code", "at most two values", "no numbers"
FEWEST_PEERS = 20
"""The size from which a group is used without being asked for."""

_CODES = frozenset(
    naming.stems(
        "code zip zipcode postcode postal phone telephone fips key ref serial isbn ean upc"
    )
)
_NUMBERINGS = frozenset(naming.stems("no nr number"))

Conversion = tuple[str, float, float]
"""Another unit: its name, what to subtract, and what to multiply by."""
_CONVERSIONS: dict[str | None, list[Conversion]] = {
    "kg": [("pounds", 0, 0.4536)],
    "cm": [("inches", 0, 2.54), ("feet", 0, 30.48)],
    "degree": [("Fahrenheit", 32, 0.5556), ("kelvin", 273.15, 1)],
}


def why_left_out(column: ColumnProfile, table: Table) -> str | None:
    if column.kind == "identifier" or naming.is_named_as_id(column.name):
        return IDENTIFIER
    if column.kind != "number":
        return CODE if column.spelling and column.spelling.code_width is not None else NO_NUMBER
    if column.distinct <= 2 and not _has_stray_value(column):
        return FEW_VALUES
    if not column.whole:
        return None
    if _is_serial(column, table.rows) or naming.is_named_as_individual(column.name):
        return IDENTIFIER
    return CODE if _is_named_as_code(column.name) else None


def left_out(spec: Outliers, table: Table) -> dict[str, str | None]:
    """For each column that the spec gives no other role, why it is no measurement, if so."""
    taken = {*spec.exclude, *spec.series, spec.time, *spec.time_parts}
    return {n: why_left_out(each, table) for n, each in table.columns.items() if n not in taken}


def measurements(spec: Outliers, table: Table) -> list[str]:
    return [name for name, why in left_out(spec, table).items() if not why]


def categories(spec: Outliers, table: Table) -> list[str]:
    """The columns without a role whose values could each be a group, the coarsest first."""
    judged = set(spec.columns)
    found = [
        column
        for name, why in left_out(spec, table).items()
        if (column := table.columns[name]).kind in ("category", "boolean")
        or why in (CODE, FEW_VALUES)
        if name not in judged and 1 < column.distinct <= table.rows / FEWEST_PEERS
    ]
    return [column.name for column in sorted(found, key=lambda column: column.distinct)]


def conversions(column: ColumnProfile) -> list[Conversion]:
    """Only where the name states the unit, since nearly any value fits some factor."""
    unit = meanings.unit_of(column)
    if unit == "degree" and not {"temp", "temperatur", "celsiu"} & {*naming.stems(column.name)}:
        return []
    return _CONVERSIONS.get(unit, [])


def _has_stray_value(column: ColumnProfile) -> bool:
    """As a constant with a slip in it has, where a rare yes among noes does not."""
    if len(column.counts or []) != 2 or not column.counts:
        return False
    (usual, many), (stray, few) = column.counts
    return bool(few < many / 50 and abs(float(usual) - float(stray)) > 1)


def _is_serial(column: ColumnProfile, rows: int) -> bool:
    if not holds_numbers(column) or column.distinct != rows or rows < 10:
        return False
    return float(column.max or 0) - float(column.min or 0) == rows - 1


def _is_named_as_code(name: str) -> bool:
    """`zip`, `order_no` and `store`, but not a count of `stores`."""
    words = naming.stems(name)
    if not words or (name.casefold().endswith("s") and words != ["fip"]):
        return False
    is_numbering = len(words) > 1 and words[-1] in _NUMBERINGS
    return words[-1] in _CODES or is_numbering or naming.is_named_as_setting(name)
