"""Settles which rows are used, and splits off the holdout."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, Report
from nbpilot_protocols.planning import Candidate
from nbpilot_server.analyses import conditions
from nbpilot_server.analyses.predict import choices
from nbpilot_server.analyses.predict.splits import candidate_clocks, candidate_keys
from nbpilot_server.analyses.predict.step import ModelStep, overrule
from nbpilot_server.analyses.predict.study import RARE_BELOW
from nbpilot_server.analyses.render import Source
from nbpilot_server.analyses.step import Work, cell, say, section, value, warn
from nbpilot_server.analyses.wording import names
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import file_name, holds_numbers

_FEWEST_ROWS = 12


class Rows(ModelStep):
    id = "rows"
    title = "Check the rows"
    why = "Rows with no target teach nothing, and a copied row could be both learned and tested."
    keeps = ("row_counts", "repeats")
    is_essential = True

    def work(self) -> Iterator[Action]:
        study, table, file = self.study, self.facts.table, self.study.holdout_file
        target, test = table.columns[study.target], file.variable if file else ""
        tested = [each for each in study.spec.where if study.test_has(each.column)] if file else []
        has_float_labels = holds_numbers(target) and target.whole and target.dtype != "int64"
        is_open = holds_numbers(target) and (target.distinct <= 20 or not study.is_regression)
        other = "classification" if study.is_regression else "regression"
        yield section("Usable rows")
        yield say(
            f"The target is {study.target_name}, read as",
            "an amount, so this is regression." if study.is_regression else "a class.",
            overrule("task", other, "read it the other way") if is_open else "",
        )
        yield from cell(
            "predict/rows",
            file and "test_file",
            file and table.having("lookup") and "lookups",
            tested and "filtered",
            has_float_labels and not study.is_regression and "whole_labels",
            study.sample and "sample",
            study.identifiers and "identifiers",
            target=study.target,
            reading=file and Source(file.load_code.strip()),
            test=Source(test),
            mask=conditions.mask(tested, test, table),
            source=study.source,
            sample=study.sample,
            identifiers=list(study.identifiers),
        )
        if file and (lacking := [each.column for each in study.spec.where if each not in tested]):
            yield from warn(
                f"The test file lacks {names(dict.fromkeys(lacking))}, so it is not filtered by "
                "that: the scores may be of other rows than those that the model is for."
            )

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        study = self.study
        labelled = f"{study.source}.dropna(subset=TARGET)"
        if study.sample:
            size = f'0 <= min({study.sample}, len({labelled})) - len(data) <= repeats["found"]'
        elif study.spec.duplicates == "keep":
            size = f"len(data) == len({labelled})"
        else:
            size = f"len({labelled}.drop_duplicates()) <= len(data) <= len({labelled})"
        return ["data[TARGET].notna().all() and data[TARGET].nunique() > 1", size]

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
        if counts["with a target"] < counts["loaded"]:
            lost = value('row_counts["loaded"] - row_counts["with a target"]')
            yield from warn(
                f"{lost} row has a missing {name} and was left out."
                if counts["loaded"] - counts["with a target"] == 1
                else f"{lost} rows have a missing {name} and were left out. If they differ from "
                "the rest, the results do not cover them."
            )
        if self.study.sample:
            drawn, whole = (value(f'row_counts["{key}"]') for key in ("sampled", "with a target"))
            yield from warn(
                f"To fit the time budget, everything below uses a seeded random sample of {drawn} "
                f"of the {whole} rows with a target. A larger `--time-budget` uses more."
            )
        yield from self._settle_repeats(counts.get("sampled", counts["with a target"]))

    def _settle_repeats(self, rows: int) -> Iterator[Action]:
        repeats, asked = self.facts.series("repeats"), self.study.spec.duplicates
        found, chance = repeats["found"], value('repeats["by chance"]')
        rows_are = "row is a duplicate" if found == 1 else "rows are duplicates"
        counted = value('repeats["found"]') + f" {rows_are} of another"
        to_drop = overrule("duplicates", "drop", "keep only one of each")
        is_beyond_chance = repeats["by chance"] <= found / 10
        # Columns that follow from others also beat chance, but then rows recur again and again.
        are_copies = found <= rows / 20 or repeats.get("more than once", found) <= found / 20
        if not found:
            yield say("No row repeats another.")
        elif asked == "drop" or (not asked and is_beyond_chance and are_copies):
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
        if repeats.get("but for identifiers", found) > found:
            yield say(
                "Rows with different identifiers are different rows, so those that agree in all",
                f"but {names(self.study.identifiers)} are kept.",
            )


class Classes(ModelStep):
    id = "classes"
    title = "Count the classes"
    why = "Rare classes and imbalance change how to split and what to measure."
    keeps = ("class_counts",)
    is_essential = True

    def work(self) -> Iterator[Action]:
        yield section("Classes")
        yield from cell("predict/classes")

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        return ["class_counts.equals(data[TARGET].value_counts())"]

    def _conclude(self) -> Iterator[Action]:
        study = self.study
        if len(study.class_counts) == len(study.rare_classes):
            raise Unanswerable(
                f"No class has {RARE_BELOW} rows in {study.target!r}, which is too few to both "
                "learn and test on. Add rows, or ask to explore the data."
            )
        commonest, *_, rarest = map(markdown.code, study.class_counts)
        shares = [value(f"class_counts.{end}() / len(data)", ".1%") for end in ("max", "min")]
        yield say(
            f"{commonest} makes up {shares[0]} of the rows and {rarest} {shares[1]}.",
            f"The positive class is {markdown.code(study.shown_class)}; `--positive-class` sets it."
            if study.is_binary
            else "",
            f"With this imbalance, always answering {commonest} is already {shares[0]} accurate, "
            "so balanced accuracy is reported too. Rows are not reweighted, which would distort "
            "the probabilities."
            if study.is_imbalanced
            else "",
        )


class Structure(ModelStep):
    id = "structure"
    title = "Look for repeated entities and time order"
    why = "The split has to imitate how new rows will differ from these."
    keeps = ("keys", "clocks")

    def is_needed(self) -> bool:
        facts = self.facts
        return not facts.spec.split and bool(candidate_keys(facts) or candidate_clocks(facts))

    def work(self) -> Iterator[Action]:
        keys, clocks = candidate_keys(self.facts), candidate_clocks(self.facts)
        yield section("Are the rows independent?")
        yield say(
            "A random split flatters a model when rows share an entity or follow each other in",
            "time.",
        )
        yield from cell(
            "predict/structure",
            keys and "keys",
            keys and self.study.looked_up and "looked_up",
            clocks and "clocks",
            keys=keys,
            clocks=clocks,
            looked_up=self.study.looked_up,
        )

    def acceptance(self) -> list[str]:
        found = {"keys": candidate_keys(self.facts), "clocks": candidate_clocks(self.facts)}
        return [
            f'{kind}["values"].eq(data[{kind}.index].nunique()).all()'
            for kind, columns in found.items()
            if columns
        ]


class Split(ModelStep):
    id = "split"
    title = "Split off the holdout"
    why = "Only rows that shaped no decision can say how the model will do on new ones."
    keeps = ("parts",)
    is_essential = True

    def work(self) -> Iterator[Action]:
        study, design = self.study, self.study.design
        part, how = self._way
        yield section("The holdout")
        yield say(
            design.reason,
            f"The holdout is {how}. It is set aside now, before anything is learned, and scored",
            "once.",
            "" if study.spec.split or study.holdout_file else "`--split` chooses another way.",
        )
        yield from cell(
            "predict/split",
            design.column is not None and design.kind,
            part,
            column=design.column,
            selected=study.selected,
            rare_below=RARE_BELOW,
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
        criteria = [
            "train.index.intersection(holdout.index).empty",
            "len(train) + len(holdout) == len(data)",
            "len(holdout) >= 2 and train[TARGET].nunique() > 1",
            # Nothing has been filled in or scaled with what the other part knows.
            f"all(part.drop(columns=TARGET).equals({self.study.source}.loc[part.index]"
            ".drop(columns=TARGET)) for part in (train, holdout))",
        ]
        apart = {
            "test_file": f"train.index.max() < len({self.study.selected}) <= holdout.index.min()",
            "by_group": "not holdout[GROUP].isin(train[GROUP]).any()",
            "by_time": "train[TIME].max() < holdout[TIME].min()",
        }
        return [*criteria, *filter(None, [apart.get(self._way[0])])]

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
        if study.design.kind == "temporal":
            return (
                "by_time",
                f"the latest fifth of the rows by {column}, and any that tie with them",
            )
        if study.is_regression:
            return "by_chance", "a random fifth of the rows"
        part = "by_common_class" if study.rare_classes else "by_class"
        return part, "a random fifth of the rows, with the same mix of classes"
