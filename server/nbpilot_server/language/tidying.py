"""Joins the tokens that are one thing: a number and its unit, "customer age", a duration."""

from nbpilot_server.language import meanings, times
from nbpilot_server.language.sentence import Match, Sentence
from nbpilot_server.language.tokenizer import column_token
from nbpilot_server.language.tokens import Token
from nbpilot_server.language.words import is_plural, stem_set, stems


def read(sentence: Sentence) -> None:
    _units(sentence)
    _nouns(sentence)
    for found in sentence.matches("choice"):
        _choose(found)
    _names(sentence)
    _operators(sentence)
    _durations(sentence)
    _side_by_side(sentence)


def _unit(token: Token) -> str | None:
    units = {meanings.UNITS.get(part) for part in stems(token.word)}
    return units.pop() if len(units) == 1 else None


def _units(sentence: Sentence) -> None:
    for found in sentence.matches("number dash? .(period|unknown|min|amount|choice|date)"):
        is_a_window = found.before.word in ("past", "previous")
        is_a_window |= found.before.is_a("latest", "top", "bottom", "which")
        if (unit := _unit(found.tokens[-1])) and not is_a_window:
            found.become("number", value=found["number"].value._replace(unit=unit))
    for found in sentence.matches("number .'old'"):
        found.become("number", value=found["number"].value._replace(unit="year"))
    for found in sentence.matches("(count|per) unknown 'of' amount | amount 'in'? .unknown"):
        column, said = sentence.column(found["amount"]), _unit(found["unknown"])
        if said and said == (meanings.unit_of(column) or "money" * meanings.is_money(column)):
            lead = [found["count"].as_a("much")] if found.has("count") else found.all("per")
            found.replace(*lead, found["amount"])  # "how many kWh of usage"


def _nouns(sentence: Sentence) -> None:
    """ "A sale" is a row though a column is called `sales`, and "the mean bill" is a column."""
    for found in sentence.matches("('a'|'how many') label* .amount"):
        noun = found["amount"]
        agrees = is_plural(noun.text) == found.has("count")
        if agrees and meanings.names_rows(noun.text) and meanings.is_money(sentence.column(noun)):
            sentence.swap(noun, noun.as_a("rows"))
    for found in sentence.matches("(sum|mean|median|std|share|'from') rows"):
        noun, money = found["rows"], meanings.main_money(sentence.table)
        is_its_name = len(money) == 1 and stems(money[0])[-1:] == stems(noun.text)
        if is_its_name and not is_plural(noun.text) and not found.after.is_a("amount"):
            sentence.swap(noun, column_token(noun, money[0], sentence.names))
    for found in sentence.matches("('children'|'kids'|'adults') ([<]|[>]|[<=]|[>=]|amount)"):
        if not any(kind & sentence.names.row_nouns for kind in meanings.KINDS_OF_ROW[1:]):
            sentence.swap(found.tokens[0], found.tokens[0].as_a("rows", text="people"))
    for found in sentence.matches("'retention'(?! .rate)"):
        if found.has("label"):
            found.replace(found["label"], found["label"].as_a("rate"))
    for found in sentence.matches("('sale'|'sales'|'selling') .amount"):
        if stems(found.tokens[-1].column) == stems("price") and not found.tokens[0].is_a("amount"):
            found.replace(found.tokens[-1])


def _names(sentence: Sentence) -> None:
    for found in sentence.matches("column (column|.'size'|.'amount'|.'status'|.'type')"):
        first, second = found.all("column")[0], found.tokens[-1]
        is_one_name = first.column == second.column and not found.has("link", "verb")
        if is_one_name or second.is_a("unknown"):
            found.replace(first)
    for found in sentence.matches("(entity|identifier) (.'number'|.'id'|.'name'|.'names'|.'ids')"):
        found.replace(found.tokens[0])
    asking = ("count", "by", "per", "each", "share", "number", "top", "max", "mean", "median")
    for found in sentence.matches("entity .amount"):  # "customer age"
        if not (
            found.before.is_a(*asking)
            or is_plural(found["entity"].text)
            or sentence.find("which entity")
        ):
            sentence.drop(found["entity"])
    for found in sentence.matches("(by|per|each) count coded"):  # "by number of bedrooms"
        if not sentence.has("top", "bottom", "rank"):
            sentence.drop(found["count"])


def _operators(sentence: Sentence) -> None:
    """Words that are operators only between two amounts, or only elsewhere."""
    for found in sentence.matches("amount (.'less'|.'over') sum? amount"):
        word = found.tokens[1]
        if word.word == "less" or found.has("sum"):
            sentence.swap(word, word.as_a("minus" if word.word == "less" else "divided"))
    for token in sentence.all("minus"):
        if not (
            token.text.isalpha() or sentence.after(token).is_a("column", "number", "span", "sum")
        ):
            sentence.swap(token, token.as_a("comma"))
    for found in sentence.matches("'only' .'count' | ('ordered'|'order') .by label"):
        found.replace(*found.all("only", "label"))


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
