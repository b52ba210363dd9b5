"""Reads the problem, and lays out the short form of each spec."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, Add, Heading, UpdateTitle, code
from nbpilot_protocols.request import Request
from nbpilot_protocols.specs import Reading, Spec
from nbpilot_server.analyses import conditions, registry
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.wording import names
from nbpilot_server.engines.builtin.notebook import in_words
from nbpilot_server.engines.builtin.questions import OTHER_WAYS
from nbpilot_server.engines.builtin.reading import read_run
from nbpilot_server.engines.foreign import asked, profile, verdict
from nbpilot_server.engines.foreign.memory import Memory
from nbpilot_server.engines.foreign.short import describing, estimating, predicting
from nbpilot_server.engines.foreign.short.form import FULL_FORM, beyond, cell
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import Table

_FORMS: dict[str, Callable[[Facts[Any]], Iterator[str]]] = {
    "query": describing.query,
    "explore": describing.explore,
    "cohorts": describing.cohorts,
    "compare": estimating.compare,
    "regress": estimating.regress,
    "effect": estimating.effect,
    "survival": estimating.survival,
    "predict": predicting.predict,
}
_NO_FORM = {
    "forecast": "forecast, since it chooses the method and the intervals from a backtest",
    "segment": "find segments, since it chooses them by how stable they prove",
    "outliers": "find outliers, since it fits the scale and the cut-off to each column",
}


class BuiltinAuthor:
    is_model = False
    step_title = "Answer the problem"

    async def prepare(self, request: Request, memory: Memory) -> tuple[Memory, None]:
        await self.actions(request, memory)
        return memory, None

    async def actions(self, request: Request, memory: Memory) -> Sequence[Action]:
        return list(_notebook(request, profile.read(request, memory.profile)))

    def passed(self, memory: Memory) -> Memory:
        return memory.replace(task="none")

    def mending(self, memory: Memory, seen: verdict.Seen) -> None:
        """The same cells would fail again."""


def _notebook(request: Request, profiled: profile.Profiled) -> Iterator[Action]:
    run, table = profiled.run, Table.of(profiled.run)
    reading = read_run(run, table)
    if reading.question:
        raise Unanswerable(_as_a_statement(reading))
    specs = reading.specs
    if kind := next((spec.kind for spec in specs if spec.kind not in _FORMS), None):
        raise beyond(_NO_FORM.get(kind, f"do a {kind} analysis"))
    yield UpdateTitle(title=_capitalised("; ".join(map(in_words, specs))))
    yield Add(content=" ".join(_preface(request, profiled, reading)))
    yield from code(cell("setup", seed=run.options.seed))
    findings = ["finding" + f"_{number + 1}" * bool(number) for number in range(len(specs))]
    for spec, finding in zip(specs, findings, strict=True):
        yield Heading(action="new_chapter", content=_capitalised(registry.describe(spec)))
        first, *others = _FORMS[spec.kind](Facts(run, table, spec, spec))
        sources = [f"{_selection(spec, table)}\n\n{first}".strip(), *others]
        sources[-1] += f"\n{finding} = found"
        yield from (action for source in sources for action in code(source))
    yield Heading(action="new_chapter", content="Answer")
    yield from verdict.closing(findings)


def _preface(request: Request, profiled: profile.Profiled, reading: Reading) -> Iterator[str]:
    yield f"The question was read as: {'; '.join(map(registry.describe, reading.specs))}."
    yield from map(markdown.text, reading.notes)
    if len(paths := asked.paths(request)) > 1:
        yield f"Of {names(paths)}, only the largest and any with the same columns are analysed."
    if profiled.untold:
        yield f"The profile had no room for {profiled.untold:,} columns, so the reading lacks them."
    yield "This is the short form, since this client does not show the server what cells print."
    yield f"{FULL_FORM} That one fits its method to the data, tests its assumptions, and saves."


def _selection(spec: Spec, table: Table) -> str:
    if spec.kind == "query":  # which selects for itself
        return ""
    if not spec.where:
        return "rows = df"
    return cell("select", mask=conditions.mask(spec.where, "df", table))


def _as_a_statement(reading: Reading) -> str:
    """This client cannot be asked, and has no flags."""
    question = (reading.question or "").replace(OTHER_WAYS, "").strip()
    options = f"It could be: {'; '.join(reading.options)}." * bool(reading.options)
    return " ".join(filter(None, [question, options, "Start again with a problem that says so."]))


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
