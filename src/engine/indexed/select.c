// Selects. The kernels take contiguous rows of one dtype; any other operand is staged, a tile at a
// time, through a buffer that the strided engine fills or empties.
#include "kernels/indexed/select.h"
#include "common/compiler.h"
#include "engine/indexed/sweep.h"
#include "engine/isa.h"

enum { CHOSEN = OWI_FROM, OTHER, CONDITION, OPERANDS };
_Static_assert(OPERANDS <= OWI_MAX_OPERANDS, "a sweep must hold the operands of a select");

#define STAGE_BYTES (OW_SIMD ? 4096 : 128)

// An affine condition over a batch of matrices this small is written out as a mask.
#define SMALL_MATRIX 1024

// So many rows of fewer bytes than this are joined, by staging the operands that part them.
#define MANY_ROWS 128
#define SHORT_ROW 32

// Tiles are about this wide if an operand is transposed.
#define TRANSPOSED_COLUMNS 32

typedef struct select_job {
  owi_sweep sweep;
  ow_isa isa;
  ow_dtype dtypes[OPERANDS];
  bool affine;
  bool flat; // Each tile is blended as one long row.
  bool staged[OPERANDS];
  bool constant[OPERANDS]; // Such a source has been repeated into its pattern.
  char patterns[2][OWI_PATTERN_BYTES];
  owi_select_kernel *kernel;
} select_job;

static void run_kernel(const select_job *job, const owi_tile *tile, const owi_plane *planes) {
  owi_selection selection = {
      .to = owi_pointer(planes[OWI_TO].at),
      .to_row_stride = planes[OWI_TO].row_stride,
      .condition = planes[CONDITION].at,
      .condition_row_stride = planes[CONDITION].row_stride,
      .condition_column_stride = planes[CONDITION].column_stride,
      .rows = job->flat ? 1 : tile->rows,
      .columns = (size_t)(job->flat ? tile->rows * tile->columns : tile->columns),
      .width = owi_width(job->dtypes[OWI_TO]),
  };
  for (int k = CHOSEN; k <= OTHER; k++) {
    selection.sources[k == CHOSEN] =
        job->constant[k]
            ? (owi_select_source){job->patterns[k - CHOSEN], 0, 0}
            : (owi_select_source){owi_pointer(planes[k].at), planes[k].row_stride, SIZE_MAX};
  }
  job->kernel(&selection);
}

static void select_directly(const void *job, const owi_tile *tile) {
  const select_job *plan = job;
  owi_plane planes[OPERANDS];
  for (int k = 0; k < OPERANDS; k++) {
    planes[k] = owi_plane_of(&plan->sweep, tile, k, plan->dtypes[k]);
  }
  run_kernel(plan, tile, planes);
}

static ow_dtype staged_dtype(const select_job *job, int operand) {
  return job->dtypes[operand == CONDITION ? CONDITION : OWI_TO];
}

static owi_plane take_room(char **room, const owi_tile *tile, ow_dtype dtype) {
  const owi_plane plane = owi_packed_plane(*room, tile, dtype);
  *room += tile->rows * plane.row_stride;
  return plane;
}

static void select_by_stages(const void *job, const owi_tile *tile) {
  const select_job *plan = job;
  _Alignas(OWI_PATTERN_BYTES) char buffer[STAGE_BYTES];
  char *room = buffer;
  owi_plane planes[OPERANDS];
  for (int k = 0; k < OPERANDS; k++) {
    const owi_plane given = owi_plane_of(&plan->sweep, tile, k, plan->dtypes[k]);
    planes[k] = given;
    if (plan->staged[k]) {
      planes[k] = take_room(&room, tile, staged_dtype(plan, k));
      if (planes[k].dtype != given.dtype) {
        owi_cast_tile(plan->isa, tile, &planes[k], given, room);
      } else if (k != OWI_TO) {
        owi_move_tile(plan->isa, tile, &planes[k], &given);
      }
    }
  }
  run_kernel(plan, tile, planes);
  if (plan->staged[OWI_TO]) {
    const owi_plane to = owi_plane_of(&plan->sweep, tile, OWI_TO, plan->dtypes[OWI_TO]);
    owi_move_tile(plan->isa, tile, &to, &planes[OWI_TO]);
  }
}

// Decides which operands are staged, and returns the bytes that they take for each point.
static size_t plan_stages(select_job *job, owi_select_kind kind) {
  const owi_loop *columns = &job->sweep.loops[OWI_COLUMNS];
  size_t bytes = 0;
  size_t spare = 0;
  for (int k = 0; k < OPERANDS; k++) {
    job->constant[k] = (k == CHOSEN || k == OTHER) && owi_is_constant(&job->sweep, k);
    if (job->constant[k]) {
      owi_repeat_element(job->patterns[k - CHOSEN], OWI_PATTERN_BYTES, job->dtypes[OWI_TO],
                         job->sweep.origins[k], job->dtypes[k]);
    }
    const size_t width = owi_width(staged_dtype(job, k));
    const bool contiguous =
        (columns->strides[k] == (ptrdiff_t)width || columns->extent == 1) &&
        (!job->flat || job->sweep.loops[OWI_ROWS].strides[k] == columns->extent * (ptrdiff_t)width);
    job->staged[k] = !job->constant[k] && (k != CONDITION || kind == OWI_BLEND) &&
                     (!contiguous || job->dtypes[k] != staged_dtype(job, k));
    bytes += job->staged[k] ? width : 0;
    if (job->staged[k] && job->dtypes[k] != staged_dtype(job, k) &&
        owi_width(job->dtypes[k]) > spare) {
      spare = owi_width(job->dtypes[k]);
    }
  }
  return bytes + spare;
}

// Whether an operand is denser down the columns than along the rows.
static bool is_transposed(const owi_sweep *sweep, int operand) {
  const size_t down = owi_stride_size(sweep->loops[OWI_ROWS].strides[operand]);
  return down != 0 && down < owi_stride_size(sweep->loops[OWI_COLUMNS].strides[operand]);
}

static bool stages_a_transposition(const select_job *job) {
  for (int k = 0; k < OPERANDS; k++) {
    if (job->staged[k] && is_transposed(&job->sweep, k)) {
      return true;
    }
  }
  return false;
}

// Chooses the kernel, and runs it.
static void run(const ow_context *context, select_job *job) {
  static const char *const names[][2] = {
      [OWI_BLEND] = {"blend", "staged blend"},
      [OWI_CHOOSE_ROWS] = {"choose rows", "staged choose rows"},
      [OWI_SPLIT_ROWS] = {"split rows", "staged split rows"},
  };
  owi_sweep *sweep = &job->sweep;
  const size_t width = owi_width(job->dtypes[OWI_TO]);
  const owi_loop *columns = &sweep->loops[OWI_COLUMNS];
  job->flat = OW_SIMD && !job->affine && (size_t)columns->extent * width < SHORT_ROW &&
              sweep->loops[OWI_ROWS].extent >= MANY_ROWS;
  owi_select_kind kind = OWI_SPLIT_ROWS;
  if (!job->affine) {
    kind = columns->strides[CONDITION] == 0 && !job->flat ? OWI_CHOOSE_ROWS : OWI_BLEND;
  }
  job->kernel =
      OWI_ON_VECTORS(job->isa, owi_find_select_portable(kind, width), owi_find_select, kind, width);

  const size_t staged_bytes = plan_stages(job, kind);
  if (staged_bytes > 0) {
    const size_t fit = STAGE_BYTES / staged_bytes;
    const ptrdiff_t capacity = (ptrdiff_t)(fit > 64 ? fit - fit % 64 : fit);
    if (stages_a_transposition(job)) {
      const ptrdiff_t blocks = capacity / sweep->loops[OWI_ROWS].extent / TRANSPOSED_COLUMNS;
      owi_shrink_tiles(sweep, PTRDIFF_MAX, (blocks > 1 ? blocks : 1) * TRANSPOSED_COLUMNS);
    }
    owi_limit_tiles(sweep, capacity);
  }
  const ow_step step = {
      .kernel = names[kind][staged_bytes > 0], .isa = job->isa, .element_bytes = width};
  owi_run_sweep(context, sweep, step, width, staged_bytes > 0 ? select_by_stages : select_directly,
                job);
}

static bool is_batch_of_small_matrices(const owi_sweep *sweep, size_t width) {
  const owi_loop *columns = &sweep->loops[OWI_COLUMNS];
  const owi_loop *rows = &sweep->loops[OWI_ROWS];
  for (int d = OWI_ROWS + 1; d < sweep->rank; d++) {
    if (sweep->loops[d].strides[CONDITION] != 0) {
      return false;
    }
  }
  return sweep->rank > OWI_ROWS + 1 && (size_t)columns->extent * width <= 256 &&
         rows->extent <= SMALL_MATRIX / columns->extent;
}

// Short rows are slow to split, but with a mask each matrix can merge into one row.
OWI_NOINLINE static void run_with_mask(const ow_context *context, select_job *job) {
  unsigned char mask[SMALL_MATRIX];
  owi_sweep *sweep = &job->sweep;
  owi_loop *columns = &sweep->loops[OWI_COLUMNS];
  owi_loop *rows = &sweep->loops[OWI_ROWS];
  for (ptrdiff_t row = 0; row < rows->extent; row++) {
    uintptr_t value =
        sweep->origins[CONDITION] + (uintptr_t)row * (uintptr_t)rows->strides[CONDITION];
    for (ptrdiff_t column = 0; column < columns->extent; column++) {
      mask[row * columns->extent + column] = (ptrdiff_t)value >= 0;
      value += (uintptr_t)columns->strides[CONDITION];
    }
  }
  job->affine = false;
  sweep->origins[CONDITION] = (uintptr_t)mask;
  columns->strides[CONDITION] = 1;
  rows->strides[CONDITION] = columns->extent;
  owi_merge_loops(sweep);
  run(context, job);
}

// The strided engine transposes a whole source much faster than a tile of it. It is copied to the
// destination, which then stands in for it, unless the other source is already there.
static void transpose_first(const ow_context *context, select_job *job, int source,
                            owi_move *move) {
  owi_sweep *sweep = &job->sweep;
  if (!is_transposed(sweep, source) ||
      sweep->origins[CHOSEN + OTHER - source] == sweep->origins[OWI_TO]) {
    return;
  }
  owi_run_moves(context, move, 1);
  job->dtypes[source] = job->dtypes[OWI_TO];
  sweep->origins[source] = sweep->origins[OWI_TO];
  for (int d = 0; d < sweep->rank; d++) {
    sweep->loops[d].strides[source] = sweep->loops[d].strides[OWI_TO];
  }
  owi_merge_loops(sweep);
}

void owi_run_select(const ow_context *context, owi_condition *condition, owi_move *chosen,
                    owi_move *other) {
  select_job job;
  job.isa = context->isa;
  job.affine = condition->mask == NULL;
  job.dtypes[OWI_TO] = chosen->to_dtype;
  job.dtypes[CHOSEN] = chosen->from_dtype;
  job.dtypes[OTHER] = other->from_dtype;
  job.dtypes[CONDITION] = OW_BOOL;

  ptrdiff_t other_strides[OWI_MAX_AXES];
  for (int d = 0; d < other->rank; d++) {
    other_strides[d] = other->axes[d].from;
  }
  owi_start_sweep(&job.sweep, chosen);
  owi_add_operand(&job.sweep, chosen, (uintptr_t)owi_source(other), other_strides);
  owi_add_operand(&job.sweep, chosen,
                  job.affine ? (uintptr_t)condition->start : (uintptr_t)condition->mask,
                  condition->strides);
  owi_sort_loops(&job.sweep, 0);
  owi_merge_loops(&job.sweep);
  if (OW_SIMD) {
    transpose_first(context, &job, CHOSEN, chosen);
    transpose_first(context, &job, OTHER, other);
  }

  if (OW_SIMD && job.affine &&
      is_batch_of_small_matrices(&job.sweep, owi_width(chosen->to_dtype))) {
    run_with_mask(context, &job);
  } else {
    run(context, &job);
  }
}
