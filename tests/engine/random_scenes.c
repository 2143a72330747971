// Random moves of the kinds that ops make, and of some that they do not.
#include "common/compiler.h"
#include "common/dtype.h"
#include "engine/scene.h"

typedef struct layout {
  int rank;
  ow_dtype dtype;
  ptrdiff_t extents[SCENE_RANK];
  ptrdiff_t strides[SCENE_RANK];
} layout;

static bool one_in(scene *s, ptrdiff_t count) {
  return draw(s, count) == 0;
}

static ow_dtype draw_dtype(scene *s) {
  static const ow_dtype dtypes[] = {OW_UINT8, OW_INT8,    OW_INT16, OW_UINT16,    OW_INT32,
                                    OW_INT32, OW_FLOAT32, OW_INT64, OW_COMPLEX128};
  for (;;) {
    const ow_dtype dtype = dtypes[draw(s, OWI_COUNT(dtypes))];
    if (owi_dtype_in(dtype, OW_BUILT_DTYPES)) {
      return dtype;
    }
  }
}

static ptrdiff_t draw_extent(scene *s) {
  switch (draw(s, 6)) {
  case 0: return 1 + draw(s, 4);
  case 1: return 2 + draw(s, 8);
  case 2: return 1 + draw(s, 20);
  case 3: return 1 + draw(s, 70);
  case 4: return (ptrdiff_t)1 << draw(s, 11);
  default: return 1 + draw(s, 1200);
  }
}

static layout draw_shape(scene *s, int rank, ptrdiff_t elements) {
  layout shape = {.rank = rank, .dtype = draw_dtype(s)};
  const ptrdiff_t first = draw(s, SCENE_RANK);
  for (int i = 0; i < rank; i++) {
    const ptrdiff_t extent = i == rank - 1 && one_in(s, 2) ? elements : draw_extent(s);
    ptrdiff_t *own = &shape.extents[(first + i) % rank];
    *own = extent < elements ? extent : elements;
    elements /= *own;
  }
  return shape;
}

// Dense strides, but that each axis may be displaced, spaced out or reversed, one time in `rarity`.
static void draw_strides(scene *s, layout *tensor, ptrdiff_t rarity, bool is_source) {
  int order[SCENE_RANK] = {0, 1, 2, 3, 4, 5};
  for (int d = 1; d < tensor->rank; d++) {
    const ptrdiff_t other = one_in(s, rarity) ? draw(s, d) : d;
    const int displaced = order[d];
    order[d] = order[other];
    order[other] = displaced;
  }
  ptrdiff_t stride = (ptrdiff_t)owi_width(tensor->dtype);
  for (int i = tensor->rank - 1; i >= 0; i--) {
    const int d = order[i];
    if (one_in(s, 3 * rarity)) {
      stride += (1 + draw(s, 3)) * (ptrdiff_t)owi_width(tensor->dtype);
    }
    tensor->strides[d] = one_in(s, 2 * rarity) ? -stride : stride;
    if (is_source && one_in(s, 4 * rarity)) {
      tensor->strides[d] = 0;
    } else if (!is_source || !one_in(s, 5 * rarity)) { // Or else windows, which overlap.
      stride *= tensor->extents[d];
    }
  }
}

static char *place(scene *s, const layout *tensor) {
  return add_tensor(s, tensor->extents, tensor->strides, tensor->rank, tensor->dtype);
}

// A fill if `from` is NULL.
static void add_move(scene *s, char *to, const layout *output, const char *from,
                     const layout *source) {
  owi_move *move = &s->moves[s->count++];
  *move = (owi_move){.from = from != NULL ? owi_absolute(from) : OWI_FILL,
                     .to_dtype = output->dtype,
                     .rank = source->rank};
  move->to = owi_absolute(to);
  move->from_dtype = from != NULL ? source->dtype : output->dtype;
  for (int d = 0; d < source->rank; d++) {
    move->axes[d] =
        (owi_axis){source->extents[d], output->strides[d], from != NULL ? source->strides[d] : 0};
  }
  const ptrdiff_t variety = one_in(s, 2) ? 1 : 256;
  for (size_t byte = 0; byte < sizeof move->value.bytes; byte++) {
    move->value.bytes[byte] = (unsigned char)draw(s, variety);
  }
}

void draw_single_move(scene *s, ptrdiff_t elements) {
  layout output = draw_shape(s, (int)(one_in(s, 2) ? 2 : draw(s, SCENE_RANK + 1)), elements);
  layout source = output;
  source.dtype = one_in(s, 8) ? draw_dtype(s) : output.dtype;
  draw_strides(s, &output, 6, false);
  draw_strides(s, &source, 2, true);
  char *to = place(s, &output);
  add_move(s, to, &output, one_in(s, 16) ? NULL : place(s, &source), &source);
}

void draw_pieces(scene *s, ptrdiff_t elements) {
  const int rank = 2 + (int)draw(s, 3);
  const int axis = one_in(s, 3) ? (int)draw(s, rank) : rank - 1;
  const ptrdiff_t count = 2 + draw(s, one_in(s, 2) ? 3 : SCENE_MOVES - 1);
  const ptrdiff_t longest = one_in(s, 2) ? 1 : 1 + draw(s, one_in(s, 2) ? 4 : 90);
  const ptrdiff_t cast_rarity = one_in(s, 6) ? 2 : 20 * count;
  const bool joins = one_in(s, 2);
  const bool overwrites = one_in(s, 5);
  layout whole = draw_shape(s, rank - 1, 1 + elements / count / longest);
  whole.extents[whole.rank++] = whole.extents[axis];
  whole.extents[axis] = 0;
  ptrdiff_t lengths[SCENE_MOVES];
  for (ptrdiff_t p = 0; p < count; p++) {
    whole.extents[axis] += lengths[p] = 1 + draw(s, longest);
  }
  draw_strides(s, &whole, 10, false);
  char *shared = place(s, &whole);
  char *previous = NULL;
  layout piece = whole;
  for (ptrdiff_t p = 0, start = 0; p < count; start += lengths[p++]) {
    const ptrdiff_t at = overwrites ? draw(s, whole.extents[axis] - lengths[p] + 1) : start;
    char *part = shared + at * whole.strides[axis];
    if (previous == NULL || !overwrites || lengths[p] != lengths[p - 1]) {
      piece.extents[axis] = lengths[p];
      piece.dtype = one_in(s, cast_rarity) ? draw_dtype(s) : whole.dtype;
      draw_strides(s, &piece, 8 * count, joins);
      previous = place(s, &piece);
    }
    layout view = whole;
    view.extents[axis] = lengths[p];
    if (joins) {
      add_move(s, part, &view, one_in(s, 4 * count) ? NULL : previous, &piece);
    } else {
      add_move(s, previous, &piece, part, &view);
    }
  }
}

void draw_borders(scene *s, ptrdiff_t elements) {
  layout source = draw_shape(s, 3, 1 + elements / 4);
  layout output = source;
  const ptrdiff_t direction = draw(s, 3) - 1; // Mirrored, repeated, or filled.
  ptrdiff_t borders[3] = {0};
  for (int d = 1; d < 3; d++) {
    borders[d] = 1 + draw(s, source.extents[d] < 5 ? source.extents[d] : 5);
    output.extents[d] += 2 * borders[d];
  }
  draw_strides(s, &output, 20, false);
  draw_strides(s, &source, 20, true);
  char *const to = place(s, &output);
  const char *const from = place(s, &source);
  const bool only_sides = one_in(s, 2);
  for (int box = only_sides ? 3 : 0; box < (only_sides ? 6 : 9); box++) {
    const int places[3] = {1, box / 3, box % 3};
    layout part = source;
    char *part_to = to;
    const char *part_from = from;
    for (int d = 1; d < 3; d++) {
      const ptrdiff_t starts[3] = {0, borders[d], borders[d] + source.extents[d]};
      part_to += starts[places[d]] * output.strides[d];
      if (places[d] != 1) {
        part_from += (places[d] == 0 ? borders[d] - 1 : source.extents[d] - 1) * source.strides[d];
        part.extents[d] = borders[d];
        part.strides[d] *= direction < 0 ? -1 : 0;
      }
    }
    add_move(s, part_to, &output, direction > 0 && box != 4 ? NULL : part_from, &part);
  }
}

// The distance between rows of at least `bytes`: packed, odd, or in few cache sets.
static ptrdiff_t draw_pitch(scene *s, ptrdiff_t bytes, ptrdiff_t width) {
  const ptrdiff_t period = (ptrdiff_t)512 << draw(s, 4);
  switch (draw(s, 4)) {
  case 0: return bytes;
  case 1: return bytes + width;
  default: return (bytes + period - 1) / period * period;
  }
}

void draw_transposition(scene *s, ptrdiff_t elements) {
  const ptrdiff_t longest = elements < 200 ? elements : 200;
  // Axes 0 and 1 make a source row, and 2 and 3 an output row.
  layout output = {.rank = 4, .dtype = draw_dtype(s)};
  const ptrdiff_t width = (ptrdiff_t)owi_width(output.dtype);
  for (int d = 0; d < 4; d += 2) {
    const ptrdiff_t length = 2 + draw(s, one_in(s, 3) ? 32 / width : longest);
    output.extents[d + 1] = one_in(s, 2) ? 1 : 2 + draw(s, 3);
    output.extents[d] = 1 + length / output.extents[d + 1];
  }
  layout source = output;
  for (int own = 0; own < 4; own += 2) {
    layout *side = own == 0 ? &source : &output;
    const int other = 2 - own;
    side->strides[own + 1] = width;
    side->strides[own] = width * side->extents[own + 1];
    side->strides[other] = draw_pitch(s, side->strides[own] * side->extents[own], width);
    side->strides[other + 1] = side->strides[other] * side->extents[other];
  }
  char *to = place(s, &output);
  add_move(s, to, &output, place(s, &source), &source);
}

void draw_runs(scene *s, ptrdiff_t elements) {
  layout whole = {.rank = 1, .dtype = draw_dtype(s), .extents = {elements}};
  const ptrdiff_t width = whole.strides[0] = (ptrdiff_t)owi_width(whole.dtype);
  char *const to = place(s, &whole);
  const ptrdiff_t count = 1 + draw(s, SCENE_MOVES);
  for (ptrdiff_t p = 0, start = 0; p < count; p++) {
    layout piece = whole;
    piece.extents[0] = 1 + draw(s, elements / count);
    start = one_in(s, 8) ? draw(s, start + 1) : start;
    add_move(s, to + start * width, &piece, place(s, &piece), &piece);
    start += piece.extents[0];
  }
}
