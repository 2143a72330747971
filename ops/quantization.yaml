# yaml-language-server: $schema=../opweave.schema.json
#
# ExecuTorch's quantized_decomposed ops: an integer q stands for (q - zero_point) * scale.
version: 1

define:
  # Of an integer dtype that is narrower than int64.
  dtype_max(dtype): 255 if dtype == uint8 else 127 if dtype == int8 else 65535 if dtype == uint16 else 32767 if dtype == int16 else 2147483647
  dtype_min(dtype): 0 if dtype in [uint8, uint16] else -1 - dtype_max(dtype)

patterns:
  quantized_range:
    needs: [dtype, quant_min, quant_max]
    checks:
      - dtype in [uint8, int8, uint16, int16, int32]: "{dtype} is not a quantized dtype"
      - dtype_min(dtype) <= quant_min <= quant_max <= dtype_max(dtype): "{quant_min} to {quant_max} is not a range of {dtype}"

  quantizing:
    doc: "`scale_at(i)` and `zero_at(i)` are the parameters of an element."
    like: quantized_range
    needs: [input, scale_at, zero_at]
    dtypes: {input: floating, out: dtype}
    shape: input.shape
    dim_order: input.dim_order
    compute: |
      inverse = 1 / scale_at(i).to(float32)
      if dtype == int32:  # Its limits are not floats of single precision.
        out[i] = clamp(round(input[i] * inverse).to(float64) + zero_at(i), quant_min, quant_max)
      else:
        out[i] = clamp(round(input[i] * inverse) + zero_at(i), quant_min, quant_max)

  dequantizing:
    like: quantized_range
    needs: [input, scale_at, zero_at]
    dtypes: {input: dtype, out: result}
    let:
      result: float32 if out_dtype is None else out_dtype
    checks:
      - result in floating: the result must be floating, not {result}
    shape: input.shape
    dim_order: input.dim_order
    compute: out[i] = (input[i] - zero_at(i)) * scale_at(i).to(unrounded_dtype(result))

  per_tensor:
    needs: [scale, zero_point]
    let:
      scale_at(i): scale
      zero_at(i): zero_point

  per_tensor_of_tensors:
    needs: [scale, zero_point]
    dtypes: {scale: floating, zero_point: integral}
    let:
      scale_at(i): flat(scale)[0]
      zero_at(i): flat(zero_point)[0]
    checks:
      - scale.numel == 1 and zero_point.numel == 1: scale and zero_point must have one element each

  per_channel:
    needs: [input, scales, zero_points, axis]
    dtypes: {scales: floating, zero_points: [integral, floating]}
    let:
      channel: wrap_dim(axis, input.rank)
      scale_at(i): scales[i[channel]]
      zero_at(i): 0 if zero_points is None else zero_points[i[channel]].to(float32)
    checks:
      - input.rank > 0: input must have at least one dimension
      - all(t is None or t.shape == [input.shape[channel]] for t in [scales, zero_points]): scales and zero_points must be vectors of {input.shape[channel]}

  per_token:
    needs: [input, scales, zero_points]
    dtypes: {scales: floating, zero_points: [integral, floating]}
    let:
      tokens: input.shape[:-1]
      scale_at(i): scales.reshape(tokens)[i[:-1]]
      zero_at(i): zero_points.reshape(tokens)[i[:-1]].to(float32)
    checks:
      - scales.numel == zero_points.numel == prod(tokens): scales and zero_points must have an element for each of the {prod(tokens)} tokens

  quantized_embedding:
    doc: Each byte of `weight` has `packed` integers, of which `stored(row, column)` gives one.
    needs: [packed, stored]
    dtypes: {weight: [uint8, int8], weight_scales: floating, weight_zero_points: weight_scales, indices: index_types, out: result}
    let:
      result: weight_scales.dtype
      columns: weight.shape[1] * packed
      groups: weight_scales.shape[1] if weight_scales.rank == 2 else 1
      of_group(t, row, column): t[row] if t.rank == 1 else t[row, column // (columns // groups)]
    checks:
      - weight.rank == 2: weight must be a matrix, not shape {weight.shape}
      - weight_scales.rank in [1, 2] and weight_scales.shape[0] == weight.shape[0]: weight_scales must have a row for each of weight's {weight.shape[0]}
      - groups > 0 and columns % groups == 0: "{columns} columns do not make {groups} groups"
      - weight_zero_points is None or weight_zero_points.shape == weight_scales.shape: weight_zero_points must have the shape of weight_scales
      - weight_quant_min <= weight_quant_max: weight_quant_min must not be above weight_quant_max
      - result in floating: the result must be floating, not {result}
    shape: indices.shape + [columns]
    compute: |
      row, column = int(indices[i[:-1]]), i[-1]
      zero = 0 if weight_zero_points is None else of_group(weight_zero_points, row, column)
      out[i] = (stored(row, column) - zero) * of_group(weight_scales, row, column)

  embedding_of_bytes:
    like: quantized_embedding
    let:
      packed: 1
      stored(row, column): weight[row, column]

  embedding_of_4_bits:
    like: quantized_embedding
    let:
      packed: 2
      stored(row, column): (weight[row, column // 2] >> (4 - column % 2 * 4).to(int32) & 15) - 8

  embedding_of_2_bits:
    like: quantized_embedding
    let:
      packed: 4
      stored(row, column): (weight[row, column // 4] >> (column % 4 * 2).to(int32) & 3) - 2

  embedding_dtype:
    let:
      result: weight_scales.dtype if dtype is None else dtype

ops:
  - schema: "quantized_decomposed::quantize_per_tensor.out(Tensor input, float scale, int zero_point, int quant_min, int quant_max, ScalarType dtype, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Multiply by the reciprocal of `scale`, round ties to even, add `zero_point` and clamp.
    like: [quantizing, per_tensor]
    examples:
      - {input: [0.25, 0.75, -1, 100], scale: 0.5, zero_point: 1, quant_min: -128, quant_max: 127, dtype: int8, out: [1, 3, -1, 127]}
      - {input: [1.0e+30], scale: 1, zero_point: 0, quant_min: 0, quant_max: 2147483647, dtype: int32, out: [2147483647]}
      - {input: [1], scale: 1, zero_point: 0, quant_min: 0, quant_max: 255, dtype: int8, refused with: is not a range of int8}

  - schema: "quantized_decomposed::quantize_per_tensor.Tensor_out(Tensor input, Tensor scale, Tensor zero_point, int quant_min, int quant_max, ScalarType dtype, *, Tensor(a!) out) -> Tensor(a!)"
    name: quantize_per_tensor_tensor
    doc: Quantize by parameters that are tensors of one element.
    like: [quantizing, per_tensor_of_tensors]
    examples:
      - {input: [1, 2], scale: [0.5], zero_point: [3], quant_min: -128, quant_max: 127, dtype: int8, out: [5, 7]}

  - schema: "quantized_decomposed::quantize_per_channel.out(Tensor input, Tensor scales, Tensor zero_points, int axis, int quant_min, int quant_max, ScalarType dtype, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Quantize by parameters for each position along `axis`.
    like: [quantizing, per_channel]
    examples:
      - {input: [[1, 2], [3, 4]], scales: [0.5, 2], zero_points: {data: [0, 10], dtype: int32}, axis: 1, quant_min: -128, quant_max: 127, dtype: int8, out: [[2, 11], [6, 12]]}

  - schema: "quantized_decomposed::quantize_per_token.out(Tensor input, Tensor scales, Tensor zero_points, int quant_min, int quant_max, ScalarType dtype, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Quantize by parameters for each row of the last dimension.
    like: [quantizing, per_token]
    examples:
      - {input: [[1, 2], [4, 6]], scales: [[0.5], [2]], zero_points: {data: [[0], [10]], dtype: int64}, quant_min: -128, quant_max: 127, dtype: int8, out: [[2, 4], [12, 13]]}

  - schema: "quantized_decomposed::dequantize_per_tensor.out(Tensor input, float scale, int zero_point, int quant_min, int quant_max, ScalarType dtype, *, ScalarType? out_dtype=None, Tensor(a!) out) -> Tensor(a!)"
    doc: Subtract `zero_point`, and multiply by `scale`.
    like: [dequantizing, per_tensor]
    examples:
      - {input: {data: [[1, 2], [3, 4]], dtype: int8}, scale: 0.5, zero_point: 1, quant_min: -128, quant_max: 127, dtype: int8, out: [[0, 0.5], [1, 1.5]]}

  - schema: "quantized_decomposed::dequantize_per_tensor.Tensor_out(Tensor input, Tensor scale, Tensor zero_point, int quant_min, int quant_max, ScalarType dtype, *, ScalarType? out_dtype=None, Tensor(a!) out) -> Tensor(a!)"
    name: dequantize_per_tensor_tensor
    doc: Dequantize by parameters that are tensors of one element.
    like: [dequantizing, per_tensor_of_tensors]
    examples:
      - {input: {data: [[1, 2], [3, 4]], dtype: int8}, scale: [0.5], zero_point: [1], quant_min: -128, quant_max: 127, dtype: int8, out: [[0, 0.5], [1, 1.5]]}

  - schema: "quantized_decomposed::dequantize_per_channel.out(Tensor input, Tensor scales, Tensor? zero_points, int axis, int quant_min, int quant_max, ScalarType dtype, *, ScalarType? out_dtype=None, Tensor(a!) out) -> Tensor(a!)"
    doc: Dequantize by parameters for each position along `axis`.
    like: [dequantizing, per_channel]
    examples:
      - {input: {data: [[1, 2], [3, 4]], dtype: int8}, scales: [0.5, 2], zero_points: null, axis: 0, quant_min: -128, quant_max: 127, dtype: int8, out: [[0.5, 1], [6, 8]]}

  - schema: "quantized_decomposed::dequantize_per_token.out(Tensor input, Tensor scales, Tensor zero_points, int quant_min, int quant_max, ScalarType dtype, ScalarType output_dtype, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Dequantize by parameters for each row of the last dimension.
    like: [dequantizing, per_token]
    let: {result: output_dtype}
    examples:
      - {input: {data: [[1, 2], [3, 4]], dtype: int8}, scales: [0.5, 2], zero_points: {data: [0, 3], dtype: int64}, quant_min: -128, quant_max: 127, dtype: int8, output_dtype: float32, out: [[0.5, 1], [0, 2]]}

  - schema: "quantized_decomposed::add.out(Tensor a, float a_scale, int a_zero_point, int a_quant_min, int a_quant_max, Tensor b, float b_scale, int b_zero_point, int b_quant_min, int b_quant_max, float out_scale, int out_zero_point, int out_quant_min, int out_quant_max, *, Tensor(a!) out) -> Tensor(a!)"
    name: quantized_add
    doc: Dequantize two tensors of one shape, add them, and quantize the sum.
    dtypes: {a: [uint8, int8, uint16, int16], b: a, out: a}
    checks:
      - a.shape == b.shape: a has shape {a.shape}, but b has shape {b.shape}
      - a_quant_min <= a_quant_max and b_quant_min <= b_quant_max: a quant_min must not be above its quant_max
      - dtype_min(a.dtype) <= out_quant_min <= out_quant_max <= dtype_max(a.dtype): "{out_quant_min} to {out_quant_max} is not a range of {a.dtype}"
    let:
      real_sum(i): (a[i] - a_zero_point) * a_scale + (b[i] - b_zero_point) * b_scale
    shape: a.shape
    dim_order: broadcast_order(a, b)
    compute: |
      inverse = 1 / out_scale.to(float32)
      out[i] = clamp(round(real_sum(i) * inverse) + out_zero_point, out_quant_min, out_quant_max)
    examples:
      - {a: {data: [2, 200], dtype: uint8}, a_scale: 0.5, a_zero_point: 0, a_quant_min: 0, a_quant_max: 255,
         b: {data: [3, 200], dtype: uint8}, b_scale: 2, b_zero_point: 1, b_quant_min: 0, b_quant_max: 255,
         out_scale: 1, out_zero_point: 10, out_quant_min: 0, out_quant_max: 255, out: [15, 255]}

  - schema: "quantized_decomposed::embedding_byte.out(Tensor weight, Tensor weight_scales, Tensor? weight_zero_points, int weight_quant_min, int weight_quant_max, Tensor indices, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Look up rows of `weight`, and dequantize them by groups of columns.
    like: embedding_of_bytes
    examples:
      - {weight: {data: [[1, 2], [3, 4]], dtype: uint8}, weight_scales: [[1, 1], [2, 0.5]], weight_zero_points: null, weight_quant_min: 0, weight_quant_max: 255, indices: [1], out: [[6, 2]]}

  - schema: "quantized_decomposed::embedding_byte.dtype_out(Tensor weight, Tensor weight_scales, Tensor? weight_zero_points, int weight_quant_min, int weight_quant_max, Tensor indices, *, ScalarType? dtype=None, Tensor(a!) out) -> Tensor(a!)"
    name: embedding_byte_dtype
    doc: The same as embedding_byte, with a choice of dtype.
    like: [embedding_of_bytes, embedding_dtype]
    examples:
      - {weight: {data: [[1, 2], [3, 4]], dtype: uint8}, weight_scales: [[1, 1], [2, 0.5]], weight_zero_points: null, weight_quant_min: 0, weight_quant_max: 255, indices: [1], dtype: float16, out: [[6, 2]]}

  - schema: "quantized_decomposed::embedding_4bit.out(Tensor weight, Tensor weight_scales, Tensor? weight_zero_points, int weight_quant_min, int weight_quant_max, Tensor indices, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Look up rows of `weight`, and dequantize them by groups of columns. Each byte has two integers from -8, the high one first.
    like: embedding_of_4_bits
    examples:
      - {weight: {data: [[0], [159]], dtype: uint8}, weight_scales: [[1, 1], [2, 0.5]], weight_zero_points: null, weight_quant_min: -8, weight_quant_max: 7, indices: [1], out: [[2, 3.5]]}

  - schema: "quantized_decomposed::embedding_4bit.dtype_out(Tensor weight, Tensor weight_scales, Tensor? weight_zero_points, int weight_quant_min, int weight_quant_max, Tensor indices, ScalarType? dtype=None, *, Tensor(a!) out) -> Tensor(a!)"
    name: embedding_4bit_dtype
    doc: The same as embedding_4bit, with a choice of dtype.
    like: [embedding_of_4_bits, embedding_dtype]
    examples:
      - {weight: {data: [[0], [159]], dtype: uint8}, weight_scales: [[1, 1], [2, 0.5]], weight_zero_points: null, weight_quant_min: -8, weight_quant_max: 7, indices: [1], dtype: float16, out: [[2, 3.5]]}

  - schema: "quantized_decomposed::embedding_2bit.out(Tensor weight, Tensor weight_scales, Tensor? weight_zero_points, int weight_quant_min, int weight_quant_max, Tensor indices, *, Tensor(a!) out) -> Tensor(a!)"
    doc: Look up rows of `weight`, and dequantize them by groups of columns. Each byte has four integers from -2, the low one first.
    like: embedding_of_2_bits
    examples:
      - {weight: {data: [[0], [228]], dtype: uint8}, weight_scales: [[1, 1], [2, 0.5]], weight_zero_points: null, weight_quant_min: -2, weight_quant_max: 1, indices: [1], out: [[-4, -2, 0, 0.5]]}

  - schema: "quantized_decomposed::embedding_2bit.dtype_out(Tensor weight, Tensor weight_scales, Tensor? weight_zero_points, int weight_quant_min, int weight_quant_max, Tensor indices, ScalarType? dtype=None, *, Tensor(a!) out) -> Tensor(a!)"
    name: embedding_2bit_dtype
    doc: The same as embedding_2bit, with a choice of dtype.
    like: [embedding_of_2_bits, embedding_dtype]
    examples:
      - {weight: {data: [[0], [228]], dtype: uint8}, weight_scales: [[1, 1], [2, 0.5]], weight_zero_points: null, weight_quant_min: -2, weight_quant_max: 1, indices: [1], dtype: float16, out: [[-4, -2, 0, 0.5]]}

  - schema: "quantized_decomposed::choose_qparams.Tensor_out(Tensor input, int quant_min, int quant_max, float eps, ScalarType dtype, *, Tensor(a!) scale_out, Tensor(b!) zero_point_out) -> (Tensor(a!), Tensor(b!))"
    doc: The scale and zero point that map the range of `input`, with 0 in it, to that of the integers.
    like: quantized_range
    dtypes: {input: floating, scale_out: float64, zero_point_out: int64}
    checks:
      - quant_min < quant_max: quant_min must be below quant_max
      - input.numel > 0: input must have elements
    shape: [1]
    compute: |
      low = min(min(input[k] for k in coords(input.shape)), 0)
      high = max(max(input[k] for k in coords(input.shape)), 0)
      scale = max((high - low) / (quant_max - quant_min), eps)
      scale_out[i] = scale
      zero_point_out[i] = clamp(quant_min - round(low / scale), quant_min, quant_max)
    examples:
      - {input: [-10, 117.5], quant_min: 0, quant_max: 255, eps: 1.0e-7, dtype: uint8, out: [[0.5], [20]]}

  - schema: "quantized_decomposed::choose_qparams_per_token_asymmetric.out(Tensor input, ScalarType dtype, *, Tensor(a!) scale_out, Tensor(b!) zero_point_out) -> (Tensor(a!), Tensor(b!))"
    doc: The scale and zero point that map each row of the last dimension, with 0 in it, to int8.
    dtypes: {input: floating, scale_out: float64, zero_point_out: int64}
    checks:
      - input.rank > 0 and input.shape[-1] > 0: the rows of input must have elements
    shape: input.shape[:-1] + [1]
    compute: |
      low = min(min(input[i[:-1] + [k]] for k in range(input.shape[-1])), 0)
      high = max(max(input[i[:-1] + [k]] for k in range(input.shape[-1])), 0)
      scale = max((high - low) / 255, 1.1920928955078125e-07)
      below, above = low / scale, high / scale
      scale_out[i] = scale
      zero_point_out[i] = round(clamp(-128 - below if (below - 128) + (above + 127) > 0 else 127 - above, -128, 127))
    examples:
      - {input: [[-10, 117.5]], dtype: int8, out: [[[0.5]], [[-108]]]}
