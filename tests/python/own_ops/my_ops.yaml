version: 1
ops:
  - schema: "mine::swap_halves.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: 'Swaps the "halves" \ of a vector??/ — 100%'
    dtypes: {self: all, out: self}
    checks:
      - self.rank == 1: self must be a vector
    shape: self.shape
    copy: out[i] = self[(i[0] + self.numel // 2) % self.numel]

  # Its names are those of call()'s own parameters, or nearly.
  - schema: "mine::stretch(Tensor name, float by=2.0, Tensor? unused=None, *, Tensor(a!) result) -> Tensor(a!)"
    dtypes: {name: all, out: name}
    shape: [int(name.numel * by)]
    copy: out[i] = name[int(i[0] / by)]
