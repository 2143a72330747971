# An op that a user of the first release had to write, and that opweave now has too. It differs from
# PyTorch's, so that a test can tell which one ran.
version: 1
ops:
  - schema: "aten::neg.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    dtypes: {self: int64, out: self}
    shape: self.shape
    copy: out[i] = -1 - self[i]
