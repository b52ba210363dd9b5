"""Tells the model about the run. Each part has a share of the budget, and says what it left out."""

import json
from itertools import takewhile
from typing import Any

from nbpilot_protocols.conversation import Page, ToolResult
from nbpilot_protocols.feedback import Feedback
from nbpilot_protocols.goals import METRICS
from nbpilot_protocols.observation import CellView
from nbpilot_protocols.plan import Step
from nbpilot_protocols.profile import ColumnProfile, FileProfile
from nbpilot_protocols.request import Request, Run
from nbpilot_server.engines.claude.budget import tokens_in
from nbpilot_server.engines.claude.history import history_text
from nbpilot_server.engines.claude.memory import Memory
from nbpilot_server.engines.claude.model import IMAGE_TOKENS, prompt_tokens
from nbpilot_server.engines.claude.prompt import (
    CACHED,
    Prompt,
    clipped,
    fitting,
    framed,
    instructions,
)
from nbpilot_server.engines.claude.registry import Toolset
from nbpilot_server.lookups import as_text

# Windows that fill up within a few steps, so that a late prompt is no larger than an early one.
STEPS_BEHIND, STEPS_AHEAD = 4, 8
CELLS_IN_OUTLINE = 12
VARIABLES_WITH_VALUES, VARIABLES_BY_NAME = 16, 40

DATA_SHARE = 0.25
KEPT_FOR_REPLIES = 0.15  # tool results and corrections join the history as the request goes on


def prompt_for(
    request: Request,
    toolset: Toolset,
    task: str,
    guidance: list[Page],
    tokens: int,
    *,
    whole_run: bool,
) -> Prompt:
    """`whole_run` shows as much of the notebook as fits, as the final answer needs."""
    run = request.run
    assert run
    system = [{"type": "text", "text": instructions("system"), **CACHED}]
    opening = "\n\n".join([_problem(run, tokens // 6), _data(run, int(tokens * DATA_SHARE))])
    tools = [tool.definition for tool in toolset.tools.values()]
    left = int(tokens * (1 - KEPT_FOR_REPLIES)) - prompt_tokens([system, tools, opening, task])
    left = max(left, 600)
    looks = _looks(run.tool_results, left // 2)
    left -= prompt_tokens(looks)
    parts = [_plan(request, run, left // 8), _feedback(request.behavior_feedback, left // 5)]
    parts += [_variables(request, run, left // 5), _guidance(guidance, left // 6)]
    if conversation := run.conversation:
        parts.append(history_text(conversation, left // 5))
        changes = conversation.diff and framed("diff", conversation.diff, left // 6)
        parts.append(changes and f"# What this turn has changed so far\n{changes}")
    left -= sum(map(tokens_in, parts))
    parts.insert(1, _notebook(request, left, whole_run))
    now = "\n\n".join(filter(None, parts))
    content = [_text(opening) | CACHED, *([_text(now)] if now else []), *looks, _text(task)]
    return Prompt(system, content, looks)


def _text(text: str) -> dict[str, Any]:
    return {"type": "text", "text": text}


def _problem(run: Run, tokens: int) -> str:
    options = run.options
    lines = [f"# The user's problem\n{clipped(run.problem, tokens)}"]
    lines += [f"You asked: {a.question}\nThe user said: {a.answer}" for a in run.answers[-3:]]
    chosen = {
        "target": options.target,
        "metric": options.metric,
        "split": options.split,
        "columns to leave out": options.exclude,
        "positive class": options.positive_class,
    }
    lines += [f"The user set the {name}: {_json(value)}" for name, value in chosen.items() if value]
    lines.append(f"Seed: {options.seed}. Cores: {options.cores}.")
    lines += ["lightgbm does not load in this kernel."] * (not options.lightgbm)
    lines += [
        f"Goal: {goal.text} (`{goal.metric}`). nbpilot measures it once; it is no acceptance."
        for goal in run.goals
    ]
    if options.share == "schema":
        lines.append(instructions("schema_only"))
    return "\n".join(lines)


def _data(run: Run, tokens: int) -> str:
    if not run.files:
        return "# The data\nNothing is loaded for you. Any files are named under Variables."
    shown = run.files[:20]
    tables = [_table(file, run, tokens // len(shown)) for file in shown]
    if others := run.files[20:]:
        tables.append(f"Left out: {len(others)} more files, also loaded.")
    heading = "# The data\nThe notebook's first cell imports `pd` and loads these tables."
    return f"{heading}\n{framed('tables', chr(10).join(tables), tokens + 100)}"


def _table(file: FileProfile, run: Run, tokens: int) -> str:
    lines = [f"{file.variable}: {file.path}, {file.rows:,} rows, {len(file.columns):,} columns"]
    if file.sample:
        lines.append(
            f"{file.variable} holds only a random sample of {file.sample.rows:,} rows; the figures "
            f"below are the whole file's. For exact results, aggregate over {file.sample.chunks}."
        )
    if file.role != "main":
        join = file.join
        link = f", key {join.lookup_column!r} for {join.main_column!r} of df" if join else ""
        lines.append(f"It seems to be: {file.role}{link}")
    lines += fitting([f"Warning: {warning}" for warning in file.warnings], tokens // 8)
    tokens -= sum(map(tokens_in, lines)) + 60
    named = f"{run.problem} {run.options.target}".casefold()
    columns = sorted(file.columns, key=lambda column: column.name.casefold() not in named)
    details = [_column(column, run) for column in columns]
    if len(fitting(details, tokens)) < len(details):
        details = fitting(details, tokens * 2 // 3)
        names = [_json(column.name) for column in columns[len(details) :]]
        listed = fitting(names, tokens // 3)
        details.append(f"By name only: {', '.join(listed)}")
        if unnamed := len(names) - len(listed):
            details.append(f"Left out: {unnamed:,} more columns. Use {file.variable}.columns.")
    return "\n".join(lines + details)


def _column(column: ColumnProfile, run: Run) -> str:
    line = f"{_json(column.name)} {column.kind}, {column.dtype}"
    if run.options.share == "schema":
        return line
    line += f", {column.distinct} distinct" + f", {column.missing} missing" * bool(column.missing)
    if column.min is not None and column.distinct > 2:
        return f"{line}: {_json(column.min)} to {_json(column.max)}"
    if column.counts and column.kind in ("category", "boolean", "number"):
        counts = [f"{_json(value)[:40]} x{count}" for value, count in column.counts[:8]]
        return f"{line}: {', '.join(counts)}" + ", …" * (column.distinct > len(counts))
    return f"{line}: {', '.join(_json(value)[:60] for value in column.examples[:2])}, …"


def _plan(request: Request, run: Run, tokens: int) -> str:
    if run.conversation:
        findings = run.findings.replace(warnings=[]).wire()
        return f"# What the run reported\n{framed('result', _json(findings), tokens)}"
    if run.step is None:
        return ""
    steps = [step for stage in run.plan for step in stage.steps]
    behind = [step for step in steps if step.completion_status][-STEPS_BEHIND:]
    ahead = [step for step in steps if not step.completion_status and step.id != run.step.id]
    lines = ["# The plan"]
    if reading := Memory.of(run).reading:
        lines.append(f"How you read the question: {clipped(reading, 300)}")
    if task := run.findings.task:
        lines.append(f"Task: {_json(task.wire())}")
    lines += [
        clipped(f"{_verdict(step)}: {step.label}. {step.description or ''}", 120) for step in behind
    ]
    lines += [f"NOW ({run.step.id}): {run.step.label}. {run.step.description or ''}"]
    lines += [f"  Acceptance: {expression}" for expression in run.step.acceptance]
    later = [f"Later ({step.id}): {step.label}. {step.description or ''}" for step in ahead]
    lines += (shown := fitting(later[:STEPS_AHEAD], tokens))
    lines += ["More steps follow."] * (len(shown) < len(ahead))
    for name, value in run.findings.metrics.items():
        better = f" ({_direction(name)})" if name in METRICS else ""
        seen = "" if run.options.share == "schema" else f" = {value:.6g}"
        lines.append(f"Already scored on the holdout: {name}{seen}{better}")
    lines += [f"The user on the step {said.step}: {said.text}" for said in run.guidance[-5:]]
    if focus := request.observation.location.progress.behaviors.focus:
        lines.append(f"Focus: {focus}")
    return "\n".join(lines)


def _guidance(pages: list[Page], tokens: int) -> str:
    """Not framed as data: these are our pages and the user's own, and are to be followed."""
    texts = [clipped(as_text([page]), tokens // len(pages)) for page in pages]
    return "\n\n".join(["# Guidance", *texts]) if pages else ""


def _verdict(step: Step) -> str:
    return "Skipped" if step.completion_status == "skipped" else "Done"


def _direction(metric: str) -> str:
    return "higher is better" if METRICS[metric].higher_is_better else "lower is better"


def _notebook(request: Request, tokens: int, whole_run: bool) -> str:
    context = request.observation.context
    newest_first = context.notebook.cells[::-1]
    if not newest_first:
        effects = "\n".join(map(str, context.effects.current))
        return effects and f"# Recent output\n{framed('output', effects, tokens)}"
    shown = fitting(
        [_cell(cell, tokens // 3) for cell in takewhile(lambda c: not c.outline, newest_first)],
        tokens // 3 if whole_run and newest_first[-1].outline else tokens * 4 // 5,
    )
    earlier = newest_first[len(shown) :]
    outlines = [_outline(cell) for cell in (earlier if whole_run else earlier[:CELLS_IN_OUTLINE])]
    shown += fitting(outlines, tokens - sum(map(tokens_in, shown)) - 40)
    shown += ["[earlier cells left out]"] * (len(shown) < len(newest_first))
    return f"# The notebook so far\n{framed('notebook', chr(10).join(shown[::-1]), tokens)}"


def _cell(cell: CellView, tokens: int) -> str:
    outputs = "\n".join(str(output.text).rstrip() for output in cell.outputs)
    source = (
        f"[{cell.type} {cell.id}, step {cell.step}]\n{clipped(cell.content or '', tokens // 2)}"
    )
    return f"{source}\n[output]\n{clipped(outputs, tokens // 2)}" if outputs else source


def _outline(cell: CellView) -> str:
    opening = " ".join((cell.content or "").split())[:300]
    return f"[{cell.type} {cell.id}, step {cell.step}, outline] {opening}"


def _variables(request: Request, run: Run, tokens: int) -> str:
    context = request.observation.context
    known = {"user_problem", "user_submit_files"} if run.files else set()
    needed = (run.step.model_extra or {}).get("needs", []) if run.step else []
    names = [name for name in reversed(context.variables) if name not in known]
    names.sort(key=lambda name: name not in needed)
    lines = [
        clipped(
            f"{name} = {_described(context.variables[name], run)}",
            tokens // (len(needed) + 1) if name in needed else 120,
        )
        for name in names[:VARIABLES_WITH_VALUES]
    ]
    lines = fitting(lines, tokens * 4 // 5)
    if others := names[len(lines) :]:
        listed = fitting(others[:VARIABLES_BY_NAME], tokens // 6)
        lines.append(f"Also: {', '.join(listed)}" + " and more" * (len(listed) < len(others)))
    lines += [text for text in map(str, context.effects.current) if text.startswith("⚠️ WARN")]
    return f"# Variables\n{framed('variables', chr(10).join(lines), tokens)}" if lines else ""


def _described(value: Any, run: Run) -> str:
    """Tables as rows rather than JSON, and without the columns that the prefix has listed."""
    match value:
        case {"shape": shape, "index": list(index), "data": list(rows), **rest}:
            heading = (
                f"{rest.get('type')} {shape} {_json(rest.get('columns', ''))} {rest.get('cut', '')}"
            )
            lines = [f"  {_json(at)}: {_json(row)}" for at, row in zip(index, rows, strict=False)]
            return "\n".join([heading.replace(' ""', "").rstrip(), *lines])
        case {"shape": shape, "columns": list(names), "dtypes": list(dtypes)}:
            loaded = {(c.name, c.dtype) for file in run.files for c in file.columns}
            own = [pair for pair in zip(names, dtypes, strict=False) if pair not in loaded]
            listing = [f"{_json(name)} {dtype}" for name, dtype in own]
            listing += ["columns as loaded"] * (len(own) < len(names))
            return f"DataFrame {shape}: {', '.join(listing)}"
    return _json(value)


def _feedback(feedback: Feedback | None, tokens: int) -> str:
    if feedback is None:
        return ""
    lines = [
        f"{'passed' if check.passed else 'FAILED'}: {check.expression}"
        + (f" ({check.error})" if check.error else "")
        for check in feedback.criteria
    ]
    if feedback.cells_run == 0 and feedback.criteria and not feedback.error:
        lines.append("No code has run in this step, so it cannot pass.")
    if error := feedback.error:
        lines = [
            f"This failed, and was taken out with any cells after it:\n{error.source}",
            f"{error.name}: {error.message}",
            clipped(error.traceback, tokens // 2),
        ]
    return f"# What the last cells did\n{framed('feedback', chr(10).join(lines), tokens)}"


def _looks(results: list[ToolResult], tokens: int) -> list[dict[str, Any]]:
    """Each call stays with its result. When they do not all fit, the oldest pairs go."""
    blocks: list[dict[str, Any]] = []
    for result in reversed(results):
        call = f"You called {result.name}({_json(result.arguments)}): {result.status}"
        pair = [_text(f"{call}\n{framed(result.name, result.text, max(tokens // 2, 50))}")]
        if result.image:
            source = {"type": "base64", "media_type": "image/png", "data": result.image}
            pair.append({"type": "image", "source": source})
        tokens -= tokens_in(pair[0]["text"]) + IMAGE_TOKENS * bool(result.image)
        if tokens < 0 and blocks:
            return [_text("Earlier looks are left out."), *blocks]
        blocks = pair + blocks
    return blocks


def _json(value: Any) -> str:
    return json.dumps(_rounded(value), ensure_ascii=False)


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_rounded(item) for item in value]
    return float(f"{value:.8g}") if isinstance(value, float) else value
