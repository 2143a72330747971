// The one place where a loop nest gets its kernel.
#include "engine/strided/tables.h"

// Elements this wide are moved in aligned cache lines.
#define LONG_RUN 256

// From this size the C library's memcpy and memset know best.
#define HUGE_RUN 16384

// Fewer elements than this repay no tables and no blocking.
#define TINY 256

// A block of runs keeps both of its sides in the nearest cache.
#define BLOCK_ROWS 256
#define BLOCK_COLUMNS 256
#define CROSSWISE_COLUMNS 16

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

// Moves an element at a time, whatever the strides.
static void use_runs(owi_plan *plan, const owi_pass *pass) {
  const ptrdiff_t width = plan->nest.width;
  const char *name = "memcpy";
  owi_kernel *kernel = NULL;
  if (width < OWI_VECTOR) {
    name = "short runs";
    kernel = (is_lane_fraction(width) ? owi_exact_runs : owi_overlapping_runs)[floor_log2(width)];
  }
#if OWI_VECTORS
  else if (owi_has_vectors(pass) && width < LONG_RUN) {
    name = "medium runs";
    kernel = OWI_STRIDED(rows).medium_runs;
  } else if (owi_has_vectors(pass) && pass->streams && plan->nest.rank > 0) {
    name = "streamed runs";
    kernel = OWI_STRIDED(rows).stream;
  } else if (owi_has_vectors(pass) && width < HUGE_RUN) {
    name = "long runs";
    kernel = OWI_STRIDED(rows).long_runs;
  }
#endif
  (void)pass;
  owi_use_kernel(plan, name, kernel != NULL ? kernel : owi_any_runs, 3);
}

// Runs, with the loops arranged so that the innermost is long and no cache line is fetched twice.
static void arrange_runs(owi_plan *plan, const owi_pass *pass, ptrdiff_t elements) {
  owi_nest *nest = &plan->nest;
  const int last = nest->rank - 1;
  bool needs_blocks = false;
  if (last > 0 && nest->width < 2 * OWI_LINE) {
    if (elements >= TINY && owi_abs(nest->axes[last].from) >= OWI_LINE) {
      const int densest = owi_densest_source_axis(nest);
      needs_blocks = densest != last && owi_abs(nest->axes[densest].from) < 2 * OWI_LINE;
      owi_sink_axis(nest->axes, needs_blocks ? densest : last, last - 1);
    }
    if (nest->axes[last].extent < 4 && nest->axes[last - 1].extent > nest->axes[last].extent) {
      owi_sink_axis(nest->axes, last - 1, last);
      needs_blocks = true;
    }
  }
  use_runs(plan, pass);
  if (needs_blocks && elements >= TINY && plan->block.columns.extent > CROSSWISE_COLUMNS) {
    plan->block.inner = plan->kernel;
    owi_use_kernel(plan, "blocked runs", run_in_blocks, 2);
  }
}

#if OWI_VECTORS
// Roughly the cycles that the kernels after the shuffle would take.
static ptrdiff_t cycles_unshuffled(const owi_nest *nest, ptrdiff_t elements) {
  const ptrdiff_t rows = elements / nest->axes[nest->rank - 1].extent;
  return elements * (is_lane_fraction(nest->width) ? 2 : 3) / 2 + rows;
}

static bool try_tables(owi_plan *plan, owi_tables *tables, ptrdiff_t elements) {
  const ptrdiff_t bytes = elements * plan->nest.width;
  const ptrdiff_t cycles = cycles_unshuffled(&plan->nest, elements);
  const ptrdiff_t thin_tile_cycles = owi_least(cycles, bytes / 5);
  return owi_plan_tiles(plan, &tables->tiling, OWI_VECTOR, OWI_LANE) ||
         owi_plan_shuffle(plan, &tables->shuffle, thin_tile_cycles) ||
         owi_plan_tiles(plan, &tables->tiling, OWI_LANE / 2, OWI_LANE / 2) ||
         owi_plan_shuffle(plan, &tables->shuffle, cycles);
}
#endif

void owi_choose_kernel(owi_plan *plan, const owi_pass *pass, owi_tables *tables) {
  owi_fold_run(&plan->nest);
  const ptrdiff_t width = plan->nest.width;
  const ptrdiff_t elements = owi_count_points(plan->nest.axes, plan->nest.rank);
  const owi_axis columns = owi_inner_axis(&plan->nest, 0);
  const ptrdiff_t row = columns.to == width ? columns.extent * width : 0; // Contiguous output.
  const bool repeats = columns.from == 0 && width < OWI_VECTOR;

#if OWI_VECTORS
  if (owi_has_vectors(pass) && width < OWI_VECTOR) {
    const bool in_lanes = is_lane_fraction(width);
    if (in_lanes && columns.from == -width && row >= OWI_LANE) {
      owi_use_kernel(plan, "reverse", OWI_STRIDED(rows).reverse, 3);
      return;
    }
    const bool repeats_far = repeats && row >= OWI_VECTOR;
    if (tables != NULL && elements >= TINY && !repeats_far && try_tables(plan, tables, elements)) {
      return;
    }
    if (in_lanes && repeats && row >= 4 && row < HUGE_RUN) {
      owi_use_kernel(plan, "broadcast", OWI_STRIDED(rows).broadcast[floor_log2(width)], 3);
      return;
    }
  }
#endif
  (void)tables;
  if (repeats && row > 0 && columns.extent >= 64) {
    owi_use_kernel(plan, "repeat", owi_repeat, 3);
  } else {
    arrange_runs(plan, pass, elements);
  }
}
