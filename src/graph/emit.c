#include "graph/emit.h"

#include "graph/passes.h"
#include "graph/patch.h"
#include "graph/place.h"
#include "lower/moves.h"
#include "lower/stage.h"

#include <string.h>

#define MOST_PLAN_BYTES ((size_t)PTRDIFF_MAX / 2)

typedef struct emitter {
  owi_builder builder; // Its arena is the whole plan.
  owi_graph *graph;
  size_t room;     // The most scratch that a call or a check takes.
  owi_move *moves; // They wait to be lowered together.
  size_t move_count;
} emitter;

// NULL if the plan has no room for them.
static void *take_bytes(emitter *e, size_t bytes) {
  owi_builder *builder = &e->builder;
  const size_t start = builder->used;
  if (start > MOST_PLAN_BYTES) {
    owi_fail(&e->graph->call, OW_ERROR_OVERFLOW, "its plan does not fit in memory");
    return NULL;
  }
  builder->used += owi_whole_words(bytes);
  return builder->used <= builder->capacity ? builder->arena + start : NULL;
}

// Patches have their slots already.
static owi_address no_slot(owi_builder *builder, const void *data) {
  (void)builder;
  return owi_absolute(data);
}

static owi_address address_of(const owi_graph *graph, owi_id value, size_t offset) {
  const owi_id id = owi_host_of(graph, value, &offset);
  const owi_graph_value *host = &graph->values[id];
  if (id < graph->end_count) {
    return (owi_address){offset, (int16_t)id, (uint8_t)((uintptr_t)host->tensor.data % OWI_LINE)};
  }
  return (owi_address){.offset = host->offset + offset,
                       .slot = (int16_t)(host->is_known ? OWI_CONSTANTS : (int)graph->end_count)};
}

static void emit_constants(emitter *e) {
  const owi_graph *graph = e->graph;
  for (owi_graph_value *value = graph->values; value < graph->values + graph->given->value_count;
       value++) {
    if (value->is_known && value->is_live && value->bytes > 0) {
      take_bytes(e, (0 - e->builder.used) % OWI_LINE);
      value->offset = e->builder.used + value->below;
      void *copy = take_bytes(e, value->bytes);
      if (copy != NULL) {
        memcpy(copy, (const char *)value->tensor.data - value->below, value->bytes);
      }
    }
  }
}

// ---- Passes

static bool writes_one_run(const owi_move *move) {
  const owi_operand to = owi_side_of(move, move->rank, OWI_TO);
  const owi_box box = owi_box_of(move, move->rank, NULL, 0);
  return owi_is_contiguous(&box, &to, OWI_ALL_AXES);
}

// Lowering runs neighbours together if they interleave. Moves that each write one run can only do
// so in their source, as the strided slices of a concatenation do.
static void order_by_source(owi_move *moves, size_t count) {
  for (size_t k = 0; k < count; k++) {
    if (moves[k].from.slot != moves->from.slot || !writes_one_run(&moves[k])) {
      return;
    }
  }
  for (size_t k = 1; k < count; k++) {
    for (owi_move *move = moves + k; move > moves && owi_distance(move[-1].from, move->from) < 0;
         move--) {
      const owi_move earlier = *move;
      *move = move[-1];
      move[-1] = earlier;
    }
  }
}

static void flush_moves(emitter *e, const owi_graph_node *node) {
  if (!node->overwrites) {
    order_by_source(e->moves, e->move_count);
  }
  owi_lower_moves(&e->builder, e->moves, e->move_count);
  e->move_count = 0;
}

static void queue_move(emitter *e, const owi_dataflow *flow) {
  const owi_node *source = &flow->nodes[0];
  const owi_operand fill = {.at = OWI_FILL, .dtype = source->dtype};
  owi_move *move = &e->moves[e->move_count++];
  owi_set_move(move, &flow->box, OWI_ALL_AXES, flow->nodes[flow->count - 1].memory,
               source->kind == OWI_LOAD ? source->memory : &fill);
  move->value = source->constant;
}

static void emit_steps(emitter *e, const owi_graph_node *node) {
  for (owi_patch *patch = node->patches; patch != NULL; patch = patch->next) {
    owi_dataflow *flow = &patch->flow;
    for (int k = 0; k < flow->box.count; k++) {
      owi_address *at = &flow->box.operands[k].at;
      *at =
          patch->values[k] != OWI_NO_ID ? address_of(e->graph, patch->values[k], at->offset) : *at;
    }
    if (!owi_is_move(patch) || e->move_count == OWI_MAX_MOVES) {
      flush_moves(e, node);
    }
    if (owi_is_move(patch)) {
      queue_move(e, flow);
      continue;
    }
    memset(flow->box.roles, 0, sizeof flow->box.roles);
    flow->arguments = e->graph->drafts->operands;
    owi_lower_dataflow(&e->builder, flow);
  }
  flush_moves(e, node);
  if (owi_is_spoilt(&e->builder)) {
    owi_fail(&e->graph->call, OW_ERROR_OVERFLOW, "a pass needs more scratch than a tile has");
  }
}

static void emit_call(emitter *e, owi_id id) {
  owi_graph *graph = e->graph;
  const owi_graph_node *node = &graph->nodes[id];
  owi_address *tensors = take_bytes(e, node->use_count * sizeof *tensors);
  for (size_t k = 0; tensors != NULL && k < node->use_count; k++) {
    tensors[k] = address_of(graph, node->uses[k].value, 0);
  }
  if (!owi_ok(&graph->call)) {
    return;
  }
  const ow_op *op = graph->given->nodes[id].op;
  const owi_builder *builder = &e->builder;
  ow_plan_size size = {0, 0};
  const ow_status status =
      ow_prepare(graph->call.context, op, owi_stage_arguments(graph, id, false),
                 op->parameter_count, tensors != NULL ? builder->arena + builder->used : NULL,
                 tensors != NULL ? builder->capacity - builder->used : 0, &size);
  if (size.plan_bytes == 0) {
    owi_accept(graph, status);
    return;
  }
  owi_recover(&graph->call);
  take_bytes(e, size.plan_bytes);
  const size_t room = owi_table_bytes(node->use_count) + size.scratch_bytes;
  e->room = room > e->room ? room : e->room;
}

static void emit_pass(emitter *e, owi_id id) {
  const owi_graph_node *node = &e->graph->nodes[id];
  const size_t start = e->builder.used;
  owi_pass *pass = take_bytes(e, sizeof *pass);
  if (node->barrier != NULL) {
    emit_call(e, id);
  } else {
    emit_steps(e, node);
  }
  if (pass != NULL) {
    *pass = (owi_pass){e->builder.used - start, id, node->barrier != NULL, node->use_count};
  }
  if (!owi_ok(&e->graph->call)) {
    owi_add_to_message(&e->graph->call, " (node %d)", (int64_t)id);
  }
}

void owi_emit_plan(owi_graph *graph, void *memory, size_t capacity, ow_graph_size *size) {
  const ow_context *context = graph->call.context;
  const size_t ends = graph->end_count;
  emitter e = {.builder = owi_new_builder(context, context->isa, memory, capacity),
               .graph = graph,
               .room = ends * sizeof(owi_end_bytes),
               .moves = owi_take_work(graph, OWI_MAX_MOVES, sizeof(owi_move))};
  e.builder.find_slot = no_slot;
  owi_graph_plan *plan = take_bytes(&e, sizeof *plan + ends * sizeof(owi_end_span));
  emit_constants(&e);
  const size_t passes = e.builder.used;
  for (owi_id id = 0; id < graph->node_count && owi_ok(&graph->call); id++) {
    if (graph->nodes[id].runs) {
      emit_pass(&e, id);
    }
  }
  if (!owi_ok(&graph->call)) {
    return;
  }
  const size_t values = owi_table_bytes(ends + 1) + e.room;
  size->plan_bytes = e.builder.used;
  size->scratch_bytes = values + OWI_LINE + graph->scratch_bytes;
  if (plan == NULL || size->plan_bytes > capacity) {
    owi_fail(&graph->call, OW_ERROR_CAPACITY, "its plan takes %d bytes, but there is room for %d",
             (int64_t)size->plan_bytes, (int64_t)capacity);
    return;
  }
  *plan = (owi_graph_plan){{.run_otherwise = owi_run_passes}, passes, e.builder.used, values, ends};
  for (owi_id id = 0; id < ends; id++) {
    const owi_graph_value *value = &graph->values[id];
    plan->ends[id] =
        (owi_end_span){value->below, value->bytes, owi_is_output(graph, id) || value->is_mutated};
  }
}
