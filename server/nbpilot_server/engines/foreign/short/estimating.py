"""The short forms that give an estimate with its interval."""

from collections.abc import Iterator, Sequence
from typing import Any

from nbpilot_protocols.specs import Compare, Effect, Regress, Survival
from nbpilot_server import roles
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.inference import candidates
from nbpilot_server.analyses.wording import listing
from nbpilot_server.engines.foreign.short.form import beyond, cell, honour
from nbpilot_server.table import holds_numbers

_MOST_CURVES = 12
_NO_CAUSE = "These are associations, and need not be causes."
_IF_NO_CONFOUNDER = "It is an effect only if nothing else bears on both treatment and outcome."


def regress(facts: Facts[Regress]) -> Iterator[str]:
    honour(
        facts.spec,
        "outcome terms family categorical reference logs interactions positive_class exposure "
        "frequency errors cluster independent",
    )
    yield from _regression(facts, facts.spec, _NO_CAUSE)


def effect(facts: Facts[Effect]) -> Iterator[str]:
    spec = facts.spec
    if spec.period:
        raise beyond("take differences in differences, which call for a test of earlier trends")
    honour(
        spec,
        "outcome treatment adjust unadjusted control positive_class categorical randomised "
        "cluster independent",
    )
    model = Regress(
        outcome=spec.outcome,
        terms=[spec.treatment, *spec.adjust],
        family="linear",
        categorical=spec.categorical,
        reference={} if spec.control is None else {spec.treatment: spec.control},
        positive_class=spec.positive_class,
        cluster=spec.cluster,
        independent=spec.independent,
    )
    yield from _regression(facts, model, _IF_NO_CONFOUNDER * (not spec.randomised), shown=1)


def compare(facts: Facts[Compare]) -> Iterator[str]:
    spec, columns = facts.spec, facts.table.columns
    honour(
        spec,
        "outcome group control pair against more_outcomes positive_class trials frequency order "
        "baseline randomised cluster independent",
    )
    outcomes = [spec.outcome, *spec.more_outcomes, *filter(None, [spec.against])]
    used = [*outcomes, *filter(None, [spec.group, spec.pair, spec.trials, spec.frequency])]
    yes = {n: roles.yes_value(columns[n]) for n in outcomes if not holds_numbers(columns[n])}
    if spec.positive_class is not None:
        yes |= dict.fromkeys(filter(None, [spec.outcome, spec.against]), spec.positive_class)
    has_labels = None in yes.values()
    unit = None if spec.pair and not spec.cluster else _unit(facts, used)
    caveat = _NO_CAUSE * (not spec.randomised)
    if unit or spec.baseline:
        if spec.pair or spec.trials or has_labels or len(outcomes) > 1:
            raise beyond(f"allow for {unit or spec.baseline!r} in a comparison of this sort")
        group = str(spec.group)
        model = Regress(
            outcome=spec.outcome,
            terms=[group, *filter(None, [spec.baseline])],
            family="linear",
            categorical=[group],
            reference={} if spec.control is None else {group: spec.control},
            positive_class=yes.get(spec.outcome),
            frequency=spec.frequency,
            cluster=unit,
            independent=not unit,
        )
        yield from _regression(facts, model, caveat, shown=1)
        return
    if has_labels and (spec.pair or len(outcomes) > 1):
        raise beyond("compare labels in pairs, or beside other outcomes")
    if spec.frequency:
        yield cell("cases", frequency=spec.frequency)
    slots = {"group": spec.group, "outcome": spec.outcome, "caveat": caveat}
    if has_labels:
        yield cell("labels", "ordered" if spec.order else "unordered", order=spec.order, **slots)
        return
    is_paired = spec.pair or spec.against
    yield cell(
        "compare",
        yes and "rates",
        spec.against and "against",
        "paired" if is_paired else "trials" if spec.trials else "apart",
        not is_paired and "shares",
        yes=yes,
        outcomes=[spec.outcome, *spec.more_outcomes],
        against=spec.against,
        pair=spec.pair or "pair",
        trials=spec.trials,
        control=spec.against or spec.control,
        **slots | {"group": spec.group or "column"},
    )


def survival(facts: Facts[Survival]) -> Iterator[str]:
    spec, columns = facts.spec, facts.table.columns
    honour(
        spec,
        "time event event_value uncensored start end as_of group control adjust categorical "
        "independent",
    )
    terms = list(filter(None, [spec.group, *spec.adjust]))
    used = list(filter(None, [spec.time, spec.start, *terms]))
    if (unit := _unit(facts, used)) and candidates.is_one_of_a_kind(unit):
        raise beyond(f"follow several rows of each {unit!r} in a survival analysis")
    has_groups = spec.group and columns[spec.group].distinct <= _MOST_CURVES
    is_coded = spec.event_value is not None
    yield cell(
        "follow_up",
        "timed" if spec.time else "dated",
        "coded" if is_coded else "ended" if spec.event or spec.end else "uncensored",
        spec.end and "by_then",
        used=[*used, *[spec.event] * is_coded],
        time=spec.time,
        start=spec.start,
        end=spec.end,
        as_of=spec.as_of,
        event=spec.event or spec.end,
        values=spec.event_value if isinstance(spec.event_value, list) else [spec.event_value],
    )
    yield cell(
        "curves", "grouped" if has_groups else "whole", group=spec.group, unit=spec.time or "days"
    )
    if terms:
        categorical = [*spec.categorical, *[spec.group] * bool(has_groups)]
        reference = {} if spec.control is None else {spec.group: spec.control}
        yield cell("design", terms=terms, categorical=categorical, reference=reference)
        yield cell("hazards", caveat=_NO_CAUSE)


def _regression(
    facts: Facts[Any], model: Regress, caveat: str, shown: int | None = None
) -> Iterator[str]:
    """`shown` is how many of the terms the answer speaks of, if not all."""
    used = list(filter(None, [model.outcome, *model.terms, model.exposure]))
    unit = None if model.errors == "classical" else model.cluster or _unit(facts, used)
    if model.frequency:
        yield cell("cases", frequency=model.frequency)
    yield cell(
        "design",
        "complete",
        model.logs and "logs",
        model.interactions and "interactions",
        used=list(dict.fromkeys([*used, *filter(None, [unit])])),
        terms=model.terms,
        categorical=model.categorical,
        reference=model.reference,
        logs=model.logs,
        pairs=model.interactions,
    )
    is_classical = model.errors == "classical" or (model.family == "logistic" and not model.errors)
    errors = "clustered" if unit else "classical" if is_classical else "robust"
    outcome = f"log({model.outcome})" if model.outcome in model.logs else model.outcome
    if model.positive_class is not None:
        outcome = f"whether {outcome} is {model.positive_class}"
    held = listing(model.terms[shown:]) if shown else ""
    yield cell(
        "regression",
        "binary" if model.positive_class is not None else "logged" * (model.outcome in model.logs),
        model.family,
        model.family != "linear" and "ratios",
        model.exposure and "exposure",
        errors,
        shown and "leading",
        outcome=model.outcome,
        positive=model.positive_class,
        exposure=model.exposure,
        unit=unit,
        robust="HC3" if model.family == "linear" else "HC0",
        subject=outcome + f", holding {held} equal" * bool(held),
        caveat=f"The errors are {errors}{f' by {unit}' * bool(unit)}. {caveat}".strip(),
    )


def _unit(facts: Facts[Any], used: Sequence[str]) -> str | None:
    """The column, such as a patient or a school, whose rows are not independent."""
    if facts.spec.cluster or facts.spec.independent:
        return str(facts.spec.cluster or "") or None
    pinned = [each.column for each in facts.spec.where if each.op == "=="]
    found = candidates.units(facts.table, [*used, *pinned])
    return next(
        (n for n in found if candidates.is_one_of_a_kind(n) or candidates.is_a_setting(n)), None
    )
