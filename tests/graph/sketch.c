#include "sketch.h"

#include <stdlib.h>
#include <string.h>

#define VALUES_PER_NODE 8

typedef struct allocation {
  struct allocation *next;
  void *memory;
} allocation;

void *take(sketch *s, size_t bytes) {
  allocation *own = malloc(sizeof *own);
  void *memory = calloc(bytes > 0 ? bytes : 1, 1);
  if (own == NULL || memory == NULL) {
    abort();
  }
  *own = (allocation){s->allocations, memory};
  s->allocations = own;
  return memory;
}

static void give_back_latest(sketch *s) {
  allocation *own = s->allocations;
  s->allocations = own->next;
  free(own->memory);
  free(own);
}

sketch start_sketch(size_t inputs, size_t outputs, size_t most_nodes) {
  sketch s = {.context = ow_default_context(), .most_nodes = most_nodes};
  const size_t ends = inputs + outputs;
  s.nodes = take(&s, most_nodes * sizeof *s.nodes);
  s.graph =
      (ow_graph){.nodes = s.nodes,
                 .values = take(&s, (ends + VALUES_PER_NODE * most_nodes) * sizeof(ow_tensor)),
                 .value_count = ends,
                 .input_count = inputs,
                 .output_count = outputs};
  for (size_t k = inputs; k < ends; k++) {
    s.graph.values[k] = ow_resizable_tensor(NULL, OW_FLOAT32, SIZE_MAX);
  }
  return s;
}

void end_sketch(sketch *s) {
  while (s->allocations != NULL) {
    give_back_latest(s);
  }
}

ow_tensor *add_value(sketch *s, ow_tensor value) {
  s->graph.values[s->graph.value_count] = value;
  return &s->graph.values[s->graph.value_count++];
}

static void *keep(sketch *s, const void *items, size_t bytes) {
  return bytes > 0 ? memcpy(take(s, bytes), items, bytes) : NULL;
}

void add_node(sketch *s, const ow_op *op, const ow_value *args) {
  ow_value *kept = keep(s, args, op->parameter_count * sizeof *args);
  for (ow_value *value = kept; value < kept + op->parameter_count; value++) {
    if (value->kind == OW_KIND_INTS) {
      value->as.ints.at = keep(s, value->as.ints.at, value->as.ints.count * sizeof(int64_t));
    } else if (value->kind == OW_KIND_TENSORS) {
      value->as.tensors.at =
          keep(s, (const void *)value->as.tensors.at, value->as.tensors.count * sizeof(void *));
    } else if (value->kind == OW_KIND_OUTPUTS) {
      value->as.outputs.at =
          keep(s, (const void *)value->as.outputs.at, value->as.outputs.count * sizeof(void *));
    }
  }
  s->nodes[s->graph.node_count++] = (ow_node){op, kept, op->parameter_count};
}

ow_tensor *apply(sketch *s, const char *name, ow_tensor *result, ow_dtype dtype,
                 const ow_value *args, size_t count) {
  const ow_op *op = ow_find_op(name);
  ow_value all[16];
  result = result != NULL ? result : add_value(s, (ow_tensor){0});
  result->dtype = dtype;
  for (size_t k = 0; k + 1 < op->parameter_count; k++) {
    all[k] = k < count ? args[k] : *op->parameters[k].default_value;
  }
  all[op->parameter_count - 1] = RESULT(result);
  add_node(s, op, all);
  return result;
}

ow_status prepare_sketch(sketch *s) {
  s->reports = take(s, s->graph.value_count * sizeof *s->reports);
  ow_graph_memory memory = {.reports = s->reports};
  for (;;) {
    memory.plan = take(s, memory.plan_capacity);
    memory.work = take(s, memory.work_capacity);
    const ow_status status = ow_prepare_graph(&s->context, &s->graph, &memory, &s->size);
    give_back_latest(s);
    s->plan = memory.plan;
    if (s->size.work_bytes <= memory.work_capacity && s->size.plan_bytes <= memory.plan_capacity) {
      return status;
    }
    give_back_latest(s);
    memory.plan_capacity = s->size.plan_bytes;
    memory.work_capacity = s->size.work_bytes;
  }
}

ow_status run_sketch(sketch *s) {
  const size_t ends = s->graph.input_count + s->graph.output_count;
  void **data = take(s, ends * sizeof *data);
  for (size_t k = 0; k < ends; k++) {
    ow_tensor *end = &s->graph.values[k];
    if (end->data == NULL && k >= s->graph.input_count) {
      end->data = take(s, (size_t)ow_numel(end) * ow_dtype_size(end->dtype));
    }
    data[k] = end->data;
  }
  void *scratch = memset(take(s, s->size.scratch_bytes), 0xA5, s->size.scratch_bytes);
  const ow_status status = ow_run(&s->context, s->plan, data, scratch);
  give_back_latest(s);
  return status;
}

size_t count_stored(const sketch *s) {
  size_t count = 0;
  for (size_t k = 0; k < s->graph.value_count; k++) {
    count += s->reports[k].fate == OW_FATE_STORED || s->reports[k].fate == OW_FATE_CALLED;
  }
  return count;
}
