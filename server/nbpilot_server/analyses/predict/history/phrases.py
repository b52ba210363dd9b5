"""The two halves of a history's question: whom it is about, and what they are to do."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from nbpilot_server import naming
from nbpilot_server.analyses.predict.history import meanings, outcomes
from nbpilot_server.analyses.predict.history.raw import Raw
from nbpilot_server.language.words import stem_set

_WORD = re.compile(r"\s*(\w[\w'’-]*(?:\.\w+)?)")
_IDLE = stem_set("inactive dormant quiet silent")
_NONE = stem_set("not never no stop cease longer") | _IDLE
_AGAIN = stem_set(
    "again another back repeat keep continue still stay remain active activity return"
)
_RETURN = stem_set("return")
_BUYING_AGAIN = stem_set("reorder repurchase rebook")
_LIGHT = stem_set(
    "any their our us make place raise open file submit send get have be go become come do contact "
    "least one anything something new up out in risk probability prediction model each per"
)
_LINKING = stem_set("a an the at for with from of")
_OWNED = stem_set("account subscription membership contract service company plan")
_OF_A_KEY = stem_set("id key no nr number code ref")


@dataclass(frozen=True)
class Phrase:
    said: frozenset[str] = frozenset()
    content: frozenset[str] = frozenset()
    """The words that name what happens."""
    end: int = 0

    @property
    def is_leaving(self) -> bool:
        return bool(self.content) and self.content <= meanings.LEAVING | meanings.CLOSING

    @property
    def is_none(self) -> bool:
        return bool(self.said & _NONE)

    @property
    def is_again(self) -> bool:
        return bool((self.said - self.content) & _AGAIN or self.said & _BUYING_AGAIN)

    @property
    def says_something(self) -> bool:
        """ "Come back" and "go quiet" do, and are about any activity."""
        return bool(self.content or self.said & (stem_set("back return active activity") | _IDLE))


def words(text: str, start: int, end: int) -> list[re.Match[str]]:
    """Up to the first punctuation."""
    found = []
    while word := _WORD.match(text, start, end):
        found.append(word)
        start = word.end()
    return found


def happening(text: str, start: int, end: int, tables: Sequence[Raw]) -> Phrase:
    """The longest run of words from `start` that the tables bear out."""
    found, said = Phrase(end=start), frozenset[str]()
    for word in words(text, start, end):
        own = stem_set("churn" if word[1].lower() == "drop" else word[1])
        said, content = said | own, found.content | own - meanings.OF_DATES
        if own <= _LINKING:
            continue
        is_light = own <= _LIGHT | _NONE | _AGAIN or (own <= _OWNED and found.is_leaving)
        if own == _RETURN and outcomes.named_by(own, tables):
            is_light = False  # goods, then, and not the customer
        is_twice_denied = own <= _NONE - stem_set("longer") and found.is_none
        if is_twice_denied or (found.said - found.content >= _RETURN and not is_light):
            break
        if is_light or meanings.names_people(word[1]):
            content = found.content
        elif not _is_known(content, tables):
            break
        found = Phrase(said, content, word.end())
    return found


def key_called(noun: str, tables: Sequence[Raw]) -> str | None:
    """The key of what the noun names, or "" if it names people whose key is yet to be found."""
    said, keys, is_listed = stem_set(noun), list[str](), False
    for raw in tables if said else []:
        is_activity = outcomes.is_activity(raw, tables)
        if stem_set(raw.name) == said and not is_activity:
            references = filter(None, (other.reference_to(raw) for other in tables))
            keys += [to.column if naming.is_bare_id(to.key) else to.key for to in references]
            is_listed = True
        keys += [
            name
            for name, column in raw.columns.items()
            if stem_set(name) - _OF_A_KEY == said and naming.is_label(column)
            if column.distinct >= naming.FEWEST_ENTITIES
            if not (is_activity and raw.is_unique(name))
        ]
    if keys:
        return next((key for key in keys if naming.is_named_as_id(key)), keys[0])
    return "" if is_listed or meanings.names_people(noun) else None


def _is_known(said: frozenset[str], tables: Sequence[Raw]) -> bool:
    is_usual = said <= meanings.LEAVING or said <= meanings.BUYING
    return is_usual or bool(outcomes.named_by(said, tables))
