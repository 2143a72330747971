// The engine moves data for every op. It is given loop nests that are already proven in bounds,
// so nothing here can fail. It touches no byte outside the span of an operand's elements, and
// writes only the elements themselves. Pointers need no alignment.
#ifndef OPWEAVE_ENGINE_ENGINE_H
#define OPWEAVE_ENGINE_ENGINE_H

#include "common/element.h"
#include <opweave/context.h>

// The deepest loop nest. Deeper ones reach the engine in several parts. Two axes are spare, for
// splitting others, unless the stack is short.
#define OWI_SPARE_AXES (!OW_SIMD && OW_MAX_RANK >= 6 ? 0 : 2)
#define OWI_MAX_AXES (OW_MAX_RANK < 8 ? OW_MAX_RANK + OWI_SPARE_AXES : 10)

// The most moves in one owi_run_moves, and the most lookups in one owi_run_indexed.
#define OWI_MAX_MOVES (OW_SIMD ? 16 : 1)
#define OWI_MAX_LOOKUPS (OW_SIMD ? 5 : 2)

// One loop of a move. Strides are in bytes, and may be negative or zero.
typedef struct owi_axis {
  ptrdiff_t extent; // At least 1.
  ptrdiff_t to;
  ptrdiff_t from;
} owi_axis;

// For each point of `axes`, outermost first: one element is read, cast and written.
typedef struct owi_move {
  char *to;
  const char *from; // NULL for a fill: `value` is then the source, and the `from` strides are 0.
  ow_dtype to_dtype;
  ow_dtype from_dtype; // Equal to `to_dtype`, or both are among OWI_ARITHMETIC_DTYPES.
  int rank;            // May be 0.
  owi_axis axes[OWI_MAX_AXES];
  owi_element value;
} owi_move;

// Runs moves as if one after the other. No move writes an element twice, or reads what any of
// them writes, but a later one may overwrite an earlier one. Neighbours that interleave in memory
// are run together. `moves` is scratch: the engine rewrites it.
void owi_run_moves(const ow_context *context, owi_move *moves, size_t count);

// The same for the tiles of another job: on this thread, untraced, without casts, and on little
// stack.
void owi_run_nested(ow_isa isa, owi_move *moves, size_t count);

typedef struct owi_range {
  int64_t low;
  int64_t high; // Inclusive.
} owi_range;

// An array of indices that displaces a move: at each point, the index found there, plus `wrap` if
// it is negative, times `to` and `from` is added to the move's pointers. Only those sums are
// known to be in bounds, so they are formed in wrapping arithmetic.
typedef struct owi_lookup {
  const char *indices;
  bool wide;                       // int64, or else int32.
  ptrdiff_t strides[OWI_MAX_AXES]; // Of `indices`, in bytes, along each axis of the move.
  owi_range range;                 // Holds every index, as owi_scan_indices' result does.
  int64_t wrap;                    // Not negative.
  ptrdiff_t to;
  ptrdiff_t from;
} owi_lookup;

typedef enum owi_write {
  OWI_WRITE_ONCE,     // No element is written twice, so any order will do.
  OWI_WRITE_IN_ORDER, // Points may collide; the last in the order of the axes wins.
  OWI_ADD_IN_ORDER    // Each is cast, then added, in the order of the axes.
} owi_write;

// Runs a move that has lookups, or writes whose order matters, or both. Its arguments are scratch.
void owi_run_indexed(const ow_context *context, owi_move *move, owi_lookup *lookups, size_t count,
                     owi_write write);

// The least and greatest index that `lookup` holds over `extents`, before any wrapping.
owi_range owi_scan_indices(const ow_context *context, const owi_lookup *lookup,
                           const ptrdiff_t *extents, int rank);

// Whether each point of a move is chosen. With a `mask`, it is if the byte at
// mask + sum(coordinate * strides) is not zero. Without, it is if start + sum(coordinate * strides)
// is not negative; that sum does not overflow at any point.
typedef struct owi_condition {
  const unsigned char *mask;
  ptrdiff_t start;
  ptrdiff_t strides[OWI_MAX_AXES];
} owi_condition;

// Writes each element once: from `chosen` where the condition holds and from `other` elsewhere.
// The two moves differ only in their sources, both of which can be read at every point. A source
// may be the destination itself, element for element. The arguments are scratch.
void owi_run_select(const ow_context *context, owi_condition *condition, owi_move *chosen,
                    owi_move *other);

#endif
