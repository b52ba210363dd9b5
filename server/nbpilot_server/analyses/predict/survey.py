"""Looks at the training rows: which columns may be used, and what they say."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, Report
from nbpilot_server.analyses.predict import choices, leaks, sizing
from nbpilot_server.analyses.predict.layout import bar_height, panels
from nbpilot_server.analyses.predict.study import Study, studied
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.step import Recipe, cell, say, section, value, warn
from nbpilot_server.analyses.wording import bullets, count, names


def _screen(study: Study) -> Iterator[Action]:
    options, table = study.facts.run.options, study.table
    inputs = [n for n in table.columns if n != study.target and n not in study.set_aside]
    most = sizing.most_features(options)
    rows = 4000 if len(inputs) < 200 else 1000
    yield section("Which columns may be used?")
    yield say(
        "A column that gives the target away makes a model look perfect and fail in use.",
        "Each is scored by how much of the target it explains alone"
        + (", and by whether it is merely a cut of the target." if study.is_regression else "."),
    )
    yield from cell(
        "predict/strength",
        texts=[name for name in inputs if study.type_of(name) == "texts"],
        groups=max(3, min(12, study.rows_in("train") // 10), len(study.class_counts) + 1),
    )
    yield from cell(
        "predict/screen",
        left_out=list(study.set_aside),
        is_grouped=study.design.kind == "grouped",
        is_sampled=study.rows_in("train") > rows,
        rows=rows,
        is_regression=study.is_regression,
        kept=most if len(inputs) > most else None,
    )


def _seek_formula(study: Study) -> Iterator[Action]:
    amounts = [name for name in study.features if study.is_amount(name)]
    if study.is_regression and len(amounts) > 1:
        yield say("Columns can also give the target away together, as parts of a total do.")
        yield from cell(
            "predict/formula",
            leaks=list(leaks.weigh(study.facts, study.design, study.rows_in("train")).leaks),
        )


def _exclude(study: Study) -> Iterator[Action]:
    excluded, verdicts = study.excluded, study.verdicts
    by_reason: dict[str, list[str]] = {}
    for name, reason in excluded.items():
        by_reason.setdefault(reason, []).append(name)
    lines = [f"{names(group)} – {markdown.text(reason)}" for reason, group in by_reason.items()]
    if lines:
        yield say("Left out:\n\n" + bullets(lines[:20]))
        yield Report(excluded_columns=excluded)
    if verdicts.leaks:
        yield from warn(
            f"Left out as leaking the target: {names(verdicts.leaks)}. To keep a column that is "
            'known before the target is, name it in the problem after "using".'
        )
    for name, evidence in list(verdicts.suspects.items())[:3]:
        yield from warn(
            f"{markdown.code(name)} is kept, but {markdown.text(evidence)}. Confirm that it is "
            "known before the target is."
        )
    if study.features and not verdicts.leaks and not verdicts.suspects:
        best = study.features[0]
        yield say(
            f"No column gives the target away: the strongest, {markdown.code(best)}, explains",
            f"{value(f'strongest[{literal(best)}]', '.0%')} of its variation.",
        )
    screened = len(study.table.columns) - 1 - len(study.set_aside)
    if screened - len(study.facts["constant"]) > len(study.facts.series("strongest")):
        yield from warn(
            f"To fit the time budget, only the {value('len(strongest)')} strongest of "
            f"{value('len(screen)')} columns go on. They were chosen on all training rows, so "
            "cross-validated scores flatter; the holdout's do not."
        )


def _exclusion_criteria(study: Study) -> list[str]:
    """No column that explains the whole target goes on unremarked."""
    remarked = {*study.excluded, *study.verdicts.suspects, study.design.column}
    known = [name for name in study.facts.series("strongest") if name in remarked]
    rest = f'strongest.drop({literal(known)}, errors="ignore")' if known else "strongest"
    return [f"{rest}.lt(0.999).all()"]


def _describe_target(study: Study) -> Iterator[Action]:
    yield section("The target")
    yield from cell("predict/target")


def _judge_target(study: Study) -> Iterator[Action]:
    low, high = (value(f"actual.quantile({share})") for share in (0.25, 0.75))
    yield say(
        f"Half of the training rows have {study.target_name} between {low} and {high}; the median",
        f"is {value('actual.median()')} and the range {value('actual.min()')} to",
        f"{value('actual.max()')}.",
        _skew(study),
    )


def _skew(study: Study) -> str:
    skew = value('skewness["raw"]', ".1f")
    if study.is_skewed:
        return (
            f"It is skewed ({skew}, against {value('skewness.iloc[1]', '.1f')} for its logarithm), "
            "so some models will learn it on a log scale. All are scored in its own units."
        )
    if abs(study.facts.series("skewness").get("raw") or 0) > 1.5:
        return (
            f"It is skewed ({skew}) in a way that a logarithm cannot mend, so a few rows will "
            "weigh heavily in RMSE; MAE describes the typical row better."
        )
    return ""


def _gaps(study: Study) -> Iterator[Action]:
    gappy = study.gappy
    yield section("Missing values")
    yield from cell("predict/gaps", columns=gappy, height=bar_height(min(len(gappy), 12)))
    yield say(
        f"{count(len(gappy), 'column has', 'columns have')} gaps, in",
        f"{value('is_missing.any(axis=1).mean()', '.0%')} of the training rows;",
        f"{value('gaps.index[0]', 'code')} lacks {value('gaps.iloc[0]', '.1%')}.",
        "No row is dropped for that.",
    )


def _relationships(study: Study) -> Iterator[Action]:
    shown = panels(study.plottable(study.features))
    yield section("The strongest relationships")
    yield from cell("predict/bands")
    yield from cell(
        "predict/relationships",
        is_regression=study.is_regression,
        shown_class=study.shown_class,
        label=f"share of rows with {study.target} = {study.shown_class}",
        columns=shown.names,
        grid=shown.grid,
        height=shown.height,
    )
    spec = "" if study.is_regression else ".0%"
    measure = f"mean {study.target_name}"
    if not study.is_regression:
        measure = f"share of {markdown.code(study.shown_class)}"
    findings = []
    for name in shown.names[:3]:
        means = f'by_band[{literal(name)}]["mean"]'
        ends = [
            f"{value(f'{means}.{end}()', spec)} where it is {value(f'{means}.idx{end}()')}"
            for end in ("min", "max")
        ]
        findings.append(f"{markdown.code(name)}: from {ends[0]}, to {ends[1]}")
    yield say(f"The {measure} by the strongest columns, one at a time:\n\n" + bullets(findings))


SCREEN = Recipe(
    "screen",
    "Screen the columns for identifiers, constants and leaks",
    "A model may only use what will be known, and will mean the same, for a new row.",
    [studied(_screen), studied(_seek_formula)],
    [
        "len(screen) + len(constant) == len(inputs)",
        "sample.index.intersection(holdout.index).empty",
    ],
    keeps=["constant", "notable", "strongest", "formula"],
    is_essential=True,
)
EXCLUDE = Recipe(
    "exclude",
    "Decide which columns to leave out",
    "Identifiers, constants and leaks would only mislead the model.",
    [studied(_exclude)],
    studied(_exclusion_criteria),
    candidates=studied(choices.leak),
)
TARGET = Recipe(
    "target",
    "Describe the target",
    "Its spread sets the scale of the errors, and its skew how to model it.",
    [studied(_describe_target), studied(_judge_target)],
    ["np.isfinite(actual).all() and actual.std() > 0"],
    keeps=["skewness"],
)
GAPS = Recipe(
    "gaps",
    "Look at missing values",
    "How much is missing decides what the models must cope with.",
    [studied(_gaps)],
    ["gaps.max() < 1"],
    needed=studied(lambda study: bool(study.gappy)),
)
RELATIONSHIPS = Recipe(
    "relationships",
    "Plot the strongest relationships",
    "What the data shows plainly is the yardstick for what the model claims later.",
    [studied(_relationships)],
    ['all(means["size"].sum() == len(train) for means in by_band.values())'],
    needed=studied(lambda study: bool(study.plottable(study.features))),
)
