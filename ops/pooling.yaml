# yaml-language-server: $schema=../opweave.schema.json
#
# Reductions over the windows of a plane.
version: 1

patterns:
  planes:
    doc: Makes a plane of shape `plane` from each in the last two dimensions of `self`.
    needs: [self, plane]
    let:
      size: self.shape[-2:]
    checks:
      - self.rank in [3, 4] and 0 not in size: self must be (C, H, W) or (N, C, H, W), with H and W above 0, not {self.shape}
    shape: self.shape[:-2] + plane
    dim_order: self.dim_order

  pooling:
    doc: Along `d`, 0 or 1, the window of `out[i]` begins at `start(i, d)`, and has the elements at `taps(i, d)`.
    like: planes
    needs: [kernel_size, stride, padding, dilation, ceil_mode]
    let:
      pair(xs): "[xs[0], xs[-1]]"
      kernel: pair(kernel_size)
      step: pair(stride) if len(stride) > 0 else kernel
      pad: pair(padding)
      gap: pair(dilation)
      reach: "[(kernel[d] - 1) * gap[d] + 1 for d in range(2)]"
      slack(d): size[d] + 2 * pad[d] - reach[d]
      last(d): min(ceil_div(slack(d), step[d]), (size[d] + pad[d] - 1) // step[d]) if ceil_mode else slack(d) // step[d]
      plane: [last(0) + 1, last(1) + 1]
      start(i, d): i[d - 2] * step[d] - pad[d]
      taps(i, d): range(start(i, d) if start(i, d) >= 0 else start(i, d) % gap[d], min(start(i, d) + reach[d], size[d]), gap[d])
    checks:
      - self.shape[-3] > 0: self of shape {self.shape} has no channels
      - all(len(xs) in [1, 2] for xs in [kernel_size, padding, dilation]) and len(stride) <= 2: kernel_size, stride, padding and dilation must have one or two items
      - min(kernel + step + gap) > 0: kernel_size, stride and dilation must be positive
      - all(0 <= pad[d] <= kernel[d] // 2 for d in range(2)): padding {pad} must be from 0 to half of kernel_size {kernel}
      - min(plane) > 0: a plane of {size} is too small for the window

ops:
  - schema: "aten::max_pool2d_with_indices.out(Tensor self, int[2] kernel_size, int[2] stride=[], int[2] padding=0, int[2] dilation=1, bool ceil_mode=False, *, Tensor(a!) out, Tensor(b!) indices) -> (Tensor(a!), Tensor(b!))"
    doc: The greatest element of each window, or NaN if there is one, and its position in the plane.
    like: pooling
    dtypes: {self: [integral, floating], out: self, indices: int64}
    compute: |
      value, position = max((self[i[:-2] + [y, x]] for y in taps(i, 0) for x in taps(i, 1)), at=y * size[1] + x)
      out[i] = value
      indices[i] = position
    examples:
      - {self: [[[1, 2, 3], [6, 5, 4]]], kernel_size: [2], ceil_mode: true, out: [[[[6, 4]]], [[[3, 5]]]]}
      - {self: {shape: [1, 2, 7, 9]}, kernel_size: [3], stride: [2], padding: [2], refused with: half of kernel_size}

  - schema: "aten::avg_pool2d.out(Tensor self, int[2] kernel_size, int[2] stride=[], int[2] padding=0, bool ceil_mode=False, bool count_include_pad=True, int? divisor_override=None, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The mean of each window. What a window has beyond the padding never counts.
    like: pooling
    dtypes: {self: [int64, floating], out: self}
    let:
      dilation: [1]
      counted(d): pad[d] if count_include_pad else 0
      extent(i, d): min(start(i, d) + kernel[d], size[d] + counted(d)) - max(start(i, d), -counted(d))
    checks:
      - divisor_override != 0: divisor_override must not be 0
    compute: |
      total = sum(self[i[:-2] + [y, x]] for y in taps(i, 0) for x in taps(i, 1))
      divisor = extent(i, 0).to(int64) * extent(i, 1) if divisor_override is None else divisor_override
      out[i] = total / divisor if self.dtype in floating else trunc_div(total, divisor)
    examples:
      - {self: [[[1, 2, 3], [6, 5, 4]]], kernel_size: [2], ceil_mode: true, out: [[[3.5, 3.5]]]}
      - {self: [[[1, 2, 3], [6, 5, 4]]], kernel_size: [2], padding: [1], out: [[[0.25, 1.25], [1.5, 2.25]]]}

  - schema: "aten::_adaptive_avg_pool2d.out(Tensor self, SymInt[2] output_size, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The means of windows that cover each plane as evenly as they can.
    like: planes
    dtypes: {self: floating, out: self}
    let:
      plane: output_size
      taps(i, d): range(i[d - 2] * size[d] // plane[d], ceil_div((i[d - 2] + 1) * size[d], plane[d]))
    checks:
      - len(plane) == 2 and min(plane) >= 0: output_size {plane} must be two sizes
    compute: out[i] = mean(self[i[:-2] + [y, x]] for y in taps(i, 0) for x in taps(i, 1))
    examples:
      - {self: [[[1, 2, 3], [6, 5, 4]]], output_size: [1, 2], out: [[[3.5, 3.5]]]}
