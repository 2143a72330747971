"""Times the chains of workloads/pipelines.py: fused, op by op, and in each peer."""

import argparse
import logging
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import geometric_mean
from typing import Any

import opweave
import torch
from torch.fx.experimental.proxy_tensor import make_fx
from torch.utils._pytree import tree_leaves

from .measure import MEMCPY, OPWEAVE, Runner, WrongResult, close, keep_freed_memory, memcpy_of, race
from .peer import Idiom
from .publish import fill_in, write_page
from .report import duration, table
from .workloads.pipelines import GROUPS, PIPELINES

UNFUSED = "op by op"
_PREPARATIONS = 50


def _as_module(function: Callable[..., Any]) -> Any:
    return type("Chain", (torch.nn.Module,), {"forward": lambda _, *inputs: function(*inputs)})()


def _eager(function: Any, inputs: Sequence[Any], threads: int) -> Idiom:
    return Idiom("eager", partial(function, *inputs), tree_leaves)


def _inductor(function: Any, inputs: Sequence[Any], threads: int) -> Idiom:
    """Without Dynamo, and so without its guards."""
    from torch._inductor import compile, cpu_vec_isa

    if not cpu_vec_isa.pick_vec_isa():
        raise SystemExit("error: Inductor would emit scalar code. Preload libsleef.so.3.")
    graph = make_fx(lambda *given: tree_leaves(function(*given)))(*inputs)
    return Idiom("compiled", partial(compile(graph, list(inputs)), *inputs), tree_leaves)


def _onnx_runtime(function: Any, inputs: Sequence[Any], threads: int) -> Idiom:
    import onnxruntime

    model = torch.onnx.export(_as_module(function).eval(), tuple(inputs), verbose=False)
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.force_spinning_stop", "1")  # Others take turns.
    session = onnxruntime.InferenceSession(model.model_proto.SerializeToString(), options)
    outputs = [torch.zeros_like(result) for result in tree_leaves(function(*inputs))]
    binding = session.io_binding()
    for bind, ends, tensors in (
        (binding.bind_ortvalue_input, session.get_inputs(), inputs),
        (binding.bind_ortvalue_output, session.get_outputs(), outputs),
    ):
        for end, tensor in zip(ends, tensors, strict=True):
            bind(end.name, onnxruntime.OrtValue.ortvalue_from_numpy(tensor.numpy()))
    return Idiom("bound", partial(session.run_with_iobinding, binding), lambda _: outputs)


PEERS = {"PyTorch": _eager, "Inductor": _inductor, "ONNX Runtime": _onnx_runtime}


@dataclass(frozen=True)
class Chain:
    name: str
    graph: opweave.Graph
    runners: list[Runner]


@dataclass(frozen=True)
class Timing:
    name: str
    seconds: dict[str, float]
    preparing: float
    passes: int

    @property
    def best_peer(self) -> float | None:
        return min((self.seconds[peer] for peer in PEERS if peer in self.seconds), default=None)


def set_up(name: str, peers: Sequence[str], threads: int) -> Chain:
    """Builds each contender, and holds it to PyTorch's result."""
    function, make_inputs = PIPELINES[name]
    inputs = make_inputs()
    expected = tree_leaves(function(*inputs))
    program = torch.export.export(_as_module(function), inputs)
    graphs = {
        OPWEAVE: opweave.Graph.from_exported(program),
        UNFUSED: opweave.Graph.from_exported(program, fuse=False),
    }
    out = [torch.zeros_like(result) for result in expected]
    runners = [
        Runner(contender, Idiom("bind", graph.bind(*inputs, out=out), tree_leaves), threads)
        for contender, graph in graphs.items()
    ]
    for peer in peers:
        try:
            runners.append(Runner(peer, PEERS[peer](function, inputs, threads), threads))
        except Exception as error:
            if peer != "ONNX Runtime" or isinstance(error, ImportError):
                raise
            print(f"{peer} cannot run {name}: {str(error).splitlines()[0]}")
    for runner in runners:
        for result in out:
            result.zero_()
        assert runner.idiom.results is not None
        results: Sequence[Any] = runner.idiom.results(runner.idiom.run())
        if not all(close(a.numpy(), b.numpy()) for a, b in zip(results, expected, strict=True)):
            raise WrongResult(f"{runner.contender} and PyTorch disagree on {name}")

    written = sum(result.nbytes for result in expected)
    read = written if GROUPS[name] == "movement" else sum(given.nbytes for given in inputs)
    runners.append(Runner(MEMCPY, Idiom("memcpy", memcpy_of((read + written) // 2)), threads))
    return Chain(name, graphs[OPWEAVE], runners)


def time_chain(chain: Chain, seconds: float) -> Timing:
    best = {runner.contender: runner.best for runner in race(chain.runners, seconds)}
    preparing = chain.graph._variants[0].program.time_preparing(_PREPARATIONS)
    return Timing(chain.name, best, preparing, chain.graph.explain().count("\npass "))


def _ratios(timing: Timing, rivals: Sequence[str]) -> Iterator[float | None]:
    seconds, peer = timing.seconds, timing.best_peer
    for contender in (OPWEAVE, *rivals):
        yield seconds[MEMCPY] / seconds[contender] if contender in seconds else None
    yield peer and peer / seconds[OPWEAVE]
    yield timing.preparing / seconds[OPWEAVE]


def report(timings: Sequence[Timing], peers: Sequence[str]) -> str:
    """Each contender's speed as a share of memcpy's, and then how the fused chain compares."""
    rivals = [UNFUSED, *peers]
    ratios = [list(_ratios(timing, rivals)) for timing in timings]
    known = [[ratio for ratio in column if ratio] for column in zip(*ratios, strict=True)]
    ratios.append([geometric_mean(column) if column else None for column in known])
    leads = [[t.name, str(t.passes), duration(t.seconds[OPWEAVE])] for t in timings]
    return table(
        ["Chain", "Passes", "Time", "Fused", *rivals, "Times the best peer", "Preparing, in runs"],
        [
            [*lead, *(f"{ratio:.2f}" if ratio else "" for ratio in row)]
            for lead, row in zip([*leads, ["Geometric mean", "", ""]], ratios, strict=True)
        ],
    )


def report_growth() -> str:
    """What preparing a long chain costs for each node."""

    ops: Any = opweave.ops  # Its stubs are made when the package is built.

    def chain(x: Any, nodes: int) -> Any:
        for _ in range(nodes // 4):
            x = ops.relu(ops.flip(ops.add(ops.view_copy(x, [8, 64]), 1.5), [1]))
        return x

    rows = []
    for nodes in (100, 1000, 10_000):
        program = opweave.Graph(chain, torch.ones(8, 64), nodes)._variants[0].program
        rows.append([f"{nodes:,}", duration(program.time_preparing(5) / nodes)])
    return table(["Nodes", "Preparing, for each"], rows)


def publish(tables: dict[str, str], growth: str) -> None:
    parts = [f"## {title}\n\n{text}" for title, text in (*tables.items(), ("Long chains", growth))]
    write_page(
        "performance-chains.md", "Performance of chains", "bench/run pipelines --publish", parts
    )

    def figures(text: str, row: int) -> list[str]:
        return [cell.strip() for cell in text.splitlines()[row].split("|")[4:-1]]

    means = [[title, *figures(text, -1)] for title, text in tables.items()]
    fill_in({"chains": table(["", *figures(tables["Threads: 1"], 0)], means)})


def use_threads(count: int) -> None:
    torch.set_num_threads(count)
    opweave.set_num_threads(count)


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run pipelines", description=__doc__)
    add = parser.add_argument
    add("--name", metavar="REGEX", default="", help="only the chains whose name has a match")
    add("--threads", type=int, default=1, help="for opweave and its peers (default: 1)")
    add("--peers", nargs="*", choices=PEERS, default=list(PEERS), help="default: all")
    add("--seconds", type=float, default=0.2, help="for each chain and contender (default: 0.2)")
    add("--publish", action="store_true", help="run on one and two threads, and update the docs")
    options = parser.parse_args()
    if options.publish and (options.name or options.threads != 1):
        parser.error("--publish runs every chain, on one thread and on two")
    names = [name for name in PIPELINES if re.search(options.name, name)]
    if not names:
        parser.error("no chain matches")

    warnings.simplefilter("ignore")
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    torch.set_grad_enabled(False)
    keep_freed_memory()
    tables = {}
    for threads in (1, 2) if options.publish else (options.threads,):
        use_threads(threads)
        chains = [set_up(name, options.peers, threads) for name in names]
        tables[f"Threads: {threads}"] = report(
            [time_chain(chain, options.seconds) for chain in chains], options.peers
        )
    print(*tables.values(), growth := report_growth(), sep="\n")
    if options.publish:
        publish(tables, growth)


if __name__ == "__main__":
    main()
