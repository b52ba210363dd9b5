"""Decides whether a problem asks for a prediction, and of which column."""

import re

from nbpilot_protocols.request import Run
from nbpilot_protocols.result import Clarification
from nbpilot_server.engines.builtin.mentions import Mention, mentions, resembling
from nbpilot_server.engines.builtin.table import Table

EXPLORE = "No target: explore the data"
_QUESTION = "Which column should be predicted?"

_PREDICTS = re.compile(
    r"\b(?:predict\w*|forecast\w*|classif\w+|regress\w*|target(?: column| variable)?(?: is|:)"
    r"|(?:build|train|fit|make|create)\w* (?:\w+ ){0,3}model)|^\W*model\b|预测|分类|建模",
    re.IGNORECASE,
)
# These ask for a model only when a column follows them.
_MAY_PREDICT = re.compile(
    r"\b(?:estimate|detect|(?:what|which)(?: \w+){0,2} (?:drives?|determines?|explains?"
    r"|influences?|affects?)|drivers of)\b",
    re.IGNORECASE,
)
_INPUTS_FOLLOW = re.compile(
    r"\b(?:from|using|based on|given|with|by|as a function of)\b|[.;!?](?:\s|$)|[，。；]",
    re.IGNORECASE,
)


class Unanswerable(Exception):
    """The built-in engine cannot do this. The message says why, and what can."""


class Unclear(Exception):
    def __init__(self, clarification: Clarification) -> None:
        super().__init__(clarification.question)
        self.clarification = clarification


def find_target(text: str, run: Run, table: Table) -> str | None:
    """None for a problem that asks for no prediction."""
    if run.options.target in table.columns:
        return run.options.target
    if run.answers:
        answer = run.answers[-1].answer.strip()
        if answer in table.columns:
            return answer
        if len(named := mentions(answer, table.columns)) == 1 and answer != EXPLORE:
            return named[0].column
        if re.search(r"(?i)\b(explore|no target|none)\b", answer):
            return None
        raise _ask(resembling(answer, table.columns), table, f"{answer!r} names no one column. ")
    if unknown := run.options.target:
        raise _ask(resembling(unknown, table.columns), table, f"There is no column {unknown!r}. ")
    if verbs := list(_PREDICTS.finditer(text)):
        candidates = next(filter(None, (_objects(text, verb, table) for verb in verbs)), [])
    elif (verb := _MAY_PREDICT.search(text)) and (named := _named(_after(text, verb), table)):
        candidates = _heads(_after(text, verb), named)
    elif run.goals or run.options.metric:
        candidates = []
    else:
        return None
    if len(candidates) != 1 and (withheld := _withheld(table)):
        candidates = [name for name in withheld if name in candidates or not candidates]
    if not candidates:
        opening = _INPUTS_FOLLOW.split(text)[0]
        candidates = _heads(opening, _named(opening, table))
    if len(candidates) != 1:
        raise _ask(candidates, table)
    return candidates[0]


def _after(text: str, verb: re.Match[str]) -> str:
    return text[verb.end() :]


def _named(phrase: str, table: Table) -> list[Mention]:
    """The columns named before the phrase turns to the inputs, unless that is inside a name."""
    found = mentions(phrase, table.columns)
    turns = [
        turn.start()
        for turn in _INPUTS_FOLLOW.finditer(phrase)
        if not any(mention.start <= turn.start() < mention.end for mention in found)
    ]
    found = [mention for mention in found if not turns or mention.start < turns[0]]
    return [m for m in found if table.columns[m.column].kind != "identifier"] or found


def _objects(text: str, verb: re.Match[str], table: Table) -> list[str]:
    """What the verb acts on: "predict the price", or else "price prediction"."""
    after, before = _after(text, verb), text[: verb.start()]
    if named := _named(after, table):
        return _heads(after, named)
    for mention in mentions(before, table.columns)[-1:]:
        if not before[mention.end :].strip() and re.search(r"(?:ion|er|ing|[^a-z])$", verb[0]):
            return [mention.column]
    usable = table.named("number", "boolean", "category")
    return resembling(_INPUTS_FOLLOW.split(after)[0], usable)


def _heads(phrase: str, named: list[Mention]) -> list[str]:
    """In "customer churn" and "price of a house" one column only qualifies the other."""
    heads = named[:1]
    for mention in named[1:]:
        gap = phrase[heads[-1].end : mention.start]
        if re.fullmatch(r"(?i)(?:['’]s)?\s*|的|\s+(?:will|would|is|are|has|have)\b.*", gap):
            heads[-1] = mention
        elif re.fullmatch(r"(?i)(?:\W|\b(?:and|or|the|also)\b|[和与或])+", gap):
            heads.append(mention)
        else:
            break
    return list(dict.fromkeys(mention.column for mention in heads))


def _withheld(table: Table) -> list[str]:
    """The columns that the test file lacks."""
    test = table.test
    return [c.name for c in table.main.columns if test and not test.column(c.name)]


def _ask(candidates: list[str], table: Table, lead: str = "") -> Unclear:
    if not candidates:
        usable = [
            name
            for name in table.named("number", "boolean", "category")
            if table.columns[name].distinct > 1
        ]
        # Targets tend to be called so, or to come last.
        likely = resembling("target label outcome class response price result status", usable)
        candidates = list(dict.fromkeys([*likely, *reversed(usable)]))
    return Unclear(Clarification(question=lead + _QUESTION, options=[*candidates[:12], EXPLORE]))
