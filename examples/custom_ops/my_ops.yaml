version: 1

ops:
  - schema: "my::depth_to_space.out(Tensor self, int block, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Spread the channels of a (channels, height, width) image over square blocks, in DCR order.
    dtypes: {self: real, out: self}
    let:
      channels: self.shape[0] // (block * block)
    checks:
      - self.rank == 3: self must have 3 dimensions, not shape {self.shape}
      - block > 0: block {block} must be positive
      - self.shape[0] % (block * block) == 0: "{self.shape[0]} channels do not fill blocks of {block}"
    shape: "[channels, self.shape[1] * block, self.shape[2] * block]"
    copy: |
      for c, y, dy, x, dx in coords([channels, self.shape[1], block, self.shape[2], block]):
        out[c, y * block + dy, x * block + dx] = self[(dy * block + dx) * channels + c, y, x]
    examples:
      - {self: [[[1]], [[2]], [[3]], [[4]]], block: 2, out: [[[1, 2], [3, 4]]]}
      - {self: {shape: [3, 2, 2]}, block: 2, refused with: 3 channels do not fill blocks of 2}

  - schema: "my::pack_rows.out(Tensor self, int panel, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Pack a matrix into column-major panels of rows, filling the last panel with zeros.
    dtypes: {self: all, out: self}
    checks:
      - self.rank == 2: self must be a matrix, not shape {self.shape}
      - panel > 0: panel {panel} must be positive
    let:
      row(j): j[0] * panel + j[2]
    shape: "[ceil_div(self.shape[0], panel), self.shape[1], panel]"
    copy: out[i] = self[row(i), i[1]] if row(i) < self.shape[0] else 0
    examples:
      - {self: [[1, 2], [3, 4], [5, 6]], panel: 2, out: [[[1, 3], [2, 4]], [[5, 0], [6, 0]]]}
