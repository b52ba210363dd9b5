"""The parts of a run folder that no cell may change, wherever it runs."""

INPUTS = "data"
PRIVATE_FILES = ("journal.jsonl", ".lock")
READ_ONLY_FOLDERS = (INPUTS, "transitions", "versions")
WRITTEN_FILES = ("notebook.ipynb", "report.html", "result.json", "state.json", "verify.json")
NAMES = frozenset((*PRIVATE_FILES, *READ_ONLY_FOLDERS, *WRITTEN_FILES))
