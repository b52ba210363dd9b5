"""Evaluates what the notebook claims: its placeholders, acceptance and reported results."""

from typing import Any

from pydantic import ValidationError

from nbpilot_client.kernels.probe import Probe, ProbeFailed
from nbpilot_client.store.cells import Cell
from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Report
from nbpilot_protocols.criteria import quoted
from nbpilot_protocols.feedback import Failure
from nbpilot_protocols.result import Findings
from nbpilot_protocols.wire import explain


async def evaluated(claim: Cell, probe: Probe, *, lenient: bool) -> Cell:
    """The claim with the kernel's present values. Raises ProbeFailed if there are none.

    With `lenient`, a placeholder that has no value shows as missing.
    """
    claim = claim.replace(status="ran", flaw=None)
    if claim.report:
        return claim.replace(findings=await _findings(claim.report, probe, lenient))
    if claim.template is not None:
        [source] = await filled([claim.template], probe, exact=claim.exact, lenient=lenient)
        return claim.replace(source=source)
    standing = [criterion.expression for criterion in claim.criteria if not criterion.superseded]
    passed = {check.expression: check.passed for check in await probe.check(standing)}
    return claim.replace(
        criteria=[old.replace(passed=passed.get(old.expression, False)) for old in claim.criteria]
    )


def flawed(claim: Cell, failure: Failure) -> Cell:
    """The claim as it waits to be mended."""
    if report := claim.report:
        texts = filter(None, [report.answer, report.details, *report.warnings])
        return claim.replace(status="ran", flaw=failure.replace(source="\n".join(texts)))
    template = claim.template or ""
    return claim.replace(
        status="ran",
        source=markdown.fill(template, dict.fromkeys(markdown.expressions(template))),
        flaw=failure.replace(source=template, cell_id=claim.id),
    )


def broken_criteria(claim: Cell) -> list[str]:
    """Each as it would stand inside a message."""
    return [quoted(c.expression) for c in claim.criteria if not c.passed and not c.superseded]


async def _findings(report: Report, probe: Probe, lenient: bool) -> Findings:
    texts = [report.answer or "", report.details or "", *report.warnings]
    answer, details, *warnings = await filled(
        texts, probe, plain=True, exact=report.exact, lenient=lenient
    )
    try:
        return Findings(
            answer=answer,
            details=details,
            task=report.task,
            metrics=await _metrics(report.metrics, probe) if report.metrics else {},
            excluded_columns=report.excluded_columns,
            warnings=warnings,
            rows_used=await _value(report.rows_used, probe),
            estimates=await _value(report.estimates, probe) or [],
            tables=await _written(report.tables, probe),
        )
    except ValidationError as error:
        raise ProbeFailed(explain(error)) from None


async def _value(expression: str | None, probe: Probe) -> Any:
    return (await probe.values([expression]))[expression] if expression else None


async def _written(tables: dict[str, str], probe: Probe) -> dict[str, str]:
    for path in tables.values():
        if not await _value(f"__import__('os').path.isfile({path!r})", probe):
            raise ProbeFailed(f"no cell wrote the table {path}")
    return tables


async def _metrics(expression: str, probe: Probe) -> dict[str, float]:
    metrics = await _value(f"{{**({expression})}}", probe)  # a Series will do too
    for name, value in metrics.items():
        if value is not None and type(value) not in (int, float):
            raise ProbeFailed(f"the metric {name!r} of {expression} is not a number")
    return {name: value for name, value in metrics.items() if value is not None}


async def filled(
    templates: list[str], probe: Probe, *, exact: bool, plain: bool = False, lenient: bool = False
) -> list[str]:
    expressions = [e for text in templates for e in markdown.expressions(text)]
    values = await probe.values(expressions, lenient=lenient)
    try:
        return [markdown.fill(template, values, plain=plain, exact=exact) for template in templates]
    except ValueError as error:
        raise ProbeFailed(str(error)) from None
