"""Reads a text sentence by sentence: each is a further spec, or a change to an earlier one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

import orjson
from pydantic import ValidationError

from nbpilot_protocols.specs import Condition, Spec
from nbpilot_server.analyses.predict.history import read as history
from nbpilot_server.analyses.predict.history.raw import together
from nbpilot_server.analyses.predict.read import NoTarget
from nbpilot_server.analyses.registry import ANALYSES
from nbpilot_server.language import codebook, filters, meanings, sources
from nbpilot_server.language.sentence import Sentence, Unread, sentences
from nbpilot_server.language.tokens import Token
from nbpilot_server.language.words import stem_set
from nbpilot_server.table import Table

_AHEAD = "It forecasts an amount or a count for periods ahead, and predicts a column for each row."
_BEYOND = {
    "cause": "It estimates the effect of one column on another, and cannot tell why, or what if.",
    "forecast": _AHEAD,
    "will": _AHEAD,
    "join": "It only joins look-up tables whose key it finds by itself.",
}
_DESPITE_GAPS = re.compile(
    r"(?i)(?:,\s*)?\b(?:despite|ignor(?:e|ing)) (?:the |any )?(?:gaps|missing (?:values|data))\b"
)
_LONGEST_SENTENCE = 100
_PRONOUNS = ("their", "they", "its")
_ASKS_AGAIN = ("and", "also", "about", "now", "then", "same")
_OF_THE_TABLE = ("column", "label", "choice", "span")
_OF_A_QUESTION = ("number", "only", "not", "without", "explore", "predict", "count")


@dataclass
class Text:
    """What the sentences so far have come to."""

    specs: list[Spec]
    is_message: bool = False
    """A later message changes the specs that it starts from, where a problem would add to them."""
    changed: list[int] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)
    described: list[Token] = field(default_factory=list)
    """Words that stood where a prediction's target would."""
    targets: list[str] = field(default_factory=list)
    """The columns that it may be, if several were named."""
    is_of_the_data: bool = False


def read_text(
    text: str, table: Table, earlier: Sequence[Spec] = (), is_message: bool = False
) -> Text:
    if allowing := _DESPITE_GAPS.search(text):
        rest = text.replace(allowing[0], " " * len(allowing[0]))  # the words keep their places
        return _allowing_gaps(read_text(rest, table, earlier, is_message), len(earlier))
    if found := _with_a_history(text, table, earlier, is_message):
        return found
    return _read_sentences(text, table, earlier, is_message)


def _with_a_history(
    text: str, table: Table, earlier: Sequence[Spec], is_message: bool
) -> Text | None:
    """Its own words make or change its spec. The rest may name a column of any of its tables."""
    last = earlier[-1] if earlier else None
    if asked := history.read(text, table):
        found = _read_sentences(asked.rest, together(table), [*earlier, asked.spec], is_message)
    elif not (last and last.kind == "predict" and last.entity):
        return None
    elif asked := history.amend(text, last):
        found = Text([*earlier[:-1], asked.spec], is_message, [len(earlier) - 1])
    else:
        found = _read_sentences(text, together(table), earlier, is_message)
        return found if found.changed and not found.unread else None
    found.notes[:0], found.unread[:0], found.is_of_the_data = asked.notes, asked.unread, True
    return found


def _read_sentences(text: str, table: Table, earlier: Sequence[Spec], is_message: bool) -> Text:
    found, waiting = Text([*earlier], is_message), []
    wholes = sentences(sources.without_places(text, table), table)
    scales = codebook.used_as_numbers([t for each in wholes for t in each.tokens], table)
    if set(scales) - set(table.coded):
        coded = table.with_codes([*dict.fromkeys([*table.coded, *scales])])
        return _using_codes(read_text(text, coded, earlier, is_message), scales, len(earlier))
    if any(len(each.tokens) > _LONGEST_SENTENCE for each in wholes):
        reason = f"A sentence may have at most {_LONGEST_SENTENCE} words and commas."
        return Text([*earlier], unread=[Unread([], reason)])
    for sentence in (clause for each in wholes for clause in _clauses(each)):
        found.is_of_the_data |= sentence.has(*_OF_THE_TABLE)
        if _says_nothing(sentence):
            continue
        try:
            if not _change(sentence, found):
                _add(sentence, found)
        except Unread as unread:
            if found.specs:
                found.unread.append(_explained(unread))
            else:
                waiting.append((sentence, unread))  # "Use only 2024." may come before its question
    for sentence, trouble in waiting:
        if not _change(sentence, found):
            found.unread.append(_explained(trouble))
    return found


def _allowing_gaps(found: Text, earlier: int) -> Text:
    for index, spec in enumerate(found.specs):
        if index >= earlier or index in found.changed:
            found.specs[index] = spec.replace(allow_gaps=True)
    return found


def _using_codes(found: Text, scales: list[str], earlier: int) -> Text:
    """A query's measures say for themselves which columns they need as numbers."""
    for index, spec in enumerate(found.specs):
        named = [name for name in scales if orjson.dumps(name).decode() in spec.model_dump_json()]
        if spec.kind != "query" and (index >= earlier or index in found.changed):
            found.specs[index] = spec.replace(use_codes=[*dict.fromkeys(spec.use_codes + named)])
    return found


def _clauses(sentence: Sentence) -> Iterator[Sentence]:
    """ "Revenue by region and units by product" is two questions."""
    figure = "(sum|mean|median|count|max|min)* (amount|rows)"
    while found := sentence.find(
        f"(by|per) (column|period) (and|comma)+ {figure} (by|per) (column|period)"
    ):
        cut = sentence.tokens.index(found.all("and", "comma")[0])
        if sentence.has("label", "span", "number", "flag"):
            break  # it would not be plain which of them a filter is for
        first, sentence = sentence.copy(), sentence.copy()
        del first.tokens[cut:], sentence.tokens[: cut + 1]
        yield first
    yield sentence


def _says_nothing(sentence: Sentence) -> bool:
    """A greeting, or a remark such as "this is for my boss"."""
    is_aside = sentence.has("aside") and not sentence.has(*_OF_THE_TABLE, *_OF_A_QUESTION)
    return is_aside or all(token.is_a("soft", "comma") for token in sentence.tokens)


def _prepare(sentence: Sentence, found: Text) -> None:
    for token in sentence.all("column"):
        if token.is_guess and not stem_set(token.text) & stem_set(token.column):
            sentence.notes.append(f'"{token.text}" was read as {token.column}.')
    for aside in sentence.matches("'for' aside+"):
        sentence.drop(*aside.tokens)
    filters.read(sentence)
    if found.specs:
        _refer_back(sentence, found.specs[-1])


def _refer_back(sentence: Sentence, last: Spec) -> None:
    """ "How many of those" means the rows of the last query, if a filter alone picked them."""
    opening = takewhile(lambda token: token.is_a("soft", "and"), sentence.tokens)
    those = [*sentence.all("those"), *(token for token in opening if token.word in _PRONOUNS)]
    if not those:
        return
    if last.kind != "query" or last.limit or any(m.where or m.having for m in last.measures):
        raise Unread(those, "Say again which rows are meant.")
    sentence.swap(those[0], those[0].as_a("rows"))
    sentence.tokens[:0] = [those[0].as_a("condition", value=c, column=c.column) for c in last.where]


def _add(sentence: Sentence, found: Text) -> None:
    for analysis in ANALYSES.values():
        attempt = sentence.copy()
        if not analysis.mark(attempt):
            continue
        named = attempt.all("amount", "label", "flag")
        _prepare(attempt, found)
        prepared = attempt.copy()
        try:
            specs = analysis.read(attempt)
        except ValidationError:
            raise Unread(prepared.tokens, "These parts do not make one question.") from None
        except NoTarget as unclear:
            found.specs.append(unclear.spec)
            found.targets += unclear.instead
            found.described += attempt.described
        except Unread as unread:
            raise _with_all_unknown(unread, prepared) from None
        else:
            if not specs:
                continue
            if attempt.described:
                raise Unread(attempt.described)
            found.specs += specs
        found.notes += attempt.notes
        _require_use([token for token in named if token.column not in found.targets], found.specs)
        return


def _require_use(named: list[Token], specs: list[Spec]) -> None:
    """A net under the patterns: no column or value that was named may have got lost in one."""
    used = "".join(spec.model_dump_json() for spec in specs)
    for token in named:
        names = [token.column] if token.column else [*token.value]
        is_date = token.is_a("label", "flag") and '"between"' in used  # "shipped in March"
        if not (
            is_date
            or meanings.names_rows(token.text)
            or any(orjson.dumps(name).decode() in used for name in names)
        ):
            raise Unread([token])


def _with_all_unknown(unread: Unread, sentence: Sentence) -> Unread:
    """A word that nothing knows is the likelier cause of any other trouble."""
    strange = sentence.all("unknown", "quoted", "choice", "letter", "cause", "forecast", "join")
    strange = [token for token in strange if not token.is_a("soft")]
    return Unread(strange) if strange and unread.reason else unread


def _change(sentence: Sentence, found: Text) -> bool:
    """Applies the sentence to the latest spec that can take it. A bare filter is for them all."""
    is_again = not found.is_message and any(t.word in _ASKS_AGAIN for t in sentence.tokens[:2])
    for index in reversed(range(len(found.specs))):
        if not (changed := _amended(sentence, found.specs[index], found)):
            continue
        if is_again and changed.kind == "query":
            found.specs.append(changed)
            return True
        is_a_filter = changed.replace(where=[]) == found.specs[index].replace(where=[])
        found.specs[index] = changed
        found.changed.append(index)
        if found.is_message or not is_a_filter:
            return True
        for other in range(index):
            found.specs[other] = _amended(sentence, found.specs[other], found) or found.specs[other]
        return True
    return False


def _amended(sentence: Sentence, spec: Spec, found: Text) -> Spec | None:
    attempt, analysis = sentence.copy(), ANALYSES[spec.kind]
    try:
        analysis.mark(attempt)
        _prepare(attempt, found)
        where = _without_lifted(attempt, spec.where)
        if _asks_for_rows(attempt) and (spec.kind == "query" or attempt.has("request", "which")):
            return None
        changed: Spec | None = analysis.amend(attempt, spec)
        filters.read_flags(attempt)
        new = filters.conditions(attempt.take("condition"))
        attempt.take("keep" if new else "", "entity" if new else "")
        attempt.finish()
        if changed is None:
            return None
        changed.model_validate(dict(changed))
    except (Unread, ValidationError):
        return None
    found.notes += attempt.notes
    kept = [old for old in where if not any(_replaces(each, old) for each in new)]
    return changed.replace(where=[*kept, *new])


def _asks_for_rows(sentence: Sentence) -> bool:
    return (
        sentence.has("rows")
        and not sentence.has("only", "left_out", "same", "using", "without", "keep")
        and not sentence.find("'instead'|'about'|'now'")
    )


def _without_lifted(sentence: Sentence, where: Sequence[Condition]) -> list[Condition]:
    """ "For all regions", "remove the filter"."""
    for found in sentence.matches("(without|no) ('filter'|'filters') | all (category|period)"):
        if found.has("all") and found.after.is_a("condition"):
            continue
        columns = [token.column for token in found.all("category")]
        lifted = columns or (
            sentence.table.named("datetime") if found.has("period") else sentence.table.columns
        )
        where = [each for each in where if each.column not in lifted]
        sentence.drop(*found.tokens)
    return list(where)


def _replaces(new: Condition, old: Condition) -> bool:
    """ "Only 2024" replaces 2023, but "not the North" adds to "not the South"."""
    is_other_end = {new.op[0], old.op[0]} == {"<", ">"}
    is_alike = (new.column, new.part) == (old.column, old.part)
    return is_alike and (new == old or not (is_other_end or new.op in ("!=", "not_in")))


def _explained(unread: Unread) -> Unread:
    for token in unread.tokens:
        for role, reason in _BEYOND.items():
            if token.is_a(role):
                return Unread(unread.tokens, reason, is_beyond=True)
    choices = [token for token in unread.tokens if token.is_a("choice")]
    if choices:
        return Unread(choices[:1], "It may be any of several columns.", choices[0].value)
    return unread
