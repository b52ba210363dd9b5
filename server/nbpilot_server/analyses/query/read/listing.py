"""Reads a question whose answer is rows: "orders over 1000", "the five longest delays"."""

from nbpilot_protocols.specs import Query
from nbpilot_server.analyses.query.read import ranking
from nbpilot_server.analyses.query.read.ranking import END, ENDS, Ranking
from nbpilot_server.language import filters, meanings, times
from nbpilot_server.language.sentence import Sentence, Unread
from nbpilot_server.language.tokens import Token


def is_asked_for(sentence: Sentence, ranked: Ranking) -> bool:
    if sentence.has("measure", "breakdown", "crosstab", "much", "trend", "moving", "growth"):
        return False
    if ranked.is_of_rows:
        return not sentence.has("group") or sentence.has(*ENDS)
    if sentence.has("group", *ENDS):
        return False
    if not sentence.has("column"):
        return bool(
            sentence.find("'list' | request ('data'|'details'|'everything'|all) | 'show' condition")
        )
    is_shown = sentence.has("identifier") or (sentence.has("rows") and sentence.has("category"))
    return is_shown and bool(sentence.find("column (comma|and) column"))


def read(sentence: Sentence, ranked: Ranking) -> Query:
    sort = _sort(sentence)
    order = ranking.order(sentence, sort) if sort else None
    shown = _shown(sentence)
    within = [token.value for token in sentence.take("group")] if sort else []
    if any(group.bands for group in within):
        raise Unread(sentence.all("rows"), "Rows can be ranked only by one column.")
    where = filters.conditions(sentence.take("condition"))
    sentence.finish()
    if not (where or sort):
        raise Unread(sentence.all("rows"), "Say what to compute, or which rows to list.")
    return Query(
        where=where,
        sort=sort,
        order=order,
        limit=ranked.limit or (1 if ranked.is_one and sort else None),
        within=within,
        columns=list(dict.fromkeys([*shown, sort] if shown and sort else shown)),
    )


def _sort(sentence: Sentence) -> str | None:
    for group in sentence.all("by_group") if sentence.has("latest", "earliest") else []:
        if group.value.period and group.column == group.value.column and group.word != "day":
            sentence.drop(group)  # "the latest order by ship date" is not one for each date
            return str(group.value.column)
    found = sentence.find(f"({END}|by|rank) (rows|condition)* (amount|date|year)")
    ends, amounts = sentence.all(*ENDS), sentence.all("amount")
    if not (found or ends):
        return None
    if not found and len(amounts) != 1:
        return _implied_sort(sentence, ends[-1])
    token = found.tokens[-1] if found else amounts[0]  # "who earns the most"
    if token.is_a("derived") or (
        ends and ends[-1].is_a("latest", "earliest") > token.is_a("date", "year")
    ):
        raise Unread([token, *ends], "Rows can be ranked only by one column.")
    again = [each for each in amounts if each.column == token.column and each.start > token.start]
    sentence.drop(token, *again, *sentence.all("by"))
    return token.column


def _implied_sort(sentence: Sentence, end: Token) -> str:
    if end.is_a("latest", "earliest"):
        return times.clock(sentence, end)
    money = meanings.main_money(sentence.table)
    is_plain = len(money) == 1 and meanings.adds_up(sentence.table.columns[money[0]]) is not False
    if is_plain and end.word in ("largest", "biggest", "smallest"):
        sentence.notes.append(f'"{end.text}" was taken to be by {money[0]}.')
        return money[0]
    raise Unread([end], "Say by what to rank them.")


def _shown(sentence: Sentence) -> list[str]:
    """Columns are shown if they are listed first, or as "with their ..."."""
    shown, rest = sentence.all("column"), sentence.all("rows", "condition")
    if not shown:
        return []
    is_first = not rest or shown[-1].start < rest[0].start
    is_added = {"with", "their"} <= {token.word for token in sentence.lead(shown[0])}
    is_a_figure = len(shown) == 1 and shown[0].is_a("amount") and not is_added
    if is_a_figure or not (is_first or is_added) or any(t.is_a("derived") for t in shown):
        raise Unread(shown, "Say what to compute of that, or ask for the rows alone.")
    sentence.drop(*shown)
    return [] if is_added else [token.column for token in shown]
