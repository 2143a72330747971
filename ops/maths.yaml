# yaml-language-server: $schema=../opweave.schema.json
#
# Functions of floats, and rounding.
version: 1

ops:
  - schema: "aten::exp.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: e to the power of each element.
    like: unary_floating
    compute: out[i] = exp(self[i])
    examples:
      - {self: [0, 1, -.inf], out: [1, 2.71828, 0]}

  - schema: "aten::expm1.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: "`exp(x) - 1`, also where `x` is tiny."
    like: unary_floating
    compute: out[i] = expm1(self[i])

  - schema: "aten::log.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The natural logarithm.
    like: unary_floating
    compute: out[i] = log(self[i])

  - schema: "aten::log1p.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: "`log(1 + x)`, also where `x` is tiny."
    like: unary_floating
    compute: out[i] = log1p(self[i])

  - schema: "aten::log2.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The logarithm to base 2.
    like: unary_floating
    compute: out[i] = log2(self[i])

  - schema: "aten::log10.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The logarithm to base 10.
    like: unary_floating
    compute: out[i] = log10(self[i])

  - schema: "aten::sqrt.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The square root.
    like: unary_floating
    compute: out[i] = sqrt(self[i])
    examples:
      - {self: {data: [4, 9], dtype: int8}, out: [2, 3]}

  - schema: "aten::rsqrt.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: One over the square root.
    like: unary_floating
    compute: out[i] = rsqrt(self[i])

  - schema: "aten::erf.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The error function.
    like: unary_floating
    compute: out[i] = erf(self[i])

  - schema: "aten::sin.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The sine.
    like: unary_floating
    compute: out[i] = sin(self[i])

  - schema: "aten::cos.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The cosine.
    like: unary_floating
    compute: out[i] = cos(self[i])

  - schema: "aten::tan.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The tangent.
    like: unary_floating
    compute: out[i] = tan(self[i])

  - schema: "aten::asin.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The arcsine.
    like: unary_floating
    compute: out[i] = asin(self[i])

  - schema: "aten::acos.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The arccosine.
    like: unary_floating
    compute: out[i] = acos(self[i])

  - schema: "aten::atan.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The arctangent.
    like: unary_floating
    compute: out[i] = atan(self[i])

  - schema: "aten::sinh.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The hyperbolic sine.
    like: unary_floating
    compute: out[i] = sinh(self[i])

  - schema: "aten::cosh.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The hyperbolic cosine.
    like: unary_floating
    compute: out[i] = cosh(self[i])

  - schema: "aten::tanh.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The hyperbolic tangent.
    like: unary_floating
    compute: out[i] = tanh(self[i])

  - schema: "aten::asinh.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The inverse hyperbolic sine.
    like: unary_floating
    compute: out[i] = asinh(self[i])

  - schema: "aten::acosh.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The inverse hyperbolic cosine.
    like: unary_floating
    compute: out[i] = acosh(self[i])

  - schema: "aten::atanh.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The inverse hyperbolic tangent.
    like: unary_floating
    compute: out[i] = atanh(self[i])

  - schema: "aten::atan2.out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The angle of the point (`other`, `self`).
    like: binary_floating
    compute: out[i] = atan2(self[i], other[i])

  - schema: "aten::reciprocal.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: One over each element.
    like: unary_floating
    compute: out[i] = 1 / self[i]

  - schema: "aten::floor.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Round down.
    like: unary_numeric
    compute: out[i] = floor(self[i])

  - schema: "aten::ceil.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Round up.
    like: unary_numeric
    compute: out[i] = ceil(self[i])

  - schema: "aten::trunc.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Round towards zero.
    like: unary_numeric
    compute: out[i] = trunc(self[i])

  - schema: "aten::round.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Round to the nearest integer, and a tie to the even one.
    like: unary_numeric
    compute: out[i] = round(self[i])
    examples:
      - {self: [0.5, 1.5, 2.5, -2.6], out: [0, 2, 2, -3]}
