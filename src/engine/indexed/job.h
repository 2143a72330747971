// An indexed move, as it is planned and then run.
#ifndef OPWEAVE_ENGINE_INDEXED_JOB_H
#define OPWEAVE_ENGINE_INDEXED_JOB_H

#include "engine/indexed/sweep.h"
#include "kernels/indexed/pick.h"
#include "kernels/strided/kernels.h"

// The sweep's operands after OWI_TO and OWI_FROM are the indices of the lookups.
#define OWI_FIRST_LOOKUP 2

// The most offsets and shifts that a tile can work out in advance, and the bytes that it can stage.
#define OWI_TILE_OFFSETS (OW_SIMD ? 384 : 16)
#define OWI_TILE_SHIFTS (OW_SIMD ? 64 : 4)
#define OWI_TILE_BYTES (OW_SIMD ? 1024 : 64)

// How lookups, each a bit here, displace the source or the destination of a tile.
typedef struct owi_pick_side {
  unsigned lookups;  // All that do. Those in neither set below move the whole tile.
  unsigned varying;  // These give the kernel its indices,
  unsigned shifting; // and these, which vary only from row to row, its shifts.
  bool direct;       // The kernel reads the one varying lookup itself, and not a sum of offsets.
  owi_pick_kernel *kernel;
} owi_pick_side;

typedef struct owi_indexed_job {
  owi_sweep sweep;
  const owi_lookup *lookups;
  ow_isa isa;
  ow_dtype dtypes[2]; // These two are indexed by OWI_TO and OWI_FROM.
  owi_pick_side sides[2];
  bool adds;
  bool ordered;    // Points may collide,
  bool apart;      // but not across loops that move the destination.
  size_t bytes;    // In an element of the destination, after a contiguous row is folded into one.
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

// Whether two points can collide only if they are at the same place on every loop that moves the
// destination. Such loops can then be reordered and split between threads.
bool owi_moving_loops_are_apart(const owi_indexed_job *job);

// Chooses the kernels of a job whose loops are merged, sizes its tiles, and names the result.
owi_visit *owi_choose_tiles(owi_indexed_job *job, const char **name);

// The instruction set's own kernel for elements of `bytes`, or NULL if it has none.
owi_pick_kernel *owi_choose_run_pick(ow_isa isa, bool scatter, size_t bytes);

// A side of a tile, moved by the lookups that are constant over it.
owi_plane owi_displaced_plane(const owi_indexed_job *job, const owi_tile *tile, int side);

// The arguments of the kernel of `side`, but for its indices unless it is direct. They may point
// to `shifts`, which has room for OWI_TILE_SHIFTS.
owi_picks owi_picks_between(const owi_indexed_job *job, const owi_tile *tile, int side,
                            const owi_plane *to, const owi_plane *from, uintptr_t *shifts);

// The ways to run a tile, each an owi_visit of an owi_indexed_job.
owi_visit owi_tile_by_kernel;   // Only one side has a kernel, which does everything.
owi_visit owi_tile_by_columns;  // The same for a dense gather whose rows share their indices.
owi_visit owi_tile_by_stages;   // Gathers, casts and scatters, in turn, through buffers.
owi_visit owi_tile_as_strided;  // No lookup varies within a tile.
owi_visit owi_tile_interleaved; // Nor within each of at most OWI_FEW_COLUMNS columns.

#endif
