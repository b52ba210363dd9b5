"""Reads who is to do what, and when: "which customers will stop ordering in the next 3 months?"

These words speak of several tables, while the tokenizer knows one. So they are taken out of the
text first, and what is left of it (filters, inputs, costs) is read as changes to their spec.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from nbpilot_protocols.specs import Predict
from nbpilot_server.analyses.predict.history import outcomes, periods, phrases
from nbpilot_server.analyses.predict.history.raw import Raw, holding, tables_of
from nbpilot_server.language.sentence import Unread
from nbpilot_server.language.tokens import Token
from nbpilot_server.language.words import stem_set
from nbpilot_server.table import Table

Place = tuple[int, int]

_SENTENCE = re.compile(r"(?:[^.?!;\n]|\.(?=\S))+")
_CHANCE = "(?:probability|chance|likelihood|risk)"
_LEAD = (
    r"(?:(?:please|(?:can|could) you|(?:i|we) (?:want|need|would like) to|i'd like to|help me|know|"
    r"build|train|an? model|to|that|predict(?:s|ing)?|forecast|estimate|identify|find(?: out)?|"
    rf"list|rank|score|flag|show|tell|me|us|work out|the|{_CHANCE})\s+)*"
)
_WILL = (
    r"(?:will|(?P<wont>won['’]t)|might|(?:(?:is|are)\s+)?(?:going to|about to|expected to|"
    r"(?:the )?(?:most )?likely to|(?P<unlikely>unlikely to)|(?:most )?at (?:\w+ )?risk of)"
    rf"|by (?:their )?{_CHANCE} of)"
)
_WHO = re.compile(
    rf"(?i)\W*{_LEAD}(?:who|(?!how\b|when\b|why\b)(?:(?:which|what|whether|if)(?: of)?\s+)?"
    rf"(?P<subject>.+?)(?:\s+(?:who|that))?)\s+{_WILL}\s+"
)
_THING = re.compile(
    r"(?i)\W*(?:(?:please|can you|build|train|make|an? model|to|that|an?)\s+)*"
    r"(?:predict(?:s|ing)?|model|score|(?=\s*(?:\w+ ){1,2}(?:prediction|risk|model)\b))\s*"
    rf"(?:(?:the )?{_CHANCE} of\s+)?"
)
_MEANS = re.compile(
    r"(?i)\s*[,(]?\s*(?:(?:where|with)\s+)?(?:(?:churn\w*|that|which)\s+)?"
    r"(?:(?:means|meaning|(?:is )?defined as|i\.e\.,?)\s+|(?<=\())(?:no|not)\s+"
)
_APART = re.compile(r"(?i)\b(?:as of|(?:prediction|cut-?off) date)\b[^?!;\n]*")
_GOES_ON = re.compile(
    r"(?i)\s*(?:$|[,(:–—)]|(?:using|from|based on|given|without|excluding|ignoring|leaving|judged|"
    r"among|instead|if we|and (?:why|rank|who|which|what|explain|say|tell|give|list|how))\b)"
)
_AROUND_A_SUBJECT = ("a", "an", "the", "our", "my", "each", "all", "current", "existing")
_AROUND_A_CHANGE = stem_set("and now what how about instead same but do it again")


@dataclass
class Asked:
    spec: Predict
    rest: str
    """The text, with blanks for what was read."""
    notes: list[str] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)


def read(text: str, table: Table) -> Asked | None:
    """None unless a sentence asks what each entity will do, and the tables' dates can show it."""
    for sentence in _SENTENCE.finditer(text):
        if asked := _Question(text, sentence.span(), table).read():
            return asked
    return None


def amend(text: str, spec: Predict) -> Asked | None:
    """ "As of 2024-05-31", "use 90 days instead"."""
    said = periods.read(text)
    if not said.places or stem_set(_blanked(text, said.places)) - _AROUND_A_CHANGE:
        return None
    changed = spec.replace(
        as_of=said.as_of.isoformat() if said.as_of else spec.as_of,
        within_days=said.days or spec.within_days,
        active_days=None if spec.active_days == spec.within_days else spec.active_days,
    )
    return Asked(changed, "", said.notes)


class _Question:
    def __init__(self, text: str, place: Place, table: Table) -> None:
        self.text, (self.start, self.end), self.table = text, place, table
        self.when = periods.read(text, *place)
        if not self.when.as_of and (said := _APART.search(text)):
            apart = periods.read(text, *said.span())
            if apart.as_of and not apart.days:
                self.when.as_of, self.when.places = apart.as_of, self.when.places + apart.places
        self.rest = _blanked(text, self.when.places)
        self.notes, self.fields = list(self.when.notes), dict[str, Any]()

    @cached_property
    def tables(self) -> list[Raw]:
        return tables_of(self.table)

    def read(self) -> Asked | None:
        who = _WHO.match(self.rest, self.start, self.end)
        lead = who or _THING.match(self.rest, self.start, self.end)
        if not lead or not (self.when.days or any(raw.dates for raw in self.tables)):
            return None
        kept = self._subject(who.span("subject")) if who and who["subject"] else []
        if kept is None:
            return None
        end = self._column(lead.end(), bool(who)) or self._happening(lead.end(), who)
        if not end:
            return None
        end, unread = self._sources(end), []
        if not _GOES_ON.match(self.rest, end, self.end):  # such as "pay late", or "buy shoes"
            said = self.rest[end : self.end].strip()
            at = self.rest.index(said, end)
            end = at + len(said)
            unread.append(Unread([Token(frozenset(), at, end, said)]))
        rest = list(_blanked(self.rest, [(self.start, end)]))
        for start, stop in kept:
            rest[start:stop] = self.text[start:stop]
        as_of = self.when.as_of and self.when.as_of.isoformat()
        spec = Predict(as_of=as_of, within_days=self.when.days, **self.fields)
        return Asked(spec, "".join(rest), self.notes, unread)

    def _subject(self, place: Place) -> list[Place] | None:
        """Takes up the noun. The words around it may select rows, and their places are given."""
        words = list(re.compile(r"\S+").finditer(self.rest, *place))
        for noun in words:
            if (key := phrases.key_called(noun[0], self.tables)) is not None:
                self.fields["entity"] = key or None
                around = (word for word in words if word is not noun)
                return [w.span() for w in around if w[0].lower() not in _AROUND_A_SUBJECT]
        return None

    def _column(self, start: int, is_verb: bool) -> int | None:
        """ "Predict churned as of ...": takes up a target that is named as the table has it."""
        word = next(iter(phrases.words(self.rest, start, self.end)), None)
        if is_verb or not word or not (held := holding(word[1], self.tables)):
            return None
        raw, name = held[0]
        if not (self.when.days if name in raw.dates else self.when.as_of and not self.when.days):
            return None
        self.fields["target"] = word[1] if held[1:] else name
        each = re.compile(r"(?i)\s*(?:for (?:each|every)|per) (\w+)").match(self.rest, word.end())
        if each and (key := phrases.key_called(each[1], self.tables)) is not None:
            self.fields["entity"] = key or None
            return each.end()
        return word.end()

    def _happening(self, start: int, who: re.Match[str] | None) -> int | None:
        """Sets the target from words that describe it, and gives their end."""
        phrase = phrases.happening(self.rest, start, self.end, self.tables)
        is_denied = bool(who and (who["wont"] or who["unlikely"]))
        if phrase.is_leaving and (means := _MEANS.match(self.rest, phrase.end, self.end)):
            start, is_denied = means.end(), True
            phrase = phrases.happening(self.rest, start, self.end, self.tables)
        words, is_none = self.text[start : phrase.end].strip(), is_denied or phrase.is_none
        if not phrase.says_something or (is_denied and phrase.is_none):
            return None
        if phrase.is_leaving:
            is_ours = not is_none and bool(who or self.when.places)
            return phrase.end if is_ours and self._leaving(words, phrase.content) else None
        if not (is_none or phrase.is_again or (who and self.when.days)):
            return None  # "predict orders for next month" is a forecast
        if not self.when.days and outcomes.flags_named(phrase.content or phrase.said, self.tables):
            return None  # a finished table
        found = phrase.content and outcomes.named_by(phrase.content, self.tables)
        found = found or outcomes.activities(self.tables)
        if not (found or (self.when.days and outcomes.undated(self.tables))):
            return None
        outcome = self.fields["outcome"] = (
            "none" if is_none else "again" if phrase.is_again else None
        )
        if len(found) != 1:
            self.fields |= {"target": words, "outcome": outcome or "any"}
        else:
            self._settle(found[0], words, phrase.content)
        return phrase.end

    def _leaving(self, words: str, said: frozenset[str]) -> bool:
        dated, flags = outcomes.named_by(said, self.tables), outcomes.flags_named(said, self.tables)
        active = outcomes.activities(self.tables)
        is_undated = self.when.days and not flags and outcomes.undated(self.tables)
        if not (dated or active or is_undated) or (flags and not self.when.places):
            return False  # a finished table
        if len(flags) == 1 and not self.when.days:
            self.fields["target"] = flags[0]
        elif len(dated) == 1:
            self.fields["outcome"] = "first"
            self._settle(dated[0], words, said)
        elif len(active) == 1 and not (dated or flags):
            self.fields |= active[0].fields(self.tables) | {"outcome": "none"}
            self.notes.append(
                f'No column says who left, so "{words}" was read as no more {active[0].words}.'
            )
        else:
            self.fields["target"] = words  # `resolve` asks what shows it
        return True

    def _settle(self, found: outcomes.Happening, words: str, said: frozenset[str]) -> None:
        self.fields |= found.fields(self.tables)
        if not said & stem_set(f"{found.words} {found.date}"):
            is_whole = outcomes.is_activity(found.raw, self.tables)
            self.notes.append(
                f'"{words}" was taken from {found.words if is_whole else found.date}.'
            )

    def _sources(self, start: int) -> int:
        """Takes up "from their invoices and tickets" and "without tickets"."""
        names = (re.escape(raw.name.removesuffix("s")).replace("_", "[ _]") for raw in self.tables)
        one = rf"(?:(?:the|their|past) )*(?:{'|'.join(names)})s?(?:\.\w+| tables?| history| data)?"
        pattern = re.compile(
            r"(?i)[\s,]*(?:(?P<out>without|excluding|ignoring|leaving out)|using|from|based on) "
            rf"(?P<only>only )?(?P<tables>{one}(?:(?:,? and |, | or ){one})*)(?=\s*(?:$|,))"
        )
        while found := pattern.match(self.rest, start, self.end):
            said = stem_set(found["tables"])
            if found["out"] or found["only"]:
                named = [raw.name for raw in self.tables if stem_set(raw.name) <= said]
                self.fields["exclude" if found["out"] else "features"] = named
            start = found.end()
        return start


def _blanked(text: str, places: Sequence[Place]) -> str:
    for start, end in places:
        text = text[:start] + " " * (end - start) + text[end:]
    return text
