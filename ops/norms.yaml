# yaml-language-server: $schema=../opweave.schema.json
#
# Ops that reduce each row, and then scale it by what they found.
version: 1

patterns:
  normalized_exponential:
    needs: [self, dim, half_to_float]
    dtypes: {self: floating, out: self}
    let:
      axis: wrap_dim(dim, self.rank)
    checks:
      - not half_to_float: half_to_float is not supported
    shape: self.shape

  affine_norm:
    doc: "`out1` is the mean of each row, and `out2` one over its standard deviation."
    needs: [input, weight, bias, eps]
    dtypes: {input: floating, weight: statistics, bias: statistics, out0: input, out1: statistics, out2: statistics}
    let:
      statistics: weight.dtype if weight is not None else bias.dtype if bias is not None else input.dtype
    checks:
      - statistics in [input.dtype, unrounded_dtype(input.dtype)]: a weight or bias of {statistics} does not suit an input of {input.dtype}

ops:
  - schema: "aten::_softmax.out(Tensor self, int dim, bool half_to_float, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Exponentials that add up to 1 along `dim`.
    like: normalized_exponential
    compute: |
      e = exp(self[i] - max(self[i], over=axis))
      scale = 1 / sum(e, over=axis)
      out[i] = e * scale
    examples:
      - {self: [[1000, 1000], [0, -.inf], [-.inf, -.inf]], dim: 1, half_to_float: false, out: [[0.5, 0.5], [1, 0], [.nan, .nan]]}

  - schema: "aten::_log_softmax.out(Tensor self, int dim, bool half_to_float, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The logarithm of the softmax along `dim`.
    like: normalized_exponential
    compute: |
      top = max(self[i], over=axis)
      log_total = log(sum(exp(self[i] - top), over=axis))
      out[i] = self[i] - top - log_total
    examples:
      - {self: [1000, 1000], dim: 0, half_to_float: false, out: [-0.693147, -0.693147]}

  - schema: "aten::native_layer_norm.out(Tensor input, SymInt[] normalized_shape, Tensor? weight, Tensor? bias, float eps, *, Tensor(a!) out0, Tensor(b!) out1, Tensor(c!) out2) -> (Tensor(a!), Tensor(b!), Tensor(c!))"
    name: layer_norm
    doc: Give the last dimensions a mean of 0 and a variance of 1, then scale and shift them.
    like: affine_norm
    let:
      axes: list(range(input.rank - len(normalized_shape), input.rank))
      rows: input.shape[:axes[0]] + [1] * len(axes)
    checks:
      - len(normalized_shape) > 0 and input.shape[-len(normalized_shape):] == normalized_shape: input of shape {input.shape} must end in normalized_shape {normalized_shape}
      - all(t is None or t.shape == normalized_shape for t in [weight, bias]): weight and bias must have shape {normalized_shape}
    shape: {out0: input.shape, out1: rows, out2: rows}
    compute: |
      centre = mean(input[i], over=axes)
      scale = rsqrt(mean((input[i] - centre) ** 2, over=axes) + eps)
      out0[i] = (input[i] - centre) * scale * (1 if weight is None else weight[i]) + (0 if bias is None else bias[i])
      out1[i] = centre
      out2[i] = scale
      if 0 in normalized_shape:
        for row in coords(rows):
          out1[row] = 0
          out2[row] = nan
    examples:
      - {input: [[1, 5]], normalized_shape: [2], weight: [1, 3], bias: null, eps: 0, out: [[[-1, 3]], [[3]], [[0.5]]]}

  - schema: "aten::native_group_norm.out(Tensor input, Tensor? weight, Tensor? bias, SymInt N, SymInt C, SymInt HxW, int group, float eps, *, Tensor(a!) out0, Tensor(b!) out1, Tensor(c!) out2) -> (Tensor(a!), Tensor(b!), Tensor(c!))"
    name: group_norm
    doc: The same as layer_norm, for each group of channels, with a weight and a bias for each channel.
    like: affine_norm
    let:
      members: C // group
      axes: list(range(2, input.rank + 1))
    checks:
      - input.shape[:2] == [N, C] and prod(input.shape[2:]) == HxW: input of shape {input.shape} does not have N {N}, C {C} and HxW {HxW}
      - group > 0 and C % group == 0: "{C} channels do not make {group} groups"
      - all(t is None or t.shape == [C] for t in [weight, bias]): weight and bias must be vectors of {C}
    shape: {out0: input.shape, out1: [N, group], out2: [N, group]}
    dim_order: {out0: input.dim_order}
    compute: |
      for j in coords([N, group, members] + input.shape[2:]):
        c = j[1] * members + j[2]
        at = [j[0], c] + j[3:]
        centre = mean(input[at], over=axes)
        scale = rsqrt(mean((input[at] - centre) ** 2, over=axes) + eps)
        gain = scale * (1 if weight is None else weight[c])
        out0[at] = (input[at] - centre) * gain + (0 if bias is None else bias[c])
        out1[j[:2]] = centre
        out2[j[:2]] = scale
      if members == 0 or HxW == 0:
        for row in coords([N, group]):
          out1[row] = 0
          out2[row] = nan
    examples:
      - {input: [[[1], [5], [0], [8]]], weight: null, bias: [0, 0, 1, 1], N: 1, C: 4, HxW: 1, group: 2, eps: 0, out: [[[[-1], [1], [0], [2]]], [[3, 4]], [[0.5, 0.25]]]}
