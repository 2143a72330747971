version: 1
ops:
  - schema: "mine::rotate.out(Tensor self, int by, *, Tensor(a!) out) -> Tensor(a!)"
    dtypes: {self: real, out: self}
    checks:
      - self.rank == 1: self must be a vector
    shape: self.shape
    copy: out[i] = self[(i[0] + by) % self.shape[0]]
