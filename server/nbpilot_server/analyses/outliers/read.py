"""Reads a sentence as a search for outliers: in which columns, and against what."""

from typing import Any

from nbpilot_protocols.specs import Outliers
from nbpilot_server import roles
from nbpilot_server.language import parts, times
from nbpilot_server.language.sentence import Sentence, Unread
from nbpilot_server.language.vocabulary import PERIODS, phrases

_JARGON = {
    "in_time": phrases(
        r"(?:(?:allowing|accounting|adjusting) for|against|given|relative to) (?:the |its )?"
        r"(?:usual )?(?:trend(?: and season\w*)?|season\w*)|over time|time series"
    ),
    "odd": phrases(
        r"(?:outl(?:iers?|ying)|anomal\w+|abnormal\w*|unusual(?:ly)?|extreme|odd(?:est)?"
        r"|weird(?:est)?|strangest|strange|suspicious(?:ly)?|atypical|implausible|unexpected(?:ly)?)"
        r"(?: (?:high or low|low or high|large or small|values?))?|out of (?:line|the ordinary)"
        r"|spikes?(?: (?:and|or) (?:dips|drops))?"
        r"|(?:do not|don['’]?t) look like the (?:rest|others)"
        r"|(?:data )?entry (?:errors|mistakes)|typos",
        "异常值?|离群[值点]",
    ),
    "one_sided": phrases(r"(?<=ly )(?:high|low|large|small|long|short|big)"),
    "among_peers": phrases(
        r"(?:compared (?:to|with)|relative to|against) (?:(?:the )?others? )?"
        r"(?:(?:in|of|for|with) )?(?:the same|their|its)(?: own)?"
        r"|(?:for|given|within) (?:their|its)(?: own)?"
        r"|(?:within|in|for) the same|within(?= (?!each|\d))"
    ),
    "soft": phrases(
        r"detection|screen|scan|look(?:s|ing)?(?: at)?|seems?|multivariate|combinations?|analysis"
        r"|investigate|examine|inspect"
        r"|(?:and )?(?:say|explain|tell me) why|(?:with|and) (?:the )?reasons?|judging by|most"
    ),
}
_OF_AN_EXPLORATION = ("missing", "distribution", "relation", "columns", "segments")
_PEERS = "(category|flag|coded)"
_LENGTH = phrases(rf"(?:{PERIODS})s?")


def mark(sentence: Sentence) -> bool:
    sentence.mark(_JARGON)
    is_open = any(not token.word.startswith("in ") for token in sentence.all("explore"))
    return sentence.has("odd") and not (is_open or sentence.has(*_OF_AN_EXPLORATION))


def read(sentence: Sentence) -> list[Outliers]:
    sentence.skip("count(?= odd)")
    fields = _settings(sentence)
    for found in sentence.matches("which (category|entity)"):
        reason = f"It judges rows or periods, and not all the rows of one {found['column'].column}."
        raise Unread(found.tokens[1:], reason, ["rows"])
    fields |= _aggregate(sentence) if fields.get("interval") else {}
    columns = parts.columns(sentence, "amount ((comma|and|or)+ .'the'? .amount)*")
    if sentence.take("one_sided"):
        sentence.notes.append("Both high and low values are flagged, and each reason says which.")
    sentence.take("odd", "using", "or")
    return [Outliers(columns=columns, where=parts.where(sentence), **fields)]


def amend(sentence: Sentence, spec: Outliers) -> Outliers | None:
    """ "Leave out age", "within each region", "by week instead"."""
    changes = _settings(sentence)
    left_out = changes.pop("exclude", [])
    sentence.take("same", "also")
    if sentence.skip("odd") and (changes or left_out) and not sentence.find("'instead'"):
        return None
    columns = [name for name in spec.columns if name not in left_out]
    exclude = list(dict.fromkeys([*spec.exclude, *left_out]))
    return spec.replace(**changes, columns=columns, exclude=exclude)


def _settings(sentence: Sentence) -> dict[str, Any]:
    parts.read_nouns(sentence)
    peers = f"{_PEERS} ((comma|and)+ .{_PEERS})*"
    return _time(sentence) | parts.given(
        exclude=parts.excluded(sentence),
        series=parts.columns(
            sentence,
            f"({parts.GROUPING}|among_peers) each? {peers} | ('for'|'given') .'the' .category",
        ),
    )


def _aggregate(sentence: Sentence) -> dict[str, Any]:
    said = sentence.take("sum", "mean", "count")
    names = [name for name in ("sum", "mean", "count") if any(token.is_a(name) for token in said)]
    if len(names) > 1 or (names == ["count"]) > (not sentence.has("amount", "entity")):
        raise Unread(said, "A period is judged by a total, a mean, or its number of rows.")
    return parts.given(aggregate=next(iter(names), None))


def _time(sentence: Sentence) -> dict[str, Any]:
    cues = sentence.take("in_time")
    lengths = [found["period"] for found in sentence.cut(f"{parts.GROUPING}? period")]
    clocks = [found["column"] for found in sentence.cut(f"({parts.GROUPING}|[>])? (date|year)")]
    lengths += [token for token in clocks if _LENGTH.fullmatch(token.text)]
    if len(periods := set(map(times.period_of, lengths))) > 1:
        raise Unread(lengths, "Name one length of period.")
    if not (said := [*clocks, *lengths, *cues]):
        return {}
    numbered = [] if sentence.table.named("datetime") else roles.clocks(sentence.table)
    time = parts.only(clocks) or next(iter(numbered), None) or times.clock(sentence, said[0])
    return {"time": time, "interval": next(iter(periods), None)}
