"""The benchmark's own logic. Nothing here depends on how fast anything is."""

import json
import shutil
import sys
import time
from types import SimpleNamespace

import numpy as np
import pytest

from bench import __main__ as command
from bench import numpy_peer, publish, report
from bench.measure import MEMCPY, OPWEAVE, Result, WrongResult, measure
from bench.peer import Idiom
from bench.workload import Case, Operands


def tensor(*shape, dtype="float32", **more):
    return {"shape": list(shape), "dtype": dtype, **more}


MIRROR = Case("core", "mirror", "aten::flip.out", [tensor(4, 8), [1]], {})


def peer(make_idiom):
    return SimpleNamespace(NAME="Rival", idioms=lambda operands: [make_idiom(operands)])


def result(workload, ours, lost_to=(), name="case", **peers):
    case = Case(workload, name, MIRROR.op, MIRROR.args, {})
    seconds = {OPWEAVE: ours, MEMCPY: 1.0, **peers}
    return Result(case, 2**20, "run", ["avx2"], seconds, dict.fromkeys(peers, "way"), list(lost_to))


@pytest.mark.parametrize(
    ("op", "args", "out_dtype", "traffic"),
    [
        ("aten::flip.out", [tensor(100), [0]], None, 400),
        ("aten::expand_copy.out", [tensor(1), [100]], None, 400),
        ("aten::_to_copy.out", [tensor(100, dtype="uint8")], "float32", 250),
        ("aten::full_like.out", [tensor(100), 0], None, 200),
        ("aten::gather.out", [tensor(9), 0, tensor(100, dtype="int64", high=9)], None, 400),
    ],
)
def test_traffic_is_half_of_reads_and_writes(op, args, out_dtype, traffic):
    assert Operands(Case("core", "case", op, args, {}, out_dtype)).traffic == traffic


@pytest.mark.parametrize(
    "make_idiom",
    [
        lambda operands: Idiom("unflipped", lambda: np.copyto(operands.out, operands.args[0])),
        lambda operands: Idiom("idle", lambda: None),
    ],
)
def test_a_disagreement_is_never_timed(make_idiom):
    with pytest.raises(WrongResult, match="Rival"):
        measure(MIRROR, [peer(make_idiom)], threads=1, seconds=0)


def test_a_case_is_lost_to_a_faster_peer_only(monkeypatch):
    """On a clock that only opweave's calls and the peer's advance."""
    now = [0.0]

    def taking(seconds, function):
        def run():
            now[0] += seconds
            return function()

        return run

    def clock():
        now[0] += 1e-3
        return now[0]

    def rival(seconds):
        return peer(lambda o: Idiom("way", taking(seconds, next(numpy_peer.idioms(o)).run)))

    bind = command.opweave.bind

    class SlowCall:
        def __init__(self, *args, **kwargs):
            bound = bind(*args, **kwargs)
            self.run, self.trace = taking(1.0, bound), bound.trace

        def __call__(self):
            return self.run()

    monkeypatch.setattr(time, "perf_counter", clock)
    monkeypatch.setattr(command.opweave, "bind", SlowCall)
    assert measure(MIRROR, [rival(0.8)], threads=1, seconds=0).lost_to == ["Rival"]
    assert measure(MIRROR, [rival(0.95)], threads=1, seconds=0).lost_to == []


def test_the_report_shows_means_the_least_lead_and_lost_cases():
    results = [
        result("core", 1.0, PyTorch=4.0, NumPy=8.0),
        result("family", 4.0, ["NumPy"], name="slow one", NumPy=2.0),
    ]
    text = report.full_report(report.Run(results, {"PyTorch": "1", "NumPy": "2"}, threads=1))
    assert "| core and family | 2 | 0.50 | 0.25 (on 1) | 0.25 |" in text
    assert "| core and family | 4.00, least 4.00 | 2.00, least 0.50 | 1.41, least 0.50 |" in text
    assert "takes 2.00 times as long as NumPy" in text


def test_publishing_replaces_the_figures_and_keeps_the_prose(tmp_path, monkeypatch):
    shutil.copy(publish.DOCS / "performance.md", tmp_path)
    before = (tmp_path / "performance.md").read_text(encoding="utf-8")
    monkeypatch.setattr(publish, "DOCS", tmp_path)
    results = [result(workload, 1.25, PyTorch=5.0) for workload in ("core", "models")]
    publish.publish(*(report.Run(results, {"PyTorch": "1"}, threads) for threads in (1, 2)), "")
    text = (tmp_path / "performance.md").read_text(encoding="utf-8")
    assert "| core and family | 1 | 0.80 | 0.20 |" in text
    assert text.endswith(before[before.index("<!-- bench: chains -->") :])
    assert "| cliffs |" not in text
    assert "case `flip(" in (tmp_path / "performance-cases.md").read_text(encoding="utf-8")
    assert {path.stem for path in tmp_path.glob("*.png")} == {"performance", "performance-cases"}


def test_the_command_writes_a_table_and_a_chart(tmp_path, monkeypatch, capsys):
    options = ["--name", "vit patches|rotary halves", "--peers", "numpy", "--seconds", "0.001"]
    monkeypatch.setattr(sys, "argv", ["bench", *options, "--out", str(tmp_path)])
    command.main()
    assert "2/2 rotary halves" in capsys.readouterr().out
    assert "vit patches `tile_crop(" in (tmp_path / "threads-1.md").read_text(encoding="utf-8")
    assert len(json.loads((tmp_path / "threads-1.json").read_text())["results"]) == 2
    assert (tmp_path / "threads-1.png").read_bytes().startswith(b"\x89PNG")
