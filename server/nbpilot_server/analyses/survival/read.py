"""Reads a sentence as a `survival` spec."""

from nbpilot_protocols.specs import Survival
from nbpilot_server.language.sentence import Sentence


def read(sentence: Sentence) -> list[Survival] | None:
    return None


def amend(sentence: Sentence, spec: Survival) -> Survival | None:
    return None
