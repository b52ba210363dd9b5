"""What reports call their sums, and their keys."""

import re
from enum import IntEnum

from nbpilot_client.intake.cells import name_words

_TOTALS = (
    "totals?|totale|totales|totali|totaux|totaal|totalt|total general|total général|total geral"
    "|sum|summe|summa|somme|somma|soma|suma|gesamt|insgesamt|ergebnis|i alt|yhteensä|kokku|razem"
    "|ogółem|celkem|součet|spolu|összesen|ukupno|skupaj|iš viso|kopā|toplam|jumlah|tổng cộng|tổng"
    '|σύνολο|итого?|всего|сумма|разом|всього|общо|المجموع|الإجمالي|סה"כ|कुल|รวม'
)
_SUBTOTALS = (
    "(?:sub|grand|sous|sotto)[- ]?tota(?:ls?|le|les|al)|zwischensumme|gesamtsumme|teilsumme"
    "|endsumme|gesamtergebnis|teilergebnis|eindtotaal|tussentotaal|totale complessivo|delsumma"
    "|delsum|totalsumma|välisumma|mezisoučet|celkový součet|suma częściowa|suma końcowa"
    "|részösszeg|végösszeg|ara toplam|genel toplam|общий итог|промежуточный итог|подытог"
)
# These scripts put no space between a label and its word.
_UNSPACED = "小计|小計|合计|合計|总计|總計|総計|汇总|集計|소계|합계|총계"
_AVERAGES = "average|avg|mean|durchschnitt|mittelwert|moyenne|promedio|média|среднее|平均"
_ALL = "all|overall|alle|tous|ensemble|todos|tutti|combined"

_WORD = re.compile(
    rf"(?<![^\W\d])(?:(?P<sure>{_SUBTOTALS})|(?P<total>{_TOTALS})|(?P<average>{_AVERAGES})"
    rf"|^(?P<all>{_ALL}))(?![^\W\d])|(?P<unspaced>{_UNSPACED})"
)
_LINK = re.compile(r"^(for|of|für|pour|de|del|por|по) ")
_KEYS = {
    *("id", "code", "no", "nr", "number", "#", "key", "sku", "zip", "postcode", "account", "order"),
    *("invoice", "store", "group", "class", "grade", "level", "batch", "rank", "version", "year"),
    *("quarter", "month", "week", "day", "period", "date", "jahr", "monat", "année", "año", "年"),
}


class Wording(IntEnum):
    """How surely a label speaks of a sum."""

    NONE = 0
    AVERAGE = 1
    PART = 2
    """'Total Recall', 'All regions'."""
    BARE = 3
    """'Total'."""
    SURE = 4
    """'Subtotal', or 'North Total' beside the rows of North."""


def wording(label: str) -> tuple[Wording, str]:
    """Also the rest of the label, in lower case."""
    found = _WORD.search(text := label.lower()) if len(label) < 80 else None
    if found is None:
        return Wording.NONE, ""
    rest = _LINK.sub("", (text[: found.start()] + text[found.end() :]).strip(" :-–—*=()[].,/_"))
    if found["average"]:
        return Wording.AVERAGE, rest
    if found["sure"] or (found["unspaced"] and not rest):
        return Wording.SURE, rest
    return Wording.PART if rest or found["all"] else Wording.BARE, rest


def is_key_name(name: str) -> bool:
    """Whether numbers under this name tell rows apart, rather than measure them."""
    words = name_words(name)
    return bool(words) and words[-1] in _KEYS and not {"per", "of", "last", "this"} & set(words)
