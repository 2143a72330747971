#include "engine/indexed/sweep.h"

#include "common/compiler.h"
#include "engine/cast.h"
#include "engine/job.h"

void owi_start_sweep(owi_sweep *sweep, const owi_move *move) {
  owi_clear_sweep(sweep, 2);
  sweep->origins[OWI_TO] = (uintptr_t)move->to;
  sweep->origins[OWI_FROM] = (uintptr_t)owi_source(move);
  for (int d = move->rank - 1; d >= 0; d--) {
    const owi_axis *axis = &move->axes[d];
    if (axis->extent > 1) {
      sweep->loops[sweep->rank++] = (owi_loop){axis->extent, {axis->to, axis->from}};
    }
  }
}

void owi_add_operand(owi_sweep *sweep, const owi_move *move, uintptr_t origin,
                     const ptrdiff_t *strides) {
  const int operand = sweep->operands++;
  sweep->origins[operand] = origin;
  owi_loop *loop = sweep->loops;
  for (int d = move->rank - 1; d >= 0; d--) {
    if (move->axes[d].extent > 1) {
      (loop++)->strides[operand] = strides[d];
    }
  }
}

static size_t place_of(const owi_loop *loop, size_t still) {
  return loop->strides[0] == 0 ? still : owi_stride_size(loop->strides[0]);
}

void owi_sort_loops(owi_sweep *sweep, size_t still) {
  owi_loop *loops = sweep->loops;
  for (int sorted = 1; sorted < sweep->rank; sorted++) {
    for (int d = sorted; d > 0 && place_of(&loops[d], still) < place_of(&loops[d - 1], still);
         d--) {
      const owi_loop inner = loops[d];
      loops[d] = loops[d - 1];
      loops[d - 1] = inner;
    }
  }
}

static bool continues(const owi_loop *outer, const owi_loop *inner, int operands) {
  ptrdiff_t product;
  for (int k = 0; k < operands; k++) {
    if (__builtin_mul_overflow(inner->strides[k], inner->extent, &product) ||
        product != outer->strides[k]) {
      return false;
    }
  }
  return !__builtin_mul_overflow(inner->extent, outer->extent, &product);
}

void owi_merge_loops(owi_sweep *sweep) {
  owi_loop *loops = sweep->loops;
  int kept = 0;
  for (int d = 0; d < sweep->rank; d++) {
    if (kept > 0 && continues(&loops[d], &loops[kept - 1], sweep->operands)) {
      loops[kept - 1].extent *= loops[d].extent;
    } else if (loops[d].extent > 1) {
      loops[kept++] = loops[d];
    }
  }
  while (kept <= OWI_ROWS) {
    loops[kept++] = (owi_loop){.extent = 1};
  }
  sweep->rank = kept;
}

bool owi_is_constant(const owi_sweep *sweep, int operand) {
  for (int d = 0; d < sweep->rank; d++) {
    if (sweep->loops[d].strides[operand] != 0) {
      return false;
    }
  }
  return true;
}

void owi_repeat_element(char *pattern, size_t bytes, ow_dtype dtype, uintptr_t from,
                        ow_dtype from_dtype) {
  owi_cast_element(pattern, dtype, owi_pointer(from), from_dtype);
  for (size_t done = owi_width(dtype); done < bytes; done *= 2) {
    memcpy(pattern + done, pattern, done < bytes - done ? done : bytes - done);
  }
}

void owi_shrink_tiles(owi_sweep *sweep, ptrdiff_t rows, ptrdiff_t columns) {
  sweep->tile_rows = owi_least(sweep->tile_rows, rows);
  sweep->tile_columns = owi_least(sweep->tile_columns, columns);
}

void owi_limit_tiles(owi_sweep *sweep, ptrdiff_t capacity) {
  const ptrdiff_t columns =
      owi_least(owi_least(sweep->tile_columns, sweep->loops[OWI_COLUMNS].extent), capacity);
  owi_shrink_tiles(sweep, capacity / columns, columns);
}

typedef struct visitor {
  const owi_sweep *sweep;
  owi_visit *visit;
  const void *job;
  int split; // The loop of which each thread takes a range.
} visitor;

static void visit_range(const void *job, ptrdiff_t begin, ptrdiff_t end) {
  const visitor *guest = job;
  const owi_sweep *sweep = guest->sweep;
  ptrdiff_t extents[OWI_MAX_AXES] = {1, 1, 1};
  ptrdiff_t done[OWI_MAX_AXES] = {0};
  for (int d = 0; d < sweep->rank; d++) {
    extents[d] = d == guest->split ? end - begin : sweep->loops[d].extent;
  }
  owi_tile tile;
  for (int k = 0; k < sweep->operands; k++) {
    tile.at[k] = sweep->origins[k];
  }
  owi_advance_tile(&tile, sweep, guest->split, begin);

  for (int d = 0; d < sweep->rank;) {
    tile.columns = owi_least(sweep->tile_columns, extents[OWI_COLUMNS] - done[OWI_COLUMNS]);
    tile.rows = owi_least(sweep->tile_rows, extents[OWI_ROWS] - done[OWI_ROWS]);
    tile.planes = owi_least(sweep->tile_planes, extents[OWI_PLANES] - done[OWI_PLANES]);
    guest->visit(guest->job, &tile);
    const ptrdiff_t covered[] = {tile.columns, tile.rows, tile.planes};
    for (d = 0; d < sweep->rank; d++) {
      const ptrdiff_t step = d <= OWI_PLANES ? covered[d] : 1;
      if (done[d] + step < extents[d]) {
        owi_advance_tile(&tile, sweep, d, step);
        done[d] += step;
        break;
      }
      if (done[d] > 0) {
        owi_advance_tile(&tile, sweep, d, -done[d]);
        done[d] = 0;
      }
    }
  }
}

void owi_visit_tiles(const owi_sweep *sweep, owi_visit *visit, const void *job) {
  const visitor guest = {sweep, visit, job, OWI_ROWS};
  visit_range(&guest, 0, sweep->loops[OWI_ROWS].extent);
}

// The outermost loop that gives even shares, or else the longest.
static size_t choose_split(const ow_context *context, const owi_sweep *sweep, size_t cost,
                           int *split) {
  for (int d = 0; d < sweep->rank; d++) {
    cost *= (size_t)sweep->loops[d].extent;
  }
  const size_t parts = owi_count_parts(context, cost, PTRDIFF_MAX);
  size_t longest = 1;
  for (int d = sweep->rank - 1; d >= 0 && parts > 1; d--) {
    const size_t extent = (size_t)sweep->loops[d].extent;
    if (sweep->loops[d].strides[OWI_TO] != 0 && extent > longest) {
      *split = d;
      longest = extent;
      if (extent % parts == 0 || extent / 8 >= parts) {
        break;
      }
    }
  }
  return parts < longest ? parts : longest;
}

OWI_COLD OWI_NOINLINE static void trace(const ow_context *context, const owi_sweep *sweep,
                                        const ow_step *step) {
  owi_axis axes[OWI_MAX_AXES];
  int rank = 0;
  for (int d = sweep->rank - 1; d >= 0; d--) {
    const owi_loop *loop = &sweep->loops[d];
    if (loop->extent > 1) {
      axes[rank++] = (owi_axis){loop->extent, loop->strides[OWI_TO], loop->strides[OWI_FROM]};
    }
  }
  owi_trace_step(context, *step, axes, rank);
}

void owi_run_sweep(const ow_context *context, const owi_sweep *sweep, ow_step step, size_t cost,
                   owi_visit *visit, const void *job) {
  visitor guest = {sweep, visit, job, OWI_ROWS};
  step.parts = context->parallel_for ? choose_split(context, sweep, cost, &guest.split) : 1;
  if (context->trace != NULL) {
    trace(context, sweep, &step);
  }
  owi_run_parts(context, visit_range, &guest, sweep->loops[guest.split].extent, step.parts);
}

void owi_describe_tile(owi_move *move, const owi_tile *tile, const owi_plane *to,
                       const owi_plane *from) {
  move->to = owi_pointer(to->at);
  move->from = owi_pointer(from->at);
  move->to_dtype = to->dtype;
  move->from_dtype = from->dtype;
  move->rank = 2;
  move->axes[0] = (owi_axis){tile->rows, to->row_stride, from->row_stride};
  move->axes[1] = (owi_axis){tile->columns, to->column_stride, from->column_stride};
}

void owi_move_tile(ow_isa isa, const owi_tile *tile, const owi_plane *to, const owi_plane *from) {
  owi_move move;
  owi_describe_tile(&move, tile, to, from);
  owi_run_nested(isa, &move, 1);
}

void owi_cast_tile(ow_isa isa, const owi_tile *tile, const owi_plane *to, owi_plane from,
                   char *spare) {
  if (tile->rows > 1 || from.column_stride != (ptrdiff_t)owi_width(from.dtype)) {
    const owi_plane packed = owi_packed_plane(spare, tile, from.dtype);
    if (packed.at != from.at) {
      owi_move_tile(isa, tile, &packed, &from);
    }
    from = packed;
  }
  const owi_cast cast = owi_plan_cast(isa, to->dtype, from.dtype);
  owi_cast_row(&cast, owi_pointer(to->at), owi_pointer(from.at),
               (size_t)(tile->rows * tile->columns));
}
