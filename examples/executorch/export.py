"""Writes each file that it is given: MODEL.BACKENDS.pte, as in `vit.xnnpack+opweave.pte`."""

import sys
import warnings
from pathlib import Path

import opweave.executorch
import torch
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from executorch.exir import to_edge_transform_and_lower
from models import MODELS

PARTITIONERS = {
    "xnnpack": XnnpackPartitioner,
    "lean": opweave.executorch.xnnpack_without_moves,
    "opweave": opweave.executorch.OpweavePartitioner,
}


def export(name: str, backends: list[str]) -> bytes:
    torch.manual_seed(0)
    model, inputs = MODELS[name]()
    with torch.no_grad():
        program = torch.export.export(model.eval(), inputs)
    edge = to_edge_transform_and_lower(
        program,
        partitioner=[PARTITIONERS[name]() for name in backends if name != "undelegated"],
        constant_methods={"sample_inputs": inputs},
    )
    return bytes(edge.to_executorch().buffer)


def main() -> None:
    warnings.simplefilter("ignore", FutureWarning)  # Of PyTorch, about its own code.
    opweave.executorch.define_op("preprocess::tile_crop.out")
    for path in map(Path, sys.argv[1:]):
        print(f"Exporting {path.name}", flush=True)
        name, backends = path.stem.split(".")
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial")
        partial.write_bytes(export(name, backends.split("+")))
        partial.replace(path)


if __name__ == "__main__":
    main()
