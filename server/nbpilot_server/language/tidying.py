"""Joins the tokens that are one thing: a number and its unit, "customer age", a duration."""

from nbpilot_server.language import meanings, times
from nbpilot_server.language.sentence import Match, Sentence
from nbpilot_server.language.tokenizer import column_token
from nbpilot_server.language.words import is_plural, stem_set, stems


def read(sentence: Sentence) -> None:
    for found in sentence.matches("number dash? (.period|.unknown|.min|.amount|.choice)"):
        units = {meanings.UNITS.get(part) for part in stems(found.tokens[-1].text)}
        is_window = found.before.is_a("latest", "top", "bottom", "which") or found.before.word in (
            "past",
            "previous",
        )
        if len(units) == 1 and None not in units and not is_window:
            number = found["number"]
            found.become("number", value=number.value._replace(unit=units.pop()))
    for found in sentence.matches("number .'old'"):
        found.become("number", value=found["number"].value._replace(unit="year"))
    for found in sentence.matches("'only' .'count'"):
        found.replace(found.tokens[0])
    for found in sentence.matches("count unknown 'of' amount"):  # "how many kWh of usage"
        unit = meanings.UNITS.get("".join(stems(found["unknown"].word)))
        if unit and unit == meanings.unit_of(sentence.column(found["amount"])):
            found.replace(found["count"].as_a("much"), found["amount"])
    for found in sentence.matches("(by|per|each) count coded"):  # "by number of bedrooms"
        if not sentence.has("top", "bottom", "rank"):
            sentence.drop(found["count"])
    for found in sentence.matches("('sale'|'sales'|'selling') .amount"):
        if stems(found.tokens[-1].column) == stems("price") and not found.tokens[0].is_a("amount"):
            found.replace(found.tokens[-1])
    for found in sentence.matches("choice"):
        _choose(found)
    for found in sentence.matches("column column | column (.'size'|.'amount'|.'status'|.'type')"):
        first, second = found.all("column")[0], found.tokens[-1]
        is_one_name = first.column == second.column and first.is_guess + found.says("the") + (
            len(found.tokens) == 2
        )
        if (is_one_name and not found.has("link", "verb")) or second.is_a("unknown"):
            found.replace(first)
    for found in sentence.matches("(entity|identifier) (.'number'|.'id'|.'name'|.'names'|.'ids')"):
        found.replace(found.tokens[0])
    for found in sentence.matches("entity .amount"):  # "customer age"
        is_asked_for = found.before.is_a(
            "count", "by", "per", "each", "share", "number", "top", "max"
        )
        if not (
            is_asked_for or is_plural(found["entity"].text) or found.before.is_a("mean", "median")
        ):
            sentence.drop(*[found["entity"]] * (not sentence.find("which entity")))
    for found in sentence.matches("amount .'less' amount"):
        sentence.swap(found.tokens[1], found.tokens[1].as_a("minus"))
    _durations(sentence)
    _side_by_side(sentence)


def _choose(found: Match) -> None:
    """Another word of the sentence may tell which column was meant: "scored 45 on the final"."""
    sentence, token = found.sentence, found["choice"]
    named = [each for each in sentence.all("column") if each.column in token.value]
    dates = set(token.value) <= set(sentence.table.named("datetime"))
    if len(named) == 1 and named[0].is_guess and named[0].start > token.start:
        found.replace(column_token(token, named[0].column, sentence.names))
        sentence.drop(named[0])
    elif dates and token.word in ("date", "dates", "time"):
        found.replace(column_token(token, times.clock(sentence, token), sentence.names))
    elif (
        token.word in ("price", "prices")
        and set(main := meanings.main_money(sentence.table)) < set(token.value)
        and len(main) == 1
    ):
        found.replace(column_token(token, main[0], sentence.names))


def _durations(sentence: Sentence) -> None:
    """ "Days from order date to ship date" is an amount, and neither date is a filter's."""
    days = "('days'|gap) (gap|'days')? (between|'from') (date|rows) (and|'to'|until) date"
    for found in sentence.matches(f"{days} | date minus date"):
        dates = [token.column for token in found.all("date")]
        if len(dates) == 1:
            nouns = stem_set(found["rows"].text)
            dates[:0] = [
                name for name in sentence.table.named("datetime") if nouns & stem_set(name)
            ]
        if len(set(dates)) == len(dates) == 2:
            sentence.drop(*[found.before] * found.before.word.endswith(("number of", "how many")))
            earlier, later = reversed(dates) if found.has("minus") else dates
            found.become("amount", "derived", column=later, value={"op": "-", "column": earlier})


def _side_by_side(sentence: Sentence) -> None:
    """ "2023 revenue against 2024 revenue" is "2023 against 2024 revenue"."""
    side = "(number|span|label)"
    for found in sentence.matches(
        f"{side} amount (versus|'with'|'to'|and) {side} amount "
        f"| amount {side} (versus|'with'|'to') amount {side}"
    ):
        (first, second), sides = found.all("amount"), found.all("number", "span", "label")
        if first.column == second.column and sentence.has("versus"):
            found.replace(
                first, sides[0].as_a("soft", text="in"), sides[0], first.as_a("versus"), sides[1]
            )
