#include "graph/check.h"

#include "call/call.h"
#include "call/plan.h"
#include "call/saved.h"
#include "common/address.h"
#include "common/boxed.h"
#include "common/inputs.h"

#include <string.h>

// Leaves room to add up spans and offsets.
#define MOST_VALUE_BYTES ((size_t)PTRDIFF_MAX / 4)

// An address with room for such a span on either side.
#define SOMEWHERE (UINTPTR_MAX / 2 + 1)

// ---- Values

// Finds the span of a value whose tensor is set.
static bool measure(owi_graph *graph, owi_id id) {
  owi_call *call = &graph->call;
  owi_graph_value *value = &graph->values[id];
  ow_tensor placed = value->tensor;
  placed.data = value->is_known ? placed.data : owi_pointer(SOMEWHERE);
  owi_bytes span;
  if (owi_check_dtype(call, "a value", &placed, OWI_ALL_DTYPES) &&
      owi_measure(call, "a value", &placed, &span) && span.end != 0) {
    value->below = (uintptr_t)placed.data - span.begin;
    value->bytes = span.end - span.begin;
    if (value->bytes > MOST_VALUE_BYTES) {
      owi_fail(call, OW_ERROR_OVERFLOW, "a value of shape %D spans more than %d bytes",
               owi_shape(&placed), (int64_t)MOST_VALUE_BYTES);
    }
  }
  if (!owi_ok(call)) {
    owi_add_to_message(call, " (value %d)", (int64_t)id);
  }
  value->is_ready = true;
  return owi_ok(call);
}

static bool has_contents(const ow_tensor *tensor) {
  return tensor->data != NULL ||
         ((unsigned)tensor->rank <= OW_MAX_RANK && owi_contains(owi_shape(tensor), 0));
}

// An input or a constant.
static bool take_as_given(owi_graph *graph, owi_id id) {
  owi_graph_value *value = &graph->values[id];
  value->tensor = graph->given->values[id];
  value->tensor.resizable = false;
  value->is_known = id >= graph->end_count;
  return measure(graph, id);
}

// ---- Connections

static bool check_node(owi_call *call, const ow_node *node) {
  if (node->op == NULL) {
    return OWI_REFUSE(call, "an op is NULL");
  }
  if (!owi_check_boxed(call->context, node->op, node->args, node->count, true)) {
    call->status = OW_ERROR_ARGUMENT;
    return false;
  }
  return owi_check_lists(call, node->op, node->args);
}

static bool list_uses(owi_graph *graph, owi_id id) {
  const ow_graph *given = graph->given;
  const ow_node *call = &given->nodes[id];
  owi_graph_node *node = &graph->nodes[id];
  owi_tensor_cursor cursor = {call->args, call->count, 0, 0};
  for (owi_tensor_cursor counter = cursor; owi_next_tensor(&counter) != NULL;) {
    ++node->use_count;
  }
  node->uses = owi_take_work(graph, node->use_count, sizeof *node->uses);
  for (size_t k = 0; k < node->use_count && owi_ok(&graph->call); ++k) {
    const uintptr_t distance = (uintptr_t)owi_next_tensor(&cursor) - (uintptr_t)given->values;
    const ow_parameter *parameter = &call->op->parameters[cursor.argument];
    if (distance % sizeof(ow_tensor) != 0 || distance / sizeof(ow_tensor) >= given->value_count) {
      return OWI_REFUSE(&graph->call, "%s of %s is not one of its values", parameter->name,
                        call->op->short_name);
    }
    node->uses[k] =
        (owi_use){(owi_id)(distance / sizeof(ow_tensor)),
                  parameter->kind == OW_KIND_OUTPUT || parameter->kind == OW_KIND_OUTPUTS};
  }
  return owi_ok(&graph->call);
}

static bool claim_results(owi_graph *graph, owi_id id) {
  OWI_EACH_USE(use, &graph->nodes[id]) {
    owi_graph_value *value = &graph->values[use->value];
    if (!use->is_written) {
      continue;
    }
    if (graph->given->nodes[id].op->in_place) {
      value->is_mutated = true;
    } else if (use->value < graph->given->input_count) {
      return OWI_REFUSE(&graph->call, "value %d is an input, and cannot be a result",
                        (int64_t)use->value);
    } else if (value->producer != OWI_NO_ID) {
      return OWI_REFUSE(&graph->call, "value %d is already a result of node %d",
                        (int64_t)use->value, (int64_t)value->producer);
    } else {
      value->producer = id;
    }
  }
  return true;
}

static bool check_sources(owi_graph *graph, owi_id id) {
  owi_call *call = &graph->call;
  OWI_EACH_USE(use, &graph->nodes[id]) {
    const owi_graph_value *value = &graph->values[use->value];
    const int64_t number = use->value;
    if (value->is_ready || (use->is_written && !graph->given->nodes[id].op->in_place)) {
      continue;
    }
    if (value->producer != OWI_NO_ID) {
      if (value->producer >= id) {
        return OWI_REFUSE(call,
                          "value %d is read before node %d computes it: the nodes have a cycle, "
                          "or are out of order",
                          number, (int64_t)value->producer);
      }
    } else if (!has_contents(&graph->given->values[number])) {
      return OWI_REFUSE(call, "value %d is missing: it is no input or result, and has no data",
                        number);
    } else if (value->is_mutated) {
      return OWI_REFUSE(call, "value %d is a constant, and cannot be changed in place", number);
    } else if (!take_as_given(graph, use->value)) {
      return false;
    }
  }
  return true;
}

static bool check_count(owi_call *call, const char *items, size_t count, size_t most) {
  return count <= most ||
         owi_fail(call, OW_ERROR_OVERFLOW, "it has more than %d %s", (int64_t)most, items);
}

static bool check_counts(owi_call *call, const ow_graph *given) {
  const size_t ends = given->input_count | given->output_count;
  return check_count(call, "nodes", given->node_count, OW_MAX_GRAPH_NODES) &&
         check_count(call, "values", given->value_count, OW_MAX_GRAPH_VALUES) &&
         check_count(call, "inputs and outputs",
                     ends > SIZE_MAX / 2 ? ends : given->input_count + given->output_count,
                     OW_MAX_GRAPH_ENDS) &&
         owi_check_list(call, "nodes", given->nodes, given->node_count) &&
         owi_check_list(call, "values", given->values, given->value_count) &&
         (given->input_count + given->output_count <= given->value_count ||
          OWI_REFUSE(call, "it has %d values, too few for its %d inputs and %d outputs",
                     (int64_t)given->value_count, (int64_t)given->input_count,
                     (int64_t)given->output_count));
}

static bool blame(owi_graph *graph, owi_id node) {
  if (graph->work_used <= graph->work_capacity) {
    owi_add_to_message(&graph->call, " (node %d)", (int64_t)node);
  }
  return false;
}

static bool connect_nodes(owi_graph *graph) {
  size_t most_bytes = 0;
  size_t most_uses = 0;
  for (owi_id id = 0; id < graph->node_count; ++id) {
    const ow_node *node = &graph->given->nodes[id];
    graph->nodes[id] = (owi_graph_node){0};
    if (!check_node(&graph->call, node) || !list_uses(graph, id) || !claim_results(graph, id)) {
      return blame(graph, id);
    }
    const size_t bytes = owi_save_arguments(NULL, node->args, node->count, NULL);
    most_bytes = bytes > most_bytes ? bytes : most_bytes;
    most_uses = graph->nodes[id].use_count > most_uses ? graph->nodes[id].use_count : most_uses;
  }
  graph->arguments = owi_take_work(graph, most_bytes, 1);
  graph->shapes = owi_take_work(graph, most_uses, sizeof *graph->shapes);
  return owi_ok(&graph->call);
}

bool owi_check_graph(owi_graph *graph) {
  const ow_graph *given = graph->given;
  if (!check_counts(&graph->call, given)) {
    return false;
  }
  graph->node_count = (owi_id)given->node_count;
  graph->end_count = (owi_id)(given->input_count + given->output_count);
  graph->values = owi_take_work(graph, given->value_count, sizeof *graph->values);
  graph->nodes = owi_take_work(graph, given->node_count, sizeof *graph->nodes);
  for (owi_id id = 0; id < given->value_count && owi_ok(&graph->call); ++id) {
    graph->values[id] = (owi_graph_value){.producer = OWI_NO_ID, .host = id};
    if (id < given->input_count) {
      take_as_given(graph, id);
    }
  }
  if (!owi_ok(&graph->call) || !connect_nodes(graph)) {
    return false;
  }
  for (owi_id id = (owi_id)given->input_count; id < graph->end_count; ++id) {
    if (graph->values[id].producer == OWI_NO_ID) {
      return OWI_REFUSE(&graph->call, "value %d is missing: it is an output, but no node's result",
                        (int64_t)id);
    }
  }
  for (owi_id id = 0; id < graph->node_count; ++id) {
    if (!check_sources(graph, id)) {
      return blame(graph, id);
    }
  }
  return true;
}

// ---- Shapes

// For an op that checks its inputs' contents, as integer division does. Each run checks the real
// ones; here every element is `number`.
static ow_status describe_stand_ins(ow_context *context, const ow_op *op, const ow_value *copies,
                                    int64_t number, ow_shapes *results) {
  const ow_scalar scalar = ow_int_scalar(number);
  owi_element elements[OWI_DTYPE_LIMIT];
  owi_tensor_cursor cursor = {copies, op->parameter_count, 0, 0};
  for (ow_tensor *tensor; (tensor = (ow_tensor *)owi_next_tensor(&cursor)) != NULL;) {
    if (owi_dtype_in(tensor->dtype, OWI_ALL_DTYPES)) {
      tensor->data = &elements[tensor->dtype];
      owi_scalar_to_element(&scalar, tensor->dtype, tensor->data);
      memset(tensor->strides, 0, sizeof tensor->strides);
    }
  }
  return op->shape(context, copies, op->parameter_count, results);
}

// It may change the tensors of `copies`.
static ow_status describe_unread(ow_context *context, const ow_op *op, const ow_value *copies,
                                 ow_shapes *results) {
  ow_preparation plan = {.defers = op->prepare == NULL, .shapes = results};
  const ow_status status =
      plan.defers ? OW_OK : op->prepare(context, copies, op->parameter_count, &plan);
  if (!plan.defers) {
    return status;
  }
  return describe_stand_ins(context, op, copies, 1, results) == OW_OK
             ? OW_OK
             : describe_stand_ins(context, op, copies, 0, results);
}

ow_status ow_node_shapes(ow_context *context, const ow_node *node, ow_shapes *results, void *work,
                         size_t *work_bytes) {
  if (context == NULL) {
    return OW_ERROR_ARGUMENT;
  }
  owi_call call;
  owi_begin_call(&call, context, "ow_node_shapes");
  if (node == NULL || node->op == NULL || results == NULL || work_bytes == NULL ||
      (work == NULL && *work_bytes > 0) || (uintptr_t)work % sizeof(owi_word) != 0) {
    OWI_REFUSE(&call, "the node, its op, the results or the work memory is NULL or misaligned");
    return call.status;
  }
  const ow_op *op = node->op;
  if (!owi_check_boxed(context, op, node->args, node->count, false)) {
    return OW_ERROR_ARGUMENT;
  }
  if (!owi_check_lists(&call, op, node->args)) {
    return call.status;
  }
  const size_t bytes = owi_save_arguments(NULL, node->args, node->count, NULL);
  if (work == NULL || bytes > *work_bytes) {
    owi_fail(&call, OW_ERROR_CAPACITY, "%d bytes are too few to work in", (int64_t)*work_bytes);
    *work_bytes = bytes;
    return call.status;
  }
  ow_value *copies = work;
  owi_save_arguments(copies, node->args, node->count, NULL);
  for (size_t k = 0; k < node->count && !op->in_place; ++k) {
    const ow_kind kind = op->parameters[k].kind;
    if (kind == OW_KIND_OUTPUT || kind == OW_KIND_OUTPUTS) {
      copies[k] = (ow_value){kind, {.outputs = {NULL, 0}}};
    }
  }
  owi_tensor_cursor cursor = {copies, node->count, 0, 0};
  for (ow_tensor *tensor; (tensor = (ow_tensor *)owi_next_tensor(&cursor)) != NULL;) {
    tensor->data = owi_pointer(SOMEWHERE);
  }
  return describe_unread(context, op, copies, results);
}

bool owi_reads_constants(const owi_graph *graph, owi_id node) {
  bool known = !graph->given->nodes[node].op->in_place;
  OWI_EACH_USE(use, &graph->nodes[node]) {
    known &= use->is_written || graph->values[use->value].is_known;
  }
  return known;
}

static bool take_shape(owi_graph *graph, owi_id id, const ow_tensor *result) {
  owi_call *call = &graph->call;
  const ow_tensor *given = &graph->given->values[id];
  owi_graph_value *value = &graph->values[id];
  const bool is_output = owi_is_output(graph, id);
  if (is_output && !given->resizable) {
    value->tensor = *given;
    return measure(graph, id);
  }
  value->tensor = *result;
  value->tensor.dtype = given->dtype;
  value->tensor.data = is_output ? given->data : NULL;
  const ow_ints order = given->dim_order;
  return owi_check_list(call, "dim_order", order.at, order.count) &&
         (order.count == 0 || owi_pack(call, &value->tensor, owi_shape(result), order)) &&
         measure(graph, id) &&
         (!is_output || value->bytes <= given->capacity ||
          owi_fail(call, OW_ERROR_CAPACITY, "value %d has room for %d bytes, too few for shape %D",
                   (int64_t)id, (int64_t)given->capacity, owi_shape(result)));
}

bool owi_describe_node(owi_graph *graph, owi_id id) {
  ow_context *context = graph->call.context;
  const ow_op *op = graph->given->nodes[id].op;
  const owi_graph_node *node = &graph->nodes[id];
  const bool known = owi_reads_constants(graph, id);
  const ow_value *args = owi_stage_arguments(graph, id, known);
  ow_shapes results = {graph->shapes, 0, 0};
  OWI_EACH_USE(use, node) {
    results.capacity += use->is_written;
  }
  if (!owi_accept(graph, known ? op->shape(context, args, op->parameter_count, &results)
                               : describe_unread(context, op, args, &results))) {
    return false;
  }
  if (results.count != results.capacity) {
    return owi_fail(&graph->call, OW_ERROR_OUTPUT, "%s has %d results, not %d", op->short_name,
                    (int64_t)results.count, (int64_t)results.capacity);
  }
  OWI_EACH_USE(use, node) {
    if (use->is_written && !op->in_place && !take_shape(graph, use->value, results.at++)) {
      return false;
    }
  }
  return true;
}
