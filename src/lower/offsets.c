#include "lower/offsets.h"

#include "common/address.h"
#include "common/compiler.h"
#include "lower/choose.h"
#include "lower/stage.h"

static inline uintptr_t index_at(const char *at, bool wide, int64_t wrap) {
  const int64_t index = owi_index_at((uintptr_t)at, wide);
  return (uintptr_t)index + ((uintptr_t)wrap & (0 - (uintptr_t)(index < 0)));
}

// ---- Lists

// The offsets of one lookup. Its axes go from the indices to the list.
typedef struct listing {
  owi_axis rows;
  owi_axis columns;
  int64_t wrap;
  ptrdiff_t scale;
  bool wide;
  bool adds; // To what is there.
} listing;

OWI_INLINE void list_rows(char *const *at, const listing *given, bool wide, bool adds) {
  const listing own = *given;
  for (ptrdiff_t row = 0; row < own.rows.extent; row++) {
    int64_t *offsets = (int64_t *)(at[OWI_TO] + row * own.rows.to);
    const char *indices = at[OWI_FROM] + row * own.rows.from;
    for (ptrdiff_t k = 0; k < own.columns.extent; k++) {
      const uintptr_t index = index_at(indices + k * own.columns.from, wide, own.wrap);
      offsets[k] = (int64_t)((adds ? (uint64_t)offsets[k] : 0) + index * (uintptr_t)own.scale);
    }
  }
}

static void list_offsets(char *const *at, const void *parameters) {
  const listing *own = parameters;
  if (OWI_LEAN || !own->wide) {
    list_rows(at, own, own->wide, own->adds);
  } else if (own->adds) {
    list_rows(at, own, true, true);
  } else {
    list_rows(at, own, true, false);
  }
}

static owi_axis axis_of(const owi_box *box, int axis) {
  return (owi_axis){box->extents[axis], box->operands[OWI_TO].strides[axis],
                    box->operands[OWI_FROM].strides[axis]};
}

owi_operand owi_list_offsets_of(owi_builder *builder, const owi_box *tile,
                                const owi_lookup *lookups, unsigned which, owi_side side,
                                owi_axes axes) {
  static const int64_t zero = 0;
  if (which == 0) {
    return (owi_operand){.at = owi_add_constant(builder, &zero, sizeof zero), .dtype = OW_INT64};
  }
  for (unsigned left = which; left != 0; left &= left - 1) {
    axes |= owi_axes_along(tile, &tile->operands[OWI_FIRST_LOOKUP + __builtin_ctz(left)]);
  }
  const owi_operand list = owi_take_buffer(builder, tile, axes, OW_INT64);
  for (unsigned left = which; left != 0; left &= left - 1) {
    const int k = __builtin_ctz(left);
    owi_operand sides[] = {list, tile->operands[OWI_FIRST_LOOKUP + k]};
    owi_box box = owi_sub_box(tile, axes, sides, 2);
    owi_merge_box(&box, 2);
    const listing own = {.rows = axis_of(&box, box.rank - 2),
                         .columns = axis_of(&box, box.rank - 1),
                         .wrap = lookups[k].wrap,
                         .scale = owi_scale_of(&lookups[k], side),
                         .wide = sides[OWI_FROM].dtype == OW_INT64,
                         .adds = left != which};
    owi_add_call(builder, &box,
                 &(owi_kernel_call){"offsets", list_offsets, 2, sizeof zero, &own, sizeof own});
  }
  return list;
}

// ---- Plain copies

typedef struct displaced {
  int count;
  struct {
    ptrdiff_t scales[2];
    int64_t wrap;
    bool wide;
  } lookups[OWI_MAX_LOOKUPS];
  owi_kernel *kernel;
  owi_block block;
  ptrdiff_t tables[OWI_TABLE_BYTES / sizeof(ptrdiff_t)];
} displaced;

_Static_assert(OWI_STEP_BYTES(OWI_FIRST_LOOKUP + OWI_MAX_LOOKUPS, sizeof(displaced)) <=
                   OWI_INDEXED_ARENA_BYTES,
               "no room for a displaced copy");

static void copy_displaced(char *const *at, const void *parameters) {
  const displaced *own = parameters;
  uintptr_t to = (uintptr_t)at[OWI_TO];
  uintptr_t from = (uintptr_t)at[OWI_FROM];
  for (int k = 0; k < own->count; k++) {
    const uintptr_t index =
        index_at(at[OWI_FIRST_LOOKUP + k], own->lookups[k].wide, own->lookups[k].wrap);
    to += index * (uintptr_t)own->lookups[k].scales[OWI_TO];
    from += index * (uintptr_t)own->lookups[k].scales[OWI_FROM];
  }
  own->kernel(owi_pointer(to), owi_pointer(from), &own->block);
}

void owi_lower_displaced(owi_builder *builder, const owi_box *tile, const owi_lookup *lookups) {
  displaced own;
  own.count = tile->count - OWI_FIRST_LOOKUP;
  for (int k = 0; k < own.count; k++) {
    own.lookups[k].scales[OWI_TO] = lookups[k].to;
    own.lookups[k].scales[OWI_FROM] = lookups[k].from;
    own.lookups[k].wrap = lookups[k].wrap;
    own.lookups[k].wide = lookups[k].indices.dtype == OW_INT64;
  }
  owi_operand *sides = tile->operands;
  const owi_address given[] = {sides[OWI_TO].at, sides[OWI_FROM].at};
  owi_move move;
  owi_set_move(&move, tile, 3U << (tile->rank - 2), &sides[OWI_TO], &sides[OWI_FROM]);
  owi_order_axes(&move);
  move.rank = owi_merge_axes(move.axes, move.rank);

  owi_copy copy; // Every kernel takes two axes.
  owi_start_copy(&copy, builder->isa, owi_nest_of(&move, 0));
  copy.tables = own.tables;
  owi_fold_run(&copy.nest);
  if (!owi_may_repay_tables(&copy) || !owi_choose_tables(&copy, false)) {
    owi_choose_kernel(&copy, false);
  }
  own.kernel = copy.kernel;
  own.block = copy.block;
  sides[OWI_TO].at = move.to;
  sides[OWI_FROM].at = move.from;
  owi_add_call(builder, tile,
               &(owi_kernel_call){"displaced blocks", copy_displaced, 2, (size_t)copy.nest.width,
                                  &own, offsetof(displaced, tables) + copy.table_bytes});
  sides[OWI_TO].at = given[OWI_TO];
  sides[OWI_FROM].at = given[OWI_FROM];
}
