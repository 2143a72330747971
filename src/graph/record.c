#include "graph/record.h"

#include "call/call.h"
#include "call/saved.h"
#include "common/address.h"
#include "graph/patch.h"
#include "lower/scan.h"
#include "walk/recorder.h"

#include <string.h>

#define MOST_TENSORS 1024

// An index that takes more affine runs than this is looked up.
#define MOST_RUNS 16

static const char looks_up[] = "it looks its elements up by an index";

// A slot is the position of a tensor among the node's uses.
typedef struct recording {
  ow_preparation plan; // First, so that its builder's address leads here.
  owi_graph *graph;
  owi_graph_node *node;
  owi_tensor_cursor tensors;
  owi_patch_list patches;
} recording;

static recording *recording_of(owi_builder *builder) {
  return (recording *)builder;
}

static void bar(recording *own, const char *reason) {
  own->node->barrier = own->node->barrier != NULL ? own->node->barrier : reason;
}

static owi_address find_slot(owi_builder *builder, const void *data) {
  owi_tensor_cursor cursor = recording_of(builder)->tensors;
  int16_t slot = 0;
  for (const ow_tensor *t; (t = owi_next_tensor(&cursor)) != NULL && t->data != data;) {
    ++slot;
  }
  return (owi_address){.slot = slot};
}

// ---- Drafts

static owi_id value_in(recording *own, const owi_node *node) {
  if (node->kind != OWI_LOAD && node->kind != OWI_STORE) {
    return OWI_NO_ID;
  }
  const owi_use *use = &own->node->uses[node->memory->at.slot];
  if (use->is_written && node->kind == OWI_LOAD) {
    bar(own, "it reads its own result");
  }
  return use->value;
}

static uint8_t add(recording *own, owi_node node) {
  return owi_draft_node(own->graph, own->graph->drafts, node, value_in(own, &node));
}

static uint8_t add_load(recording *own, owi_operand memory) {
  return add(own, (owi_node){.kind = OWI_LOAD, .dtype = (uint8_t)memory.dtype, .memory = &memory});
}

// What a move writes.
static uint8_t add_source(recording *own, const owi_move *move) {
  const owi_node fill = {
      .kind = OWI_CONSTANT, .dtype = (uint8_t)move->from_dtype, .constant = move->value};
  const uint8_t source =
      owi_fills(move) ? add(own, fill) : add_load(own, owi_side_of(move, move->rank, OWI_FROM));
  return owi_draft_cast(own->graph, own->graph->drafts, source, move->to_dtype);
}

static void start_move(recording *own, const owi_move *move) {
  const owi_box box = owi_box_of(move, move->rank, NULL, 0);
  owi_start_draft(own->graph, box.extents, box.rank);
}

static void keep(recording *own) {
  if (own->patches.count >= OWI_MAX_PATCHES + own->node->use_count) {
    bar(own, "it has too many pieces");
  } else if (owi_keep_draft(own->graph, &own->patches) != NULL) {
    bar(own, "its formula is too long");
  }
}

static void finish_move(recording *own, const owi_move *move, uint8_t value) {
  owi_operand memory = owi_side_of(move, move->rank, OWI_TO);
  add(own, (owi_node){.kind = OWI_STORE,
                      .dtype = (uint8_t)move->to_dtype,
                      .input_count = 1,
                      .memory = &memory,
                      .inputs = {value}});
  keep(own);
}

// ---- Each kind of box

static void record_moves(owi_builder *builder, owi_move *moves, size_t count) {
  recording *own = recording_of(builder);
  for (const owi_move *move = moves; move < moves + count && own->node->barrier == NULL; move++) {
    start_move(own, move);
    finish_move(own, move, add_source(own, move));
  }
}

static void record_dataflow(owi_builder *builder, owi_dataflow *flow) {
  recording *own = recording_of(builder);
  owi_id values[OWI_MAX_OPERANDS];
  const owi_patch patch = {.flow = *flow, .values = values};
  OWI_EACH_NODE(node, &patch) {
    if (node->kind == OWI_GATHER) {
      bar(own, looks_up);
    } else if (node->memory != NULL) {
      values[node->memory - flow->box.operands] = value_in(own, node);
    }
  }
  if (own->node->barrier == NULL) {
    owi_draft_patch(own->graph, owi_start_draft(own->graph, flow->box.extents, flow->box.rank),
                    &patch, NULL);
    keep(own);
  }
}

static void record_select(owi_builder *builder, const owi_condition *condition, owi_move *chosen,
                          owi_move *other) {
  recording *own = recording_of(builder);
  owi_operand counter = condition->operand;
  owi_node select = {.kind = OWI_SELECT, .dtype = (uint8_t)chosen->to_dtype, .input_count = 2};
  start_move(own, chosen);
  select.inputs[0] = add_source(own, chosen);
  select.inputs[1] = add_source(own, other);
  if (condition->is_affine) {
    select.memory = &counter;
    select.merge = owi_select_by_sign;
  } else {
    select.inputs[select.input_count++] = add_load(own, condition->operand);
    select.merge = owi_select_by_mask;
  }
  finish_move(own, chosen, add(own, select));
}

// ---- Indices that are constants

// Gives indices their absolute address, if they can be read now.
static bool resolve_indices(recording *own, owi_operand *indices) {
  if (indices->at.slot == OWI_ABSOLUTE) {
    return true;
  }
  const owi_graph_value *value = &own->graph->values[own->node->uses[indices->at.slot].value];
  indices->at = owi_displaced(owi_absolute(value->tensor.data), 1, (ptrdiff_t)indices->at.offset);
  if (!value->is_known) {
    bar(own, looks_up);
  }
  return value->is_known;
}

static void record_range_check(owi_builder *builder, const owi_operand *indices,
                               const ptrdiff_t *extents, int rank, owi_range allowed) {
  owi_operand known = *indices;
  if (resolve_indices(recording_of(builder), &known)) {
    const owi_range range = owi_scan_indices(NULL, builder->isa, &known, extents, rank);
    if (range.low < allowed.low || range.high > allowed.high) {
      bar(recording_of(builder), looks_up);
    }
  }
}

// How far the source of a move is displaced at a position along `axis`, which its lookups follow.
static ptrdiff_t source_offset(const owi_move *move, const owi_lookup *lookups, size_t count,
                               int axis, ptrdiff_t position) {
  uint64_t offset = (uint64_t)position * (uint64_t)move->axes[axis].from;
  for (const owi_lookup *lookup = lookups; lookup < lookups + count; lookup++) {
    if (lookup->from != 0) {
      const owi_operand *indices = &lookup->indices;
      const int64_t index =
          owi_index_at(owi_displaced(indices->at, position, indices->strides[axis]).offset,
                       indices->dtype == OW_INT64);
      offset += (uint64_t)(index < 0 ? index + lookup->wrap : index) * (uint64_t)lookup->from;
    }
  }
  return (ptrdiff_t)offset;
}

static void record_runs(recording *own, const owi_move *move, const owi_lookup *lookups,
                        size_t count, int axis) {
  const owi_axis along = move->axes[axis];
  ptrdiff_t end = 0;
  for (int runs = 0; end < along.extent && runs < MOST_RUNS; runs++) {
    const ptrdiff_t start = end++;
    const ptrdiff_t first = source_offset(move, lookups, count, axis, start);
    const ptrdiff_t stride =
        end < along.extent ? source_offset(move, lookups, count, axis, end) - first : 0;
    while (end < along.extent &&
           source_offset(move, lookups, count, axis, end) - first == (end - start) * stride) {
      end++;
    }
    owi_move run = *move;
    run.to = owi_displaced(run.to, start, along.to);
    run.from = owi_displaced(run.from, 1, first);
    run.axes[axis] = (owi_axis){end - start, along.to, stride};
    record_moves(&own->plan.builder, &run, 1);
  }
  if (end < along.extent) {
    bar(own, looks_up);
  }
}

// A gather along one axis, by known indices that are a few affine runs, is those runs.
static void record_indexed(owi_builder *builder, owi_move *move, owi_lookup *lookups, size_t count,
                           owi_write write) {
  recording *own = recording_of(builder);
  if (move->rank == 0) {
    move->axes[move->rank++] = (owi_axis){1, 0, 0};
  }
  const owi_box box = owi_box_of(move, move->rank, NULL, 0);
  owi_axes axes = 0;
  bool scatters = write != OWI_WRITE_ONCE;
  for (owi_lookup *lookup = lookups; lookup < lookups + count; lookup++) {
    scatters |= lookup->to != 0;
    if (lookup->from != 0 && resolve_indices(own, &lookup->indices)) {
      axes |= owi_axes_along(&box, &lookup->indices);
    }
  }
  if (scatters) {
    own->node->barrier = "it scatters";
  } else if ((axes & (axes - 1)) != 0) {
    bar(own, looks_up);
  } else if (own->node->barrier == NULL) {
    record_runs(own, move, lookups, count, axes != 0 ? __builtin_ctz(axes) : 0);
  }
}

// ---- The node

bool owi_record_node(owi_graph *graph, owi_id node) {
  static const owi_recorder recorder = {record_moves, record_dataflow, record_select,
                                        record_indexed, record_range_check};
  const ow_op *op = graph->given->nodes[node].op;
  const ow_value *args = owi_stage_arguments(graph, node, false);
  ow_context context = *graph->call.context; // The op would clear a message about the work memory.
  recording own = {.plan = {.builder = owi_new_builder(&context, context.isa, NULL, 0)},
                   .graph = graph,
                   .node = &graph->nodes[node],
                   .tensors = {args, op->parameter_count, 0, 0}};
  own.plan.builder.find_slot = find_slot;
  own.plan.builder.recorder = &recorder;
  OWI_EACH_USE(use, own.node) {
    const owi_graph_value *value = &graph->values[use->value];
    if (value->is_mutated && value->producer != node) {
      bar(&own, op->in_place ? "it works in place" : "what it reads is changed in place");
    }
  }
  if (graph->given->unfused) {
    bar(&own, "the graph is unfused");
  }
  if (op->prepare == NULL || own.node->use_count > MOST_TENSORS) {
    bar(&own, op->prepare == NULL ? "its op cannot be prepared" : "it has too many tensors");
    return true;
  }
  const ow_status status = op->prepare(&context, args, op->parameter_count, &own.plan);
  if (status != OW_OK && owi_ok(&graph->call)) {
    memcpy(graph->call.context->message, context.message, sizeof context.message);
    owi_accept(graph, status);
  }
  if (own.plan.defers || own.plan.builder.used > 0) {
    bar(&own, "its plan depends on its inputs' contents");
  }
  if (own.node->barrier != NULL) {
    owi_drop_patches(graph, own.patches.first);
  } else {
    own.node->recorded = own.patches.first;
  }
  return owi_ok(&graph->call);
}
