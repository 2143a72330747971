"""From a file's bytes to text with one kind of line ending, however an editor saved it."""

import codecs
import re
from pathlib import Path

from ..diagnostics import Diagnostics, Location, Mistake
from . import limits

# Control characters, line breaks that editors do not show as such, overrides of the reading
# direction (which compilers warn of), and code points that are not characters.
UNUSABLE_CHARACTER = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)

# Text pasted from a web page has no-break spaces: in the indentation, or after a dash or a key.
_ODD_SPACE = re.compile(r"[ -]*(?:\w+:)?([^\S \t])")

# The mark of UTF-32 LE starts with that of UTF-16 LE, so it comes first.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "UTF-32LE",
    codecs.BOM_UTF32_BE: "UTF-32BE",
    codecs.BOM_UTF16_LE: "UTF-16LE",
    codecs.BOM_UTF16_BE: "UTF-16BE",
}

# Without a mark, the zero bytes of the first character tell.
_ZERO_BYTES = {
    rb"\0\0\0[^\0]": "UTF-32BE",
    rb"[^\0]\0\0\0": "UTF-32LE",
    rb"\0[^\0]": "UTF-16BE",
    rb"[^\0]\0": "UTF-16LE",
}


def read_lines(path: Path, diagnostics: Diagnostics) -> list[str]:
    """The file's lines, free of trailing blanks and of characters that had to be reported."""
    with path.open("rb") as stream:
        data = stream.read(limits.FILE_BYTES + 1)
    start = Location(str(path), 1)
    if len(data) > limits.FILE_BYTES:
        raise Mistake(start, f"the file is over the limit of {limits.FILE_BYTES >> 20} MiB")
    lines = _split_lines(_decode(data, start, diagnostics))
    if len(lines) > limits.LINES:
        raise Mistake(start, f"the file is over the limit of {limits.LINES:,} lines")
    return [
        _clean(line, Location(start.file, number), diagnostics)
        for number, line in enumerate(lines, 1)
    ]


def _split_lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def _encoding(data: bytes) -> str:
    marked = (name for mark, name in _BYTE_ORDER_MARKS.items() if data.startswith(mark))
    unmarked = (name for zeros, name in _ZERO_BYTES.items() if re.match(zeros, data))
    return next(marked, None) or next(unmarked, "UTF-8")


def _decode(data: bytes, start: Location, diagnostics: Diagnostics) -> str:
    encoding = _encoding(data)
    text = data.decode(encoding, errors="replace")
    if "\0" in text:
        raise Mistake(start, "this is not a text file: it has NUL characters")
    try:
        data.decode(encoding)
    except UnicodeDecodeError as error:
        # Which code page was meant cannot be known, and a wrong guess would garble the docs.
        line = len(_split_lines(data[: error.start].decode(encoding)))
        diagnostics.report(
            Location(start.file, line),
            f"byte 0x{data[error.start]:02X} is not valid {encoding}; save the file as UTF-8",
        )
    return text


def _clean(line: str, where: Location, diagnostics: Diagnostics) -> str:
    line = line.lstrip("\ufeff").rstrip()
    if unusable := UNUSABLE_CHARACTER.search(line):
        diagnostics.report(where, unusable_character_message(unusable[0]))
        line = UNUSABLE_CHARACTER.sub("", line)
    if odd := _ODD_SPACE.match(line):
        diagnostics.report(where, f"YAML does not take U+{ord(odd[1]):04X} for a space; retype it")
        line = re.sub(r"\s", " ", line)
    if line.startswith("```"):
        diagnostics.report(where, "remove this Markdown code fence")
        return ""
    # YAML allows a tab before a comment, but its parsers do not.
    return line.expandtabs() if line.lstrip().startswith("#") else line


def unusable_character_message(character: str) -> str:
    return f"the invisible character U+{ord(character):04X} cannot be used; remove it"
