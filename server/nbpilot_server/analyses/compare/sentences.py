"""The answer in words. A verdict goes by the corrected p-value, and never claims equality."""

from nbpilot_protocols import markdown
from nbpilot_server.analyses.compare.contrast import NO_EVIDENCE, Contrast
from nbpilot_server.analyses.compare.contrasts import MOST_KEPT, Contrasts
from nbpilot_server.analyses.compare.further import Omnibus
from nbpilot_server.analyses.inference.phrases import SIGNIFICANT
from nbpilot_server.analyses.presenting import capital
from nbpilot_server.analyses.step import value
from nbpilot_server.analyses.wording import names

_MOST_TOLD = 3
_NOT_THE_SAME = "That does not show that they are the same."


def answer(contrasts: Contrasts, omnibus: Omnibus) -> list[str]:
    """Sentences, the verdict first."""
    if omnibus.is_needed():
        return _of_many(contrasts.found, omnibus)
    first, *others = sorted(contrasts.found, key=lambda each: each.place)
    said = [first.sentence(), first.relative(), first.doubt()]
    said += [] if first.is_clear or first.is_borderline else [_NOT_THE_SAME, first.detectable()]
    told = others if len(others) <= _MOST_TOLD else [e for e in others if e.is_clear][:_MOST_TOLD]
    said += [words for each in told for words in (each.sentence(is_first=False), each.doubt())]
    untold: dict[str, list[str]] = {}
    for each in (each for each in others if each not in told):
        opening = "The groups also differ in" if each.is_clear else NO_EVIDENCE
        opening = "The evidence is borderline for" if each.is_borderline else opening
        untold.setdefault(opening, []).append(each.outcome.name)
    return said + [f"{opening} {names(own, 20)}." for opening, own in untold.items()]


def _of_many(found: list[Contrast], omnibus: Omnibus) -> list[str]:
    study, clear = omnibus.study, [each for each in found if each.is_clear]
    differs = omnibus.facts["omnibus"]["p"] < SIGNIFICANT
    said = [_of_all(omnibus, differs, any(each.is_clear or each.is_borderline for each in found))]
    what = f"comparisons with {study.named(study.groups[0])}"
    what = "pairs of groups" if study.compares_all_pairs else what
    count = value('(contrasts["p corrected"] < 0.05).sum()') if clear else "none"
    if len(clear) == len(found) < MOST_KEPT:
        count = "both" if len(clear) == 2 else "all"
    said.append(
        f"Of the {value('len(contrasts)')} {what}, {count} stand{'s' * (len(clear) < 2)} out, "
        "allowing for their number."
    )
    if not clear:
        nearest = found[0]
        level, control = nearest.named
        subject = f"{nearest.subject} for {level} against {control}"
        said += [f"The nearest is {subject}: {nearest.figures()}.", nearest.doubt()]
        return said if differs else [*said, _NOT_THE_SAME, nearest.detectable()]
    told = found if len(found) <= _MOST_TOLD and study.is_experiment else clear
    if len(told) <= 2 or told is found:
        return said + [words for each in told for words in (each.sentence(), each.doubt())]
    by_size = len(found) < MOST_KEPT and len(study.outcomes) == 1
    top = max(told, key=lambda each: abs(each.row["difference"]) * by_size)
    level, control = top.named
    subject = f"in {top.subject} " * (len(study.outcomes) > 1 or study.first.scale == "labels")
    which = f"The {'largest' if by_size else 'clearest'} of those differences is {subject}"
    return [*said, f"{which}for {level} against {control}: {top.figures()}.", top.doubt()]


def _of_all(omnibus: Omnibus, differs: bool, has_sign: bool) -> str:
    """`has_sign` if some contrast, or its interval, shows a difference."""
    study, spec, p = omnibus.study, omnibus.spec, omnibus.p
    is_labels = study.first.scale == "labels"
    mix = "the mix of " + ("labels" if spec.against else markdown.code(spec.outcome))
    subject = mix if is_labels else study.first.subject
    groups = f"the {value('len(groups)')} groups of {markdown.code(spec.group)}"
    if len(study.groups) == 2:
        groups = " and ".join(map(study.named, study.groups[::-1]))
    if differs:
        return f"{capital(subject)} differs between {groups} ({p})."
    if has_sign:
        return f"One test of {subject} across {groups} does not show a difference ({p})."
    return f"{NO_EVIDENCE} {subject} between {groups} ({p})."
