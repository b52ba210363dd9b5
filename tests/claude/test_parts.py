import asyncio
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nbpilot_client.kernels.vacuity_source import vacuous
from nbpilot_client.runner.side_effects import loop_names
from nbpilot_protocols.request import Request, Run
from nbpilot_server.engines.claude import validation
from nbpilot_server.engines.claude.grounding import Evidence
from nbpilot_server.engines.claude.partial import WholeCells
from nbpilot_server.engines.claude.registry import Input, Tool, Toolset

sources = st.lists(st.sampled_from(['"', "}", "]", "}]}", "\\", "é", "\n", "a", '"cells":['])).map(
    "".join
)


@given(st.lists(sources, max_size=4), st.integers(1, 9))
def test_a_cell_is_found_exactly_when_its_last_brace_arrives(texts, piece):
    cells = [{"source": source, "nested": {"a": [{}]}} for source in texts]
    whole = json.dumps({"before": [{"source": "no"}], "cells": cells, "after": [{"source": "no"}]})
    scanner, found = WholeCells(), []
    for end in range(piece, len(whole) + piece, piece):
        found += scanner.new_in(whole[:end])
        assert len(found) == sum(
            json.dumps(cells[:n])[:-1] in whole[:end] for n in range(1, len(cells) + 1)
        )
    assert found == cells


@pytest.fixture
def evidence():
    cells = [
        {
            "type": "code",
            "content": "split(size=0.2)  # 77",
            "outputs": [{"text": "21034.2 -0.8734 1.2e-05"}],
        },
        {"type": "markdown", "content": "Once said: 55.5 (unverified)"},
    ]
    context = {"variables": {"rows": 2930, "total": 4_512_000}, "notebook": {"cells": cells}}
    request = Request(observation={"location": {"current": {}}, "context": context})
    return Evidence(request, Run(problem="Houses built after 1999"))


@pytest.mark.parametrize(
    "prose",
    [
        "It is 21,034, or about 21,000, or $21k.",
        "87.3%, that is 0.87, or -87 percent",
        "2,930 rows since 1999, worth 4.5 million",
        "A 20% holdout leaves 80%.",
        "p = 1.2e-5, so p < 0.001, with a 95% confidence interval",
        "1. See `item_77`, R2, F1 and the 75th percentile: {{values[77]:.3f}}",
    ],
)
def test_supported_prose(evidence, prose):
    assert evidence.unsupported(prose) == []


@pytest.mark.parametrize(
    "number", ["21,035", "20,000", "88%", "0.874", "77", "55.5", "4.6 million"]
)
def test_unsupported_numbers(evidence, number):
    assert evidence.unsupported(f"均值是{number}, `{number}`.") == [number] * (
        1 + ("m" not in number)
    )
    assert evidence.marked(f"{{{{x[9]}}}} {number}") == f"{{{{x[9]}}}} {number} (unverified)"


def evidence_of(code="", **run):
    context = {"notebook": {"cells": [{"type": "code", "content": code}]}}
    request = Request(observation={"location": {"current": {}}, "context": context})
    return Evidence(request, Run(problem="", **run))


LOADED = {"path": "a.csv", "rows": 9, "columns": [], "load_code": ""}
PLOT = {"name": "view_plot", "status": "ok", "image": "png"}


@pytest.mark.parametrize(
    ("prose", "support"),
    [
        ("37 rows were dropped.", {"files": [LOADED | {"warnings": ["37 rows are empty."]}]}),
        ("Orders above 2,500 count.", {"code": "df.query('amount > 2_500')"}),
        ("The range holds 95% of draws.", {"code": "np.quantile(draws, [0.025, 0.975])"}),
        ("It peaks at about 430.", {"tool_results": [PLOT]}),
        ("It peaks at about 430.", {"engine_state": {"has_seen_plot": True}}),
        ("The code 999 is a gap.", {"engine_state": {"notes": ["999 stands for a gap"]}}),
    ],
)
def test_a_true_number_passes_on_its_own_evidence_alone(prose, support):
    assert evidence_of(**support).unsupported(prose) == []
    assert len(evidence_of().unsupported(prose)) == 1


@pytest.mark.parametrize("prose", ["It peaks at 430.", "It peaks at about 431.27.", "95% left."])
def test_a_plot_supports_only_what_is_rough_and_called_so(prose):
    assert len(evidence_of(tool_results=[PLOT]).unsupported(prose)) == 1


@pytest.mark.parametrize(
    ("criterion", "is_vacuous"),
    [
        ("(none['x'] > 5).all()", True),
        ("all(x > 5 for x in none['x'])", True),
        ("not none['x'].isna().any()", True),
        ("len(some) == 2 and none['x'].is_unique", True),
        ("np.allclose(none['x'], 5)", True),
        ("none['x'].sum() == none['x'].abs().sum()", True),
        ("(some['x'] > 0).all()", False),
        ("some['x'].sum() + none['x'].sum() == 3", False),
        ("len(none) == 0 or (none['x'] > 5).all()", False),
        ("none.empty", False),
    ],
)
def test_a_criterion_that_speaks_of_nothing(criterion, is_vacuous):
    some = pd.DataFrame({"x": [1, 2]})
    scope = {"np": np, "some": some, "none": some[some["x"] > 5]}
    assert eval(criterion, dict(scope))
    assert vacuous(scope, [criterion]) == [is_vacuous]


def test_a_name_is_a_loops_own_until_other_code_uses_it():
    loop = "for name, part in groups:\n    size = len(part)\n    best = max(size, 3)"
    assert loop_names([loop, "[size for size in range(3)]", "best"]) == {"name", "part", "size"}


@pytest.mark.parametrize(
    "source", ["%matplotlib inline\n!ls", "await thing()", "```python\nx = 1\n```"]
)
def test_ipython_syntax_is_code(source):
    assert "```" not in validation.valid_code(source)


@pytest.mark.parametrize("source", ["x = (1,", "return 1", " ", "import nbpilot_client", "a\0"])
def test_what_is_no_cell(source):
    with pytest.raises(ValueError):
        validation.valid_code(source)


@pytest.mark.parametrize("criterion", ["True", "len('a') == 1", "x or True", "(x, y)", "x = 1"])
def test_a_criterion_must_be_able_to_fail(criterion):
    with pytest.raises(ValueError):
        validation.valid_criterion(criterion)


def test_a_typed_number_cannot_pass_as_a_placeholder():
    with pytest.raises(ValueError, match="uses no variable"):
        validation.valid_template("It is {{32.2:.1f}}")


@pytest.mark.anyio
async def test_a_tool_that_hangs_or_breaks_gives_an_error_result():
    async def hangs(given, request):
        await asyncio.Event().wait()

    async def breaks(given, request):
        raise OSError("a path")

    tools = [Tool("hangs", Input, hangs, seconds=0.01), Tool("breaks", Input, breaks)]
    outcomes = [await Toolset(tool).run(tool, Input(), None) for tool in tools]
    assert [(outcome.status, outcome.text) for outcome in outcomes] == [
        ("error", "hangs did not answer within 0.01 s."),
        ("error", "breaks failed with OSError."),
    ]
