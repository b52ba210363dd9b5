"""What the names of columns tend to mean, in any table."""

import calendar
import re
from typing import Literal

from nbpilot_protocols.profile import ColumnProfile
from nbpilot_server.language.words import singular, stem_set, stems
from nbpilot_server.table import Table, holds_numbers

SYNONYMS = [
    stem_set(group)
    for group in (
        "revenue sales turnover takings",
        "salary pay wage earnings earner compensation income",
        "quantity units",
        "customer client buyer shopper subscriber",
        "employee staff worker",
        "product item sku",
        "gender sex",
        "churn attrition leave quit",
        "usage consumption use",
        "spend expenditure expenses",
        "vendor supplier",
        "store shop branch",
        "score mark",
        "signup join registered",
        "hire join recruit",
        "created opened",
        "fault failure",
        "death died dead mortality",
        "airline carrier",
        "delay late",
        "csat satisfaction",
    )
]
_SAME_LABELS = [
    *("female woman women girl f", "male man men boy m", "uk unitedkingdom", "us usa unitedstates"),
    *("tuesday tue tues", "thursday thu thur thurs"),
    *(f"{name} {name[:3]}" for name in [*calendar.day_name, *calendar.month_name[1:]]),
]
LABEL_SYNONYMS = {
    word: {singular(other) for other in group.split()}
    for group in reversed(_SAME_LABELS)
    for word in map(singular, group.split())
} | {"weekend": {"saturday", "sat", "sunday", "sun"}}
STAND_INS = {
    stems(word)[0]: stem_set(others)
    for word, others in {
        "revenue": "amount total",
        "sales": "amount total",
        "item": "description",
        "product": "description",
        "spend": "revenue sales amount total",
    }.items()
}
"""What a word may mean in a table that has no column called so."""
OPPOSITES = {
    stems(word)[0]: stem_set(others)
    for word, others in {
        "fail": "pass",
        "die": "survive",
        "stay": "churn leave",
        "retain": "churn leave",
        "retention": "churn leave",
        "inactive": "active",
        "unpaid": "paid",
    }.items()
}

ROWS = stem_set("row record entry observation line case")
PEOPLE = stem_set(
    "people person customer client subscriber user member passenger patient employee staff worker "
    "student pupil respondent participant applicant player individual"
)
KINDS_OF_ROW = [
    PEOPLE,
    stem_set("order transaction purchase sale invoice payment deal booking"),
    stem_set("house home property listing apartment sale"),
    stem_set("visit admission stay appointment encounter"),
    stem_set("ticket issue request complaint"),
    stem_set("flight trip ride journey"),
    stem_set("reading measurement sample"),
    stem_set("subscription account subscriber customer"),
    stem_set("car vehicle"),
    stem_set("loan application"),
]
"""Nouns that may name the rows of one and the same table."""

RELATIVES = stem_set("parent mother father spouse partner")
KEYS = stem_set("id key code no number num name")
GRAMMAR = stem_set("a the of on at in is has was to by per n num")
UNITS = {
    stems(word)[0]: unit
    for unit, spellings in {
        "money": "usd eur gbp dollar euro",
        "second": "sec second",
        "minute": "min mins minute",
        "hour": "h hour",
        "day": "day",
        "week": "week",
        "month": "month",
        "year": "year",
        "km": "km kilometre kilometer",
        "mile": "mi mile",
        "kg": "kg kilo kilogram",
        "g": "g gram",
        "mm": "mm",
        "cm": "cm",
        "kwh": "kwh",
        "degree": "c degree celsius",
        "foot": "sqft square foot",
        "acre": "acre",
        "mmhg": "mmhg",
        "percent": "pct percent",
    }.items()
    for word in spellings.split()
}
WEAK = (
    KEYS
    | GRAMMAR
    | UNITS.keys()
    | stem_set(
        "date time timestamp score count amount value level type method status flag total size"
    )
)
"""In a name of several words, those that people leave out."""

_ADDS_UP = stem_set(
    "revenue sales turnover amount units quantity spend cost expenses profit clicks impressions "
    "conversions views visits visitors sessions passengers orders usage consumption volume count "
    "sold downloads signups refunds donations budget population cases deaths tickets items"
)
_LEVEL = stem_set(
    "price age rate ratio score rating grade salary wage income temperature humidity pressure time "
    "duration delay tenure pct percent margin mean avg average median per index bmi bp height "
    "weight mass length width depth size area speed fare satisfaction csat nps year day hour "
    "minute month occupancy bedrooms bathrooms rooms level expectancy density probability risk"
)
_GOOD = stem_set(
    "revenue sales profit score rating satisfaction csat nps conversions margin pass salary pay "
    "wage income survive"
)
_BAD = stem_set("delay churn leave attrition cost fault error defect complaint cancel return wait")
_MONEY = ["revenue", "sales", "sale price", "amount", "total", "bill", "price", "fare", "spend"]
_BEGINNINGS = stem_set("signup sign hire join birth born dob registered built founded")


def adds_up(column: ColumnProfile) -> bool | None:
    """True for an amount such as revenue, False for a level such as price, None if unsure."""
    parts = stems(re.sub(r"\(.*", "", column.name))
    if _LEVEL.intersection(parts) and stems("total")[0] not in parts:
        return False
    if not column.whole and isinstance(column.max, float) and column.max <= 1:
        return False
    return bool(_ADDS_UP.intersection(parts)) or None


def names_rows(noun: str) -> bool:
    """In some table or other."""
    return any(stem_set(noun) <= kind for kind in KINDS_OF_ROW)


def best_end(name: str) -> Literal["max", "min"] | None:
    parts = stem_set(name)
    return "min" if parts & _BAD else "max" if parts & _GOOD else None


def is_stock(name: str) -> bool:
    """It adds up across places, but not across time."""
    return bool(stem_set(name) & stem_set("population balance inventory stock headcount"))


def unit_of(column: ColumnProfile) -> str | None:
    if any(sign in column.name for sign in "$€£"):
        return "money"
    parts = stems(re.sub(r"[(\[].*", lambda unit: unit[0].lower(), column.name))
    named = [UNITS[part] for part in parts if part in UNITS]
    if "%" in column.name:
        return "percent"
    return named[-1] if named else "year" if "age" in parts else None


def is_money(column: ColumnProfile) -> bool:
    named = stem_set(" ".join(_MONEY) + " salary cost profit charge bonus fee") & stem_set(
        column.name
    )
    return bool(named) or unit_of(column) == "money"


def main_money(table: Table) -> list[str]:
    """What "orders over $100" would speak of. More than one means that it is not plain."""
    named = {
        name: [part for part in stems(name) if part not in UNITS]
        for name, column in table.columns.items()
        if holds_numbers(column) and not is_year(column)
    }
    for wanted in map(stems, _MONEY):
        exact = [name for name, parts in named.items() if parts == wanted]
        if found := exact or [n for n, parts in named.items() if parts[-len(wanted) :] == wanted]:
            return found
    return []


def is_beginning(name: str) -> bool:
    """A date such as that of hiring says when a row began, and not when its values held."""
    return bool(_BEGINNINGS & stem_set(name))


def is_year(column: ColumnProfile) -> bool:
    is_named_so = bool(stem_set(column.name) & stem_set("year 年"))
    return is_named_so and isinstance(column.min, int | float) and column.min >= 1000
