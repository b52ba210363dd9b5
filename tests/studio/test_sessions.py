"""Starting runs, reading them, and what is refused."""

import io
import shutil
import subprocess
import sys

import duckdb
import httpx2
import nbformat
import pytest

from nbpilot_client.export.folder import RunFolder
from nbpilot_client.studio import uploads
from studio.driving import (
    HOSTILE,
    TABLE,
    events_in,
    held_until_go,
    planned_by,
    studio_on,
    three_steps,
)
from support.scripted import Script, code, prose, step

SHOWN = f"""from IPython.display import HTML
print({HOSTILE!r})
display(HTML({f"<b>bold</b>{HOSTILE}<script>1</script>"!r}))"""


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    """It holds one run, `made`, that was not made by the studio."""
    root = tmp_path_factory.mktemp("studio") / "runs"
    files = "import os\nopen('out.txt', 'w').write('kept')\nos.symlink('../../secret', 'link.txt')"
    Script(
        step("one", code("%precision 3\nx = 6 * 7\nprint('x is', x)"), acceptance=["x == 42"]),
        step("two", prose(f"{HOSTILE}\n\n| n |\n|--:|\n| 1 |") + code(SHOWN)),
        step("three", code(files)),
    ).run(root / "made")
    (root.parent / "secret").write_text("secret")
    with studio_on(root) as studio:
        yield studio


def test_a_run_made_elsewhere_is_listed_and_shown(studio):
    [listed] = studio.http.get("/api/sessions").json()["sessions"]
    assert (listed["session_id"], listed["status"]) == ("made", "completed")
    view = studio.get("made").json()
    task = view["task"]
    assert list(view) == ["task", "messages", "state", "virtual_files"]
    assert (task["status"], task["completed_stages"]) == ("completed", ["stage"])
    assert [step["status"] for step in task["stages"][0]["steps"]] == ["done"] * 3
    assert view["state"]["actions"] == ["ask", "edit", "reset"]
    assert "1 of 1 checks passed" in [message["text"] for message in view["messages"]]
    assert studio.get("made", "?after=2").json()["messages"] == view["messages"][2:]


def test_cells_hold_no_markup_from_the_data(studio):
    html = "".join(cell.get("html", "") for cell in studio.get("made", "/cells").json().values())
    assert html.count("&lt;img src=x") >= 2
    assert "<img" not in html and "<script" not in html and "style=" not in html


def test_events_resume_from_the_last_id_and_end_with_the_run(studio):
    messages = studio.get("made").json()["messages"]
    response = studio.get("made", "/events", headers={"Last-Event-ID": "3"})
    *told, last = events_in(response.text)
    assert response.headers["content-type"].startswith("text/event-stream")
    assert [event["data"] for event in told] == messages[3:]
    assert [int(event["id"]) for event in told] == [message["id"] for message in messages[3:]]
    assert (last["event"], last["data"]["status"]) == ("task", "completed")


def test_exports(studio, tmp_path):
    notebook = nbformat.reads(studio.get("made", "/export/ipynb").text, 4)
    nbformat.validate(notebook)
    assert notebook == nbformat.read(studio.root / "made" / "notebook.ipynb", 4)
    report = (studio.root / "made" / "report.html").read_text(encoding="utf-8")
    assert studio.get("made", "/export/html").text == report
    assert "```text\nx is 42\n```" in studio.get("made", "/export/md").text
    (tmp_path / "script.py").write_text(studio.get("made", "/export/py").text)
    ran = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True)
    assert (ran.returncode, ran.stdout.splitlines()[0]) == (0, b"x is 42")


def test_only_the_runs_own_files_are_served(studio):
    assert studio.get("made").json()["state"]["artifacts"] == ["out.txt", "result.json"]
    assert studio.get("made", "/artifacts/out.txt").text == "kept"
    for name in ("link.txt", "journal.jsonl", "..%2F..%2Fsecret"):
        assert studio.get("made", f"/artifacts/{name}").status_code == 404


def test_ids_are_confined_to_the_folder_of_runs(studio):
    outside = shutil.copytree(studio.root / "made", studio.root.parent / "outside", symlinks=True)
    (studio.root / "link").symlink_to(outside)
    for id in ("../outside", str(outside), "link", "made/", "made/../made", "", "a\0", "x" * 999):
        asked = {"message": "Hello", "conversationId": id}
        assert studio.http.post("/api/conversation", json=asked).status_code == 404
    (studio.root / "link").unlink()


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"problem": " "}, "the problem is empty"),
        ({"problem": None}, "problem"),
        ({"time_budget": 0}, "time_budget"),
        ({"files": []}, "needs data"),
        ({"files": [TABLE, TABLE]}, "two files"),
        ({"files": [TABLE | {"content": ""}]}, "empty"),
        ({"target": "c"}, "no column 'c'"),
        *(
            ({"files": [TABLE | {"name": name}]}, "not a plain file name")
            for name in ("../up.csv", "/tmp/a.csv", "a\\b.csv", ".env", "", "a\0", "x" * 300)
        ),
    ],
)
def test_a_bad_start_is_explained_and_leaves_nothing(studio, body, cause):
    response = studio.post_run(**body)
    assert response.status_code == 422 and cause in response.json()["error"]
    assert [path.name for path in studio.root.iterdir()] == ["made"]


@pytest.mark.parametrize(
    ("method", "path", "content", "status"),
    [
        ("POST", "", b"{", 422),
        ("POST", "", b"[" * 100_000, 422),
        ("GET", "/absent", b"", 404),
        ("GET", "/made?after=x", b"", 422),
        ("GET", "/made/events?after=-1", b"", 422),
        ("GET", "/made/export/pdf", b"", 404),
        ("GET", "/made/versions/2", b"", 404),
        ("POST", "", b'{"problem": "Go", "uploads": ["gone"]}', 410),
        ("POST", "/made/predict", b"{}", 422),
        ("POST", "/made/predict", b'{"files": [{"name": "t.csv", "content": "a\\n1"}]}', 422),
        ("PATCH", "/made", b'{"name": "%s"}' % (b"x" * 201), 422),
        ("DELETE", "/absent", b"", 404),
        ("POST", "/made/variables", b"", 409),
        ("POST", "/made/actions", b'{"action": "dance"}', 422),
        ("POST", "/made/actions", b'{"action": "accept"}', 409),
        ("POST", "/made/actions", b'{"action": "reset", "step_id": "none"}', 422),
        ("POST", "/made/actions", b'{"action": "restore", "version": 7}', 409),
        ("PUT", "/made/files", b'{"files": [{"name": "../x.py", "content": "1"}]}', 422),
        ("POST", "/made/tools", b'{"tool": "shell", "query": "ls"}', 422),
        ("POST", "/made/tools", b'{"tool": "search_knowledge_base", "query": " "}', 422),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_request_changes_nothing(studio, method, path, content, status):
    journal = (studio.root / "made" / "journal.jsonl").read_bytes()
    response = studio.http.request(method, f"/api/sessions{path}", content=content)
    assert (response.status_code, list(response.json())) == (status, ["error"])
    assert (studio.root / "made" / "journal.jsonl").read_bytes() == journal


def test_the_page_is_public_and_the_api_is_not(studio):
    with httpx2.Client(base_url=studio.url, trust_env=False) as stranger:
        page = stranger.get("/")
        assert "default-src 'none'" in page.headers["content-security-policy"]
        assert "unsafe" not in page.headers["content-security-policy"]
        assert stranger.get("/static/main.js").status_code == 200
        assert stranger.get("/api/sessions/made").status_code == 401
    assert studio.get("made", headers={"Origin": "http://other.example"}).status_code == 403


@pytest.mark.parametrize(
    ("tool", "query", "status"),
    [
        ("lookup_concept_card", "card/rmse", "ok"),
        ("search_knowledge_base", "data leakage", "ok"),
        ("search_knowledge_base", "sourdough", "no_result"),
        ("search_wikipedia", "Fare", "error"),
    ],
)
def test_a_search_tells_its_status(studio, tool, query, status):
    found = studio.http.post("/api/sessions/made/tools", json={"tool": tool, "query": query}).json()
    assert (found["status"], bool(found["pages"])) == (status, status == "ok")


def test_a_damaged_run_is_named_and_hides_no_other(studio, tmp_path):
    for name in ("good", "bad"):
        shutil.copytree(studio.root / "made", tmp_path / name, symlinks=True)
    (tmp_path / "bad" / "result.json").unlink()
    with (tmp_path / "bad" / "journal.jsonl").open("a") as journal:
        journal.write("nonsense\n")
    with studio_on(tmp_path) as other:
        listed = other.http.get("/api/sessions").json()["sessions"]
        assert {run["session_id"]: run["status"] for run in listed} == {
            "good": "completed",
            "bad": "damaged",
        }
        assert "is damaged at line" in other.get("bad").json()["error"]
        with RunFolder(tmp_path / "good"):
            assert other.http.delete("/api/sessions/good").status_code == 409
        assert other.http.delete("/api/sessions/bad").status_code == 200
    assert [path.name for path in tmp_path.iterdir()] == ["good"]
    assert (studio.root.parent / "secret").exists()


def test_the_oldest_uploads_make_room(studio, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_KEPT_FILES", 1)
    sent = [studio.http.post("/api/uploads", json={"files": [TABLE]}).json() for _ in range(2)]
    old, new = (
        studio.http.post("/api/profile", json={"uploads": [each["uploads"][0]["id"]]})
        for each in sent
    )
    assert (old.status_code, new.json()["files"][0]["rows"]) == (410, 2)


def test_a_stepped_run_asks_which_table_of_an_uploaded_database(tmp_path):
    with duckdb.connect(tmp_path / "shop.duckdb") as database:
        database.execute(
            "create table a as from range(3) t(x); create table b as from range(5) t(y)"
        )
    with planned_by(three_steps()), studio_on(tmp_path / "runs") as studio:
        files = {"files": ("shop.duckdb", (tmp_path / "shop.duckdb").read_bytes())}
        form = {"problem": "Go", "hitl_enabled": "true"}
        id = studio.http.post("/api/sessions", data=form, files=files).json()["task"]["session_id"]
        assert studio.settled(id)["state"]["decision"]["options"] == ["a", "b"]
        state = studio.act(id, "answer", feedback="b")["state"]
    assert (state["decision"]["title"], state["inputs"][0]["rows"]) == ("one", 5)
    assert state["sources"] == ["shop.duckdb"]


def test_an_upload_arrives_byte_for_byte_and_its_run_streams_to_the_end(tmp_path):
    content = "größe,b\n1,2\n3,4\n".encode("cp1252")
    with planned_by(three_steps()), studio_on(tmp_path) as studio:
        files = [("files", ("größe.csv", io.BytesIO(content)))]
        started = studio.http.post("/api/sessions", data={"problem": "Go"}, files=files).json()
        id = started["task"]["session_id"]
        events = events_in(studio.get(id, "/events").text)
        told = [event["data"] for event in events if event["event"] == "message"]
        assert told == studio.get(id).json()["messages"]
    assert events[-1]["data"]["status"] == "completed"
    assert (tmp_path / id / "data" / "größe.csv").read_bytes() == content
    assert "*" in (tmp_path / id / ".gitignore").read_text().split()


def test_uploads_and_runs_at_once_are_capped(tmp_path, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_UPLOAD_BYTES", 2000)
    monkeypatch.setattr(uploads, "MAX_JSON_BYTES", 1000)
    with planned_by(held_until_go()), studio_on(tmp_path, max_at_work=1) as studio:
        big = {"data": {"problem": "Go"}, "files": {"files": ("big.csv", b"1\n" * 1500)}}
        assert studio.http.post("/api/sessions", **big).status_code == 413
        assert studio.post_run(problem="Go " * 500).status_code == 413
        id = studio.start()
        assert studio.post_run().status_code == 429
        assert [path.name for path in tmp_path.iterdir()] == [id]
        assert studio.act(id, "cancel")["task"]["status"] == "cancelled"
        assert studio.post_run().status_code == 200
