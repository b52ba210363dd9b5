"""What the summary says of the decision: who heads the list, and what acting on it finds."""

from nbpilot_server.analyses.predict import gains, ranking, stakes, unlabelled
from nbpilot_server.analyses.predict.study import Study

SETTLED_BY = dict.fromkeys(stakes.NONE, "threshold")


def paragraphs(study: Study) -> list[str]:
    lists = " ".join(filter(None, [unlabelled.summary(study), ranking.summary(study)]))
    is_of_use = study.beats_baseline or stakes.is_stated(study.spec)
    return [gains.summary(study) if is_of_use else "", lists]


def trust(study: Study) -> list[str]:
    if not (study.is_binary and stakes.is_stated(study.spec)):
        return []
    if gains.Judge.id not in study.facts.done:
        return ["The rule for acting was not judged on the holdout."]
    return [gains.ASSUMPTION] * bool(study.spec.miss_cost)


def advice(study: Study) -> str:
    if not study.is_binary:
        return ""
    if stakes.is_stated(study.spec):
        return "To learn whether acting helps, leave out a random part of the list, and compare."
    return (
        'To get a threshold that suits you, say what you can do ("we can call 200") or what is at '
        'stake ("a miss costs 500 and a call costs 20").'
    )
