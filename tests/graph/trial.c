#include "trial.h"

#include "call/saved.h"
#include "drawing.h"
#include "harness/src/element.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MOST_OUTPUTS = 3, MOST_RUN_ELEMENTS = 1 << 20 };

typedef struct trial {
  drawing drawing;
  sketch sketch;
  size_t outputs[MOST_OUTPUTS]; // Their numbers in the drawing.
  ow_tensor *places[MOST_DRAWN_VALUES];
} trial;

// ---- The graph

static bool is_result(const drawing *d, const ow_tensor *value) {
  bool found = false;
  for (size_t k = 1; k < d->usable_count; k++) {
    found |= d->usable[k] == value;
  }
  return found;
}

static size_t choose_outputs(trial *t, owt_random *random) {
  const drawing *d = &t->drawing;
  size_t count = 0;
  for (size_t k = d->usable_count - 1; k > 0 && count < MOST_OUTPUTS; k--) {
    if (count == 0 || owt_chance(random, 10)) {
      t->outputs[count++] = (size_t)(d->usable[k] - d->sketch.graph.values);
    }
  }
  return count;
}

static ow_tensor *place_of(const trial *t, const ow_tensor *drawn) {
  return t->places[drawn - t->drawing.sketch.graph.values];
}

static void copy_node(trial *t, const ow_node *drawn) {
  add_node(&t->sketch, drawn->op, drawn->args);
  ow_value *args = (ow_value *)t->sketch.nodes[t->sketch.graph.node_count - 1].args;
  for (ow_value *value = args; value < args + drawn->count; value++) {
    const bool is_list = value->kind == OW_KIND_TENSORS || value->kind == OW_KIND_OUTPUTS;
    for (size_t k = 0; is_list && k < value->as.tensors.count; k++) {
      ((const ow_tensor **)value->as.tensors.at)[k] = place_of(t, value->as.tensors.at[k]);
    }
    if (value->kind == OW_KIND_TENSOR || value->kind == OW_KIND_OUTPUT) {
      value->as.output = place_of(t, value->as.tensor);
    }
  }
}

// The drawing's graph, with outputs, and with no data for its other results.
static void build(trial *t, owt_random *random) {
  const ow_graph *drawn = &t->drawing.sketch.graph;
  const size_t output_count = choose_outputs(t, random);
  sketch *s = &t->sketch;
  *s = start_sketch(DRAWN_INPUTS, output_count, MOST_DRAWN_VALUES);
  for (size_t k = 0; k < output_count; k++) {
    const ow_tensor *value = &drawn->values[t->outputs[k]];
    ow_tensor *output = t->places[t->outputs[k]] = &s->graph.values[DRAWN_INPUTS + k];
    output->dtype = value->dtype;
    if (owt_chance(random, 50)) {
      *output = draw_tensor(s, random, value->dtype, (ow_ints){value->sizes, (size_t)value->rank});
    }
  }
  for (size_t k = 0; k < drawn->value_count; k++) {
    const ow_tensor *value = &drawn->values[k];
    if (k < DRAWN_INPUTS) {
      *(t->places[k] = &s->graph.values[k]) = *value;
    } else if (t->places[k] == NULL) {
      t->places[k] =
          add_value(s, is_result(&t->drawing, value) ? (ow_tensor){.dtype = value->dtype} : *value);
    }
  }
  for (size_t k = 0; k < drawn->node_count; k++) {
    copy_node(t, &drawn->nodes[k]);
  }
}

static void run_backwards(void *pool, ow_task *task, void *job, size_t parts) {
  (void)pool;
  while (parts > 0) {
    task(job, --parts);
  }
}

static void damage(sketch *s, owt_random *random) {
  ow_graph *graph = &s->graph;
  ow_node *node = &s->nodes[owt_below(random, graph->node_count)];
  ow_node *other = &s->nodes[owt_below(random, graph->node_count)];
  ow_value *argument = (ow_value *)&node->args[owt_below(random, node->count)];
  ow_tensor *value = &graph->values[owt_below(random, graph->value_count + 1)];
  if (owt_chance(random, 15)) {
    const ow_node swapped = *node;
    *node = *other;
    *other = swapped;
  } else if (owt_chance(random, 10)) {
    node->op = owt_chance(random, 80) ? other->op : NULL;
  } else if (owt_chance(random, 15) && value >= graph->values + DRAWN_INPUTS &&
             value->data == NULL) {
    value->dtype = (ow_dtype)owt_below(random, 32);
  } else if (argument->kind == OW_KIND_TENSOR || argument->kind == OW_KIND_OUTPUT) {
    argument->as.output = owt_chance(random, 90) ? value : NULL;
  } else if (argument->kind == OW_KIND_INT) {
    argument->as.integer = owt_extreme(random);
  } else if (argument->kind == OW_KIND_INTS && argument->as.ints.count > 0) {
    ((int64_t *)argument->as.ints.at)[owt_below(random, argument->as.ints.count)] =
        owt_extreme(random);
  } else {
    graph->node_count--;
  }
}

// ---- The verdict

static void print_graph(const sketch *s) {
  for (const ow_node *node = s->nodes; node < s->nodes + s->graph.node_count; node++) {
    (void)fprintf(stderr, "%s", node->op != NULL ? node->op->name : "NULL");
    for (const ow_value *value = node->args; value < node->args + node->count; value++) {
      owi_tensor_cursor cursor = {value, 1, 0, 0};
      for (const ow_tensor *tensor; (tensor = owi_next_tensor(&cursor)) != NULL;) {
        const ptrdiff_t number = tensor - s->graph.values;
        (void)fprintf(stderr, " v%td:%s", number, ow_dtype_name(tensor->dtype));
        for (int d = 0; d < tensor->rank; d++) {
          (void)fprintf(stderr, "[%lld]", (long long)tensor->sizes[d]);
        }
      }
      const ow_ints ints = value->kind == OW_KIND_INTS  ? value->as.ints
                           : value->kind == OW_KIND_INT ? (ow_ints){&value->as.integer, 1}
                                                        : (ow_ints){NULL, 0};
      for (size_t k = 0; k < ints.count; k++) {
        (void)fprintf(stderr, "%c%lld", k == 0 ? ' ' : ',', (long long)ints.at[k]);
      }
    }
    (void)fputc('\n', stderr);
  }
}

static bool agrees(const trial *t, size_t number) {
  const ow_tensor *expected = &t->drawing.sketch.graph.values[number];
  const ow_tensor *actual = t->places[number];
  const ow_dtype dtype = expected->dtype;
  const double tolerance = (dtype == OW_FLOAT32 ? 1e-4 : 1e-5) * t->drawing.magnitude;
  if (actual->rank != expected->rank ||
      memcmp(actual->sizes, expected->sizes, (size_t)actual->rank * sizeof(int64_t)) != 0) {
    (void)fprintf(stderr, "v%td has another shape\n", actual - t->sketch.graph.values);
    return false;
  }
  for (int64_t k = 0, count = ow_numel(expected); k < count; k++) {
    const void *a = element_at(actual, k);
    const void *b = element_at(expected, k);
    if (!owt_same_but_for_nans(a, b, dtype) &&
        !(t->drawing.is_inexact[number] &&
          fabs(owt_load(a, dtype).real - owt_load(b, dtype).real) <= tolerance)) {
      (void)fprintf(stderr, "v%td differs at element %lld\n", actual - t->sketch.graph.values,
                    (long long)k);
      return false;
    }
  }
  return true;
}

static bool is_small(const sketch *s) {
  bool small = true;
  for (size_t k = 0; k < s->graph.value_count; k++) {
    small &=
        s->reports[k].fate == OW_FATE_UNUSED || ow_numel(&s->graph.values[k]) <= MOST_RUN_ELEMENTS;
  }
  return small && s->size.scratch_bytes <= 64 * MOST_RUN_ELEMENTS;
}

static bool judge(trial *t, owt_random *random, tally *total) {
  sketch *s = &t->sketch;
  const bool is_damaged = owt_chance(random, 15);
  if (is_damaged) {
    damage(s, random);
  }
  s->graph.unfused = owt_chance(random, 5);
  if (owt_chance(random, 30)) {
    s->context.parallel_for = run_backwards;
    s->context.threads = 3;
  }
  if (prepare_sketch(s) != OW_OK || ((!is_damaged || is_small(s)) && run_sketch(s) != OW_OK)) {
    total->refusals++;
    return is_damaged && s->context.message[0] != '\0';
  }
  bool sound = true;
  for (size_t k = 0; !is_damaged && k < s->graph.output_count; k++) {
    sound &= agrees(t, t->outputs[k]);
  }
  for (size_t k = 0; k < s->graph.value_count; k++) {
    total->fates[s->reports[k].fate]++;
  }
  return sound;
}

bool try_random_graph(owt_random *random, tally *total) {
  trial t = {0};
  draw_graph(&t.drawing, random);
  bool sound = true;
  if (t.drawing.usable_count > 1) {
    build(&t, random);
    sound = judge(&t, random, total);
  }
  if (!sound) {
    (void)fprintf(stderr, "%s\n", t.sketch.context.message);
    print_graph(&t.sketch);
  }
  end_sketch(&t.sketch);
  end_sketch(&t.drawing.sketch);
  return sound;
}
