"""Refits the model on all rows, and saves it with its checks of new rows."""

from collections.abc import Iterator
from functools import cached_property

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, code
from nbpilot_protocols.result import MODEL_FILE
from nbpilot_server.analyses import conditions, needs
from nbpilot_server.analyses.predict.inputs import OneTable, WithLookups
from nbpilot_server.analyses.predict.step import ModelStep
from nbpilot_server.analyses.predict.study import Study
from nbpilot_server.analyses.render import Source, render
from nbpilot_server.analyses.step import check, say, value
from nbpilot_server.analyses.wording import plain


class Save(ModelStep):
    id = "save"
    title = "Refit on all rows and save the model"
    why = "The holdout has done its job, and more rows make a better model."
    part = "notebook"
    is_essential = True

    @cached_property
    def inputs(self) -> OneTable:
        joining = WithLookups(self.study)
        return joining if joining.lookups else OneTable(self.study)

    def work(self) -> Iterator[Action]:
        study = self.study
        yield say(
            f"With the score settled, the blend is fitted again on all {value('len(data)')} rows"
            + (" of the sample." if study.sample or study.table.main.sample else "."),
            f"`{model_file(study)}` needs only the libraries that this notebook imports. It takes",
            "rows as they were loaded, and warns where they are unlike these.",
            self.inputs.usage(),
        )
        for source in [*self.inputs.checks(), self._model()]:
            yield from code(source)

    def _model(self) -> str:
        study, where = self.study, self.study.spec.where
        outcome = "amounts" if study.is_regression else "classes"
        is_ranked, is_temporal = study.is_binary, study.design.kind == "temporal"
        is_bare = study.is_regression and not is_ranked
        assessed = ["assessed", f"plain_{outcome}", study.is_regression and "assessed_amounts"]
        source = render(
            "predict/save",
            needs.pickler(self.facts.run.options),
            study.kind,
            *(["bare"] if is_bare else [*assessed, "by_row"]),
            where and "filtered",
            is_ranked and "ranked",
            "intervals" in self.facts.done and "intervals",
            *self.inputs.parts(),
            **self.inputs.slots(),
            scope=markdown.fill(plain(f"rows where {conditions.describe(where)}"), {}, plain=True),
            recent=Source("holdout" if is_temporal else "data"),
            # In standard deviations. With seasons and trends, the mean moves by nature.
            leeway=Source(f"({1.5 if is_temporal else 0.5} + 4 / rows**0.5)"),
            watched=Source("[POSITIVE]" if study.is_binary else "np.argsort(-self.rates)"),
            ranks_by=f"proba_{study.shown_class}",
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
        ]


def model_file(study: Study) -> str:
    return MODEL_FILE.replace(".", f"{study.facts.place.suffix}.")
