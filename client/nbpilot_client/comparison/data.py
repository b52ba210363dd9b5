"""How the data differs, by its hashes and its profiles."""

import math
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from nbpilot_client.comparison.change import Change, both, differing, named, shown
from nbpilot_client.comparison.side import Side
from nbpilot_client.store.changes import counterparts, outline
from nbpilot_protocols.profile import ColumnProfile, FileProfile

# A shift is named if it is too large for chance, among many columns, and large enough to matter.
_STANDARD_ERRORS = 3.5
_LEAST_SHARE = 0.01
_LEAST_OF_SPREAD = 0.1
_FEW_VALUES = 12


def changes(old: Side, new: Side) -> Iterator[Change]:
    pairs = counterparts([*map(outline, old.files)], new.files)
    for at, file in enumerate(old.files):
        if at not in pairs.values():
            text = f"`{_name(file)}` is gone ({file.rows:,} rows)."
            yield Change(kind="file", name=_name(file), before=file.path, text=text)
    for at, file in enumerate(new.files):
        if at in pairs:
            was = old.files[pairs[at]]
            is_equal = old.ledger.started.inputs[was.path] == new.ledger.started.inputs[file.path]
            yield from _of_file(was, file, is_equal, len(new.files) > 1)
        else:
            text = f"`{_name(file)}` is new ({file.rows:,} rows)."
            yield Change(kind="file", name=_name(file), after=file.path, text=text)


def _of_file(
    old: FileProfile, new: FileProfile, is_equal: bool, is_one_of_several: bool
) -> Iterator[Change]:
    name = _name(new)
    if not is_equal or old.path != new.path:
        renamed = f"`{_name(old)}` → " * (old.path != new.path)
        text = f"{renamed}`{name}`: {'the same' if is_equal else 'other'} contents."
        yield Change(kind="file", name=name, before=old.path, after=new.path, text=text)
    yield from differing("rows", {name: old.rows}, {name: new.rows}, "Rows in `{}`")
    queries = ({name: file.origin and file.origin.query} for file in (old, new))
    yield from differing("query", next(queries), next(queries), "The query of `{}`")
    were, now = ({column.name: column for column in file.columns} for file in (old, new))
    for key in {**were, **now}:
        label = f"`{key}`" + f" in `{name}`" * is_one_of_several
        before, after = (each[key].kind if key in each else None for each in (were, now))
        if before != after:
            fate = f"is gone ({before})" if not after else f"is new ({after})"
            fate = f"is now read as {after}, not as {before}" if before and after else fate
            text = f"The column {label} {fate}."
            yield Change(kind="column", name=key, before=before, after=after, text=text)
        if before and after:
            for what, was, is_now, said in _shifts(old, new, were[key], now[key]):
                text = f"{label}: {said}."
                yield Change(
                    kind="shift", name=key, before={what: was}, after={what: is_now}, text=text
                )


Shift = tuple[str, Any, Any, str]
"""A statistic's name, its two values, and that in words."""


def _shifts(
    old: FileProfile, new: FileProfile, was: ColumnProfile, now: ColumnProfile
) -> Iterator[Shift]:
    if _is_shifted(was.missing, old.rows, now.missing, new.rows):
        shares = was.missing / old.rows, now.missing / new.rows
        yield "missing", *shares, "missing in {:.1%} → {:.1%} of the rows".format(*shares)
    sizes = old.rows - was.missing, new.rows - now.missing
    if not all(sizes) or "identifier" in (was.kind, now.kind):
        return
    if was.kind == now.kind == "datetime":
        spans = [[str(day).removesuffix("T00:00:00") for day in (c.min, c.max)] for c in (was, now)]
        if spans[0] != spans[1]:
            yield "range", spans[0], spans[1], " → ".join(map(" to ".join, spans))
    elif was.kind == now.kind == "number" and max(was.distinct, now.distinct) > _FEW_VALUES:
        yield from _of_numbers(old, new, was, now, sizes)
    elif was.kind == now.kind and was.counts and now.counts:
        yield from _of_labels(was, now, sizes)


def _of_numbers(
    old: FileProfile,
    new: FileProfile,
    was: ColumnProfile,
    now: ColumnProfile,
    sizes: tuple[int, int],
) -> Iterator[Shift]:
    first, second = old.quartiles.get(was.name), new.quartiles.get(now.name)
    if first and second:
        spreads = first[2] - first[0], second[2] - second[0]
        # For a bell curve, a median's standard error is 0.93 of the quartiles' distance over √n,
        # and that of the distance's logarithm is 1.17 over √n.
        error = 0.93 * math.hypot(*(s / math.sqrt(n) for s, n in zip(spreads, sizes, strict=True)))
        is_whole = was.whole and now.whole  # then a median jumps by 1 at the least
        least = max(_STANDARD_ERRORS * error, _LEAST_OF_SPREAD * max(spreads), bool(is_whole))
        factor = max(math.exp(_STANDARD_ERRORS * 1.17 * math.hypot(*(n**-0.5 for n in sizes))), 1.5)
        if abs(second[1] - first[1]) > least:
            yield "median", first[1], second[1], f"median {' → '.join(both(first[1], second[1]))}"
            return
        if max(spreads) > factor * min(spreads) + bool(is_whole):
            halves = (f"{shown(each[0])} to {shown(each[2])}" for each in (first, second))
            yield "quartiles", first, second, f"the middle half {' → '.join(halves)}"
            return
    ends = [end for c in (was, now) for end in (c.min, c.max) if isinstance(end, int | float)]
    if len(ends) == 4:
        widths = sorted([ends[1] - ends[0], ends[3] - ends[2]])
        if widths[1] > 10 * widths[0] or ends[1] < ends[2] or ends[3] < ends[0]:
            said = "from {} to {} → from {} to {}".format(*map(shown, ends))
            yield "range", ends[:2], ends[2:], said


def _of_labels(was: ColumnProfile, now: ColumnProfile, sizes: tuple[int, int]) -> Iterator[Shift]:
    before, after = ({_label(v): n for v, n in c.counts or []} for c in (was, now))
    # Beyond the commonest labels, one that is not listed may yet be there.
    is_whole = len(before) == was.distinct and len(after) == now.distinct
    came, went = [v for v in after if v not in before], [v for v in before if v not in after]
    if is_whole and (came or went):
        said = [f"now has {named(came)}"] * bool(came) + [f"no longer has {named(went)}"] * bool(
            went
        )
        yield "values", went, came, ", and ".join(said)
    counts = {label: (before[label], n) for label, n in after.items() if label in before}
    shares = {
        label: (a / sizes[0], b / sizes[1])
        for label, (a, b) in counts.items()
        if _is_shifted(a, sizes[0], b, sizes[1])
    }
    if shares:
        label = max(shares, key=lambda each: abs(shares[each][1] - shares[each][0]))
        old, new = shares[label]
        yield "share", {label: old}, {label: new}, f"`{label}` in {old:.1%} → {new:.1%} of the rows"


def _is_shifted(before: int, of_before: int, after: int, of_after: int) -> bool:
    if not (of_before and of_after):
        return False
    pooled = (before + after) / (of_before + of_after)
    error = math.sqrt(pooled * (1 - pooled) * (1 / of_before + 1 / of_after))
    return abs(after / of_after - before / of_before) > max(_STANDARD_ERRORS * error, _LEAST_SHARE)


def _label(value: Any) -> str:
    """One gap makes floats of whole numbers."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _name(file: FileProfile) -> str:
    sheets = file.read_with.sheets if file.read_with else []
    return PurePosixPath(file.path).name + f" ({', '.join(sheets)})" * bool(sheets)
