# yaml-language-server: $schema=../opweave.schema.json
#
# Sums, extremes and spreads along any dimensions.
version: 1

patterns:
  reduction:
    doc: >
      Reduces the dimensions `dims` of `self`. For each `k` in `coords(window)`, `source(i, k)` is the
      coordinate of one of the `count` elements that make up `out[i]`.
    needs: [self, dims, keepdim]
    cast: real
    let:
      result: self.dtype
      named: [wrap_dim(d, self.rank) for d in dims]
      axes: [d for d in range(self.rank) if d in named]
      kept: others(axes, self.rank)
      window: picked(self.shape, axes)
      count: prod(window)
      source(i, k): "[k[axes.index(d)] if d in axes else i[d if keepdim else kept.index(d)] for d in range(self.rank)]"
    checks:
      - distinct(named): dim {dims} names a dimension twice
    shape: "[1 if d in axes else n for d, n in enumerate(self.shape) if keepdim or d not in axes]"

  over_dims:
    doc: None, or an empty `dim`, means every dimension.
    like: reduction
    let:
      dims: range(self.rank) if dim is None or len(dim) == 0 else dim

  over_dim:
    like: reduction
    let:
      dims: range(self.rank) if dim is None else [dim]

  over_all:
    like: reduction
    let: {dims: range(self.rank), keepdim: False}

  accumulating:
    doc: The elements are cast to the result's dtype first.
    dtypes: {out: result}
    promote: {self: result}
    let:
      result: dtype if dtype is not None else self.dtype if self.dtype in floating else int64

  averaging:
    like: accumulating
    checks:
      - result in floating: a mean needs a floating dtype, not {self.dtype if dtype is None else dtype}
    compute: out[i] = mean(self[source(i, k)] for k in coords(window))

  extreme:
    checks:
      - count > 0: there are no elements along dimensions {axes} of shape {self.shape}

  testing:
    dtypes: {out: uint8 if self.dtype == uint8 else bool}
    compute: out[i] = any(self[source(i, k)] for k in coords(window))

  spread:
    doc: The variance about `centre`, less what the rounding of that from `average` adds to it.
    like: over_dims
    needs: [correction]
    dtypes: {self: floating}
    let:
      precision: unrounded_dtype(self.dtype)
      freedom: max(0, count - (1 if correction is None else float(correction)))
      squares(i, centre): sum((self[source(i, k)] - centre) ** 2 for k in coords(window)).to(float64)
      variance(i, average, centre): max(squares(i, centre) - count * (average - centre) ** 2, 0) / freedom

ops:
  - schema: "aten::sum.IntList_out(Tensor self, int[1]? dim, bool keepdim=False, *, ScalarType? dtype=None, Tensor(a!) out) -> Tensor(a!)"
    doc: The sum along `dim`. Bools and integers give int64.
    like: [over_dims, accumulating]
    compute: out[i] = sum(self[source(i, k)] for k in coords(window))
    examples:
      - {self: [[1, 5, 5], [4, 2, 6]], dim: [0], out: [5, 7, 11]}
      - {self: [[1, 5, 5], [4, 2, 6]], dim: [], keepdim: true, out: [[23]]}
      - {self: {shape: [600], data: 1, dtype: bfloat16}, dim: [0], out: 600}
      - {self: {shape: [0]}, dim: [0], out: 0}

  - schema: "aten::prod.int_out(Tensor self, int dim, bool keepdim=False, *, ScalarType? dtype=None, Tensor(a!) out) -> Tensor(a!)"
    name: prod_dim
    doc: The product along `dim`. Bools and integers give int64.
    like: [over_dim, accumulating]
    compute: out[i] = prod(self[source(i, k)] for k in coords(window))
    examples:
      - {self: [[1, 5, 5], [4, 2, 6]], dim: 1, out: [25, 48]}

  - schema: "aten::prod.out(Tensor self, *, ScalarType? dtype=None, Tensor(a!) out) -> Tensor(a!)"
    doc: The product of all elements.
    like: [over_all, accumulating]
    compute: out[i] = prod(self[source(i, k)] for k in coords(window))

  - schema: "aten::mean.out(Tensor self, int[1]? dim, bool keepdim=False, *, ScalarType? dtype=None, Tensor(a!) out) -> Tensor(a!)"
    doc: The mean along `dim`, which is NaN over nothing.
    like: [over_dims, averaging]
    examples:
      - {self: [[1, 5, 5], [4, 2, 6]], dim: [0], out: [2.5, 3.5, 5.5]}
      - {self: {shape: [0]}, dim: [0], out: .nan}

  - schema: "aten::mean.dtype_out(Tensor self, *, ScalarType? dtype=None, Tensor(a!) out) -> Tensor(a!)"
    name: mean_all
    doc: The mean of all elements.
    like: [over_all, averaging]

  - schema: "aten::any.out(Tensor self, int dim, bool keepdim=False, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Whether any element along `dim` is not zero.
    like: [over_dim, testing]
    examples:
      - {self: [[0, 0], [0, 3]], dim: 1, out: [false, true]}

  - schema: "aten::any.dims_out(Tensor self, int[]? dim=None, bool keepdim=False, *, Tensor(a!) out) -> Tensor(a!)"
    name: any_dims
    doc: Whether any element along `dim` is not zero. An empty list reduces nothing.
    like: [reduction, testing]
    let:
      dims: range(self.rank) if dim is None else dim

  - schema: "aten::any.all_out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    name: any_all
    doc: Whether any element is not zero.
    like: [over_all, testing]

  - schema: "aten::amax.out(Tensor self, int[1] dim=[], bool keepdim=False, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The greatest element along `dim`, or NaN if there is one.
    like: [over_dims, extreme]
    dtypes: {out: self}
    compute: out[i] = max(self[source(i, k)] for k in coords(window))
    examples:
      - {self: [[1, .nan], [4, 2]], dim: [1], out: [.nan, 4]}
      - {self: {shape: [2, 0]}, dim: [1], refused with: there are no elements}

  - schema: "aten::max.unary_out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The greatest of all elements.
    like: [over_all, extreme]
    dtypes: {out: self}
    compute: out[i] = max(self[source(i, k)] for k in coords(window))

  - schema: "aten::argmax.out(Tensor self, int? dim=None, bool keepdim=False, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The position of the first NaN, or else of the first greatest element, along `dim` or among all.
    like: [over_dim, extreme]
    dtypes: {self: [integral, floating], out: int64}
    compute: out[i] = argmax(self[source(i, k)] for k in coords(window))
    examples:
      - {self: [[1, 5, 5], [4, 2, 6]], dim: 1, out: [1, 2]}
      - {self: [9, .nan, .nan], out: 1}

  - schema: "aten::max.dim_max(Tensor self, int dim, bool keepdim=False, *, Tensor(a!) max, Tensor(b!) max_values) -> (Tensor(a!) values, Tensor(b!) indices)"
    name: max_dim
    doc: The greatest element along `dim`, and its position.
    like: [over_dim, extreme]
    dtypes: {max: self, max_values: int64}
    compute: |
      value, position = max(self[source(i, k)] for k in coords(window))
      max[i] = value
      max_values[i] = position
    examples:
      - {self: [[1, 5, 5], [4, 2, 6]], dim: 1, out: [[5, 6], [1, 2]]}

  - schema: "aten::amin.out(Tensor self, int[1] dim=[], bool keepdim=False, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The least element along `dim`, or NaN if there is one.
    like: [over_dims, extreme]
    dtypes: {out: self}
    compute: out[i] = min(self[source(i, k)] for k in coords(window))

  - schema: "aten::min.unary_out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The least of all elements.
    like: [over_all, extreme]
    dtypes: {out: self}
    compute: out[i] = min(self[source(i, k)] for k in coords(window))

  - schema: "aten::argmin.out(Tensor self, int? dim=None, bool keepdim=False, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The position of the first NaN, or else of the first least element, along `dim` or among all.
    like: [over_dim, extreme]
    dtypes: {self: [integral, floating], out: int64}
    compute: out[i] = argmin(self[source(i, k)] for k in coords(window))

  - schema: "aten::min.dim_min(Tensor self, int dim, bool keepdim=False, *, Tensor(a!) min, Tensor(b!) min_indices) -> (Tensor(a!) values, Tensor(b!) indices)"
    name: min_dim
    doc: The least element along `dim`, and its position.
    like: [over_dim, extreme]
    dtypes: {min: self, min_indices: int64}
    compute: |
      value, position = min(self[source(i, k)] for k in coords(window))
      min[i] = value
      min_indices[i] = position

  - schema: "aten::var.correction_out(Tensor self, int[1]? dim=None, *, Scalar? correction=None, bool keepdim=False, Tensor(a!) out) -> Tensor(a!)"
    doc: The variance along `dim`, with `correction` fewer degrees of freedom than elements.
    like: spread
    dtypes: {out: self}
    compute: |
      average = mean(self[source(i, k)] for k in coords(window)).to(float64)
      out[i] = variance(i, average, average.to(precision))
    examples:
      - {self: [16777215, 16777216, 16777216, 16777215], correction: 0, out: 0.25}

  - schema: "aten::var.out(Tensor self, int[1]? dim, bool unbiased=True, bool keepdim=False, *, Tensor(a!) out) -> Tensor(a!)"
    name: var_unbiased
    doc: The variance along `dim`.
    like: spread
    dtypes: {out: self}
    let: {correction: int(unbiased)}
    compute: |
      average = mean(self[source(i, k)] for k in coords(window)).to(float64)
      out[i] = variance(i, average, average.to(precision))

  - schema: "aten::var_mean.correction_out(Tensor self, int[1]? dim=None, *, Scalar? correction=None, bool keepdim=False, Tensor(a!) out0, Tensor(b!) out1) -> (Tensor(a!), Tensor(b!))"
    doc: The variance along `dim`, and the mean.
    like: spread
    dtypes: {out0: self, out1: self}
    compute: |
      average = mean(self[source(i, k)] for k in coords(window)).to(float64)
      out0[i] = variance(i, average, average.to(precision))
      out1[i] = average
    examples:
      - {self: [1, 2, 6], out: [7, 3]}
