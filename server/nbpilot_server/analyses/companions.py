"""The columns that intake adds beside one whose cells say more than its type can hold."""

from dataclasses import fields
from functools import cached_property

from nbpilot_protocols.profile import ColumnProfile
from nbpilot_server.table import Table


class Accompanied(Table):
    """With the companions among its `columns`, as they are in `df`."""

    @classmethod
    def like(cls, table: Table) -> "Accompanied":
        return cls(**{each.name: getattr(table, each.name) for each in fields(table)})

    @cached_property
    def columns(self) -> dict[str, ColumnProfile]:
        own = super().columns
        added = [each for c in own.values() if c.written or c.instants for each in _companions(c)]
        return own | {
            each.name: each.replace(**self.remaining.get(each.name, {})) for each in added
        }


def instants(column: ColumnProfile) -> ColumnProfile:
    """What puts its times in order, and measures between them."""
    if not column.instants:
        return column
    return column.replace(
        name=column.instants, dtype="datetime64[us, UTC]", instants=None, written=None
    )


def _companions(column: ColumnProfile) -> list[ColumnProfile]:
    return [*filter(None, [column.written]), *[instants(column)] * bool(column.instants)]
