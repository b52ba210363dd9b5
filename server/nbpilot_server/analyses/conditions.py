"""A spec's conditions: checked against the table, as pandas, and in words."""

import calendar
import re
from collections.abc import Sequence
from datetime import date, datetime
from difflib import get_close_matches

from nbpilot_protocols import markdown
from nbpilot_protocols.profile import ColumnProfile
from nbpilot_protocols.specs import Condition, Value
from nbpilot_server import roles
from nbpilot_server.analyses import codes, companions
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.wording import listing
from nbpilot_server.errors import Unanswerable
from nbpilot_server.language.codes import has_rival, spellings_of
from nbpilot_server.table import Table, holds_numbers, labels

_WORDS = {
    "==": "is",
    "!=": "is not",
    ">": "is above",
    "<": "is below",
    ">=": "is at least",
    "<=": "is at most",
    "in": "is",
    "not_in": "is not",
    "between": "is from",
    "contains": "contains",
    "missing": "is missing",
    "not_missing": "is not missing",
}
_DATE_WORDS = {">": "is after", "<": "is before", ">=": "is on or after", "<=": "is on or before"}
_PART_NAMES: dict[str, list[str]] = {
    "weekday": ["", *calendar.day_name],
    "month": list(calendar.month_name),
}


def resolve(conditions: Sequence[Condition], table: Table) -> list[Condition]:
    """With columns and values as the table spells them."""
    return [_resolved(each, table) for each in conditions]


def mask(conditions: Sequence[Condition], frame: str, table: Table) -> Source:
    """An expression that is true for the rows of `frame` that pass all the conditions."""
    tests = [_test(each, frame, subject_of(each, table)) for each in conditions]
    needs_brackets = [len(tests) > 1 and not test.endswith(")") for test in tests]
    return Source(
        " & ".join(f"({t})" if b else t for t, b in zip(tests, needs_brackets, strict=True))
    )


def subject_of(condition: Condition, table: Table) -> ColumnProfile:
    """The column that is tested: a companion, for a word among numbers or for an instant."""
    column = table.columns[condition.column]
    if column.written and _is_of_words(condition, column):
        return column.written
    has_offset = any(re.search(r"\d:\d\d.*(Z|[+-]\d\d:?\d\d)$", str(v)) for v in condition.values)
    return companions.instants(column) if has_offset else column


def date_part(dates: str, part: str) -> str:
    return f"({dates}.dt.day_of_week + 1)" if part == "weekday" else f"{dates}.dt.{part}"


def describe(conditions: Sequence[Condition]) -> str:
    """In markdown: "`region` is `North` and `age` is above 30"."""
    return listing(map(_described, conditions), limit=len(conditions))


def scope(conditions: Sequence[Condition]) -> str:
    """To end a phrase with; empty if there are no conditions."""
    return f", in the rows where {describe(conditions)}" if conditions else ""


def is_day(value: object) -> bool:
    return bool(re.fullmatch(r"\d{4}-\d\d-\d\d", str(value)))


def _is_of_words(condition: Condition, column: ColumnProfile) -> bool:
    """Of a resolved condition on a column that has its cells as text too."""
    if condition.op in ("missing", "not_missing", "contains"):
        return True
    texts = [value for value in condition.values if isinstance(value, str)]
    return any(holds_numbers(column) or not re.match(r"\d{4}-\d", text) for text in texts)


def _as_written(condition: Condition, column: ColumnProfile) -> Condition | None:
    """If it names a word among numbers or dates, or one of a number's spellings."""
    if not column.written or condition.part or condition.op not in ("==", "!=", "in", "not_in"):
        return None
    words = [word for word, _ in column.words]
    known = list(dict.fromkeys([*words, *labels(column.written)]))

    def spelt(value: Value) -> list[str]:
        if not isinstance(value, str):
            return spellings_of(value, column) or [str(value)]
        alike = [text for text in known if text.casefold() == value.strip().casefold()]
        return [value] if value in known else alike[:1]

    found = [spelt(value) for value in condition.values]
    named = [
        texts[0]
        for texts, v in zip(found, condition.values, strict=True)
        if texts and isinstance(v, str)
    ]
    if not all(found) or not any(t in words or has_rival(t, column) for t in named):
        return None
    values: list[Value] = [text for texts in found for text in texts]
    return condition.replace(value=values if isinstance(condition.value, list) else values[0])


def _resolved(condition: Condition, table: Table) -> Condition:
    column = table.column(condition.column, "`where`")
    condition = condition.replace(column=column.name)
    op, is_date = condition.op, column.kind == "datetime"
    if not condition.values:
        return condition
    if condition.part and not is_date:
        raise Unanswerable(f"`part` needs dates, which {column.name!r} does not hold.")
    if as_written := _as_written(condition, column):
        return as_written
    if op == "contains":
        if (is_date or holds_numbers(column) or column.kind == "boolean") and not column.written:
            raise Unanswerable(f"`contains` needs text, which {column.name!r} does not hold.")
        return condition.replace(value=str(condition.value))
    if is_date and not condition.part:
        return _on_dates(condition)
    if condition.part or holds_numbers(column):
        values = [_number(value, column) for value in condition.values]
    elif op in ("==", "!=", "in", "not_in"):
        values = [_label(value, column) for value in condition.values]
        if op in ("==", "in") and not table.main.sample:  # a sample may lack a rare label
            _require_one(values, column)
    else:
        raise Unanswerable(f"`{op}` needs numbers or dates, which {column.name!r} does not hold.")
    return condition.replace(value=values if isinstance(condition.value, list) else values[0])


def _number(value: Value, column: ColumnProfile) -> Value:
    if isinstance(value, str) and re.fullmatch(r"-?\d+(\.\d+)?", value):
        return float(value) if "." in value else int(value)
    if isinstance(value, str) and column.codes:
        return codes.of_label(value, column)
    if isinstance(value, str):
        raise Unanswerable(f"{column.name!r} is tested against {value!r}, which is not a number.")
    return int(value) if isinstance(value, bool) else value


def _label(value: Value, column: ColumnProfile) -> Value:
    known, wanted = labels(column), str(value).strip().casefold()
    alike: list[Value] = [label for label in known if str(label).casefold() == wanted]
    if column.kind == "boolean" or roles.yes_value(column) is not None:
        alike += [label for label in known if roles.truth(label) == roles.truth(value) is not None]
    if value in alike or not alike:
        return value if column.kind == "boolean" else str(value)
    return alike[0]


def _require_one(values: list[Value], column: ColumnProfile) -> None:
    known = labels(column)
    if len(known) >= column.distinct and not any(value in known for value in values):
        near = get_close_matches(str(values[0]), map(str, known)) or known[:8]
        raise Unanswerable(
            f"No row has {values[0]!r} in {column.name!r}. It holds {', '.join(map(repr, near))}"
            + (", among others." if len(near) < len(known) else ".")
        )


def _on_dates(condition: Condition) -> Condition:
    """A year or a month stands for all its days."""
    spans = [_span(value, condition.column) for value in condition.values]
    (first, last), end = spans[0], spans[-1][1]
    if condition.op == "between" or (condition.op == "==" and first != last):
        return condition.replace(op="between", value=[first, end])
    if condition.op in ("<", ">=", ">", "<="):
        return condition.replace(value=first if condition.op in ("<", ">=") else last)
    if any(start != stop for start, stop in spans):
        raise Unanswerable(f"`{condition.op}` on {condition.column!r} takes days, not periods.")
    return condition


def _span(value: Value, name: str) -> tuple[str, str]:
    text = str(value)
    try:
        if match := re.fullmatch(r"(\d{4})(?:-(\d\d))?", text):
            year, first, last = int(match[1]), int(match[2] or 1), int(match[2] or 12)
            end = date(year, last, calendar.monthrange(year, last)[1])
            return str(date(year, first, 1)), str(end)
        if re.match(r"\d{4}-", text) and datetime.fromisoformat(text):
            return text, text
    except ValueError:
        pass
    raise Unanswerable(f"{name!r} holds dates, and {value!r} is none: write one as 2024-06-30.")


def _test(condition: Condition, frame: str, column: ColumnProfile) -> str:
    subject, values = f"{frame}[{literal(column.name)}]", condition.values
    if condition.part:
        subject = date_part(subject, condition.part)
    elif column.kind == "datetime" and values and all(map(is_day, values)):
        subject += ".dt.normalize()"
    if column.kind == "datetime" and not condition.part and condition.op in ("in", "not_in"):
        moments = f"pd.DatetimeIndex({literal(values)}, tz={frame}[{literal(column.name)}].dt.tz)"
        return "~" * (condition.op == "not_in") + f"{subject}.isin({moments})"
    match condition.op:
        case "missing":
            return f"{subject}.isna()"
        case "not_missing":
            return f"{subject}.notna()"
        case "contains":
            return (
                f"{subject}.str.contains({literal(values[0])}, case=False, regex=False, na=False)"
            )
        case "between":
            return f"{subject}.between({literal(values[0])}, {literal(values[1])})"
        case "in":
            return f"{subject}.isin({literal(values)})"
        case "not_in":
            return f"~{subject}.isin({literal(values)})"
        case "!=" if column.kind != "datetime" and column.dtype != "str":
            return f"~{subject}.isin({literal(values)})"  # `!=` would lose a nullable type's gaps
        case "==" if isinstance(values[0], bool):
            return f"{subject}.eq({values[0]})"
    return f"{subject} {condition.op} {literal(values[0])}"


def _described(condition: Condition) -> str:
    subject, part = markdown.code(condition.column), condition.part
    words = _WORDS | _DATE_WORDS if isinstance(condition.value, str) else _WORDS
    joiner = " to " if condition.op == "between" else " or "
    shown = joiner.join(_shown(value, part) for value in condition.values)
    return f"{f'the {part} of ' if part else ''}{subject} {words[condition.op]} {shown}".strip()


def _shown(value: Value, part: str | None) -> str:
    names = _PART_NAMES.get(part or "", [])
    if isinstance(value, int) and 0 < value < len(names):
        return names[value]
    if isinstance(value, str | bool):
        return markdown.code(value)
    return f"{value:,}" if abs(value) >= 10_000 else str(value)
