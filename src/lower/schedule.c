// Orders the axes of a dataflow, and chooses its tiles.
#include "lower/dataflow.h"

#include "common/compiler.h"
#include "lower/evaluate.h"
#include "lower/hoist.h"
#include "lower/stage.h"
#include "lower/tile.h"

// The points of a tile. They follow from the shapes alone, so that threads do not change the order
// of a sum. One that is passed over several times should stay in the nearest cache.
#define POINTS_FOR_ONE_PASS 32768
#define POINTS_FOR_PASSES 8192
#define POINTS_FOR_PHASES 2048
#define CACHED_ROW_BYTES 8192

// A reduction across rows reads at least so many columns at a time, and better more.
#define LEAST_COLUMNS 32
#define COLUMNS_FOR_ONE_PASS 1024
#define COLUMNS_FOR_PASSES 256

// An innermost axis shorter than this is a poor one for a reducer's kernels.
#define SHORT_AXIS 16

typedef struct job {
  owi_dataflow *flow;
  int sink; // Of the phase that is being tiled.
} job;

// ---- Nodes

// Gives each axis a role, a bit for each reduction along it, which goes with it as axes are
// ordered.
static bool assign_roles(owi_dataflow *flow) {
  owi_box *box = &flow->box;
  uint32_t role = 1;
  for (const owi_node *node = flow->nodes; node < flow->nodes + flow->count; node++) {
    if (node->kind == OWI_REDUCE) {
      for (int d = 0; d < box->rank; d++) {
        box->roles[d] |= owi_has_axis(node->reduced, d) ? role : 0;
      }
      role <<= 1;
    }
  }
  return role != 1;
}

// Finds the axes of each node, once the box is ordered. Returns those that are reduced.
static owi_axes find_axes(owi_dataflow *flow) {
  const owi_box *box = &flow->box;
  owi_axes all_reduced = 0;
  uint32_t role = 1;
  for (owi_node *node = flow->nodes; node < flow->nodes + flow->count; node++) {
    owi_axes axes = node->memory != NULL ? owi_axes_along(box, node->memory) : 0;
    for (int i = 0; i < node->input_count; i++) {
      axes |= flow->nodes[node->inputs[i]].axes;
    }
    for (int k = 0; node->kind == OWI_GATHER && k < OWI_MAX_LOOKUPS; k++) {
      axes |= node->scales[k] != 0 ? owi_axes_along(box, flow->indices[k]) : 0;
    }
    owi_axes reduced = 0;
    if (node->kind == OWI_REDUCE) {
      for (int d = 0; d < box->rank; d++) {
        reduced |= (owi_axes)((box->roles[d] & role) != 0) << d;
      }
      role <<= 1;
    }
    node->reduced = (uint16_t)reduced;
    node->axes = (uint16_t)(axes & ~reduced);
    all_reduced |= reduced;
  }
  return all_reduced;
}

static bool is_read(const owi_dataflow *flow, const owi_node *store) {
  for (const owi_node *node = flow->nodes; node < flow->nodes + flow->count; node++) {
    if (node->kind == OWI_LOAD && owi_same_address(node->memory->at, store->memory->at)) {
      return true;
    }
  }
  return false;
}

static bool can_live_in(const owi_node *value, const owi_node *store) {
  return value->home == OWI_NO_NODE && value->axes == store->axes && value->kind != OWI_CONSTANT &&
         value->kind != OWI_LOAD && value->kind != OWI_REDUCE && value->kind != OWI_POSITION &&
         owi_width(value->dtype) == owi_width(store->dtype);
}

// A stored value is computed in its destination, and so are the values that it overwrites in turn,
// unless the destination is an input too. Long rows then need no scratch. Values that are spent by
// then live there as well, if a tile is small enough to stay in the cache.
static void find_homes(owi_dataflow *flow) {
  for (int k = flow->count - 1; k >= 0; k--) {
    const owi_node *store = &flow->nodes[k];
    if (store->kind != OWI_STORE) {
      continue;
    }
    const bool in_place = is_read(flow, store);
    int at = store->inputs[0];
    owi_node *value = &flow->nodes[at];
    if (!can_live_in(value, store) || value->dtype != store->dtype ||
        (in_place && (at != k - 1 || value->kind != OWI_MAP))) {
      continue;
    }
    value->home = (uint8_t)k;
    const bool stays_cached =
        owi_packed_bytes(&flow->box, flow->reduced, store->dtype) <= CACHED_ROW_BYTES;
    for (int earlier = at - 1; !in_place && earlier >= 0; earlier--) {
      owi_node *old = &flow->nodes[earlier];
      const bool is_spent = old->last_use == at ? flow->nodes[at].kind == OWI_MAP
                                                : old->last_use < at && stays_cached;
      if (old->uses > 0 && is_spent && can_live_in(old, store)) {
        old->home = (uint8_t)k;
        at = earlier;
      }
    }
  }
}

// ---- Axes

// The operand whose memory order counts first: the largest, and among equals one that is stored.
static int lead_operand(const owi_dataflow *flow) {
  const owi_box *box = &flow->box;
  ptrdiff_t largest = 0;
  int lead = 0;
  for (const owi_node *node = flow->nodes; node < flow->nodes + flow->count; node++) {
    if (node->kind == OWI_LOAD || node->kind == OWI_STORE) {
      const ptrdiff_t volume = owi_volume(box, owi_axes_along(box, node->memory));
      if (volume > largest || (volume == largest && node->kind == OWI_STORE)) {
        largest = volume;
        lead = (int)(node->memory - box->operands);
      }
    }
  }
  return lead;
}

// A short innermost axis gives way to a longer one of the other kind, reduced or kept.
static void lengthen_rows(owi_box *box) {
  const int last = box->rank - 1;
  for (int d = last - 1; d >= 0 && box->extents[last] < SHORT_AXIS; d--) {
    if ((box->roles[d] != 0) != (box->roles[last] != 0) && box->extents[d] >= SHORT_AXIS) {
      owi_move_axis(box, d, last);
    }
  }
}

// ---- Tiles

static void evaluate_tile(owi_builder *builder, const owi_box *tile, void *own) {
  owi_evaluate_all(builder, tile, ((job *)own)->flow);
}

static void evaluate_phase(owi_builder *builder, const owi_box *tile, void *given) {
  const job *own = given;
  owi_evaluate_phase(builder, tile, own->flow, own->sink);
}

static owi_tiling tiling_of(job *own, owi_tile_body *body, owi_axes whole, const owi_box *box) {
  owi_tiling tiling = {.body = body, .job = own, .scratch = OWI_LARGEST_SCRATCH};
  whole |= owi_joined_axes(own->flow);
  for (int d = 0; d < box->rank; d++) {
    tiling.least[d] = owi_has_axis(whole, d) ? box->extents[d] : 0;
  }
  return tiling;
}

// Values that vary along a reduced axis are not kept: each reduction or store computes its own.
static void evaluate_in_phases(owi_builder *builder, const owi_box *tile, void *given) {
  job own = *(const job *)given;
  owi_dataflow *flow = own.flow;
  for (own.sink = 0; own.sink < flow->count; own.sink++) {
    owi_node *node = &flow->nodes[own.sink];
    const owi_axes along = (node->axes | node->reduced) & flow->reduced;
    if (node->uses == 0 || (along != 0 && node->kind != OWI_REDUCE && node->kind != OWI_STORE)) {
      continue;
    }
    owi_evaluate_outside_phases(builder, tile, flow, own.sink, along != 0);
    if (along != 0) {
      const owi_box part = owi_sub_box(tile, ~flow->reduced | along, tile->operands, tile->count);
      owi_tiling tiling = tiling_of(&own, evaluate_phase, ~along, &part);
      tiling.most_points = node->kind == OWI_STORE ? POINTS_FOR_PHASES : 0;
      owi_tile(builder, &part, &tiling);
    }
  }
}

static bool keeps_columns(const job *own, const owi_box *box) {
  return own->flow->reduced != 0 && box->rank > 0 &&
         !owi_has_axis(own->flow->reduced, box->rank - 1);
}

// For a box whose least tile, with whole rows and cache lines, does not fit the scratch.
static OWI_NOINLINE void tile_finely(owi_builder *builder, const owi_box *box, void *given) {
  job *own = given;
  owi_tiling tiling = tiling_of(own, own->flow->reduced != 0 ? evaluate_in_phases : evaluate_tile,
                                own->flow->reduced, box);
  tiling.point_work = owi_point_work(own->flow);
  tiling.most_points = own->flow->reduced == 0   ? POINTS_FOR_PASSES
                       : keeps_columns(own, box) ? COLUMNS_FOR_PASSES
                                                 : 1;
  owi_tile(builder, box, &tiling);
}

static ptrdiff_t most_points(const job *own) {
  const owi_dataflow *flow = own->flow;
  const owi_box *box = &flow->box;
  ptrdiff_t reduced = 1;
  int passes = 0;
  for (const owi_node *node = flow->nodes; node < flow->nodes + flow->count; node++) {
    reduced = owi_greatest(reduced, owi_volume(box, node->reduced));
    passes += node->uses > 0 && node->kind >= OWI_GATHER && node->kind < OWI_POSITION &&
              (own->flow->reduced == 0 || ((node->axes | node->reduced) & own->flow->reduced) != 0);
  }
  const ptrdiff_t columns = !keeps_columns(own, box) ? 1
                            : passes > 1             ? COLUMNS_FOR_PASSES
                                                     : COLUMNS_FOR_ONE_PASS;
  return owi_greatest((passes > 1 ? POINTS_FOR_PASSES : POINTS_FOR_ONE_PASS) / reduced, columns);
}

static void tile_dataflow(owi_builder *builder, owi_dataflow *flow) {
  owi_box *box = &flow->box;
  owi_find_uses(flow, OWI_NO_NODE);
  find_homes(flow);

  // Only hoisted values may have had an axis, or a reduction along it.
  owi_axes used = owi_joined_axes(flow);
  flow->reduced = 0;
  for (const owi_node *node = flow->nodes; node < flow->nodes + flow->count; node++) {
    used |= node->uses > 0 ? (owi_axes)node->axes | node->reduced : 0;
    flow->reduced |= node->uses > 0 ? node->reduced : 0;
  }
  *box = owi_sub_box(box, used, box->operands, box->count);

  job own = {flow, 0};
  owi_tiling tiling = tiling_of(&own, evaluate_tile, flow->reduced, box);
  for (const owi_node *node = flow->nodes; node < flow->nodes + flow->count; node++) {
    if (node->kind == OWI_LOAD || node->kind == OWI_STORE) {
      owi_span_lines(box, node->memory, tiling.least);
    }
  }
  if (keeps_columns(&own, box)) {
    tiling.least[box->rank - 1] = owi_greatest(tiling.least[box->rank - 1], LEAST_COLUMNS);
  }
  tiling.too_large = tile_finely;
  tiling.most_points = most_points(&own);
  tiling.point_work = owi_point_work(flow);
  owi_tile(builder, box, &tiling);
}

void owi_simplify_dataflow(owi_dataflow *flow) {
  owi_box *box = &flow->box;
  owi_find_uses(flow, OWI_NO_NODE);
  const bool reduces = assign_roles(flow);
  owi_merge_box(box, 0);
  if (box->rank > 1) {
    owi_sort_axes(box, lead_operand(flow));
    owi_merge_box(box, 0);
  }
  if (reduces) {
    lengthen_rows(box);
  }
  flow->reduced = find_axes(flow);
}

void owi_lower_dataflow(owi_builder *builder, owi_dataflow *flow) {
  owi_simplify_dataflow(flow);
  if (OW_SMALL_STACK) {
    tile_dataflow(builder, flow);
  } else {
    owi_hoist(builder, flow, tile_dataflow);
  }
}
