# yaml-language-server: $schema=../opweave.schema.json
#
# Growing and padding.
version: 1

patterns:
  padded:
    doc: Grows by `padding`, a (before, after) pair for the last dimension, then the one ahead of it, and so on.
    needs: [self, padding]
    dtypes: {self: all, out: self}
    let:
      amounts(side): >-
        [padding[2 * back + side] if 2 * back < len(padding) else 0
         for back in range(self.rank - 1, -1, -1)]
      before: amounts(0)
      after: amounts(1)
      padded: [b + n + a for b, n, a in zip(before, self.shape, after)]
    shape: padded

  border_pad:
    doc: Pads the last `spatial` dimensions from within, where `fold(x, n)` brings x into 0..n-1.
    like: padded
    needs: [spatial, fold]
    checks:
      - len(padding) == 2 * spatial: padding {padding} must have {2 * spatial} entries
      - spatial < self.rank <= spatial + 2: self must have {spatial + 1} or {spatial + 2} dimensions, not shape {self.shape}
      - 0 not in self.shape[-spatial - 1:]: only the batch dimension may be empty in shape {self.shape}
      - max(padded[-spatial:]) > 0: padding {padding} leaves nothing of shape {self.shape}
    copy: out[i] = self[[fold(x - b, n) for x, b, n in zip(i, before, self.shape)]]

  reflection_pad:
    doc: Pads with the mirror image.
    like: border_pad
    let:
      fold(x, n): n - 1 - abs(n - 1 - abs(x))
    checks:
      - all(max(before[d], after[d]) < self.shape[d] for d in range(-spatial, 0)): padding {padding} must be less than the size {self.shape[d]} of dimension {d}

  replication_pad:
    doc: Pads with the nearest edge.
    like: border_pad
    let:
      fold(x, n): clamp(x, 0, n - 1)

ops:
  - schema: "aten::expand_copy.out(Tensor self, SymInt[] size, *, bool implicit=False, Tensor(a!) out) -> Tensor(a!)"
    doc: Broadcast to `size`, where -1 keeps a dimension as it is.
    dtypes: {self: all, out: self}
    let:
      added: len(size) - self.rank
      resolved: size[:added] + [old if n == -1 else n for n, old in zip(size[added:], self.shape)]
      values: self.expand(resolved)
    checks:
      - added >= 0: size {size} has fewer dimensions than shape {self.shape}
    shape: resolved
    copy: out[i] = values[i]
    examples:
      - {self: [[1], [2]], size: [-1, 3], out: [[1, 1, 1], [2, 2, 2]]}

  - schema: "aten::repeat.out(Tensor self, SymInt[] repeats, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Tile `self` the given number of times along each dimension.
    dtypes: {self: all, out: self}
    let:
      added: len(repeats) - self.rank
    checks:
      - added >= 0: repeats {repeats} must have at least {self.rank} entries
      - all(r >= 0 for r in repeats): repeats {repeats} must not be negative
    shape: repeats[:added] + [r * n for r, n in zip(repeats[added:], self.shape)]
    copy: out[i] = self[[x % n for x, n in zip(i[added:], self.shape)]]
    examples:
      - {self: [1, 2], repeats: [2, 2], out: [[1, 2, 1, 2], [1, 2, 1, 2]]}

  - schema: "aten::upsample_nearest2d.vec_out(Tensor input, SymInt[]? output_size, float[]? scale_factors, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Resize (batch, channels, height, width) images by repeating or dropping pixels.
    dtypes: {input: all, out: input}
    let:
      old: input.shape[2:]
      size: output_size if scale_factors is None else [int(n * s) for n, s in zip(old, scale_factors)]
      # PyTorch picks pixels by another rule for small results and for channels-last inputs.
      snaps: sum(size) <= 128 or (input.dim_order == [0, 2, 3, 1] and input.shape[1] > 3)
      rounded(x): x if input.dtype == float64 and not snaps else round_float32(x)
      ratio(d): rounded(old[d] / size[d] if scale_factors is None else 1 / scale_factors[d])
      factor(d): size[d] // old[d]
      # Where rounding cannot move a pixel, the rule is a plain division.
      divides(d): >-
        size[d] % old[d] == 0 and
        (snaps and factor(d) <= 2 or size[d] < 1 << 20 and 1 <= ratio(d) * factor(d) <= 1.0000001)
      nearest(x, d): x // factor(d) if divides(d) else min(int(round_float32(x * ratio(d))), old[d] - 1)
    checks:
      - input.rank == 4 and 0 not in input.shape[1:]: input must have 4 dimensions, only the first of them empty, not shape {input.shape}
      - (output_size is None) != (scale_factors is None): give either output_size or scale_factors
      - (len(output_size) if scale_factors is None else len(scale_factors)) == 2: output_size or scale_factors must have 2 entries
      - min(size) > 0: the output size {size} must be positive
    shape: input.shape[:2] + size
    copy: out[i] = input[i[0], i[1], nearest(i[2], 0), nearest(i[3], 1)]
    examples:
      - {input: [[[[1, 2]]]], output_size: null, scale_factors: [2, 1.5], out: [[[[1, 1, 2], [1, 1, 2]]]]}
      - {input: [[[[1, 2]]]], output_size: [1, 4], scale_factors: null, out: [[[[1, 1, 2, 2]]]]}

  - schema: "aten::constant_pad_nd.out(Tensor self, SymInt[] pad, Scalar value=0, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Pad the last dimensions with `value`; a negative amount crops.
    like: padded
    let:
      padding: pad
      fill_value: value if any(amount > 0 for amount in pad) else 0  # Unused, it need not fit.
      inside(j): all(b <= x < b + n for x, b, n in zip(j, before, self.shape))
    checks:
      - len(pad) % 2 == 0 and len(pad) <= 2 * self.rank: pad {pad} must hold a pair for each of at most {self.rank} dimensions
      - all(n + min(b, 0) + min(a, 0) >= 0 for b, n, a in zip(before, self.shape, after)): pad {pad} crops more than the {n} elements of a dimension
    copy: out[i] = self[[x - b for x, b in zip(i, before)]] if inside(i) else fill_value
    examples:
      - {self: [[1, 2, 3]], pad: [1, -1, 0, 1], value: 9, out: [[9, 1, 2], [9, 9, 9]]}

  - schema: "aten::reflection_pad1d.out(Tensor self, SymInt[2] padding, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Pad the last dimension with its mirror image.
    like: reflection_pad
    let: {spatial: 1}
    examples:
      - {self: [[1, 2, 3]], padding: [2, 1], out: [[3, 2, 1, 2, 3, 2]]}
      - {self: [[1, 2, 3]], padding: [3, 0], refused with: must be less than the size 3}

  - schema: "aten::reflection_pad2d.out(Tensor self, SymInt[4] padding, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Pad the last two dimensions with their mirror image.
    like: reflection_pad
    let: {spatial: 2}
    examples:
      - {self: [[[1, 2], [3, 4]]], padding: [1, 0, 0, 1], out: [[[2, 1, 2], [4, 3, 4], [2, 1, 2]]]}

  - schema: "aten::reflection_pad3d.out(Tensor self, SymInt[6] padding, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Pad the last three dimensions with their mirror image.
    like: reflection_pad
    let: {spatial: 3}
    examples:
      - {self: [[[[1]], [[2]]]], padding: [0, 0, 0, 0, 1, 0], out: [[[[2]], [[1]], [[2]]]]}

  - schema: "aten::replication_pad1d.out(Tensor self, SymInt[2] padding, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Pad the last dimension by repeating its edges.
    like: replication_pad
    let: {spatial: 1}
    examples:
      - {self: [[1, 2, 3]], padding: [2, 1], out: [[1, 1, 1, 2, 3, 3]]}

  - schema: "aten::replication_pad2d.out(Tensor self, SymInt[4] padding, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Pad the last two dimensions by repeating their edges.
    like: replication_pad
    let: {spatial: 2}
    examples:
      - {self: [[[1, 2], [3, 4]]], padding: [1, 0, 0, 1], out: [[[1, 1, 2], [3, 3, 4], [3, 3, 4]]]}

  - schema: "aten::replication_pad3d.out(Tensor self, SymInt[6] padding, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Pad the last three dimensions by repeating their edges.
    like: replication_pad
    let: {spatial: 3}
    examples:
      - {self: [[[[1]], [[2]]]], padding: [0, 0, 0, 0, 1, 0], out: [[[[1]], [[1]], [[2]]]]}
