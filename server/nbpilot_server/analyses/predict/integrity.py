"""Settles which rows are used, and splits off the holdout."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, Report
from nbpilot_server.analyses.predict import choices
from nbpilot_server.analyses.predict.splits import candidate_clocks, candidate_keys
from nbpilot_server.analyses.predict.study import RARE_BELOW, Study, studied
from nbpilot_server.analyses.render import Source
from nbpilot_server.analyses.step import Recipe, cell, say, section, value, warn
from nbpilot_server.analyses.wording import names
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import file_name, holds_numbers

_FEWEST_ROWS = 12


def _count_rows(study: Study) -> Iterator[Action]:
    table, file = study.table, study.holdout_file
    target = table.columns[study.target]
    reading = "an amount, so this is regression" if study.is_regression else "a class"
    yield section("Usable rows")
    yield say(f"The target is {study.target_name}, read as {reading}.")
    yield from cell(
        "predict/rows",
        target=study.target,
        test=file and {"code": Source(file.load_code.strip()), "variable": Source(file.variable)},
        has_lookups=bool(table.having("lookup")),
        whole_labels=not study.is_regression
        and holds_numbers(target)
        and target.whole
        and target.dtype != "int64",
        sample=study.sample,
        identifiers=list(study.identifiers),
    )


def _judge_rows(study: Study) -> Iterator[Action]:
    counts, repeats = study.facts["row_counts"], study.facts.series("repeats")
    if counts["with a target"] < counts["loaded"]:
        lost = value('row_counts["loaded"] - row_counts["with a target"]')
        yield from warn(
            f"{lost} row has a missing {study.target_name} and was left out."
            if counts["loaded"] - counts["with a target"] == 1
            else f"{lost} rows have a missing {study.target_name} and were left out. If they "
            "differ from the rest, the results do not cover them."
        )
    if study.sample:
        drawn, whole = (value(f'row_counts["{key}"]') for key in ("sampled", "with a target"))
        yield from warn(
            f"To fit the time budget, everything below uses a seeded random sample of {drawn} of "
            f"the {whole} rows loaded. A larger `--time-budget` uses more."
        )
    found, chance = value('repeats["found"]'), value('repeats["by chance"]')
    rows_are = "row is a duplicate" if repeats["found"] == 1 else "rows are duplicates"
    if not repeats["found"]:
        yield say("No row repeats another.")
    elif repeats["by chance"] <= repeats["found"] / 10:
        yield from warn(
            f"{found} {rows_are} of another, where chance would give {chance}. One of "
            "each is kept, so that no row is both learned from and tested on."
        )
        yield from cell("predict/duplicates")
    else:
        yield say(
            f"{found} {rows_are} of another, but with so few possible values even shuffled",
            f"columns give {chance}. They are taken as separate observations, and kept.",
        )


def _count_classes(study: Study) -> Iterator[Action]:
    yield section("Classes")
    yield from cell("predict/classes")


def _judge_classes(study: Study) -> Iterator[Action]:
    commonest, *_, rarest = map(markdown.code, study.class_counts)
    shares = [value(f"class_counts.{end}() / len(data)", ".1%") for end in ("max", "min")]
    yield say(
        f"{commonest} makes up {shares[0]} of the rows and {rarest} {shares[1]}.",
        f"The positive class is {markdown.code(study.shown_class)}." if study.is_binary else "",
        f"With this imbalance, always answering {commonest} is already {shares[0]} accurate, so "
        "balanced accuracy is reported too. Rows are not reweighted, which would distort the "
        "probabilities."
        if study.is_imbalanced
        else "",
    )
    if study.rare_classes:
        is_placed = study.design.kind == "random" and not study.holdout_file
        yield from warn(
            f"Rare classes, with fewer than {RARE_BELOW} rows each: {names(study.rare_classes)}. "
            + ("Their rows all go to training" if is_placed else "Their rows are kept")
            + ", so the model knows them, but how well it finds them cannot be measured."
        )


def _inspect(study: Study) -> Iterator[Action]:
    yield section("Are the rows independent?")
    yield say(
        "A random split flatters a model when rows share an entity or follow each other in time."
    )
    yield from cell(
        "predict/structure",
        keys=candidate_keys(study.facts),
        clocks=candidate_clocks(study.facts),
        looked_up=[new for names in study.table.joined_names.values() for new in names.values()],
    )


def _has_structure(study: Study) -> bool:
    facts = study.facts
    return not study.problem.split and bool(candidate_keys(facts) or candidate_clocks(facts))


def _split(study: Study) -> Iterator[Action]:
    design, column = study.design, markdown.code(study.design.column)
    how = {
        "random": "a random fifth of the rows"
        + ("" if study.is_regression else ", with the same mix of classes"),
        "grouped": f"all rows of a random fifth of the values of {column}",
        "temporal": f"the latest fifth of the rows by {column}",
    }[design.kind]
    if study.holdout_file:
        how = f"your test file, {markdown.code(file_name(study.holdout_file))}"
    yield section("The holdout")
    yield say(
        design.reason,
        f"The holdout is {how}. It is set aside now, before anything is learned, and scored once.",
    )
    yield from cell(
        "predict/split",
        split=design,
        has_test_file=bool(study.holdout_file),
        is_regression=study.is_regression,
        has_rare_classes=bool(study.rare_classes),
        rare_below=RARE_BELOW,
    )
    yield Report(task=study.task)


def _split_criteria(study: Study) -> list[str]:
    rows = study.facts.kept.get("row_counts", {}).get("with a target", study.labelled_rows)
    if rows < _FEWEST_ROWS or 0 < len(study.class_counts) == len(study.rare_classes):
        lack = (
            f"Only {rows} rows have a value of"
            if rows < _FEWEST_ROWS
            else f"No class has {RARE_BELOW} rows in"
        )
        raise Unanswerable(
            f"{lack} {study.target!r}, which is too few to both learn and test on. Add rows, or "
            "ask to explore the data."
        )
    criteria = [
        "train.index.intersection(holdout.index).empty",
        "len(holdout) >= 2 and train[TARGET].nunique() > 1",
    ]
    if study.design.kind == "grouped" and not study.holdout_file:
        criteria.append("not holdout[GROUP].isin(train[GROUP]).any()")
    if study.design.kind == "temporal" and not study.holdout_file:
        criteria.append("train[TIME].max() < holdout[TIME].min()")
    return criteria


ROWS = Recipe(
    "rows",
    "Check the rows",
    "Rows with no target teach nothing, and a copied row could be both learned and tested.",
    [studied(_count_rows), studied(_judge_rows)],
    ["data[TARGET].notna().all()", "data[TARGET].nunique() > 1"],
    keeps=["row_counts", "repeats"],
    is_essential=True,
)
CLASSES = Recipe(
    "classes",
    "Count the classes",
    "Rare classes and imbalance change how to split and what to measure.",
    [studied(_count_classes), studied(_judge_classes)],
    ["len(class_counts) > 1 and class_counts.sum() == len(data)"],
    keeps=["class_counts"],
    is_essential=True,
)
STRUCTURE = Recipe(
    "structure",
    "Look for repeated entities and time order",
    "The split has to imitate how new rows will differ from these.",
    [studied(_inspect)],
    lambda facts: [
        *(['keys["values"].gt(1).all()'] if candidate_keys(facts) else []),
        *(['clocks["values"].gt(1).all()'] if candidate_clocks(facts) else []),
    ],
    keeps=["keys", "clocks"],
    needed=studied(_has_structure),
)
SPLIT = Recipe(
    "split",
    "Split off the holdout",
    "Only rows that shaped no decision can say how the model will do on new ones.",
    [studied(_split)],
    studied(_split_criteria),
    keeps=["parts"],
    is_essential=True,
    candidates=studied(choices.split),
)
