"""Reads a sentence as the effect of one column on another."""

from typing import Any

from nbpilot_protocols.specs import Effect
from nbpilot_server.analyses.inference import read as shared
from nbpilot_server.language import parts, times
from nbpilot_server.language.sentence import Match, Sentence, Unread
from nbpilot_server.language.tokens import Token
from nbpilot_server.language.vocabulary import phrases
from nbpilot_server.language.words import stem_set

_JARGON = {
    "two_differences effect": phrases(r"diff(?:erences?)? in diff(?:erences?|s)?|(?-i:D[iI]D)"),
    "around": phrases(r"before (?:and|vs\.?|versus) after|pre ?(?:/|and|vs\.?| ) ?post"),
    "as_period": phrases(
        r"(?:marking|marks|as|is) the (?:post |time )?period(?: after(?: the change)?)?"
    ),
    "effect": phrases(
        r"(?:average treatment |treatment (?=effects? of))?(?:effects?|impacts?|influence)"
        r"(?= (?:of|on|do|does|did|has)\b)|(?-i:ATE)"
    ),
    "causes acts": phrases(r"caus(?:e|es|ed)|(?:leads?|led) to|results? in"),
    "acts": phrases(
        r"(?:affect|impact|influenc|improv|increas|decreas|reduc|rais|boost|lift|hurt|harm|chang"
        r"|prevent)(?:e|es|ed|s)?|lower(?:s|ed)?|cuts?|adds? to|drives?(?: up| down)?|do to"
        r"|makes? a difference to"
    ),
    "as_treatment": phrases(
        r"(?:as|is) (?:the |my |our )?(?:treatment|intervention|exposure)(?: flag)?"
    ),
    "treatment_is": phrases(r"treatment|intervention"),
    "period_is": phrases(r"period|time"),
    "soft": phrases(
        r"causal(?:ly)?|incremental|true|independent|average(?= effect)|adjusted(?= effect)"
        r"|(?:risk|chance|probability|likelihood)(?= of)|doubly robust|significant(?:ly)?|remotely"
    ),
}
_SIDE = "(column|named|flagged)"
_AFTERWARDS = stem_set("post after")


def mark(sentence: Sentence) -> bool:
    shared.mark(sentence)
    sentence.mark(_JARGON)
    if sentence.has("two_differences") or sentence.find("around (span|number)"):
        times.read_years(sentence)
        for found in sentence.matches("(around|since|after|'from'|period_is) (comma|[==])? span"):
            first, _ = times.days(found, found["span"])
            found.become("begins", value=first)
    is_about_drivers = sentence.find("(which|'what') (rows|max|degree)* acts")
    is_named = sentence.has("treatment_is", "as_treatment") and sentence.has(
        "outcome_is", "as_outcome"
    )
    cues = ("effect", "acts", "two_differences", "begins", "adjusting", "held", "other_things")
    return not is_about_drivers and (is_named or sentence.has(*cues))


def read(sentence: Sentence) -> list[Effect] | None:
    cues = sentence.all("effect", "causes", "two_differences", "begins", "treatment_is")
    has_arms, is_a_test = shared.has_arms(sentence), sentence.find("'significant'|'significantly'")
    shared.read_groups(sentence)
    parts.read_nouns(sentence)
    fields = _settings(sentence) | _design(sentence)
    adjust = [sentence.table.columns[name] for name in fields.get("adjust", [])]
    is_a_baseline = has_arms and len(adjust) == 1 and adjust[0].kind == "number"
    is_asked = bool(cues or (adjust and not is_a_baseline))
    if not is_asked and (has_arms or is_a_test):
        return None
    treatment, outcome = _sides(sentence)
    if adjust and not (treatment or outcome):
        treatment, outcome = _groups(sentence)
    if not (treatment and outcome):
        if not (cues or (sentence.has("unknown") and sentence.find("'affect'|'affects'"))):
            return None
        sentence.take("column", "effect", "acts", "treatment_is")
        sentence.finish()
        raise Unread(cues, "Name both columns, as in “the effect of discount on sales”.")
    fields |= _treatment(sentence, treatment) | _outcome(outcome)
    sentence.take("effect", "much", "using")
    return [Effect(where=parts.where(sentence), **fields)]


def amend(sentence: Sentence, spec: Effect) -> Effect | None:
    """ "Also adjust for age", "leave out income", "it was randomised"."""
    changes = _settings(sentence) | parts.given(control=shared.control(sentence, spec.treatment))
    added = changes.pop("adjust", []) + parts.columns(sentence, f"('add'|keep) {parts.COLUMNS}")
    left_out = parts.excluded(sentence)
    is_anew = changes.get("unadjusted") or (added and sentence.find("'instead'|only"))
    adjust = dict.fromkeys([*spec.adjust * (not is_anew), *added])
    changes["adjust"] = [name for name in adjust if name not in left_out]
    changes["unadjusted"] = not changes["adjust"] and bool(is_anew or left_out or spec.unadjusted)
    coded = [*spec.categorical, *changes.get("categorical", [])]
    changes["categorical"] = [name for name in dict.fromkeys(coded) if name not in left_out]
    if changes.get("randomised"):
        sentence.drop(*(t for t in sentence.all("column") if t.column == spec.treatment))
    sentence.take("same", "using", "also")
    return spec.replace(**changes)


def _settings(sentence: Sentence) -> dict[str, Any]:
    return shared.units(sentence) | parts.given(
        randomised=shared.is_randomised(sentence),
        unadjusted=bool(sentence.take("unadjusted")),
        categorical=shared.categorical(sentence),
        adjust=shared.adjusted(sentence)
        + parts.columns(sentence, f"('given'|('with'|'of'|'at') .'the' .same) {parts.COLUMNS}"),
    )


def _design(sentence: Sentence) -> dict[str, Any]:
    """The period and its first treated value, for difference-in-differences."""
    cues = sentence.all("two_differences") + (begins := sentence.take("begins"))
    if not cues:
        return {}
    sentence.take("around")
    period = parts.column(sentence, "column as_period | period_is (comma|[==])? column")
    if begins:
        period = period or parts.column(sentence, "date|year") or times.clock(sentence, begins[0])
        first = begins[0].value
        is_date = sentence.table.columns[period].kind == "datetime"
        sentence.notes.append(f"The treatment was taken to apply from {first} on.")
        return {"period": period, "after": str(first) if is_date else first.year}
    flags = [name for name in sentence.table.columns if stem_set(name) & _AFTERWARDS]
    flags = [name for name in flags if sentence.table.columns[name].distinct == 2]
    if not period and len(flags) != 1:
        raise Unread(cues, "Say when the treatment began, as in “starting January 2024”.")
    return {"period": period or flags[0]}


def _sides(sentence: Sentence) -> tuple[Token | None, Token | None]:
    """The treatment, and the outcome."""
    for figure in sentence.matches("(flag|named) .rate | mean .amount"):
        figure.replace(figure.all("column", "named")[0])
    noun = f"{_SIDE} (rows|entity)?"
    # "Does price lower sales" acts, while "is price lower for sales" and "... lower with" do not.
    acts = ".('actually'|'really'|'significantly'|'work'|'remotely')* .acts"
    more = ".('the'|'a'|'our'|'their'|'s'|'risk'|'chance'|'probability'|'likelihood'|'of'"
    more += "|comparative|acts|rows|entity)*"
    for pattern, is_reversed in (
        (f"effect {noun} 'on' (rows|entity)? {_SIDE}", False),
        (f"{noun} effect 'on' {_SIDE}", False),
        (f"{noun} {acts} {more} .{_SIDE} comparative?", False),
        (f"{noun} causes (rows|entity) .'to' {_SIDE}", False),
        (f"effect 'on' {_SIDE} 'of' {_SIDE}", True),
        (f"{_SIDE} ('affected'|'caused'|'influenced'|'impacted') .by {_SIDE}", True),
    ):
        if found := sentence.find(pattern):
            sides = [t for t in found.all("column", "condition") if not t.is_a("entity")]
            if len(sides) == 2:
                sentence.drop(*found.tokens)
                return (sides[1], sides[0]) if is_reversed else (sides[0], sides[1])
    treatment = _first(sentence, "column as_treatment | treatment_is (comma|[==])? column")
    outcome = _first(sentence, "column as_outcome | outcome_is (comma|[==])? column | 'on' column")
    return treatment, outcome


def _groups(sentence: Sentence) -> tuple[Token | None, Token | None]:
    """ "Does pay differ by sex, adjusting for grade?" asks for the same estimate."""
    found = sentence.find("(by|between) (category|flag|coded|named) | (named|flagged)")
    outcomes = [t for t in sentence.all("column") if not (found and t in found.tokens)]
    if not (
        found and len(outcomes) == 1 and sentence.take("differ", "versus", "comparative", "acts")
    ):
        return None, None
    sentence.drop(*found.tokens, *outcomes)
    return found.tokens[-1], outcomes[0]


def _first(sentence: Sentence, pattern: str) -> Token | None:
    found: Match | None = next(sentence.cut(pattern), None)
    return found["column"] if found else None


def _treatment(sentence: Sentence, token: Token) -> dict[str, Any]:
    """A value stands for its column. Of many values, it needs another to be set against."""
    control = shared.control(sentence, token.column)
    if token.is_a("condition"):
        sentence.tokens.insert(sentence.place(token), token)
        if contrast := shared.contrast(sentence, token.column):
            sentence.take("versus", "between")
            control = contrast.control if control is None else control
        elif shared.against_the_rest(sentence, [token]):
            control = shared.other_value(sentence, token)
        elif control is not None and token.value.op == "==":
            both = token.value.replace(op="in", value=[token.value.value, control])
            sentence.swap(token, token.as_a("condition", value=both))
        else:
            raise Unread([token], f"Say which other value of {token.column} to set that against.")
    return {"treatment": token.column, "control": control}


def _outcome(token: Token) -> dict[str, Any]:
    if token.is_a("condition") and token.value.op != "==":
        raise Unread([token], "The outcome is a column, or one value of it.")
    value = token.value.value if token.is_a("condition") else None
    return {"outcome": token.column, "positive_class": value}
