# yaml-language-server: $schema=../opweave.schema.json
#
# What stands between the layers of a network.
version: 1

define:
  sigmoid(x): 1 / (1 + exp(-x))

ops:
  - schema: "aten::relu.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Each element, or 0 if it is negative.
    like: unary_numeric
    compute: out[i] = max(self[i], 0)

  - schema: "aten::leaky_relu.out(Tensor self, Scalar negative_slope=0.01, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Scale the negative elements.
    like: activation
    checks:
      - fits(negative_slope, unrounded_dtype(result)): negative_slope {negative_slope} is too large
    compute: out[i] = self[i] if self[i] > 0 else self[i] * negative_slope

  - schema: "aten::elu.out(Tensor self, Scalar alpha=1, Scalar scale=1, Scalar input_scale=1, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The exponential linear unit.
    like: activation
    checks:
      - all(fits(x, unrounded_dtype(result)) for x in [alpha, scale, input_scale]): "{x} is too large"
    compute: out[i] = self[i] * scale if self[i] > 0 else expm1(self[i] * input_scale) * (alpha * scale)

  - schema: "aten::hardtanh.out(Tensor self, Scalar min_val=-1, Scalar max_val=1, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Keep each element between two numbers, in its own dtype.
    like: unary_numeric
    promote: {min_val: result, max_val: result}
    checks:
      - fits(min_val, result) and fits(max_val, result): min_val {min_val} and max_val {max_val} must fit {result}
      - result not in [uint8, uint16, uint32, uint64] or min_val > -1 and max_val > -1: the limits must not be negative, for {result}
    compute: out[i] = clamp(self[i], min_val, max_val)

  - schema: "aten::hardsigmoid.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: A sigmoid of three straight pieces.
    like: activation
    compute: out[i] = clamp(self[i] + 3, 0, 6) / 6

  - schema: "aten::hardswish.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Each element times its hard sigmoid.
    like: activation
    compute: out[i] = self[i] * clamp(self[i] + 3, 0, 6) / 6

  - schema: "aten::sigmoid.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The logistic function.
    like: unary_floating
    compute: out[i] = sigmoid(self[i])
    examples:
      - {self: [-1000, 0, 1000], out: [0, 0.5, 1]}

  - schema: "aten::silu.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Each element times its sigmoid.
    like: activation
    compute: out[i] = self[i] / (1 + exp(-self[i]))
    examples:
      - {self: [-1000, 1, 1000], out: [0, 0.731059, 1000]}

  - schema: 'aten::gelu.out(Tensor self, *, str approximate="none", Tensor(a!) out) -> Tensor(a!)'
    doc: Each element times the normal distribution function of it, or an approximation of that.
    like: activation
    choices: {approximate: [none, tanh]}
    compute: |
      x = self[i]
      if approximate == "tanh":  # 1 + tanh(u) is twice the sigmoid of 2u.
        out[i] = x / (1 + exp(x * (-1.5957691216057308 - 0.07135481627260025 * x * x)))
      else:
        out[i] = 0.5 * x * (1 + erf(x * 0.7071067811865476))
    examples:
      - {self: [-1.0e+30, 1, 1.0e+30], out: [0, 0.841345, 1.0e+30]}
      - {self: [-1.0e+30, 1, 1.0e+30], approximate: tanh, out: [0, 0.841192, 1.0e+30]}

  - schema: "aten::logit.out(Tensor self, float? eps=None, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The inverse of the sigmoid, with the elements kept `eps` away from 0 and 1.
    like: unary_floating
    compute: |
      x = self[i]
      p = x if eps is None or not eps >= 0 else eps if x < eps else min(x, 1 - eps)
      out[i] = log(p / (1 - p))

  - schema: "aten::glu.out(Tensor self, int dim=-1, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The first half along `dim`, times the sigmoid of the second.
    like: activation
    let:
      axis: wrap_dim(dim, self.rank)
      n: self.shape[axis]
    checks:
      - self.rank > 0: self must have at least one dimension
      - n % 2 == 0: dimension {dim} must have an even size, not {n}
    shape: replaced(self.shape, axis, n // 2)
    compute: out[i] = self[i] * sigmoid(self[moved(i, axis, n // 2)])
    examples:
      - {self: [4, 6, 0, 1000], out: [2, 6]}

  - schema: "aten::_native_batch_norm_legit_no_training.out(Tensor input, Tensor? weight, Tensor? bias, Tensor running_mean, Tensor running_var, float momentum, float eps, *, Tensor(a!) out0, Tensor(b!) out1, Tensor(c!) out2) -> (Tensor(a!), Tensor(b!), Tensor(c!))"
    name: batch_norm
    doc: Normalise each channel by its running statistics. `out1` and `out2` are empty.
    dtypes: {input: floating, running_mean: floating, running_var: running_mean, weight: running_mean, bias: running_mean,
             out0: input, out1: running_mean, out2: running_mean}
    checks:
      - input.rank >= 2: input must have a batch and a channel dimension, not shape {input.shape}
      - running_mean.dtype in [input.dtype, unrounded_dtype(input.dtype)]: statistics of {running_mean.dtype} do not suit an input of {input.dtype}
      - all(t is None or t.shape == [input.shape[1]] for t in [running_mean, running_var, weight, bias]): the statistics, weight and bias must be vectors of {input.shape[1]}
    shape: {out0: input.shape, out1: [0], out2: [0]}
    dim_order: {out0: input.dim_order}
    compute: |
      c = i[1]
      scale = (1 if weight is None else weight[c]) / sqrt(running_var[c] + eps)
      shift = (0 if bias is None else bias[c]) - running_mean[c] * scale
      out0[i] = fma(input[i], scale, shift)
    examples:
      - {input: [[3, 10]], weight: [1, 2], bias: null, running_mean: [1, 4], running_var: [4, 9], momentum: 0.1, eps: 0, out: [[[1, 4]], [], []]}
