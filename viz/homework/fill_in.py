"""A sheet as a page that a student fills in. It knows the blanks' labels, and no answers."""

from __future__ import annotations

import re
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from ..formats.web import asset, html, page
from ..text.blocks import SPACE, Block, Paragraph

NAME_LINE = Paragraph("Name: " + "_" * 40)


class Owner(NamedTuple):
    """Whose sheet it is. The saved file says this too, so that the file's name does not matter."""

    set_name: str = ""
    number: int = 0
    student: str = ""


NOBODY = Owner()

_NAME_FIELD = '<p><label>Name <input id="student" autocomplete="name"></label></p>'
# A phone's keypad for decimals has no minus sign, so these are text fields.
_FIELD = (
    '<input name="{0}" aria-label="{0}" maxlength="80" autocomplete="off" '
    'autocapitalize="off" spellcheck="false" enterkeyhint="next">'
)
_PLACES = re.compile(f"(?<=<td>)(?=</td>)|(?<=<span>){SPACE.text}(?=</span>)")
_PAGE = """<article id="sheet" data-set="{}" data-number="{}" data-student="{}">
{}
<noscript><p>Open this page in a browser, with scripts on, to save your answers.</p></noscript>
<footer><span id="progress" role="status"></span> <button id="save">Save answers</button></footer>
</article>
<script>
{}</script>"""


def fill_in_page(title: str, blocks: Sequence[Block], labels: Sequence[str], owner: Owner) -> str:
    """`labels` has one for each empty cell in the blocks' tables, and for each SPACE."""
    first, *rest = _PLACES.split(html(blocks).replace(html([NAME_LINE]), _NAME_FIELD))
    fields = (_FIELD.format(escape(label)) for label in labels)
    sheet = first + "".join(field + after for field, after in zip(fields, rest, strict=True))
    script = asset("formats/assets/answers.js") + asset("homework/assets/sheet.js")
    body = _PAGE.format(*(escape(str(part)) for part in owner), sheet, script)
    return page(title, body, "homework/assets/sheet.css")
