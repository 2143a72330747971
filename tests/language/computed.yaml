# The corners of `compute` that no shipped op reaches. Each example is worked out from the docs.
version: 1

ops:
  - schema: "test::widened.out(Tensor self, int n, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Nothing wraps before it is stored, and a large int makes the working dtype int64.
    dtypes: {self: [uint8, int8], out: int32}
    shape: self.shape
    compute: out[i] = (self[i] * 2 + n) // 3
    examples:
      - {self: {data: [200], dtype: uint8}, n: 2, out: [134]}
      - {self: {data: [1], dtype: int8}, n: 6000000001, out: [2000000001]}

  - schema: "test::high_bits.out(Tensor self, Scalar scale, *, Tensor(a!) out) -> Tensor(a!)"
    doc: A bit operation among floats.
    dtypes: {out: float32}
    shape: self.shape
    compute: out[i] = (self[i] >> 4 & 7) * scale + (~self[i] & 1)
    examples:
      - {self: {data: [50], dtype: int16}, scale: 0.5, out: [2.5]}
      - {self: [1.5], scale: 1, refused with: cannot be computed in float32}

  - schema: "test::where_equal.out(Tensor self, Tensor keys, int key, *, Tensor(a!) out) -> Tensor(a!)"
    doc: A comparison of another tensor is not rounded to the floats around it.
    dtypes: {self: floating, keys: int64, out: self}
    shape: self.shape
    compute: out[i] = self[i] if keys[i] == key and i[0] < 3 else -inf
    examples:
      - {self: [1, 2, 3, 4], keys: [16777216, 16777217, 0, 16777217], key: 16777217, out: [-.inf, 2, -.inf, -.inf]}

  - schema: "test::positions.out(int rows, int columns, float base=100, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Floats of coordinates, also through a function.
    dtypes: {out: float32}
    let:
      rate(x): exp(-(x // 2) * log(base) / columns)
    checks:
      - 1 <= base <= 1.0e+6: base must be from 1 to a million
    shape: [rows, columns]
    compute: out[i] = sin(i[0] * rate(i[1]) * pi) if i[1] % 2 == 0 else i[0] + 0.5
    examples:
      - {rows: 2, columns: 4, base: 16, out: [[0, 0.5, 0, 0.5], [0, 1.5, 1, 1.5]]}

  - schema: "test::one_hot.out(Tensor self, int classes, *, Tensor(a!) out) -> Tensor(a!)"
    dtypes: {self: index_types, out: uint8}
    shape: self.shape + [classes]
    compute: out[i] = self[i[:-1]] == i[-1]
    examples:
      - {self: [2, 0], classes: 3, out: [[0, 0, 1], [1, 0, 0]]}

  - schema: "test::sides.out(Tensor self, Tensor? other, bool a, bool b, *, Tensor(a!) out) -> Tensor(a!)"
    doc: More ways through its conditionals than get a kernel each.
    like: unary_floating
    compute: |
      x = self[i]
      out[i] = ((x * 2 if a else 0.1) * 3 + (-x if b else x * x) + (1 if other is None else other[i] / 2)
                + (other is not None and other[i] > 0))
    examples:
      - {self: [2], other: null, a: false, b: false, out: [5.3]}
      - {self: [2], other: [4], a: true, b: true, out: [13]}

  - schema: "test::peaks.out(Tensor self, *, Tensor(a!) out, Tensor(b!) where) -> (Tensor(a!), Tensor(b!))"
    dtypes: {out: self, where: int64}
    checks:
      - self.rank == 1: self must be a vector
    shape: self.shape
    compute: |
      value, position = max((self[k] for k in range(max(i[0] - 1, 0), min(i[0] + 2, self.numel))), at=k)
      out[i] = value
      where[i] = position
    examples:
      - {self: [3, 1, 3, 7], out: [[3, 3, 7, 7], [0, 0, 3, 3]]}

  - schema: "test::mark_least.out(Tensor self, int[] dims, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Conditions that are reduced over the loop's own dimensions.
    dtypes: {out: int64}
    checks:
      - self.rank > 0: self must have a dimension
    shape: self.shape
    compute: |
      least = self[i] == min(self[i], over=dims)
      out[i] = sum(least, over=dims) * least + 10 * all(self[i], over=dims)
    examples:
      - {self: [[1, 1, 2], [0, 5, 5]], dims: [-1], out: [[12, 12, 10], [1, 0, 0]]}

  - schema: "test::product.out(Tensor a, Tensor b, *, Tensor(a!) out) -> Tensor(a!)"
    doc: One reduction inside another over the same range.
    dtypes: {a: [int32, float32], b: a, out: a}
    checks:
      - a.rank == 2 and b.shape == [a.shape[1], a.shape[1]] and a.shape[1] < 20: b must be a small square that fits a
    shape: "[a.shape[0]]"
    compute: out[i] = sum(a[i[0], j] * sum(b[j, k] for k in range(b.shape[0])) for j in range(b.shape[0]))
    examples:
      - {a: [[1, 2]], b: [[1, 2], [3, 4]], out: [17]}

  - schema: "test::lower_sums.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: A window with an `if`, in a loop of its own.
    dtypes: {out: float64}
    checks:
      - self.rank == 2: self must be a matrix
    shape: "[self.shape[0]]"
    compute: |
      for r in range(self.shape[0]):
        out[r] = sum(self[r, c] for c in range(self.shape[1]) if c <= r)
    examples:
      - {self: [[1, 2], [3, 4]], out: [1, 7]}

  - schema: "test::total_of.out(Tensor[] tensors, *, Tensor(a!) out) -> Tensor(a!)"
    dtypes: {tensors: float32, out: float32}
    shape: broadcast_shapes(t.shape for t in tensors)
    compute: out[i] = sum(t[i] for t in tensors)
    examples:
      - {tensors: [[1, 2], [10]], out: [11, 12]}

  - schema: "test::halve_(Tensor(a!) self) -> Tensor(a!)"
    dtypes: {self: floating}
    compute: out[i] = self[i] / 2
    examples:
      - {self: [1, 4], out: [0.5, 2]}
