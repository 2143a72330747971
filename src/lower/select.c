#include "lower/select.h"

#include "common/compiler.h"
#include "lower/moves.h"
#include "lower/stage.h"
#include "lower/tile.h"

enum { CHOSEN = OWI_FROM, OTHER, CONDITION, OPERANDS };

// An affine condition over a batch of matrices this small is written out as a mask.
#define SMALL_MATRIX 1024

// Rows of fewer bytes than this are joined, by staging the operands that part them.
#define SHORT_ROW 32

typedef struct selecting {
  owi_select_kernel *kernel;
  owi_selection selection; // But for its addresses. A source that is not moving is one element.
} selecting;

_Static_assert(OWI_STEP_BYTES(OPERANDS, sizeof(selecting)) <= OWI_LEAST_ARENA_BYTES,
               "no room for a select");

static void run_select(char *const *at, const void *parameters) {
  const selecting *own = parameters;
  owi_selection selection = own->selection;
  char patterns[2][OWI_PATTERN_BYTES];
  selection.to = at[OWI_TO];
  selection.condition = (uintptr_t)at[CONDITION];
  for (int holds = 0; holds < 2; holds++) {
    owi_select_source *source = &selection.sources[holds];
    source->at = at[holds ? CHOSEN : OTHER];
    if (source->moving == 0) {
      for (size_t byte = 0; byte < OWI_PATTERN_BYTES; byte++) {
        patterns[holds][byte] = source->at[byte & (selection.width - 1)];
      }
      source->at = patterns[holds];
    }
  }
  own->kernel(&selection);
}

static owi_select_kernel *find_select(ow_isa isa, owi_select_kind kind, size_t width) {
  const owi_vector_kernels *vectors = owi_vectors_of(isa);
  return (vectors != NULL ? vectors->find_select : owi_find_select_portable)(kind, width);
}

void owi_blend_row(ow_isa isa, const owi_selection *row) {
  char *const at[] = {[OWI_TO] = row->to,
                      [CHOSEN] = owi_pointer((uintptr_t)row->sources[true].at),
                      [OTHER] = owi_pointer((uintptr_t)row->sources[false].at),
                      [CONDITION] = owi_pointer(row->condition)};
  run_select(at, &(selecting){find_select(isa, OWI_BLEND, row->width), *row});
}

// For operands that have been staged.
static OWI_NOINLINE void add_select(owi_builder *builder, owi_box box, owi_select_kind kind) {
  static const char *const names[] = {
      [OWI_BLEND] = "blend", [OWI_CHOOSE_ROWS] = "choose rows", [OWI_SPLIT_ROWS] = "split rows"};
  owi_merge_box(&box, 2);
  const owi_operand *operands = box.operands;
  const int rows = box.rank - 2;
  const size_t width = owi_width(operands[OWI_TO].dtype);
  selecting own = {find_select(builder->isa, kind, width),
                   {.to_row_stride = operands[OWI_TO].strides[rows],
                    .condition_row_stride = operands[CONDITION].strides[rows],
                    .condition_column_stride = operands[CONDITION].strides[rows + 1],
                    .rows = box.extents[rows],
                    .columns = (size_t)box.extents[rows + 1],
                    .width = width}};
  for (int k = CHOSEN; k <= OTHER; k++) {
    own.selection.sources[k == CHOSEN] = (owi_select_source){
        NULL, operands[k].strides[rows], operands[k].strides[rows + 1] != 0 ? SIZE_MAX : 0};
  }
  owi_add_call(builder, &box,
               &(owi_kernel_call){names[kind], run_select, 2, width, &own, sizeof own});
}

static void select_tile(owi_builder *builder, const owi_box *tile, void *job) {
  const bool is_affine = *(const bool *)job;
  const owi_operand *to = &tile->operands[OWI_TO];
  const owi_axes row = owi_row_axes(
      tile, OWI_ALL_AXES, is_affine ? 2 : owi_divide_up(SHORT_ROW, owi_bytes_of(to->dtype)));
  owi_operand operands[OPERANDS];
  memcpy(operands, tile->operands, sizeof operands);
  for (owi_operand *source = &operands[CHOSEN]; source <= &operands[OTHER]; source++) {
    owi_stage(builder, tile, source, owi_axes_along(tile, source) != 0 ? row : 0, to->dtype);
  }
  owi_select_kind kind = OWI_SPLIT_ROWS;
  if (!is_affine) {
    const bool varies = (owi_axes_along(tile, &operands[CONDITION]) & row) != 0;
    owi_stage(builder, tile, &operands[CONDITION], varies ? row : 0, OW_BOOL);
    kind = varies ? OWI_BLEND : OWI_CHOOSE_ROWS;
  }
  const bool is_staged = !owi_is_contiguous(tile, to, row);
  const owi_operand result =
      is_staged ? owi_take_buffer(builder, tile, OWI_ALL_AXES, to->dtype) : *to;
  operands[OWI_TO] = result;
  add_select(builder, owi_sub_box(tile, OWI_ALL_AXES, operands, OPERANDS), kind);
  if (is_staged) {
    owi_transfer(builder, tile, to, &result);
  }
}

static void select_within_tile(owi_builder *builder, const owi_box *tile, bool is_affine) {
  owi_box box = *tile;
  box.operands[CONDITION].dtype = OW_BOOL;
  owi_merge_box(&box, 2);
  select_tile(builder, &box, &is_affine);
}

void owi_select_by_mask(owi_builder *builder, const owi_box *tile) {
  select_within_tile(builder, tile, false);
}

void owi_select_by_sign(owi_builder *builder, const owi_box *tile) {
  select_within_tile(builder, tile, true);
}

static void lower_in_tiles(owi_builder *builder, const owi_box *box, bool is_affine) {
  owi_tiling tiling = {.body = select_tile,
                       .job = &is_affine,
                       .point_work = owi_width(box->operands[OWI_TO].dtype),
                       .fits_threads = true,
                       .scratch = OWI_SMALL_SCRATCH};
  if (!is_affine && box->operands[CONDITION].strides[box->rank - 1] != 0) {
    owi_span_lines(box, &box->operands[CONDITION], tiling.least);
    for (int d = 0; d < box->rank; d++) {
      tiling.least[d] = owi_least(tiling.least[d], OWI_LANE); // Its elements are the narrowest.
    }
  }
  owi_tile(builder, box, &tiling);
}

static bool is_batch_of_small_matrices(const owi_box *box) {
  const int rows = box->rank - 2;
  const ptrdiff_t columns = box->extents[rows + 1];
  return rows > 0 && owi_axes_along(box, &box->operands[CONDITION]) % (1U << rows) == 0 &&
         columns <= 256 / owi_bytes_of(box->operands[OWI_TO].dtype) &&
         box->extents[rows] <= SMALL_MATRIX / columns;
}

// Short rows are slow to split, but with a mask each matrix can merge into one row.
static OWI_NOINLINE void lower_with_mask(owi_builder *builder, owi_box *box) {
  bool mask[SMALL_MATRIX];
  owi_operand *condition = &box->operands[CONDITION];
  const int rows = box->rank - 2;
  size_t count = 0;
  for (ptrdiff_t row = 0; row < box->extents[rows]; row++) {
    const owi_address first = owi_displaced(condition->at, row, condition->strides[rows]);
    for (ptrdiff_t column = 0; column < box->extents[rows + 1]; column++) {
      mask[count++] =
          (ptrdiff_t)owi_displaced(first, column, condition->strides[rows + 1]).offset >= 0;
    }
  }
  *condition = owi_packed_at(owi_add_constant(builder, mask, count), box, 3U << rows, OW_BOOL);
  owi_merge_box(box, 2);
  lower_in_tiles(builder, box, false);
}

// Whether a source is denser along some other axis than along that on which the output is.
static bool is_transposed(const owi_move *move) {
  const owi_axis *inner = NULL;
  ptrdiff_t densest = PTRDIFF_MAX;
  for (const owi_axis *axis = move->axes; axis < move->axes + move->rank; axis++) {
    if (axis->extent > 1) {
      inner = inner == NULL || owi_length(axis->to) < owi_length(inner->to) ? axis : inner;
      densest = axis->from != 0 ? owi_least(densest, owi_length(axis->from)) : densest;
    }
  }
  return inner != NULL && densest < owi_length(inner->from);
}

// A whole source is transposed much faster than a tile of it. It is copied to the destination,
// which then stands in for it, unless the other source is already there.
static OWI_NOINLINE void transpose_first(owi_builder *builder, owi_move *move,
                                         const owi_move *other) {
  if (is_transposed(move) && !owi_same_address(other->from, move->to)) {
    owi_move copy = *move;
    owi_lower_moves(builder, &copy, 1);
    owi_read_back(move);
  }
}

static OWI_NOINLINE void lower_box(owi_builder *builder, const owi_condition *condition,
                                   const owi_move *chosen, const owi_move *other) {
  const int rank = chosen->rank;
  owi_operand operands[OPERANDS] = {owi_side_of(chosen, rank, OWI_TO),
                                    owi_side_of(chosen, rank, OWI_FROM),
                                    owi_side_of(other, rank, OWI_FROM), condition->operand};
  operands[CHOSEN].at = owi_source_of(builder, chosen);
  operands[OTHER].at = owi_source_of(builder, other);
  operands[CONDITION].dtype = OW_BOOL;
  owi_box box = owi_box_of(chosen, rank, operands, OPERANDS);
  owi_sort_axes(&box, OWI_TO);
  owi_merge_box(&box, 2);
  if (!OW_SMALL_STACK && condition->is_affine && is_batch_of_small_matrices(&box)) {
    lower_with_mask(builder, &box);
  } else {
    lower_in_tiles(builder, &box, condition->is_affine);
  }
}

void owi_lower_select(owi_builder *builder, const owi_condition *condition, owi_move *chosen,
                      owi_move *other) {
  if (!OWI_LEAN) {
    transpose_first(builder, chosen, other);
    transpose_first(builder, other, chosen);
  }
  lower_box(builder, condition, chosen, other);
}
