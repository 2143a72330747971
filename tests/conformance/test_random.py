"""Seeded random calls, over ranks, dtypes, layouts and extreme arguments."""

import pytest
from hypothesis import HealthCheck, Phase, given, settings, strategies
from hypothesis.internal.conjecture import providers

from .arithmetic import computes
from .compare import check, is_too_large
from .differences import refused
from .oracle import has_oracle
from .random_calls import random_call
from .recipes import RECIPES
from .registry import OPS


@pytest.fixture(autouse=True)
def same_calls_in_every_run(monkeypatch):
    """Hypothesis mixes in constants from whichever modules earlier tests happened to import."""
    monkeypatch.setattr(providers, "_get_local_constants", providers.Constants)


@pytest.mark.parametrize("op", [op for op in OPS.values() if has_oracle(op)], ids=repr)
def test_random_calls(op, pytestconfig):
    outcomes = []

    @settings(
        max_examples=pytestconfig.getoption("calls") // (3 if computes(op) else 1),
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate, Phase.shrink],
        suppress_health_check=list(HealthCheck),
        report_multiple_bugs=False,
    )
    @given(strategies.randoms(use_true_random=False))
    def agrees(random):
        call = random_call(op, random)
        if not is_too_large(call):
            outcomes.append(check(call))

    agrees()
    moved = [o for o in outcomes if not refused(o) and any(result.numel() for result in o)]
    enough = len(outcomes) // 5 if op.base_name in RECIPES else 1
    assert len(moved) >= enough, f"only {len(moved)} calls had a result: give {op} more examples"
