"""Every block of code in the manual is run, or is an excerpt of a file that CI builds.

- C is linked with opweave and run. Without a `main`, it is the body of one.
- YAML is checked as a schema. It may leave out `version`, or be just a list of entries.
- A page's Python blocks run in order, in one namespace, beside its first YAML as `my_ops.yaml`.
- Then its `opweave` commands on that file run, with its last Python block as `reference.py`.
- `<!-- from: PATH -->` before a block makes it an excerpt of PATH instead.
- A text block after a line that ends in "prints:" is the output of the C before it.
"""

import os
import re
import shlex
import subprocess
import sys
import textwrap

import pytest
from pages import FENCE, PAGES, ROOT, is_excerpt, read_blocks

BLOCKS = [block for page in PAGES for block in read_blocks(page)]
NOT_CODE = {"sh", "text", "mermaid"}


def runnable(language):
    return [block for block in BLOCKS if block.language == language and not block.origin]


def run(*command, cwd=ROOT):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_no_block_goes_untested():
    tested = {"c", "yaml", "python"}
    assert BLOCKS
    assert [str(b) for b in BLOCKS if not b.origin and b.language not in tested | NOT_CODE] == []


@pytest.mark.parametrize("block", [block for block in BLOCKS if block.origin], ids=str)
def test_excerpt_is_verbatim(block):
    assert is_excerpt(block.code, (ROOT / block.origin).read_text(encoding="utf-8"))


def test_an_excerpt_has_whole_lines_in_order():
    assert is_excerpt("a\n// ...\nd", "  a\n  b\n  c\n  d")
    assert not any(is_excerpt(code, "a\nb\ncd") for code in ("a\ncd", "b\n...\na", "c", "d"))


@pytest.mark.parametrize("block", runnable("c"), ids=str)
def test_c_runs(block, tmp_path):
    code = block.code
    if not re.search(r"\bmain\(", code):
        code = f"#include <opweave/opweave.h>\n#include <stdio.h>\nint main(void) {{\n{code}}}\n"
    (tmp_path / "page.c").write_text(code, encoding="utf-8")
    flags = ["-std=c11", "-Wall", "-Werror", "-Wno-unused", f"@{os.environ['OPWEAVE_FLAGS_FILE']}"]
    run(os.environ["CC"], "page.c", "-o", "page", *flags, cwd=tmp_path)
    output = run(tmp_path / "page", cwd=tmp_path)
    assert block.output in (None, output)


@pytest.mark.parametrize("block", runnable("yaml"), ids=str)
def test_yaml_is_a_valid_schema(block, tmp_path):
    code = block.code
    if re.search(r"^- ", code, re.MULTILINE):
        code = "ops:\n" + textwrap.indent(code, "  ")
    for key, default in (("version", "1"), ("ops", "[]")):
        if not re.search(rf"^{key}:", code, re.MULTILINE):
            code += f"{key}: {default}\n"
    (tmp_path / "page.yaml").write_text(code, encoding="utf-8")
    run(sys.executable, "-m", "codegen", "check", tmp_path / "page.yaml")


@pytest.mark.package
@pytest.mark.parametrize("name", sorted({block.page.name for block in runnable("python")}))
def test_python_runs(name, tmp_path, monkeypatch):
    monkeypatch.setenv("OPWEAVE_CACHE", str(tmp_path))
    code = "".join(block.code for block in runnable("python") if block.page.name == name)
    (tmp_path / "page.py").write_text(code, encoding="utf-8")
    schema = next((block.code for block in runnable("yaml") if block.page.name == name), "")
    (tmp_path / "my_ops.yaml").write_text(schema, encoding="utf-8")
    run(sys.executable, "page.py", cwd=tmp_path)

    last = [block for block in runnable("python") if block.page.name == name][-1]
    (tmp_path / "reference.py").write_text(last.code, encoding="utf-8")
    for block in runnable("sh"):
        if block.page.name == name and re.match(r"opweave .*my_ops\.yaml", block.code):
            run(sys.executable, "-m", *shlex.split(block.code), cwd=tmp_path)


def prose(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = re.sub(r"`[^`]*`", "", prose(page))
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
