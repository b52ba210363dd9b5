"""The cells that need no model: the title, the headings, and loading the data."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, Add, Heading, Report, UpdateTitle, code
from nbpilot_server.engines.claude.turn import LOAD_CELL, Turn


def opening(turn: Turn) -> Iterator[Action]:
    """They go out before the model is asked, so the data loads while it thinks."""
    if turn.run.conversation:
        return
    run, observation = turn.run, turn.request.observation
    notebook, position = observation.context.notebook, observation.location.current
    present = {cell.id for cell in notebook.cells}
    feedback = turn.request.behavior_feedback
    if turn.memory.title and not notebook.title:
        yield UpdateTitle(title=turn.memory.title)
        yield Report(task=turn.memory.task)
    if run.files and not notebook.execution_count:
        loads = "\n\n".join(file.load_code for file in run.files)
        yield from code(
            f"import pandas as pd\n\n{loads}\n\n{run.files[0].variable}.head()", LOAD_CELL
        )
    has_begun = feedback is not None and feedback.cells_run != 0
    if run.step is None or has_begun or f"step-{run.step.id}" in present:
        return
    stage = next((stage for stage in run.plan if stage.id == position.stage_id), None)
    has_chapters = len(run.plan) > 1
    if stage and has_chapters and stage.steps[0].id == run.step.id:
        yield Heading(action="new_chapter", content=stage.label)
    level = "new_section" if has_chapters else "new_chapter"
    yield Heading.model_validate(
        {"action": level, "content": run.step.label, "store_id": f"step-{run.step.id}"}
    )
    if turn.guidance:
        titles = dict.fromkeys(markdown.text(page.title) for page in turn.guidance)
        yield Add(content=f"*Guidance used: {'; '.join(titles)}.*")
