"""Reads a sentence as a `regress` spec."""

from nbpilot_protocols.specs import Regress
from nbpilot_server.language.sentence import Sentence


def read(sentence: Sentence) -> list[Regress] | None:
    return None


def amend(sentence: Sentence, spec: Regress) -> Regress | None:
    return None
