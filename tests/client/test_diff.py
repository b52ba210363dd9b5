"""Comparing runs, the export for git, and what git sees of a run's folder."""

import asyncio
import json
import shutil
import subprocess
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient
from scipy import stats

import nbpilot_client
from nbpilot_client import InputError, intake, service
from nbpilot_client.comparison import data, decisions, figures, tables
from nbpilot_client.comparison.noise import Figure, judged
from nbpilot_client.comparison.side import Side
from nbpilot_client.export import gitignore
from nbpilot_client.export.forms import write_export
from nbpilot_client.export.frames import read_table
from nbpilot_client.runner.session import Session
from nbpilot_client.store.cells import Cell
from nbpilot_protocols.result import Task
from support.runs import notebook_in, prose_of
from support.serving import nbpilot

STORED = Path(__file__).parent
SPECS = [
    {
        "kind": "query",
        "measures": [{"aggregate": "sum", "column": "amount"}],
        "by": ["shop"],
        "where": [{"column": "day", "op": "<=", "value": "2024-06-30"}],
    },
    {"kind": "compare", "outcome": "amount", "group": "arm"},
]
needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


def sales(seed, until="2024-06-30", rows=300, lift=0):
    rng = np.random.default_rng(seed)
    arm = rng.choice(["a", "b"], rows)
    return pd.DataFrame(
        {
            "receipt": [f"SECRET-{seed}-{number}" for number in range(rows)],
            "day": pd.Timestamp(until) - pd.to_timedelta(np.arange(rows) % 90, "D"),
            "shop": rng.choice(["007", "042", "113"], rows),
            "arm": arm,
            "amount": (rng.normal(100, 10, rows) + lift * (arm == "b")).round(2),
        }
    )


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """June, June once more, and July, in which the arms differ."""
    root = tmp_path_factory.mktemp("runs")
    june = nbpilot_client.run(spec=SPECS, data={"sales": sales(1)}, out=root / "june")
    assert june.status == "completed", june.message
    nbpilot_client.rerun(june, sales(1), out=root / "again")
    sales(2, "2024-07-31", 400, lift=30).assign(note="x").to_csv(root / "july.csv", index=False)
    nbpilot_client.rerun(june, root / "july.csv", out=root / "july")
    return root


def texts(changes):
    return "\n".join(change.text for change in changes)


def test_equal_runs_are_the_same_until_one_figure_is_not(runs, tmp_path):
    found = nbpilot_client.diff(runs / "june", runs / "again")
    assert found.same and str(found).startswith("The two runs are the same"), str(found)
    copy = shutil.copytree(runs / "again", tmp_path / "copy")
    answer = pd.read_csv(copy / "results/answer.csv", dtype=str, keep_default_na=False)
    answer.loc[1, "amount"] = str(float(answer.loc[1, "amount"]) + 0.001)
    answer.to_csv(copy / "results/answer.csv", index=False)
    found = nbpilot_client.diff(runs / "june", copy)
    assert not found.same and f"1 of 3 shared rows, as in `amount` of `{answer.shop[1]}`" in str(
        found
    )
    (copy / "results/answer.csv").unlink()
    assert "`answer` cannot be compared" in str(nbpilot_client.diff(runs / "june", copy))


def test_checks_that_read_as_sentences_close_the_notebook(runs):
    *others, last = notebook_in(runs / "june").cells
    kept = {text for step in last.metadata.nbpilot.checks for text in step.acceptance}
    assert last.source.startswith("## Checks") and last.source.count("✓") > 3
    kept |= {text for cell in others for text in cell.metadata.nbpilot.get("acceptance", [])}
    assert kept == {check.expression for check in nbpilot_client.load(runs / "june").criteria}


def test_the_command_tells_data_decisions_and_figures(runs):
    done = nbpilot("diff", "june", "july", "--json", cwd=runs)
    found = nbpilot_client.Diff(**json.loads(done.stdout))
    assert (done.returncode, found.same) == (0, False)
    for said in ("300 → 400", "`note` is new", "`amount`: median", "to 2024-07-31"):
        assert said in texts(found.data)
    assert "`arm`" not in texts(found.data) and "`shop`" not in texts(found.data)
    assert not {change.kind for change in found.decisions} & {"spec", "setting", "library"}
    [lift] = [change for change in found.figures if change.name == "arm[b]: difference"]
    assert lift.verdict == "beyond noise" and lift.after["low"] < 30 < lift.after["high"]
    assert "New warning: The rows are still chosen" in texts(found.figures)


def test_a_rerun_that_keeps_an_old_date_says_so(runs):
    [warning] = [text for text in nbpilot_client.load(runs / "july").warnings if "still" in text]
    assert "(2024-06-30), although `day` now runs to 2024-07-31" in warning
    assert "still chosen by the earlier run's date" in prose_of(runs / "july")
    assert "still chosen" not in prose_of(runs / "again")


@pytest.mark.parametrize(
    ("as_of", "said"), [("2024-07-31", "no prediction as of a date"), ("3/4/2024", "such as 2024")]
)
def test_a_date_that_cannot_be_used_is_refused(runs, tmp_path, as_of, said):
    with pytest.raises(InputError, match=said):
        nbpilot_client.rerun(runs / "june", sales(2), as_of=as_of, out=tmp_path / "new")
    assert not (tmp_path / "new").exists()


def test_stored_runs_and_those_of_claude_are_compared(runs):
    assert nbpilot_client.diff(STORED / "format_1", STORED / "format_1").same
    assert nbpilot_client.load(STORED / "format_1").answer == "The mean fare is 39.80."
    found = str(nbpilot_client.diff(STORED / "format_1", STORED / "format_1_paused"))
    assert "Engine: claude → builtin" in found and "Status: completed → paused" in found
    assert "A new spec: compare amount" in str(
        nbpilot_client.diff(STORED / "format_1", runs / "june")
    )
    with pytest.raises(InputError, match="holds no run"):
        nbpilot_client.diff(runs, runs / "june")


def test_an_edit_a_spec_a_library_and_an_output_are_each_told(runs):
    old, new = Side(runs / "june"), Side(runs / "june")
    draft = new.ledger.draft
    cell = next(cell for cell in draft.cells.values() if cell.outputs)
    draft.cells[cell.id] = cell.replace(outputs=[])
    assert not [*decisions.changes(old, new), *figures.changes(old, new)]
    assert "shows something else" in texts(figures.shown_otherwise(old, new))
    draft.cells[cell.id] = cell.replace(source=f"{cell.source}\ndf = df[:9]", original=cell.source)
    for side, method in (
        (old, "It has 9 folds. It is linear."),
        (new, "It has 12 folds. It is a tree."),
    ):
        said = Cell(id="said", kind="markdown", step=cell.step, source=method, part="method")
        side.ledger.draft.put(said)
    new.specs["compare amount"] = new.specs["compare amount"].replace(control="b")
    new.result = new.result.replace(excluded_columns={"shop": "leak: it gives the target away"})
    new.ledger.ended = new.ledger.ended.replace(environment={"pandas": "9.9"})
    found = texts(decisions.changes(old, new))
    for said in ("none → edited by hand", "`df = df[:9]`", "(compare amount): a → b", "→ 9.9"):
        assert said in found
    assert "`shop` is now left out (leak" in found
    assert "“It is linear.” → “It is a tree.”" in found


@pytest.mark.parametrize(
    ("metric", "after", "target", "verdict"),
    [
        ("rmse", (21, 19, 23, 40), "y", "within noise"),
        ("rmse", (23.5, 21.5, 25.5, 40), "y", "unclear"),
        ("rmse", (30, 28, 32, 40), "y", "worse"),
        ("rmse", (10, 9, 11, 40), "y", "better"),
        ("r2", (10, 9, 11, 40), "y", "worse"),
        ("rmse", (2000, 1800, 2200, 4000), "y", "beyond noise"),  # in cents
        ("rmse", (10, 9, 11, 40), "z", "unclear"),
        ("rmse", (10, None, None, 40), "y", "unclear"),
    ],
)
def test_a_metric_is_better_or_worse_only_beyond_noise(tmp_path, metric, after, target, verdict):
    def scored(name, row, target):
        side = Side(STORED / "format_1")
        side.folder = tmp_path
        columns = ["metric", "model", "95% from", "95% to", "baseline"]
        pd.DataFrame([[metric, *row]], columns=columns).to_csv(tmp_path / name, index=False)
        task = Task(kind="regression", target=target)
        side.result = side.result.replace(
            task=task, metrics={metric: row[0]}, tables={"scores": name}
        )
        return side

    found = figures.changes(scored("a.csv", (20, 18, 22, 40), "y"), scored("b.csv", after, target))
    assert [change.verdict for change in found if change.kind == "metric"] == [verdict]


def test_chance_is_within_noise_nineteen_times_in_twenty_and_hardly_ever_beyond():
    draws = np.random.default_rng(0).normal(size=(4000, 2, 50))
    means, arms = draws.mean(axis=2), 1.96 * stats.sem(draws, axis=2)
    ends = np.stack([means, means - arms, means + arms], axis=2)
    verdicts = pd.Series(judged(Figure(*a), Figure(*b))[0] for a, b in ends)
    shares = verdicts.value_counts(normalize=True)
    assert 0.93 < shares["within noise"] < 0.96 and shares["beyond noise"] < 0.01


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda t: t, ""),
        (lambda t: t.assign(amount=t.amount * 100), "`amount`: median"),
        (lambda t: t.assign(amount=(t.amount - 100) * 4 + 100), "`amount`: the middle half"),
        (lambda t: t.assign(amount=t.amount.mask(t.index == 3, 1e6)), "`amount`: from"),
        (lambda t: t.assign(amount=t.amount.mask(t.index < 90)), "missing in 0.0% → 30.0%"),
        (lambda t: t.assign(arm=t.arm.mask(t.index < 200, "a")), "of the rows"),
        (lambda t: t.assign(arm=t.arm.replace("b", "c")), "now has `c`, and no longer has `b`"),
        (lambda t: t.assign(amount=t.arm), "is now read as category, not as number"),
        (lambda t: t.drop(columns="shop"), "`shop` is gone"),
    ],
)
def test_a_shift_is_named_and_chance_is_not(tmp_path, change, said):
    def side(name, table):
        table.to_csv(tmp_path / name, index=False)
        found = Side(STORED / "format_1")
        found.files = [intake.profile_file(tmp_path / name)]
        found.ledger.started = found.ledger.started.replace(inputs={found.files[0].path: name})
        return found

    _, *found = data.changes(side("a.csv", sales(1)), side("b.csv", change(sales(2))))
    assert len(found) == bool(said) and said in texts(found)


@pytest.mark.parametrize(
    ("before", "after", "said"),
    [
        (
            {"rank": [1, 2], "id": [7, 8], "p": [0.9, 0.5]},
            {"rank": [1, 2], "id": [9, 7], "p": [1, 0.9]},
            "new: `9`; gone: `8`",
        ),
        ({"shop": ["a", "b"], "n": [1, 2]}, {"shop": ["b", "a"], "n": [2, 1]}, "the order differs"),
        ({"rows": [5], "fit": [0.5]}, {"rows": [6], "fit": [0.5]}, "`rows` of row 1: 5 → 6"),
        ({"x": [1.5, None]}, {"x": [1.5, 2.0]}, "`x` of row 2: none → 2"),
        ({"x": [1.5]}, {"y": [1.5]}, "new columns `y`; lost columns `x`"),
        ({"id": [], "x": []}, {"id": ["a"], "x": [1.0]}, "0 → 1 rows; new: `a`"),
    ],
)
def test_rows_are_matched_by_their_labels(before, after, said):
    found = tables._differences(pd.DataFrame(before), pd.DataFrame(after), {"id", "shop"})
    assert said in "; ".join(found)


def test_a_table_comes_back_with_its_codes_dates_and_text(runs, tmp_path):
    june = nbpilot_client.load(runs / "june")
    totals = sales(1).groupby("shop")["amount"].sum()
    assert june.table("answer").set_index("shop")["amount"].to_dict() == pytest.approx(dict(totals))
    with pytest.raises(InputError, match="no table 'scores'; it has answer"):
        june.table("scores")
    (tmp_path / "t.csv").write_text(
        "id,day,note,ok,x\n9007199254740993,2024-06-30,'=1+1,True,1e-05\n,,NA,False,-inf\n"
    )
    first, second = read_table(tmp_path, "t.csv", []).values.tolist()
    assert first == [9007199254740993, pd.Timestamp("2024-06-30"), "=1+1", True, 1e-05]
    assert second[2:] == ["NA", False, -np.inf]


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"amount": [1, 2]}, "make a DataFrame"),
        ({"../up": sales(1)}, "cannot name a table"),
        ({"sales": "absent.csv"}, "no such file"),
    ],
)
def test_a_bad_mapping_is_refused(given, said):
    with pytest.raises(InputError, match=said):
        nbpilot_client.plan("mean amount", given)


@pytest.mark.parametrize("name", ["analysis.ipynb", "analysis.py"])
def test_the_export_is_stable_and_holds_no_row_or_result(runs, tmp_path, name):
    june, again = (
        write_export(runs / run, tmp_path / f"{run}-{name}").read_text()
        for run in ("june", "again")
    )
    assert june == again and "…" in june and "{{" not in june
    top = nbpilot_client.load(runs / "june").table("answer")["amount"][0]
    for value in ("SECRET", f"{top:,.0f}"[:-1]):
        assert (
            value
            in (runs / "june/notebook.ipynb").read_text()
            + (runs / "june/journal.jsonl").read_text()
        )
        assert value not in june


def test_the_export_runs_and_never_replaces_a_part_of_a_run(runs, tmp_path):
    shutil.copytree(runs / "june/data", tmp_path / "data")
    assert nbpilot("export", runs / "june", "--output", "a.ipynb", cwd=tmp_path).returncode == 0
    notebook = nbformat.read(tmp_path / "a.ipynb", as_version=4)
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)
    NotebookClient(notebook, resources={"metadata": {"path": str(tmp_path)}}).execute()
    ours, theirs = ((f / "results/answer.csv").read_text() for f in (tmp_path, runs / "june"))
    assert ours == theirs
    for name, said in [
        ("july/notebook.ipynb", "part of the run"),
        ("a.txt", "ends in"),
        ("no/a.py", "cannot write"),
    ]:
        with pytest.raises(InputError, match=said):
            write_export(runs / "june", runs / name)


def seen_by_git(root):
    for command in (["init"], ["add", "."], ["ls-files"]):
        git = ["git", "-c", "core.excludesFile=", *command]
        done = subprocess.run(git, cwd=root, capture_output=True, text=True, check=True)
    return done.stdout.split()


@needs_git
def test_git_takes_only_the_export_of_a_run_a_rerun_and_a_stored_run(runs, tmp_path):
    for source in (runs / "june", runs / "july", STORED / "format_1"):
        shutil.copytree(source, tmp_path / source.name)
    (tmp_path / "july/what_a_cell_wrote.csv").write_text("SECRET")
    assert write_export(tmp_path / "june", None) == write_export(tmp_path / "june", None)
    asyncio.run(service.resume(Session(), tmp_path / "format_1", {}))
    expected = ["format_1/.gitignore", "july/.gitignore", "june/.gitignore", "june/analysis.ipynb"]
    assert seen_by_git(tmp_path) == expected


@needs_git
def test_the_files_of_the_user_stay_in_git_and_their_gitignore_as_it_is(runs, tmp_path):
    shutil.copytree(runs / "june", tmp_path, dirs_exist_ok=True, ignore=lambda *_: [".gitignore"])
    (tmp_path / "notes.md").write_text("mine")
    gitignore.keep_data_out(tmp_path)
    assert seen_by_git(tmp_path) == [".gitignore", "notes.md"] and not gitignore.notice(tmp_path)
    (tmp_path / "analysis.ipynb").write_text("mine")
    with pytest.raises(InputError, match="is no export"):
        write_export(tmp_path, None)
    (own := tmp_path / "own").mkdir()
    (own / ".gitignore").write_text("*.log\n")
    events = []
    asyncio.run(service.start(Session(events.append), "dance", sales(1), {"out": own}))
    assert any("has a .gitignore of its own" in event.text for event in events)
    assert (own / ".gitignore").read_text() == "*.log\n"
