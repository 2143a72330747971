// Derives a stitch from strides. Unaligned stores are what short rows cost most, so a step gathers
// its pieces in registers, for as many columns as fit, and stores two vectors.
#include "common/compiler.h"
#include "lower/tables.h"

#include <string.h>

// About what it costs to work out a stitch.
#define BUILDING_CYCLES 600

// Sources are counted from the lowest byte that a step can read, in 16 bits, which compilers
// vectorise. This stands for that of a byte that is filled, or that a window serves already.
#define SERVED INT16_MAX

// The bytes of a step, but for those of its body.
typedef struct step {
  const owi_piece *pieces;
  size_t count;
  ptrdiff_t period;
  ptrdiff_t bytes;
  owi_span readable;
  ptrdiff_t listed;
  int16_t sources[OWI_STITCH_BYTES];
  char fill[OWI_STITCH_BYTES];
  owi_stitch_body body;
} step;

static bool is_dense(const owi_nest *pattern) {
  ptrdiff_t bytes = pattern->width;
  for (int d = pattern->rank - 1; d >= 0; bytes *= pattern->axes[d--].extent) {
    if (pattern->axes[d].to != bytes) {
      return false;
    }
  }
  return true;
}

// What the pieces write in a column, or 0 unless that is one stretch and their sources keep in
// step.
static ptrdiff_t column_bytes(const owi_piece *pieces, size_t count, const owi_piece *lead) {
  ptrdiff_t bytes = 0;
  for (const owi_piece *piece = pieces; piece < pieces + count; piece++) {
    if (piece->anchors[OWI_TO] != 0 || piece->to != bytes || !is_dense(&piece->pattern) ||
        (piece->fill == NULL && piece->anchors[OWI_FROM] != lead->anchors[OWI_FROM])) {
      return 0;
    }
    bytes += owi_nest_bytes(&piece->pattern);
  }
  return bytes;
}

// Finds what a step can read: its sources' spans, which must touch. False if that will not do.
static bool find_readable(step *s, const owi_piece *lead) {
  s->readable = (owi_span){lead->from, lead->from};
  for (const owi_piece *piece = lead; piece < s->pieces + s->count; piece++) {
    if (piece->fill == NULL) {
      owi_span own = owi_span_of(&piece->pattern, piece->from, OWI_FROM);
      owi_stretch_span(&own, (s->period - 1) * piece->columns.from);
      if (own.low > s->readable.high || s->readable.low > own.high) {
        return false;
      }
      s->readable = owi_join_spans(s->readable, own);
    }
  }
  const ptrdiff_t length = s->readable.high - s->readable.low;
  return length >= OWI_LANE && length < SERVED;
}

static void list_run(step *s, ptrdiff_t from, ptrdiff_t bytes) {
  int16_t *const sources = s->sources + s->listed;
  int16_t source = (int16_t)(from - s->readable.low);
  for (ptrdiff_t byte = 0; byte < bytes; byte++) {
    sources[byte] = source++;
  }
  s->listed += bytes;
}

// Lists an element. One that covers the middle of a long step becomes its body.
static bool list_element(step *s, ptrdiff_t from, ptrdiff_t width, const char *fill) {
  const ptrdiff_t first = s->listed;
  const ptrdiff_t middle = s->bytes - OWI_STITCH_BYTES;
  if (middle > 0 && s->body.bytes == 0 && first + width > OWI_VECTOR) {
    if (fill != NULL || width < OWI_LANE || first + width < OWI_VECTOR + middle) {
      return false;
    }
    s->body.bytes = owi_greatest(middle, OWI_LANE);
    s->body.to = owi_least(OWI_VECTOR, first + width - s->body.bytes);
    s->body.from = from + s->body.to - first;
    const ptrdiff_t resumed = OWI_VECTOR - first + middle;
    list_run(s, from, OWI_VECTOR - first);
    list_run(s, from + resumed, width - resumed);
  } else if (fill == NULL) {
    list_run(s, from, width);
  } else {
    for (ptrdiff_t byte = 0; byte < width; byte++, s->listed++) {
      s->sources[s->listed] = SERVED;
      s->fill[s->listed] = fill[byte];
    }
  }
  return true;
}

static bool list_bytes(step *s, ptrdiff_t column_stride) {
  s->listed = 0;
  memset(s->fill, 0, sizeof s->fill);
  for (const owi_piece *piece = s->pieces; piece < s->pieces + s->count; piece++) {
    const owi_nest *pattern = &piece->pattern;
    if (pattern->rank > 0 && owi_nest_bytes(pattern) > OWI_STITCH_BYTES) {
      return false;
    }
    ptrdiff_t offsets[OWI_STITCH_BYTES];
    const ptrdiff_t elements = owi_list_offsets(offsets, pattern->axes, pattern->rank, OWI_FROM);
    for (ptrdiff_t e = 0; e < elements; e++) {
      if (!list_element(s, piece->from + offsets[e], pattern->width, piece->fill)) {
        return false;
      }
    }
  }
  // The columns that are listed are doubled until the step is full.
  for (; s->period > 1 && s->listed < s->bytes; column_stride *= 2) {
    const ptrdiff_t count = owi_least(s->listed, s->bytes - s->listed);
    int16_t *const later = s->sources + s->listed;
    for (ptrdiff_t byte = 0; byte < count; byte++) {
      later[byte] =
          (int16_t)(s->sources[byte] == SERVED ? SERVED : s->sources[byte] + column_stride);
    }
    memcpy(s->fill + s->listed, s->fill, (size_t)count);
    s->listed += count;
  }
  return true;
}

static int16_t lowest_source(const int16_t *sources) {
  int16_t lowest = SERVED;
  OWI_KEEP_LOOP for (int byte = 0; byte < OWI_LANE; byte++) {
    lowest = (int16_t)(sources[byte] < lowest ? sources[byte] : lowest);
  }
  return lowest;
}

// Serves the listed bytes from `first` with a lane. Returns the layers that it takes, which may be
// too many.
static int plan_lane(owi_stitch *table, int lane, const step *s, ptrdiff_t first) {
  int16_t sources[OWI_LANE];
  memcpy(sources, s->sources + first, sizeof sources);
  memcpy(table->fill + lane * OWI_LANE, s->fill + first, OWI_LANE);
  const int16_t last_window = (int16_t)(s->readable.high - s->readable.low - OWI_LANE);
  int layers = 0;
  for (int layer = 0; layer < OWI_STITCH_LAYERS; layer++) {
    const int16_t lowest = lowest_source(sources);
    const int16_t window = (int16_t)(lowest < last_window ? lowest : last_window);
    char mask[OWI_LANE];
    OWI_KEEP_LOOP for (int byte = 0; byte < OWI_LANE; byte++) {
      const int16_t place = (int16_t)(sources[byte] - window);
      mask[byte] = (char)(place < OWI_LANE ? place : -1);
      sources[byte] = (int16_t)(place < OWI_LANE ? SERVED : sources[byte]);
    }
    table->windows[layer][lane] = s->readable.low + window;
    memcpy(table->masks[layer] + lane * OWI_LANE, mask, sizeof mask);
    layers += lowest != SERVED;
  }
  return layers + (lowest_source(sources) != SERVED);
}

static int count_lanes(const step *s) {
  return (int)owi_least(owi_greatest(owi_divide_up(s->bytes, OWI_LANE), 2), OWI_STITCH_LANES);
}

// Returns the layers that the step takes, which may be too many.
static int build(owi_stitch *table, step *s, const owi_piece *lead) {
  if (!find_readable(s, lead) || !list_bytes(s, lead->columns.from)) {
    return OWI_STITCH_LAYERS + 1;
  }
  table->period = s->period;
  table->bytes = s->bytes;
  table->body = s->body;
  const int lanes = count_lanes(s);
  int layers = 1;
  for (int lane = 0; lane < OWI_STITCH_LANES && layers <= OWI_STITCH_LAYERS; lane++) {
    // Lanes that are to spare repeat the last.
    const ptrdiff_t first =
        2 * lane < lanes ? lane * OWI_LANE : s->listed - owi_greatest(lanes - lane, 1) * OWI_LANE;
    layers = (int)owi_greatest(layers, plan_lane(table, lane, s, first));
  }
  return layers;
}

static ptrdiff_t estimate_cycles(const step *s, const owi_piece *lead, int layers) {
  const ptrdiff_t body = s->body.bytes == 0 ? 0 : 2 + 2 * s->body.bytes / OWI_VECTOR;
  const ptrdiff_t half_cycles = count_lanes(s) == 2 ? 4 + 3 * layers : 5 + 7 * layers + body;
  const ptrdiff_t steps = owi_divide_up(lead->columns.extent, s->period);
  return lead->rows.extent * (3 + steps * half_cycles / 2);
}

ptrdiff_t owi_try_joint_stitch(owi_copy *copy, const owi_piece *pieces, size_t count,
                               ptrdiff_t budget, ptrdiff_t runs) {
  const owi_piece *lead = pieces;
  while (lead->fill != NULL && lead < pieces + count - 1) {
    lead++;
  }
  const ptrdiff_t column = lead->fill == NULL ? column_bytes(pieces, count, lead) : 0;
  if (column == 0 || (lead->columns.extent > 1 && column > lead->columns.to)) {
    return budget;
  }
  const ptrdiff_t most = lead->columns.to == column ? OWI_STITCH_BYTES / column : 1;
  step s;
  s.pieces = pieces;
  s.count = count;
  s.period = owi_least(owi_greatest(most, 1), lead->columns.extent);
  s.bytes = s.period * column;
  s.body = (owi_stitch_body){0};
  if (s.bytes < OWI_LANE || estimate_cycles(&s, lead, 1) + BUILDING_CYCLES / runs >= budget) {
    return budget;
  }
  owi_stitch table;
  const int layers = build(&table, &s, lead);
  const ptrdiff_t cycles = estimate_cycles(&s, lead, layers);
  if (layers > (s.body.bytes != 0 ? 1 : OWI_STITCH_LAYERS) || cycles >= budget) {
    return budget;
  }
  *(owi_stitch *)copy->tables = table;
  copy->table_bytes = sizeof table;
  copy->name = count > 1 ? "joint stitch" : "stitch";
  copy->kernel = s.body.bytes != 0
                     ? copy->vectors->stitches->with_body
                     : copy->vectors->stitches->whole[count_lanes(&s) - 2][layers - 1];
  copy->block = (owi_block){.planes = {1, 0, 0}, .rows = lead->rows, .columns = lead->columns};
  copy->outer_rank = 0;
  return cycles;
}

ptrdiff_t owi_try_stitch(owi_copy *copy, ptrdiff_t budget, ptrdiff_t runs) {
  const owi_nest *nest = &copy->nest;
  for (int columns = nest->rank - 1; columns >= 0; columns--) {
    const owi_piece piece = owi_piece_at(nest, columns);
    if (owi_nest_bytes(&piece.pattern) > OWI_STITCH_BYTES) {
      break;
    }
    if (owi_length(piece.columns.from) >= OWI_LINE && owi_densest_source_axis(nest) < columns) {
      continue; // A transposition, which needs blocking.
    }
    const ptrdiff_t blocks = owi_count_points(nest->axes, columns - 1);
    const ptrdiff_t each = budget / blocks;
    const ptrdiff_t cycles = owi_try_joint_stitch(copy, &piece, 1, each, runs * blocks);
    if (cycles < each) {
      budget = cycles * blocks;
      owi_repeat_piece(copy, columns);
    }
  }
  return budget;
}
