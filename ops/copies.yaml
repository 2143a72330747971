# yaml-language-server: $schema=../opweave.schema.json
#
# Plain copies, casts and fills.
version: 1

patterns:
  identity:
    doc: A result with the shape, dtype and elements of `self`.
    needs: [self]
    dtypes: {self: all, out: self}
    shape: self.shape
    copy: out[i] = self[i]

  same_layout:
    doc: Goes with one of the next two.
    like: identity
    let: {size: self.shape, usual_order: self.dim_order}

  in_memory_format:
    doc: A result of shape `size`, laid out by `memory_format`, or else in `usual_order`.
    needs: [memory_format, size, usual_order]
    checks:
      - memory_format != channels_last or len(size) == 4: channels_last needs 4 dimensions, not shape {size}
      - memory_format != channels_last_3d or len(size) == 5: channels_last_3d needs 5 dimensions, not shape {size}
    dim_order: >-
      channels_last_order(len(size)) if memory_format in [channels_last, channels_last_3d]
      else range(len(size)) if memory_format == contiguous_format else usual_order

  in_dim_order:
    doc: A result of shape `size`, laid out in `dim_order`, or else in `usual_order`.
    needs: [dim_order, size, usual_order]
    let:
      order: usual_order if dim_order is None else dim_order
    checks:
      - len(order) == len(size) and all(d in order for d in range(len(size))): dim_order {dim_order} must name each dimension of shape {size} once
    dim_order: order

  new:
    doc: A result of shape `size`, in any dtype.
    needs: [size]
    dtypes: {out: float32}
    cast: all
    shape: size

  overwrite:
    doc: The elements of `src`, in the shape of `self`.
    needs: [self, src]
    dtypes: {self: all, src: all}
    let:
      values: src.expand(self.shape)
    shape: self.shape
    copy: out[i] = values[i]

ops:
  # ---- Plain copies and casts

  - schema: "aten::alias_copy.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Copy `self`.
    like: identity
    examples:
      - {self: [1, 2], out: [1, 2]}

  - schema: "aten::detach_copy.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Copy `self`.
    like: identity
    examples:
      - {self: [1, 2], out: [1, 2]}

  - schema: "aten::lift_fresh_copy.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Copy `self`.
    like: identity
    examples:
      - {self: [1, 2], out: [1, 2]}

  - schema: "aten::clone.out(Tensor self, *, MemoryFormat? memory_format=None, Tensor(a!) out) -> Tensor(a!)"
    doc: Copy `self` into the given memory format.
    like: [same_layout, in_memory_format]
    examples:
      - {self: [[[[1, 2]], [[3, 4]]]], memory_format: channels_last, out: [[[[1, 2]], [[3, 4]]]]}
      - {self: [1, 2], memory_format: channels_last, refused with: needs 4 dimensions}

  - schema: "aten::_to_copy.out(Tensor self, *, bool non_blocking=False, MemoryFormat? memory_format=None, Tensor(a!) out) -> Tensor(a!)"
    doc: Cast `self` to the dtype of `out`, in the given memory format.
    like: [same_layout, in_memory_format]
    cast: castable
    examples:
      - {self: [-1.5, 300.7], out: {data: [255, 44], dtype: uint8}}

  - schema: "dim_order_ops::_clone_dim_order.out(Tensor self, *, bool non_blocking=False, int[]? dim_order=None, Tensor(a!) out) -> Tensor(a!)"
    doc: Copy `self` into the given dim order.
    like: [same_layout, in_dim_order]
    examples:
      - {self: [[1, 2], [3, 4]], dim_order: [1, 0], out: [[1, 2], [3, 4]]}
      - {self: [[1, 2], [3, 4]], dim_order: [1, 1], refused with: must name each dimension}

  - schema: "dim_order_ops::_to_dim_order_copy.out(Tensor self, *, bool non_blocking=False, int[]? dim_order=None, Tensor(a!) out) -> Tensor(a!)"
    doc: Cast `self` to the dtype of `out`, in the given dim order.
    like: [same_layout, in_dim_order]
    cast: castable
    examples:
      - {self: [[0, 2.5]], dim_order: [1, 0], out: {data: [[false, true]], dtype: bool}}

  - schema: "aten::copy.out(Tensor self, Tensor src, bool non_blocking=False, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Broadcast and cast `src` to the shape and dtype of `self`.
    like: overwrite
    dtypes: {out: self}
    examples:
      - {self: [[0, 0], [0, 0]], src: [1, 2], out: [[1, 2], [1, 2]]}

  - schema: "aten::copy_(Tensor(a!) self, Tensor src, bool non_blocking=False) -> Tensor(a!)"
    doc: Overwrite `self` with `src`, broadcast and cast.
    like: overwrite
    examples:
      - {self: [[0, 0], [0, 0]], src: [1, 2], out: [[1, 2], [1, 2]]}
      - {self: [0, 0], src: [1, 2, 3], refused with: does not broadcast}

  # ---- Fills

  - schema: "aten::empty.out(SymInt[] size, *, MemoryFormat? memory_format=None, Tensor(a!) out) -> Tensor(a!)"
    doc: Give `out` a shape and write nothing.
    like: [new, in_memory_format]
    let: {usual_order: range(len(size))}
    checks:
      - memory_format != preserve_format: there is no input whose memory format could be preserved
    examples:
      - {size: [2, 0], out: [[], []]}

  - schema: "dim_order_ops::_empty_dim_order.out(int[] size, *, int[]? dim_order=None, Tensor(a!) out) -> Tensor(a!)"
    doc: Give `out` a shape and a dim order, and write nothing.
    like: [new, in_dim_order]
    let: {usual_order: range(len(size))}
    examples:
      - {size: [2, 0], dim_order: [1, 0], out: [[], []]}

  - schema: "aten::zeros.out(SymInt[] size, *, Tensor(a!) out) -> Tensor(a!)"
    doc: A tensor of zeros.
    like: new
    copy: out[i] = 0
    examples:
      - {size: [1, 2], out: [[0, 0]]}

  - schema: "aten::ones.out(SymInt[] size, *, Tensor(a!) out) -> Tensor(a!)"
    doc: A tensor of ones.
    like: new
    copy: out[i] = 1
    examples:
      - {size: [1, 2], out: [[1, 1]]}

  - schema: "aten::full.out(SymInt[] size, Scalar fill_value, *, Tensor(a!) out) -> Tensor(a!)"
    doc: A tensor that holds `fill_value` everywhere.
    like: new
    dtypes: {out: fill_value}
    copy: out[i] = fill_value
    examples:
      - {size: [2], fill_value: 1.5, out: [1.5, 1.5]}

  - schema: "aten::scalar_tensor.out(Scalar s, *, Tensor(a!) out) -> Tensor(a!)"
    doc: A 0-d tensor that holds `s`.
    like: new
    let: {size: []}
    copy: out[i] = s
    examples:
      - {s: 3, out: 3}

  - schema: "aten::full_like.out(Tensor self, Scalar fill_value, *, MemoryFormat? memory_format=None, Tensor(a!) out) -> Tensor(a!)"
    doc: A tensor shaped like `self` that holds `fill_value` everywhere.
    like: [same_layout, in_memory_format]
    cast: all
    copy: out[i] = fill_value
    examples:
      - {self: [1, 2], fill_value: 7, out: [7, 7]}

  - schema: "aten::fill.Scalar_out(Tensor self, Scalar value, *, Tensor(a!) out) -> Tensor(a!)"
    name: fill_scalar
    doc: A tensor like `self` that holds `value` everywhere.
    like: identity
    copy: out[i] = value
    examples:
      - {self: [1, 2], value: 7, out: [7, 7]}
      - {self: {data: [1], dtype: uint8}, value: 256, refused with: value 256 does not fit uint8}

  - schema: "aten::fill.Tensor_out(Tensor self, Tensor value, *, Tensor(a!) out) -> Tensor(a!)"
    name: fill_tensor
    doc: A tensor like `self` that holds the one element of `value` everywhere.
    like: identity
    checks:
      - value.rank == 0: value must be 0-d, not shape {value.shape}
    copy: out[i] = value[[]]
    examples:
      - {self: [1, 2], value: 7, out: [7, 7]}
