"""Reads a sentence as a `segment` spec."""

from nbpilot_protocols.specs import Segment
from nbpilot_server.language.sentence import Sentence


def read(sentence: Sentence) -> list[Segment] | None:
    return None


def amend(sentence: Sentence, spec: Segment) -> Segment | None:
    return None
