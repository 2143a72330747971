# Ops without examples, for which the harness must find calls by itself, or find fault.
version: 1
ops:
  - schema: "sound::interleave_rows.out(Tensor self, int group, *, Tensor(a!) out) -> Tensor(a!)"
    dtypes: {self: [int8], out: self}
    checks:
      - self.rank == 2 and self.shape[1] % 32 == 0: rows must be multiples of 32
      - group > 1 and self.shape[0] % group == 0: group must divide the rows
    shape: "[self.shape[0] // group, self.shape[1], group]"
    copy: out[i] = self[i[0] * group + i[2], i[1]]

  - schema: "sound::crop_rgb.out(Tensor self, int[2] corner, int[2] size, *, Tensor(a!) out) -> Tensor(a!)"
    dtypes: {out: self}
    checks:
      - self.rank == 3 and self.shape[2] == 3: self must be an RGB image
      - len(corner) == 2 and len(size) == 2: corner and size must be pairs
      - all(0 < corner[d] and 0 < size[d] < self.shape[d] - corner[d] for d in range(2)): the box must lie inside
    shape: size[:2] + [3]
    copy: out[i] = self[i[0] + corner[0], i[1] + corner[1], i[2]]

  - schema: "sound::pick_pairs.out(Tensor self, Tensor rows, Tensor columns, *, Tensor(a!) out) -> Tensor(a!)"
    dtypes: {rows: [int16], columns: [int16], out: self}
    checks:
      - self.rank == 2 and rows.shape == columns.shape: self must be a matrix, with a column for each row
    shape: rows.shape
    copy: out[i] = self[rows[i], columns[i]]

  - schema: "faulty::skips_odd_places.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    dtypes: {out: self}
    checks:
      - self.rank == 1: self must be a vector
    shape: "[2 * self.shape[0]]"
    copy: |
      for j in coords(self.shape):
        out[2 * j[0]] = self[j]

  - schema: "faulty::scatters_into_nothing.out(Tensor self, Tensor places, *, Tensor(a!) out) -> Tensor(a!)"
    dtypes: {places: [int64], out: self}
    checks:
      - self.rank == 1 and places.shape == self.shape: self and places must be vectors of one length
    shape: self.shape
    copy: |
      for j in coords(self.shape):
        out[places[j]] = self[j]

  - schema: "faulty::refuses_everything.out(Tensor self, int n, *, Tensor(a!) out) -> Tensor(a!)"
    dtypes: {out: self}
    checks:
      - n > self.rank and n < 0: no n will do
    shape: self.shape
    copy: out[i] = self[i]

  - schema: "faulty::takes_only_empty.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    dtypes: {out: self}
    checks:
      - self.rank > 0: self must have a dimension
    shape: self.shape
    copy: out[i] = self[[x + 1 for x in i]]
