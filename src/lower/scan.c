#include "lower/scan.h"

#include "common/address.h"
#include "common/compiler.h"
#include "lower/kernels.h"
#include "lower/tile.h"

#define MAX_PARTS (OWI_THREADS ? 16 : 1)

enum { RESULT, INDICES, OPERANDS };

typedef struct scan {
  owi_scan_kernel *kernel; // NULL unless it can take the rows.
  owi_axis rows;
  owi_axis columns;
  bool wide;
  owi_range allowed; // For a check.
} scan;

static void widen_range(char *const *at, const void *parameters) {
  const scan *own = parameters;
  owi_range range = *(owi_range *)at[RESULT];
  const char *row = at[INDICES];
  for (ptrdiff_t r = 0; r < own->rows.extent; r++) {
    const char *first = row + r * own->rows.from;
    int32_t bounds[2] = {0, 0};
    if (OWI_VECTORS && own->kernel != NULL &&
        own->kernel(first, (size_t)own->columns.extent, own->wide, bounds)) {
      owi_include(&range, bounds[0]);
      owi_include(&range, bounds[1]);
      continue;
    }
    for (ptrdiff_t c = 0; c < own->columns.extent; c++) {
      owi_include(&range, owi_index_at((uintptr_t)(first + c * own->columns.from), own->wide));
    }
  }
  *(owi_range *)at[RESULT] = range;
}

static void check_range(char *const *at, const void *parameters) {
  const owi_range allowed = ((const scan *)parameters)->allowed;
  owi_range range = allowed;
  widen_range((char *const[]){(char *)&range, at[INDICES]}, parameters);
  if (range.low != allowed.low || range.high != allowed.high) {
    __atomic_store_n((bool *)at[RESULT], true, __ATOMIC_RELAXED);
  }
}

// `allowed` is NULL unless it is a check.
static void scan_tile(owi_builder *builder, const owi_box *tile, void *allowed) {
  const owi_operand *indices = &tile->operands[INDICES];
  const int rows = tile->rank - 2;
  scan own = {.rows = {tile->extents[rows], 0, indices->strides[rows]},
              .columns = {tile->extents[rows + 1], 0, indices->strides[rows + 1]},
              .wide = indices->dtype == OW_INT64};
  const owi_vector_kernels *vectors = owi_vectors_of(builder->isa);
  if (vectors != NULL && own.columns.from == owi_bytes_of(indices->dtype) &&
      own.columns.extent >= OWI_SCAN_LEAST) {
    own.kernel = vectors->scan;
  }
  if (allowed != NULL) {
    own.allowed = *(const owi_range *)allowed;
  }
  owi_add_call(builder, tile,
               &(owi_kernel_call){"scan", allowed != NULL ? check_range : widen_range, 2,
                                  owi_width(indices->dtype), &own, sizeof own});
}

// The axes along which the indices vary, in their memory order.
static owi_box box_of(owi_operand *operands, const ptrdiff_t *extents, int rank) {
  owi_box box = {.rank = rank, .count = OPERANDS, .operands = operands};
  for (int d = 0; d < rank; d++) {
    box.extents[d] = operands[INDICES].strides[d] != 0 ? extents[d] : 1;
  }
  owi_sort_axes(&box, INDICES);
  owi_merge_box(&box, 2);
  return box;
}

// Reading costs about half of what copying does.
static size_t point_work(const owi_box *box) {
  return owi_width(box->operands[INDICES].dtype) / 2;
}

void owi_lower_range_check(owi_builder *builder, const owi_operand *indices,
                           const ptrdiff_t *extents, int rank, owi_range allowed) {
  owi_operand operands[OPERANDS] = {{.at.slot = OWI_VERDICT}, *indices};
  const owi_box box = box_of(operands, extents, rank);
  owi_tile(builder, &box,
           &(owi_tiling){.body = scan_tile,
                         .job = &allowed,
                         .point_work = point_work(&box),
                         .fits_threads = true});
}

// Scans `parts` even shares of the columns, each into a range of its own, and leaves the rest.
static OWI_NOINLINE void scan_on_threads(owi_builder *builder, owi_box *box, ptrdiff_t parts,
                                         owi_range *whole) {
  owi_range ranges[MAX_PARTS];
  for (ptrdiff_t part = 0; part < parts; part++) {
    ranges[part] = *whole;
  }
  const ptrdiff_t share = box->extents[1] / parts;
  const ptrdiff_t stride = box->operands[INDICES].strides[1];
  owi_operand operands[OPERANDS] = {{.at = owi_absolute(ranges), .strides = {sizeof *ranges}},
                                    box->operands[INDICES]};
  operands[INDICES].strides[0] = share * stride;
  const owi_box shares = {2, OPERANDS, operands, {parts, share}, {0}};
  owi_tile(builder, &shares,
           &(owi_tiling){
               .body = scan_tile, .least = {1, share}, .most = {1}, .point_work = point_work(box)});
  for (ptrdiff_t part = 0; part < parts; part++) {
    owi_include(whole, ranges[part].low);
    owi_include(whole, ranges[part].high);
  }
  const ptrdiff_t done = parts * share - 1; // A box cannot be empty.
  box->operands[INDICES].at = owi_displaced(box->operands[INDICES].at, done, stride);
  box->extents[1] -= done;
}

owi_range owi_scan_indices(const ow_context *context, ow_isa isa, const owi_operand *indices,
                           const ptrdiff_t *extents, int rank) {
  owi_range range = {INT64_MAX, INT64_MIN};
  owi_operand operands[OPERANDS] = {{.at = owi_absolute(&range)}, *indices};
  owi_box box = box_of(operands, extents, rank);
  owi_word arena[OWI_WORDS(OWI_STEP_BYTES(OPERANDS, sizeof(scan)))];
  owi_builder builder = owi_new_builder(context, isa, arena, sizeof arena);
  const size_t parts = owi_count_parts(&builder, (size_t)box.extents[1] * point_work(&box));
  if (parts > 1 && box.rank == 2 && box.extents[0] == 1) {
    scan_on_threads(&builder, &box, owi_least((ptrdiff_t)parts, MAX_PARTS), &range);
  }
  scan_tile(&builder, &box, NULL);
  return range;
}
