#include "graph/fuse.h"

#include "graph/compose.h"
#include "graph/weave.h"

// As the pass of a value's readers.
#define SEVERAL_PASSES (OWI_NO_ID - 1)

// Returns whether the value was virtual.
static bool store(owi_graph_value *value, const char *reason) {
  const bool is_virtual = owi_is_virtual(value);
  value->reason = is_virtual ? reason : value->reason;
  return is_virtual;
}

// Finds what the outputs depend on, and stores what has to be stored whatever else is.
static void find_wanted(owi_graph *graph) {
  for (owi_id id = 0; id < graph->end_count; id++) {
    graph->values[id].is_wanted = true;
    store(&graph->values[id], "it is an output");
  }
  for (owi_graph_node *node = graph->nodes + graph->node_count; node-- > graph->nodes;) {
    OWI_EACH_USE(use, node) {
      const owi_graph_value *value = &graph->values[use->value];
      node->is_wanted |= use->is_written && value->is_wanted && !value->is_known;
    }
    OWI_EACH_USE(use, node) {
      owi_graph_value *value = &graph->values[use->value];
      value->is_wanted |= node->is_wanted && !use->is_written;
      if (node->is_wanted && node->barrier != NULL) {
        store(value, use->is_written ? node->barrier : "an op that runs alone reads it");
      }
    }
  }
}

// ---- Values that would be computed several times

static void forget_reads(owi_graph *graph, const owi_graph_node *node) {
  OWI_EACH_USE(use, node) {
    graph->values[use->value].reads = 0;
  }
}

static void count_reads(owi_graph *graph, const owi_graph_node *node) {
  for (const owi_patch *patch = node->recorded; patch != NULL; patch = patch->next) {
    OWI_EACH_NODE(load, patch) {
      if (load->kind == OWI_LOAD) {
        graph->values[owi_value_id(patch, load)].reads += (uint64_t)owi_points_of(patch, load);
      }
    }
  }
}

static bool is_read_again(const owi_graph_value *value) {
  return value->cost > OWI_CHEAP && value->reads / 3 * 2 > (uint64_t)ow_numel(&value->tensor);
}

static owi_id common_pass(owi_id a, owi_id b) {
  return a == OWI_NO_ID || a == b ? b : b == OWI_NO_ID ? a : SEVERAL_PASSES;
}

// Going backwards stores the last such value of a chain, which spares those before it.
static bool store_shared_values(owi_graph *graph) {
  bool stored = false;
  for (owi_id id = 0; id < graph->given->value_count; id++) {
    graph->values[id].pass = OWI_NO_ID;
    graph->values[id].reads = 0;
  }
  for (owi_id id = graph->node_count; id-- > 0;) {
    const owi_graph_node *node = &graph->nodes[id];
    if (!node->is_wanted) {
      continue;
    }
    owi_id pass = OWI_NO_ID;
    OWI_EACH_USE(use, node) {
      owi_graph_value *value = &graph->values[use->value];
      if (use->is_written && value->pass == SEVERAL_PASSES && is_read_again(value)) {
        stored |= store(value, "several passes read it");
      }
      if (use->is_written && value->is_wanted) {
        pass = common_pass(pass, value->reason != NULL ? id : value->pass);
      }
    }
    count_reads(graph, node);
    OWI_EACH_USE(use, node) {
      graph->values[use->value].pass = common_pass(graph->values[use->value].pass, pass);
    }
  }
  return stored;
}

// ---- Composing

// The virtual value that would add the most to a patch.
static owi_graph_value *largest_source(owi_graph *graph, const owi_patch *patch) {
  owi_graph_value *largest = NULL;
  int most = -1;
  OWI_EACH_NODE(load, patch) {
    if (load->kind != OWI_LOAD || !owi_is_virtual(&graph->values[owi_value_id(patch, load)])) {
      continue;
    }
    owi_graph_value *value = &graph->values[owi_value_id(patch, load)];
    int size = 0;
    for (const owi_patch *own = graph->nodes[value->producer].patches; own != NULL;
         own = own->next) {
      size += own->flow.count;
    }
    largest = size > most ? value : largest;
    most = size > most ? size : most;
  }
  return largest;
}

// Stores whatever is in the way, one value at a time. With none left, a patch stays as it is.
static void compose_patch(owi_graph *graph, const owi_patch *patch, size_t most,
                          owi_patch_list *list) {
  for (;;) {
    const owi_obstacle obstacle = owi_compose(graph, patch, most, list);
    if (obstacle.reason == NULL || !owi_ok(&graph->call)) {
      return;
    }
    store(obstacle.value != OWI_NO_ID ? &graph->values[obstacle.value]
                                      : largest_source(graph, patch),
          obstacle.reason);
  }
}

static void compose_node(owi_graph *graph, owi_graph_node *node) {
  forget_reads(graph, node);
  count_reads(graph, node);
  size_t results = 0;
  OWI_EACH_USE(use, node) {
    results += use->is_written;
    if (is_read_again(&graph->values[use->value])) {
      store(&graph->values[use->value], "its reader takes each element several times");
    }
  }
  owi_patch_list list = {0};
  size_t most = OWI_MAX_PATCHES;
  for (const owi_patch *patch = node->recorded; patch != NULL; patch = patch->next, most++) {
    compose_patch(graph, patch, most - list.count, &list);
  }
  node->patches = list.first;
  OWI_EACH_USE(use, node) {
    const char *fault = use->is_written ? owi_appraise(graph, use->value) : NULL;
    if (fault != NULL) {
      store(&graph->values[use->value], fault);
      node->overwrites = true;
    } else if (use->is_written && results == 1) {
      owi_join_patches(graph, use->value);
    }
  }
}

static bool has_stored_result(const owi_graph *graph, const owi_graph_node *node) {
  bool stores = false;
  OWI_EACH_USE(use, node) {
    stores |= use->is_written && graph->values[use->value].reason != NULL;
  }
  return stores;
}

// Gives back the patches that no later node will need.
static void finish_reading(owi_graph *graph, const owi_graph_node *node) {
  OWI_EACH_USE(use, node) {
    owi_graph_value *value = &graph->values[use->value];
    if (use->is_written || value->producer == OWI_NO_ID) {
      continue;
    }
    value->is_inlined |= owi_is_virtual(value);
    owi_graph_node *producer = &graph->nodes[value->producer];
    if (--producer->readers == 0 && !has_stored_result(graph, producer)) {
      owi_drop_patches(graph, producer->patches);
      producer->patches = NULL;
    }
  }
}

static void compose_nodes(owi_graph *graph) {
  owi_graph_node *const end = graph->nodes + graph->node_count;
  for (owi_graph_node *node = graph->nodes; node < end; node++) {
    owi_drop_patches(graph, node->patches);
    node->patches = NULL;
    OWI_EACH_USE(use, node) {
      const owi_id producer = graph->values[use->value].producer;
      if (node->is_wanted && !use->is_written && producer != OWI_NO_ID) {
        graph->nodes[producer].readers++;
      }
    }
  }
  for (owi_graph_node *node = graph->nodes; node < end && owi_ok(&graph->call); node++) {
    if (node->is_wanted && node->barrier == NULL) {
      compose_node(graph, node);
    }
    if (node->is_wanted) {
      finish_reading(graph, node);
    }
  }
}

void owi_fuse(owi_graph *graph) {
  find_wanted(graph);
  compose_nodes(graph);

  // The passes are known only now. What is stored too late for some reader takes another round.
  bool again = store_shared_values(graph);
  for (owi_id id = 0; id < graph->given->value_count; id++) {
    again |= graph->values[id].is_inlined && graph->values[id].reason != NULL;
  }
  if (again && owi_ok(&graph->call)) {
    compose_nodes(graph);
  }
}
