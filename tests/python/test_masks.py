"""Long masks, which go to the kernels that compress and expand, against NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from opweave import ops

COUNT = 5003


@pytest.fixture(params=[0.02, 0.5, 0.99, 1, "stretches"])
def mask(request):
    if request.param == "stretches":
        return np.arange(COUNT) % 700 > 250
    return np.random.default_rng(1).random(COUNT) < request.param


@pytest.fixture(params=["uint8", "int16", "float32", "int64", "complex128"])
def x(request):
    return np.random.default_rng(2).integers(1, 200, (COUNT, 3)).astype(request.param)


def test_selecting(x, mask):
    for values in (x[:, 0], x[:, 0].copy()):
        assert_array_equal(ops.masked_select(values, mask), values[mask])
    assert_array_equal(ops.index(x, [mask]), x[mask])


def test_scattering(x, mask):
    values, source = x[:, 0].copy(), x[: mask.sum(), 1].copy()
    expected = values.copy()
    expected[mask] = source
    assert_array_equal(ops.masked_scatter(values, mask, source), expected)
    assert_array_equal(ops.index_put(values, [mask], source), expected)
