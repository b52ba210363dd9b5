"""Reads a sentence as a survival analysis. What it does not name, `resolve` seeks in the table."""

from typing import Any

from nbpilot_protocols.specs import Survival
from nbpilot_server.analyses.inference import read as shared
from nbpilot_server.analyses.survival import events
from nbpilot_server.analyses.survival.resolve import is_plain_duration
from nbpilot_server.language import parts, times
from nbpilot_server.language.parts import COLUMNS
from nbpilot_server.language.sentence import Match, Sentence, Unread
from nbpilot_server.language.tokens import Token
from nbpilot_server.language.vocabulary import phrases
from nbpilot_server.table import labels

_JARGON = {
    "cox survival": phrases(
        r"(?:cox(?:ph|['’]s)?(?: ph| proportional hazards?)?|proportional hazards?)"
        r"(?: (?:regression|model))?|hazard ratios?"
    ),
    "survival": phrases(
        r"kaplan ?meier|km(?= (?:curve|plot|estimat))|log ?rank(?: test)?|surv(?:fit|diff)?"
        r"|(?:survival|time to event) (?:analys[ie]s|curves?|plots?|functions?|models?)"
        r"|(?:overall|median) survival|time to event|survival|hazards?|lifetimes?(?! value)"
    ),
    "waiting": phrases(
        r"(?:time|how long(?: does it take| it takes| is it)?) (?:to|until|till|before)"
        r"|(?:takes?|took) longer to"
    ),
    "lasting": phrases(r"(?:live|last|stay|survive)[sd]?(?: longer(?! than)| longest)?"),
    "uncensored": phrases(
        r"(?:no|without) censoring|(?:everyone|every \w+|all(?: \w+)?) (?:as having )?had the event"
    ),
    "as_event": phrases(r"(?:as|is) (?:the )?event(?: (?:indicator|column|flag))?"),
    "event_is": phrases(r"event(?: (?:indicator|column|flag))?(?: is| ?[=:])"),
    "as_time": phrases(r"(?:as|is) (?:the )?(?:follow ?up(?: time)?|duration|time)"),
    "time_is": phrases(r"(?:follow ?up(?: time)?|duration)(?: is| ?[=:])"),
    "censored": phrases(r"(?:right )?censor(?:ed|ing)|(?:still )?(?:alive|active)"),
    "happened": phrases("|".join(sorted(events.HAPPENED))),
    "means": phrases(r"means|indicates?|marks|denotes|stands for"),
    "soft": phrases(r"curves?|models?|significant(?:ly)?|test|soon(?:er|est)|faster|over time"),
}
_COMPARING = ("versus", "comparative", "differ", "between", "lasting", "waiting")
_GROUPS = "(category|flag|coded|year)"


def mark(sentence: Sentence) -> bool:
    is_a_figure = sentence.has("mean", "sum", "rate", "share", "count", "predict", "max", "min")
    for found in sentence.matches(
        "'how long' (rows|column|label)+ ('stay'|'last'|'live'|'survive'|'remain')"
    ):
        sentence.swap(found.tokens[-1], found.tokens[-1].as_a("lasting", "asked", "jargon"))
    sentence.mark(_JARGON)
    shared.mark(sentence)
    _mark_values(sentence)
    times.read_years(sentence)
    for found in sentence.matches("(censored until?|'as of'|'pulled'|'exported'|'extracted') span"):
        _, last = times.days(found, found["span"])
        found.become("as_of", value=str(last))
    if said := sentence.all("survival"):
        is_bare = all(token.word == "survival" for token in said)
        return not (is_bare and is_a_figure)
    is_asked = sentence.find(
        "asked | waiting (rows|entity|identifier|label)* (flag|event|label|happened)"
    )
    is_longer = any(token.word.endswith(("longer", "longest")) for token in sentence.all("lasting"))
    is_longer |= bool(sentence.find("lasting .comparative"))
    return bool(is_asked or is_longer) and not is_a_figure


def read(sentence: Sentence) -> list[Survival]:
    shared.read_groups(sentence)
    fields = _event(sentence)
    parts.read_nouns(sentence)
    fields |= _settings(sentence)
    grouping = f"({parts.GROUPING}|between|'which') each? {_GROUPS}"
    if not sentence.has("cox") and (found := sentence.find(f"{grouping} (and|comma) .column")):
        raise Unread(found.tokens[-1:], "Curves go by one column: “adjusting for” names others.")
    group = parts.column(sentence, grouping)
    fields = _times(sentence, fields.get("event")) | fields
    terms = [*parts.columns(sentence, f"(using|by)? {COLUMNS}"), *fields.pop("adjust", [])]
    fields |= _group(sentence, group, terms)
    shared.require_several(fields["group"], sentence)
    adjust = [name for name in dict.fromkeys(terms) if name != fields.get("group")]
    _routine(sentence)
    return [Survival(adjust=adjust, where=parts.where(sentence), **fields)]


def amend(sentence: Sentence, spec: Survival) -> Survival | None:
    """ "By sex instead", "also adjust for age", "status 2 means died"."""
    if sentence.has("survival", "waiting", "lasting") and not sentence.find("'instead'|same"):
        return None
    changes = _event(sentence) | _settings(sentence)
    added = changes.pop("adjust", []) + parts.columns(sentence, f"('add'|keep) {COLUMNS}")
    left_out = parts.excluded(sentence)
    if group := parts.column(sentence, f"{parts.GROUPING} {_GROUPS}"):
        changes |= {"group": group, "control": None}
    changes |= parts.given(control=shared.control(sentence, group or spec.group))
    terms = [name for name in dict.fromkeys([*spec.adjust, *added]) if name not in left_out]
    coded = dict.fromkeys([*spec.categorical, *changes.get("categorical", [])])
    changes["categorical"] = [name for name in coded if name in (*terms, group or spec.group)]
    for found in sentence.matches("condition means censored"):
        if found["condition"].value.op == "missing":  # as an empty end is taken anyway
            sentence.drop(*found.tokens)
    sentence.take("same", "using", "also", "survival")
    return spec.replace(**changes, adjust=terms)


def _mark_values(sentence: Sentence) -> None:
    """ "Status 2 means died", "1 = censored", and R's `status == 2`."""
    value, tie = "(label|number|yes_no)", "([==]|means|.'for'|.'is'|.'if')"
    for found in sentence.matches(
        f"(column [==]?)? {value} {tie} (rows|identifier|entity)? (happened|censored)"
    ):
        _become_status(found, is_event=found.has("happened"))
    for found in sentence.matches(
        f"event_is column [==]? {value} | column [==]? {value} as_event"
        f" | column .[==] {value}(?= .close)"
    ):
        _become_status(found, is_event=True)


def _become_status(found: Match, is_event: bool) -> None:
    said = found.all("label", "number", "yes_no")[0]
    name = next(iter(found.columns), "")
    value = said.value.value if said.is_a("number") else said.text
    if said.is_a("label"):
        name = name if name in said.value else next(iter(said.value))
        value = said.value[name][0]
    found.become("status", "did" if is_event else "did_not", value=value, column=name)


def _event(sentence: Sentence) -> dict[str, Any]:
    statuses = sentence.take("status")
    named = [token for token in statuses if token.column]
    values = [token.value for token in statuses if token.is_a("did")]
    for found in sentence.cut("column as_event | event_is column"):
        named += found.all("column")
    for found in sentence.matches(
        "(waiting|lasting? before|until|'hazard'|'hazards') (rows|entity)? (flag|named)"
    ):
        token = found.all("flag", "named")[0]
        is_stated = token.is_a("named") and events.meaning(token.value.values[0])
        if is_stated or (token.is_a("flag") and not found.says("for", "among", "in")):
            named.append(token)
            values += token.value.values if is_stated else []
            sentence.drop(token, *found.all("before", "until"))
    name = parts.only(named)
    if statuses and not values:  # only the other value was explained
        held = labels(sentence.table.columns[name]) if name else []
        values = [each for each in held if each not in [token.value for token in statuses]]
        if len(values) != 1:
            raise Unread(statuses, "Say which value means that the event happened.")
    return parts.given(event=name, event_value=values[0] if len(values) == 1 else values)


def _settings(sentence: Sentence) -> dict[str, Any]:
    return shared.units(sentence) | parts.given(
        uncensored=bool(sentence.take("uncensored")),
        as_of=next((token.value for token in sentence.take("as_of")), None),
        time=parts.column(sentence, "column as_time | time_is column"),
        categorical=shared.categorical(sentence),
        adjust=shared.adjusted(sentence),
    )


def _times(sentence: Sentence, event: str | None) -> dict[str, Any]:
    """Their names, and R's `Surv(time, event)`, tell the follow-up's columns from the terms."""
    for found in sentence.cut(
        "'surv' .open .column (comma .column)? comma? .close"
        " | cox .'of' .amount (.and .column)?(?= 'on' column)"
    ):
        sentence.tokens[:0] = found.all("cox")
        return dict(zip(("time", "event"), found.columns, strict=False))
    for found in sentence.cut("derived"):
        return {"start": found["derived"].value["column"], "end": found["derived"].column}
    for found in sentence.cut("('from'|between) date ('to'|and|until) date"):
        return dict(zip(("start", "end"), found.columns, strict=False))
    fields: dict[str, list[Token]] = {"time": [], "end": [], "event": []}
    for token in sentence.all("column"):
        if token.is_a("date"):
            fields["end"].append(token)
        elif token.is_a("amount") and _is_the_time(sentence, token):
            fields["time"].append(token)
        elif token.column == event or (not event and _is_an_event(sentence, token)):
            fields["event"].append(token)
    for tokens in fields.values():
        sentence.drop(*tokens, *(t for t in map(sentence.before, tokens) if t.is_a("before")))
    return parts.given(**{name: parts.only(tokens) for name, tokens in fields.items()})


def _is_the_time(sentence: Sentence, token: Token) -> bool:
    """Curves have no other use for an amount, unless they go by it."""
    is_a_term = (
        sentence.has("cox", "cause", "drives") or sentence.find("'~'") or token.is_a("coded")
    )
    return is_plain_duration(token.column) or not (is_a_term or sentence.before(token).is_a("by"))


def _is_an_event(sentence: Sentence, token: Token) -> bool:
    return events.is_status(sentence.column(token)) and events.is_named_as_event(token.column)


def _group(sentence: Sentence, group: str | None, terms: list[str]) -> dict[str, Any]:
    """A first term with few values gets a curve for each."""
    is_cox, control = sentence.has("cox"), None
    contrast = shared.contrast(sentence, group)
    comparing = [
        t for t in sentence.tokens if t.is_a("comparative", "differ") or "longer" in t.word
    ]
    if comparing and not (contrast or group or terms):
        contrast = shared.against_the_rest(sentence, sentence.all("condition"))
        if not contrast:
            raise Unread(comparing, "Name the groups to compare, as in “by plan”.")
    if contrast:
        group, control = contrast.column, contrast.control
    elif not group and terms:
        column = sentence.table.columns[terms[0]]
        if column.kind != "number" or (not is_cox and len(terms) == 1 and events.is_status(column)):
            group = terms[0]
    stated = shared.control(sentence, group)
    return {"group": group, "control": control if stated is None else stated}


def _routine(sentence: Sentence) -> None:
    sentence.skip("'effect'|'effects'|'impact'|drives")
    sentence.skip("'how long' | '~' | 'over' | before (rows|entity)? (?=happened|$)")
    sentence.take("survival", "happened", "censored", "median", "using", "plus", *_COMPARING)
