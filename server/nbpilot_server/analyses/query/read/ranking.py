"""Reads what is ranked, from which end, and how many are kept."""

from dataclasses import dataclass
from typing import Literal

from nbpilot_server.language import meanings
from nbpilot_server.language.sentence import Sentence, Unread
from nbpilot_server.language.tokenizer import column_token
from nbpilot_server.language.tokens import Token
from nbpilot_server.language.words import is_plural, stem_set

Order = Literal["descending", "ascending"]

ENDS = ("top", "bottom", "best", "worst", "max", "min", "latest", "earliest", "selling", "common")
END = f"({'|'.join(ENDS)})"
_LOW = ("bottom", "min", "earliest", "ascending")


@dataclass
class Ranking:
    subjects: list[Token]
    """What is asked for: "which region", "the top 3 products", "orders"."""
    limit: int | None
    is_one: bool

    @property
    def is_of_rows(self) -> bool:
        return bool(self.subjects) and all(t.is_a("rows", "identifier") for t in self.subjects)


def read_limit(sentence: Sentence) -> int | None:
    lead = "(top|bottom|best|worst|latest|earliest|which|'limit')"
    for found in sentence.matches(f"{lead} number | number ({END}|rows|category|key)"):
        number = found["number"].value
        is_ranked = sentence.has(*ENDS, "rank", "descending", "ascending") or found.says("limit")
        if is_ranked and not number.unit and isinstance(number.value, int) and number.value > 0:
            sentence.drop(found["number"])
            return number.value
    return None


def read(sentence: Sentence, limit: int | None) -> Ranking:
    subjects = sentence.all("paired") or sentence.all("category", "key", "year")[:1]
    rows = sentence.all("rows", "identifier")[:1]
    asked = [t for t in sentence.all("rows") if _is_asked_for(sentence, t, limit)][:1]
    if asked and not (subjects and _is_asked_for(sentence, subjects[0], limit)):
        subjects = asked
    if not subjects and sentence.tokens and sentence.tokens[0].word == "who":
        subjects = _who(sentence)
    if not subjects and not sentence.has("measure") and (limit or not sentence.has("group")):
        subjects = rows if limit or not sentence.has("amount") else []
    if not (subjects or sentence.has("measure", "by_group")) and limit and sentence.has("amount"):
        subjects = [sentence.tokens[0].as_a("rows", text="rows")]  # "the ten longest delays"
    is_one = bool(subjects) and not is_plural(subjects[-1].text) and not sentence.has("paired")
    return Ranking(
        subjects, limit, is_one and sentence.has(*ENDS) and not sentence.find(f"{END} 'first'")
    )


def order(sentence: Sentence, ranked: str) -> Order | None:
    """Takes up the words for it. `ranked` names the column whose good end "best" would be."""
    for found in sentence.matches(f"{END} 'first'"):
        sentence.drop(found.tokens[-1])
    said = sentence.all(*ENDS, "descending", "ascending")
    orders = {_order(token, ranked) for token in said if not token.is_a("common") or len(said) == 1}
    if len(orders) > 1 and not any(token.is_a("top") for token in said[:1]):
        raise Unread(said, "Ask for each end in a sentence of its own.")
    if len(orders) > 1 and sentence.find("top number? (and|or|comma|divided) (bottom|worst|min)"):
        raise Unread(said, "Ask for each end in a sentence of its own.")
    sentence.drop(*said)
    is_sorted = sentence.take("rank")
    if len(orders) > 1:  # "the top 5 cheapest"
        return "ascending"
    return next(iter(orders), "descending" if is_sorted else None)


def _order(token: Token, ranked: str) -> Order:
    if token.is_a("best", "worst"):
        if not (end := meanings.best_end(ranked)):
            raise Unread([token], "Say “highest” or “lowest”.", ["highest", "lowest"])
        return "descending" if (end == "max") == token.is_a("best") else "ascending"
    is_low = token.is_a(*_LOW) or token.word.startswith(("worst", "quiet"))
    return "ascending" if is_low else "descending"


def _is_asked_for(sentence: Sentence, token: Token, limit: int | None) -> bool:
    before = sentence.before(token)
    while before.is_a("condition"):
        before = sentence.before(before)
    if any(each.is_a("which") and each.word == "which" for each in sentence.lead(token)):
        return True
    is_ranked = before.is_a(*ENDS, "rank") or sentence.after(token).is_a(*ENDS, "rank")
    return is_ranked or (
        before.is_a("amount") and sentence.before(before).is_a(*ENDS) and not sentence.lead(token)
    )


def _who(sentence: Sentence) -> list[Token]:
    who, names = sentence.tokens[0], sentence.names
    people = [
        name
        for name in sentence.table.named("category")
        if stem_set(name) - meanings.KEYS <= meanings.PEOPLE and stem_set(name) - meanings.KEYS
    ]
    if names.row_nouns & meanings.PEOPLE or not (
        people or names.row_nouns & frozenset().union(*meanings.KINDS_OF_ROW)
    ):
        return [who.as_a("rows")]
    if len(people) != 1:
        options = [f"which {name}" for name in people or sentence.table.named("category")]
        raise Unread([who], "Say which column that is.", options)
    return [column_token(who, people[0], names)]
