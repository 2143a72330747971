"""Where the time of an ExecuTorch program goes: `opweave profile`."""

import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from ._backend import register_backend
from ._native import Error, list_ops

_DELEGATES, _OURS, _OTHERS = "Delegates", "Ops that opweave has", "Other ops"
_EVENTS = ("OPERATOR_CALL", "DELEGATE_CALL")


@dataclass
class _Line:
    calls: int = 0
    seconds: float = 0


def profile(path: Path, method_name: str, runs: int) -> str:
    """Runs a method on inputs of zeros, and gives each instruction's median time, by kind."""
    try:
        from executorch.devtools.etdump.serialize import deserialize_from_etdump_flatcc
        from executorch.exir._serialize._program import deserialize_pte_binary
    except ImportError as error:
        raise Error(f"profiling needs ExecuTorch: `pip install executorch` ({error})") from None
    data = path.read_bytes()
    if data[4:6] != b"ET":
        raise Error(f"{path} is not an ExecuTorch program")
    try:
        plans = {plan.name: plan for plan in deserialize_pte_binary(data).program.execution_plan}
        if method_name not in plans:
            raise Error(f"{path} has no method {method_name}, but {', '.join(plans)}")
        dump = deserialize_from_etdump_flatcc(_run(data, plans[method_name], runs))
    except (RuntimeError, ValueError) as error:
        raise Error(f"ExecuTorch cannot run {path}: {error}") from None

    times: dict[tuple[int, int], list[float]] = defaultdict(list)
    for run in dump.run_data:
        for event in (each.profile_event for each in run.events or []):
            if event is not None and event.name in _EVENTS:
                place = (event.chain_index, event.instruction_id)
                times[place].append((event.end_time - event.start_time) * 1e-9)
    groups: dict[str, dict[str, _Line]] = {
        g: defaultdict(_Line) for g in (_DELEGATES, _OURS, _OTHERS)
    }
    for (chain, instruction), seconds in times.items():
        group, name = _classify(plans[method_name], chain, instruction)
        groups[group][name].calls += 1
        groups[group][name].seconds += median(seconds)
    return _report(groups)


def _run(data: bytes, plan: Any, runs: int) -> bytes:
    """The profiler's dump."""
    import torch
    from executorch.exir.tensor import get_scalar_type
    from executorch.runtime import Runtime

    if any(delegate.id == "OpweaveBackend" for delegate in plan.delegates):
        register_backend()

    def zeros(value: Any) -> Any:
        if not hasattr(value, "sizes"):
            return next(iter(vars(value).values()), None)
        dtype = get_scalar_type(value.scalar_type)
        return torch.empty_permuted(value.sizes, list(value.dim_order), dtype=dtype).zero_()

    program = Runtime.get().load_program(data, enable_etdump=True, debug_buffer_size=0)
    method = program.load_method(plan.name)
    inputs = [zeros(plan.values[k].val) for k in plan.inputs]
    for _ in range(runs):
        method.execute(inputs)
    with tempfile.TemporaryDirectory() as folder:
        program.write_etdump_result_to_file(f"{folder}/dump", f"{folder}/debug")
        return Path(folder, "dump").read_bytes()


def _classify(plan: Any, chain: int, instruction: int) -> tuple[str, str]:
    call = plan.chains[chain].instructions[instruction].instr_args
    if hasattr(call, "delegate_index"):
        return _DELEGATES, plan.delegates[call.delegate_index].id
    op = plan.operators[call.op_index]
    name = f"{op.name}.{op.overload}".rstrip(".")
    return _OURS if name in list_ops() else _OTHERS, name


def _report(groups: dict[str, dict[str, _Line]]) -> str:
    total = sum(line.seconds for lines in groups.values() for line in lines.values())

    def row(title: str, calls: int, seconds: float) -> str:
        return f"{title:<52}{calls:>6}{seconds * 1e3:>10.3f}{seconds / (total or 1):>7.0%}"

    rows = [f"{'':<52}{'calls':>6}{'ms':>10}{'share':>7}"]
    for group, lines in groups.items():
        own = lines.values()
        rows.append(row(group, sum(x.calls for x in own), sum(x.seconds for x in own)))
        ranked = sorted(lines.items(), key=lambda item: -item[1].seconds)
        rows += [row(f"  {name}", line.calls, line.seconds) for name, line in ranked]
    ours = sum(line.seconds for line in groups[_OURS].values())
    if 0 < ours < total:
        most = total / (total - ours)
        rows.append(f"\nIf opweave's ops took no time, it would be {most:.2f} times as fast.")
    elif ours == 0:
        rows.append("\nNothing is left for opweave to speed up.")
    return "\n".join(rows)
