"""Rows that lack a value which a figure needs: what is counted, and how it is said.

`Selection` counts them into the kernel's `omitted`, by what becomes of them. The summary says so
in the sentence that gives the figure, and if most rows are lost the user is asked first.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from nbpilot_protocols import markdown
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.step import value
from nbpilot_server.analyses.wording import listing, names
from nbpilot_server.table import Table

LEFT_OUT = "left out"
PARTLY = "left out of the figures that need it"
APART = "kept as a separate group"
INCLUDED = "let through by the filter"
UNTESTED = "left out by the filter"
UNWANTED = "left out as asked"

_MOST_NAMED, _MOST_WORDS = 4, 3
_OUTSIDE = (UNTESTED, UNWANTED)
"""The fates of rows that are not among the selected ones."""


@dataclass(frozen=True)
class Need:
    """Columns without which a row has another `fate` than the rest."""

    columns: Sequence[str]
    fate: str = LEFT_OUT
    """To follow "they are". With none, the rows count towards the question and are not told of."""
    is_vital: bool = True
    """Whether the user is asked if most rows lack them."""
    one_will_do: bool = False

    @property
    def key(self) -> str:
        return self.fate or f"without {' or '.join(self.columns)}"


def may_miss(table: Table, name: str) -> bool:
    """A look-up's profile cannot tell, since rows may find no match in it."""
    is_looked_up = any(name in added.values() for added in table.joined_names.values())
    return is_looked_up or table.columns[name].missing > 0


def by_filter(ops: Collection[str]) -> str:
    """The fate of a row with a gap in a column that is tested in these ways."""
    if "missing" in ops:
        return ""
    if "not_missing" in ops:
        return UNWANTED
    return INCLUDED if all(op in ("!=", "not_in") for op in ops) else UNTESTED


def clauses(omitted: Mapping[str, Any]) -> list[str]:
    """Such as "12 of the 240 rows have no `sales` and are left out"."""
    return [
        f"{_lacking(omitted, fate)} and {'is' if found['lacking'] == 1 else 'are'} {fate}"
        + _words(found.get("words", []), f'omitted[{literal(fate)}]["words"]')
        for fate, found in omitted.items()
        if found["lacking"] and not fate.startswith("without ")
    ]


def _words(words: Sequence[tuple[str, int]], at: str) -> str:
    """What stood in the place of a number or a date."""
    said = [
        f"{value(f'{at}[{place}][1]')} say{'s' * (count == 1)} {value(f'{at}[{place}][0]', 'code')}"
        for place, (_, count) in enumerate(words[:_MOST_WORDS])
    ]
    said += ["others have other words"] * (len(words) > _MOST_WORDS)
    return f" ({listing(said)})" * bool(said)


def _lacking(omitted: Mapping[str, Any], key: str) -> str:
    found, at = omitted[key], f"omitted[{literal(key)}]"
    number, rows = (value(f'{at}["{name}"]') for name in ("lacking", "rows"))
    is_one = found["lacking"] == 1
    who = f"{number} of the {rows} row{'s' * (found['rows'] != 1)}"
    who = f"{number} other row{'s' * (not is_one)}" if key in _OUTSIDE else who
    return f"{who} {'has' if is_one else 'have'} {_what(found, at)}"


def _what(found: Mapping[str, Any], at: str) -> str:
    counts = {name: count for name, count in found["by column"].items() if count}
    no = "no usable" if found.get("words") else "no"
    if len(counts) == 1:
        return f"{no} {names(counts)}"
    if min(counts.values()) >= found["lacking"]:
        is_few = len(counts) <= _MOST_NAMED
        return (
            f"no {' and no '.join(map(markdown.code, counts))}"
            if is_few
            else f"none of {names(counts, _MOST_NAMED)}"
        )
    ranked, each = sorted(counts, key=lambda name: -counts[name]), f'{at}["by column"]'
    said = [f"{markdown.code(n)} ({value(f'{each}[{literal(n)}]')})" for n in ranked[:_MOST_NAMED]]
    said += ["value in another column"] * (len(ranked) > _MOST_NAMED)
    return f"{no} {' or no '.join(said)}"


def most_are_lost(omitted: Mapping[str, Any], needs: Sequence[Need]) -> str:
    """How, in plain words, if they are. A need that no row meets is left for its step to refuse."""

    def share_left(key: str) -> float:
        found = omitted.get(key)
        return 1 - found["lacking"] / found["rows"] if found and found["rows"] else 1

    vital = [need.key for need in needs if need.is_vital and share_left(need.key)]
    worst = min(vital, key=share_left, default="")
    if share_left(UNTESTED) * share_left(worst) >= 0.5:
        return ""
    said = [_in_full(omitted[key]) for key in (UNTESTED, worst) if share_left(key) < 1]
    return ", and in what the filter leaves, ".join(said)


def _in_full(found: Mapping[str, Any]) -> str:
    counts = {name: count for name, count in found["by column"].items() if count}
    each = [f"{name!r}" + f" ({count:,})" * (len(counts) > 1) for name, count in counts.items()]
    verb = "has" if found["lacking"] == 1 else "have"
    what = " or no ".join(each[:_MOST_NAMED]) + " or another value" * (len(each) > _MOST_NAMED)
    words = listing(f"{word!r:.40}" for word, _ in found.get("words", [])[:_MOST_WORDS])
    what = f"usable {what}, where some say {words}" if words else what
    return f"{found['lacking']:,} of the {found['rows']:,} rows {verb} no {what}"


def first_figure(text: str) -> str:
    """The first sentence that has a placeholder, or else the first of all."""
    sentences = list(_sentences(text))
    return next((each for each in sentences if markdown.expressions(each)), sentences[0])


def _sentences(text: str) -> Iterator[str]:
    def cut(prose: str) -> str:
        return re.sub(r"(\\.|`[^`]*`)|(?<=\.)\s+(?![a-z])", lambda found: found[1] or "\0", prose)

    yield from markdown.map_prose(text, cut).split("\0")
