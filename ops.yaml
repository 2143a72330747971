# yaml-language-server: $schema=opweave.schema.json
#
# Every op is a signature, its dtypes, argument checks, an output shape, and a formula that says
# where each element comes from. docs/adding-an-op.md shows the way; docs/schema.md and
# docs/expressions.md define the language. Start reading at `ops:`, whose first five entries stand
# on their own.
version: 1

dtypes:
  integral: [uint8, uint16, uint32, uint64, int8, int16, int32, int64]
  floating: [float16, bfloat16, float32, float64]
  real: [bool, integral, floating]
  castable: [real, complex64, complex128]
  all: [castable, float8_e4m3fn, float8_e5m2, complex32]
  index_types: [int32, int64]
  mask_types: [bool, uint8]

define:
  # Shapes and coordinates
  replaced(xs, axis, value): [value if d == axis else x for d, x in enumerate(xs)]
  moved(xs, axis, by): [x + by if d == axis else x for d, x in enumerate(xs)]
  removed(xs, axis): xs[:axis] + xs[axis + 1:]
  inserted(xs, axis, value): xs[:axis] + [value] + xs[axis:]
  picked(xs, axes): list(xs[d] for d in axes)
  others(axes, rank): [d for d in range(rank) if d not in axes]
  channels_last_order(rank): list([0] + list(range(2, rank)) + [1])
  # Numbers
  clamp(x, low, high): min(max(x, low), high)
  ceil_div(a, b): -(-a // b)
  from_end(x, n): x + n if x < 0 else x
  # Tensors
  flat(t): t.reshape([t.numel])
  shape_1d(t): t.shape if t.rank > 0 else [1]
  atleast_1d(t): t.reshape(shape_1d(t))
  # Copying checks the indices that it reads. Those into an empty tensor are left, in this shape.
  unread(indices, t): indices.shape if t.numel == 0 else [0]
  is_mask(t): t is not None and t.dtype in mask_types

# Partial entries that ops share. `needs` lists the names that each takes from the op.
patterns:
  identity:
    doc: A result with the shape, dtype and elements of `self`.
    needs: [self]
    dtypes: {self: all, out: self}
    shape: self.shape
    copy: out[i] = self[i]

  same_layout:
    doc: Goes with one of the next two.
    like: identity
    let: {size: self.shape, usual_order: self.dim_order}

  in_memory_format:
    doc: A result of shape `size`, laid out by `memory_format`, or else in `usual_order`.
    needs: [memory_format, size, usual_order]
    checks:
      - memory_format != channels_last or len(size) == 4: channels_last needs 4 dimensions, not shape {size}
      - memory_format != channels_last_3d or len(size) == 5: channels_last_3d needs 5 dimensions, not shape {size}
    dim_order: >-
      channels_last_order(len(size)) if memory_format in [channels_last, channels_last_3d]
      else range(len(size)) if memory_format == contiguous_format else usual_order

  in_dim_order:
    doc: A result of shape `size`, laid out in `dim_order`, or else in `usual_order`.
    needs: [dim_order, size, usual_order]
    let:
      order: usual_order if dim_order is None else dim_order
    checks:
      - len(order) == len(size) and all(d in order for d in range(len(size))): dim_order {dim_order} must name each dimension of shape {size} once
    dim_order: order

  new:
    doc: A result of shape `size`, in any dtype.
    needs: [size]
    dtypes: {out: float32}
    cast: all
    shape: size

  overwrite:
    doc: The elements of `src`, in the shape of `self`.
    needs: [self, src]
    dtypes: {self: all, src: all}
    let:
      values: src.expand(self.shape)
    shape: self.shape
    copy: out[i] = values[i]

  permuted:
    doc: Dimension d of the result is dimension `axes[d]` of `self`.
    needs: [self, axes]
    dtypes: {self: all, out: self}
    shape: list(self.shape[d] for d in axes)
    copy: out[i] = self[[i[axes.index(d)] for d in range(self.rank)]]

  squeezed:
    doc: Drops those of `axes` whose size is 1.
    needs: [self, axes]
    dtypes: {self: all, out: self}
    shape: [n for d, n in enumerate(self.shape) if n != 1 or d not in axes]
    copy: out.reshape(self.shape)[i] = self[i]

  matrices:
    doc: A result like `self`, which is a batch of matrices.
    like: identity
    checks:
      - self.rank >= 2: self must have at least 2 dimensions, not shape {self.shape}

  pixel_blocks:
    doc: Images whose last three sizes become `resized`, each element coming from `source(c, y, x)`.
    needs: [self, r, resized, source]
    dtypes: {self: all, out: self}
    let:
      channels: self.shape[-3]
      height: self.shape[-2]
      width: self.shape[-1]
    checks:
      - self.rank >= 3: self must have at least 3 dimensions, not shape {self.shape}
      - r > 0: the factor {r} must be positive
    shape: self.shape[:-3] + resized
    copy: out[i] = self[i[:-3] + source(i[-3], i[-2], i[-1])]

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

  padded:
    doc: Grows by `padding`, a (before, after) pair for the last dimension, then the one ahead of it, and so on.
    needs: [self, padding]
    dtypes: {self: all, out: self}
    let:
      amounts(side): >-
        [padding[2 * back + side] if 2 * back < len(padding) else 0
         for back in range(self.rank - 1, -1, -1)]
      before: amounts(0)
      after: amounts(1)
      padded: [b + n + a for b, n, a in zip(before, self.shape, after)]
    shape: padded

  border_pad:
    doc: Pads the last `spatial` dimensions from within, where `fold(x, n)` brings x into 0..n-1.
    like: padded
    needs: [spatial, fold]
    checks:
      - len(padding) == 2 * spatial: padding {padding} must have {2 * spatial} entries
      - spatial < self.rank <= spatial + 2: self must have {spatial + 1} or {spatial + 2} dimensions, not shape {self.shape}
      - 0 not in self.shape[-spatial - 1:]: only the batch dimension may be empty in shape {self.shape}
      - max(padded[-spatial:]) > 0: padding {padding} leaves nothing of shape {self.shape}
    copy: out[i] = self[[fold(x - b, n) for x, b, n in zip(i, before, self.shape)]]

  reflection_pad:
    doc: Pads with the mirror image.
    like: border_pad
    let:
      fold(x, n): n - 1 - abs(n - 1 - abs(x))
    checks:
      - all(max(before[d], after[d]) < self.shape[d] for d in range(-spatial, 0)): padding {padding} must be less than the size {self.shape[d]} of dimension {d}

  replication_pad:
    doc: Pads with the nearest edge.
    like: border_pad
    let:
      fold(x, n): clamp(x, 0, n - 1)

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
      # A mask of every dimension gives flat positions, which are quicker than coordinates.
      whole_mask: len(indices) == 1 and is_mask(indices[0]) and indices[0].rank == self.rank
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
    shape: self.shape
    copy: |
      out[i] = self[i]
      for j in coords(part_shape):
        if accumulate:
          out[source(j)] += updates[j]
        elif whole_mask:
          flat(out)[nth_true(indices[0], j[0])] = updates[j]
        else:
          out[source(j)] = updates[j]

  masked:
    doc: The `values` of `self` and which of them are `chosen`, both broadcast to `size`.
    needs: [self, mask]
    dtypes: {self: all, mask: [bool], out: self}
    let:
      size: broadcast_shapes([self.shape, mask.shape])
      values: self.expand(size)
      chosen: mask.expand(size)

ops:
  # ---- Five ops to read first

  - schema: "aten::flip.out(Tensor self, int[] dims, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Reverse the order of elements along each of `dims`.
    dtypes: {self: all, out: self}
    let:
      axes: [wrap_dim(d, self.rank) for d in dims]
    checks:
      - distinct(axes): dims {dims} names a dimension twice
    shape: self.shape
    copy: out[i] = self[[n - 1 - i[d] if d in axes else i[d] for d, n in enumerate(self.shape)]]
    examples:
      - {self: [[1, 2, 3], [4, 5, 6]], dims: [-1], out: [[3, 2, 1], [6, 5, 4]]}
      - {self: 7, dims: [0], out: 7}
      - {self: [[1, 2], [3, 4]], dims: [0, -2], refused with: names a dimension twice}
      - {self: [1, 2], dims: [1], refused with: dimension 1 is out of range}

  - schema: "aten::unfold_copy.out(Tensor self, int dimension, int size, int step, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Windows of `size` elements, `step` apart along `dimension`, each laid along a new last dimension.
    dtypes: {self: all, out: self}
    cast: castable
    let:
      axis: wrap_dim(dimension, self.rank)
      n: self.shape[axis] if self.rank > 0 else 1
    checks:
      - 0 <= size <= n: size {size} must be between 0 and the dimension's size {n}
      - step > 0: step {step} must be positive
    shape: replaced(self.shape, axis, (n - size) // step + 1) + [size]
    copy: out[i] = self[[i[d] * step + i[-1] if d == axis else i[d] for d in range(self.rank)]]
    examples:
      - {self: [1, 2, 3, 4, 5], dimension: 0, size: 3, step: 2, out: [[1, 2, 3], [3, 4, 5]]}
      - {self: [1.5, -2.5], dimension: 0, size: 1, step: 1, out: {data: [[1], [-2]], dtype: int8}}
      - {self: [1, 2], dimension: 0, size: 3, step: 1, refused with: size 3 must be between 0 and}
      - {self: [1, 2], dimension: 0, size: 1, step: 0, refused with: step 0 must be positive}

  - schema: "aten::diagonal_copy.out(Tensor self, int offset=0, int dim1=0, int dim2=1, *, Tensor(a!) out) -> Tensor(a!)"
    doc: A diagonal of the planes spanned by `dim1` and `dim2`, as the last dimension.
    dtypes: {self: all, out: self}
    let:
      row: wrap_dim(dim1, self.rank)
      column: wrap_dim(dim2, self.rank)
      kept: others([row, column], self.rank)
      length: max(0, min(self.shape[row] + min(offset, 0), self.shape[column] - max(offset, 0)))
    checks:
      - row != column: dim1 {dim1} and dim2 {dim2} are the same dimension
    shape: picked(self.shape, kept) + [length]
    copy: |
      out[i] = self[[i[-1] - min(offset, 0) if d == row else
                     i[-1] + max(offset, 0) if d == column else
                     i[kept.index(d)] for d in range(self.rank)]]
    examples:
      - {self: [[1, 2, 3], [4, 5, 6]], offset: 1, out: [2, 6]}
      - {self: [[1, 2, 3], [4, 5, 6]], offset: -2, out: []}
      - {self: [[1, 2], [3, 4]], dim1: 1, dim2: -1, refused with: are the same dimension}

  - schema: "aten::split_with_sizes_copy.out(Tensor self, SymInt[] split_sizes, int dim=0, *, Tensor(a!)[] out) -> ()"
    doc: Cut along `dim` into pieces of the given sizes.
    dtypes: {self: all, out: self}
    cast: castable
    let:
      axis: wrap_dim(dim, self.rank)
      n: self.shape[axis]
    checks:
      - self.rank > 0: self must have at least one dimension
      - all(size >= 0 for size in split_sizes): split size {size} is negative
      - sum(split_sizes) == n: split_sizes {split_sizes} must add up to {n}
    for_each: size, start in zip(split_sizes, offsets(split_sizes))
    shape: replaced(self.shape, axis, size)
    broadcast: true
    copy: out[i] = self[moved(i, axis, start)]
    examples:
      - {self: [[1, 2, 3], [4, 5, 6]], split_sizes: [1, 2], dim: 1, out: [[[1], [4]], [[2, 3], [5, 6]]]}
      - {self: [1, 2, 3], split_sizes: [1, 1], refused with: must add up to 3}
      - {self: [1, 2, 3], split_sizes: [4, -1], refused with: split size -1 is negative}

  - schema: "preprocess::tile_crop.out(Tensor input, int tile_size, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Cut a (channels, height, width) image into square tiles, row by row.
    dtypes: {input: all, out: input}
    let:
      channels: input.shape[0]
      height: input.shape[1]
      width: input.shape[2]
      rows: height // tile_size
      columns: width // tile_size
    checks:
      - input.rank == 3: input must have 3 dimensions, not shape {input.shape}
      - tile_size > 0: tile_size {tile_size} must be positive
      - height % tile_size == 0: height {height} is not a multiple of tile_size {tile_size}
      - width % tile_size == 0: width {width} is not a multiple of tile_size {tile_size}
    shape: [rows * columns, channels, tile_size, tile_size]
    copy: |
      for r, c, ch, y, x in coords([rows, columns, channels, tile_size, tile_size]):
        out[r * columns + c, ch, y, x] = input[ch, r * tile_size + y, c * tile_size + x]
    examples:
      - {input: [[[1, 2, 3, 4], [5, 6, 7, 8]]], tile_size: 2, out: [[[[1, 2], [5, 6]]], [[[3, 4], [7, 8]]]]}
      - {input: {shape: [3, 30, 32]}, tile_size: 8, refused with: height 30 is not a multiple of tile_size 8}
      - {input: [[1, 2], [3, 4]], tile_size: 2, refused with: input must have 3 dimensions}

  # ---- Plain copies and casts

  - schema: "aten::alias_copy.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Copy `self`.
    like: identity
    examples:
      - {self: [1, 2], out: [1, 2]}

  - schema: "aten::detach_copy.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Copy `self`.
    like: identity
    examples:
      - {self: [1, 2], out: [1, 2]}

  - schema: "aten::lift_fresh_copy.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Copy `self`.
    like: identity
    examples:
      - {self: [1, 2], out: [1, 2]}

  - schema: "aten::clone.out(Tensor self, *, MemoryFormat? memory_format=None, Tensor(a!) out) -> Tensor(a!)"
    doc: Copy `self` into the given memory format.
    like: [same_layout, in_memory_format]
    examples:
      - {self: [[[[1, 2]], [[3, 4]]]], memory_format: channels_last, out: [[[[1, 2]], [[3, 4]]]]}
      - {self: [1, 2], memory_format: channels_last, refused with: needs 4 dimensions}

  - schema: "aten::_to_copy.out(Tensor self, *, bool non_blocking=False, MemoryFormat? memory_format=None, Tensor(a!) out) -> Tensor(a!)"
    doc: Cast `self` to the dtype of `out`, in the given memory format.
    like: [same_layout, in_memory_format]
    cast: castable
    examples:
      - {self: [-1.5, 300.7], out: {data: [255, 44], dtype: uint8}}

  - schema: "dim_order_ops::_clone_dim_order.out(Tensor self, *, bool non_blocking=False, int[]? dim_order=None, Tensor(a!) out) -> Tensor(a!)"
    doc: Copy `self` into the given dim order.
    like: [same_layout, in_dim_order]
    examples:
      - {self: [[1, 2], [3, 4]], dim_order: [1, 0], out: [[1, 2], [3, 4]]}
      - {self: [[1, 2], [3, 4]], dim_order: [1, 1], refused with: must name each dimension}

  - schema: "dim_order_ops::_to_dim_order_copy.out(Tensor self, *, bool non_blocking=False, int[]? dim_order=None, Tensor(a!) out) -> Tensor(a!)"
    doc: Cast `self` to the dtype of `out`, in the given dim order.
    like: [same_layout, in_dim_order]
    cast: castable
    examples:
      - {self: [[0, 2.5]], dim_order: [1, 0], out: {data: [[false, true]], dtype: bool}}

  - schema: "aten::copy.out(Tensor self, Tensor src, bool non_blocking=False, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Broadcast and cast `src` to the shape and dtype of `self`.
    like: overwrite
    dtypes: {out: self}
    examples:
      - {self: [[0, 0], [0, 0]], src: [1, 2], out: [[1, 2], [1, 2]]}

  - schema: "aten::copy_(Tensor(a!) self, Tensor src, bool non_blocking=False) -> Tensor(a!)"
    doc: Overwrite `self` with `src`, broadcast and cast.
    like: overwrite
    examples:
      - {self: [[0, 0], [0, 0]], src: [1, 2], out: [[1, 2], [1, 2]]}
      - {self: [0, 0], src: [1, 2, 3], refused with: does not broadcast}

  # ---- Fills

  - schema: "aten::empty.out(SymInt[] size, *, MemoryFormat? memory_format=None, Tensor(a!) out) -> Tensor(a!)"
    doc: Give `out` a shape and write nothing.
    like: [new, in_memory_format]
    let: {usual_order: range(len(size))}
    checks:
      - memory_format != preserve_format: there is no input whose memory format could be preserved
    examples:
      - {size: [2, 0], out: [[], []]}

  - schema: "dim_order_ops::_empty_dim_order.out(int[] size, *, int[]? dim_order=None, Tensor(a!) out) -> Tensor(a!)"
    doc: Give `out` a shape and a dim order, and write nothing.
    like: [new, in_dim_order]
    let: {usual_order: range(len(size))}
    examples:
      - {size: [2, 0], dim_order: [1, 0], out: [[], []]}

  - schema: "aten::zeros.out(SymInt[] size, *, Tensor(a!) out) -> Tensor(a!)"
    doc: A tensor of zeros.
    like: new
    copy: out[i] = 0
    examples:
      - {size: [1, 2], out: [[0, 0]]}

  - schema: "aten::ones.out(SymInt[] size, *, Tensor(a!) out) -> Tensor(a!)"
    doc: A tensor of ones.
    like: new
    copy: out[i] = 1
    examples:
      - {size: [1, 2], out: [[1, 1]]}

  - schema: "aten::full.out(SymInt[] size, Scalar fill_value, *, Tensor(a!) out) -> Tensor(a!)"
    doc: A tensor that holds `fill_value` everywhere.
    like: new
    dtypes: {out: fill_value}
    copy: out[i] = fill_value
    examples:
      - {size: [2], fill_value: 1.5, out: [1.5, 1.5]}

  - schema: "aten::scalar_tensor.out(Scalar s, *, Tensor(a!) out) -> Tensor(a!)"
    doc: A 0-d tensor that holds `s`.
    like: new
    let: {size: []}
    copy: out[i] = s
    examples:
      - {s: 3, out: 3}

  - schema: "aten::full_like.out(Tensor self, Scalar fill_value, *, MemoryFormat? memory_format=None, Tensor(a!) out) -> Tensor(a!)"
    doc: A tensor shaped like `self` that holds `fill_value` everywhere.
    like: [same_layout, in_memory_format]
    cast: all
    copy: out[i] = fill_value
    examples:
      - {self: [1, 2], fill_value: 7, out: [7, 7]}

  - schema: "aten::fill.Scalar_out(Tensor self, Scalar value, *, Tensor(a!) out) -> Tensor(a!)"
    name: fill_scalar
    doc: A tensor like `self` that holds `value` everywhere.
    like: identity
    copy: out[i] = value
    examples:
      - {self: [1, 2], value: 7, out: [7, 7]}
      - {self: {data: [1], dtype: uint8}, value: 256, refused with: value 256 does not fit uint8}

  - schema: "aten::fill.Tensor_out(Tensor self, Tensor value, *, Tensor(a!) out) -> Tensor(a!)"
    name: fill_tensor
    doc: A tensor like `self` that holds the one element of `value` everywhere.
    like: identity
    checks:
      - value.rank == 0: value must be 0-d, not shape {value.shape}
    copy: out[i] = value[[]]
    examples:
      - {self: [1, 2], value: 7, out: [7, 7]}

  # ---- The same elements in another shape

  - schema: "aten::view_copy.out(Tensor self, SymInt[] size, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Reshape to `size`, where one entry may be -1 and is then inferred.
    dtypes: {self: all, out: self}
    let:
      known: prod(n for n in size if n != -1)
      resolved: [self.numel // known if n == -1 else n for n in size]
    checks:
      - -1 not in size or (sum(n == -1 for n in size) == 1 and known > 0): the -1 in size {size} cannot be inferred
      - prod(resolved) == self.numel: size {size} does not hold {self.numel} elements
    shape: resolved
    copy: out.reshape(self.shape)[i] = self[i]
    examples:
      - {self: [1, 2, 3, 4], size: [-1, 2], out: [[1, 2], [3, 4]]}
      - {self: [1, 2, 3], size: [2, 2], refused with: does not hold 3 elements}

  - schema: "aten::unsqueeze_copy.out(Tensor self, int dim, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Insert a dimension of size 1 at `dim`.
    dtypes: {self: all, out: self}
    let:
      axis: wrap_dim(dim, self.rank + 1)
    shape: inserted(self.shape, axis, 1)
    copy: out[i] = self[removed(i, axis)]
    examples:
      - {self: [1, 2], dim: -1, out: [[1], [2]]}

  - schema: "aten::squeeze_copy.dim_out(Tensor self, int dim, *, Tensor(a!) out) -> Tensor(a!)"
    name: squeeze_copy_dim
    doc: Drop dimension `dim` if its size is 1.
    like: squeezed
    let:
      axes: [wrap_dim(dim, self.rank)]
    examples:
      - {self: [[1], [2]], dim: 1, out: [1, 2]}

  - schema: "aten::squeeze_copy.dims_out(Tensor self, int[] dim, *, Tensor(a!) out) -> Tensor(a!)"
    name: squeeze_copy_dims
    doc: Drop those of the dimensions `dim` whose size is 1.
    like: squeezed
    let:
      axes: [wrap_dim(d, self.rank) for d in dim]
    checks:
      - distinct(axes): dim {dim} names a dimension twice
    examples:
      - {self: [[[1], [2]]], dim: [0, 1], out: [[1], [2]]}

  - schema: "aten::permute_copy.out(Tensor self, int[] dims, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Put the dimensions in the order `dims`.
    like: permuted
    let:
      axes: [wrap_dim(d, self.rank) for d in dims]
    checks:
      - len(axes) == self.rank and distinct(axes): dims {dims} must name each of the {self.rank} dimensions once
    examples:
      - {self: [[[1, 2], [3, 4]]], dims: [2, 0, 1], out: [[[1, 3]], [[2, 4]]]}
      - {self: [[1, 2]], dims: [0], refused with: must name each of the 2 dimensions once}

  - schema: "aten::transpose_copy.int_out(Tensor self, int dim0, int dim1, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Swap two dimensions.
    like: permuted
    let:
      a: wrap_dim(dim0, self.rank)
      b: wrap_dim(dim1, self.rank)
      axes: [b if d == a else a if d == b else d for d in range(self.rank)]
    examples:
      - {self: [[1, 2], [3, 4]], dim0: 0, dim1: -1, out: [[1, 3], [2, 4]]}

  - schema: "aten::t_copy.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Transpose a matrix; copy a vector or a 0-d tensor.
    like: permuted
    let:
      axes: [self.rank - 1 - d for d in range(self.rank)]
    checks:
      - self.rank <= 2: self must have at most 2 dimensions, not shape {self.shape}
    examples:
      - {self: [[1, 2], [3, 4]], out: [[1, 3], [2, 4]]}

  - schema: "aten::view_as_real_copy.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Put the real and imaginary parts along a new last dimension.
    dtypes: {self: [complex32, complex64, complex128], out: part}
    let:
      part: float16 if self.dtype == complex32 else float32 if self.dtype == complex64 else float64
    shape: self.shape + [2]
    copy: out[i] = self.bitcast(part)[i]
    examples:
      - {self: {data: [1+2j, 3-4j], dtype: complex64}, out: [[1, 2], [3, -4]]}

  - schema: "aten::roll.out(Tensor self, SymInt[1] shifts, int[1] dims=[], *, Tensor(a!) out) -> Tensor(a!)"
    doc: Rotate elements by `shifts` along `dims`, or along the flattened tensor without `dims`.
    dtypes: {self: all, out: self}
    let:
      size: self.shape if len(dims) > 0 else [self.numel]
      axis(k): wrap_dim(dims[k], self.rank) if len(dims) > 0 else 0
      shift: >-
        [sum(s % n for k, s in enumerate(shifts) if axis(k) == d) if self.numel > 0 else 0
         for d, n in enumerate(size)]
    checks:
      - len(shifts) == max(len(dims), 1): shifts {shifts} must have one entry for each of dims {dims}, or one in all without dims
      - len(size) > 0: a 0-d tensor has no dimension to roll
    shape: self.shape
    copy: out.reshape(size)[i] = self.reshape(size)[[(x - s) % n for x, s, n in zip(i, shift, size)]]
    examples:
      - {self: [[1, 2, 3], [4, 5, 6]], shifts: [1], dims: [1], out: [[3, 1, 2], [6, 4, 5]]}
      - {self: [[1, 2, 3], [4, 5, 6]], shifts: [-1], out: [[2, 3, 4], [5, 6, 1]]}

  - schema: "aten::pixel_shuffle.out(Tensor self, int upscale_factor, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Spread each group of r * r channels over r by r blocks of pixels.
    like: pixel_blocks
    let:
      r: upscale_factor
      resized: [channels // (r * r), height * r, width * r]
      source(c, y, x): [(c * r + y % r) * r + x % r, y // r, x // r]
    checks:
      - channels % (r * r) == 0: the {channels} channels are not a multiple of {r} squared
    examples:
      - {self: [[[1]], [[2]], [[3]], [[4]]], upscale_factor: 2, out: [[[1, 2], [3, 4]]]}

  - schema: "aten::pixel_unshuffle.out(Tensor self, int downscale_factor, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Turn each r by r block of pixels into r * r channels.
    like: pixel_blocks
    let:
      r: downscale_factor
      resized: [channels * r * r, height // r, width // r]
      source(c, y, x): [c // r // r, y * r + c // r % r, x * r + c % r]
    checks:
      - height % r == 0 and width % r == 0: height {height} and width {width} must be multiples of {r}
    examples:
      - {self: [[[1, 2], [3, 4]]], downscale_factor: 2, out: [[[1]], [[2]], [[3]], [[4]]]}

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

  # ---- Growing and padding

  - schema: "aten::expand_copy.out(Tensor self, SymInt[] size, *, bool implicit=False, Tensor(a!) out) -> Tensor(a!)"
    doc: Broadcast to `size`, where -1 keeps a dimension as it is.
    dtypes: {self: all, out: self}
    let:
      added: len(size) - self.rank
      resolved: size[:added] + [old if n == -1 else n for n, old in zip(size[added:], self.shape)]
      values: self.expand(resolved)
    checks:
      - added >= 0: size {size} has fewer dimensions than shape {self.shape}
    shape: resolved
    copy: out[i] = values[i]
    examples:
      - {self: [[1], [2]], size: [-1, 3], out: [[1, 1, 1], [2, 2, 2]]}

  - schema: "aten::repeat.out(Tensor self, SymInt[] repeats, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Tile `self` the given number of times along each dimension.
    dtypes: {self: all, out: self}
    let:
      added: len(repeats) - self.rank
    checks:
      - added >= 0: repeats {repeats} must have at least {self.rank} entries
      - all(r >= 0 for r in repeats): repeats {repeats} must not be negative
    shape: repeats[:added] + [r * n for r, n in zip(repeats[added:], self.shape)]
    copy: out[i] = self[[x % n for x, n in zip(i[added:], self.shape)]]
    examples:
      - {self: [1, 2], repeats: [2, 2], out: [[1, 2, 1, 2], [1, 2, 1, 2]]}

  - schema: "aten::upsample_nearest2d.vec_out(Tensor input, SymInt[]? output_size, float[]? scale_factors, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Resize (batch, channels, height, width) images by repeating or dropping pixels.
    dtypes: {input: all, out: input}
    let:
      old: input.shape[2:]
      size: output_size if scale_factors is None else [int(n * s) for n, s in zip(old, scale_factors)]
      # PyTorch picks pixels by another rule for small results and for channels-last inputs.
      snaps: sum(size) <= 128 or (input.dim_order == [0, 2, 3, 1] and input.shape[1] > 3)
      rounded(x): x if input.dtype == float64 and not snaps else round_float32(x)
      ratio(d): rounded(old[d] / size[d] if scale_factors is None else 1 / scale_factors[d])
      factor(d): size[d] // old[d]
      # Where rounding cannot move a pixel, the rule is a plain division.
      divides(d): >-
        size[d] % old[d] == 0 and
        (snaps and factor(d) <= 2 or size[d] < 1 << 20 and 1 <= ratio(d) * factor(d) <= 1.0000001)
      nearest(x, d): x // factor(d) if divides(d) else min(int(round_float32(x * ratio(d))), old[d] - 1)
    checks:
      - input.rank == 4 and 0 not in input.shape[1:]: input must have 4 dimensions, only the first of them empty, not shape {input.shape}
      - (output_size is None) != (scale_factors is None): give either output_size or scale_factors
      - (len(output_size) if scale_factors is None else len(scale_factors)) == 2: output_size or scale_factors must have 2 entries
      - min(size) > 0: the output size {size} must be positive
    shape: input.shape[:2] + size
    copy: out[i] = input[i[0], i[1], nearest(i[2], 0), nearest(i[3], 1)]
    examples:
      - {input: [[[[1, 2]]]], output_size: null, scale_factors: [2, 1.5], out: [[[[1, 1, 2], [1, 1, 2]]]]}
      - {input: [[[[1, 2]]]], output_size: [1, 4], scale_factors: null, out: [[[[1, 1, 2, 2]]]]}

  - schema: "aten::constant_pad_nd.out(Tensor self, SymInt[] pad, Scalar value=0, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Pad the last dimensions with `value`; a negative amount crops.
    like: padded
    let:
      padding: pad
      fill_value: value if any(amount > 0 for amount in pad) else 0  # Unused, it need not fit.
      inside(j): all(b <= x < b + n for x, b, n in zip(j, before, self.shape))
    checks:
      - len(pad) % 2 == 0 and len(pad) <= 2 * self.rank: pad {pad} must hold a pair for each of at most {self.rank} dimensions
      - all(n + min(b, 0) + min(a, 0) >= 0 for b, n, a in zip(before, self.shape, after)): pad {pad} crops more than the {n} elements of a dimension
    copy: out[i] = self[[x - b for x, b in zip(i, before)]] if inside(i) else fill_value
    examples:
      - {self: [[1, 2, 3]], pad: [1, -1, 0, 1], value: 9, out: [[9, 1, 2], [9, 9, 9]]}

  - schema: "aten::reflection_pad1d.out(Tensor self, SymInt[2] padding, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Pad the last dimension with its mirror image.
    like: reflection_pad
    let: {spatial: 1}
    examples:
      - {self: [[1, 2, 3]], padding: [2, 1], out: [[3, 2, 1, 2, 3, 2]]}
      - {self: [[1, 2, 3]], padding: [3, 0], refused with: must be less than the size 3}

  - schema: "aten::reflection_pad2d.out(Tensor self, SymInt[4] padding, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Pad the last two dimensions with their mirror image.
    like: reflection_pad
    let: {spatial: 2}
    examples:
      - {self: [[[1, 2], [3, 4]]], padding: [1, 0, 0, 1], out: [[[2, 1, 2], [4, 3, 4], [2, 1, 2]]]}

  - schema: "aten::reflection_pad3d.out(Tensor self, SymInt[6] padding, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Pad the last three dimensions with their mirror image.
    like: reflection_pad
    let: {spatial: 3}
    examples:
      - {self: [[[[1]], [[2]]]], padding: [0, 0, 0, 0, 1, 0], out: [[[[2]], [[1]], [[2]]]]}

  - schema: "aten::replication_pad1d.out(Tensor self, SymInt[2] padding, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Pad the last dimension by repeating its edges.
    like: replication_pad
    let: {spatial: 1}
    examples:
      - {self: [[1, 2, 3]], padding: [2, 1], out: [[1, 1, 1, 2, 3, 3]]}

  - schema: "aten::replication_pad2d.out(Tensor self, SymInt[4] padding, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Pad the last two dimensions by repeating their edges.
    like: replication_pad
    let: {spatial: 2}
    examples:
      - {self: [[[1, 2], [3, 4]]], padding: [1, 0, 0, 1], out: [[[1, 1, 2], [3, 3, 4], [3, 3, 4]]]}

  - schema: "aten::replication_pad3d.out(Tensor self, SymInt[6] padding, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Pad the last three dimensions by repeating their edges.
    like: replication_pad
    let: {spatial: 3}
    examples:
      - {self: [[[[1]], [[2]]]], padding: [0, 0, 0, 0, 1, 0], out: [[[[1]], [[1]], [[2]]]]}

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
    copy: |
      out[i] = self[i]
      for j in coords(shape_1d(index)):
        atleast_1d(out)[element_at(j)] += atleast_1d(src)[j]
    examples:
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
      if whole_mask:
        out[i] = flat(self)[nth_true(indices[0], i[0])]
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
    copy: out[i] = value if chosen[i] else values[i]
    examples:
      - {self: [[1, 2], [3, 4]], mask: [false, true], value: 9, out: [[1, 9], [3, 9]]}

  - schema: "aten::masked_select.out(Tensor self, Tensor mask, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The elements of `self` where `mask` is true, as a vector.
    like: masked
    let:
      count: count_true(chosen)
    shape: [count]
    copy: out[i] = flat(values)[nth_true(chosen, i[0])]
    examples:
      - {self: [[1, 2], [3, 4]], mask: [false, true], out: [2, 4]}

  - schema: "aten::masked_scatter.out(Tensor self, Tensor mask, Tensor source, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Copy `self`, with successive elements of `source` where `mask` is true.
    like: masked
    dtypes: {source: self}
    let:
      count: count_true(chosen)
    checks:
      - count <= source.numel: mask selects {count} elements, but source has only {source.numel}
    shape: size
    copy: |
      out[i] = values[i]
      for k in range(count):
        flat(out)[nth_true(chosen, k)] = flat(source)[k]
    examples:
      - {self: [1, 2, 3], mask: [true, false, true], source: [7, 8, 9], out: [7, 2, 8]}
