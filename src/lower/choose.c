#include "lower/choose.h"

// Fewer elements than this cost less to move one by one than to make tables for.
#define TABLES_FROM_ELEMENTS 256

// Less than this stays in the nearest cache in any order.
#define CACHED_BYTES 1024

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
  const ptrdiff_t most = owi_length(columns.from) < OWI_LINE ? BLOCK_COLUMNS : CROSSWISE_COLUMNS;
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

// A part of a line cannot be streamed, and stalls the stores behind it. A lone run is memcpy's.
static bool suits_streaming(const owi_nest *nest) {
  const ptrdiff_t width = nest->width;
  if (nest->rank == 0) {
    return width >= STREAMED_RUN && width < OWI_HUGE_COPY;
  }
  return width >= STREAMED_RUN || (width % OWI_LINE == 0 && owi_inner_axis(nest, 0).to > width);
}

// Hands the innermost `depth` of the first `rank` axes of the nest to `kernel`.
OWI_INLINE void use_kernel(owi_copy *copy, const char *name, owi_kernel *kernel, int rank,
                           int depth) {
  const owi_nest loops = {copy->nest.axes, rank, 0};
  copy->name = name;
  copy->kernel = kernel;
  copy->block.width = copy->nest.width;
  copy->block.columns = owi_inner_axis(&loops, 0);
  copy->block.rows = owi_inner_axis(&loops, 1);
  copy->block.planes = owi_inner_axis(&loops, depth > 2 ? 2 : rank);
#if !OWI_LEAN
  copy->block.volumes = owi_inner_axis(&loops, depth > 3 ? 3 : rank);
#endif
  copy->outer_rank = rank > depth ? rank - depth : 0;
}

// Moves an element at a time, whatever the strides.
static void use_runs(owi_copy *copy, bool streams) {
  const ptrdiff_t width = copy->nest.width;
  const char *name = "memcpy";
  owi_kernel *kernel = NULL;
  int depth = 3;
  if (width < OWI_VECTOR) {
    name = "short runs";
    const ptrdiff_t columns = owi_inner_axis(&copy->nest, 0).extent;
    depth += !OWI_LEAN && is_lane_fraction(width) && columns > 1 && columns <= OWI_FEW_COLUMNS;
    kernel = is_lane_fraction(width)
                 ? owi_exact_runs[floor_log2(width)][columns <= OWI_FEW_COLUMNS ? columns - 1 : 0]
                 : owi_overlapping_runs[floor_log2(width)];
  } else if (OWI_VECTORS && streams && suits_streaming(&copy->nest)) {
    name = "streamed runs";
    kernel = copy->vectors->rows->streamed_runs;
    copy->streams = true;
  } else if (OWI_VECTORS && copy->vectors != NULL && width < OWI_HUGE_COPY) {
    name = "runs";
    kernel = copy->vectors->rows->runs;
  }
  use_kernel(copy, name, kernel != NULL ? kernel : owi_any_runs, copy->nest.rank, depth);
}

static bool transposes_triples(const owi_block *block) {
  const ptrdiff_t width = block->width;
  return (width == 3 || width == 6 || width == 12) && block->columns.to == width &&
         owi_length(block->rows.from) == width && block->rows.extent >= OWI_LANE / 2;
}

// Runs, with the loops arranged so that no cache line is fetched twice, and the innermost is long.
static void arrange_runs(owi_copy *copy, bool streams) {
  owi_nest *nest = &copy->nest;
  const int last = nest->rank - 1;
  bool needs_blocks = false;
  if (!OWI_LEAN && last > 0 && nest->width < 2 * OWI_LINE) {
    if (owi_length(nest->axes[last].from) >= OWI_LINE && owi_nest_bytes(nest) > CACHED_BYTES) {
      const int densest = owi_densest_source_axis(nest);
      needs_blocks = densest != last && owi_length(nest->axes[densest].from) < 2 * OWI_LINE;
      owi_sink_axis(nest->axes, needs_blocks ? densest : last, last - 1);
    }
    if (nest->axes[last].extent < OWI_FEW_COLUMNS && !is_lane_fraction(nest->width) &&
        nest->axes[last - 1].extent > nest->axes[last].extent) {
      owi_sink_axis(nest->axes, last - 1, last);
      needs_blocks = true;
    }
  }
  use_runs(copy, streams);
  if (needs_blocks && copy->block.columns.extent > CROSSWISE_COLUMNS) {
    copy->block.inner = copy->kernel;
    if (OWI_VECTORS && copy->vectors != NULL && transposes_triples(&copy->block)) {
      owi_kernel *kernel = copy->vectors->triple_transposes[floor_log2(nest->width / 3)];
      use_kernel(copy, "triple transpose", kernel, nest->rank, 2);
    } else {
      use_kernel(copy, "blocked runs", run_in_blocks, nest->rank, 2);
    }
  }
}

// For a kernel that writes the innermost axis as one row.
static void use_rows(owi_copy *copy, const char *name, owi_kernel *kernel) {
  const int last = copy->nest.rank - 1;
  use_kernel(copy, name, kernel, last, 3);
  copy->block.element = copy->nest.width;
  copy->block.width *= copy->nest.axes[last].extent;
}

// What the innermost axis does with elements under a vector, if it writes them side by side.
typedef enum row_kind { OTHER, REVERSES, BROADCASTS, REPEATS } row_kind;

static inline row_kind row_kind_of(const owi_copy *copy) {
  const ptrdiff_t width = copy->nest.width;
  const owi_axis columns = owi_inner_axis(&copy->nest, 0);
  if (columns.to != width || width >= OWI_VECTOR || columns.extent == 1) {
    return OTHER;
  }
  const bool in_lanes = OWI_VECTORS && copy->vectors != NULL && is_lane_fraction(width);
  if (columns.from == 0) {
    return in_lanes && columns.extent * width < OWI_HUGE_FILL ? BROADCASTS : REPEATS;
  }
  return in_lanes && columns.from == -width && columns.extent * width >= OWI_LANE ? REVERSES
                                                                                  : OTHER;
}

void owi_choose_kernel(owi_copy *copy, bool streams) {
  const ptrdiff_t width = copy->nest.width;
  const row_kind kind = row_kind_of(copy);
  if (OWI_VECTORS && kind == REVERSES) {
    use_rows(copy, "reverse", copy->vectors->rows->reverse);
  } else if (OWI_VECTORS && kind == BROADCASTS) {
    use_rows(copy, "broadcast", copy->vectors->rows->broadcast[floor_log2(width)]);
  } else if (kind == REPEATS &&
             (OWI_LEAN ? width == 1 : owi_inner_axis(&copy->nest, 0).extent >= 64)) {
    use_rows(copy, "repeat", owi_repeat);
  } else {
    arrange_runs(copy, streams);
  }
}

bool owi_suits_tables(const owi_copy *copy) {
  const owi_nest *nest = &copy->nest;
  return nest->width < OWI_VECTOR &&
         owi_count_points(nest->axes, nest->rank) >= TABLES_FROM_ELEMENTS &&
         (row_kind_of(copy) == OTHER || owi_inner_axis(nest, 0).extent * nest->width < OWI_VECTOR);
}

// A transposition of full squares beats anything else. Stitches, shuffles and thin ones are weighed
// against each other and against about the cycles that the nest would take without them.
bool owi_choose_tables(owi_copy *copy, bool may_buffer) {
  const owi_nest *nest = &copy->nest;
  const owi_transpose_fit fit = owi_fit_transpose(nest);
  if (!fit.is_full) {
    const ptrdiff_t elements = owi_count_points(nest->axes, nest->rank);
    const row_kind kind = row_kind_of(copy);
    const ptrdiff_t cycles = kind == REVERSES || kind == BROADCASTS
                                 ? 3 * (elements / owi_inner_axis(nest, 0).extent)
                                 : elements * (is_lane_fraction(nest->width) ? 3 : 5) / 2;
    const ptrdiff_t budget = owi_least(cycles, fit.cycles);
    const ptrdiff_t stitched = owi_try_stitch(copy, budget, 1);
    if (owi_try_shuffle(copy, stitched) || stitched < budget) {
      return true;
    }
    if (fit.cycles >= cycles) {
      return false;
    }
  }
  owi_use_transpose(copy, NULL, may_buffer);
  return true;
}

owi_joint_kind owi_choose_joint_kernel(owi_copy *copy, owi_stack *stack, const owi_piece *pieces,
                                       size_t count) {
  ptrdiff_t apart = 0;
  for (size_t p = 0; p < count; p++) {
    apart += owi_cycles_apart(&pieces[p]);
  }
  const ptrdiff_t stacked =
      owi_find_stack(stack, pieces, count) ? owi_fit_transpose(&stack->nest).cycles : PTRDIFF_MAX;
  const ptrdiff_t budget = owi_least(apart, stacked);
  const ptrdiff_t stitched = owi_try_joint_stitch(copy, pieces, count, budget, 1);
  if (owi_try_joint_shuffle(copy, pieces, count, stitched)) {
    return OWI_SHUFFLED;
  }
  if (stitched < budget) {
    return OWI_STITCHED;
  }
  if (stacked >= apart) {
    return OWI_APART;
  }
  copy->nest = stack->nest;
  owi_use_transpose(copy, stack, false);
  copy->name = "joint transpose";
  return OWI_STACKED;
}
