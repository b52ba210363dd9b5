"""What the names in a business's tables say about when things happened."""

from nbpilot_server import naming
from nbpilot_server.language.meanings import PEOPLE
from nbpilot_server.language.words import stem_set, stems

LEAVING = stem_set(
    "churn cancel cancellation canceled leave quit terminate termination unsubscribe attrition "
    "attrit resign exit depart departure deactivate dropout withdraw withdrawal defect lapse"
)
CLOSING = stem_set("close end")
"""In the entities' own table these mean leaving, and in another the end of a row's business."""
BUYING = stem_set(
    "buy purchase order shop sale transaction invoice booking book receipt checkout reorder "
    "repurchase rebook"
)
OF_DATES = stem_set("date time timestamp datetime day dt ts at on of")

_BEGINNING = stem_set(
    "signup sign join create start register registration open hire first since acquire "
    "acquisition enrol enroll enrollment enrolment subscribe activate activation onboard install "
    "begin"
)
_OPENING = stem_set("create open issue place raise submit start event book occur")
_OF_A_PERSON = stem_set("signup join register registration hire since first birth dob born")
_PLANNED = stem_set("due expect estimate schedule plan promise expiry expire renewal next until")
_AFTERWARDS = (
    LEAVING
    | CLOSING
    | stem_set(
        "pay resolve ship deliver delivery return refund settle complete finish respond answer "
        "approve solve fulfil fulfill late overdue delay outcome status state"
    )
)
_OVERWRITTEN = stem_set("last latest recent recency update modify lifetime ltv clv tenure current")
_CODES = stem_set("no nr number code ref key")
_STATUS = stem_set("status active inactive")
_AROUND_A_STATUS = PEOPLE | stem_set("is has account subscription membership flag still employment")
_ACCOUNTS = PEOPLE | stem_set(
    "account buyer shopper donor guest visitor household rider borrower tenant device machine"
)


def is_leaving(name: str) -> bool:
    return bool(stem_set(name) & LEAVING)


def is_closing(name: str) -> bool:
    """`closed_on` and `account_end_date`, but not `trial_end`."""
    rest = stem_set(name) - OF_DATES - _AROUND_A_STATUS
    return bool(rest) and rest <= CLOSING


def is_beginning(name: str) -> bool:
    return bool(stem_set(name) & _BEGINNING) and not is_overwritten(name)


def is_opening(name: str, table: str) -> bool:
    """Whether the date is named for the row itself, as `invoice_date` is among invoices."""
    rest = stem_set(name) - OF_DATES
    return not rest or bool(rest & (_OPENING | BUYING | stem_set(table)))


def is_not_the_rows_own(name: str) -> bool:
    """Whether the date is of something before or after the row."""
    return bool(stem_set(name) & (_OF_A_PERSON | _PLANNED | _AFTERWARDS | _OVERWRITTEN))


def is_planned(name: str) -> bool:
    return bool(stem_set(name) & _PLANNED)


def is_known_afterwards(name: str) -> bool:
    return bool(stem_set(name) & _AFTERWARDS) and not stem_set(name) & stem_set("method type")


def is_overwritten(name: str) -> bool:
    return bool(stem_set(name) & _OVERWRITTEN)


def is_running_total(name: str) -> bool:
    return bool(stem_set(name) & stem_set("total cumulative"))


def is_status(name: str) -> bool:
    """`account_status` and `is_active`, but not `marital_status`."""
    return bool(stem_set(name) & _STATUS) and stem_set(name) <= _STATUS | _AROUND_A_STATUS


def names_people(name: str) -> bool:
    """`customers`, `buyer` and `user_id`, but not `customer_age`."""
    words = stem_set(name) - stem_set("id key no nr num number code ref uuid unique")
    return bool(words) and words <= _ACCOUNTS


def is_a_code(name: str) -> bool:
    """`InvoiceNo` and `stock_code` are no amounts, though they may be numbers."""
    return naming.is_named_as_id(name) or bool(_CODES.intersection(stems(name)[-1:]))
