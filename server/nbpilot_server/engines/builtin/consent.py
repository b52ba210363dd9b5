"""Asks before a section goes on with few of its rows. Only the kernel can count them."""

import re
from dataclasses import replace

from nbpilot_protocols.request import Capability, Request
from nbpilot_protocols.result import Clarification
from nbpilot_protocols.specs import Section
from nbpilot_server.analyses.selection import Selection
from nbpilot_server.engines.builtin.memory import Memory
from nbpilot_server.engines.builtin.notebook import Notebook

GO_ON = "Go on"
PHRASE = "despite the gaps"

_YES = re.compile(
    rf"(?i)\W*(?:(?:y|yes|ok|okay|go on|go ahead|continue|proceed|anyway|{PHRASE})\W*)+"
)


def sought(request: Request, notebook: Notebook, memory: Memory) -> Memory | Clarification:
    """The question, or the memory to go on with. A yes goes into the spec, which then repeats."""
    step_id = request.observation.location.current.step_id
    placed = replace(notebook, memory=memory).find(step_id)[0]
    loss = placed.step.loss if isinstance(placed.step, Selection) else ""
    if not loss or not request.understands(Capability.CLARIFICATION):
        return memory
    how = "" if notebook.run.conversation else f'answer "{GO_ON}", or '
    question = (
        f"Most rows lack a value that the question needs: {loss}. Go on all the same? If the "
        "values should be there, mend the file or how it is read. If not, "
        f'{how}ask again with "{PHRASE}" (in a spec, `allow_gaps`).'
    )
    answers = [each.answer for each in notebook.run.answers if each.question == question]
    if not answers or not _YES.fullmatch(answers[-1]):
        return Clarification(question=question, options=[GO_ON])

    def allowed(sections: list[Section]) -> list[Section]:
        return [
            each.replace(spec=each.spec.replace(allow_gaps=True))
            if each.number == placed.section.number
            else each
            for each in sections
        ]

    changes = {"asked": allowed(memory.asked), "sections": allowed(memory.sections)}
    return memory.model_copy(update=changes)
