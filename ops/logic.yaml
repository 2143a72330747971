# yaml-language-server: $schema=../opweave.schema.json
#
# Comparisons, logic and bits.
version: 1

patterns:
  bitwise:
    like: binary
    checks:
      - common not in floating: the operands must be integers or bools, not {common}

ops:
  - schema: "aten::eq.Tensor_out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Whether each element equals `other`.
    like: comparison
    compute: out[i] = self[i] == other[i]

  - schema: "aten::eq.Scalar_out(Tensor self, Scalar other, *, Tensor(a!) out) -> Tensor(a!)"
    name: eq_scalar
    doc: Whether each element equals `other`, where `other` is a number.
    like: comparison
    compute: out[i] = self[i] == other

  - schema: "aten::ne.Tensor_out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Whether each element differs from `other`.
    like: comparison
    compute: out[i] = self[i] != other[i]

  - schema: "aten::ne.Scalar_out(Tensor self, Scalar other, *, Tensor(a!) out) -> Tensor(a!)"
    name: ne_scalar
    doc: Whether each element differs from `other`, where `other` is a number.
    like: comparison
    compute: out[i] = self[i] != other

  - schema: "aten::lt.Tensor_out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Whether each element is less than `other`.
    like: comparison
    compute: out[i] = self[i] < other[i]
    examples:
      - {self: [1, 2, .nan], other: [2], out: [true, false, false]}

  - schema: "aten::lt.Scalar_out(Tensor self, Scalar other, *, Tensor(a!) out) -> Tensor(a!)"
    name: lt_scalar
    doc: Whether each element is less than `other`, where `other` is a number.
    like: comparison
    compute: out[i] = self[i] < other

  - schema: "aten::le.Tensor_out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Whether each element is at most `other`.
    like: comparison
    compute: out[i] = self[i] <= other[i]

  - schema: "aten::le.Scalar_out(Tensor self, Scalar other, *, Tensor(a!) out) -> Tensor(a!)"
    name: le_scalar
    doc: Whether each element is at most `other`, where `other` is a number.
    like: comparison
    compute: out[i] = self[i] <= other

  - schema: "aten::gt.Tensor_out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Whether each element is greater than `other`.
    like: comparison
    compute: out[i] = self[i] > other[i]

  - schema: "aten::gt.Scalar_out(Tensor self, Scalar other, *, Tensor(a!) out) -> Tensor(a!)"
    name: gt_scalar
    doc: Whether each element is greater than `other`, where `other` is a number.
    like: comparison
    compute: out[i] = self[i] > other

  - schema: "aten::ge.Tensor_out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Whether each element is at least `other`.
    like: comparison
    compute: out[i] = self[i] >= other[i]

  - schema: "aten::ge.Scalar_out(Tensor self, Scalar other, *, Tensor(a!) out) -> Tensor(a!)"
    name: ge_scalar
    doc: Whether each element is at least `other`, where `other` is a number.
    like: comparison
    compute: out[i] = self[i] >= other

  - schema: "aten::isnan.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Whether each element is NaN.
    like: unary_test
    compute: out[i] = self[i] != self[i]

  - schema: "aten::isinf.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Whether each element is infinite.
    like: unary_test
    compute: out[i] = abs(self[i]) == inf

  - schema: "aten::logical_not.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Whether each element is zero.
    like: unary_test
    compute: out[i] = not self[i]

  - schema: "aten::logical_and.out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Whether neither element is zero.
    like: comparison
    compute: out[i] = self[i] and other[i]

  - schema: "aten::logical_or.out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Whether either element is not zero.
    like: comparison
    compute: out[i] = self[i] or other[i]

  - schema: "aten::logical_xor.out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Whether just one of two elements is zero.
    like: comparison
    compute: out[i] = (not self[i]) != (not other[i])

  - schema: "aten::bitwise_not.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Flip every bit, or negate a bool.
    like: unary
    dtypes: {self: [bool, integral]}
    compute: out[i] = not self[i] if self.dtype == bool else ~self[i]

  - schema: "aten::bitwise_and.Tensor_out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The bits that are set here and in `other`.
    like: bitwise
    compute: out[i] = self[i] & other[i]

  - schema: "aten::bitwise_and.Scalar_out(Tensor self, Scalar other, *, Tensor(a!) out) -> Tensor(a!)"
    name: bitwise_and_scalar
    doc: The bits that are set here and in `other`, where `other` is a number.
    like: bitwise
    compute: out[i] = self[i] & other

  - schema: "aten::bitwise_or.Tensor_out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The bits that are set here or in `other`.
    like: bitwise
    compute: out[i] = self[i] | other[i]

  - schema: "aten::bitwise_or.Scalar_out(Tensor self, Scalar other, *, Tensor(a!) out) -> Tensor(a!)"
    name: bitwise_or_scalar
    doc: The bits that are set here or in `other`, where `other` is a number.
    like: bitwise
    compute: out[i] = self[i] | other

  - schema: "aten::bitwise_xor.Tensor_out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)"
    doc: The bits that differ from those of `other`.
    like: bitwise
    compute: out[i] = self[i] ^ other[i]

  - schema: "aten::bitwise_xor.Scalar_out(Tensor self, Scalar other, *, Tensor(a!) out) -> Tensor(a!)"
    name: bitwise_xor_scalar
    doc: The bits that differ from those of `other`, where `other` is a number.
    like: bitwise
    compute: out[i] = self[i] ^ other

  - schema: "aten::bitwise_left_shift.Tensor_out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Shift left by `other` bits.
    like: [bitwise, binary_numeric]
    compute: out[i] = self[i] << other[i]

  - schema: "aten::bitwise_left_shift.Tensor_Scalar_out(Tensor self, Scalar other, *, Tensor(a!) out) -> Tensor(a!)"
    name: bitwise_left_shift_scalar
    doc: Shift left by `other` bits, where `other` is a number.
    like: [bitwise, binary_numeric]
    compute: out[i] = self[i] << other

  - schema: "aten::bitwise_right_shift.Tensor_out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Shift right by `other` bits.
    like: [bitwise, binary_numeric]
    compute: out[i] = self[i] >> other[i]
    examples:
      - {self: {data: [-8, -8, 8], dtype: int8}, other: {data: [1, 100, -1], dtype: int8}, out: [-4, -1, 0]}

  - schema: "aten::bitwise_right_shift.Tensor_Scalar_out(Tensor self, Scalar other, *, Tensor(a!) out) -> Tensor(a!)"
    name: bitwise_right_shift_scalar
    doc: Shift right by `other` bits, where `other` is a number.
    like: [bitwise, binary_numeric]
    compute: out[i] = self[i] >> other
