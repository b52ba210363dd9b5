"""Tells the model about the run. Each part has a share of the budget, and says what it left out."""

import re
from itertools import takewhile
from typing import Any

from nbpilot_protocols.conversation import Page, ToolResult
from nbpilot_protocols.feedback import Feedback
from nbpilot_protocols.goals import METRICS
from nbpilot_protocols.observation import CellView
from nbpilot_protocols.plan import Step
from nbpilot_protocols.request import Request, Run
from nbpilot_server.engines.claude.budget import tokens_in
from nbpilot_server.engines.claude.history import history_text
from nbpilot_server.engines.claude.memory import Memory
from nbpilot_server.engines.claude.model import IMAGE_TOKENS, prompt_tokens
from nbpilot_server.engines.claude.prompt import (
    CACHED,
    Prompt,
    as_json,
    clipped,
    fitting,
    framed,
    instructions,
)
from nbpilot_server.engines.claude.registry import Toolset
from nbpilot_server.engines.claude.tables import data_text
from nbpilot_server.engines.claude.variables import variables_text
from nbpilot_server.lookups import as_text

# Windows that fill up within a few steps, so that a late prompt is no larger than an early one.
STEPS_BEHIND, STEPS_AHEAD = 4, 8
CELLS_IN_OUTLINE = 12

DATA_SHARE = 0.25
KEPT_FOR_REPLIES = 0.15  # tool results and corrections join the history as the request goes on

_UNKNOWN_KERNEL = "Which libraries the kernel has is not known: keep to the usual ones."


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
    opening = "\n\n".join([_problem(run, tokens // 6), data_text(run, int(tokens * DATA_SHARE))])
    tools = [tool.definition for tool in toolset.tools.values()]
    left = int(tokens * (1 - KEPT_FOR_REPLIES)) - prompt_tokens([system, tools, opening, task])
    left = max(left, 600)
    looks = _looks(run.tool_results, left // 2)
    left -= prompt_tokens(looks)
    parts = [_plan(request, run, left // 8), _feedback(request.behavior_feedback, left // 5)]
    parts += [_notes(run), _results(request, run, left // 3)]
    parts += [variables_text(request, run, left // 4), _guidance(guidance, left // 6)]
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
    lines += [
        f"The user set the {name}: {as_json(value)}" for name, value in chosen.items() if value
    ]
    lines.append(f"Seed: {options.seed}. Cores: {options.cores}.")
    libraries = ", ".join(f"{name} {version}" for name, version in options.libraries.items())
    lines.append(f"Libraries: {libraries}." if libraries else _UNKNOWN_KERNEL)
    lines += [
        f"Goal: {goal.text} (`{goal.metric}`). nbpilot measures it once; it is no acceptance."
        for goal in run.goals
    ]
    if options.share == "schema":
        lines.append(instructions("schema_only"))
    return "\n".join(lines)


def _plan(request: Request, run: Run, tokens: int) -> str:
    memory = Memory.of(run)
    if run.conversation or run.step is None or (memory.last_section and not memory.first_step):
        return ""
    steps = [step for stage in run.plan for step in stage.steps]
    if memory.first_step:  # the analyses' steps are told by their results
        steps = [step for step in steps if "why" in (step.model_extra or {})]
    behind = [step for step in steps if step.completion_status][-STEPS_BEHIND:]
    ahead = [step for step in steps if not step.completion_status and step.id != run.step.id]
    lines = ["# The plan"]
    if reading := memory.reading:
        lines.append(f"How you read the question: {clipped(reading, 300)}")
    if task := run.findings.task:
        lines.append(f"Task: {as_json(task.wire())}")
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


def _notes(run: Run) -> str:
    notes = "\n".join(f"- {note}" for note in Memory.of(run).notes)
    return notes and f"# Your notes\n{framed('notes', notes, tokens_in(notes))}"


def _results(request: Request, run: Run, tokens: int) -> str:
    """What built-in analyses have found, and in a follow-up all that the run has."""
    found, talk = run.findings, run.conversation
    parts = [
        f"run_analysis({as_json(failed.spec.wire())}) failed, and was taken back with any that "
        f"followed it: {clipped(failed.reason, 200)}"
        for failed in Memory.of(run).failed
    ]
    if talk or found.specs:
        cells = request.observation.context.notebook.cells
        summaries = [cell for cell in cells if _is_summary(cell)]
        warnings = (talk and talk.warnings) or found.warnings
        rest = found.replace(warnings=[], answer="" if summaries and not talk else found.answer)
        figures = {name: part for name, part in rest.wire().items() if part}
        parts += [clipped("\n".join(f"Warning: {each}" for each in warnings), tokens // 4)]
        parts += [clipped(as_json(figures), tokens // 3)]
        parts += [_cell(cell, tokens // len(summaries)) for cell in summaries]
    text = "\n".join(filter(None, parts))
    return text and f"# What the run has reported\n{framed('result', text, tokens)}"


def _is_summary(cell: CellView) -> bool:
    return bool(re.fullmatch(r"summary(-\d+)?", cell.id))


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
    newest_first = [cell for cell in context.notebook.cells[::-1] if not _is_summary(cell)]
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
    flaws = [
        f"Not filled: {flaw.cell_id or 'a warning or the answer'}\n{clipped(flaw.source, 400)}\n"
        f"Why: {flaw.message}"
        for flaw in feedback.flaws
    ]
    if (error := feedback.error) and error not in feedback.flaws:
        lines = [
            f"This failed, and was taken out with any cells after it:\n{error.source}",
            f"{error.name}: {error.message}",
            clipped(error.traceback, tokens // 2),
        ]
    return f"# What the last cells did\n{framed('feedback', chr(10).join(flaws + lines), tokens)}"


def _looks(results: list[ToolResult], tokens: int) -> list[dict[str, Any]]:
    """Each call stays with its result. When they do not all fit, the oldest pairs go."""
    blocks: list[dict[str, Any]] = []
    for result in reversed(results):
        call = f"You called {result.name}({as_json(result.arguments)}): {result.status}"
        pair = [_text(f"{call}\n{framed(result.name, result.text, max(tokens // 2, 50))}")]
        if result.image:
            source = {"type": "base64", "media_type": "image/png", "data": result.image}
            pair.append({"type": "image", "source": source})
        tokens -= tokens_in(pair[0]["text"]) + IMAGE_TOKENS * bool(result.image)
        if tokens < 0 and blocks:
            return [_text("Earlier looks are left out."), *blocks]
        blocks = pair + blocks
    return blocks
