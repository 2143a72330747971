# yaml-language-server: $schema=../opweave.schema.json
#
# Images at other points than their own pixels.
version: 1

patterns:
  interpolation:
    doc: >
      Along `d`, 0 or 1, the pixels of the result are `spacing(d)` apart in `image`. A position is
      worked out in float64 twice, as an index and as a value, and so the two agree.
    needs: [image, plane, factor, align_corners]
    let:
      size: image.shape[2:]
      precision: float64 if image.dtype == float64 else float32
      spacing(d): (1 if size[d] == plane[d] else (size[d] - 1) / max(plane[d] - 1, 1) * int(plane[d] > 1) if align_corners else
                   1 / factor(d) if factor(d) > 0 else size[d] / plane[d])
      pixel(x): round(x) if image.dtype == uint8 else x
    checks:
      - image.rank == 4 and 0 not in image.shape[1:]: the input must be (N, C, H, W), where only N may be 0, not {image.shape}
    shape: image.shape[:2] + plane
    dim_order: image.dim_order

ops:
  - schema: "aten::upsample_bilinear2d.vec_out(Tensor input, SymInt[]? output_size, bool align_corners, float[]? scale_factors, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Resize images by interpolating between the four nearest pixels.
    like: interpolation
    dtypes: {input: [uint8, floating], out: input}
    let:
      image: input
      factor(d): 0 if scale_factors is None else scale_factors[d]
      plane: output_size if scale_factors is None else [int(size[d] * factor(d)) for d in range(2)]
      shift: 0 if align_corners else 0.5
      source(d, k): clamp((k + shift) * spacing(d) - shift, 0, size[d] - 1)
      before(d, k): min(floor(source(d, k)), max(size[d] - 2, 0))
      fraction(d, k): (source(d, k.to(float64)) - before(d, k.to(float64))).to(precision)
      mix(a, b, t): a * (1 - t) + b * t
    checks:
      - (output_size is None) != (scale_factors is None): give either output_size or scale_factors
      - (len(scale_factors) if output_size is None else len(output_size)) == 2: output_size or scale_factors must have two items
      - min(plane) > 0: the result's sizes {plane} must be positive
    compute: |
      top, left = int(before(0, y)), int(before(1, x))
      bottom, right = top + int(size[0] > 1), left + int(size[1] > 1)
      down, across = fraction(0, y), fraction(1, x)
      out[n, c, y, x] = pixel(mix(mix(input[n, c, top, left], input[n, c, top, right], across),
                                  mix(input[n, c, bottom, left], input[n, c, bottom, right], across), down))
    examples:
      - {input: [[[[0, 4]]]], output_size: [1, 4], align_corners: false, scale_factors: null, out: [[[[0, 1, 3, 4]]]]}
      - {input: [[[[0, 4]]]], output_size: [1, 1], align_corners: false, scale_factors: null, out: [[[[2]]]]}
      - {input: [[[[0, 6, 12]]]], output_size: null, align_corners: false, scale_factors: [1, 0.5], out: [[[[3]]]]}

  - schema: "aten::_upsample_bilinear2d_aa.out(Tensor self, SymInt[2] output_size, bool align_corners, float? scales_h=None, float? scales_w=None, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Resize images through a triangular filter that is as wide as the pixels of the result are apart.
    like: interpolation
    dtypes: {self: [uint8, floating], out: self}
    let:
      image: self
      plane: output_size
      factor(d): (0 if scales_h is None else scales_h) if d == 0 else (0 if scales_w is None else scales_w)
      support(d): max(spacing(d), 1)
      taps(d): int(min(2 * support(d) + 1, size[d]))
      centre(d, k): (k + 0.5) * spacing(d) - 0.5
      start(d, k): floor(clamp(centre(d, k) - support(d) + 1, 0, size[d] - taps(d)))
      offset(d, k): start(d, k.to(float64)) - centre(d, k.to(float64))
      weight(d, distance): max(1 - abs(distance) / support(d), 0)
      share(d, distance, total): (weight(d, distance) / total if total > 0 else 0).to(precision)
    checks:
      - len(plane) == 2 and min(plane) > 0: output_size {plane} must be two positive sizes
    compute: |
      top, left = int(start(0, y)), int(start(1, x))
      dy, dx = offset(0, y), offset(1, x)
      height = sum(weight(0, dy + r) for r in range(taps(0)))
      width = sum(weight(1, dx + s) for s in range(taps(1)))
      out[n, c, y, x] = pixel(sum(self[n, c, top + r, left + s] * share(0, dy + r, height) * share(1, dx + s, width)
                                  for r in range(taps(0)) for s in range(taps(1))))
    examples:
      - {self: [[[[0, 7, 14, 21]]]], output_size: [1, 2], align_corners: false, out: [[[[5, 16]]]]}

  - schema: "aten::grid_sampler_2d.out(Tensor input, Tensor grid, int interpolation_mode, int padding_mode, bool align_corners, *, Tensor(a!) out) -> Tensor(a!)"
    doc: >
      Sample images at the points of `grid`, from -1 to 1 across each. `interpolation_mode` is 0 for bilinear, 1 for nearest
      and 2 for bicubic. `padding_mode` is 0 for zeros, 1 for the border and 2 for reflection.
    dtypes: {input: floating, grid: input, out: input}
    let:
      size: input.shape[2:]
      cubic: interpolation_mode == 2
      taps: 4 if cubic else 2
      edge: 0 if align_corners else -0.5
      span(d): size[d] - 1 - 2 * edge
      reflected(p, d): edge + span(d) - abs(abs(p - edge) % max(2 * span(d), 1) - span(d))
      padded(p, d): p if padding_mode == 0 else clamp(p if padding_mode == 1 else reflected(p, d), 0, size[d] - 1)
      index(p, d): int(min(p, size[d]) if p > -1 else -1)
      sample(n, c, y, x): input[n, c, y, x] if 0 <= y < size[0] and 0 <= x < size[1] else (0).to(input.dtype)
      tap(p, d): index(padded(p, d) if cubic else p, d)
      weight(t): ((1.25 * t - 2.25) * t * t + 1 if t <= 1 else ((3.75 - 0.75 * t) * t - 6) * t + 3) if cubic else 1 - t
    checks:
      - input.rank == 4 and 0 not in size: input must be (N, C, H, W), with H and W above 0, not {input.shape}
      - grid.rank == 4 and grid.shape[0] == input.shape[0] and grid.shape[3] == 2: grid must be ({input.shape[0]}, H, W, 2), not {grid.shape}
      - 0 <= interpolation_mode <= 2 and 0 <= padding_mode <= 2: interpolation_mode and padding_mode must be 0, 1 or 2
    shape: input.shape[:2] + grid.shape[1:3]
    compute: |
      n, c, row, column = i
      v = (grid[n, row, column, 1] + 1) * (span(0) / 2) + edge
      u = (grid[n, row, column, 0] + 1) * (span(1) / 2) + edge
      y = v if cubic else padded(v, 0)
      x = u if cubic else padded(u, 1)
      if interpolation_mode == 1:
        out[i] = sample(n, c, index(round(y), 0), index(round(x), 1))
      else:
        top, left = floor(y) - int(cubic), floor(x) - int(cubic)
        out[i] = sum(sum(sample(n, c, tap(top + r, 0), tap(left + s, 1)) * weight(abs(left + s - x)) for s in range(taps))
                     * weight(abs(top + r - y)) for r in range(taps))
    examples:
      - {input: [[[[2, 4]]]], grid: [[[[0, 0], [1, 0], [3, 0]]]], interpolation_mode: 0, padding_mode: 0, align_corners: false, out: [[[[3, 2, 0]]]]}
