"""Rewrites the words that make groups: "by region and month", "daily", "in each age quartile"."""

from nbpilot_protocols.specs import Group
from nbpilot_server.analyses.query.resolve import own_period
from nbpilot_server.language import meanings, times
from nbpilot_server.language.sentence import Match, Sentence, Unread
from nbpilot_server.language.tokens import Token
from nbpilot_server.language.words import is_plural, stem_set

_MOST_UNBANDED = 31
_BANDS = {"quar": 4, "quin": 5, "deci": 10}
_KEY = "(key|category|flag|year|date|identifier|amount)"


def read(sentence: Sentence) -> None:
    """Makes `group` tokens, and `key` tokens of what could be one but has no "by"."""
    _keys(sentence)
    _other_orders(sentence)
    for found in sentence.matches("'which' .coded | common .coded"):
        if found.has("common") or len(sentence.all("amount", "flag", "rows", "count")) > 1:
            sentence.swap(found["coded"], found["coded"].as_a("category", "column"))
    for found in sentence.matches("by entity (condition|flag|test)"):  # "by patients over 65"
        if is_plural(found["entity"].text) and not found.says("in", "for", "during", "on"):
            found.replace(*found.tokens[2:])
    for found in sentence.matches("all (category|key|year)"):
        if sentence.has("amount", "count", "rows"):
            sentence.drop(*found.tokens)
    for found in sentence.matches("(category|flag|year|key) as_axis"):
        found.become(
            "group",
            "across" if found["as_axis"].word.endswith(("columns", "top")) else "by_group",
            value=group_of(sentence, found.tokens[0]),
        )
    for found in sentence.matches("(category|key) ((dash|and|divided)? (category|key))+ pairs"):
        keys = found.all("category", "key")
        found.replace(
            *(each.as_a("key", "paired", value=group_of(sentence, each)) for each in keys)
        )
    lead = (
        "(by|per|each|between)"
        if sentence.has("versus", "differ", "breakdown")
        else "(by|per|each)"
    )
    for found in sentence.matches(f"{lead} each? {_KEY} ((comma|and|dash|divided)* {_KEY})*"):
        _groups(found)
    for found in sentence.matches("(by|between) condition"):  # "placed by phone"
        sentence.drop(found.tokens[0])
    if sentence.tokens and sentence.tokens[-1].is_a("each") and sentence.has("group", "key"):
        sentence.tokens.pop()  # "... and give the mean of each"
    for token in sentence.all("compared"):
        period = next((name for name in times.MONTHS_IN if token.is_a(f"of_{name}")), None)
        is_date = sentence.table.columns[token.value.column].kind == "datetime"
        group = {"column": token.value.column, "period": period if is_date else None}
        sentence.tokens.append(token.as_a("group", "implied", value=Group.model_validate(group)))


def group_of(sentence: Sentence, token: Token) -> Group:
    if isinstance(token.value, Group):
        return token.value
    if token.is_a("amount") and sentence.column(token).distinct > _MOST_UNBANDED:
        sentence.notes.append(f"{token.column} has many values, so it is cut into fifths.")
        return Group(column=token.column, bands=5)
    period = own_period(sentence.column(token)) if token.is_a("date") else None
    return Group(column=token.column, period=period)


def in_time(sentence: Sentence, token: Token, period: str) -> Group:
    name = times.clock(sentence, token)
    if period == "hour":
        times.require_hours(sentence, name, [token])
        return Group(column=name, part="hour")
    if sentence.table.columns[name].kind == "datetime":
        return Group.model_validate({"column": name, "period": period})
    if period != "year":
        raise Unread([token], f"{name} holds only years.", ["year"])
    return Group(column=name)


def is_in_time(sentence: Sentence, group: Group) -> bool:
    return bool(group.period) or meanings.is_year(sentence.table.columns[group.column])


def _other_orders(sentence: Sentence) -> None:
    """Rewrites other ways of asking for groups with "by"."""
    for found in sentence.matches("verb .by flag"):  # "paid by survivors"
        if is_plural(found["flag"].text):
            sentence.drop(found["by"])
    key = "(category|flag|year|key|coded)"
    for found in sentence.matches(
        f"{key} dash? 'wise' | {key} .by {key} | flag versus not dash? flag"
    ):
        first, last = found.tokens[0], found.tokens[-1]
        if last.word == "wise" or (first.column, first.value) == (last.column, last.value):
            sentence.drop(*[found.before] * found.before.is_a("by", "between"))
            found.replace(first.as_a("by"), first)
    for found in sentence.matches(f"('within'|'in') ('its'|'their') {key}"):
        found.replace(found.tokens[0], found.tokens[0].as_a("each"), found.tokens[-1])
    for found in sentence.matches(f"{key} (versus|times|and|by) {key}"):
        is_table = sentence.has("crosstab") and not found.before.is_a("by")
        if is_table or (found.has("versus", "times") and not found.has("amount")):
            first, last = (
                token.as_a("key", value=group_of(sentence, token))
                for token in (found.tokens[0], found.tokens[-1])
            )
            sentence.drop(*[found.before] * found.before.is_a("by"))
            found.replace(first.as_a("by"), first, first.as_a("and"), last, last.as_a("crosstab"))


def _keys(sentence: Sentence) -> None:
    for found in sentence.matches("amount .bands | bands 'of' amount"):
        bands = _BANDS[found["bands"].word[:4]]
        found.become("key", value=Group(column=found["amount"].column, bands=bands))
    for found in sentence.matches("(.rows|.date)? (.period|.part) ('of' date)?"):
        word = found.all("period", "part")[0]
        if found.tokens[0] is not word and not _is_a_qualifier(found):
            continue
        for token in found.all("date"):
            sentence.clock = token.column
        if word.is_a("part"):
            part = next(p for p in ("week", "hour", "time", "day", "month") if p in word.word)
            part = {"week": "weekday", "time": "hour"}.get(part, part)
            name = times.clock(sentence, word)
            if part == "hour" or sentence.table.columns[name].kind != "datetime":
                times.require_hours(sentence, name, [word])
            group = Group.model_validate({"column": name, "part": part})
        else:
            group = in_time(sentence, word, times.period_of(word))
        is_adjective = word.word.endswith(("ly", "annual")) or not word.text.isascii()
        found.become(
            *(("group", "per_group", "adjective") if is_adjective else ("key",)), value=group
        )


def _is_a_qualifier(found: Match) -> bool:
    """As "order" is in "by order month"."""
    dates = found.sentence.table.named("datetime")
    names_a_date = any(stem_set(found.tokens[0].text) & stem_set(name) for name in dates)
    return (
        names_a_date and found.before.is_a("by", "per", "each") and found.tokens[0].word[-1] != "s"
    )


def _groups(found: Match) -> None:
    sentence, lead = found.sentence, found.tokens[0]
    keys: list[Token] = []
    for token in found.all("key", "column"):
        is_joined = not keys or any(
            t.is_a("comma", "and", "dash", "divided") for t in sentence.between(keys[-1], token)
        )
        starts_another = bool(keys) and sentence.after(token).is_a("by", "per", "rate", "count")
        is_joined &= not keys or not any(
            each.is_a("link", "verb", "request", "which") for each in sentence.lead(token)
        )
        is_joined &= not any(each.word in ("who", "that") for each in sentence.lead(token))
        is_measure = token.is_a("amount") and _is_measure(found, token, is_first=not keys)
        if not is_joined or is_measure or (starts_another and token.is_a("amount", "flag")):
            break
        keys.append(token)
    if keys and not (
        len(keys) == 1 and sentence.after(keys[0]).is_a("rate", "count") and lead.is_a("by")
    ):
        found.tokens[found.tokens.index(keys[-1]) + 1 :] = []
        way = "each_group" if found.has("each") else "per_group" if lead.is_a("per") else "by_group"
        outer = any(t.word in ("in", "within", "for", "inside") for t in sentence.lead(lead))
        roles = ["group", way, *["every"] * found.says("every"), *["outer"] * outer]
        made = [k.as_a(*roles, *k.roles & {"entity"}, value=group_of(sentence, k)) for k in keys]
        found.replace(*made)


def _is_measure(found: Match, token: Token, is_first: bool) -> bool:
    """As "revenue" is in "top products by revenue", unlike "rooms" in "price by rooms"."""
    sentence, column = found.sentence, found.sentence.column(token)
    figures = sentence.all("amount", "count", "rate", "share")
    has_other = any(each.column != token.column for each in figures)
    is_ranked = sentence.has("top", "bottom", "rank", "best", "worst", "selling", "max", "min")
    if not is_first:
        return column.distinct > _MOST_UNBANDED or bool(meanings.adds_up(column))
    if token.is_a("derived") or found.before.is_a("rank"):
        return True
    is_of_a_subject = found.before.is_a("category", "key") and found.tokens[0].is_a("by")
    return ((is_ranked or is_of_a_subject) and not has_other) or (is_ranked and is_of_a_subject)
