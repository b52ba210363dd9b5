"""The cells that need no model: the title, the headings, and loading the data."""

from collections.abc import Iterator

from nbpilot_protocols.actions import Action, Heading, Report, UpdateTitle, code
from nbpilot_protocols.profile import FileProfile
from nbpilot_server.engines.claude.turn import LOAD_CELL, Turn


def opening(turn: Turn) -> Iterator[Action]:
    """They go out before the model is asked, so the data loads while it thinks."""
    if turn.run.conversation or turn.is_concluding:
        return
    run, observation = turn.run, turn.request.observation
    notebook, position = observation.context.notebook, observation.location.current
    present = {cell.id for cell in notebook.cells}
    feedback = turn.request.behavior_feedback
    has_begun = feedback is not None and feedback.cells_run != 0
    is_new = run.step is not None and not has_begun and f"step-{run.step.id}" not in present
    follows_analyses = is_new and position.step_id == turn.memory.first_step
    if turn.memory.title and (follows_analyses or not notebook.title):
        yield UpdateTitle(title=turn.memory.title)
        yield Report(task=run.findings.task, reading=turn.memory.reading or None)
    if run.files and not notebook.execution_count:
        yield from _loading(run.files)
    elif follows_analyses:
        yield from _loading([file for file in run.files if file.role in ("test", "other")])
    if run.step is None or not is_new:
        return
    stage = next((stage for stage in run.plan if stage.id == position.stage_id), None)
    has_chapters = len(run.plan) > 1 and (stage is None or len(stage.steps) > 1)
    if stage and has_chapters and stage.steps[0].id == run.step.id:
        yield Heading(action="new_chapter", content=stage.label)
    level = "new_section" if has_chapters else "new_chapter"
    yield Heading.model_validate(
        {"action": level, "content": run.step.label, "store_id": f"step-{run.step.id}"}
    )


def _loading(files: list[FileProfile]) -> Iterator[Action]:
    if files:
        loads = "\n\n".join(file.load_code for file in files)
        yield from code(f"import pandas as pd\n\n{loads}\n\n{files[0].variable}.head()", LOAD_CELL)
