"""The plan for a problem with a target."""

from nbpilot_server.engines.builtin import loading
from nbpilot_server.engines.builtin.recipe import Chapter, Facts


def chapters(facts: Facts) -> list[Chapter]:
    return [Chapter("data", "The data", loading.recipes(facts))]
