"""Chooses between a random, a grouped and a temporal split."""

from dataclasses import dataclass
from typing import Literal, cast

from nbpilot_protocols import markdown
from nbpilot_protocols.profile import ColumnProfile
from nbpilot_protocols.specs import Predict
from nbpilot_server import naming
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.table import Table, holds_numbers

Validation = Literal["random", "grouped", "temporal"]

_FEWEST_TIMES = 5
_MANY_ENTITIES = 30  # fewer values of an unremarkable name are more likely a category
_MOST_CANDIDATES = 12


@dataclass(frozen=True)
class Design:
    kind: Validation
    column: str | None
    reason: str
    """Markdown."""

    @property
    def as_spec(self) -> str:
        return self.kind if self.column is None else f"{self.kind}:{self.column}"


def candidate_keys(facts: Facts[Predict]) -> list[str]:
    """The columns that might name an entity with several rows."""
    table = facts.table
    keys = [
        column.name
        for column in _own_columns(facts)
        if naming.is_label(column)
        and not table.is_clock(column.name)
        and naming.FEWEST_ENTITIES <= column.distinct < table.rows - column.missing
        and (_has_telling_name(column.name) or not holds_numbers(column))
        and (_has_telling_name(column.name) or column.distinct >= _MANY_ENTITIES)
    ]
    return sorted(keys, key=_has_telling_name, reverse=True)[:_MOST_CANDIDATES]


def candidate_clocks(facts: Facts[Predict]) -> list[str]:
    """The columns that might say when a row happened."""
    table = facts.table
    return [
        column.name
        for column in _own_columns(facts)
        if (column.kind == "datetime" or table.is_clock(column.name))
        and not naming.is_birth_date(column.name)
        and (column.distinct >= _FEWEST_TIMES or is_snapshot(column, table))
        and column.missing <= 0.05 * table.rows
    ][:_MOST_CANDIDATES]


def is_snapshot(clock: ColumnProfile, table: Table) -> bool:
    """Whether its dates are each shared by many rows, as the ends of months are."""
    is_shared = clock.distinct >= 3 and table.rows >= _MANY_ENTITIES * clock.distinct
    return clock.kind == "datetime" and is_shared


def choose_design(facts: Facts[Predict]) -> Design:
    if facts.spec.split:
        kind, _, column = facts.spec.split.partition(":")
        reason = "" if facts.spec.entity else f"You asked for a {kind} split."
        return Design(cast(Validation, kind), column or None, reason)
    return detect_design(facts)


def detect_design(facts: Facts[Predict]) -> Design:
    key, clock = _entity(facts), _clock(facts)
    if clock and (not key or _is_panel(facts, key, clock)):
        return Design(
            "temporal",
            clock,
            f"Rows are dated by {markdown.code(clock)}. A model is used on later rows than it "
            "learned from, and a random split would let it see the future.",
        )
    if key:
        return Design(
            "grouped",
            key,
            f"The same {markdown.code(key)} has several rows. With a random split, a model could "
            "score well by recognising it.",
        )
    return Design("random", None, "Nothing marks the rows as repeated entities or as dated events.")


def _own_columns(facts: Facts[Predict]) -> list[ColumnProfile]:
    """Not the target, and not those of a look-up."""
    table, target = facts.table, facts.spec.target
    return [table.columns[each.name] for each in table.main.columns if each.name != target]


def _has_telling_name(name: str) -> bool:
    return naming.is_named_as_id(name) or naming.is_named_as_individual(name)


def _entity(facts: Facts[Predict]) -> str | None:
    ranked = []
    for name, key in facts.frame("keys").items():
        is_individual, fixed = naming.is_named_as_individual(name), key["columns fixed within it"]
        if key["share of rows that repeat one"] < 0.1:
            continue
        is_many = key["values"] >= _MANY_ENTITIES
        # A place also fixes a column or two, such as its coordinates, yet new rows share places.
        is_evident = fixed >= 3 or (fixed >= 1 and _looks_like_codes(facts, name))
        is_bare_id = naming.is_named_as_id(name) and (is_many or len(name) <= 3)
        if is_individual or is_bare_id or (is_many and is_evident):
            ranked.append((is_individual, fixed, name))
    return max(ranked)[-1] if ranked else None


def _looks_like_codes(facts: Facts[Predict], name: str) -> bool:
    examples = facts.table.columns[name].examples
    is_postal = any(word in name.casefold() for word in ("zip", "post"))
    return not is_postal and all(str(example)[-1:].isdigit() for example in examples)


def _clock(facts: Facts[Predict]) -> str | None:
    """A number such as `year` may only describe the row, unless the file is in its order."""
    clocks = facts.frame("clocks")
    in_order = [name for name, clock in clocks.items() if clock["in file order"]]
    dates = [name for name in clocks if facts.table.columns[name].kind == "datetime"]
    return next(iter(in_order + dates), None)


def _is_panel(facts: Facts[Predict], key: str, clock: str) -> bool:
    """Whether the same entities are followed through time, so that it is time that is new."""
    table = facts.table
    cells = table.columns[key].distinct * table.columns[clock].distinct
    is_followed = table.rows > cells / 2 and table.columns[clock].distinct >= 20
    is_followed |= table.rows > cells / 4 and is_snapshot(table.columns[clock], table)
    return is_followed or (
        not naming.is_named_as_individual(key) and table.rows > 50 * table.columns[key].distinct
    )
