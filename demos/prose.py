"""`Prose`: a lesson's Markdown, cut into blocks, with the run's numbers put in its {fields}."""

from __future__ import annotations

import re
from pathlib import Path
from string import Formatter
from typing import Any

from autograd_core import Value

LESSON_FOLDER = Path(__file__).parent / "lessons"

CODE = re.compile(r"```([^\n]*)\n(.*)\n```", re.DOTALL)  # its label, and the code
CLAIM = re.compile(r"> \[([\w-]+)\] (.*)", re.DOTALL)  # its name, and what it says
EXHIBIT = re.compile(r"!\[(.*)\]\(([\w.-]+)\)", re.DOTALL)  # a caption, and a file or table
TERM = re.compile(r"(?m)^\| (?!Symbol |Word |Name |-)(.+?) \|")  # a row of the glossary
FOLD = re.compile(r"<details><summary>(.*)</summary>")


def written(thing: Any, form: str = "") -> str:
    """Write numbers with a true minus sign, and four digits unless `form` says otherwise."""
    if isinstance(thing, Value):
        thing = thing.data
    if isinstance(thing, list | tuple):
        return ", ".join(written(entry, form) for entry in thing)
    if isinstance(thing, float) and not form:
        form = ".4g"
    text = format(thing, form)
    return text if isinstance(thing, str) else text.replace("-", "−")


class ProseError(ValueError):
    """This error names a slip in a lesson's Markdown."""


class _Filler(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        return written(value, format_spec)


class Prose:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.numbers: dict[str, Any] = {}
        # A blank line ends a block, except in code.
        text = re.sub(r" +$", "", path.read_text("utf-8-sig"), flags=re.MULTILINE)
        blocks = re.findall(r"(?ms)^```.*?^```|^[^\n].*?(?=\n\n|\n```|\Z)", text)
        self.blocks: list[str] = [block.rstrip() for block in blocks]
        if not text.startswith("# "):
            raise ProseError(f"{path.name} must start with its title, as in '# What is a slope?'")
        if text.count("\n<details>") != self.blocks.count("</details>"):
            raise ProseError(f"{path.name} must end each <details> with a paragraph </details>")
        self.title = self.blocks[0].removeprefix("# ")

    def fill(self, text: str) -> str:
        try:
            return _Filler().vformat(text, (), self.numbers)
        except (LookupError, AttributeError, TypeError, ValueError) as error:
            raise ProseError(
                f"{self.path.name} has a field that cannot be filled ({error}). The script "
                f"gives {', '.join(self.numbers)}. For a brace itself, write {{{{ or }}}}"
            ) from error

    def claim(self, name: str) -> str:
        for match in self._matches(CLAIM):
            if match[1] == name:
                return self.fill(match[2].replace("\n> ", " "))
        raise ProseError(f"{self.path.name} lacks the paragraph that starts '> [{name}] '")

    def caption(self, name: str) -> str:
        """It is empty for a file or table that the page leaves out."""
        captions = {match[2]: match[1] for match in self._matches(EXHIBIT)}
        return self.fill(captions.get(name, "").replace("\n", " "))

    def code(self, label: str) -> list[str]:
        return [match[2] for match in self._matches(CODE) if match[1] == label]

    def explanation(self, term: str) -> int | None:
        """Give the number of the first block that has the term in bold, if there is one."""
        bold = [f"**{term.lower()}**" in " ".join(block.lower().split()) for block in self.blocks]
        return bold.index(True) if any(bold) else None

    def _matches(self, pattern: re.Pattern[str]) -> list[re.Match[str]]:
        return [match for block in self.blocks if (match := pattern.fullmatch(block))]


def lesson_prose(name: str) -> Prose:
    """Find the Markdown of a lesson, in whichever part of the course it lies."""
    for path in LESSON_FOLDER.rglob(f"{name.replace('-', '_')}.md"):
        return Prose(path)
    raise ProseError(f"the course has no lesson {name!r}: put its Markdown beside the script")
