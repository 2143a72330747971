# Ops whose names are taken, by test_ops.yaml and by opweave.
version: 1
ops:
  - schema: "test::reverse.out(Tensor x, *, Tensor(a!) out) -> Tensor(a!)"
    dtypes: {out: x}
    shape: x.shape
    copy: out[i] = x[i]

  - schema: "aten::t_copy.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    dtypes: {self: [float32], out: self}
    shape: "[self.shape[1], self.shape[0]]"
    copy: out[i] = self[i[1], i[0]]
