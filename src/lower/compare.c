#include "lower/compare.h"

#include "common/address.h"
#include "lower/select.h"
#include "lower/stage.h"
#include "lower/tile.h"

enum { CHOSEN = OWI_FROM, OTHER, COUNTER, INDICES, OPERANDS };

// Shorter rows have too many single elements for that to pay.
#define LEAST_PLACED_ROW 8

// The kernels' operands are the mask or the output, the counter, the indices and the chosen source.
typedef struct comparing {
  owi_axis rows; // From the counter to the mask.
  owi_axis columns;
  ptrdiff_t index_strides[2];
  ptrdiff_t source_strides[2];
  size_t width;
  uint32_t scale;
  uint32_t most;
  bool wide;
} comparing;

// Sets the bytes of a row at which a sum that counts up from `first` is at most `most`.
static void mark_stretch(char *mask, uint32_t length, uint32_t first, uint32_t most) {
  if (first <= most) {
    memset(mask, 1, most - first < length ? most - first + 1 : length);
  }
  const uint32_t start = 0 - first; // Where it wraps around to 0.
  if (start < length) {
    memset(mask + start, 1, most < length - start ? most + 1 : length - start);
  }
}

static void compare(char *const *at, const void *parameters) {
  const comparing own = *(const comparing *)parameters;
  const uint32_t step = (uint32_t)own.columns.from;
  const bool has_stretches = own.index_strides[1] == 0 && (step == 1 || step == UINT32_MAX);
  if (has_stretches) { // The mask is packed.
    memset(at[0], 0, (size_t)(own.rows.extent * own.columns.extent));
  }
  for (ptrdiff_t row = 0; row < own.rows.extent; row++) {
    char *mask = at[0] + row * own.rows.to;
    const uintptr_t indices = (uintptr_t)(at[2] + row * own.index_strides[0]);
    uint32_t sum = (uint32_t)((uintptr_t)at[1] + (uintptr_t)row * (uintptr_t)own.rows.from);
    if (has_stretches) {
      sum += own.scale * (uint32_t)owi_index_at(indices, own.wide);
      mark_stretch(mask, (uint32_t)own.columns.extent, step == 1 ? sum : own.most - sum, own.most);
      continue;
    }
    for (ptrdiff_t column = 0; column < own.columns.extent; column++, sum += step) {
      const int64_t index =
          owi_index_at(indices + (uintptr_t)(column * own.index_strides[1]), own.wide);
      mask[column] = (char)(sum + own.scale * (uint32_t)index <= own.most);
    }
  }
}

OWI_INLINE void place_elements(char *const *at, const comparing *given, size_t width) {
  const comparing own = *given;
  for (ptrdiff_t row = 0; row < own.rows.extent; row++) {
    const int64_t index = owi_index_at((uintptr_t)(at[2] + row * own.index_strides[0]), own.wide);
    const uint32_t first =
        (uint32_t)((uintptr_t)at[1] + (uintptr_t)row * (uintptr_t)own.rows.from) +
        own.scale * (uint32_t)index;
    const uint32_t zero_at = own.columns.from == 1 ? 0 - first : first;
    if (zero_at < (size_t)own.columns.extent) {
      const ptrdiff_t column = (ptrdiff_t)zero_at;
      memcpy(at[0] + row * own.rows.to + column * own.columns.to,
             at[3] + row * own.source_strides[0] + column * own.source_strides[1], width);
    }
  }
}

static void place(char *const *at, const void *parameters) {
  const comparing *own = parameters;
  switch (OWI_FOR_SIZE ? 0 : own->width) {
  case 1: place_elements(at, own, 1); break;
  case 2: place_elements(at, own, 2); break;
  case 4: place_elements(at, own, 4); break;
  case 8: place_elements(at, own, 8); break;
  default: place_elements(at, own, own->width);
  }
}

static void add_kernel(owi_builder *builder, const owi_box *box, const owi_comparison *comparison,
                       const char *name, owi_routine *kernel) {
  const owi_operand *operands = box->operands;
  const int rows = box->rank - 2;
  const comparing own = {
      {box->extents[rows], operands[0].strides[rows], operands[1].strides[rows]},
      {box->extents[rows + 1], operands[0].strides[rows + 1], operands[1].strides[rows + 1]},
      {operands[2].strides[rows], operands[2].strides[rows + 1]},
      {operands[3].strides[rows], operands[3].strides[rows + 1]},
      owi_width(operands[0].dtype),
      comparison->scale,
      comparison->most,
      operands[2].dtype == OW_INT64};
  owi_add_call(builder, box, &(owi_kernel_call){name, kernel, 2, own.width, &own, sizeof own});
}

static void select_tile(owi_builder *builder, const owi_box *tile, void *comparison) {
  const owi_operand *given = tile->operands;
  const owi_axes axes =
      owi_axes_along(tile, &given[COUNTER]) | owi_axes_along(tile, &given[INDICES]);
  const owi_operand mask = owi_take_buffer(builder, tile, axes, OW_BOOL);

  owi_operand operands[] = {mask, given[COUNTER], given[INDICES], mask};
  owi_box box = owi_sub_box(tile, axes, operands, 3);
  owi_merge_box(&box, 2);
  add_kernel(builder, &box, comparison, "compare", compare);

  memcpy(operands, given, COUNTER * sizeof *operands);
  box = owi_sub_box(tile, OWI_ALL_AXES, operands, COUNTER + 1);
  owi_select_by_mask(builder, &box);
}

static void place_in_tile(owi_builder *builder, const owi_box *tile, void *comparison) {
  const owi_operand *given = tile->operands;
  if (!owi_same_address(given[OTHER].at, given[OWI_TO].at)) {
    owi_transfer(builder, tile, &given[OWI_TO], &given[OTHER]);
  }
  owi_operand operands[] = {given[OWI_TO], given[COUNTER], given[INDICES], given[CHOSEN]};
  const owi_box box = owi_sub_box(tile, OWI_ALL_AXES, operands, OWI_COUNT(operands));
  add_kernel(builder, &box, comparison, "place", place);
}

static bool holds_once_in_a_row(const owi_box *box, const owi_comparison *comparison) {
  const owi_operand *given = box->operands;
  const int columns = box->rank - 1;
  return comparison->most == 0 && box->extents[columns] >= LEAST_PLACED_ROW &&
         owi_length(given[COUNTER].strides[columns]) == 1 && given[INDICES].strides[columns] == 0 &&
         given[CHOSEN].dtype == given[OWI_TO].dtype &&
         !owi_same_address(given[CHOSEN].at, given[OWI_TO].at);
}

void owi_lower_comparison(owi_builder *builder, const owi_comparison *comparison,
                          const owi_move *chosen, const owi_move *other) {
  const int rank = chosen->rank;
  owi_operand operands[OPERANDS] = {
      owi_side_of(chosen, rank, OWI_TO), owi_side_of(chosen, rank, OWI_FROM),
      owi_side_of(other, rank, OWI_FROM), comparison->counter, comparison->indices};
  operands[CHOSEN].at = owi_source_of(builder, chosen);
  operands[OTHER].at = owi_source_of(builder, other);
  owi_box box = owi_box_of(chosen, rank, operands, OPERANDS);
  owi_sort_axes(&box, OWI_TO);
  owi_merge_box(&box, 2);
  const owi_tiling tiling = {.body = holds_once_in_a_row(&box, comparison) ? place_in_tile
                                                                           : select_tile,
                             .job = (void *)comparison,
                             .point_work = owi_width(chosen->to_dtype),
                             .fits_threads = true,
                             .scratch = OWI_SMALL_SCRATCH};
  owi_tile(builder, &box, &tiling);
}
