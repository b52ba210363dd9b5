"""The user's data, and what they said of how to read it."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from nbpilot_client.databases.address import Selection, address_of, masked
from nbpilot_client.errors import InputError
from nbpilot_protocols.profile import ReadAs
from nbpilot_protocols.request import Run
from nbpilot_protocols.specs import Predict

if TYPE_CHECKING:
    import pandas as pd

Data: TypeAlias = "str | os.PathLike[str] | pd.DataFrame"
Tables: TypeAlias = "Data | Sequence[Data] | Mapping[str, Data]"
Item: TypeAlias = "Data | Selection"

_KEYWORDS = ("kind", "op", "aggregate", "period", "part", "order", "show", "metric")


@dataclass(frozen=True)
class Given:
    data: Sequence[Item]
    read_as: ReadAs | None = None
    wanted: str | None = None
    """The words that pick sheets and tables, if they are not the run's own."""
    names: Sequence[str] = ()
    """What the user calls each of `data`, if they gave a mapping."""

    @property
    def selections(self) -> list[Selection]:
        return [item for item in self.data if isinstance(item, Selection)]


def item_of(data: Data, tables: Sequence[str] = (), query: str | None = None) -> Item:
    """`tables` and `query` apply if it is a database."""
    if address := address_of(data):
        return Selection(address, tuple(tables), query)
    if not isinstance(data, str | os.PathLike):
        if not hasattr(data, "to_parquet"):
            raise InputError(f"data must be paths, URLs or DataFrames, not {type(data).__name__}")
    elif not os.path.exists(data):  # noqa: PTH110 (`Path` raises for a name that is too long)
        raise InputError(f"{masked(os.fspath(data))}: no such file")
    elif not Path(data).is_file():
        raise InputError(f"{data}: expected a file, and this is not one")
    return data


def checked_names(data: Mapping[Any, Any]) -> list[str]:
    """Each becomes the name of a file."""
    for name, item in data.items():
        if not isinstance(item, str | os.PathLike) and not hasattr(item, "to_parquet"):
            raise InputError(
                f"data[{name!r}]: expected a path or a DataFrame, not {type(item).__name__}. "
                "A mapping gives tables by name; for columns by name, make a DataFrame"
            )
        if not (isinstance(name, str) and re.fullmatch(r"\w([\w -]{0,48}\w)?", name)):
            raise InputError(
                f"data: {name!r} cannot name a table; use up to 50 letters, digits, spaces, _ or -"
            )
        if address_of(item):
            raise InputError(f"data[{name!r}]: a database names its own tables; give it in a list")
    return list(data)


def wanted(run: Run) -> str:
    """All the words by which the user may have named a column."""
    target = f"predict {run.options.target}" if run.options.target else ""
    predictions = [spec for spec in run.specs if isinstance(spec, Predict)]
    history = "predict as of" * any(s.entity or s.as_of or s.within_days for s in predictions)
    return "\n".join(filter(None, [run.problem, target, history, *named_in_specs(run)]))


def named_in_specs(run: Run) -> list[str]:
    """Columns, and the values that they are compared with."""
    return list(_texts([spec.model_dump(exclude_defaults=True) for spec in run.specs]))


def _texts(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict):
        yield from _texts([part for field, part in data.items() if field not in _KEYWORDS])
    elif isinstance(data, list | tuple):
        for part in data:
            yield from _texts(part)
