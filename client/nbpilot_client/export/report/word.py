"""`report.docx`: the report in Word's own headings, lists and tables, so that it can be edited."""

import io
import re
from collections.abc import Iterable
from datetime import datetime, timezone
from pathlib import Path

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from docx.shared import Inches, Length
from docx.table import _Cell
from docx.text.paragraph import Paragraph

from nbpilot_client.export.report import word_styles as styles
from nbpilot_client.export.report.compose import report_of
from nbpilot_client.export.report.model import (
    STATUS_LABELS,
    Answer,
    Block,
    Chart,
    Figure,
    Items,
    Part,
    Report,
    Table,
    Text,
)
from nbpilot_client.export.report.tables import pieces, widths
from nbpilot_client.export.report.word_styles import element
from nbpilot_client.store.ledger import Ledger

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_MARKS = {"passed": "✓\t", "missed": "✗\t"}
_TALLEST = Inches(7)
_CHARACTER = Inches(0.085)
_CHARACTERS_A_LINE = 84


def word_of(ledger: Ledger, folder: Path) -> bytes:
    writer, content = _Writer(), io.BytesIO()
    writer.report(report_of(ledger, folder))
    writer.document.save(content)
    return content.getvalue()


class _Writer:
    def __init__(self) -> None:
        self.document = docx.Document()
        styles.prepare(self.document)

    def report(self, report: Report) -> None:
        about = self.document.core_properties
        about.title, about.comments = _clean(report.title)[:255], ""
        about.author = about.last_modified_by = "nbpilot"
        about.created = about.modified = datetime.now(timezone.utc)
        self._paragraph(report.title, "Title")
        if report.status != "completed":
            self._paragraph(STATUS_LABELS[report.status], "Subtitle")
        self._blocks([*report.asked, *report.notices])
        for answer in report.answers:
            self._answer(answer)
        self._blocks(report.verdicts)
        self._contents(report.parts)
        for number, part in enumerate(report.parts):
            self._heading(part.title, 1, number)
            for topic in part.topics:
                if topic.title:
                    self._heading(topic.title, 2)
                self._blocks(topic.blocks)

    def _answer(self, answer: Answer) -> None:
        if answer.label:
            self._heading(answer.label, 1)
        self._blocks(filter(None, [answer.reading]))
        said = next((b for b in answer.blocks if isinstance(b, Text) and b.tone == "plain"), None)
        for block in answer.blocks:
            if isinstance(block, Text) and block is said:
                self._text(block, "Answer")
            else:
                self._blocks([block])
        self._blocks(answer.lead)
        if answer.risks:
            self._heading("What could make it wrong", 2 if answer.label else 1)
            self._blocks([Items(answer.listed_risks)])
        if answer.rest:
            self._heading("In more detail", 2 if answer.label else 1)
            self._blocks(answer.rest)

    def _contents(self, parts: list[Part]) -> None:
        """Links with no page numbers, which only Word could work out, and it would ask first."""
        self._paragraph("Contents", "TOC Heading")
        for number, part in enumerate(parts):
            paragraph = self._paragraph("", "Contents")
            link = element("hyperlink", anchor=f"part_{number}")
            paragraph._p.append(link)
            link.append(paragraph.add_run(part.title, "Strong").element)
            titles = "; ".join(topic.title for topic in part.topics if topic.title)
            paragraph.add_run(_clean(f"\t{titles}"))

    def _heading(self, title: str, level: int, part: int | None = None) -> None:
        paragraph = self._paragraph(title, f"Heading {level}")
        if part is not None:
            paragraph._p.append(element("bookmarkStart", id=str(part), name=f"part_{part}"))
            paragraph._p.append(element("bookmarkEnd", id=str(part)))

    def _blocks(self, blocks: Iterable[Block]) -> None:
        for block in blocks:
            if isinstance(block, Text):
                self._text(block, styles.OF_TONE[block.tone])
            elif isinstance(block, Items):
                self._items(block)
            else:
                self._figure(block)

    def _items(self, listed: Items) -> None:
        self.document.paragraphs[-1].paragraph_format.keep_with_next = True  # what announces it
        number = 0
        for item in listed.items:
            if item.tone != "plain":
                self._text(item, styles.OF_TONE[item.tone])
            elif listed.is_numbered and item.depth <= 1:
                number += 1  # Word's own numbering would run on from the list before
                self._text(item, "Marked", f"{number}.\t")
            else:
                self._text(item, "List Bullet 2" if item.depth > 1 else "List Bullet")

    def _figure(self, figure: Figure) -> None:
        self._blocks(filter(None, [figure.caption]))
        for shown in figure.shown:
            if isinstance(shown, Chart):
                self._chart(shown)
            else:
                for piece in pieces(shown, _CHARACTERS_A_LINE):
                    self._table(piece)

    def _chart(self, chart: Chart) -> None:
        if not chart.size:
            self._paragraph("This chart is a vector image, which the HTML report has.", "Aside")
            return
        width, height = (Inches(side / 100) for side in chart.size)
        scale = min(1, styles.TEXT_WIDTH / width, _TALLEST / height)
        picture = self.document.add_picture(io.BytesIO(chart.content), int(width * scale))
        picture._inline.docPr.set("descr", _clean(chart.description))

    def _table(self, table: Table) -> None:
        lines = [table.header, *table.rows] if any(table.header) else table.rows
        made = self.document.add_table(0, len(table.header), styles.TABLE)
        made.autofit = False
        wanted = [_CHARACTER * characters for characters in widths(table)]
        for column, width in zip(made.columns, wanted, strict=True):
            column.width = Length(int(width * min(1, styles.TEXT_WIDTH / sum(wanted))))
        for line in lines:
            row, is_header = made.add_row(), line is table.header
            settings = row._tr.get_or_add_trPr()
            settings.extend(map(element, ["cantSplit", *["tblHeader"] * is_header]))
            for cell, text, is_number in zip(row.cells, line, table.is_number, strict=True):
                paragraph = self._cell(cell, text, is_number, is_header)
                paragraph.paragraph_format.keep_with_next = line is not lines[-1]
        self._paragraph(table.note, "Aside")  # without one, two tables would become one

    def _cell(self, cell: _Cell, text: str, is_number: bool, is_header: bool) -> Paragraph:
        paragraph: Paragraph = cell.paragraphs[0]
        paragraph.style = self.document.styles["Cell"]
        paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if is_number else WD_ALIGN_PARAGRAPH.LEFT
        paragraph.add_run(_clean(text)).bold = is_header or None
        return paragraph

    def _text(self, text: Text, style: str, mark: str = "") -> None:
        paragraph = self._paragraph(mark or _MARKS.get(text.tone, ""), style)
        for span in text.spans:
            run = paragraph.add_run(_clean(span.text), "Name" if span.is_name else None)
            run.bold, run.italic = span.is_bold or None, span.is_italic or None
            if span.link:
                run.underline, link = True, element("hyperlink")
                to = paragraph.part.relate_to(span.link, RELATIONSHIP_TYPE.HYPERLINK, True)
                link.set(qn("r:id"), to)
                paragraph._p.append(link)
                link.append(run.element)

    def _paragraph(self, text: str, style: str) -> Paragraph:
        return self.document.add_paragraph(_clean(text), style)


def _clean(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)
