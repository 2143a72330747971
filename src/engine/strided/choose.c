// The one place where a loop nest gets its kernel.
#include "engine/strided/tables.h"

#include <string.h>

// Fewer elements than this cost less to move one by one than to make tables for.
#define TABLES_FROM_ELEMENTS 256

// A block of runs keeps both of its sides in the nearest cache.
#define BLOCK_ROWS 256
#define BLOCK_COLUMNS 256
#define CROSSWISE_COLUMNS 16

// A run this long is nearly all whole lines, wherever it starts.
#define STREAMED_RUN 2048

static bool is_lane_fraction(ptrdiff_t width) {
  return width <= OWI_LANE && (width & (width - 1)) == 0;
}

static int floor_log2(ptrdiff_t width) {
  return 31 - __builtin_clz((unsigned)width);
}

static void run_in_blocks(char *to, const char *from, const owi_block *block) {
  const owi_axis rows = block->rows;
  const owi_axis columns = block->columns;
  const ptrdiff_t most = owi_abs(columns.from) < OWI_LINE ? BLOCK_COLUMNS : CROSSWISE_COLUMNS;
  owi_block part = *block;
  for (ptrdiff_t row = 0; row < rows.extent; row += BLOCK_ROWS) {
    part.rows.extent = owi_least(BLOCK_ROWS, rows.extent - row);
    for (ptrdiff_t column = 0; column < columns.extent; column += most) {
      part.columns.extent = owi_least(most, columns.extent - column);
      block->inner(to + row * rows.to + column * columns.to,
                   from + row * rows.from + column * columns.from, &part);
    }
  }
}

#if OWI_VECTORS
// A part of a line cannot be streamed, and stalls the stores behind it. A lone run is memcpy's.
static bool suits_streaming(const owi_nest *nest) {
  const ptrdiff_t width = nest->width;
  if (nest->rank == 0) {
    return width >= STREAMED_RUN && width < OWI_HUGE_COPY;
  }
  return width >= STREAMED_RUN || (width % OWI_LINE == 0 && owi_inner_axis(nest, 0).to > width);
}
#endif

// Moves an element at a time, whatever the strides.
static void use_runs(owi_plan *plan, const owi_pass *pass) {
  const ptrdiff_t width = plan->nest.width;
  const char *name = "memcpy";
  owi_kernel *kernel = NULL;
  if (width < OWI_VECTOR) {
    name = "short runs";
    const ptrdiff_t columns = owi_inner_axis(&plan->nest, 0).extent;
    kernel = is_lane_fraction(width)
                 ? owi_exact_runs[floor_log2(width)][columns <= OWI_FEW_COLUMNS ? columns - 1 : 0]
                 : owi_overlapping_runs[floor_log2(width)];
  }
#if OWI_VECTORS
  else if (pass->streams && suits_streaming(&plan->nest)) {
    name = "streamed runs";
    kernel = OWI_STRIDED(rows).streamed_runs;
  } else if (owi_has_vectors(pass) && width < OWI_HUGE_COPY) {
    name = "runs";
    kernel = OWI_STRIDED(rows).runs;
  }
#endif
  (void)pass;
  owi_use_kernel(plan, name, kernel != NULL ? kernel : owi_any_runs, plan->nest.rank, 3);
}

// Runs, with the loops arranged so that no cache line is fetched twice, and the innermost is long.
static void arrange_runs(owi_plan *plan, const owi_pass *pass) {
  owi_nest *nest = &plan->nest;
  const int last = nest->rank - 1;
  bool needs_blocks = false;
  if (!OWI_LEAN && last > 0 && nest->width < 2 * OWI_LINE) {
    if (owi_abs(nest->axes[last].from) >= OWI_LINE) {
      const int densest = owi_densest_source_axis(nest);
      needs_blocks = densest != last && owi_abs(nest->axes[densest].from) < 2 * OWI_LINE;
      owi_sink_axis(nest->axes, needs_blocks ? densest : last, last - 1);
    }
    if (nest->axes[last].extent < OWI_FEW_COLUMNS && !is_lane_fraction(nest->width) &&
        nest->axes[last - 1].extent > nest->axes[last].extent) {
      owi_sink_axis(nest->axes, last - 1, last);
      needs_blocks = true;
    }
  }
  use_runs(plan, pass);
  if (needs_blocks && plan->block.columns.extent > CROSSWISE_COLUMNS) {
    plan->block.inner = plan->kernel;
    owi_use_kernel(plan, "blocked runs", run_in_blocks, nest->rank, 2);
  }
}

// For a kernel that writes the innermost axis as one row.
static void use_rows(owi_plan *plan, const char *name, owi_kernel *kernel) {
  const int last = plan->nest.rank - 1;
  owi_use_kernel(plan, name, kernel, last, 3);
  plan->block.element = plan->nest.width;
  plan->block.width *= plan->nest.axes[last].extent;
}

#if OWI_VECTORS
// A full tile beats anything else. Stitches, shuffles and thin tiles are weighed against each other
// and against `cycles`, which is about what the nest would take without them.
static bool use_tables(owi_plan *plan, const owi_pass *pass, owi_tables *tables, ptrdiff_t cycles) {
  const owi_tile_fit fit = owi_fit_tiles(&plan->nest);
  if (!fit.is_full) {
    const ptrdiff_t budget = owi_least(cycles, fit.cycles);
    const ptrdiff_t stitched = owi_plan_stitch(plan, &tables->stitch, budget, 1);
    if (owi_plan_shuffle(plan, &tables->shuffle, stitched) || stitched < budget) {
      return true;
    }
    if (fit.cycles >= cycles) {
      return false;
    }
  }
  owi_plan_tiles(plan, &tables->tiling, NULL, !pass->is_nested);
  return true;
}

// The same contest, for pieces that interleave.
bool owi_choose_joint_kernel(owi_plan *plan, owi_tables *tables, owi_stack *stack,
                             const owi_piece *pieces, size_t count) {
  ptrdiff_t apart = 0;
  for (size_t p = 0; p < count; p++) {
    apart += owi_cycles_apart(&pieces[p]);
  }
  const ptrdiff_t tiled =
      owi_find_stack(stack, pieces, count) ? owi_fit_tiles(&stack->nest).cycles : PTRDIFF_MAX;
  const ptrdiff_t budget = owi_least(apart, tiled);
  const ptrdiff_t stitched = owi_plan_joint_stitch(plan, &tables->stitch, pieces, count, budget, 1);
  if (owi_plan_joint_shuffle(plan, &tables->shuffle, pieces, count, stitched) ||
      stitched < budget) {
    return true;
  }
  if (tiled >= apart) {
    return false;
  }
  plan->nest = stack->nest;
  owi_plan_tiles(plan, &tables->tiling, stack, false);
  plan->name = "joint transpose";
  return true;
}
#endif

void owi_choose_kernel(owi_plan *plan, const owi_pass *pass, owi_tables *tables) {
  owi_fold_run(&plan->nest);
  const ptrdiff_t width = plan->nest.width;
  const owi_axis columns = owi_inner_axis(&plan->nest, 0);
  const bool writes_rows = columns.to == width && width < OWI_VECTOR && columns.extent > 1;
  const bool repeats = writes_rows && columns.from == 0;

#if OWI_VECTORS
  if (owi_has_vectors(pass) && width < OWI_VECTOR) {
    const ptrdiff_t elements = owi_count_points(plan->nest.axes, plan->nest.rank);
    const ptrdiff_t row = columns.extent * width;
    const bool in_lanes = is_lane_fraction(width);
    const bool reverses = in_lanes && writes_rows && columns.from == -width && row >= OWI_LANE;
    const bool broadcasts = in_lanes && repeats && row < OWI_HUGE_FILL;
    if (tables != NULL && elements >= TABLES_FROM_ELEMENTS &&
        !((reverses || repeats) && row >= OWI_VECTOR)) {
      const ptrdiff_t rows = elements / columns.extent;
      const ptrdiff_t cycles =
          reverses || broadcasts ? 3 * rows : elements * (in_lanes ? 3 : 5) / 2;
      if (use_tables(plan, pass, tables, cycles)) {
        return;
      }
    }
    if (reverses) {
      use_rows(plan, "reverse", OWI_STRIDED(rows).reverse);
      return;
    }
    if (broadcasts) {
      use_rows(plan, "broadcast", OWI_STRIDED(rows).broadcast[floor_log2(width)]);
      return;
    }
  }
#endif
  (void)tables;
  if (repeats && (OWI_LEAN ? width == 1 : columns.extent >= 64)) {
    use_rows(plan, "repeat", owi_repeat);
  } else {
    arrange_runs(plan, pass);
  }
}

static void copy_by_library(char *restrict to, const char *restrict from, size_t bytes) {
  memcpy(to, from, bytes);
}

owi_copy *owi_choose_copy(ow_isa isa, size_t bytes) {
#if OWI_VECTORS
  if (isa != OW_ISA_PORTABLE && bytes >= OWI_LONG_RUN && bytes < OWI_HUGE_COPY) {
    return OWI_STRIDED(rows).long_run;
  }
#endif
  (void)isa;
  (void)bytes;
  return copy_by_library;
}
