"""The report for the person who asked: one model of it, made from the ledger, in three forms.

`compose` makes the `model`. `page` writes it as HTML, `word` for Word, and `workbook` writes its
tables for a spreadsheet. Each is slow to import, and so is imported only when it is wanted.
"""

from pathlib import Path

from nbpilot_client.store.ledger import Ledger

FILES = {"html": "report.html", "docx": "report.docx", "xlsx": "results.xlsx"}


def written(form: str, ledger: Ledger, folder: Path) -> bytes:
    """One of `FILES`, of a run that has ended. Raises InputError if its tables fit no workbook."""
    if form == "docx":
        from nbpilot_client.export.report.word import word_of

        return word_of(ledger, folder)
    if form == "xlsx":
        from nbpilot_client.export.report.workbook import workbook_of

        return workbook_of(ledger, folder)
    from nbpilot_client.export.report.page import page_of

    return page_of(ledger, folder)
