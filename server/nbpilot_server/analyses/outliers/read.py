"""Reads a sentence as a `outliers` spec."""

from nbpilot_protocols.specs import Outliers
from nbpilot_server.language.sentence import Sentence


def read(sentence: Sentence) -> list[Outliers] | None:
    return None


def amend(sentence: Sentence, spec: Outliers) -> Outliers | None:
    return None
