"""Finds the target and the entity of a history's spec among the tables, or asks for them."""

from typing import Any

from nbpilot_protocols.specs import Condition, Predict
from nbpilot_server import naming, roles
from nbpilot_server.analyses import transactions
from nbpilot_server.analyses.asking import column_for, one_of
from nbpilot_server.analyses.predict.history import meanings, periods
from nbpilot_server.analyses.predict.history.outcomes import named_by, undated, ways_to_tell
from nbpilot_server.analyses.predict.history.raw import Raw, holding, qualified
from nbpilot_server.errors import Unanswerable, Undecided
from nbpilot_server.language.words import stem_set
from nbpilot_server.table import Table


def how_soon() -> Undecided:
    def settle(answer: str) -> dict[str, Any] | None:
        return {"within_days": days} if (days := periods.length(answer)) else None

    question = "Within how many days is it to happen? Say so, or give `within_days` in the spec."
    return Undecided(question, ["30 days", "60 days", "90 days"], settle)


def target(spec: Predict, tables: list[Raw], merged: Table) -> tuple[Raw, str]:
    held = holding(spec.target, tables)
    if not held and (ways := ways_to_tell(spec, tables)):
        raise one_of(f"What shows {spec.target!r} in this data?", ways)
    if not held and spec.within_days and (dateless := undated(tables)):
        raise Unanswerable(
            f"{dateless[0].name} has no date, so nothing shows {spec.target!r} within "
            f"{spec.within_days} days. Add the date of each row."
        )
    if len(held) > 1:
        names = [qualified(raw, name, tables) for raw, name in held]
        column_for("target", names, f"Several tables have {spec.target!r}. Which is meant?")
    return (held or holding(merged.column(spec.target, "The target").name, tables))[0]


def dated_flag(spec: Predict, raw: Raw, flag: str, tables: list[Raw]) -> Predict:
    """A yes in a dated row happened on that row's date. One in an undated row cannot be placed."""
    yes = roles.yes_value(raw.columns[flag])
    repeats = bool(transactions.customers(raw.table)) or any(
        not raw.is_unique(name) for holder, name in holding(spec.entity or "", [raw])
    )
    if yes is None and (repeats or raw.columns[flag].distinct != 2):
        raise Unanswerable(
            f"With `within_days` the target is a date, or a yes or no, which {flag!r} is not. "
            "For a total in the periods ahead, ask for a forecast."
        )
    if repeats and len(dates := transactions.dates(raw.table)) == 1:
        return spec.replace(
            target=qualified(raw, dates[0], tables),
            counting=[*spec.counting, Condition(column=flag, value=yes)],
            outcome=spec.outcome or ("first" if meanings.is_leaving(flag) else "any"),
        )
    if len(dated := named_by(stem_set(flag) - stem_set("is has"), [raw])) == 1 and not repeats:
        return spec.replace(target=qualified(raw, dated[0].date, tables), positive_class=None)
    raise one_of(
        f"{flag!r} has no date, so it cannot show what happened within {spec.within_days} days. "
        "What should be predicted?",
        ways_to_tell(spec.replace(target=flag), tables),
    )


def entity(spec: Predict, raw: Raw, tables: list[Raw], merged: Table) -> str:
    if spec.entity:
        return holding(merged.column(spec.entity, "`entity`").name, tables)[0][1]
    pairs = [(other, to) for other in tables if (to := other.reference_to(raw))]
    own = [to.column if naming.is_bare_id(to.key) else to.key for _, to in pairs]
    own = sorted(own, key=naming.is_named_as_id, reverse=True)[:1]
    ids = [n for n, c in raw.columns.items() if c.kind == "identifier"][:1]
    parents = [(other, to) for other in tables if (to := raw.reference_to(other))]
    people = [to.column for other, to in parents if meanings.names_people(other.name)]
    people = people or transactions.customers(raw.table)
    people = people or [name for name in own if meanings.names_people(name)]
    repeated = [n for n in raw.columns if naming.is_named_as_id(n) and not raw.is_unique(n)]
    is_own = not spec.within_days or meanings.names_people(raw.name)
    unique = [n for n in raw.columns if meanings.names_people(n) and raw.is_unique(n)]
    others = [to.column for _, to in parents]
    first = (own or unique or ids) if is_own else unique
    if found := list(dict.fromkeys(first or people or own or others or repeated or ids)):
        return column_for("entity", found, "Whom, or what, is the prediction for?")
    labels = [n for n, column in raw.columns.items() if naming.is_label(column)]
    if not (found := [n for n in labels if raw.columns[n].distinct >= naming.FEWEST_ENTITIES]):
        raise Unanswerable(f"{raw.name} has no key that says whose each row is.")
    raise one_of(
        f"Which column of {raw.name} says whose row it is?", {n: {"entity": n} for n in found}
    )
