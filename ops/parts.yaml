# yaml-language-server: $schema=../opweave.schema.json
#
# Parts of a tensor, and joining and splitting.
version: 1

patterns:
  matrices:
    doc: A result like `self`, which is a batch of matrices.
    like: identity
    checks:
      - self.rank >= 2: self must have at least 2 dimensions, not shape {self.shape}

  along_dim:
    doc: Works along dimension `dim`, which is `axis` and has size `n`.
    needs: [self, dim]
    dtypes: {self: all, out: self}
    let:
      axis: wrap_dim(dim, self.rank)
      n: self.shape[axis]
    checks:
      - self.rank > 0: self must have at least one dimension

  select:
    doc: The part of `self` at `index` along `dim`.
    like: along_dim
    needs: [index]
    let:
      part_shape: removed(self.shape, axis)
      source(j): inserted(j, axis, from_end(index, n))
    checks:
      - -n <= index < n: index {index} is out of range for dimension {dim} of size {n}

  slice:
    doc: The part `start:end:step` of `self` along `dim`.
    like: along_dim
    needs: [start, end, step]
    let:
      low: 0 if start is None else clamp(from_end(start, n), 0, n)
      high: n if end is None else clamp(from_end(end, n), low, n)
      part_shape: replaced(self.shape, axis, ceil_div(high - low, step))
      source(j): [low + x * step if d == axis else x for d, x in enumerate(j)]
    checks:
      - step > 0: step {step} must be positive

  read_part:
    doc: Reads a part of `self`, whose element j lies at `source(j)`.
    needs: [self, part_shape, source]
    shape: part_shape
    copy: out[i] = self[source(i)]

  write_part:
    doc: Copies `self` with `src` in place of a part, whose element j lies at `source(j)`.
    needs: [self, src, part_shape, source]
    checks:
      - src.shape == part_shape: src has shape {src.shape}, but the part it replaces has {part_shape}
    shape: self.shape
    copy: |
      out[i] = self[i]
      for j in coords(src.shape):
        out[source(j)] = src[j]

  joined:
    doc: One result from a list of tensors, in their common dtype.
    needs: [tensors]
    dtypes: {tensors: all, out: result_type(tensors)}
    cast: castable
    checks:
      - len(tensors) > 0: there must be at least one tensor

ops:
  # ---- Parts of a tensor

  - schema: "aten::select_copy.int_out(Tensor self, int dim, SymInt index, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The slice at `index` along `dim`, without that dimension.
    like: [select, read_part]
    examples:
      - {self: [[1, 2], [3, 4]], dim: 1, index: -1, out: [2, 4]}

  - schema: "aten::select_scatter.out(Tensor self, Tensor src, int dim, SymInt index, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Copy `self`, with `src` in place of the slice at `index` along `dim`.
    like: [select, write_part]
    examples:
      - {self: [[1, 2], [3, 4]], src: [8, 9], dim: 1, index: 0, out: [[8, 2], [9, 4]]}

  - schema: "aten::slice_copy.Tensor_out(Tensor self, int dim=0, SymInt? start=None, SymInt? end=None, SymInt step=1, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The elements `start:end:step` along `dim`.
    like: [slice, read_part]
    examples:
      - {self: [1, 2, 3, 4, 5], start: -4, end: 99, step: 2, out: [2, 4]}

  - schema: "aten::slice_scatter.out(Tensor self, Tensor src, int dim=0, SymInt? start=None, SymInt? end=None, SymInt step=1, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Copy `self`, with `src` in place of the elements `start:end:step` along `dim`.
    like: [slice, write_part]
    examples:
      - {self: [1, 2, 3, 4], src: [8, 9], start: 1, step: 2, out: [1, 8, 3, 9]}

  - schema: "aten::narrow_copy.out(Tensor self, int dim, SymInt start, SymInt length, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The `length` elements from `start` along `dim`.
    like: along_dim
    checks:
      - -n <= start <= n: start {start} is out of range for dimension {dim} of size {n}
      - 0 <= length <= n - from_end(start, n): length {length} from start {start} does not fit size {n}
    shape: replaced(self.shape, axis, length)
    copy: out[i] = self[moved(i, axis, from_end(start, n))]
    examples:
      - {self: [1, 2, 3, 4], dim: 0, start: -3, length: 2, out: [2, 3]}

  - schema: "aten::as_strided_copy.out(Tensor self, SymInt[] size, SymInt[] stride, SymInt? storage_offset=None, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Read the memory of `self` with other sizes and strides; the offset counts from its first element.
    dtypes: {self: all, out: self}
    let:
      start: 0 if storage_offset is None else storage_offset
      memory: self.memory()
      last: start + sum((n - 1) * s for n, s in zip(size, stride)) if 0 not in size else -1
    checks:
      - len(stride) == len(size): size {size} and stride {stride} must have the same length
      - start >= 0 and all(s >= 0 for s in stride): stride {stride} and storage_offset {start} must not be negative
      - last < memory.numel: size {size} and stride {stride} reach element {last}, but self spans {memory.numel}
    shape: size
    copy: out[i] = memory[start + sum(x * s for x, s in zip(i, stride))]
    examples:
      - {self: [1, 2, 3, 4], size: [2, 2], stride: [1, 1], storage_offset: 1, out: [[2, 3], [3, 4]]}
      - {self: [1, 2, 3, 4], size: [3], stride: [2], refused with: "reach element 4, but self spans 4"}

  - schema: "aten::tril.out(Tensor self, SymInt diagonal=0, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Zero the elements above `diagonal` in the last two dimensions.
    like: matrices
    copy: out[i] = self[i] if i[-1] - i[-2] <= diagonal else 0
    examples:
      - {self: [[1, 2], [3, 4]], out: [[1, 0], [3, 4]]}

  - schema: "aten::triu.out(Tensor self, SymInt diagonal=0, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Zero the elements below `diagonal` in the last two dimensions.
    like: matrices
    copy: out[i] = self[i] if i[-1] - i[-2] >= diagonal else 0
    examples:
      - {self: [[1, 2], [3, 4]], diagonal: 1, out: [[0, 2], [0, 0]]}

  # ---- Joining and splitting

  - schema: "aten::cat.out(Tensor[] tensors, int dim=0, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Join tensors along `dim`, skipping those of shape [0].
    like: joined
    let:
      skipped(t): t.rank == 1 and t.shape[0] == 0
      model: first((t for t in tensors if not skipped(t)), tensors[0])
      axis: 0 if skipped(model) else wrap_dim(dim, model.rank)
      lengths: (0 if skipped(t) else t.shape[axis] for t in tensors)
      matches(t): t.rank == model.rank and all(n == model.shape[d] or d == axis for d, n in enumerate(t.shape))
    checks:
      - all(t.rank > 0 for t in tensors): a 0-d tensor cannot be joined
      - all(skipped(t) or matches(t) for t in tensors): shapes {model.shape} and {t.shape} may differ only in dimension {dim}
    shape: replaced(model.shape, axis, sum(lengths))
    copy: |
      for t, start in zip(tensors, offsets(lengths)):
        for j in coords(t.shape):
          out[moved(j, axis, start)] = t[j]
    examples:
      - {tensors: [[[1], [2]], [[3, 4], [5, 6]]], dim: 1, out: [[1, 3, 4], [2, 5, 6]]}
      - {tensors: [[[1]], [[2, 3]]], refused with: may differ only in dimension 0}

  - schema: "aten::stack.out(Tensor[] tensors, int dim=0, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Join tensors of one shape along a new dimension `dim`.
    like: joined
    let:
      size: tensors[0].shape
      axis: wrap_dim(dim, len(size) + 1)
    checks:
      - all(t.shape == size for t in tensors): shapes {size} and {t.shape} differ
    shape: inserted(size, axis, len(tensors))
    copy: |
      for k, t in enumerate(tensors):
        for j in coords(size):
          out[inserted(j, axis, k)] = t[j]
    examples:
      - {tensors: [[1, 2], [3, 4]], dim: -1, out: [[1, 3], [2, 4]]}

  - schema: "aten::split_copy.Tensor_out(Tensor self, SymInt split_size, int dim=0, *, Tensor(a!)[] out) -> ()"
    doc: Cut along `dim` into pieces of `split_size`; the last may be shorter.
    like: along_dim
    cast: castable
    checks:
      - split_size > 0 or split_size == n == 0: split_size {split_size} must be positive, or 0 for an empty dimension
    for_each: start in range(0, max(n, 1), max(split_size, 1))
    shape: replaced(self.shape, axis, min(split_size, n - start))
    copy: out[i] = self[moved(i, axis, start)]
    examples:
      - {self: [1, 2, 3], split_size: 2, out: [[1, 2], [3]]}

  - schema: "aten::unbind_copy.int_out(Tensor self, int dim=0, *, Tensor(a!)[] out) -> ()"
    doc: Every slice along `dim`, without that dimension.
    like: along_dim
    for_each: k in range(n)
    shape: removed(self.shape, axis)
    copy: out[i] = self[inserted(i, axis, k)]
    examples:
      - {self: [[1, 2], [3, 4]], dim: 1, out: [[1, 3], [2, 4]]}
