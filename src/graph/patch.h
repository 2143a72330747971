// A patch is a box of a node's results, and the dataflow that computes it. The addresses of its
// loads and stores are offsets in the graph's values.
#ifndef OPWEAVE_GRAPH_PATCH_H
#define OPWEAVE_GRAPH_PATCH_H

#include "graph/graph.h"

// A value in more patches than this is stored.
#define OWI_MAX_PATCHES 64

// Its dataflow is simplified, and has only nodes that it uses.
struct owi_patch {
  owi_patch *next;
  owi_dataflow flow;
  owi_id *values; // For each operand; OWI_NO_ID for a counter.
  int size;       // Among OWI_PATCH_SIZES.
};

// A patch that is being written.
struct owi_draft {
  owi_patch patch;
  bool overflows;
  owi_node nodes[OWI_MAX_NODES];
  owi_operand operands[OWI_MAX_NODES];
  owi_id values[OWI_MAX_NODES];
};

typedef struct owi_patch_list {
  owi_patch *first;
  owi_patch *last;
  size_t count;
} owi_patch_list;

// A flag for each node of a patch.
typedef struct owi_node_set {
  bool has[OWI_MAX_NODES];
} owi_node_set;

// NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name.
#define OWI_EACH_NODE(node, patch)                 \
  for (const owi_node *node = (patch)->flow.nodes; \
       node < (patch)->flow.nodes + (patch)->flow.count; ++node)
// NOLINTEND(bugprone-macro-parentheses)

// The value that a load or a store is of.
static inline owi_id owi_value_id(const owi_patch *patch, const owi_node *node) {
  return node->memory != NULL ? patch->values[node->memory - patch->flow.box.operands] : OWI_NO_ID;
}

// The elements that a load or a store visits.
static inline ptrdiff_t owi_points_of(const owi_patch *patch, const owi_node *node) {
  return owi_volume(&patch->flow.box, node->axes);
}

// Empties the graph's draft, and gives it the extents of a box.
owi_draft *owi_start_draft(owi_graph *graph, const ptrdiff_t *extents, int rank);

// Adds a node whose inputs are the draft's, and copies its memory. Returns the draft's node for it,
// which is a constant if its inputs are, and an earlier one if that is the same.
uint8_t owi_draft_node(const owi_graph *graph, owi_draft *draft, owi_node node, owi_id value);

uint8_t owi_draft_cast(const owi_graph *graph, owi_draft *draft, uint8_t input, ow_dtype dtype);

// Adds those `nodes` of a patch of the draft's extents, or all with NULL.
void owi_draft_patch(const owi_graph *graph, owi_draft *draft, const owi_patch *patch,
                     const owi_node_set *nodes);

// Adds to `nodes` all that they are computed from.
void owi_add_sources(const owi_patch *patch, owi_node_set *nodes);

// Appends the draft to a list, unless it has no store. Returns why it cannot be lowered, or NULL.
const char *owi_keep_draft(owi_graph *graph, owi_patch_list *list);

void owi_append_patches(owi_patch_list *list, owi_patch_list more);

// Gives back the memory of a patch and of those after it.
void owi_drop_patches(owi_graph *graph, owi_patch *first);

// Whether a patch only copies, casts or fills.
bool owi_is_move(const owi_patch *patch);

#endif
