# Formulas that boxes may not suit, and so have batches. Each example is worked out from the docs.
version: 1

patterns:
  matrix:
    dtypes: {self: [int16, float16, float32, float64], out: self}
    let:
      h, w: self.shape
    shape: self.shape

ops:
  - schema: "test::curve.out(Tensor self, Tensor table, *, Tensor(a!) out) -> Tensor(a!)"
    doc: An index that is computed, and checked before anything is written.
    dtypes: {table: float32, out: table}
    shape: self.shape
    compute: out[i] = flat(table)[int(self[i] * 2)]
    examples:
      - {self: [0, 0.75, 1], table: [5, 6, 7], out: [5, 6, 7]}
      - {self: [0, 1.5], table: [5, 6, 7], refused with: "3"}
      - {self: [0, .nan], table: [5, 6, 7], refused with: nan}

  - schema: "test::wrapped_pick.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: An int of an element of any dtype, within what has no kernel.
    dtypes: {out: int64}
    shape: self.shape
    compute: out[i] = first((k for k in range(3) if int(self[i].to(self.dtype)) % 4 == k), 9)
    examples:
      - {self: [5, 2, 7], out: [1, 2, 9]}
      - {self: {data: [1, 18446744073709551615], dtype: uint64}, refused with: int}

  - schema: "test::box_sum.out(Tensor self, int r, *, Tensor(a!) out) -> Tensor(a!)"
    doc: A window with an `if`, which cuts long batches short.
    like: matrix
    checks:
      - 0 <= r <= 2: r must be small
    compute: |
      out[y, x] = sum(self[y + a - r, x + b - r].to(int8) for a, b in coords([2 * r + 1, 2 * r + 1])
                      if 0 <= y + a - r < h and 0 <= x + b - r < w)
    examples:
      - {self: [[1, 2, 3], [4, 5, 6]], r: 1, out: [[12, 21, 16], [12, 21, 16]]}

  - schema: "test::padded_peak.out(Tensor self, Tensor other, *, Tensor(a!) out, Tensor(b!) where) -> (Tensor(a!), Tensor(b!))"
    doc: Terms of two dtypes, and windows that are empty for some points.
    dtypes: {self: [int8, int32, int64, float32], other: [uint8, float32, float64], out: float64, where: int64}
    let:
      term(x, k): self[x - k] if (x + k) % 3 != 2 else flat(other)[0]
    checks:
      - self.rank == 1 and other.numel > 0: self must be a vector
    shape: self.shape
    compute: |
      peak = max(term(x, k) for k in range(x % 4))
      out[x,] = peak
      where[x,] = argmax(term(x, k) for k in range(x % 4))
    examples:
      - {self: {data: [9, 2, 3, 1, 0, 7], dtype: int8}, other: [-4294967296], out: [[-.inf, 2, 2, 3, -.inf, -4294967296], [0, 0, 1, 1, 0, 0]]}
      - {self: {data: [0, 16777217, 0], dtype: int32}, other: [0.5], out: [[-.inf, 16777217, 16777216], [0, 0, 1]]}

  - schema: "test::segment_means.out(Tensor self, Tensor ends, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Windows whose lengths are looked up.
    dtypes: {self: [uint8, float32], ends: int64, out: float32}
    let:
      end(k): clamp(ends[k], 0, self.numel) if k >= 0 else 0
    checks:
      - ends.rank == 1: ends must be a vector
    shape: ends.shape
    compute: out[s,] = mean(flat(self)[k] for k in range(int(end(s - 1)), int(end(s))))
    examples:
      - {self: [1, 2, 3, 5], ends: [1, 1, 4], out: [1, .nan, 3.3333333]}

  - schema: "test::causal_shares.out(Tensor self, int dim, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Rows whose values change sides, and a reduction that only some rows may make.
    like: matrix
    dtypes: {out: float64}
    compute: |
      column = x
      seen = self[y, column].to(int8) if column <= y + w // 2 else 0
      above = max(self[y - 1, column], over=dim % 2) if y > 0 and dim % 2 == 1 else 0
      out[y, x] = seen / max(sum(abs(seen), over=dim % 2), 1) if x > 0 else above
    examples:
      - {self: [[1, 3, 9], [2, 2, 4]], dim: 1, out: [[0, 0.75, 0], [9, 0.25, 0.5]]}

  - schema: "test::spin_(Tensor(a!) self, Tensor[] others) -> Tensor(a!)"
    doc: Points are put off, and slots run out, while their input is being overwritten.
    dtypes: {self: [int32, float32], others: [uint8, int32, float32]}
    let:
      pick(k): flat(others[k % len(others)])[k % others[k % len(others)].numel].to(int8)
      many(k): pick(k) + pick(k ^ 1) + pick(k ^ 2) + pick(k ^ 3) + pick(k ^ 4) + pick(k ^ 5) + pick(k ^ 6) + pick(k ^ 7) + pick(k ^ 8)
    checks:
      - len(others) > 0 and all(t.numel > 0 for t in others): there must be others
    compute: |
      k = sum(i)
      step = 1 if k % 3 == 0 else (many(k) * 2).to(float32)
      out[i] = self[i] + step
    examples:
      - {self: [1, 2], others: [[1]], out: [2, 20]}

  - schema: "test::spread_doubled.out(Tensor self, Tensor shift, *, Tensor(a!) out) -> Tensor(a!)"
    doc: A scatter of what is computed, and a number that is not affine.
    like: matrix
    dtypes: {shift: int64}
    checks:
      - shift.shape == [h] and w > 0: shift must have an element for each row
    compute: |
      for y, x in coords(self.shape):
        out[y, (x + shift[y] % w) % w] = self[y, x] * 2 + (x ^ y)
    examples:
      - {self: [[1, 2], [3, 4]], shift: [1, 0], out: [[5, 2], [7, 8]]}

  - schema: "test::best_block.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: One reduction within another, with the position counted over two clauses.
    dtypes: {self: [int16, float32], out: int64}
    shape: []
    compute: |
      out[i] = argmax(prod(flat(self)[4 * a + 2 * b + k].to(int8) for k in [0, 1])
                      for a in range(self.numel // 4) for b in range(1, -1, -1) if a != 1)
    examples:
      - {self: [1, 1, 2, 2, 9, 9, 9, 9, 3, 3, 1, 1], out: 3}

  - schema: "test::choose.out(Tensor[] tensors, Tensor index, *, Tensor(a!) out) -> Tensor(a!)"
    doc: A tensor that is picked by the coordinate, of whatever dtype.
    dtypes: {tensors: [bool, int16, float32], index: [int8, int64], out: float32}
    cast: [uint8, float32, complex128]
    checks:
      - len(tensors) > 0 and all(t.numel > 0 for t in tensors): there must be tensors
    shape: index.shape
    copy: out[i] = flat(tensors[index[i] % len(tensors)])[sum(i) % tensors[index[i] % len(tensors)].numel]
    examples:
      - {tensors: [[1, 2, 3], [4]], index: {data: [0, 1, 0], dtype: int64}, out: [1, 4, 3]}

  - schema: "test::last_turn.out(Tensor a, Tensor b, Scalar p, Scalar q, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Stores that collide keep their order, though the tensors and the Scalars take turns.
    dtypes: {a: [int32, float32], b: a, out: a}
    checks:
      - a.rank == 1 and b.shape == a.shape: a and b must be vectors of one size
    shape: [2]
    copy: |
      out[i] = 0
      for k in range(a.numel):
        out[k // 3 % 2] = [a, b][k % 2][k] if k % 5 < 4 else [p, q][k % 2]
    examples:
      - {a: [1, 2, 3, 4, 5], b: [6, 7, 8, 9, 10], p: 11, q: 12, out: [3, 11]}

  - schema: "test::count_up.out(Tensor self, int bins, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Wide sums of a number that varies.
    dtypes: {self: [float16, bfloat16, float32], out: self}
    wide_sums: true
    checks:
      - 0 < bins <= 5000: there must be bins
    shape: [bins]
    copy: |
      out[i] = 2048
      for k in range(self.numel):
        out[k * k * 37 % bins] += k % 2
    examples:
      - {self: {data: [0, 0, 0, 0], dtype: float16}, bins: 1, out: [2050]}

  - schema: "test::corner_peaks.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Windows that are long for some points where they are wide for others.
    like: matrix
    dtypes: {out: int64}
    compute: |
      out[y, x] = argmin((self[y - a, x - b] for a, b in coords([min(y, x % 3) + 1, min(x, 2 - x % 3) + 1])), at=3 * a + b)
    examples:
      - {self: [[1, 5, 4], [7, 6, 8]], out: [[0, 1, 0], [0, 4, 3]]}

  - schema: "test::uneven_lists.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Lists and shapes whose lengths differ from point to point.
    dtypes: {self: [uint8, int32], out: int64}
    checks:
      - self.numel <= 1500: self must be small, as its points go one at a time
    shape: self.shape
    compute: |
      n = sum(i) % 3
      out[i] = (sum(self[i] * k for k in [j + sum(i) for j in range(n)])
                + sum(self[i] for k in coords([2 for j in range(n)])))
    examples:
      - {self: [1, 1, 1], out: [1, 3, 9]}

  - schema: "test::band_peaks.out(Tensor self, Tensor other, int reach, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Boxes select between the sides, unless those differ in dtype or are in range only where they are chosen.
    like: matrix
    dtypes: {other: [uint8, float16, float32], out: float64}
    checks:
      - other.rank == 2: other must be a matrix
    compute: |
      seen = self[y, x] if y - reach < x <= y else other[y, x]
      peak = max(seen, over=1)
      out[y, x] = seen - peak if 2 * x >= y else 7
    examples:
      - {self: [[1, 2], [3, 4]], other: [[5, 6], [7, 8]], reach: 1, out: [[-5, 0], [7, -3]]}
      - {self: [[1], [3]], other: [[5]], reach: 2, out: [[0], [7]]}
      - {self: [[1], [3]], other: [[5]], reach: 1, refused with: other}

  - schema: "test::lower_scaled.out(Tensor self, int offset, *, Tensor(a!) out) -> Tensor(a!)"
    like: activation
    checks:
      - self.rank >= 2: self must have rows
    compute: |
      out[i] = self[i] * 2 if i[-1] - i[-2] <= offset else -inf
    examples:
      - {self: [[1, 2], [3, 4]], offset: 0, out: [[2, -.inf], [6, 8]]}
