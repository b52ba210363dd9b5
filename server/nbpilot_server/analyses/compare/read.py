"""Reads a sentence as a comparison: of which columns, between which groups."""

from typing import Any

from nbpilot_protocols.specs import Compare
from nbpilot_server import roles
from nbpilot_server.analyses.inference import read as shared
from nbpilot_server.language import meanings, parts
from nbpilot_server.language.sentence import Sentence, Unread
from nbpilot_server.language.tokens import Token
from nbpilot_server.language.vocabulary import phrases
from nbpilot_server.language.words import stem_set

_JARGON = {
    "paired tested": phrases(r"paired(?: samples?)?|matched(?: pairs)?|within subjects?"),
    "of_labels tested": phrases(r"(?:chi ?squared?|χ2|proportions? z?|z) ?tests?|chi ?squared?"),
    "of_means tested": phrases(
        r"(?:(?:welch|student)(?:['’]s)? )?(?:(?:two|2|independent) samples? )?t(?: |\.)?tests?"
        r"|(?:one way )?an(?:c)?ova"
    ),
    "tested": phrases(
        r"(?:statistical |hypothesis |significance )tests?|test(?:ing)? (?:whether|if|for|that)"
        r"|significan(?:t|tly|ce)|p values?|(?:just |only )?(?:(?:due|down) to |by )?chance|real"
        r"|(?:just )?(?:random )?noise|(?:any )?evidence|(?<!/b )(?<!ab )(?<!split )test"
    ),
    "won": phrases(r"w[io]ns?|winn(?:er|ing)|beats?|outperform(?:s|ed)?|(?:up)?lift"),
    "ahead": phrases(
        r"(?:more|less) (?:likely|often)|better|worse|fewer|faster|slower|older|gap"
        r"|(?:go|goes|went|gone) (?:up|down)|(?:improv|increas|decreas|reduc|chang|rais)e[sd]?"
        r"|lower(?:ed|s)|drop(?:ped)?(?= (?:signif|from|between))|fell|rose|boost(?:s|ed)?"
    ),
    "cuped": phrases(r"cuped(?! cov)"),
    "by": phrases("$^", "~"),
    "soft": phrases(
        r"perform(?:s|ed)?|say|(?:meant|supposed|planned|intended)|could it|readout|scale is"
        r"|(?:and )?(?:correct|adjust)(?:ed|ing)? for multiple (?:testing|comparisons)"
    ),
}
_ASKS_LATER = phrases(
    r"(?:it|that|this|difference|gap)(?:['’]s| is)? (?:statistically )?significant"
)
_EARLIER = stem_set("before pre baseline initial start old")
_LEVEL = "(category|flag|coded|year)"
_COMPARING = ("differ", "versus", "comparative", "ahead", "won", "tested")


def mark(sentence: Sentence) -> bool:
    for found in sentence.matches("label ([<] label)+"):
        if owners := [
            n for n in found["label"].value if all(n in t.value for t in found.all("label"))
        ]:
            found.become("order", value=[t.value[owners[0]][0] for t in found.all("label")])
    for found in sentence.matches("'split'? number ((divided|comma) number)+ 'split'?"):
        if found.says("split") and found.after.is_a("between"):
            found.become("shares", value=[token.value.value for token in found.all("number")])
    sentence.mark({"randomised": shared.EXPERIMENT} | _JARGON)
    shared.mark(sentence)
    for found in sentence.matches("each column .verb .'both' column"):
        found.become("paired", "by_all", value=found.columns[0])
    return sentence.has("randomised", "paired", *_COMPARING)


def read(sentence: Sentence) -> list[Compare] | None:
    """Without a word of testing, only what is plainly about one column's groups is ours."""
    is_of_a_relation = sentence.has("relation") and not sentence.has("category", "flag")
    if is_of_a_relation or sentence.has("trend", "moving", "predict"):
        return None
    if sentence.has("tested", "randomised", "won", "paired", "as_baseline"):
        return [_read(sentence)]
    if not (shared.has_arms(sentence) or _ASKS_LATER.search(sentence.text) or _asks(sentence)):
        return None
    try:
        spec = _read(sentence)
    except Unread:
        return None
    return [spec] if spec.group else None


def amend(sentence: Sentence, spec: Compare) -> Compare | None:
    """ "By device instead", "what about revenue?", "A is the control"."""
    changes = _settings(sentence)
    if sentence.find("'instead'|'about'|'now'|same"):
        if (group := parts.column(sentence, "(by|between) column")) and spec.group:
            changes |= {"group": group, "control": None, "allocation": {}, "randomised": False}
        elif group:
            return None
        if outcome := parts.column(sentence, "using? column rate?"):
            changes |= {"outcome": outcome, "positive_class": None, "order": [], "trials": None}
    group = changes.get("group", spec.group)
    changes |= parts.given(control=shared.control(sentence, group))
    if changes:
        sentence.drop(*(token for token in sentence.all("column") if token.column == group))
    sentence.take("same", "tested", "differ", "using")
    if changes.get("pair", "") is None and not spec.against:
        changes["pair"] = _only_entity(sentence, [])
    return spec.replace(**changes)


def _asks(sentence: Sentence) -> bool:
    """Whether groups differ, rather than for a table of their figures, or for a picture."""
    if sentence.find("'how' | 'show' | 'plot' | 'chart' | 'which' | explore"):
        return False
    if sentence.has("differ") or (
        sentence.tokens[0].is_a("verb") and sentence.has("comparative", "ahead")
    ):
        return True
    adds_up = any(meanings.adds_up(sentence.column(token)) for token in sentence.all("amount"))
    is_a_table = (adds_up and not sentence.has("mean")) or (
        sentence.has("mean", "rate") and not sentence.has("between")
    )
    return bool(sentence.find("'compare'|'comparison'")) and not is_a_table


def _read(sentence: Sentence) -> Compare:
    start, cues = sentence.tokens[:1], sentence.all("randomised", "won")
    shared.read_groups(sentence)
    parts.read_nouns(sentence)
    fields = _settings(sentence) | _trials(sentence)
    fields |= _groups(sentence)
    fields |= parts.given(control=shared.control(sentence, fields.get("group")))
    fields |= _outcomes(sentence, fields.get("group"))
    if not (fields.get("outcome") and (fields.get("group") or fields.get("against"))):
        raise _what_is_missing(sentence, cues or start)
    _require_suitable_test(sentence, fields)
    shared.require_several(fields.get("group"), sentence)
    if "pair" in fields and not fields["pair"] and not fields.get("against"):
        fields["pair"] = _only_entity(sentence, start)
    sentence.skip("same (rows|entity)" if fields.get("against") else "times(?! column)")
    sentence.take("mean", "between", "using", "or", "degree", "much", *_COMPARING)
    sentence.skip("'depends'|'depend'|relation")
    return Compare(where=parts.where(sentence), **fields)


def _settings(sentence: Sentence) -> dict[str, Any]:
    fields = shared.units(sentence) | parts.given(
        randomised=shared.is_randomised(sentence),
        baseline=parts.column(
            sentence,
            "using? column (as_baseline|as_covariates|'for' cuped) | cuped using? 'on'? column"
            " | adjusting .'the'? amount(?! (comma|and) column)",
        ),
        order=next((token.value for token in sentence.take("order")), None),
    )
    if sentence.has("paired"):
        stated = next((token.value for token in sentence.take("by_all")), None)
        fields["pair"] = stated or parts.column(sentence, "paired (by|'on'|'within') column")
    for found in sentence.cut("shares between named"):
        names, shares = found["named"].value.values, found["shares"].value
        if len(names) != len(shares):
            raise Unread(found.tokens, "Give one share for each group.")
        fields["allocation"] = dict(zip(map(str, names), shares, strict=True))
    return fields


def _trials(sentence: Sentence) -> dict[str, Any]:
    for found in sentence.matches("amount (.'out of'|per|divided) amount"):
        part, whole = (sentence.column(token) for token in found.all("amount"))
        if part.whole and whole.whole and not meanings.is_money(part):
            found.replace(found["amount"])
            return {"trials": whole.name}
        raise Unread(found.tokens, "A ratio can be compared only as successes out of attempts.")
    return {}


def _groups(sentence: Sentence) -> dict[str, Any]:
    for found in sentence.matches("'one' column 'another'"):
        found.replace(found.tokens[0].as_a("by"), found["column"])
    grouping = f"(by|per|each|between|'which'|'among'|'depends'|'depend') each? {_LEVEL}"
    if several := sentence.find(f"{grouping} (comma|and)+ .{_LEVEL}"):
        raise Unread(several.all("column"), "The groups are those of one column.")
    group = parts.column(sentence, f"{grouping} | differ .'with' {_LEVEL}")
    if contrast := shared.contrast(sentence, group):
        sentence.drop(*(t for t in sentence.all("column") if t.column == contrast.column))
        return {"group": contrast.column, "control": contrast.control}
    return {"group": group} if group else _unmarked_groups(sentence)


def _unmarked_groups(sentence: Sentence) -> dict[str, Any]:
    """Where no "by" points to them."""
    columns = sentence.all("column")
    references = [name for token in sentence.all("reference") for name in token.value if name]
    arms = shared.arms(sentence.table) * bool(shared.EXPERIMENT.search(sentence.text))
    if columns and len(implied := references or arms) == 1 and not sentence.has("condition"):
        sentence.notes.append(f"The groups were taken to be those of {implied[0]}.")
        return {"group": implied[0]}
    if len(columns) > 1 and (
        found := sentence.find(f"{_LEVEL} (ahead|won) column | column .(versus|times) {_LEVEL}")
    ):
        token = found.all("column")[found.has("versus", "times")]
        sentence.drop(token)
        return {"group": token.column}
    levels = [token for token in columns if token.is_a("category", "flag", "coded", "year")]
    if len(columns) == 2 and not all(token.is_a("amount") for token in columns) and levels:
        # Of a rate and a category, the category makes the groups; of two alike, the second.
        token = max(reversed(levels), key=lambda each: (each.is_a("category"), each.is_a("flag")))
        sentence.drop(token)
        return {"group": token.column}
    is_weighed = len(columns) == 1 and sentence.has("comparative", "ahead", "won", "versus")
    half = shared.against_the_rest(sentence, sentence.all("condition")) if is_weighed else None
    return {"group": half.column, "control": half.control} if half else {}


def _outcomes(sentence: Sentence, group: str | None) -> dict[str, Any]:
    for found in sentence.matches(
        "(flag|condition) .rate | (rate|share) (rows|entity)? (flag|named)"
    ):
        token = found.all("flag", "condition")[0]
        found.replace(token.as_a(*token.roles, *["rated"] * token.is_a("condition")))
    sentence.drop(*(token for token in sentence.all("column") if token.column == group))
    said = [token for token in sentence.all("column") if not token.is_a("entity")]
    if not said and len(rated := sentence.all("rated")) == 1 and rated[0].value.op == "==":
        sentence.drop(*rated)
        return {"outcome": rated[0].value.column, "positive_class": rated[0].value.value}
    if not group:
        return _two_measurements(sentence, said)
    listed = sentence.find(f"(?!entity){parts.COLUMNS}")
    if not listed or listed.before.is_a("not", "dash"):
        return {}
    sentence.drop(*listed.tokens)
    return {"outcome": listed.columns[0], "more_outcomes": listed.columns[1:]}


def _two_measurements(sentence: Sentence, said: list[Token]) -> dict[str, Any]:
    """Of one row each, as before and after."""
    if len(said) != 2 or not all(token.is_a("amount") for token in said):
        return {}
    if any(token.is_a("by", "per", "each") for token in sentence.between(*said)):
        raise Unread(said[1:], f"{said[1].column} has too many values to make groups of.")
    is_from_earlier = "from" in {token.word for token in sentence.lead(said[0])}
    is_listed = not any(token.is_a("versus") for token in sentence.between(*said))
    if is_from_earlier or (is_listed and stem_set(said[0].column) & _EARLIER):
        said.reverse()
    sentence.drop(*said)
    return {"outcome": said[0].column, "against": said[1].column}


def _what_is_missing(sentence: Sentence, cues: list[Token]) -> Unread:
    sentence.take("column", "condition", "mean", "rate", "by", "between", *_COMPARING)
    sentence.finish()
    outcomes = sentence.table.named("boolean", "number")
    options = [f"{cues[0].text} on {name}" for name in outcomes]
    reason = "Name the column to compare, and the groups, as in “revenue by variant”."
    return Unread(cues[:1], reason, options)


def _require_suitable_test(sentence: Sentence, fields: dict[str, Any]) -> None:
    column = sentence.table.columns[fields["outcome"]]
    for token in sentence.all("of_labels" if roles.is_amount(column) else ""):
        if not fields.get("trials"):
            raise Unread([token], f"That tests rates or labels, and {column.name} holds amounts.")
    if sentence.has("of_labels", "of_means"):
        sentence.notes.append("The test is picked to suit the data, and is named with its result.")


def _only_entity(sentence: Sentence, start: list[Token]) -> str:
    if not (key := roles.entity_key(sentence.table)):
        raise Unread(sentence.all("paired") or start, "Say what pairs the rows: “paired by id”.")
    return key
