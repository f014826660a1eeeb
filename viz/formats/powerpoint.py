"""This file writes scenes as PowerPoint slides, made of shapes and text that can be edited."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import count
from typing import Any
from xml.sax.saxutils import escape

from ..canvas.scene import Curve, Inset, Placed, Rect, Run, Scene, Text, bounds, polyline
from ..text.direction import in_order
from ..text.notation import clean

_EMU = 9525  # in a pixel
_WIDTH, _HEIGHT = 1280 * _EMU, 720 * _EMU
_TITLE_ONLY = 5  # among the layouts of python-pptx
_FIRST_ID = 256  # that a slide may have
_FONT = "Verdana"  # it is on every Windows and Mac, and is nearly as wide as DejaVu Sans
_SCHEMAS = "http://schemas.openxmlformats.org"
_NAMESPACES = (
    f'xmlns:a="{_SCHEMAS}/drawingml/2006/main" xmlns:p="{_SCHEMAS}/presentationml/2006/main"'
)
_Box = tuple[int, int, int, int]  # left, top, right and bottom, in EMU
_Shape = tuple[_Box, str]  # its XML starts just after its id, which differs from slide to slide


def powerpoint(slides: Iterable[tuple[Scene, str]]) -> bytes:
    """Each slide comes with its speaker's notes. Its title is the text tagged role="title"."""
    try:
        from pptx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
        from pptx.opc.package import Part
        from pptx.opc.packuri import PackURI
        from pptx.oxml.xmlchemy import OxmlElement
    except ImportError:
        raise ImportError(
            'a .pptx file needs the extra "pptx": pip install ".[pptx]" in the gradwalk folder'
        ) from None
    deck = _empty_deck()
    layout, notes_master = deck.slide_layouts[_TITLE_ONLY].part, deck.notes_master.part
    listed = deck.element.get_or_add_sldIdLst()

    def part(name: str, kind: str, xml: str) -> Part:
        return Part(PackURI(f"/ppt/{name}.xml"), kind, deck.part.package, xml.encode())

    # Each slide is a finished part, since `add_slide` takes time that grows with the whole deck.
    for n, (scene, words) in enumerate(slides, 1):
        slide = part(f"slides/slide{n}", CONTENT_TYPE.PML_SLIDE, _slide(scene))
        notes = part(f"notesSlides/notesSlide{n}", CONTENT_TYPE.PML_NOTES_SLIDE, _notes(words))
        slide.relate_to(layout, RELATIONSHIP_TYPE.SLIDE_LAYOUT)
        slide.relate_to(notes, RELATIONSHIP_TYPE.NOTES_SLIDE)
        notes.relate_to(notes_master, RELATIONSHIP_TYPE.NOTES_MASTER)
        notes.relate_to(slide, RELATIONSHIP_TYPE.SLIDE)
        entry: Any = OxmlElement("p:sldId")
        entry.id, entry.rId = _FIRST_ID + n, deck.part.relate_to(slide, RELATIONSHIP_TYPE.SLIDE)
        listed.append(entry)
    deck.save(file := BytesIO())
    return file.getvalue()


def _empty_deck() -> Any:
    """Make the template of python-pptx 16:9, and list its notes master as Keynote needs."""
    from pptx import Presentation
    from pptx.opc.constants import RELATIONSHIP_TYPE
    from pptx.oxml import parse_xml
    from pptx.oxml.ns import nsdecls

    deck: Any = Presentation()
    for page in (deck.slide_master, *deck.slide_layouts):
        for place in page.element.xpath(".//p:spPr/a:xfrm"):
            place.x, place.cx = (n * _WIDTH // deck.slide_width for n in (place.x, place.cx))
    deck.slide_width, deck.slide_height = _WIDTH, _HEIGHT
    deck.element.sldSz.set("type", "screen16x9")
    link = deck.part.relate_to(deck.notes_master.part, RELATIONSHIP_TYPE.NOTES_MASTER)
    master = f'<p:notesMasterId r:id="{link}"/>'
    masters = f"<p:notesMasterIdLst {nsdecls('p', 'r')}>{master}</p:notesMasterIdLst>"
    deck.element.sldMasterIdLst.addnext(parse_xml(masters))
    # The template's own thumbnail and statistics, which say 4:3, are not about this deck.
    for key, relation in list(deck.part.package._rels.items()):
        if relation.reltype in (RELATIONSHIP_TYPE.THUMBNAIL, RELATIONSHIP_TYPE.EXTENDED_PROPERTIES):
            deck.part.package.drop_rel(key)
    about = deck.core_properties
    about.title = about.comments = about.last_modified_by = ""
    return deck


def _page(tag: str, shapes: str, background: str = "") -> str:
    return (
        f'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n<p:{tag} {_NAMESPACES}><p:cSld>'
        f'{background}<p:spTree><p:nvGrpSpPr><p:cNvPr id="1" name=""/><p:cNvGrpSpPr/><p:nvPr/>'
        f"</p:nvGrpSpPr><p:grpSpPr/>{shapes}</p:spTree></p:cSld></p:{tag}>"
    )


def _notes(words: str) -> str:
    lines = "".join(
        f"<a:p><a:r><a:t>{_literal(line)}</a:t></a:r></a:p>" for line in words.split("\n")
    )
    return _page(
        "notes",
        '<p:sp><p:nvSpPr><p:cNvPr id="2" name="Slide"/><p:cNvSpPr/><p:nvPr>'
        '<p:ph type="sldImg" idx="2"/></p:nvPr></p:nvSpPr><p:spPr/></p:sp>'
        '<p:sp><p:nvSpPr><p:cNvPr id="3" name="Notes"/><p:cNvSpPr/><p:nvPr>'
        '<p:ph type="body" sz="quarter" idx="3"/></p:nvPr></p:nvSpPr><p:spPr/>'
        f"<p:txBody><a:bodyPr/>{lines}</p:txBody></p:sp>",
    )


def _literal(text: str) -> str:
    return escape(in_order(clean(text, len(text))))  # XML can hold no control character


def _slide(scene: Scene) -> str:
    shapes = "".join(_shapes(scene, 0, 0, 1, count(2)))
    return _page("sld", shapes, f"<p:bg><p:bgPr>{_fill(scene.paper)}<a:effectLst/></p:bgPr></p:bg>")


def _shapes(scene: Scene, x: float, y: float, scale: float, ids: Iterator[int]) -> Iterator[str]:
    for items, frames, tags in scene.groups:
        for item in items if 0 in frames else ():
            if not isinstance(item, Inset):
                placed = Placed(item, x, y, scale)
                is_title = tags.get("role") == "title"
                yield _together([_title(placed)] if is_title else _pieces(placed), ids)
                continue
            place = x + scale * item.x, y + scale * item.y, scale * item.scale
            if item.is_unit:
                inside = item.scene.flattened(*place)
                yield _together([piece for placed in inside for piece in _pieces(placed)], ids)
            else:
                yield from _shapes(item.scene, *place, ids)


def _together(shapes: list[_Shape], ids: Iterator[int]) -> str:
    """Write the shapes as one group, if there are several."""
    xml = "".join([f'<p:sp><p:nvSpPr><p:cNvPr id="{next(ids)}"{rest}' for _, rest in shapes])
    if len(shapes) < 2:
        return xml
    lefts, tops, rights, bottoms = zip(*[box for box, _ in shapes], strict=True)
    place = _place((min(lefts), min(tops), max(rights), max(bottoms)))
    inner = place.replace("a:off", "a:chOff").replace("a:ext", "a:chExt")
    return (
        f'<p:grpSp><p:nvGrpSpPr><p:cNvPr id="{next(ids)}" name="Group"/><p:cNvGrpSpPr/><p:nvPr/>'
        f"</p:nvGrpSpPr><p:grpSpPr><a:xfrm>{place}{inner}</a:xfrm></p:grpSpPr>{xml}</p:grpSp>"
    )


def _place(box: _Box) -> str:
    left, top, right, bottom = box
    return f'<a:off x="{left}" y="{top}"/><a:ext cx="{right - left}" cy="{bottom - top}"/>'


def _fill(colour: str) -> str:
    return (
        f'<a:solidFill><a:srgbClr val="{colour[1:]}"/></a:solidFill>' if colour else "<a:noFill/>"
    )


def _box(placed: Placed, left: float, top: float, right: float, bottom: float) -> _Box:
    x0, y0, x1, y1 = (round(_EMU * n) for n in (*placed.at(left, top), *placed.at(right, bottom)))
    return x0, y0, max(x1, x0 + 1), max(y1, y0 + 1)


def _shape(box: _Box, name: str, look: str, body: str = "", role: str = "") -> _Shape:
    return box, (
        f' name="{name}"/><p:cNvSpPr/><p:nvPr>{role}</p:nvPr></p:nvSpPr>'
        f"<p:spPr><a:xfrm>{_place(box)}</a:xfrm>{look}</p:spPr>{body}</p:sp>"
    )


def _pieces(placed: Placed) -> list[_Shape]:
    item = placed.item
    if isinstance(item, Text):
        return _text_boxes(placed)
    box = _box(placed, *bounds(item))
    if isinstance(item, Rect):
        corner = round(100_000 * item.radius / max(1, min(item.width, item.height)))
        rounding = f'<a:avLst><a:gd name="adj" fmla="val {corner}"/></a:avLst>'
        look = f'<a:prstGeom prst="roundRect">{rounding}</a:prstGeom>'
    else:
        look = _geometry(item, _EMU * placed.scale, box[2] - box[0], box[3] - box[1])
    dashes = '<a:prstDash val="dash"/>' if item.dashed else ""
    thickness = round(_EMU * placed.scale * item.thickness)
    look += f'{_fill(item.fill)}<a:ln w="{thickness}">{_fill(item.stroke)}{dashes}</a:ln>'
    return [_shape(box, "Shape" if item.fill else "Line", look)]


def _geometry(curve: Curve, scale: float, width: int, height: int) -> str:
    corner = bounds(curve)

    def step(kind: str, points: Iterable[tuple[float, float]]) -> str:
        shifted = (
            (round(scale * (x - corner[0])), round(scale * (y - corner[1]))) for x, y in points
        )
        inside = "".join(f'<a:pt x="{x}" y="{y}"/>' for x, y in shifted)
        return f"<a:{kind}>{inside}</a:{kind}>"

    path = step("moveTo", [curve.start])
    path += "".join(step("cubicBezTo" if part[1:] else "lnTo", part) for part in curve.segments)
    path += "<a:close/>" if curve.fill else ""
    path = f'<a:path w="{width}" h="{height}">{path}</a:path>'
    return f"<a:custGeom><a:pathLst>{path}</a:pathLst></a:custGeom>"


def _title(placed: Placed) -> _Shape:
    body = _text_body(placed, placed.item.runs(), placed.item.anchor)
    return _shape(_box(placed, *bounds(placed.item)), "Title", "", body, '<p:ph type="title"/>')


def _text_boxes(placed: Placed) -> list[_Shape]:
    """A text box cannot put one script over another, so the second one starts a new box.

    A bar over a name is a line, since each viewer sets the strokes of ‾ in a width of its own.
    """
    stretches: list[list[Run]] = []
    bars: list[_Shape] = []
    for run in placed.item.runs():
        if run.baseline < placed.item.baseline and set(run.text) == {"‾"}:
            y = run.baseline - 0.75 * run.size
            line = polyline([(run.x, y), (run.end, y)], placed.item.colour, run.size / 14)
            bars += _pieces(placed._replace(item=line))
            continue
        if not stretches or run.x < stretches[-1][-1].end - 1:
            stretches.append([])
        stretches[-1].append(run)
    _, top, _, bottom = bounds(placed.item)
    look = '<a:prstGeom prst="rect"><a:avLst/></a:prstGeom>'
    anchor = placed.item.anchor if len(stretches) == 1 and not bars else 0
    return bars + [
        _shape(
            _box(placed, runs[0].x, top, runs[-1].end, bottom),
            "Text",
            look,
            _text_body(placed, runs, anchor),
        )
        for runs in stretches
    ]


def _text_body(placed: Placed, runs: list[Run], anchor: float) -> str:
    text, written = placed.item, ""
    font = f'{_fill(text.colour)}<a:latin typeface="{_FONT}"/>'
    size = max(100, round(75 * placed.scale * text.size))  # in hundredths of a point
    for run in runs:
        rise = round(100_000 * (text.baseline - run.baseline) / text.size)
        style = f'sz="{size}" b="{int(run.bold)}" baseline="{rise}"'
        written += f"<a:r><a:rPr {style}>{font}</a:rPr><a:t>{_literal(run.text)}</a:t></a:r>"
    side = {0: "l", 0.5: "ctr", 1: "r"}[anchor]
    return (
        '<p:txBody><a:bodyPr wrap="none" lIns="0" tIns="0" rIns="0" bIns="0" anchor="ctr">'
        f'<a:noAutofit/></a:bodyPr><a:p><a:pPr algn="{side}"/>{written}</a:p></p:txBody>'
    )
