# Ops whose names opweave has too.
version: 1
ops:
  - schema: "aten::flip.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    dtypes: {out: self}
    shape: self.shape
    copy: out[i] = self[0]
