"""Estimates the cycles of the main NEON kernels' inner loops with llvm-mca, and prints a table.

Usage: python3 bench/neon_cycles.py BUILD, where BUILD is a folder of objects for AArch64.
"""

import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

CPUS = {"Cortex-A55": "cortex-a55", "Cortex-A76": "cortex-a76"}
_ITERATIONS = 200
_REGISTER_BYTES = {"q": 16, "v": 16, "d": 8, "x": 8, "s": 4, "w": 4, "h": 2, "b": 1}
_BRANCH = re.compile(r"(b|b\.\w+|cbn?z|tbn?z)\s.*?([0-9a-f]+) <")


@dataclass(frozen=True)
class Kernel:
    title: str
    function: str
    width: int
    """Of the elements that it stores, or if it `reduces`, of those that it loads."""
    reduces: bool = False


KERNELS = (
    Kernel("Transposition of bytes", "along_source_even_1", 1),
    Kernel("Transposition of float16", "along_source_even_2", 2),
    Kernel("Transposition of float32", "lines_along_source_4", 4),
    Kernel("Transposition of float64", "lines_along_source_8", 8),
    Kernel("Transposition of RGB bytes", "triples_of_1", 4),  # It stores 16 bytes for 4 pixels.
    Kernel("Reversal of bytes", "reverse", 1),
    Kernel("RGB bytes to planes", "even_3_to_3", 1),
    Kernel("Every sixth int16", "even_6_to_1", 2),
    Kernel("Blend of float32", "blend_4", 4),
    Kernel("Gather of float32", "gather_4_by_int64", 4),
    Kernel("Scan of int64 indices", "owi_scan_simd", 8, reduces=True),
    Kernel("Cast of bytes to float32", "cast_uint8_to_float32", 4),
    Kernel("Sum of float32", "owi_add_f32_along_simd", 4, reduces=True),
    Kernel("Maximum of float32", "owi_max_f32_along_simd", 4, reduces=True),
    Kernel("exp of float32", "owi_map_exp_f32_simd", 4),
    Kernel("sigmoid of float32", "owi_map_sigmoid_f32_simd", 4),
)


def _output(*command: str | Path, given: str = "") -> str:
    return subprocess.run(command, input=given, capture_output=True, text=True, check=True).stdout


def _instructions(library: Path, function: str) -> dict[int, str]:
    listing = _output(
        "llvm-objdump", "--no-show-raw-insn", f"--disassemble-symbols={function}", library
    )
    lines = re.findall(r"^ +([0-9a-f]+):\s+([^/\n]+)", listing, re.MULTILINE)
    if not lines:
        sys.exit(f"error: {library} has no AArch64 function called {function}")
    return {int(address, 16): text.replace("0x", "", "<" in text) for address, text in lines}


def _loops(code: dict[int, str]) -> list[list[str]]:
    """The instructions from the target of each backward branch to it, without the branches."""
    targets = {at: int(found[2], 16) for at in code if (found := _BRANCH.match(code[at]))}
    return [
        [text for at, text in code.items() if start <= at < end and at not in targets]
        for end, start in targets.items()
        if start < end
        and not any(start <= to < at < end for at, to in targets.items())
        and not any(re.match(r"bl|ret", text) for at, text in code.items() if start <= at < end)
    ]


def _bytes_moved(loop: list[str], direction: str) -> int:
    accesses = (text for text in loop if text.startswith(direction) and "[sp" not in text)
    return sum(
        _REGISTER_BYTES[register]
        for text in accesses
        for register in re.findall(r"\b([qvdxswhb])\d", text.partition("[")[0])
    )


def _cycles(loop: list[str], cpu: str) -> float:
    options = ("-mtriple=aarch64", f"-mcpu={cpu}", f"-iterations={_ITERATIONS}")
    report = _output("llvm-mca", *options, given="\n".join([*loop, "b.ne 0"]))
    return int(re.findall(r"Total Cycles:\s+(\d+)", report)[0]) / _ITERATIONS


def main(build: str) -> None:
    print(f"| Cycles for an element | {' | '.join(CPUS)} |\n|---|{'--:|' * len(CPUS)}")
    for kernel in KERNELS:
        direction = "ld" if kernel.reduces else "st"
        loops = _loops(_instructions(Path(build, "libopweave.a"), kernel.function))
        loop = max(loops, key=lambda loop: (_bytes_moved(loop, direction), -len(loop)))
        elements = _bytes_moved(loop, direction) / kernel.width
        cells = (f"{_cycles(loop, cpu) / elements:.2f}" for cpu in CPUS.values())
        print(f"| {kernel.title} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
