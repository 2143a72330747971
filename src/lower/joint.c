#include "lower/joint.h"

#include "common/compiler.h"
#include "lower/copy.h"
#include "lower/lookup.h"
#include "lower/stage.h"
#include "lower/tile.h"

#define ROUND_BYTES 8192

// The most moves of a round that are stitched together.
#define MAX_STITCHED 4

typedef struct job {
  owi_group group;
  bool is_joint;
  ptrdiff_t rounds;
} job;

// ---- One kernel for all

// Its tables hold offsets within each piece. How far apart the pieces lie is known only in a run.
typedef struct joint_kernel {
  owi_kernel *kernel;
  uint8_t count;
  uint8_t side;                   // Of a stack: that on which its pieces lie apart.
  uint8_t anchors[OWI_MAX_MOVES]; // Of a stack: the piece from which each counts there.
  owi_block block;
  owi_tables tables;
} joint_kernel;

// It has at most one loop, and ops with lookups have two moves.
#define JOINT_BYTES(moves)                   \
  (OWI_STEP_BYTES(2, sizeof(joint_kernel)) + \
   2 * (moves) * (sizeof(owi_address) + sizeof(ptrdiff_t)))
_Static_assert(!OWI_HAS_TABLES || (JOINT_BYTES(OWI_MAX_MOVES) <= OWI_MOVES_ARENA_BYTES &&
                                   JOINT_BYTES(2) <= OWI_INDEXED_ARENA_BYTES),
               "no room for a joint kernel");

static ptrdiff_t distance_to(char *const *at, int piece, int side) {
  return (ptrdiff_t)((uintptr_t)at[2 * piece + side] - (uintptr_t)at[side]);
}

static void run_shuffle(char *const *at, const void *parameters) {
  joint_kernel own;
  memcpy(&own, parameters, offsetof(joint_kernel, tables) + sizeof(owi_shuffle));
  owi_shuffle *table = &own.tables.shuffle;
  for (int k = 0; k < table->store_count; k++) {
    table->stores[k].offset += distance_to(at, table->stores[k].piece, OWI_TO);
  }
  for (int k = 0; k < table->load_count; k++) {
    table->loads[k].offset += distance_to(at, table->loads[k].piece, OWI_FROM);
  }
  own.kernel(at[OWI_TO], at[OWI_FROM], &own.block);
}

static void run_stack(char *const *at, const void *parameters) {
  joint_kernel own = *(const joint_kernel *)parameters;
  owi_transposition *table = &own.tables.transposition;
  const owi_edge *edge = own.side == OWI_FROM ? &table->to : &table->from;
  for (ptrdiff_t row = 0; row < owi_listed_rows(edge); row++) {
    table->rows[edge->first_row + row] += distance_to(at, own.anchors[row % own.count], own.side);
  }
  own.kernel(at[OWI_TO], at[OWI_FROM], &own.block);
}

static OWI_NOINLINE void add_joint_kernel(owi_builder *builder, const owi_group *group,
                                          const owi_copy *copy, const owi_piece *pieces,
                                          const owi_stack *stack) {
  owi_address addresses[2 * OWI_MAX_MOVES];
  for (size_t m = 0; m < group->count; m++) {
    addresses[2 * m + OWI_TO] = group->moves[m].to;
    addresses[2 * m + OWI_FROM] = owi_source_of(builder, &group->moves[m]);
  }
  const size_t table_bytes = stack != NULL ? sizeof(owi_tables) : sizeof(owi_shuffle);
  owi_step *step = owi_open_copy(builder, copy, addresses, 2 * (int)group->count,
                                 offsetof(joint_kernel, tables) + table_bytes);
  if (step != NULL) {
    joint_kernel *own = owi_body_of(step);
    step->routine = stack != NULL ? run_stack : run_shuffle;
    own->kernel = copy->kernel;
    own->count = (uint8_t)group->count;
    own->side = stack != NULL && stack->side == OWI_TO ? OWI_FROM : OWI_TO;
    for (size_t m = 0; m < group->count; m++) {
      own->anchors[m] = pieces[m].anchors[own->side];
    }
    own->block = copy->block;
    memcpy(&own->tables, copy->tables, table_bytes);
  }
  owi_close_step(builder, step);
}

// Returns false if no kernel beats moving the pieces apart. With no builder, it only tells.
static OWI_NOINLINE bool lower_jointly(owi_builder *builder, ow_isa isa, const owi_group *group) {
  owi_piece pieces[OWI_MAX_MOVES];
  const owi_move *lead = group->moves; // The first that is no fill.
  for (size_t m = 0; m < group->count; m++) {
    if (owi_casts(&group->moves[m])) {
      return false;
    }
    owi_add_piece(pieces, group->moves, m, group->depth);
    lead = owi_fills(lead) ? &group->moves[m] : lead;
  }
  owi_tables tables;
  owi_stack stack;
  owi_copy copy;
  owi_start_copy(&copy, isa, owi_nest_of(group->moves, 0));
  copy.tables = &tables;
  const owi_joint_kind kind = owi_choose_joint_kernel(&copy, &stack, pieces, group->count);
  if (builder != NULL && kind == OWI_STITCHED) {
    owi_add_copy(builder, &copy, group->moves->to, lead->from);
  } else if (builder != NULL && kind != OWI_APART) {
    add_joint_kernel(builder, group, &copy, pieces, kind == OWI_STACKED ? &stack : NULL);
  }
  return kind != OWI_APART;
}

// ---- Rounds

// Whether a move has the outer `depth` axes of `lead`, and a single stretch of output inside them.
static bool keeps_step(const owi_move *move, const owi_move *lead, int depth) {
  if (owi_casts(move) || lead->rank < depth || move->rank < depth || move->rank > depth + 1 ||
      (move->rank > depth && move->axes[depth].to != owi_bytes_of(move->to_dtype))) {
    return false;
  }
  for (int d = 0; d < depth; d++) {
    const owi_axis *own = &move->axes[d];
    if (own->extent != lead->axes[d].extent || own->to != lead->axes[d].to ||
        (!owi_fills(move) && own->from != lead->axes[d].from)) {
      return false;
    }
  }
  return true;
}

// Stitches the first few moves inside their outer `depth` axes. Returns how many, or 0.
static OWI_NOINLINE size_t lower_stitch(owi_builder *builder, owi_move *moves, size_t count,
                                        int depth, ptrdiff_t rounds) {
  owi_move *lead = owi_fills(moves) && count > 1 ? moves + 1 : moves;
  owi_piece pieces[MAX_STITCHED];
  ptrdiff_t cycles = 0;
  size_t taken = 0;
  for (; taken < count && taken < MAX_STITCHED && keeps_step(&moves[taken], lead, depth); taken++) {
    const owi_piece *piece = owi_add_piece(pieces, moves, taken, depth);
    if (taken > 0 && piece->to != piece[-1].to + owi_nest_bytes(&piece[-1].pattern)) {
      break;
    }
    cycles += owi_cycles_apart(piece);
  }
  owi_stitch table;
  owi_copy copy;
  owi_start_copy(&copy, builder->isa, owi_nest_of(lead, 0));
  copy.tables = &table;
  if (taken < 2 || owi_fills(lead) || owi_count_points(lead->axes, depth - 2) > 1 ||
      owi_try_joint_stitch(&copy, pieces, taken, cycles, rounds) == cycles) {
    return 0;
  }
  owi_add_copy(builder, &copy, moves->to, lead->from);
  return taken;
}

static OWI_NOINLINE void lower_apart(owi_builder *builder, owi_move move) {
  move.rank = owi_merge_axes(move.axes, move.rank);
  if (owi_casts(&move)) {
    const owi_operand to = owi_side_of(&move, move.rank, OWI_TO);
    const owi_operand from = owi_side_of(&move, move.rank, OWI_FROM);
    const owi_box box = owi_box_of(&move, move.rank, NULL, 0);
    owi_transfer(builder, &box, &to, &from);
  } else {
    owi_lower_copy(builder, &move, 0);
  }
}

static void lower_tile(owi_builder *builder, const owi_box *tile, void *given) {
  const job *own = given;
  const owi_group *group = &own->group;
  owi_move *const end = group->moves + group->count;
  const owi_address first = owi_end_of(group->moves, group->side);
  for (owi_move *move = group->moves; move < end; move++) {
    const ptrdiff_t distance = owi_distance(first, owi_end_of(move, group->side));
    owi_set_end(move, group->side, owi_displaced(tile->operands[0].at, 1, distance));
    owi_set_end(move, owi_other_side(group->side), tile->operands[1 + (move - group->moves)].at);
    for (int d = 0; d < group->depth; d++) {
      move->axes[d].extent = tile->extents[d];
    }
  }
  if (OWI_VECTORS && own->is_joint && lower_jointly(builder, builder->isa, group)) {
    return;
  }
  const bool has_vectors = owi_vectors_of(builder->isa) != NULL;
  for (owi_move *move = group->moves; move < end;) {
    size_t taken = 0;
    // Pieces of one row may share a further axis, as the borders of a pad do with what they
    // enclose.
    for (int depth = group->depth + 1; has_vectors && depth >= group->depth && taken == 0;
         depth--) {
      taken = lower_stitch(builder, move, (size_t)(end - move), depth, own->rounds);
    }
    if (taken == 0) {
      lower_apart(builder, *move);
    }
    move += taken > 0 ? taken : 1;
  }
}

static ptrdiff_t inner_bytes(owi_move *move, int depth) {
  const owi_nest inner = owi_nest_of(move, depth);
  return owi_nest_bytes(&inner);
}

// The first move of a round fetches the shared stretch, which goes fastest if it skips few lines.
static OWI_NOINLINE void lead_with_widest(const owi_group *group) {
  owi_move *widest = group->moves;
  for (owi_move *move = widest + 1; move < group->moves + group->count; move++) {
    widest = inner_bytes(move, group->depth) > inner_bytes(widest, group->depth) ? move : widest;
  }
  const owi_move displaced = *group->moves;
  *group->moves = *widest;
  *widest = displaced;
}

static OWI_NOINLINE void lower_in_tiles(owi_builder *builder, job *own, ptrdiff_t point_bytes) {
  const owi_group *group = &own->group;
  owi_operand operands[1 + OWI_MAX_MOVES]; // What they share, then the other side of each.
  operands[0] = owi_side_of(group->moves, group->depth, group->side);
  for (size_t m = 0; m < group->count; m++) {
    operands[1 + m] = owi_side_of(&group->moves[m], group->depth, owi_other_side(group->side));
  }
  const owi_box box = owi_box_of(group->moves, group->depth, operands, 1 + (int)group->count);
  owi_tiling tiling = {
      .body = lower_tile, .job = own, .point_work = (size_t)point_bytes, .fits_threads = true};
  if (!own->is_joint) {
    const int last = group->depth - 1;
    for (int d = 0; d < last; d++) {
      tiling.most[d] = 1;
    }
    tiling.most_points = owi_divide_up(ROUND_BYTES, owi_greatest(point_bytes, OWI_LINE / 2));
    own->rounds = owi_divide_up(owi_volume(&box, OWI_ALL_AXES),
                                owi_least(tiling.most_points, box.extents[last]));
  }
  owi_tile(builder, &box, &tiling);
}

void owi_lower_group(owi_builder *builder, const owi_group *group) {
  ptrdiff_t point_bytes = 0;
  for (size_t m = 0; m < group->count; m++) {
    point_bytes += inner_bytes(&group->moves[m], group->depth);
  }
  const size_t work = (size_t)(point_bytes * owi_count_points(group->moves->axes, group->depth));
  const bool is_split = owi_count_parts(builder, work) > 1;
  job own = {*group, false, 1};
  own.is_joint = owi_vectors_of(builder->isa) != NULL && group->depth <= 2 &&
                 lower_jointly(is_split ? NULL : builder, builder->isa, group);
  if (!own.is_joint && group->side == OWI_FROM) {
    lead_with_widest(group);
  }
  if (!own.is_joint || is_split) {
    lower_in_tiles(builder, &own, point_bytes);
  }
}
