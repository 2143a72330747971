// A dataflow is what a box computes: loads, casts, maps, reductions and stores, each after its
// inputs. Every value is computed only along the axes on which it varies.
#ifndef OPWEAVE_LOWER_DATAFLOW_H
#define OPWEAVE_LOWER_DATAFLOW_H

#include "lower/lookup.h"

#define OWI_MAX_NODES 96

// Stands for no node.
#define OWI_NO_NODE UINT8_MAX

typedef enum owi_node_kind {
  OWI_CONSTANT,
  OWI_LOAD,
  OWI_GATHER,  // A load that lookups displace.
  OWI_COUNTER, // An affine int64: its memory's address is no address, but the value.
  OWI_CAST,
  OWI_MAP,
  OWI_SELECT,   // Its first input or its second, by a third or else by the sign of its counter.
  OWI_JOIN,     // The input that its counter names. That moves along one axis, which stays whole.
  OWI_REDUCE,   // If it locates, its memory counts the positions,
  OWI_POSITION, // and this follows it.
  OWI_STORE
} owi_node_kind;

typedef struct owi_node {
  uint8_t kind;
  uint8_t dtype;
  uint8_t input_count;
  uint8_t variant; // Of its map or reducer.
  owi_operand *memory;
  union {
    const owi_map *map;
    const owi_reducer *reducer;
    // Of a select or a join. The operands of the tile are its result, its inputs and its counter.
    void (*merge)(owi_builder *builder, const owi_box *tile);
  };
  union {
    uint8_t inputs[OWI_MAX_ARGUMENTS];
    owi_element constant;
    ptrdiff_t scales[OWI_MAX_LOOKUPS]; // Of a gather, by lookup.
  };
  uint16_t reduced; // The axes of a reduction.

  // Worked out in lowering.
  uint16_t axes;    // Those along which it varies.
  uint8_t uses;     // With none, a value is not computed.
  uint8_t last_use; // The last node that reads it.
  uint8_t home;     // A store whose memory it can be computed in, or OWI_NO_NODE.
  uint8_t phase;    // The node for which it is being computed. See evaluate.h.
  uint8_t holder;   // The node whose memory holds it, or OWI_NO_NODE if scratch does:
  uint16_t offset;  // there,
  uint16_t bytes;   // in a buffer of this size, until another value takes that over.
} owi_node;

typedef struct owi_dataflow {
  owi_box box; // Its operands are the memory of the nodes, and the indices of the lookups.
  owi_node *nodes;
  int count;
  owi_operand *arguments; // Room for the operands of any of its kernels.
  owi_axes reduced;       // By any node. It is worked out in lowering.

  // For gathers. Ops that have none leave the function NULL, and so link no code for them.
  owi_gatherer *lower_gather;
  const owi_lookup *lookups;
  owi_operand *indices[OWI_MAX_LOOKUPS]; // NULL for those that no gather uses.
} owi_dataflow;

// Orders and merges the axes of a box with no roles yet, and finds each node's `axes` and `uses`.
void owi_simplify_dataflow(owi_dataflow *flow);

// No store writes an element twice, or has a value that varies where it does not. No result of a
// reduction, of which there are at most 32, varies along an axis of another. It is rewritten.
void owi_lower_dataflow(owi_builder *builder, owi_dataflow *flow);

#endif
