"""Runs the loop to its end, whatever that is, and records how it ended."""

import asyncio
import shlex

from nbpilot_client.errors import InputError, StepFailed, Stopped
from nbpilot_client.export.folder import REQUIREMENTS
from nbpilot_client.files import write_atomically
from nbpilot_client.planner import Planner
from nbpilot_client.runner.claims import broken_criteria
from nbpilot_client.runner.connections import Launch
from nbpilot_client.runner.decisions import Pilot
from nbpilot_client.runner.executor import Executor
from nbpilot_client.runner.loop import Runner
from nbpilot_client.runner.recorder import Recorder
from nbpilot_client.store import records as r
from nbpilot_client.store.outcome import missed_goals
from nbpilot_protocols.libraries import imported_modules
from nbpilot_protocols.result import MODEL_FILE
from nbpilot_protocols.wire import ProtocolError

# What any pickled model stands on, whether or not a cell imports it by name.
_MODEL_NEEDS = ("cloudpickle", "numpy", "pandas", "scipy")


async def drive(
    recorder: Recorder,
    planner: Planner | None,
    launch: Launch,
    pilot: Pilot | None,
    max_actions: int,
) -> None:
    executor = Executor(launch.kernel, launch.started, recorder)
    saving = asyncio.create_task(recorder.keep_saving())
    try:
        if planner:
            await Runner(recorder, planner, executor, pilot, max_actions).run()
        ended = await _finished(recorder, executor)
    except asyncio.CancelledError:
        _conclude(recorder, _stopped(recorder, "cancelled", "Cancelled."))
        raise
    except Stopped as stop:
        ended = _stopped(recorder, stop.status, str(stop))
        ended = ended.replace(step_failed=isinstance(stop, StepFailed))
    except ProtocolError as error:
        ended = _stopped(recorder, "failed", f"The server broke the protocol: {error}")
    except (InputError, OSError) as error:
        ended = _stopped(recorder, "failed", str(error))
    finally:
        saving.cancel()
        await asyncio.gather(saving, return_exceptions=True)
    _conclude(recorder, ended)


async def _finished(recorder: Recorder, executor: Executor) -> r.Ended:
    ledger, folder = recorder.ledger, recorder.folder.path
    draft = ledger.draft
    if ledger.turn and draft.cells == ledger.turn.before.draft.cells:
        return ledger.turn.ended  # nothing changed, so the kernel need not even be woken
    modules = imported_modules([draft.cells[id].source for id in draft.code_ids])
    await executor.fetch_files()
    has_model = (folder / MODEL_FILE).exists()
    modules = sorted({*modules, *(_MODEL_NEEDS if has_model else ())})
    found = await executor.ask(lambda probe: probe.call("environment", modules))
    if has_model:
        pins = "".join(f"{name}=={version}\n" for name, version in found["versions"].items())
        write_atomically(folder / REQUIREMENTS, f"# Python {found['python']}\n{pins}".encode())
    ended = r.Ended(
        status="completed", environment={"Python": found["python"], **found["versions"]}
    )
    if broken := [text for cell in draft.cells.values() for text in broken_criteria(cell)]:
        return ended.replace(status="failed", message=f"No longer true: {'; '.join(broken)}")
    if missed := missed_goals(ledger):
        message = " ".join(f"Missed: {goal.goal}." for goal in missed)
        return ended.replace(status="goal_not_met", message=message)
    return ended


def _stopped(recorder: Recorder, status: r.Status, cause: str) -> r.Ended:
    ledger, command = recorder.ledger, f"nbpilot resume {shlex.quote(recorder.folder.shown)}"
    if ledger.turn:
        advice = "The notebook is as it was."
    elif status == "needs_input":
        advice = f"Answer with: {command} --answer ANSWER"
    elif (
        ledger.reply and ledger.reply.stop and ledger.engine == "builtin" and not ledger.draft.cells
    ):
        advice = ""  # it has refused the problem, and would again
    elif ledger.is_rerun and status == "failed":
        advice = (
            "If the new data is the cause, `nbpilot run` writes a notebook for it. "
            f"If not, go on with: {command}"
        )
    else:
        advice = f"Go on with: {command}{' --interactive' * ledger.setup.interactive}"
    return r.Ended(status=status, message=f"{cause.rstrip()}\n{advice}".strip())


def _conclude(recorder: Recorder, ended: r.Ended) -> None:
    try:
        recorder.record(ended)
        recorder.folder.settle_outputs(recorder.ledger)
        recorder.save()
    except OSError as error:
        cause = f"Cannot write in {recorder.folder.path}: {error.strerror}."
        recorder.ledger.ended = _stopped(recorder, "failed", cause)
