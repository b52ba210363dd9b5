"""Writes Reflection XML."""

from lxml import etree
from lxml.builder import E

from nbpilot_protocols.documents import OutputsTracked, Reflection
from nbpilot_protocols.loose_xml import printable


def write_reflection(reflection: Reflection) -> str:
    artifacts = [
        E.artifact(
            printable(artifact.description), name=printable(artifact.name), status="complete"
        )
        for artifact in reflection.artifacts
    ]
    criteria = [
        E.criterion(printable(check.expression), status="passed" if check.passed else "failed")
        for check in reflection.criteria
    ]
    variables = [
        E.variable(name=printable(name), value=printable(value))
        for name, value in reflection.variables.items()
    ]
    root = E.reflection(
        E.evaluation(
            E.artifacts_produced(*artifacts),
            E.acceptance_validation(*criteria),
            E.goal_achievement(E.status("achieved" if reflection.complete else "not_achieved")),
        ),
        E.decision(
            E.next_state(reflection.next_state or ""),
            E.reasoning(printable(reflection.reasoning)),
        ),
        E.context_for_next(E.variables_produced(*variables)),
        current_step_is_complete=str(reflection.complete).lower(),
    )
    if reflection.outputs:
        root.append(_tracking(reflection.outputs))
    return etree.tostring(root, encoding="unicode", pretty_print=True)


def _tracking(outputs: OutputsTracked) -> etree._Element:
    return E.outputs_tracking_update(
        *(
            E(tag, *(E.artifact(printable(name)) for name in names))
            for tag, names in outputs.wire().items()
        )
    )
