"""Reads a sentence as a `effect` spec."""

from nbpilot_protocols.specs import Effect
from nbpilot_server.language.sentence import Sentence


def read(sentence: Sentence) -> list[Effect] | None:
    return None


def amend(sentence: Sentence, spec: Effect) -> Effect | None:
    return None
