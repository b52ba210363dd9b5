"""Reads a sentence as a query: its groups, then its measures, then what is ranked."""

from typing import Any

from nbpilot_protocols.specs import Group, Measure, Query
from nbpilot_server.analyses.query.read import groups, growth, measures, ranking, shares
from nbpilot_server.analyses.query.read.measures import Draft
from nbpilot_server.analyses.query.read.ranking import Ranking
from nbpilot_server.language import filters, meanings, times
from nbpilot_server.language.sentence import Match, Sentence, Unread
from nbpilot_server.language.tokens import Token, column_token
from nbpilot_server.language.words import is_plural

_MOST_COLUMNS_OF_A_TABLE = 30


def read(sentence: Sentence) -> list[Query]:
    limit = _rewrite(sentence)
    ranked = ranking.read(sentence, limit)
    if (
        not ranked.subjects
        and limit
        and not sentence.has("measure")
        and sentence.has("amount", "date")
    ):
        is_by_group = sentence.has("by_group")
        ranked.subjects = [] if is_by_group else [sentence.tokens[0].as_a("rows", text="rows")]
    if _is_listing(sentence, ranked):
        return [_listing(sentence, ranked)]
    return _summary(sentence, ranked)


def amend(sentence: Sentence, spec: Query) -> Query | None:
    """ "By month instead", "use the median", "only the top 5", "what about cost?"."""
    is_swap = bool(sentence.find("'instead' | 'rather' | 'about' | same"))
    is_more = bool(sentence.take("also"))
    limit = _rewrite(sentence)
    if sentence.has("measure", "amount") and not (is_swap or sentence.find("'add'|'use'")):
        return None
    changes: dict[str, Any] = {}
    said = sentence.take("sum", "mean", "median", "std") or []
    if spec.measures:
        new = [token.value.measure() for token in sentence.take("measure")]
        first = spec.measures[0]
        for amount in sentence.take("amount"):
            is_alike = first.column and not (
                first.per or first.combine or first.aggregate == "distinct"
            )
            drafts = measures.unsaid(sentence, amount)
            kept = is_alike and first.aggregate not in ("sum", "mean") or first.show
            new += (
                [first.replace(column=amount.column)]
                if kept and is_alike
                else [d.measure() for d in drafts]
            )
        if said and first.column and not first.per and first.aggregate != "distinct":
            name = next(role for role in filters.AGGREGATES if said[0].is_a(role))
            new.append(first.replace(aggregate=name, quantile=None, weight=None))
        elif said:
            return None
        changes["measures"] = [*spec.measures * is_more, *new] or spec.measures
        changes["measures"] = changes["measures"] if new else spec.measures
        if by := [token.value for token in sentence.take("group")]:
            is_outer = bool(spec.limit) and not is_swap
            changes |= (
                {"within": by} if is_outer else {"by": [*spec.by * is_more, *by], "across": None}
            )
        if (
            limit
            and len(sentence.all("category")) == 1
            and Group(column=sentence.all("category")[0].column) in spec.by
        ):
            sentence.take("category")
    elif said:
        return None
    if order := ranking.order(
        sentence, spec.sort or (spec.measures and spec.measures[0].column) or ""
    ):
        changes["order"] = order
    sentence.take("breakdown", "same", "by")
    fields = dict(spec) | changes | ({"limit": limit} if limit else {})
    return Query.model_validate(fields)


def _rewrite(sentence: Sentence) -> int | None:
    measures.read_arithmetic(sentence)
    limit = ranking.read_limit(sentence)
    filters.read_presence(sentence)
    _crosstab(sentence)
    groups.read(sentence)
    _rates(sentence)
    filters.read_flags(sentence)
    measures.read_counts(sentence)
    measures.read_statistics(sentence)
    shares.read(sentence)
    return limit


def _crosstab(sentence: Sentence) -> None:
    key = "(category|flag|year|period)"
    for found in sentence.matches(f"{key} (versus|times|and|by) {key}"):
        if sentence.has("crosstab") and not found.before.is_a("by") or found.has("versus", "times"):
            first, *_, last = found.tokens
            found.replace(first.as_a("by"), first, first.as_a("and"), last, last.as_a("crosstab"))


def _rates(sentence: Sentence) -> None:
    """With nothing else to compute, "churn by plan" is a rate, and "returns by plan" a count."""
    for found in sentence.matches("mean flag"):
        found.replace(found["flag"], found["mean"].as_a("rate"))
    flags = sentence.all("flag")
    if len(flags) == 1 and not sentence.has(
        "amount", "count", "rate", "share", "rows", "entity", "not", "no", "without"
    ):
        [flag] = flags
        is_counted = is_plural(flag.text) or sentence.before(flag).is_a("sum")
        words = [flag.as_a("count"), flag] if is_counted else [flag, flag.as_a("rate")]
        Match(sentence, [flag]).replace(*words)


def _is_listing(sentence: Sentence, ranked: Ranking) -> bool:
    if sentence.has("measure", "breakdown", "crosstab", "much"):
        return False
    if ranked.is_of_rows:
        return not sentence.has("group") or sentence.has(*ranking.ENDS)
    is_shown = sentence.has("identifier") or (
        sentence.has("rows") and len(sentence.all("category", "amount")) > 1
    )
    return (
        is_shown
        and not sentence.has("group", *ranking.ENDS)
        and bool(sentence.find("column (comma|and) column"))
    )


def _listing(sentence: Sentence, ranked: Ranking) -> Query:
    by = sentence.find(f"({'|'.join(ranking.ENDS)}|by|rank) (rows|condition)* (amount|date|year)")
    sort = by.tokens[-1] if by else None
    ends = sentence.all(*ranking.ENDS)
    if not sort and ends and len(sentence.all("amount")) == 1:  # "who earns the most"
        [sort] = sentence.all("amount")
    name = sort.column if sort else ""
    if sort and sort.is_a("derived"):
        raise Unread([sort], "Rows can be ranked only by a column.")
    if ends and not sort:
        name = _implied_sort(sentence, ends[-1])
    order = ranking.order(sentence, name) if name else None
    sentence.drop(*filter(None, [sort]), *sentence.all("by") * bool(sort))
    shown = [token.column for token in sentence.take("column") if not token.is_a("derived")]
    within = [token.value for token in sentence.take("group")] if name else []
    where = filters.conditions(sentence.take("condition"))
    sentence.finish()
    if not (where or name):
        raise Unread(sentence.all("rows"), "Say what to compute, or which rows to list.")
    if len(shown) == 1 and shown[0] not in sentence.table.named("identifier", "text", "category"):
        raise Unread(sentence.all("rows"), f"Say what to compute of {shown[0]}.")
    limit = ranked.limit or (1 if ranked.is_one and name else None)
    columns = list(dict.fromkeys([*shown, name] if shown and name else shown))
    return Query(
        where=where, sort=name or None, order=order, limit=limit, within=within, columns=columns
    )


def _implied_sort(sentence: Sentence, end: Token) -> str:
    if end.is_a("latest", "earliest"):
        return times.clock(sentence, end)
    money = meanings.main_money(sentence.table)
    if (
        end.word in ("largest", "biggest", "smallest")
        and len(money) == 1
        and meanings.adds_up(sentence.table.columns[money[0]])
    ):
        sentence.notes.append(f'"{end.text}" was taken to be by {money[0]}.')
        return money[0]
    raise Unread([end], "Say by what to rank them.")


def _summary(sentence: Sentence, ranked: Ranking) -> list[Query]:
    subjects = [] if ranked.is_of_rows else ranked.subjects
    subjects = _thresholds_of_entities(sentence, subjects)
    if not subjects and not ranked.limit:
        _extremes(sentence)
    subjects = _unsaid_measures(sentence, subjects)
    measures.read_ratios(sentence)
    tokens = sentence.all("measure")
    drafts: list[Draft] = [token.value for token in tokens]
    _weights(sentence, drafts)
    _require_a_list(sentence, tokens)
    _own_conditions(sentence, tokens)
    growth.read(sentence, drafts, is_ranked=bool(subjects) and sentence.has(*ranking.ENDS))
    for found in sentence.matches("measure (comma|group|condition)* test") if subjects else ():
        draft = found["measure"].value
        draft.fields["having"] = measures.thresholds(sentence, found["test"], draft)
        sentence.drop(found["test"])

    is_selective = sentence.has(*ranking.ENDS) or any("having" in d.fields for d in drafts)
    if sorter := sentence.find("(rank|by) by? measure"):
        drafts.sort(key=lambda draft: draft is not sorter["measure"].value)
        sentence.drop(*sorter.all("by"))
    first = drafts[0].fields
    order = ranking.order(
        sentence,
        first.get("column") or " ".join(c.column + f" {c.value}" for c in first.get("where", [])),
    )
    subjects = _without_bystanders(sentence, subjects, drafts, is_selective or bool(order))
    limit = ranked.limit or (1 if ranked.is_one and subjects else None)
    fields = _layout(sentence, subjects, limit) | {"order": order, "limit": limit}
    if fields["by"]:
        sentence.take("breakdown", "versus", "differ", "distribution", "explore", "degree")
    elif order or limit:
        raise Unread(tokens, "Say what to rank by that.")
    if len(drafts) > 1:
        sentence.take("versus")
    sentence.take("measure", "much")
    where = filters.conditions(sentence.take("condition"))
    sentence.finish()
    found_measures = _distinct([draft.measure() for draft in drafts])
    is_either = (
        order
        and len(found_measures) == 2
        and all(t.is_a("unsaid") for t in tokens)
        and len({m.column for m in found_measures}) == 1
    )
    choices = [[each] for each in found_measures] if is_either else [found_measures]
    return [Query(where=where, measures=each, **fields) for each in choices]


def _distinct(found: list[Measure]) -> list[Measure]:
    return [each for index, each in enumerate(found) if each not in found[:index]]


def _thresholds_of_entities(sentence: Sentence, subjects: list[Token]) -> list[Token]:
    """ "Customers who spent over 1000" speaks of each one's total, and "how many" counts them."""
    for found in sentence.matches("(category|key|headcount) compared_to_number"):
        token, condition = found["condition"], found["condition"].value
        is_subject = found.tokens[0] in subjects or found.has("headcount")
        if is_subject and meanings.adds_up(sentence.table.columns[condition.column]):
            if sentence.has("amount") or any(
                not t.is_a("headcount") for t in sentence.all("measure")
            ):
                raise Unread([token], "That may be of each row, or of each one's total.")
            ops = [">=", "<="] if condition.op == "between" else [condition.op]
            having = [{"op": op, "value": v} for op, v in zip(ops, condition.values, strict=True)]
            draft = Draft({"aggregate": "sum", "column": condition.column, "having": having})
            sentence.swap(token, token.as_a("measure", value=draft))
    counts = sentence.all("headcount")
    has_threshold = sentence.has("test") or any(
        "having" in t.value.fields for t in sentence.all("measure")
    )
    if counts and has_threshold and not subjects and len(sentence.all("measure", "amount")) == 2:
        if sentence.has("group"):
            raise Unread(
                sentence.all("group"), "Groups that pass a threshold cannot be grouped again."
            )
        subject = column_token(counts[0], counts[0].value.fields["column"], sentence.names)
        sentence.swap(counts[0], subject)
        return [subject]
    return subjects


def _extremes(sentence: Sentence) -> None:
    """With nothing to rank, "the highest fare" is a maximum."""
    for found in sentence.matches(
        "(max|min) (condition|rows)* (amount|date|year) | (latest|earliest) (date|year)"
    ):
        end = found.tokens[0]
        said = end.as_a("max" if end.is_a("max", "latest") else "min")
        draft = measures.statistic(sentence, said, found.tokens[-1])
        if end.word not in ("most", "least", "fewest") or not sentence.has("group"):
            found.become("measure", value=draft, keep="condition")


def _unsaid_measures(sentence: Sentence, subjects: list[Token]) -> list[Token]:
    """Makes measures of bare columns, and of the rows if there is nothing else."""
    amounts = sentence.all("amount")
    is_bare = not (
        subjects or sentence.has("group", "condition", "much", "measure", "trend", *growth.WORDS)
    )
    for amount in amounts:
        drafts = measures.unsaid(sentence, amount)
        if is_bare and drafts[-1].fields["aggregate"] == "mean" and not sentence.has("weight"):
            options = [f"{word} {amount.text}" for word in ("mean", "total", "distribution of")]
            raise Unread([amount], "Say what to compute of it.", options)
        words = [
            t
            for d in drafts
            for t in (amount.as_a("and"), amount.as_a("measure", "unsaid", value=d))
        ]
        Match(sentence, [amount]).replace(*words[1:])
    if sentence.has("measure"):
        return subjects
    anchor = [
        *sentence.all("selling", "much"),
        *subjects,
        *sentence.all("rows", "group", "condition"),
    ]
    if not anchor:
        sentence.finish()
        raise Unread(sentence.tokens, "Say what to compute.")
    fields: dict[str, Any] = {"aggregate": "count"}
    if sentence.has("selling", "much"):
        sold = sentence.names.columns_called("quantity") if sentence.has("selling") else []
        is_earned = sentence.has("selling") or any(
            t.word.startswith(("mak", "made", "earn", "sell", "bring"))
            for t in sentence.all("verb")
        )
        sold = sold or (sentence.names.columns_called("revenue") if is_earned else [])
        if len(sold) != 1:
            raise Unread(anchor[:1], "Say which column that is of.")
        sentence.notes.append(f'"{anchor[0].text}" was taken to be by {sold[0]}.')
        fields = {"aggregate": "sum", "column": sold[0]}
    elif sentence.has(*ranking.ENDS) and not sentence.has("common"):
        end = sentence.all(*ranking.ENDS)[0]
        raise Unread([end], "Say by what to rank them, such as “by number of rows”.")
    elif subjects and sentence.has("group") and not sentence.has("common", "paired"):
        if (
            subjects[0].is_a("entity")
            or is_plural(subjects[0].text)
            and not sentence.find("which|request")
        ):
            fields = measures.counted(subjects[0])
            sentence.drop(*subjects)
            subjects = []
    elif (
        not subjects
        and not sentence.has("rows", "breakdown", "crosstab", "implied")
        and not sentence.find("condition group")
    ):
        raise Unread(anchor, "Say what to compute.")
    sentence.tokens.append(anchor[0].as_a("measure", value=Draft(fields)))
    return subjects


def _weights(sentence: Sentence, drafts: list[Draft]) -> None:
    means = [draft for draft in drafts if draft.fields["aggregate"] == "mean"]
    if means and len(weights := sentence.all("weight")) == 1:
        sentence.drop(*weights, *sentence.all("weighted"))
        for draft in means:
            draft.fields["weight"] = weights[0].column


def _require_a_list(sentence: Sentence, tokens: list[Token]) -> None:
    """In "the number of orders with revenue", the second is no measure but something unread."""
    for first, second in zip(tokens, tokens[1:], strict=False):
        between = sentence.between(first, second)
        is_same = first.value.fields == second.value.fields
        is_listed = any(t.is_a("and", "comma", "versus", "rank", "by") for t in between)
        if not (is_listed or is_same):
            raise Unread([first, second], "It is not plain how these go together.")


def _own_conditions(sentence: Sentence, tokens: list[Token]) -> None:
    """Of several measures, a condition may belong to one alone."""
    if len({(t.start, t.end) for t in tokens}) < 2:
        return
    for token in tokens[1:]:
        if own := [each for each in token.value.own if each in sentence.tokens]:
            token.value.fields["where"] = [
                *token.value.fields.get("where", []),
                *filters.conditions(own),
            ]
            sentence.drop(*own)
    inside = [t for t in sentence.between(tokens[0], tokens[-1]) if t.is_a("condition")]
    after = sentence.after(tokens[-1])
    if doubtful := inside or [after] * after.is_a("flagged"):
        raise Unread(doubtful, "It is not plain which of the figures that is for.")


def _without_bystanders(
    sentence: Sentence, subjects: list[Token], drafts: list[Draft], is_selective: bool
) -> list[Token]:
    """In "revenue from customers in the North", "customers" asks for nothing."""
    is_exact = all(
        d.fields["aggregate"] != "mean"
        or not meanings.adds_up(sentence.table.columns[d.fields["column"]])
        for d in drafts
    )
    for token in sentence.all("entity"):
        lead = {each.word for each in sentence.lead(token)}
        is_aside = lead & {"of", "for", "from", "among", "to"} or sentence.before(token).is_a(
            "condition"
        )
        is_late = sentence.has("measure") and sentence.all("measure")[0].start < token.start
        if (
            not token.is_a("group")
            and is_aside
            and is_late
            and not (is_selective and token in subjects)
        ):
            if not is_exact:
                raise Unread([token], "That may be the mean of the rows, or of each one's total.")
            sentence.drop(token)
    return [token for token in subjects if token in sentence.tokens or token.word == "who"]


def _layout(sentence: Sentence, subjects: list[Token], limit: int | None) -> dict[str, Any]:
    """Which groups are ranked, which are outer ones, and which are spread across."""
    grouped = sentence.take("group")
    sentence.drop(*subjects)
    asked = [groups.group_of(sentence, token) for token in subjects]
    has_share = any(
        t.value.fields.get("show") == "share" and not t.value.fields.get("where")
        for t in sentence.all("measure")
    )
    outer = [t for t in grouped if not t.is_a("growing")] if asked and limit else []
    if not asked and (limit or has_share) and len(grouped) > 1:
        outer = [
            token for token in grouped if token.is_a("outer") or (token.is_a("per_group") and limit)
        ]
    outer = outer if asked or len(outer) < len(grouped) else outer[:-1]
    within = [token.value for token in outer]
    by = [*asked, *(token.value for token in grouped if token not in outer)]
    by = [each for index, each in enumerate(by) if each not in [*within, *by[:index]]]
    across = next((token.value for token in grouped if token.is_a("across")), None)
    if sentence.take("crosstab") and not across and len(by) > 1:
        is_narrow = sentence.table.columns[by[-1].column].distinct <= _MOST_COLUMNS_OF_A_TABLE
        across = by[-1] if is_narrow or by[-1].period else by[0]
    return {"by": [each for each in by if each != across], "within": within, "across": across}
