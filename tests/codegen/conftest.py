import sys
from pathlib import Path

import pytest
import yaml
from hypothesis import HealthCheck, settings

sys.path.insert(0, str(Path(__file__).parents[2]))

from codegen import loader
from codegen.loader import syntax

# The same cases on every run. `--hypothesis-profile=long` searches for new ones.
_COMMON = {"database": None, "deadline": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", derandomize=True, max_examples=150, **_COMMON)
settings.register_profile("long", max_examples=5000, **_COMMON)
settings.load_profile("quick")

SMALL_PRELUDE = """\
version: 1
dtypes:
  index: [int32, int64]
  all: [index, bool, uint8, float16, float32, float64, complex64]
define:
  ceil_div(a, b): -(-a // b)
patterns:
  indexed: {dtypes: {indices: index}}
  identity: {dtypes: {out: self}, shape: self.shape, copy: "out[i] = self[i]"}
  lookup: {like: [identity, indexed]}
ops:
  - schema: "aten::alias.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    like: identity
"""


@pytest.fixture
def small_prelude(tmp_path_factory, monkeypatch):
    """Keeps the loader's tests quick, and apart from what ops.yaml happens to declare."""
    path = tmp_path_factory.mktemp("shipped") / "ops.yaml"
    path.write_text(SMALL_PRELUDE)
    monkeypatch.setattr(loader, "SHIPPED_SCHEMA", path)
    return path


@pytest.fixture(params=[syntax.PARSER, yaml.BaseLoader], ids=["default", "pure"])
def either_parser(request, monkeypatch):
    """PyYAML may have been built without libyaml."""
    monkeypatch.setattr(syntax, "PARSER", request.param)
