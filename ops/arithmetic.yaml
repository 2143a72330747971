# yaml-language-server: $schema=../opweave.schema.json
#
# Sums, products, quotients, powers and bounds.
version: 1

patterns:
  scaled_sum:
    doc: "`alpha` scales one of the operands."
    like: binary
    needs: [alpha]
    promote: {alpha: unrounded_dtype(common)}
    checks:
      - common in floating or result_type(alpha) not in floating: alpha {alpha} must be an integer, for {common}
      - common == bool or result_type(alpha) != bool: alpha must not be a bool, for {common}
      - fits(alpha, common): alpha {alpha} does not fit {common}

  scaled_difference:
    like: scaled_sum
    checks:
      - bool not in [result_type(self), result_type(other)]: bools cannot be subtracted

  integer_division:
    like: binary_numeric
    checks:
      - common in floating or 0 in broadcast_shapes(self, other) or not any_zero(other, common): an integer is divided by zero

  rounded_division:
    like: binary
    choices: {rounding_mode: [trunc, floor]}
    let:
      common: floating_dtype(result_type(self, other)) if rounding_mode is None else result_type(self, other)
      quotient(a, b): a / b if rounding_mode is None else a // b if rounding_mode == "floor" else trunc_div(a, b)

  power:
    like: binary
    let: {other: exponent}
    promote: {exponent: common}

  clamped:
    needs: [self, min, max]
    dtypes: {out: result}
    cast: real
    promote: {self: result, min: result, max: result}
    let:
      result: result_type(self, min, max)
      within(x, low, high): min(x, high) if min is None else max(x, low) if max is None else clamp(x, low, high)
    checks:
      - min is not None or max is not None: min and max must not both be None
    shape: broadcast_shapes(self, min, max)
    dim_order: broadcast_order(self, min, max)

  evenly_spaced:
    doc: The numbers are worked out in int64 or float64, and then cast to any dtype that `out` has.
    needs: [start, end, step]
    dtypes: {out: float32 if has_floats else int64}
    cast: [integral, floating]
    let:
      has_floats: result_type(start, end, step) in floating
    checks:
      - step != 0: step must not be 0
      - abs(float(start)) < inf and abs(float(end)) < inf: start {start} and end {end} must be finite
      - end >= start if step > 0 else end <= start: step {step} does not lead from {start} to {end}
    shape: [int(ceil((float(end) - float(start)) / float(step))) if has_floats else ceil_div(int(end) - int(start), int(step))]
    compute: out[i] = (start + step * i[0].to(float64 if has_floats else int64)).to(out.dtype)

ops:
  - schema: "aten::add.out(Tensor self, Tensor other, *, Scalar alpha=1, Tensor(a!) out) -> Tensor(a!)"
    doc: Add `alpha` times `other`.
    like: scaled_sum
    compute: out[i] = self[i] + other[i] if alpha == 1 else fma(alpha, other[i], self[i])
    examples:
      - {self: [[1], [2]], other: [10, 20], out: [[11, 21], [12, 22]]}
      - {self: {data: [127], dtype: int8}, other: {data: 1, dtype: int64}, out: [-128]}
      - {self: [1, 2], other: [1, 2, 3], refused with: broadcast}

  - schema: "aten::add.Scalar_out(Tensor self, Scalar other, Scalar alpha=1, *, Tensor(a!) out) -> Tensor(a!)"
    name: add_scalar
    doc: Add `alpha` times `other`, where `other` is a number.
    like: scaled_sum
    compute: out[i] = self[i] + other if alpha == 1 else fma(alpha, other, self[i])
    examples:
      - {self: {data: [1, 2], dtype: int8}, other: 0.25, alpha: 2, out: [1.5, 2.5]}

  - schema: "aten::sub.out(Tensor self, Tensor other, *, Scalar alpha=1, Tensor(a!) out) -> Tensor(a!)"
    doc: Subtract `alpha` times `other`.
    like: scaled_difference
    compute: out[i] = self[i] - other[i] if alpha == 1 else fma(-alpha, other[i], self[i])

  - schema: "aten::sub.Scalar_out(Tensor self, Scalar other, Scalar alpha=1, *, Tensor(a!) out) -> Tensor(a!)"
    name: sub_scalar
    doc: Subtract `alpha` times `other`, where `other` is a number.
    like: scaled_difference
    compute: out[i] = self[i] - other if alpha == 1 else fma(-alpha, other, self[i])

  - schema: "aten::rsub.Scalar_out(Tensor self, Scalar other, Scalar alpha=1, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Subtract `alpha` times each element from a number.
    like: scaled_difference
    compute: out[i] = other - self[i] if alpha == 1 else fma(-alpha, self[i], other)

  - schema: "aten::mul.out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Multiply. A lone factor is not rounded to float16 or bfloat16 first.
    like: binary
    promote: {other: unrounded_dtype(common) if other.numel == 1 else common}
    compute: out[i] = self[i] * other[i]

  - schema: "aten::mul.Scalar_out(Tensor self, Scalar other, *, Tensor(a!) out) -> Tensor(a!)"
    name: mul_scalar
    doc: Multiply by a number.
    like: broadcasting
    compute: out[i] = self[i] * other

  - schema: "aten::div.out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Divide. Integers give float32.
    like: binary_floating
    promote: {other: unrounded_dtype(common) if other.numel == 1 else common}
    compute: out[i] = self[i] / other[i]

  - schema: "aten::div.Scalar_out(Tensor self, Scalar other, *, Tensor(a!) out) -> Tensor(a!)"
    name: div_scalar
    doc: Divide by a number. Integers give float32.
    like: broadcasting
    let:
      result: floating_dtype(common)
    compute: out[i] = self[i] / other

  - schema: "aten::div.out_mode(Tensor self, Tensor other, *, str? rounding_mode, Tensor(a!) out) -> Tensor(a!)"
    name: div_mode
    doc: Divide, and round as `rounding_mode` says.
    like: [integer_division, rounded_division]
    promote: {other: unrounded_dtype(common) if other.numel == 1 else common}
    compute: out[i] = quotient(self[i], other[i])
    examples:
      - {self: [7, -7], other: [2, 2], rounding_mode: floor, out: [3, -4]}
      - {self: [7, -7], other: [2, 2], rounding_mode: trunc, out: [3, -3]}

  - schema: "aten::div.Scalar_mode_out(Tensor self, Scalar other, *, str? rounding_mode, Tensor(a!) out) -> Tensor(a!)"
    name: div_scalar_mode
    doc: Divide by a number, and round as `rounding_mode` says.
    like: [integer_division, rounded_division]
    promote: {other: unrounded_dtype(common)}
    compute: out[i] = quotient(self[i], other)

  - schema: "aten::floor_divide.out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Divide, and round down.
    like: integer_division
    promote: {other: unrounded_dtype(common) if other.numel == 1 else common}
    compute: out[i] = self[i] // other[i]
    examples:
      - {self: {data: [-2147483648], dtype: int32}, other: {data: [-1], dtype: int32}, out: [-2147483648]}
      - {self: {data: [1, 2], dtype: int32}, other: {data: [1, 0], dtype: int32}, refused with: divided by zero}

  - schema: "aten::remainder.Tensor_out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The remainder that has the sign of `other`.
    like: integer_division
    compute: out[i] = self[i] % other[i]
    examples:
      - {self: [7, -7], other: [-3, 3], out: [-2, 2]}

  - schema: "aten::remainder.Scalar_out(Tensor self, Scalar other, *, Tensor(a!) out) -> Tensor(a!)"
    name: remainder_scalar
    doc: The remainder that has the sign of `other`, where `other` is a number.
    like: integer_division
    compute: out[i] = self[i] % other

  - schema: "aten::fmod.Tensor_out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The remainder of a division by `other` that has the sign of `self`.
    like: integer_division
    compute: out[i] = fmod(self[i], other[i])
    examples:
      - {self: [7, -7], other: [-3, 3], out: [1, -1]}

  - schema: "aten::fmod.Scalar_out(Tensor self, Scalar other, *, Tensor(a!) out) -> Tensor(a!)"
    name: fmod_scalar
    doc: The remainder of a division by `other` that has the sign of `self`, where `other` is a number.
    like: integer_division
    compute: out[i] = fmod(self[i], other)

  - schema: "aten::pow.Tensor_Tensor_out(Tensor self, Tensor exponent, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Each element to the power of `exponent`.
    like: [power, binary_numeric]
    compute: out[i] = self[i] ** exponent[i]

  - schema: "aten::pow.Scalar_out(Scalar self, Tensor exponent, *, Tensor(a!) out) -> Tensor(a!)"
    name: pow_of_scalar
    doc: A number to the power of each element.
    like: power
    dim_order: []
    compute: out[i] = self ** exponent[i]

  - schema: "aten::pow.Tensor_Scalar_out(Tensor self, Scalar exponent, *, Tensor(a!) out) -> Tensor(a!)"
    name: pow_scalar
    doc: Each element to the power of a number.
    like: power
    checks:
      - common in floating or not exponent < 0: integers cannot be raised to the negative power {exponent}
      - common in [float32, float64] or fits(exponent, common): exponent {exponent} does not fit {common}
    compute: |
      x = self[i]
      out[i] = (x * x if exponent == 2 else x * x * x if exponent == 3 else
                sqrt(x) if exponent == 0.5 else rsqrt(x) if exponent == -0.5 else
                1 / x if exponent == -1 else 1 / (x * x) if exponent == -2 else x ** exponent)

  - schema: "aten::neg.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Change the sign.
    like: unary_numeric
    compute: out[i] = -self[i]

  - schema: "aten::abs.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The absolute value.
    like: unary_numeric
    compute: out[i] = abs(self[i])

  - schema: "aten::sign.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: 1, 0 or -1, and 0 for NaN.
    like: unary
    compute: out[i] = sign(self[i])

  - schema: "aten::maximum.out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The greater of two elements, or NaN if either is.
    like: binary
    compute: out[i] = max(self[i], other[i])
    examples:
      - {self: [1, 5, .nan], other: [2, 2, 2], out: [2, 5, .nan]}

  - schema: "aten::minimum.out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The lesser of two elements, or NaN if either is.
    like: binary
    compute: out[i] = min(self[i], other[i])

  - schema: "aten::clamp.out(Tensor self, Scalar? min=None, Scalar? max=None, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Keep each element between two numbers. If they cross, `max` wins.
    like: clamped
    checks:
      - min is None or fits(min, result): min {min} does not fit {result}
      - max is None or fits(max, result): max {max} does not fit {result}
    compute: out[i] = within(self[i], min, max)
    examples:
      - {self: [-1, 0.5, 9, .nan], min: 0, max: 1, out: [0, 0.5, 1, .nan]}
      - {self: [0, 9], min: 3, max: 2, out: [2, 2]}

  - schema: "aten::clamp.Tensor_out(Tensor self, Tensor? min=None, Tensor? max=None, *, Tensor(a!) out) -> Tensor(a!)"
    name: clamp_tensor
    doc: Keep each element between those of two tensors. Where they cross, `max` wins.
    like: clamped
    compute: out[i] = within(self[i], min[i], max[i])

  - schema: "aten::arange.out(Scalar end, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The numbers from 0 up to, but not including, `end`.
    like: evenly_spaced
    let: {start: 0, step: 1}
    examples:
      - {end: 3, out: [0, 1, 2]}

  - schema: "aten::arange.start_out(Scalar start, Scalar end, Scalar step=1, *, Tensor(a!) out) -> Tensor(a!)"
    name: arange_start
    doc: The numbers from `start`, `step` apart, that stop short of `end`.
    like: evenly_spaced
    examples:
      - {start: 1, end: 0, step: -0.25, out: [1, 0.75, 0.5, 0.25]}
      - {start: 1, end: 0, refused with: does not lead from 1 to 0}
