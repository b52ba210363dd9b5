"""Reads a sentence as a `forecast` spec."""

from nbpilot_protocols.specs import Forecast
from nbpilot_server.language.sentence import Sentence


def read(sentence: Sentence) -> list[Forecast] | None:
    return None


def amend(sentence: Sentence, spec: Forecast) -> Forecast | None:
    return None
