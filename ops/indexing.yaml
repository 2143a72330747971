# yaml-language-server: $schema=../opweave.schema.json
#
# Index tensors and masks.
version: 1

patterns:
  slice_index:
    doc: A vector `index` lists whole slices along `dim`.
    needs: [self, dim, index]
    dtypes: {self: all, index: index_types, out: self}
    let:
      axis: wrap_dim(dim, self.rank)
      slice_at(j): replaced(j, axis, int(flat(index)[j[axis]]))
    checks:
      - index.rank <= 1: index must be a vector, not shape {index.shape}

  element_index:
    doc: Each element of `index` is a position along `dim`. An empty `index` is always accepted.
    needs: [self, dim, index]
    dtypes: {self: all, out: self}
    let:
      axis: wrap_dim(dim, self.rank)
      unused: index.numel == 0
      element_at(j): replaced(j, axis, int(atleast_1d(index)[j]))
    checks:
      - unused or index.dtype in index_types: index must be int32 or int64, not {index.dtype}
      - unused or max(index.rank, 1) == max(self.rank, 1): index {index.shape} and self {self.shape} must have the same rank
      - unused or all(k <= shape_1d(self)[d] or d == axis for d, k in enumerate(index.shape)): index {index.shape} may exceed self {self.shape} only in dimension {dim}

  scatter_tensor:
    doc: Element j of `src` goes to `element_at(j)`.
    like: element_index
    needs: [src]
    dtypes: {src: self}
    checks:
      - unused or max(index.rank, 1) == max(src.rank, 1): index {index.shape} and src {src.shape} must have the same rank
      - unused or all(k <= n for k, n in zip(shape_1d(index), shape_1d(src))): index {index.shape} must not exceed src {src.shape}
    shape: self.shape

  advanced_index:
    doc: >-
      The part `self[indices]`, as in NumPy. A mask stands for the coordinates of its true elements.
      The indices broadcast to `block`, which takes their place if they are adjacent, and otherwise
      comes first.
    needs: [self, indices]
    dtypes: {self: all, indices: [index_types, mask_types]}
    let:
      covers(t): t.rank if is_mask(t) else 1
      starts: list(offsets(covers(t) for t in indices))
      # For each of the first dimensions of self, which of the indices covers it.
      owner: [k for k, t in enumerate(indices) for _ in range(covers(t))]
      indexed: list(d for d, k in enumerate(owner) if indices[k] is not None)
      kept: others(indexed, self.rank)
      counts: [count_true(t) if is_mask(t) else 0 for t in indices]
      block: broadcast_shapes([n] if is_mask(t) else t.shape for t, n in zip(indices, counts) if t is not None)
      low: indexed[0] if indexed[-1] - indexed[0] < len(indexed) else 0
      high: low + len(block)
      part_shape: picked(self.shape, kept[:low]) + block + picked(self.shape, kept[low:])
      # A lone mask picks rows by their positions, which are quicker than coordinates.
      lone_mask: len(indices) == 1 and is_mask(indices[0])
      rows: "[indices[0].numel] + part_shape[1:] if lone_mask else []"
      true_at(mask, n, d): nth_true(mask, n) // prod(mask.shape[d + 1:]) % mask.shape[d]
      key(k, d, j): >-
        true_at(indices[k], j[-1] if counts[k] > 1 else 0, d - starts[k]) if is_mask(indices[k])
        else wrap_index(indices[k].expand(block)[j], self.shape[d])
      source(j): >-
        [key(owner[d], d, j[low:high]) if d in indexed else (j[:low] + j[high:])[kept.index(d)]
         for d in range(self.rank)]
    checks:
      - max(len(indices), sum(covers(t) for t in indices)) <= self.rank: too many indices for shape {self.shape}
      - all(t.shape == self.shape[d:d + t.rank] for t, d in zip(indices, starts) if is_mask(t)): a mask of shape {t.shape} does not match shape {self.shape} at dimension {d}
      - len(indexed) > 0: indices must index at least one dimension
      - 0 in block or 0 not in picked(self.shape, indexed): an empty dimension of shape {self.shape} cannot be indexed

  index_put:
    doc: Copies `self`, then writes or adds `values` at `indices`.
    like: advanced_index
    needs: [values, accumulate]
    dtypes: {values: self}
    let:
      updates: values.expand(part_shape)
      # The same values go wherever one mask is true, so it makes no difference which comes first.
      paints: lone_mask and values.rank < len(part_shape) and not accumulate
    shape: self.shape
    copy: |
      if paints:
        out[i] = values.expand(self.shape)[i] if indices[0][i[:indices[0].rank]] else self[i]
      else:
        out[i] = self[i]
        for j in coords(part_shape):
          if accumulate:
            out[source(j)] += updates[j]
          elif lone_mask:
            out.reshape(rows)[[nth_true(indices[0], j[0])] + j[1:]] = updates[j]
          else:
            out[source(j)] = updates[j]

  masked:
    doc: >-
      The `values` of `self`, broadcast to `size`, make `rows` of `run` elements along which the mask
      does not change. It tells which of those are `chosen`.
    needs: [self, mask]
    dtypes: {self: all, mask: [bool], out: self}
    let:
      size: broadcast_shapes([self.shape, mask.shape])
      values: self.expand(size)
      repeats: first((k for k, n in enumerate(reversed(mask.shape)) if n != 1), len(size))
      outer: size[:len(size) - repeats]
      rows: prod(outer)
      run: prod(size[len(outer):])
      chosen: mask.expand(outer + [1] * repeats)

ops:
  # ---- Index tensors

  - schema: "aten::embedding.out(Tensor weight, Tensor indices, SymInt padding_idx=-1, bool scale_grad_by_freq=False, bool sparse=False, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The row of `weight` for each of `indices`.
    dtypes: {weight: all, indices: index_types, out: weight}
    let:
      last: weight.shape[0] - 1
    checks:
      - weight.rank == 2: weight must be a matrix, not shape {weight.shape}
      - all(0 <= indices[j] <= last for j in coords(unread(indices, weight))): index {indices[j]} at indices{j} is out of range (valid 0 to {last})
    shape: indices.shape + [weight.shape[1]]
    copy: out[i] = weight[indices[i[:-1]], i[-1]]
    examples:
      - {weight: [[1, 2], [3, 4]], indices: [1, 1, 0], out: [[3, 4], [3, 4], [1, 2]]}
      - {weight: [[1, 2], [3, 4]], indices: [0, 2], refused with: "2 is out of range"}

  - schema: "aten::index_select.out(Tensor self, int dim, Tensor index, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The slices along `dim` that `index` lists.
    like: slice_index
    let:
      last: shape_1d(self)[axis] - 1
    checks:
      - self.rank > 0 or index.numel == 1: a 0-d tensor takes exactly one index, not {index.numel}
      - all(0 <= index[j] <= last for j in coords(unread(index, self))): index {index[j]} at index{j} is out of range (valid 0 to {last})
    shape: replaced(self.shape, axis, index.numel)
    copy: atleast_1d(out)[i] = atleast_1d(self)[slice_at(i)]
    examples:
      - {self: [[1, 2, 3], [4, 5, 6]], dim: 1, index: [2, 0], out: [[3, 1], [6, 4]]}

  - schema: "aten::index_copy.out(Tensor self, int dim, Tensor index, Tensor source, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Copy `self`, with the slices of `source` in place of those that `index` lists along `dim`.
    like: slice_index
    dtypes: {index: [int64], source: self}
    checks:
      - shape_1d(source) == replaced(shape_1d(self), axis, index.numel): source {source.shape} must be {index.numel} slices of self {self.shape} along {dim}
    shape: self.shape
    copy: |
      out[i] = self[i]
      for j in coords(shape_1d(source)):
        atleast_1d(out)[slice_at(j)] = atleast_1d(source)[j]
    examples:
      - {self: [[1, 2], [3, 4]], dim: 0, index: [1], source: [[8, 9]], out: [[1, 2], [8, 9]]}

  - schema: "aten::gather.out(Tensor self, int dim, Tensor index, *, bool sparse_grad=False, Tensor(a!) out) -> Tensor(a!)"
    doc: For each element of `index`, the element of `self` at that position along `dim`.
    like: element_index
    shape: index.shape
    copy: atleast_1d(out)[i] = atleast_1d(self)[element_at(i)]
    examples:
      - {self: [[1, 2], [3, 4]], dim: 1, index: {data: [[0, 0], [1, 0]], dtype: int64}, out: [[1, 1], [4, 3]]}

  - schema: "aten::scatter.src_out(Tensor self, int dim, Tensor index, Tensor src, *, Tensor(a!) out) -> Tensor(a!)"
    name: scatter_src
    doc: Copy `self`, then write `src` at the positions `index` gives along `dim`.
    like: scatter_tensor
    copy: |
      out[i] = self[i]
      for j in coords(shape_1d(index)):
        atleast_1d(out)[element_at(j)] = atleast_1d(src)[j]
    examples:
      - {self: [0, 0, 0], dim: 0, index: {data: [2, 0, 2], dtype: int64}, src: [1, 2, 3], out: [2, 0, 3]}

  - schema: "aten::scatter_add.out(Tensor self, int dim, Tensor index, Tensor src, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Copy `self`, then add `src` at the positions `index` gives along `dim`.
    like: scatter_tensor
    dtypes: {self: castable}
    wide_sums: true
    copy: |
      out[i] = self[i]
      for j in coords(shape_1d(index)):
        atleast_1d(out)[element_at(j)] += atleast_1d(src)[j]
    examples:
      - {self: {data: [0, 0], dtype: bfloat16}, dim: 0, index: {shape: [600], data: 1, dtype: int64},
         src: {shape: [600], data: 1, dtype: bfloat16}, out: [0, 600]}
      - {self: [0, 0, 5], dim: 0, index: {data: [2, 0, 2], dtype: int64}, src: [1, 2, 3], out: [2, 0, 9]}

  - schema: "aten::scatter.value_out(Tensor self, int dim, Tensor index, Scalar value, *, Tensor(a!) out) -> Tensor(a!)"
    name: scatter_value
    doc: Copy `self`, then write `value` at the positions `index` gives along `dim`.
    like: element_index
    let:
      fill_value: 0 if unused else value
    shape: self.shape
    copy: |
      out[i] = self[i]
      for j in coords(shape_1d(index)):
        atleast_1d(out)[element_at(j)] = fill_value
    examples:
      - {self: [0, 0, 0], dim: 0, index: {data: [2, 0], dtype: int64}, value: 7, out: [7, 0, 7]}

  - schema: "aten::index.Tensor_out(Tensor self, Tensor?[] indices, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The elements `self[indices]`, for index tensors and masks; None keeps a whole dimension.
    like: advanced_index
    dtypes: {out: self}
    shape: part_shape
    copy: |
      if lone_mask:
        out[i] = self.reshape(rows)[[nth_true(indices[0], i[0])] + i[1:]]
      else:
        out[i] = self[source(i)]
    examples:
      - {self: [[1, 2, 3], [4, 5, 6]], indices: [null, [-1, 0]], out: [[3, 1], [6, 4]]}
      - {self: [[1, 2], [3, 4]], indices: [[[true, false], [true, true]]], out: [1, 3, 4]}
      - {self: [1, 2], indices: [[0, -3]], refused with: "valid: -2 to 1"}

  - schema: "aten::index_put.out(Tensor self, Tensor?[] indices, Tensor values, bool accumulate=False, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Copy `self`, then write or add `values` at `indices`.
    like: index_put
    dtypes: {out: self}
    examples:
      - {self: [1, 2, 3], indices: [[0, 0]], values: [10, 20], accumulate: true, out: [31, 2, 3]}

  - schema: "aten::index_put_(Tensor(a!) self, Tensor?[] indices, Tensor values, bool accumulate=False) -> Tensor(a!)"
    doc: Write or add `values` to `self` at `indices`.
    like: index_put
    examples:
      - {self: [[1, 2], [3, 4]], indices: [[1]], values: [8, 9], out: [[1, 2], [8, 9]]}

  # ---- Masks

  - schema: "aten::where.self_out(Tensor condition, Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Take `self` where `condition` holds and `other` elsewhere, all three broadcast.
    dtypes:
      condition: mask_types
      self: all
      other: all
      out: result_type([self, other])
    let:
      size: broadcast_shapes([condition.shape, self.shape, other.shape])
    shape: size
    copy: out[i] = self.expand(size)[i] if condition.expand(size)[i] else other.expand(size)[i]
    examples:
      - {condition: [true, false], self: [1, 2], other: 9, out: [1, 9]}

  - schema: "aten::masked_fill.Scalar_out(Tensor self, Tensor mask, Scalar value, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Copy `self`, with `value` where `mask` is true.
    like: masked
    shape: size
    copy: out[i] = value if mask.expand(size)[i] else values[i]
    examples:
      - {self: [[1, 2], [3, 4]], mask: [false, true], value: 9, out: [[1, 9], [3, 9]]}
      - {self: [[1, 2], [3, 4]], mask: [[false], [true]], value: 9, out: [[1, 2], [9, 9]]}

  - schema: "aten::masked_select.out(Tensor self, Tensor mask, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The elements of `self` where `mask` is true, as a vector.
    like: masked
    let:
      count: count_true(chosen)
    shape: [count * run]
    copy: |
      for k, c in coords([count, run]):
        flat(out)[k * run + c] = values.reshape([rows, run])[nth_true(chosen, k), c]
    examples:
      - {self: [[1, 2], [3, 4]], mask: [false, true], out: [2, 4]}

  - schema: "aten::masked_scatter.out(Tensor self, Tensor mask, Tensor source, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Copy `self`, with successive elements of `source` where `mask` is true.
    like: masked
    dtypes: {source: self}
    let:
      count: count_true(chosen)
    checks:
      - count * run <= source.numel: mask selects {count * run} elements, but source has only {source.numel}
    shape: size
    copy: |
      out[i] = values[i]
      for k, c in coords([count, run]):
        out.reshape([rows, run])[nth_true(chosen, k), c] = flat(source)[k * run + c]
    examples:
      - {self: [1, 2, 3], mask: [true, false, true], source: [7, 8, 9], out: [7, 2, 8]}
