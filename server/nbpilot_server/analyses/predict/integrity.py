"""Settles which rows are used, and splits off the holdout."""

from collections.abc import Iterator, Sequence

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, Report
from nbpilot_protocols.planning import Candidate
from nbpilot_server.analyses import conditions
from nbpilot_server.analyses.predict import choices, history
from nbpilot_server.analyses.predict.splits import candidate_clocks, candidate_keys
from nbpilot_server.analyses.predict.step import ModelStep, overrule
from nbpilot_server.analyses.predict.study import RARE_BELOW, Study
from nbpilot_server.analyses.render import Source
from nbpilot_server.analyses.step import Work, caption, cell, check, say, value, warn
from nbpilot_server.analyses.wording import names
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import file_name, holds_numbers

_FEWEST_ROWS = 12
UNLABELLED = "left out of the training and the test"


class Rows(ModelStep):
    id = "rows"
    title = "Check the rows"
    why = "Rows with no target teach nothing, and a copied row could be both learned and tested."
    keeps = ("row_counts", "repeats")
    part = "data"
    is_essential = True

    def work(self) -> Iterator[Action]:
        study, table, file = self.study, self.facts.table, self.study.holdout_file
        target, test = table.columns[study.target], file.variable if file else ""
        tested = [each for each in study.spec.where if study.test_has(each.column)] if file else []
        has_float_labels = holds_numbers(target) and target.whole and target.dtype != "int64"
        is_assembled, is_history = not study.source.isidentifier(), study.holds_out_last_date
        yield from cell(
            "predict/rows",
            file and "test_file",
            file and table.having("lookup") and "lookups",
            tested and "filtered",
            is_assembled and "assembled",
            has_float_labels and not study.is_regression and "whole_labels",
            study.sample
            and ("sample_of_history" if study.spec.entity and is_history else "sample"),
            study.identifiers and "identifiers",
            target=study.target,
            reading=file and Source(file.load_code.strip()),
            test=Source(test),
            mask=conditions.mask(tested, test, table),
            source=study.source,
            loaded=Source("loaded") if is_assembled else study.source,
            sample=study.sample,
            clock=study.design.column,
            identifiers=list(study.identifiers),
        )
        if file and (lacking := [each.column for each in study.spec.where if each not in tested]):
            yield from warn(
                f"The test file lacks {names(dict.fromkeys(lacking))}, so it is not filtered by "
                "that: the scores may be of other rows than those that the model is for."
            )

    def follow_ups(self) -> list[Work]:
        return [self._conclude, self._settle_repeats]

    def acceptance(self) -> list[str]:
        study = self.study
        labelled = f"{study.source}.dropna(subset=TARGET)"
        if study.sample and study.spec.entity:
            size = f"min({study.sample}, len({labelled})) <= len(data) <= len({labelled})"
        elif study.sample:
            size = f'0 <= min({study.sample}, len({labelled})) - len(data) <= repeats["found"]'
        elif study.spec.duplicates == "keep":
            size = f"len(data) == len({labelled})"
        else:
            size = f"len({labelled}.drop_duplicates()) <= len(data) <= len({labelled})"
        rows = "a sample of the stated size" if study.sample else "all that have a target"
        return [
            check(
                "data[TARGET].notna().all() and data[TARGET].nunique() > 1",
                f"Every row in use has a value of {study.target_name}, and the values differ.",
            ),
            check(size, f"The rows in use are {rows}, less copies at most."),
        ]

    def _conclude(self) -> Iterator[Action]:
        counts, name = self.facts["row_counts"], self.study.target_name
        if counts["with a target"] < _FEWEST_ROWS:
            raise Unanswerable(
                f"Only {counts['with a target']} rows have a value of {self.study.target!r}, which "
                "is too few to both learn and test on. Add rows, or ask to explore the data."
            )
        if self.facts.table.columns[self.study.target].distinct < 2:
            raise Unanswerable(
                f"{self.study.target!r} holds only one value in the selected rows, so there is "
                "nothing to predict."
            )
        if counts.get("of those, in the test file") in (0, 1):
            raise Unanswerable("Fewer than two rows of the test file are left to score a model on.")
        # The selection has counted those of the main table, and a history explains its own.
        told = self.facts.kept.get("omitted", {}).get(UNLABELLED, {}).get("lacking", 0)
        if counts["loaded"] - counts["with a target"] > told and self.study.holdout_file:
            lost = value(f'row_counts["loaded"] - row_counts["with a target"] - {told}')
            yield from warn(f"Rows of the test file with no {name} are not scored: {lost} in all.")
        if self.study.sample:
            drawn, whole = (value(f'row_counts["{key}"]') for key in ("sampled", "with a target"))
            yield from warn(
                f"To fit the time budget, everything below uses a seeded random sample of {drawn} "
                f"of the {whole} rows with a target. A larger `--time-budget` uses more."
            )
        if self._repeated:
            yield from cell("predict/chance")

    @property
    def _repeated(self) -> int:
        return 0 if self.study.spec.entity else int(self.facts.series("repeats")["found"])

    def _reading(self) -> str:
        study, target = self.study, self.facts.table.columns[self.study.target]
        is_open = holds_numbers(target) and target.distinct <= 20 and not study.spec.entity
        is_open |= holds_numbers(target) and not study.is_regression and target.distinct > 2
        other = "classification" if study.is_regression else "regression"
        labelled = value('row_counts["with a target"]')
        return (
            f"The target is {study.target_name}, read as "
            f"{'an amount' if study.is_regression else 'a class'}, with a value in "
            f"{labelled} rows."
        ) + f" {overrule('task', other, 'read it the other way')}" * is_open

    def _settle_repeats(self) -> Iterator[Action]:
        repeats, asked = self.facts.series("repeats"), self.study.spec.duplicates
        found, chance = self._repeated, value('repeats["by chance"]')
        counts = self.facts["row_counts"]
        rows = counts.get("sampled", counts["with a target"])
        yield say(
            self._reading(),
            "No row repeats another." * (not repeats["found"]),
            "Rows with different identifiers are different rows, so those that agree in all but "
            f"{names(self.study.identifiers)} are kept."
            * (repeats.get("but for identifiers", 0) > found and not self.study.spec.entity),
        )
        if not found:
            return
        rows_are = "row is a duplicate" if found == 1 else "rows are duplicates"
        counted = value('repeats["found"]') + f" {rows_are} of another"
        to_drop = overrule("duplicates", "drop", "keep only one of each")
        is_beyond_chance = repeats["by chance"] <= found / 10
        # Columns that follow from others also beat chance, but then rows recur again and again.
        are_copies = found <= rows / 20 or repeats.get("more than once", found) <= found / 20
        if asked == "drop" or (not asked and is_beyond_chance and are_copies):
            yield from cell("predict/duplicates")
            yield from warn(
                f"{value('copies.sum()')} {rows_are} of another in every column, where chance "
                f"would give {chance}. One of each is kept, "
                + (
                    "as you asked."
                    if asked
                    else "so that no row is both learned from and tested on. "
                    + overrule("duplicates", "keep", "keep them all")
                )
            )
        elif asked:
            yield say(f"{counted}. As you asked, all are kept.")
        elif is_beyond_chance:
            yield from warn(
                f"{counted}, many of them several times, as when columns follow from each other. "
                f"They are kept as separate observations; if they are copies, the scores flatter. "
                f"{to_drop}"
            )
        else:
            yield say(
                f"{counted}, but with so few possible values even shuffled columns give {chance}.",
                f"They are taken as separate observations, and kept. {to_drop}",
            )


class Classes(ModelStep):
    id = "classes"
    title = "Count the classes"
    why = "Rare classes and imbalance change how to split and what to measure."
    keeps = ("class_counts",)
    part = "data"
    is_essential = True

    def work(self) -> Iterator[Action]:
        yield from cell("predict/classes")

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        counted = "The classes were counted over all the rows in use."
        return [check("class_counts.equals(data[TARGET].value_counts())", counted)]

    def _conclude(self) -> Iterator[Action]:
        study = self.study
        if len(study.class_counts) == len(study.rare_classes):
            raise Unanswerable(
                f"No class has {RARE_BELOW} rows in {study.target!r}, which is too few to both "
                "learn and test on. Add rows, or ask to explore the data."
            )
        commonest, *_, rarest = map(markdown.code, study.class_counts)
        shares = [value(f"class_counts.{end}() / len(data)", ".1%") for end in ("max", "min")]
        yield caption(
            f"{commonest} makes up {shares[0]} of the rows and {rarest} {shares[1]}.\n\n",
            f"The positive class is {markdown.code(study.shown_class)}." * study.is_binary,
            f"With this imbalance, always answering {commonest} is already {shares[0]} accurate, "
            "so balanced accuracy is reported too. Rows are not reweighted, which would distort "
            "the probabilities."
            if study.is_imbalanced
            else "",
            of="table",
        )


class Structure(ModelStep):
    id = "structure"
    title = "Look for repeated entities and time order"
    why = "The split has to imitate how new rows will differ from these."
    keeps = ("keys", "clocks")
    part = "method"

    def is_needed(self) -> bool:
        facts = self.facts
        return not facts.spec.split and bool(candidate_keys(facts) or candidate_clocks(facts))

    def work(self) -> Iterator[Action]:
        keys, clocks = candidate_keys(self.facts), candidate_clocks(self.facts)
        yield from cell(
            "predict/structure",
            keys and "keys",
            keys and self.study.looked_up and "looked_up",
            clocks and "clocks",
            keys=keys,
            clocks=clocks,
            rows=self.study.selected,
            looked_up=self.study.looked_up,
        )

    def acceptance(self) -> list[str]:
        found = {"keys": candidate_keys(self.facts), "clocks": candidate_clocks(self.facts)}
        return [
            check(
                f'{kind}["values"].eq(data[{kind}.index].nunique()).all()',
                f"The values of {names(columns)} were counted over all the rows in use.",
            )
            for kind, columns in found.items()
            if columns
        ]


class Split(ModelStep):
    id = "split"
    title = "Split off the holdout"
    why = "Only rows that shaped no decision can say how the model will do on new ones."
    is_essential = True
    part = "method"

    @property
    def keeps(self) -> Sequence[str]:  # type: ignore[override]
        return ["parts", *["periods"] * self.study.holds_out_last_date]

    def work(self) -> Iterator[Action]:
        study, design = self.study, self.study.design
        part, how = self._way
        yield from cell(
            "predict/split",
            design.column is not None and design.kind,
            part,
            study.holds_out_last_date and "dated",
            column=design.column,
            selected=study.selected,
            rare_below=RARE_BELOW,
        )
        yield say(
            design.reason,
            f"The holdout is {how} ({value('len(holdout)')} of {value('len(data)')} rows).",
            "It is set aside before anything is learned, and scored once.",
        )
        if study.rare_classes:
            is_placed = part == "by_common_class"
            yield from warn(
                f"Rare classes, with fewer than {RARE_BELOW} rows each: "
                f"{names(study.rare_classes)}. "
                + ("Their rows all go to training" if is_placed else "Their rows are kept")
                + ", but how well the model finds them cannot be measured."
            )
        if self.facts.place.leads:
            yield Report(task=study.task)

    def acceptance(self) -> list[str]:
        column = markdown.code(self.study.design.column)
        criteria = {
            "train.index.intersection(holdout.index).empty": "No row is on both sides.",
            "len(train) + len(holdout) == len(data)": "The split loses no row.",
            "len(holdout) >= 2 and train[TARGET].nunique() > 1": (
                "There are rows to test on, and the training rows' targets differ."
            ),
            f"all(part.drop(columns=TARGET).equals({self.study.source}.loc[part.index]"
            ".drop(columns=TARGET)) for part in (train, holdout))": (
                "Nothing was filled in or scaled before the split."
            ),
        }
        if self.study.holdout_file:
            apart = f"train.index.max() < len({self.study.selected}) <= holdout.index.min()"
            criteria[apart] = "The holdout is the test file."
        elif self.study.design.kind == "grouped":
            apart = "not holdout[GROUP].isin(train[GROUP]).any()"
            criteria[apart] = f"No {column} is on both sides of the split."
        elif self.study.design.kind == "temporal":
            apart = "train[TIME].max() < holdout[TIME].min()"
            criteria[apart] = f"By {column}, training ends before the holdout starts."
        return [check(*each) for each in criteria.items()]

    def candidates(self) -> list[Candidate]:
        return choices.split(self.study)

    @property
    def _way(self) -> tuple[str, str]:
        """The part of the template, and what it holds out."""
        study, column = self.study, markdown.code(self.study.design.column)
        if study.holdout_file:
            return "test_file", f"your test file, {markdown.code(file_name(study.holdout_file))}"
        if study.design.kind == "grouped":
            return "by_group", f"all rows of a random fifth of the values of {column}"
        if study.holds_out_last_date:
            return "by_last_date", latest_rows(study)
        if study.design.kind == "temporal":
            return (
                "by_time",
                f"the latest fifth of the rows by {column}, and any that tie with them",
            )
        if study.is_regression:
            return "by_chance", "a random fifth of the rows"
        part = "by_common_class" if study.rare_classes else "by_class"
        return part, "a random fifth of the rows, with the same mix of classes"


def latest_rows(study: Study) -> str:
    if past := history.of(study.facts):
        return f"the {past.plural} at risk on {past.test_date}"
    return f"the rows of the latest {markdown.code(study.design.column)}"
