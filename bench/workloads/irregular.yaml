# Users' ops with irregular formulas. All but the softmax go by batches of points.
version: 1

patterns:
  matrix:
    dtypes: {self: floating, out: self}
    let:
      h, w: self.shape
    shape: self.shape

ops:
  - schema: "mine::tone_curve.out(Tensor self, Tensor table, *, Tensor(a!) out) -> Tensor(a!)"
    like: matrix
    dtypes: {table: self}
    compute: out[i] = table[int(clamp(self[i], 0, 1) * (table.numel - 1))]

  - schema: "mine::remap.out(Tensor self, Tensor rows, Tensor columns, *, Tensor(a!) out) -> Tensor(a!)"
    like: matrix
    dtypes: {rows: self, columns: self}
    compute: out[i] = self[clamp(int(rows[i]), 0, h - 1), clamp(int(columns[i]), 0, w - 1)]

  - schema: "mine::box_blur.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    like: matrix
    compute: |
      out[y, x] = sum(self[y + a - 1, x + b - 1] for a, b in coords([3, 3])
                      if 0 <= y + a - 1 < h and 0 <= x + b - 1 < w) / 9

  - schema: "mine::causal_softmax.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    like: matrix
    compute: |
      score = self[y, x] if x <= y else -inf
      share = exp(score - max(score, over=1))
      out[y, x] = share / sum(share, over=1)

  - schema: "mine::masked_sum.out(Tensor self, Tensor mask, *, Tensor(a!) out) -> Tensor(a!)"
    like: matrix
    dtypes: {mask: bool}
    shape: [h]
    compute: out[y,] = sum(self[y, x] for x in range(w) if mask[y, x])

  - schema: "mine::choose.out(Tensor[] tensors, Tensor index, *, Tensor(a!) out) -> Tensor(a!)"
    dtypes: {index: int64, out: "tensors[0]"}
    shape: index.shape
    copy: out[i] = tensors[index[i]][i]
