"""Reads a sentence as a segmentation: of what, by which columns, into how many."""

from typing import Any

from nbpilot_protocols.specs import Segment
from nbpilot_server.analyses import transactions
from nbpilot_server.language import parts
from nbpilot_server.language.parts import COLUMNS
from nbpilot_server.language.sentence import Sentence, Unread
from nbpilot_server.language.tokens import Token
from nbpilot_server.language.vocabulary import phrases
from nbpilot_server.language.words import is_plural

_JARGON = {
    "rfm segmenting": phrases(
        r"rfm|recency,? frequency,?(?: and)? (?:monetary(?: value)?|value|spend)"
        r"|recency,? (?:and )?frequency"
    ),
    "soft": phrases(
        r"(?:you )?(?:choose|pick|decide)(?: the)?(?: best| right)? (?:number of \w+|k)"
        r"|(?:and )?(?:describe|profile|name) (?:each(?: one| group| segment| cluster)?|them)"
        r"|(?:purchas(?:e|ing)|buying|shopping) (?:behaviou?r|habits|patterns)|behaviou?r(?:al)?"
        r"|unsupervised|(?:natural|distinct|different|meaningful)(?= (?:clusters|segments|types))"
        r"|analysis"
    ),
    "segmenting": phrases(
        r"(?:market )?segment(?:s|ation|ing)?|cluster(?:s|ing)?|personas?|archetypes?"
        r"|subgroups(?= by clustering)|(?:natural|distinct) group(?:ing)?s|group (?:similar|alike)",
        "聚类|分群",
    ),
    "similar": phrases(r"similar"),
    "kinds": phrases(r"(?:kinds|types|sorts)(?= of)"),
    "dividing": phrases(r"group|divide|split|sort|put|break(?: down)?"),
    "as_value": phrases(r"(?:as|for) (?:the )?(?:monetary(?: value)?|value|amount)"),
    "as_time": phrases(r"(?:as|for) (?:the )?(?:recency|date)"),
}
_OF_AN_EXPLORATION = ("missing", "distribution", "relation", "columns", "outliers")


def mark(sentence: Sentence) -> bool:
    sentence.mark(_JARGON)
    for found in sentence.matches(
        "number (rows|entity)? (.segmenting|.'groups'|.kinds) | 'k' [==] number"
    ):
        found.become("segmenting", "how_many", value=found["number"].value.value, keep="column")
    has_kinds = sentence.find("'what' kinds (rows|entity) | count kinds (rows|entity)")
    is_exploring = sentence.has(*_OF_AN_EXPLORATION) or sentence.find("'explore'|'eda'")
    return bool(sentence.has("segmenting") or has_kinds) and not is_exploring


def read(sentence: Sentence) -> list[Segment]:
    for found in sentence.matches("(by|per|each) ('segment'|'cluster') | segmenting amount by"):
        raise Unread(
            found.all("segmenting"), "To add up by a column's values, say “by” and name it."
        )
    fields = _settings(sentence)
    sentence.skip("using? all 'other'?")
    entities = [token for token in sentence.all("category") if _is_whose(sentence, token)]
    sentence.drop(*entities, *sentence.all("identifier"))
    fields |= parts.given(entity=parts.only(entities))
    if sentence.has("rfm"):
        fields = _of_transactions(sentence, fields) | fields
    features = parts.columns(sentence, f"(by|using|similar|'on'|'of'|comma) {COLUMNS}")
    if len(features) == 1 and sentence.table.columns[features[0]].kind != "number":
        reason = f"{features[0]} has its groups already: ask for a figure by {features[0]}."
        raise Unread(sentence.all("segmenting"), reason)
    sentence.take("segmenting", "kinds", "dividing", "similar", "using", "by", "count", "distinct")
    return [Segment(features=features, where=parts.where(sentence), **fields)]


def amend(sentence: Sentence, spec: Segment) -> Segment | None:
    """ "Make it 5 segments", "leave out age", "use only age and income"."""
    changes = _settings(sentence)
    left_out = changes.pop("exclude", [])
    added = parts.columns(sentence, f"('add'|keep) {COLUMNS}")
    features = parts.columns(sentence, f"(using|only)+ {COLUMNS}")
    if not features and spec.features:
        features = list(dict.fromkeys([*spec.features, *added]))
    exclude = [name for name in spec.exclude if name not in [*added, *features]]
    sentence.take("same", "using", "also")
    return spec.replace(
        **changes,
        features=[name for name in features if name not in left_out],
        exclude=list(dict.fromkeys([*exclude, *left_out])),
    )


def _settings(sentence: Sentence) -> dict[str, Any]:
    parts.read_nouns(sentence)
    counts = sentence.take("how_many")
    if len(counts) > 1 or any(token.value not in range(2, 31) for token in counts):
        raise Unread(counts, "Ask for one number of segments, from 2 to 30.")
    return parts.given(
        count=counts[0].value if counts else None,
        exclude=parts.excluded(sentence),
        value=parts.column(sentence, "amount as_value"),
        time=parts.column(sentence, "date as_time"),
    )


def _is_whose(sentence: Sentence, token: Token) -> bool:
    """As "countries" in "cluster the countries by income"."""
    is_the_object = sentence.before(token).is_a("segmenting", "dividing", "kinds", "condition")
    is_led = {"on", "with", "from"} & {each.word for each in sentence.lead(token)}
    return token.is_a("entity") or (is_the_object and is_plural(token.text) and not is_led)


def _worth(sentence: Sentence) -> dict[str, Any]:
    for found in sentence.cut("amount .times amount"):
        return dict(zip(("value", "quantity"), found.columns, strict=False))
    return {"value": parts.column(sentence, "sum? amount")}


def _of_transactions(sentence: Sentence, fields: dict[str, Any]) -> dict[str, Any]:
    customers = transactions.customers(sentence.table)
    if not fields.get("entity") and len(customers) != 1:
        raise Unread(
            sentence.all("rfm"),
            "Name the column that says whose row each is.",
            [f"RFM by {name}" for name in customers],
        )
    return parts.given(
        entity=customers[0] if len(customers) == 1 else None,
        time=parts.column(sentence, "date"),
        **_worth(sentence),
    )
