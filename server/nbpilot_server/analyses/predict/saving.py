"""Refits the model on all rows, and saves it."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_protocols.result import MODEL_FILE
from nbpilot_server.analyses import conditions, needs
from nbpilot_server.analyses.predict.step import ModelStep
from nbpilot_server.analyses.predict.study import Study
from nbpilot_server.analyses.render import Source
from nbpilot_server.analyses.step import cell, say, section, value
from nbpilot_server.analyses.wording import plain


class Save(ModelStep):
    id = "save"
    title = "Refit on all rows and save the model"
    why = "The holdout has done its job, and more rows make a better model."
    is_essential = True

    def work(self) -> Iterator[Action]:
        study, table, where = self.study, self.facts.table, self.study.spec.where
        joins = [file.join for file in table.having("lookup") if file.join]
        keys = [key for j in joins if not j.through for key in (j.main_column, *j.also)]
        inputs = [c.name for c in table.main.columns if c.name in {*study.features, *keys}]
        yield section("The saved model")
        yield say(
            f"With the score settled, the blend is fitted again on all {value('len(data)')} rows"
            + (" of the sample." if study.sample or table.main.sample else "."),
            f"The holdout's scores are the estimate for it. `{model_file(study)}` needs only the",
            "libraries that this notebook imports.",
        )
        yield from cell(
            "predict/save",
            needs.pickler(self.facts.run.options),
            study.kind,
            where and "filtered",
            "intervals" in self.facts.done and "intervals",
            inputs=inputs if keys else Source("FEATURES"),
            scope=markdown.fill(plain(f"rows where {conditions.describe(where)}"), {}, plain=True),
            table=Source("add_lookups(table[self.feature_names_in_])" if keys else "table"),
            file=model_file(study),
        )

    def acceptance(self) -> list[str]:
        method = "predict" if self.study.is_regression else "predict_proba"
        return [
            "type(model.blend) is type(blend) and model.blend is not blend",
            f'np.allclose(pd.read_pickle("{model_file(self.study)}").{method}'
            f"(data[model.feature_names_in_][:20]), model.blend.{method}(data[:20]))",
        ]


def model_file(study: Study) -> str:
    return MODEL_FILE.replace(".", f"{study.facts.place.suffix}.")
