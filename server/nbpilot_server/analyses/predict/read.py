"""Reads a sentence as a prediction: its target, its inputs, its split and its metric."""

from typing import Any

from nbpilot_protocols.goals import metrics_named
from nbpilot_protocols.specs import Predict
from nbpilot_server.analyses.predict import read_stakes, stakes
from nbpilot_server.language import filters, meanings, times
from nbpilot_server.language.sentence import Match, Sentence, Unread
from nbpilot_server.language.tokens import Token

_COLUMNS = "column ((comma|and|or)* column)*"
_LATER = "('later'|'latest'|'most recent'|'newer'|'last'|'future'|'recent')"


class NoTarget(Unread):
    """The sentence asks for a prediction, but does not say of which column."""

    def __init__(self, candidates: list[str], spec: Predict) -> None:
        super().__init__([], "Which column should be predicted?", candidates)
        self.spec = spec
        """All else that it says."""


def read(sentence: Sentence) -> list[Predict] | None:
    is_estimate = sentence.find(
        "'estimate' (rows|condition|will)* column (rows|condition)* using column"
    )
    drives = sentence.find("(which|'what') drives | 'drivers' | 'predictors' 'of'")
    if not (sentence.has("predict") or drives or is_estimate):
        return None
    fields = _settings(sentence)
    found = _targets(sentence)
    fields |= _inputs(sentence, is_whole=True)
    words = {token.word[:6] for token in sentence.take("predict")}
    fields["task"] = "classification" if words & {"classi", "分类"} else None
    _routine(sentence)
    sentence.take("will")
    candidates = list(dict.fromkeys(token.column for token in found))
    if len(found) == 1 and found[0].is_a("condition"):
        fields["positive_class"] = _one_of_two(sentence, found[0])
    filters.read_flags(sentence)
    for each in sentence.matches("(each|per) (rows|identifier) | entity"):
        sentence.drop(*each.tokens)
    where = filters.conditions(sentence.take("condition"))
    spec = Predict(target=candidates[0] if len(candidates) == 1 else "", where=where, **fields)
    sentence.finish()
    if not spec.target:
        raise NoTarget(candidates, spec)
    return [spec]


def amend(sentence: Sentence, spec: Predict) -> Predict | None:
    """ "Leave out age", "use MAE", "split by customer", "predict weight instead"."""
    if sentence.has("predict") and sentence.find("predict (?!using)column"):
        found = _targets(sentence) if sentence.find("'instead'|'rather'|same|'target'") else []
        if len(found) != 1 or not found[0].is_a("column"):
            return None
        if found[0].column != spec.target:
            spec = spec.replace(target=found[0].column, task=None, metric=None, positive_class=None)
            spec = spec.replace(**stakes.NONE)
    for judged in sentence.matches("judged predict"):
        sentence.drop(judged["predict"])
    changes = _settings(sentence) | _inputs(sentence, is_whole=False)
    sentence.take("predict", "same")
    _routine(sentence)
    kept, left_out = changes.pop("keep", []), changes.pop("exclude", [])
    features = changes.pop("features", None) or [*spec.features, *kept * bool(spec.features)]
    exclude = [name for name in spec.exclude if name not in [*kept, *features]] + left_out

    def less(names: list[str], others: list[str]) -> list[str]:
        return [name for name in dict.fromkeys(names) if name not in [*others, spec.target]]

    features, keep = less(features, left_out), less([*spec.keep, *kept], left_out)
    return spec.replace(**changes, features=features, keep=keep, exclude=less(exclude, []))


def _routine(sentence: Sentence) -> None:
    """Takes up requests for what every prediction does: "and say which features matter most"."""
    for found in sentence.matches("versus routine"):
        sentence.drop(found["versus"])
    sentence.take("routine", "drives", "max", "best", "degree")


def _targets(sentence: Sentence) -> list[Token]:
    """Takes up what the verb acts on: "predict the price", or else "price prediction"."""
    noun = "(column|condition|choice)"
    for found in sentence.matches(
        "predict (rows|entity)? unknown+ (?=(using|comma|condition|goal|'for')|$) "
        "| unknown+ .predict"
    ):
        sentence.drop(*found.all("unknown"))
        sentence.described = found.all("unknown")
    for found in sentence.matches("count .amount"):
        sentence.drop(found["count"])
    verb = "(predict|drives|'estimate')"
    skipped = "(predict|routine|comma|rows|entity|will|'most'|best|'well'|each|new)"
    for found in sentence.matches("column ('predicted'|'modelled'|'modeled'|'classified')"):
        found.replace(found.tokens[-1], found["column"])
    for found in sentence.matches(f"{_COLUMNS} 'predict' (rows|will)* column"):
        if (
            sentence.has("using")
            or not found.before.is_a("edge", "degree")
            or _is_a_scene(sentence, found["column"])
        ):
            continue
        *inputs, target = found.all("column")
        found.replace(
            found["predict"], target, found["predict"].as_a("using", text="from"), *inputs
        )
    for found in [
        *sentence.matches("column (.'model'|.'classifier'|.'prediction')"),
        *sentence.matches(
            f"{verb} ({skipped}|named(?= (rows|column)))* {noun} ((comma|and|or)+ column)*"
        ),
        *sentence.matches(f"{noun} .predict"),
        *sentence.matches(f"which column | will {noun}"),
    ]:
        said = found.all("column", "condition")
        turns = [
            token.start for token in found.all("using") if said and token.start > said[0].start
        ]
        said = [token for token in said if not turns or token.start < turns[0]]
        columns = [token for token in said if not token.is_a("entity", "condition")] or said[-1:]
        if (
            not columns
            or _is_an_input(sentence, columns[0])
            or columns[0].is_a("time")
            or (columns[0].is_a("entity") and columns[0].text != columns[0].column)
        ):
            continue
        sentence.drop(*columns, *found.all("each", "new"))
        return columns
    return []


def _is_an_input(sentence: Sentence, token: Token) -> bool:
    lead = {each.word for each in sentence.lead(token)}
    return bool(lead & {"from", "with", "use", "uses"}) or (
        token.is_a("condition") and _is_a_scene(sentence, token)
    )


def _is_a_scene(sentence: Sentence, token: Token) -> bool:
    return any(each.word in ("for", "in", "among") for each in sentence.lead(token))


def _one_of_two(sentence: Sentence, token: Token) -> Any:
    condition = token.value
    column = sentence.table.columns[condition.column]
    if column.distinct != 2 or condition.op != "==":
        reason = f"A model predicts a column, such as {column.name}: add one that holds this."
        raise Unread([token], reason, [column.name])
    return condition.value


def _inputs(sentence: Sentence, is_whole: bool) -> dict[str, Any]:
    """In a change, "use age" adds an input, unless it is the only one."""
    fields: dict[str, list[str]] = {}

    def add(name: str, found: Match) -> None:
        fields.setdefault(name, []).extend(token.column for token in found.all("column"))
        sentence.drop(*found.tokens)

    for found in sentence.matches(
        "using? (all|each) 'other'? (rows|'columns'|'features'|'variables')?"
    ):
        if sentence.after(found.tokens[-1]).is_a("but"):
            sentence.swap(found.after, found.after.as_a("without"))
        sentence.drop(*found.tokens)
    for found in sentence.matches("using? 'other' | using ('available'|'remaining')"):
        sentence.drop(*found.tokens)
    for found in sentence.matches(
        f"'with'? {_COLUMNS} ('kept out'|'left out'|'excluded'|'removed'|'dropped') "
        f"| (without|not|no) {_COLUMNS}"
    ):
        add("exclude", found)
    for found in sentence.matches(f"(keep|'add') {_COLUMNS}"):
        add("features" if sentence.has("only") and not sentence.has("condition") else "keep", found)
    for found in sentence.matches(f"(using|only|'on') comma* (rows|entity)? {_COLUMNS}"):
        if found.says("for", "among", "in") and not found.has("using"):
            continue  # "only for smokers"
        is_list = len(found.all("column")) > 1 and not sentence.has("also")
        is_only = is_whole or is_list or sentence.has("only")
        add("features" if is_only else "keep", found)
    sentence.take("using")
    return fields


def _settings(sentence: Sentence) -> dict[str, Any]:
    fields = read_stakes.take(sentence)
    if split := _split(sentence):
        fields["split"] = split
    metrics, goals = sentence.take("metric"), sentence.take("goal")
    if named := [
        *(metrics_named(token.text)[0] for token in metrics),
        *(t.value.metric for t in goals),
    ]:
        fields["metric"] = named[0]
        for found in sentence.matches("(judged|versus) (by|using|[==])? | best? by(?! column)"):
            sentence.drop(*found.tokens)
    label = "(condition|yes_no|number)"
    for found in sentence.matches(f"positive comma? [==]? {label} | {label} ('as'|'is') positive"):
        said = found.all("condition", "yes_no", "number")[0]
        fields["positive_class"] = said.value.value if said.is_a("condition") else said.text
        sentence.drop(*found.tokens)
    for found in sentence.matches(
        "fill missing? | (keep|without) ('duplicates'|'duplicate') rows?"
    ):
        fields |= (
            {"missing": "fill"}
            if found.has("fill")
            else {"duplicates": "keep" if found.has("keep") else "drop"}
        )
        sentence.drop(*found.tokens)
    for found in sentence.matches(
        "without ('sparse'|'mostly'? 'empty') | without .'columns' 'with' ('many'|'most')? missing"
    ):
        fields["missing"] = "drop"
        sentence.drop(*found.tokens)
    return fields


def _split(sentence: Sentence) -> str | None:
    how = "(validation|grouped)"
    if found := sentence.find(f"using? random {how}+ | {how}+ random"):
        sentence.drop(*found.tokens)
        return "random"
    if found := sentence.find(
        f"using? temporal {how}* ((by|using)? (date|year))? | {how}+ (temporal|trend|by? 'time')"
        "| ('train'|'training')? ('earlier'|'older'|'past')? (rows|date)? (and|comma)? validation "
        f"{_LATER} (rows|date|period)?"
    ):
        named = found.all("date", "year")
        sentence.drop(*[token for token in found.tokens if token is not found.tokens[0]])
        name = named[0].column if named else _clock(sentence, found.tokens[0])
        sentence.drop(*found.tokens, *sentence.all("validation"))
        return f"temporal:{name}"
    if found := sentence.find(
        f"using? {how}+ by? each? (column|identifier) validation* | new (entity|category)"
        "| keep? each (entity|category) (.'s')? rows? 'together' validation*"
        "| (same|each) (entity|category) not either? ('train'|validation|and)+"
    ):
        token = found["column"]
        is_in_time = token.is_a("date", "year") and not found.says("group", "grouped", "grouped by")
        sentence.drop(*found.tokens)
        return f"{'temporal' if is_in_time else 'grouped'}:{token.column}"
    return None


def _clock(sentence: Sentence, token: Token) -> str:
    """Any date will do to order the rows by, even one that says only when they began."""
    table = sentence.table
    dates = table.named("datetime") or [n for n, c in table.columns.items() if meanings.is_year(c)]
    return dates[0] if len(dates) == 1 else times.clock(sentence, token)
