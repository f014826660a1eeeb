"""The course as web pages. They need no network."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import redirect_stdout
from html import escape
from io import StringIO
from pathlib import Path

from markdown_it import MarkdownIt

from autograd_core.files import write_whole
from viz import page

from .prose import CLAIM, CODE, EXHIBIT, FOLD, TERM, Prose, ProseError, lesson_prose
from .report import FAILURE, Report

_MARKDOWN = MarkdownIt("commonmark", {"typographer": True, "html": False})
_MARKDOWN.enable(["table", "smartquotes"])
_ITEM = r"(?ms)^- {}(?: \| (.*?))?\n?(?=^- |\Z)"  # what follows the bar is the reply
_CHOICE = re.compile(_ITEM.format(r"\[([ x])\] (.*?)"))
_CHANGE = re.compile(_ITEM.format(r"`([^`]+)` (?:→|->) `([^`]*)`"))


def write_lesson(report: Report, titles: Mapping[str, str]) -> None:
    """`titles` has each lesson of the course around it, and is empty for a lesson on its own."""
    body = [_block(block, report, n) for n, block in enumerate(report.prose.blocks)]
    if titles:
        body = [_contents(report.name, titles), *body, _neighbours(report.name, titles)]
    _write(report.folder / f"{report.name}.html", report.prose.title, body)


def write_index(folder: Path, titles: Mapping[str, str], summaries: Mapping[str, str]) -> None:
    prose = lesson_prose("index")
    entries = "".join(
        f"<li>{_link(name, title)}<br><small>{escape(summaries[name])}</small></li>"
        for name, title in titles.items()
    )
    body = [*map(_MARKDOWN.render, prose.blocks), f'<ol class="lessons">{entries}</ol>']
    _write(folder / "index.html", prose.title, body)


def write_glossary(folder: Path, lessons: Mapping[str, Prose]) -> None:
    """Each term links to the first page that has it in bold."""
    pages = {"index": lesson_prose("index"), **lessons}

    def linked(row: re.Match[str]) -> str:
        for name, prose in pages.items():
            if prose.explanation(row[1]) is not None:
                return f"| [{row[1]}]({name}.html) |"
        raise ProseError(f"glossary.md lists {row[1]}, which no lesson has in bold")

    glossary = lesson_prose("glossary")
    body = [_MARKDOWN.render(TERM.sub(linked, block)) for block in glossary.blocks]
    home = f"<nav>{_link('index', '← Contents')}</nav>"
    _write(folder / "glossary.html", glossary.title, [home, *body])


def _write(path: Path, title: str, body: list[str]) -> None:
    style = Path(__file__).with_name("course.css").read_text("utf-8")
    lines = [f"<style>{style}</style>", '<main class="course">', *body, "</main>"]
    write_whole(path, page(title, "\n".join(lines)).encode())


def _block(block: str, report: Report, position: int) -> str:
    prose = report.prose
    if code := CODE.fullmatch(block):
        return _code(code[1], code[2], prose)
    if fold := FOLD.fullmatch(block):
        return f'<details class="fold"><summary>{escape(prose.fill(fold[1]))}</summary>'
    if block == "</details>":
        return block
    if claim := CLAIM.fullmatch(block):
        if claim[1] not in report.claims:
            raise ProseError(f"{prose.path.name} claims [{claim[1]}], which no script checks")
        text = _unbroken(prose.claim(claim[1]))
        kind, warning = ("claim", "") if report.claims[claim[1]] else ("claim failed", FAILURE)
        return f'<p class="{kind}">{warning}{_MARKDOWN.renderInline(text)}</p>'
    if exhibit := EXHIBIT.fullmatch(block):
        if exhibit[2] not in report.exhibits:
            known = ", ".join(report.exhibits)
            raise ProseError(f"{prose.path.name} shows {exhibit[2]}, but the script makes {known}")
        caption = f"<figcaption>{escape(prose.caption(exhibit[2]))}</figcaption>"
        return f"<figure>{report.exhibits[exhibit[2]]}{caption}</figure>"
    text = _unbroken(prose.fill(block))
    if text.startswith("$$"):
        return f'<p class="maths">{escape(text.strip("$ "))}</p>'
    if choice := _CHOICE.search(text):
        lead = str(_MARKDOWN.render(text[: choice.start()]))
        return lead + _quiz(_CHOICE.findall(text), f"question-{position}")
    if change := _CHANGE.search(text):
        lead = str(_MARKDOWN.render(text[: change.start()]))
        return lead + "".join(_trial(prose, *found) for found in _CHANGE.findall(text))
    return str(_MARKDOWN.render(text))


def _unbroken(text: str) -> str:
    """Keep x = 2 and ∂y/∂x on one line. Code is left as it is, since it may be copied."""
    joined = {" = ": "\u00a0=\u00a0", "/∂": "/\u2060∂"}
    return re.sub(r"`[^`]*`| = |/∂", lambda match: joined.get(match[0], match[0]), text)


def _code(label: str, code: str, prose: Prose) -> str:
    if label == "output":
        return _listing(prose.fill(code), "printed")
    return _listing(code, "code") + (_printed(code, prose) if label == "python" else "")


def _listing(text: str, kind: str) -> str:
    """Each line is a block, so that on a phone it can wrap under its own indent."""
    lines = "".join(
        f'<span style="--indent:{len(line) - len(line.lstrip(" "))}ch">{escape(line)}</span>'
        for line in text.splitlines(keepends=True)
    )
    return f'<pre class="{kind}">{lines}</pre>'


def _printed(code: str, prose: Prose) -> str:
    """The code is run, so that what it prints cannot go out of date."""
    with redirect_stdout(StringIO()) as printed:
        exec(compile(code, prose.path.name, "exec"), {})
    return _listing(printed.getvalue(), "printed") if printed.getvalue() else ""


def _trial(prose: Prose, old: str, new: str, reply: str) -> str:
    """Show a change to the page's last Python, with its result folded away."""
    code = "".join(prose.code("python")[-1:])
    if code.count(old) != 1:
        raise ProseError(f"{prose.path.name} changes `{old}`, which must be in its Python once")
    task = f"Change <code>{escape(old)}</code> to <code>{escape(new)}</code>"
    result = _printed(code.replace(old, new), prose) + _MARKDOWN.render(reply)
    return f"<details><summary>{task}</summary>{result}</details>"


def _quiz(choices: list[tuple[str, str, str]], name: str) -> str:
    """Make radio buttons. The style sheet shows the reply to the one that is chosen."""
    labels = []
    for mark, answer, reason in choices:
        kind, verdict = ("right", "Right.") if mark == "x" else ("wrong", "Not quite.")
        labels.append(
            f'<label class="{kind}"><input type="radio" name="{name}">'
            f"<span>{_MARKDOWN.renderInline(answer)}</span>"
            f'<span class="reply"><b>{verdict}</b> {_MARKDOWN.renderInline(reason)}</span></label>'
        )
    return f'<div role="radiogroup" aria-label="Answers" aria-live="polite">{"".join(labels)}</div>'


def _contents(name: str, titles: Mapping[str, str]) -> str:
    entries = "".join(
        f"<li><b>{escape(title)}</b></li>" if other == name else f"<li>{_link(other, title)}</li>"
        for other, title in titles.items()
    )
    place = f"Contents: lesson {list(titles).index(name) + 1} of {len(titles)}"
    home = f"{_link('index', 'About this course')} · {_link('glossary', 'Glossary')}"
    return f"<nav><details><summary>{place}</summary><ol>{entries}</ol>{home}</details></nav>"


def _neighbours(name: str, titles: Mapping[str, str]) -> str:
    ring = [("index", "Contents"), *titles.items(), ("index", "Contents")]
    place = list(titles).index(name) + 1
    links = [
        f'<a rel="{rel}" href="{other}.html"><small>{word}</small><br>{escape(title)}</a>'
        for rel, word, (other, title) in [
            ("prev", "← Previous", ring[place - 1]),
            ("next", "Next →", ring[place + 1]),
        ]
    ]
    return f'<nav class="neighbours">{"".join(links)}</nav>'


def _link(name: str, title: str) -> str:
    return f'<a href="{name}.html">{escape(title)}</a>'
