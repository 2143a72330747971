"""The ops of my_ops.yaml in NumPy, for `opweave test my_ops.yaml --reference reference.py`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def depth_to_space(image: NDArray[Any], block: int) -> NDArray[Any]:
    _, height, width = image.shape
    blocks = image.reshape(block, block, -1, height, width).transpose(2, 3, 0, 4, 1)
    return blocks.reshape(-1, height * block, width * block)


def pack_rows(matrix: NDArray[Any], panel: int) -> NDArray[Any]:
    padded = np.pad(matrix, [(0, -len(matrix) % panel), (0, 0)])
    return padded.reshape(-1, panel, matrix.shape[1]).transpose(0, 2, 1)
