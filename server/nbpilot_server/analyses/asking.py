"""Questions that an analysis puts to the user while it resolves a spec."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from nbpilot_server.errors import Undecided
from nbpilot_server.table import Table

_MOST_OPTIONS = 12


def one_of(question: str, options: Mapping[str, dict[str, Any]]) -> Undecided:
    """Each option has the fields that it sets. An answer is an option, in any letter case."""
    folded = {option.casefold(): fields for option, fields in options.items()}
    return Undecided(
        question,
        list(options)[:_MOST_OPTIONS],
        lambda answer: options.get(answer) or folded.get(answer.casefold()),
    )


def column_for(field: str, candidates: Sequence[str], question: str) -> str:
    """The only candidate. Raises `Undecided` if there are several."""
    if len(candidates) > 1:
        raise one_of(question, {name: {field: name} for name in candidates})
    return candidates[0]


def columns_in(answer: str, table: Table) -> list[str] | None:
    """Those that "age, race and income" lists. None unless each part is a column."""
    known = {name.casefold(): name for name in table.columns} | {n: n for n in table.columns}
    for separator in ("$^", r"\s*,\s*(?:and\s+)?", r"\s*(?:,\s*(?:and\s+)?|\band\b|\+)\s*", r"\s+"):
        parts = re.split(separator, answer.strip())
        if all(found := [known.get(part) or known.get(part.casefold(), "") for part in parts]):
            return list(dict.fromkeys(found))
    return None
