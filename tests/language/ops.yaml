# Ops that opweave does not ship, in every class of formula. Their generated tests compare plans with
# reference loops, and tests/python/test_language.py compares them with NumPy.
version: 1

define:
  reversed_bits(x, width): sum((x >> b & 1) << width - 1 - b for b in range(width))

patterns:
  matrix:
    needs: [self]
    dtypes: {self: all, out: self}
    let:
      rows: self.shape[0]
      columns: self.shape[1]
    checks:
      - self.rank == 2: self must be a matrix, not shape {self.shape}
    shape: self.shape

ops:
  # ---- Affine

  - schema: "language::zip_rows.out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Two stores in nested loops.
    like: matrix
    dtypes: {other: self}
    checks:
      - other.shape == self.shape: the shapes differ
    shape: [2 * rows, columns]
    copy: |
      for y in range(rows):
        for x in range(columns):
          out[2 * y, x] = self[y, x]
          out[2 * y + 1, x] = other[y, x]
    examples:
      - {self: [[1, 2]], other: [[3, 4]], out: [[1, 2], [3, 4]]}

  - schema: "language::stamp_rows.out(Tensor self, int step, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Writes that collide, where the last must win.
    like: matrix
    checks:
      - rows > 0 and 0 <= step <= columns: step {step} must leave no gaps
    shape: [(rows - 1) * step + columns]
    copy: |
      for y, x in coords(self.shape):
        out[y * step + x] = self[y, x]
    examples:
      - {self: [[1, 2], [3, 4]], step: 1, out: [1, 3, 4]}

  - schema: "language::reverse_dims.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: A reversed list of coordinates.
    dtypes: {out: self}
    shape: self.shape[::-1]
    copy: out[i] = self[i[::-1]]
    examples:
      - {self: [[[1, 2], [3, 4]]], out: [[[1], [3]], [[2], [4]]]}

  # ---- Affine once axes are split

  - schema: "language::depth_to_space.out(Tensor self, int block, *, Tensor(a!) out) -> Tensor(a!)"
    doc: ONNX's DepthToSpace in DCR order.
    dtypes: {self: all, out: self}
    let:
      depth: self.shape[1] // (block * block)
    checks:
      - self.rank == 4: self must have 4 dimensions, not shape {self.shape}
      - block > 0 and self.shape[1] % (block * block) == 0: block {block} squared must divide the channels
    shape: "[self.shape[0], depth, self.shape[2] * block, self.shape[3] * block]"
    copy: |
      out[i] = self[i[0], (i[2] % block * block + i[3] % block) * depth + i[1],
                    i[2] // block, i[3] // block]
    examples:
      - {self: {shape: [1, 8, 1, 1]}, block: 2, out: [[[[0, 2], [4, 6]], [[1, 3], [5, 7]]]]}

  - schema: "language::regroup.out(Tensor self, int width, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The transpose of a reshape, which strides may not be able to express.
    dtypes: {self: all, out: self}
    checks:
      - width > 0 and self.numel % width == 0: width {width} must divide {self.numel}
    shape: [width, self.numel // width]
    copy: out[i] = self.reshape([self.numel // width, width])[i[1], i[0]]
    examples:
      - {self: [[1, 2, 3], [4, 5, 6]], width: 2, out: [[1, 3, 5], [2, 4, 6]]}

  # ---- Piecewise affine

  - schema: "language::pack_weights.out(Tensor self, int nr, int kr, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Blocks of `nr` rows by `kr` columns for a matrix product, with zeros past the edges.
    like: matrix
    let:
      padded(y, x): self[y, x] if y < rows and x < columns else 0
    checks:
      - 0 < nr <= 64 and 0 < kr <= 64: a block has 1 to 64 rows and columns
    shape: [ceil_div(rows, nr), ceil_div(columns, kr), nr, kr]
    copy: out[i] = padded(i[0] * nr + i[2], i[1] * kr + i[3])
    examples:
      - {self: [[1, 2, 3]], nr: 2, kr: 2, out: [[[[1, 2], [0, 0]], [[3, 0], [0, 0]]]]}

  - schema: "language::im2col.out(Tensor self, int size, int stride, int pad, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Each zero-padded window of a matrix as a column.
    like: matrix
    let:
      windows(n): (n + 2 * pad - size) // stride + 1
      padded(y, x): self[y - pad, x - pad] if 0 <= y - pad < rows and 0 <= x - pad < columns else 0
      across: windows(columns)
    checks:
      - 0 < size <= 8 and stride > 0 and 0 <= pad <= 8: the window is too large or too small
      - min(rows, columns) + 2 * pad >= size: the window does not fit
    shape: [size * size, windows(rows) * across]
    copy: out[i] = padded(i[1] // across * stride + i[0] // size, i[1] % across * stride + i[0] % size)
    examples:
      - {self: [[1, 2]], size: 1, stride: 1, pad: 1, out: [[0, 0, 0, 0, 0, 1, 2, 0, 0, 0, 0, 0]]}

  - schema: "language::skew.out(Tensor self, Scalar fill=0, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Shifts each row by its number. One side of the choice is not valid everywhere.
    like: matrix
    copy: out[i] = self[i[0], i[1] - i[0]] if i[1] >= i[0] else fill
    examples:
      - {self: [[1, 2], [3, 4]], fill: 9, out: [[1, 2], [9, 3]]}

  - schema: "language::diag_embed.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: A diagonal matrix for each row.
    like: matrix
    shape: [rows, columns, columns]
    copy: out[i] = self[i[:2]] if i[1] == i[2] else 0
    examples:
      - {self: [[1, 2]], out: [[[1, 0], [0, 2]]]}

  - schema: "language::mark_line.out(Tensor self, int offset, Scalar mark, *, Tensor(a!) out) -> Tensor(a!)"
    doc: An inequality of two coordinates, which keeps all but a rising line.
    like: matrix
    shape: self.shape
    copy: out[i] = self[i] if i[0] + i[1] != offset else mark
    examples:
      - {self: [[1, 2], [3, 4]], offset: 1, mark: 0, out: [[1, 0], [0, 4]]}

  - schema: "language::resize_columns.out(Tensor self, int size, *, Tensor(a!) out) -> Tensor(a!)"
    doc: A fractional step along rows.
    like: matrix
    shape: [rows, size]
    copy: out[y, x] = self[y, x * columns // size]
    examples:
      - {self: [[1, 2, 3]], size: 2, out: [[1, 2]]}

  - schema: "language::take_clamped.out(Tensor self, Tensor index, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Tests of an index of which each element has its own.
    dtypes: {self: all, index: [int64, int32], out: self}
    shape: index.shape
    copy: out[i] = flat(self)[min(max(index[i], 0), self.numel - 1)]
    examples:
      - {self: [5, 6, 7], index: [-1, 1, 9], out: [5, 6, 7]}

  - schema: "language::checkerboard.out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)"
    doc: A choice between tensors.
    like: matrix
    checks:
      - other.shape == self.shape: the shapes differ
    copy: out[i] = (other if (i[0] + i[1]) % 2 else self)[i]
    examples:
      - {self: [[1, 2], [3, 4]], other: [[5, 6], [7, 8]], out: [[1, 6], [7, 4]]}

  # ---- Indexed

  - schema: "language::bit_reverse.out(Tensor self, int bits, *, Tensor(a!) out) -> Tensor(a!)"
    doc: A function of one coordinate, which goes into a table.
    like: matrix
    checks:
      - 0 <= bits < 20 and columns == 1 << bits: a row must have 2 to the power of {bits} elements
    copy: out[i] = self[i[0], reversed_bits(i[1], bits)]
    examples:
      - {self: [[0, 1, 2, 3, 4, 5, 6, 7]], bits: 3, out: [[0, 4, 2, 6, 1, 5, 3, 7]]}
      - {self: [[0, 1], [2, 3]], bits: 1, out: [[0, 1], [2, 3]]}

  - schema: "language::palette.out(Tensor self, Tensor codes, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Rows by indices of any integer dtype, clamped to the rows that there are.
    like: matrix
    dtypes: {codes: [bool, uint8, int8, int16, int32, int64]}
    shape: codes.shape + [columns]
    copy: out[i] = self[clamp(codes[i[:-1]], 0, rows - 1), i[-1]]
    examples:
      - {self: [[1], [2]], codes: {data: [-5, 9], dtype: int8}, out: [[1], [2]]}

  - schema: "language::reverse_sequences.out(Tensor self, Tensor lengths, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Reverses the start of each row. A loaded value meets a coordinate.
    like: matrix
    dtypes: {lengths: index_types}
    checks:
      - lengths.shape == [rows]: there must be a length for each row
    copy: out[i] = self[i[0], lengths[i[0]] - 1 - i[1] if i[1] < lengths[i[0]] else i[1]]
    examples:
      - {self: [[1, 2, 3], [4, 5, 6]], lengths: [2, 3], out: [[2, 1, 3], [6, 5, 4]]}

  - schema: "language::paged_rows.out(Tensor self, Tensor pages, Tensor slots, *, Tensor(a!) out) -> Tensor(a!)"
    doc: An index into an index, with zeros for a negative slot.
    like: matrix
    dtypes: {pages: index_types, slots: index_types}
    checks:
      - pages.rank == 1 and slots.rank == 1: pages and slots must be vectors
    shape: [slots.numel, columns]
    copy: out[i] = self[pages[slots[i[0]]], i[1]] if slots[i[0]] >= 0 else 0
    examples:
      - {self: [[1], [2]], pages: [1, 0], slots: [1, -1, 0], out: [[1], [0], [2]]}

  - schema: "language::overlap_add.out(Tensor self, int step, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Adds overlapping rows up.
    like: matrix
    dtypes: {self: [int32, int64, float32]}
    checks:
      - rows > 0 and 0 <= step <= 8: step {step} must be between 0 and 8
    shape: [(rows - 1) * step + columns]
    copy: |
      out[i] = 0
      for y, x in coords(self.shape):
        out[y * step + x] += self[y, x]
    examples:
      - {self: [[1, 2], [3, 4]], step: 1, out: [1, 5, 4]}

  - schema: "language::stencil.out(Tensor self, Tensor mask, int step, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Guarded stores, which collide if `step` is 0, and reach past `out` only where they are off.
    like: matrix
    dtypes: {mask: mask_types}
    checks:
      - mask.rank == 2 and 0 <= step <= 1: mask must be a matrix, and step 0 or 1
    copy: |
      out[i] = 0
      for y, x in coords(mask.shape):
        if mask[y, x]:
          out[y * step, x] = self[y, x]
      for y, x in coords(self.shape):
        if x > y + 2:
          out[y, x] = 1
    examples:
      - {self: [[1, 2], [3, 4]], mask: [[true, false, false], [false, true, false]], step: 1, out: [[1, 0], [0, 4]]}
      - {self: [[1, 2], [3, 4]], mask: [[true, true], [false, true]], step: 0, out: [[1, 4], [0, 0]]}

  # ---- Tables and choices

  - schema: "language::swizzle.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: A bit-twiddling layout of two coordinates.
    like: matrix
    copy: out[i] = self[i[0], (i[0] ^ i[1]) % columns]
    examples:
      - {self: [[1, 2], [3, 4]], out: [[1, 2], [4, 3]]}

  - schema: "language::one_hot.out(Tensor self, int classes, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Data that is compared with a coordinate.
    dtypes: {self: [int64, int32, uint8], out: int64}
    checks:
      - self.rank == 2: self must be a matrix
    shape: self.shape + [classes]
    copy: out[i] = 1 if self[i[:-1]] == i[-1] else 0
    examples:
      - {self: [[2, 0, 5]], classes: 3, out: [[[0, 0, 1], [1, 0, 0], [0, 0, 0]]]}

  - schema: "language::between.out(Tensor self, Tensor low, Tensor high, *, Tensor(a!) out) -> Tensor(a!)"
    doc: A condition on two indices and a coordinate.
    like: matrix
    dtypes: {low: index_types, high: low}
    copy: out[y, x] = self[y, x] if low[y] + x <= high[x] else 0
    examples:
      - {self: [[1, 2], [3, 4]], low: [0, 1], high: [0, 2], out: [[1, 2], [0, 4]]}

  - schema: "language::rows_or_padding.out(Tensor self, Tensor index, *, Tensor(a!) out) -> Tensor(a!)"
    doc: A condition on an index guards its use.
    like: matrix
    dtypes: {index: index_types}
    shape: [index.numel, columns]
    copy: out[y, x] = self[flat(index)[y], x] if 0 <= flat(index)[y] < rows else 7
    examples:
      - {self: [[1, 2], [3, 4]], index: [1, -1, 0, 2], out: [[3, 4], [7, 7], [1, 2], [7, 7]]}
      - {self: {shape: [0, 2]}, index: [1, -1], out: [[7, 7], [7, 7]]}

  - schema: "language::stretch.out(Tensor self, int height, int width, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Steps of a fraction.
    like: matrix
    shape: [height, width]
    copy: out[y, x] = self[y * rows // height, x * columns // width]
    examples:
      - {self: [[1, 2, 3, 4, 5]], height: 2, width: 7, out: [[1, 1, 2, 3, 3, 4, 5], [1, 1, 2, 3, 3, 4, 5]]}

  - schema: "language::cropped_sums.out(Tensor self, int length, int hop, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Bounds around a store, whose collisions must keep their order.
    dtypes: {self: [float32, int32], out: self}
    checks:
      - self.rank == 3: self must be (batch, taps, frames)
    shape: "[self.shape[0], length]"
    copy: |
      out[i] = 0
      for n, tap, frame in coords(self.shape):
        if 0 <= frame * hop + tap - 1 < length:
          out[n, frame * hop + tap - 1] += self[n, tap, frame]
    examples:
      - {self: [[[1, 2, 3], [10, 20, 30]]], length: 2, hop: 1, out: [[12, 23]]}
      - {self: [[[1, 2, 3], [10, 20, 30]]], length: 2, hop: 0, out: [[60, 0]]}

  # ---- Batches, for all calls or for large ones

  - schema: "language::warp.out(Tensor self, Tensor flow, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Bounds on two looked-up coordinates.
    like: matrix
    dtypes: {flow: [int64, int32, int8]}
    let:
      pixel(y, x): self[y, x] if 0 <= y < rows and 0 <= x < columns else 0
    copy: out[y, x] = pixel(y + flow[0, y, x], x + flow[1, y, x])
    examples:
      - {self: [[1, 2]], flow: [[[0, 1]], [[1, 0]]], out: [[2, 0]]}

  - schema: "language::bin_sums.out(Tensor self, Tensor index, int bins, *, Tensor(a!) out) -> Tensor(a!)"
    doc: A condition on an index guards a store through it.
    like: matrix
    dtypes: {self: [float32, int16, uint8], index: index_types}
    shape: [bins, columns]
    copy: |
      out[i] = 0
      for y, x in coords(self.shape):
        if 0 <= index[y] < bins:
          out[index[y], x] += self[y, x]
    examples:
      - {self: [[1], [2], [4]], index: [1, -1, 1], bins: 2, out: [[0], [5]]}

  - schema: "language::turn.out(Tensor self, float c, float s, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Coordinates in floats, and a function that has no kernel.
    like: matrix
    let:
      inside(v, n): int(min(max(v, 0.0), n - 1.0))
    copy: out[y, x] = self[inside(round(c * y + s * x), rows), inside(sqrt(x / 2 + y), columns)] if x != y else x * 0.5
    examples:
      - {self: [[1, 2], [3, 4]], c: 0.0, s: 1.0, out: [[0, 3], [2, 0.5]]}

  - schema: "language::scramble.out(Tensor self, int key, *, Tensor(a!) out) -> Tensor(a!)"
    doc: More values at a time than a batch has room for.
    like: matrix
    dtypes: {self: [int64, int8], out: int64}
    let:
      mix(a): (a * 5 + 1 ^ a >> 2) % 1009
      mix4(a): mix(mix(mix(mix(a))))
      mix16(a): mix4(mix4(mix4(mix4(a))))
    copy: out[y, x] = mix16(x + key) + mix4(y) * (self[y, x] & 7)
    examples:
      - {self: [[0, 0]], key: 0, out: [[392, 986]]}

  - schema: "language::positions.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Computed values.
    like: matrix
    dtypes: {out: int64}
    copy: out[i] = i[0] * columns + i[1]
    examples:
      - {self: [[0, 0], [0, 0]], out: [[0, 1], [2, 3]]}

  # ---- Lists of outputs

  - schema: "language::deal.out(Tensor self, int hands, *, Tensor(a!)[] out) -> ()"
    doc: Deals the columns out in turn.
    like: matrix
    checks:
      - 0 < hands <= 40: there must be 1 to 40 hands
    for_each: hand in range(hands)
    shape: [rows, ceil_div(columns - hand, hands)]
    copy: out[i] = self[i[0], i[1] * hands + hand]
    examples:
      - {self: [[1, 2, 3]], hands: 2, out: [[[1, 3]], [[2]]]}

  - schema: "language::meshgrid.out(Tensor[] tensors, *, Tensor(a!)[] out) -> ()"
    doc: Each output takes its dtype and its elements from one input.
    dtypes: {out: t}
    checks:
      - all(t.rank == 1 for t in tensors): the tensors must be vectors
    for_each: k, t in enumerate(tensors)
    shape: [vector.numel for vector in tensors]
    copy: out[i] = t[i[k]]
    examples:
      - {tensors: [[1, 2], {data: [3], dtype: int8}], out: [[[1], [2]], [[3], [3]]]}

  # ---- Strings, dtypes and several outputs

  - schema: "language::ordered.out(Tensor self, str order='up', str? fill=None, ScalarType? dtype=None, *, Tensor(a!) out) -> Tensor(a!)"
    dtypes: {self: castable, out: self.dtype if dtype is None else dtype}
    choices: {order: [up, down, upwards], fill: [zero]}
    checks:
      - self.rank == 1: "{order} {fill} {dtype} needs a vector"
    shape: self.shape
    copy: out[i] = 0 if fill == "zero" else self[i] if order in ["up", "upwards"] else self[self.numel - 1 - i[0]]
    examples:
      - {self: [1, 2], out: [1, 2]}
      - {self: [1, 2], order: upwards, out: [1, 2]}
      - {self: [1.5, 2], order: down, dtype: long, out: [2, 1]}
      - {self: [1, 2], fill: zero, out: [0, 0]}
      - {self: 1, dtype: int8, refused with: up None int8 needs a vector}
      - {self: [1], order: u, refused with: "order must be one of up, down, upwards, not 'u'"}
      - {self: [1], order: "up, down", refused with: order must be one of}

  - schema: "language::ends.out(Tensor self, Scalar mark=1, *, Tensor(a!) head, Tensor(b!) rest, Tensor(c!) marks) -> (Tensor(a!), Tensor(b!), Tensor(c!))"
    dtypes: {head: self, rest: self, marks: int8}
    checks:
      - self.rank == 1 and self.numel > 0: self must be a vector with elements
    shape: {head: [], rest: [self.numel - 1], marks: [2]}
    copy: |
      head[i] = self[0]
      rest[i] = self[i[0] + 1]
      marks[i] = mark
    examples:
      - {self: [1, 2, 3], out: [1, [2, 3], [1, 1]]}
      - {self: [1, 2], mark: 300, refused with: does not fit int8}

  - schema: "test::zigzag.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: A constant table that is longer than any rank, unpacking, and named coordinates.
    dtypes: {out: self}
    let:
      order: [0, 1, 5, 10, 6, 2, 3, 7, 11, 15, 20, 16, 12, 8, 4, 9, 13, 17, 21, 22, 18, 14, 19, 23, 24]
      blocks, rows, columns: self.shape
    checks:
      - rows == 5 and columns == 5: the blocks must be 5 by 5
    shape: [blocks, len(order)]
    copy: out[block, k] = self[block, order[k] // 5, order[k] % 5]
    examples:
      - {self: {shape: [1, 5, 5]}, out: [[0, 1, 5, 10, 6, 2, 3, 7, 11, 15, 20, 16, 12, 8, 4, 9, 13, 17, 21, 22, 18, 14, 19, 23, 24]]}
      - {self: {shape: [5, 5]}, refused with: "self must have 3 dimensions (blocks, rows, columns), not [5, 5]"}

  - schema: "test::mirrored.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Nothing checks the rank, so the messages must say what is wrong.
    dtypes: {out: self}
    shape: self.shape[:-1] + [self.shape[1]]
    copy: out[y, x] = self[y, self.shape[1] - 1 - x]
    examples:
      - {self: [[1, 2, 3]], out: [[3, 2, 1]]}
      - {self: [1], refused with: "self.shape[1] is out of range, as self.shape has length 1"}
      - {self: [[[1]]], refused with: "(y, x) must be given 2 items, not 3"}
