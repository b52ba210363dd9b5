"""A run that must ask which of a database's tables are meant, before it has any data."""

import os
import re
import shlex
from dataclasses import replace
from pathlib import Path

from nbpilot_client.databases.address import Selection
from nbpilot_client.errors import Unchosen
from nbpilot_client.given import Given, item_of
from nbpilot_client.runner.recorder import Recorder
from nbpilot_client.store import records as r
from nbpilot_client.store.ledger import Ledger
from nbpilot_client.store.outcome import result_of
from nbpilot_protocols.planning import PlanningReply
from nbpilot_protocols.result import Clarification, Result

_PASSWORD_SETTINGS = {"postgresql": "PGPASSWORD", "mysql": "MYSQL_PWD"}


def sources(given: Given) -> list[str]:
    """What finds the data again. There is no such thing for a DataFrame."""
    found = []
    for item in given.data:
        if isinstance(item, Selection):
            found.append(item.address.stored)
        elif isinstance(item, str | os.PathLike):
            found.append(str(Path(item).absolute()))
        else:
            return []
    return found


def ask(recorder: Recorder, matter: Unchosen, given: Given) -> Result:
    asked = Clarification(question=matter.question, options=matter.options)
    command = f"nbpilot resume {shlex.quote(recorder.folder.shown)} --answer TABLE"
    unkept = {_PASSWORD_SETTINGS[s.address.engine] for s in given.selections if s.address.secrets}
    lines = [matter.question, f"Answer with: {command}"]
    lines += [f"The password was not kept: set {name} first." for name in unkept]
    recorder.record(r.Planned(reply=PlanningReply(target_achieved=False, clarification=asked)))
    recorder.record(r.Ended(status="needs_input", message="\n".join(lines)))
    recorder.save()
    return result_of(recorder.ledger, recorder.folder.path)


def answered(ledger: Ledger, answer: str | None) -> Given:
    """The answer names tables, to which the problem may add look-ups."""
    options = (
        ledger.reply.clarification.options if ledger.reply and ledger.reply.clarification else []
    )
    answer = (answer or "").strip()
    names = [answer] if answer in options else re.split(r"\s*,\s*(?:and\s+)?|\s+and\s+", answer)
    items = (item_of(source, list(filter(None, names))) for source in ledger.started.awaiting)
    data = [replace(item, may_add=True) if isinstance(item, Selection) else item for item in items]
    return Given(data, ledger.started.read_as)
