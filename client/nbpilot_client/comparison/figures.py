"""How the findings differ."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import zip_longest

from nbpilot_client.comparison import tables
from nbpilot_client.comparison.change import Change, Verdict, cited, differing
from nbpilot_client.comparison.noise import Figure, judged
from nbpilot_client.comparison.side import Side
from nbpilot_client.errors import InputError
from nbpilot_client.export.ipynb import notebook_of
from nbpilot_client.kernels.outputs import text_of
from nbpilot_client.store.changes import gist
from nbpilot_protocols.criteria import quoted
from nbpilot_protocols.goals import METRICS
from nbpilot_protocols.specs import Predict

_VARYING = re.compile(r"\bat 0x[0-9a-fA-F]+|^(?:CPU times|Wall time):.*", re.MULTILINE)
# These change which rows are scored, or what counts as right.
_THE_QUESTION = {
    "where",
    "positive_class",
    "entity",
    "within_days",
    "outcome",
    "counting",
    "active_days",
    "left_on",
    "duplicates",
}


def changes(old: Side, new: Side) -> Iterator[Change]:
    outcomes = [{"Status": s.result.status, "Rows used": s.result.rows_used} for s in (old, new)]
    yield from differing("outcome", outcomes[0], outcomes[1])
    yield from differing("check", _failed(old), _failed(new), "The check {}")
    yield from _of_metrics(old, new)
    yield from differing("goal", _goals(old), _goals(new), "The goal {}")
    yield from _of_estimates(old, new)
    yield from tables.changes(old, new)
    yield from _of_warnings(old, new)
    yield from _of_answers(old, new)


def shown_otherwise(old: Side, new: Side) -> Iterator[Change]:
    """The first cell that reads differently, as one with an unseeded draw would."""
    for number, (before, after) in enumerate(zip_longest(_shown(old), _shown(new)), 1):
        if before != after:
            text = f"Cell {number} of the notebook reads or shows something else."
            yield Change(kind="cell", name=str(number), text=text)
            return


def _shown(side: Side) -> Iterator[list[str]]:
    """Without the opening, where a rerun says that it is one."""
    yield []
    for cell in notebook_of(side.ledger)["cells"][1:]:
        outputs = [each for each in cell.get("outputs", []) if each.get("name") != "stderr"]
        texts = [_VARYING.sub("", text_of(each)) for each in outputs]
        plots = [each.get("data", {}).get("image/png", "") for each in outputs]
        yield ["".join(cell["source"]), "".join(texts), "".join(plots)]


def _failed(side: Side) -> dict[str, str]:
    criteria = side.result.criteria
    return {quoted(c.expression): "failed" for c in criteria if not (c.passed or c.superseded)}


def _goals(side: Side) -> dict[str, str]:
    verdicts = {True: "met", False: "missed"}
    goals = side.result.goals
    return {g.goal: "not measured" if g.value is None else verdicts[g.met] for g in goals}


def _of_metrics(old: Side, new: Side) -> Iterator[Change]:
    (were, old_baseline), (now, baseline) = _scores(old), _scores(new)
    for name in {**were, **now}:
        before, after = were.get(name), now.get(name)
        metric = METRICS.get(name)
        verdict = judged(before, after) if before and after else None
        if verdict and _question(old) != _question(new):
            verdict = "unclear", "not comparable, since the question or the split differs"
        elif metric and before and after and verdict and verdict[0] == "beyond noise":
            moved = (after.value or 0) - (before.value or 0)
            # An error also grows with its unit, and accuracy with the commoner class.
            if (baseline.get(name, 0) - old_baseline.get(name, 0)) / moved > 0.5:
                verdict = "beyond noise", "beyond noise, but the baseline's moved with it"
            elif (moved > 0) == metric.higher_is_better:
                verdict = "better", "better"
            else:
                verdict = "worse", "worse"
        yield from _figure("metric", name, metric.label if metric else name, before, after, verdict)


def _question(side: Side) -> object:
    task = side.result.task
    specs = (spec for spec in side.result.specs if isinstance(spec, Predict))
    asked = [spec.model_dump(include=_THE_QUESTION) for spec in specs]
    return task and (task.kind, task.target, task.validation), asked[:1]


def _scores(side: Side) -> tuple[dict[str, Figure], dict[str, float]]:
    """The metrics, with the intervals and the baseline of the table of scores, if there is one."""
    figures = {name: Figure(value) for name, value in side.result.metrics.items()}
    baseline = {}
    for table in (name for name in side.result.tables if name.startswith("scores")):
        with suppress(InputError, KeyError, TypeError):  # Claude may give its own that name
            for row in tables.read(side, table).to_dict("records"):
                name = row["metric"]
                if name in figures and figures[name].is_close(Figure(row["model"])):
                    ends = (end if end == end else None for end in (row["95% from"], row["95% to"]))
                    figures[name] = Figure(figures[name].value, *ends)
                    baseline[name] = row["baseline"]
    return figures, baseline


def _of_estimates(old: Side, new: Side) -> Iterator[Change]:
    were, now = _estimates(old), _estimates(new)
    alone = old.sections.keys() ^ new.sections.keys()
    for key in {**were, **now}:
        section, name, measure = key
        before, after = were.get(key), now.get(key)
        if section not in alone:
            label = f"{measure.replace('_', ' ').capitalize()} of `{name}`"
            label += new.aside(section)
            verdict = judged(before, after) if before and after else None
            yield from _figure("estimate", f"{name}: {measure}", label, before, after, verdict)


def _estimates(side: Side) -> dict[tuple[str, str, str], Figure]:
    """By section, since two may estimate different things under one name."""
    return {
        (side.key_of(cell.step)[0], each.name, each.measure): Figure(
            each.value, each.low, each.high
        )
        for cell in side.ledger.draft.cells.values()
        if cell.findings
        for each in cell.findings.estimates
    }


def _figure(
    kind: str,
    name: str,
    label: str,
    before: Figure | None,
    after: Figure | None,
    verdict: tuple[Verdict, str] | None,
) -> Iterator[Change]:
    if not (before and after and before.is_close(after)):
        judgement = f": {verdict[1]}" if verdict else ""
        yield Change(
            kind=kind,
            name=name,
            before=before and before._asdict(),
            after=after and after._asdict(),
            verdict=verdict[0] if verdict else None,
            text=f"{label}: {before or 'none'} → {after or 'none'}{judgement}.",
        )


def _of_warnings(old: Side, new: Side) -> Iterator[Change]:
    were, now = (
        {gist(side.nameless(text)): text for text in side.result.warnings} for side in (old, new)
    )
    for key in {**now, **were}:
        before, after = were.get(key), now.get(key)
        if not (before and after):
            text = f"New warning: {after}" if after else f"No longer warned of: {before}"
            yield Change(kind="warning", name="warning", before=before, after=after, text=text)


def _of_answers(old: Side, new: Side) -> Iterator[Change]:
    before, after = old.result.answer, new.result.answer
    if before != after:
        were, now = (answer.split("\n\n") for answer in (before, after))
        gone, came = [text for text in were if text not in now], [t for t in now if t not in were]
        text = f"The answer: {cited(' '.join(gone or were))} → {cited(' '.join(came or now))}"
        yield Change(kind="answer", name="answer", before=before, after=after, text=text)
