"""The built-in engine for a client that sends no profile of its data.

All it knows is the files' names, so it loads and describes them, in the base protocol.
"""

from collections.abc import AsyncGenerator
from textwrap import dedent

from nbpilot_protocols.actions import Add, Heading, Line, code
from nbpilot_protocols.plan import Stage, Step, StepsUpdate, Workflow, WorkflowUpdate
from nbpilot_protocols.planning import ContextUpdate, PlanningReply, Stop
from nbpilot_protocols.request import Request
from nbpilot_protocols.states import State

_STEP = Step(
    id="data_collection_inventory",
    title="Load and describe the data",
    description="Read each file, and list its columns with their types, gaps and ranges.",
)
_STAGE = Stage(
    id="data_existence_establishment",
    title="Establish the data",
    description="Find out what the files hold.",
    steps=[_STEP],
)
_LIMITS = (
    "Without a profile of the data, the built-in engine can only load and describe files. "
    "`nbpilot run` sends one, and gets the whole analysis."
)
_LOAD = """
    from pathlib import Path

    import pandas as pd


    def read(path):
        suffix = Path(path).suffix.lower()
        if suffix in (".xlsx", ".xls"):
            return pd.read_excel(path)
        if suffix == ".parquet":
            return pd.read_parquet(path)
        if suffix in (".json", ".jsonl"):
            return pd.read_json(path, lines=suffix == ".jsonl")
        with open(path, errors="replace") as file:
            header = file.readline()
        return pd.read_csv(path, sep=max(",;\\t|", key=header.count))


    tables = {path: read(path) for path in paths}
    df_raw = tables[paths[0]]
    df_raw.head()
"""
_DESCRIBE = """
    for path, table in tables.items():
        print(f"{path}: {len(table):,} rows, {table.shape[1]:,} columns")
        columns = pd.DataFrame({"type": table.dtypes, "missing": table.isna().sum()})
        print(columns.join(table.describe(include="all").T).to_string(na_rep=""))
"""


class DescribeEngine:
    async def plan(self, request: Request) -> PlanningReply:
        observation, feedback = request.observation, request.behavior_feedback
        stage_id, steps = observation.location.current.stage_id, observation.location.progress.steps
        if feedback and not feedback.passed and _paths(request):
            message = f"The files could not be loaded: {', '.join(_paths(request))}"
            return PlanningReply(target_achieved=False, stop=Stop(status="failed", message=message))
        if feedback:
            return PlanningReply(target_achieved=True, explanation=_LIMITS)
        update = None
        if stage_id is None:
            workflow = Workflow(name="Describe the data", stages=[_STAGE])
            update = ContextUpdate(workflow_update=WorkflowUpdate(workflow=workflow))
        elif observation.state is State.STAGE_RUNNING and not (steps.current or steps.remaining):
            update = ContextUpdate(stage_steps_update=StepsUpdate(stage_id=stage_id, steps=[_STEP]))
        return PlanningReply(target_achieved=False, context_update=update, explanation=_LIMITS)

    async def generate(self, request: Request) -> AsyncGenerator[Line]:
        paths = _paths(request)
        yield Heading(action="new_section", content=_STEP.label)
        if not paths:
            yield Add(content=f"No file is named in the variable `user_submit_files`. {_LIMITS}")
            return
        yield Add(content=_LIMITS)
        for source in (f"paths = {paths!r}", dedent(_LOAD), dedent(_DESCRIBE)):
            for action in code(source.strip()):
                yield action


def _paths(request: Request) -> list[str]:
    named = request.observation.context.variables.get("user_submit_files")
    return [
        path for path in (named if isinstance(named, list) else [named]) if isinstance(path, str)
    ]
