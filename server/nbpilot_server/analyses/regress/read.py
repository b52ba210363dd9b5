"""Reads a sentence, or a formula as R writes it, as a regression."""

from dataclasses import replace
from itertools import combinations
from typing import Any

from nbpilot_protocols.specs import Regress
from nbpilot_server.analyses.inference import read as shared
from nbpilot_server.language import parts
from nbpilot_server.language.parts import COLUMNS
from nbpilot_server.language.sentence import Match, Sentence, Unread
from nbpilot_server.language.vocabulary import phrases

_ERRORS = r"(?:(?:standard |std\.? )?errors?|ses?)"
_JARGON = {
    "log_log regression": phrases(r"log log|elasticit(?:y|ies)"),
    "linear regression": phrases(
        r"linear(?: probability)?|ols|(?:ordinary )?least squares|lm|gaussian"
    ),
    "logistic regression": phrases(r"logistic|logit|binomial|(?:log )?odds(?! ratio)"),
    "logistic regression ratios": phrases(r"odds ratios?"),
    "poisson regression": phrases(r"poisson"),
    "poisson regression ratios": phrases(r"(?:incidence )?rate ratios?|irrs?"),
    "regression ratios": phrases(r"coefficients?(?! of (?:var|corr))(?<!correlation coefficient)"),
    "regression": phrases(r"regress(?:ed|ing)?|glm|slopes?|regression(?= (?:table|analysis))", "~"),
    "loose_regression": phrases(r"regressions?"),
    "robust": phrases(
        rf"(?:hetero[sc]+[ck]edasticity (?:robust|consistent)|robust|hc[0-3]?|sandwich|white['’]s) "
        rf"{_ERRORS}(?! cluster)"
    ),
    "classical": phrases(rf"(?:classical|ordinary|conventional|non robust) {_ERRORS}"),
    "as_terms": phrases(
        r"(?:as|are) (?:the )?(?:predictors?|regressors?|(?:independent|explanatory) variables?)"
    ),
    "terms_are": phrases(
        r"predictors?|regressors?|(?:independent|explanatory) variables?|explained by"
        r"|with respect to|x(?= ?=)"
    ),
    "as_exposure": phrases(r"as (?:the |an? )?(?:exposure|offset)"),
    "exposure_is": phrases(r"offset(?: by)?|exposure"),
    "log": phrases(r"(?:np\.|natural )?(?:log(?:ged|arithm| transformed)?|ln)"),
    "squared": phrases(r"squared?|quadratic(?: terms?)?", r"(?:\^|\*\*) ?2(?!\d)"),
    "interaction": phrases(r"interact(?:ions?|ed|ing)?(?: terms?| effects?)?"),
    "soft": phrases(
        r"(?:multiple|multivariable|binary)|family ?=|significant|models?|modell?ing|summary"
        r"|(?:including|include)(?= (?:an?|the|their) (?:interaction|quadratic))|adjusted(?= odds)"
    ),
}
_FORMS = (
    "A regression has one outcome and a list of terms. A formula may use +, * and : between "
    "columns, log(x), C(x), I(x^2) and offset(log(x))."
)
_FAMILIES = ("linear", "logistic", "poisson")
_OF_A_PREDICTION = ("metric", "goal", "validation", "routine", "new")


def mark(sentence: Sentence) -> bool:
    sentence.mark(_JARGON)
    shared.mark(sentence)
    if sentence.has(*_OF_A_PREDICTION):
        return False
    is_loose = sentence.has("loose_regression") and not sentence.has("predict")
    is_of_a_relation = sentence.has("relation", "trend") and not sentence.has("loose_regression")
    if is_of_a_relation and sentence.has("adjusting"):
        reason = "Say which is the outcome, as in “regress wage on age, adjusting for sex”."
        raise Unread(sentence.all("relation", "trend"), reason)
    has_terms = len(sentence.all("column", "label", "choice", "all")) > 1
    return (sentence.has("regression") and not is_of_a_relation) or (is_loose and has_terms)


def read(sentence: Sentence) -> list[Regress]:
    start = sentence.all("regression", "loose_regression")
    is_log_log = sentence.has("log_log")
    fields = _settings(sentence)
    adjusted = shared.adjusted(sentence)
    fields |= _event(sentence)
    outcome, terms = _sides(sentence)
    terms = _distinct([*terms, *adjusted, *_needed(fields)], fields.get("outcome", outcome))
    if not (fields.setdefault("outcome", outcome) and terms):
        sentence.take("column", "regression", "loose_regression", "using", "by")
        sentence.finish()
        raise Unread(start, "Name the outcome and its terms, as in “regress wage on age and sex”.")
    if is_log_log:
        amounts = [name for name in terms if sentence.table.columns[name].kind == "number"]
        fields["logs"] = [fields["outcome"], *(amounts if start[0].word[0] == "l" else terms[:1])]
    fields |= _between_terms(sentence, terms, fields)
    sentence.take("regression", "loose_regression", "using")
    return [Regress(terms=terms, where=parts.where(sentence), **fields)]


def amend(sentence: Sentence, spec: Regress) -> Regress | None:
    """ "Also control for age", "leave out region", "use robust errors", "take the log of wage"."""
    fields = _settings(sentence)
    left_out = parts.excluded(sentence)
    added = shared.adjusted(sentence) + parts.columns(sentence, f"('add'|keep) {COLUMNS}")
    sentence.drop(*(token for token in sentence.all("column") if token.column in _needed(fields)))
    terms = _distinct([*spec.terms, *added, *_needed(fields)], spec.outcome, *left_out)
    fields |= _between_terms(sentence, terms, fields)
    for name in ("logs", "categorical"):
        names = [*getattr(spec, name), *fields.get(name, [])]
        fields[name] = _distinct(names, *left_out)
    pairs = [*spec.interactions, *fields.get("interactions", [])]
    fields["interactions"] = [pair for pair in pairs if not set(pair) & set(left_out)]
    levels = spec.reference | fields.get("reference", {})
    fields["reference"] = {name: level for name, level in levels.items() if name in terms}
    sentence.take("same", "using", "regression", "loose_regression", "keep", "also")
    return Regress.model_validate(dict(spec) | fields | {"terms": terms})


def _settings(sentence: Sentence) -> dict[str, Any]:
    families = [name for name in _FAMILIES if sentence.has(name)]
    if len(families) > 1:
        raise Unread(sentence.all(*families), "A regression has one family.")
    parts.read_nouns(sentence)
    sentence.skip("'data' [==] ('df'|'data'|rows|unknown)")
    return shared.units(sentence) | parts.given(
        family=families[0] if families else None,
        errors=next((name for name in ("robust", "classical") if sentence.take(name)), None),
        exposure=parts.column(
            sentence,
            "plus? exposure_is (comma|[==])? open? log? open? column close* "
            "| (log open?)? column close? as_exposure",
        ),
        categorical=shared.categorical(sentence),
        logs=_logs(sentence),
        interactions=[*_squares(sentence), *_products(sentence)],
    )


def _logs(sentence: Sentence) -> list[str]:
    names = []
    for found in sentence.matches(
        "log .open .column .close | log column | column .open log .close"
    ):
        names += found.columns
        found.replace(replace(found["column"], start=found.tokens[0].start))
    return _distinct(names)


def _squares(sentence: Sentence) -> list[list[str]]:
    names = []
    for found in sentence.matches(
        "'i' .open .column .squared .close | column .squared | squared column"
    ):
        names += found.columns
        _stand_in(found)
    return [[name, name] for name in _distinct(names)]


def _products(sentence: Sentence) -> list[list[str]]:
    """A product brings its two columns in as terms, as `*` does in R."""
    pairs = []
    for found in sentence.matches(
        "interaction? column (.times|.':') .column (.times .column)* .interaction?"
        " | interaction (between|'of')? column (and|'with') .column"
        " | column (.by|.dash|.and) .column .interaction | column interaction .'with' column"
    ):
        if found.says(":") and not sentence.find("'~'"):
            continue
        if len(found.columns) != 2:
            raise Unread(found.tokens, "An interaction is of two columns.")
        is_new = any(_mentions(sentence, name) == 1 for name in found.columns)
        if found.says(":") and is_new:
            raise Unread(found.tokens, "An interaction needs both its columns as terms: write *.")
        pairs.append(found.columns)
        _stand_in(found)
    return pairs


def _stand_in(found: Match) -> None:
    """Leaves the columns that the sentence does not name elsewhere, as a list."""
    new = [t for t in found.all("column") if _mentions(found.sentence, t.column) == 1]
    found.replace(*[each for token in new for each in (token.as_a("comma"), token)][1:])


def _mentions(sentence: Sentence, name: str) -> int:
    return sum(token.column == name for token in sentence.all("column"))


def _event(sentence: Sentence) -> dict[str, Any]:
    """ "The odds of status cancelled"."""
    for found in sentence.matches("logistic loose_regression? condition(?= (using|'on'|by|'~'))"):
        condition = found["condition"].value
        if condition.op == "==" and not found.says("among", "in"):
            found.replace(*found.all("regression"))
            return {"outcome": condition.column, "positive_class": condition.value}
    return {}


def _sides(sentence: Sentence) -> tuple[str | None, list[str]]:
    """The outcome, and the terms."""
    for found in sentence.cut(
        f"(cause|ratios) ('of'|'for') {COLUMNS} 'on' column | {COLUMNS} .'predict' column"
    ):
        return found.columns[-1], found.columns[:-1]
    sentence.skip("'predict'|'predicting'|'explain'|'explaining'")
    outcome = parts.column(sentence, "column as_outcome | outcome_is (comma|[==])? column")
    leads = "('~'|'on'|using|by|versus|terms_are)"
    is_on_all = sentence.skip(f"{leads} all 'other'? | '~' $")
    left_out = parts.columns(
        sentence, f"(without|but) (rows (and|comma))* {COLUMNS}" if is_on_all else "nothing"
    )
    lists = [*sentence.cut(f"{COLUMNS} as_terms | {leads} (comma|[==])? {COLUMNS} as_terms?")]
    others = [token for token in sentence.all("column") if not token.is_a("entity")]
    if not (outcome or others) and len(lists) > 1:
        others = lists.pop(0).all("column")
    if len(others) > (not outcome):
        raise Unread(others[not outcome :], _FORMS)
    if later := [found["by"] for found in lists[1:] if found.has("by")]:
        raise Unread(
            later, "It fits one model: make that a term or an interaction, or filter on it."
        )
    sentence.drop(*others, *sentence.all("plus"))
    terms = [name for found in lists for name in found.columns]
    if is_on_all:
        terms += _distinct(sentence.table.named("number", "boolean", "category"), *left_out)
    return outcome or parts.only(others), terms


def _between_terms(sentence: Sentence, terms: list[str], fields: dict[str, Any]) -> dict[str, Any]:
    """What can be read only once the terms are known."""
    changes: dict[str, Any] = {}
    if len(terms) == 2 and sentence.take("interaction"):
        changes["interactions"] = [
            *fields.get("interactions", []),
            *map(list, combinations(terms, 2)),
        ]
    for token in sentence.take("reference"):
        owners = [name for name in terms if name in token.value]
        if len(owners) != 1:
            raise Unread([token], "Say which term that is a level of.")
        changes.setdefault("reference", {})[owners[0]] = token.value[owners[0]]
    return changes


def _needed(fields: dict[str, Any]) -> list[str]:
    paired = [name for pair in fields.get("interactions", []) for name in pair]
    return [*paired, *fields.get("categorical", []), *fields.get("logs", [])]


def _distinct(names: list[str], *others: str | None) -> list[str]:
    return [name for name in dict.fromkeys(names) if name not in others]
