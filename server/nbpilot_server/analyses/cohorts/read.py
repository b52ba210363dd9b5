"""Reads a sentence as a `cohorts` spec."""

from nbpilot_protocols.specs import Cohorts
from nbpilot_server.language.sentence import Sentence


def read(sentence: Sentence) -> list[Cohorts] | None:
    return None


def amend(sentence: Sentence, spec: Cohorts) -> Cohorts | None:
    return None
