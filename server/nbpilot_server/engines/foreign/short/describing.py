"""The short forms of a query, an exploration and cohorts."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile

from nbpilot_protocols.actions import Add
from nbpilot_protocols.specs import Cohorts, Explore, Query
from nbpilot_server import roles
from nbpilot_server.analyses import registry, transactions
from nbpilot_server.analyses.explore.question import Question, questions
from nbpilot_server.analyses.explore.resolve import focus
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.render import Source, lines
from nbpilot_server.engines.foreign.short.form import beyond, cell, honour
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import Table, holds_numbers


def query(facts: Facts[Query]) -> Iterator[str]:
    """The full form's own cells and criteria: they go by nothing that the kernel shows."""
    [chapter] = registry.ANALYSES["query"].chapters(facts)
    steps = list(takewhile(lambda step: step.id != "quote", chapter.steps))
    steps = [step for step in steps if step.is_needed()]
    with suppress(Unanswerable):  # the interval of a share does go by what the kernel shows
        steps += [step for step in chapter.steps if step.id == "caveats" and step.is_needed()]
    for step in steps:
        yield from (each.content for each in step.work() if isinstance(each, Add) and each.is_code)
    yield cell(
        "query",
        steps[-1].id == "caveats" and "caveats",
        any("omitted" in step.keeps for step in steps) and "omitted",
        checks=lines(f"assert {criterion}" for step in steps for criterion in step.acceptance()),
    )


def explore(facts: Facts[Explore]) -> Iterator[str]:
    spec, table = facts.spec, facts.table
    honour(spec, "columns exclude focus topics cluster independent")  # it gives no intervals
    if topic := next((each for each in spec.topics if each in ("outliers", "segments")), None):
        raise beyond(f"look for {topic}")
    if asked := questions(spec, table):
        for number, question in enumerate(asked):
            yield ('found = ""\n' * (number == 0)) + _answer(question, table)
        if not focus(spec):
            return
    clocks = roles.clocks(table)[:1] * ("trend" in spec.topics)
    if "trend" in spec.topics and not clocks:
        raise Unanswerable("No column holds dates or years, so there is no time to follow.")
    centre = [*focus(spec), *clocks]
    labels = [name for name in table.named("identifier") if name not in spec.columns]
    named = spec.columns if len(spec.columns) > 1 or not centre else []
    yield cell(
        "overview",
        "named" if named else "others",
        not asked and "first",
        columns=list(dict.fromkeys([*named, *centre])),
        left_out=list(dict.fromkeys([*spec.exclude, *labels])),
    )
    yield cell("associations", "centred" if centre else "all", centre=centre)


def cohorts(facts: Facts[Cohorts]) -> Iterator[str]:
    spec, columns = facts.spec, facts.table.columns
    honour(spec, "entity time interval value start")
    yield cell(
        "cohorts",
        "stated" if spec.start else "first",
        spec.value and "value",
        used=list(filter(None, [spec.entity, spec.time, spec.start])),
        entity=spec.entity,
        when=transactions.moments("data", columns[str(spec.time)]),
        start=spec.start and transactions.moments("data", columns[spec.start]),
        code="h" if spec.interval == "hour" else str(spec.interval)[0].upper(),
        interval=spec.interval,
        value=spec.value,
    )


def _answer(question: Question, table: Table) -> Source:
    subject = table.columns[question.subject]
    is_measured = question.form in ("groups", "trend")
    return cell(
        "question",
        question.form,
        is_measured and not holds_numbers(subject) and "rate",
        subject=subject.name,
        columns=list(question.columns),
        yes=roles.yes_value(subject),
        by=question.by,
        clock=question.clock,
        series=[question.by] if question.by else [],
    )
