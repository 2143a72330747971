#include "lower/stage.h"

#include "common/compiler.h"
#include "lower/copy.h"

owi_operand owi_packed_at(owi_address at, const owi_box *tile, owi_axes axes, ow_dtype dtype) {
  owi_operand packed = {.at = at, .dtype = dtype};
  size_t stride = owi_width(dtype);
  for (int d = tile->rank - 1; d >= 0; d--) {
    if (owi_has_axis(axes, d)) {
      packed.strides[d] = (ptrdiff_t)stride;
      stride *= (size_t)tile->extents[d];
    }
  }
  return packed;
}

size_t owi_packed_bytes(const owi_box *tile, owi_axes axes, ow_dtype dtype) {
  size_t bytes = 0;
  return __builtin_mul_overflow((size_t)owi_volume(tile, axes), owi_width(dtype), &bytes) ? SIZE_MAX
                                                                                          : bytes;
}

owi_operand owi_take_buffer(owi_builder *builder, const owi_box *tile, owi_axes axes,
                            ow_dtype dtype) {
  return owi_packed_at(owi_take_scratch(builder, owi_packed_bytes(tile, axes, dtype)), tile, axes,
                       dtype);
}

owi_axes owi_row_axes(const owi_box *tile, owi_axes axes, ptrdiff_t shortest) {
  const ptrdiff_t wanted = !OWI_LEAN && owi_volume(tile, axes) >= 8 * shortest ? shortest : 2;
  owi_axes row = 0;
  for (int d = tile->rank - 1; d >= 0 && owi_volume(tile, row) < wanted; d--) {
    row |= tile->extents[d] > 1 ? axes & 1U << d : 0;
  }
  return row;
}

// How many elements lie side by side, along `axes` from the innermost outwards.
static ptrdiff_t run_length(const owi_box *tile, const owi_operand *operand, owi_axes axes) {
  ptrdiff_t length = 1;
  for (int d = tile->rank - 1; d >= 0; d--) {
    if (owi_has_axis(axes, d) && tile->extents[d] > 1) {
      if ((size_t)operand->strides[d] != (size_t)length * owi_width(operand->dtype) ||
          __builtin_mul_overflow(length, tile->extents[d], &length)) {
        break;
      }
    }
  }
  return length;
}

bool owi_is_contiguous(const owi_box *tile, const owi_operand *operand, owi_axes row) {
  return run_length(tile, operand, row) == owi_volume(tile, row);
}

// ---- Copies and casts

static OWI_NOINLINE void copy(owi_builder *builder, const owi_box *tile, const owi_operand *to,
                              const owi_operand *from) {
  if (!owi_is_spoilt(builder)) {
    owi_move move;
    owi_set_move(&move, tile, owi_axes_along(tile, to), to, from);
    owi_order_axes(&move);
    move.rank = owi_merge_axes(move.axes, move.rank);
    owi_lower_copy(builder, &move, OWI_TABLES);
  }
}

owi_link owi_first_link(ow_isa isa, ow_dtype to, ow_dtype from) {
  // A link goes as far as any kernel does. There is always one to the next stop that differs.
  const ow_dtype stops[] = {to, owi_cast_home(to), owi_cast_home(from)};
  const owi_vector_kernels *vectors = owi_vectors_of(isa);
  owi_link link = {NULL, to};
  for (size_t k = 0; k < OWI_COUNT(stops) && link.kernel == NULL; k++) {
    link = (owi_link){vectors != NULL ? vectors->find_cast(stops[k], from) : NULL, stops[k]};
    link.kernel = link.kernel != NULL ? link.kernel : owi_find_cast_portable(stops[k], from);
  }
  return link;
}

typedef struct cast_rows {
  owi_cast_kernel *kernel;
  owi_axis rows;
  size_t columns;
} cast_rows;

static void run_cast(char *const *at, const void *parameters) {
  const cast_rows *own = parameters;
  for (ptrdiff_t row = 0; row < own->rows.extent; row++) {
    own->kernel(at[OWI_TO] + row * own->rows.to, at[OWI_FROM] + row * own->rows.from, own->columns);
  }
}

// Both sides have contiguous rows.
static OWI_NOINLINE void cast(owi_builder *builder, const owi_box *tile, const owi_operand *to,
                              const owi_operand *from, owi_cast_kernel *kernel) {
  owi_operand sides[] = {*to, *from};
  owi_box box = owi_sub_box(tile, owi_axes_along(tile, to), sides, 2);
  owi_merge_box(&box, 2);
  const int rows = box.rank - 2;
  const cast_rows own = {
      kernel,
      {box.extents[rows], sides[OWI_TO].strides[rows], sides[OWI_FROM].strides[rows]},
      (size_t)box.extents[rows + 1]};
  owi_add_call(builder, &box,
               &(owi_kernel_call){"cast", run_cast, 2, owi_width(to->dtype), &own, sizeof own});
}

static bool has_long_rows(const owi_box *tile, const owi_operand *operand, owi_axes axes) {
  return run_length(tile, operand, axes) >= owi_least(OWI_CAST_ROW, owi_volume(tile, axes));
}

// Each element of the source is cast once, and only then broadcast.
static OWI_NOINLINE void cast_through_buffers(owi_builder *builder, const owi_box *tile,
                                              const owi_operand *to, owi_operand source) {
  const size_t scratch_used = builder->scratch_used;
  const owi_axes axes = owi_axes_along(tile, &source);
  const bool ends_directly = axes == owi_axes_along(tile, to) && has_long_rows(tile, to, axes);
  if (!has_long_rows(tile, &source, axes)) {
    const owi_operand packed = owi_take_buffer(builder, tile, axes, source.dtype);
    copy(builder, tile, &packed, &source);
    source = packed;
  }
  while (source.dtype != to->dtype) {
    const owi_link link = owi_first_link(builder->isa, to->dtype, source.dtype);
    const owi_operand target = link.dtype == to->dtype && ends_directly
                                   ? *to
                                   : owi_take_buffer(builder, tile, axes, link.dtype);
    cast(builder, tile, &target, &source, link.kernel);
    source = target;
  }
  if (!ends_directly) {
    copy(builder, tile, to, &source);
  }
  builder->scratch_used = scratch_used;
}

void owi_transfer(owi_builder *builder, const owi_box *tile, const owi_operand *to,
                  const owi_operand *from) {
  if (to->dtype != from->dtype) {
    cast_through_buffers(builder, tile, to, *from);
  } else {
    copy(builder, tile, to, from);
  }
}

void owi_stage(owi_builder *builder, const owi_box *tile, owi_operand *input, owi_axes row,
               ow_dtype dtype) {
  if (input->dtype != dtype || !owi_is_contiguous(tile, input, row)) {
    const owi_operand buffer =
        owi_take_buffer(builder, tile, owi_axes_along(tile, input) | row, dtype);
    owi_transfer(builder, tile, &buffer, input);
    *input = buffer;
  }
}

void owi_span_lines(const owi_box *box, const owi_operand *operand, ptrdiff_t *least) {
  const int densest = owi_densest_axis(box, operand);
  if (!OW_SMALL_STACK && densest >= 0 && densest < box->rank - 1 &&
      operand->strides[box->rank - 1] != 0) {
    const ptrdiff_t line = owi_divide_up(OWI_LINE, owi_length(operand->strides[densest]));
    least[densest] = owi_greatest(least[densest], line);
  }
}
