"""The columns that intake adds beside one whose cells say more than its type can hold."""

from functools import cached_property

from nbpilot_protocols.profile import ColumnProfile
from nbpilot_server.table import Table


class Accompanied(Table):
    """With the companions among its `columns`, as they are in `df`."""

    @classmethod
    def like(cls, table: Table) -> "Accompanied":
        return cls(table.files, table.selected, table.remaining)

    @cached_property
    def columns(self) -> dict[str, ColumnProfile]:
        own = Table(self.files, self.selected, self.remaining).columns
        added = [each for column in own.values() for each in _companions(column)]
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
