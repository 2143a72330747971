# Every key of version 1. Files like this one exist: it must always load and compile. Do not edit.
version: 1

x-anchors:
  positive_step: &positive_step
    step > 0: step {step} must be positive

dtypes:
  pixel: [narrow, float32]
  narrow: [uint8, half]

define:
  tile: 2
  mirror(x, n): n - 1 - x

patterns:
  same_dtype:
    doc: The result has the dtype of `self`.
    needs: self
    dtypes: {self: pixel, out: self}
  rows:
    like: same_dtype
    needs: [self, rows]
    cast: [float64]
    let:
      columns: self.shape[1]
    checks:
      - self.rank == 2: self must be a matrix, not shape {self.shape}
    for_each: r in range(rows)
    shape: [columns]
    broadcast: true
    dim_order: [0]
    copy: out[i] = self[r, i[0]]

ops:
  - schema: "v1::_every.out(Tensor self, SymInt step=1, *, Tensor(a!) result) -> Tensor(a!)"
    name: every_nth
    doc: Every `step`-th element of a vector, from its end.
    like: [same_dtype]
    cast: pixel
    let:
      n: self.shape[0]
      source(j): "[mirror(j[0] * step, n)]"
    checks:
      - self.rank == 1: self must be a vector
      - *positive_step
    shape: [ceil_div(n, step)]
    dim_order: range(1)
    copy: out[i] = self[source(i)]
    examples:
      - {self: [1, 2, 3], step: 2, out: [3, 1]}
      - {self: {shape: [2], dtype: Byte}, out: {data: [1, 0], dtype: float32}}
      - {self: [1], step: 0, refused with: must be positive}

  - schema: "v1::first_rows.out(Tensor self, int rows, *, Tensor(a!)[] out) -> ()"
    like: rows
    examples:
      - {self: [[1, 2], [3, 4]], rows: 1, out: [[1, 2]]}

  - schema: "v1::repeated.out(Tensor self, *, Tensor(a!)[] out) -> ()"
    dtypes: {self: all, out: self}
    for_each: k in range(tile)
    shape: self.shape
    broadcast: false
    copy: out[i] = self[i]

  - schema: "v1::mark_(Tensor(a!) self, Scalar value=1) -> Tensor(a!)"
    dtypes: {self: [int32, Long]}
    copy: |
      for j in coords(self.shape):
        out[j] = value
    examples:
      - {self: [0, 0], value: 7, out: [7, 7]}

  - schema: >-
      v1::every_type.out(Tensor a, Tensor? b, Tensor[] c, Tensor?[] d, int[2] e=1, int[]? f=None,
      float[]? g=None, float h=0.5, bool k=False, Scalar? m=None, int? n=None,
      *, MemoryFormat? p=None, Tensor(a!) out) -> Tensor(a!)
    dtypes: {out: float}
    shape: []
    copy: out[i] = 0
    examples:
      - {a: 1, b: null, c: [[1], 2], d: [null], g: [1.5], m: 1+2j, p: channels_last, out: 0}
