"""How the prediction moves with the columns that the model relies on."""

import textwrap
from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.predict.layout import panels
from nbpilot_server.analyses.predict.step import ModelStep
from nbpilot_server.analyses.predict.study import Study
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.step import cell, say, section, value
from nbpilot_server.analyses.wording import bullets

MOST_FLAGS = 40


class Effects(ModelStep):
    id = "effects"
    title = "Plot the effects of the main columns"
    why = "Importance says that a column matters; this says in which direction and how much."

    def is_needed(self) -> bool:
        return bool(_with_effects(self.study))

    def work(self) -> Iterator[Action]:
        study, shown = self.study, panels(_with_effects(self.study))
        yield section("Effects")
        yield from cell(
            "predict/effects",
            study.kind,
            shown_class=study.shown_class,
            columns=shown.names,
            amounts=[name for name in shown.names if study.is_amount(name)],
            most_values=MOST_FLAGS,
            rows=max(30, min(200, study.sizes.probe_rows // 120)),
        )
        label = textwrap.fill(f"mean predicted {_outcome(study)}", 30)
        yield from cell("predict/effect_plots", **shown.slots, label=label)
        yield say(
            effects(study, len(shown.names))
            + "\n\nThese describe the model. They do not show what changing a column would cause."
        )

    def acceptance(self) -> list[str]:
        return [
            "all(np.isfinite(curve).all() for curve in effects.values())",
            f"all(len(effects[name]) == min({MOST_FLAGS}, train[name].nunique()) "
            "for name in effects if name not in amounts)",
        ]


def summary(study: Study) -> str:
    """The summary's paragraph."""
    return effects(study, 3) if "effects" in study.facts.done and study.beats_baseline else ""


def effects(study: Study, most: int) -> str:
    shown = _with_effects(study)[:most]
    span = " (amounts are not tried at their rare extremes)" * any(map(study.is_amount, shown))
    return (
        f"The mean predicted {markdown.text(_outcome(study))} as one column moves and the rest "
        f"stay{span}:\n\n" + bullets(_effect(study, name) for name in shown)
    )


def _outcome(study: Study) -> str:
    if study.is_regression:
        return study.target
    return f"probability of {study.target} = {study.shown_class}"


def _effect(study: Study, name: str) -> str:
    ends, spec = f"extremes[{literal(name)}]", "" if study.is_regression else ".0%"
    column, is_amount = study.table.columns[name], study.is_amount(name)
    may_be_year = is_amount and isinstance(column.max, int | float) and 1000 < column.max < 3000
    place = "code" if study.is_text(name) else "g" * may_be_year
    first, last = (
        f"{value(f'{ends}.iloc[{i}]', spec)} at {value(f'{ends}.index[{i}]', place)}"
        for i in (0, 1)
    )
    is_cut = not is_amount and column.distinct > MOST_FLAGS
    among = f", among its {value(f'len(effects[{literal(name)}])')} commonest values" * is_cut
    return f"{markdown.code(name)}: from {first} to {last}{among}"


def _with_effects(study: Study) -> list[str]:
    return [name for name in study.drivers if study.type_of(name) in ("numbers", "categories")]
