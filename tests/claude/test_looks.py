"""The model looks before it writes. Its replies are model-written."""

import asyncio
import json

import pytest
from starlette.testclient import TestClient

from claude.test_faults import planning, request
from nbpilot_client.kernels import probe, sandbox
from nbpilot_client.runner.session import Session
from nbpilot_client.store.records import Decided
from nbpilot_server.app import create_app
from nbpilot_server.engines.choice import Engines
from support.claude import (
    MEAN,
    Golden,
    answer,
    plan,
    planned,
    scratch,
    standing_in,
    write,
)
from support.runs import journal_of, sources
from support.standin import StandIn, call, turn

HISTOGRAM = "import matplotlib.pyplot as plt\nplt.hist(df['fare']);"
MEDDLING = """
df.loc[0, 'fare'] = -1
kept.append(2)
made = rng.random()
open('kept.txt', 'w').write('changed')
log.write('changed'); print(lines.readline(), df['fare'].min())
"""
SET_UP = """
import numpy as np
kept, rng = [1], np.random.default_rng(0)
open('kept.txt', 'w').write('one\\ntwo\\n')
lines, log = open('kept.txt'), open('log.txt', 'w')
"""
UNTOUCHED = (
    "(df['fare'][0], kept, 'made' in globals(), first_draw, first_line, open('log.txt').read()) "
    "== (80.5, [1], False, np.random.default_rng(0).random(), 'one\\n', '')"
)


@pytest.fixture
def golden(tmp_path):
    return Golden(tmp_path)


def looks(golden):
    return [result for line in journal_of(golden.out, "looked") for result in line["results"]]


def test_a_look_changes_the_plan_and_a_plot_informs_a_later_step(golden):
    golden.data.write_text("fare,kind\n" + "10,a\n20,a\n30,b\n40,b\n" * 3 + "9999,test\n")
    real = "real = df[df['kind'] != 'test']"
    by_kind = (
        "rows = []\nfor kind, part in real.groupby('kind'):\n"
        "    rows += [(f'{kind}{n}', n / 7, part['fare'].mean()) for n in range(20)]\n"
        "by_kind = pd.DataFrame(rows, columns=['label', 'seventh', 'mean'])"
    )
    result = golden.run(
        turn(scratch("df.nlargest(1, 'fare')"), call("inspect_variable", name="df")),
        plan(
            planned("clean", "len(real) == len(df) - 1"),
            planned("kinds", "len(by_kind) == 40"),
            notes=["The fare 9999 is a test row.", "There are 777 more."],
        ),
        write(real, HISTOGRAM.replace("df", "real")),
        call("view_plot", cell_id="clean-1-2"),
        write(by_kind, finding="The bars are level, up to about 37."),
        answer("{{real['fare'].mean()}}", finding="Kind b pays {{by_kind['mean'].max()}}."),
    )
    model = golden.model
    assert "mean 792.231, quartiles 20 30 40" in model.prompt(0)
    assert '"fare","kind"\n10,"a"\n20,"a"\n30,"b"' in model.prompt(0)
    assert "statsmodels 0." in model.prompt(0) and "holdout's values" not in model.prompt(2)
    assert "12  9999  test" in model.prompt(1)
    assert "- The fare 9999 is a test row.\n- There are 777 (unverified) more." in model.prompt(5)
    assert [len(model.images(index)) for index in range(6)] == [0, 0, 0, 0, 1, 0]
    assert all(f'"{kind}{n}"' in model.prompt(5) for kind in "ab" for n in range(20))
    assert "\npart = " not in model.prompt(5) and "\nkind = " not in model.prompt(5)
    assert (result.answer, result.usage.model_calls) == ("25", 6)
    assert not any("supports" in warning for warning in result.warnings)
    prose = [cell for cell in sources(golden.out, "markdown")[2:] if "Checked" not in cell]
    assert prose == [
        "## Clean",
        "The bars are level, up to about 37.",
        "## Kinds",
        "Kind b pays 35.",
    ]
    assert len(sources(golden.out)) == 4


@pytest.mark.parametrize("forks", [True, False], ids=["forked", "replayed"])
def test_scratch_code_changes_nothing_that_the_cells_see(golden, monkeypatch, forks):
    monkeypatch.setattr(probe, "TRIALS_FORK", forks)
    spoiling = [f"open({str(golden.out / 'kept.txt')!r}, 'w')", "df.to_csv('data/fares.csv')"]
    result = golden.run(
        plan(planned("set_up", "kept == [1]"), planned("check", UNTOUCHED)),
        write(SET_UP),
        turn(scratch(MEDDLING), *map(scratch, spoiling[: 2 if forks else 1])),
        write("first_draw, first_line = rng.random(), lines.readline()"),
        answer("Done."),
        sandbox=False,
    )
    meddled, *refused = looks(golden)
    assert (meddled["status"], meddled["text"].split()[-1]) == ("ok", "-1.0")
    assert all("PermissionError in line 1" in look["text"] for look in refused)
    assert result.status == "completed", result.message
    assert (golden.out / "kept.txt").read_text() == "one\ntwo\n"


def test_scratch_code_is_in_the_sandbox_and_survives_its_own_faults(golden, monkeypatch):
    if reason := sandbox.unavailable():
        pytest.skip(reason)
    monkeypatch.setattr(probe, "TRIAL_SECONDS", 0.5)
    tries = ["while True: pass", "import os; os._exit(1)", f"open({str(golden.data)!r}).read()"]
    result = golden.run(
        plan(planned("load", "len(df) == 5"), planned()),
        write("len(df)"),
        turn(*map(scratch, tries)),
        write(MEAN),
        answer(),
    )
    causes = [look["text"].split()[0] for look in looks(golden)]
    assert causes == ["Timeout.", "Crash.", "FileNotFoundError"]
    assert result.status == "completed"


def test_with_share_schema_scratch_code_tells_only_types_shapes_and_errors(golden):
    golden.data.write_text("class,fare\nSECRET1,7777.25\nSECRET2,9999.75\n")
    tries = [f"{HISTOGRAM}\nprint(df)\ndf.pivot(columns='class')", "\nint(df['class'][0])"]
    golden.run(turn(*map(scratch, tries)), plan(), write(MEAN), answer(), share="schema")
    sent = json.dumps(golden.model.requests)
    assert not any(value in sent for value in ("SECRET", "7777", "9999", "8888", '"image"'))
    assert "DataFrame [2, 2]" in sent and "ValueError in line 1" in sent
    assert "run_analysis" not in sent


def test_resume_pays_for_no_look_twice_and_a_user_who_steps_is_asked_first(golden):
    class Declining:
        async def decide(self, decision, ledger, look):
            asked.append((decision.kind, decision.cells[0].source))
            return Decided(action="reject" if len(asked) == 1 else "continue")

    asked = []
    costly = turn("word " * 30_000, scratch("import random; random.random()"))
    assert golden.run(plan(), costly, max_cost=0.3).status == "paused"
    [drawn] = looks(golden)
    with standing_in(StandIn(scratch("df.T"), write(MEAN), answer())) as model:
        resuming = Session(pilot=Declining()).resume(golden.out, {"interactive": True}, max_cost=5)
        result = asyncio.run(resuming)
    assert drawn["text"] in model.prompt(0)
    assert [look["text"] for look in looks(golden)] == [
        drawn["text"],
        "The user chose not to run it.",
    ]
    assert [kind for kind, _ in asked] == ["scratch", "code"] and asked[0][1] == "df.T"
    assert (result.status, result.usage.model_calls) == ("completed", 5)
    assert sources(golden.out)[1:] == [MEAN]


def test_the_holdout_is_not_looked_at_before_it_is_scored():
    body = request({"step_id": "fit"}, findings={"task": {"kind": "regression"}})
    body["observation"]["context"] = {"variables": {"holdout": {"type": "DataFrame"}}}
    script = StandIn(scratch("model.score(holdout)"), scratch("len(train)  # not the holdout"))
    with standing_in(script), TestClient(create_app(Engines())) as client:
        [look] = client.post("/generating", json=body).json()["tool_calls"]
    assert "may not be looked at" in script.prompt(1)
    assert look["arguments"]["code"].startswith("len(train)")


def test_too_many_looks_at_once_are_refused_and_one_bad_look_uses_up_no_other():
    earlier = [{"name": "inspect_variable", "status": "ok", "text": "1"}] * 4
    tries = [scratch(f"df.head({count})") for count in range(7)]
    reply, _ = planning(
        turn(*tries), turn(*tries[:3], scratch("%ls")), turn(*tries[:3]), tool_results=earlier
    )
    assert [look["arguments"]["code"] for look in reply["tool_calls"]] == [
        *("df.head(0)", "df.head(1)", "df.head(2)")
    ]


def test_what_was_seen_is_kept_even_if_the_model_notes_nothing():
    look = {"name": "run_code", "arguments": {"code": "df.x.max()"}, "status": "ok", "text": "999"}
    reply, _ = planning(plan(), tool_results=[look])
    assert reply["engine_state"]["notes"] == ["df.x.max() gave: 999"]
