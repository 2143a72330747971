version: 1
ops:
  - schema: "test::reverse.out(Tensor x, *, Tensor(a!) result) -> Tensor(a!)"
    doc: Reverse the rows of a matrix.
    dtypes: {out: x}
    checks:
      - x.rank == 2: x must be a matrix
    shape: x.shape
    copy: out[i] = x[x.shape[0] - 1 - i[0], i[1]]

  - schema: "test::halves.rows_out(Tensor x, *, Tensor(a!)[] out) -> ()"
    doc: Split a matrix into its even and its odd rows.
    dtypes: {out: x}
    checks:
      - x.rank == 2: x must be a matrix
    for_each: parity in range(2)
    shape: "[(x.shape[0] + 1 - parity) // 2, x.shape[1]]"
    copy: out[i] = x[2 * i[0] + parity, i[1]]

  - schema: >-
      test::every_kind.out(Tensor x, Tensor? other, Scalar filler, bool twice, int plain,
      int? maybe, float real, int[] ints, float[]? reals, *, MemoryFormat? layout=None,
      Tensor(a!) out) -> Tensor(a!)
    doc: Show each argument, in the result's shape or in its elements.
    dtypes: {other: x, out: x}
    let:
      source: x if other is None else other
    checks:
      - x.rank == 1 and source.numel == x.numel and source.rank == 1: needs vectors of one length
    shape: >-
      [x.numel + 1, 2 if twice else 1, plain, 1 if maybe is None else maybe, int(real * 2),
      sum(ints), 1 if reals is None else int(reals[1] * 2), 2 if layout == preserve_format else 1]
    copy: out[i] = source[i[0]] if i[0] < x.numel else filler

  - schema: >-
      test::ends.out(Tensor x, str first, ScalarType? dtype=None, *, Tensor(a!) head,
      Tensor(b!) rest) -> (Tensor(a!), Tensor(b!))
    doc: Split the element at one end of a vector from the rest.
    dtypes: {x: real, head: x.dtype if dtype is None else dtype, rest: x}
    choices: {first: [left, right]}
    checks:
      - x.rank == 1 and x.numel > 0: x must be a vector with elements
    shape: {head: [], rest: [x.numel - 1]}
    copy: |
      head[i] = x[0 if first == "left" else x.numel - 1]
      rest[i] = x[i[0] + (1 if first == "left" else 0)]

  - schema: "test::mirror.out(Tensor x, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Reverse every dimension.
    dtypes: {out: x}
    shape: x.shape
    copy: out[i] = x[[n - 1 - i[d] for d, n in enumerate(x.shape)]]
