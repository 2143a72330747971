"""The list of differences in the docs is the one that this suite allows."""

import re
from pathlib import Path

from . import arithmetic, differences

PAGE = Path(__file__).resolve().parents[2] / "docs" / "pytorch-differences.md"


def test_every_allowed_difference_is_listed():
    listed = re.findall(r"^\| (.*?) \|", PAGE.read_text(encoding="utf-8"), re.MULTILINE)
    assert arithmetic.CORRECTIONS
    assert set(listed) >= differences.TITLES
