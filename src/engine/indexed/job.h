// An indexed move, as indexed.c plans it and tiles.c runs it.
#ifndef OPWEAVE_ENGINE_INDEXED_JOB_H
#define OPWEAVE_ENGINE_INDEXED_JOB_H

#include "engine/indexed/sweep.h"
#include "kernels/indexed/pick.h"

// The sweep's operands after OWI_TO and OWI_FROM are the indices of the lookups.
#define OWI_FIRST_LOOKUP 2

// The most offsets that a tile can work out in advance, and the bytes that it can stage.
#define OWI_TILE_OFFSETS (OW_SIMD ? 512 : 16)
#define OWI_TILE_BYTES (OW_SIMD ? 1024 : 64)

// How lookups displace the source or the destination. Those that are constant over a tile move its
// origin. If just one other is left, and it is simple, the kernel reads its indices; otherwise they
// are summed into offsets first.
typedef struct owi_pick_side {
  unsigned lookups; // A bit for each that displaces this side.
  unsigned varying; // Those of them that vary within a tile.
  bool direct;
  owi_pick_kernel *kernel;
} owi_pick_side;

typedef struct owi_indexed_job {
  owi_sweep sweep;
  const owi_lookup *lookups;
  ow_isa isa;
  ow_dtype dtypes[2]; // These two are indexed by OWI_TO and OWI_FROM.
  owi_pick_side sides[2];
  owi_picks picks; // What is the same for every tile.
} owi_indexed_job;

static inline ptrdiff_t owi_scale_of(const owi_lookup *lookup, int side) {
  return side == OWI_TO ? lookup->to : lookup->from;
}

// A bit for each lookup that varies along a loop.
static inline unsigned owi_lookups_along(const owi_sweep *sweep, int loop) {
  unsigned lookups = 0;
  for (int k = OWI_FIRST_LOOKUP; k < sweep->operands; k++) {
    lookups |= (unsigned)(sweep->loops[loop].strides[k] != 0) << (k - OWI_FIRST_LOOKUP);
  }
  return lookups;
}

// A range that holds every index of `lookup` after wrapping.
owi_range owi_wrapped_range(const owi_lookup *lookup);

// Whether two points can collide only if they are at the same place on every loop that moves the
// destination. Such loops can then be reordered and split between threads.
bool owi_moving_loops_are_apart(const owi_indexed_job *job);

// The ways to run a tile, each an owi_visit of an owi_indexed_job.
owi_visit owi_tile_by_kernel;  // Only one side has a kernel, which does everything.
owi_visit owi_tile_by_runs;    // A dense gather, which copies runs of consecutive indices whole.
owi_visit owi_tile_by_stages;  // Gathers, casts and scatters, in turn, through buffers.
owi_visit owi_tile_as_strided; // No lookup varies within a tile.

#endif
