"""Reads what any statistical analysis can be told: its units, its reference, what to adjust for."""

from typing import Any, NamedTuple

from nbpilot_server import roles
from nbpilot_server.language import filters, parts
from nbpilot_server.language.parts import COLUMNS
from nbpilot_server.language.sentence import Match, Sentence, Unread
from nbpilot_server.language.tokens import Token
from nbpilot_server.language.vocabulary import ROLES, phrases
from nbpilot_server.language.words import stem_set
from nbpilot_server.table import Table, labels

VALUE = "(label|letter|number|yes_no|quoted)"

_SCENE = {"among", "for", "within", "only", "in"}
_ARMS = stem_set("variant variation arm treatment bucket version")
_ERRORS = r"(?:(?:standard |std\.? )?errors?|ses?)"
_REFERENCE = (
    r"(?:reference|control|base|comparator|comparison|baseline(?= (?:group|level|category))|ref)"
    r"(?: (?:group|level|category|arm|condition|class))?"
)
_ADJUST = r"(?:adjust|control|account|allow|correct)(?:l?ed|l?ing)?"
EXPERIMENT = phrases(
    r"(?:a ?/ ?b(?: ?/ ?[cn])?|ab|split) (?:test(?:s|ing)?|experiment)|rct|experiments?"
    r"|randomi[sz]ed(?: controlled)?(?: (?:trial|experiment|test|study))?"
    r"|randomly (?:assigned|allocated|split)|(?:assigned|allocated) (?:at random|randomly)"
)
JARGON = {
    "independent": phrases(
        r"(?:treat|take|assum)(?:e|ing)? (?:the |all |that )*(?:rows|observations) (?:as|are) "
        r"independent|(?:without|no|don['’]?t|do not) cluster(?:ing|ed errors)?"
    ),
    "clustered": phrases(
        rf"(?:cluster )?(?:robust )?(?:{_ERRORS} )?(?:cluster(?:ed|ing|s)?|nested)(?: robust)?"
        rf"(?: (?:the )?{_ERRORS})?(?: (?:by|on|at|within|in|per)| ?[=:])"
        rf"|(?:{_ADJUST} for )?(?:clustering|repeated (?:measure(?:ment)?s|rows|observations))"
        r" (?:by|on|of|within|per|in)"
    ),
    "unadjusted": phrases(
        r"unadjusted|crude|raw(?= effect)|(?:without|no) (?:any )?(?:adjust(?:ing|ments?)"
        r"(?: for anything)?|covariates|controls)|(?:don['’]?t|do not) (?:adjust|control)"
        r"(?: for anything)?|adjust(?:ing|ed)? for nothing"
    ),
    "as_baseline": phrases(
        r"as (?:the |an? )?(?:(?:cuped|baseline|pre (?:period|test|experiment)) "
        r"(?:covariate|measure(?:ment)?|value|metric)|baseline(?! (?:group|level|category)))"
    ),
    "as_covariates": phrases(r"as (?:an? |the )?(?:covariates?|confounders?|controls)"),
    "adjusting": phrases(
        rf"(?:(?:after|once|when|while|if) (?:you |we )?)?{_ADJUST} for|net of"
        r"|independent(?:ly)? of"
        r"|condition(?:al|ing) on|covariates?|confounders?|controls(?= ?[:=])"
    ),
    "other_things soft": phrases(
        r"(?:all|every ?thing|other things|all other things)(?: else)?(?: being| held)? "
        r"(?:equal|constant)|ceteris paribus"
    ),
    "held": phrases(r"(?:held |kept )?(?:constant|fixed)|(?:held|kept|being) equal|into account"),
    "as_reference": phrases(rf"(?:as|is|being|was) (?:the |an? |our )?{_REFERENCE}(?! for)"),
    "reference_is": phrases(rf"{_REFERENCE}(?: is| ?[=:])"),
    "as_categorical": phrases(
        r"(?:as )?(?:an? )?categorical(?: (?:variable|predictor)s?)?"
        r"|as (?:an? )?(?:factors?|categor(?:y|ies)|dumm(?:y|ies))"
    ),
    "factor_of": phrases("$^", r"(?<!\w)(?:(?:as\.)?factor|c)\("),
    "as_outcome": phrases(r"(?:as|is) (?:the |my |our )?(?:outcome|response|dependent|metric)"),
    "outcome_is": phrases(r"outcome|response|dependent(?= variable)|y(?= ?[=:])"),
    "randomised": EXPERIMENT,
    "soft": phrases(
        r"p values?|(?:95 ?% )?(?:confidence intervals?|cis?)|treat(?:ing)?|analy[sz]\w+"
        r"|statistical(?:ly)?|trial|study|conduct|carry out|assess|quantify|measure|investigate"
    ),
}


class Contrast(NamedTuple):
    """Groups that the words name by their values."""

    column: str
    control: Any
    tokens: list[Token]


def mark(sentence: Sentence) -> None:
    """Makes a `reference` token, whose value is a level by column, or by "" if none is named."""
    sentence.mark(JARGON)
    for found in sentence.matches(
        f"(column .[==]?)? ({VALUE}|'a') rows? as_reference | label as_baseline"
        f" | reference_is column? {VALUE}"
    ):
        _become_reference(found)
    for found in sentence.matches("([>]|[<])(?! (number|span))"):
        if found.tokens[0].word.endswith("than"):
            found.become("comparative", "versus")
    for found in sentence.matches("label .'over' label"):
        sentence.swap(found.tokens[1], found.tokens[1].as_a("versus"))
    named = {token.column for token in sentence.all("column")}
    for found in sentence.matches("(versus|'relative') label"):
        owners = found["label"].value.keys()
        is_alone = sum(bool(owners & token.value.keys()) for token in sentence.all("label")) == 1
        if is_alone and owners & named and found.tokens[0].word != "compare":
            _become_reference(found)


def level_in(token: Token, column: str) -> Any:
    levels: dict[str, Any] = token.value
    if column not in levels and "" not in levels:
        raise Unread([token], f"That is no value of {column}.")
    return levels.get(column, levels.get(""))


def control(sentence: Sentence, column: str | None) -> Any:
    if not (column and (found := sentence.find("reference"))):
        return None
    sentence.drop(found["reference"])
    return level_in(found["reference"], column)


def units(sentence: Sentence) -> dict[str, Any]:
    cluster = parts.column(sentence, "(column .'are')? clustered .'the'? column 'level'?")
    if sentence.take("independent"):
        return {"independent": True, "cluster": cluster}
    return {"cluster": cluster, "independent": False} if cluster else {}


def is_randomised(sentence: Sentence) -> bool:
    if not sentence.has("column", "condition"):  # "We ran an experiment on the new page."
        for found in sentence.matches("randomised ('on'|'of'|'for'|'with') (new|unknown|rows)+ $"):
            found.replace(found["randomised"])
    said = sentence.take("randomised")
    if said and all(token.word.startswith("experiment") for token in said):
        sentence.notes.append(f'"{said[0].text}" was taken to mean groups assigned at random.')
    return bool(said)


def has_arms(sentence: Sentence) -> bool:
    """Whether the problem speaks of an experiment, or names groups that look like one's."""
    named = {token.column for token in sentence.all("category", "flag", "named")}
    return bool(EXPERIMENT.search(sentence.text) or named & {*arms(sentence.table)})


def arms(table: Table) -> list[str]:
    """The columns that are named as an experiment's groups, or that hold a "control"."""
    return [
        name
        for name in table.named("category", "boolean")
        if stem_set(name) & _ARMS
        or any(
            str(label).casefold() in ("control", "placebo") for label in labels(table.columns[name])
        )
    ]


def categorical(sentence: Sentence) -> list[str]:
    """ "Treating race as categorical" says no more, while "race (categorical)" lists it too."""
    names = parts.columns(sentence, f"('treat'|'treating') {COLUMNS} as_categorical")
    for found in sentence.matches(
        "column (.open as_categorical .close|as_categorical) | factor_of .column .close"
        " | as_categorical .column"
    ):
        names += found.columns
        is_again = sum(token.column in found.columns for token in sentence.all("column")) > 1
        found.replace(*found.all("column") * (not is_again))
    return list(dict.fromkeys(names))


def adjusted(sentence: Sentence) -> list[str]:
    return parts.columns(
        sentence,
        f"adjusting (comma|[==])? {COLUMNS} | ('given'|'using'|'use')? {COLUMNS} as_covariates"
        f" | after? ('hold'|'holding'|keep|'taking'|'take'|'when'|'with') {COLUMNS} held"
        f" | ('taking'|'take'|'holding') held {COLUMNS}",
    )


def contrast(sentence: Sentence, group: str | None) -> Contrast | None:
    """ "Remote staff than office staff". The second is the control, unless one is called so.

    The values become one condition, which is left out if it lets every row through.
    """
    said: dict[str, list[Token]] = {}
    for token in sentence.all("named", "flagged", "listed"):
        if token.value.op in ("==", "in") and token.value.column == (group or token.value.column):
            said.setdefault(token.value.column, []).append(token)
    values = {
        name: list(dict.fromkeys(value for token in tokens for value in token.value.values))
        for name, tokens in said.items()
    }
    several = [name for name in said if len(values[name]) > 1]
    if len(several) != 1:
        return None
    [name] = several
    first, *others = said[name]
    sentence.drop(*others)
    column = sentence.table.columns[name]
    if len(values[name]) == column.distinct:
        sentence.drop(first)
    else:
        both = first.value.replace(op="in", value=values[name])
        sentence.swap(first, first.as_a("condition", value=both))
    words = sentence.text[first.start : said[name][-1].end]
    is_left_open = (
        len(values[name]) > 2
        or roles.control_value(values[name]) is not None
        or not ROLES["versus"].search(words)
    )
    return Contrast(name, None if is_left_open else values[name][-1], said[name])


def against_the_rest(sentence: Sentence, tokens: list[Token]) -> Contrast | None:
    """ "Do remote staff earn more?" names one of two groups."""
    halves = [
        token
        for token in tokens
        if token.is_a("named", "flagged")
        and token.value.op == "=="
        and sentence.table.columns[token.value.column].distinct == 2
    ]
    halves = [t for t in halves if not _SCENE & {each.word for each in sentence.lead(t)}] or halves
    if len(halves) != 1:
        return None
    sentence.drop(*halves)
    return Contrast(halves[0].value.column, other_value(sentence, halves[0]), halves)


def require_several(group: str | None, sentence: Sentence) -> None:
    for token in sentence.all("condition"):
        if token.value.column == group and token.value.op == "==":
            raise Unread([token], f"Name another value of {group} to set that against, or none.")


def other_value(sentence: Sentence, token: Token) -> Any:
    """Of the two in a condition's column."""
    held = labels(sentence.table.columns[token.value.column])
    return next(each for each in held if each != token.value.value)


def read_groups(sentence: Sentence) -> None:
    """ "Smokers" beside "non-smokers" is the column, as groups."""
    for found in sentence.matches("(not|no|'without') dash? flag"):
        others = [t for t in sentence.all("flag") if t.column == found["flag"].column]
        if len(others) == 2:
            sentence.drop(*found.tokens)
            [kept] = [token for token in others if token is not found["flag"]]
            Match(sentence, [kept]).replace(kept.as_a("by"), kept.as_a("column", "category"))
    for found in sentence.matches("(rows|entity) .'with' flag(?! .rate)"):
        if sentence.tokens[-1].word == "without" or sentence.find("flag .rate"):
            sentence.drop(*[token for token in sentence.tokens[-1:] if token.word == "without"])
            found.replace(found["flag"].as_a("by"), found["flag"].as_a("column", "category"))
    for found in sentence.matches("(by|between) amount"):  # a few doses
        if roles.is_level(sentence.column(amount := found["amount"]), sentence.table.rows):
            sentence.swap(amount, amount.as_a(*amount.roles, "coded"))
    for found in sentence.matches("number .category"):  # "the two variants"
        if found["number"].value.value == sentence.column(found["category"]).distinct:
            sentence.drop(found["number"])
    filters.read_presence(sentence)


def _become_reference(found: Match) -> None:
    *_, said = found.all("label", "letter", "number", "yes_no", "quoted") or found.tokens[-2:-1]
    if said.is_a("label", "letter"):
        levels = {name: held[0] for name, held in said.value.items()}
    else:
        levels = {"": said.value.value if said.is_a("number") else said.text}
    owner = next((t for t in found.all("column") if {"", t.column} & levels.keys()), None)
    if owner:
        levels = {owner.column: levels.get(owner.column, levels.get(""))}
    is_again = sum(token.column in levels for token in found.sentence.all("column")) > 1
    found.become("reference", value=levels, keep="" if owner and is_again else "column")
    if found.has("column") and not (owner and is_again):  # it stays where it stood
        tokens, at = found.sentence.tokens, found.sentence.tokens.index(found["column"])
        tokens[at - 1 : at + 1] = tokens[at], tokens[at - 1]
