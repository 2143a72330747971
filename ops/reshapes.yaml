# yaml-language-server: $schema=../opweave.schema.json
#
# The same elements in another shape or order.
version: 1

patterns:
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

ops:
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
