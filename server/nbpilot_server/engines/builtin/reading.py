"""Reads a problem, or a later message, into specs, or into the question to ask about it."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from nbpilot_protocols.request import Answer, Run
from nbpilot_protocols.specs import MOST_SPECS, Explore, Predict, Reading, Spec, read_specs
from nbpilot_protocols.wire import ProtocolError
from nbpilot_server.analyses import registry
from nbpilot_server.analyses.predict.history.raw import together
from nbpilot_server.engines.builtin import glossary, questions
from nbpilot_server.engines.builtin.clauses import read_text
from nbpilot_server.engines.builtin.notebook import in_words
from nbpilot_server.errors import Unanswerable, Undecided
from nbpilot_server.language.names import Names
from nbpilot_server.table import Table

LONGEST_PROBLEM = 2000

_ABOUT_THE_WORK = re.compile(
    r"(?i)\s*(?:why|explain|define|what (?:is|are) an? |what does .* mean\W*$|what is meant"
    r"|how (?:good|accurate|reliable|important)\b)"
)
_SPECS = re.compile(r'\s*(\[\s*)?\{\s*"')
_ORDER = re.compile(
    r"(?is)\s*(?:(?:can|could|would) you |(?![^?]*\?))(?:(?:please|now) )*"
    r"(?:add|change|delete|drop|exclude|leave out|plot|re(?:do|fit|move|name|place|run|train)|use) "
)


class Message(NamedTuple):
    reading: Reading
    changes: int | None = None
    """Which of the earlier specs it changes, if it does not add any."""
    asks_for_work: bool = False
    """If so, pages that share a word with it would be no answer."""


def read_run(run: Run, table: Table) -> Reading:
    """Flags beat the words. Raises `Unanswerable` when no answer of the user's would help."""
    if run.specs:
        model = _first_model(run.specs)
        if run.options.target not in (None, getattr(model, "target", None)):
            raise Unanswerable("--target does not agree with the spec: give the target there.")
        return _complete(_flagged(run.specs, run, table), [], table, run.answers)
    problem, target = run.problem, run.options.target
    for answer in filter(questions.is_about_the_words, run.answers):
        problem, target = _answered(problem, target, answer.question, answer.answer.strip(), table)
    if len(problem) > LONGEST_PROBLEM:
        return Reading(question=questions.too_long(LONGEST_PROBLEM))
    text = read_text(problem, table)
    if text.unread:
        return questions.about(problem, text, table)
    specs = _with_or_without_a_model(text.specs, target, bool(run.goals or run.options.metric))
    for index, spec in enumerate(specs):
        if spec.kind == "predict" and (not spec.target or (target and spec is _first_model(specs))):
            said = (
                problem[text.described[0].start : text.described[-1].end] if text.described else ""
            )
            name = target or questions.withheld(table) or glossary.column_for(said, table)
            if name not in table.columns and name not in together(table).columns:
                return questions.which_target(text, name, table)
            specs[index] = spec.replace(target=name)
            text.notes += [f'"{said}" was read as {name}.'] * bool(said)
    return _complete(_flagged(specs, run, table), text.notes, table, run.answers)


def read_message(
    message: str, earlier: Sequence[Spec], table: Table, replaces: bool = False
) -> Message:
    """With `replaces`, a question of the same kind changes the last, unless it says "also"."""
    if _SPECS.match(message):
        return Message(_given(message, table), None, True)
    if len(message) > LONGEST_PROBLEM:
        return Message(Reading(question=questions.too_long(LONGEST_PROBLEM)))
    if _ABOUT_THE_WORK.match(message):
        return Message(Reading(question="It cannot tell why, or explain."))
    text = read_text(message, table, earlier, is_message=True)
    asks_for_work = text.is_of_the_data or bool(_ORDER.match(message))
    new, changed = text.specs[len(earlier) :], sorted({i for i in text.changed if i < len(earlier)})
    if text.unread or not (new or changed):
        return Message(questions.about(message, text, table, earlier), None, asks_for_work)
    if any(spec.kind == "predict" and not spec.target for spec in new):
        return Message(Reading(question="Name one column to predict."), None, asks_for_work)
    if len(changed) + bool(new) > 1:
        return Message(Reading(question="Ask for one change at a time."), None, True)
    is_instead = re.search(r"(?i)\binstead\b", message) or (
        replaces and not re.search(r"(?i)\b(also|too|as well|add)\b", message)
    )
    changes = changed[0] if changed else None
    if len(new) == 1 and earlier and is_instead and new[0].kind == earlier[-1].kind:
        changes, new = len(earlier) - 1, [new[0].replace(where=new[0].where or earlier[-1].where)]
    try:
        reading = _complete(new or [text.specs[changed[0]]], text.notes, table)
    except Unanswerable as reason:
        return Message(Reading(question=str(reason)), None, True)
    if reading.question:
        options = f" Ask again, and say which: {', '.join(reading.options)}."
        return Message(reading.replace(question=reading.question + options), None, True)
    if changes is not None and reading.specs == [earlier[changes]]:
        return Message(Reading(question="That is how it was done already."), None, asks_for_work)
    return Message(reading, changes, True)


def _given(message: str, table: Table) -> Reading:
    """A message of specs in JSON, which add sections."""
    try:
        reading = _complete(read_specs(json.loads(message)), [], table)
    except json.JSONDecodeError as error:
        return Reading(question=f"That is not valid JSON ({error}).")
    except (ProtocolError, Unanswerable) as reason:
        return Reading(question=str(reason))
    options = f" Say which in the spec: {', '.join(reading.options)}." * bool(reading.options)
    return reading.replace(question=reading.question and reading.question + options)


def _answered(
    problem: str, target: str | None, question: str, answer: str, table: Table
) -> tuple[str, str | None]:
    """An answer names the target, or a column for the unread words, or is a new wording."""
    columns = (
        [answer]
        if answer in table.columns
        else Names(table).columns_called(re.sub(r"(?i)^the ", "", answer))
    )
    if questions.WHICH_TARGET in question:
        if re.search(r"(?i)\b(explore|no target|none)\b", answer):
            return problem, questions.EXPLORE
        if len(columns) == 1 or len(answer.split()) == 1:
            return problem, columns[0] if len(columns) == 1 else answer
        return answer, None
    unread = read_text(problem[:LONGEST_PROBLEM], table).unread
    if len(columns) == 1 and unread and unread[0].tokens:
        start, end = questions.phrases(problem, unread[0])[0]
        return problem[:start] + columns[0] + problem[end:], target
    return answer, target


def _with_or_without_a_model(specs: list[Spec], target: str | None, is_scored: bool) -> list[Spec]:
    """A target or a metric asks for a model, in the place of a vague "analyse this"."""
    if target == questions.EXPLORE:
        where = [each for spec in specs for each in spec.where]
        others: list[Spec] = [spec for spec in specs if spec.kind != "predict"]
        return others or [Explore(where=where)]
    if _first_model(specs) or not (target or is_scored):
        return specs or [Explore()]
    match specs:
        case [Explore(columns=[], focus=[], topics=[]) as vague]:
            return [Predict(target="", where=vague.where, exclude=vague.exclude)]
    return [*specs, Predict(target="")]


def _first_model(specs: Sequence[Spec]) -> Spec | None:
    return next((spec for spec in specs if spec.kind == "predict"), None)


def _flagged(specs: Sequence[Spec], run: Run, table: Table) -> Iterator[Spec]:
    options = run.options
    left_out = together(table).names(options.exclude, "--exclude") if options.exclude else []
    for spec in specs:
        changes: dict[str, Any] = {}
        if spec is _first_model(specs):
            flags = {
                "metric": options.metric,
                "split": options.split,
                "positive_class": options.positive_class,
            }
            changes = {name: flag for name, flag in flags.items() if flag is not None}
        if hasattr(spec, "exclude") and left_out:
            names = dict.fromkeys([*spec.exclude, *left_out])
            changes["exclude"] = [name for name in names if name != getattr(spec, "target", None)]
        for field in ("features", "keep", "terms", "adjust"):
            if inputs := getattr(spec, field, None):
                changes[field] = [name for name in inputs if name not in left_out]
        if changes.get("terms") == []:
            raise Unanswerable("--exclude leaves the regression with no term.")
        yield spec.replace(**changes)


def _settled(spec: Spec, table: Table, answers: Sequence[Answer]) -> Spec:
    try:
        return registry.resolve(spec, table)
    except Undecided as matter:
        said = [each.answer.strip() for each in answers if each.question == str(matter)]
        if not said or not (fields := matter.settle(said[-1])):
            raise
        others = [each for each in answers if each.question != str(matter)]
        return _settled(spec.replace(**fields), table, others)


def _complete(
    specs: Iterable[Spec], notes: list[str], table: Table, answers: Sequence[Answer] = ()
) -> Reading:
    specs = list(specs)
    try:
        resolved = [_settled(spec, table, answers) for spec in specs]
    except Undecided as matter:
        return Reading(specs=specs, question=str(matter), options=matter.options)
    resolved = [spec for index, spec in enumerate(resolved) if spec not in resolved[:index]]
    if len(resolved) > MOST_SPECS:
        raise Unanswerable(f"One notebook answers at most {MOST_SPECS} questions.")
    descriptions = list(map(in_words, resolved))
    return Reading(specs=resolved, descriptions=descriptions, notes=list(dict.fromkeys(notes)))
