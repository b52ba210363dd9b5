"""What the model relies on, where it errs, and whether that survives other choices."""

import textwrap
from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.predict.layout import bar_height, panels, score_format
from nbpilot_server.analyses.predict.study import Study, studied
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.step import Recipe, cell, say, section, value
from nbpilot_server.analyses.wording import bullets, listing

_SHORTLIST = 40
_SMALLEST_SEGMENT = 15


def _importance(study: Study) -> Iterator[Action]:
    probed = min(len(study.features), _SHORTLIST)
    is_cut = probed < len(study.features)
    yield section("Importance")
    yield say(
        "Shuffling a column in the holdout shows how much the model leans on it. Columns that",
        "carry the same information share the credit.",
        f"The {probed} that were strongest alone are tried." if is_cut else "",
    )
    yield from cell(
        "predict/importance",
        rows=max(150, min(2000, study.sizes.probe_rows // (probed + 1))),
        shortlist=is_cut and probed,
        height=bar_height(min(probed, 12)),
        label=f"% rise in {study.loss_label} when shuffled, with 95% intervals",
    )


def _judge_importance(study: Study) -> Iterator[Action]:
    rises = [
        value(f'importance.loc[{literal(name)}, "mean"]', ".0%") + f" for {markdown.code(name)}"
        for name in study.drivers[:3]
    ]
    if rises:
        yield say(f"Shuffling raises the {study.loss_label} by {listing(rises)}.")
    else:
        yield say("No single column's contribution stands out from the noise.")


def _effects(study: Study) -> Iterator[Action]:
    shown = panels(_with_effects(study))
    amounts = [name for name in shown.names if study.is_amount(name)]
    yield section("Effects")
    yield from cell(
        "predict/effects",
        is_regression=study.is_regression,
        shown_class=study.shown_class,
        columns=shown.names,
        amounts=amounts,
        rows=max(30, min(200, study.sizes.probe_rows // 120)),
    )
    yield from cell(
        "predict/effect_plots",
        grid=shown.grid,
        height=shown.height,
        label=textwrap.fill(f"mean predicted {_outcome(study)}", 30),
    )
    yield say(
        effects(study, len(shown.names))
        + "\n\nThese describe the model. They do not show what changing a column would cause."
    )


def _outcome(study: Study) -> str:
    return (
        study.target
        if study.is_regression
        else f"probability of {study.target} = {study.shown_class}"
    )


def effects(study: Study, most: int) -> str:
    return (
        f"The predicted {markdown.text(_outcome(study))} as one column moves and the rest stay:\n\n"
        + bullets(_effect(study, name) for name in _with_effects(study)[:most])
    )


def _effect(study: Study, name: str) -> str:
    ends, spec = f"extremes[{literal(name)}]", "" if study.is_regression else ".0%"
    largest = study.table.columns[name].max
    may_be_year = (
        study.is_amount(name) and isinstance(largest, int | float) and 1000 < largest < 3000
    )
    place = "code" if study.table.columns[name].dtype == "str" else "g" * may_be_year
    first, last = (
        f"{value(f'{ends}.iloc[{i}]', spec)} at {value(f'{ends}.index[{i}]', place)}"
        for i in (0, 1)
    )
    return f"{markdown.code(name)}: from {first} to {last}"


def _with_effects(study: Study) -> list[str]:
    return [name for name in study.drivers if study.type_of(name) in ("numbers", "categories")]


def _segments(study: Study) -> Iterator[Action]:
    yield section("Errors by segment")
    yield from cell(
        "predict/segments",
        is_regression=study.is_regression,
        columns=_segmenting(study),
        fewest=_SMALLEST_SEGMENT,
        label=_error_label(study),
    )


def _judge_segments(study: Study) -> Iterator[Action]:
    caveat = "As the worst of many, it is likely to be somewhat overstated."
    yield say(weakest_segment(study), caveat if _has_weak_segment(study) else "")


def _has_weak_segment(study: Study) -> bool:
    return bool(study.facts.kept.get("stands_out", True))


def weakest_segment(study: Study) -> str:
    if not _has_weak_segment(study):
        return f"No segment's {_error_label(study)} is clearly above the overall one."
    spec = "" if study.is_regression else ".0%"
    worst = value('segments["mean"].iloc[0]', spec)
    return (
        f"The model is weakest where {value('segments.index[0][0]', 'code')} is "
        f"{value('segments.index[0][1]')}: the {_error_label(study)} there is {worst}, against "
        f"{value('error.mean()', spec)} overall."
    )


def _has_segments(study: Study) -> bool:
    """A column has at most ten bands, so with this many rows one of them is large enough."""
    can_band = "relationships" in study.facts.done and bool(_segmenting(study))
    return can_band and study.rows_in("holdout") >= 10 * _SMALLEST_SEGMENT


def _segmenting(study: Study) -> list[str]:
    return study.plottable(list(study.facts.frame("importance")))[:6]


def _error_label(study: Study) -> str:
    return "mean absolute error" if study.is_regression else "error rate"


def _vary(study: Study) -> Iterator[Action]:
    leaders = min(len(study.features), 6)
    yield say(
        "Would another sample, or another analyst's cleaning, change the conclusions? A quick",
        "version of the boosted trees is refitted on each variant, and judged on one fold of the",
        "training rows.",
    )
    yield from cell(
        "predict/variants",
        is_regression=study.is_regression,
        has_numbers=bool(study.typed["numbers"]),
        has_gaps=bool(study.gappy),
        rows=study.sizes.stability_rows,
        judged=study.sizes.stability_rows // 4,
        leaders=leaders,
        resamples=study.sizes.variants,
    )
    yield from cell(
        "predict/stability",
        metric=study.metric,
        has_lightgbm=study.facts.run.options.lightgbm,
        rounds=min(100, study.sizes.rounds // 4),
        leaders=leaders,
    )


def stability(study: Study) -> str:
    scores, first = f"stability[{literal(study.metric)}]", 'stability["most important"]'
    spec = score_format(study.metric)
    agreement = (
        f", and {value(f'{first}.mode()[0]', 'code')} is the most important column in "
        f"{value(f'{first}.value_counts().max()')} of them"
    )
    return (
        f"Across {value('len(stability)')} resamples and cleaning choices, a quick model's "
        f"{study.metric_label} on one training fold runs from {value(f'{scores}.min()', spec)} to "
        f"{value(f'{scores}.max()', spec)}{agreement if len(study.features) > 1 else ''}."
    )


def _judge_stability(study: Study) -> Iterator[Action]:
    firsts = {row["most important"] for row in study.facts.frame("stability").values()}
    yield say(
        stability(study),
        "The order of the leading columns is therefore not settled." if len(firsts) > 1 else "",
    )


IMPORTANCE = Recipe(
    "importance",
    "Measure what the model relies on",
    "A model that leans on the wrong column is not to be trusted, whatever its score.",
    [studied(_importance), studied(_judge_importance)],
    ['np.isfinite(importance["mean"]).all()'],
    keeps=["importance"],
)
EFFECTS = Recipe(
    "effects",
    "Plot the effects of the main columns",
    "Importance says that a column matters; this says in which direction and how much.",
    [studied(_effects)],
    ["all(len(curve) > 0 and np.isfinite(curve).all() for curve in effects.values())"],
    needed=studied(lambda study: bool(_with_effects(study))),
)
SEGMENTS = Recipe(
    "segments",
    "Find where the model errs most",
    "A good average can hide a group that is served badly.",
    [studied(_segments), studied(_judge_segments)],
    [f'len(segments) > 0 and segments["size"].min() >= {_SMALLEST_SEGMENT}'],
    keeps=["stands_out"],
    needed=studied(_has_segments),
)
STABILITY = Recipe(
    "stability",
    "Perturb the data and the cleaning",
    "A conclusion is only worth reporting if reasonable changes leave it standing.",
    [studied(_vary), studied(_judge_stability)],
    [
        "judged.index.intersection(base.index).empty",
        "len(stability) > 2 and stability.notna().all(axis=None)",
    ],
    keeps=["stability"],
    needed=lambda facts: "importance" in facts.done,
)
