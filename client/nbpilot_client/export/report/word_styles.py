"""The page and the styles of the Word report."""

from typing import Any

from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor
from docx.styles.style import ParagraphStyle

from nbpilot_client.export.report.model import Tone

TEXT_WIDTH = Mm(170)
TABLE = "Report Table"
OF_TONE: dict[Tone, str] = {
    "plain": "Normal",
    "caption": "Caption",
    "aside": "Aside",
    "notice": "Notice",
    "passed": "Marked",
    "missed": "Marked",
    "code": "macro",
}


def prepare(document: Document) -> None:
    [page] = document.sections
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(20)
    [footer] = page.footer.paragraphs
    footer.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    footer._p.append(number := element("fldSimple", instr="PAGE"))
    number.append(footer.add_run("1").element)

    _style(document, "Normal", 10.5, after=6).font.name = "Calibri"
    _style(document, "Title", 22, after=8)
    _style(document, "Answer", 12.5, before=6, after=8)
    _style(document, "Aside", 9.5, after=2, colour="566170")
    _style(document, "Cell", 9, before=2, after=2)
    caption = _style(document, "Caption", 10, before=8, after=4, colour="1D232B")
    caption.paragraph_format.keep_with_next = True
    for name, indent in (("Marked", Mm(6)), ("Contents", Mm(22))):
        layout = _style(document, name, 10, after=2).paragraph_format
        layout.left_indent, layout.first_line_indent = indent, -indent
    notice = document.styles.add_style("Notice", WD_STYLE_TYPE.PARAGRAPH)
    notice.base_style = document.styles["Normal"]
    notice.element.get_or_add_pPr().append(element("shd", val="clear", fill="FDF0D0"))
    name_style = document.styles.add_style("Name", WD_STYLE_TYPE.CHARACTER)
    name_style.element.get_or_add_rPr().append(element("shd", val="clear", fill="EEF0F3"))

    table = document.styles.add_style(TABLE, WD_STYLE_TYPE.TABLE)
    table.base_style = document.styles["Normal Table"]
    table.element.append(settings := element("tblPr"))
    settings.append(lines := element("tblBorders"))
    lines.extend(element(e, val="single", sz="4", color="C5CCD4") for e in ("bottom", "insideH"))
    settings.append(margins := element("tblCellMar"))
    margins.extend(element(side, w="60", type="dxa") for side in ("left", "right"))


def element(name: str, /, **attributes: str) -> Any:
    """For the few parts of a document that python-docx has no interface to."""
    made = OxmlElement(f"w:{name}")
    made.attrib.update({qn(f"w:{key}"): value for key, value in attributes.items()})
    return made


def _style(
    document: Document, name: str, size: float, after: int, before: int = 0, colour: str = ""
) -> ParagraphStyle:
    if name not in document.styles:
        added = document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        added.base_style = document.styles["Normal"]
    style: ParagraphStyle = document.styles[name]
    style.font.size = Pt(size)
    if colour:
        style.font.color.rgb = RGBColor.from_string(colour)
    layout = style.paragraph_format
    layout.space_before, layout.space_after, layout.line_spacing = Pt(before), Pt(after), 1.05
    return style
