# yaml-language-server: $schema=opweave.schema.json
#
# Every op is a signature, its dtypes, argument checks, an output shape, and a formula for its
# elements. docs/adding-an-op.md shows the way; docs/schema.md and docs/expressions.md define the
# language. The five ops here stand on their own, and the files in ops/ have the other families.
version: 1

include:
  - ops/definitions.yaml
  - ops/copies.yaml
  - ops/reshapes.yaml
  - ops/parts.yaml
  - ops/padding.yaml
  - ops/indexing.yaml
  - ops/pointwise.yaml
  - ops/maths.yaml
  - ops/arithmetic.yaml
  - ops/logic.yaml
  - ops/activations.yaml
  - ops/quantization.yaml
  - ops/reductions.yaml
  - ops/norms.yaml
  - ops/pooling.yaml
  - ops/resizing.yaml

dtypes:
  integral: [uint8, uint16, uint32, uint64, int8, int16, int32, int64]
  floating: [float16, bfloat16, float32, float64]
  real: [bool, integral, floating]
  castable: [real, complex64, complex128]
  all: [castable, float8_e4m3fn, float8_e5m2, complex32]
  index_types: [int32, int64]
  mask_types: [bool, uint8]

ops:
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
      channels, height, width: input.shape
      rows: height // tile_size
      columns: width // tile_size
    checks:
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
