"""`opweave.ops`, its stubs, and the package as a whole."""

import inspect
import pickle
import subprocess
import sys

import opweave
from opweave import ops
from opweave.codegen import loader
from opweave.codegen.diagnostics import Diagnostics
from opweave.codegen.library import Library
from opweave.codegen.python_stubs import render_python

ENTRIES = loader.load(loader.SHIPPED_SCHEMA, Diagnostics()).entries

AWKWARD_SCHEMA = r'''
version: 1
ops:
  - schema: "aten::pass.out(Tensor self, int b, int a=1, *, float[] c=[0.5], Tensor(a!) out) -> Tensor(a!)"
    doc: 'Says """hi""", C:\new and {{ this }}"'
    dtypes: {out: self}
    shape: self.shape
'''  # noqa: E501


def test_every_op_is_listed_and_has_a_documented_function():
    assert {entry.signature.full_name for entry in ENTRIES} <= set(opweave.list_ops())
    assert opweave.list_ops() == sorted(opweave.list_ops())
    for entry in ENTRIES:
        function = getattr(ops, entry.name)
        doc = " ".join(function.__doc__.split())
        assert " ".join(entry.doc.split()) in doc
        assert entry.signature.full_name in doc
        names = [parameter.name for parameter in entry.signature.inputs]
        assert list(inspect.signature(function).parameters)[: len(names)] == names


def test_functions_and_errors_can_be_pickled():
    assert pickle.loads(pickle.dumps(ops.flip)) is ops.flip
    assert isinstance(pickle.loads(pickle.dumps(opweave.Error("no"))), opweave.Error)


def test_awkward_schema_text_gives_valid_stubs(tmp_path):
    (tmp_path / "ops.yaml").write_text(AWKWARD_SCHEMA)
    diagnostics = Diagnostics()
    schema = loader.load(tmp_path / "ops.yaml", diagnostics)
    diagnostics.raise_if_any()
    stubs = {}
    exec(render_python(Library(schema, "opweave"))["python/ops.pyi"], stubs)
    assert stubs["pass_"].__doc__.startswith(schema.entries[0].doc)


def test_a_type_checker_follows_the_stubs(tmp_path):
    (tmp_path / "user.py").write_text(
        "import numpy as np, opweave\n"
        "x = opweave.ops.flip(np.zeros(3), [0])\n"
        "x.tobytes()\n"
        "opweave.ops.cat(opweave.ops.split_copy(x, 1), dim=0, out_dtype=np.int8).tobytes()\n"
        "opweave.bind('aten::flip.out', x, [0], out=x).trace()[0].kernel.upper()\n"
        "opweave.ops.flip(x, 0)\n"
        "opweave.ops.flip(x, [0]).no_such_method()\n"
    )
    (tmp_path / "mypy.ini").write_text("[mypy]\nstrict=True\n[mypy-torch.*]\nfollow_imports=skip\n")
    command = [sys.executable, "-m", "mypy", "user.py"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    errors = [line.split(": error")[0] for line in report.splitlines() if ": error" in line]
    assert errors == ["user.py:6", "user.py:7"], report


def test_using_opweave_does_not_import_torch(tmp_path):
    (tmp_path / "torch.py").write_text("raise SystemExit('imported')")
    code = "import opweave; print(opweave.ops.ones([2], out_dtype='int8'))"
    output = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert output == "[1 1]\n"
