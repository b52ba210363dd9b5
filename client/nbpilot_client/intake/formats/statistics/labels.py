"""Decides whether a labelled column holds its labels or its numbers, and says what is missing."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from nbpilot_client.intake.cells import name_key, tidy_name
from nbpilot_client.intake.code import Conversion, Script, literal, wrapped
from nbpilot_client.intake.errors import counted, cut, listed
from nbpilot_client.intake.formats.statistics.codebook import Code, Codebook, written
from nbpilot_client.intake.raw import Expected

_NO_ANSWER = re.compile(
    r"(?i)[\W\d]*(refus(ed|al|e)|declined?|(don.?t|do not) know|dk|n/?a|iap|missing|unknown"
    r"|no (answer|response|reply|opinion)|(in|not )applicable|does not apply|skipped|prefer not"
    r"|not (asked|answered|stated|ascertained|reported|available|known|sure|in universe)|niu"
    r"|(can.?t|cannot) (choose|say)|wei(ß|ss) nicht|keine angabe|verweigert|trifft nicht zu"
    r"|ne sait pas|refus|sans réponse|no sabe|no contesta|não sabe|non sa|weet niet"
    r"|不知道|拒绝回答|不适用|わからない|無回答)(\W.*)?"
)
_SHOWN = 8
_FEW = 2  # columns, which read better without a loop


@dataclass(frozen=True)
class _Labelled:
    """A column, and those of its labels that say more than the stored value does."""

    name: str
    counts: Mapping[Code, int]
    labels: dict[Code, str]
    is_numeric: bool

    @cached_property
    def answers(self) -> dict[Code, str]:
        """Between two other answers, "Not sure" is the middle of a scale."""
        sure = {code for code, label in self.labels.items() if not _NO_ANSWER.fullmatch(label)}
        return {
            code: label
            for code, label in self.labels.items()
            if code in sure or (self.is_numeric and {code - 1, code + 1} <= sure)
        }

    @property
    def unlabelled(self) -> list[Code]:
        return sorted(code for code in self.counts if code not in self.labels)

    def holds_amounts(self) -> bool:
        """As an age with `89 or older` does, or a scale with labels only at its ends."""
        answers, unlabelled = self.answers, self.unlabelled
        if not (self.is_numeric and unlabelled):
            return False
        if len(unlabelled) >= len(answers) or any(code % 1 for code in unlabelled):
            return True
        return 2 * sum(min(answers) < code < max(answers) for code in unlabelled) >= len(answers)


def declared_missing(codebook: Codebook) -> list[str]:
    """Warnings. The readers have already blanked these values."""
    return [
        f"Column {name!r}: {counted(sum(counts.values()), 'value')} that the file declares "
        f"missing: {_tallied(counts, codebook.labels.get(name, {}))}."
        for name, declared in codebook.missing.items()
        if (counts := {code: count for code, count in declared.items() if count})
    ]


def apply_labels(
    script: Script, codebook: Codebook, expected: Expected
) -> tuple[dict[str, dict[str, int | float]], list[str]]:
    """Gives the number of each label, by column, and warnings."""
    codes, warnings, plain, partial = {}, [], {}, {}
    for name, key in codebook.label_sets.items():
        if script.table[name].dtype.kind == "M" or not script.table[name].count():
            continue
        column = _labelled(name, script.table[name], codebook)
        if not _takes_labels(column, expected):
            warnings += _keep_numbers(script, column)
            continue
        if column.unlabelled:
            partial[name] = key, {code: written(code) for code in column.unlabelled}
        else:
            plain[name] = key
        warnings += _doubts(column)
        codes[name] = _codes(column)
    for name, (key, rest) in partial.items():
        script.run(f"labels = value_labels[{literal(key)}] | {wrapped(rest)}")
        script.convert({name: Conversion(".map(labels)")})
    _map_labels(script, plain)
    return codes, warnings


def _map_labels(script: Script, keys: dict[str, str]) -> None:
    if len(keys) <= _FEW:
        script.convert(
            {n: Conversion(f".map(value_labels[{literal(k)}])") for n, k in keys.items()}
        )
        return
    if list(keys) == list(keys.values()):
        loop, key = f"for column in {wrapped(list(keys))}", "column"
    else:
        loop, key = f"for column, labels in {wrapped(keys)}.items()", "labels"
    script.run(f"{loop}:\n    df[column] = df[column].map(value_labels[{key}])")


def _labelled(name: str, values: pd.Series, codebook: Codebook) -> _Labelled:
    is_numeric = values.dtype.kind in "iuf"
    counts: dict[Code, int] = values.value_counts().to_dict()
    counts.pop("", None)
    labels = {
        code: tidy_name(label)
        for code, label in codebook.labels[name].items()
        if isinstance(code, str) != is_numeric and code not in codebook.missing.get(name, {})
    }
    telling = {code: label for code, label in labels.items() if label not in ("", written(code))}
    return _Labelled(name, counts, dict(sorted(telling.items())), is_numeric)


def _takes_labels(column: _Labelled, expected: Expected) -> bool:
    """The user decides; then the file that this one is read like; then the labels."""
    kinds = {name_key(name): kind for name, kind in expected.read_as.kinds.items()}
    holds = {name_key(name): each.holds for name, each in expected.spellings.items()}
    key = name_key(column.name)
    if key in kinds and column.is_numeric:
        return kinds[key] not in ("number", "identifier")
    are_figures = all(re.search(r"\d", label) for label in column.answers.values())
    if holds.get(key) == "text":
        return True
    if holds.get(key) == "number" and not are_figures:
        return False
    return not column.holds_amounts()


def _keep_numbers(script: Script, column: _Labelled) -> list[str]:
    """A code for no answer would spoil every mean, and many files do not declare it missing."""
    name, answers, warnings = column.name, column.answers, []
    amounts = [*column.unlabelled, *answers]
    used = {code: column.counts[code] for code in column.labels if code in column.counts}
    gaps = {
        code: count
        for code, count in used.items()
        if code not in answers and not (amounts and min(amounts) < code < max(amounts) < 100)
    }
    if gaps:
        script.convert({name: Conversion(f'.replace({literal(list(gaps))}, float("nan"))')})
        warnings.append(
            f"Column {name!r}: {counted(sum(gaps.values()), 'value')} labelled as no answer "
            f"became missing: {_tallied(gaps, column.labels)}."
        )
    if kept := {code: count for code, count in used.items() if code not in gaps}:
        warnings.append(
            f"Column {name!r} was read as numbers, including those that have a label: "
            f"{_tallied(kept, column.labels)}."
        )
    return warnings


def _doubts(column: _Labelled) -> list[str]:
    warnings = []
    if bare := {code: column.counts[code] for code in column.unlabelled}:
        warnings.append(
            f"Column {column.name!r}: values with no label stand for themselves: "
            f"{_tallied(bare, {})}."
        )
    if repeated := _repeated([column.labels[c] for c in column.counts if c in column.labels]):
        warnings.append(
            f"Column {column.name!r}: codes that share a label were merged: {listed(repeated)}. "
            f"`--column-kind {column.name}=number` keeps the codes."
        )
    return warnings


def _codes(column: _Labelled) -> dict[str, int | float]:
    """None if a label has two, or a value none that can be trusted."""
    answers = column.answers
    used = [label for code, label in answers.items() if code in column.counts]
    if not (column.is_numeric and answers) or _repeated(used):
        return {}
    if not all(min(answers) < code < max(answers) for code in column.unlabelled):
        return {}
    scale = answers | {code: written(code) for code in column.unlabelled}
    return {
        scale[code]: code if code % 1 else int(code)
        for code in sorted(scale)
        if code in column.counts or scale[code] not in used
    }


def _repeated(labels: Collection[str]) -> list[str]:
    return sorted(label for label, count in Counter(labels).items() if count > 1)


def _tallied(counts: Mapping[Code, int], labels: Mapping[Code, str]) -> str:
    parts = []
    for code, count in list(counts.items())[:_SHOWN]:
        label = labels.get(code, labels.get(str(code).removeprefix(".")))
        meaning = f" ({cut(tidy_name(label), 60)!r})" if label else ""
        parts.append(f"{written(code)}{meaning} in {counted(count, 'row')}")
    return ", ".join(parts) + f" and {len(counts) - _SHOWN:,} more" * (len(counts) > _SHOWN)
