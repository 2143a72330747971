# A formula of each class, which its arguments can make wrong in every way: `read` and `write` move
# it out of bounds, `divisor` can be zero, and `factor` can make it overflow. A refusal must leave
# the output as it was, which the generated tests check.
version: 1

patterns:
  faulty:
    doc: Element k comes from `source(k, row)`, where `row` is a second coordinate that stays 0.
    needs: [self, read, write, divisor, factor, source]
    dtypes: {self: [float32, int8], out: self}
    let:
      n: self.numel
    checks:
      - self.rank == 1: self must be a vector
    shape: self.shape
    copy: |
      out[i] = 0
      for row, k in coords([1, n]):
        out[k + write] = self[source(k, row) + read + k * factor - k * factor + 0 // divisor]

ops:
  - schema: "wrong::affine.out(Tensor self, int read=0, int write=0, int divisor=1, int factor=1, *, Tensor(a!) out) -> Tensor(a!)"
    like: faulty
    let:
      source(k, row): n - 1 - k
    examples:
      - {self: [1, 2, 3, 4], out: [4, 3, 2, 1]}
      - {self: [1, 2, 3, 4], read: 1, refused with: index 4 is out of range for dimension 0 of self}
      - {self: [1, 2, 3, 4], read: -3, refused with: is out of range for dimension 0 of self}
      - {self: [1, 2, 3, 4], write: 1, refused with: index 4 is out of range for dimension 0 of out}
      - {self: [1, 2, 3, 4], divisor: 0, refused with: divided by zero}
      - {self: [1, 2, 3, 4], factor: 4000000000000000000, refused with: overflows 64 bits}

  - schema: "wrong::split.out(Tensor self, int read=0, int write=0, int divisor=1, int factor=1, *, Tensor(a!) out) -> Tensor(a!)"
    like: faulty
    let:
      source(k, row): k // 2 * 3
    examples:
      - {self: [1, 2, 3, 4], out: [1, 1, 4, 4]}
      - {self: [1, 2, 3, 4], read: 1, refused with: index 4 is out of range for dimension 0 of self}
      - {self: [1, 2, 3, 4], read: -3, refused with: is out of range for dimension 0 of self}
      - {self: [1, 2, 3, 4], write: 1, refused with: index 4 is out of range for dimension 0 of out}
      - {self: [1, 2, 3, 4], divisor: 0, refused with: divided by zero}
      - {self: [1, 2, 3, 4], factor: 4000000000000000000, refused with: overflows 64 bits}

  - schema: "wrong::piecewise.out(Tensor self, int read=0, int write=0, int divisor=1, int factor=1, *, Tensor(a!) out) -> Tensor(a!)"
    like: faulty
    let:
      source(k, row): max(k, 2)
    examples:
      - {self: [1, 2, 3, 4], out: [3, 3, 3, 4]}
      - {self: [1, 2, 3, 4], read: 1, refused with: index 4 is out of range for dimension 0 of self}
      - {self: [1, 2, 3, 4], read: -3, refused with: is out of range for dimension 0 of self}
      - {self: [1, 2, 3, 4], write: 1, refused with: index 4 is out of range for dimension 0 of out}
      - {self: [1, 2, 3, 4], divisor: 0, refused with: divided by zero}
      - {self: [1, 2, 3, 4], factor: 4000000000000000000, refused with: overflows 64 bits}

  - schema: "wrong::indexed.out(Tensor self, Tensor index, int read=0, int write=0, int divisor=1, int factor=1, *, Tensor(a!) out) -> Tensor(a!)"
    like: faulty
    dtypes: {index: index_types}
    let:
      source(k, row): int(index[k])
    examples:
      - {self: [1, 2, 3, 4], index: [0, 3, 1, 0], out: [1, 4, 2, 1]}
      - {self: [1, 2, 3, 4], index: [0, 3, 1, 0], read: 1, refused with: index 4 is out of range for dimension 0 of self}
      - {self: [1, 2, 3, 4], index: [0, 3, 1, 0], read: -3, refused with: is out of range for dimension 0 of self}
      - {self: [1, 2, 3, 4], index: [0, 3, 1, 0], write: 1, refused with: index 4 is out of range for dimension 0 of out}
      - {self: [1, 2, 3, 4], index: [0, 3, 1, 0], divisor: 0, refused with: divided by zero}
      - {self: [1, 2, 3, 4], index: [0, 3, 1, 0], factor: 4000000000000000000, refused with: overflows 64 bits}

  - schema: "wrong::general.out(Tensor self, int read=0, int write=0, int divisor=1, int factor=1, *, Tensor(a!) out) -> Tensor(a!)"
    like: faulty
    let:
      source(k, row): k
    copy: |
      out[i] = 0
      for a, b, c, d, k in coords([1, 1, 1, 1, n]):
        out[k + write] = self[(a ^ b ^ c ^ d ^ k) + read + k * factor - k * factor + 0 // divisor]
    examples:
      - {self: [1, 2, 3, 4], out: [1, 2, 3, 4]}
      - {self: [1, 2, 3, 4], read: 1, refused with: index 4 is out of range for dimension 0 of self}
      - {self: [1, 2, 3, 4], read: -3, refused with: is out of range for dimension 0 of self}
      - {self: [1, 2, 3, 4], write: 1, refused with: index 4 is out of range for dimension 0 of out}
      - {self: [1, 2, 3, 4], divisor: 0, refused with: divided by zero}
      - {self: [1, 2, 3, 4], factor: 4000000000000000000, refused with: overflows 64 bits}
