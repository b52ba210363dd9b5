"""What the summary says of the decision: who heads the list, and what acting on it finds."""

from nbpilot_server.analyses.predict import gains, ranking, stakes, unlabelled
from nbpilot_server.analyses.predict.audience import Audience
from nbpilot_server.analyses.predict.study import Study

SETTLED_BY = dict.fromkeys(stakes.NONE, "threshold")


def comes_first(study: Study) -> bool:
    """Whether the list was asked for, and the model is good enough to give one."""
    is_asked = stakes.is_stated(study.spec) or Audience(study).dated
    return bool(is_asked and study.beats_baseline and _head(study))


def answer(study: Study) -> str:
    return _joined(_head(study), gains.summary(study) * stakes.is_stated(study.spec))


def paragraphs(study: Study) -> list[str]:
    is_of_use = study.beats_baseline or stakes.is_stated(study.spec)
    notes = [step.note for step in unlabelled.done(study)]
    notes.append(ranking.note(study) * _ends_in_a_list(study))
    return [_head(study), gains.summary(study) if is_of_use else "", _joined(*notes)]


def trust(study: Study) -> list[str]:
    if not (study.is_binary and stakes.is_stated(study.spec)):
        return []
    if gains.Judge.id not in study.facts.done:
        return ["The rule for acting was not judged on the holdout."]
    return [gains.ASSUMPTION] * bool(study.spec.miss_cost)


def advice(study: Study) -> str:
    if not study.is_binary:
        return "" if _ends_in_a_list(study) else ranking.note(study)
    if stakes.is_stated(study.spec):
        return "To learn whether acting helps, leave out a random part of the list, and compare."
    return (
        'To get a threshold that suits you, say what you can do ("we can call 200") or what is at '
        'stake ("a miss costs 500 and a call costs 20").'
    )


def _ends_in_a_list(study: Study) -> bool:
    return study.is_binary or bool(study.spec.capacity)


def _head(study: Study) -> str:
    if not study.beats_baseline and _ends_in_a_list(study):
        return "The order of its ranked list is not to be relied on, so no one is named here."
    return _joined(ranking.head(study), *(step.head() for step in unlabelled.done(study)))


def _joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
