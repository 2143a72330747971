"""Reads the manual's pages and their fenced blocks."""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")])

FENCE = re.compile(r"^( *)```(?P<language>\S*)\n(?P<code>.*?)^\1```$", re.MULTILINE | re.DOTALL)
ORIGIN = re.compile(r"<!-- from: (\S+) -->\s*\Z")
ELLIPSES = {"...", "// ...", "# ..."}


@dataclass
class Block:
    page: Path
    line: int
    language: str
    code: str
    origin: str | None
    """The file that it is an excerpt of."""
    output: str | None = None
    """What the page says that it prints."""

    def __str__(self):
        return f"{self.page.name}:{self.line}"


def read_blocks(page):
    text = page.read_text(encoding="utf-8")
    blocks = []
    end = 0
    for fence in FENCE.finditer(text):
        lead_in, end = text[end : fence.start()], fence.end()
        origin = ORIGIN.search(lead_in)
        line = text.count("\n", 0, fence.start()) + 1
        code = textwrap.dedent(fence["code"])
        if blocks and fence["language"] == "text" and lead_in.rstrip().endswith("prints:"):
            blocks[-1].output = code
        blocks.append(Block(page, line, fence["language"], code, origin and origin[1]))
    return blocks


def is_excerpt(code, whole):
    """Whether `whole` has the lines of `code`, indentation aside. An ellipsis skips lines."""
    pattern = "".join(
        r"(?:.*\n)*?" if line in ELLIPSES else re.escape(line + "\n") for line in _lines(code)
    )
    return bool(re.search(f"^{pattern}", "\n".join([*_lines(whole), ""]), re.MULTILINE))


def _lines(text):
    return [line.strip() for line in text.splitlines() if line.strip()]
