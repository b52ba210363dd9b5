"""Reads a problem, or a later message, into specs."""

from collections.abc import Sequence
from typing import NamedTuple

from nbpilot_protocols.request import Run
from nbpilot_protocols.specs import Predict, Reading, Spec
from nbpilot_server.analyses import registry
from nbpilot_server.table import Table


class Message(NamedTuple):
    reading: Reading
    changes: int | None = None
    is_of_the_data: bool = False


def read_run(run: Run, table: Table) -> Reading:
    specs = run.specs or [Predict(target=run.options.target or run.problem.split()[1])]
    return Reading(specs=[registry.resolve(spec, table) for spec in specs])


def read_message(text: str, earlier: Sequence[Spec], table: Table) -> Message:
    return Message(Reading(question="It could not be read."))
