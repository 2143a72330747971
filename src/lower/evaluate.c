#include "lower/evaluate.h"

#include "common/compiler.h"
#include "lower/stage.h"

// Rows of fewer elements than this are joined, by staging the operands that part them.
#define SHORT_ROW 12

// A node's `phase`, where it is not a sink's number.
enum { ONLY_PHASE = OWI_MAX_NODES, OUTSIDE_PHASES };

typedef struct evaluation {
  owi_builder *builder;
  const owi_box *tile;
  owi_dataflow *flow;
  int now; // The node that is being computed.
} evaluation;

void owi_find_uses(owi_dataflow *flow, int root) {
  for (int k = 0; k < flow->count; k++) {
    flow->nodes[k].uses = root == OWI_NO_NODE ? flow->nodes[k].kind == OWI_STORE : k == root;
    flow->nodes[k].home = OWI_NO_NODE;
  }
  for (int k = flow->count - 1; k >= 0; k--) {
    const owi_node *node = &flow->nodes[k];
    for (int i = 0; node->uses > 0 && i < node->input_count; i++) {
      owi_node *input = &flow->nodes[node->inputs[i]];
      input->last_use = input->uses == 0 ? (uint8_t)k : input->last_use;
      input->uses += input->uses < UINT8_MAX;
    }
  }
}

owi_axes owi_joined_axes(const owi_dataflow *flow) {
  owi_axes joined = 0;
  for (const owi_node *node = flow->nodes; node < flow->nodes + flow->count; node++) {
    joined |= node->kind == OWI_JOIN ? owi_axes_along(&flow->box, node->memory) : 0;
  }
  return joined;
}

// ---- Places

static owi_operand place_of(const evaluation *e, const owi_node *node) {
  if (node->kind == OWI_CONSTANT) {
    return (owi_operand){.at =
                             owi_add_constant(e->builder, &node->constant, owi_width(node->dtype)),
                         .dtype = node->dtype};
  }
  if (node->holder == OWI_NO_NODE) {
    return owi_packed_at((owi_address){.offset = node->offset, .slot = OWI_SCRATCH}, e->tile,
                         node->axes, node->dtype);
  }
  owi_operand place = *e->flow->nodes[node->holder].memory;
  place.dtype = node->dtype;
  return place;
}

static owi_operand input_of(const evaluation *e, const owi_node *node, int input) {
  return place_of(e, &e->flow->nodes[node->inputs[input]]);
}

// Whether nothing reads `old` any more, but for a map that can overwrite it as it goes.
static bool is_spent(const evaluation *e, const owi_node *old, const owi_node *node) {
  return old->phase == node->phase && old->phase != OUTSIDE_PHASES &&
         (old->last_use < e->now ||
          (old->last_use == e->now && node->kind == OWI_MAP && old->axes == node->axes &&
           owi_width(old->dtype) == owi_width(node->dtype)));
}

// Puts a value in its home, if that has contiguous rows, or else in scratch.
static owi_operand make_place(const evaluation *e, owi_node *node) {
  owi_node *nodes = e->flow->nodes;
  const bool may_go_home =
      node->home != OWI_NO_NODE && (node->phase == ONLY_PHASE || node->phase == node->home);
  if (may_go_home && owi_is_contiguous(e->tile, nodes[node->home].memory,
                                       owi_row_axes(e->tile, node->axes, SHORT_ROW))) {
    node->holder = node->home;
    return place_of(e, node);
  }
  node->holder = OWI_NO_NODE;
  const size_t bytes = owi_packed_bytes(e->tile, node->axes, node->dtype);
  owi_node *old = nodes;
  while (old < nodes + e->now && !(old->bytes >= bytes && is_spent(e, old, node))) {
    old++;
  }
  if (old < nodes + e->now) {
    node->offset = old->offset;
    node->bytes = old->bytes;
    old->bytes = 0;
  } else { // What does not fit these has spoilt the tile.
    node->offset = (uint16_t)owi_take_scratch(e->builder, bytes).offset;
    node->bytes = (uint16_t)bytes;
  }
  return place_of(e, node);
}

// ---- Sources

static void count_rows(char *const *at, const void *parameters) {
  const owi_axis *axes = parameters;
  for (ptrdiff_t row = 0; row < axes[0].extent; row++) {
    char *to = at[OWI_TO] + row * axes[0].to;
    const ptrdiff_t first = (ptrdiff_t)((uintptr_t)at[OWI_FROM] + (uintptr_t)(row * axes[0].from));
    for (ptrdiff_t column = 0; column < axes[1].extent; column++) {
      const int64_t value = (int64_t)first + (int64_t)column * axes[1].from;
      memcpy(to + column * (ptrdiff_t)sizeof value, &value, sizeof value);
    }
  }
}

static void count(const evaluation *e, const owi_node *node, const owi_operand *result) {
  owi_operand *sides = e->flow->arguments;
  sides[OWI_TO] = *result;
  sides[OWI_FROM] = *node->memory;
  owi_box box = owi_sub_box(e->tile, node->axes, sides, 2);
  owi_merge_box(&box, 2);
  owi_axis axes[2];
  for (int k = 0, d = box.rank - 2; k < 2; k++, d++) {
    axes[k] = (owi_axis){box.extents[d], sides[OWI_TO].strides[d], sides[OWI_FROM].strides[d]};
  }
  owi_add_call(e->builder, &box,
               &(owi_kernel_call){"count", count_rows, 2, sizeof(int64_t), axes, sizeof axes});
}

static OWI_NOINLINE void gather(const evaluation *e, const owi_node *node,
                                const owi_operand *result) {
  const owi_dataflow *flow = e->flow;
  owi_lookup lookups[OWI_MAX_LOOKUPS];
  size_t used = 0;
  for (int k = 0; k < OWI_MAX_LOOKUPS; k++) {
    if (node->scales[k] != 0) {
      lookups[used++] = (owi_lookup){*flow->indices[k], flow->lookups[k].range,
                                     flow->lookups[k].wrap, 0, node->scales[k]};
    }
  }
  owi_move move;
  owi_set_move(&move, e->tile, node->axes, result, node->memory);
  flow->lower_gather(e->builder, &move, lookups, used);
}

// Kernels read a load where it is, and each stages it if it must. If several would, it is packed.
// So it is for a map that can then overwrite it, which spares a buffer.
static bool is_worth_packing(const evaluation *e, const owi_node *load) {
  const owi_node *reader = &e->flow->nodes[load->last_use];
  const bool is_overwritten = reader->kind == OWI_MAP && reader->home == OWI_NO_NODE &&
                              reader->axes == load->axes &&
                              owi_width(reader->dtype) == owi_width(load->dtype);
  return (load->uses > 1 || is_overwritten) &&
         !owi_is_contiguous(e->tile, load->memory, owi_row_axes(e->tile, load->axes, 2));
}

// ---- Maps

// Whether an earlier node of its phase has brought memory that a map reads or writes into the
// cache.
static bool is_touched(const evaluation *e, const owi_node *node, int holder) {
  const owi_node *nodes = e->flow->nodes;
  bool touched = holder == OWI_NO_NODE || nodes[holder].kind == OWI_CONSTANT ||
                 (node->axes & ~nodes[holder].axes) != 0;
  for (const owi_node *old = nodes; old < node && !touched; old++) {
    for (int i = 0; old->phase == node->phase && i < old->input_count; i++) {
      touched |= old->inputs[i] == holder;
    }
    touched |= old->phase == node->phase && old->kind != OWI_LOAD && old->holder == holder;
  }
  return touched;
}

static OWI_NOINLINE void apply(const evaluation *e, const owi_node *node,
                               const owi_operand *result) {
  const owi_box *tile = e->tile;
  const owi_axes row = owi_row_axes(tile, node->axes, SHORT_ROW);
  const int operand_count = 1 + node->input_count;
  owi_operand *operands = e->flow->arguments;
  uint32_t constant = 0;
  bool cached = !OWI_LEAN && is_touched(e, node, node->holder);
  operands[0] = *result;
  for (int i = 0; i < node->input_count; i++) {
    owi_operand *input = &operands[1 + i];
    *input = input_of(e, node, i);
    if ((owi_axes_along(tile, input) & row) != 0) {
      owi_stage(e->builder, tile, input, row, input->dtype);
    } else {
      constant |= UINT32_C(1) << i;
    }
    cached = cached && (input->at.slot == OWI_SCRATCH ||
                        is_touched(e, node, e->flow->nodes[node->inputs[i]].holder));
  }
  owi_box box = owi_sub_box(tile, node->axes, operands, operand_count);
  owi_merge_box(&box, 2);
  const int rows = box.rank - 2;
  union {
    owi_matrix matrix;
    ptrdiff_t room[sizeof(owi_matrix) / sizeof(ptrdiff_t) + OWI_MAX_ARGUMENTS];
  } parameters;
  owi_matrix *matrix = &parameters.matrix;
  matrix->rows = box.extents[rows];
  matrix->columns = box.extents[rows + 1];
  matrix->constant = constant | (cached ? OWI_CACHED : 0);
  for (int k = 0; k < operand_count; k++) {
    matrix->row_strides[k] = operands[k].strides[rows];
  }
  owi_routine *kernel = owi_kernel_for(node->map->variants[node->variant].kernels, e->builder->isa);
  owi_add_call(e->builder, &box,
               &(owi_kernel_call){node->map->name, kernel, 2, owi_width(node->dtype), matrix,
                                  sizeof *matrix + (size_t)operand_count * sizeof(ptrdiff_t)});
}

static OWI_NOINLINE void merge(const evaluation *e, const owi_node *node,
                               const owi_operand *result) {
  owi_operand *operands = e->flow->arguments;
  int count = 0;
  operands[count++] = *result;
  for (int i = 0; i < node->input_count; i++) {
    operands[count++] = input_of(e, node, i);
  }
  if (node->memory != NULL) {
    operands[count++] = *node->memory;
  }
  const owi_box box = owi_sub_box(e->tile, node->axes, operands, count);
  node->merge(e->builder, &box);
}

// ---- Reductions

static void fill(const evaluation *e, owi_node *node, const void *value) {
  const owi_operand place = make_place(e, node);
  const owi_operand constant = {.at = owi_add_constant(e->builder, value, owi_width(node->dtype)),
                                .dtype = node->dtype};
  owi_transfer(e->builder, e->tile, &place, &constant);
}

static void start_reduction(const evaluation *e, owi_node *node) {
  static const int64_t nowhere = INT64_MAX;
  fill(e, node, node->reducer->variants[node->variant].identity);
  if (node->reducer->locates) {
    node[1].phase = node->phase;
    fill(e, node + 1, &nowhere);
  }
}

static OWI_NOINLINE void accumulate(const evaluation *e, const owi_node *node) {
  const owi_box *tile = e->tile;
  const owi_reducer_variant *variant = &node->reducer->variants[node->variant];
  const bool locates = node->reducer->locates;
  const owi_axes axes = (owi_axes)node->axes | node->reduced;
  owi_operand *operands = e->flow->arguments;
  owi_operand *elements = &operands[1];
  operands[0] = place_of(e, node);
  *elements = input_of(e, node, 0);
  owi_stage(e->builder, tile, elements, owi_row_axes(tile, axes, 2), elements->dtype);
  if (locates) {
    operands[2] = place_of(e, node + 1);
    operands[3] = *node->memory;
  }
  owi_box box = owi_sub_box(tile, axes, operands, locates ? 4 : 2);
  owi_merge_box(&box, 2);

  // The kernels' rows are of the other kind than their columns, reduced or kept.
  const int rows = box.rank - 2;
  const bool along = operands[0].strides[rows + 1] == 0;
  const bool has_rows = operands[0].strides[rows] == (along ? owi_bytes_of(node->dtype) : 0);
  const owi_reduction reduction = {.rows = has_rows ? box.extents[rows] : 1,
                                   .columns = box.extents[rows + 1],
                                   .row_stride = elements->strides[rows],
                                   .row_step = locates ? operands[3].strides[rows] : 0,
                                   .column_step = locates ? operands[3].strides[rows + 1] : 0};
  owi_routine *kernel = owi_kernel_for(along ? variant->along : variant->across, e->builder->isa);
  owi_add_call(e->builder, &box,
               &(owi_kernel_call){node->reducer->name, kernel, 1 + has_rows,
                                  owi_width(elements->dtype), &reduction, sizeof reduction});
}

// ---- Any node

static OWI_NOINLINE void store(const evaluation *e, const owi_node *node) {
  const owi_node *value = &e->flow->nodes[node->inputs[0]];
  if (value->kind == OWI_CONSTANT || value->holder != e->now) {
    const owi_operand source = place_of(e, value);
    if (!owi_same_address(source.at, node->memory->at) || source.dtype != node->dtype ||
        memcmp(source.strides, node->memory->strides, (size_t)e->tile->rank * sizeof(ptrdiff_t)) !=
            0) {
      owi_transfer(e->builder, e->tile, node->memory, &source);
    }
  }
}

static void evaluate(const evaluation *e, owi_node *node) {
  owi_builder *builder = e->builder;
  node->bytes = 0;
  node->holder = (uint8_t)e->now;
  if (node->kind == OWI_CONSTANT || (node->kind == OWI_LOAD && !is_worth_packing(e, node))) {
    return;
  }
  if (node->kind == OWI_STORE) {
    store(e, node);
    return;
  }
  if (node->kind == OWI_REDUCE) {
    start_reduction(e, node);
  }
  const owi_operand result = node->kind == OWI_REDUCE ? place_of(e, node) : make_place(e, node);
  const size_t scratch_used = builder->scratch_used;
  switch (node->kind) {
  case OWI_LOAD: owi_transfer(builder, e->tile, &result, node->memory); break;
  case OWI_GATHER: gather(e, node, &result); break;
  case OWI_COUNTER: count(e, node, &result); break;
  case OWI_MAP: apply(e, node, &result); break;
  case OWI_SELECT:
  case OWI_JOIN: merge(e, node, &result); break;
  case OWI_REDUCE: accumulate(e, node); break;
  default:
    e->flow->arguments[0] = input_of(e, node, 0);
    owi_transfer(builder, e->tile, &result, e->flow->arguments);
  }
  builder->scratch_used = scratch_used;
}

static void evaluate_nodes(evaluation *e, int end, int phase) {
  for (e->now = 0; e->now < end; e->now++) {
    owi_node *node = &e->flow->nodes[e->now];
    if (node->phase == phase && node->kind != OWI_POSITION) {
      evaluate(e, node);
    }
  }
}

void owi_evaluate_all(owi_builder *builder, const owi_box *tile, owi_dataflow *flow) {
  for (owi_node *node = flow->nodes; node < flow->nodes + flow->count; node++) {
    node->phase = node->uses > 0 ? ONLY_PHASE : OWI_NO_NODE;
    node->bytes = 0;
  }
  evaluate_nodes(&(evaluation){builder, tile, flow, 0}, flow->count, ONLY_PHASE);
}

void owi_evaluate_into(owi_builder *builder, const owi_box *tile, owi_dataflow *flow, int node,
                       const owi_operand *to) {
  const size_t scratch_used = builder->scratch_used;
  owi_find_uses(flow, node);
  owi_evaluate_all(builder, tile, flow);
  const owi_operand value = place_of(&(evaluation){builder, tile, flow, node}, &flow->nodes[node]);
  owi_transfer(builder, tile, to, &value);
  builder->scratch_used = scratch_used;
}

void owi_evaluate_outside_phases(owi_builder *builder, const owi_box *tile, owi_dataflow *flow,
                                 int node, bool is_sink) {
  const evaluation e = {builder, tile, flow, node};
  owi_node *own = &flow->nodes[node];
  own->phase = OUTSIDE_PHASES;
  if (is_sink && own->kind == OWI_REDUCE) {
    start_reduction(&e, own);
  } else if (!is_sink && own->kind != OWI_POSITION) {
    evaluate(&e, own);
  }
}

void owi_evaluate_phase(owi_builder *builder, const owi_box *tile, owi_dataflow *flow, int sink) {
  owi_node *nodes = flow->nodes;
  for (owi_node *node = nodes; node < nodes + sink; node++) {
    node->phase = (node->axes & flow->reduced) != 0 ? OWI_NO_NODE : node->phase;
  }
  for (const owi_node *node = &nodes[sink]; node >= nodes; node--) {
    for (int i = 0; (node == &nodes[sink] || node->phase == sink) && i < node->input_count; i++) {
      owi_node *input = &nodes[node->inputs[i]];
      input->phase = (input->axes & flow->reduced) != 0 ? (uint8_t)sink : input->phase;
    }
  }
  evaluation e = {builder, tile, flow, 0};
  evaluate_nodes(&e, sink, sink);
  (nodes[sink].kind == OWI_REDUCE ? accumulate : store)(&e, &nodes[sink]);
}
