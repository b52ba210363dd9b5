"""Reads a sentence as a `compare` spec."""

from nbpilot_protocols.specs import Compare
from nbpilot_server.language.sentence import Sentence


def read(sentence: Sentence) -> list[Compare] | None:
    return None


def amend(sentence: Sentence, spec: Compare) -> Compare | None:
    return None
