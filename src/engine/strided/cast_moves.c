// Moves that change the dtype.
#include "engine/strided/run.h"

// The innermost axis is a contiguous row.
static void cast_rows(char *to, const char *from, const owi_block *block) {
  const owi_axis rows = block->rows;
  for (ptrdiff_t row = 0; row < rows.extent; row++) {
    owi_cast_row(block->table, to + row * rows.to, from + row * rows.from,
                 (size_t)block->columns.extent);
  }
}

static void cast_elements(char *to, const char *from, const owi_block *block) {
  const owi_axis rows = block->rows;
  const owi_axis columns = block->columns;
  for (ptrdiff_t row = 0; row < rows.extent; row++, to += rows.to, from += rows.from) {
    for (ptrdiff_t column = 0; column < columns.extent; column++) {
      owi_cast_row(block->table, to + column * columns.to, from + column * columns.from, 1);
    }
  }
}

static bool has_rows(const owi_nest *nest, ptrdiff_t from_width) {
  const owi_axis columns = owi_inner_axis(nest, 0);
  return columns.to == nest->width && columns.from == from_width;
}

bool owi_has_long_rows(const owi_nest *nest, ptrdiff_t from_width) {
  return has_rows(nest, from_width) && owi_inner_axis(nest, 0).extent >= 4 * OWI_CAST_LANES;
}

bool owi_plan_cast_rows(owi_plan *plan, const owi_cast *cast, ptrdiff_t from_width) {
  const owi_nest *nest = &plan->nest;
  if (!(OW_SIMD && nest->rank > 1 ? owi_has_long_rows(nest, from_width)
                                  : has_rows(nest, from_width))) {
    return false;
  }
  owi_use_kernel(plan, "cast", cast_rows, nest->rank, 2);
  plan->block.table = cast;
  return true;
}

void owi_run_cast(const owi_pass *pass, owi_move *move) {
  const owi_cast cast = owi_plan_cast(pass->isa, move->to_dtype, move->from_dtype);
  owi_plan plan;
  plan.nest = owi_nest_of(move, 0);
  if (!owi_plan_cast_rows(&plan, &cast, (ptrdiff_t)owi_width(move->from_dtype))) {
#if OW_SIMD
    if (owi_count_points(move->axes, move->rank) > OWI_CAST_LANES) {
      owi_run_staged(pass, move, &cast);
      return;
    }
#endif
    owi_use_kernel(&plan, "cast elements", cast_elements, move->rank, 2);
    plan.block.table = &cast;
  }
  if (owi_announce(pass, &plan)) {
    owi_run_plan(&plan, move->to, owi_source(move));
  }
}
