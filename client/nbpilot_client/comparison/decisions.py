"""How what was asked, what was chosen and the code differ."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

from nbpilot_client.comparison.change import Change, cited, differing
from nbpilot_client.comparison.side import Side, StepKey
from nbpilot_client.store import outdated

_OF_TASK = {"kind": "Task", "target": "Target", "metric": "Metric", "validation": "Split"}
_LINE_CHARACTERS = 70


def changes(old: Side, new: Side) -> Iterator[Change]:
    yield from differing("setting", _settings(old), _settings(new))
    # A rerun that moved the date has no problem: its specs say it all.
    if old.ledger.run.problem and new.ledger.run.problem:
        problems = [{"Problem": f"“{side.ledger.run.problem}”"} for side in (old, new)]
        yield from differing("setting", problems[0], problems[1])
    yield from _of_specs(old, new)
    yield from _left_out(old, new)
    yield from differing("edit", _edits(old), _edits(new), "The step “{}”")
    yield from _of_method(old, new)
    yield from _of_code(old, new)
    before, after = _libraries(old), _libraries(new)
    shared = before.keys() & after.keys()  # one that only one run imports is a matter of its code
    versions = [{name: each[name] for name in sorted(shared)} for each in (before, after)]
    yield from differing("library", versions[0], versions[1])


def _settings(side: Side) -> dict[str, Any]:
    ledger, task = side.ledger, side.result.task
    options, read_as = ledger.run.options, ledger.started.read_as
    return {
        "Engine": side.result.engine,
        "Planning": "replayed as it was" if ledger.is_rerun else "for this data",
        **{label: getattr(task, part, None) for part, label in _OF_TASK.items()},
        "Seed": options.seed,
        "Time budget": options.time_budget,
        "Reading": read_as and read_as.wire(),
    }


def _of_specs(old: Side, new: Side) -> Iterator[Change]:
    for label in {**old.specs, **new.specs}:
        before, after = (s.specs[label].wire() if label in s.specs else None for s in (old, new))
        if before and after:
            yield from differing("spec", before, after, f"`{{}}` of the spec ({label})")
        else:
            text = f"{'A new' if after else 'No longer a'} spec: {label}."
            yield Change(kind="spec", name=label, before=before, after=after, text=text)


def _left_out(old: Side, new: Side) -> Iterator[Change]:
    """A reason's figures move with every row, so only its first word counts."""
    were, now = old.result.excluded_columns, new.result.excluded_columns
    for name in {**were, **now}:
        before, after = were.get(name), now.get(name)
        if before and after and before.partition(":")[0] == after.partition(":")[0]:
            continue
        if after:
            text = f"`{name}` is now left out ({after})" + f", and was as {before}" * bool(before)
        else:
            text = f"`{name}` is no longer left out (it was: {before})"
        yield Change(kind="left out", name=name, before=before, after=after, text=f"{text}.")


def _edits(side: Side) -> dict[str, str]:
    ledger = side.ledger
    marks = {cell.step: "edited by hand" for cell in outdated.edited_cells(ledger)}
    marks |= dict.fromkeys(ledger.skipped, "skipped")
    return {outdated.title_of_step(ledger, step): mark for step, mark in marks.items()}


def _of_method(old: Side, new: Side) -> Iterator[Change]:
    """A cell may choose a model or a test as it runs, and only the prose then says which."""
    were, now = _method(old), _method(new)
    for key in (key for key in now if key in were):
        gone, came = (
            [text for gist, text in ours[key].items() if gist not in theirs[key]]
            for ours, theirs in ((were, now), (now, were))
        )
        if gone or came:
            before, after = " ".join(gone), " ".join(came)
            text = f"The method of {new.place(key)}: {cited(before)} → {cited(after)}"
            yield Change(kind="method", name=key[1], before=before, after=after, text=text)


def _method(side: Side) -> dict[StepKey, dict[str, str]]:
    """The sentences that the report has under its method, by their words alone."""
    steps: dict[StepKey, dict[str, str]] = {}
    summaries = {cell.id for cell in side.ledger.draft.summaries}
    for cell in side.ledger.draft.cells.values():
        if cell.kind == "markdown" and cell.part == "method" and cell.id not in summaries:
            text = re.sub(r"(?m)^[#|].*|^- |\*\*|\\(?=[\W_])", "", cell.source)
            sentences = filter(None, map(str.strip, re.split(r"(?<=[.?]) |\n", text)))
            # A model card repeats the answer, and which columns led is a finding too.
            own = (each for each in sentences if each.replace("`", "") not in side.result.answer)
            said = {_but_numbers(re.sub("`[^`]*`", "", each)): each for each in own}
            steps.setdefault(side.key_of(cell.step), {}).update(said)
    return steps


def _of_code(old: Side, new: Side) -> Iterator[Change]:
    were, now = _code(old), _code(new)
    alone = (old.sections.keys() ^ new.sections.keys()) if old.sections and new.sections else set()
    edited = {*_edits(old), *_edits(new)}
    resized = []
    for key in {**were, **now}:
        section, step = key
        before, after = were.get(key, []), now.get(key, [])
        # A file's new name is no change of code.
        matcher = SequenceMatcher(None, [*map(old.nameless, before)], [*map(new.nameless, after)])
        edits = [edit for edit in matcher.get_opcodes() if edit[0] != "equal"]
        if not edits or section in alone:
            continue
        side = new if after else old
        where = side.place(key)
        gone = [line for _, start, end, _, _ in edits for line in before[start:end]]
        came = [line for *_, start, end in edits for line in after[start:end]]
        if not (before and after):
            text = f"{'A new' if after else 'No longer the'} step {where}."
        elif (
            section
            and side.titles[key] not in edited
            and _but_numbers(*gone) == _but_numbers(*came)
        ):
            resized.append((where, gone, came))  # as built-in code is, with every new row
            continue
        else:
            more = max(len(gone), len(came)) - 1
            rest = f", and {more} more line{'s' * (more > 1)}" * bool(more)
            text = f"The code of {where}: {_first_lines(gone, came)}{rest}."
        yield Change(kind="code", name=step, before=gone, after=came, text=text)
    if resized:
        places, gone, came = ([*part] for part in zip(*resized, strict=True))
        text = f"Only numbers differ in the code of {', '.join(places)}."
        yield Change(kind="numbers", name="code", before=gone, after=came, text=text)


def _but_numbers(*lines: str) -> str:
    return re.sub(r"[-+]?\b\d+(?:[,._]\d+)*", "", "\n".join(lines))


def _code(side: Side) -> dict[StepKey, list[str]]:
    steps: dict[StepKey, list[str]] = {}
    for cell in side.ledger.draft.cells.values():
        if cell.kind == "code":
            lines = filter(str.strip, cell.source.splitlines())
            steps.setdefault(side.key_of(cell.step), []).extend(lines)
    return steps


def _first_lines(*sides: list[str]) -> str:
    """Of code rather than comment, and from shortly before where they part."""
    firsts = (min(lines, key=lambda line: line.lstrip()[0] == "#", default="") for lines in sides)
    lines = [line.strip().replace("`", "") for line in firsts]
    alike = next((at for at, (a, b) in enumerate(zip(*lines, strict=False)) if a != b), 0)
    start = alike - _LINE_CHARACTERS // 3 if alike > _LINE_CHARACTERS * 2 // 3 else 0
    end = start + _LINE_CHARACTERS
    return " → ".join(
        f"`{'…' * bool(start)}{line[start:end]}{'…' * bool(line[end:])}`" if line else "nothing"
        for line in lines
    )


def _libraries(side: Side) -> dict[str, str]:
    assert side.ledger.ended
    return side.ledger.run.options.libraries | side.ledger.ended.environment
