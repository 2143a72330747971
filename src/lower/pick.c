#include "lower/pick.h"

#include "common/compiler.h"
#include "lower/columns.h"
#include "lower/offsets.h"
#include "lower/stage.h"
#include "lower/tables.h"
#include "lower/tile.h"

// A point costs at least as much as copying this many bytes in bulk.
#define POINT_WORK 8

// The points in a tile that repay a kernel that copies.
#define DISPLACED_POINTS 128

// The rows that repay making tables for a few columns.
#define MANY_ROWS 256

// A gather of columns passes over its tile in several strips, so that should stay in the cache.
#define STRIP_COLUMNS 2048
#define STRIP_TILE_BYTES ((ptrdiff_t)192 * 1024)

// The contiguous elements that repay a call of a kernel that casts or adds them.
#define ROW_KERNEL_LEAST 8

// The most offsets, and shifts, that a tile lists along its rows and columns.
#define TILE_OFFSETS ((ptrdiff_t)(OWI_SCRATCH_BYTES(OWI_SMALL_SCRATCH) * 3 / 4 / sizeof(int64_t)))
#define TILE_SHIFTS (TILE_OFFSETS / 6)

// The longest row that a constant source is repeated over.
#define PATTERN_BYTES ((ptrdiff_t)OWI_SCRATCH_BYTES(OWI_SMALL_SCRATCH) / 8)

// How lookups, each a bit here, displace the source or the destination.
typedef struct side_picks {
  unsigned varying;  // These give the kernel its indices,
  unsigned shifting; // and these, which do not vary along a row, its shifts.
  bool direct;       // The kernel reads the one varying lookup itself, and not a list of offsets.
  owi_pick_kernel *kernel; // NULL if this side needs none.
  const char *name;
} side_picks;

typedef struct job {
  owi_indexed *move;
  owi_tiling tiling;
  ow_isa isa;
  side_picks sides[2];
  size_t bytes;    // In an element of the destination, after a contiguous row is folded into one.
  owi_picks picks; // What is the same for every tile.
  owi_routine *routine; // One from columns.h, or NULL.
  ptrdiff_t pattern;    // How often each tile repeats a constant source, to make a row of it; or 0.
  ow_dtype from_dtype;  // That of the constant.
} job;

// Axes, counted from the innermost.
enum { COLUMNS = 1, ROWS, PLANES };

static ptrdiff_t extent_of(const owi_box *box, int axis) {
  return box->extents[box->rank - axis];
}

static ptrdiff_t stride_of(const owi_box *box, int operand, int axis) {
  return box->operands[operand].strides[box->rank - axis];
}

static unsigned lookups_along(const owi_box *box, int axis) {
  return owi_lookups_along(box, box->rank - axis);
}

static ptrdiff_t width_of(const owi_box *box, owi_side side) {
  return owi_bytes_of(box->operands[side].dtype);
}

static bool casts(const owi_box *box) {
  return box->operands[OWI_TO].dtype != box->operands[OWI_FROM].dtype;
}

static bool is_folded(const job *own) {
  return own->picks.length != 0;
}

static unsigned lookups_of(const owi_indexed *move, owi_side side) {
  unsigned lookups = 0;
  for (int k = 0; k < move->box.count - OWI_FIRST_LOOKUP; k++) {
    lookups |= (unsigned)(owi_scale_of(&move->lookups[k], side) != 0) << k;
  }
  return lookups;
}

// ---- The steps of a tile

_Static_assert(OWI_STEP_BYTES(4, sizeof(owi_picking)) <= OWI_INDEXED_ARENA_BYTES,
               "no room to pick");

static void run_picks(char *const *at, const void *parameters) {
  const owi_picking *own = parameters;
  owi_picks picks = own->picks;
  owi_address_picks(&picks, at, own->has_shifts);
  own->kernel(&picks);
}

static owi_pick_loop pick_loop(const owi_box *box, int axis) {
  return (owi_pick_loop){extent_of(box, axis), stride_of(box, OWI_TO, axis),
                         stride_of(box, OWI_FROM, axis), stride_of(box, OWI_FIRST_LOOKUP, axis)};
}

static void pick(owi_builder *builder, const owi_box *tile, const job *own, owi_side side,
                 const owi_operand *to, const owi_operand *from) {
  const side_picks *how = &own->sides[side];
  const owi_lookup *lookups = own->move->lookups;
  const int direct = how->direct ? __builtin_ctz(how->varying) : 0;
  const size_t scratch_used = builder->scratch_used;
  owi_operand operands[] = {
      *to,
      *from,
      how->direct ? tile->operands[OWI_FIRST_LOOKUP + direct]
                  : owi_list_offsets_of(builder, tile, lookups, how->varying, side, 0),
      {.dtype = OW_INT64},
  };
  if (how->shifting != 0) {
    operands[3] =
        owi_list_offsets_of(builder, tile, lookups, how->shifting, side, 1U << (tile->rank - ROWS));
  }
  const owi_box box = owi_sub_box(tile, OWI_ALL_AXES, operands, how->shifting != 0 ? 4 : 3);
  owi_picking picking = {.picks = own->picks,
                         .kernel = how->kernel,
                         .has_shifts = how->shifting != 0,
                         .planes = {.extent = 1},
                         .isa = own->isa,
                         .wide = operands[OWI_FIRST_LOOKUP].dtype == OW_INT64,
                         .width = (ptrdiff_t)own->bytes};
  picking.picks.scale = how->direct ? owi_scale_of(&lookups[direct], side) : 1;
  picking.picks.rows = pick_loop(&box, ROWS);
  picking.picks.columns = pick_loop(&box, COLUMNS);
  owi_kernel_call call = {how->name, own->routine != NULL ? own->routine : run_picks,
                          ROWS,      own->bytes,
                          &picking,  sizeof picking};
  if (!OW_SMALL_STACK && own->routine == owi_gather_columns) {
    const owi_vector_kernels *vectors = owi_vectors_of(own->isa);
    if (lookups_along(tile, PLANES) == 0) {
      picking.planes = pick_loop(&box, PLANES);
      call.depth = PLANES;
    }
    const ptrdiff_t rows = picking.planes.extent * picking.picks.rows.extent;
    if (owi_permutes_bytes(vectors) && rows >= 32) {
      picking.groups = vectors->gather_groups;
    }
    if (vectors != NULL && own->bytes == sizeof(int32_t)) {
      picking.words = rows >= 4 ? vectors->gather_words : NULL;
    } else if (vectors != NULL && own->bytes <= OWI_WIDEST_LOCAL &&
               rows >= 4 + 2 * picking.picks.scale) {
      picking.local = vectors->gather_locally;
    }
  }
  owi_add_call(builder, &box, &call);
  builder->scratch_used = scratch_used;
}

static OWI_NOINLINE owi_address repeat_constant(owi_builder *builder, const job *own,
                                                const owi_operand *from) {
  const owi_box row = {.rank = 1, .extents = {own->pattern}};
  const owi_operand pattern = owi_take_buffer(builder, &row, OWI_ALL_AXES, from->dtype);
  owi_transfer(builder, &row, &pattern, &(owi_operand){.at = from->at, .dtype = own->from_dtype});
  return pattern.at;
}

// Gathers, casts and scatters, through buffers where there is more than one of those to do.
static void pick_tile(owi_builder *builder, const owi_box *tile, void *given) {
  const job *own = given;
  const owi_operand *to = &tile->operands[OWI_TO];
  owi_operand source = tile->operands[OWI_FROM];
  const bool scatters = own->sides[OWI_TO].kernel != NULL;
  const bool needs_cast = casts(tile) && !is_folded(own);
  if (own->pattern > 0) {
    source.at = repeat_constant(builder, own, &source);
  }
  if (own->sides[OWI_FROM].kernel != NULL) {
    if (!scatters && !needs_cast) {
      pick(builder, tile, own, OWI_FROM, to, &source);
      return;
    }
    const owi_operand gathered = owi_take_buffer(builder, tile, OWI_ALL_AXES, source.dtype);
    pick(builder, tile, own, OWI_FROM, &gathered, &source);
    source = gathered;
  }
  if (!scatters) {
    owi_transfer(builder, tile, to, &source);
    return;
  }
  if (needs_cast) {
    owi_stage(builder, tile, &source, 0, to->dtype);
  }
  pick(builder, tile, own, OWI_TO, to, &source);
}

static void displace_tile(owi_builder *builder, const owi_box *tile, void *own) {
  owi_lower_displaced(builder, tile, ((const job *)own)->move->lookups);
}

// ---- Elements

static void copy_row(char *restrict to, const char *restrict from, size_t count) {
  memcpy(to, from, count);
}

static owi_adders adders_of(const job *own) {
  const owi_vector_kernels *vectors = owi_vectors_of(own->isa);
  const ow_dtype dtype = own->move->box.operands[OWI_TO].dtype;
  return vectors != NULL ? vectors->find_adders(dtype) : owi_find_adders_portable(dtype);
}

// Has a constant source that fills short rows repeated, so that they can be folded.
static void spread_constant(job *own) {
  const owi_indexed *move = own->move;
  const owi_box *box = &move->box;
  const ptrdiff_t columns = extent_of(box, COLUMNS);
  const ptrdiff_t width = width_of(box, OWI_TO);
  owi_operand *from = &box->operands[OWI_FROM];
  if (move->apart && stride_of(box, OWI_TO, COLUMNS) == width && columns <= PATTERN_BYTES / width &&
      (!move->adds || columns >= ROW_KERNEL_LEAST) && lookups_along(box, COLUMNS) == 0 &&
      lookups_of(move, OWI_FROM) == 0 && owi_axes_along(box, from) == 0) {
    own->pattern = columns;
    own->from_dtype = from->dtype;
    from->dtype = box->operands[OWI_TO].dtype;
    from->strides[box->rank - COLUMNS] = width;
  }
}

// Makes one element of a contiguous row that no lookup varies along, if a kernel can move it.
static void fold_row(job *own) {
  const owi_indexed *move = own->move;
  owi_box *box = &own->move->box;
  const size_t columns = (size_t)extent_of(box, COLUMNS);
  if (lookups_along(box, COLUMNS) != 0 ||
      stride_of(box, OWI_TO, COLUMNS) != width_of(box, OWI_TO) ||
      stride_of(box, OWI_FROM, COLUMNS) != width_of(box, OWI_FROM) ||
      (lookups_of(move, OWI_FROM) != 0 && (lookups_of(move, OWI_TO) != 0 || move->adds))) {
    return;
  }
  const ow_dtype dtype = box->operands[OWI_TO].dtype;
  const size_t bytes = columns * owi_width(dtype);
  if (!casts(box) && !move->adds) {
    own->picks.length = bytes;
    own->picks.row_kernel = bytes > OWI_LONGEST_PICK ? copy_row : NULL;
  } else if (columns < ROW_KERNEL_LEAST || (casts(box) && move->adds)) {
    return;
  } else if (move->adds) {
    own->picks.length = columns;
    own->picks.row_kernel = adders_of(own).row;
  } else {
    const owi_link link = owi_first_link(own->isa, dtype, box->operands[OWI_FROM].dtype);
    if (link.dtype != dtype) {
      return;
    }
    own->picks.length = columns;
    own->picks.row_kernel = link.kernel;
  }
  own->bytes = bytes;
  box->extents[box->rank - COLUMNS] = 1;
  owi_merge_box(box, PLANES);
}

// ---- Kernels and tiles

static ptrdiff_t tile_extent(const job *own, int axis) {
  const owi_box *box = &own->move->box;
  const ptrdiff_t most = own->tiling.most[box->rank - axis];
  return most > 0 ? most : extent_of(box, axis);
}

static void limit_tiles(job *own, int axis, ptrdiff_t most) {
  own->tiling.most[own->move->box.rank - axis] = owi_least(tile_extent(own, axis), most);
}

// Whether neighbours along a row are far apart in the source, and those down a column are nearer.
static bool is_transposed(const owi_box *box) {
  const ptrdiff_t across = owi_length(stride_of(box, OWI_FROM, COLUMNS));
  return across >= OWI_LINE && owi_length(stride_of(box, OWI_FROM, ROWS)) < across;
}

// Whether tiles can be large enough for plain copies. If so, it sizes them.
static bool choose_displaced(job *own) {
  const owi_indexed *move = own->move;
  const owi_box *box = &move->box;
  const ptrdiff_t columns = extent_of(box, COLUMNS);
  const ptrdiff_t rows = extent_of(box, ROWS);
  const bool has_plain_rows = lookups_along(box, ROWS) == 0 && stride_of(box, OWI_TO, ROWS) != 0;
  if (move->adds || !move->apart || move->is_nested || casts(box) || is_folded(own) ||
      lookups_along(box, COLUMNS) != 0 || stride_of(box, OWI_TO, COLUMNS) == 0) {
    return false;
  }
  if (has_plain_rows) {
    return columns >= DISPLACED_POINTS / rows;
  }
  if (columns < DISPLACED_POINTS || is_transposed(box)) {
    return false;
  }
  limit_tiles(own, ROWS, 1);
  return true;
}

static void choose_kernel(job *own, owi_side side) {
  const owi_box *box = &own->move->box;
  const owi_vector_kernels *vectors = owi_vectors_of(own->isa);
  side_picks *chosen = &own->sides[side];
  const bool scatter = side == OWI_TO;
  const size_t bytes = is_folded(own) ? own->bytes : (size_t)width_of(box, side);
  const bool adds = scatter && own->move->adds;
  const bool fixed =
      own->picks.row_kernel == NULL && !adds && bytes <= 16 && (bytes & (bytes - 1)) == 0;

  const bool single = chosen->varying != 0 && (chosen->varying & (chosen->varying - 1)) == 0;
  const owi_lookup *lookup = single ? &own->move->lookups[__builtin_ctz(chosen->varying)] : NULL;
  const bool narrow = single && lookup->indices.dtype != OW_INT64;
  chosen->direct = single && lookup->wrap == 0 && (!narrow || fixed);

  chosen->name = adds ? "scatter-add rows" : scatter ? "scatter rows" : "gather rows";
  if (vectors != NULL && !casts(box) && !adds && bytes >= OWI_VECTOR && bytes < OWI_HUGE_COPY) {
    chosen->kernel = vectors->pick_runs[side];
  } else if (own->picks.row_kernel != NULL) {
    chosen->kernel = owi_find_row_pick(scatter);
  } else if (adds) {
    chosen->kernel = adders_of(own).scatter;
    chosen->name = "scatter-add";
  } else if (fixed) {
    chosen->kernel = owi_find_fixed_pick(scatter, bytes, !(chosen->direct && narrow));
    chosen->name = scatter ? "scatter" : "gather";
  } else {
    chosen->kernel = owi_find_short_pick(scatter, bytes);
    chosen->name = scatter ? "scatter short rows" : "gather short rows";
  }
}

// Chooses how a side is displaced, and keeps what that lists within the scratch.
static void choose_side(job *own, owi_side side) {
  const owi_box *box = &own->move->box;
  side_picks *chosen = &own->sides[side];
  const unsigned lookups = lookups_of(own->move, side);
  const unsigned across = lookups & lookups_along(box, COLUMNS);
  chosen->varying = across != 0 ? across : lookups;
  chosen->shifting = lookups & ~chosen->varying;
  choose_kernel(own, side);
  if (chosen->shifting != 0) {
    limit_tiles(own, ROWS, TILE_SHIFTS);
  }
  if (!chosen->direct) {
    if (across != 0 && tile_extent(own, COLUMNS) > TILE_OFFSETS) {
      limit_tiles(own, COLUMNS, owi_even_block(extent_of(box, COLUMNS), TILE_OFFSETS));
      limit_tiles(own, ROWS, 64);
    }
    if ((chosen->varying & lookups_along(box, ROWS)) != 0) {
      limit_tiles(own, ROWS, TILE_OFFSETS / (across != 0 ? tile_extent(own, COLUMNS) : 1));
    }
  }
}

// The lookup of a side whose indices are contiguous along a row, and count its elements; or NULL.
static const owi_lookup *dense_lookup(const job *own, owi_side side) {
  const owi_box *box = &own->move->box;
  if (!own->sides[side].direct || own->bytes >= OWI_VECTOR || own->picks.row_kernel != NULL) {
    return NULL;
  }
  const int k = __builtin_ctz(own->sides[side].varying);
  const owi_lookup *lookup = &own->move->lookups[k];
  const ptrdiff_t bytes = (ptrdiff_t)own->bytes;
  const bool dense =
      stride_of(box, OWI_FIRST_LOOKUP + k, COLUMNS) == owi_bytes_of(lookup->indices.dtype) &&
      owi_scale_of(lookup, side) == bytes && stride_of(box, side, COLUMNS) == 0 &&
      stride_of(box, side == OWI_TO ? OWI_FROM : OWI_TO, COLUMNS) == bytes;
  return dense ? lookup : NULL;
}

// For a gather that is all that a move does.
static bool rows_share_indices(const job *own) {
  const owi_indexed *move = own->move;
  return !OW_SMALL_STACK && move->apart && own->sides[OWI_FROM].direct &&
         (lookups_along(&move->box, ROWS) & own->sides[OWI_FROM].varying) == 0;
}

static bool has_few_columns(const job *own) {
  const owi_box *box = &own->move->box;
  return owi_vectors_of(own->isa) != NULL && rows_share_indices(own) && !own->move->is_nested &&
         own->sides[OWI_FROM].shifting == 0 && own->bytes < OWI_VECTOR && !casts(box) &&
         extent_of(box, COLUMNS) <= OWI_FEW_COLUMNS && extent_of(box, ROWS) >= MANY_ROWS &&
         stride_of(box, OWI_TO, COLUMNS) > 0 && stride_of(box, OWI_TO, ROWS) > 0;
}

// For the one kernel of a move whose lookup is dense.
static void tune_dense_picks(job *own, owi_side side, const owi_lookup *lookup) {
  const owi_box *box = &own->move->box;
  const ptrdiff_t columns = extent_of(box, COLUMNS);
  const ptrdiff_t bytes = (ptrdiff_t)own->bytes;

  // Picks all over a row defeat the processor's prefetcher, so the next row is fetched in order.
  const uint64_t span =
      ((uint64_t)lookup->range.high - (uint64_t)lookup->range.low + 1) * own->bytes;
  const uint64_t step = span / ((uint64_t)columns / OWI_PICK_GROUP + 1) + 1;
  if (stride_of(box, side, ROWS) != 0 && step <= 2 * (uint64_t)OWI_LINE) {
    own->picks.ahead = (ptrdiff_t)((uintptr_t)stride_of(box, side, ROWS) +
                                   (uintptr_t)lookup->range.low * own->bytes);
    own->picks.ahead_step = (ptrdiff_t)step;
  }

  if (side == OWI_FROM && rows_share_indices(own) && columns * bytes >= OWI_VECTOR) {
    own->routine = owi_gather_columns;
    own->sides[side].name = "gather columns";
    limit_tiles(own, COLUMNS, owi_even_block(columns, STRIP_COLUMNS));
    own->tiling.most_points = STRIP_TILE_BYTES / bytes;
  }
}

static void choose_picks(job *own) {
  const owi_indexed *move = own->move;
  const owi_box *box = &move->box;
  if (is_transposed(box)) {
    limit_tiles(own, COLUMNS, 64);
  }
  const bool needs_cast = casts(box) && !is_folded(own);
  const bool gathers = lookups_of(move, OWI_FROM) != 0;
  const bool scatters =
      lookups_of(move, OWI_TO) != 0 || move->adds || !gathers || (move->ordered && needs_cast);
  if (gathers) {
    choose_side(own, OWI_FROM);
  }
  if (scatters) {
    choose_side(own, OWI_TO);
  }
  const owi_side side = scatters ? OWI_TO : OWI_FROM;
  if (OWI_LEAN || needs_cast || gathers == scatters) {
    return;
  }
  if (gathers && has_few_columns(own)) {
    own->routine = owi_gather_interleaved;
    own->sides[side].name = "interleaved columns";
  } else if (dense_lookup(own, side) != NULL) {
    tune_dense_picks(own, side, dense_lookup(own, side));
  }
}

void owi_lower_picks(owi_builder *builder, owi_indexed *move) {
  const owi_box *box = &move->box;
  job own = {.move = move, .isa = builder->isa, .bytes = (size_t)width_of(box, OWI_TO)};
  if (!OWI_LEAN) {
    spread_constant(&own);
  }
  fold_row(&own);
  owi_tiling *tiling = &own.tiling;
  tiling->job = &own;
  tiling->body = choose_displaced(&own) ? displace_tile : pick_tile;
  if (tiling->body == pick_tile) {
    choose_picks(&own);
  }

  // A tile that has only some of a plane finishes that before it goes on to the next.
  const bool cuts_planes = tile_extent(&own, ROWS) < extent_of(box, ROWS) ||
                           tile_extent(&own, COLUMNS) < extent_of(box, COLUMNS);
  for (int d = 0; cuts_planes && d <= box->rank - PLANES; d++) {
    tiling->most[d] = 1;
  }
  if (move->ordered) {
    tiling->in_order = move->apart ? ~owi_axes_along(box, &box->operands[OWI_TO]) : OWI_ALL_AXES;
  }
  tiling->scratch = OWI_SMALL_SCRATCH;
  if (move->is_nested) {
    tiling->least_points = 64;
  } else {
    tiling->point_work = own.bytes > POINT_WORK ? own.bytes : POINT_WORK;
    tiling->fits_threads = true;
  }
  owi_tile(builder, box, tiling);
}
