#include "graph/place.h"

#include "graph/patch.h"
#include "graph/weave.h"

#include <string.h>

// With more holes than this in the scratch, the smallest is given up.
#define MOST_HOLES 32

#define MOST_SCRATCH_BYTES ((size_t)PTRDIFF_MAX / 2)

typedef void visitor(owi_graph *graph, owi_id node, owi_id value, void *job);

// Visits the values that a node's pass or call has in memory, some of them several times.
static void visit_memory(owi_graph *graph, owi_id id, visitor *visit, void *job) {
  const owi_graph_node *node = &graph->nodes[id];
  for (size_t k = 0; node->barrier != NULL && k < node->use_count; k++) {
    visit(graph, id, node->uses[k].value, job);
  }
  for (const owi_patch *patch = node->patches; patch != NULL; patch = patch->next) {
    for (int k = 0; k < patch->flow.box.count; k++) {
      if (patch->values[k] != OWI_NO_ID) {
        visit(graph, id, patch->values[k], job);
      }
    }
  }
}

// ---- What runs

static void drop_dead_stores(owi_graph *graph, owi_graph_node *node) {
  owi_patch_list live = {0};
  for (const owi_patch *patch = node->patches; patch != NULL; patch = patch->next) {
    owi_node_set nodes;
    OWI_EACH_NODE(own, patch) {
      nodes.has[own - patch->flow.nodes] =
          own->kind != OWI_STORE || graph->values[owi_value_id(patch, own)].is_live;
    }
    const owi_box *box = &patch->flow.box;
    owi_draft_patch(graph, owi_start_draft(graph, box->extents, box->rank), patch, &nodes);
    owi_keep_draft(graph, &live);
  }
  owi_drop_patches(graph, node->patches);
  node->patches = live.first;
}

static void make_live(owi_graph *graph, owi_id node, owi_id value, void *job) {
  (void)node;
  (void)job;
  graph->values[value].is_live = true;
}

static void find_passes(owi_graph *graph) {
  for (owi_id id = 0; id < graph->end_count; id++) {
    graph->values[id].is_live = true;
  }
  for (owi_id id = graph->node_count; id-- > 0;) {
    owi_graph_node *node = &graph->nodes[id];
    bool has_dead = false;
    OWI_EACH_USE(use, node) {
      const bool is_live = graph->values[use->value].is_live;
      node->runs |= node->is_wanted && use->is_written && is_live;
      has_dead |= use->is_written && !is_live;
    }
    if (!node->runs) {
      continue;
    }
    if (has_dead) {
      drop_dead_stores(graph, node);
    }
    if (!node->overwrites) {
      owi_pair_patches(graph, id);
    }
    visit_memory(graph, id, make_live, NULL);
  }
}

// ---- Values that share memory

owi_id owi_host_of(const owi_graph *graph, owi_id value, size_t *offset) {
  for (; graph->values[value].host != value; value = graph->values[value].host) {
    *offset += graph->values[value].offset;
  }
  return value;
}

static bool is_in_scratch(const owi_graph *graph, owi_id host) {
  return host >= graph->end_count && !graph->values[host].is_known;
}

// A pass that would copy one run of bytes to all of its result need not run, if either can lie in
// the other's memory.
static void share_memory(owi_graph *graph, owi_graph_node *node) {
  const owi_patch *patch = node->patches;
  if (patch == NULL || patch->next != NULL || patch->flow.count != 2 || patch->flow.box.rank > 1 ||
      patch->flow.nodes[0].kind != OWI_LOAD) {
    return;
  }
  const owi_node *load = &patch->flow.nodes[0];
  const owi_node *store = &patch->flow.nodes[1];
  const owi_id copy = owi_value_id(patch, store);
  owi_graph_value *result = &graph->values[copy];
  const ptrdiff_t width = owi_bytes_of(store->dtype);
  if (result->is_mutated || (size_t)(owi_points_of(patch, store) * width) != result->bytes ||
      result->below != 0 ||
      (patch->flow.box.rank == 1 &&
       (load->memory->strides[0] != width || store->memory->strides[0] != width))) {
    return;
  }
  size_t offset = load->memory->at.offset;
  const owi_id host = owi_host_of(graph, owi_value_id(patch, load), &offset);
  if (!owi_is_output(graph, copy)) {
    result->host = host;
    result->offset = offset;
    node->runs = false;
  } else if (is_in_scratch(graph, host) && graph->values[host].bytes == result->bytes) {
    graph->values[host].host = copy;
    node->runs = false;
  }
}

// ---- Scratch

typedef struct hole {
  size_t start;
  size_t bytes;
} hole;

// What is free below `top`, by address.
typedef struct heap {
  size_t top;
  int count;
  hole holes[MOST_HOLES + 1];
} heap;

static void remove_hole(heap *own, int k) {
  memmove(&own->holes[k], &own->holes[k + 1], (size_t)(--own->count - k) * sizeof(hole));
}

static int smallest_hole(const heap *own, size_t least) {
  int best = -1;
  for (int k = 0; k < own->count; k++) {
    const size_t bytes = own->holes[k].bytes;
    best = bytes >= least && (best < 0 || bytes < own->holes[best].bytes) ? k : best;
  }
  return best;
}

static size_t allocate(heap *own, size_t bytes) {
  const int best = smallest_hole(own, bytes);
  if (best < 0) {
    own->top += bytes;
    return own->top - bytes;
  }
  const hole taken = own->holes[best];
  own->holes[best] = (hole){taken.start + bytes, taken.bytes - bytes};
  if (taken.bytes == bytes) {
    remove_hole(own, best);
  }
  return taken.start;
}

static void release(heap *own, hole freed) {
  int place = 0;
  while (place < own->count) {
    const hole other = own->holes[place];
    if (other.start + other.bytes == freed.start || freed.start + freed.bytes == other.start) {
      freed =
          (hole){other.start < freed.start ? other.start : freed.start, other.bytes + freed.bytes};
      remove_hole(own, place);
    } else if (other.start < freed.start) {
      place++;
    } else {
      break;
    }
  }
  if (freed.start + freed.bytes == own->top) {
    own->top = freed.start;
    return;
  }
  memmove(&own->holes[place + 1], &own->holes[place],
          (size_t)(own->count++ - place) * sizeof(hole));
  own->holes[place] = freed;
  if (own->count > MOST_HOLES) {
    remove_hole(own, smallest_hole(own, 0));
  }
}

static void note_use(owi_graph *graph, owi_id node, owi_id value, void *job) {
  (void)job;
  size_t offset = 0;
  owi_graph_value *host = &graph->values[owi_host_of(graph, value, &offset)];
  host->last_user = node;
  host->is_live = true;
}

static void release_if_spent(owi_graph *graph, owi_id node, owi_id value, void *job) {
  size_t offset = 0;
  const owi_id id = owi_host_of(graph, value, &offset);
  owi_graph_value *host = &graph->values[id];
  if (is_in_scratch(graph, id) && host->last_user == node && host->bytes > 0) {
    release(job, (hole){host->offset, owi_whole_lines(host->bytes)});
    host->last_user = OWI_NO_ID;
  }
}

static void plan_scratch(owi_graph *graph) {
  heap own = {0};
  for (owi_id id = 0; id < graph->node_count; id++) {
    if (!graph->nodes[id].runs) {
      continue;
    }
    OWI_EACH_USE(use, &graph->nodes[id]) {
      owi_graph_value *value = &graph->values[use->value];
      if (value->producer == id && value->is_live && value->host == use->value &&
          is_in_scratch(graph, use->value) && value->bytes > 0) {
        value->offset = allocate(&own, owi_whole_lines(value->bytes));
      }
      if (own.top > MOST_SCRATCH_BYTES) {
        owi_fail(&graph->call, OW_ERROR_OVERFLOW, "its scratch does not fit in memory");
        return;
      }
    }
    graph->scratch_bytes = own.top > graph->scratch_bytes ? own.top : graph->scratch_bytes;
    visit_memory(graph, id, release_if_spent, &own);
  }
}

void owi_place_values(owi_graph *graph) {
  find_passes(graph);
  for (owi_id id = 0; id < graph->node_count; id++) {
    if (graph->nodes[id].runs) {
      share_memory(graph, &graph->nodes[id]);
    }
  }
  for (owi_id id = 0; id < graph->node_count; id++) {
    if (graph->nodes[id].runs) {
      visit_memory(graph, id, note_use, NULL);
    }
  }
  plan_scratch(graph);
}
