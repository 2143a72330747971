"""Writes a schema of seeded random formulas, whose generated tests hold plans to reference loops.

Usage: random_formulas.py OUTPUT [SEED [COUNT]]
"""

import random
import sys
from pathlib import Path

HEAD = """version: 1
patterns:
  random:
    dtypes: {self: [uint8, float32], index: [int8, int32, int64], out: self}
    let:
      row(y): y % self.shape[0]
      column(x): clamp(x, 0, self.shape[1] - 1)
      listed(k): int(index[k % index.numel])
      small(x): floor(x % 16) if abs(x) < 1000 else 3
    checks:
      - self.rank == 2 and 0 < self.numel <= 4096: self must be a small matrix
      - index.rank == 1 and index.numel > 0: index must be a vector
    shape: self.shape + [3]
ops:
"""
ARGUMENTS = "Tensor self, Tensor index, int a, int b, *, Tensor(a!) out"


class Formulas:
    key = "copy"

    def __init__(self, seed):
        self.random = random.Random(seed)

    def number(self):
        return self.random.choice(["1", "2", "3", "5", "-2", "-1", "a", "b", "self.shape[1]"])

    def divisor(self):
        return self.random.choice(["2", "3", "4", "-3", "(abs(a) + 1)", "self.shape[0]"])

    def integer(self, depth):
        if depth == 0:
            return self.random.choice(["i[0]", "i[1]", "i[1]", "i[2]", "i[0]", self.number()])
        x, y = self.integer(depth - 1), self.integer(self.random.randrange(depth))
        return self.random.choice(
            [
                f"({x} + {y})",
                f"({x} - {y})",
                f"({x} * {self.number()} + {y})",
                f"({x} // {self.divisor()})",
                f"({x} % {self.divisor()})",
                f"{self.random.choice(['min', 'max'])}({x}, {y})",
                f"abs({x})",
                f"({x} if {self.condition(depth - 1)} else {y})",
                self.random.choice([f"listed({x})", f"({x} & 5)", f"int({x} * 0.7)"]),
            ]
        )

    def condition(self, depth):
        operator = self.random.choice(["<", "<=", ">", ">=", "==", "!="])
        return f"{self.integer(depth)} {operator} {self.integer(0)}"

    def element(self):
        return f"self[row({self.integer(2)}), column({self.integer(2)})]"

    def formula(self):
        value = self.element()
        if self.random.random() < 0.4:
            value += f" if {self.condition(1)} else {self.random.choice(['7', 'self[i[:2]]'])}"
        if self.random.random() < 0.6:
            return [f"out[i] = {value}"]
        target = f"out[row({self.integer(1)}), column({self.integer(2)}), {self.integer(1)} % 3]"
        store = self.random.choice(["=", "=", "+="])
        return ["out[i] = 1", "for i in coords(out.shape):", f"  {target} {store} {value}"]


class BatchFormulas(Formulas):
    """These store a number that varies, so they go by batches of points however small the call."""

    def integer(self, depth):
        if depth == 0 or self.random.random() < 0.5:
            return super().integer(depth)
        x, y = self.integer(depth - 1), self.integer(self.random.randrange(depth))
        return self.random.choice(
            [
                f"({x} {self.random.choice('*^|&')} {y})",
                f"({x} {self.random.choice(['<<', '>>'])} ({y} & 3))",
                f"({x} {self.random.choice(['//', '%'])} ({y} | 1))",
                f"int({self.random.choice(['floor', 'round', 'ceil'])}({x} / 4 - {y} * 0.5))",
                f"sum({x} >> k for k in range(3))",
                f"sum(k for k in range({x} % 4))",
                f"[3, -1, 4, 1][{x} % 4]",
            ]
        )

    def condition(self, depth):
        first, second = super().condition(depth), super().condition(0)
        return self.random.choice([first, f"{first} and {second}", f"not {first} or {second}"])

    def formula(self):
        value = f"{self.element()} if {self.condition(1)} else {self.integer(2)} + i[1] & 63"
        if self.random.random() < 0.5:
            return [f"out[i] = {value}"]
        store = f"out[row({self.integer(2)}), i[1], i[2]] {self.random.choice(['=', '+='])} {value}"
        guard = f"if {self.condition(1)}:"
        return ["out[i] = 1", "for i in coords(out.shape):", f"  {guard}", f"    {store}"]


class ComputeFormulas(Formulas):
    """Their values are whole and small, so that sums are exact in any order."""

    key = "compute"

    def __init__(self, seed):
        super().__init__(seed)
        self.window_names = []
        self.rows = None

    def integer(self, depth):
        if self.window_names and self.random.random() < 0.4:
            name = self.random.choice(self.window_names)
            return name if depth == 0 else f"({super().integer(depth - 1)} + {name})"
        return super().integer(depth)

    def condition(self, depth):
        return f"{super().condition(depth)} + 1"  # C compilers warn of `k < k`.

    def leaf(self):
        y, x = f"row({self.integer(1)})", f"column({self.integer(1)})"
        return self.random.choice(
            [
                f"small(self[{y}, {x}])",
                f"small(self[{y}, {x}]).to({self.random.choice(['int8', 'int64', 'float64'])})",
                f"small(self[{y}, column(int(small(self[i[:2]]) / 2))])",
                f"small(flat([self, index][{self.integer(1)} % 2])[0])",
                f"({self.integer(1)} % 7 * 0.5)",
            ]
        )

    def value(self, depth):
        if depth == 0:
            return self.leaf()
        kind = self.random.choice([self.arithmetic, self.choice, self.window, self.along_row])
        return kind(depth - 1)

    def arithmetic(self, depth):
        operator = self.random.choice("+-")
        return f"({self.value(depth)} {operator} {self.leaf()} * ({self.condition(0)}))"

    def choice(self, depth):
        other = self.random.choice(["0", "2.5", self.leaf()])
        return f"({self.value(depth)} if {self.condition(1)} else {other})"

    def window(self, depth):
        name, size = f"k{len(self.window_names)}", self.integer(1)
        longest = 3 if self.window_names else self.random.choice([3, 5, 20])
        source = self.random.choice(
            [
                f"range({size} % {longest})",
                f"range({longest} * 2)",
                f"range({size} % 4, -2, -2)",
                f"[{size} % 5, 2, 0]",
            ]
        )
        self.window_names.append(name)
        rows, self.rows = self.rows, None
        test = self.random.choice(["", f" if {self.condition(1)}"])
        terms = f"{self.value(depth)} for {name} in {source}{test}"
        self.window_names.pop()
        self.rows = rows
        return self.reduction(terms)

    def along_row(self, depth):
        if self.rows is None:
            return self.window(depth)
        return self.reduction(self.value(depth), f", over={self.rows}")

    def reduction(self, terms, over=""):
        kind = self.random.choice(["sum", "sum", "max", "min", "any", "all", "argmax", "argmin"])
        at = ", at=i[0] * 9999 + i[1] * 3 + i[2]" if over and kind.startswith("arg") else ""
        return f"clamp({kind}({terms}{over}{at}), -999, 999)"

    def formula(self):
        self.rows = self.random.choice([None, None, "1", "[0, 2]", "[0, 1]"])
        return [f"x = {self.value(2)}", f"out[i] = (x + {self.value(1)}).to(int32) & 127"]


def main(output, seed=1, count=40):
    kinds = (Formulas(int(seed)),) * 2 + (BatchFormulas(int(seed)), ComputeFormulas(int(seed)))
    lines = []
    for k in range(int(count)):
        formulas = kinds[k % len(kinds)]
        lines += [f'  - schema: "random::formula{k}.out({ARGUMENTS}) -> Tensor(a!)"']
        lines += ["    like: random", f"    {formulas.key}: |"]
        lines += [f"      {line}" for line in formulas.formula()]
    text = HEAD + "\n".join(lines) + "\n"
    if not Path(output).exists() or Path(output).read_text() != text:
        Path(output).write_text(text)


if __name__ == "__main__":
    main(*sys.argv[1:])
