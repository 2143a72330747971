# yaml-language-server: $schema=../opweave.schema.json
#
# The patterns of pointwise ops: PyTorch's broadcasting, promotion and layout. `result` is the dtype
# of the result, and `common` the one that two operands are promoted to.
version: 1

define:
  floating_dtype(dtype): dtype if dtype in floating else float32
  unrounded_dtype(dtype): float32 if dtype in [float16, bfloat16] else dtype

patterns:
  unary:
    doc: The result is like `self`.
    needs: [self]
    dtypes: {out: result}
    cast: real
    let: {result: self.dtype}
    shape: self.shape
    dim_order: self.dim_order

  unary_numeric:
    doc: It takes no bools.
    like: unary
    dtypes: {self: [integral, floating]}

  unary_floating:
    doc: Bools and integers give float32.
    like: unary
    let: {result: floating_dtype(self.dtype)}

  unary_test:
    like: unary
    let: {result: bool}

  activation:
    doc: It takes only floats.
    like: unary
    dtypes: {self: floating}

  broadcasting:
    doc: Either of `self` and `other` may be a Scalar.
    needs: [self, other]
    dtypes: {out: result}
    cast: real
    let:
      common: result_type(self, other)
      result: common
    shape: broadcast_shapes(self, other)
    dim_order: broadcast_order(self, other)

  binary:
    doc: Both operands are cast to their common dtype first.
    like: broadcasting
    promote: {self: common, other: common}

  binary_numeric:
    like: binary
    checks:
      - common != bool: the operands must not both be bools

  binary_floating:
    like: binary
    let:
      common: floating_dtype(result_type(self, other))

  comparison:
    like: binary
    let: {result: bool}
