# yaml-language-server: $schema=../../opweave.schema.json
#
# Ops that compute, from docs/compute.md.
version: 1

ops:
  - schema: "my::normalize.out(Tensor image, Tensor mean, Tensor std, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Bytes in (H, W, C) to floats in (C, H, W), with each channel's mean and spread taken out.
    dtypes: {image: uint8, mean: float32, std: float32, out: float32}
    let:
      height, width, channels: image.shape
    checks:
      - mean.shape == std.shape == [channels]: mean and std must have an element for each channel
    shape: [channels, height, width]
    compute: |
      scale = 1 / (255 * std[c])
      out[c, y, x] = (image[y, x, c] - 255 * mean[c]) * scale
    examples:
      - {image: [[[0, 255], [51, 102]]], mean: [0, 0.5], std: [1, 0.25], out: [[[0, 0.2]], [[2, -0.4]]]}

  - schema: "my::rotary.out(Tensor self, Tensor cos, Tensor sin, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Turn each pair of features that are half the last dimension apart.
    like: activation
    dtypes: {cos: self, sin: self}
    let:
      half: self.shape[-1] // 2
      partner(i): -self[i[:-1] + [i[-1] + half]] if i[-1] < half else self[i[:-1] + [i[-1] - half]]
    checks:
      - self.rank > 0 and self.shape[-1] % 2 == 0: the last size of {self.shape} must be even
      - broadcast_shapes(self, cos, sin) == self.shape: cos and sin must broadcast to {self.shape}
    compute: out[i] = self[i] * cos[i] + partner(i) * sin[i]
    examples:
      - {self: [[1, 2, 3, 4]], cos: [1, 0, 1, 0], sin: [0, 1, 0, 1], out: [[1, -4, 3, 2]]}

  - schema: "my::rms_norm.out(Tensor self, Tensor weight, float eps=1e-6, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Divide the last dimension by its root mean square, and scale it.
    like: activation
    dtypes: {weight: self}
    checks:
      - self.rank > 0 and weight.shape == self.shape[-1:]: weight must have the size of the last dimension
    compute: |
      scale = rsqrt(mean(self[i] ** 2, over=-1) + eps)
      out[i] = self[i] * scale * weight[i]
    examples:
      - {self: [[1, 7], [2, -2]], weight: [1, 10], eps: 0, out: [[0.2, 14], [1, -10]]}
