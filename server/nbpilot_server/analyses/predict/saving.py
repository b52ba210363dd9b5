"""Refits the model on all rows, and saves it with its checks of new rows."""

from collections.abc import Iterator
from functools import cached_property

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, code
from nbpilot_protocols.result import MODEL_FILE
from nbpilot_protocols.specs import Predict
from nbpilot_server.analyses import conditions, needs
from nbpilot_server.analyses.predict import history, stakes
from nbpilot_server.analyses.predict.inputs import OneTable, WithLookups
from nbpilot_server.analyses.predict.inputs_of_histories import Histories
from nbpilot_server.analyses.predict.ranking import Reasons
from nbpilot_server.analyses.predict.step import ModelStep
from nbpilot_server.analyses.predict.study import Study
from nbpilot_server.analyses.render import Source, literal, render
from nbpilot_server.analyses.step import check, say, value
from nbpilot_server.analyses.wording import plain

_EXPLAINED = 1000  # A row's reasons take some forty predictions.
_POSITIVE_COLUMN = 'f"proba_{CLASSES[POSITIVE]}"'


class Save(ModelStep):
    id = "save"
    title = "Refit on all rows and save the model"
    why = "The holdout has done its job, and more rows make a better model."
    part = "notebook"
    is_essential = True

    @cached_property
    def inputs(self) -> OneTable:
        if made := history.of(self.facts):
            return Histories(self.study, made)
        joining = WithLookups(self.study)
        return joining if joining.lookups else OneTable(self.study)

    def work(self) -> Iterator[Action]:
        study, checks = self.study, self.inputs.checks()
        yield say(
            f"With the score settled, the blend is fitted again on all {value('len(data)')} rows"
            + (" of the sample." if study.sample or study.table.main.sample else "."),
            f"`{model_file(study)}` needs only the libraries that this notebook imports. It takes",
            "rows as they were loaded, and warns where they are unlike these.",
            "Columns that tell the time (`MOVING`) may leave their range."
            * ("MOVING" in checks[0]),
            self.inputs.usage(),
        )
        for source in [*checks, self._model()]:
            yield from code(source)

    def _model(self) -> str:
        study, where = self.study, self.study.spec.where
        outcome = "amounts" if study.is_regression else "classes"
        is_ranked = study.is_binary or bool(study.spec.capacity)
        is_temporal, has_reasons = study.design.kind == "temporal", Reasons.id in self.facts.done
        shape = "history" if isinstance(self.inputs, Histories) else "plain"
        is_bare = study.is_regression and not is_ranked and shape == "plain"
        assessed = ["assessed", f"{shape}_{outcome}", study.is_regression and "assessed_amounts"]
        assessed += ["by_rank" if is_ranked and shape == "history" else "by_row"]
        source = render(
            "predict/save",
            needs.pickler(self.facts.run.options),
            study.kind,
            *(["bare"] if is_bare else assessed),
            where and "filtered",
            is_ranked and "ranked",
            is_ranked and ("capacity" if study.spec.capacity else "no_capacity"),
            has_reasons and "reasons",
            "intervals" in self.facts.done and "intervals",
            study.spec.entity and study.sizes.cores > 1 and "workers",
            *self.inputs.parts(),
            **self.inputs.slots(),
            scope=markdown.fill(plain(f"rows where {conditions.describe(where)}"), {}, plain=True),
            recent=Source("holdout" if is_temporal else "data"),
            # In standard deviations. With seasons and trends, the mean moves by nature.
            leeway=Source(f"({1.5 if is_temporal else 0.5} + 4 / rows**0.5)"),
            watched=Source("[POSITIVE]" if study.is_binary else "np.argsort(-self.rates)"),
            ranks_by="prediction" if study.is_regression else Source(_POSITIVE_COLUMN),
            explained=max(_EXPLAINED, int(study.spec.capacity or 0)) * has_reasons,
            acts=_acts(study.spec),
            file=model_file(study),
        )
        return source.replace("*tables, **named)", f"{self.inputs.given})")

    def acceptance(self) -> list[str]:
        method = "predict" if self.study.is_regression else "predict_proba"
        given, rows = self.inputs.trial()
        return [
            check(
                "type(model.blend) is type(blend) and model.blend is not blend",
                "The saved model is the tested one, fitted again.",
            ),
            check(
                f'np.allclose(pd.read_pickle("{model_file(self.study)}").{method}({given}), '
                f"model.blend.{method}({rows}))",
                "Read back from its file, the model gives the same predictions.",
            ),
            # pickle looks for a function with no module, such as scipy's `logit`, in the kernel.
            check(
                f'b"__mp_main__" not in Path("{model_file(self.study)}").read_bytes()',
                "The model's file refers to nothing that only this notebook has.",
            ),
        ]


def _acts(spec: Predict) -> Source:
    capacity = spec.capacity or 0
    most = literal(int(capacity)) if capacity >= 1 else f"round({capacity} * len(rank))"
    test, least = f"rank <= {most}", stakes.least(spec)
    return Source(f"({test}) & (scores >= {least})" if least else test)


def model_file(study: Study) -> str:
    return MODEL_FILE.replace(".", f"{study.facts.place.suffix}.")
