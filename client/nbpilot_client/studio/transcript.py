"""Follows a run's journal as it grows, whichever process writes it."""

import copy
from pathlib import Path

from pydantic import TypeAdapter

from nbpilot_client.errors import InputError
from nbpilot_client.runner.decisions import Decision, decision_of
from nbpilot_client.store import fold, journal
from nbpilot_client.store import records as r
from nbpilot_client.store.ledger import Ledger
from nbpilot_client.studio import messages
from nbpilot_client.studio.messages import Json
from nbpilot_client.studio.wording import on_the_page
from nbpilot_protocols.wire import ProtocolError

_RECORD: TypeAdapter[r.Record] = TypeAdapter(r.Record)
_MAY_PROMPT = (r.Generated, r.Proposed, r.Planned, r.Decided, r.Resumed, r.Ended)


class Transcript:
    """A ledger of its own, so that reading never disturbs the run, and the messages so far."""

    ledger: Ledger

    def __init__(self, folder: Path) -> None:
        self._path = folder / journal.FILE
        self._inode = self.offset = 0
        self._prompted = ""
        self.messages: list[Json] = []

    def catch_up(self) -> None:
        status = self._path.stat()
        if status.st_ino != self._inode or status.st_size < self.offset:  # another run, same name
            self._inode, self.offset, self._prompted, self.messages = status.st_ino, 0, "", []
        with self._path.open("rb") as file:
            file.seek(self.offset)
            *lines, _torn = file.read().split(b"\n")
        for line in lines:
            try:
                self._take(_RECORD.validate_json(line))
            except (ValueError, LookupError, AssertionError):  # no record, or one out of place
                journal.read_journal(self._path.parent)  # which names the line
                raise InputError(f"the journal of {self._path.parent.name} is damaged") from None
            self.offset += len(line) + 1

    @property
    def committed(self) -> Ledger:
        """Without a follow-up that is under way, or that a kill cut short."""
        if (turn := self.ledger.turn) is None:
            return self.ledger
        before = copy.copy(self.ledger)
        before.draft, before.state, before.ended = turn.before.draft, turn.before.state, turn.ended
        before.turn, (before.scores, before.first_scores) = None, turn.measurements
        return before

    def awaited(self) -> Decision | None:
        """What the run would ask at once if it were taken up now. No kernel is needed to tell."""
        ledger, status = self.ledger, self.ledger.ended and self.ledger.ended.status
        is_asking = status == "needs_input" or (
            ledger.setup.interactive and status in (None, "cancelled")
        )
        if ledger.turn or not is_asking or (ledger.ended and ledger.ended.is_dismissed):
            return None
        if status:
            ledger = copy.copy(ledger)
            fold.apply(ledger, r.Resumed(setup=ledger.setup))
        decision = decision_of(ledger)
        if decision is None or (decision.kind == "code" and not ledger.behavior.whole):
            return None
        if decision.kind == "plan" and decision.steps_now == decision.steps_proposed:
            return None
        # Nobody is stepping yet, so answers are not counted.
        if not ledger.setup.interactive or ledger.started.awaiting:
            id = f"{decision.id}.{len(ledger.run.answers)}"
            return decision.replace(id=id, actions=["answer"])
        return decision

    def _take(self, record: r.Record) -> None:
        if self.offset == 0:
            if not isinstance(record, r.Started) or record.format > r.FORMAT:
                raise ProtocolError
            self.ledger = Ledger(record)
            return
        told = list(messages.applied(record, self.ledger))
        decision = self.awaited() if isinstance(record, _MAY_PROMPT) else None
        if decision and isinstance(record, r.Ended):
            told = []  # only its process ended: to the user, the run is still waiting
        if decision and decision.id != self._prompted:
            self._prompted = decision.id
            told.append(messages.prompt(decision))
        for message in told:
            if message["kind"] not in ("asked", "decision"):  # which are the user's own words
                message["text"] = on_the_page(message["text"], self._path.parent.parent)
            self.messages.append({"id": len(self.messages) + 1, **message})
