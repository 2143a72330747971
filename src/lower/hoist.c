#include "lower/hoist.h"

#include "common/compiler.h"
#include "lower/evaluate.h"
#include "lower/stage.h"
#include "lower/tile.h"

#define MOST_HOISTED 6
#define MOST_BYTES (OWI_SCRATCH_BYTES(OWI_LARGEST_SCRATCH) / 4)

// A value is hoisted if the box has this many points for each of its own, and several tiles.
#define LEAST_REUSE 8
#define LEAST_POINTS 16384

// Threads share the blocks, so a large box has at least this many.
#define LEAST_BLOCKS 8
#define LEAST_BLOCK_POINTS 65536

typedef struct job {
  owi_dataflow *flow;
  owi_dataflow_tiler *tiler;
  size_t bytes;   // The scratch that the hoisted values may take.
  owi_axes whole; // No block cuts these.
  int count;
  uint8_t hoisted[MOST_HOISTED]; // Those that the rest reads, in order.
} job;

static owi_axes span_of(const owi_node *node) {
  return (owi_axes)node->axes | node->reduced;
}

// The most points that any one node goes over.
static ptrdiff_t points_of(const owi_dataflow *flow, const owi_box *box) {
  ptrdiff_t points = 0;
  for (const owi_node *node = flow->nodes; node < flow->nodes + flow->count; node++) {
    points = owi_greatest(points, owi_volume(box, span_of(node)));
  }
  return points;
}

static void find_hoisted(job *own, ptrdiff_t points) {
  const owi_dataflow *flow = own->flow;
  bool is_small[OWI_MAX_NODES];
  bool is_wanted[OWI_MAX_NODES] = {false};
  for (int k = 0; k < flow->count; k++) {
    const owi_node *node = &flow->nodes[k];
    is_small[k] = node->kind != OWI_STORE &&
                  !(node->kind == OWI_REDUCE && node->reducer->locates) &&
                  owi_volume(&flow->box, span_of(node)) <= points / LEAST_REUSE;
    for (int i = 0; i < node->input_count; i++) {
      is_small[k] &= is_small[node->inputs[i]];
    }
    for (int i = 0; i < node->input_count && node->uses > 0 && !is_small[k]; i++) {
      is_wanted[node->inputs[i]] = true;
    }
  }
  const int most = (int)owi_least(MOST_HOISTED, OWI_MAX_OPERANDS - flow->box.count);
  for (int k = 0; k < flow->count && own->count < most; k++) {
    const owi_node *node = &flow->nodes[k];
    if (is_small[k] && is_wanted[k] && node->kind != OWI_CONSTANT && node->kind != OWI_LOAD) {
      own->hoisted[own->count++] = (uint8_t)k;
    }
  }
}

// ---- The shape of a block

// Halves the outermost of `axes` that can be cut. False if none can.
static bool halve(owi_box *block, owi_axes axes) {
  for (int d = 0; d < block->rank; d++) {
    if (owi_has_axis(axes, d) && block->extents[d] > 1) {
      const ptrdiff_t half = owi_divide_up(block->extents[d], 2);
      block->extents[d] = half > 16 ? owi_divide_up(half, 16) * 16 : half; // Fills vectors.
      return true;
    }
  }
  return false;
}

// Cuts the block along the largest hoisted value until they all fit. False if they cannot.
static bool fit_hoisted(const job *own, owi_box *block) {
  for (;;) {
    size_t total = 0;
    size_t largest = 0;
    owi_axes axes = 0;
    for (int k = 0; k < own->count; k++) {
      const owi_node *node = &own->flow->nodes[own->hoisted[k]];
      const size_t bytes = owi_packed_bytes(block, node->axes, node->dtype);
      total += bytes <= own->bytes ? bytes : own->bytes + 1;
      axes = bytes > largest ? node->axes : axes;
      largest = bytes > largest ? bytes : largest;
    }
    if (total <= own->bytes || !halve(block, axes & ~own->whole)) {
      return total <= own->bytes;
    }
  }
}

// ---- The steps of a block

static void lower_block(owi_builder *builder, const owi_box *block, void *given) {
  const job *own = given;
  owi_dataflow rest = *own->flow;
  rest.box = *block;
  owi_node originals[MOST_HOISTED];
  for (int k = 0; k < own->count; k++) {
    owi_node *node = &rest.nodes[own->hoisted[k]];
    owi_operand *buffer = &rest.box.operands[rest.box.count++];
    *buffer = owi_take_buffer(builder, block, node->axes, node->dtype);
    owi_evaluate_into(builder, block, &rest, own->hoisted[k], buffer);
    originals[k] = *node;
    *node =
        (owi_node){.kind = OWI_LOAD, .dtype = node->dtype, .memory = buffer, .axes = node->axes};
  }
  own->tiler(builder, &rest);
  for (int k = 0; k < own->count; k++) {
    rest.nodes[own->hoisted[k]] = originals[k];
  }
}

// If a block leaves too little scratch to compute in, it tries a smaller one, and at last none.
static void tile_blocks(owi_builder *builder, const owi_box *box, void *given) {
  job own = *(const job *)given;
  owi_box block = *box;
  if (own.bytes < MOST_BYTES / 4 || !fit_hoisted(&own, &block)) {
    owi_dataflow whole = *own.flow;
    whole.box = *box;
    own.tiler(builder, &whole);
    return;
  }
  const ptrdiff_t most = owi_greatest(points_of(own.flow, box) / LEAST_BLOCKS, LEAST_BLOCK_POINTS);
  while (points_of(own.flow, &block) > most && halve(&block, ~own.whole)) {
  }
  own.bytes /= 2;
  owi_tiling tiling = {.body = lower_block,
                       .too_large = tile_blocks,
                       .job = &own,
                       .scratch = OWI_LARGEST_SCRATCH,
                       .least_points = PTRDIFF_MAX,
                       .point_work = owi_point_work(own.flow)};
  memcpy(tiling.least, block.extents, sizeof tiling.least);
  memcpy(tiling.most, block.extents, sizeof tiling.most);
  owi_tile(builder, box, &tiling);
}

// Moves the operands to where the hoisted values can follow them.
static OWI_NOINLINE void hoist(owi_builder *builder, job *own) {
  owi_dataflow *flow = own->flow;
  owi_operand operands[OWI_MAX_OPERANDS];
  memcpy(operands, flow->box.operands, (size_t)flow->box.count * sizeof *operands);
  for (owi_node *node = flow->nodes; node < flow->nodes + flow->count; node++) {
    node->memory = node->memory != NULL ? &operands[node->memory - flow->box.operands] : NULL;
  }
  for (owi_operand **list = flow->indices; list < flow->indices + OWI_MAX_LOOKUPS; list++) {
    *list = *list != NULL ? &operands[*list - flow->box.operands] : NULL;
  }
  flow->box.operands = operands;
  tile_blocks(builder, &flow->box, own);
  flow->box.operands = NULL;
}

void owi_hoist(owi_builder *builder, owi_dataflow *flow, owi_dataflow_tiler *tiler) {
  job own = {.flow = flow, .tiler = tiler, .bytes = MOST_BYTES};
  const ptrdiff_t points = points_of(flow, &flow->box);
  if (points >= LEAST_POINTS) {
    find_hoisted(&own, points);
  }
  if (own.count > 0) {
    own.whole = flow->reduced | owi_joined_axes(flow);
    hoist(builder, &own);
  } else {
    tiler(builder, flow);
  }
}
