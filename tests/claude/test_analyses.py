"""Claude calls the built-in analyses. Its replies are model-written."""

import json

import jsonschema
import numpy as np
import pandas as pd
import pytest

import nbpilot_client
from claude.test_conversation import ask, reply, tools
from nbpilot_protocols.specs import KINDS
from nbpilot_server.analyses.registry import ANALYSES
from nbpilot_server.engines.claude import analysis_tool
from support.claude import Golden, analysis, answer, plan, planned, write
from support.runs import prose_of, result_in, sources

SURVIVAL = {"kind": "survival", "time": "months", "event": "left", "group": "plan"}
BY_CLASS = {"kind": "query", "measures": [{"aggregate": "mean", "column": "fare"}], "by": ["class"]}


@pytest.fixture
def golden(tmp_path):
    return Golden(tmp_path)


def test_an_analysis_is_as_with_no_model_and_own_cells_follow_it(golden, tmp_path):
    random = np.random.default_rng(0)
    plans = np.repeat(["basic", "pro"], 60)
    months = np.ceil(random.exponential(np.where(plans == "pro", 30, 10)))
    table = pd.DataFrame({"plan": plans, "months": months.clip(max=24), "left": months <= 24})
    table.to_csv(golden.data, index=False)
    own = "early = df[df['left'] & (df['months'] <= 3)]"
    result = golden.run(
        analysis(**SURVIVAL),
        plan(planned("load", "len(early) < len(df)")),
        write(own),
        answer("{{len(early)}} left early."),
        problem="Who stays longer, and how many leave in their first quarter?",
    )
    alone = nbpilot_client.run(spec=SURVIVAL, data=golden.data, out=tmp_path / "alone")
    assert sources(golden.out) == [*sources(tmp_path / "alone"), own]
    assert set(sources(tmp_path / "alone", "markdown")[1:]) < set(sources(golden.out, "markdown"))
    assert result.criteria[:-1] == alone.criteria
    for field in ("specs", "task", "rows_used", "estimates", "tables", "warnings"):
        assert getattr(result, field) == getattr(alone, field)
    for path in alone.tables.values():
        assert (golden.out / path).read_bytes() == (tmp_path / "alone" / path).read_bytes()
    assert f"{alone.estimates[0].value:.10g}" in golden.model.prompt(1)
    assert "How far to trust it" in golden.model.prompt(1)
    assert result.answer == f"{(months <= 3).sum()} left early."
    for page in (prose_of(golden.out), (golden.out / "report.html").read_text()):
        assert "Built-in analyses wrote the summary and these chapters: survival (“" in page


def test_free_words_cost_two_calls_and_a_follow_up_can_add_an_analysis(golden):
    result = golden.run(analysis(**BY_CLASS), answer("First class pays 76.03 or so."))
    assert (result.status, result.usage.model_calls) == ("completed", 2)
    assert (result.answer, [*result.tables]) == ("First class pays 76.03 or so.", ["answer"])
    counting = BY_CLASS | {"measures": [{"aggregate": "count"}]}
    talk, model = ask(
        golden.out,
        "How many?",
        analysis(kind="query", help=True),
        analysis(**counting),
        reply("So."),
    )
    assert "Keep so many, and any that tie" in model.prompt(1)
    assert tools(talk) == [("run_analysis", "error"), ("run_analysis", "ok")]
    assert [*result_in(golden.out)["tables"]] == ["answer", "answer_2"]


def test_a_spec_that_does_not_fit_and_an_analysis_that_fails_go_back_to_the_model(golden):
    nobody = {"kind": "explore", "where": [{"column": "fare", "op": "between", "value": [20, 30]}]}
    result = golden.run(
        analysis(**BY_CLASS | {"by": ["klass"]}),
        analysis(kind="horoscope"),
        analysis(kind="query", limit=0),
        analysis(**nobody),
        analysis(**nobody),
        analysis(**BY_CLASS),
        answer("First class pays more."),
    )
    model = golden.model
    assert "Did you mean 'class'?" in model.prompt(1)
    assert "There is no row where" in model.prompt(4)
    assert "run already" in model.prompt(5)
    assert (result.status, [spec.kind for spec in result.specs]) == ("completed", ["query"])
    assert all(criterion.passed for criterion in result.criteria)
    assert "".join(sources(golden.out)).count('read_csv("data') == 1
    assert "between" not in "".join(sources(golden.out))
    assert "explore analysis was begun and taken back" in result.warnings[-1]


def test_the_schema_takes_each_registered_kind_and_no_misspelt_value():
    schema = analysis_tool.tool(in_full=True).definition["input_schema"]
    jsonschema.Draft202012Validator.check_schema(schema)
    for kind in ANALYSES:
        [example, *_] = KINDS[kind].model_json_schema()["examples"]
        jsonschema.validate({"spec": example}, schema)
        assert json.dumps(example) in str(analysis_tool.tool(in_full=False).definition)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"spec": {"kind": "query", "order": "down"}}, schema)
