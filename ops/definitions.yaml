# yaml-language-server: $schema=../opweave.schema.json
#
# Functions that every op can call, a user's too.
version: 1

define:
  # Shapes and coordinates
  replaced(xs, axis, value): [value if d == axis else x for d, x in enumerate(xs)]
  moved(xs, axis, by): [x + by if d == axis else x for d, x in enumerate(xs)]
  removed(xs, axis): xs[:axis] + xs[axis + 1:]
  inserted(xs, axis, value): xs[:axis] + [value] + xs[axis:]
  picked(xs, axes): list(xs[d] for d in axes)
  others(axes, rank): [d for d in range(rank) if d not in axes]
  channels_last_order(rank): list([0] + list(range(2, rank)) + [1])
  # Numbers
  clamp(x, low, high): min(max(x, low), high)
  ceil_div(a, b): -(-a // b)
  from_end(x, n): x + n if x < 0 else x
  # Tensors
  flat(t): t.reshape([t.numel])
  shape_1d(t): t.shape if t.rank > 0 else [1]
  atleast_1d(t): t.reshape(shape_1d(t))
  # Copying checks the indices that it reads. Those into an empty tensor are left, in this shape.
  unread(indices, t): indices.shape if t.numel == 0 else [0]
  is_mask(t): t is not None and t.dtype in mask_types
